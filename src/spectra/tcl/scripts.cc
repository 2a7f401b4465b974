#include "spectra/tcl/scripts.h"

namespace muster::spectra {

const char* const kWithoutTkScript = R"tcl(
namespace eval ::tkcon {}
namespace eval ::splash {}
namespace eval ::muster {
  proc nothing {result args} { notice; return $result }

  foreach name {Tk splash img::jpeg rootinterface} {
    package ifneeded $name 8.6 "::muster::notice; package provide $name 8.6"
  }

  # Through unknown, so that scripts may use these names for procedures of their own.
  variable widgets {button canvas checkbutton entry frame label labelframe listbox menu menubutton message panedwindow
                    radiobutton scale scrollbar spinbox text toplevel}
  variable others {bell bind bindtags clipboard destroy event focus font grab grid image lower option pack place raise
                   selection tk tkcon tkwait wm}
  proc unknown {name args} {
    variable widgets
    variable others
    set bare [string trimleft $name :]
    if {$bare in $widgets || [string match ttk::* $bare]} { return [nothing [lindex $args 0]] }
    if {$bare eq "winfo"} { return [nothing 0] }
    if {$bare in $others || [regexp {^(\.[^/]*$|tk_|tk::|tkcon::|splash::)} $bare]} { return [nothing ""] }
    tailcall ::unknown $name {*}$args
  }
  namespace eval :: { namespace unknown ::muster::unknown }

  proc is_stock {path} {
    expr {[string first $::SpecTclHome/Script/ $path] == 0 || [regexp -nocase {rootinterface[^/]*$} $path]}
  }
  foreach name {source load} {
    rename ::$name ::muster::tcl_$name
    proc ::$name {args} [string map [list NAME $name] {
      foreach word $args { if {[::muster::is_stock $word]} { return [::muster::nothing ""] } }
      tailcall ::muster::tcl_NAME {*}$args
    }]
  }
}
)tcl";

const char* const kQuietlyLambda = R"tcl({script} {
  rename ::puts ::muster::puts
  proc ::puts {args} {}
  try { uplevel #0 $script } finally { rename ::puts {}; rename ::muster::puts ::puts }
})tcl";

const char* const kStateScript = R"tcl(
namespace eval ::muster {
  proc namespaces {{parent ::}} {
    set all [list $parent]
    foreach child [namespace children $parent] {
      if {$child ni {::muster ::oo ::tcl ::zlib ::msgcat}} { lappend all {*}[namespaces $child] }
    }
    return $all
  }
  proc names {kind space} { lsort [info $kind [string trimright $space :]::*] }

  variable stock [dict create ::errorInfo 1 ::errorCode 1 ::auto_index 1 ::RunState 1 ::OnlineState 1 ::Statistics 1 \
                              ::BuffersAnalyzed 1 ::LastSequence 1]
  foreach name [concat [names procs ::] [names vars ::]] {
    if {$name ni {::auto_path ::SpecTclHome}} { dict set stock $name 1 }
  }

  proc state {} {
    variable stock
    set script {}
    foreach space [namespaces] {
      lappend script [list namespace eval $space {}]
      foreach name [names procs $space] {
        if {[dict exists $stock $name] || $name eq "::apply"} continue
        set formals [lmap formal [info args $name] {
          expr {[info default $name $formal value] ? [list $formal $value] : [list $formal]}
        }]
        lappend script [list proc $name $formals [info body $name]]
      }
      foreach name [names vars $space] {
        if {[dict exists $stock $name] || ![info exists $name]} continue
        lappend script [expr {[array exists $name] ? [list array set $name [array get $name]] : [list set $name [set $name]]}]
      }
    }
    join $script \n
  }
}
)tcl";

const char* const kApplyScript = R"tcl(
rename ::apply ::muster::tcl_apply
proc ::apply {args} {
  set first [lindex $args 0]
  set lambda [expr {[string is list $first] && [llength $first] in {2 3} && ![::muster::is_gate $first]}]
  tailcall [expr {$lambda ? "::muster::tcl_apply" : "::applygate"}] {*}$args
}
)tcl";

}  // namespace muster::spectra
