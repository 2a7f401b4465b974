#include "formats/ring/ring_reader.h"

#include "base/units.h"

namespace muster {
namespace {

class RingReader final : public RecordReader {
 public:
  explicit RingReader(RingOptions options) : options_(options) {
    for (const Type type : {Type::kText, Type::kInt}) batch_.columns.emplace_back(type);
  }

  uint64_t expansion() const override { return 2; }

  Preamble ReadPreamble(Window& window) override {
    while (window.end() < kRingJudgedBytes && window.Slide(0) == Window::Slid::kMore) continue;
    if (window.end() == 0) return {};
    return {0, std::string(1, static_cast<char>(JudgeRingFormat(window.From(0), options_)))};
  }

  uint64_t GuessRecordStart(Window& window, std::string_view layout) override {
    constexpr size_t kConvincing = 6;
    for (size_t at = 0;; ++at) {
      ItemChain chain;
      // Reads on while the chain is too short only because the window is.
      do {
        chain = ChainAt(window.From(window.begin()), at, layout[0], kConvincing);
      } while (chain.items < kConvincing && window.begin() + chain.end + RingHeader::kBytes > window.end() &&
               chain.end < kLongestLook && window.Slide(window.begin()) == Window::Slid::kMore);
      const std::string_view bytes = window.From(window.begin());
      if (at + RingHeader::kBytes > bytes.size()) return kUnknownOffset;
      const bool convinces = chain.items == kConvincing || (chain.items > 0 && chain.end == bytes.size()) ||
                             (chain.items > 1 && chain.end > bytes.size());
      if (convinces && !IsFragmentPayload(bytes, at)) return window.begin() + at;
    }
  }

  uint64_t Read(Window& window, const Range& range, Emit emit) override {
    return ForEachRun(window, range, [&](uint64_t offset, std::string_view bytes) {
      const size_t rows = std::max<size_t>(ends_.size(), 1);
      batch_.offsets.Resize(rows);
      for (Column& column : batch_.columns) column.Resize(rows);
      size_t begin = 0;
      for (size_t row = 0; row < rows; ++row) {
        const size_t end = ends_.empty() ? 0 : ends_[row];
        batch_.offsets[row] = offset + begin;
        batch_.columns[kItemColumn].Set(row, Text(bytes.data() + begin, end - begin));
        batch_.columns[kFormatColumn].Set<Int>(row, range.layout[0]);
        begin = end;
      }
      if (ends_.empty()) batch_.columns[kItemColumn].present()[0] = 0;
      emit(batch_);
    });
  }

  uint64_t Cut(Window& window, const Range& range, Buffer& block) override {
    return ForEachRun(window, range, [&](uint64_t /*offset*/, std::string_view bytes) { block.Append(bytes); });
  }

  void ReadBlock(Window& window, std::string_view layout, Emit emit) override {
    Read(window, {layout, window.begin(), kEndOfInput}, emit);
  }

 private:
  static constexpr size_t kLongestLook = 4 * kMiB;

  // False if the input ends first.
  static bool Reach(Window& window, uint64_t offset, uint32_t bytes) {
    while (window.end() - offset < bytes) [[unlikely]] {
      const Window::Slid slid = window.Slide(offset);
      if (slid == Window::Slid::kEnded) return false;
      if (slid == Window::Slid::kFull) window.FailTooLarge(offset, bytes, bytes);
    }
    return true;
  }

  // Shows `visit` a batch's worth of items at a time, whose ends are in ends_; or, with none there, a cut item.
  uint64_t ForEachRun(Window& window, const Range& range,
                      FunctionRef<void(uint64_t offset, std::string_view bytes)> visit) {
    const int format = static_cast<uint8_t>(range.layout[0]);
    uint64_t offset = range.start;
    while (Reach(window, offset, RingHeader::kBytes) && offset < range.end) {
      const RingHeader header(window.At(offset));
      if (!IsPossibleItem(header, format)) RefuseImpossibleItem(header, window.name(), offset);
      if (!Reach(window, offset, header.size)) {
        RefuseUnlessCutShort(window.From(offset), format, window.name(), offset);
        break;
      }
      const std::string_view run =
          FindRun(window, offset, std::min<uint64_t>(range.end - offset, Batch::kFullBytes), format);
      visit(offset, run);
      offset += run.size();
    }
    if (offset == window.end()) return kEndOfInput;
    if (offset >= range.end) return offset;
    ends_.Clear();
    visit(offset, window.From(offset));
    return kEndOfInput;
  }

  // The good items that are whole in the window and start within `bytes` of `offset`. There must be one.
  std::string_view FindRun(const Window& window, uint64_t offset, size_t bytes, int format) {
    const std::string_view rest = window.From(offset);
    ends_.Resize(Batch::kFullRows);
    uint32_t* end = ends_.data();
    size_t at = 0;
    try {
      for (const uint32_t* const full = ends_.end();
           at < bytes && end != full && at + RingHeader::kBytes <= rest.size();) {
        const RingHeader header(rest.data() + at);
        if (!IsPossibleItem(header, format) || header.size > rest.size() - at) break;
        if (HasBodyHeaderField(RingType{header.type})) RingItem({rest.data() + at, header.size}, format).body();
        *end++ = at += header.size;
      }
    } catch (const Unreadable& corrupt) {
      window.Fail(offset + at, corrupt.what());
    }
    ends_.Resize(end - ends_.data());
    return rest.substr(0, at);
  }

  const RingOptions options_;
  Array<uint32_t> ends_;
  Batch batch_;
};

}  // namespace

Format RingFormat(RingOptions options) {
  return [options] { return std::make_unique<RingReader>(options); };
}

}  // namespace muster
