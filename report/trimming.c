#include "report/trimming.h"

#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/safe_path.h"
#include "report/analysis_parts.h"
#include "run/control_cut.h"
#include "run/sessions.h"

static const int endings[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM };

/* One session of the original, measured. */
struct source {
	struct leap_analysis *analysis;
	cJSON *warnings; /* that its trimmed run must repeat */
};

struct trimmer {
	const char *folder;
	size_t sessions;
	const struct leap_trim_options *options;
	struct source first;
	struct leap_trim_tally *tally;
	struct leap_diag *diag;
};

/* A signal that is ignored, as under nohup, is neither held back nor heeded. */
static sigset_t fatal_signals(void)
{
	struct sigaction action;
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < LEAP_COUNT(endings); i++)
		if (!sigaction(endings[i], NULL, &action) &&
		    action.sa_handler == SIG_DFL)
			sigaddset(&set, endings[i]);
	return set;
}

static bool has_signal(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < LEAP_COUNT(endings); i++)
		if (sigismember(&pending, endings[i]))
			return true;
	return false;
}

static void close_source(struct source *source)
{
	leap_analysis_close(source->analysis);
	cJSON_Delete(source->warnings);
	*source = (struct source){ 0 };
}

/* The new capture is whole, so only these say what the original lacked. */
static void note_flaws(const struct source *source)
{
	const struct leap_analysis *analysis = source->analysis;
	struct leap_diag diag = { .on_warning = leap_trim_collect,
				  .context = source->warnings };

	if (!leap_capture_is_whole(analysis->capture) && !analysis->kept)
		leap_warn(&diag,
			  "%s, from which this run was trimmed, was cut short",
			  analysis->run.name);
	if (leap_capture_damaged_bytes(analysis->capture))
		leap_warn(&diag,
			  "%s, from which this run was trimmed, was damaged; "
			  "samples lost there count as a gap",
			  analysis->run.name);
}

static int sync_source(struct source *source, struct leap_diag *diag)
{
	struct leap_analysis *analysis = source->analysis;
	struct leap_diag own = { .on_warning = leap_trim_collect,
				 .context = source->warnings };
	struct leap_path path = leap_run_path(&analysis->run, LEAP_RUN_CAPTURE);
	const cJSON *item;
	int ret;

	/* Warnings that are kept must not publish the original's path. */
	leap_capture_rename(
		analysis->capture,
		leap_path(analysis->run.name, LEAP_RUN_CAPTURE).text);
	ret = leap_analysis_deepen(analysis, LEAP_DEPTH_SYNC, &own);
	leap_capture_rename(analysis->capture, path.text);
	cJSON_ArrayForEach (item, source->warnings)
		leap_warn(diag, "%s", item->valuestring);
	note_flaws(source);
	return ret ? leap_fail(diag, ret, "%s", own.error) : 0;
}

static int open_source(const char *folder, struct source *source,
		       struct leap_diag *diag)
{
	const struct leap_analysis_options options = { .read_only = true };
	int ret = leap_analysis_open_session(
		folder, &options, LEAP_NONE_REPLACED, &source->analysis, diag);

	if (ret)
		return ret;
	if (!leap_analysis_board(source->analysis)->rail_count)
		return leap_fail(
			diag, -ENODATA,
			"%s: was captured without a board file, so it "
			"has no rails, and no figures to keep; measure "
			"again with -b",
			folder);
	source->warnings = cJSON_CreateArray();
	ret = source->warnings ? sync_source(source, diag) :
				 leap_fail_memory(diag);
	return ret ? ret :
		     leap_analysis_deepen(source->analysis, LEAP_DEPTH_REPORT,
					  diag);
}

static void add_tally(struct leap_trim_tally *sum,
		      const struct leap_trim_tally *more)
{
	sum->kept += more->kept;
	sum->outside += more->outside;
	sum->across += more->across;
	sum->iterations += more->iterations;
	sum->kept_iterations += more->kept_iterations;
	sum->idle_outside += more->idle_outside;
	sum->lacks_pins |= more->lacks_pins;
	sum->lacks_profile |= more->lacks_profile;
	sum->original_bytes += more->original_bytes;
	sum->bytes += more->bytes;
}

/* Returns whether the summary of what is kept has iterations for its values. */
static bool has_rounds(const struct leap_trim *job, bool only_kept)
{
	const struct leap_report *report = job->report;
	uint32_t seen = 0;

	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_region *region =
			LEAP_BIG_AT(report->regions, i);
		uint32_t iteration = LEAP_BIG_AT(region->caliper, 0)->iteration;

		if (!iteration || (only_kept && !leap_trim_keeps(job, region)))
			continue;
		if (seen && iteration != seen)
			return true;
		seen = iteration;
	}
	return false;
}

