#!/usr/bin/env bats
# leap plot: its arguments and files. page.bats looks at the page in a browser.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load plotted

# svg_text FILE: what the figure says, as a parser of XML reads it.
svg_text() {
	xmllint --xpath 'string(/)' "$1"
}

@test "the page goes into the run, and a link planted there is not followed" {
	ramp
	echo mine >precious
	ln -s "$PWD/precious" run/plot.html
	run -0 --separate-stderr leap plot run
	has "$stderr" 'wrote run/plot.html'
	[ "$(cat precious)" = mine ]
	leap plot run -o - | cmp - run/plot.html
}

@test "users' text stays text in the page's data, and in a figure" {
	ramp "$HOSTILE"
	printf '"%s", "%s", 0.1s, 0.9s\n' "${HOSTILE//\"/\"\"}" "${HOSTILE//\"/\"\"}" >calipers
	leap plot run -e calipers -o page.html
	[ "$(grep -o '</script>' page.html | wc -l)" = 3 ]
	for path in 'rails[0]' 'tags[0].tag' 'timeline.lanes[0].tag' 'timeline.bars[0].text'; do
		[ "$(page_data page.html | jq -r ".runs[0].$path")" = "$HOSTILE" ]
	done
	leap plot run -e calipers -o figure.svg
	[ "$(svg_text figure.svg | grep -cF "$HOSTILE")" = 3 ]
	[ "$(xmllint --xpath 'count(//*[local-name()="b"])' figure.svg)" = 0 ]
}

@test "characters that XML forbids do not break a figure" {
	ramp
	printf 'bell\a \xef\xbf\xbf, t\033[31m, 0.1s, 0.9s\n' >calipers
	leap plot run -e calipers -o figure.svg
	xmllint --noout figure.svg
}

@test "a figure of a range states its energy, and draws the ramp to scale" {
	ramp
	leap plot run --from 0.25 --to 0.75s -o figure.svg
	# t + t^2 from 0.25 to 0.75
	[[ $(svg_text figure.svg) =~ 1\.000+\ ±\ 0\.000[0-9]+\ J\ in\ view,\ mean\ 2\.000+\ W ]]
	has "$(svg_text figure.svg)" 'every sample'
	read -r zero first last < <(sed -n 's/.*d="M[0-9.]* \([0-9.]*\)l[0-9.]* 0" stroke="#000".*/\1/p' figure.svg | head -1 |
		paste - <(sed -n 's/.*d="M[0-9.]* \([0-9.]*\)L.* \([0-9.]*\)h0".*/\1 \2/p' figure.svg))
	near "($zero - $last) / ($zero - $first)" '2.5 / 1.5' 0.001
}

@test "a figure of a tag's rep spans it, and a margin" {
	ramp
	leap plot run --tag part --rep 2 -o figure.svg
	# 0.695 to 0.805 s
	[[ $(svg_text figure.svg) =~ 275\.0+\ ±\ 0\.[0-9]+\ mJ\ in\ view,\ mean\ 2\.500+\ W ]]
}

@test "a figure says that it is simulated, and has only the rails asked for" {
	leap acquire -d sim,unpaced --duration 5 -o run
	leap plot run --rail HDD --rail CPU -o figure.svg
	has "$(svg_text figure.svg)" 'Simulated data, not a measurement'
	[ "$(svg_text figure.svg | grep 'W)$' | paste -sd ' ')" = 'HDD (W) CPU (W)' ]
}

@test "a figure carries the warnings that bear on it, each under its run" {
	ramp
	echo '{"rate_hz": 100, "rails": [{"name": "A", "power": {"channel": 0}},
		{"name": "B", "power": {"channel": 0, "gain": -2}}]}' >board.json
	mkdir private
	seq 1000 | import_table - -b board.json -o private/odd
	echo '{"lost_calipers": "3"}' >private/odd/run.json
	printf ', @idle, 0s, 1s\n, @idle, 8s, 9s\n' >private/odd/Energy_Caliper_Control_File
	run -0 --separate-stderr leap plot private/odd -o figure.svg
	has "$stderr" 'idle was'
	text=$(svg_text figure.svg)
	has "$text" 'Warning: rail B: its mean power is negative.'
	has "$text" 'Warning: odd: 3 calipers came too fast'
	[[ $text != *private* && $text != *'idle was'* && $text != *caliper-buffer* ]]
	leap plot private/odd --rail A -o figure.svg
	[[ $(svg_text figure.svg) != *negative* ]]
	leap plot private/odd --rail total -o figure.svg
	has "$(svg_text figure.svg)" negative
	leap plot run private/odd run -o figure.svg
	[ "$(svg_text figure.svg | grep -oE '^(Warning|Run [a-z]*)' | xargs)" = 'Run run Warning Warning Run private Run run' ]
}

