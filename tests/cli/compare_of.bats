#!/usr/bin/env bats
# leap compare --of, --rail, --reference and --pool, and joules for each unit of
# work in the summary and in budgets. The studies are made up.
# bats file_tags=slow
# shellcheck disable=SC2154 # bats sets $stderr

load common
load import

CONTROL=Energy_Caliper_Control_File
KINDS='energy net time power per-work net-per-work'

# study RUN [OPTION]...: "new" fails in its second round, and "nap" is idle.
study() {
	"$ROOT/tests/models/made_up_study.py" "$@" --commands '[
		{"name": "old", "seconds": 0.2, "watts": 4, "work": 100},
		{"name": "new", "seconds": 0.16, "watts": 6, "work": 150, "fails": [2]},
		{"name": "nap", "seconds": 0.1, "watts": 0, "work": 100}]' >/dev/null
}

# trace RUN [BOARD]: 1 s idle at 2 W, then 8 s in which X is near $WATTS (6).
trace() {
	awk -v watts="${WATTS:-6}" 'BEGIN { x = 1; print "x,y"; for (i = 0; i <= 9000; i++) {
		x = x * 16807 % 2147483647
		printf "%.4f,1\n", (i < 1000 ? 2 : watts + 0.1 * sin(i / 97)) + 0.1 * x / 2147483647 - 0.05 } }' >watts.csv
	echo "{\"name\": \"${2:-one}\", \"rails\": [
		{\"name\": \"X\", \"power\": {\"channel\": 0}, \"tolerance_pct\": ${TOLERANCE:-0}},
		{\"name\": \"Y\", \"power\": {\"channel\": 1}}]}" >board.json
	import_table watts.csv -b board.json -r 1000 -o "$1" 2>/dev/null >&2
	echo ', @idle, 0.1s, 0.9s' >"$1/$CONTROL"
}

# batches TAG START_S SECONDS_EACH WORK...: one caliper for each batch.
batches() {
	echo "${@:4}" | awk -v tag="$1" -v at="$2" -v each="$3" '{ for (i = 1; i <= NF; i++) {
		printf ", %s, %.9fs, %.9fs, work=%d\n", tag, at, at + $i * each, $i
		at += $i * each + 0.002 } }'
}

# As under Google Benchmark, each grows its batch until it fills the same time.
grown() {
	trace run
	batches slow 1.1 3.6e-6 1 10 100 1000 10000 100000 194444 >>run/$CONTROL
	batches fast 4.1 1e-6 1 10 100 1000 10000 100000 1000000 >>run/$CONTROL
}

# check STATUS ENTRY [OPTION]...: checks ./run against a budget of one entry.
check() {
	echo "{\"budgets\": [{$2}]}" >budget.json
	run "-$1" --separate-stderr leap check run --budget budget.json "${@:3}"
}

# agrees_with_r PAIRED ONE_RUN: redoes each row of result.tsv from a.tsv and
# b.tsv, with the manual's own functions, and with t.test where that applies.
agrees_with_r() {
	# shellcheck disable=SC2016 # Markdown's backticks
	sed -n '/^```r$/,/^```$/{/^```/!p}' "$ROOT/docs/compare.md" >manual.R
	Rscript - "$@" <<-'END'
		source("manual.R")
		paired <- as.logical(commandArgs(TRUE)[1])
		one_run <- as.logical(commandArgs(TRUE)[2])
		result <- read.delim("result.tsv")
		tables <- lapply(c("a.tsv", "b.tsv"), read.delim)
		rows <- function(x, tag, rail, command)
			x[x$tag == tag & x$rail == rail & x$command %in% command & !grepl("failed", x$flags), ]
		same <- function(x, y) stopifnot(length(x) == length(y), abs(x - y) <= 1e-6 * pmax(1, abs(y)))
		plain <- 0
		for (i in seq_len(nrow(result))) with(result[i, ], {
			tags <- rep(strsplit(tag, ",")[[1]], 2)
			x <- rows(tables[[1]], tags[1], rail, command_a)
			y <- rows(tables[[2]], tags[2], rail, command_b)
			if (paired) {
				x <- x[x$iteration %in% y$iteration, ]
				y <- y[y$iteration %in% x$iteration, ]
			}
			a <- side(x, of)
			b <- side(y, of)
			same(c(mean_a_j, mean_b_j), c(mean(x$energy_j), mean(y$energy_j)))
			same(c(value_a / mean(a$z), ratio), c(1, mean(b$z) / mean(a$z)))
			same(c(ratio_low, ratio_high), ratio_interval(a, b, paired, one_run))
			same(p_widened, p_of_ratio(1, a, b, paired, one_run))
			own <- function(x) with(x, switch(of, energy = energy_j, net = net_j, time = duration_s,
				power = mean_w, "per-work" = energy_j / work, "net-per-work" = net_j / work))
			if (a$df == nrow(x) - 1 && b$df == nrow(y) - 1) {
				test <- t.test(own(y), own(x), paired = paired)
				same(c(t, df, p_value), c(test$statistic, test$parameter, test$p.value))
				plain <<- plain + 1
			}
		})
		cat("agreed on", nrow(result), "rows,", plain, "with t.test\n")
	END
}

