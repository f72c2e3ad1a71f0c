/* Opens each session of a resumed study, or of several runs, to pool them. */
#include <stdlib.h>
#include <string.h>

#include "report/analysis_parts.h"
#include "run/sessions.h"

#define MOST_NAMED_RUNS 3

/* The first session may have ended before it had a capture. */
static struct leap_run describe_run(const char *folder, const char *name)
{
	struct leap_run run;

	if (leap_run_open(&run, folder, &(struct leap_diag){ 0 }))
		leap_run_describe(&run, &(struct leap_diag){ 0 });
	if (name)
		leap_run_rename(&run, name);
	return run;
}

/* Passes on the warnings that arise while one session is opened. */
struct relay {
	struct leap_diag *to;
	const char *folder;
	struct leap_diag cut; /* holds back the one that its capture is cut */
};

static void relay_warning(void *context, const char *message)
{
	struct relay *relay = context;
	size_t length = strlen(relay->folder);

	if (strstr(message, LEAP_RUN_CAPTURE ": cut short"))
		leap_set_error(&relay->cut, "%s", message);
	else if (!strncmp(message, relay->folder, length) &&
		 (message[length] == '/' || message[length] == ':' ||
		  (length && message[length - 1] == '/')))
		leap_warn(relay->to, "%s", message);
	else
		leap_warn(relay->to, "%s: %s", relay->folder, message);
}

static bool lacks_samples(const struct leap_report *report)
{
	for (size_t i = 0; i < report->region_count; i++)
		if (leap_report_region(report, i)->caliper->iteration &&
		    leap_report_region(report, i)->flags & LEAP_FLAG_OUTSIDE)
			return true;
	return false;
}

/* The baseline after the rounds is what shows a drift of the idle power. */
static bool lacks_last_baseline(const struct leap_report *report)
{
	size_t baselines = 0;
	bool has_rounds = false;

	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_region *region =
			leap_report_region(report, i);

		has_rounds |= region->caliper->iteration != 0;
		baselines += !strcmp(region->caliper->tag, LEAP_TAG_IDLE) &&
			     !(region->flags & LEAP_FLAGS_LEFT_OUT);
	}
	return has_rounds && baselines == 1;
}

/*
 * Each warning names the session. A capture that is cut short is worth none if
 * a later session has repeated all the rounds that it lost.
 */
static int open_session(const char *folder,
			const struct leap_analysis_options *options,
			uint32_t replaced, struct leap_analysis **session,
			struct leap_diag *diag)
{
	struct relay relay = { .to = diag, .folder = folder };
	struct leap_diag own = { .on_warning = relay_warning,
				 .context = &relay };
	int ret = leap_analysis_open_session(folder, options, replaced, session,
					     &own);

	if (*relay.cut.error && (ret || replaced == LEAP_NONE_REPLACED ||
				 lacks_samples(&(*session)->report)))
		leap_warn(diag, "%s", relay.cut.error);
	if (!ret && replaced != LEAP_NONE_REPLACED &&
	    lacks_last_baseline(&(*session)->report))
		leap_warn(diag,
			  "%s: was stopped before its second idle baseline, so "
			  "the net figures of its rounds allow for no drift of "
			  "the idle power",
			  folder);
	return ret ? leap_fail(diag, ret, "%s", own.error) : 0;
}

static int add_session(struct leap_analysis *whole, const struct leap_run *run,
		       size_t number, uint32_t replaced, bool resumes,
		       struct leap_diag *diag)
{
	struct leap_path name = leap_session_folder(run->name, number);
	struct leap_analysis_options options = whole->options;
	struct leap_pooling_part part = {
		.resumes = resumes, .is_resumed = replaced != LEAP_NONE_REPLACED
	};
	struct leap_analysis *session;
	int ret;

