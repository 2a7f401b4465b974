#include "sql/functions/canonical_json.h"

#include <fmt/core.h>

#include "base/text.h"
#include "columns/number_text.h"
#include "columns/row_codec.h"
#include "formats/json/json_items.h"
#include "formats/json/json_token.h"
#include "formats/json/json_writer.h"
#include "formats/values/value_text.h"

namespace muster::sql {
namespace {

// Reads its value once. The readers have checked it, and have limited its depth.
class JsonRespeller {
 public:
  void Respell(Text json, Buffer& out) {
    rest_ = json;
    members_.clear();
    TakeValue(out);
  }

 private:
  // Places in the output, from the key's first quote to the comma after the value.
  struct Member {
    size_t begin;
    size_t key_bytes;
    size_t bytes;
  };

  // A number with more zeros than this gets an exponent.
  static constexpr Int kMostZeros = 20;

  char TakeByte() {
    const char byte = rest_.front();
    rest_.remove_prefix(1);
    return byte;
  }

  void TakeValue(Buffer& out) {
    if (!IsOpeningBracket(rest_.front())) return TakeScalar(out);
    const char opening = TakeByte();
    out.Put(opening);
    if (IsClosingBracket(rest_.front())) return out.Put(TakeByte());
    const size_t first = members_.size();
    do {
      const size_t begin = out.size();
      TakeValue(out);
      if (opening == '{') {
        const size_t key_bytes = out.size() - begin;
        out.Put(TakeByte());
        TakeValue(out);
        members_.push_back({begin, key_bytes, out.size() + 1 - begin});
      }
      out.Put(',');
    } while (TakeByte() == ',');
    SortMembers(std::span(members_).subspan(first), out);
    members_.resize(first);
    out.data()[out.size() - 1] = static_cast<char>(ClosingBracketOf(opening));
  }

  // They are the end of `out`.
  void SortMembers(std::span<Member> members, Buffer& out) {
    const auto key_of = [&](const Member& member) { return out.view().substr(member.begin, member.key_bytes); };
    if (std::ranges::adjacent_find(members, std::greater_equal(), key_of) == members.end()) return;
    const size_t begin = members.front().begin;
    std::ranges::sort(members, {}, [&](const Member& member) { return std::pair(key_of(member), member.begin); });
    scratch_.Clear();
    for (size_t i = 0; i < members.size(); ++i) {
      if (i > 0 && key_of(members[i]) == key_of(members[i - 1])) continue;
      scratch_.Append(out.view().substr(members[i].begin, members[i].bytes));
    }
    out.Resize(begin);
    out.Append(scratch_.view());
  }

  void TakeScalar(Buffer& out) {
    const Text word = rest_.substr(0, JsonValueBytes(rest_));
    rest_.remove_prefix(word.size());
    if (word.front() == '-' || IsDigit(word.front())) return AppendNumber(word, out);
    if (word.find('\\') == Text::npos) return out.Append(word);
    scratch_.Clear();
    DecodeJsonString(word.substr(1, word.size() - 2), scratch_);
    AppendJsonString(out, scratch_.view());
  }

  void AppendNumber(Text word, Buffer& out) {
    const bool negative = word.front() == '-';
    if (!negative && std::ssize(word) <= kMostZeros && std::ranges::all_of(word, IsDigit)) return out.Append(word);
    const Text mantissa = word.substr(0, word.find_first_of("eE"));
    scratch_.Clear();
    for (const char c : mantissa) {
      if (IsDigit(c) && (c != '0' || !scratch_.empty())) scratch_.Put(c);
    }
    if (scratch_.empty()) return out.Put('0');
    const Text digits = scratch_.view().substr(0, scratch_.view().find_last_not_of('0') + 1);
    const std::optional<Huge> given = mantissa == word ? Huge(0) : ParseHuge(word.substr(mantissa.size() + 1));
    if (!given || *given != static_cast<int32_t>(*given)) return out.Append(word);
    const size_t decimals = mantissa.size() - std::min(mantissa.find('.'), mantissa.size() - 1) - 1;
    const Int exponent =
        static_cast<Int>(*given) - static_cast<Int>(decimals) + std::ssize(scratch_.view()) - std::ssize(digits);
    if (negative) out.Put('-');
    AppendDecimal(digits, exponent, out);
  }

  // `digits` times ten to the `exponent`.
  static void AppendDecimal(Text digits, Int exponent, Buffer& out) {
    const Int whole = std::ssize(digits) + exponent;
    const auto append_zeros = [&](Int count) { std::fill_n(out.Extend(count), count, '0'); };
    if (exponent > kMostZeros || whole < -kMostZeros) {
      out.Append(digits);
      out.Append("e" + std::to_string(exponent));
    } else if (exponent >= 0) {
      out.Append(digits);
      append_zeros(exponent);
    } else {
      out.Append(whole > 0 ? digits.substr(0, whole) : "0");
      out.Put('.');
      append_zeros(std::max<Int>(-whole, 0));
      out.Append(digits.substr(std::max<Int>(whole, 0)));
    }
  }

  Text rest_;
  std::vector<Member> members_;  // Of the objects that are open.
  Buffer scratch_;
};

}  // namespace

Kernel CanonicalJsonKernel() {
  return Lift([respeller = Unshared<JsonRespeller>()](TextArena& arena, Text json) mutable {
    respeller.value.Respell(json, arena.Begin());
    return arena.End();
  });
}

std::string SortKeyOfJson(Text json) {
  const bool is_number = !json.empty() && (json.front() == '-' || IsDigit(json.front()));
  const std::optional<double> number = is_number ? ParseDouble(json) : std::nullopt;
  if (!number) return std::string(json);
  std::string key = fmt::format("0{:016x}", OrderedBits(*number + 0.0));
  if (std::abs(*number) < 0x1p53) return key;
  // Long ids that round to one double.
  for (const char c : json) key += *number < 0 && IsDigit(c) ? static_cast<char>('9' - (c - '0')) : c;
  return key;
}

}  // namespace muster::sql
