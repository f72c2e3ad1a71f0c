#!/usr/bin/env bats
# The HTML report apart from its time plot: what its tables and caveats say, and how
# it fits a phone, a keyboard and a sheet of paper.
# shellcheck disable=SC2154 # bats sets $stderr
# bats file_tags=browser

load common
load browser
load plotted

# An expression for whatever reaches past the window's right edge, or scrolls sideways.
OVERFLOWS='"overflows:" + [...document.querySelectorAll("html, main *")].filter((e) =>
	e.matches("html, .scrolls") ? e.scrollWidth > e.clientWidth :
	e.matches("td, p, li, dd, h1, h2, h3, svg, canvas, .frame") &&
		e.getBoundingClientRect().right > document.documentElement.clientWidth + 1)
	.map((e) => " " + e.tagName + "." + e.getAttribute("class")).join("")'

# An expression for the words of names and verdicts that lie on two lines.
BROKEN='"broken:" + [...document.querySelectorAll(".name, .flags, .verdict, h3, dt, .caveats li")].flatMap((e) => {
	const texts = document.createTreeWalker(e, NodeFilter.SHOW_TEXT), found = [];
	while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/\S+/g)) {
		const range = new Range();
		range.setStart(texts.currentNode, word.index);
		range.setEnd(texts.currentNode, word.index + word[0].length);
		if (range.getClientRects().length > 1) found.push(" " + word[0]);
	}
	return found;
}).join("")'

# The words of every cell, heading and caveat, each once.
WORDS='[...new Set([...document.querySelectorAll(":is(.tags, .contrast, .profile, .readout) td, h2, dd, .caveats li")]
	.flatMap((e) => e.innerText.split(/\s+/)).filter(Boolean))].join("\n")'

FOCUS='document.activeElement.title || document.activeElement.textContent'

made_up_study() {
	"$ROOT/tests/models/made_up_study.py" "$@" >truth.tsv
}

# row TAG: an expression for that tag's row of the first table.
row() {
	echo "[...document.querySelectorAll('.tags tr')].find((row) => row.cells[0].textContent == '$1')"
}

# shown TAG CLASS...: an expression for the text of those cells, joined by |.
shown() {
	echo "'${*:2}'.split(' ').map((kind) => $(row "$1").querySelector('.' + kind).textContent).join('|').replaceAll('\u00a0', ' ')"
}

# fills PDF: its text spans A4 between margins of 2 cm, which are 56.7 pt, and no more.
fills() {
	read -r left right < <(pdftotext -bbox "$1" - | awk -F '"' '/<word/ {
		if (!left || $2 < left) left = $2; if ($6 > right) right = $6 } END { print left, right }')
	near "$left" 56.7 3
	holds "$right > 520 && $right < 540"
}

# line_pixels PDF: how many pixels have about the colour of the time plot's line.
line_pixels() {
	pdftoppm -r 96 "$1" | /usr/bin/python3 -c '
import re, sys
print(len(re.findall(rb"[\x00-\x30][\x50-\x78][\x88-\xa8]", sys.stdin.buffer.read())))'
}

# is_whole PAGE: at 1280 px, at 390 px, and on A4 from each of those.
is_whole() {
	visit "$1" size 1280x900 script "$OVERFLOWS" script "$BROKEN" pdf wide.pdf \
		script "$OVERFLOWS" phone 390x844 script "$OVERFLOWS" script "$BROKEN" pdf narrow.pdf \
		script "$OVERFLOWS" script "$WORDS"
	[ "${lines[*]:0:6}" = 'overflows: broken: overflows: overflows: broken: overflows:' ]
	fills wide.pdf
	fills narrow.pdf
	pdftotext -layout wide.pdf
	pdftotext -layout narrow.pdf
	diff wide.txt narrow.txt
	holds "${#lines[@]} > 30"
	for word in "${lines[@]:6}"; do
		grep -qF -- "$word" wide.txt || { echo "not printed: $word" && return 1; }
	done
}

# Tags with ten calipers of 0.1 s each: nine at 10.0 to 10.8 W, and the sixth at 50 W.
with_outliers() {
	awk -v tags="$1" 'BEGIN { split("10.4 10.1 10.7 10.3 10.6 50 10 10.8 10.2 10.5", w, " ")
		for (i = 0; i <= 200 * tags; i++) print w[int(i / 20) % 10 + 1] }' | imported CPU 100
	awk -v tags="$1" 'BEGIN { for (i = 0; i < 10 * tags; i++)
		printf "x, t%d, %.2fs, %.2fs\n", i / 10, i / 5 + 0.05, i / 5 + 0.15 }' >run/Energy_Caliper_Control_File
}

