#!/usr/bin/env bats
# leap compare, with R as the oracle.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load import

CONTROL=Energy_Caliper_Control_File

# Two real runs, a and b: 100 s of a steady 2 W on X and a ramp on Y.
setup() {
	cd "$BATS_TEST_TMPDIR" || return
	awk 'BEGIN { print "x,y"; for (i = 0; i <= 20000; i++) printf "2,%.5f\n", 1 + i / 20000 }' >watts.csv
	echo '{"rails": [{"name": "X", "power": {"channel": 0}},
		{"name": "Y", "power": {"channel": 1}}]}' >board.json
	import_table watts.csv -b board.json -r 200 -o a 2>/dev/null >&2
	cp -r a b
}

# calipers TAG COMMAND START_S SECONDS...: one an iteration, a second apart.
calipers() {
	echo "${@:4}" | awk -v tag="$1" -v command="${2:+, command=$2}" -v at="$3" '{
		for (i = 1; i <= NF; i++)
			printf ", %s, %ds, %.6fs, iteration=%d%s\n", tag, at + i, at + i + $i, i, command }'
}

# noisy TAG COMMAND START_S SEED N MEAN_S: within 10 % of the mean.
noisy() {
	calipers "$1" "$2" "$3" "$(awk -v x="$4" -v n="$5" -v mean="$6" 'BEGIN {
		for (i = -2; i < n; i++) {
			x = x * 16807 % 2147483647
			if (i >= 0) printf "%f ", mean * (0.9 + 0.2 * x / 2147483647) } }')"
}

# Redoes each row of result.tsv from the calipers in a.tsv and b.tsv.
agrees_with_r() {
	Rscript - "$1" <<-'END'
		paired <- as.logical(commandArgs(TRUE))
		result <- read.delim("result.tsv")
		side <- function(file, tag, rail, command) {
			x <- read.delim(file)
			x <- x[x$tag == tag & x$rail == rail & x$command %in% command &
			       !grepl("failed|warmup", x$flags), ]
			tapply(x$energy_j, x$iteration, sum)
		}
		same <- function(x, y) stopifnot(is.na(x) == is.na(y),
			abs(x - y) <= 1e-6 * pmax(1, abs(y)) | is.na(y))
		p <- sapply(seq_len(nrow(result)), function(i) with(result[i, ], {
			tags <- rep(strsplit(tag, ",")[[1]], 2)
			a <- side("a.tsv", tags[1], rail, command_a)
			b <- side("b.tsv", tags[2], rail, command_b)
			if (paired) {
				both <- intersect(names(a), names(b))
				a <- a[both]
				b <- b[both]
			}
			same(c(n_a, n_b, mean_a_j, mean_b_j, ratio),
			     c(length(a), length(b), mean(a), mean(b), mean(b) / mean(a)))
			test <- tryCatch(t.test(b, a, paired = paired), error = function(e)
				list(statistic = NA, parameter = NA, p.value = NA))
			if (is.na(test$statistic)) test$parameter <- NA
			same(c(t, df, p_value), c(test$statistic, test$parameter, test$p.value))
			limit <- qt(0.975, test$parameter)
			if (!is.na(limit) && mean(a) > limit * sd(a) / sqrt(length(a))) {
				excess <- function(r, sign)
					t.test(b, r * a, paired = paired)$statistic - sign * limit
				end <- function(sign) uniroot(excess, sort(ratio - sign * c(0, 1e3)),
					sign = sign, tol = 1e-12)$root
				same(c(ratio_low, ratio_high), c(end(1), end(-1)))
			} else {
				same(c(ratio_low, ratio_high), NA)
			}
			test$p.value
		}))
		same(result$p_holm, p.adjust(p, "holm"))
		holm <- ave(p, result$rail, FUN = function(own) p.adjust(own, "holm"))
		same(result$p_rail, holm)
		stopifnot(result$verdict == ifelse(is.na(holm) | holm >= 0.05, "undecided",
			ifelse(result$ratio < 1, "less", "more")))
		cat("agreed on", nrow(result), "rows\n")
	END
}

