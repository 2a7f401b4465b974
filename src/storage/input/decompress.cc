#include "storage/input/decompress.h"

#include <bzlib.h>
#include <lzma.h>

#include <algorithm>
#include <fstream>

#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/units.h"

namespace muster {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b\x08";
constexpr std::string_view kXzMagic(
    "\xfd"
    "7zXZ\0",
    6);

// Levels up to 19 need no more; only --long and --ultra do.
constexpr uint64_t kUsualWindow = 8 * kMiB;

// Long windows may take this much of the budget. Operators spill to make room.
uint64_t RoomForWindows(const MemoryBudget& budget) { return budget.limit() / 4 * 3; }

// Fewer bytes than a magic number has count if they are how one begins.
bool BeginsZstdFrame(std::string_view bytes) {
  const auto begins = [&](uint32_t magic, uint32_t mask) {
    uint32_t found = magic;
    bytes.copy(reinterpret_cast<char*>(&found), sizeof found);
    return (found & mask) == magic;
  };
  return begins(ZSTD_MAGICNUMBER, UINT32_MAX) || begins(ZSTD_MAGIC_SKIPPABLE_START, ZSTD_MAGIC_SKIPPABLE_MASK);
}

// From the frame's header, by RFC 8878: zstd's own function for it is not among its stable ones. 0 if there is none.
uint64_t WindowOfZstdFrame(std::string_view frame) {
  if (frame.size() < 6 || Load<uint32_t>(frame.data()) != ZSTD_MAGICNUMBER) return 0;
  if (const bool single_segment = (frame[4] & 0x20) != 0; single_segment) {
    const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    return size >= ZSTD_CONTENTSIZE_ERROR ? 0 : size;
  }
  const auto descriptor = static_cast<uint8_t>(frame[5]);
  return (uint64_t{8} + descriptor % 8) << (7 + descriptor / 8);
}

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

  [[noreturn]] void FailAtExtraBytes() const {
    Fail(
        fmt::format("the compressed data ends here, but {} follows; if that is not wanted, keep what comes before with "
                    "head -c {}",
                    Excerpt(unread_), file_.position() - unread_.size()));
  }

  // Between members: takes the zeros with which tape and tar tools pad, if there are any.
  bool TakePadding() {
    const size_t zeros = std::min(unread_.find_first_not_of('\0'), unread_.size());
    unread_.remove_prefix(zeros);
    return zeros > 0;
  }

  void RequireMagic(std::string_view magic) const {
    if (!magic.starts_with(unread_.substr(0, magic.size()))) FailAtExtraBytes();
  }

