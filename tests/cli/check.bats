#!/usr/bin/env bats
# Budgets, on imported runs of a steady 2 W: a caliper of d seconds has 2 d J.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load import

CONTROL=Energy_Caliper_Control_File

# steady RUN [AWK_WATTS]: 40 s at 100 Hz; the expression has the time in t.
steady() {
	echo '{"rails": [{"name": "CPU", "power": {"channel": "w"}}]}' >board.json
	awk "BEGIN { print \"w\"; for (i = 0; i <= 4000; i++) { t = i / 100; print ${2:-2} } }" >table.csv
	import_table table.csv -o "$1" -b board.json -r 100 >/dev/null 2>&1
}

# lines START KEYS SECONDS...: an iteration every 4 s.
lines() {
	local start=$1 keys=$2
	shift 2
	printf '%s\n' "$@" | awk -v start="$start" -v keys="$keys" '{
		at = start + 4 * (NR - 1)
		printf "x, @command, %ss, %.6fs, iteration=%d%s\n", at, at + $1, NR, keys }'
}

# repeated RUN SECONDS...
repeated() {
	steady "$1"
	lines 1 "" "${@:2}" >"$1/$CONTROL"
}

# bench "OLD SECONDS" "NEW SECONDS": the new command comes first in the file.
# shellcheck disable=SC2086 # each argument is a list
bench() {
	steady run
	{ lines 1 ", command=new" $2 && lines 3 ", command=old" $1; } >run/$CONTROL
	echo '{"commands": ["old", "new"]}' >run/run.json
}

# gives STATUS KEYS [OPTION]...: checks `run` against one entry for @command.
gives() {
	echo "{\"budgets\": [{\"tag\": \"@command\", $2}]}" >budget.json
	run "-$1" --separate-stderr leap check run --budget budget.json "${@:3}"
}

# refuses TEXT MESSAGE
refuses() {
	printf '%b' "$1" >budget.json
	run -2 --separate-stderr leap check run --budget budget.json
	has "$stderr" "$2"
	[ -z "$output" ]
}

# bats test_tags=r
@test "an absolute limit is judged by the whole t interval" {
	repeated run 1 1.1 0.9 1.05 0.95
	Rscript - >oracle <<-'END'
		x <- 2 * c(1, 1.1, .9, 1.05, .95)
		n <- 2:999
		cat(t.test(x)$conf.int, n[qt(.975, n - 1) * sd(x) / sqrt(n) <= .05][1], "\n")
	END
	read -r low high needed <oracle
	gives 0 "\"max_j\": $(awk "BEGIN { print $high + 1e-4 }")"
	gives 3 "\"max_j\": $(awk "BEGIN { print $high - 1e-4 }")"
	gives 3 "\"max_j\": $(awk "BEGIN { print $low + 1e-4 }")"
	gives 1 "\"max_j\": $(awk "BEGIN { print $low - 1e-4 }")"
	gives 3 '"max_j": 2.05'
	has "$output" "needs about $needed runs"
	gives 0 '"max_w": 2.1, "max_s": 1.2'
	gives 1 '"max_w": 1.9'
	gives 1 '"max_s": 0.8'
}

@test "the measurement's own error is the least interval" {
	steady plain
	echo '{"rails": [{"name": "CPU", "power": {"channel": "w"}, "tolerance_pct": 5}]}' >board.json
	import_table table.csv -o run -b board.json -r 100
	for seconds in "1" "1 1 1"; do
		# shellcheck disable=SC2086 # a list
		lines 1 "" $seconds >run/$CONTROL
		gives 0 '"max_j": 2.11'
		gives 3 '"max_j": 2.09'
		has "$output" "no number of runs"
		gives 1 '"max_j": 1.89'
	done
}

@test "unusable outranks exceeded, which outranks undecided" {
	repeated run 1 1.1 0.9
	gives 1 '"max_j": 2, "max_w": 1, "max_s": 9'
	has "$output" "Budget: exceeded (1 passed, 1 undecided, 1 exceeded)"
	gives 2 '"max_w": 1}, {"tag": "@comand", "max_j": 9'
	has "$stderr" 'budget.json:1: run has no tag "@comand"; did you mean "@command"?'
}

