# shellcheck shell=bash
# The worst error of sync by wire, on made-up captures whose true map is known.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

# worst_us CASE SKIP: of a row of sync_accuracy, with the 200 seeds after SKIP.
# It fails unless every error is inside its bound.
worst_us() {
	"$LEAP_BUILD/tests/tools/sync_accuracy" 200 "$1" "$2" |
		awk -F '|' -v name=" $1 " '
			$2 == name && $5 == 100 && $7 == 0 { print $3 + 0; found = 1 }
			END { exit !found }'
}

sine='±1 ppm wander, 20 s sine'
minute=$(worst_us "$sine, 17 edges a second" 0)
others=$(worst_us "$sine, 17 edges a second" 1000)
denser=$(worst_us "$sine" 0)
day=$(worst_us 'the same for a day' 0)
figure 'worst placement, 1 ppm sine, 200 minutes' us 5 "$minute"
figure '  the same with 200 other seeds' us 5 "$others"
figure '  the same with 20 edges a second' us 5 "$denser"
versus 'worst placement over a day' 'over 200 single minutes' us 1 "$day" "$minute"
