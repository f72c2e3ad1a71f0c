# shellcheck shell=bash
# The report after a day, and peak memory. Its 16 GB are made on disk, in $TMPDIR or /var/tmp.
# DAY may give the absolute path of such a run instead, which is only read.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
# shellcheck source=tests/bench/hour.bash
. "$(dirname "$0")/hour.bash"

disk=$(mktemp -d -p "${TMPDIR:-/var/tmp}" leap-day.XXXXXX)
trap 'rm -rf "$disk"' EXIT
cd "$disk" || exit
if [ -n "${DAY:-}" ]; then
	mkdir day
	ln -s "$DAY/capture.leap" day
	cp "$DAY/run.json" day
elif [ "$(df --output=avail -B GB . | tr -dc 0-9)" -gt 17 ]; then
	# An unpaced capture is followed like a live one.
	figure "end of a day's capture to its report" s 0.5 "$("$LEAP_BUILD/tests/bench/after_capture" day/capture.leap \
		leap acquire -d sim,rails=4,unpaced,seed=1 --duration 86400 -o day 2>/dev/null)"
else
	echo "a day: left out, as ${disk%/*} has no room for 16 GB; set TMPDIR to a larger disk"
	exit
fi
calipers 1000 86400 >thousand

figure "sync, and report 1,000 calipers over a day" MiB 48 \
	"$(peak_mib 'rm -f day/sync.json; leap sync day && leap report day -e thousand --format tsv')"
for reader in "${READERS[@]}"; do
	figure "  $reader" MiB 48 "$(peak_mib "leap $reader day")"
done
