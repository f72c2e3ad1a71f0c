#!/usr/bin/env bats
# The R package, installed in a library of its own. The scripts are in tests/r/.
# shellcheck disable=SC2016 # backticks are Markdown's, and $ is in a name
# bats file_tags=r

load common

setup_file() {
	export R_LIBS=$BATS_FILE_TMPDIR/library LC_ALL=C.UTF-8
	mkdir "$R_LIBS"
	R CMD INSTALL "$ROOT/r"
}

# r_test NAME [ARGUMENT]...
r_test() {
	R_PROFILE_USER=$ROOT/tests/r/helpers.R Rscript "$ROOT/tests/r/$1.R" "${@:2}"
}

# steady RUN <CONTROL: 2 W for 10 s.
steady() {
	awk 'BEGIN { print "power (W)"; for (i = 0; i < 1000; i++) print 2 }' >steady.csv
	leap import steady.csv -r 100 --kind mean -o "$1" &>/dev/null
	cat >"$1/Energy_Caliper_Control_File"
	leap report "$1" &>/dev/null
}

# study RUN [OPTION]...
study() {
	"$ROOT/tests/models/made_up_study.py" "$@" --commands '[
		{"name": "z -10", "seconds": 0.05, "watts": 3, "parameters": {"level": "10", "tool": "z"}},
		{"name": "a -9", "seconds": 0.04, "watts": 2, "parameters": {"level": "9", "tool": "a"}},
		{"name": "m -1", "seconds": 0.03, "watts": 1, "parameters": {"level": "1", "tool": "m"}}
	]' >/dev/null
}

# blocks LANGUAGE: those of docs/r.md.
blocks() {
	awk -v fence='```'"$1" '/^```/ { inside = $0 == fence; next } inside' "$ROOT/docs/r.md"
}

@test "R CMD check finds nothing in the package, whose version is the program's" {
	# The check looks for cycles among a repository's packages, so it gets an empty one.
	mkdir -p repository/src/contrib
	touch repository/src/contrib/PACKAGES
	echo "options(repos = c(CRAN = 'file://$PWD/repository'))" >profile.R
	export R_PROFILE_USER=$PWD/profile.R
	R CMD build "$ROOT/r"
	run -0 R CMD check --no-manual "leap_$(leap --version | cut -d ' ' -f 2).tar.gz"
	has "$output" 'Status: OK'
	[[ $output != *Warning* ]]
	has "$(cat leap.Rcheck/leap-Ex.Rout)" 'time_s rail quantity'
}

