#include "formats/forwarding_reader.h"

#include "columns/number_text.h"

namespace muster {
namespace {

class GuessedReader final : public ForwardingReader {
 public:
  GuessedReader(std::unique_ptr<RecordReader> reader, std::vector<GuessedField> fields)
      : ForwardingReader(std::move(reader)), fields_(std::move(fields)) {
    for (const GuessedField& field : fields_) typed_.columns.emplace_back(TypeOf(field.reading));
  }

  uint64_t Read(Window& window, const Range& range, Emit emit) override {
    return reader_->Read(window, range, [&](Batch& read) { emit(Typed(read)); });
  }
  void ReadBlock(Window& window, std::string_view layout, Emit emit) override {
    reader_->ReadBlock(window, layout, [&](Batch& read) { emit(Typed(read)); });
  }

 private:
  Batch& Typed(const Batch& read) {
    typed_.Clear();
    typed_.skipped = read.skipped;
    typed_.remarks = read.remarks;
    for (const uint64_t offset : read.offsets) typed_.offsets.Push(offset);
    for (size_t field = 0; field < fields_.size(); ++field) {
      const Column& texts = read.columns[fields_[field].column];
      for (size_t row = 0; row < read.rows(); ++row) Add(field, texts.GetText(row), read.offsets[row]);
    }
    return typed_;
  }

  void Add(size_t field, Text text, uint64_t offset) {
    const Reading reading = fields_[field].reading;
    Column& column = typed_.columns[field];
    if (uint64_t cell = 0; reading == Reading::kInt && ReadShortInt(text, cell)) {
      column.Add(cell);
    } else if (const std::optional<uint64_t> number = ReadCell(text, reading); !number) {
      column.AddNull();
      typed_.AddMisfit(field, Readings::OfText(text), offset, text);
    } else if (reading == Reading::kHuge) {
      column.Add(ParseHuge(text).value_or(0));
    } else if (IsKeptAsText(reading)) {
      column.Add(text);
    } else {
      column.Add(*number);
    }
  }

  const std::vector<GuessedField> fields_;
  Batch typed_;
};

class PrefixReader final : public ForwardingReader {
 public:
  PrefixReader(std::unique_ptr<RecordReader> reader, std::shared_ptr<const std::atomic<uint64_t>> end)
      : ForwardingReader(std::move(reader)), end_(std::move(end)) {}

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

  const std::shared_ptr<const std::atomic<uint64_t>> end_;
};

}  // namespace

Format GuessedFormat(Format format, std::vector<GuessedField> fields) {
  return [format = std::move(format), fields = std::move(fields)] {
    return std::make_unique<GuessedReader>(format(), fields);
  };
}

Format PrefixFormat(Format format, std::shared_ptr<const std::atomic<uint64_t>> end) {
  return [format = std::move(format), end = std::move(end)] { return std::make_unique<PrefixReader>(format(), end); };
}

}  // namespace muster
