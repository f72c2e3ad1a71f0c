#!/usr/bin/env bats
# Current and voltage in exports and figures. page.bats has them in the browser.
# shellcheck disable=SC2016,SC2154 # awk and jq have their own dollars; bats sets $stderr

load common
load plotted

# labels FILE: the labels at the left of a figure, in the order that they are drawn.
labels() {
	sed -n 's|^<text x="38" [^>]*>\(.*\)</text>$|\1|p' "$1" | paste -sd '|'
}

# tick_y FILE LABEL: the height of that label's line.
tick_y() {
	sed -n "s|^<text x=\"38\" y=\"\([0-9.]*\)\" [^>]*>$2</text>$|\1 - 2.5|p" "$1"
}

# heights FILE PATTERN: those of the points of the paths that match, from the top down.
heights() {
	grep -- "$2" "$1" | grep -oE '[ML][0-9.]+ [0-9.]+' | cut -d ' ' -f 2 | sort -n
}

@test "CSV keeps one column for each rail, until --quantity asks for more" {
	mixed_rails
	[ "$(leap export run | sed -n '1p;502p' | xargs)" = 'time (s),Cell (W),Aux (A),Fan (W),flags,source 0.500000000,1.75,0.002,3,ok,import' ]
	leap export run --quantity voltage,current --quantity power >all.csv
	[ "$(head -n 1 all.csv)" = 'time (s),Cell (W),Aux (A),Fan (W),Cell (A),Cell (V),flags,source' ]
	[ "$(sed -n 502p all.csv)" = 0.500000000,1.75,0.002,3,0.5,3.5,ok,import ]
	[ "$(leap export run --quantity voltage --rate 2 | tail -n 1)" = 0.500000000,3.25,0.500000000,ok,import ]
}

@test "averaging keeps the charge, and import reads it back" {
	wakeups alone
	wakeups supplied --volts 3
	for run in alone supplied; do
		leap export $run --quantity current --rate 7.3 -o means.csv
		near "$(awk -F , 'NR > 1 { sum += $2 * $3 } END { printf "%.12g", sum }' means.csv)" 103.98e-6 1e-11
		[ "$(cut -d , -f 4 means.csv | sort -u | xargs)" = 'flags ok' ]
	done
	leap export alone --rate 10 -o means.csv
	leap import means.csv -o back
	near "$(leap report back --format tsv | cells charge_c tag=@capture)" 103.98e-6 1e-11
}

@test "Perfetto has a track for each quantity, and the area under current is the charge" {
	mixed_rails
	echo ', part, 0.2505s, 0.6s' >control
	charge='(0.6^2 - 0.2505^2) / 2'
	for rate in 1000 3; do
		leap export run -e control --format perfetto --rate $rate -o trace.json
		python3 "$ROOT/tests/models/trace_viewer.py" <trace.json >slices
		near "$(cells 'Cell (A)' name=part <slices)" "$charge" 1e-6
		near "$(cells 'Cell (V)' name=part <slices)" "4 * 0.3495 - $charge" 1e-6
		near "$(cells 'Aux (A)' name=part <slices)" "0.002 * 0.3495" 1e-9
	done
	jq '.traceEvents[] | select(.name == "part").args' trace.json >args
	near "$(jq .charge_c.Cell args)" "$charge" 1e-8
	[ "$(jq -c '[.energy_j, .charge_err_c, .mean_v | keys]' args)" = '[["Cell","Fan"],["Aux","Cell"],["Cell"]]' ]
	tracks='[.traceEvents[] | select(.ph == "C") | .name + (.args | keys[0])] | unique | join(" ")'
	[ "$(jq -r "$tracks" trace.json)" = 'Aux(A) Cell(A) Cell(V) Cell(W) Fan(W)' ]
	[ "$(leap export run --format perfetto --quantity power | jq -r "$tracks")" = 'Cell(W) Fan(W)' ]
}

