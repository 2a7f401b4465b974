#include "formats/prefix_format.h"

namespace muster {
namespace {

class PrefixReader final : public RecordReader {
 public:
  PrefixReader(std::unique_ptr<RecordReader> reader, std::shared_ptr<const std::atomic<uint64_t>> end)
      : reader_(std::move(reader)), end_(std::move(end)) {}

  uint64_t expansion() const override { return reader_->expansion(); }
  bool has_lines() const override { return reader_->has_lines(); }
  OnError on_error() const override { return reader_->on_error(); }
  Preamble ReadPreamble(Window& window) override { return reader_->ReadPreamble(window); }

  uint64_t GuessRecordStart(Window& window, std::string_view layout) override {
    return window.begin() < *end_ ? reader_->GuessRecordStart(window, layout) : kUnknownOffset;
  }
  uint64_t Read(Window& window, const Range& range, Emit emit) override {
    return Within(range, [&](const Range& part) { return reader_->Read(window, part, emit); });
  }
  uint64_t Cut(Window& window, const Range& range, Buffer& block) override {
    return Within(range, [&](const Range& part) { return reader_->Cut(window, part, block); });
  }
  void ReadBlock(Window& window, std::string_view layout, Emit emit) override {
    if (window.begin() < window.end()) reader_->ReadBlock(window, layout, emit);
  }

 private:
  uint64_t Within(const Range& range, FunctionRef<uint64_t(const Range&)> read) const {
    const uint64_t end = *end_;
    if (range.start >= end) return kEndOfInput;
    const uint64_t next = read({range.layout, range.start, std::min(range.end, end)});
    return next >= end ? kEndOfInput : next;
  }

  const std::unique_ptr<RecordReader> reader_;
  const std::shared_ptr<const std::atomic<uint64_t>> end_;
};

}  // namespace

Format PrefixFormat(Format format, std::shared_ptr<const std::atomic<uint64_t>> end) {
  return [format = std::move(format), end = std::move(end)] { return std::make_unique<PrefixReader>(format(), end); };
}

}  // namespace muster
