#!/usr/bin/env bats
# Charge and current in reports and budgets, on a made-up battery device.
# shellcheck disable=SC2154 # bats sets $stderr

load common

# device RUN [OPTION]...: 1 s of means at 20 kHz. It sleeps at 2 uA, and draws
# 4 mA for 2 ms (8 uC) after every 98 ms. From $STUCK_S on it stays awake. The
# ripple keeps the readings from looking like those of a slow sensor.
device() {
	awk -v stuck="${STUCK_S:-9}" 'BEGIN {
		print "I (uA)"
		for (i = 0; i < 20000; i++)
			print (i % 2000 >= 1960 || i >= stuck * 20000 ? 4000 : 2) + (i % 2 ? 0.25 : -0.25)
	}' >table.csv
	leap import table.csv -r 20000 --kind mean -o "$@" >said 2>&1
	awk 'BEGIN {
		for (i = 0; i < 9; i++) {
			printf "x, sleep, %.3fs, %.3fs\n", i / 10 + i / 200, i / 10 + 0.098
			printf "x, event, %.3fs, %.3fs\n", i / 10 + 0.098, i / 10 + 0.1
		}
	}' >calipers
}

# gives STATUS ENTRY [OPTION]...
gives() {
	echo "{\"budgets\": [{$2}]}" >budget.json
	run "-$1" leap check run -e calipers --budget budget.json "${@:3}"
}

@test "current alone gives charge and amps, and NA for joules and watts" {
	device run
	has "$(cat said)" "--volts V gives joules"
	leap report run -e calipers --format tsv >regions
	near "$(cells charge_c tag=event rep=3 <regions)" 8e-6 1e-14
	near "$(cells mean_a tag=sleep rep=3 <regions)" 2e-6 1e-14
	near "$(cells min_a tag=@capture <regions)" 1.75e-6 1e-14
	near "$(cells peak_a tag=@capture <regions)" 4000.25e-6 1e-12
	[ "$(cells flags <regions | sort -u)" = ok ]
	for column in energy_j energy_err_j mean_w peak_w net_j net_err_j mean_v; do
		[ "$(cells $column <regions | sort -u)" = NA ]
	done
	leap report run -e calipers --summary --format json >summary.json
	near "$(jq '.[] | select(.tag == "event").mean_c' summary.json)" 8e-6 1e-14
	near "$(jq '.[] | select(.tag == "@capture").mean_a' summary.json)" 81.96e-6 1e-13
	[ "$(jq -c '[.[] | .mean_j, .sd_j, .median_j, .mean_w, .err_j, .runs_needed] | unique' summary.json)" = "[null]" ]
	leap verify run
}

@test "the text report shows currents in a table of their own" {
	device run
	run -0 leap report run -e calipers
	has "$output" "device_Charge (C) = 0.00000800000"
	grep -E '^device/event +9 +8.000 uC .* 4.000 mA +4.000 mA +4.000 mA +2.000 ms$' <<<"$output"
	grep -E '^device/sleep +9 +156.0 nC .* 2.000 uA +1.750 uA +2.250 uA +78.00 ms' <<<"$output"
	[[ $output != *" NA"* ]]
	has "$(leap report run -e calipers --format atom)" "device_Energy (J) = NA"
	printf 't (s),I (nA),V (V)\n' >measured.csv
	seq 0 20 | sed 's/$/,30,1.8/' >>measured.csv
	leap import measured.csv -o measured
	run -0 leap report measured
	grep -E '^device/@capture +1 +600.0 nC .* 30.00 nA +1.800 V$' <<<"$output"
	has "$output" "Means by tag"
}

@test "a board file can leave a supply unknown, or give one later" {
	echo '{"rails": [{"name": "a", "current": {"channel": 0}, "supply": "unknown"},
		{"name": "b", "current": {"channel": 1}, "supply": {"volts": 2}}]}' >board.json
	yes 1,3 | head -101 >table.csv
	leap import table.csv -b board.json -r 100 -o run
	leap report run --format tsv >regions
	[ "$(cells energy_j <regions | xargs)" = "NA 6 NA" ]
	[ "$(cells charge_c <regions | xargs)" = "1 3 NA" ]
	sed 's/"unknown"/{"volts": 5}/' board.json >later.json
	[ "$(leap report run -b later.json --format tsv | cells energy_j | xargs)" = "5 6 11" ]
	leap import table.csv -b board.json -r 100 --volts 4 -o given
	[ "$(leap report given --format tsv | cells energy_j | xargs)" = "4 6 10" ]

	echo 'x, all, 0s, 1s' >calipers
	gives 2 '"tag": "all", "max_a": 9'
	has "$output" "several currents"
	gives 2 '"tag": "all", "rail": "total", "max_a": 9'
	gives 2 '"tag": "all", "max_j": 99'
	gives 0 '"tag": "all", "rail": "b", "max_j": 7, "max_a": 3.1'
	gives 1 '"tag": "all", "rail": "b", "max_c": 2.9'
}

