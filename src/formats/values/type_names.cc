#include "formats/values/type_names.h"

#include "base/error.h"
#include "base/units.h"
#include "formats/values/characters.h"

namespace muster {
namespace {

std::optional<Type> SimpleType(const std::string& name) {
  static const std::vector<std::pair<Type, std::string_view>> kTypes = {
      {Type::kBool, " bool boolean "},
      {Type::kInt, " int2 int4 int8 int integer bigint smallint tinyint long utinyint usmallint uinteger int32 int64 "},
      {Type::kHuge, " hugeint int128 "},
      {Type::Integer(64, false), " ubigint uint64 "},
      {Type::kDouble, " double float8 "},
      {Type::Float(), " float float4 real "},
      {Type::kText, " varchar text string bpchar char character nchar "},
      {Type::kBlob, " blob bytea binary varbinary "},
      {Type::kUuid, " uuid "},
      {Type::kDate, " date "},
      {Type::kTime, " time "},
      {Type::TimeInNanoseconds(), " time_ns "},
      {Type::kTimestamp, " timestamp datetime timestamptz "},
      {Type::kTimestampNs, " timestamp_ns "},
      {Type::kInterval, " interval "},
      {Type::kJson, " json "}};
  for (const auto& [type, names] : kTypes) {
    if (names.find(" " + name + " ") != std::string_view::npos) return type;
  }
  return std::nullopt;
}

class TypeParser {
 public:
  explicit TypeParser(Text text) : whole_(text), rest_(text) {}

  TypeName ParseAll() {
    name_.type = Parse(0);
    if (!TrimSpace(rest_).empty()) Fail();
    return name_;
  }

 private:
  [[noreturn]] void Fail() const { throw UsageError(Excerpt(whole_) + " is not a type"); }

  bool Take(char c) {
    rest_ = TrimSpace(rest_);
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void Expect(char c) {
    if (!Take(c)) Fail();
  }

  std::string Word() {
    std::string word;
    if (Take('"')) {
      for (bool more = true; more; more = rest_.starts_with('"') && Take('"') && !(word += '"').empty()) {
        const size_t end = rest_.find('"');
        if (end == Text::npos) Fail();
        word += rest_.substr(0, end);
        rest_.remove_prefix(end + 1);
      }
      return word;
    }
    word = rest_.substr(0, rest_.find_first_of(" \t\r\n(),[]\""));
    rest_.remove_prefix(word.size());
    if (word.empty()) Fail();
    return word;
  }

  Type ParseDecimalType() {
    uint64_t precision = 18;
    uint64_t scale = 3;
    if (Take('(')) {
      precision = ParseCount(Word()).value_or(0);
      scale = Take(',') ? ParseCount(Word()).value_or(UINT64_MAX) : 0;
      Expect(')');
    }
    if (precision < 1 || precision > Type::kMostDigits || scale > precision) {
      throw UsageError("DECIMAL(p, s) has from 1 to 38 digits in all, of which s are after the point");
    }
    return Type::Decimal(static_cast<int>(precision), static_cast<int>(scale));
  }

  Type ParseStruct(int depth) {
    std::vector<Type::Child> fields;
    for (bool more = true; more; more = Take(',')) {
      std::string name = Word();
      if (std::ranges::count(fields, name, &Type::Child::name) > 0)
        throw UsageError("two fields are named " + Excerpt(name));
      fields.push_back({std::move(name), Parse(depth + 1)});
    }
    Expect(')');
    return Type::StructOf(std::move(fields));
  }

  Type ParseNamed(int depth) {
    const std::string name = LowerCase(Word());
    if (name == "decimal" || name == "numeric" || name == "dec") return ParseDecimalType();
    if (name == "struct" && Take('(')) return ParseStruct(depth);
    if (name == "map" && Take('(')) {
      const Type key = Parse(depth + 1);
      Expect(',');
      const Type map = Type::MapOf(key, Parse(depth + 1));
      Expect(')');
      return map;
    }
    const std::optional<Type> simple = SimpleType(name);
    if (!simple) throw UsageError("the type " + UpperCase(name) + " is not supported");
    TakeWord(name == "double" ? "precision" : "varying");
    std::optional<uint64_t> size;
    if (Take('(')) {
      size = ParseCount(Word());
      if (!size) Fail();
      Expect(')');
    }
    if (*simple == Type::kDouble && size) return *size <= 24 ? Type::Float() : Type::kDouble;
    if (*simple == Type::kTimestamp) {
      name_.decimals = size.value_or(name_.decimals);
      if (name_.decimals > 9) throw UsageError("a TIMESTAMP has from 0 to 9 digits after the point");
      name_.has_zone = name == "timestamptz" || (TakeWord("with") && TakeWord("time") && TakeWord("zone"));
    }
    if (TakeWord("without") && !(TakeWord("time") && TakeWord("zone"))) Fail();
    return *simple;
  }

  bool TakeWord(std::string_view word) {
    rest_ = TrimSpace(rest_);
    const bool found =
        EqualsIgnoringCase(rest_.substr(0, std::ranges::find_if_not(rest_, IsLetter) - rest_.begin()), word);
    rest_.remove_prefix(found ? word.size() : 0);
    return found;
  }

  Type Parse(int depth) {
    const auto check_depth = [&] {
      if (depth > Type::kDeepest) throw UsageError("a type is nested over 100 deep, the limit");
    };
    check_depth();
    Type type = ParseNamed(depth);
    for (; Take('['); ++depth, check_depth()) {
      if (!Take(']') && (!ParseCount(Word()) || !Take(']'))) Fail();
      type = Type::ListOf(type);
    }
    return type;
  }

  const Text whole_;
  Text rest_;
  TypeName name_;
};

}  // namespace

Type ParseType(std::string_view text) { return ParseTypeName(text).type; }

TypeName ParseTypeName(std::string_view text) { return TypeParser(text).ParseAll(); }

}  // namespace muster
