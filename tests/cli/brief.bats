#!/usr/bin/env bats
# The short report of acquire, bench and report.

load common
load plotted
load terminal

# study RUN JQ [OPTION]...: a made-up study of the commands that JQ makes.
study() {
	"$ROOT/tests/models/made_up_study.py" "$1" --commands "$(jq -nc "$2")" "${@:3}" >truth 2>/dev/null
}

# screenful COMMAND: the rows that it fills on a terminal of 80 columns, as $lines.
screenful() {
	open_terminal 80 100 "$1"
	shows '^status=0$'
	run -0 awk '/^status=0$/ { exit } 1' < <(screen)
}

# row NAME: the line of the table in $output, with single blanks.
row() {
	grep -m 1 -- "^$1  " <<<"$output" | tr -s ' '
}

@test "one command fills at most 8 rows of a terminal" {
	screenful 'leap acquire -d sim,watts=2 -- sleep 0.1 2>&1 >/dev/null'
	has "$(leap report leap-runs/* --brief)" "${lines[2]}"
	[ "$(wc -l <<<"$output")" -le 8 ]
	[[ ${lines[-1]} == 'More: leap plot leap-runs/'*' --open '* ]]
	[[ $(row @command) =~ ^@command\ 1\ [0-9.]+\ ±\ [0-9.]+\ J\ [0-9.]+\ m?s\ 10(\.0+)?\ W ]]
	has "$output" "on total = CPU + HDD + Bridge + RAM + USB (simulated)"
}

@test "a user without real-time priority gets no more rows" {
	drop=
	[ "$(id -u)" != 0 ] || drop='setpriv --bounding-set=-sys_nice --inh-caps=-sys_nice'
	run -0 sh -c "prlimit --rtprio=0 $drop leap acquire -d sim,rails=1 --brief -o run -- true"
	[[ $output == *"Run run, "* && $output != *"sampling without"* ]]
}

# bats test_tags=slow
@test "its repetitions add no rows" {
	screenful 'leap acquire -d sim,rails=1 --runs 4 --warmup 8 -o run -- true'
	[ "$(wc -l <<<"$output")" -le 8 ]
	has "$(row @command)" "@command 4 "
}

# bats test_tags=slow
@test "the count of runs leaves a workload's output whole" {
	screenful 'leap acquire -d sim,rails=1 --runs 3 -o run -- sh -c "printf one; printf \" two\\n\""'
	[ "$(grep -c '^one two  *run [123] of 3' <<<"$output")" = 3 ]
}

