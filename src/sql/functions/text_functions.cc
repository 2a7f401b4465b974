#include <utf8proc.h>

#include "base/short_bytes.h"
#include "base/units.h"
#include "columns/nested.h"
#include "formats/json/json_items.h"
#include "formats/values/characters.h"
#include "sql/functions/functions.h"

namespace muster::sql {
namespace {

constexpr Int kLongestMadeText = 16 * kMiB;

void LimitMadeText(Huge bytes) {
  if (bytes > kLongestMadeText) throw BadValue{"the text would be over 16 MiB, the limit"};
}

// -1 for a byte that is not UTF-8, which counts as one character.
int32_t TakeCharacter(Text& text) {
  int32_t character = 0;
  const auto bytes = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &character);
  text.remove_prefix(std::max<ptrdiff_t>(bytes, 1));
  return character;
}

void AppendCharacter(Buffer& out, int32_t character) {
  const size_t before = out.size();
  out.Resize(before + utf8proc_encode_char(character, reinterpret_cast<uint8_t*>(out.Extend(4))));
}

template <bool kUpper>
Text ChangeCase(TextArena& arena, Text text) {
  Buffer& out = arena.Begin();
  while (!text.empty()) {
    const size_t ascii = std::ranges::find_if(text, [](char c) { return (c & 0x80) != 0; }) - text.begin();
    std::transform(text.begin(), text.begin() + ascii, out.Extend(ascii), [](char c) {
      return static_cast<char>(c ^ (static_cast<uint8_t>(c - (kUpper ? 'a' : 'A')) < 26 ? 0x20 : 0));
    });
    text.remove_prefix(ascii);
    if (text.empty()) break;
    const int32_t character = TakeCharacter(text);
    AppendCharacter(out, kUpper ? utf8proc_toupper(character) : utf8proc_tolower(character));
  }
  return arena.End();
}

// As DuckDB: a negative start counts from the end, and a negative length goes backwards.
Text Substring(Text text, Int start, Int length) {
  constexpr Int kFar = Int{1} << 40;
  start = std::clamp(start, -kFar, kFar);
  length = std::clamp(length, -kFar, kFar);
  const Int begin = start > 0 ? start - 1 : start == 0 ? -1 : CountCharacters(text) + start;
  const Int from = std::max<Int>(std::min(begin, begin + length), 0);
  text.remove_prefix(BytesOfCharacters(text, from));
  return FirstCharacters(text, std::max(begin, begin + length) - from);
}

// `is_trimmed` is given the bytes of one character.
template <class IsTrimmed>
Text Trim(Text text, bool left, bool right, IsTrimmed is_trimmed) {
  while (left && !text.empty() && is_trimmed(FirstCharacters(text, 1))) text.remove_prefix(BytesOfCharacters(text, 1));
  while (right && !text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && !BeginsCharacter(text[last])) --last;
    if (!is_trimmed(text.substr(last))) break;
    text.remove_suffix(text.size() - last);
  }
  return text;
}

// A space of any width, but no tab or line break.
constexpr auto kIsSpaceSeparator = [](Text character) {
  if (character.size() == 1) return character.front() == ' ';
  return utf8proc_category(TakeCharacter(character)) == UTF8PROC_CATEGORY_ZS;
};

// By grapheme clusters, so that an accent stays on its letter. As in DuckDB, ASCII alone goes by bytes, even CR LF.
Text Reverse(TextArena& arena, Text text) {
  char* const out = arena.Allocate(text.size());
  if (std::ranges::none_of(text, [](char c) { return (c & 0x80) != 0; })) {
    std::ranges::reverse_copy(text, out);
    return {out, text.size()};
  }
  size_t begin = 0;
  const auto end_cluster = [&](size_t end) {
    CopyBytes(out + text.size() - end, text.data() + begin, end - begin);
    begin = end;
  };
  int32_t state = 0;
  Text rest = text;
  for (int32_t previous = TakeCharacter(rest); !rest.empty();) {
    const size_t at = text.size() - rest.size();
    const int32_t next = TakeCharacter(rest);
    if (utf8proc_grapheme_break_stateful(std::exchange(previous, next), next, &state)) end_cluster(at);
  }
  end_cluster(text.size());
  return {out, text.size()};
}

