#!/usr/bin/env bats
# The guides, followed word for word. Models stand in for their instruments.
# shellcheck disable=SC2317 # the guides call the functions
# bats file_tags=manual

load common
load manual
load sysfs

MODELS=$LEAP_BUILD/tests/models
LIVE='With an instrument'
FILE="From the instrument's file"
NOTHING='With nothing at hand'

setup() {
	mkdir "$BATS_TEST_TMPDIR/empty"
	cd "$BATS_TEST_TMPDIR/empty" || return
	# doctor judges this machine, which need not be fit to measure. And the model
	# of a PPK2 cannot be found in /dev, so its port has to be named.
	leap() { command leap "${@/#ppk2,/ppk2:tty,}" || [ "$1 $?" = "doctor 1" ]; }
	export -f leap
}

# mean COLUMN RUN RAIL TAG
mean() {
	cells "$1" "rail=$3" "tag=$4" <"$2/summary.tsv"
}

# bats test_tags=slow
@test "a board with a DAQ: the guide gives the model's watts" {
	needs_back_end mcc
	commands docs/guides/board.md | obey "$MODELS/mcc_model" --plug 201 --

	[ "$(mean n run CPU compress) $(mean n run HDD store)" = "10 10" ]
	# Whole seconds of the CPU's 18 W and 9 W, and of the disk's 4 W. A busy machine
	# prolongs a baseline, and the rest may be 4.5 W from the mean.
	near "$(mean mean_w run CPU @idle)" 13.5 "0.3 + 4.5 * ($(mean mean_s run CPU @idle) - 2) / 2"
	near "$(mean mean_w run HDD @idle)" 4 0.02
	grep -q '^compress.* & ' table.tex
	has "$(cat methods.txt)" "(USB-201) at 10000 Hz"
	xmllint --noout power.svg
}

# bats test_tags=slow
@test "a board with a DAQ: the guide can be tried on the virtual board" {
	commands docs/guides/board.md | sed s/mcc/sim/ | obey
	[ "$(mean n run CPU compress)" = 10 ]
	grep -qi simulated table.tex
	resembles docs/guides/board.md
}

# bats test_tags=slow
@test "a computer: the guide gives the watts of the models of RAPL and NVML" {
	rapl_zone 0 package-0 10
	commands docs/guides/computer.md |
		obey env "LD_LIBRARY_PATH=$MODELS" "LD_PRELOAD=$MODELS/libsysfs_standin.so"

	for watts in $(mean mean_w levels package-0 @command); do
		near "$watts" 10 0.1
	done
	[ "$(grep -c '^| gzip -[16] .*| 10 |' energy.md)" = 2 ]
	grep -q 'gzip -6' comparison.md
	has "$(cat methods.txt)" "read from rapl"
	xmllint --noout ranking.svg
	has "$(leap profile shares --by process --format tsv | cells name)" sha512sum
	near "$(mean mean_j gpu total @command)" "150 * $(mean mean_s gpu total @command)" \
		"$(mean err_j gpu total @command)"
}

# bats test_tags=slow
@test "a computer: the guide can be tried on the virtual board" {
	commands docs/guides/computer.md | sed -E 's/-d (rapl|nvml)/-d sim/' | obey
	grep -qi simulated energy.md
	grep -qi simulated comparison.md
	resembles docs/guides/computer.md
}

# lasts AMPS PERCENT: 220 mAh at that current, and the gate has passed.
lasts() {
	near "$(cells life_days <life.tsv) / (0.22 / ($1) / 24)" 1 "$2 / 100"
	grep -q '^| event ' table.md
	xmllint --noout beacon.svg
}

# The kit's samples count only if they arrive on time.
# bats test_tags=slow,alone
@test "a battery device: the guide gives the life of the PPK2 model's target" {
	commands docs/guides/battery.md "$FILE" "$NOTHING" |
		obey "$MODELS/ppk2_model" --floor 1.5e-6 --burst 300e-6 --
	lasts "0.8 * 1.5e-6 + 0.2 * 300e-6" 1
}

# beacon SLEEP_UA: a made-up beacon.ppk2, with 3 ms of 3 mA ten times a second.
beacon() {
	python3 -c 'import array, sys
period = [float(sys.argv[1]) * 1e-6] * 10000
period[5000:5300] = [3e-3] * 300
sys.stdout.buffer.write(array.array("f", period * 12).tobytes())' "$1" |
		"$ROOT/tests/models/make_ppk2.py" beacon.ppk2
}

@test "a battery device: the guide works from a file, and its gate fails when sleep draws more" {
	beacon 2
	follow docs/guides/battery.md "$LIVE" "$NOTHING"
	lasts "0.97 * 2e-6 + 0.03 * 3e-3" 0.01
	rm -r beacon
	beacon 4
	run -1 follow docs/guides/battery.md "$LIVE" "$NOTHING"
	has "$output" exceeded
}

@test "a battery device: the guide works with nothing at hand" {
	follow docs/guides/battery.md "$LIVE" "$FILE"
	lasts "0.997 * 2e-6 + 0.003 * 3e-3" 0.01
	printed docs/guides/battery.md
}

@test "a file from another tool: the guide gives the log's joules" {
	follow docs/guides/file.md
	printed docs/guides/file.md
	# Two seconds at means of 20 W and 15 W.
	near "$(mean mean_j run device old)" 40 1e-6
	near "$(mean mean_j run device new)" 30 1e-6
	grep -q '^new & 5 & 30.00 ' table.tex
	has "$(cat methods.txt)" meter.csv
	xmllint --noout power.svg
}
