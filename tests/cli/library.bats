#!/usr/bin/env bats
# libleap, the Python module, leap caliper, and the example workloads.
# shellcheck disable=SC2016,SC2154 # workloads expand their own variables; bats sets $stderr

load common

CLIENT=$LEAP_BUILD/tests/clients/client
export PYTHONPATH=$ROOT/caliper/python PYTHONDONTWRITEBYTECODE=1

acquire() {
	leap acquire -d sim,rails=1,watts=2 -o run "$@"
}

tags() {
	cells tag <run/regions.tsv | grep -v '^@' | xargs
}

only_ordinary_build() {
	[ "$LEAP_BUILD" = "$ROOT/build" ] || skip "only for the ordinary build"
}

@test "descriptions, rounds, work and the thread's id arrive, once" {
	thread=$(acquire -- "$CLIENT" attach)
	[ "$(tags)" = "inner outer" ]
	grep -qx "\"a \"\"3.5\"\", disk next\", outer, [0-9]*, [0-9]*, thread=$thread, round=7, work=2.5" run/Energy_Caliper_Control_File
}

@test "outside leap the calls do nothing, and the counter is getticks's" {
	run -0 env -u LEAP_CALIPERS "$CLIENT" tags a b
	[ -z "$output" ]
	before=$(getticks) ticks=$("$CLIENT" ticks) after=$(getticks)
	((before < ticks && ticks < after))
}

@test "begin and end make no system call" {
	only_ordinary_build
	acquire -- "$CLIENT" quiet
	[ "$(cells n tag=quiet <run/summary.tsv)" = 1000 ]
}

# bats test_tags=alone
@test "four threads make a million calipers, and lose none" {
	only_ordinary_build
	acquire -- "$CLIENT" million
	[ "$(cells n <run/summary.tsv | xargs)" = "250000 250000 250000 250000 1 1" ]
}

@test "a full buffer is counted, and every report says so" {
	acquire --caliper-buffer 0.06 -- "$CLIENT" flood
	lost=$(jq -r .lost_calipers run/run.json)
	holds "$lost > 0"
	[ "$(cells n tag=flood <run/summary.tsv)" = $((20000 - lost)) ]
	run -0 leap report run --summary
	has "$output" "$lost calipers came too fast"
}

@test "calipers cross fork and exec" {
	acquire -- "$CLIENT" fork
	[ "$(tags)" = "forked execed parent" ]
}

@test "after SIGKILL of the workload the closed are kept, and the open one is unclosed" {
	run -137 acquire -- "$CLIENT" kill
	[ "$(cells coverage tag=closed <run/regions.tsv | grep -c '^1$')" = 100 ]
	has "$(cells flags tag=open <run/regions.tsv)" unclosed
}

@test "fault 25: the exit status survives an open caliper" {
	run -43 acquire -- "$CLIENT" exit
	has "$(cells flags tag=open <run/regions.tsv)" unclosed
}

LONG=$(printf 'x%.0s' {1..300})
ODD=("$LONG" "a b" "a,b" $'a\tb' "a/b" " a\"b ")

@test "fault 27: long and odd tags stay intact" {
	run -0 acquire -- "$CLIENT" tags "${ODD[@]}" "" @idle "$LONG$LONG$LONG$LONG"
	has "$output" "1 tags or descriptions were cut"
	[ "$(leap report run --format json | jq -r '.[0:8][].tag')" = "$(printf '%s\n' "${ODD[@]}" _ _@idle)" ]
}

# bats test_tags=r
@test "fault 27: R reads a row for each long or odd tag" {
	acquire -- "$CLIENT" tags "${ODD[@]}" "" @idle "$LONG$LONG$LONG$LONG"
	Rscript -e 'stopifnot(nrow(read.delim("run/regions.tsv")) == 11)'
}

@test "a text is cut between characters" {
	kept=x$(printf 'é%.0s' $(seq 499))
	acquire -- "$CLIENT" tags "${kept}éé"
	[ "$(tags)" = "$kept" ]
}

@test "calipers that overlap in different threads each get the whole rail, and it is said" {
	run -0 acquire -- "$CLIENT" overlap
	has "$output" "Each gets the whole rail"
	near "$(cells mean_w tag=c <run/regions.tsv)" 2 0.002
}

@test "installed, it links into C++ through pkg-config, shared and static" {
	only_ordinary_build
	make -s -C "$ROOT" install PREFIX="$PWD/prefix" DESTDIR=/
	export PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig
	cat >sum.cpp <<-'END'
		#include <leap/caliper.h>
		int main(int argc, char **) {
			unsigned long x = argc;
			leap::scope scope("sum");
			LEAP_KEEP(x);
			for (int i = 0; i < 20000000; i++) x = x * 6364136223846793005 + (x >> 7);
			LEAP_KEEP(x);
			LEAP_LOOP("none", 0) LEAP_KEEP(x);
		}
	END
	read -ra flags < <(pkg-config --cflags --libs --static leap)
	g++ -O3 -Wall -Wextra -Werror sum.cpp "${flags[@]}" -Wl,-rpath,"$PWD/prefix/lib" -o shared
	g++ -O3 -flto -static sum.cpp "${flags[@]}" -o static
	acquire -- sh -c './shared; ./static'
	# No processor does 20 million dependent multiplications in 5 ms.
	[ "$(cells duration_s tag=sum <run/regions.tsv | awk '$1 > 0.005' | wc -l)" = 2 ]
	[ "$(objdump -p prefix/lib/libleap.so | awk '/NEEDED/ && !/ld-linux/ { print $2 }')" = libc.so.6 ]
	[ "$(nm -D --defined-only prefix/lib/libleap.so | grep -c ' T leap_.*@@LEAP_1$')" = 6 ]
	[ "$(nm -D --defined-only prefix/lib/libleap.so | grep -c ' T leap_loop_.*@@LEAP_2$')" = 2 ]
	[ "$(nm -D --defined-only prefix/lib/libleap.so | wc -l)" = 10 ]
}

