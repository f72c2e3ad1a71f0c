#include "acquire/measurement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "acquire/machine/git.h"
#include "acquire/machine/machine.h"
#include "acquire/measurement_parts.h"
#include "run/journal.h"
#include "run/lock.h"

#define LARGEST_BUFFER_MIB 1024

int leap_measurement_describe(struct leap_measurement *m,
			      const struct leap_header *header)
{
	const struct leap_session_options *session = &m->wanted->session;
	const struct leap_run *run = &m->result->run;
	int ret;

	m->info.header = header;
	m->info.started = time(NULL);
	m->info.counter = leap_counter_examine();
	ret = leap_info_save(m, m->diag);
	if (!ret && session->vet)
		ret = session->vet(session->context, run, m->diag);
	/* Without run.json, a study could not go on after a power cut. */
	if (!ret && session->keys)
		leap_run_persist(run, LEAP_RUN_INFO);
	return ret;
}

int leap_measurement_follow(struct leap_measurement *m,
			    struct leap_recorder *recorder)
{
	struct leap_info *info = &m->info;
	/* Only the first error is returned, so any later ones go here. */
	struct leap_diag later = *m->diag;
	int64_t cpu_ns = leap_own_cpu_ns(m);
	struct leap_errands errands;
	int finished;
	int saved;
	int ret;

	leap_counter_warn(&info->counter, m->diag);
	ret = leap_errands_open(&errands, m->inbox, m->signals.fd, m->diag);
	if (!ret) {
		recorder->errands = &errands;
		ret = leap_supervise(m, recorder);
	}
	m->result->kept =
		info->outcomes.count || !(m->exec_error || info->failed_hook);
	finished = recorder->finish(recorder, &info->counter_hz,
				    ret ? &later : m->diag);
	leap_errands_close(&errands);
	info->leap_cpu_s = leap_own_cpu_since_s(m, cpu_ns);
	ret = ret ? ret : finished;
	if (m->inbox)
		info->lost_calipers = leap_inbox_lost(m->inbox);
	if (m->inbox && m->wanted->counts_events && info->outcomes.count &&
	    leap_perf_note(&info->outcomes.at->counts))
		leap_warn(m->diag, "--counters: %s",
			  leap_perf_note(&info->outcomes.at->counts));
	/* The final run.json must not reach the disk before what it describes.
	 */
	if (info->journalled)
		leap_run_persist(&m->result->run, LEAP_RUN_CONTROL);
	info->ended = true;
	saved = leap_info_save(m, ret ? &later : m->diag);
	if (!saved)
		leap_journal_retire(&m->result->run);
	return ret ? ret : saved;
}

static int record_with_workload(struct leap_measurement *m)
{
	const sigset_t *mask = &m->signals.original_mask;
	struct leap_workload workload, hooks = { 0 }, metrics = { 0 };
	int ret = leap_workload_open(
		&workload, mask, m->inbox, m->wanted->real_time && !m->remote,
		m->wanted->counts_events && !m->remote, m->diag);

	if (ret)
		return ret;
	if (leap_plan_has_hooks(m->plan))
		ret = leap_workload_open(&hooks, mask, NULL, false, false,
					 m->diag);
	/* Ending all that a metric started must spare the hooks' daemons. */
	if (!ret && m->plan->contenders.metrics.count)
		ret = leap_workload_open(&metrics, mask, NULL, false, false,
					 m->diag);
	m->metrics = &metrics;
	m->workload = &workload;
	m->hooks = &hooks;
	if (!ret)
		ret = m->record(m);
	m->workload = m->hooks = m->metrics = NULL;
	if (metrics.guardian > 0)
		leap_workload_close(&metrics);
	if (hooks.guardian > 0)
		leap_workload_close(&hooks);
	leap_workload_close(&workload);
	return ret;
}

static int record_with_inbox(struct leap_measurement *m)
{
	double buffer_mib = fmin(m->wanted->buffer_mib, LARGEST_BUFFER_MIB);
	bool has_workload = m->plan->contenders.count;
	struct leap_inbox inbox;
	int ret = leap_inbox_open(
		&inbox, leap_run_path(&m->result->run, LEAP_RUN_CONTROL).text,
		has_workload, (size_t)(buffer_mib * (1 << 20)), m->diag);

	if (ret)
		return ret;
	leap_control_hold(inbox.control_fd);
	m->inbox = &inbox;
	ret = has_workload ? record_with_workload(m) : m->record(m);
	m->inbox = NULL;
	leap_inbox_close(&inbox);
	return ret;
}

