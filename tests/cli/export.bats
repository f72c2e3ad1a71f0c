#!/usr/bin/env bats
# leap export.
# shellcheck disable=SC2016,SC2154 # R has its own dollars; bats sets $stderr

load common
load import

# ramp [NAME]: 1 + 2t watts for 1 s, so t + t^2 joules by time t.
ramp() {
	awk 'BEGIN { for (i = 0; i <= 1000; i++) print 1 + i / 500 }' >watts.csv
	echo '{"rate_hz": 1000, "rails": [{"name": "'"${1:-CPU}"'", "power": {"channel": 0}}]}' >board.json
	import_table watts.csv -b board.json -o run
	printf 'a, part, 0.2505s, 0.5003s\nb, part, 0.7s, 0.8s\nc, open, 0.1s, NA\n' >run/Energy_Caliper_Control_File
}

late() {
	echo '{"rails": [{"name": "CPU", "power": {"channel": 0}}]}' >board.json
	mkdir "$1"
	"$LEAP_BUILD/tests/tools/late_capture" "$1" board.json "$1/capture.leap"
}

# in_r EXPRESSION: of the table d on standard input, and its times t.
in_r() {
	Rscript -e 'd <- read.csv("stdin", check.names = FALSE); t <- d[["time (s)"]]
    area <- function(t, w) sum(diff(t) * (head(w, -1) + tail(w, -1)) / 2)
    joules <- function(rail) sum(d[[paste(rail, "(W)")]] * d[["duration (s)"]])
    cat(format('"$1"', digits = 15))'
}

# bats test_tags=r
@test "every sample comes once, with units and nanoseconds" {
	ramp
	run -0 --separate-stderr leap export run --format csv
	[ "${lines[0]}" = "time (s),CPU (W),flags,source" ]
	[ "${lines[2]}" = "0.001000000,1.002,ok,import" ]
	[ "${#lines[@]}" = 1002 ]
	near "$(in_r 'area(t, d[[2]])' <<<"$output")" 2 1e-9
}

# bats test_tags=r
@test "averaging keeps the energy, whether or not the rate divides the run" {
	ramp
	run -0 --separate-stderr leap export run --format csv --rate 10
	[ "${lines[1]}" = "0.000000000,1.1,0.100000000,ok,import" ]
	[ "${#lines[@]}" = 11 ]
	for rate in 0.1 7.3; do
		near "$(leap export run --rate $rate | in_r 'joules("CPU")')" 2 1e-7
	done
}

# bats test_tags=r
@test "a tag's rows hold the energy of its calipers, to their very ends" {
	ramp
	first="0.5003 + 0.5003^2 - 0.2505 - 0.2505^2"
	leap export run --tag part -o part.csv
	near "$(in_r 'area(t[d$rep == 1], d[d$rep == 1, 2])' <part.csv)" "$first" 1e-8
	[ "$(grep -c ',2,ok' part.csv)" = 101 ]
	near "$(leap export run --tag part --rate 33 | in_r 'joules("CPU")')" "$first + 0.25" 1e-7
}

@test "fault 23: batched samples have distinct times 100 us apart at 3,600 s" {
	late point
	leap export point -o out.csv
	diff <(tail -n 1000 out.csv | cut -d , -f 1) <(seq -f '3600.%04g00000' 0 999)
}

@test "a gap is NA, among points, means and averages" {
	late point
	late mean
	[ "$(leap export point | grep NA)" = "0.100000000,NA,gap,import" ]
	[ "$(leap export mean | grep NA)" = "0.100000000,NA,3599.900000000,gap,import" ]
	leap export mean --rate 10 -o out.csv
	[ "$(grep -c ',NA,0.100000000,gap,' out.csv)" = 35999 ]
	[ "$(tail -n 1 out.csv)" = "3600.000000000,1.4995,0.100000000,ok,import" ]
}

# bats test_tags=r
@test "several streams need --rate, and then keep each rail's energy" {
	cp -r "$ROOT/tests/data/version-1" run
	run -2 leap export run
	has "$output" "--rate"
	leap export run --tag step --rate 50 -o out.csv
	near "$(in_r 'joules("board")' <out.csv)" "0.36 * 20" 1e-5
	near "$(in_r 'joules("package")' <out.csv)" "0.36 * 30" 1e-4
}

