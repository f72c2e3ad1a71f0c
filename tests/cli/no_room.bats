#!/usr/bin/env bats
# A full disk and a lack of memory: the message names the file and a remedy, and
# nothing that is incomplete passes for whole.
# shellcheck disable=SC2154 # bats sets $stderr

# bats file_tags=slow

load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	# shellcheck source=tests/bench/hour.bash
	. "$ROOT/tests/bench/hour.bash"
	capture 4 run
	calipers 10000 4 >many
	calipers 100 4 >run/Energy_Caliper_Control_File
	awk 'BEGIN { print "time (s),a (W)"; for (i = 0; i < 9000; i++) print i / 1000 "," 1 + i % 7 }' >table.csv
}

# on_small_disk KIB SCRIPT: runs it while ./small has only that much room, and
# then lists the files there in ./left.
on_small_disk() {
	mkdir -p small
	unshare -rm mount -t tmpfs none small || skip "no mount namespaces here"
	# shellcheck disable=SC2016 # the inner shell expands them
	run --separate-stderr unshare -rm sh -c 'mount -t tmpfs -o "size=$1k" none small
		sh -c "$2"; status=$?; find small -type f >left; exit "$status"' sh "$@"
}

@test "an output that does not fit is named, and is not left behind" {
	while read -r file command; do
		on_small_disk 8 "leap $command"
		[ "$status" = 2 ]
		has "$stderr" "small/$file: cannot write: No space left on device; the disk is full"
		run -1 grep -v /SIMULATED left
	done <<-'END'
		p.html plot run -o small/p.html
		p.svg plot run -o small/p.svg
		e.csv export run -o small/e.csv
		e.json export run --format perfetto -o small/e.json
		t/tag0.flags report run -e many --summary -t small/t
		new/capture.leap import table.csv -o small/new
	END
}

@test "standard output that does not fit is an error" {
	on_small_disk 8 'leap report run -e many --format tsv >small/table'
	[ "$status" = 2 ]
	has "$stderr" "standard output: cannot write: No space left on device; the disk is full"
}

@test "a run on a full disk is still reported, and keeps no part of a table" {
	leap report run --format tsv >expected
	on_small_disk 4000 'mkdir small/run; cp run/capture.leap run/run.json run/Energy* small/run
		cat /dev/zero >small/rest 2>/dev/null
		leap sync small/run >/dev/null; echo "sync=$?" >&2; leap report small/run --format tsv >table'
	[ "$status" = 0 ]
	has "$stderr" "error: small/run/sync.json: cannot write: No space left on device"
	has "$stderr" "sync=2"
	has "$stderr" "tables were not updated: small/run/regions.tsv: cannot write: No space"
	cmp table expected
	[ "$(wc -l <left)" = 4 ]
}

@test "a full temporary folder is named, with the calipers' file and the remedy" {
	on_small_disk 1000 'TMPDIR=small leap report run -e many --summary'
	[ "$status" = 2 ]
	# 10,001 regions on 5 rails, at 112 bytes each.
	has "$stderr" "error: many: cannot keep 5 MB of working results in small: No space left on device"
	has "$stderr" "set TMPDIR to a folder with room"
	[ -z "$output" ]
	[ ! -s left ]
}

# A file system that copies on write takes back room that it had granted. Here
# the file is cut instead, while leap waits for the last of its calipers. There
# are just too few for the file to grow again.
@test "a temporary file that loses its room ends leap with a message" {
	mkdir scratch
	mkfifo pipe
	TMPDIR=$PWD/scratch leap report run -e pipe --summary >result 2>errors &
	pid=$!
	{
		calipers 68000 4
		eventually sh -c "ls -l /proc/$pid/fd | grep -q /scratch/"
		find "/proc/$pid/fd" -lname "*/scratch/*" -exec truncate -s 0 {} +
	} >pipe
	status=0
	wait "$pid" || status=$?
	[ "$status" = 2 ]
	has "$(<errors)" "$PWD/scratch: cannot keep working results, as the disk is full or has failed; set TMPDIR"
	[ ! -s result ]
}

# least_kib: the lowest limit on memory under which leap starts.
least_kib() {
	local least=4000
	until (ulimit -v "$least" && leap --version) >/dev/null 2>&1; do least=$((least + 250)); done
	echo "$least"
}

@test "under any limit on memory a command gives its usual result, or names a file and a remedy" {
	[[ $LEAP_BUILD != */sanitize ]] || skip "only for the ordinary build"
	least=$(least_kib)
	for command in 'report run -e many --summary --format latex' 'compare run --tags tag1,tag2' \
		'plot run -o /dev/stdout' 'export run --rate 100'; do
		# shellcheck disable=SC2086 # a list of words
		leap $command 2>/dev/null | cat >expected
		refusals=0
		for more in 250 500 750 1000 1500 2000 3000 4000 6000 8000 10000 12000 400000; do
			echo "$command, with $more KiB"
			run --separate-stderr bash -c "set -o pipefail; (ulimit -v $((least + more)); exec leap $command) | cat >result"
			if [ "$status" = 0 ]; then
				cmp result expected
				continue
			fi
			[ "$status" = 2 ]
			grep -E '^leap: error: (run|many)[^ ]*: .*memory; .*ulimit -v' <<<"$stderr"
			refusals=$((refusals + 1))
		done
		[ "$status" = 0 ]
		[ "$refusals" != 0 ]
	done
}

@test "a run.json that memory cannot hold is named, and is not called damaged" {
	[[ $LEAP_BUILD != */sanitize ]] || skip "only for the ordinary build"
	# Half a million numbers take 40 MB once they are parsed.
	awk 'BEGIN { printf "{\"metrics\": [0"; while (i++ < 500000) printf ",0"; print "]}" }' >run/run.json
	echo '{"budgets": [{"tag": "tag1", "max_j": 9}]}' >limits
	for command in 'report run' 'check run --budget limits' 'trim run --rate 10 -o smaller'; do
		run -2 --separate-stderr bash -c "ulimit -v $(($(least_kib) + 20000)); leap $command"
		[ "${#stderr_lines[@]}" = 1 ]
		has "$stderr" "error: run/run.json: out of memory; raise the limit (ulimit -v)"
	done
	[ ! -e smaller ]
	run -0 --separate-stderr leap report run
	[[ $stderr != *run.json* ]]
}