# bats test_tags=slow
@test "a bench of ten fills at most 20 rows, and begins with the answer" {
	screenful "leap bench -d sim,watts=2 -o run --runs 4 --idle 0.2 --scan n=0..9 'sleep 0.0{n} </dev/null >/dev/null'"
	[ "$(wc -l <<<"$output")" -le 20 ]
	[[ $(grep -A 1 '^Run run, on total' <<<"$output") =~ \ 0\.0[0-9]\ .*\"\ (uses\ the\ least\ energy|has\ the\ lowest\ mean):\  ]]
	[ "$(grep -o '^… 0.0[0-9]' <<<"$output" | xargs)" = "$(seq -f '… 0.0%g' 0 9 | xargs)" ]
}

@test "a pipe gets the full text, and --brief and --full choose anywhere" {
	ramp
	leap report run >piped 2>/dev/null
	has "$(cat piped)" "Means by tag"
	leap report run --brief --full 2>/dev/null | cmp - piped
	NO_COLOR=1 script -qec 'leap report run --full 2>/dev/null' /dev/null </dev/null | tr -d '\r' | cmp - piped
	NO_COLOR=1 script -qec 'leap report run 2>/dev/null' /dev/null </dev/null | tr -d '\r' |
		cmp - <(leap report run --brief 2>/dev/null)
	leap report run --brief --format tsv 2>/dev/null | cmp - run/regions.tsv
	run -0 leap acquire -d sim,rails=1 -o made --brief -- true
	[[ $output == *"More: leap plot made --open"* && $output != *sync:* ]]
	# These abbreviations are older than the two options.
	leap report run --f tsv 2>/dev/null | cmp - run/regions.tsv
	run -2 leap report run --b absent.json
	has "$output" absent.json
}

@test "the figures are the mean and its interval, rounded, and the answer is tested" {
	study run '[{name: "slow", seconds: 0.4, watts: 3}, {name: "quick", seconds: 0.2, watts: 3}]' --noise 0.05
	run -0 --separate-stderr leap report run --brief
	for name in slow quick; do
		# Student's t for nine degrees of freedom is 2.262.
		read -r mean half < <(cells energy_j command=$name <truth |
			awk '{ s += $1; q += $1 * $1 } END { print s / NR, 2.262 * sqrt((q - s * s / NR) / 9 / NR) }')
		read -r _ n value _ margin unit _ <<<"$(row $name)"
		scale=$([ "$unit" = mJ ] && echo 1e-3 || echo 1)
		[ "$n" = 10 ]
		[[ ${margin//./} =~ ^0*[1-9][0-9]0*$ ]]
		[ "$(cut -s -d . -f 2 <<<"$value" | wc -c)" = "$(cut -s -d . -f 2 <<<"$margin" | wc -c)" ]
		near "$value * $scale" "$mean" "$half / 15"
		near "$margin * $scale" "$half + $(cells err_j tag=@command command=$name <run/summary.tsv)" "$half / 15"
	done
	has "${lines[1]}" '"quick" uses the least energy: '
	has "${lines[2]}" 'The next is "slow": +'
	has "$(row slow)" reference
	has "$output" "Net is above idle, 2.00 W."
}

# bats test_tags=slow
@test "no command is said to use the least unless it beats every other" {
	study close '[{name: "a", seconds: 0.2, watts: 3}, {name: "b", seconds: 0.2, watts: 3},
		{name: "c", seconds: 0.6, watts: 3}]'
	run -0 --separate-stderr leap report close --brief
	[[ ${lines[1]} =~ ^\"[ab]\"\ has\ the\ lowest\ mean ]]
	[[ ${lines[2]} =~ ^It\ cannot\ be\ told\ from\ \"[ab]\" ]]

	study failing '[{name: "a", seconds: 0.1, watts: 3, fails: [2, 5]}, {name: "b", seconds: 0.3, watts: 3},
		{name: "c", seconds: 0.01, watts: 3, fails: [range(1; 11)]}]'
	run -0 --separate-stderr leap report failing --brief
	[[ ${lines[1]} == '"a" has the lowest mean: '*', with 2 left out.' ]]
	has "$(row a)" "2 left out (failed)"
	has "$(row c)" "c 0 NA"
	run -1 grep ' $' <<<"$output"

	# Commands that did different amounts of work are not ranked by their sums.
	study working '[{name: "a", seconds: 0.1, watts: 3, work: 1}, {name: "b", seconds: 0.2, watts: 3, work: 10}]'
	run -0 --separate-stderr leap report working --brief
	has "${lines[1]}" "per work"
}

# claims RUN COMMAND: in how many of 100 groups of five rounds it is said to use the least.
claims() {
	awk -F 'iteration=' 'NF > 1 { print >("group" int(($2 - 1) / 5)) }' "$1/Energy_Caliper_Control_File"
	for group in {0..99}; do
		leap report "$1" -e "group$group" --brief 2>/dev/null
	done | grep -c "^\"$2\" uses the least" || true
}

# bats test_tags=slow
@test "equal commands are seldom said to use the least, and a lower one nearly always" {
	# The level of 5 % gives two commands 5 claims in 100, and over 11 with a chance of 0.4 %.
	study two '[range(2) | {name: "c\(.)", seconds: 0.02, watts: 3}]' --runs 500
	[ "$(claims two 'c[01]')" -le 11 ]
	study five '[range(5) | {name: "c\(.)", seconds: 0.02, watts: 3}]' --runs 500
	[ "$(claims five 'c[0-4]')" -le 5 ]
	study lower '[range(3) | {name: "c\(.)", seconds: 0.02, watts: (if . == 1 then 1.5 else 3 end)}]' --runs 500
	[ "$(claims lower c1)" -ge 90 ]
}

# bats test_tags=slow
@test "the lowest mean of a pool may lose in the rounds that it shares" {
	study cool '[{name: "a", seconds: 0.1, watts: 3}, {name: "b", seconds: 0.12, watts: 3}]' --runs 5
	study warm '[{name: "a", seconds: 0.1, watts: 3}]' --runs 5 --gain 2 --seed 2
	run -0 --separate-stderr leap report --pool cool warm --brief
	has "${lines[1]}" '"b" has the lowest mean: '
	has "${lines[2]}" 'But in shared rounds it loses to "a": -1'

	# Calipers of no command have nothing to be compared with.
	echo 'x, x, 0.1s, 0.4s' >control
	run -0 leap report cool -e control --brief
	[[ $output != *warning* ]]
}

@test "the notes speak of ± only where there is one, and of a power that is rebuilt" {
	printf 'power (W)\n2\n3\n2\n' >table.csv
	leap import table.csv -r 1 --kind mean -o run 2>/dev/null >/dev/null
	run -0 --separate-stderr leap report run --brief
	[[ $output != *±* && $output != *rebuilt* ]]
	has "$output" "The sensor's own error is unknown"
	rm -r run
	ramp
	run -0 --separate-stderr leap report run --brief --response lag=0.01
	has "$output" "Power is rebuilt from a slow sensor's readings"
}

@test "a command that timed out is marked once, and is not said to use the least" {
	study run '[{name: "a", seconds: 0.1, watts: 3, fails: [2]}, {name: "b", seconds: 0.3, watts: 3}]' --runs 4
	jq '(.runs[] | select(.exit_status == 1)).timed_out = true' run/run.json >edited
	mv edited run/run.json
	run -0 --separate-stderr leap report run --brief
	[[ ${lines[1]} == '"a" has the lowest mean: '*', flagged timed-out, with 1 left out.' ]]
	has "$(row a)" " timed-out; 1 left out (failed)"
}

@test "a trend that did not widen the interval says so" {
	awk 'BEGIN { for (i = 0; i <= 700; i++) print 1 + i / 700 }' | imported CPU 100
	printf 'c, job, %ss, %ss\n' 0 1 1 2 2 3 3 4 4 5 5 6 >run/Energy_Caliper_Control_File
	run -0 leap report run --summary
	has "$output" "so the interval is too narrow"
	run -0 leap report run --brief
	has "$output" "± is too narrow for a row with a trend"
}

@test "a single net energy is as uncertain as the baseline" {
	# Idle drifts from 1 to 2 W, so the net energy of the 1 s at 5 W is known to tenths at best.
	awk 'BEGIN { for (i = 0; i <= 3000; i++) print (i < 1000 ? 1 : i <= 2000 ? 5 : 2) }' | imported CPU 1000
	printf 'a, @idle, 0s, 0.99s\nb, job, 1s, 2s\nc, @idle, 2.01s, 3s\n' >run/Energy_Caliper_Control_File
	run -0 --separate-stderr leap report run --brief
	[[ $(row job) =~ \ J\ 3\.50*\ ±\ ([0-9.]+)\ J ]]
	holds "${BASH_REMATCH[1]} > 0.2"
	run -0 leap report run --brief
	grep -x 'leap: warning: rail CPU: idle went from .* to 2.00 W' <<<"$output"
}

@test "each kind of warning comes once, after the table, and no tag's is dropped" {
	# 30 tags of 12 calipers each, whose seventh draws three times the power.
	awk 'BEGIN { for (i = 0; i <= 7200; i++) print (int(i / 600) == 6 ? 3 : 1) + (i * 7919 % 13) / 1000 }' |
		imported CPU 1000
	awk 'BEGIN { for (i = 0; i < 360; i++) printf "c, t%d, %.3fs, %.3fs\n", i % 30, i / 50 + 0.002, i / 50 + 0.018 }' \
		>run/Energy_Caliper_Control_File
	run -0 leap report run --brief
	[ "$(grep -c '^t[0-9]* .* outliers$' <<<"$output")" = 30 ]
	[ "$(grep -c warning <<<"$output")" = 1 ]
	has "${lines[-2]}" "warning: outliers in 30 tags"
	run -0 leap report run --summary
	[ "$(grep -c 'are outliers' <<<"$output")" = 5 ]
	has "$output" "and 25 more tags in run"
}

@test "warnings of one kind on several rails are counted, and an error keeps them" {
	printf 'time (s),a (W),b (W),c (W)\n0,-1,-1,-1\n1,-2,-2,-2\n2,-1,-1,-1\n' >table.csv
	leap import table.csv -o run 2>/dev/null >/dev/null
	run -0 leap report run --brief
	[[ ${lines[0]} == "Run run, "* ]]
	[ "$(grep -c 'is negative.*(and 2 like it)' <<<"$output")" = 1 ]
	run -0 leap report run --brief --rail b
	has "${lines[0]}" "on b, one of 3 rails"
	has "$output" "warning: rail b: its mean power is negative"
	run -2 leap report run --brief --rail d
	has "${lines[0]}" "is negative"
	has "${lines[-1]}" "error: "
}

@test "a flag that voids the error says so, and a sum says what it is" {
	ramp
	printf '%s\n' 'a, @command, 0s, 0.5s, iteration=1' 'a, @command, 0.5s, 1s, iteration=2' \
		'b, twice, 0.1s, 0.2s' 'b, twice, 0.3s, 0.4s' 'b, twice, 0.6s, 0.7s' 'b, twice, 0.8s, 0.9s' \
		'c, blip, 0.45s, 0.4501s' >run/Energy_Caliper_Control_File
	run -0 --separate-stderr leap report run --brief
	has "$(row twice)" "sum of 2"
	has "$(row blip)" "short; in 1 of 2 iterations"
	has "$output" "± does not hold for a row that is flagged short."
	has "$output" "± leaves out the sensor's own error"
	run -0 --separate-stderr leap report run --brief --precision 1
	has "$output" "An interval of ±1 % in every row needs n = "
}

@test "a rail of current alone gets its charge" {
	printf 'time (s),I (uA)\n0,40\n1,40\n2,40\n' >table.csv
	leap import table.csv -o run 2>/dev/null >/dev/null
	run -0 --separate-stderr leap report run --brief
	[ "$(row tag)" = "tag n charge time current flags" ]
	[[ $(row @capture) =~ \ 80(\.0+)?\ .*µC\ .*\ 40(\.0+)?\ µA ]]
	has "$output" "no joules, since the supply is unknown"
}

# bats test_tags=slow
@test "a table fits the terminal, at every width that its figures allow" {
	study run '[range(3) | {name: "program --option \(.) --another", seconds: 0.07, watts: 9}]' --runs 1
	for columns in {80..94}; do
		script -qec "stty cols $columns; NO_COLOR=1 leap report run" /dev/null </dev/null | grep '  ' >table
		[ "$(wc -l <table)" = 5 ]
		[ "$(LC_ALL=C.UTF-8 wc -L <table)" -le "$columns" ]
	done
}

# bats test_tags=slow
@test "long names give way to the figures, but never become alike" {
	study run '[range(3) | {name: "/a/long/path/to/a/program --with --options --level=\(.) --and --more >/dev/null",
		seconds: (0.1 + . / 10), watts: 3}]' --runs 4
	run -0 --separate-stderr leap report run --brief
	[ "$(grep -o '^… --level=[0-9] …' <<<"$output" | sort -u | wc -l)" = 3 ]
	[[ ${lines[1]} == '"… --level=0 …" uses the least energy: '* && ${lines[2]} == 'The next is "… --level=1 …": '* ]]
	[ "$(LC_ALL=C.UTF-8 wc -L <<<"$output")" -le 80 ]
	run -0 --separate-stderr leap compare run --brief
	[ "$(grep -c '^… --level=[12] … ' <<<"$output")" = 2 ]
	# The comparison's interval gives way first, and leaves room for these.
	study roomy '[range(2) | {name: "program \(.)", seconds: (0.1 + . / 10), watts: 3, fails: [2]}]' --runs 4
	run -0 script -qec 'stty cols 84; NO_COLOR=1 leap report roomy' /dev/null </dev/null
	[[ $(row 'program 1') == 'program 1 3 '*' % 1 left out'* ]]
	study alike '[range(3) | {name: "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\(.)bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb", seconds: 0.1, watts: 3}]' --runs 4
	run -0 --separate-stderr leap report alike --brief
	[ "$(grep -o '^a*[0-9]b* ' <<<"$output" | sort -u | wc -l)" = 3 ]
}
