// SpecTcl's commands, as thin fronts on the root's operations. docs/spectra/commands.md lists them.
#pragma once

#include "spectra/interp/interp.h"
#include "spectra/roles/operations.h"

namespace muster::spectra {

// Scripts that users have asked to be told of changes with.
struct Traces {
  Strings parameter;
  Strings bind;
  Strings unbind;
  std::map<Change::Action, std::string> spectrum;
  std::map<Change::Action, std::string> gate;
};

// What a command works with.
struct Scope {
  Interp& interp;
  Root& root;
  Catalog& catalog;
  Traces traces;
};

struct CommandSpec {
  const char* name;
  std::string (*run)(Scope&, Words&);
  const char* usage;
};

std::span<const CommandSpec> ParameterCommands();
std::span<const CommandSpec> SpectrumCommands();
std::span<const CommandSpec> GateCommands();
std::span<const CommandSpec> CountCommands();
std::span<const CommandSpec> SourceCommands();
std::span<const CommandSpec> PipelineCommands();
std::span<const CommandSpec> FitCommands();

// Parts that several commands have.

int64_t Index(Scope& scope, const std::string& text);
std::vector<Point> ParsePoints(Scope& scope, const std::string& list);

// Decimal, 0x hexadecimal or 0 octal.
uint32_t ParseMask(const std::string& text);

void DefinePseudo(Interp& interp, Catalog& catalog, const std::string& name, const Strings& inputs,
                  const std::string& body);

// By name.
std::vector<Pseudo> MatchingPseudos(const Catalog& catalog, const std::string& pattern);

// A script that makes the parameters, variables, pseudos, gates and spectra again. Unlike listings, it loses no digits.
std::string DefinitionScript(Catalog& catalog);

// Tcl text that defines `fitline`.
std::string FitProcedure(const Fit& fit);

// By name. With `unpackers`, only those that `evbunpack` made.
Strings MatchingProcessors(const Processing& processing, const std::string& pattern, bool unpackers = false);
Strings MatchingPipelines(const Processing& processing, const std::string& pattern);
Strings ProcessorsIn(const Processing& processing, const std::string& pipeline);

// The rest of the words: names, `-id` and ids, or `-all`.
Strings TakeSpectra(Scope& scope, Words& words);

// After `-trace` or `-untrace`.
std::string EditTraces(Strings& scripts, bool add, Words& words);

// After `-trace`: an action and perhaps a script. Returns the script from before.
std::string ExchangeTrace(std::map<Change::Action, std::string>& scripts, Words& words);

// `{name id type description}`
std::string GateListing(const Catalog& catalog, GateId id);

// The parameters and axes of `spec`, whose type must be set, from Tcl lists. `real` turns a word into a number.
void ParseSpectrumLists(const std::string& parameters, const std::string& axes,
                        FunctionRef<double(const std::string&)> real, SpectrumSpec& spec);

}  // namespace muster::spectra
