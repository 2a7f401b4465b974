#include "storage/decompress.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/units.h"

namespace muster {
namespace {

// Feeds a file to a decoder, and insists that it ends where a member does.
class Decompressor : public ByteStream {
 public:
  size_t Read(char* out, size_t size) final {
    const PhaseScope phase(recorder_, Phase::kDecompress);
    size_t got = 0;
    while (got < size) {
      if (unread_.size() < kLowWater && !file_ended_) Refill();
      if (unread_.empty() && !inside_member_) break;
      const size_t unread_before = unread_.size();
      const size_t made = Decode(out + got, std::min<size_t>(size - got, kGiB));
      if (made == 0 && unread_before == 0 && inside_member_) Fail("the data is cut short");
      got += made;
    }
    return got;
  }

 protected:
  Decompressor(InputFile& file, Recorder& recorder, std::string_view format)
      : file_(file), recorder_(recorder), format_(format) {
    stored_.Resize(2 * kLowWater);
  }

  // Takes bytes from unread_, keeps inside_member_ true, and returns how many bytes it made.
  virtual size_t Decode(char* out, size_t size) = 0;

  [[noreturn]] void Fail(std::string_view cause) const {
    // Not an InputError: a scan weighs those against this one, which always wins.
    throw Error(fmt::format("{}: byte {}: cannot read {}: {}", file_.name(), file_.position() - unread_.size(), format_,
                            cause));
  }

  std::string_view unread_;
  bool inside_member_ = false;

 private:
  // Keeps a whole gzip header at hand: ISA-L 2.30 cannot resume in the middle of one.
  static constexpr size_t kLowWater = 96 * kKiB;

  void Refill() {
    const size_t kept = unread_.size();
    std::copy(unread_.begin(), unread_.end(), stored_.data());
    const size_t room = stored_.size() - kept;
    const size_t got = file_.Read(stored_.data() + kept, room);
    file_ended_ = got < room;
    unread_ = {stored_.data(), kept + got};
  }

  InputFile& file_;
  Recorder& recorder_;
  std::string_view format_;
  Buffer stored_;
  bool file_ended_ = false;
};

class Gzip final : public Decompressor {
 public:
  Gzip(InputFile& file, Recorder& recorder) : Decompressor(file, recorder, "gzip") {}

 private:
  size_t Decode(char* out, size_t size) override {
    if (!inside_member_) {
      if (unread_.front() == '\0') {  // Padding, as tape and tar tools leave it.
        unread_.remove_prefix(std::min(unread_.find_first_not_of('\0'), unread_.size()));
        return 0;
      }
      isal_inflate_init(&state_);
      state_.crc_flag = ISAL_GZIP;
    }
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(unread_.data()));
    state_.avail_in = unread_.size();
    state_.next_out = reinterpret_cast<uint8_t*>(out);
    state_.avail_out = size;
    const int status = isal_inflate(&state_);
    unread_.remove_prefix(unread_.size() - state_.avail_in);
    if (status == ISAL_INCORRECT_CHECKSUM) Fail("the data is corrupt (its checksum does not match)");
    if (status != ISAL_DECOMP_OK) Fail("the data is corrupt");
    inside_member_ = state_.block_state != ISAL_BLOCK_FINISH;
    return size - state_.avail_out;
  }

  inflate_state state_{};
};

class Zstd final : public Decompressor {
 public:
  Zstd(InputFile& file, Recorder& recorder, uint64_t memory_bytes) : Decompressor(file, recorder, "zstd") {
    // Levels up to 19 use windows of at most 8 MiB; only --long and --ultra go further.
    const int window_log = std::clamp(static_cast<int>(std::bit_width(memory_bytes)) - 1, 23,
                                      ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, window_log);
  }

 private:
  size_t Decode(char* out, size_t size) override {
    ZSTD_inBuffer from{unread_.data(), unread_.size(), 0};
    ZSTD_outBuffer to{out, size, 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    unread_.remove_prefix(from.pos);
    if (ZSTD_isError(status) != 0) {
      const bool too_large = ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge;
      Fail(too_large ? "its window is larger than the budget allows; raise --memory" : ZSTD_getErrorName(status));
    }
    inside_member_ = status != 0;
    return to.pos;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

std::unique_ptr<ByteStream> Decompress(InputFile& file, Recorder& recorder, uint64_t memory_bytes) {
  const std::string_view head = file.Head();
  if (head.starts_with("\x1f\x8b\x08")) return std::make_unique<Gzip>(file, recorder);
  const uint32_t magic = head.size() >= sizeof(uint32_t) ? Load<uint32_t>(head.data()) : 0;
  if (magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START) {
    return std::make_unique<Zstd>(file, recorder, memory_bytes);
  }
  return nullptr;
}

}  // namespace muster