@test "the page of a DAQ run is whole in a window, on a phone and on paper" {
	cp -r "$ROOT/tests/pinned/runs/repeated" run
	leap plot run
	is_whole run/plot.html
}

@test "the page of a study is whole in a window, on a phone and on paper" {
	made_up_study run --runs 3
	leap plot run
	is_whole run/plot.html
	grep -q 'xz -9 -T2' wide.txt
}

@test "the page of a profile is whole in a window, on a phone and on paper" {
	"$LEAP_BUILD/tests/tools/made_up_profile" run named 'std::vector<int>::_M_realloc_insert(iterator, const int&)'
	leap plot run
	is_whole run/plot.html
}

@test "the page of a microamp trace is whole, has its plot on paper, and names its file" {
	wakeups run --volts 3
	leap plot run
	is_whole run/plot.html
	grep -q 'Source: import · file: wakeups.csv' wide.txt
	grep -q 'Current over time' wide.txt
	# This page has no other line of that colour.
	rm run/Energy_Caliper_Control_File && touch run/Energy_Caliper_Control_File
	leap plot run
	visit run/plot.html scheme dark pdf dark.pdf phone 390x844 pdf phone.pdf
	holds "$(line_pixels dark.pdf) > 200"
	# Nothing is left of the plot as the window had it.
	cmp <(pdftoppm -r 50 dark.pdf) <(pdftoppm -r 50 phone.pdf)
}

@test "each of 30 tags with outliers is marked and counted, and has its median" {
	with_outliers 30
	run -0 --separate-stderr leap plot run
	has "$stderr" 't0 in run: 1 of 10 are outliers, which stay in the mean'
	visit run/plot.html text '.caveats li' script 'document.querySelectorAll(".tags td mark").length' \
		script "$(shown t29 'answer interval median flags')" \
		script "[...$(row t29).querySelectorAll(':is(.answer, .median) data')].map((e) => e.value).join(' ')" \
		text '.advice summary'
	has "${lines[0]}" 'outliers in 30 tags'
	[ "${lines[4]}" = '25 more' ]
	[ "${lines[1]}" = 30 ]
	# The sd is 1.2526 J, and t is 2.262. The second and ninth values are 0.07 J apart.
	[ "${lines[2]}" = '1.44 J|±900 mJ|1.045 J|outliers' ]
	near "${lines[3]% *}" 1.436 1e-6
	near "${lines[3]#* }" 1.045 1e-6
}

@test "a warning names its rail, and the chosen rail's come in full below the table" {
	# By least squares, Disk rises by 0.884 W on a mean of 5.46 W. The total has no trend.
	jq -n '{rate_hz: 100, rails: [{name: "CPU", power: {channel: 0}}, {name: "Disk", power: {channel: 1}}]}' >board.json
	awk 'BEGIN { split("1004 1001 1007 1003 1006 5000 1000 1008 1002 1005", w, " ")
		split("5 5.2 5.1 5.4 5.3 5.7 5.4 5.9 5.6 6", disk, " ")
		for (i = 0; i <= 200; i++) print w[int(i / 20) % 10 + 1] "," disk[int(i / 20) % 10 + 1] }' >watts.csv
	leap import watts.csv -b board.json -o run
	awk 'BEGIN { for (i = 0; i < 10; i++) printf "x, job, %.2fs, %.2fs\n", i / 5 + 0.05, i / 5 + 0.15 }' >run/Energy_Caliper_Control_File
	leap plot run
	visit run/plot.html text '.caveats li, .advice .note' click '[name=rail] [value=Disk]' \
		text '.tags td mark, .advice .note' script 'document.querySelector(".tags td mark").title'
	has "${lines[0]}" 'on total: outliers in 1 tag'
	has "${lines[1]}" 'further marks on Disk (trend)'
	has "${lines[2]}" 'job: 1 of 10 are outliers'
	[ "${lines[3]}" = trend ]
	has "${lines[4]}" 'job: a trend of 16 % from first to last'
	[ "${lines[5]}" = "${lines[4]}" ]
}

