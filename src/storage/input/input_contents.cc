#include "storage/input/input_contents.h"

#include "base/text.h"
#include "base/units.h"
#include "storage/input/decompress.h"
#include "storage/input/transcode.h"

namespace muster {
namespace {

constexpr const char* kDecompressedMark = " (decompressed)";
constexpr uint64_t kFurthestCountedByte = 256 * kMiB;

// 0 if it cannot be counted.
uint64_t LineOf(const InputError& fault, const Input& input, Worker& worker, MemoryBudget& budget) {
  if (input.size == kEndOfInput) {
    const bool kept = input.peeked && fault.offset() <= input.peeked->bytes.size();
    if (!kept || fault.input() != DisplayName(input.path)) return 0;
    return 1 + CountLineBreaks(std::string_view(input.peeked->bytes).substr(0, fault.offset()));
  }
  InputFile file(worker, input.path, input.size);
  InputContents contents(file, input, worker, budget);
  if (contents.name() != fault.input()) return 0;
  LineCounter lines;
  std::string piece(64 * kKiB, '\0');
  for (uint64_t left = fault.offset(); left > 0;) {
    const size_t got = contents.Read(piece.data(), std::min<uint64_t>(left, piece.size()));
    if (got == 0) return 0;
    lines.Add({piece.data(), got});
    left -= got;
  }
  return 1 + lines.breaks();
}

}  // namespace

InputContents::InputContents(InputFile& file, const Input& input, Worker& worker, MemoryBudget& budget,
                             uint64_t streams_at_once)
    : name_(file.name()), decompressed_(Decompress(file, worker.recorder(), budget, streams_at_once)), last_(&file) {
  if (decompressed_) {
    name_ += kDecompressedMark;
    last_ = decompressed_.get();
  }
  transcoded_ = Transcode(*last_, name_, input.encoding, worker.recorder());
  if (transcoded_) {
    name_ = file.name() + " (as UTF-8)";
    last_ = transcoded_.get();
  }
}

InputContents::InputContents(InputFile& file, const InputPart& part, Worker& worker, MemoryBudget& budget)
    : name_(file.name() + kDecompressedMark), last_(&file) {
  file.Seek(0);
  decompressed_ = Decompress(file, worker.recorder(), budget);
  if (!decompressed_) throw Error(file.name() + " changed while it was being read");
  last_ = decompressed_.get();
  file.Seek(part.stored_at);
}

InputError WithLine(const InputError& fault, std::span<const Input> inputs, Worker& worker, MemoryBudget& budget) {
  if (fault.line() > 0 || fault.offset() > kFurthestCountedByte) return fault;
  for (const Input& input : inputs) {
    const std::string name = DisplayName(input.path);
    if (fault.input() != name && !fault.input().starts_with(name + " (")) continue;
    if (const uint64_t line = LineOf(fault, input, worker, budget); line > 0) {
      return {fault.input(), fault.offset(), fault.cause(), line};
    }
  }
  return fault;
}

}  // namespace muster