@test "a bench run is paired, and its absolute limits spare the first command" {
	bench "0.5 1 1.5 0.8 1.2" "0.551 1.099 1.652 0.879 1.321"
	gives 1 '"max_increase_pct": 9'
	gives 0 '"max_increase_pct": 11, "max_s_increase_pct": 11, "max_w_increase_pct": 1'
	# The paired test of new against 1.1 times old cannot tell.
	gives 3 '"max_increase_pct": 10'
	has "$output" "runs of each"
	gives 2 '"max_increase_pct": 11' --baseline run
	lines 1 ", command=new" 0.5 0.5 >run/$CONTROL
	lines 3 ", command=old" 1.5 1.5 >>run/$CONTROL
	gives 0 '"max_j": 1.5, "max_increase_pct": -50'
	echo '{}' >run/run.json
	gives 2 '"max_j": 9'
}

@test "a copy of a baseline counts once, and a baseline that is the run itself is warned of" {
	repeated run 1.04 1.04 1.04
	repeated mon 0.98 0.98 0.98
	repeated tue 1 1 1
	repeated wed 1.02 1.02 1.02
	cp -r tue copy
	gives 3 '"max_s_increase_pct": 12' --baseline={mon,tue,copy,wed,./mon}
	# The prediction interval is 1 +- 4.30265 * 0.02 * sqrt(1 + 1/3), so 1.04 may be 15 % more.
	has "$output" "against mon and 2 more"
	has "$stderr" "copy: is the same measurement as tue, and counts once"
	has "$stderr" "./mon: is the same measurement as mon, and counts once"
	gives 0 '"max_s_increase_pct": 16' --baseline={mon,tue,wed}
	[[ $stderr != *"same measurement"* ]]
	cp -r run again
	gives 0 '"max_s_increase_pct": 12' --baseline again
	has "$stderr" "again: is the same measurement as run, which is being checked"
	# A first caliper without a duration or an energy does not hide a copy.
	sed -i '1i x, other, 0.5s, NA' tue/$CONTROL copy/$CONTROL
	gives 3 '"max_s_increase_pct": 12' --baseline={mon,tue,copy,wed}
	has "$output" "against mon and 2 more"
}

@test "an increase needs something to compare with, and two runs of it" {
	repeated run 1.1 1.11 1.09 1.1
	repeated old 1 1.01 0.99
	repeated once 1
	gives 2 '"max_increase_pct": 50'
	gives 1 '"max_increase_pct": 5' --baseline old
	has "$output" "energy increase 10 %"
	has "$stderr" "shift between two captures"
	gives 0 '"max_increase_pct": 15' --baseline old
	gives 3 '"max_increase_pct": 50' --baseline once
	echo "x, @command, 30s, 31s, iteration=4, flags=failed" >>old/$CONTROL
	gives 2 '"max_increase_pct": 50' --baseline old
}

@test "it lists what differs from the baseline's machine and board" {
	repeated run 1 1.01 0.99
	import_table table.csv -o old -b board.json -r 50
	cp run/$CONTROL old
	echo '{"machine": {"turbo": true, "counter_hz": 1}}' >old/run.json
	echo '{"machine": {"turbo": false, "counter_hz": 2}}' >run/run.json
	gives 0 '"max_increase_pct": 15' --baseline old
	has "$stderr" "the machines differ: turbo is true for old, false for run"
	has "$stderr" "rate_hz is 50 for old, 100 for run"
	[[ $stderr != *counter_hz* ]]
	mkdir before
	cp -r run before
	gives 0 '"max_increase_pct": 15' --baseline before/run
	has "$output" "Run run, against before/run"
}

@test "calipers too short for the sensor bear no limit on energy or power" {
	bench "0.019 0.0191 0.0192" "0.0191 0.019 0.0192"
	for limit in max_j max_w max_increase_pct; do
		gives 2 "\"$limit\": 50"
		has "$stderr" "the sensor reads every 10 ms"
	done
	gives 0 '"max_s": 1, "max_s_increase_pct": 50'
	rm -r run
	bench "0.021 0.0211 0.0212" "0.0211 0.021 0.0212"
	for limit in max_j max_w max_increase_pct; do
		gives 3 "\"$limit\": 50"
		has "$output" "too short for the sensor; make them longer"
	done
	gives 3 '"max_j": 0.001'
	gives 0 '"max_s": 1, "max_s_increase_pct": 50'
}

