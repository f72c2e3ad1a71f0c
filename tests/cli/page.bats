#!/usr/bin/env bats
# The HTML report in headless Chromium. Every visit fails on a message in the
# console, or a request.
# bats file_tags=browser

load common
load browser
load plotted
load sysfs

# An expression for the topmost row of the first plot that has colour, in each
# of ten stripes, as a share of its height; 1 where nothing is drawn.
TOPS='(() => {
	const canvas = document.querySelector(".graph canvas");
	const {width, height} = canvas;
	const pixels = canvas.getContext("2d").getImageData(0, 0, width, height).data;
	const left = width - document.querySelector(".axis").clientWidth;
	const tops = Array(10).fill(1);
	for (let y = height; y--;) for (let x = left; x < width; x++) {
		const at = 4 * (y * width + x);
		const share = 10 * (x - left) / (width - left);
		const inner = Math.abs(share % 1 - 0.5) < 0.4;
		if (inner && pixels[at + 3] > 100 && pixels[at + 2] > pixels[at] + 60) tops[Math.floor(share)] = y / height;
	}
	return tops.join(" ");
})()'

@test "the visit notices a message in the console, and a request" {
	echo '<script>console.error("oops")</script><img src="absent.png">' >page.html
	run -1 timeout 200 "$ROOT/tests/browser/drive.py" page.html
	has "$output" oops
	has "$output" "asked for file://"
}

@test "a spread with a rep left out does not pass its places off as reps" {
	ramp
	printf 'a, x, 0.1s, 0.2s, flags=failed\nb, x, 0.3s, 0.4s\nc, x, 0.5s, 0.6s\n' >calipers
	leap plot run -e calipers -o page.html
	visit page.html script 'document.querySelector(".spread svg").textContent'
	has "$output" 'caliper, of those that count'
}

@test "a click zooms to a caliper, whose energy is that of regions.tsv" {
	leap acquire -d sim,rails=2 -o run -- "$ROOT/workloads/untar.sh" 3
	leap plot run
	visit run/plot.html click '.bar[title^="untar, rep 2"]' exact '.readout td.energy' \
		value '[name=from]' value '[name=to]' text '.caveats li:first-child' \
		script 'document.querySelectorAll(".sync circle").length' \
		script 'document.querySelectorAll(".spread circle").length' text .machine
	rails=(CPU HDD total)
	for row in 0 1 2; do
		near "${lines[row]}" "$(cells energy_j tag=untar rep=2 "rail=${rails[row]}" <run/regions.tsv)" 1e-11
	done
	start=$(cells start_s tag=untar rep=2 rail=CPU <run/regions.tsv)
	span=$(cells duration_s tag=untar rep=2 rail=CPU <run/regions.tsv)
	near "${lines[3]}" "$start - $span / 20" "$span / 100 + 0.0003"
	near "${lines[4]}" "$start + $span * 1.05" "$span / 100 + 0.0003"
	has "${lines[5]}" 'simulated'
	holds "${lines[6]} > 20"
	[ "${lines[7]}" = 6 ]
	has "${lines[8]}" "$(uname -r)"
}

@test "a range, dragged or typed, has the closed form's energy" {
	ramp
	leap plot run
	visit run/plot.html drag 0.25,0.75 value '[name=from]' value '[name=to]' exact '.readout td.energy' \
		type '[name=from]=0.1' type '[name=to]=0.2' exact '.readout td.energy' \
		double .graph exact '.readout td.energy' text .resolution text '.caveats li'
	near "${lines[0]}" 0.25 0.005
	near "${lines[1]}" 0.75 0.005
	near "${lines[2]}" "${lines[1]} + ${lines[1]}^2 - ${lines[0]} - ${lines[0]}^2" 1e-6
	near "${lines[3]}" 0.13 1e-7
	[ "${lines[4]}" = 2 ]
	has "${lines[5]}" 'every sample, 1 ms apart'
	has "${lines[6]}" 'unclosed'
}

@test "a spike of one sample in millions is drawn, and a range in bins is within its bound" {
	awk 'BEGIN { for (i = 0; i <= 4500000; i++) print (i == 2475001 ? 10 : 1) }' | imported CPU 10000
	leap plot run
	visit run/plot.html script "$TOPS" text .resolution type '[name=to]=247.5002' type '[name=from]=247' \
		exact '.readout td.energy' text '.readout td.error, .readout td.peak'
	read -ra tops <<<"${lines[0]}"
	# The axis reaches a tenth above the peak.
	near "${tops[5]}" '1 / 11' 0.03
	near "${tops[4]}" '10 / 11' 0.03
	has "${lines[1]}" 'the mean, least and greatest of every'
	near "${lines[2]}" '0.5002 + 9e-4' "$(si "${lines[3]}")"
	[ "${lines[4]}" = '≤ 10 W' ]
	leap plot run -o figure.svg
	has "$(xmllint --xpath 'string(/)' figure.svg | xargs)" ' 8 10 '
}

