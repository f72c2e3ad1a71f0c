#!/usr/bin/env bats
# A study's parameters, metrics and time limit. test_design.c has the syntax.
# shellcheck disable=SC2016,SC2154 # workloads expand their own variables; bats sets $stderr

load common
load manual

bench() {
	leap bench -d sim,rails=1 -o run "$@"
}

# of_runs FILTER: its results for the iterations in run.json, sorted, on one line.
of_runs() {
	jq -c "[.runs[] | $1] | sort" run/run.json
}

# has_ended FILE: whether each process that it lists has.
has_ended() {
	[ -s "$1" ] && ! ps -p "$(paste -sd , "$1")" >/dev/null
}

@test "a study executes each combination, and keeps its parameters and metrics" {
	bench --runs 2 --warmup 1 --scan a=2..3 --scan 'b=10,20' --exclude a=3,b=10 --name fixed --name '{a} by {b}' \
		--setup 'echo "setup ${LEAP_ITERATION-unset}" >>log' --prepare 'echo $LEAP_ITERATION >prepared' \
		--metric 'product=printf " %s\r\n" "$(cat out)"' --metric 'round=echo $LEAP_ITERATION$(cat prepared)' \
		'echo 0 >out' 'echo $(({a} * {b} + LEAP_ITERATION)) >out'
	[ "$(jq -c .commands run/run.json)" = '["fixed","2 by 10","2 by 20","3 by 20"]' ]
	[ "$(jq -c .parameters run/run.json)" = '[{},{"a":"2","b":"10"},{"a":"2","b":"20"},{"a":"3","b":"20"}]' ]
	[ "$(of_runs .metrics.product)" = '[0,0,0,20,21,22,40,41,42,60,61,62]' ]
	[ "$(of_runs 'select(.command == "3 by 20") | [.iteration, .metrics.product, .metrics.round]')" = \
		'[[null,60,0],[1,61,11],[2,62,22]]' ]
	[ "$(cat log)" = "setup unset" ]
	[ "$(cells n tag=@command command=fixed <run/summary.tsv)" = 2 ]
}

@test "a product that is too large, and a bad time limit, are refused before anything runs" {
	run -125 bench --setup 'touch ran' --scan a=1..1000 --scan b=1..1000 'touch ran {a} {b}'
	has "$output" "1000000 commands, and a bench has 10000 at most"
	run -125 bench --setup 'exit 1' --scan a=1..1000 --runs 200 ': {a}'
	has "$output" "up to 200000 iterations"
	run -125 leap acquire -d sim -o run --runs auto --max-runs 200000 --metric 'one=echo 1' -- touch ran
	has "$output" "give a lower --max-runs"
	run -125 bench --setup 'exit 1' --scan a=1..1000 --runs 100 --counters ': {a}'
	has "$output" "up to 100000 iterations"
	run -125 bench --timeout 5min 'touch ran' true
	has "$output" "such as 90 or 500ms"
	run -125 leap acquire -d sim -o run --name x -- touch ran
	has "$output" '--name is for `leap bench`'
	[ ! -e ran ]
	[ ! -e run ]
}

# bats test_tags=slow
@test "a metric that gives no number is null, with one warning, and the study goes on" {
	run -0 --separate-stderr bench --runs 2 --setup 'sleep 600 >/dev/null 2>&1 3>&- & echo $! >daemon' \
		--metric 'fails=echo 1; exit 3' --metric 'words=printf "\033[31m12 kB"' --metric 'endless=yes 1' \
		--metric 'reads=cat' --metric 'leaves=sleep 600 & echo $! >>left; echo 5' \
		--metric 'sometimes=[ $LEAP_ITERATION = 1 ] || echo 7' \
		'kill -0 $(cat daemon)' '[ ! -e left ] || ! kill -0 $(tail -n 1 left) 2>/dev/null' <<<9
	[ -z "$output" ]
	[ "$(of_runs '[.metrics[]]' | jq -c unique)" = '[[null,null,null,null,5,null],[null,null,null,null,5,7]]' ]
	[ "$(grep -c 'warning: metric' <<<"$stderr")" = 5 ]
	has "$stderr" "failed with status 3"
	has "$stderr" '[31m12 kB", and not one number'
	has "$stderr" "printed 1024 bytes or more"
	has "$stderr" "printed nothing"
	[[ $stderr != *$'\033'* ]]
}

