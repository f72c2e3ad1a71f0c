# shellcheck shell=bash
# The captures and calipers that speed and cost are measured on.

# capture SECONDS RUN: 8 channels and sync at 10 kHz, simulated.
capture() {
	leap acquire -d sim,rails=4,unpaced,seed=1 --duration "$1" -o "$2" >/dev/null 2>&1
}

# The other commands that read a whole capture, each to be given a run.
# shellcheck disable=SC2034 # for the jobs
READERS=('find --events --threshold 250mA' 'plot -o plot.html' 'export --rate 1' 'export --format perfetto')

# calipers COUNT SECONDS: spread over that time, in ten tags, with uneven ends.
calipers() {
	awk -v count="$1" -v seconds="$2" 'BEGIN {
		each = 0.99 * seconds / count
		for (i = 0; i < count; i++)
			printf "step %d, tag%d, %.6fs, %.6fs\n", i, i % 10,
				each * (i + i * 7919 % 1000 / 5000), each * (i + 0.7 + i * 6007 % 1000 / 5000)
	}'
}

# shuffled: its input's lines, in an order that is the same each time.
shuffled() {
	awk '{ print NR * 7919 % 10007 "\t" $0 }' | sort -s -n -k 1,1 | cut -f 2-
}