@test "a gap is drawn as a gap, is named on top, and has no energy of its own" {
	holed
	leap plot run
	visit run/plot.html script "$TOPS" text '.caveats li:first-child' text .brief \
		type '[name=to]=5.5' type '[name=from]=4.5' text .brief
	read -ra tops <<<"${lines[0]}"
	[ "${tops[4]} ${tops[5]}" = '1 1' ]
	holds "${tops[3]} < 0.2 && ${tops[6]} < 0.2"
	has "${lines[1]}" 'gap Samples are missing'
	has "${lines[2]}" '400 µJ on CPU (gap)'
	has "${lines[3]}" 'NA on CPU (gap)'
}

@test "users' text stays text on the page" {
	ramp "$HOSTILE"
	quoted=\"${HOSTILE//\"/\"\"}\"
	printf '%s, %s, %ss, %ss\n' "$quoted" "$quoted" 0.1 0.4 "$quoted" "$quoted" 0.5 0.8 >run/Energy_Caliper_Control_File
	mv run '<b>run'
	leap plot '<b>run' '<b>run' -o page.html
	visit page.html click .bar script 'document.querySelectorAll("b").length' \
		text 'article:first-of-type :is(.tag, .rail strong, [name=rail] option, .tags tr:first-child td.name)'
	[ "$output" = "$(printf '%s\n' 0 "$HOSTILE" "$HOSTILE" "$HOSTILE" "$HOSTILE")" ]
}

@test "the flame graph's widths are joules" {
	ramp
	printf 'all, outer, 0s, 1s\nfirst half, inner, 0s, 0.5s\n' >run/Energy_Caliper_Control_File
	leap plot run
	widths='[...document.querySelectorAll(".frame")].map((frame) => frame.offsetWidth).reduce((a, b, i) => i < 2 ? b : b / a)'
	visit run/plot.html text .frame script "$widths" click '.frame:last-child' script "$widths"
	[ "${lines[1]}, ${lines[2]}" = 'outer 2.00 J, inner 750 mJ' ]
	near "${lines[3]}" 0.375 0.002
	[ "${lines[4]}" = 1 ]
}

@test "two runs are compared, and the page follows a dark scheme" {
	for pair in before=2 after=1; do
		awk -v w="${pair#*=}" 'BEGIN { for (i = 0; i <= 1000; i++) print w * (1 + i / 1e5) }' | imported CPU 100 "${pair%=*}"
	done
	printf 'x, work, %ss, %ss\n' 1 2 3 4 5 6 7 8 >calipers
	leap plot before after -e calipers
	paper='getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]'
	visit leap-plot.html text '.verdict, td.quotient' script "$paper" scheme dark script "$paper" script "$TOPS"
	has "${lines[0]}" '"after" uses 50.00 % less energy than "before"'
	[ "${lines[1]}" = 0.5000 ]
	holds "${lines[2]} > 200 && ${lines[3]} < 50 && ${lines[4]%% *} < 0.2"
}

@test "each of a tag's overlapping calipers can be clicked" {
	overlapping
	leap plot run
	steps=()
	for bar in 1 2 3 4 5; do
		steps+=(click ".bar:nth-child($bar)" exact '.readout td.energy' click '[name=all]')
	done
	visit run/plot.html "${steps[@]}"
	# t + t^2
	[ "$(printf '%s\n' "${lines[@]}" | xargs)" = '0.64 0.7875 0.7875 0.15 0.96' ]
}

@test "the page tells what it has no room for, and its totals count that too" {
	ramp
	awk 'BEGIN { for (i = 0; i < 5000; i++) printf "x, t%d, %.4fs, %.4fs\n", i, i / 1e4, (i + 1) / 1e4
		for (i = 0; i < 10000; i++) printf "x, step, %.5fs, %.5fs\n", 0.5 + i / 2e4, 0.5 + (i + 1) / 2e4 }' >calipers
	leap plot run -e calipers -o page.html
	visit page.html text '.frame:first-child' text '.more:not([hidden])' text .resolution \
		script 'document.querySelectorAll(".crowd").length'
	[ "${lines[0]}" = 'all tags 2.00 J' ]
	[ "${lines[1]}" = 'The 100 lanes above scroll.' ]
	has "${lines[2]}" 'nor lanes for 4901 tags'
	holds "${lines[3]} > 0"
}

