# shellcheck shell=bash
# From the end of a live capture to its report, beside a report from scratch.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

# after RUN SECONDS [DEVICE_OPTIONS]: the seconds from closing the capture to leap's exit.
after() {
	"$LEAP_BUILD/tests/bench/after_capture" "$1/capture.leap" \
		leap acquire -d "sim,rails=4${3:-}" --duration "$2" -o "$1" 2>/dev/null
}

median() {
	sort -g "$1" | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

# A day magnifies the difference 160 times, so each length is the median of
# seven captures. They overlap, and end a few seconds apart.
for i in 1 2 3 4 5 6 7; do
	after "ten-$i" 600 >>ten &
	after "one-$i" 60 >>one &
	sleep 5
done
wait
one_s=$(median one) ten_s=$(median ten)
scratch_s=$(PREPARE='rm -f ten-1/sync.json' medians_s 7 'leap report ten-1')
versus "end of a live capture to report, 10 minutes" "a report from scratch" s - "$ten_s" "$scratch_s"
versus "  the same" "that for 1 minute" s - "$ten_s" "$one_s"
figure "  extrapolated to a day" s 0.5 "$(awk "BEGIN { print $one_s + ($ten_s - $one_s) * 1439 / 9 }")"
rm -r one-? ten-?

# An unpaced device is followed in the same way, and gives a firmer slope.
short_s=$(after short 1800 ,unpaced) long_s=$(after long 10800 ,unpaced)
figure "  the same from 0.5 and 3 hours, unpaced" s 0.5 "$(awk "BEGIN { print $short_s + ($long_s - $short_s) * 23.5 / 2.5 }")"
