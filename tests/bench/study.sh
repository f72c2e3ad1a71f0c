# shellcheck shell=bash
# A study of 1,000 commands with 10 iterations each, beside hyperfine.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

ITERATIONS=10000

# wall_s COMMAND...: the time of one execution.
wall_s() {
	/usr/bin/time -o wall -f %e "$@" >log 2>&1 || { cat log >&2 && return 1; }
	cat wall
}

# each_ms ALL_S COMMANDS_S: what is left for each iteration, without the commands.
each_ms() {
	awk "BEGIN { print 1000 * ($1 - $2) / $ITERATIONS }"
}

# This is all of it, from the start to the printed report.
leap_s=$(wall_s leap bench -d sim -o run --runs 10 --scan a=1..40 --scan b=1..25 ': {a} {b}')
[ "$(jq '.runs | length' run/run.json)" = $ITERATIONS ]
commands_s=$(jq '([.runs[] | (.end_ticks | tonumber) - (.start_ticks | tonumber)] | add) / .machine.counter_hz' run/run.json)

# With a shell of its own choice, hyperfine would subtract that shell's time.
hyperfine_s=$(wall_s hyperfine --shell none --runs 10 --style none -L a "$(seq -s , 40)" -L b "$(seq -s , 25)" \
	"sh -c ': {a} {b}'")

versus "1,000 commands of 10 iterations" hyperfine s - "$leap_s" "$hyperfine_s"
figure "  leap's own time for each iteration" ms 5 "$(each_ms "$leap_s" "$commands_s")"
figure "  the same, with the commands' own time" ms - "$(each_ms "$leap_s" 0)"

medians_s 3 'leap report run' 'leap report run --summary' 'leap compare run' >medians
read -r report_s summary_s compare_s < <(paste -s medians)
figure "  its report" s 2 "$report_s"
figure "  its summary" s 2 "$summary_s"
figure "  its comparison" s 2 "$compare_s"
