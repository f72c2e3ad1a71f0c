#!/usr/bin/env bats
# A study's tables: tidy, ranked, and as CSV, Markdown and LaTeX for a paper.
# shellcheck disable=SC2016 # $ is R's, jq's and LaTeX's

load common

VALUES='["007", "1e3", "NA", "", "=1+1", "a\"b", "t\tab", "_%&#${}~^\\", "a|b", "<b>", "é中", "[x]", "*y", "--fast", "a,b"]'
NAME='p"_%&|é'

# study RUN [OPTION]...: makes the run, and writes its truth to RUN.truth.
study() {
	python3 "$ROOT/tests/models/made_up_study.py" "$@" >"$1.truth"
}

# nasty RUN: a command for each of VALUES, and one without the parameter.
nasty() {
	study "$1" --runs 3 --commands "$(jq -c --arg name "$NAME" '
		[to_entries[] | {name: "\(.value) c\(.key)", seconds: 0.02, watts: (1 + .key),
			parameters: {($name): .value}, metrics: {($name): .key}}] +
		[{name: "fixed", seconds: 0.02, watts: 1}]' <<<"$VALUES")"
}

# Three commands, of which the cheapest is given last and fails once.
THREE='[{"name": "b", "seconds": 0.1, "watts": 4, "work": 50, "parameters": {"k": "2"}, "metrics": {"m": 7}},
	{"name": "c", "seconds": 0.2, "watts": 4, "work": 400, "parameters": {"k": "10"}, "metrics": {"m": 9}},
	{"name": "a", "seconds": 0.05, "watts": 4, "work": 10, "fails": [2]}]'

# compile FILE...: sets them in a plain article, and writes its text to paper.txt.
compile() {
	{
		printf '%s\n' '\documentclass{article}\begin{document}'
		printf '\\input{%s}\n' "$@"
		printf '%s\n' '\end{document}'
	} >paper.tex
	TEXMFVAR=$PWD/texmf pdflatex -halt-on-error -interaction=nonstopmode paper.tex >said 2>&1 ||
		{ tail -20 said && false; }
	run ! grep -E 'Overfull|too large|Missing character' paper.log
	pdftotext -layout paper.pdf paper.txt
}

@test "only whole iterations have facts, and commands come as given or ranked" {
	study run --runs 4 --seed 3 --commands "$THREE"
	[ "$(cells command iteration=1 <run.truth | xargs)" != "b c a" ]
	leap report run --format tsv >regions
	[[ $(head -n 1 regions | cut -f 26- | xargs) == "mean_v session user_s system_s max_rss_kib \
temperature_c frequency_mhz others_cpu_s "*"parameter_k metric_m" ]]
	cmp regions run/regions.tsv
	[ "$(cells user_s tag=@command <regions | xargs)" = "$(cells duration_s <run.truth | xargs)" ]
	[ "$(cells user_s tag=job <regions | sort -u)$(cells metric_m tag=job <regions | sort -u)" = NANA ]
	[ "$(cells parameter_k tag=job command=c <regions | sort -u)" = 10 ]
	[ "$(cells command tag=@command <run/summary.tsv | xargs)" = "b c a" ]
	[ "$(cells metric_m tag=@command <run/summary.tsv | xargs)" = "7 9 NA" ]
	near "$(cells user_s tag=@command command=a <run/summary.tsv)" \
		"$(awk '$1 == "a" && $2 != 2 { sum += $3 } END { print sum / 3 }' run.truth)" 1e-7
	for case in 'energy a b c' '-m c b a' 'k b c a' 'per-work c b a'; do
		tag=@command
		[[ $case != per-work* ]] || tag=job
		leap report run --sort "${case%% *}" --format tsv >ranked
		[ "$(cells command tag=$tag <ranked | xargs)" = "${case#* }" ]
	done
	[ "$(cells command tag=@command <run/summary.tsv | xargs)" = "b c a" ]
	run -2 leap report run --sort enrgy
	has "$output" 'did you mean "energy"?'
}

