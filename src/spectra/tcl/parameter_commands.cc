#include <cmath>

#include <fmt/core.h>

#include "spectra/tcl/commands.h"

namespace muster::spectra {
namespace {

std::string Short(double value) { return fmt::format("{:g}", value); }

std::string ParameterListing(const std::string& name, const Parameter& parameter) {
  const RawParameter& raw = parameter.raw;
  return List({name, std::to_string(parameter.id), raw.bits ? std::to_string(*raw.bits) : "",
               List({raw.limits ? Short(raw.limits->first) : "", raw.limits ? Short(raw.limits->second) : "",
                     parameter.units()})});
}

std::string ListParameters(Scope& scope, Words& words) {
  const Parameters& parameters = scope.catalog.parameters;
  const bool by_id = words.TakeIf("-byid");
  Strings names = words.TakeIf("-id") ? Strings{parameters.NameOfId(Index(scope, words.Last()))}
                                      : MatchingNames(parameters.all(), words.LastOr("*"));
  if (by_id) std::ranges::sort(names, {}, [&](const std::string& name) { return parameters.Get(name).id; });
  for (std::string& name : names) name = ParameterListing(name, parameters.Get(name));
  return List(names);
}

std::string ParameterCommand(Scope& scope, Words& words) {
  Parameters& parameters = scope.catalog.parameters;
  if (words.TakeIf("-list")) return ListParameters(scope, words);
  if (words.TakeIf("-neverset")) return words.End(), List(scope.root.NeverSet());
  if (const bool add = words.TakeIf("-trace"); add || words.TakeIf("-untrace"))
    return EditTraces(scope.traces.parameter, add, words);
  if (words.TakeIf("-delete")) {
    parameters.Delete(words.TakeIf("-id") ? parameters.NameOfId(Index(scope, words.Last())) : words.Last());
    return "";
  }
  if (!words.TakeIf("-new") && words.AtOption()) words.Refuse();
  std::string name = words.Take();
  const auto id = static_cast<uint32_t>(Index(scope, words.Take()));
  RawParameter raw;
  if (words.left() > 0) {
    const std::string word = words.Take();
    if (ParseReal(word)) {
      raw.bits = static_cast<int>(scope.interp.Whole(word, 1, 31));
    } else {
      raw.units = word;
    }
  }
  if (words.left() > 0) {
    const Strings range = SplitList(words.Last());
    if (!raw.bits || range.size() != 3) words.Refuse();
    raw.limits = {scope.interp.Real(range[0]), scope.interp.Real(range[1])};
    raw.units = range[2];
  }
  parameters.Create(name, id, raw);
  return name;
}

uint32_t Bins(Scope& scope, const std::string& text) {
  return static_cast<uint32_t>(scope.interp.Whole(text, 1, INT32_MAX));
}

// The edit that an option asks for, from the rest of the words.
std::function<void(Range&)> TakeRangeEdit(Scope& scope, const std::string& option, Words& words) {
  const auto real = [&] { return scope.interp.Real(words.Take()); };
  if (option == "-setbins") return [bins = Bins(scope, words.Take())](Range& range) { range.bins = bins; };
  if (option == "-setunit") return [units = words.Take()](Range& range) { range.units = units; };
  if (option == "-setinc") {
    const double width = real();
    if (!(width > 0)) throw Error("a channel's width must be above 0");
    return [width](Range& range) {
      range.bins =
          static_cast<uint32_t>(std::clamp<double>(std::round((range.high - range.low) / width), 1, INT32_MAX));
    };
  }
  if (option != "-setlimits" && option != "-set") words.Refuse();
  Range given{.bins = option == "-set" ? Bins(scope, words.Take()) : 1};
  given.low = real();
  given.high = real();
  if (given.low > given.high) throw Error("the low limit is above the high limit");
  if (option == "-setlimits")
    return [given](Range& range) { range = {given.low, given.high, range.bins, range.units}; };
  const double width = (given.high - given.low) / given.bins;
  if (!(std::abs(real() - width) <= width / 100))
    throw Error(fmt::format("the width of those channels is {:g}", width));
  given.units = words.Take();
  return [given](Range& range) { range = given; };
}

std::string TreeParameterCommand(Scope& scope, Words& words) {
  Parameters& parameters = scope.catalog.parameters;
  const std::string option = words.Take();
  const auto matching = [&](const std::string& pattern) {
    Strings names = MatchingNames(parameters.all(), pattern);
    std::erase_if(names, [&](const std::string& name) { return !parameters.Get(name).tree; });
    return names;
  };
  if (option == "-version") return std::string(kTreeParameterVersion);
  if (option == "-check") return parameters.GetTree(words.Last()).changed ? "1" : "0";
  if (option == "-uncheck") return parameters.Uncheck(words.Last()), "";
  if (option == "-create") {
    std::string name = words.Take();
    parameters.CreateTree(name, {scope.interp.Real(words.Take()), scope.interp.Real(words.Take()),
                                 Bins(scope, words.Take()), words.Last()});
    return name;
  }
  if (option == "-listnew") return List(parameters.TreesOfScripts());
  if (option == "-list") {
    Strings items = matching(words.LastOr("*"));
    for (std::string& item : items) {
      const Range& range = *parameters.Get(item).tree;
      item = List({item, std::to_string(range.bins), Short(range.low), Short(range.high),
                   Short((range.high - range.low) / range.bins), range.units});
    }
    return List(items);
  }
  const std::string pattern = words.Take();
  const std::function<void(Range&)> edit = TakeRangeEdit(scope, option, words);
  words.End();
  if (pattern.find_first_of("*?[\\") == std::string::npos) parameters.Mention(pattern);
  for (const std::string& name : matching(pattern)) {
    Range range = *parameters.Get(name).tree;
    edit(range);
    parameters.SetRange(name, range);
  }
  return "";
}

std::string TreeVariableCommand(Scope& scope, Words& words) {
  Variables& variables = scope.catalog.variables;
  if (words.TakeIf("-check")) return variables.Get(words.Last()).changed ? "1" : "0";
  if (words.TakeIf("-list")) {
    Strings items = MatchingNames(variables.all(), words.LastOr("*"));
    for (std::string& item : items) item = List({item, Short(variables.Get(item).value), variables.Get(item).units});
    return List(items);
  }
  if (words.TakeIf("-setchanged")) {
    variables.Get(words.Last()).changed = true;
  } else if (words.TakeIf("-firetraces")) {
    for (const std::string& name : MatchingNames(variables.all(), words.LastOr("*"))) scope.interp.Update(name);
  } else if (words.TakeIf("-set")) {
    const std::string name = words.Take();
    const double value = scope.interp.Real(words.Take());
    variables.Set(name, value, words.LastOr(""));
  } else {
    words.Refuse();
  }
  return "";
}

std::string PseudoCommand(Scope& scope, Words& words) {
  if (words.TakeIf("-list")) {
    Strings items;
    for (const Pseudo& pseudo : MatchingPseudos(scope.catalog, words.LastOr("*"))) {
      items.push_back(List({pseudo.name, List(scope.catalog.parameters.NamesOf(pseudo.inputs)), pseudo.body}));
    }
    return List(items);
  }
  if (words.TakeIf("-delete")) {
    for (const std::string& name : words.OneOrMore()) scope.catalog.DeletePseudo(name);
    return "";
  }
  if (!words.TakeIf("-new") && words.AtOption()) words.Refuse();
  const std::string name = words.Take();
  const Strings inputs = SplitList(words.Take());
  DefinePseudo(scope.interp, scope.catalog, name, inputs, words.Last());
  return name + "_Procedure";
}

}  // namespace

void DefinePseudo(Interp& interp, Catalog& catalog, const std::string& name, const Strings& inputs,
                  const std::string& body) {
  Strings formals;
  for (const std::string& input : inputs) formals.insert(formals.end(), {List({input}), List({input + "isValid"})});
  interp.Eval(List({"proc", name + "_Procedure", List(formals), body}));
  catalog.AddPseudo(name, inputs, body);
}

std::vector<Pseudo> MatchingPseudos(const Catalog& catalog, const std::string& pattern) {
  std::vector<Pseudo> pseudos = catalog.pseudos();
  std::erase_if(pseudos, [&](const Pseudo& pseudo) { return !Matches(pseudo.name, pattern); });
  std::ranges::sort(pseudos, {}, &Pseudo::name);
  return pseudos;
}

int64_t Index(Scope& scope, const std::string& text) { return scope.interp.Whole(text, 0, UINT32_MAX); }

std::string EditTraces(Strings& scripts, bool add, Words& words) {
  const std::string script = words.Last();
  if (add) {
    scripts.push_back(script);
  } else if (std::erase(scripts, script) == 0) {
    throw NotFound("trace", script);
  }
  return "";
}

std::span<const CommandSpec> ParameterCommands() {
  static constexpr auto kCommands = std::to_array<CommandSpec>({
      {"parameter", ParameterCommand,
       "parameter ?-new? name id ?bits|units? ?{low high units}? | -list ?-byid? ?pattern|-id n? | -delete name|-id n "
       "| "
       "-trace|-untrace script | -neverset"},
      {"treeparameter", TreeParameterCommand,
       "treeparameter -create name low high bins units | -setlimits pattern low high | -setbins pattern n | -setunit "
       "pattern "
       "units | -setinc pattern width | -set pattern bins low high width units | -list ?pattern? | -listnew | "
       "-check|-uncheck name | -version"},
      {"treevariable", TreeVariableCommand,
       "treevariable -set name value ?units? | -list|-firetraces ?pattern? | -check|-setchanged name"},
      {"pseudo", PseudoCommand, "pseudo ?-new? name {parameter ...} body | -list ?pattern? | -delete name ..."},
  });
  return kCommands;
}

}  // namespace muster::spectra
