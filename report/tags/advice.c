#include "report/tags/advice.h"

#include <string.h>
#include <sys/param.h>

#include "base/number.h"

#define NAME_BYTES 400
#define MOST_WARNINGS 5

static void advise(const char *name, const struct leap_summary_row *row,
		   const struct leap_findings *found, struct leap_diag *diag)
{
	if (leap_doubts_have(found->doubts, LEAP_DOUBT_OVERLAP))
		leap_warn(diag,
			  "%s: its calipers overlap, as in recursion or "
			  "parallel jobs, so each iteration's sum is more than "
			  "was used; put one caliper around them all, or share "
			  "it out with `leap profile RUN --by tag`",
			  name);
	/* --warmup counts iterations, but these may be the calipers of one. */
	if (found->warmup && !row->walk.by_iteration)
		leap_warn(diag,
			  "%s: the first %zu of %zu differ from the rest, as a "
			  "warm-up does; give those calipers flags=warmup, or "
			  "fill the caches first with --warmup 1",
			  name, found->warmup, row->n);
	else if (found->warmup)
		leap_warn(diag,
			  "%s: the first %zu of %zu differ from the rest, as a "
			  "warm-up does; add %zu to --warmup, or make each run "
			  "alike with --prepare",
			  name, found->warmup, row->n, found->warmup);
	if (found->trend_pct != 0)
		leap_warn(diag,
			  "%s: a trend of %s %% from first to last, as from "
			  "heat, so the interval is %s; add "
			  "--cooldown, or a longer --warmup",
			  name, leap_digits(found->trend_pct, 2).text,
			  row->order.correlated ? "widened" : "too narrow");
	if (leap_doubts_have(found->doubts, LEAP_DOUBT_CORRELATED))
		leap_warn(
			diag,
			"%s: the values are correlated, as from heat or other "
			"programs, so the interval is widened; add --cooldown, "
			"or make more runs",
			name);
	if (found->outliers)
		leap_warn(
			diag,
			"%s: %zu of %zu are outliers, which stay in the mean; "
			"stop other programs and repeat, or quote the median",
			name, found->outliers, row->n);
}

static void blame(const char *name, const struct leap_findings *found,
		  struct leap_diag *diag)
{
	const struct leap_phrase outlier =
		leap_phrase("in iteration %u",
			    found->blames[LEAP_DOUBT_OUTLIERS].iteration);
	const struct {
		const char *subject, *suspects, *others;
	} words[LEAP_DOUBTS] = {
		[LEAP_DOUBT_WARMUP] = { "the warm-up", "at first", "later" },
		[LEAP_DOUBT_TREND] = { "the trend", "in the last third",
				       "in the first" },
		[LEAP_DOUBT_CORRELATED] = { "the correlation",
					    "where the energy was high",
					    "where it was low" },
		[LEAP_DOUBT_OUTLIERS] = { "an outlier", outlier.text,
					  "in the others" },
	};
	char subject[NAME_BYTES + 32];

	for (size_t i = LEAP_DOUBT_WARMUP; i <= LEAP_DOUBT_OUTLIERS; i++) {
		snprintf(subject, sizeof(subject), "%s of %s", words[i].subject,
			 name);
		leap_blame_warn(found->blames[i], subject, words[i].suspects,
				words[i].others, diag);
	}
}

void leap_advise_on_row(const char *name, const struct leap_summary_row *row,
			const struct leap_findings *found,
			struct leap_diag *diag)
{
	advise(name, row, found, diag);
	blame(name, found, diag);
}

static void advise_on_short(const struct leap_report *report,
			    const struct leap_summary_row *row,
			    struct leap_diag *diag)
{
	leap_warn(diag,
		  "%.100s in %.100s: its calipers are too short for the "
		  "sensor, so each gets its neighbours' power too; `leap "
		  "profile RUN --by tag` can estimate their own energy",
		  row->tag, report->run_name);
}

static void warn_of_timeouts(const struct leap_report *report,
			     const struct leap_summary_row *row,
			     struct leap_diag *diag)
{
	leap_warn(diag,
		  "%.100s%s%.100s in %.100s: %u of its iterations timed out, "
		  "so this mean lacks the slowest, as does any other that is "
		  "flagged timed-out; raise --timeout, and measure again",
		  row->tag, LEAP_OPTIONAL(" of ", row->command),
		  report->run_name,
		  leap_study_timeouts(&report->study, row->command));
}

void leap_advise(const struct leap_report *report,
		 const struct leap_summary *summary, size_t rail,
		 struct leap_diag *diag)
{
	/* The first row with one of these stands for all, which are flagged. */
	const unsigned int flagged =
		1U << LEAP_DOUBT_SHORT | 1U << LEAP_DOUBT_TIMED_OUT;
	const struct leap_summary_row *too_short = NULL;
	const struct leap_summary_row *timed_out = NULL;
	size_t enough = diag->warning_count + MOST_WARNINGS;
	size_t untold = 0;

