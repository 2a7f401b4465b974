# Sourced by each proof. They run in a scratch folder, on $MUSTER or else the release build.
# shellcheck shell=bash
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
muster=${MUSTER:-$root/build/release/muster}
all_jobs=(tweets friends sql spectra)

# Open MPI's settings: more ranks than cores, no binding, and no search for fast networks.
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1

say() { printf '  %s\n' "$*"; }

fail() {
  printf 'FAILED: %s\n' "$*" >&2
  exit 1
}

# Runs the proof again with a network, mounts, host name and processes of its own, which all go when it ends.
isolate() {
  if [[ -z ${MUSTER_ISOLATED:-} ]]; then
    local as_root=()
    ((EUID == 0)) || as_root=(--map-root-user)
    MUSTER_ISOLATED=1 exec unshare "${as_root[@]}" --net --mount --uts --ipc --pid --fork --kill-child --mount-proc "$0" "$@"
  fi
  mount -t tmpfs tmpfs /run
  mount -t tmpfs tmpfs /dev/shm
  ip link set lo up
}

# The scratch folder is on disk, and away from the checkout. With MUSTER_KEEP set it stays afterwards.
enter_scratch() {
  if ((EUID == 0)); then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
  scratch=$(mktemp -d -p "${TMPDIR:-/var/tmp}" muster-proof.XXXXXX)
  trap 'cd / && { [[ -n ${MUSTER_KEEP:-} ]] || rm -rf "$scratch"; }' EXIT
  cd "$scratch"
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
  "$@" >"$scratch/quietly.log" 2>&1 || { grep -Ev ' Passed +[0-9]|^ +Start +[0-9]' "$scratch/quietly.log" | tail -n 200 >&2; fail "$*"; }
}

# must_say FILE PATTERN
must_say() { grep -Eq -e "$2" "$1" || { cat "$1" >&2 && fail "expected to read: $2"; }; }

# wait_until SECONDS COMMAND...
wait_until() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "waited $1 s in vain for: ${*:2}"
    sleep 0.1
  done
}

# from_profile FILE EXPRESSION: a Python expression of the profile, which is `p`.
from_profile() { python3 -c 'import json, sys; p = json.load(open(sys.argv[1])); print(eval(sys.argv[2]))' "$@"; }