@test "a figure gives each ideograph an em, and the whole of a name that it cuts" {
	ramp
	long=a-name-that-is-much-too-long-for-the-margin
	printf '%s, %s, 0.1s, 0.19s\n' 行列乗算処理 行列の乗算を繰り返す処理 abcdef x >calipers
	leap plot run -e calipers -o figure.svg
	# Twelve of 8 pt end at the label's x. Six of 7 pt overrun a bar of 35 pt.
	holds "$(xmllint --xpath 'string(//*[.="行列の乗算を繰り返す処理"]/@x)' figure.svg) >= 96"
	svg_text figure.svg | grep -qx abcdef
	[[ $(svg_text figure.svg) != *行列乗算処理* ]]
	printf 'x, %s, 0.1s, 0.2s\n' $long-1 $long-2 >calipers
	leap plot run -e calipers -o figure.svg
	[ "$(svg_text figure.svg | grep -c '^\[[12]\] a-name.*…$')" = 2 ]
	svg_text figure.svg | grep -qxF "[2] $long-2"
}

@test "the times of a short window late in a run do not run together" {
	seq 20000 | imported CPU 10
	leap plot run --from 1999.00001 --to 1999.00009 -o figure.svg
	# Each is ten characters of about 5 pt.
	sed -n 's/^<text x="\([0-9.]*\)".*>1999\.0.*/\1/p' figure.svg |
		awk 'NR > 1 && $1 - x < 58 || $1 > 480 { bad = 1 } { x = $1 } END { exit bad || NR < 2 }'
}

