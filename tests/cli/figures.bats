#!/usr/bin/env bats
# The figures of a study. They are read back by their ticks, and held to the
# truth of a made-up study.

load common

# study RUN [OPTION]...: its truth goes to RUN.tsv.
study() {
	"$ROOT/tests/models/made_up_study.py" "$@" >"${1//\//-}.tsv"
}

# draw ARGUMENT...: figure.svg, its points, and in $words its text on one line.
draw() {
	leap plot "$@" -o figure.svg 2>warnings
	"$ROOT/tests/models/read_figure.py" figure.svg >points
	words=$(xmllint --xpath 'normalize-space(/)' figure.svg)
}

# x_of COMMAND: cells cannot take a value with spaces.
x_of() {
	paste <(cells command <points) <(cells x <points) | awk -F '\t' -v command="$1" '$1 == command { print $2 }'
}

# texts CLASS: a line for each text of that class in figure.svg.
texts() {
	sed -n "s|.*<text [^>]*class=\"$1\"[^>]*>\(.*\)</text>|\1|p" figure.svg
}

# truth COLUMN T TSV...: each command's mean and half interval, given Student's t.
truth() {
	awk -F '\t' -v column="$1" -v t="$2" 'FNR > 1 { n[$1]++; sum[$1] += $column; squares[$1] += $column ^ 2 }
		END { for (c in n) printf "%s\t%.9f\t%.9f\n", c, sum[c] / n[c],
			t * sqrt((squares[c] - sum[c] ^ 2 / n[c]) / (n[c] - 1) / n[c]) }' "${@:3}"
}

# agrees AXIS TOLERANCE <TRUTH: each command has a point, with that mean and interval.
agrees() {
	awk -F '\t' -v axis="$1" -v tolerance="$2" '
		function off(a, b) { return (a - b) ^ 2 > tolerance ^ 2 }
		NR == FNR { mean[$1] = $2; half[$1] = $3; wanted++; next }
		FNR == 1 { for (i = 1; i <= NF; i++) if ($i == axis) at = i; next }
		{ wanted-- }
		off($at, mean[$1]) || off($(at + 1), mean[$1] - half[$1]) || off($(at + 2), mean[$1] + half[$1]) {
			print "wrong:", $0, mean[$1], half[$1]; wrong = 1 }
		END { exit wrong || wanted || !at }' - points
}

ENERGY=4
TIME=3
T_OF_5=2.776445
T_OF_7=2.446912

@test "the front of energy against a ratio is that of the true means, with no further option" {
	study run --runs 5
	draw run --x ratio --y energy --pareto
	truth $ENERGY $T_OF_5 run.tsv | agrees y 0.003
	near "$(x_of 'xz -6 -T2')" 4.6 0.001
	# Going down the ratios, a command is on the front if it uses less than all before.
	jq -r '.runs[] | select(.iteration == 1) | [.command, .metrics.ratio] | @tsv' run/run.json | sort >ratios
	truth $ENERGY 0 run.tsv | sort | join -t $'\t' ratios - | sort -t $'\t' -k2,2gr -k3,3g |
		awk -F '\t' 'NR == 1 || $3 < least { print $1; least = $3 }' | sort >front
	holds "$(wc -l <front) >= 5"
	cells command standing=front <points | sort | diff front -
	texts label | sort | comm -13 - front | diff /dev/null -
	has "$words" 'higher ratio and lower energy as better'
	mv figure.svg first.svg
	leap plot run --x metric_ratio --y mean_j --pareto -o - | diff - first.svg
}

