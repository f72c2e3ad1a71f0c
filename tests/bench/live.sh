# shellcheck shell=bash
# From the end of a live capture to its report, beside a report from scratch.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

# after RUN SECONDS: the seconds from closing the capture to leap's exit.
after() {
	"$LEAP_BUILD/tests/bench/after_capture" "$1/capture.leap" \
		leap acquire -d sim,rails=4 --duration "$2" -o "$1" 2>/dev/null
}

# A day magnifies the difference 160 times, so each length is the median of
# seven captures. They overlap, and end a few seconds apart.
for i in 1 2 3 4 5 6 7; do
	after "ten-$i" 600 >>ten &
	after "one-$i" 60 >>one &
	sleep 5
done
wait
one_s=$(median one 1) ten_s=$(median ten 1)
scratch_s=$(PREPARE='rm -f ten-1/sync.json' medians_s 7 'leap report ten-1')
versus "end of a live capture to report, 10 minutes" "a report from scratch" s - "$ten_s" "$scratch_s"
versus "  the same" "that for 1 minute" s - "$ten_s" "$one_s"
figure "  extrapolated to a day" s 0.5 "$(awk "BEGIN { print $one_s + ($ten_s - $one_s) * 1439 / 9 }")"
