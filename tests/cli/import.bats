#!/usr/bin/env bats

load common
load import

# 2 A through 0.1 ohm at 5 V, for 3 s: 30 J.
make_table() {
	awk 'BEGIN { for (i = 0; i <= 300; i++) print "0.2,5.0,0.0" }' >volts.csv
	cat >board.json <<-'END'
		{"rate_hz": 100, "rails": [{"name": "CPU",
		  "shunt": {"channel": 0, "ohms": 0.1}, "supply": {"channel": 1}}]}
	END
}

# energy RUN RAIL [OPTION]...
energy() {
	leap report "$1" "${@:3}" --format tsv |
		cells energy_j tag=@capture "rail=$2"
}

# refused MESSAGE ARGUMENT...
refused() {
	run -2 leap import "${@:2}" -o failed
	has "$output" "$1"
	[ ! -e failed ]
}

# stored_responses RUN: each rail's response in the capture's header.
stored_responses() {
	grep -aoE '"response":\{[^}]*\}' "$1/capture.leap" | cut -d : -f 2-
}

@test "an EEMBC trace gives its submitters' energies within 0.01 %" {
	need_trace mlperf-tiny-js110
	import_table "$TRACE/trace1-energy.bin" -o run
	leap report run -e "$TRACE/calipers.txt" --format tsv >table
	local rep=0 joules
	for joules in 24.491326 24.533993 24.612271 24.475411 24.724245; do
		rep=$((rep + 1))
		near "$(cells energy_j tag=inference rep=$rep <table)" \
			$joules "$joules * 1e-4"
	done
}

@test "an MCC 128 table gives the trapezoid's energies within 1e-6" {
	need_trace mcc128-dram
	import_table "$TRACE/volts.csv" -b "$TRACE/board.json" -o run
	echo 'STREAM, all, 0s, 8.295s' >calipers
	leap report run -e calipers --format tsv >table
	local pair
	for pair in vpp0=3.19743998 vdd0=34.3400676 vpp1=3.10420172 \
		vdd1=33.2372374 total=73.8789467; do
		near "$(cells energy_j tag=all "rail=${pair%=*}" <table)" \
			"${pair#*=}" "${pair#*=} * 1e-6"
	done
}

@test "a table is read from a pipe, in UTF-16 with decimal commas" {
	make_table
	tr ',.' ';,' <volts.csv | iconv -t UTF-16 |
		import_table - -b board.json -o run 2>said
	has "$(cat said)" "301 samples at 100 Hz (3 s)"
	near "$(energy run CPU)" 30 1e-7
}

@test "the summary counts a sample for each row of means" {
	printf '%s\n' 'power (W)' 1 2 3 4 >means.csv
	import_table means.csv -r 2 --kind mean -o run 2>said
	has "$(cat said)" ": 4 samples at about 2 Hz (2 s)"
}

@test "-r overrides the board's rate, and says so" {
	make_table
	run -0 import_table volts.csv -b board.json -r 200 -o run
	has "$output" "overrides"
	near "$(energy run CPU)" 15 1e-7
}

@test "columns that the board leaves out stay in the capture" {
	make_table
	echo '{"rails": [{"name": "a", "power": {"channel": 0}}]}' >first.json
	import_table volts.csv -b first.json -r 100 -o run
	near "$(energy run CPU -b board.json)" 30 1e-7
}

@test "--volts supplies a recording of current alone" {
	printf 'I (mA)\n500\n500\n500\n' >amps.csv
	echo '{"rails": [{"name": "a", "current": {"channel": "I"}}]}' >amps.json
	import_table amps.csv -b amps.json -r 1 --volts 3.3 -o run
	near "$(energy run a)" 3.3 1e-8
	refused "has no supply" amps.csv -b amps.json -r 1
	refused "rate is not known" amps.csv -b amps.json --volts 3.3
	make_table
	refused "--volts has no use" volts.csv -b board.json --volts 3.3
}

@test "a missing value is a flagged gap" {
	make_table
	sed -i '100s/0.2/NA/' volts.csv
	run -0 import_table volts.csv -b board.json -o run
	has "$output" "volts.csv:100:"
	near "$(energy run CPU)" 30 1e-7
	has "$(leap report run --format tsv | cells flags)" gap
}

@test "a failed import leaves no run, and an old run alone" {
	make_table
	refused "needs a board file" volts.csv
	refused "cannot open" absent.csv -b board.json
	import_table volts.csv -b board.json -o run
	run -2 leap import volts.csv -b board.json -r 1 -o run
	near "$(energy run CPU)" 30 1e-7
	echo 0.2,5.0 >>volts.csv
	refused "volts.csv:302: 2 cells" volts.csv -b board.json
	run -2 leap import volts.csv
	has "$output" "-o RUN"
}

