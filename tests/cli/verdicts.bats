#!/usr/bin/env bats
# What keeps compare and check from a firm answer, and what must not.
# shellcheck disable=SC2154 # bats sets $stderr

load common

CONTROL=Energy_Caliper_Control_File

# record RUN SECONDS WATTS [IMPORT_OPTION]...: at 100 Hz, with noise of 0.1 %.
# WATTS is an awk expression of the time t, or several with semicolons between.
record() {
	local column names='' values='' formats='' count=0 columns
	IFS=';' read -ra columns <<<"$3"
	for column in "${columns[@]}"; do
		names+=",r$((count++)) (W)" formats+=',%.6f'
		values+=", ($column) * (1 + (random() - 0.5) / 500)"
	done
	awk -v seed="$(cksum <<<"$1")" "
		function random() { seed = seed * 16807 % 2147483647; return seed / 2147483647 }
		BEGIN {
			seed += 0
			print \"time (s)$names\"
			for (n = 0; n <= $2 * 100; n++) { t = n / 100; printf \"%.2f$formats\\n\", t $values }
		}" >"$1.csv"
	leap import "$1.csv" -o "$1" "${@:4}" 2>/dev/null
}

# calipers TAG FIRST_S COUNT SECONDS [KEYS]: one a second. An N in KEYS is its number.
calipers() {
	awk -v tag="$1" -v at="$2" -v n="$3" -v s="$4" -v keys="${5:+,$5}" 'BEGIN {
		for (i = 0; i < n; i++) {
			own = keys
			sub(/N/, i + 1, own)
			printf ",%s,%.6fs,%.6fs%s\n", tag, at + i, at + i + s, own } }'
}

# board FILE NAME TOLERANCE_PCT...: a rail for each.
board() {
	jq -n --arg name "$2" '{name: $name, rails: [$ARGS.positional | to_entries[] |
		{name: "r\(.key)", power: {channel: "r\(.key) (W)"}, tolerance_pct: .value}]}' \
		--jsonargs "${@:3}" >"$1"
}

# compared COLUMN RAIL ARGUMENT...
compared() {
	leap compare "${@:3}" --format tsv 2>/dev/null | cells "$1" "rail=$2"
}

# gives STATUS KEYS [ARGUMENT]...: checks `new` against one entry for the tag job.
gives() {
	echo "{\"budgets\": [{\"tag\": \"job\", $2}]}" >budget.json
	run "-$1" --separate-stderr leap check new --budget budget.json "${@:3}"
}

@test "a difference within the measurement's error gets no verdict, and the interval holds the truth" {
	# 100 W for 112 ms against 118 ms, in other phases of the samples.
	record old 20 't % 1 >= 0.109 && t % 1 < 0.221 ? 100 : 1'
	record new 20 't % 1 >= 0.101 && t % 1 < 0.219 ? 100 : 1'
	calipers job 0.109 20 0.112 >old/$CONTROL
	calipers job 0.101 20 0.118 >new/$CONTROL
	holds "$(compared p_holm r0 old new) < 0.001"
	[ "$(compared verdict r0 old new) $(compared reason r0 old new)" = "undecided error" ]
	holds "$(compared ratio_low r0 old new) < 118 / 112 && 118 / 112 < $(compared ratio_high r0 old new)"
	has "$(leap compare old new)" "more runs do not shrink it; use longer calipers"
	has "$(leap compare old new --format json | jq -r '.[0].advice')" "use longer calipers"
	leap plot old new -o page.html
	grep -q "use longer calipers" page.html
	gives 3 '"max_increase_pct": 2' --baseline old
	has "$output" "within the measurement's own error"
	gives 0 '"max_increase_pct": 80' --baseline old
}

@test "noise in the samples hides no difference, but small steps that repeat do" {
	# The noise is 8.7 % in each sample, and so 2 % in each caliper.
	record old 61 '10 + 3 * (random() - 0.5)'
	record new 61 '10.4 + 3 * (random() - 0.5)'
	calipers job 0.1 60 0.2 | tee old/$CONTROL >new/$CONTROL
	holds "$(leap report old --summary --format tsv | cells err_j tag=job) > 0.04 * 2"
	[ "$(compared verdict r0 old new)" = more ]
	holds "$(compared ratio_low r0 old new) < 1.04 && 1.04 < $(compared ratio_high r0 old new)"
	gives 0 '"max_increase_pct": 9, "max_j": 2.15' --baseline old
	rm -r old new
	record old 61 '10 + 3 * (n % 100 * (n % 100) * 37 % 101 / 101 - 0.5)'
	record new 61 '10.4 + 3 * (n % 100 * (n % 100) * 37 % 101 / 101 - 0.5)'
	calipers job 0.1 60 0.2 | tee old/$CONTROL >new/$CONTROL
	[ "$(compared reason r0 old new)" = error ]
}

