#!/usr/bin/env bats
# The short texts of compare, check, battery, profile, history and rounds.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load import

CONTROL=Energy_Caliper_Control_File

# A run in which each second has its own watts on X and Y, given as "X,Y".
steps() {
	local run=$1
	shift
	printf '%s\n' "$@" | awk 'BEGIN { print "x,y" } { for (i = 0; i < 100; i++) print }' >watts.csv
	echo '{"rails": [{"name": "X", "power": {"channel": 0}},
		{"name": "Y", "power": {"channel": 1}}]}' >board.json
	import_table watts.csv -b board.json -r 100 -o "$run" 2>/dev/null >&2
}

# calipers RUN TAG...: the middle half of each second gets the next tag.
calipers() {
	printf '%s\n' "${@:2}" | awk '{ printf ", %s, %d.25s, %d.75s\n", $0, NR - 1, NR - 1 }' >"$1/$CONTROL"
}

# Tag a takes 10, 11 and 9 J in all, and b takes 15, 14 and 16 J. The standard
# error of each mean is 1/sqrt(3) J. On Y, b takes a quarter of a's 2 J.
two_tags() {
	steps run 16,4 29,1 17.9,4.1 27.1,0.9 14.1,3.9 30.9,1.1
	calipers run a b a b a b
}

# Runs leap, whose lines must fit 80 columns and end in no blank. $flat is one line.
brief() {
	run --separate-stderr leap "$@" --brief
	[ "$(LC_ALL=C.UTF-8 wc -L <<<"$output")" -le 80 ]
	[[ $output != *$' \n'* ]]
	flat=$(tr -s ' \n' ' ' <<<"$output")
	answer=$(grep -v '^#\|^$\|^Run ' <<<"$output" | head -n 1)
}

@test "one comparison is a rounded sentence, and names a rail that goes the other way" {
	two_tags
	brief compare run --tags a,b
	# Fieller's interval, with t = 2.776 for 4 degrees of freedom: 1.241 to 1.838.
	has "$answer" '"b" uses 50 % more energy than "a" in total'
	has "$flat" '(95 % interval: 24 % more to 84 % more).'
	# t = 4.303 for 2 degrees of freedom gives 2.48 J.
	has "$flat" '"a": 10.0 ± 2.5 J (n = 3) "b": 15.0 ± 2.5 J (n = 3)'
	has "$flat" 'But on Y, "b" uses less; see --rail Y.'
	[[ $flat != *"on X"* ]]
	brief compare run --tags a,b --rail Y
	has "$answer" '"b" uses 75.0 % less energy than "a" on Y'
	has "$flat" 'But on total, "b" uses more'
}

@test "a terminal gets the short text, and a pipe or --full the whole one" {
	two_tags
	terminal() { script -qec "leap compare run --tags a,b $* 2>/dev/null" /dev/null </dev/null | tr -d '\r'; }
	leap compare run --tags a,b >piped
	has "$(cat piped)" '10.000000    15.000000   1.5000'
	diff <(terminal) <(leap compare run --tags a,b --brief)
	diff <(terminal --full) piped
	diff <(leap compare run --tags a,b --format tsv --brief) <(leap compare run --tags a,b --format tsv)
}

@test "an interval that excludes no change by a hair reads so, also in a paper" {
	# B - A is 2.2677 J, and t * sqrt(2/3) is 2.2670 J.
	steps run 20,0 24.5354,0 22,0 22.5354,0 18,0 26.5354,0
	calipers run a b a b a b
	brief compare run --tags a,b --rail X
	[[ $flat =~ interval:\ 0\.00[1-9]\ %\ more\ to ]]
	run -0 leap compare run --tags a,b --rail X --format markdown
	[[ $output =~ \[1\.0000[1-9],\  ]]
}

@test "several comparisons are a table, with each reason and all that is left out" {
	python3 "$BATS_TEST_DIRNAME/../models/made_up_study.py" run --runs 6 --commands '[
		{"name": "old", "seconds": 0.1, "watts": 1},
		{"name": "same", "seconds": 0.1, "watts": 1, "fails": [2]},
		{"name": "asleep", "seconds": 0.1, "watts": -0.83}]' >/dev/null
	brief compare run --of net
	has "$answer" 'Energy above idle of each command (B) against "old" (A'
	grep -E '^same .* % \(-[0-9.]+ to \+[0-9.]+\) +undecided: ' <<<"$output"
	has "$flat" '"same" has 1 left out (failed).'
	reason=$(leap compare run --of net --format tsv | cells advice command_b=same)
	has "$flat" "$reason"
	# Its ratio is -0.83, but nothing is 183 % less.
	grep -E '^asleep +[0-9.]+ mJ +-8[0-9.]+ mJ +less *$' <<<"$output"
}

