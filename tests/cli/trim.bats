#!/usr/bin/env bats
# leap trim: what a smaller run keeps, what it bounds, and what it refuses.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load resume

CONTROL=Energy_Caliper_Control_File

# table RUN [OPTION]...: its regions, without the run's name.
table() {
	leap report "$@" --format tsv 2>/dev/null | cut -f 2-
}

# figure COLUMN TAG RUN [OPTION]...: of the rail `device`.
figure() {
	table "${@:3}" | cells "$1" "tag=$2" rail=device
}

# 4 s of means at 10 kHz. The device draws 1 mA at 3 V, but 1 A at 2 V from
# 1.203 s to 1.204 s. So the burst has 2 mJ and 1 mC.
import_burst() {
	awk 'BEGIN {
		print "current (A),voltage (V)"
		for (i = 0; i < 40000; i++) print (i >= 12030 && i < 12040 ? "1,2" : "0.001,3")
	}' >burst.csv
	leap import burst.csv -r 10000 --kind mean -o run 2>/dev/null
	echo 'the burst, burst, 1.2025s, 1.2045s' >run/$CONTROL
}

stored() {
	cp -r "$ROOT/tests/$1" "$2"
}

@test "a run's own caliper keeps its figures, and a new one is bounded" {
	import_burst
	run -0 leap trim run -o small --rate 10
	has "$output" "1 caliper kept"
	near "$(figure energy_j burst small)" 0.002003 1e-10
	near "$(figure charge_c burst small)" 0.001001 1e-10
	[ "$(figure peak_w burst small)" = 2 ]
	[ "$(table small)" = "$(table run)" ]

	printf '%s\n' 'a, on, 1.202s, 1.205s' 'b, beside, 1.21s, 1.29s' 'c, around, 0.5s, 3.5s' \
		'd, quiet, 2.03s, 3.57s' 'moved and renamed, again, 1.2025s, 1.2045s' >new
	run -0 --separate-stderr leap report small -e new --format tsv
	has "$stderr" "new: 4 calipers are not the original's"
	for truth in on=0.002006 beside=0.00024 around=0.010997 quiet=0.00462; do
		near "$(cells energy_j "tag=${truth%=*}" <<<"$output")" "${truth#*=}" \
			"$(cells energy_err_j "tag=${truth%=*}" <<<"$output")"
		[ "$(cells peak_w "tag=${truth%=*}" <<<"$output")" = NA ]
		[ "$(cells peak_a "tag=${truth%=*}" <<<"$output")" = NA ]
	done
	near "$(cells charge_c tag=on <<<"$output")" 0.001002 "$(cells charge_err_c tag=on <<<"$output")"
	[ "$(cells flags tag=on <<<"$output")" = short ]
	# The product of the means would give 0.01199 J.
	near "$(cells energy_j tag=around <<<"$output")" 0.010997 1e-8
	holds "$(cells energy_err_j tag=quiet <<<"$output") < 1e-6"
	[ "$(cells peak_w tag=again <<<"$output")" = 2 ]
}

@test "a line keeps its figures when it is flagged, and loses them when its times change" {
	import_burst
	leap trim run -o small --rate 10
	printf '%s\n' 'a, warm, 1.2025s, 1.2045s, flags=warmup' 'b, odd, 1.2025s, 1.2045s, flags=suspect' \
		'c, vague, 1.2025s, 1.2045s, within=1ms' >small/$CONTROL
	[ "$(table small | cells flags | xargs)" = "warmup suspect short,coarse-sync ok" ]
	[ "$(table small | cells peak_w | xargs)" = "2 2 NA 2" ]
}

