# shellcheck shell=bash
# What the benchmark's jobs share.
set -eu -o pipefail

# versus WHAT PEER UNIT GOAL OURS THEIRS: the goal is a limit on the ratio, or -.
versus() {
	awk -v what="$1" -v peer="$2" -v unit="$3" -v goal="$4" -v ours="$5" -v theirs="$6" 'BEGIN {
		printf "%-44s %9.4g %-4s %-34s %9.4g %-4s ratio %.3g", what, ours, unit, peer, theirs, unit, ours / theirs
		print goal == "-" ? "" : ", goal " goal (ours / theirs <= goal ? "" : ": MISSED") }'
}

# figure WHAT UNIT GOAL VALUE: the goal is a limit on the value, or -.
figure() {
	awk -v what="$1" -v unit="$2" -v goal="$3" -v value="$4" 'BEGIN {
		printf "%-44s %9.4g %-4s", what, value, unit
		print goal == "-" ? "" : " goal " goal (value + 0 <= goal + 0 ? "" : ": MISSED") }'
}

# medians_s RUNS COMMAND...: of each shell command's wall time, a line each.
# They take turns, so that a noisy spell falls on all alike. $PREPARE runs
# before each.
medians_s() {
	local runs=$1 round
	shift
	for round in $(seq 0 "$runs"); do
		hyperfine --runs 1 --prepare "${PREPARE:-true}" --export-json round.json "$@" >/dev/null 2>&1
		# The first round warms the cache.
		[ "$round" = 0 ] || jq -c '[.results[].median]' round.json
	done | jq -s -r 'transpose[] | sort | .[length / 2 | floor]'
}

# median FILE COLUMN
median() {
	cut -d ' ' -f "$2" "$1" | sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

# peak_mib COMMAND: the most resident memory of any process of a shell command.
peak_mib() {
	sh -c "${PREPARE:-true}"
	/usr/bin/time -o peak -f %M sh -c "$1" >/dev/null 2>&1
	awk '{ print $1 / 1024 }' peak
}

# usage PID: seconds since boot, ns on a core, wake-ups and resident KiB, of
# every thread of the process and its children but the virtual board's.
# shellcheck disable=SC2016 # awk's own variables
usage() {
	local pid task
	for pid in "$1" $(pgrep -P "$1"); do
		for task in /proc/"$pid"/task/*; do
			[ "$(<"$task/comm")" = leap-sim ] || echo "$task/schedstat" "$task/status"
		done
	done | xargs awk -v main="/proc/$1/task/$1/status" '
		FILENAME ~ /schedstat/ { ns += $1 }
		/^voluntary_ctxt_switches/ { wakes += $2 }
		/^VmRSS/ && FILENAME == main { kib = $2 }
		FILENAME == "/proc/uptime" { now = $1 }
		END { printf "%s %.0f %d %d\n", now, ns, wakes, kib }' /proc/uptime
}

# steady SECONDS COMMAND...: runs it, and prints for that long, from 2 s in, its
# % of a core, wake-ups a second, MiB, and KiB of growth.
steady() {
	local seconds=$1
	shift
	"$@" >log 2>&1 </dev/null &
	sleep 2
	{ usage $! && sleep "$seconds" && usage $!; } >readings
	# sigrok-cli 0.7.2 can crash as it ends, which is after the readings.
	wait $! 2>/dev/null || [ "$1" = sigrok ] || { cat log >&2 && return 1; }
	xargs <readings | awk '{ s = $5 - $1; print ($6 - $2) / s / 1e7, ($7 - $3) / s, $8 / 1024, $8 - $4 }'
}

# scans RUN: how many it holds.
scans() {
	leap verify "$1" | sed -n 's/.*: intact: .* blocks, \([0-9]*\) scans.*/\1/p'
}