# bats test_tags=slow
@test "a point is hollow if intervals or errors reach the front, and a direction can be turned" {
	# Beside 1 J, the noise of 3 % covers 1.02 J and not 1.6 J. A tolerance of 30 % covers both.
	study run --runs 5 --idle-w 0 --commands '[
		{"name": "best", "seconds": 0.1, "watts": 10, "metrics": {"size": 1}},
		{"name": "close", "seconds": 0.1, "watts": 10.2, "metrics": {"size": 2}},
		{"name": "far", "seconds": 0.1, "watts": 16, "metrics": {"size": 3}}]' --seed 3
	draw run --x size --y energy --pareto --minimize size
	[ "$(cells standing <points | xargs)" = 'behind near front' ]
	has "$words" 'lower size and lower energy as better'
	has "$words" 'beyond the intervals and errors: close.'
	echo '{"rails": [{"name": "device", "power": {"channel": 0}, "tolerance_pct": 30}]}' >board.json
	draw run --x size --y energy --pareto --minimize size -b board.json
	[ "$(cells standing <points | xargs)" = 'near near front' ]
	joules=$(cells y command=far <points)
	near "$(cells y_err_high command=far <points)" "1.3 * $joules" 0.01
	near "$(cells y_err_low command=far <points)" "0.7 * $joules" 0.01
	draw run --x size --y energy --pareto --maximize energy
	[ "$(cells command standing=front <points)" = far ]
}

# bats test_tags=slow
@test "a ranking is sorted, a scatter has intervals both ways, and a logarithmic axis is true" {
	study run --runs 5
	draw run --y energy
	truth $ENERGY $T_OF_5 run.tsv | agrees x 0.003
	truth $ENERGY 0 run.tsv | sort -t $'\t' -k2,2g | cut -f1 | diff - <(texts name)
	truth $ENERGY $T_OF_5 run.tsv | sort -t $'\t' -k2,2g | tail -1 >worst
	[ "$(texts value | tail -1)" = "$(awk -F '\t' '$3 > 0.1 && $3 < 0.99 { printf "%.2f ± %.2f J", $2, $3 }' worst)" ]
	leap plot run --x command --y energy -o - | diff - figure.svg
	draw run --y ratio
	[ "$(texts value | head -1)" = 4.9 ]
	draw run --x time --y energy --log
	truth $ENERGY $T_OF_5 run.tsv | agrees y 0.003
	truth $TIME $T_OF_5 run.tsv | agrees x 0.0005
	has "$words" 'Time (s, logarithmic)'
	has "$words" 'Energy (J, logarithmic)'
}

# bats test_tags=slow
@test "a parameter has a true axis or its categories, with a series for each template and other value" {
	study run --runs 5 --commands "$(jq -n '[
		("b", "a") as $tool | (1, 2, 4, 16) as $n | ("slow", "fast") as $mode |
		{name: "\($tool) \($n) \($mode)", template: "\($tool) {n} {mode}", seconds: 0.05, watts: (20 + $n),
			parameters: {n: "\($n)", mode: $mode}} | select($tool == "b" or $n > 1)] +
		[{name: "fixed", seconds: 0.1, watts: 1}]')"
	draw run --x n
	truth $ENERGY $T_OF_5 run.tsv | agrees y 0.001
	has "$words" 'n (logarithmic)'
	for n in 2 4 16; do
		near "$(x_of "a $n fast")" $n 0.01
	done
	[ "$(texts entry | paste -sd,)" = 'b {n} slow,b {n} fast,a {n} slow,a {n} fast,fixed' ]
	[ "$(grep -c 'class="series"' figure.svg)" = 4 ]
	# A series has one marker, which no other has.
	grep -v '^fixed' points | tail -n +2 | cut -f1,3 | sed 's/ [0-9]* / /' | sort -u >markers
	[ "$(wc -l <markers) $(cut -f2 markers | sort -u | wc -l)" = '4 4' ]
	draw run --x mode
	[ "$(texts category | xargs)" = 'slow fast' ]
	run -1 grep 'class="series"' figure.svg
	study levels --runs 2
	draw levels --x level
	near "$(x_of 'xz -6 -T1')" 6 0.001
	run -1 grep logarithmic figure.svg
}

# bats test_tags=slow
@test "versions are categories, and numbers keep their axis and their spelling" {
	study run --runs 2 --commands "$(jq -n '[range(3) as $i | {name: "c\($i)", seconds: 0.02, watts: 1, parameters: ({
		python: ["3.9", "3.10", "3.11"], share: ["0.5", "0.25", "0.10"], gain: ["1.25", "1.5", "1.75"]} |
		map_values(.[$i]))}]')"
	draw run --x python
	[ "$(texts category | xargs)" = '3.9 3.10 3.11' ]
	draw run --x share
	near "$(x_of c1)" 0.25 0.001
	has "$words" '0.10 0.25 0.5'
	draw run --x gain
	near "$(x_of c1)" 1.5 0.001
}