@test "the package's tables and samples have the command line's digits, and its means" {
	cp -r "$ROOT"/tests/pinned/runs/* .
	for run in *; do
		leap report "$run" &>/dev/null
	done
	r_test figures
}

@test "warm-ups, failures, broken iterations and strays do not count in R" {
	steady blocks <<-'END'
		x, @command, 0.1s, 0.9s, command=a, flags=warmup
		x, @command, 1s, 1.5s, iteration=1, command=a
		x, @command, 2s, 2.6s, iteration=1, command=b
		x, @command, 3s, 3.1s, iteration=2, command=a, flags=failed
		x, @command, 4s, 4.8s, iteration=2, command=b
		x, part, 2s, 2.1s, iteration=1, command=b
		x, part, 2.2s, 2.4s, iteration=1, command=b
		x, part, 4s, 4.2s, iteration=2, command=b
		x, part, 6s, 6.2s, iteration=3, command=b
		x, part, 6.3s, NA, iteration=3, command=b
		x, part, 9s, 9.2s, command=b
		x, never, 7s, 8s, flags=failed
		x, late, 9s, 11s
	END
	printf 'x, part, %s\n' '1s, 2s, iteration=1' '3s, 5s, iteration=1' | steady once
	printf 'x, part, %s\n' '2s, 4s, iteration=1' '1s, 3s, iteration=1' \
		'5s, 6s, iteration=2' '6s, 7s, iteration=2' | steady threads
	cat blocks/regions.tsv <(sed 1d once/regions.tsv) >both.tsv
	r_test values
}

@test "frames have factors in the order typed, numbers on request, ranges and a label" {
	study study --runs 4
	jq '.label = "1.10"' study/run.json >labelled.json
	mv labelled.json study/run.json
	leap report study &>/dev/null
	leap acquire -d sim,unpaced,rails=2,watts=2 --duration 1 -o virtual &>/dev/null
	cut -f 1-21 study/summary.tsv >old.tsv
	r_test frames
}

@test "ggplot2 draws no line across a gap, or from one caliper to the next" {
	cp -r "$ROOT/tests/pinned/runs/wire-gaps" .
	r_test gaps
}

@test "samples cover every session, and no round that a later session replaced" {
	study study --runs 3 --idle-w 2
	study study/session-2 --first 3 --runs 4 --idle-w 3 --seed 2
	leap report study &>/dev/null
	r_test sessions 2 3

	study study/session-3 --first 3 --runs 5 --idle-w 4 --seed 3
	leap report study &>/dev/null
	r_test sessions 2 4

	mv study/session-3 study/session-4
	rm -r study/session-2
	study study/session-2 --first 1 --runs 2 --idle-w 5 --seed 4
	leap report study &>/dev/null
	r_test sessions 5 4
}

@test "paths and tags reach leap as text, and its warnings and errors reach R" {
	seq -f %.2f 1 0.01 11.001 | sed '1i "=a, ""b"" (W)"' >ramp.csv
	leap import ramp.csv -r 100 --kind point -o run &>/dev/null
	printf 'x, %s, 1s, 3s\n' --help "\"a 'b' \"\"c\"\"; touch ran\"" =1+1 NA µJ open \
		>run/Energy_Caliper_Control_File
	echo 'x, open, 4s, NA' >>run/Energy_Caliper_Control_File
	rm -f run/*.tsv
	mv -- run "-it's a \"run\" "'$(touch ran)'
	r_test program
}

@test "the examples of docs/r.md run, and draw their figures" {
	blocks sh | bash -e &>/dev/null
	# A busy machine can make leap warn of the run.
	{
		echo 'options(warn = 2); pdf("figure-%d.pdf", onefile = FALSE)'
		echo 'globalCallingHandlers(leap_warning = function(w) invokeRestart("muffleWarning"))'
		blocks r
	} >examples.R
	Rscript examples.R
	[ "$(echo figure-*)" = "figure-1.pdf figure-2.pdf figure-3.pdf" ]

	printf 'x, x, %s\n' '1s, 2s, flags=warmup' '2s, 4s' '4s, 8s' | steady parts
	run -0 bash -c "$(grep '^    Rscript -e' "$ROOT/docs/r.md")"
	[ "$(awk '$2 == "x" { print $4 }' <<<"$output")" = 6 ]
}

@test "make install gives a leap.R and an analysis.R that stand alone, and the package" {
	make -s -C "$ROOT" install-r BUILD="$PWD/build" PREFIX="$PWD/prefix"
	printf 'x, x, %s\n' '1s, 2s, flags=warmup' '2s, 4s' '4s, 8s' | steady run
	mkdir copies library
	cp -P prefix/share/leap/r/*.R copies
	export R_LIBS=$PWD/library
	Rscript -e 'source("copies/leap.R"); stopifnot(nrow(read_leap("run")) == 4)' \
		-e 'stopifnot(mean(leap_values("run", "x")$energy_j) == 6)'
	run -0 Rscript copies/analysis.R --tag x run
	[[ $output =~ run\ +import\ +2\ +6\  ]]

	R CMD INSTALL prefix/share/leap/r
	diff <(cd library && find leap | sort) <(cd "$BATS_FILE_TMPDIR/library" && find leap | sort)
	Rscript -e 'stopifnot(nrow(leap::leap_samples("run")) == 1000)'
}