@test "a gap in current alone is NA and flagged, and never 0" {
	awk 'BEGIN { print "time (s),MCU (A)"
		for (i = 0; i <= 1000; i++) print i / 100 "," (i > 400 && i < 600 ? "NA" : 4e-5 + i % 2 * 1e-9) }' >holed.csv
	leap import holed.csv -o run
	[ "$(leap export run --rate 2 | sed -n 11p)" = 4.500000000,NA,0.500000000,gap,import ]
	leap export run --format perfetto -o trace.json
	jq -e '.traceEvents | any(.name == "MCU (A), bridged over") and any(.name == "gap")' trace.json
}

@test "a quantity that is not there is refused, with the remedy" {
	wakeups run
	for wanted in 'export --format folded' 'export --format pprof' 'export --quantity power' 'plot --quantity power'; do
		# shellcheck disable=SC2086 # a list of words
		run -2 leap $wanted run -o out.svg
		has "$output" 'rail MCU has a current and no known supply'
		has "$output" --volts
		[ ! -e out.svg ]
	done
	run -2 leap plot run --quantity voltage
	has "$output" 'has no samples of voltage'
	run -2 leap export run --quantity current,amps
	has "$output" 'power, current or voltage'
	run -2 leap export run --quantity current --format folded
	has "$output" 'does not go with'
}

@test "a logarithmic figure holds the floor and the bursts, and noise does not stretch it" {
	wakeups run
	leap plot run --log -o figure.svg
	[ "$(labels figure.svg)" = '≤ 0|1 µA|10 µA|100 µA|1 mA|10 mA|wake' ]
	has "$(<figure.svg)" '104 µC in view, mean 52.0 µA, least -1.00 µA'
	heights figure.svg 'fill="#9ccbe8"' >band
	near "$(head -n 1 band)" "$(tick_y figure.svg '10 mA')" 0.02
	near "$(tail -n 1 band)" "$(tick_y figure.svg '≤ 0')" 0.02
	low=$(tick_y figure.svg '1 µA')
	near "$(heights figure.svg 'stroke="#005a8f"' | sed -n 600p)" \
		"$low + log(2) / log(10) * ($(tick_y figure.svg '10 µA') - ($low))" 0.02
	leap plot run --log --to 0.5 -o figure.svg
	[ "$(labels figure.svg)" = '1 µA|10 µA|100 µA|1 mA|10 mA|wake' ]
}

@test "a logarithmic figure of nothing above zero still shows its samples" {
	awk 'BEGIN { for (i = 0; i < 100; i++) print -(i % 2) }' | imported CPU 100
	leap plot run --log -o figure.svg
	near "$(heights figure.svg 'stroke="#005a8f"' | uniq)" "$(tick_y figure.svg '≤ 0')" 0.02
	has "$(<figure.svg)" 'least -1.00 W'
}

@test "a figure draws the rails that have its quantity" {
	mixed_rails
	headings='s|^<text [^>]*font-weight="bold">\(.*\)</text>$|\1|p'
	[ "$(leap plot run --format svg -o - | sed -n "$headings" | xargs)" = 'Cell (W) Aux (mA) Fan (W)' ]
	leap plot run --quantity voltage -o figure.svg
	[ "$(sed -n "$headings" figure.svg)" = 'Cell (V)' ]
	has "$(<figure.svg)" 'mean 3.50 V'
	run -2 leap plot run --quantity current --rail Fan
	has "$output" 'its sensor gives only power or energy'
}

@test "a crowded page of three quantities stays under 5 MB" {
	leap acquire -d sim,unpaced --duration 20 -o run
	awk 'BEGIN { for (i = 0; i < 6000; i++) printf "step %d, tag%d, %.4fs, %.4fs\n", i, i % 600, 1 + i / 400, 1.002 + i / 400 }' >calipers
	leap plot run -e calipers -o page.html
	holds "$(stat -c %s page.html) < 5000000"
	# The total has only power, and each of five rails has all three.
	[ "$(page_data page.html | jq '.runs[0].timeline.panels | length')" = 16 ]
}
