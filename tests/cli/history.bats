#!/usr/bin/env bats
# Labels, and a history in the order of the commits.
# shellcheck disable=SC2016 # jq expands its own variables

load common

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=x GIT_AUTHOR_EMAIL=x GIT_COMMITTER_NAME=x GIT_COMMITTER_EMAIL=x
# All commits have one time, so only their ancestry can order them.
export GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000'

# commits N: makes a repository here, with the tags v1 to vN.
commits() {
	git init -q
	for number in $(seq "$1"); do
		echo "$number" >file
		git add file
		git commit -qm "$number"
		git tag "v$number"
	done
}

# measure RUN WATTS [OPTION]...: a run in which the tag x takes one second.
measure() {
	local run=$BATS_TEST_TMPDIR/$1
	printf 'power (W)\n%s\n' "$(yes "$2" | head -n 201)" |
		leap import - -r 100 -o "$run" "${@:3}" 2>"$run.said"
	echo ', x, 0.5s, 1.5s, work=4' >"$run/Energy_Caliper_Control_File"
}

column() {
	cells "$1" unit=caliper <table | xargs
}

@test "a history follows the commits, and not the order of measuring" {
	commits 6
	order=0
	for number in 6 1 3 5 4 2; do
		git checkout -q "v$number"
		measure "run$((++order))" "1.$((number > 3 ? 2 : 0))0$((number % 2))"
	done
	step=$(git rev-parse --short=7 v4) before=$(git rev-parse --short=7 v3)
	ids=$(git rev-list --reverse v6 | xargs)
	rm -rf .git
	run -0 leap report run? --summary
	has "$output" "In the order of the commits."
	has "$output" "It stepped up by 20.0 % at $step, after $before (p = "
	leap report run? --history --format tsv >table
	[ "$(column commit)" = "$ids" ]
	[ "$(column step_position)" = "4 4 4 4 4 4" ]
	# t = 0.19967 / (0.000577 * sqrt(2 / 3)); R gives 5 * 2 * pt(-t, 4).
	near "$(column p_value | cut -d' ' -f1)" 9.3e-10 1e-11
	near "$(cells mean_j unit=work position=6 <table)" "1.2 / 4" 1e-6
	leap report run? --history --format json |
		jq -e --arg label_ "$step" 'map(select(.position == .step_position) | .label) == [$label_, $label_]'
	[ "$(leap report run5 --summary --format tsv | cells label tag=x)" = "$step" ]
}

# bats test_tags=slow
@test "shallow clones, a label that names a commit, and runs of one commit or of none" {
	commits 5
	for number in 2 1; do
		git clone -q --depth 1 --branch "v$number" "file://$PWD" "clone$number" 2>/dev/null
		(cd "clone$number" && measure "shallow$number" "1.00$number")
	done
	jq -e '.commit.count == null and (.commit.ancestors | length) == 1' shallow2/run.json
	measure a5 2.002
	measure b3 1.000 --label v3
	measure c4 2.001 --label v4
	measure d4 1.999 --label v4
	measure none 9 --label ''
	run -0 leap report none a5 b3 c4 d4 shallow[12] --history
	has "$output" "the runs of one count as one"
	has "$output" "It stepped up by 99.9 % at v4, after v3"
	has "$output" "none  (no commit, so not tested)"
	leap report none a5 b3 c4 d4 shallow[12] --history --format tsv >table
	[ "$(column run)" = "shallow1 shallow2 b3 c4 d4 a5 none" ]
	has "$(leap report none a5 b3 --history)" "In the order of measuring"
}

# bats test_tags=slow
@test "commits of two branches are not passed off as one history" {
	commits 3
	git checkout -q -b side v1
	git commit -q --allow-empty -m side
	measure side 1 --label side
	for number in 1 2 3; do
		measure "run$number" 1 --label "v$number"
	done
	has "$(leap report side run? --history)" "does not descend from"
	[[ $(leap report run? --history) != *descend* ]]
}

# bats test_tags=slow
@test "a dirty tree, other text, an unknown commit, and no repository" {
	measure outside 1
	jq -e 'has("label") or has("commit") | not' outside/run.json
	run -1 grep -i 'git\|warning' outside.said
	commits 1
	echo changed >file
	leap acquire -d sim -o dirty -- true 2>/dev/null
	[ "$(cells label tag=@command rail=total <dirty/summary.tsv)" = "$(git rev-parse --short=7 HEAD)-dirty" ]
	measure text 1 --label $'=a\e[31m --x'
	jq -e --arg id "$(git rev-parse HEAD)" '.commit.id == $id and .commit.dirty' text/run.json
	[[ $(leap report text --history) != *$'\e'* ]]
	measure unknown 1 --label abcdef123
	has "$(cat unknown.said)" "no such commit"
	jq -e '.label == "abcdef123" and .commit == null' unknown/run.json
	run -125 leap acquire -d sim -o long --label "$(printf '%0201d' 0)" -- true
	[ ! -e long ]
}

# bats test_tags=slow
@test "pooled runs keep a label only if they share it" {
	number=0
	for name in a1 a2 b1; do
		measure "$name" "1.00$((++number))" --label "${name:0:1}"
		echo ', @command, 0.2s, 1.8s, iteration=1' >>"$name/Energy_Caliper_Control_File"
	done
	[ "$(leap report a1 a2 --pool --summary --format tsv | cells label tag=x)" = a ]
	[ "$(leap report a1 a2 b1 --pool --summary --format tsv | cells label tag=x)" = NA ]
}

# bats test_tags=slow
@test "marks bring their label, unless the run was given one" {
	leap mark -o marks --label target -- true 2>/dev/null
	measure plain 1 --marks marks
	measure given 1 --marks marks --label meter
	[ "$(jq -r .label plain/run.json given/run.json | xargs)" = "target meter" ]
}

@test "git runs no program that the repository names, and fetches nothing" {
	commits 1
	printf '#!/bin/sh\necho "$0" >>"%s/ran"; cat\n' "$PWD" >spy
	chmod +x spy
	mkdir -p .git/info .git/hooks
	cp spy .git/hooks/post-index-change
	echo 'file filter=spy' >.git/info/attributes
	git config filter.spy.clean "$PWD/spy"
	git config core.fsmonitor "$PWD/spy"
	git config remote.origin.url "ext::$PWD/spy"
	git config remote.origin.promisor true
	git config protocol.ext.allow always
	touch -d 2001-01-01 file
	measure head 1
	measure absent 1 --label "$(printf 'a%039d' 0)"
	jq -e '.commit.dirty == false' head/run.json
	[ ! -e ran ]
	git -c core.fsmonitor= status >/dev/null
	[ -e ran ]
}