# compare_each KINDS ARGUMENT...: writes the rows of each kind to result.tsv.
compare_each() {
	local of
	for of in $1; do
		leap compare "${@:2}" --of "$of" --format tsv 2>/dev/null
	done | awk 'NR == 1 || !/^source/' >result.tsv
}

# bats test_tags=r
@test "each kind agrees with R: in a bench, between two runs, and pooled" {
	study one --runs 4
	study two --runs 3 --seed 2 --gain 1.1 --idle-w 3
	sed -i '/command="nap"/d' {one,two}/$CONTROL
	leap report one --format tsv | tee a.tsv >b.tsv
	compare_each "$KINDS" one
	has "$(agrees_with_r TRUE TRUE)" "agreed on 10 rows, 10 with t.test"
	leap report two --format tsv >b.tsv
	compare_each "$KINDS" one two
	awk '/\told\told\t/ || NR == 1' result.tsv >old.tsv && mv old.tsv result.tsv
	has "$(agrees_with_r FALSE FALSE)" "agreed on 10 rows, 10 with t.test"
	leap report one two --pool --format tsv | tee a.tsv >b.tsv
	compare_each "$KINDS" one two --pool
	[ "$(cells n_a <result.tsv | uniq)" = 5 ]
	has "$(agrees_with_r TRUE TRUE)" "agreed on 10 rows, 10 with t.test"
}

# bats test_tags=r
@test "batches that differ a thousandfold agree with R, in the summary too" {
	grown
	leap report run --format tsv | tee a.tsv >b.tsv
	compare_each 'per-work net-per-work' run --tags slow,fast --rail X
	has "$(agrees_with_r FALSE TRUE)" "agreed on 2 rows, 0 with t.test"
	leap report run --summary --format tsv >summary.tsv
	Rscript - <<-'END'
		source("manual.R")
		row <- subset(read.delim("summary.tsv"), tag == "slow" & rail == "X")
		x <- subset(read.delim("a.tsv"), tag == "slow" & rail == "X")
		ends <- function(of) with(side(x, of), {
			stopifnot(df < 3)
			mean(z) + c(-1, 1) * sqrt(qt(0.975, df)^2 * var(z) / length(z) + qt(0.975, 9)^2 * sum(idle^2))
		})
		found <- with(row, c(per_work_ci_low_j, per_work_ci_high_j, net_per_work_ci_low_j,
			net_per_work_ci_high_j, j_per_work, net_j_per_work, per_work_err_j))
		wanted <- c(ends("per-work"), ends("net-per-work"),
			colSums(x[c("energy_j", "net_j", "energy_err_j")]) / sum(x$work))
		stopifnot(abs(found / wanted - 1) < 1e-6)
	END
}