# bats test_tags=r
@test "two runs agree with R's Welch and Holm, n = 1, n = 2 and zero variance included" {
	{
		noisy same '' 0 1 10 0.5
		noisy more '' 10 2 12 0.4
		noisy two '' 30 3 2 0.5
		noisy one '' 35 4 1 0.5
		calipers wide '' 40 0.1 0.9
		calipers half '' 50 0.5 0.5 0.5
		calipers flat '' 60 0.5 0.5 0.5
		calipers @idle '' 70 0.5 0.5
	} >a/$CONTROL
	{
		calipers @idle '' 70 0.5 0.5
		noisy more '' 10 6 7 0.6
		noisy same '' 0 5 10 0.5
		noisy two '' 30 7 2 0.3
		noisy one '' 35 8 3 0.5
		calipers wide '' 40 0.4 0.5
		noisy half '' 50 9 4 0.3
		calipers flat '' 60 0.25 0.25 0.25
	} >b/$CONTROL
	leap report a --format tsv >a.tsv
	leap report b --format tsv >b.tsv
	leap compare a b --format tsv >result.tsv
	[ "$(head -1 result.tsv | tr '\t' ' ')" = "source tag rail n_a n_b mean_a_j mean_b_j ratio \
ratio_low ratio_high t df p_value p_holm verdict flags command_a command_b \
p_rail p_widened err_a_j err_b_j reason advice \
of value_a value_b value_err_a value_err_b work_a work_b" ]
	[ "$(cells tag rail=X <result.tsv | xargs)" = "same more two one wide half flat" ]
	has "$(agrees_with_r FALSE)" "agreed on 21 rows"
	run -0 --separate-stderr leap compare a b
	has "$output" 'more energy than "a" for "more" in total (95 % interval: '
	has "$output" 'for "one" in total: one value says nothing of the noise'
	has "$stderr" "any shift between them"
}

# bats test_tags=r
@test "a bench run agrees with R's paired test, and a failed run costs its pair (fault 31)" {
	{
		noisy @command big 0 1 5 0.8 | sed '3s/$/, flags=failed/'
		noisy @command base 10 2 5 0.5
		noisy @command small 20 3 5 0.2
		for command in big:1 base:2 small:3; do
			noisy two "${command%:*}" 30 "${command#*:}" 2 0.5
			calipers flat "${command%:*}" 40 0.5 0.5 0.5
		done
		echo ', @command, 50s, 55s, command=base, flags=warmup'
	} >a/$CONTROL
	echo '{"commands": ["base", "small", "big"]}' >a/run.json
	leap report a --format tsv | tee b.tsv >a.tsv
	leap compare a --format tsv >result.tsv
	[ "$(cells command_a <result.tsv | uniq)" = base ]
	[ "$(cells n_a tag=@command rail=X <result.tsv | xargs)" = "5 4" ]
	[ "$(cells verdict tag=@command rail=X <result.tsv | xargs)" = "less more" ]
	has "$(agrees_with_r TRUE)" "agreed on 18 rows"
	run -0 --separate-stderr leap compare a
	has "$output" '(1 left out: failed)'
	has "$output" '(1 without a partner)'
	[[ $stderr != *"two captures"* ]]
}

# bats test_tags=r
@test "--tags compares two tags, and the verdict is a sentence" {
	{
		calipers slow '' 0 0.79 0.8 0.81
		calipers fast '' 0 0.59 0.6 0.61
	} >a/$CONTROL
	leap report a --format tsv | tee b.tsv >a.tsv
	leap compare a --tags slow,fast --format tsv >result.tsv
	has "$(agrees_with_r FALSE)" "agreed on 3 rows"
	# R's ends of the interval are 0.7196 and 0.7809.
	[ "$(leap compare a --tags slow,fast | tail -1)" = '"fast" uses 25.0 % less energy than "slow" in total (95 % interval: 28.0 % less to 21.9 % less).' ]
	leap compare a --tags slow,fast --format json | python3 -c '
import json, sys
row = json.load(sys.stdin)[0]
assert (row["tag"], row["verdict"], row["command_a"]) == ("slow,fast", "less", None)'
	run -2 leap compare a --tags slow,fats
	has "$output" 'did you mean "fast"?'
}

