/* Writes an acquired run's run.json: what ran, how it ended, and on what. */
#include <math.h>
#include <sys/wait.h>

#include "acquire/measurement_parts.h"
#include "caliper/counter.h"
#include "run/journal.h"
#include "run/label.h"
#include "run/study.h"

#define BLOCK_BYTES 512

static bool add_machine(cJSON *json, const struct leap_info *info)
{
	cJSON *machine = cJSON_Duplicate(info->machine, true);
	bool ok = leap_json_add_text(machine, "counter", LEAP_COUNTER_NAME);

	ok &= leap_json_add_number(
		machine, "counter_hz",
		info->counter_hz > 0 ? round(info->counter_hz) : NAN);
	ok &= leap_json_add(machine, "counter_invariant",
			    cJSON_CreateBool(info->counter.invariant));
	ok &= leap_json_add_text(machine, "clocksource",
				 info->counter.clocksource);
	return leap_json_add(json, "machine", machine) && ok;
}

/* This repeats the capture's header, for people and for other tools. */
static bool add_instrument(cJSON *json, const struct leap_header *header)
{
	cJSON *instrument = cJSON_AddObjectToObject(json, "instrument");
	bool ok = leap_json_add(instrument, "board",
				leap_board_to_json(&header->board));
	cJSON *streams = cJSON_AddArrayToObject(instrument, "streams");

	for (size_t i = 0; i < header->stream_count; i++)
		ok &= leap_json_add(streams, NULL,
				    leap_stream_to_json(&header->streams[i]));
	return ok;
}

static bool add_commands(cJSON *json, const struct leap_plan *plan)
{
	const struct leap_contenders *all = &plan->contenders;
	cJSON *words = cJSON_AddArrayToObject(json, "command");
	cJSON *labels;
	cJSON *scripts;
	cJSON *templates;
	cJSON *parameters;
	bool ok = words;

	if (!all->count || all->at->jobs->argv) {
		for (char *const *word = all->count ? all->at->jobs->argv :
						      NULL;
		     word && *word; word++)
			ok &= leap_json_add_text(words, NULL, *word);
		return ok;
	}
	labels = cJSON_AddArrayToObject(json, "commands");
	scripts = cJSON_AddArrayToObject(json, "scripts");
	templates = cJSON_AddArrayToObject(json, "templates");
	parameters = cJSON_AddArrayToObject(json, "parameters");
	for (size_t i = 0; i < all->count; i++) {
		ok &= leap_json_add_text(labels, NULL, all->at[i].jobs->label);
		ok &= leap_json_add_text(scripts, NULL,
					 all->at[i].jobs->script);
		ok &= leap_json_add_text(templates, NULL, all->at[i].template);
		ok &= leap_json_add(parameters, NULL,
				    cJSON_Parse(all->at[i].parameters));
	}
	return leap_json_add_u64(json, "seed", plan->seed) && ok;
}

/* Adds each metric's command, or else its value if there are `values`. */
static bool add_metrics(cJSON *json, const struct leap_metrics *metrics,
			const double *values)
{
	cJSON *all = metrics->count ? cJSON_AddObjectToObject(json, "metrics") :
				      NULL;
	bool ok = true;

	for (size_t i = 0; i < metrics->count; i++) {
		const struct leap_metric *metric = &metrics->at[i];

		ok &= values ? leap_json_add_number(all, metric->name,
						    values[i]) :
			       leap_json_add_text(all, metric->name,
						  metric->script);
	}
	return ok;
}

static double seconds_of(struct timeval time)
{
	return (double)(time.tv_sec * 1000000 + time.tv_usec) / 1e6;
}