# bats test_tags=r
@test "simulated watts are labelled, and a drifting clock keeps rows and energy" {
	leap acquire -d sim,rails=1,watts=2,drift=100,seed=1,unpaced --duration 2 -o run
	leap export run -o all.csv
	[ "$(grep -vc ',ok,simulated$' all.csv)" = 1 ]
	[ "$(in_r 'all(abs(t - (seq_along(t) - 1) / 1e4) < 1e-10)' <all.csv)" = TRUE ]
	near "$(leap export run --rate 3 | in_r 'joules("CPU")')" \
		"$(cells energy_j tag=@capture rail=CPU <run/regions.tsv)" 1e-7
}

@test "importing an export warns of the flags that it drops" {
	printf '%s\n' 'time (s),CPU (W),flags,source' 0,1,ok,mcc 1,2,ok,mcc 2,2,ok,mcc >plain.csv
	run -0 import_table plain.csv -o plain
	[[ $output != *flagged* ]]
	sed '3s/ok/clipped/' plain.csv >clipped.csv
	run -0 import_table clipped.csv -o clipped
	has "$output" "clipped.csv:3: this row is flagged (1 in all)"
}

# bats test_tags=r
@test "a rail's name stays one cell of text" {
	ramp '=A1, 3.5\" disk'
	[ "$(leap export run | in_r 'names(d)[2]')" = "'=A1, 3.5\" disk (W)" ]
}

@test "the rows of a caliper that is cut, or of an iteration that was, are flagged" {
	ramp
	printf '%s\n' ', @command, 0.1s, 0.3s, iteration=1' ', a, 0.1s, 0.2s' \
		', @command, 0.4s, NA, iteration=2' ', a, 0.4s, 0.5s' ', b, 0.9s, 2s, iteration=3' >control
	[ "$(leap export run -e control --tag a | cut -d , -f 3,4 | uniq | xargs)" = "rep,flags 1,ok 2,unclosed" ]
	[ "$(leap export run -e control --tag b --rate 50 | cut -d , -f 5 | uniq | xargs)" = "flags outside" ]
}

@test "what cannot be exported is refused, and no file is harmed" {
	ramp
	echo kept >out.csv
	run -2 leap export run --tag prat -o out.csv
	has "$output" '"part"'
	[ "$(cat out.csv)" = kept ]
	run -2 leap export run --tag open
	has "$output" unclosed
	run -2 leap export run --rate 5000
	has "$output" "only averages down"
	run -2 leap export run --format xls
	run -2 leap export run -o run/capture.leap
	run -2 bash -c 'leap export run >/dev/full'
	run -0 leap export run -o /dev/stdout
	has "$output" "time (s)"
}

@test "import reads an export back, with its energy and its label" {
	ramp
	leap export run | import_table - -o points
	leap export run --rate 7.3 | import_table - -o means
	for copy in points means; do
		near "$(leap report $copy --format tsv | cells energy_j)" 2 1e-7
	done
	leap acquire -d sim,rails=1,unpaced --duration 1 -o made-up
	leap export made-up --rate 10 | import_table - -o again
	[ "$(leap report again --format tsv | cells source)" = simulated ]
}

@test "a damaged last block of a synced run ends the samples with a row of NA" {
	cp -r "$ROOT/tests/pinned/runs/arrival" run
	printf damage | dd of=run/capture.leap bs=1 seek=2000 conv=notrunc status=none
	run -1 leap verify run
	[[ $output == *"0.150000 s to 0.290000 s: damaged samples"* ]]
	run -0 --separate-stderr leap export run --format csv
	[[ ${lines[-2]} == 0.150000000,[0-9]* ]]
	[[ ${lines[-1]} == 0.152000000,NA,*gap* ]]
}

@test "a capture that shrinks meanwhile is an error, and not a gap" {
	leap acquire -d sim,unpaced --duration 5 -o run
	# The export stands still at a full pipe, long before its last block.
	run -2 bash -o pipefail -c 'leap export run | {
		read -r && truncate -s 50000 run/capture.leap && cat >/dev/null; }'
	has "$output" "run/capture.leap: changed or became unreadable"
}
