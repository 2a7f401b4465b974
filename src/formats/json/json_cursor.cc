#include "formats/json/json_cursor.h"

#include <algorithm>

#include <fmt/core.h>

namespace muster {
namespace {

// Keys, strings and words that are taken, not skipped, belong to wrappers and small documents.
constexpr size_t kLongestToken = size_t{1} << 20;

}  // namespace

JsonCursor::JsonCursor(Window& window, uint64_t offset)
    : window_(&window), at_(window.At(offset)), end_(at_), end_offset_(offset) {}

JsonCursor::JsonCursor(std::string_view text)
    : at_(text.data()), end_(text.data() + text.size()), end_offset_(text.size()) {}

bool JsonCursor::Refill() {
  if (window_ == nullptr) return false;
  const uint64_t here = end_offset_;
  if (here >= stop_) throw Stopped();
  if (here == window_->end() && window_->Slide(std::min(pin_, here), least_limit_) == Window::Slid::kFull) {
    pin_ = kEndOfInput;
    window_->Slide(here);
  }
  end_offset_ = std::min(window_->end(), stop_);
  at_ = window_->At(here);
  end_ = window_->At(end_offset_);
  return at_ != end_;
}

void JsonCursor::Fail(uint64_t offset, const std::string& cause) const {
  if (window_ != nullptr) window_->Fail(offset, cause);
  throw BadJsonValue{cause};
}

void JsonCursor::FailExpecting(std::string_view expected) {
  const int c = Peek();
  if (c == kEnd) Fail(offset(), fmt::format("the input is cut short: expected {}", expected));
  Fail(offset(), c >= ' ' && c <= '~' ? fmt::format("expected {}, found '{:c}'", expected, c)
                                      : fmt::format("expected {}, found the byte 0x{:02X}", expected, c));
}

void JsonCursor::Expect(char c, std::string_view expected) {
  if (!Take(c)) FailExpecting(expected);
}

int JsonCursor::PeekPastBom() {
  while (Take('\xEF')) {
    if (!Take('\xBB') || !Take('\xBF')) FailExpecting("a JSON value");
  }
  return Peek();
}

bool JsonCursor::TakeSeparator(char closer) {
  if (Take(',')) return true;
  Expect(closer, closer == '}' ? "',' or '}'" : "',' or ']'");
  return false;
}

void JsonCursor::PassString(std::string* raw) {
  const uint64_t start = offset();
  ++at_;
  for (bool escaped = false;; ++at_) {
    const int c = Current();
    if (c == '"' && !escaped) break;
    if (c == kEnd) Fail(offset(), fmt::format("the input is cut short inside the string that opens at byte {}", start));
    if (c < ' ') {
      Fail(offset(), fmt::format("{} inside the string that opens at byte {}; is a quote missing?",
                                 c == '\n' || c == '\r' ? "a line break" : "a control character", start));
    }
    escaped = c == '\\' && !escaped;
    if (raw == nullptr) continue;
    if (window_ != nullptr && raw->size() == kLongestToken) Fail(start, "this string is too long to be a name");
    raw->push_back(static_cast<char>(c));
  }
  ++at_;
}

std::string JsonCursor::TakeString() {
  if (Peek() != '"') FailExpecting("a string");
  const uint64_t start = offset();
  std::string raw;
  PassString(&raw);
  Buffer text;
  if (!DecodeJsonString(raw, text)) Fail(start, fmt::format("{} {}", Excerpt(raw), ComplaintOnString(raw)));
  return std::string(text.view());
}

void JsonCursor::SkipString() {
  if (window_ == nullptr) {
    TakeString();
  } else {
    PassString(nullptr);
  }
}

std::string JsonCursor::TakeKey() {
  if (Peek() != '"') FailExpecting("a key in quotes");
  std::string key = TakeString();
  Expect(':', "':'");
  return key;
}

std::string JsonCursor::TakeWord() {
  if (!IsWordByte(Peek())) FailExpecting("a JSON value");
  const uint64_t start = offset();
  std::string word;
  for (; IsWordByte(Current()) && word.size() < kLongestToken; ++at_) word.push_back(*at_);
  if (!IsJsonWord(word)) Fail(start, fmt::format("{} is not a JSON value", Excerpt(word)));
  return word;
}

void JsonCursor::SkipValue(uint32_t depth) {
  const int c = Peek();
  if (c == '"') {
    SkipString();
  } else if (IsOpeningBracket(c)) {
    if (depth == kMaxJsonDepth) Fail(offset(), "arrays and objects are nested deeper than the limit of 1,024");
    ++at_;
    brackets_ += 2;
    SkipItems(static_cast<char>(ClosingBracketOf(c)), depth + 1);
  } else if (window_ != nullptr && IsWordByte(c)) {
    while (IsWordByte(Current())) ++at_;
  } else {
    TakeWord();
  }
}

void JsonCursor::SkipItems(char closer, uint32_t depth) {
  if (Take(closer)) return;
  do {
    if (closer == '}') {
      if (Peek() != '"') FailExpecting(Peek() == '{' ? "a key in quotes or an earlier '}'" : "a key in quotes");
      SkipString();
      Expect(':', "':'");
    }
    SkipValue(depth);
  } while (TakeSeparator(closer));
}

void JsonCursor::ForEachMember(FunctionRef<void(const std::string& key)> visit) {
  Expect('{', "an object");
  if (Take('}')) return;
  do {
    visit(TakeKey());
  } while (TakeSeparator('}'));
}

}  // namespace muster
