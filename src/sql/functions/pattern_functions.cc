// LIKE, and regular expressions through RE2.
#include <re2/re2.h>

#include <memory>

#include <absl/strings/str_split.h>

#include "base/short_bytes.h"
#include "base/units.h"
#include "columns/nested.h"
#include "formats/values/characters.h"
#include "sql/functions/functions.h"

namespace muster::sql {
namespace {

// Like any Text, it is followed by padding.
constexpr std::array<char, Buffer::kPadding> kOnlyPadding{};
constexpr Text kEmptyText(kOnlyPadding.data(), 0);

bool IsLike(Text text, Text pattern, Text escape) {
  if (escape.size() > 1) throw BadValue{"LIKE's escape must be one character"};
  size_t at = 0;
  size_t in_pattern = 0;
  // After a mismatch, only the last % needs to take more.
  size_t retry_at = 0;
  size_t retry_in_pattern = Text::npos;
  while (at < text.size() || in_pattern < pattern.size()) {
    const bool escaped = !escape.empty() && pattern.substr(in_pattern).starts_with(escape);
    if (escaped && ++in_pattern == pattern.size()) throw BadValue{"a LIKE pattern ends with its escape character"};
    const bool more = in_pattern < pattern.size();
    if (more && !escaped && pattern[in_pattern] == '%') {
      retry_at = at;
      retry_in_pattern = ++in_pattern;
      if (in_pattern == pattern.size()) return true;
    } else if (more && at < text.size() && !escaped && pattern[in_pattern] == '_') {
      at += BytesOfCharacters(text.substr(at), 1);
      ++in_pattern;
    } else if (more && at < text.size() && pattern[in_pattern] == text[at]) {
      ++at;
      ++in_pattern;
    } else if (retry_in_pattern != Text::npos && retry_at < text.size()) {
      at = retry_at += BytesOfCharacters(text.substr(retry_at), 1);
      in_pattern = retry_in_pattern;
    } else {
      return false;
    }
  }
  return true;
}

// A pattern with no _ is a list of parts that must come in turn.
class LastLikePattern {
 public:
  bool Matches(Text text, Text pattern) {
    if (!SameBytes(pattern)) Prepare(pattern);
    if (parts_.empty()) return IsLike(text, pattern, {});
    if (parts_.size() == 1) return text == parts_[0];
    if (!text.starts_with(parts_.front())) return false;
    text.remove_prefix(parts_.front().size());
    for (const std::string& part : std::span(parts_).subspan(1, parts_.size() - 2)) {
      const size_t at = FindInPadded(text, part);
      if (at == Text::npos) return false;
      text.remove_prefix(at + part.size());
    }
    return text.ends_with(parts_.back());
  }

 private:
  bool SameBytes(Text pattern) const { return pattern_ && pattern.size() == pattern_->size() && pattern == *pattern_; }
  void Prepare(Text pattern) {
    pattern_ = pattern;
    parts_.clear();
    if (pattern.find('_') == Text::npos) parts_ = absl::StrSplit(*pattern_, '%');
  }

  std::optional<std::string> pattern_;
  std::vector<std::string> parts_;
};

// The last pattern that a kernel was given, compiled. Nearly always there is only one.
class LastPattern {
 public:
  const RE2& Get(Text pattern, Text flags = {}) {
    std::optional<RE2>& compiled = compiled_.value;
    if (compiled && compiled->pattern() == pattern && flags_ == flags && compiled->ok()) return *compiled;
    RE2::Options options(RE2::Quiet);
    // Of two that contradict each other, the later counts.
    for (const char flag : flags) {
      switch (flag) {
        case 'c':
        case 'i': options.set_case_sensitive(flag == 'c'); break;
        case 'm':
        case 'n':
        case 'p':
        case 's': options.set_dot_nl(flag == 's'); break;
        case 'l': options.set_literal(true); break;
        case 'g': break;
        default: throw BadValue{"a pattern's options are c, g, i, l, m, n, p and s"};
      }
    }
    flags_ = flags;
    if (!compiled.emplace(re2::StringPiece(pattern), options).ok()) throw BadValue{"bad pattern: " + compiled->error()};
    return *compiled;
  }