	options.depth = LEAP_DEPTH_REPORT;
	options.name = name.text;
	ret = open_session(leap_session_folder(run->folder.text, number).text,
			   &options, replaced, &session, diag);
	if (ret)
		return ret;
	session->options.name = NULL;
	if (LEAP_PUSH(whole->sessions, session)) {
		leap_analysis_close(session);
		return leap_fail_memory(diag);
	}
	whole->run.lost_calipers += session->run.lost_calipers;
	if (*session->cut.text) {
		whole->cut = session->cut;
		whole->own_control = session->own_control;
	}
	part.results = leap_analysis_results(session);
	return LEAP_PUSH(whole->pooling.parts, part) ? leap_fail_memory(diag) :
						       0;
}

/*
 * A session that was killed as it began may be unusable, and then it holds no
 * round either. But one that a later session builds on must open.
 */
static int add_sessions(struct leap_analysis *whole, const struct leap_run *run,
			const struct leap_session_rounds *rounds, size_t count,
			struct leap_diag *diag)
{
	size_t before = whole->sessions.count;
	int ret = 0;

	for (size_t i = 0; i < count && !ret; i++) {
		bool resumes = whole->sessions.count > before;

		if (rounds[i].replaced <= rounds[i].first)
			continue;
		if (i && !rounds[i].described) {
			leap_warn(diag,
				  "%s: has no readable " LEAP_RUN_INFO ", so "
				  "this session is left out; if it held any "
				  "rounds, copy it again",
				  leap_session_folder(run->folder.text, i + 1)
					  .text);
			continue;
		}
		ret = add_session(whole, run, i + 1, rounds[i].replaced,
				  resumes, diag);
		if (!ret || ret == -ENOMEM || !resumes ||
		    rounds[i].replaced != LEAP_NONE_REPLACED)
			continue;
		leap_warn(diag, "the study's last session is left out: %s",
			  diag->error);
		ret = 0;
	}
	if (!ret && whole->sessions.count == before)
		return leap_fail(diag, -ENODATA,
				 "%s: has no session with a round; go on with "
				 "`leap bench --resume`",
				 run->folder.text);
	return ret;
}

static int add_run(struct leap_analysis *whole, const struct leap_run *run,
		   struct leap_diag *diag)
{
	size_t count = leap_session_count(run->folder.text);
	struct leap_session_rounds *rounds =
		leap_session_rounds(run->folder.text, count);
	int ret;

	if (!rounds)
		return leap_fail_memory(diag);
	ret = add_sessions(whole, run, rounds, count, diag);
	free(rounds);
	return ret;
}

/* Runs from different machines often have one name, but their paths differ. */
static int add_other_runs(struct leap_analysis *whole, struct leap_diag *diag)
{
	char *const *folders = whole->options.pooled;
	char name[sizeof(whole->run.name)] = "";
	bool fits = leap_append(name, sizeof(name), "%s", whole->run.name);
	size_t count = 0;
	int ret = 0;

	for (; folders[count] && !ret; count++) {
		struct leap_run run =
			describe_run(folders[count], folders[count]);

		fits &= leap_append(name, sizeof(name), "+%s", run.name);
		ret = add_run(whole, &run, diag);
	}
	if (!fits || count >= MOST_NAMED_RUNS)
		snprintf(name, sizeof(name), "%.200s+%zu-more", whole->run.name,
			 count);
	leap_run_rename(&whole->run, name);
	return ret;
}

int leap_analysis_pool(struct leap_analysis *whole, const char *folder,
		       struct leap_diag *diag)
{
	const struct leap_analysis_options *options = &whole->options;
	int ret;

	if (options->control_path)
		return leap_fail(diag, -EINVAL,
				 "-e: a control file's times belong to one "
				 "capture, so it cannot go with --pool");
	whole->run =
		describe_run(folder, options->pooled ? folder : options->name);
	whole->run.lost_calipers = 0;
	ret = add_run(whole, &whole->run, diag);
	if (!ret && options->pooled)
		ret = add_other_runs(whole, diag);
	if (!ret)
		ret = leap_pooling_make(&whole->pooling, whole->run.name,
					&whole->report, diag);
	if (!ret)
		whole->reached = LEAP_DEPTH_REPORT;
	return ret;
}