@test "an increase has at least the measurement's own error" {
	# Power steps from 2 to 4 W within the sample before each caliper, and
	# so 5 ms * 2 W of its 2 J may be on either side, for old and for new.
	steady run '(i % 200 >= 100 ? 4 : 2)'
	echo '{"commands": ["old", "new"]}' >run/run.json
	{
		lines 1 ", command=old" 0.5 0.5001 0.5002
		lines 3 ", command=new" 0.5001 0.5002 0.5
	} >run/$CONTROL
	gives 3 '"max_increase_pct": 0.9'
	has "$output" "no number of runs"
	gives 0 '"max_increase_pct": 8'
}

@test "a tag that some iterations lack bears no limit on an increase" {
	bench "1 1.1 1.2 1.3" "1 1.1 1.2 1.3"
	{
		lines 1.1 ", command=new" 0.4 0.41 0.4 0.41
		lines 3.1 ", command=old" 0.5 0.511
	} | sed 's/@command/gc/' >>run/$CONTROL
	gives 2 '"max_j": 9}, {"tag": "gc", "max_increase_pct": 5'
	has "$stderr" '"gc" is in only 2 of 4 iterations'
	gives 0 '"max_j": 9}, {"tag": "gc", "max_j": 1, "max_w_increase_pct": 5'
}

@test "totals are set against each other only where they add up the same rails" {
	steady plain
	for case in run: 'old:, "part_of": "A"'; do
		echo '{"rails": [{"name": "A", "power": {"channel": 0}}, {"name": "B", "power": {"channel": 0}},
			{"name": "C", "power": {"channel": 0}'"${case#*:}"'}]}' >board.json
		import_table table.csv -o "${case%%:*}" -b board.json -r 100
		lines 1 "" 1 1.01 0.99 >"${case%%:*}/$CONTROL"
	done
	gives 2 '"max_increase_pct": 99' --baseline old
	has "$stderr" "is of other rails"
	gives 0 '"rail": "A", "max_increase_pct": 9' --baseline old
}

@test "net limits leave out the idle power" {
	steady run 't < 20 ? 3 : 2'
	lines 1 "" 1 1 1 >run/$CONTROL
	gives 2 '"net": true, "max_j": 9'
	has "$stderr" "--idle"
	echo "x, @idle, 25s, 35s" >>run/$CONTROL
	gives 0 '"net": true, "max_j": 1.01, "max_w": 1.01'
	gives 1 '"net": true, "max_j": 0.99'
	gives 1 '"net": false, "max_j": 2.9'
}

@test "memory and bytes written come from run.json, without the warm-ups" {
	bench "1 1" "1 1"
	gives 2 '"max_rss_mib": 9'
	cat >run/run.json <<-'END'
		{"commands": ["old", "new"], "runs": [
		{"command": "new", "warmup": true, "max_rss_kib": 99999},
		{"command": "old", "iteration": 1, "max_rss_kib": 1024, "written_bytes": 0},
		{"command": "new", "iteration": 1, "max_rss_kib": 2048, "written_bytes": 1048576},
		{"command": "new", "iteration": 2, "max_rss_kib": 2048, "written_bytes": 1048576},
		{"command": "old", "iteration": 2, "max_rss_kib": 1024, "written_bytes": 0}]}
	END
	gives 0 '"max_rss_mib": 2, "max_written_mib": 1, "max_rss_increase_pct": 100'
	gives 1 '"max_rss_mib": 1.99'
	gives 1 '"max_written_mib": 0.99'
	gives 1 '"max_rss_increase_pct": 99'
	gives 1 '"max_written_increase_pct": 1000'
	sed -i 's/1048576/0/' run/run.json
	gives 0 '"max_written_mib": 0, "max_written_increase_pct": 0'
}

