#include "formats/parquet/metadata.h"
#include "formats/parquet/thrift.h"

namespace muster::parquet {
namespace {

constexpr int kListItem = ThriftWriter::kItem;

template <class Enum>
int32_t NumberOf(Enum value) {
  return static_cast<int32_t>(value);
}

// For readers that know no logical types.
std::optional<int> ConvertedTypeOf(const Logical& logical) {
  using enum Logical::Kind;
  const bool in_microseconds = logical.unit == Logical::Unit::kMicrosecond;
  switch (logical.kind) {
    case kString: return 0;
    case kMap: return 1;
    case kList: return 3;
    case kDecimal: return 5;
    case kDate: return 6;
    case kTime: return in_microseconds ? std::optional(8) : std::nullopt;
    case kTimestamp: return in_microseconds ? std::optional(10) : std::nullopt;
    case kInteger: return (logical.is_signed ? 12 : 8) + std::countr_zero(static_cast<unsigned>(logical.bits));
    case kJson: return 19;
    case kInterval: return 21;
    default: return std::nullopt;
  }
}

void WriteLogical(ThriftWriter& out, const Logical& logical) {
  using enum Logical::Kind;
  out.Struct(NumberOf(logical.kind), [&] {
    if (logical.kind == kDecimal) {
      out.Int32(1, logical.scale);
      out.Int32(2, logical.precision);
    } else if (logical.kind == kInteger) {
      out.Int8(1, logical.bits);
      out.Bool(2, logical.is_signed);
    } else if (logical.kind == kTime || logical.kind == kTimestamp) {
      out.Bool(1, logical.in_utc);
      out.Struct(2, [&] { out.EmptyStruct(NumberOf(logical.unit)); });
    }
  });
}

void WriteSchemaElement(ThriftWriter& out, const SchemaElement& element) {
  const Logical& logical = element.logical;
  if (element.physical) out.Int32(1, NumberOf(*element.physical));
  if (element.physical == Physical::kFixedBytes) out.Int32(2, element.fixed_bytes);
  out.Int32(3, NumberOf(element.repetition));
  out.Bytes(4, element.name);
  if (!element.physical || element.children > 0) out.Int32(5, element.children);
  if (const std::optional<int> converted = ConvertedTypeOf(logical)) out.Int32(6, *converted);
  if (logical.kind == Logical::Kind::kDecimal) {
    out.Int32(7, logical.scale);
    out.Int32(8, logical.precision);
  }
  if (logical.kind != Logical::Kind::kNone && logical.kind != Logical::Kind::kInterval)
    out.Struct(10, [&] { WriteLogical(out, logical); });
}

void WriteColumnChunk(ThriftWriter& out, const ColumnChunk& chunk, const std::vector<std::string>& path) {
  constexpr std::array kEncodings = {Encoding::kPlain, Encoding::kRle, Encoding::kDictionary};
  out.Int32(1, NumberOf(chunk.physical));
  out.List(2, ThriftWriter::Kind::kInt32, chunk.dictionary_at > 0 ? 3 : 2,
           [&](size_t i) { out.Int32(kListItem, NumberOf(kEncodings[i])); });
  out.List(3, ThriftWriter::Kind::kBytes, path.size(), [&](size_t i) { out.Bytes(kListItem, path[i]); });
  out.Int32(4, NumberOf(chunk.codec));
  out.Int64(5, chunk.values);
  out.Int64(6, chunk.plain_bytes);
  out.Int64(7, chunk.stored_bytes);
  out.Int64(9, chunk.data_at);
  if (chunk.dictionary_at > 0) out.Int64(11, chunk.dictionary_at);
  out.Struct(12, [&] {
    const ColumnChunk::Statistics& statistics = chunk.statistics;
    if (statistics.nulls) out.Int64(3, *statistics.nulls);
    if (!statistics.least || !statistics.most) return;
    out.Bytes(5, *statistics.most);
    out.Bytes(6, *statistics.least);
    out.Bool(7, true);
    out.Bool(8, true);
  });
}

void WriteRowGroup(ThriftWriter& out, const RowGroup& group, std::span<const std::vector<std::string>> paths) {
  int64_t plain_bytes = 0;
  int64_t stored_bytes = 0;
  out.List(1, ThriftWriter::Kind::kStruct, group.columns.size(), [&](size_t leaf) {
    plain_bytes += group.columns[leaf].plain_bytes;
    stored_bytes += group.columns[leaf].stored_bytes;
    out.Struct(kListItem, [&] {
      out.Int64(2, 0);
      out.Struct(3, [&] { WriteColumnChunk(out, group.columns[leaf], paths[leaf]); });
    });
  });
  out.Int64(2, plain_bytes);
  out.Int64(3, group.rows);
  const ColumnChunk& first = group.columns.front();
  out.Int64(5, first.dictionary_at > 0 ? first.dictionary_at : first.data_at);
  out.Int64(6, stored_bytes);
}

}  // namespace

void AppendPageHeader(Buffer& out, const PageHeader& header) {
  ThriftWriter::Write(out, [&](ThriftWriter& fields) {
    fields.Int32(1, NumberOf(header.kind));
    fields.Int32(2, header.plain_bytes);
    fields.Int32(3, header.stored_bytes);
    if (header.checksum) fields.Int32(4, static_cast<int32_t>(*header.checksum));
    const bool is_data = header.kind == PageHeader::Kind::kData;
    fields.Struct(is_data ? 5 : 7, [&] {
      fields.Int32(1, header.values);
      fields.Int32(2, NumberOf(header.encoding));
      if (!is_data) return;
      fields.Int32(3, NumberOf(header.definition_encoding));
      fields.Int32(4, NumberOf(header.repetition_encoding));
    });
  });
}

void AppendRowGroup(Buffer& out, const RowGroup& group, std::span<const std::vector<std::string>> paths) {
  ThriftWriter::Write(out, [&](ThriftWriter& fields) { WriteRowGroup(fields, group, paths); });
}

void AppendFooter(Buffer& out, std::span<const SchemaElement> schema, std::span<const std::vector<std::string>> paths,
                  size_t groups, const std::function<RowGroup(size_t)>& group_at) {
  int64_t rows = 0;
  for (size_t i = 0; i < groups; ++i) rows += group_at(i).rows;
  ThriftWriter::Write(out, [&](ThriftWriter& fields) {
    const auto list = [&](int id, size_t count, FunctionRef<void(size_t)> write_fields) {
      fields.List(id, ThriftWriter::Kind::kStruct, count,
                  [&](size_t i) { fields.Struct(kListItem, [&] { write_fields(i); }); });
    };
    fields.Int32(1, 1);
    list(2, schema.size(), [&](size_t i) { WriteSchemaElement(fields, schema[i]); });
    fields.Int64(3, rows);
    list(4, groups, [&](size_t i) { WriteRowGroup(fields, group_at(i), paths); });
    fields.Bytes(6, "muster");
    list(7, paths.size(), [&](size_t /*leaf*/) { fields.EmptyStruct(1); });  // Bounds are in each type's own order.
  });
}

}  // namespace muster::parquet
