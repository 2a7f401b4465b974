#pragma once

#include <memory>
#include <string_view>
#include <vector>

namespace muster {

class TableSource;
class TableSink;

// All that is registered of a format. Either function may be null.
struct TableFormat {
  std::string_view name;   // As in read_NAME and in FORMAT NAME.
  std::string_view title;  // As people write it.
  std::vector<std::string_view> extensions;

  // For a file with none of the extensions that there are: whether it begins as this format does.
  bool (*begins)(std::string_view head) = nullptr;

  std::unique_ptr<TableSource> (*make_source)() = nullptr;
  std::string_view source_options;  // For messages.
  std::unique_ptr<TableSink> (*make_sink)() = nullptr;
  std::string_view sink_options;
};

}  // namespace muster