@test "a 3.6-fold difference in batches that grow to fill a time is decided for each unit of work" {
	grown
	run -0 --separate-stderr leap compare run --tags slow,fast
	has "$output" 'Cannot tell whether "fast" uses more or less energy'
	has "$output" 'But "fast" does 3.64 times the work of "slow": compare them with --of per-work.'
	has "$stderr" '"fast" does 3.64 times the work of "slow"'
	run -0 --separate-stderr leap compare run --tags slow,fast --of per-work
	has "$output" '% less energy for each unit of work than "slow" in total'
	[[ $output$stderr != *"times the work"* ]]
	leap compare run --tags fast,slow --of per-work --rail X --format tsv >result.tsv
	[ "$(cells verdict <result.tsv)" = more ]
	holds "$(cells ratio_low <result.tsv) < 3.6 && 3.6 < $(cells ratio_high <result.tsv)"
	has "$(leap report run --summary)" "for each unit of work: 2.5"
	# Without their long batches, the short ones are all that there is.
	sed -i '/work=[0-9]\{5\}/d' run/$CONTROL
	[ "$(leap compare run --tags fast,slow --of per-work --rail X --format tsv | cells reason)" = short ]
}

@test "a large batch without a partner does not shrink the error of the pairs" {
	trace run
	for command in a:1.1 b:2.1; do
		batches job "${command#*:}" 1e-3 100 101 102 |
			awk -v name="${command%:*}" '{ print $0 ", iteration=" NR ", command=" name }'
	done >>run/$CONTROL
	compare_each 'per-work power' run --rail X
	cells value_err_a <result.tsv >alone
	echo ', job, 3s, 8s, work=5000, iteration=4, command=a' >>run/$CONTROL
	compare_each 'per-work power' run --rail X
	holds "$(head -1 alone) > 0"
	[ "$(cells value_err_a <result.tsv)" = "$(cat alone)" ]
}

# says KIND PCT PATTERN: the sentence about "new" has that percentage.
says() {
	near "$(leap compare run --of "$1" 2>/dev/null | sed -En "s/^\"new\" $3.*/\1/p" | head -1)" "$2" 2
}

@test "the sentence names the quantity, and any command can be the reference" {
	study run --noise 0.01
	says time 20 'takes (.*) % less time than "old" \(95'
	says power 33.3 'draws (.*) % more power than "old" on device'
	says net 20 'uses (.*) % more net energy than "old" on device'
	says net-per-work 20 'uses (.*) % less net energy for each unit of work'
	leap compare run --of time --reference new --format tsv >result.tsv
	[ "$(cells command_a <result.tsv | uniq) $(cells command_b <result.tsv | uniq | xargs)" = "new old nap" ]
	near "$(cells ratio tag=job command_b=old <result.tsv)" 1.25 0.03
	near "$(cells mean_a_j tag=job command_b=old <result.tsv)" 1.28 0.03
	run -2 leap compare run --reference nep
	has "$output" 'has no command "nep" to be the reference; did you mean'
	run -2 leap compare run run --reference new
	run -2 leap compare run --rail CPU
	has "$output" 'has no rail "CPU"; use one of: device'
}

@test "a bench compares with its reference, and refuses a wrong one before it runs" {
	run -125 leap bench -d sim -o run --reference 'touch c' 'touch a' 'touch b'
	has "$output" '--reference names no command "touch c"; did you mean'
	[ ! -e a ]
	run -0 leap bench -d sim -o run --runs 2 --reference 'touch b' 'touch a' 'touch b'
	has "$output" 'A is "touch b"'
	run -125 leap acquire -d sim --reference x -- true
}

@test "there is a verdict but no ratio against a net figure that may be zero" {
	study run
	leap compare run --of net --reference nap --format tsv >result.tsv
	[ "$(cells verdict <result.tsv | uniq) $(cells ratio <result.tsv | uniq)" = "more NA" ]
	has "$(leap compare run --of net --reference nap)" '"nap" is not clearly above idle'
}

