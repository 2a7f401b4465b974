#include "formats/parquet/read/leaf_reader.h"

#include <atomic>

#include <fmt/core.h>

#include "base/units.h"
#include "formats/parquet/codec.h"
#include "formats/parquet/fault.h"
#include "formats/parquet/plain.h"
#include "formats/parquet/read/rare_encodings.h"

namespace muster::parquet {
namespace {

// Of text, in the values that are read at once: later steps copy it.
constexpr size_t kTextAtOnce = 512 * kKiB;

int BitsOfLevel(int most) { return std::bit_width(static_cast<unsigned>(most)); }

std::string_view TakeSized(std::string_view& bytes, std::optional<uint32_t> size) {
  if (!size) {
    RequireSound(bytes.size() >= sizeof(uint32_t), "a page is cut short");
    size = Load<uint32_t>(bytes.data());
    bytes.remove_prefix(sizeof(uint32_t));
  }
  RequireSound(*size <= bytes.size(), "a page is cut short");
  const std::string_view taken = bytes.substr(0, *size);
  bytes.remove_prefix(*size);
  return taken;
}

// Moves the first cells to the places that are `present`, and gives the others `filler`.
template <class T>
void Spread(T* cells, size_t dense, const uint8_t* present, size_t count, T filler) {
  for (size_t i = count; i > dense; --i) cells[i - 1] = present[i - 1] != 0 ? cells[--dense] : filler;
}

}  // namespace

void GroupContext::Claim(uint64_t& held, uint64_t more) {
  if (const uint64_t needed = reservation_.bytes() + more; needed > most_bytes_) {
    throw Fault{fmt::format(
        "its pages need at least {} at once, more than the budget allows; use --memory {}, or fewer columns",
        FormatSize(needed), FormatSizeOption(2 * needed * share_))};
  }
  reservation_.Resize(reservation_.bytes() + more);
  held += more;
}

LeafReader::~LeafReader() {
  context_.Release(page_bytes_);
  context_.Release(dictionary_bytes_);
}

void LeafReader::Start(const ColumnChunk& chunk) {
  RequireSound(chunk.physical == leaf_.physical, "a column is not of the type that the schema gives");
  codec_ = chunk.codec;
  const bool has_dictionary = chunk.dictionary_at > 0 && (chunk.dictionary_at < chunk.data_at || chunk.data_at == 0);
  position_ = has_dictionary ? chunk.dictionary_at : chunk.data_at;
  unloaded_ = chunk.values;
  to_skip_ = left_ = 0;
  dictionary_.Clear();
  static std::atomic<uint32_t> last_serial = 0;
  serial_ = ++last_serial;
}

PageHeader LeafReader::ReadHeader() {
  // Its statistics may make it long.
  for (uint64_t tried = 256;; tried *= 16) {
    std::string_view bytes = context_.file->ReadAt(position_, tried, context_.stored);
    try {
      const PageHeader header = TakePageHeader(bytes);
      position_ += context_.stored.size() - bytes.size();
      return header;
    } catch (const Fault&) {
      if (context_.stored.size() < tried || tried >= 16 * kMiB) FailDamaged("the header of a page cannot be decoded");
    }
  }
}

// Into page_.
void LeafReader::ReadPage(const PageHeader& header) {
  const bool is_v2 = header.kind == PageHeader::Kind::kDataV2;
  const uint64_t levels = is_v2 ? uint64_t{0} + header.definition_bytes + header.repetition_bytes : 0;
  RequireSound(std::cmp_less_equal(levels, std::min(header.stored_bytes, header.plain_bytes)),
               "a page is smaller than its levels");
  context_.Release(page_bytes_);
  rewritten_ = {};
  if (page_.capacity() > 2 * static_cast<uint64_t>(header.plain_bytes)) page_ = {};
  context_.Claim(page_bytes_, header.plain_bytes);
  uint64_t stored_bytes = 0;
  context_.Claim(stored_bytes, header.stored_bytes);
  context_.Release(stored_bytes);

  const bool as_stored = codec_ == Codec::kNone || !header.compressed;
  const std::string_view stored =
      context_.file->ReadAt(position_, header.stored_bytes, as_stored ? page_ : context_.stored);
  context_.bytes_read += stored.size();
  RequireSound(!header.checksum || *header.checksum == ChecksumOf(stored), "a page does not match its checksum");
  if (as_stored) return;
  const PhaseScope phase(*context_.recorder, Phase::kDecompress);
  page_.Clear();
  page_.Reserve(header.plain_bytes);
  page_.Append(stored.substr(0, levels));
  const size_t rest = header.plain_bytes - levels;
  Uncompress(codec_, stored.substr(levels), {page_.Extend(rest), rest});
}

void LeafReader::LoadDictionary(const PageHeader& header) {
  RequireSound(dictionary_.size() == 0, "a column has two dictionaries");
  context_.Release(dictionary_bytes_);
  ReadPage(header);
  std::swap(page_, dictionary_page_);
  std::swap(page_bytes_, dictionary_bytes_);
  page_ = {};
  std::string_view bytes = dictionary_page_.view();
  const size_t count = leaf_.type == Type::kNull ? 0 : header.values;
  RequireSound(count <= bytes.size() && leaf_.physical != Physical::kBool,
               "a dictionary has fewer values than it says");
  context_.Claim(dictionary_bytes_, uint64_t{count} * (CellBytes(leaf_.type) + 1));
  dictionary_.Resize(count + 1);
  dictionary_.Resize(count);
  TakePlain(leaf_, bytes, count, dictionary_);
  std::fill_n(dictionary_.present(), count, 1);
  longest_entry_ = 1;
  for (size_t i = 0; CellOf(leaf_.type) == Cell::kText && i < count; ++i)
    longest_entry_ = std::max(longest_entry_, dictionary_.GetText(i).size());
  dictionary_.AddNull();
}

void LeafReader::LoadData(const PageHeader& header) {
  ReadPage(header);
  std::string_view bytes = page_.view();
  const bool is_v2 = header.kind == PageHeader::Kind::kDataV2;
  const auto take_levels = [&](int most, Encoding encoding, uint32_t size) {
    if (most > 0 && encoding != Encoding::kRle)
      throw Fault{"its levels are in the encoding BIT_PACKED, which is not supported"};
    return is_v2 || most > 0
               ? RleDecoder(TakeSized(bytes, is_v2 ? std::optional(size) : std::nullopt), BitsOfLevel(most))
               : RleDecoder();
  };
  repetition_levels_ = take_levels(leaf_.most_repetition, header.repetition_encoding, header.repetition_bytes);
  definition_levels_ = take_levels(leaf_.most_definition, header.definition_encoding, header.definition_bytes);
  left_ = header.values;
  if (header.encoding == Encoding::kDictionary || header.encoding == Encoding::kOldDictionary) {
    if (dictionary_.size() == 0) dictionary_.AddNull();  // A page of nulls needs none.
    form_ = Form::kDictionary;
    numbers_ = bytes.empty() ? RleDecoder() : RleDecoder(bytes.substr(1), static_cast<uint8_t>(bytes.front()));
  } else if (leaf_.physical == Physical::kBool &&
             (header.encoding == Encoding::kPlain || header.encoding == Encoding::kRle)) {
    form_ = Form::kBits;
    numbers_ = header.encoding == Encoding::kPlain || bytes.empty() ? RleDecoder::OfBits(bytes)
                                                                    : RleDecoder(TakeSized(bytes, std::nullopt), 1);
  } else {
    form_ = Form::kPlain;
    if (header.encoding != Encoding::kPlain)
      rewritten_ =
          AsPlain(header.encoding, leaf_, bytes, left_, [&](uint64_t more) { context_.Claim(page_bytes_, more); });
    plain_ = header.encoding == Encoding::kPlain ? bytes : rewritten_.view();
  }
  const size_t entry_bytes = form_ == Form::kDictionary ? longest_entry_
                             : form_ == Form::kPlain    ? plain_.size() / left_
                                                        : 0;
  at_once_ = std::clamp<size_t>(kTextAtOnce / (entry_bytes + 1), 1, kChunkRows);
}

size_t LeafReader::Available() {
  while (true) {
    SkipInPage(std::min<uint64_t>(to_skip_, left_));
    if (left_ > 0 || unloaded_ == 0) return std::min(left_, at_once_);
    const PageHeader header = ReadHeader();
    RequireSound(position_ + header.stored_bytes <= context_.file->size(), "a page reaches past the end of the file");
    if (header.kind == PageHeader::Kind::kDictionary) {
      LoadDictionary(header);
    } else if (header.kind == PageHeader::Kind::kData || header.kind == PageHeader::Kind::kDataV2) {
      const auto entries = static_cast<uint64_t>(header.values);
      RequireSound(entries <= unloaded_ && (entries > 0 || header.stored_bytes > 0 || header.plain_bytes == 0),
                   "a column has more values than it says");
      unloaded_ -= entries;
      entries <= to_skip_ ? void(to_skip_ -= entries) : LoadData(header);
    }
    position_ += header.stored_bytes;
  }
}

// Sets which of values_ are present, and returns how many.
size_t LeafReader::ReadLevels(size_t count) {
  left_ -= count;
  values_.Resize(count);
  const auto most = static_cast<uint8_t>(leaf_.most_definition);
  if (keeps_levels_) {
    repetitions_.Resize(count);
    leaf_.most_repetition > 0 ? repetition_levels_.Read<uint8_t>(repetitions_)
                              : void(std::ranges::fill(repetitions_, 0));
  }
  definitions_.Resize(count);
  uint8_t* const present = values_.present();
  if (most == 0 || definition_levels_.TakeRunOf(most, count)) {
    if (keeps_levels_) std::ranges::fill(definitions_, most);
    std::fill_n(present, count, 1);
    return count;
  }
  definition_levels_.Read<uint8_t>(definitions_);
  const uint8_t* const levels = definitions_.data();
  uint32_t total = 0;
  uint8_t highest = 0;
  for (size_t i = 0; i < count; ++i) {
    total += present[i] = levels[i] == most ? 1 : 0;
    highest = std::max(highest, levels[i]);
  }
  RequireSound(highest <= most, "a page has a level that the schema does not");
  return total;
}

void LeafReader::SkipInPage(size_t count) {
  to_skip_ -= count;
  if (count == left_) left_ = count = 0;
  size_t present = 0;
  for (; count > 0; count -= std::min(count, kChunkRows)) present += ReadLevels(std::min(count, kChunkRows));
  if (present > 0) form_ == Form::kPlain ? SkipPlain(leaf_, plain_, present) : numbers_.Skip(present);
}

Vector LeafReader::ReadIndexes(size_t count, size_t present) {
  indexes_.Resize(count);
  uint32_t* const indexes = indexes_.data();
  numbers_.Read(std::span(indexes, present));
  const auto null = static_cast<uint32_t>(dictionary_.size() - 1);
  uint32_t beyond = 0;
  for (size_t i = 0; i < present; ++i) beyond |= indexes[i] >= null ? 1 : 0;
  RequireSound(beyond == 0, "a page refers to a value that its dictionary lacks");
  Spread(indexes, present, values_.present(), count, null);
  return {dictionary_.view().cells, dictionary_.view().present, indexes, null + 1, serial_};
}

Vector LeafReader::Read(size_t count) {
  const size_t present = ReadLevels(count);
  if (form_ == Form::kDictionary) return ReadIndexes(count, present);
  values_.arena().Clear();
  if (form_ == Form::kBits) {
    indexes_.Resize(present);
    numbers_.Read<uint32_t>(indexes_);
    std::ranges::copy(indexes_, values_.cells<Int>());
  } else if (present > 0) {
    // A value sets its own presence, which is only right once it has been moved.
    std::array<uint8_t, kChunkRows> flags;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::memcpy(flags.data(), values_.present(), count);
    TakePlain(leaf_, plain_, present, values_);
    std::memcpy(values_.present(), flags.data(), count);
  }
  WithCell(leaf_.type, [&]<class T>(T zero) { Spread(values_.cells<T>(), present, values_.present(), count, zero); });
  return values_.view();
}

}  // namespace muster::parquet