@test "the summary carries the mean error" {
	board board.json one 5
	record run 6 10 -b board.json
	calipers job 0.2 5 0.5 >run/$CONTROL
	leap report run >/dev/null
	[ "$(head -1 run/summary.tsv | cut -f 21,22)" = $'runs_needed\terr_j' ]
	near "$(cells err_j tag=job <run/summary.tsv)" \
		"$(cells energy_err_j tag=job <run/regions.tsv | awk '{ j += $1 } END { printf "%.9f", j / NR }')" 1e-8
	near "$(leap report run --summary --format json | jq '.[0].err_j')" 0.25 0.01
}

@test "a tolerance cancels in a ratio on one sensor, but not between two, nor in an absolute limit" {
	board one.json one 5
	board two.json two 5
	record old 6 10 -b one.json
	record new 6 10.2 -b one.json
	record other 6 10 -b two.json
	calipers job 0.2 5 0.5 | tee old/$CONTROL other/$CONTROL >new/$CONTROL
	[ "$(compared verdict r0 old new)" = more ]
	near "$(compared ratio_low r0 old new)" 1.02 0.005
	gives 0 '"max_increase_pct": 3, "max_w_increase_pct": 3' --baseline old
	has "$stderr" "one sensor is taken to have measured both"
	gives 3 '"max_j": 5.25'
	[ "$(compared reason r0 other new)" = sensors ]
	near "$(compared ratio_low r0 other new)" '1.02 * 0.95 / 1.05' 0.005
	gives 3 '"max_increase_pct": 3' --baseline other
	has "$output" "tolerances do not cancel"
	echo '{"machine": {"hostname": "another"}}' >old/run.json
	[ "$(compared reason r0 old new)" = sensors ]
}

@test "in a total, tolerances cancel only as far as the rails keep their shares" {
	board board.json one 5 5
	record old 6 '10;10' -b board.json
	record new 6 '15;5.4' -b board.json
	record alike 6 '10.2;10.2' -b board.json
	calipers job 0.2 5 0.5 | tee old/$CONTROL alike/$CONTROL >new/$CONTROL
	[ "$(compared verdict total old alike)" = more ]
	[ "$(compared verdict r0 old new) $(compared reason total old new)" = "more error" ]
	# Each rail is 4.8 W from its old share, and 5 % of both is 2.4 % of 20 W.
	near "$(compared ratio_low total old new)" '1.02 - 0.024' 0.003
	gives 3 '"max_increase_pct": 3' --baseline old
	gives 0 '"max_increase_pct": 5' --baseline old
}

@test "a tolerance cancels in a ratio of net energies" {
	board board.json one 5
	record old 12 't < 6 ? 12 : 10' -b board.json
	record new 12 't < 6 ? 12.4 : 10' -b board.json
	{ calipers job 0.2 5 0.5 && calipers @idle 7 1 4; } | tee old/$CONTROL >new/$CONTROL
	gives 0 '"net": true, "max_increase_pct": 24' --baseline old
	gives 1 '"net": true, "max_increase_pct": 16' --baseline old
}

@test "calipers far shorter than a counter's step get no verdict" {
	# 50 us at 50 W against 100 us at 10 W is 60 % less. The steps of 1 ms
	# show only the 30 W around them, which makes it look like 100 % more.
	awk 'BEGIN { print "time (s),cpu (J)"
		for (n = 0; n < 12000; n++) printf "%.3f,%.6f\n", n / 1000, 1 + n * 0.03 + n * n % 7 / 1e4 }' >rapl.csv
	leap import rapl.csv -o run
	{ calipers A 0.2004 10 0.00005 && calipers B 0.7004 10 0.0001; } >run/$CONTROL
	[ "$(compared verdict cpu run --tags A,B) $(compared reason cpu run --tags A,B)" = "undecided short" ]
	has "$(leap compare run --tags A,B)" "on cpu: calipers are too short for the sensor; make them longer"
	[ "$(compared ratio_low cpu run --tags A,B)" = NA ]
}