	for (size_t i = 0; i < summary->rows.count; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];
		bool has_room = diag->warning_count < enough;
		struct leap_findings found;
		char name[NAME_BYTES];

		if (row->rail != rail)
			continue;
		found = leap_row_findings(has_room ? summary : NULL, row);
		if (!too_short &&
		    leap_doubts_have(found.doubts, LEAP_DOUBT_SHORT))
			too_short = row;
		if (!timed_out &&
		    leap_doubts_have(found.doubts, LEAP_DOUBT_TIMED_OUT))
			timed_out = row;
		if (!(found.doubts & ~flagged))
			continue;
		untold += !has_room;
		if (!has_room)
			continue;
		snprintf(name, sizeof(name), "%.100s%s%.100s in %.100s",
			 row->tag, LEAP_OPTIONAL(" of ", row->command),
			 report->run_name);
		leap_advise_on_row(name, row, &found, diag);
	}
	if (untold)
		leap_warn(diag,
			  "and %zu more tag%s in %.100s; `leap report RUN "
			  "--brief` marks each with its warnings",
			  untold, untold == 1 ? "" : "s", report->run_name);
	if (too_short)
		advise_on_short(report, too_short, diag);
	if (timed_out)
		warn_of_timeouts(report, timed_out, diag);
}

/* The rows that have one kind of doubt. */
struct tally {
	size_t rows;
	size_t commands; /* those of the rows that are a bench's whole command
			  */
	size_t within; /* and those whose values are not iterations */
	size_t longest_warmup;
	size_t blamed[LEAP_CAUSES + 1];
};

static void count(struct tally *tally, const struct leap_summary_row *row,
		  const struct leap_findings *found, enum leap_doubt doubt)
{
	tally->rows++;
	tally->commands += row->command && !strcmp(row->tag, LEAP_TAG_COMMAND);
	tally->within += !row->walk.by_iteration;
	tally->longest_warmup = MAX(tally->longest_warmup, found->warmup);
	tally->blamed[found->blames[doubt].cause]++;
}

/* Returns the cause that most rows point to, with its remedy, or NULL. */
static const char *likeliest_cause(const struct tally *tally)
{
	static const char *const causes[LEAP_CAUSES] = {
		", as other programs ran; stop them",
		", as the frequency moved; fix it",
		", as the temperature moved; add --cooldown",
	};
	size_t best = 0;

	for (size_t i = 1; i < LEAP_CAUSES; i++)
		if (tally->blamed[i] > tally->blamed[best])
			best = i;
	return tally->blamed[best] ? causes[best] : NULL;
}

static void warn_of_kind(enum leap_doubt doubt, const struct tally *tally,
			 struct leap_diag *diag)
{
	const struct leap_phrase warm_up =
		tally->within ? leap_phrase("; flag its calipers warmup") :
				leap_phrase(" is counted; add %zu to --warmup",
					    tally->longest_warmup);
	const char *const words[LEAP_DOUBTS][2] = {
		{ "overlap", " counts energy twice; see `leap profile`" },
		{ "a warm-up", warm_up.text },
		{ "a trend", ", as from heat; add --cooldown" },
		{ "correlated values", ", as from heat; add --cooldown" },
		{ "outliers", " stay in the mean; stop other programs" },
		{ "too short calipers", "; try `leap profile RUN --by tag`" },
		{ "timeouts", " leave out the slowest; raise --timeout" },
	};
	const char *cause = likeliest_cause(tally);

	leap_warn(diag, "%s in %zu %s%s%s", words[doubt][0], tally->rows,
		  tally->commands == tally->rows ? "command" : "tag",
		  tally->rows == 1 ? "" : "s", cause ? cause : words[doubt][1]);
}

void leap_advise_by_kind(const struct leap_summary *summary, size_t rail,
			 struct leap_diag *diag)
{
	struct tally tallies[LEAP_DOUBTS] = { 0 };

	for (size_t i = 0; i < summary->rows.count; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];
		struct leap_findings found;

		if (row->rail != rail)
			continue;
		found = leap_row_findings(summary, row);
		for (enum leap_doubt doubt = 0; doubt < LEAP_DOUBTS; doubt++)
			if (leap_doubts_have(found.doubts, doubt))
				count(&tallies[doubt], row, &found, doubt);
	}
	for (enum leap_doubt doubt = 0; doubt < LEAP_DOUBTS; doubt++)
		if (tallies[doubt].rows)
			warn_of_kind(doubt, &tallies[doubt], diag);
}
