# shellcheck shell=bash
# What the tests of the HTML report in Chromium share.

setup() {
	[ -x /usr/bin/chromedriver ] || skip "Debian's chromium-driver is not installed"
	export LEAP_SYSFS=$BATS_TEST_TMPDIR/sys
	cd "$BATS_TEST_TMPDIR" || return
}

# visit PAGE [STEP ARGUMENT]...: what the steps print goes into $lines.
visit() {
	run -0 --separate-stderr timeout 200 "$ROOT/tests/browser/drive.py" "$@"
}

# si TEXT: "12 mJ" or "±12 mJ" as a plain number.
si() {
	awk -v text="${1#±}" 'BEGIN {
		split(text, part, " ")
		scale = part[2] ~ /^m/ ? 1e-3 : part[2] ~ /^µ/ ? 1e-6 : part[2] ~ /^n/ ? 1e-9 : part[2] ~ /^k/ ? 1e3 : 1
		printf "%.12g", part[1] * scale }'
}