@test "a missing baseline or missing work is named, with its remedy" {
	study run --runs 3
	study bare --runs 3
	sed -i '/@idle/d' bare/$CONTROL
	for runs in bare 'run bare' 'run bare --pool'; do
		# shellcheck disable=SC2086 # several arguments
		run -2 leap compare $runs --of net
		has "$output" "bare: has no idle baseline, which --of net needs; measure with --idle"
	done
	sed -i '0,/work=150/s/, work=150//' run/$CONTROL
	run -0 --separate-stderr leap compare run --of per-work --format tsv
	has "$stderr" 'new: "job" is not compared, since not all its calipers state their work'
	[ "$(cells command_b <<<"$output")" = nap ]
	sed -i 's/, work=.*//' run/$CONTROL
	run -2 leap compare run --of per-work
	has "$output" "no tag states its work on both sides"
	check 2 '"tag": "@command", "max_j_per_work": 1'
}

@test "a tolerance cancels in each kind, and neither it nor the sensor's speed bars a time" {
	TOLERANCE=20 trace a
	{
		batches job 1.1 1e-3 500 501 502 503
		batches blip 4.1 1e-6 500 501 502
	} >>a/$CONTROL
	WATTS=6.6 TOLERANCE=20 trace b
	WATTS=6.6 TOLERANCE=20 trace c other
	{
		batches job 1.1 1.01e-3 500 501 502 503
		batches blip 4.1 2e-6 500 501 502
	} | tee -a b/$CONTROL >>c/$CONTROL
	compare_each "$KINDS" a b --rail X
	[ "$(cells verdict tag=job <result.tsv | uniq)" = more ]
	compare_each "$KINDS" a c --rail X
	[ "$(cells reason tag=job <result.tsv | xargs)" = "sensors sensors NA sensors sensors sensors" ]
	[ "$(cells reason tag=blip <result.tsv | xargs)" = "short short NA short short short" ]
	[ "$(cells flags of=time <result.tsv | uniq)" = ok ]
	[ "$(leap compare a c --of time --format tsv | cells rail | xargs)" = "total total" ]
}

@test "a budget limits the joules for each unit of work, and their increase" {
	grown
	# X draws 6 W, which is 4 W above idle, for 1 us.
	check 0 '"tag": "fast", "rail": "X", "max_j_per_work": 8e-6'
	has "$output" "fast on X: energy per unit of work 6.0"
	has "$output" "limit 8 uJ"
	check 1 '"tag": "fast", "rail": "X", "max_j_per_work": 5e-6'
	check 0 '"tag": "fast", "rail": "X", "max_j_per_work": 5.5e-6, "net": true'
	check 2 '"tag": "@idle", "max_j_per_work": 1'
	has "$stderr" 'the tag "@idle" lacks the work that "max_j_per_work" needs'
	cp -r run old
	sed -i '/slow/d; s/fast/job/' old/$CONTROL
	sed -i '/fast/d; s/slow/job/' run/$CONTROL
	check 1 '"tag": "job", "max_j_per_work_increase_pct": 100' --baseline old
	check 0 '"tag": "job", "max_j_per_work_increase_pct": 500, "net": true' --baseline old
	check 3 '"tag": "job", "max_s_increase_pct": 5' --baseline old
	has "$stderr" '"job" now does 0.275 times the work that it did'
}

@test "the scatter between several baseline runs counts" {
	trace run
	for day in mon:0.98 tue:1.00 wed:1.02 run:1.04; do
		[ -d "${day%:*}" ] || cp -r run "${day%:*}"
		batches job 1.1 "${day#*:}e-3" 499 500 501 >"${day%:*}/$CONTROL"
	done
	check 1 '"tag": "job", "max_s_increase_pct": 2' --baseline tue
	check 3 '"tag": "job", "max_s_increase_pct": 2' --baseline={mon,tue,wed,tue}
	# The prediction interval is 1 +- 4.30265 * 0.02 * sqrt(1 + 1/3) = 1 +- 0.099366.
	has "$output" "against mon and 2 more"
	has "$output" "time increase 4 % (-5.4 to 15.47, n = 3)"
	has "$output" "give more baselines"
	check 0 '"tag": "job", "max_s_increase_pct": 16' --baseline={mon,tue,wed}
	: >wed/$CONTROL
	check 2 '"tag": "job", "max_s_increase_pct": 16' --baseline={mon,tue,wed}
	has "$stderr" 'wed has no tag "job"'
}
