#!/bin/sh
# A whole study: gzip, xz and zstd, at several levels and thread counts, with
# the compression ratio of each.
#   workloads/compression-study.sh [--small] [OPTION OF LEAP BENCH]...
# Then, for the table and the figure:
#   leap report RUN --summary --format latex
#   leap plot RUN --x ratio --y energy --pareto -o pareto.svg
# shellcheck disable=SC2016 # the shells that leap starts expand these
set -eu

bytes=8000000 levels=1,3,6,9 threads=2,4
if [ "${1-}" = --small ]; then
	bytes=200000 levels=1,6 threads=2
	shift
fi

# The hooks make and remove the files. So `leap bench --resume` and --remote
# work without this script, in a folder below their current one.
STUDY_FOLDER=$(mktemp -d)
export STUDY_FOLDER
trap 'rm -rf "$STUDY_FOLDER"' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM
folder='"${STUDY_FOLDER:-compression-study.tmp}"'

# Words of which a few are common and most are rare, the same each time.
make_text='BEGIN {
	for (x = 1; made < bytes; made += length(word) + 1) {
		x = x * 16807 % 2147483647
		word = ""
		for (n = int(20000 ^ (x / 2147483647)) * 7919; n; n = int(n / 26))
			word = word sprintf("%c", 97 + n % 26)
		printf "%s%s", word, x % 12 ? " " : "\n"
	}
}'

# Threads share out blocks, and the usual ones would hold all of so small a file.
leap bench --scan tool=gzip,xz,zstd --scan "level=$levels" --scan "threads=1,$threads" \
	--exclude "tool=gzip,threads=$threads" --name '{tool} -{level} T{threads}' --warmup 1 \
	--setup "for tool in gzip xz zstd; do \$tool --version >/dev/null || exit; done
		mkdir -p $folder && awk -v bytes=$bytes '$make_text' >$folder/data" \
	--cleanup "rm -f $folder/data $folder/out && rmdir $folder" \
	--metric "ratio=echo \$(wc -c <$folder/data) \$(wc -c <$folder/out) |
		LC_ALL=C awk '{ print \$1 / \$2 }'" \
	"$@" -- "case {tool} in
		gzip) gzip -{level} ;;
		xz) xz -{level} -T{threads} --block-size=2MiB ;;
		zstd) zstd -{level} -T{threads} -B2MiB ;;
	esac <$folder/data >$folder/out"
