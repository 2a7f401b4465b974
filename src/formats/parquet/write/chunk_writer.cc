#include "formats/parquet/write/chunk_writer.h"

#include <cmath>

#include "formats/parquet/codec.h"
#include "formats/parquet/fault.h"
#include "formats/parquet/plain.h"
#include "formats/parquet/rle.h"
#include "formats/parquet/write/dictionary.h"

namespace muster::parquet {
namespace {

// A page ends with the row in which it reaches either.
constexpr size_t kPageEntries = 32'768;
constexpr size_t kPageText = 256 * kKiB;
constexpr size_t kLongestBound = 256;

// The least and the greatest value. They are given up at a NaN, which readers order in different ways, and at long
// text.
template <class T>
class Extremes {
 public:
  void Add(Vector values, size_t count) {
    const size_t first = std::find(values.present, values.present + count, 1) - values.present;
    if (first == count || given_up_) return;
    const T* const cells = values.as<T>();
    T least = seen_ ? ValueOf(least_) : cells[first];
    T most = seen_ ? ValueOf(most_) : cells[first];
    for (size_t i = first; i < count; ++i) {
      const T value = values.present[i] != 0 ? cells[i] : least;
      if constexpr (std::is_same_v<T, double>) given_up_ |= std::isnan(value);
      if constexpr (std::is_same_v<T, Text>) {
        given_up_ |= value.size() > kLongestBound;
        if (const absl::uint128 start = StartOf(value); start > StartOf(least) && start < StartOf(most)) continue;
      }
      least = std::min(least, value);
      most = std::max(most, value);
    }
    seen_ = true;
    Kept kept_least(least);  // Either may be a view of the other.
    most_ = Kept(most);
    least_ = std::move(kept_least);
  }

  void Set(const Leaf& leaf, ColumnChunk::Statistics& statistics) const {
    if (!seen_ || given_up_ || leaf.type == Type::kInterval) return;
    // The format wants a zero to have the sign that takes in the other.
    statistics.least = BoundOf(leaf, ValueOf(least_), -0.0);
    statistics.most = BoundOf(leaf, ValueOf(most_), 0.0);
  }

 private:
  using Kept = std::conditional_t<std::is_same_v<T, Text>, Buffer, T>;
  static T ValueOf(const Kept& kept) {
    if constexpr (std::is_same_v<T, Text>) {
      return kept.view();
    } else {
      return kept;
    }
  }

  // Enough to place most text, with no call.
  static absl::uint128 StartOf(Text text) {
    text = {text.data(), std::min<size_t>(text.size(), 16)};
    return absl::MakeUint128(BigEndian(ShortPart<uint64_t>(text, 0)), BigEndian(ShortPart<uint64_t>(text, 8)));
  }

  static std::string BoundOf(const Leaf& leaf, T value, [[maybe_unused]] double zero) {
    if constexpr (std::is_same_v<T, Text>) {
      return std::string(value);
    } else {
      if constexpr (std::is_same_v<T, double>) value = value == 0 ? zero : value;
      Buffer plain;
      AppendPlain(plain, leaf, Scalar::Of(value).view(), 1);
      return std::string(plain.view());
    }
  }

  Kept least_{};
  Kept most_{};
  bool seen_ = false;
  bool given_up_ = false;
};

template <class T>
class ChunkWriter {
 public:
  ChunkWriter(const Leaf& leaf, Codec codec, int64_t offset, FunctionRef<void(std::string_view)> write)
      : leaf_(leaf), write_(write), chunk_{.physical = leaf.physical, .codec = codec, .data_at = offset} {}

  ColumnChunk Write(FunctionRef<void(TakeEntries, const bool& enough)> for_each_entries) {
    bool too_many = leaf_.physical == Physical::kBool;
    dictionary_.emplace(leaf_.type);
    for_each_entries(
        [&](const Entries& entries) { too_many = too_many || !dictionary_->Add(entries.values, entries.count); },
        too_many);
    if (too_many || !dictionary_->pays()) dictionary_.reset();
    if (dictionary_) WriteDictionary(dictionary_->entries());
    for_each_entries([&](const Entries& entries) { Add(entries); }, false);
    WriteDataPage();
    chunk_.statistics.nulls = nulls_;
    extremes_.Set(leaf_, chunk_.statistics);
    return chunk_;
  }

 private:
  void WriteDictionary(const Column& entries) {
    extremes_.Add(entries.view(), entries.size());
    AppendPlain(page_, leaf_, entries.view(), entries.size());
    WritePage({.kind = PageHeader::Kind::kDictionary, .values = static_cast<int32_t>(entries.size())});
    chunk_.dictionary_at = std::exchange(chunk_.data_at, chunk_.data_at + chunk_.stored_bytes);
  }

