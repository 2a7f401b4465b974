// The parts of a file's metadata that muster uses. The numbers of the enums are the format's.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.h"

namespace muster::parquet {

inline constexpr std::string_view kMagic = "PAR1";

enum class Physical : int32_t { kBool, kInt32, kInt64, kInt96, kFloat, kDouble, kBytes, kFixedBytes };
enum class Repetition : int32_t { kRequired, kOptional, kRepeated };
enum class Codec : int32_t { kNone, kSnappy, kGzip, kLzo, kBrotli, kHadoopLz4, kZstd, kLz4 };
enum class Encoding : int32_t {
  kPlain = 0,
  kOldDictionary = 2,
  kRle,
  kBitPacked,
  kDeltaIntegers,
  kDeltaLengths,
  kDeltaPrefixes,
  kDictionary,
  kByteStreamSplit,
};

// What a column's values mean. An old file's converted type is read as one of these.
struct Logical {
  enum class Kind : int32_t {
    kNone,
    kString,
    kMap,
    kList,
    kEnum,
    kDecimal,
    kDate,
    kTime,
    kTimestamp,
    kInterval,
    kInteger,
    kNull,
    kJson,
    kBson,
    kUuid,
    kFloat16,
  };
  enum class Unit : int32_t { kMillisecond = 1, kMicrosecond, kNanosecond };

  Kind kind = Kind::kNone;
  int precision = 0;
  int scale = 0;
  Unit unit = Unit::kMicrosecond;
  bool in_utc = false;
  int bits = 0;
  bool is_signed = true;
};

// The schema is a tree of these, listed depth first.
struct SchemaElement {
  std::string name;
  Repetition repetition = Repetition::kRequired;
  int32_t children = 0;
  std::optional<Physical> physical;  // A group has none.
  int32_t fixed_bytes = 0;
  Logical logical;
};

struct ColumnChunk {
  // Bounds are in the plain encoding, but without a length.
  struct Statistics {
    std::optional<std::string> least;
    std::optional<std::string> most;
    bool signed_order = false;  // They are from the old fields, which compare whatever they hold as signed.
    std::optional<int64_t> nulls;
  };

  Physical physical = Physical::kBool;
  Codec codec = Codec::kNone;
  int64_t values = 0;
  int64_t plain_bytes = 0;
  int64_t stored_bytes = 0;
  int64_t data_at = 0;
  int64_t dictionary_at = 0;  // 0 if there is none.
  Statistics statistics;
};

struct RowGroup {
  int64_t rows = 0;
  std::vector<ColumnChunk> columns;  // One for each leaf of the schema.
};

struct Footer {
  struct Group {
    int64_t rows = 0;
    std::string_view bytes;  // For ParseRowGroup.
  };

  std::vector<SchemaElement> schema;
  std::vector<Group> groups;
};

struct PageHeader {
  enum class Kind : int32_t { kData, kIndex, kDictionary, kDataV2 };

  Kind kind = Kind::kData;
  int32_t plain_bytes = 0;
  int32_t stored_bytes = 0;
  std::optional<uint32_t> checksum;
  int32_t values = 0;
  Encoding encoding = Encoding::kPlain;
  Encoding definition_encoding = Encoding::kRle;
  Encoding repetition_encoding = Encoding::kRle;
  // Of version 2, whose levels come first and are not compressed.
  int32_t definition_bytes = 0;
  int32_t repetition_bytes = 0;
  bool compressed = true;
};

// These throw Fault. No size or count that they give is negative.
Footer ParseFooter(std::string_view bytes);
RowGroup ParseRowGroup(std::string_view bytes);
// Takes it from the front of `bytes`.
PageHeader TakePageHeader(std::string_view& bytes);

// Of version 1.
void AppendPageHeader(Buffer& out, const PageHeader& header);

// `paths` has the names that lead to each leaf.
void AppendRowGroup(Buffer& out, const RowGroup& group, std::span<const std::vector<std::string>> paths);

// Without its length and the magic. `group_at` gives each row group in turn.
void AppendFooter(Buffer& out, std::span<const SchemaElement> schema, std::span<const std::vector<std::string>> paths,
                  size_t groups, const std::function<RowGroup(size_t)>& group_at);

}  // namespace muster::parquet