Text Pad(TextArena& arena, Text text, Int length, Text filling, bool left) {
  LimitMadeText(length);
  arena.RequireRoomFor(std::max<Int>(length, 0));
  text = FirstCharacters(text, length);
  Int missing = std::max<Int>(length, 0) - CountCharacters(text);
  if (missing > 0 && CountCharacters(filling) == 0) throw BadValue{"there is nothing to pad with"};
  Buffer& out = arena.Begin();
  if (!left) out.Append(text);
  for (; missing > 0; missing -= CountCharacters(filling)) out.Append(FirstCharacters(filling, missing));
  if (left) out.Append(text);
  return arena.End();
}

// An empty separator divides the text into characters.
Text Split(TextArena& arena, Text text, Text separator) {
  Buffer& list = arena.Begin();
  while (true) {
    const size_t end = separator.empty() ? BytesOfCharacters(text, 1) : text.find(separator);
    AppendTextItem(list, text.substr(0, end));
    if (end >= text.size()) return arena.End();
    text.remove_prefix(end + separator.size());
  }
}

void AddCuttingFunctions(Functions& all) {
  using enum Type::Id;
  all.Define("substr,substring", {kText, kInt, kInt}, kText,
             [](Text text, Int start, Int length) { return Substring(text, start, length); });
  all.Define("substr,substring", {kText, kInt}, kText,
             [](Text text, Int start) { return Substring(text, start, INT64_MAX); });
  all.Define("left", {kText, kInt}, kText, [](Text text, Int count) {
    return FirstCharacters(text, count < 0 ? CountCharacters(text) + count : count);
  });
  all.Define("right", {kText, kInt}, kText, [](Text text, Int count) {
    return text.substr(
        BytesOfCharacters(text, count < 0 ? -std::max(count, -INT64_MAX) : CountCharacters(text) - count));
  });
  for (const std::string_view names : {"trim,btrim", "ltrim", "rtrim"}) {
    const bool left = names != "rtrim";
    const bool right = names != "ltrim";
    all.Define(names, {kText}, kText, [=](Text text) { return Trim(text, left, right, kIsSpaceSeparator); });
    all.Define(names, {kText, kText}, kText, [=](Text text, Text characters) {
      return Trim(text, left, right, [&](Text character) { return characters.find(character) != Text::npos; });
    });
  }
  all.Define("string_split,str_split,split,string_to_array", {kText, kText}, kTextList,
             [](TextArena& arena, Text text, Text separator) { return Split(arena, text, separator); });
  all.Define("list of", {kText}, kTextList, [](TextArena& arena, Text text) {
    AppendTextItem(arena.Begin(), text);
    return arena.End();
  });
  all.Define("split_part", {kText, kText, kInt}, kText, [](TextArena& arena, Text text, Text separator, Int place) {
    const Scalar part = Items(kTextList, Split(arena, text, separator), arena).At(place);
    return part.is_null() ? text.substr(0, 0) : part.as<Text>();
  });
}

