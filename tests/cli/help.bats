#!/usr/bin/env bats
# --help and --version, and what is made of them: manual pages and completion.
# shellcheck disable=SC2016 # hostile names are meant literally

load common
load terminal

commands() {
	leap --help | sed -nE '/^Commands:$/,/^$/ s/^  ([a-z]+) .*/\1/p'
}

# explains PROGRAM [COMMAND]
explains() {
	local name="${1##*/}${2:+ $2}"
	"$@" --help >help 2>errors
	[ ! -s errors ]
	has "$(head -n 1 help)" "Usage: $name"
	has "$(sed -n '/^Examples:$/,$p' help)" "$name"
	[ "$(wc -L <help)" -lt 80 ]
	# --brief and --full are described in a column that other options have.
	awk 'match($0, /^  +-([^ ]| [^ ])*  +/) { if (/^ +--(brief|full) /) own[RLENGTH]; else usual[RLENGTH] }
		END { for (column in own) if (!(column in usual)) exit 1 }' help
}

# offers WORD...: the completions of the last word, sorted, on one line.
offers() {
	bash -uc '. "$ROOT/cli/completion.bash"
		COMP_WORDS=(leap "$@") COMP_CWORD=$#
		_leap
		printf "%s\n" "${COMPREPLY[@]}"' bash "$@" | LC_ALL=C sort | paste -sd ' '
}

# listed_by ARGUMENT...: the choices that leap's refusal lists, as offers() does.
listed_by() {
	leap "$@" 2>&1 | sed -E 's/.*use one of: //; s/:[^,]*/:/g; s/, /\n/g' | LC_ALL=C sort |
		paste -sd ' '
}

make_run() {
	leap acquire -d sim,rails=2,unpaced --duration 1 -o "$1" 2>/dev/null
	printf '%s\n' 'a, untar, 0.1s, 0.2s' 'b, un do, 0.2s, 0.3s' 'c, $(touch ran), 0.3s, 0.4s' \
		>"$1/Energy_Caliper_Control_File"
	leap report "$1" >/dev/null
}

@test "every command and program has help with an example, within 80 columns" {
	[ "$(commands | wc -l)" -ge 15 ]
	for command in $(commands); do
		explains leap "$command"
		leap help "$command" | cmp - help
	done
	for program in leap getticks control_append "$ROOT"/compat/{leapfrog,start_sampling,*.py}; do
		explains "$program"
	done
	[ "$(leap-mark --help)" = "$(leap mark --help)" ]
}

@test "every program tells the version" {
	version=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")
	for program in leap leap-mark getticks control_append \
		"$ROOT"/compat/{leapfrog,start_sampling,*.py}; do
		[ "$("$program" --version)" = "leap $version" ]
	done
	[[ $(getticks --helpless) =~ ^[0-9]+$ ]]
}

# parsed COMMAND: the long options that the command gives to getopt_long().
parsed() {
	LD_PRELOAD=$PWD/getopt.so ASAN_OPTIONS=verify_asan_link_order=0 leap "$1" --help
}

@test "the help lists each option that a command parses, and no other" {
	cc -shared -fPIC -o getopt.so "$ROOT/tests/models/getopt_standin.c"
	for command in $(commands); do
		[ "$command" != caliper ] || continue
		listed=$(offers "$command" --)
		for option in $listed; do
			run leap "$command" "$option" --help --no-such-option
			[[ $output != *"option $option"* ]]
		done
		# These four share one table of options, and each refuses a few of them.
		case $command in acquire | bench | mark | profile)
			listed="$listed $(offers acquire --) $(offers bench --) $(offers mark --)" ;;
		esac
		parsed "$command" >options
		grep -qx help options
		while read -r option; do
			has "$listed " "--$option "
		done <options
	done
}

