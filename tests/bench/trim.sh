# shellcheck shell=bash
# The hour with its 1,000 calipers, trimmed to 10 Hz.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
# shellcheck source=tests/bench/hour.bash
. "$(dirname "$0")/hour.bash"

bytes() {
	du -cb "$@" | awk 'END { print $1 }'
}

energies() {
	leap report "$1" --format tsv 2>/dev/null | cut -f 12 | tail -n +2
}

capture 3600 hour
capture 360 tenth
calipers 1000 3600 >hour/Energy_Caliper_Control_File
calipers 100 360 >tenth/Energy_Caliper_Control_File

leap trim hour -o small --rate 10 >/dev/null
figure "the hour at 10 Hz, of its capture's size" % 2 \
	"$(awk "BEGIN { print 100 * $(bytes small) / $(bytes hour/capture.leap) }")"
figure "the most that a caliper's energy changes" share 1e-6 "$(
	paste <(energies hour) <(energies small) | awk '
		{ off = $2 / $1 - 1; off *= off; if (off > most) most = off }
		END { print NR == 5005 ? sqrt(most) : 1 }'
)"

export PREPARE='rm -rf small'
medians_s 5 'leap trim hour -o small --rate 10' 'cat hour/capture.leap >/dev/null' \
	'leap trim tenth -o small --rate 10' >medians
read -r hour_s cat_s tenth_s < <(paste -s medians)
versus 'trim the hour to 10 Hz' 'cat' s - "$hour_s" "$cat_s"
versus 'the same' 'a tenth of it' s 12 "$hour_s" "$tenth_s"
figure 'its peak memory' MiB 48 "$(peak_mib 'leap trim hour -o small --rate 10')"