void AddMakingFunctions(Functions& all) {
  using enum Type::Id;
  all.Define("lower,lcase", {kText}, kText, [](TextArena& arena, Text text) { return ChangeCase<false>(arena, text); });
  all.Define("upper,ucase", {kText}, kText, [](TextArena& arena, Text text) { return ChangeCase<true>(arena, text); });
  all.Define("||", {kText, kText}, kText, [](TextArena& arena, Text a, Text b) {
    char* const both = arena.Allocate(a.size() + b.size());
    CopyBytes(both, a.data(), a.size());
    CopyBytes(both + a.size(), b.data(), b.size());
    return Text(both, a.size() + b.size());
  });
  all.Define("replace", {kText, kText, kText}, kText, [](TextArena& arena, Text text, Text from, Text to) {
    Buffer& out = arena.Begin();
    for (size_t at = 0; !from.empty() && (at = text.find(from)) != Text::npos; text.remove_prefix(at + from.size())) {
      out.Append(text.substr(0, at));
      arena.RequireRoomFor(out.size() + to.size());
      out.Append(to);
    }
    out.Append(text);
    return arena.End();
  });
  all.Define("reverse", {kText}, kText, [](TextArena& arena, Text text) { return Reverse(arena, text); });
  all.Define("repeat", {kText, kInt}, kText, [](TextArena& arena, Text text, Int count) {
    LimitMadeText(Huge(count) * text.size());
    arena.RequireRoomFor(std::max<Int>(count, 0) * text.size());
    for (Buffer& out = arena.Begin(); count > 0 && !text.empty(); --count) out.Append(text);
    return arena.End();
  });
  for (const bool left : {true, false}) {
    all.Define(left ? "lpad" : "rpad", {kText, kInt, kText}, kText,
               [left](TextArena& arena, Text text, Int length, Text filling) {
                 return Pad(arena, text, length, filling, left);
               });
  }
  all.Define("chr", {kInt}, kText, [](TextArena& arena, Int character) {
    if (character != static_cast<int32_t>(character) || !utf8proc_codepoint_valid(static_cast<int32_t>(character))) {
      throw BadValue{"chr needs a Unicode code point"};
    }
    AppendCharacter(arena.Begin(), static_cast<int32_t>(character));
    return arena.End();
  });
}

void AddListFunctions(Functions& all) {
  using enum Type::Id;
  all.Define("length,len,array_length", {kJson}, kInt,
             [](Text json) { return json.front() == '[' ? std::optional(JsonItems(json).Count()) : std::nullopt; });
  all.Define("json_array_length", {kJson}, kInt, [](Text json) { return JsonItems(json).Count(); });
  all.Define("[]", {kJson, kInt}, kJson, [](Text json, Int place) { return JsonItems(json).At(place); });
  all.Define("array_to_string", {kTextList, kText}, kText, [](TextArena& arena, Text list, Text separator) {
    Buffer& out = arena.Begin();
    bool first = true;
    for (Items items(kTextList, list, arena); !items.done();) {
      const Scalar item = items.Next();
      if (item.is_null()) continue;
      arena.RequireRoomFor(out.size() + separator.size());
      if (!std::exchange(first, false)) out.Append(separator);
      out.Append(item.as<Text>());
    }
    return first && !list.empty() ? std::nullopt : std::optional(arena.End());
  });
}

}  // namespace

void AddTextFunctions(Functions& functions) {
  using enum Type::Id;
  functions.Define("length,len,char_length", {kText}, kInt, [](Text text) { return CountCharacters(text); });
  functions.Define("strlen", {kText}, kInt, [](Text text) { return text.size(); });
  functions.Define("octet_length,length,len", {kBlob}, kInt, [](Text bytes) { return bytes.size(); });
  functions.Define("encode", {kText}, kBlob, [](Text text) { return text; });
  functions.Define("decode", {kBlob}, kText, [](Text bytes) {
    if (ValidUtf8Bytes(bytes) < bytes.size()) throw BadValue{"decode needs a BLOB that holds UTF-8"};
    return bytes;
  });
  functions.Define("ascii", {kText}, kInt, [](Text text) { return text.empty() ? 0 : TakeCharacter(text); });
  functions.Define("contains", {kText, kText}, kBool,
                   [](Text text, Text part) { return FindInPadded(text, part) != Text::npos; });
  functions.Define("starts_with,prefix", {kText, kText}, kBool,
                   [](Text text, Text part) { return text.starts_with(part); });
  functions.Define("ends_with,suffix", {kText, kText}, kBool,
                   [](Text text, Text part) { return text.ends_with(part); });
  functions.Define("strpos,instr,position", {kText, kText}, kInt, [](Text text, Text part) {
    const size_t at = FindInPadded(text, part);
    return at == Text::npos ? 0 : CountCharacters(text.substr(0, at)) + 1;
  });
  AddCuttingFunctions(functions);
  AddMakingFunctions(functions);
  AddListFunctions(functions);
}

}  // namespace muster::sql
