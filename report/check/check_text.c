#include "report/check/check_text.h"

#include <math.h>

#include "base/number.h"
#include "base/utf8.h"
#include "report/stats/rounding.h"
#include "report/tables/wrap.h"

#define VERDICT_WIDTH 10

static const struct {
	const char *name;
	const char *unit;
} quantities[] = {
	[LEAP_ENERGY] = { "energy", "J" },
	[LEAP_ENERGY_PER_WORK] = { "energy per unit of work", "J" },
	[LEAP_POWER] = { "power", "W" },
	[LEAP_CHARGE] = { "charge", "C" },
	[LEAP_CURRENT] = { "current", "A" },
	[LEAP_TIME] = { "time", "s" },
	[LEAP_PEAK_MEMORY] = { "peak memory", "MiB" },
	[LEAP_BYTES_WRITTEN] = { "bytes written", "MiB" },
};

const char *const leap_verdict_names[LEAP_VERDICT_COUNT] = {
	[LEAP_PASSED] = "passed",
	[LEAP_UNDECIDED] = "undecided",
	[LEAP_EXCEEDED] = "exceeded",
	[LEAP_UNUSABLE] = "unusable",
};

/*
 * Charges, currents and the energy of an operation span many decades, so they
 * take the limit's prefix.
 */
static struct leap_prefix prefix_of(const struct leap_limit *limit)
{
	bool wide =
		leap_is_of_current(limit->quantity) ||
		(limit->quantity == LEAP_ENERGY_PER_WORK && !limit->relative);
	double most = wide ? limit->most : 1;

	return leap_si_scale(&most, 0.9995, INFINITY);
}

static struct leap_phrase amount(const struct leap_limit *limit,
				 struct leap_numeral number, bool rounded)
{
	struct leap_prefix prefix = prefix_of(limit);

	return leap_phrase(
		"%s %s%s", number.text,
		(rounded ? leap_with_micro_sign(prefix) : prefix).symbol,
		limit->relative ? "%" : quantities[limit->quantity].unit);
}

struct leap_phrase leap_limit_amount(const struct leap_limit *limit,
				     bool rounded)
{
	return amount(limit,
		      leap_digits(limit->most / prefix_of(limit).factor, 9),
		      rounded);
}

static struct leap_rounded_range figures_of(const struct leap_finding *finding,
					    bool rounded)
{
	const struct leap_limit *limit = finding->limit;
	double factor = prefix_of(limit).factor;
	int digits = limit->relative ? 4 : 6;

	if (rounded)
		return leap_round_range(
			finding->value / factor, finding->low / factor,
			finding->high / factor, limit->most / factor);
	return (struct leap_rounded_range){
		leap_digits(finding->value / factor, digits),
		leap_digits(finding->low / factor, digits),
		leap_digits(finding->high / factor, digits)
	};
}

struct leap_phrase leap_finding_figures(const struct leap_finding *finding,
					bool rounded)
{
	struct leap_rounded_range figures = figures_of(finding, rounded);
	struct leap_phrase value =
		amount(finding->limit, figures.value, rounded);

	if (finding->verdict == LEAP_UNUSABLE)
		return (struct leap_phrase){ "" };
	if (!isfinite(finding->value))
		value = leap_phrase(isnan(finding->value) ? "unknown" :
							    "up from nothing");
	if (!(finding->low < finding->high))
		return leap_phrase("%s (n = %zu)", value.text, finding->n);
	return leap_phrase("%s (%s to %s, n = %zu%s)", value.text,
			   figures.low.text, figures.high.text, finding->n,
			   finding->correlated ? ", correlated" : "");
}

struct leap_phrase leap_finding_advice(const struct leap_finding *finding)
{
	bool relative = finding->limit->relative;

