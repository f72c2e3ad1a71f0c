#!/usr/bin/env bats
# Repeated runs, the idle baseline, leap bench, and what the summary adds.
# shellcheck disable=SC2016,SC2154 # workloads expand their own variables; bats sets $stderr

load common
load import

teardown() {
	tmux -S socket kill-server 2>/dev/null || true
}

acquire() {
	leap acquire -d sim,rails=1,watts=2 -o run "$@"
}

# steady RUN: 100 s at 1 W, so that a caliper's seconds are its joules.
steady() {
	yes 1 | head -n 10001 >watts.csv
	echo '{"rate_hz": 100, "rails": [{"name": "CPU", "power": {"channel": 0}}]}' >board.json
	import_table watts.csv -b board.json -o "$1" 2>/dev/null
}

# calipers JOULES...
calipers() {
	printf '%s\n' "$@" | awk '{ printf "x, x, %ds, %.4fs, work=4\n", 3 * NR, 3 * NR + $1 }'
}

@test "hooks, warm-ups and runs come in order, and calipers know their iteration" {
	acquire --runs 3 --warmup 1 --cooldown 0.05 --setup 'echo setup >>log; sleep 100 & echo $! >pid' \
		--prepare 'echo prepare >>log' --cleanup 'kill -0 $(cat pid) && echo cleanup >>log' -- \
		sh -c 'echo run >>log; for i in 1 2; do leap caliper nap -- sleep 0.01; done'
	[ "$(xargs <log)" = "setup prepare run prepare run prepare run prepare run cleanup" ]
	run ! kill -0 "$(<pid)"
	[ "$(cells iteration tag=nap <run/regions.tsv | xargs)" = "NA NA 1 1 2 2 3 3" ]
	[ "$(cells flags tag=nap <run/regions.tsv | grep -c warmup)" = 2 ]
	[ "$(cells n tag=nap <run/summary.tsv) $(cells unit tag=nap <run/summary.tsv)" = "3 iteration" ]
	near "$(cells mean_j tag=nap <run/summary.tsv)" "$(cells energy_j tag=nap flags=ok <run/regions.tsv | awk '{ j += $1 } END { print j / 3 }')" 1e-6
	[ "$(jq -c '[.runs[] | [.iteration, .warmup]]' run/run.json)" = "[[null,true],[1,false],[2,false],[3,false]]" ]
	[ "$(jq -c '[(.runs[1].written_bytes | type), .instrument.board.rails[0].shunt.ohms]' run/run.json)" = '["number",0.02]' ]
}

@test "fault 31: a failed run keeps its row, and stays out of the statistics" {
	run -7 acquire --runs 5 -- sh -c 'echo >>count; [ $(wc -l <count) != 3 ] || exit 7; sleep 0.05'
	has "$(cells flags tag=@command iteration=3 <run/regions.tsv)" failed
	[ "$(cells n tag=@command <run/summary.tsv)" = 4 ]
	holds "$(cells mean_j tag=@command <run/summary.tsv) > 0.099"
}

@test "a failed hook ends the run, and a signal ends the repeats" {
	run -125 acquire --runs 3 --prepare false -- touch ran
	has "$output" 'the hook `false` ended with status 1'
	[ ! -e ran ]
	run -143 acquire --runs 100 -- sh -c 'trap "exit 0" TERM; kill -TERM $(ps -o ppid= -p $PPID); sleep 100 & wait'
	[ "$(jq '.runs | length' run/run.json)" = 1 ]
	# It exited with 0, but did only part of its work.
	has "$(cells flags tag=@command <run/regions.tsv)" failed
}

@test "no budget passes on runs that a failed hook ended" {
	echo '{"budgets": [{"tag": "@command", "max_j": 1000}]}' >budget.json
	acquire --runs 3 --cleanup true -- sleep 0.05
	run -0 leap check run --budget budget.json --allow-simulated
	rm -r run
	run -125 acquire --runs 3 --cleanup 'exit 3' -- sleep 0.05
	run -2 leap check run --budget budget.json --allow-simulated
	has "$output" 'the hook `exit 3` failed'
}

