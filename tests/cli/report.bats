#!/usr/bin/env bats
# leap report and leap sync.
# shellcheck disable=SC2016,SC2154 # R has its own dollars; bats sets $stderr

load common
load import

# One rail, called CPU, at 2 W for 1 s, then a rail called Bridge at 1 mW.
import_steady() {
	awk 'BEGIN { for (i = 0; i <= 1000; i++) print "2,0.001" }' >watts.csv
	echo '{"rate_hz": 1000, "rails": [{"name": "CPU", "power": {"channel": 0}},
		{"name": "Bridge", "power": {"channel": 1}}]}' >board.json
	import_table watts.csv -b board.json -o run
}

# A table with a sync column, and its marks: wire SEED LEVEL.
# The counter runs at 1 GHz from 10^12, and the table's clock is 50 ppm slow.
wire() {
	awk -v seed="$1" -v high="$2" 'BEGIN {
		srand(seed)
		print "# ticks_per_second\t1000000000\nseq\tlevel\tbefore\tafter" >"marks.tsv"
		edge = 0.01
		for (i = 0; i < 50000; i++) {
			t = i / 10000 * (1 + 50e-6)
			if (t >= edge) {
				level = !level
				printf "%d\t%d\t%.0f\t%.0f\n", n++, level, 1e12 + edge * 1e9 - 1000, 1e12 + edge * 1e9 + 1000 >"marks.tsv"
				edge += 0.02 + 0.06 * rand()
			}
			print (t >= 4 && t < 4.01 ? 9 : 1) "," level * high >"wire.csv"
		}
	}'
	echo '{"rate_hz": 10000, "sync": {"channel": 1},
		"rails": [{"name": "CPU", "power": {"channel": 0}}]}' >board.json
}

@test "the run of format version 1 gives the energies that it was made with" {
	cp -r "$ROOT/tests/data/version-1" run
	run -0 --separate-stderr leap report run --format tsv
	[ -z "$stderr" ]
	[ "$(cells run <<<"$output" | sort -u)" = three-streams ]
	near "$(cells energy_j tag=steady rail=total <<<"$output")" "0.7 * 41.5" 1e-6
	for rep in 1 2; do
		near "$(cells energy_j tag=step rep=$rep rail=board <<<"$output")" "0.18 * 20" 1e-6
		near "$(cells energy_j tag=step rep=$rep rail=package <<<"$output")" "0.18 * 30" 1e-5
	done
	near "$(cells mean_w tag=seconds rail=fan <<<"$output")" 1.5 1e-9
	near "$(cells coverage tag=restart rail=board <<<"$output")" 0.7 0.001
	[ "$(cells flags tag=open rail=board <<<"$output")" = unclosed ]
}

