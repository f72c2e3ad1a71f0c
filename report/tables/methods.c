#include "report/tables/methods.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/energy/axis.h"
#include "report/energy/rail_notes.h"
#include "report/stats/rounding.h"
#include "report/tables/methods_host.h"
#include "report/tables/paper_summary.h"

/* The paragraph is the notes of a table without rows, which owns its texts. */
struct methods {
	struct leap_paper text;
	const struct leap_results *results;
	size_t rail;
	const struct leap_session *sessions;
	size_t session_count;
};

#define PHRASE(m, ...) leap_paper_format(&(m)->text, __VA_ARGS__)
#define SAY(m, ...) leap_paper_note(&(m)->text, PHRASE(m, __VA_ARGS__))

/* Returns a fact of one session, to follow "In one session, ", or NULL. */
typedef const char *clause(struct methods *m,
			   const struct leap_session *session);

/* States a fact once if all sessions agree on it, and else for each group. */
static void say_of_sessions(struct methods *m, clause *describe)
{
	const char **texts =
		(const char **)calloc(m->session_count, sizeof(*texts));

	m->text.failed |= !texts;
	for (size_t i = 0; texts && i < m->session_count; i++)
		texts[i] = describe(m, &m->sessions[i]);
	for (size_t i = 0; texts && i < m->session_count; i++) {
		size_t alike = 0;

		if (!texts[i] || !*texts[i])
			continue;
		for (size_t k = 0; k < m->session_count; k++)
			alike += texts[k] == texts[i];
		if (alike == m->session_count)
			SAY(m, "%c%s.", toupper((unsigned char)*texts[i]),
			    texts[i] + 1);
		else
			SAY(m, "In %zu of the %zu sessions, %s.", alike,
			    m->session_count, texts[i]);
	}
	free((void *)texts);
}

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

/* Returns "10", or "8 to 10". */
static struct leap_phrase range_of(size_t least, size_t most)
{
	return least == most ? leap_phrase("%zu", most) :
			       leap_phrase("%zu to %zu", least, most);
}

static const char *recorder(struct methods *m,
			    const struct leap_session *session)
{
	const char *version =
		leap_json_text(session->info, "leap_version", NULL);
	bool is_imported =
		!strcmp(session->report->source, LEAP_SOURCE_IMPORT) ||
		leap_json_item(session->info, "import");

	return PHRASE(m, "the samples were %s with leap%s%s",
		      is_imported ? "imported from a file" : "taken",
		      LEAP_OPTIONAL(" ", version));
}

static const char *host(struct methods *m, const struct leap_session *session)
{
	return leap_methods_host(&m->text,
				 leap_json_item(session->info, "machine"));
}

static bool uses_stream(const struct leap_board *board, size_t rail,
			size_t stream)
{
	for (size_t i = 0; i < board->rail_count; i++)
		if (board->rails[i].stream == stream &&
		    leap_rail_counts_in(board, i, rail))
			return true;
	return false;
}

static const char *sensors(struct methods *m,
			   const struct leap_session *session)
{
	const struct leap_report *report = session->report;
	const struct leap_header *header = report->axis->header;
	const char *text = "";

	for (size_t i = 0; i < header->stream_count; i++) {
		const struct leap_stream *stream = &header->streams[i];

		if (uses_stream(report->board, m->rail, i))
			text = PHRASE(
				m, "%s%s from %s at %s%s Hz", text,
				*text ? " and" : "", stream->device,
				stream->stamped && (i ||
						    !header->trim.was_regular) ?
					"a nominal " :
					"",
				leap_digits(leap_sampled_hz(header, i), 7)
					.text);
	}
	return PHRASE(m, "the figures are for the rail %s, which was read%s",
		      leap_rail_title(report, m->rail).text, text);
}

static void say_assumptions(struct methods *m)
{
	const struct leap_report *report = m->results->report;
	const struct leap_board *board = report->board;

	for (size_t i = 0; i < board->rail_count; i++) {
		struct leap_rail_note note = leap_rail_note(report, i);

		if (*note.text)
			SAY(m, "%s.", note.text);
	}
	if (report->axis->header->trim.id)
		SAY(m, "%s.", leap_trimmed_note(report).text);
	leap_paper_note_supplies(&m->text, board, m->rail);
}

static const char *warmups(struct methods *m,
			   const struct leap_session *session)
{
	uint32_t most = 0;

	for (size_t i = 0; i < session->report->region_count; i++)
		if (leap_report_region(session->report, i)->caliper->warmup >
		    most)
			most = leap_report_region(session->report, i)
				       ->caliper->warmup;
	if (!most)
		return NULL;
	return PHRASE(m, "%s had %" PRIu32 " uncounted warm-up%s",
		      m->results->report->study.commands.count > 1 ?
			      "each command" :
			      "the workload",
		      most, plural(most));
}