@test "the paper's CSV rounds the true means to their intervals, and tells what is left out" {
	study run --runs 4 --commands "$THREE"
	leap report run --summary --format csv >table.csv
	python3 - <<-'END'
		import csv, math, statistics
		truth = list(csv.DictReader(open("run.truth"), delimiter="\t"))
		rows = list(csv.DictReader(open("table.csv")))
		assert [r["tag"] for r in rows] == ["job", "@command"] * 3
		for row in rows:
		    joules = [float(t["energy_j"]) for t in truth if t["command"] == row["command"]
		              and (t["command"], t["iteration"]) != ("a", "2")]
		    n = len(joules)
		    half = {3: 4.302653, 4: 3.182446}[n] * statistics.stdev(joules) / n**0.5
		    places = 1 - math.floor(math.log10(float(f"{half:.2g}")))
		    mean = statistics.mean(joules)
		    for key, value in (("mean_j", mean), ("ci_low_j", mean - half), ("ci_high_j", mean + half)):
		        assert row[key] == f"{value:.{places}f}", (row, key, value)
		    assert (row["n"], row["left_out"]) == (str(n), str(4 - n))
		    assert (row["j_per_work"] == "NA") == (row["tag"] == "@command")
		assert rows[-1]["remarks"] == "1 left out (failed)"
	END
}

# bats test_tags=slow
@test "a parameter stays text in JSON, TSV, CSV and Markdown, beside another run's columns" {
	nasty run
	study other --runs 2 --commands "$THREE"
	leap report other run --summary --format json >summary.json
	leap report other run --format json >regions.json
	leap report other run --summary --format tsv >summary.tsv
	leap report other run --summary --format csv >table.csv
	leap report other run --format csv >regions.csv
	leap report other run --format tsv >regions.tsv
	leap report other run --format markdown >table.md
	has "$(<summary.tsv)" $'\tNA\t"NA"\t'
	VALUES=$VALUES NAME=$NAME python3 - <<-'END'
		import csv, html, json, os, re
		values, key = json.loads(os.environ["VALUES"]), "parameter_" + os.environ["NAME"]
		own = lambda rows: [r for r in rows if r["run"] == "run" and r["tag"] == "@command"]
		rows = json.load(open("summary.json"))
		assert [r[key] for r in own(rows)] == values + [None]
		assert list(rows[0])[-4:] == ["parameter_k", key, "metric_m", "metric_" + os.environ["NAME"]]
		assert {r["parameter_k"] for r in own(rows)} == {None}
		assert {r[key] for r in own(json.load(open("regions.json")))} == {*values, None}
		guarded = ["'" + v if v[:1] in ("=", "-") else v for v in values] + ["NA"]
		for name, delimiter in (("summary.tsv", "\t"), ("table.csv", ",")):
		    assert [r[key] for r in own(csv.DictReader(open(name), delimiter=delimiter))] == guarded
		assert list(csv.reader(open("regions.csv"))) == list(csv.reader(open("regions.tsv"), delimiter="\t"))
		lines = [line.split("|")[1:-1] for line in open("table.md") if line[0] == "|"]
		assert len({len(line) for line in lines}) == 1
		shown = [[html.unescape(re.sub("<.*?>", "", c.strip())) for c in line] for line in lines]
		column = shown[0].index(os.environ["NAME"])
		assert [s[column] for s in shown if s[0] == "run"] == [v.replace("\t", " ") for v in values] + [""]
	END
}

# bats test_tags=slow
@test "a table may have hundreds of columns, with names of any length" {
	study run --runs 2 --commands "$(jq -nc '[{name: "a", seconds: 0.02, watts: 1,
		parameters: ([range(100) | {key: ("p" * (10 * . + 1)), value: "\(.)"}] | from_entries),
		metrics: ([range(300) | {key: "m\(.)", value: .}] | from_entries)}]')"
	leap report run --format json >regions.json
	[ "$(jq -c '.[1] | [.["parameter_" + "p" * 991], .metric_m299]' regions.json)" = '["99",299]' ]
	[ "$(awk -F '\t' '{ print NF }' run/regions.tsv | sort -u | wc -l)" = 1 ]
	[ "$(cells metric_m299 tag=@command <run/regions.tsv | xargs)" = "299 299" ]
	run -0 leap report run --format latex
	has "$output" "delete some columns"
}

