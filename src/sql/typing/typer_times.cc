// The functions on times that are more than overloads.
#include <fmt/core.h>

#include "sql/functions/functions.h"
#include "sql/parse/script.h"
#include "sql/typing/typer.h"

namespace muster::sql {
namespace {

// Whether it comes from a file that spells its times with Z or an offset.
bool HadZones(const Expr* time) {
  for (const Expr* part : Joined({time}, time->columns)) {
    const std::vector<const Origin*> origins = part->origin != nullptr ? std::vector{part->origin} : part->copied_from;
    if (std::ranges::any_of(origins, [](const Origin* origin) { return origin->shape->has_zones(); })) return true;
  }
  return false;
}

}  // namespace

const Expr* Typer::CallWithPart(const std::string& name, Exprs args) {
  RequireArguments(name, args, name.ends_with("diff") ? 3 : 2, name.ends_with("diff") ? 3 : 2);
  if (args[0]->type != Type::kText || !args[0]->is_constant())
    throw Refusal{name + " needs a part of a time first, such as 'hour'"};
  std::string part = LowerCase(args[0]->as<Text>());
  if (part.ends_with('s')) part.pop_back();
  const std::string function = (name.ends_with("trunc")  ? "date_trunc "
                                : name.ends_with("diff") ? "date_diff "
                                                         : "") +
                               part;
  const auto found = Functions::All().by_name.find(function);
  if (found == Functions::All().by_name.end() ||
      found->second.front().parameters != std::vector<Type>(args.size() - 1, Type::kTimestamp)) {
    throw Unsupported(fmt::format("{} of {}", name, Excerpt(part)));
  }
  return CallOverload(function, {args.begin() + 1, args.end()});
}

const Expr* Typer::CallOnTimes(const std::string& name, Exprs args) {
  if (name == "to_timestamp") return exprs_.WithInstant(CallOverload(name, std::move(args)), true);
  if (name == "range" || name == "generate_series")
    return CallOverload(name == "range" ? "series before" : "series up to", SeriesArguments(name, std::move(args)));
  RequireArguments(name, args, name == "date" ? 1 : 2, name == "date" ? 1 : 2);
  if (name == "date") return Cast(args[0], Type::kDate, CastMode::kExplicit);

  // An instant becomes a local clock's time, and the other way round.
  const Expr* const time = args[1];
  const bool says_utc = time->is_instant || (IsTime(time->type) && time->type.is_narrowed());
  const bool is_to_utc =
      args[0]->is_constant() && args[0]->type == Type::kText && EqualsIgnoringCase(args[0]->as<Text>(), "utc");
  const bool is_instant = says_utc || (!is_to_utc && time->name != "local" && HadZones(time));
  args = {Require(args[0], {Type::kText}, "AT TIME ZONE"), Require(time, {Type::kTimestamp}, "AT TIME ZONE")};
  const Expr* const result = CallOverload(is_instant ? "clock in zone" : "instant of clock", std::move(args));
  if (!is_instant) return result;
  return exprs_.Make(Expr::Kind::kCall, Type::kTimestamp, "local", {result}, Lift([](Int same) { return same; }));
}

Exprs Typer::SeriesArguments(const std::string& name, Exprs args) {
  RequireArguments(name, args, 1, 3);
  if (args.size() == 1) args.insert(args.begin(), exprs_.Whole(0));
  const bool of_times =
      args.size() == 3 && (IsTime(args[0]->type) || IsTime(args[1]->type) || args[2]->type == Type::kInterval);
  if (args.size() == 2) {
    if (IsTime(args[0]->type)) throw Refusal{name + " of times needs a step, such as INTERVAL 1 DAY"};
    args.push_back(exprs_.Whole(1));
  }
  for (size_t i = 0; i < args.size(); ++i) {
    const Type type = !of_times ? Type::kInt : i < 2 ? Type::kTimestamp : Type::kInterval;
    if (!CostOfCast(args[i], type))
      throw Refusal{
          fmt::format("{} takes whole numbers, or two times and an INTERVAL; not {}", name, NameOf(args[i]->type))};
    args[i] = Cast(args[i], type);
  }
  return args;
}

}  // namespace muster::sql
