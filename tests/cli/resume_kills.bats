#!/usr/bin/env bats
# leap bench --resume after SIGKILL and power cuts, on the virtual board.
# bats file_tags=slow
# shellcheck disable=SC2016 # the commands expand their own variables

load common
load resume

# resume_damaged INDEX ROUND: after that one of $damages, a copy of ../run goes on at that round.
resume_damaged() {
	cp -r ../run copy
	(cd copy && eval "${damages[$1]}")
	leap bench --resume copy >said 2>&1
	grep -q "at round $2 of 5" said
	has_rounds copy 5 a b
	[ "$(leap report copy --format tsv | cells metric_round tag=@command command=b | xargs)" = "1 2 3 4 5" ]
	leap compare copy >>said 2>&1
	leap verify copy >verified || [ $? = 1 ]
}

@test "a killed study keeps its facts, and survives the files that a power cut leaves" {
	run -137 leap bench "${SIM[@]}" -o run --runs 5 --scan 'x=a,b' --name '{x}' \
		--metric 'round=echo $LEAP_ITERATION' --prepare "$(kill_when_stored 4)" true
	flock run/Energy_Caliper_Control_File true
	[ "$(leap report run --format tsv | cells metric_round tag=@command command=a | xargs)" = "1 2 3" ]
	# The record after the header is the second to have a marker.
	header_bytes=$(($(LC_ALL=C grep -abo leaprec run/capture.leap | sed -n '2s/:.*//p') - 1))
	control=Energy_Caliper_Control_File
	damages=(
		true
		'truncate -s -9 journal.jsonl; truncate -s +4096 journal.jsonl'
		"truncate -s -3 $control"
		"sed -i '4,\$d' $control; truncate -s +4096 $control"
		"rm journal.jsonl; truncate -s -30 $control"
		'truncate -s 100 capture.leap'
		"truncate -s $header_bytes capture.leap"
		"rm capture.leap journal.jsonl $control"
	)
	together resume_damaged '0 4' '1 3' '2 3' '3 2' '4 1' '5 1' '6 1' '7 1'
	grep 'copy: ended before it had a capture' tmp.*/verified
	sed -i '3s/{/x/' run/journal.jsonl
	run -0 leap report run
	has "$output" "journal.jsonl:3: is damaged"
}

@test "a study that was killed after its last round is closed, and its cleanup runs" {
	run -137 leap bench "${SIM[@]}" -o run --runs 3 --idle 0.15 --scan 'x=a,b' --name '{x}' \
		--cleanup "LEAP_ITERATION=9; $(kill_when_stored 9); touch clean" "$NOTE; sleep 0.03"
	rm log
	run -0 leap bench --resume run
	has "$output" "run is finished, with 3 rounds"
	[ -e clean ]
	[ ! -e log ]
	has_rounds run 3 a b
	echo '{"budgets": [{"tag": "@command", "max_s": 1e6}]}' >budget.json
	leap check run --budget budget.json --allow-simulated
	# The closing session has no baseline, and needs none.
	run -0 leap compare run --of net
	[[ $(leap report run --methods) != *sessions* ]]
}

@test "a killed session leaves no earlier tables, and once resumed is not taken for damage" {
	leap bench "${SIM[@]}" -o run --runs 1 --idle 0.15 --scan 'x=a,b' --name '{x}' \
		--prepare "$(kill_when_stored 4)" "$(stop KILL 2)"
	[ -e run/summary.tsv ]
	run -137 leap bench --resume run --runs 4
	[ ! -e run/summary.tsv ]
	[ ! -e run/regions.tsv ]
	run -137 leap bench --resume run
	run -0 leap report run
	has "$output" "run/session-3/capture.leap: cut short"
	run -1 leap verify run
	run -0 leap bench --resume run
	[[ $output != *"cut short"* ]]
	has "$output" "run/session-3: was stopped before its second idle baseline"
	has_rounds run 4 a b
	# That session may have been killed within its header.
	rm -f run/session-2/capture.leap
	run -0 leap verify run
	has "$output" "run/session-3: was stopped abruptly and resumed; no round is lost"
	truncate -s 100 run/session-3/capture.leap
	run -1 leap verify run
}

# survive NUMBER SIGNAL:MILLISECONDS...: stops a study so long after each start, and then finishes it.
# Whenever the signals arrive, the result must be the same.
survive() {
	local study=("${SIM[@]}" --seed "$1" --runs 6 --warmup 1 --idle 0.15 --scan 'x=a,b,c' --name '{x}'
		--setup 'sleep 0.1' --cleanup 'sleep 0.4' --metric 'round=sleep 0.01; echo $LEAP_ITERATION' 'sleep 0.04')
	local stop ms
	for stop in "${@:2}"; do
		ms=${stop#*:}
		timeout -s "${stop%:*}" "$((ms / 1000)).$(printf %03d $((ms % 1000)))" \
			leap bench --resume run "${study[@]}" >>said 2>&1 || true
		# timeout kills itself too, and so does not wait for leap.
		[ ! -e run ] || flock run true
		find run \( -name capture.leap -o -name run.json \) -exec cksum {} + >>sums 2>/dev/null || true
	done
	if [ -e run ]; then
		leap bench --resume run >>said 2>&1
	else
		leap bench --resume run "${study[@]}" >>said 2>&1
	fi
	has_rounds run 6 a b c
	[ "$(awk 'NR == 1 || !/warmup/' run/regions.tsv | cells metric_round tag=@command | sort -n | uniq -c | xargs)" = \
		"3 1 3 2 3 3 3 4 3 5 3 6" ]
	[ "$(find run \( -name capture.leap -o -name run.json \) -exec cksum {} + | grep -cvxFf - sums)" = 0 ]
	leap compare run >>said 2>&1
	leap check run --budget ../budget.json --allow-simulated >>said 2>&1
}

@test "a study that is killed at any of 20 random moments has each iteration once" {
	echo '{"budgets": [{"tag": "@command", "max_s": 1e6}]}' >budget.json
	# An undisturbed study takes about 2.3 s. The first moments come before it has a capture.
	mapfile -t cases < <(python3 -c '
import os, random
random.seed(int(os.environ.get("LEAP_RESUME_SEED", 17)))
for n in range(20):
    stops = [1 + int(2400 * ((n + random.random()) / 20) ** 1.3)] + [random.randint(1, 1500)] * (n % 3 == 1)
    print(n, *(random.choice(["KILL", "KILL", "INT"]) + f":{ms}" for ms in stops))')
	[ "${#cases[@]}" = 20 ]
	together survive "${cases[@]:0:10}"
	together survive "${cases[@]:10}"
}