# bats test_tags=cross
@test "libleap and getticks cross-compile for arm64, and work there" {
	make -s -C "$ROOT" calipers BUILD="$PWD/arm" CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar CFLAGS='-O2 -Werror'
	aarch64-linux-gnu-gcc -static -pthread -I"$ROOT/caliper/include" "$ROOT/tests/clients/client.c" arm/lib/libleap.a -o client
	before=$(qemu-aarch64 arm/bin/getticks) ticks=$(qemu-aarch64 client ticks) after=$(qemu-aarch64 arm/bin/getticks)
	((before < ticks && ticks < after))
	# The emulated counter is not the host's, so only the records can be checked.
	acquire -- sh -c 'qemu-aarch64 client attach; qemu-aarch64 client overlap'
	grep -q 'outer, .*round=7, work=2.5' run/Energy_Caliper_Control_File
	[ "$(tags | tr ' ' '\n' | sort | xargs)" = "a b c d inner outer" ]
}

@test "getticks is small, and needs no library" {
	[ "$(objdump -p "$LEAP_BUILD/bin/getticks" | grep -c 'NEEDED\|INTERP')" = 0 ]
	holds "$(stat -c %s "$LEAP_BUILD/bin/getticks") < 16384"
}

@test "leap caliper measures a command, and passes on its status" {
	acquire -- sh -c 'leap caliper "a, b" -- sleep 0.1; leap caliper bad -- sh -c "exit 9"; echo $? >status'
	[ "$(<status)" = 9 ]
	holds "$(awk -F '\t' '$3 == "a, b" { print $10 }' run/regions.tsv) >= 0.1"
	has "$(cells flags tag=bad <run/regions.tsv)" failed
	run -9 leap caliper outside -- sh -c 'exit 9'
	run -127 leap caliper outside -- ./absent
	run -125 leap caliper @idle -- true
}

@test "Python has a with statement and a decorator" {
	cat >workload.py <<-'END'
		import asyncio, time, leap

		@leap.caliper("decorated")
		def twice(x):
		    return 2 * x

		@leap.caliper("awaited")
		async def nap():
		    await asyncio.sleep(0.05)

		with leap.caliper("outer", 'a "3.5", disk', round=3, work=10):
		    assert twice(2) == 4 and twice.__name__ == "twice"
		    time.sleep(0.1)
		asyncio.run(nap())
		try:
		    with leap.caliper("raises"):
		        raise KeyboardInterrupt
		except KeyboardInterrupt:
		    leap.caliper("open").__enter__()
	END
	python3 workload.py
	acquire -- python3 workload.py
	[ "$(tags)" = "decorated outer awaited raises open" ]
	duration=$(cells duration_s tag=outer <run/regions.tsv)
	holds "$duration >= 0.0999 && $(cells duration_s tag=awaited <run/regions.tsv) >= 0.0499"
	near "$(cells energy_j tag=outer <run/regions.tsv)" "2 * $duration" 0.001
	has "$(cells flags tag=raises <run/regions.tsv)" failed
	[ "$(cells flags tag=open <run/regions.tsv)" = unclosed ]
}

@test "a forked Python child does not end its parent's caliper" {
	cat >workload.py <<-'END'
		import os, sys, leap

		with leap.caliper("parent"):
		    if not os.fork():
		        with leap.caliper("child"):
		            sys.exit()
		    os.wait()
	END
	acquire -- python3 workload.py
	[ "$(tags)" = "child parent" ]
}

@test "the example workloads run" {
	acquire -- sh -c '"$LEAP_BUILD/workloads/loads" 1 0.05 && "$ROOT/workloads/compress.sh" &&
		python3 "$ROOT/workloads/codecs_example.py"'
	[ "$(tags | tr ' ' '\n' | LC_ALL=C sort | xargs)" = "compress.bz2 compress.deflate compress.lzma compress.read compress.write compress.zlib cpu disk idle memory prepare" ]
}

@test "--realtime puts the workload below the sampler and the writer" {
	chrt -f 80 true || skip "real-time priority is not allowed here"
	run -0 --separate-stderr acquire --realtime -- sh -c 'ps -L -o rtprio=,comm= -p $$,$(ps -o ppid= -p $PPID | tr -d " ")'
	has "$output" "40 sh"
	has "$output" "41 leap-writer"
	has "$output" "80 leap-sampler"
}
