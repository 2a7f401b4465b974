# Each command's results and refusals. Prints what is wrong, and then how many checks it made.
set checks 0
proc is {script expected} {
  incr ::checks
  if {[catch {uplevel #0 $script} got] || $got ne $expected} { puts "$script\n  gave $got\n  not  $expected" }
}
proc fails {script pattern} {
  incr ::checks
  if {![catch {uplevel #0 $script} got] || ![string match *$pattern* $got]} { puts "$script\n  gave $got\n  not the error $pattern" }
}
proc note {args} { lappend ::notes $args }
proc notes {script} { set ::notes {}; uplevel #0 $script; return $::notes }
proc analyse {} { clear -all; attach -file run.evt; start; vwait ::RunState }
proc total {name} { tcl::mathop::+ {*}[lmap cell [scontents $name] {lindex $cell end}] }

# Parameters and variables
is {parameter p 100 12 {0 1.5 MeV}} p
is {parameter -new q 101 cm; parameter r 102; parameter -list ?} {{p 100 12 {0 1.5 MeV}} {q 101 {} {{} {} cm}} {r 102 {} {{} {} {}}}}
fails {parameter p 103} already
fails {parameter s 100} already
is {parameter zero 0; list [lindex [parameter -list -id 0] 0 0] [lindex [parameter -list event.raw.00] 0 1] [parameter -delete zero]} {zero 11 {}}
fails {parameter s 103 32} {1 to 31}
is {parameter -delete -id 102; parameter -list r} {}
is {notes {parameter -trace note; parameter r 102; parameter -delete r; parameter -untrace note; parameter r 102}} {{add r} {delete r}}
is {treeparameter -create t 0 2*5 4 keV} t
fails {treeparameter -create t 0 1 1 x} already
is {treeparameter -list t} {{t 4 0 10 2.5 keV}}
is {list [treeparameter -check t] [treeparameter -setinc t* 0.5] [treeparameter -check t] [treeparameter -list t]} {0 {} 1 {{t 20 0 10 0.5 keV}}}
is {treeparameter -set t 8 1 5 0.5 m; treeparameter -uncheck t; list [treeparameter -check t] [treeparameter -list t]} {0 {{t 8 1 5 0.5 m}}}
fails {treeparameter -set t 8 1 5 0.6 m} width
fails {treeparameter -setlimits t 5 1} above
fails {treeparameter -setbins t 0} {from 1}
is {treeparameter -setbins nothing* 5; treeparameter -listnew} t
is {treevariable -set gain 1.23456789 mV; list $gain [treevariable -list gain]} {1.23456789 {{gain 1.23457 mV}}}
is {set gain 7; treevariable -list gain} {{gain 7 mV}}
fails {set gain seven} real
is {llength [notes {trace add variable gain write note; treevariable -set gain 2; treevariable -firetraces g*}]} 2
is {list [treevariable -check vars.w1] [treevariable -setchanged vars.w1] [treevariable -check vars.w1]} {0 {} 1}

# Spectra
is {spectrum {a b!} 1 p {{0 10 10}}} {a b!}
is {spectrum two 2d {p q} {2 {0 0 5}} byte; spectrum -list -showgate two} {{1 two 2 {p q} {{0.000000 3.000000 4} {0.000000 4.000000 5}} byte -TRUE-}}
is {spectrum own 1 p {{0 0 8}}; lindex [spectrum -list -id 2] 0 4} {{0.000000 4096.000000 8}}
is {spectrum cols gs {{p q} r} 3; lrange [lindex [spectrum -list cols] 0] 2 4} {gs {{p q} r} {{0.000000 7.000000 8}}}
is {spectrum mask b p {{0 15 16}}; lindex [spectrum -list mask] 0 4 0 2} 15
is {spectrum first 1 unheard 4; llength [treeparameter -list unheard]} 1
fails {spectrum two 1 p 4} already
fails {spectrum x 1 p {0 10 10}} {{{0 4096 1024}}}
fails {spectrum x 1 p {{5 1 10}}} {low one first}
fails {spectrum x 1 p 4 byte} {long or word}
fails {spectrum x 2 p {4 4}} {two parameters}
fails {spectrum x 7 p 4} {no spectrum type}
fails {spectrum x 2 {p q} {13 13}} {room for spectra}
fails {spectrum x 2 {p q} {30 30}} limit
fails {spectrum -delete first nope} {{nope {No such Spectrum}}}
is {notes {spectrum -trace add note; spectrum -trace delete note; spectrum x 1 p 4; spectrum -delete x}} {x x}
is {list [spectrum -trace add {}] [spectrum -trace delete {}]} {note note}
is {list [channel -set {a b!} 1+1 10] [channel -set {a b!} 4 30] [channel -set {a b!} 4 10] [scontents {a b!}]} {0 0 30 {{2 10} {4 10}}}
fails {channel -get {a b!} 10} {0 to 9}
fails {channel -set two {0 0} 128} {at most 127}
is {channel -set two {1 2} 3; channel -set two {2 2} 1; scontents -json two} {[{"x":1,"y":2,"v":3},{"x":2,"y":2,"v":1}]}
is {notes {sbind -trace note; unbind -trace note; sbind two own; sbind two; unbind two; sbind cols}} {{two 0} {own 1} {two 0} {cols 0}}
is {sbind -list} {{3 cols 0} {2 own 1}}
is {spectrum -delete own; sbind -list} {{3 cols 0}}
fails {spectrum big 2 {p q} {12 11}; sbind big} DisplayMegabytes
fails {clear two nope} {no spectrum}

# Gates, integrals and projections
is {gate cut s {p {4 2}}; gate box c {p q {{0.7 1} {1.2 1} {1.2 3} {0.7 3}}}; gate m am {p 037}; gate both * {cut m}} {}
is {gate -list -byid} {{cut 0 s {p {2.000000 4.000000}}} {box 1 c {{p q} {0.700000 1.000000} {1.200000 1.000000} {1.200000 3.000000} {0.700000 3.000000}}} {m 2 am {p 0X1F}} {both 3 * {cut m}}}
fails {gate cut - both} itself
fails {gate x * nope} {no gate}
fails {gate x c {p q {{0 0} {1 1}}}} three
is {notes {gate -trace change note; gate -trace delete {note no}; gate -delete m}} m
is {gate -list m} {{m 2 F {}}}
is {apply cut cols; applygate -list cols} {{cols {cut 0 s {p {2.000000 4.000000}}}}}
is {ungate cols; lindex [apply -list cols] 0 1 0} -Ungated-
is {gate {two words} T {}; apply {two words} cols; lindex [applygate -list cols] 0 1 0} {two words}
fails {apply {two wordz} cols} {no gate}
is {set y 4; apply {x {upvar y y; expr {$x * $y}}} 3} 12
is {gate g gs {{1 2} {p q}}; spectrum gam g1 {p q} 4; fold -apply g gam; fold -list} {{gam g}}
fails {fold -apply cut gam} {gs, gb or gc}
is {integrate {a b!} {2 4}} {3.0 20 2.354}
is {integrate {a b!} cut} {2.0 10 0.0}
fails {integrate {a b!} {6 9}} {no counts}
is {lrange [integrate two {{0 0} {1.5 0} {1.5 1.7} {0 1.7}}] 0 1} {{0.9375 1.6} 4}
is {lindex [integrate two box] 1} 3
is {project -snapshot two onto y; scontents onto} {{2 4}}
is {applygate cut two; project two live x box; list [scontents live] [lindex [spectrum -list -showgate live] 0 6]} {{{1 3}} __PROJECTIONGATE__box__AND__cut__}
fails {project two live x} already

# Files
is {swrite one.spec {a b!} two; sread one.spec} {a b!_0}
is {set fd [open one.spec]; while {![eof $fd]} {lappend read [sread $fd]}; close $fd; set read} {{a b!_1} two_0}
is {scontents two_0} [scontents two]
is {swrite -format json two.json two cols; sread -format json -nobind two.json} {two_1 cols_0}
is {list [scontents two_1] [lindex [spectrum -list cols_0] 0 3]} [list [scontents two] {{p q} r}]
is {swrite two.spec two; clear two; sread -replace -nosnapshot two.spec; list [total two] [lindex [applygate -list two] 0 1 0]} {4 cut}
fails {sread two.json} {-format json}
fails {swrite -format binary x two} {"binary" are not supported}
foreach {command name} {roottree roottree {attach -format nscl -null} nscl {attach -format jumbo -null} jumbo} {
  fails $command "$name*not supported"
}

# Runs
is {list $RunState $RunNumber $OnlineState [attach -list] [version]} {0 0 {>>> Unknown <<<} {Test Data Source} 7.0-001}
fails stop {Run is already halted}
fails {attach -file nowhere.evt} {cannot open}
is {attach -format ring -size 8192 -file run.evt} file:run.evt
is {spectrum sum 1 event.sum {{0 16384 4}}; start; set RunState} 1
fails start {Run is already active}
fails {attach -null} active
is {vwait RunState; list $RunState $RunNumber $OnlineState $BuffersAnalyzed $Statistics(EventsAccepted) [total sum]} {0 1 Halted 20971 20971 20971}
fails {set Statistics(EventsAccepted) 0} read-only
is {set DisplayMegabytes 20} 20
is {set vars.w1 0; set vars.w2 -1; analyse; specstats sum} {{name sum underflows 20971 overflows 0}}
is {clear -channels sum; lindex [specstats sum] 0 3} 20971
is {clear -stats sum; lindex [specstats sum] 0 3} 0
is {list $Statistics(RunsAnalyzed) $Statistics(EventsAnalyzed) $Statistics(EventsAnalyzedThisRun)} {2 41942 20971}
proc half {x {by 2}} { expr {$x / $by} }
set table(one) 1
is {pseudo made {event.sum p} {global table gain; if {$pisValid} return; expr {[half $gain] + $table(one) + $p}}} made_Procedure
is {pseudo next made {expr {$made + 2}}; spectrum next 1 next {{0 8 8}}; analyse; scontents next} {{3 20971}}
is {set gain 6; proc half x {set x}; analyse; specstats next} {{name next underflows 0 overflows 20971}}
proc tcl::mathfunc::square x { expr {$x * $x} }
namespace eval tools { proc two {} {return 2}; namespace export two; namespace ensemble create }
interp alias {} deux {} tools two
is {unset table; set table 0; pseudo made {} {expr {square([deux]) + $::table + [info exists ::read]}}; unset read; analyse; scontents next} {{6 20971}}
is {pseudo -delete made; pseudo -list} {{next made {expr {$made + 2}}}}
is {spectrum narrow 1 next {{0 8 1}} word; analyse; attach -file run.evt; start; vwait RunState; total narrow} 32767
is {gate low s {event.raw.00 {0 1000}}; spectrum raw 1 event.raw.01 12; applygate low raw; filter f low {event.raw.00 event.raw.01 p}} f
is {filter -file low.par f; filter -enable f; filter -list} {{f low low.par {event.raw.00 event.raw.01 p} enabled FRIBPipe}}
fails {filter -format f xdr} {while it is enabled}
fails {filter -format f root} {"root" are not supported}
is {analyse; set before [scontents raw]; filter -disable f; clear raw; attach -file low.par; start; vwait RunState; expr {[scontents raw] eq $before}} 1
is {expr {$BuffersAnalyzed - 20971 == [total raw] && [total raw] > 1000}} 1
fails {filter -enable f} {attached source}
is {expr {"q" in [parameter -neverset] && "event.raw.01" ni [parameter -neverset]}} 1

is {decoder -map caen 5 {x y}; decoder caen -source 2; decoder -list} {{caen 2 {}}}

# Pipelines
is {pman mk p; pman add p caen@2; pman add p caen@2; pman clone p q; pman rm q caen@2; pman ls-all ?} {{p {caen@2 caen@2}} {q caen@2}}
is {pman use q; list [pman current] [pman ls] [pman ls-evp]} {{q caen@2} {default p q} caen@2}
fails {pman mk p} already
fails {pman add p nope} {no event processor}
fails {pman rmevp caen@2} {in the pipeline}
is {evbunpack create u 100 d; evbunpack addprocessor u 1 p; evbunpack list} u
fails {evbunpack create u 100 d} already
fails {evbunpack addprocessor u 1 q} already
fails {pman add p u} itself
fails {pman add q u; evbunpack addprocessor u 2 q} itself
is {pman clear q; pman rmevp u; list [evbunpack list] [pman current]} {{} {q {}}}

# A contour goes with its own pair
is {gate cab c {a b {{0 0} {9 0} {0 9}}}; gate cdc c {d c {{0 0} {9 0} {0 9}}}; gate both + {cdc cab}} {}
is {spectrum mp 2dmproj {{a b c d} Y both} {{0 8 8}}; lindex [spectrum -list mp] 0 3} {{b d} y {cab cdc}}
is {spectrum m m2 {a b c d} {{0 8 8} {0 8 8}}; channel -set m {1 2} 5; channel -set m {7 7} 1; project m mx x both} {}
is {list [lrange [lindex [spectrum -list mx] 0] 2 3] [scontents mx]} {{2dmproj {{a c} x {cab cdc}}} {{1 5}}}

# The stock procedures
is {CopyGate cab copy {c d}; GetParameterList [GateDefinition copy]} {c d}
is {GetPointList [GateDefinition copy]} {{0.000000 0.000000} {9.000000 0.000000} {0.000000 9.000000}}
fails {CopyGate both other {c d}} {of type +}
fails {CopyGate cab other c} {as many parameters}
is {Speclist [spectrum -list mp]} [string map [list ID [format %-2s [lindex [spectrum -list mp] 0 0]]] \
{Name  Id  Type     Dtype  Parameters  Low       Hi        Chans
mp    ID  2dmproj  long   b           0.000000  8.000000  8
                          d
}]
is {string match "*\nraw\tlow\t*" [ApList]} 1
is {list [llength [split [ParList [parameter -list p]] \n]] [string match "*\nboth\t*" [GateList]]} {3 1}
proc definitions {} { list [lmap item [spectrum -list -showgate] {lrange $item 1 end}] [lmap item [gate -list] {lreplace $item 1 1}] }
is {spectrum {a $[b} 1 a 4; applygate both {a $[b}; set before [definitions]; saveall all.tcl; clean; spectrum -list} {}
is {loadall all.tcl; expr {[string map {-Ungated- -TRUE-} $before] eq [definitions]}} 1
is {proc clean {} {return own}; clean} own

puts "$checks checks"