static const char *cooldown(struct methods *m,
			    const struct leap_session *session)
{
	double pause_s = leap_json_number(session->info, "cooldown_s", NAN);

	if (pause_s > 0)
		return PHRASE(m, "a cool-down of %s s preceded each execution",
			      leap_digits(pause_s, 6).text);
	return pause_s == 0 && cJSON_GetArraySize(leap_json_item(session->info,
								 "runs")) > 1 ?
		       PHRASE(m, "there was no cool-down between executions") :
		       NULL;
}

static const char *baseline(struct methods *m,
			    const struct leap_session *session)
{
	const struct leap_report *report = session->report;
	const struct leap_idle *idle = &report->idle[m->rail];
	double idle_s = 0;
	size_t count = 0;

	if (isnan(idle->mean_w))
		return NULL;
	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_region *region =
			leap_report_region(report, i);

		if (strcmp(region->caliper->tag, LEAP_TAG_IDLE) != 0 ||
		    leap_region_readings(report, region)[m->rail].flags &
			    LEAP_FLAGS_LEFT_OUT)
			continue;
		idle_s += region->duration_s;
		count++;
	}
	return PHRASE(
		m,
		"net energy excludes %s idle power%s%s, which was taken over "
		"%s s in %zu period%s",
		m->session_count > 1 ? "the session's own" : "an",
		LEAP_OPTIONAL(" of ",
			      m->session_count > 1 ?
				      NULL :
				      leap_rounded_text(idle->mean_w,
							idle->ci_half_w, "W")
					      .text),
		leap_round_to(idle_s, idle_s / 2).value.text, count,
		plural(count));
}

static void say_sessions(struct methods *m)
{
	struct leap_paper hosts = { 0 };

	for (size_t i = 0; i < m->session_count; i++) {
		const char *name = leap_json_text(
			leap_json_item(m->sessions[i].info, "machine"),
			"hostname", NULL);

		if (name)
			leap_paper_note(&hosts, name);
	}
	m->text.failed |= hosts.failed;
	if (m->session_count > 1)
		SAY(m, "The results pool %zu sessions%s.", m->session_count,
		    hosts.notes.count > 1 ?
			    PHRASE(m, " on %zu machines", hosts.notes.count) :
			    "");
	leap_paper_free(&hosts);
}

static void say_order(struct methods *m)
{
	const char *seeds = NULL;
	bool differ = false;
	uint64_t first = 0;

	for (size_t i = 0; i < m->session_count; i++) {
		uint64_t seed =
			leap_json_u64(m->sessions[i].info, "seed", UINT64_MAX);

		if (seed == UINT64_MAX ||
		    m->sessions[i].report->study.commands.count < 2)
			continue;
		first = seeds ? first : seed;
		differ |= seed != first;
		seeds = PHRASE(m, "%s%s%" PRIu64, seeds ? seeds : "",
			       seeds ? ", " : "", seed);
	}
	if (seeds)
		SAY(m,
		    "The %zu commands ran in rounds, each in a new random "
		    "order (%s %s).",
		    m->results->report->study.commands.count,
		    differ ? "seeds" : "seed",
		    differ ? seeds : PHRASE(m, "%" PRIu64, first));
}

/* What the rows of the workload's tags have in common. */
struct tally {
	size_t rows;
	size_t least_n;
	size_t most_n;
	size_t correlated;
	unsigned int flags;
	struct leap_left_out left_out;
	double worst_err; /* as a share of the mean */
};

/* With `only_tag`, which may be NULL, it passes over the other tags. */
static struct tally tally_rows(const struct methods *m, const char *only_tag)
{
	const struct leap_summary *summary = m->results->summary;
	struct tally all = { .least_n = SIZE_MAX, .worst_err = NAN };

	for (size_t i = m->rail; i < summary->rows.count;
	     i += m->results->report->rail_count) {
		const struct leap_summary_row *row = &summary->rows.at[i];
		struct leap_left_out left;

		if (!leap_row_is_workload(row) ||
		    (only_tag && strcmp(row->tag, only_tag) != 0))
			continue;
		left = leap_left_out_of(row);
		all.rows++;
		all.least_n = row->n < all.least_n ? row->n : all.least_n;
		all.most_n = row->n > all.most_n ? row->n : all.most_n;
		all.correlated += (row->flags & LEAP_FLAG_CORRELATED) != 0;
		all.flags |= row->flags & ~(unsigned int)LEAP_FLAG_CORRELATED;
		all.left_out.count += left.count;
		all.left_out.flags |= left.flags;
		all.worst_err =
			fmax(all.worst_err,
			     isnan(row->mean_j) ?
				     row->mean_err_c / fabs(row->mean_c) :
				     row->mean_err_j / fabs(row->mean_j));
	}
	return all;
}

