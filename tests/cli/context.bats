#!/usr/bin/env bats
# What else went on during each iteration, and the warnings that name it.
# shellcheck disable=SC2016 # workloads and jq expand their own variables

load common
load sysfs

# study RUN COMMANDS FACTS [OPTION]...: FACTS is a jq filter for each iteration.
study() {
	"$ROOT/tests/models/made_up_study.py" "$1" --noise 0.005 --commands "$2" "${@:4}" >truth
	jq ".runs |= map(.others_cpu_s = 0 | .temperature_c = 50 | .frequency_mhz = 3000 | $3)" \
		"$1/run.json" >info
	mv info "$1/run.json"
}

ONE='[{"name": "a", "seconds": 0.3, "watts": 4}]'
TWO='[{"name": "a", "seconds": 0.3, "watts": 4}, {"name": "b", "seconds": 0.3, "watts": 6}]'

@test "the temperature is read before each iteration, and reaches the tables" {
	hwmon_chip 0 k10temp pci0 temp1_input=41500
	leap acquire -d sim,rails=1 -o run --runs 2 -- \
		sh -c 'echo 7${LEAP_ITERATION}000 >"$0"' "$CHIP/temp1_input" 2>said
	[ "$(cells temperature_c tag=@command <run/regions.tsv | xargs)" = "41.5 71" ]
	[ "$(cells frequency_mhz tag=@command <run/summary.tsv)" = NA ]
}

# The workload tells a neighbour to use 0.5 s of CPU time, and waits for that.
# bats test_tags=slow
@test "a busy neighbour is seen, and the workload's own time is not" {
	mkfifo go finished
	burn='import time
while time.process_time() < 0.5: pass'
	timeout 60 sh -c 'cat go; python3 -c "$0"; echo >finished' "$burn" &>/dev/null 3>&- &
	LEAP_SYSFS=/sys timeout 60 leap acquire -d sim,rails=1 -o run -- \
		sh -c 'echo >go; python3 -c "$0"; cat finished' "$burn" 2>said
	wait $!
	others=$(cells others_cpu_s tag=@command <run/regions.tsv)
	holds "$others > 0.3"
	# All of the CPUs' time that the workload did not use is the most there was.
	holds "$others < $(getconf _NPROCESSORS_ONLN) * ($(cells duration_s tag=@capture <run/regions.tsv)) - 0.4"
}

# bats test_tags=slow
@test "an outlier is put down to the neighbour in its iteration, and to no other" {
	for case in 7:blamed 4:innocent; do
		study "${case#*:}" "$ONE" "if .iteration == ${case%:*} then .others_cpu_s = 0.3 else . end"
		# The seventh iteration lasts 0.5 s in place of 0.3 s.
		awk -F ', ' -v OFS=', ' '/iteration=7/ { $4 = ($4 + 0.2) "s" } 1' \
			"${case#*:}/Energy_Caliper_Control_File" >control
		mv control "${case#*:}/Energy_Caliper_Control_File"
	done
	run -0 leap report blamed --summary
	has "$output" "an outlier of @command of a in blamed: other processes kept 0.60 CPUs busy in iteration 7, against 0.00"
	leap plot blamed -o - | grep -c "other processes kept 0.60 CPUs busy in iteration 7"
	run -0 leap report innocent --summary
	has "$output" "1 of 10 are outliers"
	[[ $output != *"may explain"* ]]
}

# bats test_tags=slow
@test "a difference between commands is put down to a neighbour, but not to their own clock" {
	study busy "$TWO" 'if .command == "b" then .others_cpu_s = .user_s else . end'
	has "$(leap compare busy 2>&1)" 'other processes kept 1.00 CPUs busy for "b", against 0.00 for "a"'
	study own "${TWO/0.3, \"watts\": 6/0.4, \"watts\": 6}" 'if .command == "b" then .frequency_mhz = 2200 else . end'
	[[ $(leap compare own 2>&1) != *"may explain"* ]]
}

# bats test_tags=slow
@test "a run that began warm is told from one that warmed itself" {
	study cool "$ONE" .
	study warm "$ONE" '.temperature_c = 70' --gain 1.1 --seed 2
	study heater "$ONE" 'if .iteration > 1 then .temperature_c = 70 else . end' --gain 1.1 --seed 2
	has "$(leap compare cool warm 2>&1)" 'started at 70 °C for "warm", against 50 for "cool"'
	run leap compare cool heater
	has "$output" "more energy"
	[[ $output != *"may explain"* ]]
}

@test "a device's sleeps get no advice in a live run either" {
	leap acquire -d sim,rails=1,watts=2,unpaced --duration 12 -r 1000 -o run &>/dev/null
	for tag in sleep work; do
		echo ", $tag, 0.7s, 0.9s"
		for second in $(seq 9); do
			echo ", $tag, $second.1s, $second.9s"
		done
	done >control
	run -0 leap report run -e control --summary
	has "$output" "warning: work in run: the first 1 of 10"
	[[ $output != *"warning: sleep"* ]]
}
