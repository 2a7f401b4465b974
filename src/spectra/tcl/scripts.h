// The parts of muster that are written in Tcl.
#pragma once

namespace muster::spectra {

// Lets start-up files that build SpecTcl's GUI run without one. It calls ::muster::notice for whatever it passes over.
extern const char* const kWithoutTkScript;

// What the Init file that comes with SpecTcl sets.
extern const char* const kInstalledInitScript;

// The procedures of SpecTcl's fileall.tcl, listall.tcl and CopyGates.tcl. A script's own of the same name goes first.
extern const char* const kStockProceduresScript;

// Defines ::muster::state, which gives a script that recreates the procedures and variables made after this one ran.
extern const char* const kStateScript;

// Gives 1 if no timer, file event or socket could wake the event loop.
extern const char* const kNothingIsPendingScript;

// Makes `apply` serve as both SpecTcl's old name for `applygate` and Tcl's own command.
extern const char* const kApplyScript;

}  // namespace muster::spectra
