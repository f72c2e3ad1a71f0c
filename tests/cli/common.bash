# Loaded by every command test. Each test runs in an empty folder of its own,
# with the programs of $LEAP_BUILD on its PATH.
bats_require_minimum_version 1.8.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
LEAP_BUILD=$(cd "$ROOT" && cd "${LEAP_BUILD:-build}" && pwd)
PATH=$LEAP_BUILD/bin:$PATH
# No test may find this machine's own sensors, or its /ramdisk.
export LEAP_SYSFS=$BATS_TEST_TMPDIR/sys LEAP_RAMDISK=$BATS_TEST_TMPDIR/ramdisk
# Nor may a run get the commit of a checkout that holds the test's folder.
export GIT_CEILING_DIRECTORIES=$BATS_RUN_TMPDIR
export ROOT LEAP_BUILD PATH
# shellcheck source=tests/helpers.bash
. "$ROOT/tests/helpers.bash"

# needs_back_end KIND: skips the test if leap was built without that back end.
needs_back_end() {
	# The unknown key makes leap refuse before it looks for a device.
	if leap acquire -d "$1,no-such-key=1" --duration 1 -o "$BATS_TEST_TMPDIR/probe" 2>&1 |
		grep -q 'built without'; then
		skip "built without the $1 back end"
	fi
}

# need_trace NAME: sets $TRACE to that real recording's folder, or skips the test.
need_trace() {
	TRACE=$ROOT/../shared/traces/$1
	[ -d "$TRACE" ] || skip "the real recordings ../shared/traces are absent"
}

# Unpacks EM-Scope's recording into 52-p/, and makes real.ppk2 of its samples.
real_ppk2() {
	need_trace emscope-ppk2
	python3 -m zipfile -e "$TRACE/52-p.zip" .
	"$ROOT/tests/models/make_ppk2.py" real.ppk2 <52-p/current.f32.bin
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}
