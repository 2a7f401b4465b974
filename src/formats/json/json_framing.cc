#include "formats/json/json_framing.h"

#include <fmt/core.h>

#include "formats/json/json_outline.h"

namespace muster {
namespace {

// Skips a value. If it is an array whose first item is an object, `on_objects` is called there first.
void SkipNoticingObjects(JsonCursor& cursor, FunctionRef<void()> on_objects) {
  if (!cursor.Take('[')) return cursor.SkipValue();
  if (cursor.Peek() == '{') on_objects();
  if (cursor.Take(']')) return;
  do {
    cursor.SkipValue();
  } while (cursor.TakeSeparator(']'));
}

}  // namespace

RecordReader::Preamble JsonFraming::Detect(Window& window, const JsonOptions& options) {
  uint64_t top = window.SkipByteOrderMark();
  const bool assigned = SkipAssignment(window, top);
  JsonCursor cursor(window, top);
  const int first = cursor.PeekPastBom();
  const uint64_t start = cursor.offset();

  std::vector<Remark> remarks;
  JsonFraming framing;
  framing.assigned_ = assigned;
  if (options.records) {
    for (const JsonStep& step : *options.records) {
      if (!std::holds_alternative<std::string>(step))
        throw UsageError("records are named by keys only, such as data.rows");
      framing.keys_.push_back(std::get<std::string>(step));
    }
    framing.in_array_ = !framing.keys_.empty();
  } else if (first == '{') {
    const JsonOutline outline = JsonOutline::Read(cursor, options.record_keys);
    if (std::optional<std::string> key = WrapperKeyOf(outline, options.table, cursor)) {
      framing.in_array_ = framing.guessed_ = true;
      framing.keys_ = {std::move(*key)};
    }
    if (options.record_keys.empty() && outline.may_wrap()) {
      remarks.push_back(
          {.level = Remark::Level::kNote,
           .what = fmt::format(
               fmt::runtime(framing.guessed_
                                ? "the records are the items of {}"
                                : "the object is one record, like those of the other files, though it holds {}"),
               Excerpt(outline.object_arrays.front())),
           .advice =
               framing.guessed_ ? "--records . reads the whole object as one" : "in SQL, unnest gives those items"});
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
  return {first_record, framing.ToLayout(), std::move(remarks)};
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

int JsonFraming::PeekAtTopLevel(JsonCursor& cursor) const {
  if (assigned_) cursor.Take(';');
  return cursor.PeekPastBom();
}

uint64_t JsonFraming::SeekFromTopLevel(JsonCursor& cursor) const {
  while (PeekAtTopLevel(cursor) != JsonCursor::kEnd) {
    if (!in_array_) return cursor.offset();
    if (EnterArray(cursor)) {
      if (cursor.Peek() == JsonCursor::kEnd) cursor.FailExpecting("a record or ']'");
      if (!cursor.Take(']')) return cursor.offset();
    }
    LeaveWrappers(cursor);
  }
  return kEndOfInput;
}

// False if null stands in its place.
bool JsonFraming::EnterArray(JsonCursor& cursor) const {
  for (const std::string& key : keys_) {
    const uint64_t start = cursor.offset();
    if (!cursor.Take('{')) cursor.FailExpecting(fmt::format("an object with the key {}", Excerpt(key)));
    bool more = !cursor.Take('}');
    for (; more && cursor.TakeKey() != key; more = cursor.TakeSeparator('}')) cursor.SkipValue();
    if (!more)
      cursor.Fail(start, fmt::format("this object has no key {}, which should hold the records", Excerpt(key)));
  }
  if (!keys_.empty() && cursor.Peek() == 'n' && cursor.TakeWord() == "null") return false;
  if (!cursor.Take('[')) cursor.FailExpecting(keys_.empty() ? "nothing more, or another array" : "an array of records");
  return true;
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
  if (guessed_ && PeekAtTopLevel(cursor) != JsonCursor::kEnd) {
    cursor.Fail(cursor.offset(),
                fmt::format("more follows what looked like a wrapper; use {} if each top-level object wraps records, "
                            "or --records . if each is one",
                            RecordsOption(keys_.front())));
  }
}

std::string JsonFraming::ToLayout() const {
  Buffer out;
  out.Put(in_array_);
  out.Put(guessed_);
  out.Put(assigned_);
  for (const std::string& key : keys_) out.PutText(key);
  return std::string(out.view());
}

JsonFraming JsonFraming::FromLayout(std::string_view layout) {
  ByteReader in(layout);
  JsonFraming framing;
  framing.in_array_ = in.Get<bool>();
  framing.guessed_ = in.Get<bool>();
  framing.assigned_ = in.Get<bool>();
  while (!in.done()) framing.keys_.emplace_back(in.GetText());
  return framing;
}

}  // namespace muster
