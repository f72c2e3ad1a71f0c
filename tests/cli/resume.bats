#!/usr/bin/env bats
# leap bench --resume, on the virtual board. A command stops the study itself at a chosen
# round, so that no test depends on the machine's speed.
# shellcheck disable=SC2016,SC2154 # the commands expand their own variables; bats sets $stderr

load common
load resume

edit_info() {
	jq "$2" "$1/run.json" >edited.json
	mv edited.json "$1/run.json"
}

@test "after Ctrl-C a study goes on in the seed's order, and overwrites nothing" {
	study=("${SIM[@]}" --seed 7 --runs 5 --warmup 1 --scan 'x=a,b,c' --name '{x}'
		--setup 'echo setup >>hooks' --cleanup 'echo cleanup >>hooks')
	run -143 leap bench -o run "${study[@]}" "$NOTE; $(stop TERM 3)"
	has "$output" "To go on: leap bench --resume run"
	[ "$(jq -c '[.runs[] | select(.interrupted) | .iteration]' run/run.json)" = '[3]' ]
	[ ! -e run/journal.jsonl ]
	cksum run/{capture.leap,run.json,Energy_Caliper_Control_File} >sums
	mv log first

	run -0 leap bench --resume run
	has "$output" "resuming run at round 3 of 5"
	has "$output" "--setup='echo setup >>hooks'"
	[[ $output != *"To go on"* && $output != *"machines differ"* ]]
	has_rounds run 5 a b c
	[ "$(cells n command=a tag=@command <run/summary.tsv)" = 5 ]
	cksum run/{capture.leap,run.json,Energy_Caliper_Control_File} | cmp - sums
	[ "$(xargs <hooks)" = "setup setup cleanup" ]
	[ "$(jq -c '[.first_iteration, ([.runs[] | select(.warmup)] | length)]' run/session-2/run.json)" = '[3,3]' ]
	run -0 leap verify run
	has "$output" "run/session-2: intact"

	mv log second
	leap bench -o whole "${study[@]}" "$NOTE" 2>/dev/null
	[ "$(grep '^[12] ' first && grep '^[345] ' second)" = "$(grep '^[1-5] ' log)" ]
}

# bats test_tags=slow
@test "a finished study is left alone, a larger --runs extends it, and a smaller one does not shorten it" {
	run -143 leap bench "${SIM[@]}" -o run --runs 4 --scan 'x=a,b' --name '{x}' "$NOTE; $(stop TERM 2); $(stop TERM 6)"
	# The part of round 2 must not count.
	run -0 leap bench --resume run --runs 1
	has "$output" "session 2 closes it"
	has_rounds run 1 a b
	leap bench --resume run --runs 2
	has_rounds run 2 a b
	leap bench --resume run
	has_rounds run 4 a b
	rm log
	run -0 leap bench --resume run
	has "$output" "run is finished, with 4 rounds"
	has "$output" "paired test"
	[ ! -e log ]
	[ ! -e run/session-5 ]
	run -143 leap bench --resume run --runs 7
	leap bench --resume run
	has_rounds run 7 a b
}

# bats test_tags=slow
# bats test_tags=slow
@test "calipers that are added to an earlier session count, unless its round was repeated" {
	work='start=$(getticks); sleep 0.2; control_append $start $(getticks) own'
	run -143 leap bench -d sim,rails=1,watts=2 -r 1000 -o run --runs 3 --scan x=a,b --name '{x}' "$work; $(stop TERM 3)"
	starts=$(leap report run --format tsv 2>/dev/null | cells start_s tag=@command)
	run -0 leap bench --resume run
	[[ $output != *"left out"* ]]
	awk '{ printf "x, added, %.6fs, %.6fs\n", $1 + 0.05, $1 + 0.15 }' <<<"$starts" >>run/Energy_Caliper_Control_File
	run -0 --separate-stderr leap report run --format tsv
	[ "$(cells iteration tag=added <<<"$output" | xargs)" = "1 1 2 2" ]
	near "$(cells energy_j tag=added command=a iteration=2 <<<"$output")" "2 * 0.1" 0.002
	[ "$(cells iteration tag=own <<<"$output" | xargs)" = "1 1 2 2 3 3" ]
	has "$stderr" "Control_File:$(wc -l <run/Energy_Caliper_Control_File): this caliper is not within the rounds"
	has "$stderr" "(1 left out)"
}

