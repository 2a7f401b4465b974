// The functions on times that are more than overloads.
#include <fmt/core.h>

#include "sql/functions/functions.h"
#include "sql/parse/refusal.h"
#include "sql/typing/typer.h"

namespace muster::sql {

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
  if (name == "to_timestamp") return exprs_.WithClock(CallOverload(name, std::move(args)), Clock::kUtc);
  if (name.ends_with("strptime")) {
    const bool has_offset = args.size() == 2 && args[1]->is_constant() && args[1]->type == Type::kText &&
                            !args[1]->is_null() && args[1]->as<Text>().find("%z") != Text::npos;
    return has_offset ? exprs_.WithClock(CallOverload(name, std::move(args)), Clock::kUtcByOffsets) : nullptr;
  }
  if (name == "range" || name == "generate_series")
    return CallOverload(name == "range" ? "series before" : "series up to", SeriesArguments(name, std::move(args)));
  RequireArguments(name, args, name == "date" ? 1 : 2, name == "date" ? 1 : 2);
  if (name == "date") return Cast(args[0], Type::kDate, CastMode::kExplicit);

  // An instant becomes a local clock's time, and the other way round.
  const Expr* const time = args[1];
  const bool is_to_utc =
      args[0]->is_constant() && args[0]->type == Type::kText && EqualsIgnoringCase(args[0]->as<Text>(), "utc");
  // People write AT TIME ZONE 'UTC' first, for systems that drop a file's offsets.
  const bool is_instant = ClockOf(time) == Clock::kUtc || (ClockOf(time) == Clock::kUtcByOffsets && !is_to_utc);
  args = {Require(args[0], {Type::kText}, "AT TIME ZONE"), Require(time, {Type::kTimestamp}, "AT TIME ZONE")};
  const Expr* const result = CallOverload(is_instant ? "clock in zone" : "instant of clock", std::move(args));
  return is_instant ? exprs_.WithClock(result, Clock::kLocal) : result;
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