@test "calipers within a sensor's window get no interval, and longer ones do" {
	record old 11 10 --response window=0.2
	record new 11 10 --response window=0.2
	calipers job 0.2 10 0.1 | tee old/$CONTROL >new/$CONTROL
	[ "$(compared reason r0 old new) $(compared ratio_low r0 old new)" = "short NA" ]
	gives 3 '"max_j": 99'
	calipers job 0.2 10 0.6 | tee old/$CONTROL >new/$CONTROL
	[ "$(compared reason r0 old new)" = short ]
	holds "$(compared ratio_low r0 old new) < 1 && 1 < $(compared ratio_high r0 old new)"
}

@test "sums of overlapping calipers are flagged and get no verdict, in every format" {
	record old 6 10
	record new 6 10
	calipers job 0.1 5 0.8 iteration=N >old/$CONTROL
	# The two that overlap are not neighbours in the file.
	for at in 0.1 0.7 0.2; do calipers job $at 5 0.2 iteration=N; done >new/$CONTROL
	[ "$(leap report new --summary --format tsv | cells flags tag=job)" = overlap ]
	[ "$(compared verdict r0 old new) $(compared flags r0 old new)" = "undecided overlap" ]
	[ "$(compared ratio_low r0 old new)" = NA ]
	for format in text junit markdown; do
		gives 3 '"max_increase_pct": 5' --baseline old --format $format
		has "$output" "put one caliper around them all"
	done
	gives 3 '"max_j": 99'
	gives 3 '"max_s": 0.1'
	# Calipers that only touch are summed as ever.
	for at in 0.1 0.5 0.3; do calipers job $at 5 0.2 iteration=N; done >new/$CONTROL
	[ "$(compared verdict r0 old new) $(compared flags r0 old new)" = "less ok" ]
}

@test "single calipers that overlap get no verdict on a change in energy" {
	# Eight jobs in turn use 64 J. Four at a time they use 32 J, but each sees 16 J.
	record old 9 10
	record new 9 20
	calipers job 0.1 8 0.8 >old/$CONTROL
	for at in 0.1 0.11 0.12 0.13; do calipers job $at 2 0.8; done >new/$CONTROL
	[[ $(leap report new --summary --format tsv | cells flags tag=job) != *overlap* ]]
	[ "$(compared reason r0 old new) $(compared ratio_low r0 old new)" = "overlap NA" ]
	gives 3 '"max_increase_pct": 5' --baseline old
	gives 0 '"max_j": 17, "max_w": 21, "max_s": 0.9, "max_s_increase_pct": 1' --baseline old
	# Neither a rounded time nor a warm-up around them is such an overlap.
	{ calipers job 0.1 8 1.001 && calipers job 0 1 8.5 flags=warmup; } >new/$CONTROL
	[ "$(compared verdict r0 old new) $(compared flags r0 old new)" = "more ok" ]
}

@test "paused, part-time, off-rate and clipped rows" {
	record old 6 10
	record new 6 5
	calipers job 0.1 5 0.8 >old/$CONTROL
	for case in paused:paused:2 part-time:part-time:0 off-rate:NA:2 clipped:clipped:2; do
		IFS=: read -r flag reason of_time <<<"$case"
		calipers job 0.1 5 0.8 "flags=$flag" >new/$CONTROL
		[ "$(compared reason r0 old new) $(compared flags r0 old new)" = "$reason $flag" ]
		gives 2 '"max_j": 99'
		has "$stderr" "$flag"
		gives "$of_time" '"max_s": 99'
	done
	# Clipping in the higher one can only make the difference larger.
	calipers job 0.1 5 0.8 flags=clipped >old/$CONTROL
	calipers job 0.1 5 0.8 >new/$CONTROL
	[ "$(compared verdict r0 old new)" = less ]
}

@test "a warming machine makes no difference between tags, and hides none if they take turns" {
	local warming='10 * (1 + 0.05 * (1 - exp(-t / 30)))'
	record new 61 "$warming"
	{ calipers job 0.1 30 0.5 && calipers B 30.1 30 0.5; } | sort -R --random-source=new.csv >new/$CONTROL
	[ "$(compared verdict r0 new --tags job,B) $(compared reason r0 new --tags job,B)" = "undecided drift" ]
	[ "$(compared flags r0 new --tags job,B)" = correlated ]
	has "$(leap compare new --tags job,B 2>&1)" "ran one after the other while r0 drifted"
	# The first tag drifts from 5 to 5.15 J.
	leap report new --summary --format tsv >summary.tsv
	[ "$(cells flags tag=job <summary.tsv)" = correlated ]
	near "$(cells ci_high_j tag=job <summary.tsv) - $(cells ci_low_j tag=job <summary.tsv)" 0.17 0.02
	gives 3 '"max_j": 5.14'
	has "$output" "correlated), limit 5.14 J; the values drift"
	{ calipers job 0.1 60 0.3 && calipers B 0.6 60 0.303 && calipers C 0.6 60 0.3; } >new/$CONTROL
	[ "$(compared verdict r0 new --tags job,B)" = more ]
	[ "$(compared verdict r0 new --tags job,C)" = undecided ]
}