@test "a mean of the paired rounds alone has their interval" {
	python3 "$BATS_TEST_DIRNAME/../models/made_up_study.py" run --noise 0.1 --commands '[
		{"name": "a", "seconds": 0.1, "watts": 3, "fails": [1, 2, 3, 4, 5, 6, 7]},
		{"name": "b", "seconds": 0.2, "watts": 3}]' >truth
	brief compare run
	[[ $flat =~ \"b\":\ ([0-9.]+)\ ±\ ([0-9.]+)\ J\ \(n\ =\ 3\) ]]
	shown=("${BASH_REMATCH[@]}")
	read -r mean half < <(awk '$1 == "b" && $2 > 7 { s += $4; q += $4 * $4 }
		END { print s / 3, 4.303 * sqrt((q - s * s / 3) / 2 / 3) }' truth)
	near "${shown[1]}" "$mean" "$half / 15"
	near "${shown[2]}" "$half" "$half / 15"
}

@test "a figure below idle has no percentage" {
	steps run 2,0 3,0 1.2,0 3.1,0 1.1,0 2.9,0 1.3,0 2,0
	calipers run @idle a b a b a b @idle
	brief compare run --tags a,b --of net --rail X
	has "$flat" '"b" uses less net energy than "a" on X (there is no percentage, since "b" reads below idle).'
}

@test "a budget's worst result comes first, and stays on its side of the limit" {
	two_tags
	# a's interval is 7.5159 to 12.4841 J.
	echo '{"budgets": [{"tag": "a", "max_j": 12.49}, {"tag": "a", "max_j": 12.48},
		{"tag": "a", "max_j": 7.51}]}' >budget.json
	brief check run --budget budget.json
	[ "$status" = 1 ]
	[ "$answer" = 'Budget: exceeded (1 passed, 1 undecided, 1 exceeded)' ]
	has "$flat" "$answer exceeded a on total: energy 10.0 J (7.515 to 12.5, n = 3), limit 7.51 J undecided"
	has "$flat" '10.0 J (7.5 to 12.5, n = 3), limit 12.48 J; too noisy to tell'
	has "$flat" 'passed a on total: energy 10.0 J (7.5 to 12.485, n = 3), limit 12.49 J'
	run -1 leap check run --budget budget.json --format markdown --brief
	has "$output" '| 10.0 J (7.515 to 12.5, n = 3) | 7.51 J |'
	run -1 leap check run --budget budget.json --format markdown
	has "$output" '| 10 J (7.51586 to 12.4841, n = 3) | 7.51 J |'
}

@test "rounds have the average first, and each column has its digits" {
	two_tags
	brief report run --rounds
	[ "$answer" = 'Energy (J) on total' ]
	has "$flat" 'round a b average 10.0 15.0 ± 2.5 2.5 count 3/3 3/3 1 10.0 15.0 2 11.0 14.0 3 9.0 16.0'
	has "$flat" 'Time (ms) round a b average 500 500'
}

# bats test_tags=slow
@test "a history has the series that changed first, and its finding first" {
	for watts in 20.01 19.99 20 25.01 24.99 25; do
		steps "run$((++n))" 4,0 4.2,0 3.8,0 "$watts,2" "$watts,0" "$watts,-2"
		calipers "run$n" same same same job job job
	done
	brief report run? --history
	has "$answer" 'Over time: job on total'
	has "$flat" 'for each caliper It stepped up by 25 % at run4 '
	has "$flat" '10.0 ± 2.5 J run3 12.5 ± 2.5 J run4'
	has "$flat" '2.00 ± 0.25 J run6'
}