@test "--marks places calipers in ticks by the table's sync column" {
	mkdir host
	# 1 kHz; a sample is 1e6 ticks; 2 W from 2 s to 4 s, else 1 W.
	awk 'BEGIN {
		marks = "host/marks.tsv"
		print "# ticks_per_second\t1000000000" >marks
		print "seq\tlevel\tbefore\tafter" >marks
		edge = 20
		for (i = 0; i < 6000; i++) {
			if (i == edge) {
				level = !level
				at = 7e9 + (i - 0.1 - n * 7 % 9 / 10) * 1e6
				printf "%d\t%d\t%.0f\t%.0f\n", n, level,
					at - 1000, at + 1000 >marks
				n++
				seed = (seed * 75 + 74) % 65537
				edge += 25 + seed % 53
			}
			print (i >= 2000 && i < 4000 ? "2.0" : "1.0") "," level * 3.3
		}
	}' >watts.csv
	echo 'busy, work, 9500000000, 11500000000' >host/Energy_Caliper_Control_File
	echo '{"rate_hz": 1000, "rails": [{"name": "a", "power": {"channel": 0}}]}' \
		>board.json
	refused '"sync"' watts.csv -b board.json --marks host
	sed -i 's/^{/{"sync": {"channel": 1}, /' board.json
	refused "watts.csv:1:" watts.csv -b board.json --marks watts.csv
	import_table watts.csv -b board.json --marks host -o run
	cmp host/marks.tsv run/marks.tsv
	near "$(leap report run --format tsv | cells energy_j tag=work)" 3.5 0.002
}

# steady HEADER CELLS: 201 rows at 100 Hz, and a board that reads column 1.
steady() {
	awk -v header="$1" -v cells="$2" 'BEGIN { print header
		for (i = 0; i <= 200; i++) printf "%.2f,%s\n", i / 100, cells }' >in.csv
	echo '{"rails": [{"name": "a", "power": {"channel": 1}}]}' >watts.json
	echo '{"rails": [{"name": "a", "current": {"channel": 1}}]}' >amps.json
}

@test "a meter's overflow is a gap, with a board and a rate too" {
	steady 'time (s),P (W)' 2
	sed -i '100s/,2$/,9.9E37/' in.csv
	import_table in.csv -b watts.json -r 100 -o run
	near "$(energy run a)" 4 1e-9
	[ "$(leap report run --format tsv | cells flags)" = gap ]
}

@test "markers and logic inputs become calipers, with a board and a rate too" {
	steady 'time (s),P (W),marker,D0' 2,,0
	sed -i '52s/,,/,go,/; 152s/,,/,end,/; 22,41s/0$/1/' in.csv
	import_table in.csv -b watts.json -r 100 -o run
	leap report run --format tsv >table
	near "$(cells start_s tag=go <table)" 0.5 1e-9
	near "$(cells energy_j tag=go <table)" 2 1e-9
	near "$(cells energy_j tag=D0 <table)" 0.4 1e-9
}

@test "a micro sign in another encoding is refused, and --unit settles it" {
	local micro options
	# These are the bytes of CP437, Shift-JIS and GBK, and a lost character.
	for micro in $'\xe6' $'\x83\xca' $'\xa6\xcc' '?'; do
		LC_ALL=C steady "time (s),I (${micro}A)" 500
		for options in '-b amps.json -r 100' '-b amps.json' ''; do
			# shellcheck disable=SC2086 # a list of words
			set -- in.csv $options --volts 3.3
			refused 'in.csv:1: "I (' "$@"
			has "$output" "which leap does not know"
			has "$output" "--unit 1=uA"
			import_table "$@" --unit 1=uA -o run
			near "$(leap report run --format tsv | cells energy_j)" 0.0033 1e-12
			rm -r run
		done
	done
}