# bats test_tags=slow
@test "calipers that find saves count in a study that was extended" {
	leap bench "${SIM[@]}" -o run --runs 2 'sleep 0.2' 'sleep 0.21'
	leap bench --resume run --runs 3
	cells start_s tag=@command <run/regions.tsv | head -n 4 |
		awk '{ printf "[%.6f] on\n[%.6f] off\n", $1 + 0.05, $1 + 0.15 }' >log
	leap find run --log log --between 'lit=on,off' --offset 0 --save
	run -0 --separate-stderr leap report run --format tsv
	[ "$(cells iteration tag=lit <<<"$output" | xargs)" = "1 1 2 2" ]
	[[ $stderr != *"left out"* ]]
	# The round without such calipers is no zero in their mean.
	near "$(cells mean_s tag=lit <run/summary.tsv | head -n 1)" 0.1 0.001
}

@test "a command that failed by itself is done, and one whose metric was interrupted is not" {
	run -3 leap bench "${SIM[@]}" -o run --runs 2 --metric "m=$(stop TERM 2); echo 5" 'exit 3' true
	run -3 leap bench --resume run
	has "$output" "at round 2 of 2"
	[ "$(leap report run --format tsv | cells metric_m tag=@command command=true | xargs)" = "5 5" ]
	run -0 leap bench --resume run
	has "$output" "is finished"
}

# bats test_tags=slow
@test "the last rounds that a copy lost are repeated, and an earlier one is only warned of" {
	leap bench "${SIM[@]}" -o run --runs 4 true :
	sed -i '7,$d' run/Energy_Caliper_Control_File
	run -0 leap bench --resume run
	has "$output" "at round 4 of 4"
	has_rounds run 4 true :
	leap compare run
	sed -i 3d run/Energy_Caliper_Control_File
	run -0 leap bench --resume run
	has "$output" "1 of its first 4 rounds are not whole"
	has "$output" "is finished"
}

# bats test_tags=slow
@test "a streamed study can be resumed once it is imported" {
	leap bench "${SIM[@]}" -o - --runs 1 true : | leap import - -o run
	leap bench --resume run --runs 2
	has_rounds run 2 true :
}

# bats test_tags=slow
@test "other commands, scans, hooks, devices, rates and boards are refused, and leave no session" {
	echo '{"device": "sim", "rails": [{"name": "CPU", "shunt": {"channel": 0, "gain": 50, "ohms": 0.02},
		"supply": {"channel": 1, "gain": 0.25}}]}' >board.json
	study=(-b board.json -r 1000 --scan 'x=a,b' --name '{x}' --prepare true ': {x}')
	leap bench -o run --runs 1 "${study[@]}"
	while IFS='|' read -r message words; do
		eval "run -125 leap bench --resume run --runs 2 $words"
		has "$output" "$message"
		[ ! -e run/session-2 ]
	done <<-'END'
		the commands changed|': {x} {x}'
		the commands changed|': {x}' true
		`--scan=x=a,c` is given where the study has `--scan=x=a,b`|--scan x=a,c
		the options changed|--prep false
		`--setup=true` is given where the study has nothing|--setup true
		the options changed|-d sim,watts=3
		rate_hz is 1000 for the study, 2000 for this session|-r 2000
		-o can name no other|-o -
	END
	sed -i s/0.02/0.03/ board.json
	run -125 leap bench --resume run --runs 2
	has "$output" "ohms is 0.02 for the study, 0.03 for this session"
	sed -i 's/0.03/ 0.020/' board.json
	cp run/run.json intact.json
	edit_info run '.arguments[-1] = "touch {x}"'
	run -125 leap bench --resume run --runs 2
	has "$output" 'do not give its "scripts"'
	[ ! -e a ]
	cp intact.json run/run.json

	edit_info run '.machine.hostname = "elsewhere"'
	run -0 leap bench -o run/ --resume run --runs 2 --label new "${study[@]}"
	has "$output" 'hostname is "elsewhere" for the study'
	has "$output" 'is now "new"'
	has_rounds run 2 a b
}

