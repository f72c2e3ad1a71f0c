#include "report/check/check_text.h"

#include <math.h>

#include "base/number.h"
#include "base/utf8.h"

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

static struct leap_numeral scaled(const struct leap_limit *limit, double value,
				  int digits)
{
	return leap_digits(value / prefix_of(limit).factor, digits);
}

static struct leap_phrase amount(const struct leap_limit *limit, double value,
				 int digits)
{
	return leap_phrase("%s %s%s", scaled(limit, value, digits).text,
			   prefix_of(limit).symbol,
			   limit->relative ? "%" :
					     quantities[limit->quantity].unit);
}

struct leap_phrase leap_limit_amount(const struct leap_limit *limit)
{
	return amount(limit, limit->most, 9);
}

struct leap_phrase leap_finding_figures(const struct leap_finding *finding)
{
	const struct leap_limit *limit = finding->limit;
	int digits = limit->relative ? 4 : 6;
	struct leap_phrase value = amount(limit, finding->value, digits);

	if (finding->verdict == LEAP_UNUSABLE)
		return (struct leap_phrase){ "" };
	if (!isfinite(finding->value))
		value = leap_phrase(isnan(finding->value) ? "unknown" :
							    "up from nothing");
	if (!(finding->low < finding->high))
		return leap_phrase("%s (n = %zu)", value.text, finding->n);
	return leap_phrase("%s (%s to %s, n = %zu%s)", value.text,
			   scaled(limit, finding->low, digits).text,
			   scaled(limit, finding->high, digits).text,
			   finding->n,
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

struct leap_phrase leap_finding_sentence(const struct leap_finding *finding)
{
	if (finding->verdict == LEAP_UNUSABLE)
		return (struct leap_phrase){ "" };
	return leap_phrase("%s, limit %s%s%s",
			   leap_finding_figures(finding).text,
			   leap_limit_amount(finding->limit).text,
			   finding->verdict == LEAP_UNDECIDED ? "; " : "",
			   leap_finding_advice(finding).text);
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

void leap_check_text(FILE *out, const struct leap_check *check)
{
	if (check->error)
		return;
	leap_print(out, "# Run %s%s%s%s%s\n", check->run_name,
		   LEAP_OPTIONAL(", against ", check->reference),
		   leap_check_more_baselines(check).text,
		   check->simulated ? " (" LEAP_CHECK_SIMULATED ")" : "");
	for (size_t i = 0; i < check->findings.count; i++) {
		const struct leap_finding *finding = &check->findings.at[i];

		fprintf(out, "%-10s ", leap_verdict_names[finding->verdict]);
		leap_finding_put_subject(out, finding, leap_utf8_put_printable);
		fprintf(out, "%s%s\n", finding->error ? "" : " ",
			leap_finding_sentence(finding).text);
	}
	fprintf(out, "Budget: %s\n", leap_check_tally(check).text);
}