@test "a mean of sums says how many calipers each sums" {
	yes 6 | head -1001 | imported CPU 100
	for i in 1 2 3; do
		printf "x, %s, $i.%ss, $i.%ss, iteration=$i\n" twice 0 1 twice 2 3 once 4 5 uneven 6 7
	done >calipers
	echo 'x, uneven, 3.8s, 3.9s, iteration=3' >>calipers
	leap plot run -e calipers -o page.html
	visit page.html script "$(shown twice 'summed count')" script "$(shown uneven summed)" \
		script "$(shown once summed) + '.'" text '.tags th.summed' \
		script "$(row twice).querySelector('.answer data').value" text '.spread figcaption'
	[ "${lines[*]:0:4}" = '2 calipers|3 1 to 2 calipers . An iteration sums' ]
	near "${lines[4]}" 1.2 1e-6
	has "${lines[5]}" 'each sums 2 calipers'
}

@test "a figure has no more digits than its error supports, on the page and in an SVG" {
	jq -n '{rate_hz: 100, rails: [{name: "CPU", power: {channel: 0}, tolerance_pct: 0.1}]}' >board.json
	yes 1.39187492 | head -1201 | import_table - -b board.json -o run
	echo 'x, job, 1s, 11s' >run/Energy_Caliper_Control_File
	leap plot run
	visit run/plot.html script "$(shown job 'answer error power')" text '.frame:last-child' \
		script "$(row job).querySelector('.answer data').value"
	[ "${lines[0]}" = '13.919 J|±14 mJ|1.3919 W' ]
	[ "${lines[1]}" = 'job 13.9 J' ]
	near "${lines[2]}" 13.9187492 1e-6
	has "$(leap plot run --from 1 --to 11 --format svg -o -)" '13.919 ± 0.014 J in view, mean 1.3919 W'
	# With a tolerance of 30 %, the scatter of 3 % must not set the digits.
	made_up_study study --runs 5 --idle-w 0 --commands '[{"name": "a", "seconds": 0.1, "watts": 52},
		{"name": "b", "seconds": 0.1, "watts": 80}]'
	echo '{"rails": [{"name": "device", "power": {"channel": 0}, "tolerance_pct": 30}]}' >board.json
	leap plot study -b board.json
	visit study/plot.html text '.study .value' text '.study .point title' text '.contrast td:nth-child(2)'
	[[ ${lines[0]} =~ ^5\.[0-9]\ ±\ 1\.[6-9]\ J$ ]]
	[ "${lines[2]}" = "a: energy ${lines[0]}" ]
	[ "${lines[4]}" = "${lines[0]%% *} J" ]
}

@test "the page rounds as the cases of the rule say" {
	sed 's/^export //' "$ROOT/report/plot/page/units.js" >units.js
	{ echo '<meta charset="utf-8"><link rel="icon" href="data:,"><script>' && cat units.js && echo '</script>'; } >page.html
	visit page.html script '[[0.0123456, 0.00068, "J"], [12345.6, 678.9, ""], [9.996, 0.0996, "s"], [-0.03, 1.2, ""],
		[1e-6, 0.25, "W"], [45678, null, "J"], [45678, 12, "s"], [3.14159265, 4e-16, ""], [1.23456e-30, 1.2e-33, ""], [null, 1, "J"]]
		.map((args) => measured(...args)).concat(roundedBound(0.1201, "J"), roundedInterval(2.7149, 3.0851, "J"),
			roughly(4.321, 1.5, "J"), roughly(4.321, 0.001, "J")).join("|").replaceAll("\u00a0", " ")'
	[ "$output" = "12.35 ± 0.68 mJ|12350 ± 680|10.00 ± 0.10 s|0.0 ± 1.2|0 ± 250 mW|45.7 kJ|45678 ± 12 s|3.14159|$(
	)1.2346e-30 ± 1.2e-33|NA|±130 mJ|2.71 to 3.09 J|4.3 J|4.32 J" ]
}

@test "undecided gives its reason, even beside an interval that excludes 1" {
	seq 100000 101000 | imported CPU 100 before
	seq 200000 2 202000 | imported CPU 100 after
	# Each caliper is shorter than ten samples.
	printf 'x, work, %ss, %s.05s\n' 1 1 7 7 3 3 5 5 >calipers
	leap plot before after -e calipers
	visit leap-plot.html phone 390x844 text '.contrast td:is(.interval, .outcome)' script "$OVERFLOWS"
	holds "${lines[0]%% *} > 1"
	[ "${lines[1]}" = 'undecided: too short to measure (short)' ]
	[ "${lines[2]}" = overflows: ]
}

