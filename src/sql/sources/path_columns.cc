#include "sql/sources/path_columns.h"

#include <charconv>
#include <filesystem>

#include <fmt/core.h>

#include "base/scratch.h"
#include "formats/reading.h"
#include "formats/values/value_text.h"
#include "sql/parse/refusal.h"

namespace muster::sql {
namespace {

constexpr std::string_view kHiveNull = "__HIVE_DEFAULT_PARTITION__";

// DuckDB used to write the second.
bool MeansNull(std::string_view value) { return value == kHiveNull || value == "NULL"; }

std::string PercentDecoded(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    uint8_t byte = 0;
    const char* const digits = text.data() + at + 1;
    const bool encoded =
        text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += encoded ? static_cast<char>(byte) : text[at];
    at += encoded ? 2 : 0;
  }
  return ValidUtf8Bytes(plain) == plain.size() ? plain : std::string(text);
}

void AppendPercentEncoded(Buffer& out, std::string_view text) {
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool plain = IsLetter(c) || IsDigit(c) || std::string_view("-_.~").find(c) != std::string_view::npos;
    plain && !(at == 0 && MeansNull(text)) ? out.Put(c) : out.Append(fmt::format("%{:02X}", static_cast<uint8_t>(c)));
  }
}

using HiveKeys = std::vector<std::pair<std::string, std::optional<std::string>>>;

// Of a key that comes twice, the deeper counts.
HiveKeys KeysOfPath(const std::string& path) {
  HiveKeys keys;
  for (const std::filesystem::path& folder : std::filesystem::path(path).parent_path()) {
    const std::string_view text = folder.native();
    const size_t mark = text.find('=');
    if (mark == 0 || mark == std::string_view::npos || ValidUtf8Bytes(text) < text.size()) continue;
    const std::string name = PercentDecoded(text.substr(0, mark));
    const std::string_view value = text.substr(mark + 1);
    std::erase_if(keys, [&](const auto& key) { return EqualsIgnoringCase(key.first, name); });
    keys.emplace_back(name, MeansNull(value) ? std::nullopt : std::optional(PercentDecoded(value)));
  }
  return keys;
}

// 01 is a code, and so text.
Column Typed(Column texts) {
  for (const Reading reading : {Reading::kInt, Reading::kDate, Reading::kTimestamp}) {
    Column typed(TypeOf(reading));
    for (size_t row = 0; row < texts.size(); ++row) {
      const std::optional<uint64_t> cell = ReadCell(texts.GetText(row), reading);
      if (!cell && !texts.IsNull(row)) break;
      cell ? typed.Add(*cell) : typed.AddNull();
    }
    if (typed.size() == texts.size()) return typed;
  }
  return texts;
}

}  // namespace

std::vector<PathColumn> HiveColumns(const std::vector<Input>& inputs, bool required) {
  std::vector<PathColumn> columns;
  for (const auto& [name, value] : KeysOfPath(inputs.front().path)) columns.push_back({name, Column(Type::kText)});
  for (const Input& input : inputs) {
    const HiveKeys keys = KeysOfPath(input.path);
    const size_t before = columns.size();
    std::erase_if(columns, [&](PathColumn& column) {
      const auto key =
          std::ranges::find_if(keys, [&](const auto& own) { return EqualsIgnoringCase(own.first, column.name); });
      if (key != keys.end()) key->second ? column.values.AddText(*key->second) : column.values.AddNull();
      return key == keys.end();
    });
    if (required && (columns.size() < before || keys.size() > before)) {
      throw Refusal{fmt::format("{} and {} do not lie in folders with the same keys", inputs.front().path, input.path)};
    }
    if (columns.empty() && !required) break;
  }
  for (PathColumn& column : columns) column.values = Typed(std::move(column.values));
  return columns;
}

PathColumn FileNames(const std::vector<Input>& inputs, std::string name) {
  PathColumn column{std::move(name), Column(Type::kText)};
  for (const Input& input : inputs) {
    Buffer& text = column.values.arena().Begin();
    ValidUtf8Bytes(input.path) == input.path.size()
        ? text.Append(input.path)
        : AppendValue(text, Type::kBlob, Scalar::Of(Text(input.path)).view(), 0);
    column.values.Add(column.values.arena().End());
  }
  return column;
}

void AppendHiveFolder(Buffer& out, std::string_view name, Type type, const Scalar& value) {
  // A name that begins with a dot would hide the folder.
  if (name.starts_with('.')) out.Append("%2E");
  AppendPercentEncoded(out, name.substr(name.starts_with('.') ? 1 : 0));
  out.Put('=');
  Scratch text;
  if (!value.is_null()) AppendValue(*text, type, value.view(), 0);
  value.is_null() ? out.Append(kHiveNull) : AppendPercentEncoded(out, text->view());
  out.Put('/');
}

}  // namespace muster::sql
