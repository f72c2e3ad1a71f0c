#!/usr/bin/env bats
# The time plot of the HTML report, used in Chromium with keys, a mouse and a finger.
# bats file_tags=browser

load common
load browser
load plotted

ENERGY='.readout td.energy'
FOCUS='(document.activeElement.ariaLabel ?? document.activeElement.name ?? "body")'

# stairs [RUN]: for 3 s, CPU has 1 + 2t watts, so t + t^2 joules by time t, and Disk has 5 W.
stairs() {
	jq -n '{rate_hz: 1000, rails: [{name: "CPU", power: {channel: 0}}, {name: "Disk", power: {channel: 1}}]}' >board.json
	awk 'BEGIN { for (i = 0; i <= 3000; i++) print 1 + i / 500 ",5" }' >stairs.csv
	leap import stairs.csv -b board.json -o "${1:-run}"
	printf '%s, %s, %ss, %ss\n' a part 0.25 0.5 b part 2 2.5 c rest 1 1.5 >"${1:-run}/Energy_Caliper_Control_File"
}

# crowd: 3,000 calipers of 1 ms at 1 W, of which rep 1234 has 3 W, and rep 2500 failed.
crowd() {
	awk 'BEGIN { for (i = 0; i <= 6000; i++) print (i == 2466 || i == 2467 ? 3 : 1) }' | imported CPU 1000
	awk 'BEGIN { for (i = 0; i < 3000; i++)
		printf "n%d, step, %.3fs, %.3fs%s\n", i + 1, i / 500, i / 500 + 0.001, i == 2499 ? ", flags=failed" : "" }' >calipers
	leap plot run -e calipers -o page.html
}

@test "a typed range has its own energy, whichever way it lies from the last" {
	stairs
	leap plot run --rail CPU
	steps=()
	for range in '0.8 1.3' '1.5 2.0' '0,1 600ms' '2.5 9'; do
		steps+=(focus '[name=from]' write "${range% *}" press tab write "${range#* }" press enter
			seen .brief exact "$ENERGY")
	done
	visit run/plot.html "${steps[@]}" seen .remark value '[name=to]' write 2.9 seen .remark
	has "${lines[0]}" '0.8 to 1.3 s'
	near "${lines[1]}" 1.55 1e-5
	has "${lines[2]}" '1.5 to 2 s'
	near "${lines[3]}" 2.25 1e-5
	has "${lines[4]}" '0.1 to 0.6 s'
	near "${lines[5]}" 0.85 1e-5
	near "${lines[7]}" 3.25 1e-5
	[ "${lines[8]}" = 'This page holds 0 to 3 s, so the range is cut to that.' ]
	[ "${lines[*]:9}" = 3 ]
}

@test "no figure stands below a time that is refused, or not yet entered" {
	stairs
	leap plot run
	steps=()
	for time in 1.5 soon 1,500 4 1.2999999999; do
		steps+=(write "$time" press enter seen ".brief, $ENERGY")
	done
	visit run/plot.html type '[name=to]=1.3' focus '[name=from]' write 0.5 seen ".brief, $ENERGY" \
		"${steps[@]}" size 900x900 click '[name=log]' seen ".brief, $ENERGY" \
		focus '[name=from]' press escape value '[name=from]' exact "$ENERGY"
	[ "${lines[0]}" = 'Press Enter to show that range.' ]
	[ "${lines[1]}" = '"from" must be before "to".' ]
	has "${lines[2]}" '"soon" is not a time'
	has "${lines[3]}" '"1,500" is not a time'
	has "${lines[4]}" 'holds 0 to 3 s, and nothing of that range'
	has "${lines[5]}" 'too short'
	has "${lines[6]}" 'too short'
	[ "${lines[7]}" = 0 ]
	near "${lines[8]}" 2.99 1e-5
}