  // How many of the entries from `first` on belong to the open page.
  size_t CountFitting(const Entries& entries, size_t first) {
    const bool counts_text = std::is_same_v<T, Text> && !dictionary_;
    if (!counts_text && entries.repetitions == nullptr)
      return std::min(entries.count - first, kPageEntries - definitions_.size());
    size_t end = first;
    for (size_t room = kPageEntries - std::min(definitions_.size(), kPageEntries); end < entries.count; ++end) {
      if ((end - first >= room || text_bytes_ >= kPageText) &&
          (entries.repetitions == nullptr || entries.repetitions[end] == 0))
        break;
      if constexpr (std::is_same_v<T, Text>)
        text_bytes_ += counts_text ? entries.values.as<Text>()[end].size() * entries.values.present[end] : 0;
    }
    return end - first;
  }

  void Add(const Entries& entries) {
    for (size_t first = 0; first < entries.count;) {
      const size_t count = CountFitting(entries, first);
      const Vector values = entries.values.From(first, leaf_.type);
      std::copy_n(entries.definitions + first, count, Extend(definitions_, count));
      if (entries.repetitions != nullptr) std::copy_n(entries.repetitions + first, count, Extend(repetitions_, count));
      if (values.HasNull(count)) nulls_ += std::count(values.present, values.present + count, 0);
      if (dictionary_) {
        dictionary_->AppendNumbers(values, count, numbers_);
      } else {
        extremes_.Add(values, count);
        AppendPlain(plain_, leaf_, values, count);
      }
      first += count;
      if (first < entries.count) WriteDataPage();
    }
  }

  static uint8_t* Extend(Array<uint8_t>& levels, size_t count) {
    levels.Resize(levels.size() + count);
    return levels.end() - count;
  }

  void AppendLevels(const Array<uint8_t>& levels, int most) {
    if (most == 0) return;
    const size_t begin = page_.size();
    page_.Put(uint32_t{0});
    AppendRle<uint8_t>(page_, levels, std::bit_width(static_cast<unsigned>(most)));
    Store(page_.data() + begin, static_cast<uint32_t>(page_.size() - begin - sizeof(uint32_t)));
  }

  void WriteDataPage() {
    AppendLevels(repetitions_, leaf_.most_repetition);
    AppendLevels(definitions_, leaf_.most_definition);
    if (dictionary_) {
      const int bits = std::max<int>(std::bit_width(dictionary_->entries().size() - 1), 1);
      page_.Put(static_cast<uint8_t>(bits));
      AppendRle<uint16_t>(page_, numbers_, bits);
    } else if (leaf_.physical == Physical::kBool) {
      for (size_t i = 0; i < plain_.size(); ++i) {
        if (i % 8 == 0) page_.Put('\0');
        page_.data()[page_.size() - 1] = static_cast<char>(page_.view().back() | plain_.data()[i] << i % 8);
      }
    } else {
      page_.Append(plain_.view());
    }
    if (definitions_.size() > INT32_MAX) throw Fault{"it has a list of over 2^31 items"};
    chunk_.values += static_cast<int64_t>(definitions_.size());
    WritePage({.values = static_cast<int32_t>(definitions_.size()),
               .encoding = dictionary_ ? Encoding::kDictionary : Encoding::kPlain});
    definitions_.Clear();
    repetitions_.Clear();
    numbers_.Clear();
    plain_.Clear();
    text_bytes_ = 0;
  }

  void WritePage(PageHeader header) {
    if (page_.size() > INT32_MAX / 8 * 6) throw Fault{"it has a value of over 1.5 GiB"};
    stored_.Clear();
    AppendCompressed(stored_, chunk_.codec, page_.view());
    header.plain_bytes = static_cast<int32_t>(page_.size());
    header.stored_bytes = static_cast<int32_t>(stored_.size());
    header.checksum = ChecksumOf(stored_.view());
    page_.Clear();
    AppendPageHeader(page_, header);
    write_(page_.view());
    write_(stored_.view());
    chunk_.plain_bytes += std::ssize(page_) + header.plain_bytes;
    chunk_.stored_bytes += std::ssize(page_) + header.stored_bytes;
    page_.Clear();
  }

  const Leaf& leaf_;
  const FunctionRef<void(std::string_view)> write_;
  ColumnChunk chunk_;
  std::optional<Dictionary<T>> dictionary_;
  Extremes<T> extremes_;
  int64_t nulls_ = 0;

  // Of the open page.
  Array<uint8_t> definitions_;
  Array<uint8_t> repetitions_;
  Array<uint16_t> numbers_;
  Buffer plain_;
  size_t text_bytes_ = 0;

  Buffer page_;
  Buffer stored_;
};

}  // namespace

ColumnChunk WriteColumnChunk(const Leaf& leaf, Codec codec, int64_t offset,
                             FunctionRef<void(TakeEntries, const bool& enough)> for_each_entries,
                             FunctionRef<void(std::string_view)> write) {
  return WithCell(leaf.type, [&]<class T>(T /*cell*/) {
    return ChunkWriter<T>(leaf, codec, offset, write).Write(for_each_entries);
  });
}

}  // namespace muster::parquet
