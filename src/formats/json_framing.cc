#include "formats/json_framing.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/units.h"

namespace muster {
namespace {

// An array of objects that is still open this far into the first object is taken for the records.
constexpr uint64_t kProbeBytes = kMiB;

std::string OptionFor(const std::string& key) { return "--records " + FormatJsonPath({key}); }

[[noreturn]] void FailTwoArrays(JsonCursor& cursor, const std::string& first, const std::string& second) {
  cursor.Fail(cursor.offset(), fmt::format("there are two arrays of objects; choose the records with {} or {}",
                                           OptionFor(first), OptionFor(second)));
}

// Skips a value. If it is an array whose first item is an object, `on_objects` is called there first.
void SkipNoticingObjects(JsonCursor& cursor, FunctionRef<void()> on_objects) {
  if (!cursor.Take('[')) return cursor.SkipValue();
  if (cursor.Peek() == '{') on_objects();
  if (cursor.Take(']')) return;
  do {
    cursor.SkipValue();
  } while (cursor.TakeSeparator(']'));
}

// Looks through the input's first object. Returns the key of its records if it is a wrapper.
std::optional<std::string> FindWrapperKey(JsonCursor& cursor, const std::vector<std::string>& record_keys) {
  std::vector<std::string> arrays;
  bool is_record = false;
  try {
    cursor.ForEachMember([&](const std::string& key) {
      if (cursor.Peek() == '{' && std::count(record_keys.begin(), record_keys.end(), key) > 0) {
        is_record = true;
        throw JsonCursor::Stopped();
      }
      SkipNoticingObjects(cursor, [&] {
        if (arrays.size() < 2) arrays.push_back(key);
        cursor.StopAt(cursor.offset() + kProbeBytes);
      });
      cursor.StopAt(kEndOfInput);
    });
    is_record = cursor.PeekPastBom() != JsonCursor::kEnd;
  } catch (const JsonCursor::Stopped&) {  // NOLINT(bugprone-empty-catch): enough has been seen.
  }
  if (is_record || arrays.empty()) return std::nullopt;
  if (arrays.size() > 1) FailTwoArrays(cursor, arrays[0], arrays[1]);
  return arrays.front();
}

}  // namespace

std::pair<JsonFraming, uint64_t> JsonFraming::Detect(Window& window, const JsonOptions& options) {
  JsonCursor cursor(window, window.SkipByteOrderMark());
  const int first = cursor.PeekPastBom();
  const uint64_t start = cursor.offset();

  JsonFraming framing;
  if (options.records) {
    for (const JsonStep& step : *options.records) {
      if (!std::holds_alternative<std::string>(step))
        throw UsageError("records are named by keys only, such as data.rows");
      framing.keys_.push_back(std::get<std::string>(step));
    }
    framing.in_array_ = !framing.keys_.empty();
  } else if (first == '{') {
    cursor.Pin(2 * kProbeBytes);
    if (std::optional<std::string> key = FindWrapperKey(cursor, options.record_keys)) {
      framing.in_array_ = framing.guessed_ = true;
      framing.keys_ = {std::move(*key)};
    }
    if (window.begin() > start) {
      const uint64_t size = cursor.offset() - start;
      window.FailTooLarge(start, size, std::max<uint64_t>(size + 1, cursor.brackets_passed() * sizeof(uint64_t)));
    }
  } else {
    framing.in_array_ = first == '[';
  }
  JsonCursor from_start(window, start);
  const uint64_t first_record = framing.SeekFromTopLevel(from_start);
  return {std::move(framing), first_record};
}

uint64_t JsonFraming::NextRecord(JsonCursor& cursor) const {
  if (in_array_) {
    if (cursor.TakeSeparator(']')) {
      if (cursor.Peek() == JsonCursor::kEnd || cursor.Peek() == ']') cursor.FailExpecting("a record after the comma");
      return cursor.offset();
    }
    LeaveWrappers(cursor);
  }
  return SeekFromTopLevel(cursor);
}

uint64_t JsonFraming::SeekFromTopLevel(JsonCursor& cursor) const {
  while (cursor.PeekPastBom() != JsonCursor::kEnd) {
    if (!in_array_) return cursor.offset();
    EnterArray(cursor);
    if (cursor.Peek() == JsonCursor::kEnd) cursor.FailExpecting("a record or ']'");
    if (!cursor.Take(']')) return cursor.offset();
    LeaveWrappers(cursor);
  }
  return kEndOfInput;
}

void JsonFraming::EnterArray(JsonCursor& cursor) const {
  for (const std::string& key : keys_) {
    const uint64_t start = cursor.offset();
    if (!cursor.Take('{')) cursor.FailExpecting(fmt::format("an object with the key {}", Excerpt(key)));
    bool more = !cursor.Take('}');
    for (; more && cursor.TakeKey() != key; more = cursor.TakeSeparator('}')) cursor.SkipValue();
    if (!more)
      cursor.Fail(start, fmt::format("this object has no key {}, which should hold the records", Excerpt(key)));
  }
  if (!cursor.Take('[')) cursor.FailExpecting(keys_.empty() ? "nothing more, or another array" : "an array of records");
}

void JsonFraming::LeaveWrappers(JsonCursor& cursor) const {
  for (size_t level = keys_.size(); level-- > 0;) {
    while (cursor.TakeSeparator('}')) {
      const std::string key = cursor.TakeKey();
      if (key == keys_[level]) cursor.Fail(cursor.offset(), fmt::format("the key {} is there twice", Excerpt(key)));
      SkipNoticingObjects(cursor, [&] {
        if (guessed_) FailTwoArrays(cursor, keys_.front(), key);
      });
    }
  }
  if (guessed_ && cursor.PeekPastBom() != JsonCursor::kEnd) {
    cursor.Fail(cursor.offset(),
                fmt::format("more follows what looked like a wrapper; use {} if each top-level object wraps records, "
                            "or --records . if each is one",
                            OptionFor(keys_.front())));
  }
}

std::string JsonFraming::ToLayout() const {
  Buffer out;
  out.Put(in_array_);
  out.Put(guessed_);
  for (const std::string& key : keys_) out.PutText(key);
  return std::string(out.view());
}

JsonFraming JsonFraming::FromLayout(std::string_view layout) {
  ByteReader in(layout);
  JsonFraming framing;
  framing.in_array_ = in.Get<bool>();
  framing.guessed_ = in.Get<bool>();
  while (!in.done()) framing.keys_.emplace_back(in.GetText());
  return framing;
}

}  // namespace muster
