#include "sql/parse/syntax.h"

#include <fmt/ranges.h>

#include "base/text.h"
#include "formats/values/type_names.h"
#include "sql/parse/literal_list.h"
#include "sql/parse/refusal.h"

namespace muster::sql {
namespace {

std::string Spell(const Term& term);

std::string SpellCall(const Term& term) {
  std::vector<std::string> args;
  args.reserve(term.args.size());
  for (const Term& arg : term.args) args.push_back(Spell(arg));
  const std::string& name = term.text;
  if (name == "count" && args.empty()) return "count_star()";
  if (name == "[]") return fmt::format("{}[{}]", args[0], args[1]);
  if (name == kListFunction) return fmt::format("[{}]", fmt::join(args, ", "));
  if (name == kStructFunction || name == kMapFunction) {
    std::string text = name == kMapFunction ? "MAP {" : "{";
    for (size_t i = 0; i < args.size(); ++i) text += (i == 0 ? "" : i % 2 == 1 ? ": " : ", ") + args[i];
    return text + "}";
  }
  if (name == "is null") return fmt::format("({} IS NULL)", args[0]);
  const bool is_operator =
      name == "and" || name == "or" || name == "like" || name == "ilike" || name[0] < 'a' || name[0] > 'z';
  if (is_operator && args.size() > 1) return fmt::format("({})", fmt::join(args, " " + UpperCase(name) + " "));
  return fmt::format("{}({}{}){}", name, term.distinct ? "DISTINCT " : "", fmt::join(args, ", "),
                     term.over ? " OVER" : "");
}

std::string SpellLiterals(std::string_view list) {
  std::string text;
  ForEachLiteral(list, [&](std::string_view one) {
    text += ", " + (EqualsIgnoringCase(one, "null") ? "NULL"
                    : one.starts_with('\'')         ? "'" + ContentsOf(one) + "'"
                                                    : std::string(one));
  });
  return text.erase(0, 2);
}

std::string Spell(const Term& term) {
  using enum Term::Kind;
  switch (term.kind) {
    case kNull: return "NULL";
    case kString: return "'" + term.text + "'";
    case kLiterals: return SpellLiterals(term.text);
    case kField: return Spell(term.args[0]) + "." + term.text;
    case kCall: return SpellCall(term);
    case kCast:
    case kTryCast:
      return fmt::format("{}({} AS {})", term.kind == kCast ? "CAST" : "TRY_CAST", Spell(term.args[0]),
                         NameOf(ParseType(term.text)));
    case kPlace: return "#" + term.text;
    case kStar: return "*";
    case kQuery:
      if (term.args.empty()) return UpperCase(term.text) + "(SELECT)";
      return fmt::format("({} {} (SELECT))", Spell(term.args[0]), term.text == "=" ? "IN" : term.text + " ANY");
    default: return term.text;
  }
}

}  // namespace

Term CallOf(std::string_view name, size_t at, Terms args, Term::Kind kind) {
  Term call{kind, std::string(name), at, std::move(args)};
  for (const Term& arg : call.args) call.depth = std::max<uint16_t>(call.depth, arg.depth + 1);
  if (call.depth > kDeepestSyntax) throw Refusal{"this expression is nested over 1,000 deep, the limit", at};
  return call;
}

std::string DefaultName(const Term& term) { return term.kind == Term::Kind::kField ? term.text : Spell(term); }

}  // namespace muster::sql