# bats test_tags=slow
@test "what failed or is NA is named, users' text stays text, and tiny or negative values are drawn" {
	study run --runs 3 --gain 0.00001 --commands '[
		{"name": "</text><b>&", "seconds": 0.1, "watts": 4, "parameters": {"p": "<i>"}, "metrics": {"m": 1}},
		{"name": "saves", "seconds": 0.1, "watts": -1, "parameters": {"p": "x"}, "metrics": {"m": 2}, "fails": [2]},
		{"name": "mute", "seconds": 0.1, "watts": 2},
		{"name": "broken", "seconds": 0.1, "watts": 2, "fails": [1, 2, 3]}]'
	for options in '--y energy' '--x p' '--x m --pareto'; do
		# shellcheck disable=SC2086 # several words
		draw run $options
		has "$words" '</text><b>&'
		[ "$(xmllint --xpath 'count(//*[local-name()="b" or local-name()="i"])' figure.svg)" = 0 ]
		has "$words" 'Left out, as no iteration counts (failed): broken.'
		has "$words" '* Some iterations are left out (failed): saves (n = 2).'
		[ "$(cells command 'starred=*' <points)" = saves ]
		has "$words" 'Energy (µJ'
	done
	has "$words" 'Left out, as m is NA: mute.'
	study net --runs 1 --noise 0 --commands '[{"name": "saves", "seconds": 0.1, "watts": -1}, {"name": "b", "seconds": 0.1, "watts": 2}]'
	draw net --y net --log
	near "$(cells x command=saves <points)" -100 3
	has "$words" 'is linear, as a value is not above zero'
	has "$words" 'A single value has no interval.'
}

# bats test_tags=slow
@test "a real bench's figure says that it is simulated, and keeps its flags and templates" {
	leap bench -d sim,rails=2 -r 20 --sync none -o run --runs 2 --scan n=1,2 --name 'one {n}' ': {n}' ': {n} two' >/dev/null
	draw run --x n --y time --rail CPU
	has "$words" 'Simulated data, not a measurement.'
	has "$words" '(simulated)'
	has "$words" '* Flagged coarse-sync: all.'
	[ "$(texts entry | paste -sd,)" = 'one {n},: {n} two' ]
}

# bats test_tags=slow
@test "a figure is of all sessions or pooled runs, and a long ranking draws every command" {
	commands=$(jq -n '[range(70) | {name: "job \(.)", seconds: 0.02, watts: (50 + .)}]')
	study run --commands "$commands" --runs 3
	study other --commands "$commands" --runs 2 --seed 3 --gain 1.2
	study run/session-2 --commands "$commands" --first 4 --runs 5 --seed 2 --gain 1.1
	draw run --y energy
	truth $ENERGY $T_OF_5 run.tsv run-session-2.tsv | agrees x 0.002
	has "$words" 'Pooled from 2 sessions.'
	has "$words" '40 more'
	draw run other --pool --y energy
	truth $ENERGY $T_OF_7 run.tsv run-session-2.tsv other.tsv | agrees x 0.002
	run -2 leap plot run other --pool --y energy --format svg -o other/run.json
	jq -e .commands other/run.json >/dev/null
}