@test "what is no study is refused, with the reason" {
	run -125 leap bench --resume absent
	has "$output" "absent: holds no study"
	run -125 leap bench --resume "$ROOT/tests/data/version-1"
	has "$output" "was not made by \`leap bench\`"
	mkdir run
	while IFS='|' read -r message info; do
		echo "$info" >run/run.json
		run -125 leap bench --resume run
		has "$output" "$message"
	done <<-'END'
		cannot be read as JSON|{"commands": [
		does not record its options and hooks|{"commands": ["a", "b"]}
		is a later session|{"first_iteration": 3}
		are not as leap wrote them|{"arguments": ["--runs=2", "true", "true"]}
		--remote cannot be resumed|{"arguments": ["--remote=board.invalid", "--", "a", "b"]}
	END
}

# bats test_tags=slow
@test "a study that is running cannot be resumed, and one line both starts and resumes it" {
	study=("${SIM[@]}" --resume run --scan 'x=a,b' --name '{x}'
		'leap bench --resume run 2>>said; echo $? >>statuses')
	run -0 leap bench --runs 1 "${study[@]}"
	has "$output" "one is started"
	leap bench --runs 2 "${study[@]}"
	[ "$(xargs <statuses)" = "125 125 125 125" ]
	[ "$(grep -c 'another leap is still running this study' said)" = 4 ]
	has_rounds run 2 a b
}

# bats test_tags=slow
@test "a moved study goes on in its own directory, with the same bytes, and records no environment" {
	home=$'caf\xe9 one'
	mkdir "$home" other
	(cd "$home" && TOKEN=hunter2 leap bench "${SIM[@]}" -o ../run --runs 1 --scan 'x=a,b' --name '{x}' $'echo {x} >>\xff')
	run -1 grep -r hunter2 run
	mv run other/moved
	cd other
	leap bench --resume moved --runs 2
	[ "$(wc -l <"../$home/"$'\xff')" = 4 ]
	mv "../$home" ../renamed
	leap bench --resume moved
	run -125 leap bench --resume moved --runs 3
	has "$output" "which cannot be entered"
	run -0 leap bench --resume moved --runs 3 $'echo {x} >>\xff'
	has "$output" "and goes on here"
	[ "$(wc -l <$'\xff')" = 2 ]
	has_rounds moved 3 a b
}

# bats test_tags=slow
@test "nothing in another user's study is executed unless it is typed again" {
	[ "$(id -u)" = 0 ] || skip "needs root"
	leap bench "${SIM[@]}" -o run --runs 1 --setup 'touch ran' true :
	rm ran
	chown 65534 run/run.json
	run -125 leap bench --resume run --runs 2
	has "$output" "belongs to another user"
	run -125 leap bench "${SIM[@]}" --resume run --runs 2 true :
	[ ! -e ran ]
	leap bench "${SIM[@]}" --resume run --runs 2 --setup 'touch ran' true :
	has_rounds run 2 true :
}

# bats test_tags=slow
@test "--runs auto goes on, and judges the whole study" {
	# No interval is ever within this precision, so only --max-runs ends the study.
	run -143 leap bench "${SIM[@]}" -o run --runs auto --precision 1e-6 --max-runs 12 \
		--scan 'x=a,b' --name '{x}' "$(stop TERM 9)"
	has "$output" "To go on"
	run -0 leap bench --resume run
	has "$output" "at round 9,"
	has_rounds run 12 a b
	run -0 leap bench --resume run
	has "$output" "raise --max-runs"
	has "$output" "is finished"
	leap bench --resume run --max-runs 13
	has_rounds run 13 a b
}
