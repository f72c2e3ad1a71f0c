#include "report/energy/iterations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash_map.h"
#include "base/search.h"
#include "report/energy/axis.h"

#define INHERITED_FLAGS (LEAP_FLAG_FAILED | LEAP_FLAG_WARMUP)

/* One @command caliper, which is one execution of a command. */
struct command {
	struct leap_stretch span; /* on the capture's clock */
	struct leap_caliper_line *line;
};

/*
 * Finds commands, of which a study has many thousands. Each value is a place
 * among them, plus 1. Labels are interned, so a label's address is its key.
 */
struct index {
	struct leap_hash_map first; /* by label */
	struct leap_hash_map latest; /* by label */
	struct leap_hash_map numbered; /* by key_of() */
};

static uint64_t key_of(const struct index *index,
		       const struct leap_caliper_line *line)
{
	return leap_hash_pair(
		leap_hash_get(&index->first, (uintptr_t)line->command),
		line->iteration);
}

/* Unless `has_all` is set, a trim may have left out other commands. */
static const struct leap_caliper_line *
find_command(const struct command *commands, size_t count, bool has_all,
	     const struct index *index, const struct leap_region *region)
{
	const struct leap_caliper_line *own = region->caliper;
	const struct leap_column starts = { &commands->span.begin_s,
					    sizeof(*commands), count };
	size_t begun;

	if (own->iteration) {
		size_t place =
			leap_hash_get(&index->numbered, key_of(index, own));

		return place ? commands[place - 1].line : NULL;
	}
	if (count == 1 && has_all)
		return commands->line;
	begun = leap_count_below(starts, region->start_s, true);
	return begun && region->start_s <= commands[begun - 1].span.end_s ?
		       commands[begun - 1].line :
		       NULL;
}

/*
 * Fills the index, and numbers each command's warm-ups from 1, in order of
 * time. Returns 0 or -ENOMEM.
 */
static int index_commands(const struct command *commands, size_t count,
			  struct index *index)
{
	for (uint32_t i = 0; i < count; i++) {
		struct leap_caliper_line *line = commands[i].line;
		uint64_t label = (uintptr_t)line->command;
		uint32_t before = leap_hash_get(&index->latest, label);
		uint64_t key;

		line->warmup = (line->flags & LEAP_FLAG_WARMUP) != 0;
		if (line->warmup && before)
			line->warmup += commands[before - 1].line->warmup;
		if (leap_hash_put(&index->latest, label, i + 1) ||
		    (!before && leap_hash_put(&index->first, label, i + 1)))
			return -ENOMEM;
		key = key_of(index, line);
		if (!leap_hash_get(&index->numbered, key) &&
		    leap_hash_put(&index->numbered, key, i + 1))
			return -ENOMEM;
	}
	return 0;
}

int leap_iterations_assign(const struct leap_report *report,
			   struct leap_control *control)
{
	LEAP_ARRAY(struct command) commands = { 0 };
	bool has_all = !leap_is_stretch(&report->axis->header->trim);
	struct index index = { 0 };
	int ret;

	for (size_t i = 0; i < control->calipers.count; i++) {
		const struct leap_region *region =
			leap_report_region(report, i);
		double end_s = region->start_s + region->duration_s;
		const struct command command = {
			{ region->start_s,
			  isnan(region->duration_s) ? INFINITY : end_s },
			LEAP_BIG_AT(control->calipers.at, i)
		};

		if (!strcmp(command.line->tag, LEAP_TAG_COMMAND) &&
		    !isnan(region->start_s) && LEAP_PUSH(commands, command)) {
			free(commands.at);
			return -ENOMEM;
		}
	}
	if (!commands.at)
		return 0;
	qsort(commands.at, commands.count, sizeof(*commands.at),
	      leap_stretch_order);
	ret = index_commands(commands.at, commands.count, &index);
	for (size_t i = 0; i < control->calipers.count && !ret; i++) {
		struct leap_caliper_line *caliper =
			LEAP_BIG_AT(control->calipers.at, i);
		const struct leap_caliper_line *command =
			caliper->tag[0] == '@' ?
				NULL :
				find_command(commands.at, commands.count,
					     has_all, &index,
					     leap_report_region(report, i));
		unsigned int flags;

		if (!command)
			continue;
		caliper->iteration = command->iteration;
		caliper->warmup = command->warmup;
		caliper->command =
			caliper->command ? caliper->command : command->command;
		flags = command->flags & INHERITED_FLAGS;
		/*
		 * An iteration that was cut short has only some of its
		 * calipers, so their sum would be too small.
		 */
		if (command->iteration && !command->end.base)
			flags |= LEAP_FLAG_UNCLOSED;
		leap_report_region(report, i)->flags |= flags;
	}
	leap_hash_free(&index.first);
	leap_hash_free(&index.latest);
	leap_hash_free(&index.numbered);
	free(commands.at);
	return ret;
}
