#include "formats/json/json_records.h"

#include <algorithm>

#include "base/units.h"

namespace muster {
namespace {

// A record that has lost a closing bracket seems to go on for ever. Parsing this much of any longer record finds the
// real fault at once, without filling the budget first.
constexpr uint64_t kCheckedPrefix = kMiB;

}  // namespace

std::string_view JsonRecords::Load() {
  if (!IsOpeningBracket(*window_.At(start_))) {
    LoadScalar();
  } else if (!indexed_ || !TryPair()) {
    LoadBeyondIndex();
  }
  if (end_ - start_ > kCheckedPrefix) [[unlikely]]
    CheckStartOfLongRecord(end_ - start_);
  return {window_.At(start_), static_cast<size_t>(end_ - start_)};
}

bool JsonRecords::TryPair() {
  if (bracket_ >= index_.brackets()) return false;
  bool fault = false;
  const uint32_t closing = index_.Pair(bracket_, fault);
  if (fault) Diagnose();
  if (closing == JsonIndex::kUnpaired) return false;
  end_ = index_begin_ + index_.PositionOf(closing) + 1;
  next_bracket_ = closing + 1;
  return true;
}

void JsonRecords::LoadBeyondIndex() {
  if (!indexed_) StartIndex();
  do {
    // Doubling what is known of the record keeps the pairing of a long one linear.
    const uint64_t indexed_end = index_begin_ + index_.size();
    const uint64_t known_length = indexed_end - std::min(start_, indexed_end);
    CheckStartOfLongRecord(known_length);
    if (index_.Extend(std::max<uint64_t>(known_length, 1))) continue;
    if (indexed_end == window_.end()) {
      if (window_.Slide(start_) != Window::Slid::kMore) Diagnose();
    } else if (index_begin_ == start_) {
      Diagnose();
    }
    StartIndex();
    index_.Extend(known_length + 1);
  } while (!TryPair());
}

void JsonRecords::StartIndex() {
  index_.Start(window_.From(start_), false, window_.limit() / JsonIndex::kBytesPerBracket);
  index_begin_ = start_;
  indexed_ = true;
  bracket_ = 0;
}

void JsonRecords::LoadScalar() {
  const uint64_t window_end = window_.end();
  const uint64_t window_begin = window_.begin();
  JsonCursor cursor(window_, start_);
  cursor.Pin();
  if (cursor.Peek() == '"') {
    cursor.SkipValue();
  } else {
    cursor.TakeWord();
  }
  end_ = cursor.offset();
  if (window_.begin() > start_) window_.FailTooLarge(start_, end_ - start_, end_ - start_);
  indexed_ = indexed_ && window_.begin() == window_begin && window_.end() == window_end;
  next_bracket_ = bracket_;
}

void JsonRecords::CheckStartOfLongRecord(uint64_t known_length) {
  if (known_length <= kCheckedPrefix || std::exchange(checked_start_, start_) == start_) return;
  JsonCursor cursor(window_, start_);
  cursor.StopAt(start_ + kCheckedPrefix);
  try {
    cursor.SkipValue();
  } catch (const JsonCursor::Stopped&) {  // NOLINT(bugprone-empty-catch): so far it is well formed.
  }
}

void JsonRecords::Advance() {
  bracket_ = next_bracket_;
  // Nearly always, the next record is an object close by in the window.
  const std::string_view rest = window_.From(end_);
  size_t at = 0;
  const auto take_after_space = [&](char c) {
    while (at < rest.size() && IsJsonSpace(rest[at])) ++at;
    ++at;
    return at <= rest.size() && rest[at - 1] == c;
  };
  if ((!framing_.in_array() || take_after_space(',')) && take_after_space('{')) [[likely]] {
    start_ = end_ + at - 1;
    return;
  }

  const uint64_t window_end = window_.end();
  const uint64_t window_begin = window_.begin();
  JsonCursor cursor(window_, end_);
  start_ = framing_.NextRecord(cursor);
  indexed_ = indexed_ && window_.begin() == window_begin && window_.end() == window_end;
  // A wrapper's brackets may have been passed.
  indexed_ = indexed_ && start_ < index_begin_ + index_.size();
  while (indexed_ && bracket_ < index_.brackets() && index_begin_ + index_.PositionOf(bracket_) < start_) ++bracket_;
}

void JsonRecords::Diagnose() {
  JsonCursor cursor(window_, start_);
  cursor.StopAt(start_ + Window::kLargestLimit);
  try {
    cursor.SkipValue();
  } catch (const JsonCursor::Stopped&) {  // NOLINT(bugprone-empty-catch): its size is the fault.
  }
  const uint64_t size = cursor.offset() - start_;
  window_.FailTooLarge(start_, size, std::max(size, cursor.brackets_passed() * JsonIndex::kBytesPerBracket));
}

uint64_t GuessJsonRecordStart(Window& window, JsonIndex& index, const JsonFraming& framing, size_t lookahead) {
  const uint64_t begin = window.begin();
  while (window.end() - begin < lookahead && window.Slide(begin) == Window::Slid::kMore) {
  }
  const std::string_view text = window.From(begin).substr(0, lookahead);
  const auto reach = [&](bool in_string) {
    index.Start(text, in_string, window.limit() / JsonIndex::kBytesPerBracket);
    index.Extend(text.size());
    return index.size();
  };

  // Read inside out, JSON soon shows a fault.
  const uint32_t from_outside = reach(false);
  if (index.stopped_at_fault() && reach(true) < from_outside) reach(false);

  // Records are the shallowest things around, unless the input ends in view: then depth can be counted from there.
  const auto step = [&](uint32_t bracket) { return IsOpeningBracket(text[index.PositionOf(bracket)]) ? 1 : -1; };
  int depth = 0;
  int record_depth = 0;
  for (uint32_t bracket = 0; bracket < index.brackets(); ++bracket) {
    depth += step(bracket);
    record_depth = std::min(record_depth, depth);
  }
  if (window.reaches_end_of_input() && begin + index.size() == window.end()) record_depth = depth + framing.depth();

  depth = 0;
  for (uint32_t bracket = 0; bracket < index.brackets(); depth += step(bracket++)) {
    if (depth == record_depth && step(bracket) > 0) return begin + index.PositionOf(bracket);
  }
  return kUnknownOffset;
}

}  // namespace muster
