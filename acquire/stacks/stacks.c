/* Follows the processes and their mappings. */
#include "acquire/stacks/stacks.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "acquire/stacks/stacks_parts.h"
#include "acquire/stacks/unwind.h"
#include "base/minmax.h"

const char *leap_stacks_missing(void)
{
	return NULL;
}

void leap_stacks_ask(const struct leap_stacks_options *options,
		     struct perf_event_attr *attr)
{
	if (options->unwinding == LEAP_UNWIND_FRAME_POINTERS) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr->exclude_callchain_kernel = 1;
		return;
	}
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = LEAP_SAMPLED_REGISTERS;
	/* The kernel takes only whole words. */
	attr->sample_stack_user = options->stack_bytes & ~UINT32_C(7);
}

struct leap_stacks *leap_stacks_new(const struct leap_stacks_options *options,
				    struct leap_profile_writer *writer)
{
	struct leap_stacks *stacks = calloc(1, sizeof(*stacks));

	if (!stacks)
		return NULL;
	stacks->options = *options;
	stacks->writer = writer;
	stacks->jits.writer = writer;
	stacks->pythons.writer = writer;
	stacks->files = leap_files_new(writer);
	if (stacks->files)
		return stacks;
	free(stacks);
	return NULL;
}

static int by_pid(const void *a, const void *b)
{
	return LEAP_ORDER(((const struct leap_space *)a)->pid,
			  ((const struct leap_space *)b)->pid);
}

struct leap_space *leap_space_of(const struct leap_stacks *stacks, uint32_t pid)
{
	struct leap_space **found = tfind(&(struct leap_space){ .pid = pid },
					  &stacks->spaces, by_pid);

	return found ? *found : NULL;
}

static struct leap_space *find_or_add(struct leap_stacks *stacks, uint32_t pid)
{
	struct leap_space *space = leap_space_of(stacks, pid);

	if (space)
		return space;
	space = calloc(1, sizeof(*space));
	if (!space)
		return NULL;
	space->pid = pid;
	if (tsearch(space, &stacks->spaces, by_pid))
		return space;
	free(space);
	return NULL;
}

void leap_stacks_map(struct leap_stacks *stacks,
		     const struct leap_mapping *mapping)
{
	struct leap_space *space = find_or_add(stacks, mapping->pid);
	struct leap_code_file *file = leap_files_add(stacks->files, mapping);
	struct leap_address_range region = { .start = mapping->start,
					     .end = mapping->start +
						    mapping->bytes,
					     .offset = mapping->file_offset,
					     .content = file };

	if (!space)
		return;
	/* The first mapping after an exec says when the program began. */
	if (!space->regions.tree)
		space->began_ns = mapping->time_ns;
	if (file && *file->path != '/')
		region.offset = 0;
	leap_ranges_put(&space->regions, region);
	/* By any other name, it is found once a sample has fallen in it. */
	if (file && !space->python && strstr(basename(file->path), "python") &&
	    leap_files_load(stacks->files, space->pid, &region))
		space->python =
			leap_python_new(&stacks->pythons, space->pid, &region);
}

/* A line is "START-END rwxp OFFSET DEVICE INODE PATH", where PATH can lack. */
static void map_line(struct leap_stacks *stacks, uint32_t pid, char *line)
{
	struct leap_mapping mapping = { .pid = pid };
	char *at;

	line[strcspn(line, "\n")] = '\0';
	mapping.start = strtoull(line, &at, 16);
	if (*at != '-')
		return;
	mapping.bytes = strtoull(at + 1, &at, 16) - mapping.start;
	if (strlen(at) < 6 || at[3] != 'x')
		return;
	mapping.file_offset = strtoull(at + 5, &at, 16);
	at += strspn(at, " ");
	mapping.inode = strtoull(at + strcspn(at, " "), &at, 10);
	mapping.path = at + strspn(at, " ");
	leap_stacks_map(stacks, &mapping);
}

void leap_stacks_attach(struct leap_stacks *stacks, uint32_t pid)
{
	FILE *maps = fopen(leap_phrase("/proc/%u/maps", pid).text, "re");
	char *line = NULL;
	size_t size = 0;

	if (!maps)
		return;
	while (getline(&line, &size, maps) > 0)
		map_line(stacks, pid, line);
	free(line);
	fclose(maps);
}

void leap_stacks_fork(struct leap_stacks *stacks, uint32_t parent_pid,
		      uint32_t child_pid)
{
	struct leap_space *parent = leap_space_of(stacks, parent_pid);
	struct leap_space *child;

	if (parent_pid == child_pid)
		return;
	leap_stacks_exit(stacks, child_pid);
	child = parent ? find_or_add(stacks, child_pid) : NULL;
	if (!child)
		return;
	leap_ranges_copy(&child->regions, &parent->regions);
	child->began_ns = parent->began_ns;
	child->python =
		leap_python_fork(&stacks->pythons, parent->python, child_pid);
}

void leap_stacks_exec(struct leap_stacks *stacks, uint32_t pid)
{
	leap_stacks_exit(stacks, pid);
	find_or_add(stacks, pid);
}

void leap_stacks_exit(struct leap_stacks *stacks, uint32_t pid)
{
	struct leap_space *space = leap_space_of(stacks, pid);

	if (!space)
		return;
	tdelete(space, &stacks->spaces, by_pid);
	leap_python_end(&stacks->pythons, space->python);
	leap_perf_map_end(space->perf_map);
	leap_ranges_clear(&space->regions);
	free(space);
}

bool leap_stacks_in_haste(const struct leap_stacks *stacks)
{
	return stacks->pythons.readable_count;
}

uint64_t leap_stacks_glimpse(struct leap_stacks *stacks,
			     const struct leap_stack_sample *sample,
			     int64_t age_ns)
{
	struct leap_space *space = leap_space_of(stacks, sample->pid);

	if (!space || !space->python)
		return 0;
	return leap_python_glimpse(&stacks->pythons, space->python, sample,
				   age_ns);
}

void leap_stacks_finish(struct leap_stacks *stacks, struct leap_diag *diag)
{
	struct leap_diag unheard = { 0 };

	if (!stacks)
		return;
	if (stacks->options.unasked)
		diag = &unheard;
	/* The root of a tree is a node, which begins with its item. */
	while (stacks->spaces)
		leap_stacks_exit(stacks,
				 (*(struct leap_space **)stacks->spaces)->pid);
	leap_pythons_finish(&stacks->pythons, stacks->samples, diag);
	leap_files_finish(stacks->files, stacks->options.debuginfod,
			  stacks->samples, diag);
	leap_jits_finish(&stacks->jits, stacks->samples, diag);
	free(stacks);
}