@test "correlated repetitions are flagged, and most intervals hold the truth" {
	# Each of 100 tags has 30 levels about 10 W, correlated at 0.8.
	python3 - <<-'END'
		import random
		random.seed(1)
		with open("p.csv", "w") as table, open("control", "w") as control:
		    print("time (s),cpu (W)", file=table)
		    for i in range(3000):
		        x = random.gauss(0, 0.03) if i % 30 == 0 else 0.8 * x + random.gauss(0, 0.018)
		        for k in range(20):
		            print(f"{i * 0.2 + k / 100:.2f},{10 * (1 + x) + k % 2 / 1e4:.5f}", file=table)
		        print(f",t{i // 30},{i * 0.2 + 0.03:.2f}s,{i * 0.2 + 0.15:.2f}s", file=control)
	END
	leap import p.csv -o run
	cp control run/$CONTROL
	leap report run --summary --format json >summary.json
	holds "$(jq 'map(select(.n == 30 and .flags == "correlated")) | length' summary.json) >= 88"
	holds "$(jq 'map(select(.n == 30 and .ci_low_j <= 1.2 and 1.2 <= .ci_high_j)) | length' summary.json) >= 82"
}

@test "a wander is flagged however slight, and warned of only if it matters" {
	record slight 31 '10 + 0.02 * cos(t / 2.4)'
	record large 31 '10 + 0.5 * cos(t / 2.4)'
	calipers job 0.1 30 0.8 | tee slight/$CONTROL >large/$CONTROL
	run -0 --separate-stderr leap report slight --summary --format tsv
	[ "$(cells flags tag=job <<<"$output")" = correlated ]
	[[ $stderr != *warning* ]]
	has "$(leap report large --summary 2>&1)" "the values are correlated"
}

@test "more rails do not hide an obvious result" {
	board board.json one 1 1 1 1
	record run 52 '1;1;1;1' -b board.json
	calipers @command 0 5 0.12 iteration=N,command=quick >run/$CONTROL
	# In R, t.test(c(0.24, 0.34, 0.44, 0.38, 0.5) - 0.12) gives p = 0.0042.
	for command in 1 2 3 4 5 6 7 8 9; do
		iteration=0
		for seconds in 0.24 0.34 0.44 0.38 0.5; do
			calipers @command $((5 * command + iteration)) 1 $seconds "iteration=$((++iteration)),command=slow$command"
		done
	done >>run/$CONTROL
	leap compare run --format tsv >result.tsv
	[ "$(cells verdict <result.tsv | uniq -c | xargs)" = "45 more" ]
	holds "$(cells p_holm <result.tsv | sort -g | head -1) > 0.05"
	near "$(cells p_rail rail=total <result.tsv | head -1)" "9 * $(cells p_value rail=total <result.tsv | head -1)" 0.001
}

@test "a sleep current on exact data passes its budget" {
	awk 'BEGIN { print "time (s),cpu (W)"; for (n = 0; n < 6000; n++) print n / 1000 ",6e-6" }' >sleep.csv
	leap import sleep.csv -o new
	calipers job 0.005 5 0.99 >new/$CONTROL
	gives 0 '"max_w": 9e-6'
	gives 1 '"max_w": 5e-6'
}

@test "an option given twice is an error if the first would be missed, and else a warning" {
	record old 6 10
	record new 6 12
	calipers job 0.1 5 0.8 | tee old/$CONTROL control >new/$CONTROL
	gives 1 '"max_increase_pct": 5' --baseline old --base=old/
	for words in "compare new --tags a,b --tags a,c" "report new -e control --control new/$CONTROL" \
		"report new --rounds --effective job --effective x" "import old.csv --marks a --marks b"; do
		# shellcheck disable=SC2086 # several arguments
		run -2 leap $words
		has "$output" "is given twice"
	done
	run -0 --separate-stderr leap compare old new --format json --format tsv
	[ "$(cells verdict <<<"$output")" = more ]
	has "$stderr" 'warning: --format is given twice, so "tsv" replaces "json"'
	record two 1 '1;2'
	run -0 leap plot two --rail r0 --rail r1 -o two.svg
	[[ $output != *twice* ]]
	run -0 leap report new --precision 5% --precision 5%
	[[ $output != *twice* ]]
}
