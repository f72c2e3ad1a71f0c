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

# examples PAGE: the output that it shows, in its blocks of text.
examples() {
	awk '/^```/ { inside = $0 == "```text"; next } inside' "$ROOT/$1"
}

# shape <TEXT: with N for each figure, and without the units' prefixes.
shape() {
	sed -E 's/[-+]?[0-9]+(\.[0-9]+)?/N/g; s/N +(k|m|u|µ|n)?([JWsAC])\b/N \2/g; s/ +/ /g'
}

# resembles PAGE: the terminal has shown its examples, but for their figures.
# Verdicts, flags and warnings are left out, since a busy machine changes them.
resembles() {
	local line shown lines=0
	shown=$(shape <"$SHOWN")
	while IFS= read -r line; do
		has "$shown" "$line" || return
		lines=$((lines + 1))
	done < <(examples "$1" | grep -vE '"|% \(|^leap: warning' |
		sed -E 's/  +(flags|warm-up|trend|outliers|correlated).*//' | shape)
	[ $lines -gt 3 ]
}

# printed PAGE: the terminal has shown each line of its examples.
printed() {
	[ -n "$(examples "$1")" ]
	run -1 grep -vxFf <(sed 's/ *$//' "$SHOWN") <(examples "$1")
}