  // Operators spill to make room.
  void ReserveWindow(Reservation& reservation, uint64_t bytes, uint64_t room, uint64_t streams_at_once) const {
    if (bytes > room / streams_at_once) {
      Fail(fmt::format("its window of {} is larger than the budget allows; use --memory {}", FormatSize(bytes),
                       FormatSizeOption((bytes / 3 + 1) * 4 * streams_at_once)));
    }
    reservation.Resize(bytes);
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
      if (TakePadding()) return 0;
      RequireMagic(kGzipMagic);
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
  Zstd(InputFile& file, Recorder& recorder, MemoryBudget& budget, uint64_t streams_at_once)
      : Decompressor(file, recorder, "zstd"), budget_(budget), streams_at_once_(streams_at_once), window_(budget) {
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

 private:
  void BeginFrame() {
    if (!BeginsZstdFrame(unread_)) FailAtExtraBytes();
    const uint64_t window = WindowOfZstdFrame(unread_);
    if (window <= std::max(kUsualWindow, window_.bytes())) return;
    if (window > uint64_t{1} << ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound) {
      Fail(fmt::format("its window of {} is more than zstd reads on this processor", FormatSize(window)));
    }
    ReserveWindow(window_, window, RoomForWindows(budget_), streams_at_once_);
  }

  size_t Decode(char* out, size_t size) override {
    if (!inside_member_) BeginFrame();
    ZSTD_inBuffer from{unread_.data(), unread_.size(), 0};
    ZSTD_outBuffer to{out, size, 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    unread_.remove_prefix(from.pos);
    if (ZSTD_isError(status) != 0) Fail(ZSTD_getErrorName(status));
    inside_member_ = status != 0;
    return to.pos;
  }

  const MemoryBudget& budget_;
  const uint64_t streams_at_once_;
  Reservation window_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Bzip2 final : public Decompressor {
 public:
  Bzip2(InputFile& file, Recorder& recorder) : Decompressor(file, recorder, "bzip2") {}
  Bzip2(const Bzip2&) = delete;
  Bzip2& operator=(const Bzip2&) = delete;
  ~Bzip2() override { BZ2_bzDecompressEnd(&state_); }

 private:
  size_t Decode(char* out, size_t size) override {
    if (!inside_member_) {
      if (TakePadding()) return 0;
      RequireMagic("BZh");
      BZ2_bzDecompressEnd(&state_);
      if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
    }
    state_.next_in = const_cast<char*>(unread_.data());
    state_.avail_in = unread_.size();
    state_.next_out = out;
    state_.avail_out = size;
    const int status = BZ2_bzDecompress(&state_);
    unread_.remove_prefix(unread_.size() - state_.avail_in);
    if (status != BZ_OK && status != BZ_STREAM_END) Fail("the data is corrupt");
    inside_member_ = status == BZ_OK;
    return size - state_.avail_out;
  }

  bz_stream state_{};
};

class Xz final : public Decompressor {
 public:
  Xz(InputFile& file, Recorder& recorder, MemoryBudget& budget, uint64_t streams_at_once)
      : Decompressor(file, recorder, "xz"), budget_(budget), streams_at_once_(streams_at_once), window_(budget) {}
  Xz(const Xz&) = delete;
  Xz& operator=(const Xz&) = delete;
  ~Xz() override { lzma_end(&state_); }

 private:
  size_t Decode(char* out, size_t size) override {
    if (!inside_member_) {
      if (TakePadding()) return 0;
      RequireMagic(kXzMagic);
      if (lzma_stream_decoder(&state_, kUsualWindow + kMiB, 0) != LZMA_OK) throw std::bad_alloc();
    }
    state_.next_in = reinterpret_cast<const uint8_t*>(unread_.data());
    state_.avail_in = unread_.size();
    state_.next_out = reinterpret_cast<uint8_t*>(out);
    state_.avail_out = size;
    lzma_ret status = lzma_code(&state_, LZMA_RUN);
    if (status == LZMA_MEMLIMIT_ERROR) {
      ReserveWindow(window_, lzma_memusage(&state_), RoomForWindows(budget_), streams_at_once_);
      lzma_memlimit_set(&state_, window_.bytes());
      status = lzma_code(&state_, LZMA_RUN);
    }
    unread_.remove_prefix(unread_.size() - state_.avail_in);
    if (status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR) Fail("the data is corrupt");
    inside_member_ = status != LZMA_STREAM_END;
    return size - state_.avail_out;
  }

  const MemoryBudget& budget_;
  const uint64_t streams_at_once_;
  Reservation window_;
  lzma_stream state_{};
};

// "BZh", a block size, and the start of the mark of a block or of the end.
bool BeginsBzip2(std::string_view head) {
  return head.size() >= 6 && head.starts_with("BZh") && head[3] >= '1' && head[3] <= '9' &&
         (head.substr(4, 2) == "1A" || head.substr(4, 2) == "\x17r");
}

// By the .xz format: the last filter of the first block is LZMA2, whose one byte of options gives the size.
uint64_t WindowOfXzStream(std::string_view stream) {
  const size_t filter = stream.starts_with(kXzMagic) ? stream.find("\x21\x01", 14) : std::string_view::npos;
  if (filter >= stream.size() - 2) return 0;
  const int bits = stream[filter + 2] & 0x3F;
  return (uint64_t{2} + bits % 2) << (bits / 2 + 11);
}

}  // namespace

std::unique_ptr<ByteStream> Decompress(InputFile& file, Recorder& recorder, MemoryBudget& budget,
                                       uint64_t streams_at_once) {
  const std::string_view head = file.Head();
  if (head.starts_with(kGzipMagic)) return std::make_unique<Gzip>(file, recorder);
  if (head.starts_with(kXzMagic)) return std::make_unique<Xz>(file, recorder, budget, streams_at_once);
  if (BeginsBzip2(head)) return std::make_unique<Bzip2>(file, recorder);
  if (head.size() < sizeof(uint32_t) || !BeginsZstdFrame(head)) return nullptr;
  return std::make_unique<Zstd>(file, recorder, budget, streams_at_once);
}

uint64_t StreamsThatFit(const std::string& path, const MemoryBudget& budget) {
  constexpr uint64_t kUsualStreamBytes = kUsualWindow + 2 * kMiB;
  std::string header(48, '\0');
  std::ifstream(path, std::ios::binary).read(header.data(), std::ssize(header));
  const uint64_t usual = 1 + budget.limit() / 4 / kUsualStreamBytes;
  const uint64_t xz = WindowOfXzStream(header);
  const uint64_t window = xz > kUsualWindow ? xz + kMiB : WindowOfZstdFrame(header);
  return window <= kUsualWindow ? usual : std::clamp<uint64_t>(RoomForWindows(budget) / window, 1, usual);
}

}  // namespace muster
