# shellcheck shell=bash
# Follows a page of the manual, as its reader would.

# commands PAGE [HEADING]...: its blocks of sh, but for those under the headings.
commands() {
	awk -v others="$(printf '|%s' "${@:2}")|" '
		/^```/ { inside = $0 == "```sh"; fenced = !fenced; next }
		!fenced && sub(/^#+ /, "") { skipped = index(others, "|" $0 "|") }
		inside && !skipped' "$ROOT/$1"
}

# obey [PROGRAM]... <COMMANDS: in one shell on a terminal, within that program.
# What the terminal showed is left in $SHOWN.
SHOWN=$BATS_TEST_TMPDIR/shown
# shellcheck disable=SC2120 # the tests give it arguments
obey() {
	local script status=0
	script=$(mktemp -p "$BATS_TEST_TMPDIR")
	cat >"$script"
	NO_COLOR=1 SHELL=/bin/bash script -qec "stty cols 100; ${*@Q} bash -ev -o pipefail ${script@Q}" /dev/null \
		</dev/null >"$script.raw" 3>&- || status=$?
	sed -E 's/\r$//; s/.*\r//; s/\x1b\[[0-9;]*[A-Za-z]//g' "$script.raw" | tee "$SHOWN"
	return $status
}

# follow PAGE [HEADING]...
follow() {
	# shellcheck disable=SC2119
	commands "$@" | obey
}
