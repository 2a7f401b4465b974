#pragma once

#include <optional>

#include "formats/record_reader.h"
#include "formats/table/json_path.h"

namespace muster {

// One column. It is null where a record has null, or has none of the paths.
struct JsonField {
  std::vector<JsonPath> paths;  // If a record has several of them, or a key twice, the first in its text counts.
  Type type = Type::kText;
  size_t longest = SIZE_MAX;  // A value whose text is longer is a bad one.

  // Instead of `type`, for a field whose type is guessed: values that do not fit are the batch's misfits. JSON is kept
  // without white space.
  std::optional<Reading> guess;
};

// What the first of several files show about where the records of all are.
struct JsonTable {
  std::optional<std::string> wrapper_key;  // If each is one object, with an array at this key.
  std::vector<std::string> wrapper_keys;
  std::vector<std::string> record_keys;  // Of one record.
};

struct JsonOptions {
  std::vector<JsonField> fields;

  // The keys that lead to the array of records. An empty path makes each top-level value a record. Unset, the layout
  // is found as docs/json.md says.
  std::optional<JsonPath> records;

  JsonTable table;

  // An object that has an object under one of these keys is a record, even alone in its file: never a wrapper.
  // And a top-level value that has none of the fields, but such a key further in, is refused as holding records.
  std::vector<std::string> record_keys;

  // Keys match in any letter case, but for those listed, in lower case.
  bool ignore_case = false;
  std::vector<std::string> exact_keys;

  // If set, any other key at the top of a record is reported with the batch.
  std::optional<std::vector<std::string>> known_keys;

  OnError on_error = OnError::kFail;
};

// Reads the wanted fields of JSON records, and jumps over the rest.
Format JsonFormat(JsonOptions options);

}  // namespace muster
