#!/usr/bin/env bats
# How the text report ends: the table of tags, the plot's command, and colour.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load import
load terminal

# steady RUN: 100 s at 2 W and 0.5 W.
steady() {
	yes 2,0.5 | head -n 10001 >watts.csv
	echo '{"rate_hz": 100, "rails": [{"name": "CPU", "tolerance_pct": 1, "power": {"channel": 0}},
		{"name": "RAM", "tolerance_pct": 1, "power": {"channel": 1}}]}' >board.json
	import_table watts.csv -b board.json -o "$1" 2>/dev/null
	printf '%s\n' 'a, work, 1s, 10s' 'b, work, 20s, 30s' 'c, work, 40s, 51s' \
		'd, blink, 60s, 60.02s' 'e, late, 99s, 102s' >calipers
}

last_table() {
	sed -n '/^Means by tag/,$p' | tr -s ' '
}

@test "a line for each tag gives the closed form, on the total or the rail asked for" {
	steady run
	leap report run -e calipers | last_table >table
	# 22.5, 25 and 27.5 J: t(0.975, 2) x 2.5 / sqrt(3) = 6.21 J.
	diff - table <<-'END'
		Means by tag, on total
		tag n energy 95% CI error power time
		work 3 25.00 J +-25% +-1% 2.500 W 10.00 s
		blink 1 50.00 mJ +-1% 2.500 W 20.00 ms short
		late 0 NA NA NA (1 left out: outside)
		@capture 1 250.0 J +-1% 2.500 W 100.0 s

		To see it: leap plot run -e calipers --open
	END
	has "$(leap report run -e calipers --summary --rail RAM | last_table)" "work 3 5.000 J"
}

@test "formats for programs have no ending" {
	steady run
	for format in tsv json atom; do
		run -0 leap report run -e calipers --format $format
		[[ $output != *"leap plot"* && $output != *"Means by tag"* ]]
	done
}

@test "a shell reads the command back as the same words" {
	local name
	steady run
	# shellcheck disable=SC2016 # text that a shell must not expand
	for name in 'two words' "it's" '$(touch ran)*!~' 'a\b' 'größe' $'new\nline\e[31m\xff' -dash; do
		cp -r run "./$name"
		cp calipers "./$name.e"
		cp board.json "./$name.b"
		leap report -e "$name.e" -b "$name.b" -- "$name" 2>/dev/null | tail -n 1 >line
		run -1 grep $'\e' line
		eval "set -- $(sed 's/^To see it: //' line)"
		[ "$(printf '<%s>' "$@")" = "<leap><plot><${name/#-/./-}><-e><$name.e><-b><$name.b><--open>" ]
	done
	[ ! -e ran ]
}

@test "acquire and bench end with it too, where their report goes" {
	run -0 --separate-stderr leap acquire -d sim,rails=1,watts=2 -o a -- sleep 0.1
	[ -z "$output" ]
	has "$stderr" "Means by tag, on CPU (simulated)"
	[ "${stderr_lines[-1]}" = "To see it: leap plot a --open" ]
	[ "$(leap acquire -d sim --duration 0.2 -o b 2>/dev/null | tail -n 1)" = "To see it: leap plot b --open" ]
	run -0 leap bench -d sim,rails=1,watts=2 --runs 2 -o c 'sleep 0.01' 'sleep 0.02'
	[[ $output == *verdict*"Means by tag"*"@command of sleep 0.02"*"leap plot c --open" ]]
	run -0 leap acquire -d sim --quiet -o d -- true
	[[ $output != *"leap plot"* ]]
}

@test "colour follows the terminal and NO_COLOR" {
	leap acquire -d sim,unpaced --duration 1 -o run >/dev/null 2>&1
	# escapes COMMAND: the lines with control codes that it sends to a terminal.
	escapes() { env -u NO_COLOR TERM=xterm script -qec "$1" /dev/null </dev/null | grep -c $'\e\[[0-9]*m' || true; }
	[ "$(escapes 'leap report run')" -gt 0 ]
	[ "$(escapes 'NO_COLOR= leap report run')" -gt 0 ]
	[ "$(escapes 'NO_COLOR=1 leap report run')" = 0 ]
	[ "$(escapes 'TERM=dumb leap report run')" = 0 ]
	[ "$(escapes 'leap report run | cat')" = 0 ]
	[ "$(escapes 'leap acquire -d sim -o a -- true >/dev/null')" -gt 0 ]
	[ "$(escapes 'leap acquire -d sim -o b -- true 2>log; cat log')" = 0 ]
	open_terminal 100 24 'leap report run'
	shows '^More: leap plot run --open '
	has_colour
}
