#!/usr/bin/env bats
# The loop that repeats a short operation, in C and in Python.
# shellcheck disable=SC2016 # workloads expand their own variables

load common

CLIENT=$LEAP_BUILD/tests/clients/client
export PYTHONPATH=$ROOT/caliper/python PYTHONDONTWRITEBYTECODE=1

# slow_sensor COMMAND...: measures it at a steady 2 W, with 25 samples a second.
slow_sensor() {
	leap acquire -d sim,rails=1,watts=2 -r 25 --sync none -o run -- "$@" >stamps 2>said
}

# Each operation printed the time, so its batch is known without leap.
check_batches() {
	local tag_lines counts
	tag_lines=$(grep -E ', "?loop"?, ' run/Energy_Caliper_Control_File | tr -d ns)
	counts=$(while IFS=, read -r _ _ start end _; do
		while read -r stamp; do
			((stamp < start || stamp > end)) || echo
		done <stamps | wc -l
	done <<<"$tag_lines" | xargs)
	[ "$(cells work tag=loop <run/regions.tsv | xargs)" = "$counts" ]
	[ "$(cells n tag=loop <run/summary.tsv)" = 2 ]
	[[ $(cells flags tag=loop <run/regions.tsv) != *short* ]]
	holds "$(cells duration_s tag=loop <run/regions.tsv | sort -g | head -1) > 0.79"
	# The joules for each operation are the watts times the time for each.
	near "$(cells j_per_work tag=loop <run/summary.tsv) * (${counts/ /+})" \
		"2 * ($(cells duration_s tag=loop <run/regions.tsv | paste -sd+))" \
		"0.01 * $(cells mean_j tag=loop <run/summary.tsv)"
}

in_language() {
	if [ "$1" = c ]; then
		slow_sensor "$CLIENT" loop
	else
		slow_sensor python3 -c 'import leap, time
for _ in leap.loop("loop", 2):
    print(time.monotonic_ns())
    time.sleep(0.005)'
	fi
	check_batches
}

# bats test_tags=slow
@test "on a slow sensor no batch is short, and each states its operations" {
	together in_language c python
}

told() {
	leap "$@" -o "run$RANDOM" -- sh -c 'echo "${LEAP_RESOLUTION_NS-none}"' 2>said
}

resolution() {
	case $1 in
	lag)
		echo '{"rate_hz": 1000, "rails": [{"name": "R", "power": {"channel": 0}, "response": {"lag_s": 0.02}}]}' >board.json
		[ "$(told acquire -d sim -b board.json --sync none)" = 20000000 ]
		;;
	own) [ "$(LEAP_RESOLUTION_NS=7 told acquire -d sim)" = 7 ] ;;
	mark) [ "$(told mark)" = none ] ;;
	meter) [ "$(told mark --meter-rate 10000)" = 50000000 ] ;;
	esac
}

# bats test_tags=slow
@test "the workload learns the sensor's resolution, unless the user has set it" {
	together resolution lag own mark meter
}

# bats test_tags=slow
@test "a batch that is left early does not count" {
	leap acquire -d sim,rails=1 -o run -- python3 -c 'import leap
for _ in leap.loop("left"):
    if leap._open_calipers:
        break' 2>said
	[[ $(cells flags tag=left <run/regions.tsv) == *failed* ]]
	[ "$(cells n tag=left <run/summary.tsv)" = 0 ]
}

@test "without leap a loop still runs its body, and ends" {
	holds "$(env -u LEAP_CALIPERS "$CLIENT" loop | wc -l) >= 3"
	holds "$(env -u LEAP_CONTROL python3 -c 'import leap; print(sum(1 for _ in leap.loop("x", 2)))') >= 3"
}