@test "a stretch has the same samples at the same times, and says what it leaves out" {
	import_burst
	printf '%s\n' 'a, early, 0.1s, 0.2s' 'b, across, 0.9s, 1.1s' >>run/$CONTROL
	run -0 leap trim run -o part --from 1 --to 2
	has "$output" "1 caliper outside the stretch, and 1 cut off by its ends"
	run -0 --separate-stderr leap report part --format tsv
	has "$stderr" "is trimmed to the time from 1 s to 2 s"
	[ "$(cells tag <<<"$output" | xargs)" = "burst @capture" ]
	[ "$(cells start_s tag=@capture <<<"$output")" = 1.000000000 ]
	near "$(cells energy_j tag=@capture <<<"$output")" 0.004997 1e-10
	printf '%s\n' 'a, on, 1.20305s, 1.205s' 'b, all, 1s, 2s' >new
	[ "$(table part -e new | head -n 3)" = "$(table run -e new | head -n 3)" ]
	[ "$(leap export part --format csv -e new --tag all)" = "$(leap export run --format csv -e new --tag all | sed s/^run,/part,/)" ]
	echo 'a, gone, 0.1s, 0.2s' >new
	has "$(figure flags gone part -e new)" outside
	run -0 leap verify part
	has "$output" "left out when the run was trimmed"
}

@test "the stored example gives its known contents, and needs its kept.leap whole" {
	stored data/trimmed-1 run
	run -0 --separate-stderr leap report run --format tsv
	[ "$(cells source <<<"$output" | uniq)" = simulated ]
	near "$(cells energy_j tag=step rep=1 rail=board <<<"$output")" 3.6 1e-4
	near "$(cells peak_w tag=step rep=1 rail=board <<<"$output")" 20 1e-6
	printf '%s\n' 'a, late, 502150000000ns, 502310000000ns' 'b, lost, 501400000000ns, 502000000000ns' >new
	run -0 --separate-stderr leap report run -e new --format tsv
	near "$(cells energy_j tag=late rail=board <<<"$output")" 2.7 "$(cells energy_err_j tag=late rail=board <<<"$output")"
	near "$(cells energy_j tag=late rail=package <<<"$output")" 4.8 0.001
	has "$(cells flags tag=lost rail=board <<<"$output")" gap
	has "$(cells flags tag=late rail=fan <<<"$output")" coarse-sync

	cp run/kept.leap whole
	printf x | dd of=run/kept.leap bs=1 seek=5000 conv=notrunc status=none
	run -2 leap report run
	has "$output" "run/kept.leap: is damaged"
	run -1 leap verify run
	head -c -40 whole >run/kept.leap
	run -2 leap report run
	rm run/kept.leap
	run -2 leap report run
	has "$output" "run/kept.leap: is missing"
	run -1 leap verify run
	stored data/version-1 original
	leap trim original -o other --rate 5
	cp other/kept.leap run
	run -2 leap report run
	has "$output" "does not fit the capture"
}