# bats test_tags=slow
@test "the tree and the rounds list commands in the order given" {
	study run --runs 4 --seed 3 --commands "$THREE"
	sed -i 's/^, job,/, job.part,/' run/Energy_Caliper_Control_File
	[ "$(leap report run --summary | sed -n 's/.*  job of //p' | xargs)" = "b c a" ]
	[ "$(leap report run --rounds --format tsv | cells command round=1 | xargs)" = "b c a" ]
}

# bats test_tags=slow
@test "a rail without values hides no iterations, and an error rounds what never varied" {
	awk 'BEGIN { print "a (W),b (W)"; for (i = 0; i < 9000; i++) print "1.23456789," (i < 200 ? 2 : "") }' >trace.csv
	leap import trace.csv -r 1000 --kind mean -o run &>/dev/null
	for i in 1 2 3; do
		echo ", @command, $((2 * i))s, $((2 * i)).5s, iteration=$i, command=x"
		echo ", @command, $((2 * i + 1))s, $((2 * i + 1)).7${i}s, iteration=$i, command=y"
	done >run/Energy_Caliper_Control_File
	has "$(leap compare run)" 'A is "x", 3 iterations'
	[ "$(leap report run --rail b --summary --format csv | tr , '\t' | cells flags | xargs)" = "outside outside" ]
	echo '{"rails": [{"name": "a", "power": {"channel": "a (W)"}, "tolerance_pct": 1}]}' >board.json
	leap report run -b board.json --summary --format csv | tr , '\t' >table
	[ "$(cells mean_j command=x <table) $(cells err_j command=x <table)" = "0.6173 0.0062" ]
}

# bats test_tags=slow
@test "a rail of current alone has a table of charge, and scattered means keep their digits" {
	awk 'BEGIN { print "i (A)"; for (i = 0; i < 9000; i++) print 0.02 }' >trace.csv
	leap import trace.csv -r 1000 --kind mean -o run &>/dev/null
	# x takes 0.5, 0.6 and 0.7 s, and y 0.4, 0.7 and 1 s. Student's t is 4.303.
	for i in 1 2 3; do
		echo ", @command, $((2 * i))s, $((2 * i)).$((4 + i))s, iteration=$i, command=x"
		echo ", @command, $((2 * i + 1))s, $(((23 * i + 11) / 10)).$(((23 * i + 11) % 10))s, iteration=$i, command=y"
	done >calipers
	cp calipers run/Energy_Caliper_Control_File
	[[ $(leap report run --format markdown | tr -s ' ') == *"Charge (mC)"*"Current (mA)"*"| x | 3 | 12.0 ± 5.0 |"* ]]
	run -0 --separate-stderr leap report run --methods
	has "$output" "2 mean charges"
	has "$output" "own error is unknown, since"
	[[ $output != *"at most"* ]]
	leap import trace.csv -r 1000 --kind mean --volts 10 -o watts &>/dev/null
	cp calipers watts/Energy_Caliper_Control_File
	has "$(leap compare watts --format markdown | tr -s ' ')" "| 120 | 140 |"
}

# bats test_tags=r
@test "R reads parameters as text, and joins studies with different columns" {
	nasty run
	study other --runs 2 --commands "$THREE"
	leap report run other &>/dev/null
	cat >check.R <<-END
		options(warn = 2); source("$ROOT/r/leap.R")
		values <- c(${VALUES:1:-1}, NA)
	END
	cat >>check.R <<-'END'
		rows <- read_leap(c("other", "run"), "summary")
		own <- rows[rows$run == "run" & rows$tag == "@command", ]
		stopifnot(identical(own[[grep("^parameter_p", names(own))]], values),
		          all(is.na(own$parameter_k)), is.double(rows$metric_m),
		          identical(unique(rows$parameter_k), c(NA, "2", "10")))
	END
	LC_ALL=C.UTF-8 Rscript check.R
}