@test "on the page, many short gaps do not pass for a long one" {
	moth_eaten
	leap plot run
	# Whether the plot is shaded at 25.5, 51 and 71 s: a quarter of the way up, and at its foot.
	visit run/plot.html text .brief script '(() => {
		const canvas = document.querySelector(".graph canvas");
		const width = document.querySelector(".axis").clientWidth;
		const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
		const alpha = (x, y) => pixels[4 * (Math.floor(y * canvas.height) * canvas.width + Math.round(canvas.width - (1 - x) * width)) + 3];
		return [0.75, 0.98].flatMap((y) => [0.255, 0.51, 0.71].map((x) => alpha(x, y) > 50)).join(" ");
	})()'
	has "${lines[0]}" '200 J on CPU (gap) · error ±'
	[ "${lines[1]}" = 'false false true true false true' ]
}

@test "samples between short gaps are drawn, and so are a few between long ones" {
	awk 'BEGIN { for (i = 0; i <= 100000; i++)
		print (i == 75000 || i == 75001 ? 10 : i > 60000 && i < 90000 ? "NA" : i < 10000 || i > 40000 ? 1 : i % 3 ? 5 : "NA") }' |
		imported CPU 1000
	leap plot run
	visit run/plot.html script "$TOPS"
	read -ra tops <<<"${lines[0]}"
	# The axis reaches 11 W.
	near "${tops[2]}" '6 / 11' 0.03
	near "${tops[7]}" '1 / 11' 0.03
}

@test "clipping is marked on its own rail, of several devices" {
	rapl_zone 0 package-0 12
	hwmon_chip 1 ina3221 1-0040 "in1_label=$HOSTILE" in1_input=5000 in1_enable=1 shunt1_resistor=5000 curr1_input=32760
	modelled leap acquire -d rapl -d hwmon -o run -- sleep 0.3
	leap plot run
	visit run/plot.html text '.caveats li:first-child' script '[...document.querySelectorAll(".graph canvas:first-of-type")]
		.map((canvas) => canvas.getContext("2d").getImageData(canvas.width / 2, 2, 1, 1).data[0] > 200).join(" ")'
	has "${lines[0]}" "may be larger (1 caliper, on $HOSTILE)"
	[ "${lines[1]}" = 'false true' ]
	leap plot run -o figure.svg
	has "$(xmllint --xpath 'string(/)' figure.svg)" 'Mark above: clipped'
	leap plot run --rail package-0 -o figure.svg
	[[ $(<figure.svg) != *d55e00* ]]
}

@test "in a narrow window the times do not collide; an interval goes below zero; a part says so" {
	ramp
	leap plot run --from 0.2501 --to 0.2509
	visit run/plot.html size 420x900 text '.tags .note' script '[...document.querySelector(".axis").children]
		.map((label) => label.getBoundingClientRect())
		.every((box, i, all) => !i || box.left > all[i - 1].right)' size 1200x900 \
		script '[".whisker", ".amount"].map((kind) => document.querySelector(kind).offsetLeft).join(" < ")'
	has "${lines[0]}" 'of the whole run'
	[ "${lines[1]}" = True ]
	holds "${lines[2]}"
}

@test "a range keeps its rail's doubt, and the page names each device's period" {
	rapl_zone 0 package-0 12
	hwmon_chip 1 ina3221 1-0040 update_interval=50 in1_label=dead in1_input=5000 in1_enable=1 shunt1_resistor=5000 curr1_input=0
	modelled leap acquire -d rapl -d hwmon -o run -- sleep 1
	leap plot run
	visit run/plot.html click '[aria-label="Zoom in"]' text '.readout tr:last-child td.flags' text .resolution text .sensors
	has "${lines[0]}" suspect
	has "$output" 'The sensor of dead updates every 50 ms (assumed)'
	has "$output" 'every sample, 10 ms to 50 ms apart'
}

@test "what is far below a nanojoule takes no prefix" {
	printf '%s\n' 2e-15 2e-15 | imported CPU 1
	leap plot run
	visit run/plot.html text '.readout :is(td.energy, td.peak)'
	[ "${lines[*]}" = '2e-15 J 2e-15 W' ]
}

