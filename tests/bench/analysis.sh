# shellcheck shell=bash
# sync, report, find, plot and export over an hour, beside cat and numpy.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
# shellcheck source=tests/bench/hour.bash
. "$(dirname "$0")/hour.bash"

# job RUN CALIPERS [TABLE]: from the capture alone to the table.
job() {
	echo "rm -f $1/sync.json; leap sync $1 && leap report $1 -e $2 --format tsv >${3:-/dev/null}"
}

capture 3600 hour
capture 360 tenth
calipers 1000 3600 >thousand
calipers 100 360 >hundred

# The same sums over a raw memory map of as many bytes, with no sync or checks.
cat >peer.py <<'END'
import numpy as np
codes = np.memmap("hour/capture.leap", np.uint16, "r", shape=(36_000_000, 9))
for line in open("thousand"):
    start, end = (int(float(cell.strip(" s\n")) * 1e4) for cell in line.split(",")[2:])
    values = codes[start:end, :8].astype(float) - 32768
    print((values[:, 0::2] * values[:, 1::2]).sum(axis=0) / 1e4)
END

medians_s 9 "$(job hour thousand)" 'cat hour/capture.leap >/dev/null' "$(job tenth hundred)" \
	'/usr/bin/python3 peer.py' 'leap plot hour -e thousand' >medians
read -r thousand_s cat_s tenth_s numpy_s plot_s < <(paste -s medians)
versus "sync, and report 1,000 calipers over an hour" "cat of the capture" s 1.5 "$thousand_s" "$cat_s"
versus "  the same" "numpy, with no sync" s - "$thousand_s" "$numpy_s"
versus "  the same" "a tenth of the hour and calipers" s 12 "$thousand_s" "$tenth_s"
figure "  its peak memory" MiB 48 "$(peak_mib "$(job hour thousand)")"
figure "  that for a tenth" MiB - "$(peak_mib "$(job tenth hundred)")"

versus "plot the hour" "cat of the capture" s - "$plot_s" "$cat_s"
figure "  its time" s 2 "$plot_s"
figure "  its size" MB 5 "$(($(stat -c %s hour/plot.html) / 1000))e-3"

for reader in "${READERS[@]}"; do
	medians_s 3 "leap $reader hour" "leap $reader tenth" >medians
	read -r hour_s tenth_s < <(paste -s medians)
	versus "$reader" "a tenth of the hour" s 12 "$hour_s" "$tenth_s"
	figure "  its peak memory" MiB 48 "$(peak_mib "leap $reader hour")"
done