# Writes four pieces of each kind of input under in/, and what each job makes of them on one thread to expected/JOB.
make_inputs() {
  mkdir -p in/{tweets,graph,meters}
  for piece in 1 2 3 4; do
    "$muster" gen tweets --quiet --seed $piece --size 3M --authors 500 --out in/tweets/$piece.json
    "$muster" gen graph --quiet --seed $piece --users 1500 --out in/graph/$piece.txt
    "$muster" gen meters --quiet --seed $piece --size 1M --out in/meters/$piece.csv
  done
  mv in/tweets/1.places.json in/places.json
  rm in/tweets/*.places.json
  "$muster" gen events --quiet --size 4M --out in/run.evt
  for job in "${all_jobs[@]}"; do run_job "$job" "expected/$job" "$muster" -- --threads 1; done
}

# A job of several seconds, on long.csv, and its answer in long.expected.
long_job=(sql "SELECT region, count(*), max(sha256(sha256(sha256(md5(subscriber || period))))) FROM 'long.csv' GROUP BY 1"
  --checkpoint-every 0.1 --split-size 256K --threads 1)
make_long_job() {
  "$muster" gen meters --quiet --size 200M --out long.csv
  "$muster" "${long_job[@]:0:2}" --quiet >long.expected
}

# newest_checkpoint FOLDER: its number, or 0.
newest_checkpoint() { { echo 0 && find "$1" -name '*.manifest' -printf '%f\n' 2>/dev/null; } | tr -dc '0-9\n' | sort -n | tail -n 1; }

# has_saved_since FOLDER NUMBER
has_saved_since() { (($(newest_checkpoint "$1") > $2)); }

# run_job JOB FOLDER COMMAND... [-- OPTION...]: runs a job on in/ with COMMAND for the program, and FOLDER for its results.
run_job() {
  local job=$1 out=$2 command=() words
  shift 2
  while (($# > 0)) && [[ $1 != -- ]]; do command+=("$1") && shift; done
  case $job in
    tweets) words=(in/tweets --places in/places.json --out "$out") ;;
    friends) words=(in/graph --out "$out/mutual.txt") ;;
    sql) words=("SELECT subscriber, region, count(*), avg(index / 7), max(period) FROM 'in/meters' GROUP BY ALL ORDER BY 4, 1"
      --out "$out/answer.csv") ;;
    spectra) words=(in/run.tcl --no-rc --batch --source in/run.evt --out "$out/all.spec") ;;
  esac
  mkdir -p "$out"
  timeout 300 "${command[@]}" "$job" "${words[@]}" --quiet "${@:2}" >"$out/stdout" </dev/null
}

# same_bytes WHERE COMMAND... [-- OPTION...]: every job gives what make_inputs got.
same_bytes() {
  for job in "${all_jobs[@]}"; do
    rm -rf got
    run_job "$job" got "${@:2}" || fail "$job $1"
    diff -r -q "expected/$job" got || fail "$job gives other bytes $1"
  done
  say "${all_jobs[*]}: the same bytes $1"
}

# python_works WHERE PYTHON...: the package's queries on JSON and Parquet give what the program's do. After make_inputs.
python_works() {
  local query="SELECT data.author_id, count(*) AS n FROM 'in/tweets' WHERE data.lang = \$1 GROUP BY 1 ORDER BY n DESC"
  "$muster" sql "$query" --param 1=en --quiet >by-program.csv
  rm -f by-package.*
  "${@:2}" -c 'import muster, sys
muster.sql(sys.argv[1], ["en"]).write("by-package.parquet")
muster.sql("FROM ?", ["by-package.parquet"]).write("by-package.csv")' "$query" </dev/null
  cmp by-program.csv by-package.csv || fail "the Python package $1"
  say "Python: the same rows $1"
}

# build FOLDER CMAKE_OPTION...: the whole project, in build/FOLDER.
build() {
  quietly cmake -S "$root" --preset release -B "$root/build/$1" -DMUSTER_WERROR=ON "${@:2}"
  quietly cmake --build "$root/build/$1" --parallel "$("$root/scripts/build-jobs")"
}

# run_tests FOLDER CTEST_OPTION...
run_tests() {
  quietly ctest --test-dir "$root/build/$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
  say "$1: $(grep 'tests passed' "$scratch/quietly.log")"
}

# user_project_works PROGRAM CMAKE_OPTION...: a program and a plugin of a user's own build, and run. After make_inputs.
user_project_works() {
  cp -r "$root/tests/system/user_project" .
  cp "$root"/examples/{word_count.cc,plugin/telescope.{cc,tcl}} user_project
  quietly cmake -G Ninja -S user_project -B user_build "${@:2}"
  quietly cmake --build user_build --parallel "$("$root/scripts/build-jobs")"
  printf 'b a\nb\n' >words.txt
  [[ $(mpirun -n 2 user_build/word_count words.txt --quiet) == $'a 1\nb 2' ]] || fail "the user's program miscounts"
  "$1" spectra in/run.tcl user_project/telescope.tcl --plugin user_build/libtelescope.so --source in/run.evt \
    --batch --no-rc --quiet --out plugin.spec
  [[ $(grep -F -A 3 '("event.interval")' plugin.spec | tail -n 1) =~ ^\(0\)\ [1-9] ]] || fail "the user's plugin fills nothing"
}

# copy_checkout FOLDER: a git repository of the files as they are now, committed or not.
copy_checkout() {
  mkdir -p "$1"
  git -C "$root" ls-files -z --cached --others --exclude-standard | tar -C "$root" --null --ignore-failed-read -T - -c | tar -C "$1" -x
  git -C "$1" init --quiet --initial-branch main
  git -C "$1" add --all
  git -C "$1" -c user.name=proof -c user.email=proof@localhost commit --quiet --message "A copy"
}

# commands_under HEADING FILE: the code blocks of one section of a page, but for those that name a language.
commands_under() {
  awk -v heading="$1" '/^```/ { code = !code; shell = $0 == "```"; next } !code && /^#/ { here = $0 == heading } here && code && shell' "$2"
}
