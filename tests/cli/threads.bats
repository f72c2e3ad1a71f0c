#!/usr/bin/env bats
# Each way in which leap's threads meet, for `make test-threads` to watch.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load sysfs
load terminal

SIM=sim,rails=2,watts=2

@test "two devices, a wire and repeated runs" {
	leap acquire -d $SIM -d $SIM --runs 3 --idle 0.3 -o run -- sleep 0.4
	near "$(cells mean_w tag=@command rail=total <run/summary.tsv)" 8 0.01
	leap verify run
}

# bats test_tags=slow
@test "a fast capture is followed meanwhile, with the same results as afterwards" {
	leap acquire -d sim,rails=4,watts=2 -r 150000 --runs auto --max-runs 10 --idle 2 -o run -- sleep 0.1
	cp -r run copy
	rm copy/{sync.json,regions.tsv}
	leap report copy
	cmp run/sync.json copy/sync.json
	cmp run/regions.tsv copy/regions.tsv
}

@test "sync by load plays both patterns, which steady watts do not show" {
	run -125 leap acquire -d $SIM --sync load -o run -- true
	has "$output" "too weak"
	run -0 leap verify run
}

@test "libleap's calipers come from four threads at once" {
	leap acquire -d $SIM -o run -- "$LEAP_BUILD/tests/clients/client" overlap
	[ "$(cells tag <run/regions.tsv | grep -v '^@' | sort -u | xargs)" = "a b c d" ]
}

@test "the marker reads the device, and the writer drains libleap's calipers" {
	leap acquire -d $SIM -o run -- "$LEAP_BUILD/tests/bench/paced_calipers" 10000 1.2
	near "$(cells mean_w tag=@command rail=total <run/summary.tsv)" 4 0.01
}

@test "a polled sensor hands over its stamps" {
	hwmon_chip 0 meter 1-0040 power1_label=board power1_input=2000000 update_interval=5
	leap acquire -d hwmon -o run -- sleep 0.5
	near "$(cells mean_w tag=@command <run/regions.tsv)" 2 1e-6
}

# instrument MODEL [OPTION]... -- ACQUIRE'S OPTION...: for a second, on a model.
instrument() {
	local model=("$LEAP_BUILD/tests/models/$1_model") sanitizer
	needs_back_end "$1"
	while shift && [ "$1" != -- ]; do model+=("$1"); done
	shift
	# ThreadSanitizer must see each call before the model's library does.
	sanitizer=$(ldd "$LEAP_BUILD/bin/leap" | grep -o '/[^ ]*libtsan[^ ]*' || true)
	# The model itself goes unwatched, since the sanitizer cannot see GLib's locks.
	# shellcheck disable=SC2016 # the model sets LD_PRELOAD
	env TSAN_OPTIONS=report_bugs=0 timeout 60 "${model[@]}" -- env "TSAN_OPTIONS=${TSAN_OPTIONS-}" \
		sh -c 'LD_PRELOAD="$0 $LD_PRELOAD" exec "$@"' "$sanitizer" \
		leap acquire -o run --duration 1 "$@"
	[ "$(jq -r '.segments[0].method' run/sync.json)" = wire ]
	leap report run --format tsv >table
}

@test "the sampler and the marker share a USB DAQ" {
	instrument mcc --plug 1608FS-Plus -- -b "$ROOT/workloads/atom-mcc.json"
	near "$(cells mean_w rail=HDD <table)" 4 0.004
}

@test "the sampler and the marker share a serial port" {
	instrument powersensor -- -d powersensor:tty
	near "$(cells mean_w rail=GPU <table)" "(600 * 3.3 / 1023 - 1.65) / 0.12 * 915 * 3.3 / 1023 / 0.25" 0.03
}

@test "the status line reads the writer's watts, until Ctrl-C" {
	open_terminal 100 10 "leap acquire -d $SIM -o run"
	shows 'CPU 2 W'
	terminal send-keys C-c
	shows status=0
}

@test "a writer that fails stops the others" {
	run -125 bash -c "ulimit -f 100; leap acquire -d $SIM -o run -- sleep 60"
	has "$output" "cannot write"
}

@test "watch prints rows while it syncs" {
	leap watch -d $SIM -d $SIM -n 0.5 --duration 3 >rows
	near "$(cells energy_j rail=total time_s=2 <rows)" 16 0.02
}

@test "watch draws while it syncs, and ends at q" {
	open_terminal 100 30 "leap watch -d $SIM"
	shows 'by wire'
	terminal send-keys q
	shows status=0
}

@test "the doctor samples on a thread of its own" {
	run leap doctor -d $SIM
	[ "$status" -le 1 ]
	has "$output" CPU
}

@test "a Joulescope's blocks, its restart, its sync line and its removal meet" {
	local scope=joulescope,library=$LEAP_BUILD/tests/models/libjsdrv.so
	JOULESCOPE="js220/1 wire rewind" run -0 leap acquire -d "$scope,sync=D1" --duration 0.6 -o run
	has "$output" "was restarted"
	JOULESCOPE="js220/1 wire unplug" run -125 leap acquire -d "$scope,sync=D1" --duration 5 -o gone
	has "$output" "it was unplugged"
}