 private:
  Unshared<std::optional<RE2>> compiled_;
  std::string flags_;
};

// Shows `visit` each match and its group, from the left, while it returns true. A group may take no part in a match.
template <class Visit>
void ForEachMatch(const RE2& pattern, Text text, Int group, Visit visit) {
  std::array<re2::StringPiece, 10> groups;
  if (group < 0 || group >= std::ssize(groups)) throw BadValue{"a pattern's group is numbered from 0 to 9"};
  const auto text_of = [&](re2::StringPiece part) {
    return part.data() == nullptr ? std::nullopt : std::optional(Text(part.data(), part.size()));
  };
  for (size_t at = 0; at <= text.size();) {
    if (!pattern.Match(text, at, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(group) + 1)) return;
    if (!visit(Text(groups[0].data(), groups[0].size()), text_of(groups[group]))) return;
    at = groups[0].data() + groups[0].size() - text.data();
    if (groups[0].empty()) at += std::max<size_t>(BytesOfCharacters(text.substr(at), 1), 1);
  }
}

// RE2 would build all of a replacement before its size was known. Each \N in `to` adds at most the match.
void RequireRoomToReplace(TextArena& arena, const RE2& pattern, Text text, Text to, bool all) {
  constexpr size_t kNeverTooLong = 64 * kKiB;
  if ((text.size() + 1) * (to.size() + 1) <= kNeverTooLong) return;
  const size_t copies = std::ranges::count(to, '\\');
  size_t bytes = text.size();
  ForEachMatch(pattern, text, 0, [&](Text match, std::optional<Text> /*part*/) {
    bytes += to.size() + copies * match.size() - match.size();
    return all;
  });
  arena.RequireRoomFor(bytes);
}

// Adds the shorter forms of the function that was defined last under `name`, which fill in its last argument.
template <class T>
void AddDefault(Functions& all, std::string_view names, T value) {
  Overload longer = all.by_name.find(names.substr(0, names.find(',')))->second.back();
  longer.parameters.pop_back();
  const auto cells = std::make_shared<std::vector<T>>(kChunkRows, value);
  all.Add(names, longer.parameters, longer.result, [kernel = longer.kernel, cells](const Call& call) {
    std::array<Vector, 4> args;
    *std::copy(call.args.begin(), call.args.end(), args.begin()) = {cells->data(), call.present};
    kernel({call.rows, {args.data(), call.args.size() + 1}, call.cells, call.present, call.arena, call.skipped});
  });
}

void AddListPatternFunctions(Functions& all) {
  using enum Type::Id;
  all.Define("regexp_extract_all", {kText, kText, kInt, kText}, kTextList,
             [last = LastPattern()](TextArena& arena, Text text, Text pattern, Int group, Text flags) mutable {
               Buffer& list = arena.Begin();
               const RE2& compiled = last.Get(pattern, flags);
               ForEachMatch(compiled, text, group, [&](Text /*match*/, std::optional<Text> part) {
                 if (group > compiled.NumberOfCapturingGroups())
                   throw BadValue{"the pattern has no group of that number"};
                 part ? AppendTextItem(list, *part) : AppendNullItem(list);
                 return true;
               });
               return arena.End();
             });
  AddDefault(all, "regexp_extract_all", kEmptyText);
  AddDefault(all, "regexp_extract_all", Int{0});
  all.Define("regexp_split_to_array,string_split_regex,str_split_regex", {kText, kText}, kTextList,
             [last = LastPattern()](TextArena& arena, Text text, Text pattern) mutable {
               Buffer& list = arena.Begin();
               const char* rest = text.data();
               const char* const end = rest + text.size();
               ForEachMatch(last.Get(pattern), text, 0, [&](Text match, std::optional<Text> /*part*/) {
                 if (match.empty() && (match.data() == rest || match.data() == end)) return true;
                 AppendTextItem(list, {rest, match.data()});
                 rest = match.data() + match.size();
                 return true;
               });
               AppendTextItem(list, {rest, end});
               return arena.End();
             });
}

}  // namespace

void AddPatternFunctions(Functions& functions) {
  using enum Type::Id;
  functions.Define("like", {kText, kText, kText}, kBool,
                   [](Text text, Text pattern, Text escape) { return IsLike(text, pattern, escape); });
  functions.Define("like", {kText, kText}, kBool,
                   [last = LastLikePattern()](Text text, Text pattern) mutable { return last.Matches(text, pattern); });
  for (const RE2::Anchor anchor : {RE2::UNANCHORED, RE2::ANCHOR_BOTH}) {
    const std::string_view names = anchor == RE2::UNANCHORED ? "regexp_matches" : "regexp_full_match,~";
    functions.Define(names, {kText, kText, kText}, kBool,
                     [anchor, last = LastPattern()](Text text, Text pattern, Text flags) mutable {
                       return last.Get(pattern, flags).Match(text, 0, text.size(), anchor, nullptr, 0);
                     });
    AddDefault(functions, names, kEmptyText);
  }
  functions.Define("regexp_extract", {kText, kText, kInt, kText}, kText,
                   [last = LastPattern()](Text text, Text pattern, Int group, Text flags) mutable {
                     Text found = text.substr(0, 0);
                     ForEachMatch(last.Get(pattern, flags), text, group, [&](Text /*match*/, std::optional<Text> part) {
                       found = part.value_or(found);
                       return false;
                     });
                     return found;
                   });
  AddDefault(functions, "regexp_extract", kEmptyText);
  AddDefault(functions, "regexp_extract", Int{0});
  functions.Define("regexp_replace", {kText, kText, kText, kText}, kText,
                   [last = LastPattern(), result = std::string()](TextArena& arena, Text text, Text pattern, Text to,
                                                                  Text flags) mutable {
                     const RE2& compiled = last.Get(pattern, flags);
                     const bool all = flags.find('g') != Text::npos;
                     RequireRoomToReplace(arena, compiled, text, to, all);
                     result.assign(text);
                     if (all) {
                       RE2::GlobalReplace(&result, compiled, to);
                     } else {
                       RE2::Replace(&result, compiled, to);
                     }
                     return arena.Keep(result);
                   });
  AddDefault(functions, "regexp_replace", kEmptyText);
  AddListPatternFunctions(functions);
}

}  // namespace muster::sql
