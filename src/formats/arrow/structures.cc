#include "formats/arrow/structures.h"

#include <bit>

#include <fmt/core.h>

#include "base/buffer.h"

namespace muster::arrow {
namespace {

std::string FormatOf(Type type, Intervals intervals) {
  const bool narrowed = type.is_narrowed();
  switch (type.id()) {
    case Type::kNull: return "n";
    case Type::kBool: return "b";
    case Type::kInt: {
      const char* const letters = !narrowed || type.parameters()[1] != 0 ? "csil" : "CSIL";
      return {letters[narrowed ? std::countr_zero(type.parameters()[0] / 8U) : 3]};
    }
    case Type::kUnsigned: return "L";
    case Type::kHuge: return narrowed ? "L" : "d:38,0";
    case Type::kDecimal: return fmt::format("d:{},{}", type.precision(), type.scale());
    case Type::kDouble: return narrowed ? "f" : "g";
    case Type::kDate: return "tdD";
    case Type::kTimestamp: return narrowed ? "tsu:UTC" : "tsu:";
    case Type::kTimestampNs: return narrowed ? "tsn:UTC" : "tsn:";
    case Type::kTime: return narrowed ? "ttn" : "ttu";
    case Type::kInterval: return intervals == Intervals::kWithMonths ? "tin" : "tDu";
    case Type::kUuid: return "w:16";
    case Type::kBlob: return "z";
    case Type::kText:
    case Type::kJson: return "u";
    case Type::kList: return "+l";
    case Type::kMap: return "+m";
    case Type::kStruct: break;
  }
  return "+s";
}

std::string MetadataOf(Type type) {
  std::vector<std::string_view> words;
  if (type == Type::kUuid) words = {kExtensionKey, "arrow.uuid", "ARROW:extension:metadata", ""};
  if (type == Type::kJson) words = {kJsonKey, ""};
  if (type == Type::kHuge && !type.is_narrowed()) words = {kHugeKey, ""};
  Buffer bytes;
  if (!words.empty()) bytes.Put(static_cast<int32_t>(words.size() / 2));
  for (const std::string_view word : words) {
    bytes.Put(static_cast<int32_t>(word.size()));
    bytes.Append(word);
  }
  return std::string(bytes.view());
}

void ExportField(std::string name, Type type, std::span<const Type::Child> fields, Intervals intervals,
                 ArrowSchema& out) {
  std::vector<Owned<ArrowSchema>> children(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string child = type == Type::kList ? "item" : type == Type::kMap ? "entries" : fields[i].name;
    ExportField(child, fields[i].type, fields[i].type.children(), intervals, children[i]);
  }
  if (type == Type::kMap) children[0].flags = children[0].children[0]->flags = 0;
  const auto& texts =
      Keep(out, std::move(children), std::array{FormatOf(type, intervals), std::move(name), MetadataOf(type)});
  out.format = texts[0].c_str();
  out.name = texts[1].c_str();
  out.metadata = texts[2].empty() ? nullptr : texts[2].data();
  out.flags = ARROW_FLAG_NULLABLE;
}

}  // namespace

void ExportSchema(std::span<const Type::Child> columns, Intervals intervals, ArrowSchema& out) {
  ExportField("", Type::kStruct, columns, intervals, out);
  out.flags = 0;
}

}  // namespace muster::arrow
