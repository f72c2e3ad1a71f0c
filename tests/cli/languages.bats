#!/usr/bin/env bats
# libleap's CMake package, and the calipers for Rust, Go and Java in workloads/.
# shellcheck disable=SC2016,SC2154 # workloads and CMake expand their own variables; bats sets $stderr
# bats file_tags=languages

load common
load manual

WATTS=3
VERSION=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")
CASES=$ROOT/tests/languages
export GOCACHE=$BATS_FILE_TMPDIR/go GOFLAGS=-buildvcs=false
# The first keeps the JVM out of /tmp. Egypt's Arabic has digits of its own.
JAVA=(java -XX:-UsePerfData -Duser.language=ar -Duser.country=EG -Dfile.encoding=US-ASCII)

acquire() {
	rm -rf run
	leap acquire -d sim,rails=1,watts=$WATTS -o run "$@"
}

of() {
	cells "$1" "tag=$2" <run/regions.tsv
}

# has_energy TAG INNER_S OUTER_S: the program timed itself within the caliper and around it.
has_energy() {
	holds "$(of duration_s "$1") >= 0.999 * $2 && $(of duration_s "$1") <= 1.001 * $3"
	holds "$(of energy_j "$1") >= 0.99 * $WATTS * $2 && $(of energy_j "$1") <= 1.01 * $WATTS * $3"
}

# Writes the file `tags`, with | between them, and prints what each must become.
awkward_tags() {
	python3 - <<-'END'
		import json
		tags = {
		    'a, "b", c': 'a, "b", c', '"': '"', "two\r\nlines\tand\0more": "two  lines and more",
		    "": "_", " \n": "_", "@command": "_@command", "\t\xa0@idle": "_@idle", " padded ": "padded",
		    "# no; 100%s; \\": "# no; 100%s; \\", "größe 排序": "größe 排序", "bad\udcff": "bad\ufffd",
		    "x, 1ns, 2ns, flags=failed": "x, 1ns, 2ns, flags=failed", '"' * 5000: '"' * 500,
		    "[STRACE] v=1 pid=7 tid=7 inv=1 name=x ts=1 dur=2": "[STRACE] v=1 pid=7 tid=7 inv=1 name=x ts=1 dur=2",
		}
		open("tags", "wb").write("|".join(tags).encode(errors="surrogateescape"))
		print(json.dumps(list(tags.values())))
	END
}

# meets_cases COMMAND...: a program of tests/languages/ makes these calipers, in order.
#   timed                 sleeps, states its work, and prints its inner and outer seconds
#   thrown, cleanup       the first ends by a panic or exception, and the second follows from that
#   warm, given-up, both  set warmup, failed, and the two together
#   the file's tags       one caliper each
#   task                  in each of 8 threads at once, around 25 with a very long tag
meets_cases() {
	local expected inner_s outer_s flags
	expected=$(awkward_tags)
	acquire -- sh -ec 'start=$(getticks); "$@" >seconds; control_append $start $(getticks) shell' - "$@" 2>said
	read -r inner_s outer_s <seconds
	has_energy timed "$inner_s" "$outer_s"
	holds "$(of work timed) == 12e9"
	# On a constant load, only its place shows a clock with the wrong origin.
	holds "$(of start_s timed) > $(of start_s shell)"
	holds "$(of start_s timed) < $(of start_s shell) + $(of duration_s shell)"

	flags=$(for tag in timed thrown cleanup warm given-up both; do
		echo "$tag:$(of flags $tag | grep -oE 'failed|warmup' | paste -sd +)"
	done | xargs)
	[ "$flags" = "timed: thrown:failed cleanup: warm:warmup given-up:failed both:failed+warmup" ]

	leap report run --format json >report.json
	jq -e --argjson expected "$expected" '[sort_by(.start_s)[].tag] |
		.[index("both") + 1:index("task")] == $expected' report.json
	jq -e '[.[] | select(.tag == "😀" * 500)] | length == 200' report.json
	# Each task has a thread's name of its own, and shares it with its 25.
	[ "$(grep -E 'task|😀' run/Energy_Caliper_Control_File | grep -o 'thread=[^,]*' |
		sort | uniq -c | awk '{ print $1 }' | xargs)" = "26 26 26 26 26 26 26 26" ]

	mkdir -p outside
	cp tags outside
	cd outside || return
	run -0 --separate-stderr env -u LEAP_CONTROL "$@"
	[ -z "$stderr" ]
	run -0 --separate-stderr env LEAP_CONTROL= "$@"
	[ -z "$stderr" ]
	[ "$(echo *)" = tags ]
	run -0 --separate-stderr env LEAP_CONTROL=absent/control "$@"
	has "$stderr" "leap: a caliper is lost: "
	has "$stderr" absent/control
	cd ..
}

@test "Rust's calipers have the right energy, flags, tags and threads, with each rustc on the PATH" {
	while read -r rustc; do
		"$rustc" --edition 2021 -D warnings -o cases "$CASES/cases.rs"
		meets_cases "$PWD/cases" </dev/null
		"$rustc" --edition 2021 -D warnings --emit metadata "$ROOT/workloads/rust/sort.rs"
	done < <(type -ap rustc | xargs -d '\n' stat -Lc '%i %n' | sort -uk 1,1 | cut -d ' ' -f 2-)
	[ -x cases ]
}

@test "Go's calipers have the right energy, flags, tags and goroutines" {
	(cd "$CASES/go" && CGO_ENABLED=0 go build -o "$BATS_TEST_TMPDIR/cases" .)
	meets_cases "$PWD/cases"
}

