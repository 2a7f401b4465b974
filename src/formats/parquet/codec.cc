#include "formats/parquet/codec.h"

#include <brotli/decode.h>
#include <brotli/encode.h>
#include <lz4.h>
#include <snappy.h>

#include <memory>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "formats/parquet/fault.h"
#include "formats/parquet/snappy_decoder.h"
#include "storage/output/compress.h"

namespace muster::parquet {
namespace {

const uint8_t* Unsigned(const char* bytes) { return reinterpret_cast<const uint8_t*>(bytes); }
uint8_t* Unsigned(char* bytes) { return reinterpret_cast<uint8_t*>(bytes); }

// Each of these says whether it made exactly `plain`.

// There may be several members. Some writers have used zlib's wrapper instead.
bool Gunzip(std::string_view stored, std::span<char> plain) {
  const auto state = std::make_unique<inflate_state>();
  while (!stored.empty()) {
    isal_inflate_init(state.get());
    state->crc_flag = stored.front() == '\x1f' ? ISAL_GZIP : ISAL_ZLIB;
    state->next_in = Unsigned(const_cast<char*>(stored.data()));
    state->avail_in = stored.size();
    state->next_out = Unsigned(plain.data());
    state->avail_out = plain.size();
    if (isal_inflate(state.get()) != ISAL_DECOMP_OK || state->block_state != ISAL_BLOCK_FINISH) return false;
    stored.remove_prefix(stored.size() - state->avail_in);
    plain = plain.last(state->avail_out);
  }
  return plain.empty();
}

bool UnpackLz4(std::string_view stored, std::span<char> plain) {
  return LZ4_decompress_safe(stored.data(), plain.data(), static_cast<int>(stored.size()),
                             static_cast<int>(plain.size())) == std::ssize(plain);
}

// Blocks that each follow their two sizes.
bool UnpackHadoopLz4(std::string_view stored, std::span<char> plain) {
  while (stored.size() >= 8) {
    const size_t plain_bytes = BigEndian(Load<uint32_t>(stored.data()));
    const size_t stored_bytes = BigEndian(Load<uint32_t>(stored.data() + 4));
    if (plain_bytes > plain.size() || stored_bytes > stored.size() - 8) return false;
    if (!UnpackLz4(stored.substr(8, stored_bytes), plain.first(plain_bytes))) return false;
    stored.remove_prefix(8 + stored_bytes);
    plain = plain.subspan(plain_bytes);
  }
  return stored.empty() && plain.empty();
}

bool TryUncompress(Codec codec, std::string_view stored, std::span<char> plain) {
  size_t size = plain.size();
  switch (codec) {
    case Codec::kNone: return stored.size() == size && stored.copy(plain.data(), size) == size;
    case Codec::kSnappy: return DecodeSnappy(stored, plain);
    case Codec::kGzip: return Gunzip(stored, plain);
    case Codec::kBrotli:
      return BrotliDecoderDecompress(stored.size(), Unsigned(stored.data()), &size, Unsigned(plain.data())) ==
                 BROTLI_DECODER_RESULT_SUCCESS &&
             size == plain.size();
    case Codec::kHadoopLz4: return UnpackHadoopLz4(stored, plain) || UnpackLz4(stored, plain);
    case Codec::kLz4: return UnpackLz4(stored, plain);
    case Codec::kZstd: {
      thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
      return ZSTD_decompressDCtx(context.get(), plain.data(), size, stored.data(), stored.size()) == size;
    }
    default:
      throw Fault{codec == Codec::kLzo ? "its compression, LZO, is not supported"
                                       : "its compression is of no known kind"};
  }
}

}  // namespace

void Uncompress(Codec codec, std::string_view stored, std::span<char> plain) {
  RequireSound(plain.empty() || TryUncompress(codec, stored, plain), "a page cannot be decompressed");
}

void AppendCompressed(Buffer& out, Codec codec, std::string_view plain) {
  if (codec == Codec::kNone) return out.Append(plain);
  if (codec == Codec::kGzip) return AppendGzipMember(out, plain);
  if (codec == Codec::kZstd) return AppendZstdFrame(out, plain);
  const size_t room = std::max(snappy::MaxCompressedLength(plain.size()), BrotliEncoderMaxCompressedSize(plain.size()));
  char* const to = out.Extend(room);
  size_t size = room;
  if (codec == Codec::kSnappy) {
    snappy::RawCompress(plain.data(), plain.size(), to, &size);
  } else if (codec == Codec::kLz4) {
    size = LZ4_compress_default(plain.data(), to, static_cast<int>(plain.size()),
                                static_cast<int>(std::min<size_t>(room, INT32_MAX)));
  } else {
    constexpr int kQuality = 4;  // The default, 11, takes a second for each megabyte.
    MUSTER_CHECK(BrotliEncoderCompress(kQuality, 18, BROTLI_MODE_GENERIC, plain.size(), Unsigned(plain.data()), &size,
                                       Unsigned(to)) != 0);
  }
  out.Resize(out.size() - room + size);
}

uint32_t ChecksumOf(std::string_view stored) { return crc32_gzip_refl(0, Unsigned(stored.data()), stored.size()); }

}  // namespace muster::parquet