# bats test_tags=slow
@test "every kind of stored run keeps its tables, and a stretch keeps its rows" {
	for folder in "$ROOT"/tests/pinned/runs/* "$ROOT"/tests/data/{version,profile}-1; do
		rm -rf run small part both
		cp -r "$folder" run
		table run >rows
		leap trim run -o small --rate 2
		table small | cmp - rows
		[ "$(table small --summary)" = "$(table run --summary)" ]
		read -r from to < <(awk -F '\t' '$2 == "@capture" { print $8 + $9 / 4, $8 + 0.8 * $9; exit }' rows)
		leap trim run -o part --from "$from" --to "$to"
		leap trim small -o both --from "$from" --to "$to"
		for trimmed in part both; do
			run -1 grep -vxFf <(cut -f 2,4- rows) <(table $trimmed | grep -v @capture | cut -f 2,4-)
		done
		leap verify small part both
	done
}

@test "a stretch of a study has only whole iterations, and the idle baseline" {
	stored pinned/runs/bench run
	run -0 leap trim run -o part --from 1.3 --to 2.2
	has "$output" "5 of 10 @command calipers"
	has "$output" "The idle baseline keeps its figures"
	[ "$(table part | cells iteration | grep -v NA | sort -u | xargs)" = "1 2" ]
	[ "$(jq -c '[.runs[] | select(.iteration > 0).iteration]' part/run.json)" = '[1,1,2,2]' ]
	[ "$(table part | cells net_j iteration=2)" = "$(table run | cells net_j iteration=2)" ]
	leap compare part
	leap trim run -o one --from 1.3 --to 1.9
	run -0 leap report one
	has "$output" "so the summary is of single calipers"
}

@test "the commands take a trimmed run, and say that it is one" {
	stored pinned/runs/bench run
	leap trim run -o small --rate 20
	[ "$(leap compare small --format tsv 2>/dev/null | sed s/small/run/g)" = "$(leap compare run --format tsv 2>/dev/null | sed s/bench/run/g)" ]
	for options in --brief --full --methods; do
		has "$(leap report small $options 2>/dev/null)" "trimmed to means at 20 Hz"
	done
	for format in html svg; do
		has "$(leap plot small -o - --format $format 2>/dev/null)" "trimmed to means at 20 Hz"
	done
	leap export small --format perfetto -o trace
	[ "$(leap sync small)" = "$(leap sync run)" ]
	run -0 leap battery small --capacity 1Wh
	has "$output" "make a brief event look longer"
	has "$(grep flags <<<"$output")" short
}

# bats test_tags=slow
@test "a gap and an instrument's accuracy reach a new caliper" {
	awk 'BEGIN { print "power (W)"; for (i = 0; i < 4000; i++) print (i == 1234 || i == 1235 ? "NaN" : 5) }' >gap.csv
	leap import gap.csv -r 1000 -o run
	leap trim run -o small --rate 10
	printf '%s\n' 'a, over, 0.5s, 2s' 'b, after, 2s, 3.5s' >new
	[ "$(table small -e new | cells flags | xargs)" = "gap ok gap" ]
	near "$(table small -e new | cells coverage tag=over)" '1 - 0.002 / 1.5' 1e-5
	holds "$(table small -e new | cells energy_err_j tag=over) >= 0.003 * 5"
	[ "$(leap export small --format csv 2>/dev/null | grep -c gap)" = 1 ]
	has "$(leap plot small -o - --format svg)" "means. Grey: no samples. Mark below: some missing."
	has "$(leap plot small -o - --format html)" '"shortS":1,'

	python3 -c 'import array, sys
sys.stdout.buffer.write(array.array("f", [0.02 if i % 10000 < 100 else 2e-6 for i in range(200000)]))' |
		"$ROOT/tests/models/make_ppk2.py" bursts.ppk2
	leap import bursts.ppk2 -o ppk
	leap trim ppk -o ppk-small --rate 10
	echo 'a, most, 0.25s, 1.75s' >new
	# Nordic states 10 % or more in every range.
	holds "$(table ppk-small -e new | cells charge_err_c tag=most) >= 0.1 * 15 * 0.001 * 0.02"
	near "$(table ppk-small -e new | cells charge_c tag=most)" '15 * 0.001 * 0.02 + 1.485 * 2e-6' 1e-9
}

@test "a stretch keeps pins and the console's log, and what cannot be kept is named" {
	awk 'BEGIN { print "power (W),D0"; for (i = 0; i < 3000; i++) print 5 "," (i >= 1200 && i < 1300) }' >pins.csv
	echo '{"rails": [{"name": "device", "power": {"channel": "power"}}],
		"inputs": [{"name": "radio", "channel": "D0", "threshold_v": 0.5}]}' >board.json
	leap import pins.csv -r 1000 -b board.json -o run
	echo '1.25 sent' >run/uart.log
	leap trim run -o part --from 1 --to 2
	cmp run/uart.log part/uart.log
	leap find part --pin radio >found
	near "$(figure energy_j radio part -e found)" 0.5 0.006
	run -0 leap trim run -o small --rate 10
	has "$output" "Left out: the pins"
	stored data/profile-1 profiled
	run -0 leap trim profiled -o plain --rate 10
	has "$output" "Left out: the profile"
}

@test "run.json says what a run was made from, step by step" {
	import_burst
	leap trim run -o small --rate 100
	leap trim small -o smaller --rate 10 --from 1
	[ "$(jq -c '[.name, (.trimmed[] | .name, .rate_hz, .from_s, .to_s)]' smaller/run.json)" = \
		'["smaller","run",100,null,null,"small",10,1,null]' ]
	[ "$(jq -r '.trimmed[0].bytes' smaller/run.json)" = "$(stat -c %s run/capture.leap)" ]
	[ "leap $(jq -r '.trimmed[1].leap_version' smaller/run.json)" = "$(leap --version)" ]
	[ "$(jq '[.trimmed[].fingerprint] | unique | length' smaller/run.json)" = 2 ]
	[ "$(figure peak_w burst smaller)" = 2 ]
}

@test "another board acts on a stretch's samples, and is refused on means" {
	import_burst
	leap trim run -o part --from 1 --to 2
	leap trim run -o small --rate 10
	echo '{"rails": [{"name": "device", "current": {"channel": "current"}, "supply": {"volts": 10}}]}' >board.json
	run -0 --separate-stderr leap report part -b board.json --format tsv
	has "$stderr" "the original's figures do not hold for another board"
	near "$(cells energy_j tag=burst <<<"$output")" 0.01001 1e-9
	run -2 leap report small -b board.json
	has "$output" "use the original"
	run -2 leap report small --response lag=1
	run -2 leap profile small --by tag
	run -2 leap sync part "$ROOT/tests/pinned/runs/load-point"
	has "$output" "keeps the clock map of its original"
}

@test "the original stays as it is, and a refusal or a failure leaves nothing" {
	stored data/version-1 run
	mkdir empty
	ln -s run link
	list() { find . -path ./separate-stderr-\* -prune -o -type f -printf '%p %s %T@\n' -o -print | sort; }
	before=$(list)
	refuses() {
		run -2 leap trim "${@:2}"
		has "$output" "$1"
	}
	refuses "already exists" run -o empty --rate 10
	refuses "lies inside the original" run -o link/small --rate 10
	refuses "folder above it" run -o no/small --rate 10
	refuses "its own rate is 2000 Hz" run -o small --rate 2000
	refuses "none lies between" run -o small --from 10
	refuses "nothing would be left out" run -o small --from 0 --to 10
	refuses "before --to" run -o small --from 2 --to 1
	refuses "say what to keep" run -o small
	refuses "with -o" run --rate 10
	run -2 bash -c 'ulimit -f 8; leap trim run -o small --rate 100'
	[ "$(list)" = "$before" ]
	leap trim run -o small --rate 10
	rm -r small
	[ "$(list)" = "$before" ]
}

@test "a signal leaves nothing" {
	stored data/version-1 run
	cc -shared -fPIC -o signal.so -x c - <<<'#include <signal.h>
		#include <unistd.h>
		int fsync(int fd) { return kill(getpid(), SIGTERM); }'
	mkdir out
	LD_PRELOAD=$PWD/signal.so ASAN_OPTIONS=verify_asan_link_order=0 run -143 leap trim run -o out/small --rate 10
	[ -z "$(ls -A out)" ]
}

@test "a run that is cut short or damaged says so once it is trimmed" {
	leap acquire -d sim,rails=1,unpaced -r 1000 --duration 4 -o run
	truncate -s -3000 run/capture.leap
	head -c 2000 /dev/zero | dd of=run/capture.leap bs=1 seek=15000 conv=notrunc status=none
	leap trim run -o small --rate 10
	[ "$(table small)" = "$(table run)" ]
	run -0 --separate-stderr leap report small --format tsv
	has "$stderr" "from which this run was trimmed, was cut short"
	has "$(cells flags tag=@capture <<<"$output")" unclosed
	leap trim run -o part --from 0.5
	has "$(table part | cells flags tag=@capture)" gap,unclosed
}

# bats test_tags=slow
@test "a resumed study is trimmed with all its sessions, killed ones too" {
	run -137 leap bench "${SIM[@]}" -o run --runs 3 --scan 'x=a,b' --name '{x}' \
		--prepare "$(kill_when_stored 2)" "$NOTE"
	leap bench --resume run
	leap trim run -o small --rate 10
	has_rounds small 3 a b
	[ "$(table small)" = "$(table run)" ]
	leap verify small
	run -2 leap trim run -o part --to 0.1
	has "$output" "run/session-2"
}

# The samples cannot tell these pulses from ones that are nearly 2 ms longer.
@test "steps at the edges of the means count in a new caliper's error" {
	awk 'BEGIN { print "power (W)"; for (i = 0; i < 4000; i++) print (i % 20 >= 1 && i % 20 < 10 ? 10 : 0) }' >pulses.csv
	leap import pulses.csv -r 1000 --kind point -o run
	leap trim run -o small --rate 100
	echo 'a, many, 0.515s, 3.515s' >new
	# Each of 300 steps of 10 W may lie 0.5 ms from the middle of its two samples.
	holds "$(figure energy_err_j many small -e new) >= 300 * 10 * 0.0005"
	holds "$(figure energy_err_j many small -e new) < 2 * $(figure energy_err_j many run -e new)"
}

@test "a stretch is not pooled with samples that it repeats" {
	stored pinned/runs/bench run
	leap trim run -o early --to 2.2
	leap trim run -o late --from 2.2
	leap trim late -o later --from 2.3 --rate 10
	for pair in 'run early' 'later run' 'late later'; do
		read -ra runs <<<"$pair"
		run -2 leap report --pool "${runs[@]}"
		has "$output" "would count twice"
	done
	leap report --pool early later
}

@test "a new caliper in a stretch gets the flag of an iteration that is cut off, and of no other" {
	import_burst
	printf '%s\n' 'x, @command, 0.1s, 1.1s, iteration=1, flags=failed' 'x, @command, 1.5s, 2.5s, iteration=2' >run/$CONTROL
	leap trim run -o part --from 0.5 --to 2
	printf '%s\n' 'a, bad, 0.6s, 0.9s' 'b, good, 1.6s, 1.9s' >>part/$CONTROL
	[ "$(figure flags bad part)" = failed ]
	[ "$(figure flags good part)" = ok ]
}

@test "a tag has no peak if one of its calipers is measured from means" {
	import_burst
	echo 'a, step, 2s, 3.5s' >run/$CONTROL
	leap trim run -o small --rate 10
	printf '%s\n' 'the burst, step, 0.1s, 1.9s' 'a, step, 2s, 3.5s' >new
	has "$(leap report run -e new --full | grep ^device/step)" "1.000 A"
	# The kept caliper's extremes are both 1 mA.
	[[ $(leap report small -e new --full | grep ^device/step) != *"1.000 "*A* ]]
}

@test "a trimmed run has its original's sensors in a comparison" {
	import_burst
	printf '%s\n' 'a, step, 0s, 1s' 'b, step, 1s, 2s' 'c, step, 2s, 3s' >run/$CONTROL
	for gain in 1 2; do
		echo '{"rails": [{"name": "device", "current": {"channel": "current", "gain": '$gain'},
			"supply": {"channel": "voltage"}, "tolerance_pct": 5}]}' >board.json
		leap import burst.csv -r 10000 --kind mean -b board.json -o gain-$gain
		cp run/$CONTROL gain-$gain
	done
	leap trim gain-1 -o small --rate 100
	leap trim small -o smaller --rate 10
	run -0 --separate-stderr leap compare gain-1 smaller --format tsv
	has "$stderr" "its tolerance cancels"
	[[ $stderr != *"boards differ"* ]]
	mv smaller trimmed && cp -r gain-1 smaller && sed -i s/gain-1/smaller/ smaller/run.json
	[ "$output" = "$(leap compare gain-1 smaller --format tsv 2>/dev/null)" ]
	run -0 leap compare gain-2 trimmed
	has "$output" "current.gain is 2 for gain-2"
	[[ $output != *"its tolerance cancels"* ]]
}
