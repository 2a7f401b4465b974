#include "storage/checkpoint/block_file.h"

#include <fcntl.h>

#include <cerrno>

#include <isa-l/crc64.h>

#include "base/hash.h"
#include "base/units.h"

namespace muster {
namespace {

constexpr size_t kMostMarks = 128;
constexpr uint64_t kPlainBlockBytes = 64 * kKiB;

struct BlockHeader {
  uint64_t size;
  uint64_t checksum;
  uint64_t seal;  // Of those two and of the block's place, so that a block in another place is damage too.
};

uint64_t SealOf(const BlockHeader& header, std::string_view name, uint64_t offset) {
  Buffer sealed(name);
  for (const uint64_t word : {offset, header.size, header.checksum}) sealed.Put(word);
  return HashBytes(sealed.view());
}

// Unlike the hash, it can go on from its value alone.
uint64_t ExtendCrc(uint64_t crc, std::string_view bytes) {
  return crc64_ecma_refl(crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace

void NoteAppended(SavedFile& file, std::string_view bytes) {
  file.crc = ExtendCrc(file.crc.value(), bytes);
  file.size += bytes.size();
}

BlockFileWriter::BlockFileWriter(const std::string& folder, std::string name, size_t block_bytes)
    : path_(folder + '/' + name), block_bytes_(block_bytes), written_{std::move(name)}, mark_stride_(block_bytes) {}

void BlockFileWriter::Add(std::string_view records) {
  if (pending_.size() + records.size() > block_bytes_) Flush();
  records.size() >= block_bytes_ ? WriteBlock(records) : pending_.Append(records);
}

void BlockFileWriter::Flush() {
  if (!pending_.empty()) WriteBlock(pending_.view());
  pending_.Clear();
}

void BlockFileWriter::Close() {
  Flush();
  pending_ = {};
  // A network file system may only now find that it is full.
  if (descriptor_.valid() && close(descriptor_.Release()) != 0) throw SystemError("cannot write", path_);
}

void BlockFileWriter::WriteBlock(std::string_view block) {
  if (written_.size == 0) descriptor_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  BlockHeader header{block.size(), HashBytes(block), 0};
  header.seal = SealOf(header, written_.name, written_.size);
  if (!descriptor_.valid() || !WriteAll(descriptor_.get(), {reinterpret_cast<const char*>(&header), sizeof header}) ||
      !WriteAll(descriptor_.get(), block)) {
    throw SystemError("cannot write", path_);
  }
  Mark();
  written_.size += sizeof header + block.size();
}

void BlockFileWriter::Mark() {
  std::vector<uint64_t>& marks = written_.marks;
  if (!marks.empty() && written_.size < marks.back() + mark_stride_) return;
  if (marks.size() == kMostMarks) {
    for (size_t i = 0; i < kMostMarks / 2; ++i) marks[i] = marks[2 * i];
    marks.resize(kMostMarks / 2);
    mark_stride_ = 2 * written_.size / kMostMarks;
  }
  marks.push_back(written_.size);
}

BlockFileReader::BlockFileReader(const std::string& folder, const SavedFile& file, uint64_t begin, uint64_t end)
    : name_(file.name),
      descriptor_(open((folder + '/' + name_).c_str(), O_RDONLY | O_CLOEXEC)),
      at_(begin),
      end_(end),
      expected_crc_(file.crc) {
  if (!descriptor_.valid()) throw errno == ENOENT ? Error(name_ + " is missing") : SystemError("cannot open", name_);
}

bool BlockFileReader::Next(Buffer& block) {
  if (at_ == end_) return false;
  if (expected_crc_) {
    Read(block, std::min(end_ - at_, kPlainBlockBytes));
    crc_ = ExtendCrc(crc_, block.view());
    if (at_ == end_ && crc_ != expected_crc_) FailDamaged();
    return true;
  }
  const uint64_t offset = at_;
  Read(block, sizeof(BlockHeader));
  const auto header = block.Pop<BlockHeader>();
  if (header.seal != SealOf(header, name_, offset)) FailDamaged();
  Read(block, header.size);
  if (HashBytes(block.view()) != header.checksum) FailDamaged();
  return true;
}

void BlockFileReader::Read(Buffer& out, uint64_t size) {
  if (size > end_ - at_) FailDamaged();
  out.Clear();
  out.Resize(size);
  for (size_t done = 0; done < size;) {
    const ssize_t count = pread(descriptor_.get(), out.data() + done, size - done, static_cast<off_t>(at_ + done));
    if (count == 0) throw Error(name_ + " is cut short");
    if (count < 0 && errno != EINTR) throw SystemError("cannot read", name_);
    done += std::max<ssize_t>(count, 0);
  }
  at_ += size;
}

void BlockFileReader::FailDamaged() const { throw Error(name_ + " fails its checksum"); }

}  // namespace muster
