#include "spectra/tcl/scripts.h"

namespace muster::spectra {

const char* const kStockProceduresScript = R"tcl(
namespace eval ::muster::stock {
  # Saving definitions.

  proc Wrap {word} { list $word }
  proc listify {text} { expr {$text eq "" ? "{}" : $text} }
  proc is_parameter {parameter} { expr {[lsearch -exact -index 0 [parameter -list $parameter] $parameter] >= 0} }
  proc all_exist {parameters} { expr {0 ni [lmap parameter $parameters {is_parameter $parameter}]} }

  # A line of a saved file. What exists already is overwritten or kept, as the two variables say.
  proc handle {command} {
    lassign $command kind name
    set action [expr {$kind eq "parameter" ? $::ParameterOverwriteAction : $::SpectrumOverwriteAction}]
    set index [expr {$kind eq "spectrum"}]
    if {$kind in {parameter spectrum} && [lsearch -exact -index $index [$kind -list $name] $name] >= 0} {
      if {$action eq "query" && $kind eq "spectrum"} { puts stderr "kept the $kind $name; set SpectrumOverwriteAction overwrite to replace it" }
      if {$action ne "overwrite"} return
      $kind -delete $name
    }
    uplevel #0 $command
  }
  proc put_line {chan args} { puts $chan [list handle $args] }

  proc getparms {{chan stdout}} {
    foreach item [parameter -list -byid] {
      lassign $item name id bits range
      set rest [expr {$bits eq "" ? [lrange $range 2 2] : [lindex $range 0] eq "" ? $bits : [list $bits $range]}]
      put_line $chan parameter $name $id {*}$rest
    }
  }

  proc SpectrumParameters {item} {
    lassign $item id name type parameters
    if {$type eq "2dmproj"} { return [lindex $parameters 0] }
    expr {$type in {gd gs} ? [concat {*}$parameters] : $parameters}
  }
  proc validparams {item} { all_exist [SpectrumParameters $item] }
  proc WriteSpectrum {chan item} {
    lassign $item id name type parameters axes cells
    if {$type eq "2dmproj"} {
      # Its listing has one parameter of each pair, and the contour has the other.
      lassign $parameters projected direction contours
      set pairs {}
      foreach own $projected contour $contours {
        set both [GetParameterList [GateDefinition $contour]]
        set other [lindex $both [expr {[lindex $both 0] eq $own}]]
        lappend pairs {*}[expr {$direction eq "x" ? [list $own $other] : [list $other $own]}]
      }
      set parameters [list $pairs $direction $contours]
    }
    put_line $chan spectrum $name $type $parameters $axes $cells
  }
  proc getspecs {{chan stdout}} {
    foreach item [spectrum -list -byid] { if {[validparams $item]} { WriteSpectrum $chan $item } }
  }

  proc GetDependencies {item} { expr {[lindex $item 2] in {* + -} ? [lindex $item 3] : {}} }
  proc FormatGate {item} {
    lassign $item name id type description
    if {$type in {c b}} { set description [list {*}[GetParameterList $item] [GetPointList $item]] }
    list handle [list gate $name $type $description]
  }
  proc FormatGateToFile {chan item} { puts $chan [FormatGate $item] }
  # Gives whether it could be written.
  proc WriteGate {chan name} {
    variable written
    if {[info exists written($name)]} { return $written($name) }
    set item [GateDefinition $name]
    set written($name) [all_exist [GetParameterList $item]]
    foreach part [GetDependencies $item] { if {![WriteGate $chan $part]} { set written($name) 0 } }
    if {$written($name)} { FormatGateToFile $chan $item }
    return $written($name)
  }
  proc WriteGates {{chan stdout}} {
    variable written
    unset -nocomplain written
    foreach item [gate -list] { WriteGate $chan [lindex $item 0] }
  }
  proc getgates {{chan stdout}} {
    variable written
    WriteGates $chan
    unset -nocomplain ::Gates
    array set ::Gates [array get written]
  }
  proc getapply {{chan stdout}} {
    variable written
    foreach application [applygate -list] item [spectrum -list] {
      set name [lindex $application 1 0]
      if {[info exists written($name)] && $written($name) && [validparams $item]} {
        put_line $chan applygate $name [lindex $application 0]
      }
    }
  }