	if (finding->verdict != LEAP_UNDECIDED)
		return (struct leap_phrase){ "" };
	if (finding->cut)
		return leap_phrase(
			"a caliper that the recording cuts is left out, but "
			"takes the mean over the limit: see `leap plot`, and "
			"record for longer");
	if (finding->reason)
		return leap_phrase("%s", leap_reasons[finding->reason].advice);
	if (relative && finding->n < 2)
		return leap_phrase("one run hides the noise: it needs at least "
				   "2 runs of each, and %.0f are better",
				   finding->runs_needed);
	if (!isnan(finding->runs_needed))
		return leap_phrase(
			"too noisy to tell: it needs about %.0f runs%s",
			finding->runs_needed, relative ? " of each" : "");
	if (isnan(finding->low))
		return leap_phrase(
			"the old figure may be nothing, so no number of runs "
			"will tell: set an absolute limit");
	return leap_phrase(
		"the limit is within the measurement's own error, so no "
		"number of runs will tell: move it, or measure longer%s",
		finding->limit->net ? ", with a longer --idle" : "");
}

static struct leap_phrase sentence(const struct leap_finding *finding,
				   bool rounded)
{
	if (finding->verdict == LEAP_UNUSABLE)
		return (struct leap_phrase){ "" };
	return leap_phrase("%s, limit %s%s%s",
			   leap_finding_figures(finding, rounded).text,
			   leap_limit_amount(finding->limit, rounded).text,
			   finding->verdict == LEAP_UNDECIDED ? "; " : "",
			   leap_finding_advice(finding).text);
}

struct leap_phrase leap_finding_sentence(const struct leap_finding *finding)
{
	return sentence(finding, false);
}

struct leap_phrase leap_check_more_baselines(const struct leap_check *check)
{
	return check->more_baselines ?
		       leap_phrase(" and %zu more", check->more_baselines) :
		       (struct leap_phrase){ "" };
}

struct leap_phrase leap_check_tally(const struct leap_check *check)
{
	const char *verdict = leap_verdict_names[leap_check_verdict(check)];
	struct leap_phrase list = { "" };

	for (enum leap_verdict i = LEAP_PASSED; i < LEAP_VERDICT_COUNT; i++)
		if (check->counts[i])
			leap_append(list.text, sizeof(list.text), "%s%zu %s",
				    *list.text ? ", " : " (", check->counts[i],
				    leap_verdict_names[i]);
	return leap_phrase("%s%s%s", verdict, list.text, *list.text ? ")" : "");
}

void leap_finding_put_subject(FILE *out, const struct leap_finding *finding,
			      void (*put)(const char *text, FILE *out))
{
	put(finding->limit->tag, out);
	if (finding->rail) {
		fputs(" on ", out);
		put(finding->rail, out);
	}
	if (finding->command) {
		fputs(" in ", out);
		put(finding->command, out);
	}
	fprintf(out, ": %s%s%s", finding->limit->net ? "net " : "",
		quantities[finding->limit->quantity].name,
		finding->limit->relative ? " increase" : "");
}

static void put_finding(FILE *out, const struct leap_finding *finding,
			bool brief)
{
	struct leap_wrap wrap;

	out = leap_wrap_begin(&wrap, out, brief);
	fprintf(out, "%-*s ", VERDICT_WIDTH,
		leap_verdict_names[finding->verdict]);
	leap_finding_put_subject(out, finding, leap_utf8_put_printable);
	fprintf(out, "%s%s\n", finding->error ? "" : " ",
		sentence(finding, brief).text);
	leap_wrap_end(&wrap, VERDICT_WIDTH + 1);
}

static void put_tally(FILE *out, const struct leap_check *check)
{
	fprintf(out, "Budget: %s\n", leap_check_tally(check).text);
}

void leap_check_text(FILE *out, const struct leap_check *check, bool brief)
{
	const struct leap_finding *findings = check->findings.at;

	if (check->error)
		return;
	leap_print(out, "%sRun %s%s%s%s%s\n", brief ? "" : "# ",
		   check->run_name,
		   LEAP_OPTIONAL(", against ", check->reference),
		   leap_check_more_baselines(check).text,
		   check->simulated ? " (" LEAP_CHECK_SIMULATED ")" : "");
	if (!brief) {
		for (size_t i = 0; i < check->findings.count; i++)
			put_finding(out, &findings[i], false);
		put_tally(out, check);
		return;
	}
	put_tally(out, check);
	for (int worst = LEAP_UNUSABLE; worst >= LEAP_PASSED; worst--)
		for (size_t i = 0; i < check->findings.count; i++)
			if ((int)findings[i].verdict == worst)
				put_finding(out, &findings[i], true);
}