@test "a gap breaks a figure's line" {
	holed
	leap plot run -o figure.svg
	has "$(svg_text figure.svg)" 'Grey: no samples'
	[ "$(grep -c 'h0" fill="none"' figure.svg)" = 2 ]
}

@test "an hour at 10 kHz with 1,000 calipers takes under 5 MB" {
	leap acquire -d sim,rails=4,unpaced --duration 3600 -o run
	awk 'BEGIN { for (i = 0; i < 1000; i++) printf "step %d, tag%d, %gs, %gs\n", i, i % 10, 3.5 * i + 1, 3.5 * i + 3 }' >calipers
	leap plot run -e calipers -o page.html
	holds "$(stat -c %s page.html) < 5000000"
	[ "$(page_data page.html | jq '.runs[0].timeline.bars | length')" = 1000 ]
	leap plot run -e calipers --tag tag3 --rep 50 -o page.html
	# 2 s and a twentieth on each side
	near "$(page_data page.html | jq '.runs[0].timeline.panels[0].samples')" 22000 3
	[ "$(page_data page.html | jq '.runs[0].timeline.panels[0].binS')" = 0 ]
	run -0 --separate-stderr leap plot run --from 1 -o page.html
	has "$stderr" 'drawn in bins'
	has "$(page_data page.html | jq -r '.warnings[]')" 'drawn in bins'
	rm -r run
}

@test "of too many calipers the longest are kept, and the page knows" {
	ramp
	awk 'BEGIN { for (i = 0; i < 30000; i++) printf "x, t%d, %.6fs, %.6fs\n", i % 300, i / 4e4, i / 4e4 + (i == 29999 ? 0.2 : 0.02) }' >calipers
	leap plot run -e calipers -o page.html
	holds "$(stat -c %s page.html) < 5000000"
	[ "$(page_data page.html | jq '.runs[0].timeline | (.bars | length) + .barsLeftOut')" = 30000 ]
	near "$(page_data page.html | jq '[.runs[0].timeline.bars[].spanS] | max')" 0.2 1e-9
}

@test "calipers that overlap get rows of their own in a figure" {
	overlapping
	leap plot run -o figure.svg
	[ "$(sed -n 's/^<rect .* y="\([0-9.]*\)".*#f5d999.*/\1/p' figure.svg | awk 'NR == 1 { top = $1 } { print ($1 - top) / 12 }' | xargs)" = '0 1 2 3 0' ]
}

@test "a lane shows where its calipers lie, though they have no bars" {
	ramp
	# Those of the first half are longer, and fill the room.
	awk 'BEGIN { for (i = 0; i < 20000; i++) printf "x, t, %.6fs, %.6fs\n", i / 25e3, i / 25e3 + (i < 1e4 ? 3e-5 : 1e-5) }' >calipers
	leap plot run -e calipers -o page.html
	crowd=$(page_data page.html | jq -r '.runs[0].timeline.lanes[0].crowd')
	[[ ${crowd:300} =~ ^#{180}\.{120}$ ]]
	leap plot run -e calipers -o figure.svg
	has "$(svg_text figure.svg)" 'Calipers without a bar: 18000, at the thin lines'
	grep -q '<rect .* height="2" fill="#8a5f00"' figure.svg
}

@test "calipers that overlap too deeply are counted and marked" {
	ramp
	awk 'BEGIN { for (i = 1; i <= 20; i++) printf "x, t, 0.251s, 0.499s, thread=%d\n", i }' >calipers
	leap plot run -e calipers -o page.html
	[ "$(page_data page.html | jq -c '.runs[0].timeline | [.lanes[0].rows, .barsLeftOut]')" = '[16,4]' ]
	[[ $(page_data page.html | jq -r '.runs[0].timeline.lanes[0].crowd') =~ ^\.{150}#{150}\.{300}$ ]]
}

@test "of a tag's many reps, the longest are kept" {
	ramp
	awk 'BEGIN { for (i = 0; i < 3000; i++) printf "%d, t, %.6fs, %.6fs\n", i, i / 1e4, i / 1e4 + (i == 2999 ? 0.5 : 5e-5) }' >calipers
	leap plot run -e calipers --tag t -o figure.svg
	svg_text figure.svg | grep -qx 2999
}

@test "of too many tags, those that used most are listed, and all count in the flame graph" {
	ramp
	awk 'BEGIN { for (i = 0; i < 5000; i++) printf "x, t%d, %.4fs, %.4fs\n", i, i / 5000, (i + 1) / 5000 }' >calipers
	leap plot run -e calipers -o page.html
	page_data page.html | jq -r '.runs[0].tags[].tag' >tags
	[ "$(grep -xE 't0|t4999|@capture' tags | xargs)" = 't4999 @capture' ]
	[ "$(page_data page.html | jq '.runs[0] | (.tags | length) + .tagsLeftOut')" = 5001 ]
	holds "$(page_data page.html | jq '.runs[0].flames[0].leftOut') > 0"
	near "$(page_data page.html | jq '.runs[0].flames[0].totalJ')" 2 1e-6
	leap plot run -e calipers --tag t0 -o page.html
	[ "$(page_data page.html | jq -r '.runs[0].tags[0].tag')" = t0 ]
}

@test "in a figure, many short gaps do not pass for a long one" {
	moth_eaten
	leap plot run -o figure.svg
	# The plot is 453 points wide.
	near "$(sed -n 's/^<rect .* width="\([0-9.]*\)".*#d4d4d4.*/\1/p' figure.svg | awk '{ sum += $1 } END { print sum / 453 }')" 0.2 0.002
	holds "$(grep -c 'height="2" fill="#555"' figure.svg) > 100"
	has "$(svg_text figure.svg)" 'Mark below: some missing'
}

@test "a simulated run and a real one are drawn, but not compared" {
	ramp
	leap acquire -d sim,unpaced --duration 1 -o virtual
	run -0 --separate-stderr leap plot run virtual
	has "$stderr" 'no comparison'
	[ "$(page_data leap-plot.html | jq -c '[(.comparisons | length), .runs[].simulated]')" = '[0,false,true]' ]
}

@test "of several runs, a warning names its own, and none comes twice" {
	for name in a b; do seq 10 | imported CPU 1 $name; done
	seq -10 -1 | imported CPU 1 r
	for name in a b r; do echo 'x, x, 1s, 2s' >$name/Energy_Caliper_Control_File; done
	leap plot a b r
	page_data leap-plot.html | jq -r '.warnings[]' >warnings
	grep -q '^r: rail CPU: its mean power is negative' warnings
	[ "$(grep -c 'two captures' warnings)" = 1 ]
}

@test "--open gives the whole path to xdg-open, and says when that fails" {
	ramp
	mkdir bin
	# shellcheck disable=SC2016 # for the script itself
	printf '#!/bin/sh\necho "$1" >opened\nexit "$STATUS"\n' >bin/xdg-open
	chmod +x bin/xdg-open
	PATH=$PWD/bin:$PATH STATUS=0 leap plot run --open -o '-my page.html'
	eventually test -s opened
	[ "$(cat opened)" = "$(realpath './-my page.html')" ]
	run -0 --separate-stderr env PATH=/nowhere "$LEAP_BUILD/bin/leap" plot run --open
	has "$stderr" 'open the file in a browser'
}

@test "what cannot be drawn is refused with a remedy, and leaves no file" {
	ramp
	while IFS='|' read -r arguments message; do
		# shellcheck disable=SC2086 # a list of words
		run -2 --separate-stderr leap plot run $arguments
		has "$stderr" "$message"
	done <<-'END'
		--tag prat|did you mean "part"?
		--tag part --rep 3|give --rep 1 to 2
		--tag open|lies within the samples
		--rep 1|--rep needs --tag
		--rail GPU|has no rail "GPU"
		--from 2|span 0.000 to 1.000 s
		--from 0.5 --to 0.2|--from must be before --to
		--to soon|takes seconds
		-o plot.png|rsvg-convert
		--format svg -o run/capture.leap|never overwrites a run
	END
	[ -z "$(find . -name 'plot.*')" ]
}
