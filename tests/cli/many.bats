#!/usr/bin/env bats
# More calipers than leap keeps the readings of in memory.
# shellcheck disable=SC2154 # bats sets $stderr

# bats file_tags=slow

load common
load import

# 30 rails, of which rail r is r * (1 + 2t) watts, and 12,000 calipers in no
# order: 21 MB of readings.
many() {
	awk 'BEGIN { for (i = 0; i <= 10000; i++) for (r = 1; r <= 30; r++)
		printf "%.4f%s", r * (1 + i / 500), r < 30 ? "," : "\n" }' >watts.csv
	jq -n '{rate_hz: 1000, rails: [range(30) | {name: "r\(. + 1)", power: {channel: .}}]}' >board.json
	import_table watts.csv -b board.json -o run
	awk 'BEGIN { for (i = 0; i < 12000; i++) { at = i * 7919 % 12000 / 1300
		printf "%d, tag%d, %.7fs, %.7fs\n", i, i % 20, at, at + 0.011 + i % 7 / 10 } }' >run/Energy_Caliper_Control_File
}

@test "each of many calipers in no order gets its own energy, in every table" {
	many
	mkdir scratch
	TMPDIR=$PWD/scratch leap report run --format tsv >regions.tsv
	[ -z "$(ls scratch)" ]
	cmp regions.tsv run/regions.tsv
	[ "$(leap report run --format json | jq -c '[length, (map(.description) | unique | length)]')" = "[$((12001 * 31)),12001]" ]
	read -r rows worst mean last < <(awk -F '\t' '
		NR == FNR { split($0, f, ", "); from[f[1]] = f[3] + 0; to[f[1]] = f[4] + 0; next }
		$3 ~ /^tag/ && FNR > 1 {
			joules = ($8 == "total" ? 465 : substr($8, 2)) * (to[$5] + to[$5]^2 - from[$5] - from[$5]^2)
			miss = ($12 / joules - 1)^2
			if (miss > worst) worst = miss
			if ($3 == "tag3" && $8 == "r1") { sum += joules; last = joules }
			rows++
		}
		END { printf "%d %g %.12g %.12g\n", rows, sqrt(worst), sum / 600, last }' run/Energy_Caliper_Control_File regions.tsv)
	[ "$rows" = $((12000 * 31)) ]
	holds "$worst < 1e-8"
	near "$(cells mean_j tag=tag3 rail=r1 <run/summary.tsv)" "$mean" 1e-7
	near "$(tail -1 run/reports/tag3.tsv | cut -f 1)" "$last" 1e-5
}

@test "with no room for them, the report is refused and names the remedy" {
	many
	run -2 --separate-stderr bash -c 'ulimit -f 1000; leap report run --format tsv'
	has "$stderr" 'run/Energy_Caliper_Control_File: cannot keep '
	has "$stderr" 'ulimit -f'
	[ -z "$output" ]
}

# One rail of 2t watts, and calipers of 1 ms in no order, two tags taking turns.
# Caliper i starts at i / 1000 s, and so takes (2 i + 1) uJ.
@test "the statistics of calipers that do not fit in memory are those of the closed form" {
	awk 'BEGIN { print "time (s),a (W)"; for (i = 0; i <= 20100; i++) printf "%.2f,%.2f\n", i / 100, i / 50 }' >ramp.csv
	import_table ramp.csv -o run
	awk 'BEGIN { for (k = 0; k < 200000; k++) { i = k * 7919 % 200000
		printf "step %d, tag%d, %.3fs, %.3fs, work=2\n", i, i % 2, i / 1000, (i + 1) / 1000 } }' >calipers
	leap report run -e calipers --summary --format tsv >summary.tsv
	[ "$(cells n tag=tag0 <summary.tsv)" = 100000 ]
	near "$(cells mean_j tag=tag0 <summary.tsv)" 0.199999 1e-7
	near "$(cells median_j tag=tag0 <summary.tsv)" 0.199999 1e-7
	near "$(cells median_j tag=tag1 <summary.tsv)" 0.200001 1e-7
	near "$(cells j_per_work tag=tag1 <summary.tsv)" 0.1000005 1e-7
	# Steps of 4 uJ: the deviation is 4 sqrt(n (n + 1) / 12) uJ.
	near "$(cells sd_j tag=tag1 <summary.tsv)" 0.11547063 1e-7
}

@test "more than a million different tags are refused at the line that has one too many" {
	cp -r "$ROOT/tests/data/version-1" run
	run -2 leap report run -e <(awk 'BEGIN { while (1) printf "x, t%d, 0s, 1s\n", ++i }') --summary
	has "$output" ":1000001: more than 1000000 different tags, commands and threads; move"
}