@test "--runs auto makes ten, and more until it is precise or capped" {
	acquire --runs auto --precision 90% -- sleep 0.05
	holds "$(cells n tag=@command <run/summary.tsv) >= 10"
	holds "$(cells ci_high_j tag=@command <run/summary.tsv) <= 1.9 * $(cells mean_j tag=@command <run/summary.tsv)"
	rm -r run
	run -0 acquire --runs auto --precision 0.001 --max-runs 23 -- sleep 0.01
	has "$output" "stops at 23 runs"
	[ "$(cells n tag=@command <run/summary.tsv)" = 23 ]
}

@test "an option that has no effect is accepted, with a warning" {
	run -0 acquire --precision 1 --max-runs 20 --seed 1 -- true
	has "$output" "--precision has no effect"
	has "$output" "--max-runs has no effect"
	has "$output" "--seed has no effect"
	rm -r run
	run -0 acquire --precision 0.1 --runs 3 -- sh -c 'echo >>count; sleep 0.$(wc -l <count)'
	has "$output" "+-0.1 % needs n ="
	[[ $output != *"no effect"* ]]
}

@test "a terminal shows the progress and the time left" {
	tmux -S socket -f /dev/null new-session -d -x 100 -y 60 'leap acquire -d sim,rails=1 --runs 4 -o run --full -- true; sleep 60'
	shown() { tmux -S socket capture-pane -p | grep -q '^\[########## *\] run 3 of 4, [0-9]* s left'; }
	eventually shown
}

@test "--idle measures before and after, and a steady rail has no net energy" {
	acquire --idle 0.3 -- sleep 0.2
	[ "$(cells description tag=@idle <run/regions.tsv | xargs)" = "idle before idle after" ]
	near "$(cells net_j tag=@command <run/regions.tsv)" 0 "$(cells net_err_j tag=@command <run/regions.tsv)"
}

@test "net energy has the baseline's doubt, and idle levels that differ are called out" {
	awk 'BEGIN { for (i = 0; i <= 1000; i++) print i < 300 ? 1 : i < 700 ? 5 : 1.2 }' >watts.csv
	echo '{"rate_hz": 100, "rails": [{"name": "CPU", "power": {"channel": 0}}]}' >board.json
	import_table watts.csv -b board.json -o run
	printf ', @idle, 0s, 2s\n, x, 4s, 5s\n, x, 5s, 6s\n, @idle, 8s, 10s\n' >control
	run -0 --separate-stderr leap report run -e control --summary --format tsv
	has "$stderr" "idle was 1 W before and 1.2 W after"
	near "$(cells net_j tag=x <<<"$output")" 3.9 1e-9
	near "$(cells net_ci_high_j tag=x <<<"$output")" 4 1e-9
}

# bats test_tags=r
@test "the summary gives joules a unit of work, the delay product and the runs needed" {
	steady run
	calipers 1 1.2 0.8 1.1 >control
	leap report run -e control --summary --precision 5 --format tsv >summary.tsv
	Rscript - <<-'END'
		s <- subset(read.delim("summary.tsv"), tag == "x"); j <- c(1, 1.2, 0.8, 1.1); n <- 2:999
		needed <- n[qt(0.975, n - 1) * sd(j) / sqrt(n) <= 0.05 * mean(j)][1]
		stopifnot(all.equal(c(s$j_per_work, s$edp_js, s$runs_needed), c(mean(j) / 4, mean(j^2), needed)))
		stopifnot(is.na(subset(read.delim("summary.tsv"), tag == "@capture")$ci_low_j))
	END
}

@test "a warm-up, a trend and an outlier each get their remedy, and plain noise none" {
	steady run
	advice() {
		calipers "$@" >control
		{ leap report run -e control --summary >/dev/null; } 2>&1
	}
	[ -z "$(advice 1.00 1.02 0.99 1.01 0.98 1.00 1.03 0.99 1.01 0.98)" ]
	has "$(advice 1.9 1.4 0.99 1.01 0.98 1.00 1.03 0.99 1.01 0.98)" "give those calipers flags=warmup"
	awk '{ print $0 ", iteration=" NR }' control >iterations
	has "$(leap report run -e iterations --summary 2>&1)" "add 2 to --warmup"
	has "$(advice 1.00 1.02 1.01 1.04 1.03 1.06 1.05 1.08 1.07 1.10)" "add --cooldown"
	has "$(advice 1.00 1.02 0.99 1.01 0.98 1.00 1.90 0.99 1.01 0.98)" "1 of 10 are outliers"
}

