// Columns that come from the paths of the inputs: folders such as year=2024, as Hive names them, and the path itself.
#pragma once

#include <string>
#include <vector>

#include "columns/column.h"
#include "storage/input/input_list.h"

namespace muster::sql {

struct PathColumn {
  std::string name;
  Column values;  // One for each input.
};

// Of the keys that every input has. If `required`, they must all have the same, and some. Throws Refusal.
std::vector<PathColumn> HiveColumns(const std::vector<Input>& inputs, bool required);

PathColumn FileNames(const std::vector<Input>& inputs, std::string name);

// Appends "name=value/", in which no text can lead to another folder.
void AppendHiveFolder(Buffer& out, std::string_view name, Type type, const Scalar& value);

}  // namespace muster::sql
