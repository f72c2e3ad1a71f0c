#include "acquire/workload/design.h"

#include <stdlib.h>

#include "acquire/workload/template.h"
#include "base/json.h"
#include "base/print.h"
#include "base/string_pool.h"
#include "base/suggest.h"
#include "base/utf8.h"

struct counted_exclusion {
	struct leap_exclusion exclusion;
	size_t matches;
};

struct expansion {
	const struct leap_design *design;
	struct leap_contenders *all;
	struct leap_diag *diag;
	struct leap_factors factors;
	uint32_t shared; /* the factors that a hook or a metric names */
	LEAP_ARRAY(struct counted_exclusion) exclusions;
	struct leap_string_pool *labels; /* those given so far */
};

/* A command as the user wrote it. */
struct form {
	const char *script;
	const char *name; /* or NULL */
};

static struct form form_of(const struct leap_design *design,
			   char *const *scripts, size_t at)
{
	return (struct form){ scripts[at], at < design->names.count ?
						   design->names.at[at] :
						   NULL };
}

static uint32_t factors_of(const struct expansion *job, struct form form)
{
	return job->shared | leap_template_uses(form.script, &job->factors) |
	       leap_template_uses(form.name, &job->factors);
}

static int take_factors(struct expansion *job)
{
	const struct leap_words *scans = &job->design->scans;
	struct leap_factors *factors = &job->factors;

	if (scans->count > LEAP_MOST_FACTORS)
		return leap_fail(job->diag, -E2BIG,
				 "--scan: a study has %d parameters at most",
				 LEAP_MOST_FACTORS);
	for (size_t i = 0; i < scans->count; i++) {
		struct leap_factor *factor = &factors->at[factors->count++];
		int ret = leap_factor_parse(scans->at[i], factor, job->diag);

		if (ret)
			return ret;
		factors->names[i] = factor->name;
		if (leap_index_of(factor->name, factors->names, i) < i)
			return leap_fail(job->diag, -EINVAL,
					 "--scan %s is given twice; list all "
					 "its values in one",
					 factor->name);
	}
	return 0;
}

/* Returns the factors that `text` names, after a look for a misspelt one. */
static uint32_t survey(const struct expansion *job, const char *text)
{
	leap_template_warn_of_slip(text, &job->factors, job->diag);
	return leap_template_uses(text, &job->factors);
}

/* Refuses an unused parameter, and too many commands, before any is made. */
static int check_product(struct expansion *job, char *const *scripts)
{
	const struct leap_design *design = job->design;
	uint32_t ever_used = 0;
	double total = 0; /* a double cannot wrap around */
	size_t count = 0;

	for (size_t role = LEAP_SETUP; role < LEAP_ROLES; role++)
		job->shared |= survey(job, design->hooks[role]);
	for (size_t i = 0; i < job->all->metrics.count; i++)
		job->shared |= survey(job, job->all->metrics.at[i].script);
	for (; scripts[count]; count++) {
		struct form form = form_of(design, scripts, count);
		uint32_t used = job->shared | survey(job, form.script) |
				survey(job, form.name);
		double product = 1;

		for (size_t i = 0; i < job->factors.count; i++)
			if (used >> i & 1)
				product *= (double)job->factors.at[i].count;
		total += product;
		ever_used |= used;
	}
	if (design->names.count > count)
		return leap_fail(
			job->diag, -EINVAL,
			"--name \"%.100s\" has no command to name; the "
			"first --name is for the first command, and "
			"so on",
			design->names.at[count]);
	for (size_t i = 0; i < job->factors.count; i++)
		if (!(ever_used >> i & 1))
			return leap_fail(job->diag, -EINVAL,
					 "--scan: {%s} is not in \"%.100s\"%s; "
					 "put it where the value goes",
					 job->factors.names[i], *scripts,
					 count > 1 ? " or another command" :
						     "");
	if (total <= LEAP_MOST_COMMANDS)
		return 0;
	return leap_fail(job->diag, -E2BIG,
			 "that makes %s commands, and a bench has %d at most, "
			 "counted before --exclude; scan fewer values, or "
			 "split the study",
			 total < 1e300 ? leap_digits(total, 15).text :
					 "countless",
			 LEAP_MOST_COMMANDS);
}

static int take_exclusions(struct expansion *job)
{
	const struct leap_words *texts = &job->design->exclusions;
	int ret = 0;

	for (size_t i = 0; i < texts->count && !ret; i++) {
		if (LEAP_PUSH(job->exclusions, (struct counted_exclusion){ 0 }))
			return leap_fail_memory(job->diag);
		ret = leap_exclusion_parse(texts->at[i], &job->factors,
					   &job->exclusions.at[i].exclusion,
					   job->diag);
	}
	return ret;
}