@test "the stanza and the tag's table keep Atom-LEAP's layout" {
	import_steady
	printf 'print hello, hello, 0.25s, 0.75s\nagain, hello, 0s, 0.01s\n' >control
	run -0 leap report run -e control -t tables/new
	has "$output" "print hello (hello)

CPU_Energy (J) = 1.000000
Bridge_Energy(J) = 0.000500000
CPU_Average_Power (W) = 2.000000
Bridge_Average_Power(W) = 0.00100000
"
	has "$output" "hello: 2 calipers"
	[ "$(tr '\t' '|' <tables/new/hello.tsv)" = "# CPU (J)|BR (J)|CPU (W)|BR (W)
1.000000|0.000500000|2.000000|0.00100000
0.0200000|0.0000100000|2.000000|0.00100000" ]
	[ ! -e tables/new/SIMULATED ]
	[ ! -e run/regions.tsv ]
}

@test "the layouts without flags never pass off part of a caliper as all of it" {
	import_steady
	echo 'half outside, half, 0.5s, 1.5s' >control
	run -0 leap report run -e control -t tables
	has "$output" "CPU_Energy (J) = NA"
	has "$output" "# flags: outside"
	[ "$(tail -n 1 tables/half.tsv | xargs)" = "NA NA NA NA" ]
	[ "$(cells flags row=1 <tables/half.flags)" = outside ]
}

# bats test_tags=r
@test "R reads every row, whatever the descriptions hold" {
	cat >texts <<-'END'
		a 3.5" disk
		"quoted", and "not closed
		it's a	tab
		# no comment, \n back\slash\
		µJ für 電力 </script>
	END
	leap acquire -d sim -o run -- sh -c '
		while IFS= read -r text; do
			control_append "$(getticks)" "$(getticks)" "a\"tag" "$text"
		done <texts'
	leap report run --format json >table.json
	jq -r '.[] | select(.rail == "CPU" and .tag == "a\"tag") | .description' table.json | cmp - texts
	LC_ALL=C.UTF-8 Rscript - <<-'END'
		x <- read.delim("run/regions.tsv")
		stopifnot(nrow(x) == 7 * 6, is.numeric(x$energy_j), !anyNA(x$energy_j))
		stopifnot(identical(x$description[x$rail == "CPU"][1:5], readLines("texts")))
		stopifnot(nrow(read.delim("run/summary.tsv")) == 3 * 6)
	END
}

# bats test_tags=r
@test "the summary agrees with R" {
	leap acquire -d sim,unpaced,seed=1 --duration 12 -o run >/dev/null
	for i in 0 1 2 3 4 5 6 7; do echo "x, x, $i.1s, $i.$((i * 5 % 8 + 2))s"; done >control
	echo 'left out, x, 11s, 13s' >>control
	leap report run -e control --format tsv >regions.tsv
	leap report run -e control --summary --format tsv >summary.tsv
	Rscript - <<-'END'
		x <- subset(read.delim("regions.tsv"), tag == "x" & rail == "CPU" & flags == "ok")
		s <- subset(read.delim("summary.tsv"), tag == "x" & rail == "CPU")
		j <- x$energy_j
		stopifnot(all.equal(
			c(8, mean(j), sd(j), t.test(j)$conf.int, median(j), mean(x$duration_s)),
			c(s$n, s$mean_j, s$sd_j, s$ci_low_j, s$ci_high_j, s$median_j, s$mean_s),
			tolerance = 1e-7))
	END
}

@test "a tag is never a path, nor an escape code" {
	import_steady
	mkdir out
	printf 'up, ../up, 0s, 1s\nroot, /tmp/x, 0s, 1s\n\033[31mred, .., 0s, 1s\n' >control
	run -0 leap report run -e control -t out/tables
	[[ $output != *$'\033'* ]]
	[ "$(ls out)" = tables ]
	[ "$(find out -type f -printf '%f\n' | LC_ALL=C sort | xargs)" = "%2E.%2Fup.tsv %2E..tsv %2Ftmp%2Fx.tsv @capture.tsv" ]
}

@test "a copy without its derived files gives the same bytes" {
	leap acquire -d sim -o run -- "$LEAP_BUILD/workloads/sort" 2
	mkdir elsewhere
	cp -r run elsewhere/renamed
	rm -r elsewhere/renamed/{sync.json,regions.tsv,summary.tsv,reports}
	(cd elsewhere && TZ=Asia/Tokyo leap report renamed --format tsv) | cmp - run/regions.tsv
	diff -r run elsewhere/renamed
	leap report run --format tsv | cmp - elsewhere/renamed/regions.tsv
}

@test "a clock map that the release stored is used as it is" {
	cp -r "$ROOT/tests/data/version-1" run
	cp "$ROOT/tests/data/version-1-sync.json" run/sync.json
	run -0 --separate-stderr leap report run --format tsv
	cmp run/sync.json "$ROOT/tests/data/version-1-sync.json"
	near "$(cells energy_j tag=steady rail=total <<<"$output")" "0.7 * 41.5" 1e-6
	leap plot run
	has "$(cat run/plot.html)" '"residuals":[['
	cmp run/sync.json "$ROOT/tests/data/version-1-sync.json"
	jq -cS . "$ROOT/tests/data/version-1-sync.json" | tee sorted.json >run/sync.json
	leap report run
	cmp run/sync.json sorted.json
	leap sync run
	[ "$(jq .method_version run/sync.json)" -gt 1 ]
}

@test "-b gives other numbers, and leaves the run's own alone" {
	import_steady
	leap report run >/dev/null
	cp -r run before
	echo '{"rails": [{"name": "half", "power": {"channel": 0, "gain": 2}}]}' >other.json
	near "$(leap report run -b other.json --format tsv | cells energy_j rail=half)" 1 1e-9
	diff -r run before
}

@test "several runs make one table, and a bad one is an error" {
	import_steady
	import_table watts.csv -b board.json -o second
	[ "$(leap report run second --format json | jq -c '[.[].run] | unique')" = '["run","second"]' ]
	run -2 --separate-stderr leap report run absent second --format tsv
	[ "$(cells run rail=CPU <<<"$output" | xargs)" = "run second" ]
	has "$stderr" "absent: cannot open the run"
	run -2 sh -c 'leap report run >/dev/full'
	has "$output" "standard output: cannot write"
}

@test "fault 24: a locale with decimal commas changes nothing" {
	localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8"
	german=(env LOCPATH="$PWD" LC_ALL=de_DE.UTF-8)
	cp -r "$ROOT/tests/data/version-1" a
	cp -r a b
	[ "$(cd a && "${german[@]}" leap report .)" = "$(cd b && LC_ALL=C leap report .)" ]
	diff -r a b
	"${german[@]}" LEAP_TEST_DECIMAL_COMMA=1 "$LEAP_BUILD/tests/unit/test_output"
}

@test "sync takes marks and the calipers beside them" {
	mkdir target
	(cd target && wire 1 3.3)
	echo 'pulse, pulse, 1004000000000, 1004010000000' >target/Energy_Caliper_Control_File
	import_table target/wire.csv -b target/board.json -o run
	run -0 --separate-stderr leap sync run target
	[[ $output =~ edges\ matched,\ drift\ -[45][0-9.]+\ ppm.*bound ]]
	rm -r target
	leap report run --format tsv >table
	near "$(cells start_s tag=pulse <table)" "4 / (1 + 50e-6)" "$(cells time_err_s tag=pulse <table)"
	near "$(cells energy_j tag=pulse <table)" 0.09 "$(cells energy_err_j tag=pulse <table)"
}

@test "marks of another run are refused, and the run stays as it was" {
	wire 1 3.3
	import_table wire.csv -b board.json --marks marks.tsv -o run
	cp -r run before
	wire 2 3.3
	run -2 leap sync run marks.tsv
	has "$output" "another run"
	diff -r run before
}

@test "fault 11: a dead wire is refused, and the capture is kept" {
	wire 1 0
	import_table wire.csv -b board.json --marks marks.tsv -o run
	run -2 leap sync run
	has "$output" "dead"
	run -2 leap report run
	[ -s run/capture.leap ]
}

@test "samples lost near the end are flagged, and every report warns of it" {
	wire 1 3.3
	sed -i '47000,47200d' wire.csv
	import_table wire.csv -b board.json --marks marks.tsv -o run
	printf 'a, early, 1001000000000, 1001100000000\nb, late, 1004800000000, 1004900000000\n' >control
	leap sync run
	run -0 --separate-stderr leap report run -e control --format tsv
	has "$stderr" "no edge on sync channel 1 matches"
	[ "$(cells flags tag=early <<<"$output")" = ok ]
	[ "$(cells flags tag=late <<<"$output")" = coarse-sync ]
	holds "$(cells time_err_s tag=late <<<"$output") > 0.0201"
}

@test "a counter rate that no crystal explains is called out" {
	wire 1 3.3
	sed -i 's/\t1000000000$/\t1004000000/' marks.tsv
	import_table wire.csv -b board.json --marks marks.tsv -o run
	run -0 leap report run
	has "$output" "check the marks' ticks_per_second"
}

@test "the error of the whole capture covers the doubt in its length" {
	wire 1 3.3
	sed -i '16,$d' marks.tsv
	awk -F , '{ print 1 "," (NR < 8000 ? $2 : 0) }' wire.csv >short.csv
	import_table short.csv -b board.json --marks marks.tsv -o run
	leap report run --format tsv >table
	near "$(cells energy_j <table)" "4.9999 * (1 + 50e-6)" "$(cells energy_err_j <table)"
}

@test "runs of one name stay apart" {
	import_steady
	mkdir other
	cp -r run other/
	[ "$(leap report run other/run -t tables --format tsv | cells run rail=CPU | xargs)" = "run other/run" ]
	[ -f tables/other%2Frun/@capture.tsv ]
	cmp run/regions.tsv other/run/regions.tsv
}