@test "the virtual board and doctor work with a rail of current alone" {
	echo '{"device": "sim", "rate_hz": 2000, "rails": [{"name": "a",
		"shunt": {"channel": 0, "ohms": 0.1}, "supply": "unknown"}]}' >board.json
	run leap doctor -b board.json
	grep -E '^ok +rail +a: [0-9.]+ mA' <<<"$output"
	run -2 leap calibrate -b board.json --rail a --watts 1 --duration 0.2
	has "$output" "use --amps"
	run -0 leap acquire -b board.json -o run --runs auto -- sleep 0.01
	has "$output" "no energy to judge by"
}

@test "a run from before digests of current has charge too" {
	cp -r "$ROOT/tests/pinned/runs/repeated" run
	leap report run --format tsv >regions
	# The supply is steady, so volts times coulombs are nearly the joules.
	read -r joules coulombs volts < <(for column in energy_j charge_c mean_v; do
		cells $column tag=@capture rail=CPU <regions
	done | xargs)
	near "$(awk "BEGIN { print $coulombs * $volts / $joules }")" 1 0.002
}

@test "budgets limit the sleep current and each event's charge" {
	device run
	gives 0 '"tag": "sleep", "max_a": 2.1e-6'
	has "$output" "sleep on device: current 2 uA"
	has "$output" "limit 2.1 uA"
	gives 1 '"tag": "sleep", "max_a": 1.9e-6'
	gives 0 '"tag": "event", "max_c": 8.1e-6' --format markdown
	has "$output" "| 8.1 uC |"
	gives 1 '"tag": "event", "max_c": 7.9e-6' --format junit
	has "$output" "charge at most 7.9 uC"
	gives 0 '"tag": "event", "max_s": 0.003'
	# Half a sample at an edge is within the error.
	echo 'x, event, 0.097975s, 0.1s' >calipers
	gives 3 '"tag": "event", "max_c": 8.01e-6'
	echo 'x, event, 0.098s, 0.0984s' >calipers
	gives 3 '"tag": "event", "max_c": 1'
	has "$output" "too short for the sensor; make them longer if you can, or use a faster rate"
}

@test "a long sleep weighs more in the mean current than a short one" {
	device run
	printf 'x, both, %s\n' '0s, 0.098s' '0.098s, 0.1s' >calipers
	near "$(leap report run -e calipers --summary --format tsv | cells mean_a tag=both)" 81.96e-6 1e-13
	gives 3 '"tag": "both", "max_a": 8e-5'
	has "$output" "current 81.96 uA"
}

@test "a caliper that the recording cuts is left out, but cannot hide a fault" {
	device run
	cp calipers whole
	echo 'x, event, 0.999s, 1s, flags=unclosed' >>calipers
	sed -i '2s/$/, flags=outside/' calipers
	gives 0 '"tag": "event", "max_c": 8.1e-6'
	has "$output" "n = 8"
	gives 1 '"tag": "event", "max_c": 7.9e-6'
	sed '6s/$/, flags=outside/' whole >calipers
	gives 2 '"tag": "event", "max_c": 8.1e-6'
	{ cat whole && echo 'x, event, 0.998s, 1.5s'; } >calipers
	gives 2 '"tag": "event", "max_c": 8.1e-6'
	echo 'x, event, 0.999s, 1s, flags=unclosed' >calipers
	gives 2 '"tag": "event", "max_c": 8.1e-6'
	has "$output" "record for longer"

	rm -r run
	STUCK_S=0.95 device run
	echo 'x, event, 0.95s, 1s, flags=unclosed' >>calipers
	gives 3 '"tag": "event", "max_c": 1e-5'
	has "$output" "takes the mean over the limit"
}

@test "a limit on current fails on watts alone, and on a reversed current" {
	echo 'x, all, 0s, 1s' >calipers
	{ echo 'P (W)' && yes 2 | head -101; } >table.csv
	leap import table.csv -r 100 -o run
	gives 2 '"tag": "all", "max_a": 9'
	has "$output" "no rail with a current"
	rm -r run
	{ echo 'I (A)' && yes -- -2 | head -101; } >table.csv
	leap import table.csv -r 100 -o run
	gives 2 '"tag": "all", "max_a": 9'
	has "$output" "negative charge"
}

@test "whatever needs joules refuses current alone, or gives NA" {
	device run
	gives 2 '"tag": "event", "max_j": 9'
	has "$output" "no known supply"
	gives 2 '"tag": "sleep", "max_w": 9'
	cp calipers run/Energy_Caliper_Control_File
	echo 'x, @idle, 0.9s, 0.99s' >>run/Energy_Caliper_Control_File
	run -2 leap compare run --tags sleep,event
	has "$output" "no joules to compare"
	run -2 leap profile run --by tag
	has "$output" "no joules to share out"
	[ "$(leap report run --format tsv | cells net_j | sort -u)" = NA ]
	printf 'x, %s, round=1\n' 'outer, 0s, 0.5s' 'inner, 0.1s, 0.2s' >calipers
	[ "$(leap report run -e calipers --rounds --format tsv | cells energy_j | sort -u)" = NA ]
	leap report run -e calipers | grep -E '^ +NA +NA +100 ms +1 +inner$'
}
