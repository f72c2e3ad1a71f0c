#!/usr/bin/env bats
# --pool, and the sessions of a resumed study, on made-up studies whose truth is known.
# bats file_tags=slow
# shellcheck disable=SC2016,SC2154 # messages hold backquotes; bats sets $stderr

load common

X='{"name": "x", "seconds": 0.05, "watts": 3, "work": 5, "metrics": {"size": 7}}'
Y='{"name": "y", "seconds": 0.06, "watts": 3, "work": 5}'
Z='{"name": "z", "seconds": 0.04, "watts": 3, "work": 5}'

# study RUN SEED [OPTION]...: five rounds of x and y. The truth goes to RUN.tsv.
study() {
	"$ROOT/tests/models/made_up_study.py" "$1" --seed "$2" --runs 5 --commands "[$X, $Y]" "${@:3}" \
		>"${1//\//-}.tsv"
}

# true_mean COMMAND IDLE_W FILE...: of the energy, less IDLE_W for its time.
true_mean() {
	awk -F '\t' -v command="$1" -v idle="$2" '$1 == command { sum += $4 - idle * $3; n++ }
		END { printf "%.9g\n", sum / n }' "${@:3}"
}

edit_info() {
	jq "$2" "$1/run.json" >edited.json
	mv edited.json "$1/run.json"
}

@test "pooled runs give the mean of all their iterations, and leave their own tables alone" {
	study a 1
	study b 2
	run --separate-stderr -0 leap report a b --pool --summary --format tsv
	[[ $stderr != *differ:* ]]
	[ "$(cells n command=x tag=@command <<<"$output")" = 10 ]
	[ "$(cells run command=x tag=@command <<<"$output")" = a+b ]
	near "$(cells mean_j command=x tag=@command <<<"$output")" "$(true_mean x 0 a.tsv b.tsv)" 1e-6
	[ "$(leap report a b --pool --format tsv | cells iteration command=y tag=job | xargs)" = "$(seq 10 | xargs)" ]
	[ ! -e a/summary.tsv ]
	has "$(leap report a b --pool --summary)" "# It pools 2 sessions"
}

@test "commands are paired within rounds, so a machine's gain cancels, and the difference is told" {
	study a 1
	study b 2 --gain 1.5 --host other
	run --separate-stderr -0 leap compare a b --pool --format tsv
	has "$stderr" 'hostname is "made-up" for a, "other" for b'
	has "$stderr" "the sessions differ"
	[ "$(cells n_a tag=@command <<<"$output")" = 10 ]
	[ "$(cells verdict tag=@command <<<"$output")" = more ]
	holds "$(cells ratio_low tag=@command <<<"$output") > 1.1"
	holds "$(cells ratio_high tag=@command <<<"$output") < 1.3"
}

@test "each fact that differs is told once, be it of the machine or an option" {
	study a 1
	study b 2 --host second
	study c 3 --host third
	edit_info a '.arguments = ["--runs=5", "--prepare=sync", "--", "x", "y"] | .machine.kernel = "6.1"'
	edit_info b '.arguments = ["--runs=9", "--prepare=sync", "--", "x", "y"] | .machine.kernel = "6.1"'
	edit_info c '.arguments = ["--runs=5", "--", "x", "y"] | .machine.kernel = "6.8"'
	run --separate-stderr -0 leap report a b c --pool --summary
	[ "$(grep -c hostname <<<"$stderr")" = 1 ]
	has "$stderr" 'kernel is "6.1" for a, "6.8" for c'
	has "$stderr" 'the options differ: --prepare is "sync" for a, absent for c'
	[[ $stderr != *--runs* ]]
}

@test "a step between sessions is not taken for a warm-up or for heat" {
	study a 1
	study b 2 --gain 1.5
	run --separate-stderr -0 leap report a b --pool --summary
	has "$stderr" "the sessions differ"
	[[ $stderr != *warm-up* && $stderr != *heat* ]]
}

@test "each session's net energy is above its own baseline" {
	study a 1 --idle-w 1
	study b 2 --idle-w 9
	local net_j
	net_j=$(awk "BEGIN { print ($(true_mean x 1 a.tsv) + $(true_mean x 9 b.tsv)) / 2 }")
	near "$(leap report a b --pool --summary --format tsv | cells net_j command=x tag=@command)" "$net_j" 1e-4
	near "$(leap report a b --pool --format tsv | cells net_j command=x tag=@command iteration=6)" \
		"$(awk -F '\t' '$1 == "x" && $2 == 1 { print $4 - 9 * $3 }' b.tsv)" 1e-4
}

@test "a run without calipers is a session to compare and to the methods alike, since it closes no study" {
	for run in 2 9; do
		printf 'time (s),P (W)\n0,1\n1,%s\n9,1\n' $run >table.csv
		leap import table.csv --kind hold -o $run
	done
	printf ', %s\n' '@idle, 0.1s, 0.9s' 'a, 2s, 3s' 'b, 4s, 5s' >2/Energy_Caliper_Control_File
	has "$(leap report 2 9 --pool --methods)" "2 sessions"
	run -2 leap compare 2 9 --pool --tags a,b --of net
	has "$output" "9: has no idle baseline"
}

