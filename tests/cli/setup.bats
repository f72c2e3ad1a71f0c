#!/usr/bin/env bats
# leap devices, doctor and calibrate, and the permission files.

load common

# The virtual board is wired as its file says, so its true gain is the file's.
write_board() {
	cat >board.json <<-'END'
		{"device": "sim,watts=6", "sync": {"channel": 7}, "rails": [ // two on one supply
		 {"name": "a", "shunt": {"channel": 0, "ohms": 0.01, "gain": 50}, "supply": {"channel": 1, "gain": 0.25}},
		 {"name": "b", "shunt": {"channel": 2, "ohms": 0.02}, "supply": {"channel": 1, "gain": 0.25}}]}
	END
}

@test "devices lists what it finds, and its starter board works" {
	LD_LIBRARY_PATH=$LEAP_BUILD/tests/models run -0 leap devices
	has "$output" "nvml
    2 NVIDIA GPUs, by energy counter; used where no -d is given"
	leap devices --board sim >board.json
	leap acquire -b board.json -o run -- true
	[ "$(cells rail tag=@command <run/regions.tsv)" = CPU ]
	run -2 leap devices --board mcc:absent
	has "$output" "found no mcc:absent"
}

@test "doctor gives each finding a remedy" {
	mkdir -p "$LEAP_SYSFS/devices/system/cpu/cpu0/cpufreq"
	echo schedutil >"$LEAP_SYSFS/devices/system/cpu/cpu0/cpufreq/scaling_governor"
	drop=()
	[ "$(id -u)" != 0 ] || drop=(setpriv --bounding-set=-sys_nice --inh-caps=-sys_nice)
	NVML_MODEL=denied LD_LIBRARY_PATH=$LEAP_BUILD/tests/models \
		run -1 prlimit --rtprio=0 "${drop[@]}" leap doctor
	has "$output" "PROBLEM device    nvml:"
	has "$output" "advice  priority  real-time priority is not allowed"
	has "$output" "CPU 0 uses schedutil"
	[ "$(grep -c '^[a-z]* *\(counter\|disk\) ' <<<"$output")" -ge 2 ]
	[ "$(grep -v '^ok' <<<"$output" | grep -vc '; ')" = 0 ]
}

@test "doctor checks a board's wire and rails" {
	write_board
	run leap doctor -b board.json
	[[ $output =~ ok\ +sync\ +[0-9]+\ of\ [0-9]+\ edges\ matched ]]
	has "$output" "ok      rail      b: 6 W (simulated)"
}

@test "doctor passes on a rail's warnings whatever its name holds" {
	name="if its polarity is reversed, give it a negative gain in the board file"
	echo '{"device": "sim", "rails": [{"name": "'"$name"'",
		"shunt": {"channel": 0, "ohms": 0.01}, "supply": {"volts": 12}}]}' >board.json
	run leap doctor -b board.json
	has "$output" "rail $name: its supply is assumed to be 12 V"
}

@test "doctor does not take a wire that it could not check for none" {
	write_board
	run leap doctor -b board.json -r 20
	has "$output" "the wire was not checked"
	[[ $output != *"has no wire"* ]]
}

@test "calibrate sets a gain from a known load, and keeps the old file" {
	write_board
	cp board.json original
	# 6 W at 12 V are 0.5 A, so a true 0.52 A means that the gain is lower.
	leap calibrate -b board.json --rail a --amps 0.52 --duration 0.3
	near "$(jq '.rails[0].shunt.gain' board.json)" "50 * 0.5 / 0.52" 0.01
	cmp board.json.1 original
	leap calibrate -b board.json --rail b --volts 12.5 --watts 6 --duration 0.3
	near "$(jq '.rails[0].supply.gain' board.json)" "0.25 * 12 / 12.5" 0.0001
	near "$(jq '.rails[1].shunt.gain' board.json)" "12.5 / 12" 0.001
	[ -f board.json.2 ]
}

@test "calibrate refuses what no tolerance explains, and changes nothing" {
	write_board
	cp board.json original
	run -2 leap calibrate -b board.json --zero --duration 0.3
	has "$output" "disconnect its load"
	run -2 leap calibrate -b board.json --rail a --amps 5 --duration 0.3
	has "$output" "no tolerance explains"
	run -2 leap calibrate -b board.json --rail A --amps 0.5
	has "$output" 'did you mean "a"?'
	run -2 leap calibrate -b board.json --amps 0.5
	cmp board.json original
}

@test "the rules cover every instrument by group and uaccess, and leave RAPL alone" {
	make -s -C "$ROOT" install-rules DESTDIR="$PWD"
	[ "$(ls etc/udev/rules.d)" = 60-leap.rules ]
	rules=$(grep -v '^#\|^$' etc/udev/rules.d/60-leap.rules)
	for id in 00ea 0113 0114 012b 012c 6010 6014 0e88 10ba 135a 5740 leap_sync; do
		has "$rules" "$id"
	done
	[ "$(grep -v '"tty"' <<<"$rules" | grep -vc 'GROUP="leap", MODE="06[46]0", TAG+="uaccess"')" = 0 ]
	# The last rule that sets a group wins, and terminals belong to dialout.
	[ "$(grep '"tty"' <<<"$rules" | grep -c 'GROUP\|MODE\|OWNER')" = 0 ]
	has "$(grep '"tty"' <<<"$rules")" 'TAG+="uaccess"'
	has "$(grep '"tty"' <<<"$rules")" 'setfacl -m group:leap:rw'
	grep -q '^@leap - rtprio 80$' etc/security/limits.d/leap.conf
	make -s -C "$ROOT" install-rapl-rule DESTDIR="$PWD"
	[ -f etc/udev/rules.d/60-leap-rapl.rules ]
	make -s -C "$ROOT" uninstall-rules DESTDIR="$PWD"
	[ -z "$(find etc -type f)" ]
}

@test "a libftdi1 before 1.5, which lacks ftdi_tcioflush, is left out" {
	for pair in 1.4=0 1.5=1 1.10=1; do
		printf 'Name: libftdi1\nDescription: -\nVersion: %s\n' "${pair%=*}" >libftdi1.pc
		PKG_CONFIG_PATH=$PWD make -n -C "$ROOT" BUILD="$PWD/new" "$PWD/new/libstages.a" >commands
		[ "$(grep -c ' acquire/devices/ftdi/ftdi_link.c' commands)" = "${pair#*=}" ]
	done
}

# bats test_tags=slow
@test "without a device's library or new headers leap builds, and names the package" {
	[ "$LEAP_BUILD" = "$ROOT/build" ] || skip "only for the ordinary build"
	# Before Linux 5.10, this header has nothing of version 2.
	mkdir -p old/linux
	echo '#define GPIO_GET_CHIPINFO_IOCTL 0x8044b401' >old/linux/gpio.h
	make -s -C "$ROOT" -j2 BUILD="$PWD/bare" CFLAGS=-O0 CPPFLAGS="-I$PWD/old" FOUND= "$PWD/bare/bin/leap"
	run -125 bare/bin/leap acquire -d sim --sync gpio:0:1 -- true
	has "$output" "built without GPIO lines, which need the headers of Linux 5.10"
	[ "$(ldd bare/bin/leap | grep -c 'libusb\|libftdi\|libcomedi')" = 0 ]
	for pair in comedi=libcomedi-dev mcc=libusb-1.0-0-dev ftdi=libftdi1-dev; do
		run -125 bare/bin/leap acquire -d "${pair%=*}" -- true
		has "$output" "install ${pair#*=}"
	done
}