@test "a click after typing is not lost, and nor is what was typed" {
	stairs
	leap plot run
	visit run/plot.html focus '[name=from]' write 1 click '.bar[title^="part, rep 2"]' seen .subject \
		click '[name=all]' focus '[name=from]' write 1 click '[aria-label="Zoom in"]' seen .subject \
		focus '[name=to]' write 2 click h1 seen .subject \
		click '[name=all]' phone 390x2000 tap '[name=from]' write 1 tap '.bar[title^="part, rep 2"]' seen .subject
	has "${lines[0]}" 'part, rep 2: b'
	[ "${lines[1]}" = '1.5 to 2.5 s' ]
	[ "${lines[2]}" = '1.5 to 2 s' ]
	has "${lines[3]}" 'part, rep 2: b'
}

@test "the headline and the list are of the chosen rail" {
	stairs
	leap plot run
	leap plot run --rail Disk -o disk.html
	visit run/plot.html click .bar exact '.brief strong' click '[name=rail] [value=CPU]' seen .brief exact '.brief strong' \
		click .tag exact '.calipers td.sum' click '[name=rail] [value=Disk]' exact '.calipers td.sum' \
		type '[name=to]=1' type '[name=from]=0.5' exact '.brief strong' \
		open disk.html click '[name=rail] [value=CPU]' type '[name=to]=1' seen .brief
	near "${lines[0]}" '0.4375 + 1.25' 1e-6
	has "${lines[1]}" 'on CPU'
	[ "${lines[*]:2:5}" = '0.4375 0.4375 2.75 1.25 2.5' ]
	near "${lines[7]}" 2.5 1e-5
	has "${lines[8]}" 'CPU has no plot'
}