# bats test_tags=slow
@test "a metric is outside the measured time" {
	leap acquire -d sim,rails=1 -o run --runs 2 --metric 'ticks=getticks' -- true --me
	jq -e '.runs | [.[0].end_ticks, .[0].metrics.ticks, .[1].start_ticks, .[1].end_ticks, .[1].metrics.ticks] |
		map(tonumber) | . == sort' run/run.json
}

# bats test_tags=slow
@test "a time limit ends the command and its descendants, and the iteration does not count" {
	# One command leaves politely with status 0, and the other will not leave.
	run -124 bench --runs 2 --timeout 4000ms --name polite --name stubborn \
		'[ $LEAP_ITERATION = 2 ] || { trap "exit 0" TERM; setsid sleep 600 & echo $! >>pids; wait; }' \
		'[ $LEAP_ITERATION = 2 ] || { trap "" TERM; sleep 600 & echo $! >>pids; wait; }'
	has "$output" "timed out after 4 s"
	has "$output" "2 of 4 iterations timed out"
	has_ended pids
	[ "$(of_runs '[.iteration, .timed_out, .exit_status]' | jq -c unique)" = '[[1,true,124],[2,false,0]]' ]
	[ "$(cells flags tag=@command iteration=1 <run/regions.tsv | grep -c failed)" = 2 ]
	holds "$(cells duration_s tag=@command iteration=1 command=polite <run/regions.tsv) > 3"
	[ "$(cells n tag=@command <run/summary.tsv | paste -sd ' ')" = "1 1" ]
	[ "$(cells flags tag=@command <run/summary.tsv | grep -c timed-out)" = 2 ]
}

# b seems to use half of a's energy, but only since its slowest iteration is left out.
# bats test_tags=slow
@test "a mean that lacks an iteration which timed out is flagged, and bears no verdict" {
	"$ROOT/tests/models/made_up_study.py" run --commands \
		'[{"name": "a", "seconds": 0.4, "watts": 4}, {"name": "b", "seconds": 0.2, "watts": 4}]' >truth
	sed -i '/iteration=3, command="b"/ s/$/, flags=failed/' run/Energy_Caliper_Control_File
	jq '(.runs[] | select(.command == "b" and .iteration == 3)).timed_out = true' run/run.json >info
	mv info run/run.json
	leap report run --summary --format tsv >summary 2>said
	has "$(cat said)" "@command of b in run: 1 of its iterations timed out"
	[ "$(cells n tag=@command command=b <summary)" = 9 ]
	has "$(cells flags tag=@command command=b <summary)" timed-out
	[ "$(grep -c timed-out summary)" = 1 ]
	for of in energy time; do
		leap compare run --of $of --format tsv >compared
		[ "$(cells reason tag=@command <compared) $(cells ratio_low tag=@command <compared)" = "timed-out NA" ]
	done
	has "$(leap report run --summary --format latex 2>said)" timed-out
	leap plot run --x time --y energy -o figure.svg
	has "$(cat figure.svg)" "Flagged timed-out"
}

# bats test_tags=slow
@test "a metric that hangs is ended, and what it had printed is not kept" {
	run leap acquire -d sim,rails=1 -o run --timeout 3 --metric 'hangs=echo 1; sleep 600 & echo $! >pids; wait' -- true
	has "$output" "metric hangs is NA"
	has "$output" "timed out after 3 s"
	[ "$(of_runs .metrics.hangs)" = '[null]' ]
	has_ended pids
}

# bats test_tags=slow
@test "an interrupted metric is null, and its iteration is marked" {
	leap bench -d sim,rails=1 -o run --metric 'cut=trap "exit 0" TERM; printf 12; touch begun; while :; do sleep 0.1; done' \
		true : 2>said 3>&- &
	eventually test -e begun
	kill $!
	wait $! || [ $? = 143 ]
	[ "$(of_runs '[.metrics.cut, .interrupted]')" = '[[null,true]]' ]
}