@test "Java's calipers have the right energy, flags, tags and threads, in any locale" {
	javac -J-XX:-UsePerfData -d classes "$ROOT/workloads/java/Leap.java" "$CASES/Cases.java"
	meets_cases "${JAVA[@]}" -cp "$PWD/classes" Cases
}

# stage PREFIX LIBDIR: installs leap under ./stage.
stage() {
	make -s -C "$ROOT" install DESTDIR="$PWD/stage" PREFIX="$1" LIBDIR="$2"
}

# configure LANGUAGE REQUEST CMAKE-OPTION...: a project with a program for each library.
configure() {
	local source=nap.c
	[ "$1" != CXX ] || source=nap.cpp
	mkdir -p project
	cat >project/$source <<-'END'
		#include <leap/caliper.h>
		#include <stdio.h>
		#include <time.h>
		static double now_s(void) {
			struct timespec now;
			clock_gettime(CLOCK_MONOTONIC, &now);
			return now.tv_sec + now.tv_nsec / 1e9;
		}
		int main(int argc, char **argv) {
			const struct timespec nap = { 0, 200000000 };
			double outer_s = now_s(), inner_s;
			{
		#ifdef __cplusplus
				leap::scope caliper(argv[argc - 1]);
		#else
				struct leap_caliper caliper __attribute__((cleanup(leap_caliper_end))) =
					leap_caliper_begin(argv[argc - 1]);
		#endif
				inner_s = now_s();
				nanosleep(&nap, NULL);
				inner_s = now_s() - inner_s;
			}
			printf("%s %.9f %.9f\n", argv[argc - 1], inner_s, now_s() - outer_s);
		}
	END
	cat >project/CMakeLists.txt <<-END
		cmake_minimum_required(VERSION 3.19)
		project(nap $1)
		find_package(leap $2 REQUIRED)
		find_package(leap REQUIRED)
		message(STATUS "leap \${leap_VERSION} in \${leap_DIR}")
		if(NOT "$1" STREQUAL NONE)
		  add_executable(shared $source)
		  target_link_libraries(shared PRIVATE leap::leap)
		  add_executable(static $source)
		  target_link_libraries(static PRIVATE leap::static)
		endif()
	END
	rm -rf built
	cmake -Werror=dev -S project -B built -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF "${@:3}"
}

# measures_with LANGUAGE PREFIX LIBDIR: CMake is given the prefix alone.
measures_with() {
	configure "$1" "$VERSION" -DCMAKE_PREFIX_PATH="$2"
	cmake --build built
	grep -qF "$(realpath "$3/../$4")/leap/caliper.h" <(sed 's/\\ / /g' built/CMakeFiles/shared.dir/*.d)
	has "$(ldd built/shared)" "libleap.so.1 => $3/libleap.so.1"
	[[ $(ldd built/static) != *libleap* ]]
	acquire -- sh -ec 'built/shared shared >seconds; built/static static >>seconds'
	[ "$(wc -l <seconds)" = 2 ]
	while read -r tag inner_s outer_s; do
		has_energy "$tag" "$inner_s" "$outer_s"
	done <seconds
}

@test "CMake links C to both libraries in a prefix that was moved, and checks the version" {
	stage /opt/leap /opt/leap/lib
	mv stage/opt/leap "a prefix"
	measures_with C "$PWD/a prefix" "$PWD/a prefix/lib" include

	for request in '' 0 0.0.1 "$VERSION EXACT" "0.0.1...$VERSION" "$VERSION...<99"; do
		run -0 configure NONE "$request" -DCMAKE_PREFIX_PATH="$PWD/a prefix"
		has "$output" "leap $VERSION in $PWD/a prefix/lib/cmake/leap"
	done
	for request in 99 "0.0.1 EXACT" "0.0.1...<$VERSION" 0.0.1...0.0.2; do
		run -1 configure NONE "$request" -DCMAKE_PREFIX_PATH="$PWD/a prefix"
		has "$output" "version: $VERSION"
	done
	run -1 configure NONE '' -DCMAKE_PREFIX_PATH="$PWD/a prefix" -DCMAKE_SIZEOF_VOID_P=2
	has "$output" "for pointers of $(($(getconf LONG_BIT) / 8)) bytes"
}

@test "CMake links C++ under DESTDIR with a multiarch LIBDIR, through a link, until it is uninstalled" {
	libdir=/usr/lib/$(cc -print-multiarch)
	stage /usr "$libdir"
	# As on Debian, where /bin on the PATH leads CMake to /lib, but there is no /include.
	ln -s usr/lib stage/lib
	measures_with CXX "$PWD/stage" "$PWD/stage$libdir" ../include
	make -s -C "$ROOT" uninstall DESTDIR="$PWD/stage" PREFIX=/usr LIBDIR="$libdir"
	[ -z "$(find stage/usr ! -type d -o -name leap)" ]
}

@test "the page's commands work, and each example reports five sorts of a million numbers" {
	make -s -C "$ROOT" install PREFIX="$PWD/prefix" DESTDIR=/
	PATH=$PWD/prefix/bin:$PATH
	JAVA_TOOL_OPTIONS=-XX:-UsePerfData follow docs/languages.md
	for language in c rust go java; do
		[ "$(cells n tag=sort rail=total <$language-run/summary.tsv)" = 5 ]
		holds "$(cells work tag=sort rail=total <$language-run/regions.tsv | sort -u) == 1e6"
	done
	[ "$(cells flags tag=sort rail=total <java-run/regions.tsv | grep -c warmup)" = 3 ]
}