static bool is_excluded(struct expansion *job,
			const struct leap_combination *combination)
{
	bool excluded = false;

	for (size_t i = 0; i < job->exclusions.count; i++) {
		struct counted_exclusion *each = &job->exclusions.at[i];

		if (!leap_exclusion_matches(&each->exclusion, &job->factors,
					    combination))
			continue;
		each->matches++;
		excluded = true;
	}
	return excluded;
}

/* Sets a job's script and description, unless `text` is NULL. */
static bool fill_job(const struct expansion *job, const char *text,
		     const struct leap_combination *combination,
		     struct leap_job *made)
{
	if (!text)
		return true;
	made->script = leap_template_fill(text, &job->factors, combination);
	if (made->script)
		made->description =
			leap_command_describe((char *[]){ made->script, NULL });
	return made->description;
}

/* Adds a contender with hooks and metrics, but no command. NULL is -ENOMEM. */
static struct leap_contender *
add_contender(const struct expansion *job,
	      const struct leap_combination *combination)
{
	struct leap_contenders *all = job->all;
	struct leap_contender *made;
	bool ok = true;

	if (LEAP_PUSH(*all, (struct leap_contender){ 0 }))
		return NULL;
	made = &all->at[all->count - 1];
	for (size_t role = LEAP_SETUP; role < LEAP_ROLES; role++)
		ok &= fill_job(job, job->design->hooks[role], combination,
			       &made->jobs[role]);
	if (all->metrics.count)
		made->metrics =
			calloc(all->metrics.count, sizeof(*made->metrics));
	for (size_t i = 0; i < all->metrics.count && ok; i++)
		ok = made->metrics && fill_job(job, all->metrics.at[i].script,
					       combination, &made->metrics[i]);
	return ok ? made : NULL;
}

/* Returns the combination as JSON, to free(), or NULL without memory. */
static char *parameters_of(const struct leap_factors *factors,
			   const struct leap_combination *combination)
{
	cJSON *json = cJSON_CreateObject();
	bool ok = json;
	char *text;

	for (size_t i = 0; i < factors->count; i++) {
		struct leap_numeral room;
		char *name;

		if (!(combination->used >> i & 1))
			continue;
		name = leap_utf8_mend(factors->names[i]);
		ok &= name &&
		      leap_json_add_text(
			      json, name,
			      leap_factor_value(&factors->at[i],
						combination->places[i], &room));
		free(name);
	}
	text = ok ? cJSON_PrintUnformatted(json) : NULL;
	cJSON_Delete(json);
	return text;
}

/* Appends the newest contender's number and values to its description. */
static int tell_apart(const struct expansion *job,
		      const struct leap_combination *combination,
		      struct leap_contender *made)
{
	char *longer = NULL;
	size_t bytes;
	FILE *out = leap_text_stream(&longer, &bytes);

	if (!out)
		return -ENOMEM;
	fprintf(out, "%s #%zu", made->jobs->description, job->all->count);
	for (size_t i = 0; i < job->factors.count; i++) {
		const struct leap_factor *factor = &job->factors.at[i];
		uint64_t place = combination->places[i];
		struct leap_numeral room;
		const char *text = leap_factor_value(factor, place, &room);

		if (!(combination->used >> i & 1))
			continue;
		if (job->factors.count > 1)
			leap_print(out, " %s=%s", factor->name, text);
		else if (*text || place + 1 < factor->count)
			leap_print(out, " %.*s", (int)strcspn(text, "\r\n"),
				   text);
	}
	free(made->jobs->description);
	made->jobs->description = NULL;
	if (fclose(out)) {
		free(longer);
		return -ENOMEM;
	}
	made->jobs->description = longer;
	return 0;
}

/*
 * A command without a name is labelled by its text. The same text may well come
 * twice, as in a test of A against itself, and is then told apart.
 */
static int label_by_text(const struct expansion *job,
			 const struct leap_combination *combination,
			 struct leap_contender *made)
{
	while (leap_pool_find(job->labels, made->jobs->description))
		if (tell_apart(job, combination, made))
			return leap_fail_memory(job->diag);
	made->jobs->label = strdup(made->jobs->description);
	return made->jobs->label ? 0 : leap_fail_memory(job->diag);
}

static int label_by_name(const struct expansion *job, const char *name,
			 const struct leap_combination *combination,
			 struct leap_contender *made)
{
	uint32_t lacking =
		combination->used & ~leap_template_uses(name, &job->factors);
	struct leap_job named = { 0 };
	const char *label;