@test "an unknown unit is refused wherever it stands, but only if a rail reads it" {
	local header
	for header in 'I (pA)' 'I [x1000]' 'I (1e-6 A)' $'I_\xe6A' $'I (\xe6amps)' \
		$'I\\ns,\xe6A' 'I\ns,pA' 'I (A)\ns,pA' I_pA $'I-\xe6A' $'I \xa3gA' $'I (\xe6 A)' \
		$'I\x81i\x83\xcaA\x81j' 'I (&#181;A)' 'I (×1000)' 'I (A*1e-6)' 'I (x1000) (A)' \
		'I\ns,1e-6 A' 'I\ns,x1000'; do
		LC_ALL=C steady "time (s),$header" 500
		refused "which leap does not know" in.csv -b amps.json -r 100 --volts 3.3
		refused "which leap does not know" in.csv --volts 3.3
	done
	steady 'time (s),I,Unit' 500,pA
	refused "which leap does not know" in.csv -b amps.json --volts 3.3
	steady 'time (s),power.draw [dBm]' 20
	refused "which leap does not know" in.csv
	LC_ALL=C steady $'time (s),I1 (mA),I2 (\xe6A)' 1,500
	refused "--unit 2=uA" in.csv --volts 3.3
	for header in 'P (ch 0)' 'P [0]' 'rail (3.3V)' 'P (W) (rms)' 'ΔW'; do
		steady "time (s),$header,T (K)" 2,300
		import_table in.csv -b watts.json -r 100 -o run
		near "$(energy run a)" 4 1e-9
		rm -r run
	done
}

@test "the summary names the timing, and a rate that is not used is warned of" {
	steady 'time (s),P (W)' 2
	run -0 import_table in.csv -b watts.json -r 100 -o regular
	has "$output" "timing: regular"
	[[ $output != *warning* ]]
	run -0 import_table in.csv -b watts.json -o own
	has "$output" "timing: stamped"
	[[ $output != *warning* ]]
	run -0 import_table in.csv -r 100 -o unused
	has "$output" "timing: stamped"
	has "$output" "rate of 100 Hz is not used"
	sed -i 100d in.csv
	refused "--time COLUMN" in.csv -b watts.json -r 100
	run -0 import_table in.csv -b watts.json -r 100 --time 0 -o asked
	has "$output" "is not used"
	near "$(energy asked a)" 4 1e-9
}

@test "with an option that describes it, a table with a lost row keeps its own times" {
	steady 'time (s),P (W)' 2
	sed -i 100d in.csv
	for option in '--decimal point' '--unit 1=W' '--kind point' '--device none'; do
		# shellcheck disable=SC2086 # a list of words
		run -0 import_table in.csv -b watts.json -r 100 $option -o run
		has "$output" "reads them again with their own times"
		near "$(energy run a)" 4 1e-9
		rm -r run
	done
	refused "100 rows a second, not 1000" in.csv -b watts.json -r 1000 --decimal point
	refused "--time COLUMN" <(cat in.csv) -b watts.json -r 100 --decimal point
}

@test "times with an unusual name check the rate too, and prevail over it" {
	steady 'time (s),P (W)' 2
	awk 'BEGIN { print "Sample,P (W),Relative Time (s)"
		for (i = 0; i <= 200; i++) printf "%d,2,%.2f\n", i, i / 100 + (i > 100 ? 5 : 0) }' >in.csv
	import_table in.csv -b watts.json -r 100 -o run
	near "$(energy run a)" 14 1e-9
	[ "$(leap report run --format tsv | cells flags)" = gap ]
	awk 'BEGIN { print "unix_time,P (W)"
		for (i = 0; i <= 200; i++) printf "%.1f,2\n", 1.7e9 + i / 10 }' >in.csv
	refused "10 rows a second, not 100" in.csv -b watts.json -r 100
}

@test "a regular table with dates places calipers in ISO 8601, with their error" {
	steady 'time (s),P (W)' 2
	awk 'BEGIN { print "time,P (W)"
		for (i = 0; i <= 200; i++) printf "2025-03-28T01:00:%05.2f,%d\n", i / 100, i < 100 ? 2 : 4 }' >in.csv
	echo 'x, a, 2025-03-28T01:00:00.5, 2025-03-28T01:00:01.5' >calipers
	run -0 import_table in.csv -b watts.json -r 100 --dates dmy -o run
	has "$output" "timing: regular"
	leap report run -e calipers --format tsv >table
	# 0.49 s at 2 W, one sample period at 3 W, and 0.5 s at 4 W.
	near "$(cells energy_j tag=a <table)" 3.01 1e-9
	# Half a sample, the last digit of the dates, and 200 ppm of 0.5 s.
	holds "$(cells time_err_s tag=a <table) >= 0.005 + 0.01 + 0.0001 - 1e-9"
}

@test "a unit in a title, or a charge in a cell, is not taken for the plain unit" {
	local options
	for options in '-r 100' '-r 100 --decimal point' ''; do
		steady 'values in mW\ntime (s),P' 2
		# shellcheck disable=SC2086 # a list of words
		refused "speaks of a unit" in.csv -b watts.json $options
		steady 'time (s),P' '2 W h'
		# shellcheck disable=SC2086 # a list of words
		refused "in.csv" in.csv -b watts.json $options
	done
	steady 'time (s),P (W),Unit' 2,mW
	run -0 import_table in.csv -o run
	has "$output" "--unit 1=mW"
}

