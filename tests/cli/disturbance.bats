#!/usr/bin/env bats
# How much leap disturbs the machine that it measures, and what it says of that.
# shellcheck disable=SC2016,SC2154 # workloads expand their own variables; bats sets $stderr

load common

PACED=$LEAP_BUILD/tests/bench/paced_calipers
STORED=$ROOT/tests/pinned/runs

# watched COMMAND [OPTION]...: measures it, and keeps each of leap's threads as
# "NAME NS WAKE-UPS" in the files before and after.
watched() {
	leap acquire -o run "${@:2}" -- sh -c '
		threads() {
			for task in /proc/$(($(ps -o ppid= $PPID)))/task/*; do
				echo $(cat $task/comm) $(cut -d " " -f 1 $task/schedstat) \
					$(sed -n "s/^voluntary_ctxt_switches://p" $task/status)
			done
		}
		sleep 0.3; threads >before; eval "$0"; threads >after' "$1" 2>log
}

# grown COLUMN PATTERN: by how much, in the threads whose names match.
grown() {
	paste -d ' ' before after | awk -v at="$1" -v names="$2" '
		$1 ~ names { sum += $(at + 3) - $at } END { printf "%.0f\n", sum }'
}

# used RUN SECONDS USER_S LEAP_S...: makes "run" a copy of a stored run, with an
# iteration of that length for each LEAP_S. The workload's system time is 0.
used() {
	rm -rf run
	cp -r "$STORED/$1" run
	{ cat "$STORED/$1/run.json" 2>/dev/null || echo '{}'; } |
		jq --argjson s "$2" --argjson user "$3" '.machine.counter_hz = 1000 |
			.runs = [$ARGS.positional[] | {leap_cpu_s: ., user_s: $user, system_s: 0,
				start_ticks: "0", end_ticks: ($s * 1000 | tostring)}]' \
			--jsonargs "${@:4}" >run/run.json
}

note() {
	leap report run "$@" 2>&1 >/dev/null | sed -n "s/^leap: leap's CPU time is //p"
}

@test "with libleap, the marker's wake-ups serve the sampler and the main thread" {
	watched "$PACED 100 2" -d sim,rails=1
	marks=$(grown 3 '^leap-marker$')
	holds "$marks >= 20"
	holds "$(grown 3 '^leap-sampler$') < 5"
	# Polling the ring would take as many as the marks.
	holds "$(grown 3 '^leap$') < $marks / 2"
	holds "$(cells n tag=paced <run/summary.tsv) > 0"
	[ "$(cells flags tag=@capture <run/regions.tsv)" = ok ]
}

@test "a few calipers of libleap reach the control file while the workload runs" {
	for sync in daq none; do
		leap acquire -d sim,rails=1 --sync $sync -o $sync -- sh -c '"$0" tags early
			timeout 8 sh -c "until grep -q early $1/Energy_Caliper_Control_File; do sleep 0.05; done"' \
			"$LEAP_BUILD/tests/clients/client" $sync 2>log
	done
}

# bats test_tags=alone
@test "a ring that would fill between two writes is drained in time" {
	# 56 KiB hold 1,194 of these calipers, which is a third of a second.
	for sync in daq none; do
		leap acquire -d sim,rails=1 --sync $sync --caliper-buffer 0.06 -o $sync -- "$PACED" 3600 1.5 2>log
		[ "$(jq -r .lost_calipers $sync/run.json)" = 0 ]
	done
}

@test "calipers are still drained while the reader of -o - stands still" {
	# Three pipefuls of comments, which would block without a drain.
	leap acquire -d sim -o - -- sh -c 'sleep 1
		yes "# $(printf "%0999d" 0)" | head -n 3000 >"$LEAP_CONTROL"; touch written' 2>log |
		{ eventually test -e written && cat >stream; }
	leap import stream -o run
}

@test "run.json has leap's CPU time as the kernel counts it, without the simulator's" {
	watched "sleep 1" -d sim,rails=8 -r 100000
	ours=$(grown 2 '^leap(-marker|-sampler|-writer|-persist|-follower)?$')
	simulator=$(grown 2 '^leap-sim$')
	during=$(jq '.runs[0].leap_cpu_s * 1e9' run/run.json)
	holds "$during >= $ours && $during < $ours + $simulator"
	jq -e '.leap_cpu_s > .runs[0].leap_cpu_s' run/run.json
	has "$(<log)" "leap: leap's CPU time is "
}

@test "a run without a workload has the total, and no note" {
	run -0 leap acquire -d sim,rails=1 --duration 0.3 -o run
	jq -e '.leap_cpu_s > 0' run/run.json
	[ -z "$(note)" ]
}

@test "reports tell of it only above 1 %, and standard output stays as it is" {
	used wire-noisy 10 5 0.05 0.05
	[ -z "$(note)" ]
	leap report run >quiet 2>/dev/null
	used wire-noisy 10 5 0.05 0.0501
	has "$(note)" "1.1 % of the workload's (100 ms against 10"
	[ "$(note --brief)" = "1.1 % of the workload's; sample from another host" ]
	leap report run 2>/dev/null | cmp - quiet
	[ -z "$(note --format tsv)" ]
	leap plot run -o page.html 2>log
	grep -q "s CPU time is 1.1 % of the workload" page.html
}

@test "warm-ups and iterations without the figure do not count" {
	used wire-noisy 10 1 9 null 0.25
	jq '.runs[0].warmup = true' run/run.json >info && mv info run/run.json
	has "$(note)" "25 % of the workload's"
	used wire-noisy 10 1 null '"much"' -1
	[ -z "$(note)" ]
	used wire-noisy 10 0 1
	[ -z "$(note)" ]
}

@test "a heavy command does not hide a light one" {
	used wire-noisy 10 0.1 0.01 0.01 0.03
	jq '.runs[].command = "light" | .runs[1] += {command: "heavy", user_s: 10}' run/run.json >info
	mv info run/run.json
	has "$(note)" '20 % of that of "light" (40'
	has "$(note --brief)" "20 % of one command's; "
}

@test "the remedy suits the run, in one row of a terminal" {
	used wire-noisy 0.002 0.001 0.0005
	[ "$(note --brief)" = "50 % of the workload's; give it more work" ]
	used wire-noisy 100 0.001 0.15
	[ "$(note --brief)" = "150 times the workload's; it waits, so add --idle" ]
	used host-clock 10 1 0.02
	[ "$(note --brief)" = "2.0 % of the workload's; lower the rate with -r" ]
	used wire-noisy 10 1 1.99
	[ "$(leap report run --brief 2>&1 | grep 'CPU time' | wc -L)" -le 80 ]
}

@test "a resumed study counts the iterations of all its sessions" {
	leap bench -d sim,rails=1 --runs 2 --idle 0 -o run true : 2>log
	leap bench --resume run --runs 3 2>log
	for file in $(find run -name run.json | sort); do
		jq --argjson s $((++sessions * 3)) '.runs[] += {user_s: 10, system_s: 0, leap_cpu_s: $s}' "$file" >info
		mv info "$file"
	done
	# Each command has two iterations of 3 s and one of 6 s, beside 30 s.
	has "$(note)" "40 % of that of "
}
