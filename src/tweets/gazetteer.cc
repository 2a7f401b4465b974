#include "tweets/gazetteer.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/core.h>
#include <utf8proc.h>

#include "base/units.h"
#include "cluster/collectives.h"
#include "formats/json/json_cursor.h"
#include "storage/input/decompress.h"
#include "storage/input/input_list.h"

namespace muster::tweets {
namespace {

// Every rank holds the gazetteer outside its budget. The real one has 15,340 names in 0.2 MB.
constexpr size_t kMostNames = 50'000;
constexpr size_t kMostNameBytes = kMiB;

std::string TakeCode(JsonCursor& cursor, const std::string& name) {
  std::string code;
  const int first = cursor.Peek();
  const uint64_t start = cursor.offset();
  if (first == '{') {
    cursor.ForEachMember([&](const std::string& key) {
      if (absl::EqualsIgnoreCase(key, "gcc") && cursor.Peek() == '"') {
        code = absl::AsciiStrToLower(cursor.TakeString());
      } else {
        cursor.SkipValue();
      }
    });
  }
  if (code.size() < 2 || code.size() > 15 || !absl::ascii_isdigit(code[0]) ||
      !std::all_of(code.begin(), code.end(), absl::ascii_isalnum)) {
    cursor.Fail(start, fmt::format(R"({} has no "gcc" code such as "2gmel"; is this a gazetteer?)", Excerpt(name)));
  }
  return code;
}

Buffer ReadPacked(Cluster& cluster, const std::string& path) {
  Worker& worker = cluster.worker(0);
  InputFile file(worker, path, FindInput(path).size);
  const std::unique_ptr<ByteStream> decompressed = Decompress(file, worker.recorder(), cluster.budget());
  Window window(cluster, worker);
  window.Attach(decompressed ? *decompressed : file, file.name(), 0);

  JsonCursor cursor(window, window.SkipByteOrderMark());
  if (cursor.Peek() != '{') cursor.FailExpecting("a gazetteer: one object of place names");
  Buffer packed;
  size_t names = 0;
  size_t name_bytes = 0;
  cursor.ForEachMember([&](const std::string& name) {
    packed.PutText(LowerCase(name, [](int32_t) { return true; }));
    packed.PutText(TakeCode(cursor, name));
    name_bytes += name.size();
    if (++names > kMostNames || name_bytes > kMostNameBytes || name.size() > 100) {
      cursor.Fail(cursor.offset(), "a gazetteer may have 50,000 names, of 100 bytes each and 1 MiB together");
    }
  });
  if (cursor.Peek() != JsonCursor::kEnd) cursor.FailExpecting("nothing after the gazetteer's object");
  if (packed.empty()) cursor.Fail(0, "the gazetteer has no places");
  return packed;
}

}  // namespace

std::string_view CityLabel(std::string_view code) {
  for (const State& state : kStates) {
    if (state.capital_code == code) return state.capital_label;
  }
  return code == "9oter" ? "Other Territories" : "";
}

std::vector<std::string> CityCodes(const Gazetteer& gazetteer) {
  std::set<std::string_view> codes;
  for (const State& state : kStates) codes.insert(state.capital_code);
  for (const Locality& locality : gazetteer) {
    if (IsCityCode(locality.code)) codes.insert(locality.code);
  }
  return {codes.begin(), codes.end()};
}

Gazetteer LoadGazetteer(Cluster& cluster, const std::string& path) {
  const Buffer read = cluster.rank() == 0 ? ReadPacked(cluster, path) : Buffer();
  const std::string packed = Broadcast(cluster.network(), cluster.worker(0), read.view());
  Gazetteer gazetteer;
  for (ByteReader in(packed); !in.done();) gazetteer.push_back({std::string(in.GetText()), std::string(in.GetText())});
  if (CityCodes(gazetteer).size() > kMostCityCodes) {
    throw Error(fmt::format("{} has more than {} city codes, the limit", path, kMostCityCodes));
  }
  return gazetteer;
}

std::string LowerCase(std::string_view text, FunctionRef<bool(int32_t)> keep) {
  std::string lowered;
  while (!text.empty()) {
    int32_t c = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &c);
    MUSTER_CHECK(length > 0);
    text.remove_prefix(length);
    if (!keep(c)) continue;
    std::array<uint8_t, 4> bytes{};
    lowered.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(utf8proc_tolower(c), bytes.data()));
  }
  return lowered;
}

}  // namespace muster::tweets