	fill_job(job, name, combination, &named);
	free(named.script);
	label = made->jobs->label = named.description;
	if (!label)
		return leap_fail_memory(job->diag);
	if (!label[strspn(label, " ")])
		return leap_fail(job->diag, -EINVAL,
				 "--name \"%.100s\" leaves a command without a "
				 "name; put a word in it",
				 name);
	if (!leap_pool_find(job->labels, label))
		return 0;
	return leap_fail(
		job->diag, -EINVAL,
		"--name \"%.100s\": two commands would be called \"%s\"; %s",
		name, label,
		lacking ? leap_phrase("put {%s} in the name",
				      job->factors.names[ffs((int)lacking) - 1])
				  .text :
			  "give each a name of its own");
}

static int add_command(const struct expansion *job, struct form form,
		       const struct leap_combination *combination)
{
	struct leap_contender *made = add_contender(job, combination);
	int ret;

	if (!made)
		return leap_fail_memory(job->diag);
	made->parameters = parameters_of(&job->factors, combination);
	made->template = strdup(form.name ? form.name : form.script);
	if (!made->parameters || !made->template ||
	    !fill_job(job, form.script, combination, made->jobs))
		return leap_fail_memory(job->diag);
	ret = form.name ? label_by_name(job, form.name, combination, made) :
			  label_by_text(job, combination, made);
	if (!ret && !leap_pool_intern(job->labels, made->jobs->label))
		return leap_fail_memory(job->diag);
	return ret;
}

/* Counts as nested loops would, with the first --scan outermost. */
static bool next_combination(const struct leap_factors *factors,
			     struct leap_combination *combination)
{
	for (size_t i = factors->count; i--;) {
		if (!(combination->used >> i & 1))
			continue;
		if (++combination->places[i] < factors->at[i].count)
			return true;
		combination->places[i] = 0;
	}
	return false;
}

static int add_commands(struct expansion *job, char *const *scripts)
{
	int ret = 0;

	for (size_t i = 0; scripts[i] && !ret; i++) {
		struct form form = form_of(job->design, scripts, i);
		struct leap_combination combination = { .used = factors_of(
								job, form) };

		do {
			if (!is_excluded(job, &combination))
				ret = add_command(job, form, &combination);
		} while (!ret && next_combination(&job->factors, &combination));
	}
	for (size_t i = 0; i < job->exclusions.count && !ret; i++)
		if (!job->exclusions.at[i].matches)
			leap_warn(job->diag,
				  "--exclude %.200s has no effect, since no "
				  "command has all those parameters",
				  job->design->exclusions.at[i]);
	return ret;
}

static int take_metrics(const struct expansion *job)
{
	const struct leap_words *texts = &job->design->metrics;
	int ret = 0;

	for (size_t i = 0; i < texts->count && !ret; i++)
		ret = leap_metrics_add(&job->all->metrics, texts->at[i],
				       job->diag);
	return ret;
}

int leap_design_add_program(const struct leap_design *design, char *const *argv,
			    struct leap_contenders *all, struct leap_diag *diag)
{
	const struct expansion job = { design, all, diag, .shared = 0 };
	struct leap_contender *made;
	int ret = take_metrics(&job);

	if (ret)
		return ret;
	made = add_contender(&job, &(struct leap_combination){ 0 });
	if (!made)
		return leap_fail_memory(diag);
	made->jobs->argv = argv;
	made->jobs->description = leap_command_describe(argv);
	return made->jobs->description ? 0 : leap_fail_memory(diag);
}

int leap_design_add_scripts(const struct leap_design *design,
			    char *const *scripts, struct leap_contenders *all,
			    struct leap_diag *diag)
{
	struct expansion job = { design, all, diag, .labels = leap_pool_new() };
	int ret = job.labels ? take_metrics(&job) : leap_fail_memory(diag);

	if (!ret)
		ret = take_factors(&job);
	if (!ret && *scripts)
		ret = check_product(&job, scripts);
	if (!ret && *scripts)
		ret = take_exclusions(&job);
	if (!ret)
		ret = add_commands(&job, scripts);
	if (!ret && leap_contenders_pack(all))
		ret = leap_fail_memory(diag);
	for (size_t i = 0; i < job.exclusions.count; i++)
		leap_exclusion_free(&job.exclusions.at[i].exclusion);
	for (size_t i = 0; i < job.factors.count; i++)
		leap_factor_free(&job.factors.at[i]);
	free(job.exclusions.at);
	leap_pool_free(job.labels);
	return ret;
}

void leap_design_free(struct leap_design *design)
{
	free((void *)design->scans.at);
	free((void *)design->exclusions.at);
	free((void *)design->names.at);
	free((void *)design->metrics.at);
}
