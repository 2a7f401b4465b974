#include "formats/json/json_outline.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/units.h"

namespace muster {
namespace {

// An array of objects that is still open this far into the first object is taken for the records.
constexpr uint64_t kProbeBytes = kMiB;
constexpr size_t kMostOutlinedKeys = 64;
constexpr size_t kLongestAssignment = 256;

using Keys = std::vector<std::string>;

bool Has(const Keys& keys, const std::string& key) { return std::ranges::count(keys, key) > 0; }

void Note(Keys& keys, const std::string& key) {
  if (keys.size() < kMostOutlinedKeys) keys.push_back(key);
}

size_t CountShared(const Keys& a, const Keys& b) {
  return std::ranges::count_if(a, [&](const std::string& key) { return Has(b, key); });
}

// A tie counts, since to read a whole object as one record drops nothing.
bool IsRatherLike(const Keys& keys, const Keys& whole, const Keys& items) {
  return CountShared(keys, whole) >= std::max<size_t>(CountShared(keys, items), 1);
}

void NoteKeysOfObject(JsonCursor& cursor, Keys& keys) {
  cursor.ForEachMember([&](const std::string& key) {
    Note(keys, key);
    cursor.SkipValue();
  });
}

void ReadMember(JsonCursor& cursor, const std::string& key, JsonOutline& outline) {
  if (cursor.Peek() == 'n') Note(outline.empty_arrays, key);
  if (!cursor.Take('[')) return cursor.SkipValue();
  if (cursor.Take(']')) return Note(outline.empty_arrays, key);
  const bool of_objects = cursor.Peek() == '{';
  if (of_objects) {
    if (outline.object_arrays.size() < 2) outline.object_arrays.push_back(key);
    cursor.StopAt(cursor.offset() + kProbeBytes);
  }
  of_objects&& outline.object_arrays.size() == 1 ? NoteKeysOfObject(cursor, outline.item_keys) : cursor.SkipValue();
  while (cursor.TakeSeparator(']')) cursor.SkipValue();
  cursor.StopAt(kEndOfInput);
}

// 0 if there is none.
size_t BytesOfAssignment(std::string_view head) {
  head = head.substr(0, kLongestAssignment);
  const auto in_name = [](char c) { return IsLetter(c) || IsDigit(c) || c == '_' || c == '$' || c == '.' || c == ' '; };
  const size_t equals = std::ranges::find_if_not(head, in_name) - head.begin();
  if (equals == 0 || !head.substr(equals).starts_with('=')) return 0;
  const size_t value = head.find_first_not_of(" \t\r\n", equals + 1);
  return value != std::string_view::npos && IsOpeningBracket(head[value]) ? value : 0;
}

}  // namespace

JsonOutline JsonOutline::Read(JsonCursor& cursor, const std::vector<std::string>& record_keys) {
  JsonOutline outline;
  cursor.Pin(2 * kProbeBytes);
  bool is_record = false;
  try {
    if (cursor.Take('[')) {
      is_record = true;
      if (cursor.Peek() == '{') NoteKeysOfObject(cursor, outline.keys);
    } else if (cursor.Peek() == '{') {
      cursor.ForEachMember([&](const std::string& key) {
        Note(outline.keys, key);
        is_record = cursor.Peek() == '{' && Has(record_keys, key);
        if (is_record) throw JsonCursor::Stopped();
        ReadMember(cursor, key, outline);
      });
      cursor.Take(';');  // After an assignment.
      outline.alone = cursor.PeekPastBom() == JsonCursor::kEnd;
    }
  } catch (const JsonCursor::Stopped&) {
    outline.alone = !is_record;
  }
  return outline;
}

bool JsonOutline::HasArrayAt(const std::string& key) const { return Has(object_arrays, key) || Has(empty_arrays, key); }

JsonTable JudgeOutlines(const std::vector<JsonOutline>& files) {
  if (files.empty()) return {};
  const auto candidate = std::ranges::find_if(files, &JsonOutline::may_wrap);
  if (candidate == files.end()) return {.record_keys = files.front().keys};
  const std::string& key = candidate->object_arrays.front();
  for (const JsonOutline& file : files) {
    if (file.alone && file.HasArrayAt(key)) continue;
    if (IsRatherLike(file.keys, candidate->keys, candidate->item_keys)) {
      return {.record_keys = file.keys};
    }
  }
  return {key, candidate->keys, candidate->item_keys};
}

std::optional<std::string> WrapperKeyOf(const JsonOutline& file, const JsonTable& table, const JsonCursor& cursor) {
  if (!file.alone) return std::nullopt;
  if (table.wrapper_key && Has(file.empty_arrays, *table.wrapper_key) && file.object_arrays.empty()) {
    return table.wrapper_key;
  }
  if (table.wrapper_key && !file.HasArrayAt(*table.wrapper_key) &&
      IsRatherLike(file.keys, table.wrapper_keys, table.record_keys)) {
    cursor.Fail(0,
                fmt::format("this object is like those of the first files, but lacks their array {}, whose items were "
                            "taken for the records; if each file is one record, give --records .",
                            Excerpt(*table.wrapper_key)));
  }
  if (file.object_arrays.empty()) return std::nullopt;
  const bool like_other_wrappers = table.wrapper_key && file.HasArrayAt(*table.wrapper_key);
  if (!like_other_wrappers && IsRatherLike(table.record_keys, file.keys, file.item_keys)) return std::nullopt;
  if (file.object_arrays.size() > 1) FailTwoArrays(cursor, file.object_arrays[0], file.object_arrays[1]);
  return file.object_arrays.front();
}

std::string RecordsOption(const std::string& key) { return "--records " + FormatJsonPath({key}); }

void FailTwoArrays(const JsonCursor& cursor, const std::string& first, const std::string& second) {
  cursor.Fail(cursor.offset(), fmt::format("there are two arrays of objects; choose the records with {} or {}, or read "
                                           "the whole as one with --records .",
                                           RecordsOption(first), RecordsOption(second)));
}

bool SkipAssignment(Window& window, uint64_t& offset) {
  while (window.end() < offset + kLongestAssignment && window.Slide(0) == Window::Slid::kMore) continue;
  const size_t bytes = BytesOfAssignment(window.From(offset));
  offset += bytes;
  return bytes > 0;
}

bool BeginsWithAssignment(std::string_view head) { return BytesOfAssignment(head) > 0; }

}  // namespace muster