@test "a command that always failed gets no verdict, and the flags say why" {
	{
		noisy @command good 0 1 3 0.5
		noisy @command $'ba\033d' 10 2 3 0.1 | sed 's/$/, flags=failed/'
	} >a/$CONTROL
	leap compare a --format tsv >result.tsv
	[ "$(cells verdict rail=X flags=failed <result.tsv)" = undecided ]
	[[ $(leap compare a) != *$'\033'* ]]
}

@test "it lists what differs between the machines and boards, and what only one run has" {
	rm -r b
	sed -i 's/"Y"/"Z"/; s/"channel": 0/&, "gain": 2/' board.json
	import_table watts.csv -b board.json -r 400 -o b
	noisy both '' 0 1 3 0.5 | tee b/$CONTROL >a/$CONTROL
	noisy lone '' 10 1 3 0.5 >>b/$CONTROL
	echo '{"machine": {"hostname": "h", "turbo": true, "counter_hz": 1, "temperatures": [40],
		"cpu_info": {"CPU MHz": 800, "CPU max MHz": 3000}, "gpu_name": null}}' >a/run.json
	echo '{"machine": {"hostname": "h", "turbo": null, "counter_hz": 2, "temperatures": [50],
		"cpu_info": {"CPU MHz": 900, "CPU max MHz": 4000}, "OS": "Debian"}}' >b/run.json
	run -0 --separate-stderr leap compare a b --format tsv
	[ "$(sed -n 's/.*machines differ: //p' <<<"$stderr")" = 'turbo is true for a, unknown for b
cpu_info.CPU max MHz is 3000 for a, 4000 for b
OS is absent for a, "Debian" for b' ]
	has "$stderr" 'rails.X.power.gain is absent for a, 2 for b'
	has "$stderr" 'rate_hz is 200 for a, 400 for b'
	has "$stderr" 'b: "lone" is not compared'
	has "$stderr" 'a: the rail "Y" is not compared'
	has "$stderr" 'the totals are not compared'
	[ "$(cells rail <<<"$output")" = X ]
}

@test "an iteration's sum is never set against single calipers" {
	{
		noisy part '' 0 1 3 0.5
		noisy part '' 10 2 3 0.5
	} >a/$CONTROL
	sed 's/, iteration=.*//' a/$CONTROL >b/$CONTROL
	run -2 leap compare a b
	has "$output" "make both with --runs"
}

@test "a tag that some iterations lack is warned of, but not one whose run failed" {
	{
		calipers @command old 0 0.9 0.9 0.9 0.9
		calipers @command new 10 0.9 0.9 0.9 0.9 | sed '4s/$/, flags=failed/'
		calipers gc old 0 0.5 0.51
		calipers gc new 10 0.4 0.42 0.41
	} >a/$CONTROL
	run -0 --separate-stderr leap compare a --format tsv
	has "$stderr" 'old: "gc" counts in only 2 of 4 iterations'
	[[ $stderr != *'new: "gc"'* ]]
}

@test "the verdict never has a saving of more than everything" {
	{
		calipers steady '' 0 0.3 0.31 0.29
		calipers wild '' 0 0.1 0.9 0.2
	} >a/$CONTROL
	holds "$(leap compare a --tags steady,wild --format tsv | cells ratio_low rail=total) < 0"
	has "$(leap compare a --tags steady,wild)" "(95 % interval: 100 % less to "
}

@test "simulated runs are labelled, and refused against real ones" {
	leap acquire -d sim,unpaced,rails=1,watts=2,seed=1 --duration 5 -o sim
	noisy x '' 0 1 3 0.5 | tee a/$CONTROL >sim/$CONTROL
	run -2 --separate-stderr leap compare a sim
	[ -z "$output" ]
	has "$stderr" "sim: is simulated and a is not"
	has "$(leap compare sim sim | tail -1)" "(simulated)."
	[ "$(leap compare sim sim --format tsv | cells source)" = simulated ]
}

@test "unusable arguments are exit 2, with a remedy" {
	run -2 leap compare a
	has "$output" "a second run, or --tags A,B"
	run -2 leap compare a b
	has "$output" "no tag and rail to compare"
	for words in '' 'a b a' 'a missing' 'a b --tags x,y' 'a --tags x' 'a --tags x,x' \
		'a --tags x,y' 'a --format csv'; do
		# shellcheck disable=SC2086 # several arguments
		run -2 leap compare $words
	done
}