@test "each command has a manual page with its help's words, which groff sets without a warning" {
	"$ROOT/scripts/man-pages" "$LEAP_BUILD/bin" man
	for page in leap getticks control_append $(commands | sed 's/^/leap-/'); do
		groff -man -ww -Tutf8 -P-cbou -rLL=300n "man/$page.1" >text 2>warnings
		[ ! -s warnings ]
		has "$(cat text)" EXAMPLES
		run -1 grep -E 'AUTHOR|COPYRIGHT' text
		# shellcheck disable=SC2086 # the program and its command
		${page/-/ } --help >help
		while IFS= read -r example; do
			grep -qF -- "\$ $example" text
		done < <(sed -n '/^Examples:$/,$ s/^  //p' help)
		while read -r option; do
			grep -qF -- "$option" text
		done < <(grep -oE -- '--[a-z-]+' help)
	done
}

@test "programs that do not run here give manual pages only through an emulator" {
	mkdir bin
	printf '\177ELF\2\1\1\0' | tee bin/leap >bin/getticks
	chmod +x bin/*
	ln -s "$LEAP_BUILD/bin/control_append" bin
	run -0 "$ROOT/scripts/man-pages" bin man
	has "$output" EMULATOR
	[ ! -e man ]
	"$ROOT/scripts/man-pages" bin man sh -c 'exec "${0##*/}" "$@"'
	grep -q 'joules and watts' man/leap-report.1
	grep -q CNTVCT man/getticks.1
}

@test "completion offers commands, options and their choices" {
	[ "$(offers '')" = "$(commands | LC_ALL=C sort | paste -sd ' ')" ]
	[ "$(offers cal)" = "calibrate caliper" ]
	[ "$(offers help rep)" = report ]
	[ "$(offers --v)" = --version ]
	[ "$(offers report --r)" = "--rail --response --rounds" ]
	[ "$(offers report --format '')" = "atom csv json latex markdown text tsv" ]
	[ "$(offers compare --format = t)" = "text tsv" ]
	[ "$(offers plot --format =)" = "html svg" ]
	[ "$(offers export --clock mono)" = "monotonic monotonic-raw" ]
	[ "$(offers acquire --runs '')" = auto ]
	[ "$(offers acquire --idle '')" = "" ]
	[ "$(offers acquire -- gettick)" = getticks ]
	[ "$(offers no-such-command --)" = "" ]
}

@test "completion offers the devices, lines and dialects that leap takes" {
	[ "$(offers watch -d '')" = "$(listed_by watch -d zzzzzzzz)" ]
	[ "$(offers acquire --sync '')" = "$(listed_by acquire -d sim --sync zzzzzzzz -- true)" ]
	echo 1,2 >table
	[ "$(offers import --dialect '')" = "$(listed_by import table --dialect zzzzzzzz -o run)" ]
}

@test "completion offers runs, their tags and rails, and never runs a tag" {
	mkdir -p leap-runs other
	touch board.json
	make_run first
	make_run leap-runs/second
	[ "$(offers report '')" = "first leap-runs" ]
	[ "$(offers compare first leap-runs/)" = leap-runs/second ]
	[ "$(offers check first --baseline f)" = first ]
	[ "$(offers acquire -o '')" = "first leap-runs other" ]
	[ "$(offers report first -b b)" = board.json ]
	[ "$(offers sync first b)" = board.json ]
	[ "$(offers plot first --rail '')" = "CPU HDD total" ]
	[ "$(offers plot first --tag un)" = 'un\ do untar' ]
	[ "$(offers compare first --tags untar,unt)" = untar,untar ]
	has "$(offers export first --tag '')" '\$\(touch\ ran\)'
	[[ $(offers export first --tag '"') != *touch* ]]
	[ ! -e ran ]
}

@test "the tab key completes a command, a run with a space, a choice and a tag" {
	make_run "my run"
	open_terminal 100 10 "PS1='> ' INPUTRC=/dev/null HISTFILE= bash --rcfile '$ROOT/cli/completion.bash'"
	shows '[>#$]$'
	terminal send-keys 'leap exp' Tab my Tab
	shows 'leap export my\\ run/$'
	terminal send-keys ' --format=pe' Tab '--tag unt' Tab
	shows 'leap export my\\ run/ --format=perfetto --tag untar$'
}
