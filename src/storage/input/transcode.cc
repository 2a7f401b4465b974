#include "storage/input/transcode.h"

#include <iconv.h>

#include <fmt/core.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"

namespace muster {
namespace {

iconv_t OpenConversion(const std::string& encoding) {
  std::string name = UpperCase(encoding);
  if (name.starts_with("LATIN-")) name.erase(name.find('-'), 1);  // As Python and DuckDB spell it.
  iconv_t conversion = iconv_open("UTF-8", name.c_str());
  if (reinterpret_cast<intptr_t>(conversion) == -1) {
    throw UsageError(fmt::format("the encoding {} is not known; iconv -l lists those that are", Excerpt(encoding)));
  }
  return conversion;
}

class Transcoder final : public ByteStream {
 public:
  Transcoder(ByteStream& source, std::string name, const std::string& encoding, Recorder& recorder)
      : source_(source),
        name_(std::move(name)),
        encoding_(encoding),
        recorder_(recorder),
        conversion_(OpenConversion(encoding), iconv_close) {}

  size_t Read(char* out, size_t size) override {
    size_t got = 0;
    while (got < size && (!ready_.empty() || ConvertMore())) {
      const size_t count = ready_.copy(out + got, size - got);
      ready_.remove_prefix(count);
      got += count;
    }
    return got;
  }

 private:
  static constexpr size_t kPieceBytes = 32 * kKiB;

  // False at the end.
  bool ConvertMore() {
    const PhaseScope phase(recorder_, Phase::kDecompress);
    if (const size_t kept = stored_.size(); !source_ended_) {
      const size_t got = source_.Read(stored_.Extend(kPieceBytes - kept), kPieceBytes - kept);
      stored_.Resize(kept + got);
      source_ended_ = stored_.size() < kPieceBytes;
    }
    if (flushed_) return false;
    converted_.Resize(3 * kPieceBytes);
    char* from = stored_.data();
    char* to = converted_.data();
    size_t unread = stored_.size();
    size_t room = converted_.size();
    flushed_ = stored_.empty();  // Some encodings hold a letter back, in case an accent follows.
    const bool stopped = iconv(conversion_.get(), flushed_ ? nullptr : &from, &unread, &to, &room) == SIZE_MAX;
    // What came before a fault is passed on first. A character that the piece cuts is finished by the next.
    if (stopped && unread == stored_.size()) {
      throw Error(fmt::format("{}: byte {}: {} is not {} text", name_, offset_,
                              Excerpt({from, std::min<size_t>(unread, 4)}), encoding_));
    }
    offset_ += stored_.size() - unread;
    if (unread > 0) std::memmove(stored_.data(), from, unread);
    stored_.Resize(unread);
    ready_ = {converted_.data(), to};
    return true;
  }

  ByteStream& source_;
  const std::string name_;
  const std::string encoding_;
  Recorder& recorder_;
  const std::unique_ptr<void, int (*)(iconv_t)> conversion_;
  Buffer stored_;
  Buffer converted_;
  std::string_view ready_;
  uint64_t offset_ = 0;  // Of stored_, in the source.
  bool source_ended_ = false;
  bool flushed_ = false;
};

}  // namespace

std::unique_ptr<ByteStream> Transcode(ByteStream& source, std::string name, const std::string& encoding,
                                      Recorder& recorder) {
  if (encoding.empty() || EqualsIgnoringCase(encoding, "UTF-8") || EqualsIgnoringCase(encoding, "UTF8")) return nullptr;
  return std::make_unique<Transcoder>(source, std::move(name), encoding, recorder);
}

}  // namespace muster
