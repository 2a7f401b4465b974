// Writes JSON that is too large to build as a document first.
#pragma once

#include <string>
#include <string_view>

#include "base/buffer.h"

namespace muster {

// In quotes, and escaped.
void AppendJsonString(Buffer& out, std::string_view text);

// Writes JSON as it goes, indented by two spaces or on one line. Keys and strings must be escaped already.
// An empty key means an item of an array.
class JsonWriter {
 public:
  JsonWriter(std::string& out, bool indented) : out_(out), indented_(indented) {}

  template <class Contents>
  void Object(std::string_view key, const Contents& contents) {
    Open(key, '{');
    contents();
    Close('}');
  }

  template <class Contents>
  void List(std::string_view key, const Contents& contents) {
    Open(key, '[');
    contents();
    Close(']');
  }

  void Text(std::string_view key, std::string_view text) {
    Begin(key);
    out_.append(1, '"').append(text).push_back('"');
  }

  void Number(std::string_view key, std::string_view digits) {
    Begin(key);
    out_ += digits;
  }
  void Number(std::string_view key, uint64_t number) { Number(key, std::to_string(number)); }

 private:
  void Begin(std::string_view key) {
    if (depth_ > 0) {
      if (!first_) out_ += ',';
      BreakLine();
    }
    first_ = false;
    if (!key.empty()) out_.append(1, '"').append(key).append(indented_ ? "\": " : "\":");
  }

  void Open(std::string_view key, char bracket) {
    Begin(key);
    out_ += bracket;
    ++depth_;
    first_ = true;
  }

  void Close(char bracket) {
    --depth_;
    if (!first_) BreakLine();
    out_ += bracket;
    first_ = false;
  }

  void BreakLine() {
    if (indented_) out_.append(1, '\n').append(2 * depth_, ' ');
  }

  std::string& out_;
  const bool indented_;
  size_t depth_ = 0;
  bool first_ = true;
};

}  // namespace muster
