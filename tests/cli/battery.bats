#!/usr/bin/env bats
# leap find --events and leap battery, as commands. tests/unit/test_events.c tries the method.
load common

# beacon RUN [OPTION]...: 5.5 s at 1 kHz, of 2 uA with 5 ms of 10 mA in each second.
beacon() {
	awk 'BEGIN {
		print "time (ms),current (uA)"
		for (i = 0; i < 5500; i++) print i "," (i % 1000 >= 200 && i % 1000 < 205 ? 10000 : 2)
	}' >beacon.csv
	leap import beacon.csv -o "$@" 2>/dev/null
}

figure() {
	cells "$1" <table
}

@test "a current alone gives the floor, the events and the life, over whole periods" {
	beacon run
	leap battery run --capacity 220mAh --format tsv >table
	[ "$(head -1 table | tr '\t' ' ')" = "run source rail mean_a sleep_a events event_c event_j event_s period_s \
life_days life_low_days life_high_days flags" ]
	near "$(figure mean_a)" 51.99e-6 1e-12
	near "$(figure sleep_a)" 2e-6 1e-12
	[ "$(figure events) $(figure event_j) $(figure flags)" = "6 NA ok" ]
	near "$(figure event_c)" 50e-6 0.01e-6
	near "$(figure event_s)" 0.005 1e-9
	near "$(figure period_s)" 1 1e-9
	near "$(figure life_days)" "0.22 / 51.99e-6 / 24" 1e-3
	holds "$(figure life_low_days) < $(figure life_days) && $(figure life_days) < $(figure life_high_days)"
	[ "$(leap battery run --capacity '0.22 Ah' --format json | jq '.[0].life_days')" = "$(figure life_days)" ]
	has "$(leap battery run --capacity 220mAh)" self-discharge
}

@test "a capacity in watt-hours needs power, and one without a unit is refused" {
	beacon amps
	beacon watts --volts 3
	leap battery watts --capacity 660mWh --format tsv >table
	near "$(figure life_days)" "0.22 / 51.99e-6 / 24" 1e-3
	near "$(figure event_j)" 150e-6 0.03e-6
	run -2 leap battery amps --capacity 660mWh
	has "$output" "--volts"
	for capacity in 220 0mAh -1Ah 220mA; do
		run -2 leap battery amps --capacity "$capacity"
		has "$output" "such as 220mAh"
	done
}

@test "events are a control file, and find says its threshold" {
	beacon run --kind hold
	leap find run --events >events 2>said
	has "$(cat said)" "6 events above a threshold of"
	leap report run -e events --summary --format tsv >table
	near "$(cells mean_c tag=event <table)" 50e-6 1e-12
	near "$(cells mean_a tag=sleep <table)" 2e-6 1e-12
	[ "$(leap find run --events --threshold 1mA --from 1s --to 3s | grep -c ', event,')" = 2 ]
	[ "$(leap find run --events --join 1s --from 1s --to 3s | grep -c ', event,')" = 1 ]
	run -2 leap find run --events --threshold 20mA
	has "$output" "never exceeds 20 mA"
	run -2 leap find run --events --threshold 100
	has "$output" "such as 100uA"
	run -2 leap find run --threshold 1mA
	has "$output" "needs --events"
}

@test "--save adds the calipers once, keeps the run's own, and refuses a second set" {
	beacon run
	printf 'mine, mine, 1s, 2s' >run/Energy_Caliper_Control_File
	leap find run --events --save
	cp run/Energy_Caliper_Control_File saved
	leap find run --events --save
	run -2 leap find run --events --to 3s --save
	has "$output" "other calipers tagged"
	cmp saved run/Energy_Caliper_Control_File
	leap report run --summary --format tsv >table
	[ "$(cells n tag=event <table) $(cells n tag=mine <table)" = "6 1" ]
}

@test "a simulated run is labelled, and a steady one has no events but a life" {
	leap acquire -d sim,rails=1,watts=1.2,unpaced --duration 1 -o run >/dev/null 2>&1
	run -2 leap find run --events
	has "$output" "no two levels"
	has "$(leap battery run --capacity 1.2Wh)" "(simulated)"
	leap battery run --capacity 1.2Wh --format tsv >table
	near "$(figure life_days)" "1 / 24" 1e-4
	[ "$(figure source) $(figure events) $(figure flags)" = "simulated 0 aperiodic" ]
}

@test "EM-Scope's PPK2 capture has 12 events, and its publisher's figures" {
	real_ppk2
	leap import real.ppk2 --volts 3.3 -o run
	leap find run --events --save
	leap report run --format tsv | cells energy_j tag=event >joules
	[ "$(wc -l <joules)" = 12 ]
	near "($(head -11 joules | paste -sd +)) / 11 / 28.236e-6" 1 0.02
	leap battery run --capacity 220mAh --format tsv >table
	near "$(figure mean_a) / 10.28005e-6" 1 0.001
	[ "$(figure events) $(figure flags)" = "12 ok" ]
}