@test "a round that lacks a command is in no pair" {
	study a 1
	study b 2 --commands "[$X, $Z]"
	run --separate-stderr -0 leap compare a b --pool --format tsv
	has "$stderr" "some of the pooled runs lack some commands"
	[ "$(cells n_a tag=@command <<<"$output" | xargs)" = "5 5" ]
	near "$(cells mean_a_j tag=@command command_b=z <<<"$output")" "$(true_mean x 0 b.tsv)" 1e-6
}

@test "runs of one unnumbered iteration each keep their own metric" {
	for size in 1 3; do
		echo $size >size
		leap acquire -d sim -o "run$size" --metric size='cat size' -- sleep 0.02 2>/dev/null
	done
	[ "$(leap report run1 run3 --pool --format tsv | cells metric_size tag=@command rail=total | xargs)" = "1 3" ]
	[ "$(leap report run1 run3 --pool --summary --format tsv | cells metric_size tag=@command rail=total)" = 2 ]
}

@test "runs that are not of one study, and a run given twice, are refused" {
	study a 1
	cp -r a copy
	run -2 leap report a copy --pool
	has "$output" "copy: is the same measurement as a"
	study b 2 --commands "[$Z]"
	run -2 leap report a b --pool
	has "$output" "b: has no command in common with a"
	study c 3
	edit_info c '.scripts[1] = "y --fast"'
	run -2 leap compare a c --pool
	has "$output" '"y" is `y --fast` there and `y` in a'
	study d 4
	edit_info d '.metrics.size = "du -k"'
	run -2 leap report a d --pool
	has "$output" 'd: the metric size is `du -k` there'
	leap acquire -d sim,unpaced --duration 1 -o simulated
	run -2 leap report a simulated --pool
	has "$output" "simulated: is simulated and a is not"
	run -2 leap report a missing --pool
	has "$output" "missing: cannot open"
	run -2 leap report a c --pool -e a/Energy_Caliper_Control_File
	has "$output" "cannot go with --pool"
}

@test "a later session replaces the rounds from its first on, in the tables and in run.json's facts" {
	study a 1
	study a/session-2 2 --first 4 --runs 6
	study a/session-3 3 --first 4 --runs 8
	edit_info a '(.runs[] | select(.iteration > 3) | .exit_status) = 130'
	{ awk -F '\t' '$2 < 4' a.tsv && cat a-session-3.tsv; } >truth.tsv
	run --separate-stderr -0 leap report a --format tsv
	[ -z "$stderr" ]
	[ "$(cells iteration command=x tag=job <<<"$output" | xargs)" = "$(seq 8 | xargs)" ]
	near "$(cells mean_j command=x tag=@command <a/summary.tsv)" "$(true_mean x 0 truth.tsv)" 1e-6
	echo '{"budgets": [{"tag": "@command", "max_j": 1, "max_rss_mib": 4}]}' >budget.json
	run -0 leap check a --budget budget.json
	has "$output" "n = 8"
	study b 4
	[ "$(leap report a b --pool --summary --format tsv | cells n command=y tag=job)" = 13 ]
}

@test "whatever shows one capture says that the study has more, and keeps the study's tables" {
	study a 1
	study a/session-2 2 --first 6 --runs 8
	leap report a >/dev/null
	cp a/summary.tsv whole.tsv
	run --separate-stderr -0 leap export a --format csv
	has "$stderr" "a: is a study of 2 sessions, and this is of the first alone"
	run --separate-stderr -0 leap report a -e a/Energy_Caliper_Control_File --summary --format tsv
	has "$stderr" "this is of the first alone"
	[ "$(cells n command=x tag=job <<<"$output")" = 5 ]
	cmp a/summary.tsv whole.tsv
}

@test "a last session without samples is left out, but one that others build on is not" {
	study a 1
	study a/session-2 2 --first 6 --runs 8
	rm a/session-2/capture.leap
	run --separate-stderr -0 leap report a --summary --format tsv
	has "$stderr" "the study's last session is left out"
	[ "$(cells n command=x tag=job <<<"$output")" = 5 ]
	study a/session-3 3 --first 9 --runs 10
	run -2 leap report a --summary
	has "$output" "a/session-2: not a run"
}

@test "the manual's job array runs under GNU parallel, and its tasks pool" {
	sed -n '/^    #!\/bin\/sh/,/^$/s/^    //p' "$ROOT/docs/resuming.md" >task.sh
	seq 20000 >data
	HOME=$PWD timeout 200 parallel --will-cite --jobs 1 'SLURM_ARRAY_TASK_ID={} sh task.sh' ::: 1 2 3 2
	leap report study/* --summary --pool --format tsv >summary.tsv
	[ "$(cells n tag=@command rail=total <summary.tsv | xargs)" = "15 15 15" ]
	[ "$(leap compare study/* --pool --format tsv | cells n_b rail=total | xargs)" = "15 15" ]
}