@test "many caveats leave the answer on the first screen, and none is hidden" {
	# Sixteen rails with an assumed supply, of which the last reads below zero.
	awk 'BEGIN { for (i = -1; i <= 1000; i++) { printf i < 0 ? "time (s)" : i / 1000
		for (r = 1; r <= 16; r++) printf ",%s", i < 0 ? "r" r " (A)" : r < 16 ? 1 : -1; print "" } }' >rails.csv
	leap import rails.csv --volts 3 -o run
	printf 'a, part, 0.2s, 0.3s\nb, open, 0.1s, NA\nc, tiny, 0.5s, 0.502s\n' >run/Energy_Caliper_Control_File
	run -0 --separate-stderr leap plot run -o page.html
	warned=$(grep -c 'warning:' <<<"$stderr")
	holds "$warned > 16"
	below='document.querySelector(".tags td.answer").getBoundingClientRect().bottom'
	visit page.html size 1280x720 reload '' script "$below" phone 390x844 reload '' \
		script 'document.querySelector(".caveats").textContent.includes("negative")' script "$below" \
		text '.caveats:not(.rest) li:first-child strong' text .also tap '.also button' \
		script 'document.querySelector(".rest").getBoundingClientRect().top' \
		script '[...document.querySelectorAll(".caveats li")].filter((e) => e.checkVisibility() && e.textContent.startsWith("warning")).length'
	holds "${lines[0]} < 720 && ${lines[2]} < 844"
	[ "${lines[1]} ${lines[3]}" = 'True short' ]
	[[ ${lines[4]} =~ [0-9]+\ warnings ]]
	holds "${lines[5]} < 844"
	[ "${lines[6]}" = "$warned" ]
	# Of more warnings than it has room for, the page gives the number.
	for copy in b c d; do cp -r run $copy; done
	run -0 --separate-stderr leap plot run b c d
	warned=$(grep -c 'warning:' <<<"$stderr")
	[ "$(page_data leap-plot.html | jq '(.warnings | length) + .warningsLeftOut')" = "$warned" ]
}

@test "a flame graph is one tab stop, whose focus stays after Enter" {
	ramp
	awk 'BEGIN { print "x, outer, 0s, 1s"; for (i = 0; i < 1000; i++) printf "x, t%d, %.3fs, %.3fs\n", i, i / 1e3, (i + 1) / 1e3 }' >calipers
	leap plot run -e calipers -o page.html
	stops='[...document.querySelectorAll(":is(.flame, .tags, .spread) *")].filter((e) => e.tabIndex >= 0).length'
	visit page.html script "$stops" focus '.frame' press 'arrow_up arrow_up arrow_right enter' script "$FOCUS" \
		script 'document.activeElement.offsetWidth / document.activeElement.parentNode.offsetWidth' \
		press 'arrow_down enter' script "$FOCUS" script "$stops" \
		press shift+tab script 'Boolean(document.activeElement.closest(".flame"))' press tab script "$FOCUS"
	# The graph, and the menu of rails.
	[ "${lines[0]} ${lines[4]}" = '2 2' ]
	[[ ${lines[1]} == 't1 1'* ]]
	[ "${lines[2]}" = 1 ]
	[[ ${lines[3]} == 'outer 2.00'* ]]
	[ "${lines[5]} ${lines[6]}" = "False ${lines[3]}" ]
}

@test "the focus goes to the first of the rows that a key brings" {
	"$LEAP_BUILD/tests/tools/made_up_profile" run many
	leap plot run --rail CPU
	visit run/plot.html focus '.profile .more' press enter script 'document.activeElement.rowIndex'
	[ "$output" = 21 ]
}

@test "a tap leaves the value of a frame, a repetition or a study's point" {
	with_outliers 2
	leap plot run
	made_up_study study --runs 3 --commands '[{"name": "a", "seconds": 0.1, "watts": 5}, {"name": "b", "seconds": 0.1, "watts": 18}]'
	leap plot study
	visit run/plot.html phone 390x844 tap '.spread circle:nth-of-type(6)' tap '.frame:last-child' text '.tapped:not(:empty)' \
		open study/plot.html tap '.point:last-of-type > path[transform]' text '.study .tapped'
	[[ ${lines[0]} =~ ^caliper\ 6:\ 5(\.0+)?\ J$ ]]
	[ "${lines[1]}" = 't1 14.4 J, 50.0 % of all; self 14.4 J' ]
	[[ ${lines[2]} == 'b: energy '* ]]
	near "$(cut -d ' ' -f 3 <<<"${lines[2]}")" 2 0.15
}