@test "unfit data never passes" {
	repeated run 1 1
	cp run/$CONTROL good
	for line in "20s, 21s, flags=failed" "20s, NA" "39s, 41s" "20s, 21s, flags=clipped" "20s, 21s, flags=suspect"; do
		{ cat good && echo "x, @command, $line, iteration=3"; } >run/$CONTROL
		gives 2 '"max_j": 99'
	done
	cp good run/$CONTROL
	gives 0 '"max_j": 99'
	for info in '{"lost_calipers": "3"}' '{"runs": [{"exit_status": 1}]}' '{"runs": ['; do
		echo "$info" >run/run.json
		gives 2 '"max_j": 99'
	done
	rm -r run
	steady run -2
	cp good run/$CONTROL
	gives 2 '"max_j": 99'
	has "$stderr" "negative energy"
	rm -r run
	steady run '(t > 1.4 && t < 1.5 ? "NA" : 2)'
	cp good run/$CONTROL
	gives 2 '"max_j": 99'
	has "$stderr" "poor coverage"
}

@test "simulated data needs the flag and is labelled; the rail is the total" {
	leap acquire -d sim,unpaced,rails=2,watts=2,seed=1 --duration 3 -o run >/dev/null 2>&1
	lines 1 "" 1 >run/$CONTROL
	gives 2 '"max_j": 99'
	has "$stderr" "--allow-simulated"
	for format in text junit markdown; do
		gives 1 '"max_j": 3' --allow-simulated --format $format
		has "$output" "not a measurement"
	done
	rail=$(leap report run --format tsv | cells rail | head -1)
	gives 0 "\"rail\": \"$rail\", \"max_j\": 3" --allow-simulated
	gives 2 '"rail": "none", "max_j": 3' --allow-simulated
	repeated real 1 1
	gives 2 '"max_increase_pct": 500' --allow-simulated --baseline real
}

@test "a faulty or empty budget is refused at its line" {
	repeated run 1
	refuses '' 'budget.json'
	for empty in '{}' '[]' '{"budgets": []}'; do
		refuses "$empty" 'no list of budgets'
	done
	refuses '{"budgets": [\n{"tag": "a"}]}' 'budget.json:2: this entry sets no limit'
	refuses '{"budgets": [{"tag": "a",\n\n"max_ss": 1}]}' ':3: unknown key "max_ss"; did you mean "max_s"?'
	refuses '{"budgets": [{"tag": "a", "max_j": 1, "max_j": 9}]}' 'appears twice'
	refuses '{"budgets": [{"tag": "a", "max_j": "9 mJ"}]}' 'not a number'
	refuses '{"budgets": [{"tag": "a", "max_j": 1e999}]}' 'budget.json:1'
	refuses '{"budgets": [{"tag": "a", "max_j": null}]}' 'not a number'
	refuses '{"budgets": [{"tag": "a", "max_rss_mib": 9}]}' 'whole workload'
	refuses '{"budgets": [{"max_j": 9}]}' 'no "tag"'
}

@test "JUnit and Markdown stay well formed whatever a tag holds" {
	repeated run 1 1.1 0.9
	# shellcheck disable=SC2016 # the backticks are the tag's
	tag='<a b=\"&\">]]> | `*x*` \\| \u0001\uffff\n# é'
	gives 2 "\"max_j\": 2, \"max_w\": 1, \"max_s\": 9}, {\"tag\": \"$tag\", \"max_j\": 1" --format markdown
	[ "$(grep -c '^|' <<<"$output")" = 6 ]
	[ "$(grep '^|' <<<"$output" | tr -cd '|\n' | sort -u)" = "||||||" ]
	[[ $output != *'<a'* && $output != *'`'* ]]
	command -v xmllint || skip "needs xmllint"
	leap check run --budget budget.json --format junit >out.xml || true
	[ "$(xmllint --xpath 'concat(count(//testcase), count(//failure), count(//error), " ",
		//@tests, //@failures, //@errors)' out.xml)" = "421 421" ]
	has "$(xmllint --xpath 'string(//testcase[4]/@name)' out.xml)" '<a b="&">]]> |'
	leap check $'no\xff<run' --budget budget.json --format junit >out.xml || true
	[ "$(xmllint --xpath 'count(//error)' out.xml)" = 1 ]
}