@test "a profile has a table and a flame graph without idle, for the chosen rail" {
	"$LEAP_BUILD/tests/tools/made_up_profile" run named "$HOSTILE"
	leap plot run
	width='(name) => document.querySelector(".profile .frame[title^=" + name + "]").offsetWidth'
	visit run/plot.html click 'option:first-child' text '.profile h2, .profile .verdict' \
		text '.profile tbody tr:nth-child(3) td:is(.name, .number)' \
		script "($width)('cool') / ($width)('all')" click '.profile .frame[title^=parse]' \
		script "($width)('cool') / ($width)('all')" \
		size 390x900 script 'document.documentElement.scrollWidth <= innerWidth' \
		script 'document.querySelectorAll("b").length' text '.profile td.name'
	[ "${lines[0]}" = 'Energy by function, on CPU (simulated)' ]
	has "${lines[1]}" "a model's shares"
	[ "${lines[2]}" = cool ]
	near "$(si "${lines[3]}")" 2.8 0.03
	read -r low _ high _ <<<"${lines[4]}"
	holds "$low < 2.8 && 2.8 < $high && $high - $low < 0.3"
	near "${lines[9]}" '2.8 / 8.8' 0.005
	[ "${lines[10]} ${lines[11]} ${lines[12]}" = '1 True 0' ]
	has "$output" "$HOSTILE"
}

@test "a profile of thousands of functions shows the largest, and more on a click" {
	"$LEAP_BUILD/tests/tools/made_up_profile" run many
	leap plot run
	rows='document.querySelectorAll(".profile tbody tr").length'
	visit run/plot.html script "$rows" click '.profile .more' script "$rows" text '.profile .note, .caveats li'
	[ "${lines[0]} ${lines[1]}" = '20 200' ]
	has "$output" 'more names:'
	has "$output" 'Not drawn, but in the totals'
	has "$output" 'unresolved The data cannot tell'
}

# An expression for the labels of the first plot's axis, from the bottom up.
AXIS='[...document.querySelectorAll(".panel:first-child .dygraph-axis-label-y")].map((e) => e.textContent).join("|").replaceAll("\u00a0", " ")'

@test "a logarithmic page of current alone shows the floor, the bursts and the noise" {
	wakeups run
	leap plot run --log
	visit run/plot.html script "$AXIS" script "$TOPS" text '.least, .timeline h2, .tags tr:first-child :is(td.charge, td.current)' \
		click '.bar' text '.readout :is(td.charge, td.current, td.energy)' click '[name=all]' \
		click '[name=log]' script "$AXIS" size 390x800 script 'document.querySelector(".axis").clientWidth' \
		script 'document.documentElement.scrollWidth <= innerWidth'
	[ "${lines[0]}" = '≤ 0|1 µA|10 µA|100 µA|1 mA|10 mA' ]
	read -ra tops <<<"${lines[1]}"
	# Nine tenths of the height span 1 uA to 15 mA.
	near "${tops[0]}" "0.9 * log(15e-3 / 2e-6) / log(15e3)" 0.02
	near "${tops[1]}" "0.9 * log(1.5) / log(15e3)" 0.02
	[ "${lines[*]:2:6}" = '50 µC 10 mA Current over time least -1 µA 50 µC 10 mA' ]
	has "${lines[8]}" '0 mA|5 mA|10 mA'
	holds "${lines[9]} > 270"
	[ "${lines[10]}" = True ]
}

@test "the page switches among the quantities that its rails have" {
	mixed_rails
	leap plot run
	plots='[...document.querySelectorAll(".panel")].map((e) => e.ariaLabel.replace(" over time", "")).join()'
	visit run/plot.html script "$plots" click '[name=quantity] :nth-child(2)' script "$plots" \
		click '[name=quantity] :nth-child(3)' script "$plots" script "$AXIS" \
		type '[name=from]=0.2' type '[name=to]=0.6' exact '.readout td.charge' text '.readout td.voltage' \
		exact '.readout td.energy'
	[ "${lines[0]}" = 'Power of Cell,Current of Aux,Power of Fan' ]
	[ "${lines[1]}" = 'Current of Cell,Current of Aux' ]
	[ "${lines[2]}" = 'Voltage of Cell' ]
	[ "${lines[3]}" = '3.0 V|3.5 V|4.0 V' ]
	near "${lines[4]}" "(0.6^2 - 0.2^2) / 2" 1e-6
	near "${lines[5]}" 800e-6 1e-9
	[ "${lines[*]:6:2}" = '3.6 V NA' ]
	near "${lines[8]}" "2 * (0.6^2 - 0.2^2) - (0.6^3 - 0.2^3) / 3" 1e-6
}
