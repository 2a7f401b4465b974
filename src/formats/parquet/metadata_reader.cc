#include "formats/parquet/fault.h"
#include "formats/parquet/metadata.h"
#include "formats/parquet/thrift.h"

namespace muster::parquet {
namespace {

using Kind = Logical::Kind;

template <class Number>
Number NotNegative(Number number) {
  RequireSound(number >= 0, "its metadata has a size below zero");
  return number;
}

Logical ReadLogical(ThriftReader& in) {
  Logical logical;
  in.ForEachField([&](int kind) {
    // A type from a later version is read as it is stored.
    if (kind < 1 || kind > static_cast<int>(Kind::kFloat16) || kind == static_cast<int>(Kind::kInterval)) return;
    logical.kind = static_cast<Kind>(kind);
    in.ForEachField([&](int id) {
      if (logical.kind == Kind::kDecimal && (id == 1 || id == 2))
        (id == 1 ? logical.scale : logical.precision) = in.Int32();
      if (logical.kind == Kind::kInteger && id == 1) logical.bits = in.Int32();
      if (logical.kind == Kind::kInteger && id == 2) logical.is_signed = in.Bool();
      if (logical.kind != Kind::kTime && logical.kind != Kind::kTimestamp) return;
      if (id == 1) logical.in_utc = in.Bool();
      if (id == 2) in.ForEachField([&](int unit) { logical.unit = static_cast<Logical::Unit>(unit); });
    });
  });
  return logical.unit < Logical::Unit::kMillisecond || logical.unit > Logical::Unit::kNanosecond ? Logical() : logical;
}

Logical OfConvertedType(int converted, int precision, int scale) {
  constexpr std::array kFirst = {Kind::kString, Kind::kMap,     Kind::kMap, Kind::kList,
                                 Kind::kEnum,   Kind::kDecimal, Kind::kDate};
  if (converted < 0 || converted > 21) return {};
  if (converted <= 6) return {kFirst[converted], precision, scale};
  if (converted <= 10) {
    return {.kind = converted <= 8 ? Kind::kTime : Kind::kTimestamp,
            .unit = converted % 2 == 1 ? Logical::Unit::kMillisecond : Logical::Unit::kMicrosecond};
  }
  if (converted <= 18) return {.kind = Kind::kInteger, .bits = 8 << (converted - 11) % 4, .is_signed = converted >= 15};
  return {std::array{Kind::kJson, Kind::kBson, Kind::kInterval}[converted - 19]};
}

SchemaElement ReadSchemaElement(ThriftReader& in) {
  SchemaElement element;
  int converted = -1;
  int scale = 0;
  int precision = 0;
  in.ForEachField([&](int id) {
    switch (id) {
      case 1: element.physical = static_cast<Physical>(in.Int32()); break;
      case 2: element.fixed_bytes = in.Int32(); break;
      case 3: element.repetition = static_cast<Repetition>(in.Int32()); break;
      case 4: element.name = in.Bytes(); break;
      case 5: element.children = NotNegative(in.Int32()); break;
      case 6: converted = in.Int32(); break;
      case 7: scale = in.Int32(); break;
      case 8: precision = in.Int32(); break;
      case 10: element.logical = ReadLogical(in); break;
      default: break;
    }
  });
  if (element.logical.kind == Kind::kNone) element.logical = OfConvertedType(converted, precision, scale);
  return element;
}

ColumnChunk::Statistics ReadStatistics(ThriftReader& in) {
  ColumnChunk::Statistics old{.signed_order = true};
  ColumnChunk::Statistics current;
  in.ForEachField([&](int id) {
    if (id == 1 || id == 2) (id == 1 ? old.most : old.least) = in.Bytes();
    if (id == 5 || id == 6) (id == 5 ? current.most : current.least) = in.Bytes();
    if (id == 3) old.nulls = current.nulls = in.Int64();
  });
  return current.least || current.most ? current : old;
}

ColumnChunk ReadColumnChunk(ThriftReader& in) {
  std::optional<ColumnChunk> chunk;
  const auto read_field = [&](int id) {
    switch (id) {
      case 1: chunk->physical = static_cast<Physical>(in.Int32()); break;
      case 4: chunk->codec = static_cast<Codec>(in.Int32()); break;
      case 5: chunk->values = NotNegative(in.Int64()); break;
      case 6: chunk->plain_bytes = NotNegative(in.Int64()); break;
      case 7: chunk->stored_bytes = NotNegative(in.Int64()); break;
      case 9: chunk->data_at = NotNegative(in.Int64()); break;
      case 11: chunk->dictionary_at = NotNegative(in.Int64()); break;
      case 12: chunk->statistics = ReadStatistics(in); break;
      default: break;
    }
  };
  in.ForEachField([&](int id) {
    if (id == 1 && !in.Bytes().empty()) throw Fault{"it only describes other files; read those"};
    if (id == 8 || id == 9) throw Fault{"it is encrypted, which is not supported"};
    if (id != 3) return;
    chunk.emplace();
    in.ForEachField(read_field);
  });
  if (!chunk) FailDamaged("a column has no metadata");
  return *std::move(chunk);
}

void ReadHeaderOfKind(ThriftReader& in, PageHeader::Kind kind, PageHeader& header) {
  in.ForEachField([&](int id) {
    const bool is_v2 = kind == PageHeader::Kind::kDataV2;
    if (id == 1) header.values = NotNegative(in.Int32());
    if (id == (is_v2 ? 4 : 2)) header.encoding = static_cast<Encoding>(in.Int32());
    if (kind == PageHeader::Kind::kData && (id == 3 || id == 4))
      (id == 3 ? header.definition_encoding : header.repetition_encoding) = static_cast<Encoding>(in.Int32());
    if (is_v2 && (id == 5 || id == 6))
      (id == 5 ? header.definition_bytes : header.repetition_bytes) = NotNegative(in.Int32());
    if (is_v2 && id == 7) header.compressed = in.Bool();
  });
}

}  // namespace

Footer ParseFooter(std::string_view bytes) {
  Footer footer;
  ThriftReader in(bytes);
  const auto read_group = [&] {
    const size_t begin = in.position();
    int64_t rows = 0;
    in.ForEachField([&](int id) { rows = id == 3 ? NotNegative(in.Int64()) : rows; });
    footer.groups.push_back({rows, bytes.substr(begin, in.position() - begin)});
  };
  in.ForEachField([&](int id) {
    if (id == 2)
      in.ForEachItem([&] {
        RequireSound(footer.schema.size() <= in.position() / 3, "its schema has columns with nothing in them");
        footer.schema.push_back(ReadSchemaElement(in));
      });
    if (id == 4) in.ForEachItem(read_group);
    if (id == 8) throw Fault{"it is encrypted, which is not supported"};
  });
  return footer;
}

RowGroup ParseRowGroup(std::string_view bytes) {
  RowGroup group;
  ThriftReader in(bytes);
  in.ForEachField([&](int id) {
    if (id == 1) in.ForEachItem([&] { group.columns.push_back(ReadColumnChunk(in)); });
    if (id == 3) group.rows = NotNegative(in.Int64());
  });
  return group;
}

PageHeader TakePageHeader(std::string_view& bytes) {
  PageHeader header;
  ThriftReader in(bytes);
  in.ForEachField([&](int id) {
    switch (id) {
      case 1: header.kind = static_cast<PageHeader::Kind>(in.Int32()); break;
      case 2: header.plain_bytes = NotNegative(in.Int32()); break;
      case 3: header.stored_bytes = NotNegative(in.Int32()); break;
      case 4: header.checksum = static_cast<uint32_t>(in.Int32()); break;
      case 5: ReadHeaderOfKind(in, PageHeader::Kind::kData, header); break;
      case 7: ReadHeaderOfKind(in, PageHeader::Kind::kDictionary, header); break;
      case 8: ReadHeaderOfKind(in, PageHeader::Kind::kDataV2, header); break;
      default: break;
    }
  });
  bytes.remove_prefix(in.position());
  return header;
}

}  // namespace muster::parquet