@test "pointing gives the time and a spike's own peak, and the tables give the least" {
	wakeups run --volts 3
	leap plot run
	visit run/plot.html click '[name=quantity] [value=power]' hover .axis@0.1262 seen '.pointed div' click '[name=quantity] [value=current]' \
		hover .axis@0.1245 seen '.pointed div' text '.readout :is(td.least-current, td.least-power)' \
		click .bar text '.readout :is(td.least-current, td.least-power)' hover .axis@0.5 seen '.pointed div' \
		hover h1 seen '.pointed div'
	read -r from _ to _ <<<"${lines[0]}"
	holds "0.24 < $from && $from < 0.2524 && 0.2524 < $to && $to < 0.265"
	has "${lines[1]}" 'peak 30 mW at 0.250'
	has "${lines[5]}" 'peak 10 mA at 0.250'
	holds "$(si "${lines[6]#mean }") < 0.005"
	[ "${lines[*]:7:5}" = 'least 2 µA -1 µA -3 µW 10 mA 30 mW' ]
	near "${lines[12]% s}" 0.2525 2e-4
	[ "${lines[*]:13}" = '10 mA' ]
}

@test "a spike at the edge of the pointer's reach is not read halfway up" {
	awk 'BEGIN { for (i = 0; i <= 450; i++) print (i == 5 ? 9 : 1) }' | imported CPU 450
	leap plot run
	visit run/plot.html focus .panels press arrow_right seen '.pointed div:nth-child(2)'
	[ "$output" = 'peak 9 W at 0.011 s' ]
}

@test "a real PPK2 recording opens in amperes, and pointing gives its own greatest sample" {
	real_ppk2
	leap import real.ppk2 --volts 3.3 -o run
	leap plot run
	read -r time peak least < <(python3 -c 'import array, sys
amps = array.array("f", sys.stdin.buffer.read())
print(amps.index(max(amps)) / 1e5, max(amps), min(amps))' <52-p/current.f32.bin)
	visit run/plot.html hover ".axis@$(awk "BEGIN { print $time / 12 }")" seen '.pointed div' text td.least-current
	read -r _ value unit _ when _ <<<"${lines[1]}"
	near "$(si "$value $unit")" "$peak" 5e-6
	near "$when" "$time" 6e-4
	near "$(si "${lines[4]}")" "$least" 5e-9
}

@test "on a phone each plot has the width and a time axis, and a tap leaves a value" {
	stairs
	leap plot run
	visit run/plot.html phone 390x800 tap '.panel:nth-child(2) .axis@0.5' seen '.panel:nth-child(2) .pointed div' \
		script '[...document.querySelectorAll(".panel .axis")].map((axis) => axis.innerText.replace(/\s+/g, "")).join()' \
		script 'document.querySelector(".axis").clientWidth' \
		script '[...document.querySelectorAll(".timeline :is(.axis span, .pointed, canvas, input)")]
			.every((one) => one.getBoundingClientRect().right <= 390)' \
		size 1280x800 script 'document.querySelector(".graph canvas").getContext("2d").getImageData(0, 0, 140, 100).data.some(Boolean)'
	near "$(si "${lines[2]#mean }")" 4 0.02
	IFS=, read -ra axes <<<"${lines[4]}"
	[ "${#axes[@]}" = 3 ]
	for axis in "${axes[@]}"; do
		has "$axis" 2.0s
	done
	holds "${lines[5]} >= 300"
	[ "${lines[6]}" = True ]
	# A wider window has a wider gutter, in which nothing of the plot is left.
	[ "${lines[7]}" = False ]
}

@test "3,000 calipers are one stop for Tab, and the arrow keys reach each" {
	crowd
	visit page.html focus '[name=to]' press tab script "$FOCUS" press tab script "$FOCUS" \
		press 'shift+tab enter arrow_right arrow_right' script "$FOCUS" seen .subject \
		press 'end arrow_left' script "$FOCUS" size 900x900 script "$FOCUS" press shift+tab script "$FOCUS"
	has "${lines[0]}" 'step, rep 1:'
	[ "${lines[1]}" = Plots ]
	has "${lines[2]}" 'step, rep 3:'
	has "${lines[3]}" 'step, rep 3:'
	has "${lines[4]}" 'step, rep 2999:'
	has "${lines[5]}" 'step, rep 2999:'
	[ "${lines[6]}" = to ]
}

@test "keys change lanes, read values, zoom and pan, and the focus stays" {
	stairs
	leap plot run --rail CPU
	visit run/plot.html focus '[name=to]' press 'tab arrow_down' seen .subject press 'arrow_up tab 0' seen .subject \
		press 'arrow_right arrow_right' seen '.pointed div' press 'escape = shift+arrow_right' seen .subject \
		press - seen .subject script "$FOCUS"
	has "${lines[0]}" 'rest, rep 1:'
	[ "${lines[1]}" = '0 to 3 s' ]
	read -r from _ to _ <<<"${lines[2]}"
	near "$from" 0.03 0.0011
	near "$to" 0.06 0.0011
	has "${lines[3]}" "W at $to s"
	near "$(si "${lines[3]#peak }")" "1 + 2 * $to" 1e-6
	near "$(si "${lines[5]#least }")" "1 + 2 * $from" 1e-6
	[ "${lines[*]:6}" = '1.5 to 3 s 0 to 3 s Plots' ]
}

@test "a tag's 3,000 calipers are listed, sorted and zoomed to" {
	crowd
	first='.calipers tbody tr:first-child'
	visit page.html click .tag seen '.calipers .note' click '[name=part] :last-child' text "$first .rep" \
		click '[name=order] :last-child' text "$first :is(.rep, .flags)" \
		click '[name=order] :nth-child(2)' exact "$first .sum" focus '[name=part]' press 'tab enter' seen .subject \
		press arrow_down script "$FOCUS" seen .subject press tab script "$FOCUS"
	has "${lines[0]}" '1 to 100 of 3000 calipers of step, on CPU'
	[ "${lines[*]:1:2} ${lines[4]}" = '2901 2500 0.003' ]
	has "${lines[3]}" failed
	has "${lines[5]}" 'step, rep 1234: n1234'
	has "${lines[7]}" "step, rep ${lines[6]#Zoom to rep }:"
	[ "${lines[8]}" = log ]
}

@test "a list that lacks some calipers says how many" {
	ramp
	awk 'BEGIN { for (i = 0; i < 20; i++) print "x, work, 0.1s, 0.9s, thread=" i + 1 }' >calipers
	leap plot run -e calipers -o page.html
	visit page.html click '.calipers summary' script 0 seen '.calipers .note'
	has "${lines[1]}" '16 calipers of work'
	has "${lines[1]}" 'no room for 4 more'
}

@test "the readout's figures end where their error does" {
	jq -n '{rate_hz: 1000, rails: [{name: "CPU", power: {channel: 0}, tolerance_pct: 1}]}' >board.json
	yes 13.9187492 | head -1001 >watts.csv
	leap import watts.csv -b board.json -o run
	leap plot run
	visit run/plot.html text '.readout :is(td.energy, td.error, td.mean)' seen '.brief strong' exact "$ENERGY" \
		type '[name=to]=0.9' seen .brief
	[ "${lines[*]:0:4}" = '13.92 J ±140 mJ 13.92 W 13.92 J on CPU' ]
	near "${lines[4]}" 13.9187492 2e-6
	[ "${lines[5]}" = '12.53 J on CPU · no error bound for a range 0 to 0.9 s' ]
}

@test "a range has the flags that leap gives to the same time, on the total too" {
	stairs
	jq '.rails[1].response = {update_s: 0.05, window_s: 0.02}' board.json >slow.json
	printf 'x, %s, 0.1s, %ss\n' brief 0.3 long 0.9 >run/Energy_Caliper_Control_File
	leap report run -b slow.json --format tsv >regions.tsv
	leap plot run -b slow.json
	visit run/plot.html type '[name=from]=0.1' type '[name=to]=0.3' text '.readout td.flags' \
		type '[name=to]=0.9' text '.readout td.flags' text '.tags .note'
	# CPU has none, and so an empty line.
	[ "${lines[*]:0:4}" = 'short,part-time short,part-time part-time part-time' ]
	[ "${lines[1]} ${lines[3]}" = "$(cells flags rail=total <regions.tsv | head -2 | xargs)" ]
	has "${lines[4]}" 'may not hold for a row that is flagged part-time or short'
}

@test "a reload keeps the range, the caliper, the rail, the quantity and the axis" {
	mixed_rails
	printf 'a, "x&y=1 #é", 0.25s, 0.5s\n' >run/Energy_Caliper_Control_File
	leap plot run
	state=(seen '.brief, .remark, .tags h2 span, .timeline h2' script 'document.querySelectorAll(".logarithmic").length')
	visit run/plot.html click '[name=rail] [value=Aux]' click '[name=quantity] [value=current]' click '[name=log]' \
		drag 0.2,0.6 "${state[@]}" reload '' "${state[@]}" click .bar reload '' seen .brief \
		reload '#from=0.2&to=0.6&rail=Cell' exact '.brief strong' \
		script 'location.hash = "from=0.1&to=0.3"' press shift seen .subject click '[name=all]' reload '' script 'location.hash == ""'
	[ "${lines[*]:0:4}" = "${lines[*]:4:4}" ]
	[ "${lines[*]:4:2} ${lines[7]}" = 'Charge per tag, on Current over time 1' ]
	has "${lines[6]}" 'on Aux'
	has "${lines[8]}" 'x&y=1 #é, rep 1'
	near "${lines[9]}" "2 * (0.6^2 - 0.2^2) - (0.6^3 - 0.2^3) / 3" 1e-6
	[ "${lines[*]:11}" = '0.1 to 0.3 s True' ]
}

@test "an address that does not fit the page is refused aloud, and each run has its own range" {
	stairs one
	stairs two
	leap plot one two -o page.html
	fragments=('from=2&to=1' 'from=5&to=6' 'from=1' 'from=1&to=NaN' 'from=1&to=2&rail=GPU' 'form=1&to=2' '%'
		'from=1&to=2&to=3' '3.from=1&3.to=2' 'from=0.25&to=0.6&tag=part&rep=1' 'quantity=current' 'constructor=1')
	steps=()
	for fragment in "${fragments[@]}"; do
		steps+=(reload "#$fragment" seen 'article:first-of-type :is(.remark, .subject)')
	done
	visit page.html "${steps[@]}" reload '#from=1&to=4' type 'article:last-of-type [name=to]=2' \
		seen .remark reload '' seen .subject
	for i in "${!fragments[@]}"; do
		has "${lines[2 * i]}" 'The address does not fit this page, so all is shown.'
		[ "${lines[2 * i + 1]}" = '0 to 3 s' ]
	done
	has "${lines[-3]}" 'so the range is cut'
	[ "${lines[*]: -2}" = '1 to 3 s 0 to 2 s' ]
}