static bool add_outcome(cJSON *iterations, const struct leap_outcome *outcome,
			const struct leap_metrics *metrics)
{
	const struct rusage *usage = &outcome->usage;
	const struct {
		const char *key;
		double value;
	} counts[] = {
		{ "user_s", seconds_of(usage->ru_utime) },
		{ "system_s", seconds_of(usage->ru_stime) },
		{ "max_rss_kib", (double)usage->ru_maxrss },
		{ "read_bytes", (double)usage->ru_inblock * BLOCK_BYTES },
		{ "written_bytes", (double)usage->ru_oublock * BLOCK_BYTES },
		{ "minor_faults", (double)usage->ru_minflt },
		{ "major_faults", (double)usage->ru_majflt },
		{ "voluntary_switches", (double)usage->ru_nvcsw },
		{ "involuntary_switches", (double)usage->ru_nivcsw },
		{ "temperature_c", outcome->temperature_c },
		{ "frequency_mhz", outcome->frequency_mhz },
		{ "others_cpu_s", outcome->others_cpu_s },
		{ LEAP_OWN_CPU_KEY, outcome->leap_cpu_s },
	};
	const struct leap_turn *turn = &outcome->turn;
	int status = outcome->wait_status;
	cJSON *json = cJSON_CreateObject();
	bool ok = leap_json_add_number(json, "exit_status",
				       leap_outcome_status(outcome));

	ok &= leap_json_add_number(
		json, "signal",
		WIFSIGNALED(status) ? (double)WTERMSIG(status) : NAN);
	ok &= leap_json_add_u64(json, "start_ticks", outcome->start_ticks);
	ok &= leap_json_add_u64(json, "end_ticks", outcome->end_ticks);
	for (size_t i = 0; i < LEAP_COUNT(counts); i++)
		ok &= leap_json_add_number(json, counts[i].key,
					   counts[i].value);
	ok &= leap_json_add_number(json, "iteration",
				   turn->iteration ? (double)turn->iteration :
						     NAN);
	ok &= leap_json_add_text(json, "command", turn->job->label);
	ok &= leap_json_add(json, "warmup", cJSON_CreateBool(turn->warmup));
	ok &= leap_json_add(json, "interrupted",
			    cJSON_CreateBool(outcome->interrupted));
	ok &= leap_json_add(json, "timed_out",
			    cJSON_CreateBool(outcome->timed_out));
	ok &= add_metrics(json, metrics, outcome->metrics);
	ok &= leap_perf_add_json(json, &outcome->counts);
	return leap_json_add(iterations, NULL, json) && ok;
}

int leap_info_journal(struct leap_measurement *m)
{
	struct leap_info *info = &m->info;
	int ret = 0;

	/* Other runs have one iteration, or are read only once they end. */
	if (!info->header || m->wanted->streamed ||
	    (!m->wanted->session.keys && leap_plan_turns(m->plan) < 2) ||
	    m->remote)
		return 0;
	while (!ret && info->journalled < info->outcomes.count) {
		cJSON *entries = cJSON_CreateArray();

		ret = add_outcome(entries,
				  &info->outcomes.at[info->journalled++],
				  &m->plan->contenders.metrics) ?
			      leap_journal_add(&m->result->run, entries->child,
					       m->diag) :
			      leap_fail_memory(m->diag);
		cJSON_Delete(entries);
	}
	return ret;
}

static bool add_session(cJSON *json, const cJSON *keys)
{
	bool ok = true;

	for (const cJSON *at = keys ? keys->child : NULL; at; at = at->next)
		ok &= leap_json_add(json, at->string,
				    cJSON_Duplicate(at, true));
	return ok;
}

/* A bench has its first run.json before its source is known. */
static const char *source_of(const struct leap_measurement *m)
{
	if (m->info.header)
		return m->info.header->source;
	return m->wanted->session.keys ? NULL : "mark";
}

int leap_info_save(const struct leap_measurement *m, struct leap_diag *diag)
{
	const struct leap_run *run = &m->result->run;
	const struct leap_info *info = &m->info;
	cJSON *json = leap_run_info_new(run, source_of(m));
	const struct leap_metrics *metrics = &m->plan->contenders.metrics;
	bool ok =
		add_commands(json, m->plan) &&
		add_metrics(json, metrics, NULL) &&
		leap_json_add_number(json, "cooldown_s", m->plan->cooldown_s) &&
		add_session(json, m->wanted->session.keys);
	cJSON *iterations = cJSON_AddArrayToObject(json, "runs");
	char started[32] = "";
	struct tm utc;
	int ret;

	for (size_t i = 0; i < info->outcomes.count; i++)
		ok &= add_outcome(iterations, &info->outcomes.at[i], metrics);
	ok &= leap_label_copy(json, info->label);
	/* The other host's label is of whatever folder ssh starts in. */
	if (m->remote)
		ok &= leap_label_fix(json);
	if (info->failed_hook)
		ok &= leap_json_add_text(json, "failed_hook",
					 info->failed_hook);
	ok &= leap_pauses_to_json(&info->pauses, json);
	ok &= leap_json_add_u64(json, "lost_calipers", info->lost_calipers);
	if (info->ended)
		ok &= leap_json_add_number(json, LEAP_OWN_CPU_KEY,
					   info->leap_cpu_s);
	if (gmtime_r(&info->started, &utc))
		strftime(started, sizeof(started), "%Y-%m-%dT%H:%M:%SZ", &utc);
	ok &= leap_json_add_text(json, "started", started);
	ok = ok && add_machine(json, info) &&
	     (!info->header || add_instrument(json, info->header));
	if (ok && info->ended)
		return leap_run_info_save(run, json, diag);
	/* Describing the control file now would add to the measured energy. */
	ret = ok ? leap_json_save(leap_run_path(run, LEAP_RUN_INFO).text, json,
				  diag) :
		   leap_fail_memory(diag);
	cJSON_Delete(json);
	return ret;
}
