// A file's columns as a tree, with the levels by which its flat leaves stand for nested values.
//
// Each entry of a leaf has a definition level, which counts the optional and repeated fields on its path that are
// there, and a repetition level, which says in which list on its path it begins another item; 0 begins a row.
#pragma once

#include "columns/type.h"
#include "formats/parquet/metadata.h"

namespace muster::parquet {

struct Leaf {
  // Of a value in the plain encoding; 0 for booleans, and for bytes of any length.
  size_t width() const;

  Physical physical = Physical::kBool;
  int32_t fixed_bytes = 0;
  Logical logical;
  Type type;
  int most_definition = 0;
  int most_repetition = 0;
  std::vector<std::string> path;
};

struct Field {
  bool is_leaf() const { return children.empty(); }

  std::string name;
  Type type;
  int defined_at = 0;  // The least definition level at which it is not null. A list has items at the next.
  int repeats_at = 0;  // For a list or a map: the repetition level of its further items.
  size_t first_leaf = 0;
  size_t end_leaf = 0;
  std::vector<Field> children;  // As those of its type.
};

struct Schema {
  // Throws Fault.
  explicit Schema(std::span<const SchemaElement> elements);

  Field root;
  std::vector<Leaf> leaves;
};

// For a file whose rows are of the struct `row`.
std::vector<SchemaElement> ElementsOf(Type row);

}  // namespace muster::parquet
