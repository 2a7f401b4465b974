#include "formats/json/json_reader.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/units.h"
#include "formats/json/json_finder.h"
#include "formats/json/json_records.h"
#include "formats/json/json_value.h"

namespace muster {
namespace {

constexpr size_t kShortestLookahead = 16 * kKiB;

// A block ends at a gap between records that is longer than this, instead of carrying it along.
constexpr uint64_t kLongestGapInBlock = 4 * kKiB;

class JsonReader final : public RecordReader {
 public:
  explicit JsonReader(JsonOptions options) : options_(std::move(options)), finder_(options_) {
    for (const JsonField& field : options_.fields)
      batch_.columns.emplace_back(field.guess ? TypeOf(*field.guess) : field.type);
  }

  OnError on_error() const override { return options_.on_error; }
  Preamble ReadPreamble(Window& window) override { return JsonFraming::Detect(window, options_); }

  uint64_t GuessRecordStart(Window& window, std::string_view layout) override {
    // A look that does not reach the end of the record it begins in takes something inside for a record.
    const size_t lookahead = std::min(std::max(kShortestLookahead, longest_record_ / 2 * 3), window.limit());
    return GuessJsonRecordStart(window, index_, JsonFraming::FromLayout(layout), lookahead);
  }

  uint64_t Read(Window& window, const Range& range, Emit emit) override {
    const JsonFraming framing = JsonFraming::FromLayout(range.layout);
    return Read(window, framing, !framing.in_array(), range.start, range.end, emit);
  }

  // Commas and wrappers become spaces, which leaves a plain sequence of values.
  uint64_t Cut(Window& window, const Range& range, Buffer& block) override {
    const JsonFraming framing = JsonFraming::FromLayout(range.layout);
    JsonRecords records(window, index_, framing, range.start);
    for (; records.start() < range.end; records.Advance()) {
      const uint64_t gap = records.start() - range.start - block.size();
      if (gap > kLongestGapInBlock) break;
      const std::string_view record = records.Load();
      std::fill_n(block.Extend(gap), gap, ' ');
      block.Append(record);
    }
    return records.start();
  }

  void ReadBlock(Window& window, std::string_view layout, Emit emit) override {
    Read(window, JsonFraming(), !JsonFraming::FromLayout(layout).in_array(), window.begin(), kEndOfInput, emit);
  }

 private:
  uint64_t Read(Window& window, const JsonFraming& framing, bool top_level, uint64_t start, uint64_t end, Emit emit) {
    batch_.Clear();
    JsonRecords records(window, index_, framing, start);
    for (; records.start() < end; records.Advance()) {
      const std::string_view record = records.Load();
      longest_record_ = std::max(longest_record_, record.size());
      if (!finder_.Find(record, index_, records.bracket())) records.Diagnose();
      if (top_level) RefuseIfItHoldsRecords(window, records.start(), record);
      AddRow(window, records.start());
      if (batch_.full()) {
        emit(batch_);
        batch_.Clear();
      }
    }
    if (!batch_.empty()) emit(batch_);
    return records.start();
  }

  // Files of different layouts that were joined would otherwise lose all that the later ones hold, as one empty row.
  void RefuseIfItHoldsRecords(const Window& window, uint64_t offset, std::string_view record) const {
    const auto values = finder_.values();
    if (options_.records || std::any_of(values.begin(), values.end(), [](auto value) { return !value.empty(); }))
      return;
    const std::string_view from_array = record.substr(std::min(record.find('['), record.size()));
    for (const std::string& key : options_.record_keys) {
      if (from_array.find('"' + key + '"') == std::string_view::npos) continue;
      window.Fail(offset,
                  "this value holds an array of records, among values that are records themselves; give files "
                  "of different layouts separately, or name a wrapper's array with --records KEY");
    }
  }

  static uint64_t OffsetOf(const Window& window, std::string_view part) {
    return window.begin() + (part.data() - window.At(window.begin()));
  }

  void AddUnknownKey(const Window& window, std::string_view raw_key) {
    constexpr size_t kMostReported = 4096;  // More than a table may have.
    Buffer key;
    if (!DecodeJsonString(raw_key, key)) window.Fail(OffsetOf(window, raw_key), "a key " + ComplaintOnString(raw_key));
    auto& keys = batch_.unknown_keys;
    if (keys.size() < kMostReported &&
        std::ranges::none_of(keys, [&](auto& known) { return known.first == key.view(); })) {
      keys.emplace_back(key.view(), OffsetOf(window, raw_key));
    }
  }

  void AddRow(const Window& window, uint64_t offset) {
    const std::span<const std::string_view> values = finder_.values();
    size_t field = 0;
    try {
      for (; field < values.size(); ++field) {
        if (const size_t longest = options_.fields[field].longest; values[field].size() > longest) {
          throw BadJsonValue{fmt::format("{} is longer than {} bytes, the limit", Excerpt(values[field]), longest)};
        }
        if (const std::optional<Reading> guess = options_.fields[field].guess; !guess) {
          AddJsonValue(values[field], batch_.columns[field]);
        } else if (!AddGuessedJsonValue(values[field], *guess, batch_.columns[field])) {
          batch_.AddMisfit(field, Readings::OfJson(values[field]), OffsetOf(window, values[field]), values[field],
                           ExcerptOfJson);
        }
      }
      for (const std::string_view key : finder_.unknown_keys()) AddUnknownKey(window, key);
      batch_.offsets.Push(offset);
    } catch (const BadJsonValue& bad) {
      if (options_.on_error == OnError::kFail) {
        window.Fail(OffsetOf(window, values[field]),
                    fmt::format("{}: {}; --on-error skip leaves such records out",
                                FormatJsonPath(options_.fields[field].paths.front()), bad.cause));
      }
      for (Column& column : batch_.columns) column.Resize(batch_.rows());
      ++batch_.skipped;
    }
  }

  const JsonOptions options_;
  JsonIndex index_;
  JsonFinder finder_;
  Batch batch_;
  size_t longest_record_ = 0;
};

}  // namespace

Format JsonFormat(JsonOptions options) {
  return [options = std::move(options)] { return std::make_unique<JsonReader>(options); };
}

}  // namespace muster
