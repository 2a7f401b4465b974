// Tells a wrapper, whose array holds the records, from a record that has an array of objects in it.
#pragma once

#include "formats/json/json_cursor.h"
#include "formats/json/json_reader.h"

namespace muster {

// The first value of a file, as far as it bears on that.
struct JsonOutline {
  // Reads from the file's first value on. An object with an object under one of `record_keys` is not alone.
  static JsonOutline Read(JsonCursor& cursor, const std::vector<std::string>& record_keys);

  bool may_wrap() const { return alone && !object_arrays.empty(); }
  bool HasArrayAt(const std::string& key) const;

  bool alone = false;             // It is an object that nothing follows, or that is still open after a long way.
  std::vector<std::string> keys;  // Its own or, of an array, its first item's. Only the first few.
  std::vector<std::string> object_arrays;  // The first two keys that have an array of objects.
  std::vector<std::string> empty_arrays;   // Or null.
  std::vector<std::string> item_keys;      // Of the first object in the first of object_arrays.
};

// From the first files of a table, in order.
JsonTable JudgeOutlines(const std::vector<JsonOutline>& files);

// The key of a file's records, if it is a wrapper. `cursor` is only for faults.
std::optional<std::string> WrapperKeyOf(const JsonOutline& file, const JsonTable& table, const JsonCursor& cursor);

// "--records KEY"
std::string RecordsOption(const std::string& key);

[[noreturn]] void FailTwoArrays(const JsonCursor& cursor, const std::string& first, const std::string& second);

// Passes "window.YTD.tweets.part0 =" or "var data =", with which a script for a web page begins. True if it was there.
bool SkipAssignment(Window& window, uint64_t& offset);

// Whether `head`, the start of a file, is JSON after such words.
bool BeginsWithAssignment(std::string_view head);

}  // namespace muster