  # Gates come before spectra, since a 2dmproj needs its contours.
  proc saveall {file} {
    set chan [open $file w]
    try {
      puts $chan {source $SpecTclHome/Script/handle.tcl}
      foreach part {getparms getgates getspecs getapply} { $part $chan }
    } finally { close $chan }
  }
  proc loadall {file} { if {[catch {uplevel #0 [list source $file]} message]} { puts stderr $message } }
  proc clean {} {
    spectrum -delete -all
    foreach item [gate -list] { gate -delete [lindex $item 0] }
    foreach item [parameter -list] { parameter -delete [lindex $item 0] }
  }

  # Listings.

  proc aligned {rows} {
    set widths [lmap cell [lindex $rows 0] {expr 0}]
    foreach row $rows { set widths [lmap width $widths cell $row {expr {max($width, [string length $cell])}}] }
    set lines [lmap row $rows {string trimright [join [lmap width $widths cell $row {format %-*s $width $cell}] "  "]}]
    return [join $lines \n]\n
  }
  proc given_or {given args} { if {[llength $given] > 0} { lindex $given 0 } else { {*}$args } }

  proc ParList {args} {
    aligned [list {Name Id Bits Low High Units} {*}[lmap item [given_or $args parameter -list] {concat [lrange $item 0 2] [lindex $item 3]}]]
  }
  proc Speclist {args} {
    set rows {{Name Id Type Dtype Parameters Low Hi Chans}}
    foreach item [given_or $args spectrum -list] {
      lassign $item id name type parameters axes cells
      set head [list $name $id $type $cells]
      foreach parameter [SpectrumParameters $item] axis $axes {
        lappend rows [list {*}$head $parameter {*}$axis]
        set head {{} {} {} {}}
      }
    }
    aligned $rows
  }
  proc outgate {item {style cdown}} {
    lassign $item name id type description
    if {$style eq "down" || ($style in {cdown {}} && $type in {c b gc gb gs})} { set description [join $description \n\t\t\t] }
    return [join [list $name $id $type $description] \t]\n
  }
  proc GateList {args} {
    set text "Name\tId\tType\tDescription\n"
    foreach item [given_or $args gate -list] { append text [outgate $item [lindex $args 1]] }
    return $text
  }
  proc ApList {args} {
    set text "Spectrum\tName\tId\tType\tDescription\n"
    foreach item [given_or $args applygate -list] {
      if {[lindex $item 1 0] ne "-TRUE-"} { append text [lindex $item 0] \t [outgate [lindex $item 1] [lindex $args 1]] }
    }
    return $text
  }
  proc More {text} {
    foreach line [split $text \n] {
      if {[incr shown] % 23 == 1 && $shown > 1} { gets stdin }
      puts $line
    }
  }

  # Copying gates.

  proc GateDefinition {name} { lsearch -exact -inline -index 0 [gate -list $name] $name }
  proc ParamDefinition {name} { parameter -list $name }
  proc ParamResolution {item} { lindex [expr {[llength $item] == 1 ? [lindex $item 0] : $item}] 2 }
  proc GetParameterList {item} {
    lassign $item name id type description
    switch -- $type {
      s - em - am - nm { lrange $description 0 0 }
      c - b { lindex $description 0 }
      gs - gc - gb { lindex $description 1 }
    }
  }
  proc GetPointList {item} {
    lassign $item name id type description
    switch -- $type {
      s { lindex $description 1 }
      c - b { lrange $description 1 end }
      gs - gc - gb { lindex $description 0 }
    }
  }
  proc GenSlice {name parameter limits} { gate $name s [list $parameter $limits] }
  proc Gen2dGate {name type parameters points} { gate $name $type [list {*}$parameters $points] }
  proc CopyGate {old new parameters} {
    set item [GateDefinition $old]
    set type [lindex $item 2]
    if {$item eq ""} { error "there is no gate \"$old\"" }
    if {$type ni {s c b}} { error "only a gate of type s, c or b can be copied, and \"$old\" is of type $type" }
    if {[GateDefinition $new] ne ""} { error "there is a gate \"$new\" already" }
    set count [llength [GetParameterList $item]]
    if {[llength $parameters] != $count} { error "a copy of \"$old\" needs as many parameters as it has, $count" }
    if {$type eq "s"} { GenSlice $new [lindex $parameters 0] [GetPointList $item] } else { Gen2dGate $new $type $parameters [GetPointList $item] }
  }
}
)tcl";

}  // namespace muster::spectra
