#include "sql/plan/codec.h"

#include <fmt/ranges.h>

#include "formats/values/value_text.h"

namespace muster::sql {

PackedFields FieldsOf(const SortKeys& keys) {
  PackedFields fields;
  for (const SortKey& key : keys) fields.push_back({key.expr->slot, key.expr->type, key.descending, key.nulls_first});
  return fields;
}

PackedFields CarriedFields(const Exprs& columns) {
  PackedFields fields = KeyFields(columns);
  for (PackedField& field : fields) field.keeps_minus_zero = true;
  return fields;
}

KeyNames NamesOfKeys(std::string_view operation, const Exprs& keys) {
  std::vector<std::string> columns;
  std::ranges::transform(keys, std::back_inserter(columns), Describe);
  const auto name = [keys](std::string_view packed) {
    Unpacker unpacker(KeyFields(keys));
    unpacker.Unpack(packed.data());
    std::vector<std::string> values;
    for (size_t i = 0; i < keys.size(); ++i) {
      const bool null = unpacker.column(i).present[0] == 0;
      Buffer text(null ? "NULL" : "");
      if (!null) AppendValue(text, keys[i]->type, unpacker.column(i), 0);
      values.push_back(!null && CellOf(keys[i]->type) == Cell::kText ? Excerpt(text.view()) : std::string(text.view()));
    }
    return fmt::format("{}", fmt::join(values, ", "));
  };
  if (keys.empty()) return {std::string(operation.substr(0, operation.rfind(' '))), name};
  return {fmt::format("{} {}", operation, fmt::join(columns, ", ")), name};
}

Kernel PackingKernel(const SortKeys& keys) {
  PackedFields fields = FieldsOf(keys);
  for (size_t i = 0; i < fields.size(); ++i) fields[i].slot = i;
  return [fields](const Call& call) {
    const PackedRows packed(fields, call.args, call.rows);
    for (size_t row = 0; row < call.rows; ++row) {
      if (call.present[row] != 0) static_cast<Text*>(call.cells)[row] = call.arena.Keep(packed[row]);
    }
  };
}

}  // namespace muster::sql