# bats test_tags=slow
@test "a simulated bench says so in every table, and its methods state its plan" {
	leap bench -d sim,rails=2 -o run --runs 2 --warmup 1 --cooldown 0.01 --idle 0.2 --seed 42 \
		true 'sleep 0.01' &>/dev/null
	for command in report compare; do
		[ "$(leap $command run --format csv 2>/dev/null | tail -n +2 | grep -vc simulated,)" = 0 ]
		has "$(leap $command run --format markdown)" "All figures are simulated"
		has "$(leap $command run --format latex | sed -n '/begin{tabular}/,/end{tabular}/p')" simulated
	done
	has "$(leap report run --format markdown --rail HDD)" "Rail: HDD."
	run -0 --separate-stderr leap report run --methods
	[ "${#lines[@]}" = 1 ]
	for fact in "All figures are simulated" "kernel $(uname -r)" "total = CPU + HDD" "sim at 10000 Hz" \
		"2 commands ran in rounds" "(seed 42)" "1 uncounted warm-up" "cool-down of 0.01 s" \
		"rests on 2 iterations" "in 2 periods" "95 % confidence" "$(leap --version | head -n 1)"; do
		has "$output" "$fact"
	done
	run -2 leap report run --methods --format csv
	run -2 leap report run --rounds --format latex
}

# bats test_tags=slow
@test "methods state only what was recorded, and tell sessions apart" {
	study one --runs 3 --commands "$THREE"
	study two --runs 4 --commands "$THREE" --seed 2 --host other
	jq '.cooldown_s = 5' two/run.json >changed && mv changed two/run.json
	run -0 --separate-stderr leap report one --methods
	has "$output" "imported from a file"
	has "$output" "rests on 2 to 3 iterations. That leaves out 1 iteration in all, flagged failed."
	[[ $output != *@(cool-down|warm-up|host|simulated|session)* ]]
	run -0 --separate-stderr leap report one two --pool --methods --format latex
	for fact in "2 sessions on 2 machines" "(seeds 1, 2)" "5 to 7 iterations" '95 \%' \
		"In 1 of the 2 sessions, a cool-down of 5 s"; do
		has "$output" "$fact"
	done
	leap report one two --pool --format tsv >regions 2>/dev/null
	[ "$(cells session tag=@command command=b <regions | xargs)" = "1 1 1 2 2 2 2" ]
}

# bats test_tags=slow
@test "a comparison's table holds the true ratio, for what --of names" {
	study run --commands "$THREE"
	leap compare run --of per-work --format csv 2>/dev/null | tr , '\t' >table
	holds "$(cells ratio_low name_b=c tag=job <table) < 0.25 && 0.25 < $(cells ratio_high name_b=c tag=job <table)"
	[ "$(cells verdict tag=job <table | xargs)" = "less more" ]
	[ "$(cells n_a tag=job <table | xargs)" = "10 9" ]
	run -0 --separate-stderr leap compare run --format markdown
	has "$output" "A: b."
	has "$output" "B has 1 left out (failed)"
	has "$output" "B does 8 times the work of A"
}

# bats test_tags=slow
@test "a bench of many commands has its full report in a pipe" {
	run -0 leap bench -d sim -o piped --runs 2 --scan n=1..11 'true {n}'
	[ "$(grep -c '^@command of true [0-9]*: ' <<<"$output")" = 11 ]
}

# bats test_tags=latex
@test "LaTeX compiles without a package, fits the page, and keeps users' text" {
	nasty nasty
	study compressors
	study long --runs 2 --commands "$(jq -nc '[range(45) | {seconds: 0.01, watts: 1,
		name: "row\(.) --input=/a/very/long/path/that/has/no/blank/to/break/at/and/goes/on/and/on >/dev/null"}]')"
	for run in nasty compressors long; do
		leap report $run --summary --format latex >$run-summary.tex 2>>warned
		leap compare $run --format latex >$run-compare.tex 2>>warned
	done
	run ! grep 'pt wide' warned
	leap report nasty --methods --format latex >methods.tex
	# These are all of the characters from U+00A0 to U+2027 that are no control codes.
	python3 -c 'print(*map(chr, [*range(0xa0, 0x400), *range(0x2010, 0x2028)]))' >characters
	jq --rawfile text characters '.machine.software_info.OS = $text' long/run.json >changed
	mv changed long/run.json
	leap report long --methods --format latex | sed 's/^/\\raggedright /' >characters.tex
	compile methods {nasty,compressors,long}-{summary,compare} characters
	for text in '007 c0' '1e3 c1' '=1+1 c4' '%&#' '{}' 'a|b c8' '<b> c9' '[U+4E2D]' '[x] c11' '*y c12' \
		'--fast c13' 'zstd -9 -T2' threads ratio row44 Continued '95 % confidence'; do
		has "$(<paper.txt)" "$text"
	done
}
