# Each detector has a gain of its own.
for {set i 0} {$i < 8} {incr i} {
  set gamma.slope.$i [expr {50.0 / (96 + $i)}]
  lappend gammas gamma.energy.$i
}
spectrum gammas g1 $gammas {{0 2048 2048}}
spectrum interval 1 event.interval {{0 20000 200}}