# bats test_tags=slow
@test "a wrong name, or options that do not go together, get a cause and a remedy" {
	study run --runs 2
	while IFS='|' read -r options message; do
		# shellcheck disable=SC2086 # several words
		run -2 leap plot run $options
		has "$output" "$message"
	done <<-'END'
		--y enrgy -o a.svg|did you mean "energy"?
		--x levl -o a.svg|did you mean "level"?
		--y energy --tag comand -o a.svg|@command
		--y energy --rail nowhere -o a.svg|nowhere
		--y per-work -o a.svg|state their work
		--y level -o a.svg|give it as --x
		--x energy -o a.svg|both axes
		--y energy --pareto -o a.svg|--pareto needs two quantities
		--x tool --pareto -o a.svg|a front needs numbers
		--x ratio --minimize ratio -o a.svg|add --pareto
		--x ratio --pareto --minimize time -o a.svg|not in the figure
		--y ratio --minimize ratio --maximize metric_ratio -o a.svg|minimized too
		--minimize time -o a.html|no metric
		--y energy|give -o FILE.svg
		--y energy -o a.html|give -o FILE.svg
		--y energy --from 1 -o a.svg|--from is for a plot over time
		--y energy --width 90 -o a.svg|3 to 20 inches
		--width 4 -o a.svg|add --y NAME
		--pool -o a.svg|leave out --pool
		run --y energy -o a.svg|join them with --pool
	END
	[ -z "$(find . -name 'a.*')" ]
}

# The labels of a front that overlap another, or reach beyond their figure, in the browser's font.
CLASHES='[...document.querySelectorAll(".chart svg")].flatMap((figure) => {
	const edge = figure.getBoundingClientRect();
	const boxes = [...figure.querySelectorAll(".label")].map((label) => label.getBoundingClientRect());
	const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
	const outside = [...figure.querySelectorAll("text")].map((text) => text.getBoundingClientRect())
		.filter((box) => box.left < edge.left - 1 || box.right > edge.right + 1);
	return [...outside, ...boxes.filter((a) => boxes.some((b) => overlap(a, b)))];
}).length'

# bats test_tags=browser
@test "a study's page has its figures and factors, in the dark and on a phone, and says what is of one session" {
	[ -x /usr/bin/chromedriver ] || skip "Debian's chromium-driver is not installed"
	commands=$(jq -n '[range(24) | {name: "<b>job \(.)", seconds: 0.05, watts: (9 + . * . / 9),
		parameters: {level: "\(.)"}, metrics: {size: (100 - .)}}]')
	study run --commands "$commands" --runs 3
	study run/session-2 --commands "$commands" --first 4 --runs 5 --seed 2
	leap plot run --minimize size -o page.html
	row='[...document.querySelectorAll(".tags tr")].find((row) => row.textContent.includes("job 7"))'
	run -0 --separate-stderr timeout 200 "$ROOT/tests/browser/drive.py" page.html \
		script '[...document.querySelectorAll(".chart h3")].map((h) => h.textContent).join("|")' \
		script "[...$row.querySelectorAll('.factor, .answer data, .count')].map((e) => e.value ?? e.textContent).join('|')" \
		script '[...document.querySelectorAll(".session")].map((note) => note.parentNode.className).join()' \
		script 'document.querySelectorAll("b").length' \
		script '[...document.querySelectorAll(".front title")].pop().textContent' \
		script "$CLASHES" \
		scheme dark script '[".name", "rect"].map((part) => getComputedStyle(document.querySelector(".chart " + part)).fill).join()' \
		size 390x800 script "$CLASHES" script 'document.documentElement.scrollWidth' \
		script '8 * document.querySelector(".chart svg").getScreenCTM().a' \
		script 'document.querySelectorAll(".contrast").length' click '.comparison summary' scheme light \
		script 'document.querySelectorAll(".contrast").length' text '.timeline .session'
	[ "${lines[0]}" = 'Energy of each command|Energy against size, with the Pareto front|Energy against level' ]
	IFS='|' read -r level size energy n <<<"${lines[1]}"
	[ "$level $size $n" = '7 93 5' ]
	near "$energy" "$(truth $ENERGY 0 run.tsv run-session-2.tsv | awk -F '\t' '$1 == "<b>job 7" { print $2 }')" 0.0001
	[ "${lines[2]}" = timeline,sync,machine ]
	[ "${lines[3]}" = 0 ]
	has "${lines[4]}" '<b>job 23: size 77'
	[ "${lines[5]} ${lines[7]}" = '0 0' ]
	[ "${lines[6]}" = 'rgb(232, 234, 237),rgb(21, 24, 28)' ]
	holds "${lines[8]} <= 390 && ${lines[9]} >= 10"
	[ "${lines[10]} ${lines[11]}" = '20 23' ]
	has "${lines[12]}" 'run alone, the first of 2 sessions'
}