@test "a battery's life and mean end where their interval does" {
	# Wake-ups of 90 and 110 uC take turns, one a second, over a sleep of 3 uA.
	awk 'BEGIN { print "current (A)"; for (i = 0; i < 13000; i++)
		print 3e-6 + (i % 1000 >= 500 && i % 1000 < 600) * (int(i / 1000) % 2 ? 1.1e-3 : 0.9e-3) }' >amps.csv
	leap import amps.csv -r 1000 --kind mean -o run 2>/dev/null
	brief battery run --capacity 220mAh
	# 103 uA empties it in 89.0 days. The periods' t interval is 6.6 uA.
	[[ $flat =~ life\ 89\.0\ days,\ 95%\ interval\ 8[0-9]\.[0-9]\ to\ 9[0-9]\.[0-9]\ mean\ 103\.0\ ±\ [67]\.[0-9]\ µA ]]
	has "$flat" 'sleep 3.00 µA, 2.9% of the mean'
	leap find run --events --save 2>/dev/null
	echo '{"budgets": [{"tag": "sleep", "max_a": 4e-6}]}' >budget.json
	brief check run --budget budget.json
	has "$flat" 'limit 4 µA'
	has "$(leap check run --budget budget.json)" 'limit 4 uA'
	brief report run --rounds
	has "$answer" 'Time (ms)'
}

@test "the short texts keep the label of simulated data, and the flags" {
	cp -r "$BATS_TEST_DIRNAME"/../pinned/runs/{bench,nested} .
	echo '{"budgets": [{"tag": "job", "max_j": 1}]}' >budget.json
	for words in 'compare bench' 'compare nested --tags frame.parse,frame.emit' \
		'check bench --budget budget.json --allow-simulated' 'report bench --history' \
		'report bench --rounds' 'profile nested --by tag'; do
		# shellcheck disable=SC2086 # several words
		brief $words
		has "$flat" '(simulated'
	done
	has "$flat" 'frame.emit (unresolved)'
	has "$flat" 'nothing was measured'
}

@test "a history's one ± includes the sensor's tolerance" {
	steps plain 20,0
	sed -i 's/"name": "X",/& "tolerance_pct": 1,/' board.json
	import_table watts.csv -b board.json -r 100 -o run 2>/dev/null >&2
	calipers run job
	brief report run --history --rail X
	has "$flat" '10.00 ± 0.10 J run'
}

@test "a clock's drift ends where its error does, and its bound is rounded up" {
	cp -r "$BATS_TEST_DIRNAME"/../pinned/runs/wire-noisy run
	run -0 --separate-stderr leap sync run
	has "$output" 'drift 74.80 ppm (+-172.88), bound 1.15 ms'
	run -0 --separate-stderr leap sync run --brief
	has "$output" 'drift 70 ± 170 ppm, bound 1.2 ms'
}

@test "the answer comes before the assumptions and the warnings" {
	awk 'BEGIN { print "I (mA)"; for (i = 500; i < 12500; i++) print (i % 1000 < 30 ? 3 + int(i / 1000) % 3 / 10 : 0.002) }' >beacon.csv
	leap import beacon.csv -r 1000 --kind mean --volts 3.3 -o run 2>/dev/null
	leap find run --events --save >/dev/null 2>&1
	for line in 'battery run --capacity 220mAh' 'compare run --tags sleep,event' 'report run --rounds'; do
		# shellcheck disable=SC2086 # a list of words
		run -0 leap $line --brief
		[ "${lines[0]}" = "Run run (import)" ]
		[[ ${lines[1]} != *warning* && ${lines[1]} != "The error"* ]]
		has "$output" "The error leaves out the sensors' own"
		[ "$(grep -c 'assumed to be 3.3 V' <<<"$output")" = 1 ]
	done
}