# bats test_tags=slow
@test "a large study does not warn of each command" {
	run -0 bench --runs 1 --scan n=1..30 'sleep 600 & echo ", only{n}, $(getticks), $(getticks)" >>$LEAP_CONTROL'
	[ "$(grep -c 'left processes' <<<"$output")" = 21 ]
	[ "$(grep -c 'is not compared' <<<"$output")" = 20 ]
	has "$output" "more is left out of the comparison"
}

# The reader takes 4,000,000 values. The hook ends each run before it begins.
# bats test_tags=slow
@test "the size that a study is allowed fits its run.json" {
	for option in --quiet --counters; do
		leap acquire -d sim,rails=1 -o "one$option" $option --metric 'one=echo 1' -- true &>said
		values=$(jq '[.runs[0] | paths] | length + 1' "one$option/run.json")
		run -125 bench $option --metric 'one=echo 1' --setup 'exit 1' --runs $((4000000 / values / 2 + 1)) true :
		has "$output" "give a lower --runs"
	done
	run -125 bench --setup 'exit 1' --runs 200000 --scan a=1,2 ': {a}'
	has "$output" "run.json may be too large"
	has "$output" "ended with status 1"
}

# bats test_tags=slow
@test "leap-mark takes a study, and older abbreviations keep their meaning" {
	leap-mark --bench -o run --met 1000 --runs 1 --scan n=1..2 --metric 'twice=echo $((2 * {n}))' --ti 60 ': {n}'
	[ "$(jq -c '[.parameters, .metrics]' run/run.json)" = '[[{"n":"1"},{"n":"2"}],{"twice":"echo $((2 * {n}))"}]' ]
	[ "$(of_runs .metrics.twice)" = '[2,4]' ]
	run -125 leap-mark --met 0.001 -- true
	has "$output" "--meter-rate is in samples"
	run -2 leap profile run --t 0x
	has "$output" "--top takes"
}

# ASan keeps freed memory, and the tag leaves this test out of its build.
# bats test_tags=profile
@test "the size of a study does not count in a command's peak memory" {
	for count in 2 10000; do
		leap-mark --bench -o $count --meter-rate 1000 --scan a=1..$count --metric 'a=echo {a}' \
			--prepare "! [ -e $count.once ] && : >$count.once" ': {a}' || [ $? = 125 ]
	done
	# In the heap, those commands would take 7 MiB and more.
	holds "$(jq '.runs[0].max_rss_kib' 10000/run.json) < $(jq '.runs[0].max_rss_kib' 2/run.json) + 3000"
}

# bats test_tags=profile
@test "the compression study of the manual gives its ratios, its table and its figure" {
	ln -s "$ROOT/workloads" .
	mkdir scratch
	TMPDIR=$PWD/scratch follow docs/studies.md
	[ -z "$(ls scratch)" ]
	ln -s compressors run
	[ "$(jq -c '[.parameters[] | select(.tool == "gzip") | .threads], (.commands | length)' run/run.json | paste -sd ' ')" = \
		'["1","1"] 10' ]
	[ "$(of_runs '.exit_status == 0 and .metrics.ratio > 1.5' | jq -c '[unique, length]')" = '[[true],40]' ]
	# xz is known to compress text better than gzip at its fastest.
	holds "$(of_runs 'select(.command == "xz -6 T2") | .metrics.ratio' | jq min) > \
		$(of_runs 'select(.command == "gzip -1 T1") | .metrics.ratio' | jq max)"
	[ "$(grep -cE '^(gzip|xz|zstd) -[16] T[12] &' table.tex)" = 10 ]
	has "$(cat table.tex)" "& ratio"
	has "$(cat table.tex)" simulated
	xmllint --noout pareto.svg
	for word in ratio xz simulated; do
		has "$(cat pareto.svg)" $word
	done
}
