#include "storage/checkpoint/manifest.h"

#include "base/encoded.h"
#include "base/hash.h"

namespace muster {
namespace {

constexpr std::string_view kFormatLine = "muster checkpoint, format 1\n";

}  // namespace

std::string Manifest::Serialise(std::string_view build) const {
  Buffer out(kFormatLine);
  out.PutText(build);
  out.Append(Encoded(*this));
  out.Put(HashBytes(out.view()));
  return std::string(out.view());
}

std::optional<Manifest> Manifest::Parse(std::string_view bytes, std::string_view build) {
  if (bytes.size() < sizeof(uint64_t)) return std::nullopt;
  const std::string_view checked = bytes.substr(0, bytes.size() - sizeof(uint64_t));
  if (Load<uint64_t>(bytes.data() + checked.size()) != HashBytes(checked)) return std::nullopt;
  if (!checked.starts_with(kFormatLine))
    throw Error("its format is another, " + Excerpt(checked.substr(0, checked.find('\n'))));
  ByteReader in(checked.substr(kFormatLine.size()));
  if (in.GetText() != build) throw Error("another build of the program saved it");
  return decoded<Manifest>(in.rest());
}

std::vector<const SavedFile*> Manifest::Files() const {
  std::vector<const SavedFile*> files;
  files.reserve(history.size() + rows.size());
  for (const SavedFile& file : history) files.push_back(&file);
  for (const SavedRows& one : rows) {
    for (const SavedFile& file : one.files) files.push_back(&file);
  }
  return files;
}

}  // namespace muster
