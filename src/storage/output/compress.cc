#include "storage/output/compress.h"

#include <algorithm>
#include <memory>
#include <vector>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

namespace muster {
namespace {

using namespace std::string_view_literals;

// And gzip's trailer.
void AppendDeflated(Buffer& out, std::string_view bytes) {
  thread_local std::vector<uint8_t> tables(ISAL_DEF_LVL2_DEFAULT);
  thread_local const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_init(stream.get());
  stream->level = 2;
  stream->level_buf = tables.data();
  stream->level_buf_size = tables.size();
  stream->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
  stream->avail_out = bytes.size() + bytes.size() / 1024 + 128;  // Enough to store them as they are.
  stream->next_out = reinterpret_cast<uint8_t*>(out.Extend(stream->avail_out));

  // At the start of a stream, ISA-L's fast loop for x86 hashes the stream's address in place of some bytes, which now
  // and then changes the output. A few bytes that are flushed by themselves keep it from there.
  constexpr size_t kLeadBytes = 16;
  stream->avail_in = std::min(bytes.size(), kLeadBytes);
  stream->flush = SYNC_FLUSH;
  MUSTER_CHECK(isal_deflate(stream.get()) == COMP_OK);
  stream->avail_in = bytes.size() - stream->total_in;
  stream->flush = NO_FLUSH;
  stream->end_of_stream = 1;
  MUSTER_CHECK(isal_deflate(stream.get()) == COMP_OK && stream->internal_state.state == ZSTATE_END);
  out.Resize(out.size() - stream->avail_out);
  out.Put(crc32_gzip_refl(0, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()));
  out.Put(static_cast<uint32_t>(bytes.size()));
}

}  // namespace

void AppendGzipMember(Buffer& out, std::string_view bytes) {
  out.Append("\x1f\x8b\x08\0\0\0\0\0\0\xff"sv);
  AppendDeflated(out, bytes);
}

void AppendBgzfBlock(Buffer& out, std::string_view bytes) {
  const size_t begin = out.size();
  out.Append("\x1f\x8b\x08\x04\0\0\0\0\0\xff\6\0BC\2\0\0\0"sv);
  bytes.empty() ? out.Append("\3\0\0\0\0\0\0\0\0\0"sv) : AppendDeflated(out, bytes);
  Store(out.data() + begin + 16, static_cast<uint16_t>(out.size() - begin - 1));
}

void AppendZstdFrame(Buffer& out, std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const size_t room = ZSTD_compressBound(bytes.size());
  const size_t size = ZSTD_compress2(context.get(), out.Extend(room), room, bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  out.Resize(out.size() - room + size);
}

}  // namespace muster
