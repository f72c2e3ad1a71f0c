# shellcheck shell=bash
# Reports of a million and of ten million calipers over an hour.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
# shellcheck source=tests/bench/hour.bash
. "$(dirname "$0")/hour.bash"

# table CALIPERS FILE: from the capture alone to the table.
table() {
	echo "rm -f hour/sync.json; leap sync hour && leap report hour -e $1 --format tsv >$2"
}

summary() {
	echo "leap report hour -e $1 --summary --format tsv >/dev/null"
}

capture 3600 hour
calipers 1000 3600 >thousand
calipers 1000000 3600 >million

# Writing the table is taken to be no more than a copy of the finished one.
sh -c "$(table million table)" >/dev/null
PREPARE='rm -f written'
medians_s 3 "$(table million written)" 'dd if=table of=written bs=64k' "$(table thousand /dev/null)" >medians
read -r million_s write_s thousand_s < <(paste -s medians)
versus "a million calipers, to a file" "15 times 1,000, and dd of the table" s 1 "$million_s" \
	"$(awk "BEGIN { print 15 * $thousand_s + $write_s }")"
figure "  its peak memory" MiB 256 "$(peak_mib "$(table million /dev/null)")"
rm -f table written

calipers 10000000 3600 >ten-million
medians_s 1 "$(summary ten-million)" "$(summary million)" >medians
read -r ten_million_s million_s < <(paste -s medians)
versus "the summary of ten million calipers" "that of a million" s 12 "$ten_million_s" "$million_s"
figure "  its peak memory" MiB 256 "$(peak_mib "$(summary ten-million)")"
figure "  that for a million" MiB - "$(peak_mib "$(summary million)")"
shuffled <million >unordered
figure "  that for a million in no order" MiB - "$(peak_mib "$(summary unordered)")"