static int vet_stretch(const struct leap_trim *job, const struct source *source)
{
	const char *change =
		"fewer than two of the original's rounds lie within the "
		"stretch, so the summary is of single calipers, and not of "
		"their sums in each iteration";

	if (*source->analysis->cut.text)
		return leap_fail(job->diag, -ENODATA,
				 "%s: %s, and a stretch would hide that; "
				 "" LEAP_CUT_REMEDY,
				 source->analysis->own_control.text,
				 source->analysis->cut.text);
	if (has_rounds(job, false) && !has_rounds(job, true)) {
		leap_warn(job->diag, "%s", change);
		leap_trim_collect(source->warnings, change);
	}
	return 0;
}

static int trim_session(const struct trimmer *t, const struct source *source,
			const struct leap_run *run)
{
	struct leap_trim job = { .options = *t->options,
				 .original = &source->analysis->run,
				 .report = &source->analysis->report,
				 .run = run,
				 .warnings = source->warnings,
				 .must_stop = has_signal,
				 .diag = t->diag };
	int ret = leap_trim_plan(&job);

	if (!ret)
		ret = leap_trim_put_calipers(&job);
	if (!ret && job.cuts)
		ret = vet_stretch(&job, source);
	if (!ret)
		ret = leap_trim_put_capture(&job);
	if (!ret)
		ret = leap_trim_put_info(&job);
	if (!ret)
		ret = leap_trim_go_on(&job);
	add_tally(t->tally, &job.tally);
	leap_trim_end(&job);
	return ret;
}

static struct leap_run session_in(const struct leap_run *run, size_t number)
{
	struct leap_run session = *run;

	session.folder = leap_session_folder(run->folder.text, number);
	return session;
}

/* A session that holds no round is kept only as its run.json. */
static int trim_later(const struct trimmer *t, const struct leap_run *run,
		      size_t number, bool has_rounds)
{
	struct leap_path folder = leap_session_folder(t->folder, number);
	struct leap_path info = leap_path(folder.text, LEAP_RUN_INFO);
	struct leap_run session = session_in(run, number);
	struct source source = { 0 };
	int ret;

	if (number > 1 && leap_mkdir(session.folder.text))
		return leap_fail_file(t->diag, "create", session.folder.text);
	if (!has_rounds) {
		ret = leap_file_vet(info.text, t->diag);
		return ret || access(info.text, F_OK) ?
			       ret :
			       leap_file_copy(
				       info.text,
				       leap_run_path(&session, LEAP_RUN_INFO)
					       .text,
				       t->diag);
	}
	ret = open_source(folder.text, &source, t->diag);
	if (!ret)
		ret = trim_session(t, &source, &session);
	close_source(&source);
	return ret;
}

static int trim_sessions(const struct trimmer *t, const struct leap_run *run)
{
	struct leap_session_rounds *rounds =
		leap_session_rounds(t->folder, t->sessions);
	int ret = rounds ? 0 : leap_fail_memory(t->diag);

	for (size_t i = 0; i < t->sessions && !ret; i++)
		ret = trim_later(t, run, i + 1,
				 rounds[i].replaced > rounds[i].first &&
					 (rounds[i].described || !i));
	for (size_t number = t->sessions; ret && number > 1; number--) {
		struct leap_run session = session_in(run, number);

		leap_run_discard(&session);
	}
	free(rounds);
	return ret;
}

static int fill(void *context, const struct leap_run *run)
{
	const struct trimmer *t = context;

	return t->sessions > 1 ? trim_sessions(t, run) :
				 trim_session(t, &t->first, run);
}

static int vet_request(const struct trimmer *t, const char *output)
{
	struct leap_path copy = leap_path("", output);
	struct stat status;

	if (!lstat(output, &status))
		return leap_fail(t->diag, -EEXIST,
				 "%s: already exists, and leap never "
				 "overwrites a run; give -o a new name",
				 output);
	if (leap_is_within(dirname(copy.text), t->folder))
		return leap_fail(
			t->diag, -EINVAL,
			"%s: lies inside the original, which must stay "
			"as it is; give -o a place outside %s",
			output, t->folder);
	if (t->sessions > 1 &&
	    (isfinite(t->options->from_s) || isfinite(t->options->to_s)))
		return leap_fail(
			t->diag, -EINVAL,
			"%s: is a study of %zu sessions, each on a "
			"clock of its own; give only --rate, or take a "
			"stretch of a later session, such as %s",
			t->folder, t->sessions,
			leap_session_folder(t->folder, t->sessions).text);
	return 0;
}

int leap_trim_run(const char *folder, const char *output,
		  const struct leap_trim_options *options,
		  struct leap_trim_tally *tally, struct leap_diag *diag)
{
	struct trimmer t = { .folder = folder,
			     .sessions = leap_session_count(folder),
			     .options = options,
			     .tally = tally,
			     .diag = diag };
	sigset_t fatal = fatal_signals(), before;
	int ret = vet_request(&t, output);
	struct leap_run run;

	*tally = (struct leap_trim_tally){ 0 };
	/* While nothing is made yet, a signal need not wait. */
	if (!ret && t.sessions == 1)
		ret = open_source(folder, &t.first, diag);
	pthread_sigmask(SIG_BLOCK, &fatal, &before);
	if (!ret)
		ret = leap_run_create_filled(&run, output, NULL, fill, &t,
					     diag);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close_source(&t.first);
	return ret;
}
