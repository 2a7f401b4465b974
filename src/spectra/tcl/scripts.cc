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
    if {[regexp {^\w+$} $bare] && [namespace which stock::$bare] ne ""} { tailcall stock::$bare {*}$args }
    if {$bare in $widgets || [string match ttk::* $bare]} { return [nothing [lindex $args 0]] }
    if {$bare eq "tkwait" && [lindex $args 0] eq "variable"} { tailcall vwait {*}[lrange $args 1 end] }
    if {$bare eq "winfo"} { return [nothing 0] }
    if {$bare in $others || [regexp {^(\.[^/]*$|tk_|tk::|tkcon::|splash::)} $bare]} { return [nothing ""] }
    tailcall ::unknown $name {*}$args
  }
  namespace eval :: { namespace unknown ::muster::unknown }

  # What comes with SpecTcl, even where a script spells out a laboratory's installation.
  proc is_stock {path} {
    if {[string first $::SpecTclHome/Script/ $path] == 0 || [regexp -nocase {rootinterface[^/]*$} $path]} { return 1 }
    set installed [expr {[string first $::SpecTclHome/ $path] == 0 || [string match -nocase /*/opt/spectcl/* $path]}]
    expr {$installed && ![file exists $path]}
  }
  foreach name {source load} {
    rename ::$name ::muster::tcl_$name
    proc ::$name {args} [string map [list NAME $name] {
      foreach word $args { if {[::muster::is_stock $word]} { return [::muster::nothing ""] } }
      if {"NAME" eq "source" && [namespace which ::muster::missing] ne "" && ![file exists [lindex $args end]]} {
        return [::muster::missing [lindex $args end]]
      }
      tailcall ::muster::tcl_NAME {*}$args
    }]
  }
}
)tcl";

const char* const kInstalledInitScript = R"tcl(
lappend auto_path $SpecTclHome/TclLibs
set splashImage $SpecTclHome/share/html/images/splash.jpg
set DisplayMegabytes 20
set ParameterCount 256
set EventListSize 1
set WorkerChunkSize 1
set DisplayType none
set ParameterOverwriteAction query
set SpectrumOverwriteAction query
set argv {}
set argc 0

# Only the root runs scripts. Workers get its variables and procedures, so what is sent to them runs here.
namespace eval mpi {
  variable rank 0
  variable role root
  proc send {to script} {
    if {![regexp {^(all|root|workers?|event-?sink|\d+)$} $to]} { error "mpi::send takes all, workers, event-sink or a rank, not \"$to\"" }
    uplevel #0 $script
  }
}
package provide mpi 1.0
)tcl";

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
  foreach name [concat [names commands ::] [names vars ::] [package names]] { dict set stock $name 1 }
  dict unset stock ::auto_path

  proc recreate_command {name} {
    if {[namespace origin $name] ne $name} {
      return [list namespace eval [namespace qualifiers $name]:: [list namespace import -force [namespace origin $name]]]
    }
    if {[namespace ensemble exists $name]} {
      set options [namespace ensemble configure $name]
      return [list namespace eval [dict get $options -namespace] \
                   [list namespace ensemble create -command $name {*}[dict remove $options -namespace]]]
    }
  }
  proc recreate_procedure {name} {
    set formals [lmap formal [info args $name] {
      expr {[info default $name $formal value] ? [list $formal $value] : [list $formal]}
    }]
    list proc $name $formals [info body $name]
  }

  proc state {} {
    variable stock
    # What the last such script set goes first, since it may have been unset or have changed its kind.
    set script [list {if {[info exists ::muster_set]} {unset -nocomplain {*}$::muster_set}} [list set ::auto_path $::auto_path]]
    foreach name [lsort [package names]] {
      if {![dict exists $stock $name] && [package provide $name] ne ""} { lappend script [list catch [list package require $name]] }
    }
    lassign {} set last
    foreach space [concat [namespaces] ::tcl::mathfunc] {
      lappend script [list namespace eval $space [list namespace export {*}[namespace eval $space {namespace export}]]]
      foreach name [names commands $space] {
        if {[dict exists $stock $name]} continue
        set remake [recreate_command $name]
        if {$remake ne ""} { lappend last [list catch $remake] } elseif {[info procs $name] ne ""} { lappend script [recreate_procedure $name] }
      }
      foreach name [names vars $space] {
        if {[dict exists $stock $name] || ![info exists $name]} continue
        lappend set $name
        lappend script [expr {[array exists $name] ? [list array set $name [array get $name]] : [list set $name [set $name]]}]
      }
    }
    foreach name [interp aliases] { lappend last [list catch [list interp alias {} $name {} {*}[interp alias {} $name]]] }
    join [concat $script $last [list [list set ::muster_set $set]]] \n
  }
}
)tcl";

const char* const kNothingIsPendingScript = R"tcl(::muster::tcl_apply {{} {
  foreach channel [chan names] {
    if {[string match sock* $channel]} { return 0 }
    foreach event {readable writable} {
      if {![catch {chan event $channel $event} script] && $script ne ""} { return 0 }
    }
  }
  expr {[after info] eq ""}
}})tcl";

const char* const kApplyScript = R"tcl(
rename ::apply ::muster::tcl_apply
proc ::apply {args} {
  set first [lindex $args 0]
  set lambda [expr {[string is list $first] && [llength $first] in {2 3} && ![::muster::is_gate $first]}]
  # A misspelt gate with a blank in its name is no lambda, as its "body" is no command.
  if {$lambda && [regexp {^[\w.!-]+$} [lindex $first 1]] && [namespace which [lindex $first 1]] eq ""} { set lambda 0 }
  tailcall [expr {$lambda ? "::muster::tcl_apply" : "::applygate"}] {*}$args
}
)tcl";

}  // namespace muster::spectra