@test "over many runs the report names the one where a tag stepped" {
	number=0
	for joules in 1.00 1.01 0.99 1.21 1.20 1.19; do
		number=$((number + 1))
		steady "run$number"
		calipers "$joules" >"run$number/Energy_Caliper_Control_File"
		jq ".started = \"2026-01-0${number}T00:00:00Z\"" "run$number/run.json" >info
		mv info "run$number/run.json"
	done
	has "$(leap report run6 run5 run1 run2 run4 run3 --summary)" "It stepped up by 20.0 % at run4"
	has "$(leap report run1 run2 run3 --summary)" "No step or trend"
}

@test "a tag that starts to run twice in each iteration has stepped" {
	for number in 1 2 3 4 5 6 7; do
		steady "run$number"
		for iteration in 1 2; do
			calipers "1.00$number" "1.00$number" | head -n $((number > 3 ? 2 : 1)) |
				sed "$((number < 7 ? 1 : 9)),\$s/\$/, iteration=$iteration/"
		done >"run$number/Energy_Caliper_Control_File"
	done
	run -0 leap report run[1-7] --summary
	# The mean of 1.001 to 1.003, and twice that of 1.004 to 1.006.
	has "$output" "It stepped up by 100.6 % at run4"
	[[ ${output#*Over time} != *run7* ]]
}

@test "totals of different rails make no step" {
	for number in 1 2 3 4 5 6; do
		jq -n --argjson n $((number > 3 ? 3 : 2)) \
			'{rate_hz: 100, rails: [range($n) | {name: "R\(.)", power: {channel: 0}}]}' >board.json
		yes 1 | head -n 1001 | import_table - -b board.json -o "run$number"
		calipers 0.05 >"run$number/Energy_Caliper_Control_File"
	done
	run -0 leap report run[1-6] --summary
	has "$output" "Over time: x on total = R0 + R1 (import)"
	has "$output" "run6  short"
	[[ $output != *stepped* ]]
}

@test "text that a spreadsheet would run stays text" {
	steady run
	printf '%s\n' '=1+1, -x, 0s, 1s' '@SUM(A1), +y, 0s, 1s' >control
	leap report run -e control --format tsv >table
	[ "$(cut -f 3,5 table | tail -n 3 | tr '\t\n' '  ')" = "'-x '=1+1 '+y '@SUM(A1) @capture whole capture " ]
}

@test "bench says that gzip -1 uses less than gzip -9, and a budget fails on the worse" {
	seq 1 400000 >data
	run -0 leap bench -d sim -o run --runs 6 'gzip -1 <data >/dev/null' 'gzip -9 <data >/dev/null'
	has "$output" "more energy"
	[ "$(leap compare run --format tsv | cells verdict tag=@command rail=total)" = more ]
	echo '{"budgets": [{"tag": "@command", "max_increase_pct": 5}]}' >budget.json
	run -1 leap check run --budget budget.json --allow-simulated
}

@test "bench interleaves in seeded random blocks, and scans a parameter" {
	for name in a b c; do
		seed=1
		[ $name != c ] || seed=2
		leap bench -d sim,rails=1 -o $name --seed $seed --runs 6 --scan n=1,2,3 "printf {n} >>$name.log" 2>/dev/null
	done
	cmp a.log b.log
	run ! cmp -s a.log c.log
	[ "$(fold -w 3 a.log | grep -c '^\(123\|132\|213\|231\|312\|321\)$')" = 6 ]
	[ "$(jq -c .commands a/run.json)" = '["printf 1 >>a.log","printf 2 >>a.log","printf 3 >>a.log"]' ]
	run -125 leap bench -d sim --scan n=1,2 true
	has "$output" "{n} is not in"
}