static void say_counts(struct methods *m, const struct tally *all)
{
	bool iterates = m->results->summary->by_iteration;
	struct tally whole = tally_rows(m, LEAP_TAG_COMMAND);
	const struct tally *counted = iterates && whole.rows ? &whole : all;
	const char *unit = iterates ? "iteration" : "caliper";

	SAY(m, "%s rests on %s %s%s.",
	    counted == &whole && whole.rows > 1 ? "Each command's mean" :
						  "Each mean",
	    range_of(counted->least_n, counted->most_n).text, unit,
	    plural(counted->most_n));
	if (counted->left_out.count)
		SAY(m, "That leaves out %zu %s%s in all, flagged %s.",
		    counted->left_out.count, unit,
		    plural(counted->left_out.count),
		    leap_flag_names(counted->left_out.flags, ',').text);
}

static void say_uncertainty(struct methods *m, const struct tally *all)
{
	bool of_charge =
		leap_rail_lacks_power(m->results->report->board, m->rail);
	bool lacks_tolerance =
		leap_paper_lacks_tolerance(m->results->report->board, m->rail);

	if (all->most_n > 1)
		SAY(m,
		    "Intervals are 95 %% confidence intervals of the mean, by "
		    "Student's t, and are widened "
		    "where tests find the values correlated or drifting (%zu "
		    "of %zu mean %s).",
		    all->correlated, all->rows,
		    of_charge ? "charges" : "energies");
	if (all->most_n > 1 && !isnan(m->results->report->idle[m->rail].mean_w))
		SAY(m, "A net interval includes the uncertainty of the idle "
		       "power.");
	/* Whole held or mean values are summed exactly, which bounds nothing.
	 */
	if (all->worst_err == 0 && lacks_tolerance)
		SAY(m, "The measurement's own error is unknown, since the "
		       "recorded values are summed as they stand, and the "
		       "sensor's tolerance was not stated.");
	else if (isfinite(all->worst_err))
		SAY(m,
		    "The bound on the measurement's own error is at most %s %% "
		    "of a mean %s%s.",
		    leap_round_bound(100 * all->worst_err).text,
		    of_charge ? "charge" : "energy",
		    lacks_tolerance ?
			    ", not counting a sensor's tolerance, which was "
			    "not stated" :
			    "");
	if (all->flags)
		SAY(m, "Some results are flagged %s.",
		    leap_flag_names(all->flags, ',').text);
}

static void compose(struct methods *m)
{
	struct tally all = tally_rows(m, NULL);

	if (m->results->report->simulated)
		SAY(m, "All figures are simulated by leap's virtual board, and "
		       "not measured.");
	say_sessions(m);
	say_of_sessions(m, host);
	say_of_sessions(m, recorder);
	say_of_sessions(m, sensors);
	say_assumptions(m);
	say_order(m);
	say_of_sessions(m, warmups);
	say_of_sessions(m, cooldown);
	if (all.rows)
		say_counts(m, &all);
	say_of_sessions(m, baseline);
	say_uncertainty(m, &all);
	SAY(m, "The analysis is by leap " LEAP_VERSION ".");
}

/*
 * Fills `kept`, and returns its count, which is at least 1. A session that only
 * closes a study is no part of the methods.
 */
static size_t keep_sessions(const struct leap_results *results,
			    struct leap_session *kept)
{
	const struct leap_report *report = results->report;
	size_t count = 0;

	kept[0] = (struct leap_session){ .report = report,
					 .info = results->info };
	for (size_t i = 0; i < report->session_count; i++)
		if (!leap_report_only_closes_study(report->sessions[i].report))
			kept[count++] = report->sessions[i];
	return count ? count : 1;
}

int leap_methods_write(FILE *out, const struct leap_results *results,
		       size_t rail, enum leap_paper_format format,
		       struct leap_diag *diag)
{
	struct leap_session *sessions =
		calloc(results->report->session_count + 1, sizeof(*sessions));
	struct methods m = { .results = results,
			     .rail = rail,
			     .sessions = sessions };
	bool failed;

	if (!sessions)
		return leap_fail_memory(diag);
	m.session_count = keep_sessions(results, sessions);
	compose(&m);
	failed = m.text.failed;
	for (size_t i = 0; i < m.text.notes.count && !failed; i++) {
		leap_paper_escape(out, format, m.text.notes.at[i]);
		fputc(i + 1 < m.text.notes.count ? ' ' : '\n', out);
	}
	leap_paper_free(&m.text);
	free(sessions);
	return failed ? leap_fail_memory(diag) : 0;
}