@test "a marker that is a number is a marker" {
	awk 'BEGIN { print "time (s),P (W),phase"
		for (i = 0; i <= 200; i++)
			printf "%.2f,2,%s\n", i / 100, i == 10 ? "warm" : i == 50 ? "2" : i == 150 ? "end" : "" }' >in.csv
	import_table in.csv -o run
	leap report run --format tsv >table
	near "$(cells energy_j tag=warm <table)" 0.8 1e-9
	near "$(cells energy_j tag=2 <table)" 2 1e-9
}

@test "idle options change nothing in the stored tables" {
	local file count=0 line
	echo '{"rails": [{"name": "a", "power": {"channel": 1, "gain": 2}}]}' >any.json
	for file in "$ROOT"/tests/fuzz/inputs/{recording,table}/* \
		"$ROOT"/tests/pinned/tables/*.csv; do
		for line in '' '--volts 3' '-b any.json -r 10'; do
			# shellcheck disable=SC2086 # a list of words
			run import_table "$file" $line -o run
			[[ $status == [02] ]] || { echo "$file $line: $output" && false; }
			count=$((count + !status))
			rm -rf run
		done
	done
	holds "$count >= 20"
	cp -r "$ROOT"/tests/pinned/tables/* .
	import_table volts.csv -b volts.json -o volts.run
	import_table headless.csv -b headless.json -r 200 -o headless.run
	import_table wired.csv -b wired.json --marks wired -o wired.run
}

@test "a capital micro sign and full-width brackets are read as units" {
	local header
	for header in 'I (ΜA)' I_ΜA 'I（µA）'; do
		steady "time (s),$header" 500
		import_table in.csv -b amps.json -r 100 --volts 3.3 -o run
		near "$(energy run a)" 0.0033 1e-12
		rm -r run
	done
	steady 'time (s),P （W）' 2
	import_table in.csv -o run
	near "$(leap report run --format tsv | cells energy_j)" 4 1e-9
	steady 'time (s),I（pA）' 500
	refused "which leap does not know" in.csv -b amps.json -r 100 --volts 3.3
	steady 'time (s),P (W)' '"1,200.5"'
	refused 'in.csv:2: "1,200.5" under "P (W)"' in.csv -b watts.json -r 100
}

@test "a garbled column that no rail reads cannot give a wrong energy later" {
	LC_ALL=C steady $'time (s),P (W),I (\xe6A)' 2,500
	run -0 import_table in.csv -b watts.json -r 100 -o run
	has "$output" "--unit 2=UNIT"
	echo '{"rails": [{"name": "b", "current": {"channel": 2}, "supply": {"volts": 1}}]}' >later.json
	[ "$(energy run b -b later.json)" = NA ]
}

@test "a board and a rate read each row as a scan, whatever the columns are called" {
	awk 'BEGIN { print "source,D1,supply"
		for (i = 0; i <= 200; i++) print (i % 5 < 2 ? "mains" : "cell") ",1,5." i % 2 }' >in.csv
	echo '{"rails": [{"name": "a", "power": {"channel": 1}}]}' >board.json
	import_table in.csv -b board.json -r 100 -o run
	near "$(energy run a)" 2 1e-9
	[ ! -e run/Energy_Caliper_Control_File ]
}

@test "--response is stored for every rail, and wins over the board file" {
	steady 'time (s),a (W),b (W)' 2,3
	import_table in.csv --response update=0.1,window=1s,delay=0 -o run
	[ "$(stored_responses run)" = '{"update_s":0.1,"window_s":1,"delay_s":0}
{"update_s":0.1,"window_s":1,"delay_s":0}' ]
	echo '{"rails": [{"name": "a", "power": {"channel": 1},
		"response": {"update_s": 0.5, "lag_s": 2}}]}' >board.json
	import_table in.csv -b board.json --response update=100ms -o both
	[ "$(stored_responses both)" = '{"update_s":0.1,"lag_s":2}' ]
	# An EEMBC trace of two intervals of 1 uJ, at 1 Hz.
	printf '\xf1\0\0\x80\x3f\0\0\x80\x3f\0\0\x80\x3f' >trace.bin
	leap import trace.bin --response lag=0.43 -o trace
	[ "$(stored_responses trace)" = '{"lag_s":0.43}' ]
}

@test "--response is refused if it is wrong, or cannot be stored" {
	steady 'time (s),P (W)' 2
	refused 'there is no key "windw"' in.csv --response windw=1
	refused 'give --response once' in.csv --response lag=1 --response delay=1
	leap import in.csv -o first
	refused 'leave out --response, and give it to' first/capture.leap --response lag=1
}