static int exit_status(const struct leap_measurement *m)
{
	for (size_t i = 0; i < m->info.outcomes.count; i++)
		if (leap_outcome_status(&m->info.outcomes.at[i]))
			return leap_outcome_status(&m->info.outcomes.at[i]);
	if (m->exec_error)
		return leap_outcome_status(
			&(struct leap_outcome){ .exec_error = m->exec_error });
	return m->info.outcomes.count < leap_plan_turns(m->plan) ?
		       128 + m->stop_signal :
		       0;
}

static const char *label_of(const struct leap_plan *plan)
{
	if (!plan->contenders.count)
		return "capture";
	return plan->contenders.at->jobs->argv ?
		       plan->contenders.at->jobs->argv[0] :
		       "bench";
}

static bool is_unfinished(const struct leap_measurement *m)
{
	const struct leap_plan *plan = m->plan;
	size_t count = m->info.outcomes.count;

	return count < leap_plan_turns(plan) ||
	       (count && m->info.outcomes.at[count - 1].interrupted) ||
	       (plan->until_precise && !plan->closed);
}

/* Writes the run.json that a study has until its instruments are open. */
static int begin_study(void *context, const struct leap_run *run)
{
	struct leap_measurement early = *(struct leap_measurement *)context;
	struct leap_measured draft = { .run = *run };
	/* A resumed study is locked already, and so is a scratch folder. */
	int ret = early.wanted->session.study || early.wanted->streamed ?
			  0 :
			  leap_run_lock(run->folder.text, early.diag);

	early.result = &draft;
	early.info.started = time(NULL);
	return ret ? ret : leap_info_save(&early, early.diag);
}

static int make(struct leap_measurement *m, const char *folder)
{
	struct leap_measured *result = m->result;
	int ret = leap_signals_catch(&m->signals, m->diag);

	if (!ret)
		ret = leap_run_create_filled(
			&result->run, folder, label_of(&m->wanted->plan),
			m->wanted->session.keys ? begin_study : NULL, m,
			m->diag);
	if (ret)
		return ret;
	/* With --remote, calipers from here would use the wrong counter. */
	ret = m->remote ? record_with_workload(m) : record_with_inbox(m);
	leap_signals_release(&m->signals);
	if (m->exec_error)
		m->wanted->observer.note("error: cannot run %s: %s",
					 label_of(m->plan),
					 strerror(m->exec_error));
	result->iterations = m->info.outcomes.count;
	result->failed = m->info.failed_hook;
	result->unfinished = is_unfinished(m);
	result->status = exit_status(m);
	if (!result->kept)
		leap_run_discard(&result->run);
	return ret;
}

int leap_measurement_make(struct leap_measurement *m, const char *folder)
{
	int ret;

	m->info.machine = leap_machine_describe();
	ret = m->info.machine ?
		      leap_git_label(m->wanted->label, m->info.machine,
				     &m->info.label, m->diag) :
		      leap_fail_memory(m->diag);
	if (!ret)
		ret = make(m, folder);
	cJSON_Delete(m->info.label);
	cJSON_Delete(m->info.machine);
	free(m->info.outcomes.at);
	free(m->info.pauses.at);
	return ret;
}

static int record_marks(struct leap_measurement *m)
{
	const struct leap_rig_options *rig = &m->wanted->rig;
	struct leap_recorder *recorder;
	int ret = leap_measurement_describe(m, NULL);

	if (!ret)
		ret = leap_mark_log_start(
			rig->line ? rig->line : LEAP_LINE_LOAD,
			rig->meter_rate_hz > 0 ? rig->meter_rate_hz :
						 LEAP_DEFAULT_RATE_HZ,
			leap_run_path(&m->result->run, LEAP_RUN_MARKS).text,
			&recorder, m->diag);
	return ret ? ret : leap_measurement_follow(m, recorder);
}

int leap_mark(struct leap_measurement_options *wanted,
	      struct leap_measured *result, struct leap_diag *diag)
{
	struct leap_measurement m = { wanted, result, diag, record_marks,
				      .plan = &wanted->plan };

	*result = (struct leap_measured){ 0 };
	return leap_measurement_make(&m, wanted->folder);
}
