#!/usr/bin/env bats
# --remote, through a real sshd.
# shellcheck disable=SC2016 # quoted for another shell
# bats file_tags=ssh

load common
load sshd

@test "a remote run has the energy per tag of a local one, within the stated error" {
	python3 "$ROOT/tests/models/load_meter.py" "$CHIP/power1_input" marker.pid busy 3>&- &
	echo $! >meter.pid
	# With another boot's id, only the pattern can tie the marks to the samples.
	cat >leap-mark <<-END
		#!/bin/sh
		cd "$PWD" || exit
		"$LEAP_BUILD/bin/leap-mark" "\$@" &
		echo \$! >marker.pid
		wait \$! && sed -i 's/^# boot_id.*/# boot_id\tanother/' "\$2/marks.tsv"
	END
	chmod +x leap-mark
	remotely "$PWD/leap-mark" acquire --meter-rate 100 -- sh -c "
		'$LEAP_BUILD/bin/leap' caliper rest -- sleep 0.4
		'$LEAP_BUILD/bin/leap' caliper work -- sh -c 'touch busy; sleep 0.8; rm busy'"
	grep -q '"load"' run/sync.json

	# The same samples and calipers, placed by this host's own stamps.
	mkdir local
	cp run/capture.leap run/Energy_Caliper_Control_File local
	leap report local --format tsv >local.tsv
	# A steady rail states no error, so allow for the ninth printed digit.
	for tag in rest work @command; do
		error=$(cells energy_err_j tag=$tag <run/regions.tsv)
		near "$(cells energy_j tag=$tag <run/regions.tsv)" "$(cells energy_j tag=$tag <local.tsv)" \
			"$error + $(cells energy_err_j tag=$tag <local.tsv) + 1e-8"
		holds "$error < 0.8"
	done
	holds "$(cells mean_w tag=work <run/regions.tsv) > 2"
}

@test "awkward arguments, input, output and status pass unchanged" {
	words=('' 'a  b' "it's" '"q"' '$HOME' "\$(touch $PWD/ran)" '`id`' '*' '\n' '!x' $'two\nlines' -o -- ';' 'é')
	run -255 --separate-stderr quickly leap acquire -- sh -c 'cat; printf "<%s>" "$@"; exit 255' sh "${words[@]}" <<<in
	[ "$output" = "$(echo in && printf '<%s>' "${words[@]}")" ]
	[ ! -e ran ]
	[ ! -e run/remote ]
	[ "$(jq -j '.command[4:][] | "<\(.)>"' run/run.json)" = "$(printf '<%s>' "${words[@]}")" ]
	[ "$(jq '.runs[0].exit_status' run/run.json)" = 255 ]
	folder=$(jq -r '.earlier[0].command[-1]' run/run.json | grep -o '/tmp/leap-mark-[0-9a-f]*')
	[ ! -e "$folder" ]
}

@test "bench interleaves there, with its hooks, and compares here" {
	quickly leap-mark bench --runs 3 --prepare "echo >>'$PWD/prepared'" 'sleep 0.03' 'sleep 0.06'
	[ "$(wc -l <prepared)" = 6 ]
	[ "$(leap compare run --format tsv | cells n_b tag=@command)" = 3 ]
}

@test "a study's parameters and metrics come back from there" {
	quickly leap-mark bench --runs 1 --scan a=1..2 --scan "b=it's,x" --exclude a=1,b=x --name '{a} {b}' --timeout 60s \
		--metric 'tens=echo {a}$LEAP_ITERATION' ': {a} "{b}"'
	[ "$(jq -r '.parameters[] | .a + .b' run/run.json | paste -sd ' ')" = "1it's 2it's 2x" ]
	[ "$(jq -c '[(.metrics | keys), ([.runs[].metrics.tens] | sort)]' run/run.json)" = '[["tens"],[11,21,21]]' ]
}
