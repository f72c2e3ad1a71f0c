#include "acquire/stacks/python.h"

#include <stdlib.h>

#include "acquire/stacks/foreign.h"
#include "acquire/stacks/names.h"
#include "base/host.h"

#define OLDEST_GLIMPSE_NS 2000000
#define ATTEMPTS 3
/* A glimpse is a word of its count, and then its functions. */
#define RING_WORDS ((size_t)1 << 19)
#define GLIMPSE_WORDS (1 + LEAP_MOST_PYTHON_FRAMES)
#define CUT_FLAG (UINT32_C(1) << 31)

static struct leap_python *add(struct leap_pythons *pythons,
			       const struct leap_python *model, uint32_t pid)
{
	struct leap_python *python = malloc(sizeof(*python));

	if (!python)
		return NULL;
	*python = *model;
	python->interpreter.pid = pid;
	pythons->readable_count += !python->refusal;
	return python;
}

struct leap_python *leap_python_new(struct leap_pythons *pythons, uint32_t pid,
				    const struct leap_address_range *region)
{
	const struct leap_code_file *file = region->content;
	const struct leap_python_symbols *symbols = &file->image->python;
	struct leap_python python = { .file = file };
	uint64_t shift;

	if (!symbols->evaluator.start ||
	    !leap_image_shift(file->image, region, &shift))
		return NULL;
	python.version_at = symbols->version ? symbols->version + shift : 0;
	python.interpreter.runtime = symbols->runtime + shift;
	python.interpreter.code_type = symbols->code_type + shift;
	if (!symbols->runtime || !symbols->code_type ||
	    gelf_getclass(file->image->elf) != ELFCLASS64)
		python.refusal = -ENOTSUP;
	return add(pythons, &python, pid);
}

struct leap_python *leap_python_fork(struct leap_pythons *pythons,
				     const struct leap_python *parent,
				     uint32_t child_pid)
{
	return parent ? add(pythons, parent, child_pid) : NULL;
}

void leap_python_end(struct leap_pythons *pythons, struct leap_python *python)
{
	if (python)
		pythons->readable_count -= !python->refusal;
	free(python);
}

/*
 * Before 3.11, only the file's name tells the version, as in libpython3.8.so.
 */
static int find_layout(struct leap_python *python)
{
	struct leap_interpreter *interpreter = &python->interpreter;
	const char *name = strstr(basename(python->file->path), "python3.");
	uint64_t minor = name ? strtoul(strchr(name, '.') + 1, NULL, 10) : 0;
	int status = 0;

	if (python->version_at) {
		status = leap_foreign_read(interpreter->pid, python->version_at,
					   &minor, sizeof(minor));
		minor = (minor >> 16) - 0x300;
	}
	if (!status)
		status = leap_python_layout(
			interpreter->pid, (unsigned int)minor,
			interpreter->runtime, &interpreter->layout);
	python->has_layout = !status;
	return status;
}

/* Reads the thread's functions into `glimpse`, and leaves it empty if torn. */
static int read_functions(struct leap_pythons *pythons,
			  struct leap_python *python, uint32_t tid,
			  uint32_t *glimpse)
{
	struct leap_python_frames frames;
	uint32_t functions[LEAP_MOST_PYTHON_FRAMES];
	int status = leap_python_frames(&python->interpreter, tid, &frames);

	*glimpse = 0;
	if (status || !frames.count)
		return status;
	if (!leap_python_name(pythons->names, &python->interpreter, &frames,
			      functions))
		return -EFAULT;
	for (size_t i = 0; i < frames.count; i++)
		if (functions[i])
			glimpse[++*glimpse] = functions[i];
	if (frames.cut)
		*glimpse |= CUT_FLAG;
	return 0;
}

/*
 * While a thread runs, a late reading only shifts the samples in time. Once it
 * sleeps, every late reading would find the function in which it waits.
 */
static bool has_stopped(const struct leap_stack_sample *sample)
{
	struct leap_proc_stat stat;

	return !sample->in_kernel &&
	       !(leap_proc_stat(sample->pid, sample->tid, &stat) &&
		 stat.running);
}

static bool has_room(struct leap_pythons *pythons)
{
	if (!pythons->names)
		pythons->names = leap_python_names_new(pythons->writer);
	/* A glimpse does not wrap, but runs on past the end. */
	if (!pythons->ring)
		pythons->ring =
			calloc(RING_WORDS + GLIMPSE_WORDS, sizeof(uint32_t));
	return pythons->names && pythons->ring;
}

uint64_t leap_python_glimpse(struct leap_pythons *pythons,
			     struct leap_python *python,
			     const struct leap_stack_sample *sample,
			     int64_t age_ns)
{
	uint64_t number = pythons->ring_end + 1;
	uint32_t *glimpse;
	int status;

	if (python->refusal || !has_room(pythons))
		return 0;
	glimpse = pythons->ring + pythons->ring_end % RING_WORDS;
	*glimpse = 0;
	status = python->has_layout ? 0 : find_layout(python);
	for (int i = 0;
	     python->has_layout && age_ns <= OLDEST_GLIMPSE_NS && i < ATTEMPTS;
	     i++) {
		status = read_functions(pythons, python, sample->tid, glimpse);
		if (!status)
			break;
	}
	if (status == -EPERM || status == -ENOSYS || status == -ENOTSUP) {
		python->refusal = status == -ENOTSUP ? -ENOTSUP : -EPERM;
		pythons->readable_count--;
	}
	if (!*glimpse || has_stopped(sample))
		return 0;
	pythons->ring_end += 1 + (*glimpse & ~CUT_FLAG);
	return number;
}

struct leap_glimpse leap_python_recall(const struct leap_pythons *pythons,
				       uint64_t number)
{
	const uint32_t *glimpse;

	if (!number || pythons->ring_end - number >= RING_WORDS - GLIMPSE_WORDS)
		return (struct leap_glimpse){ 0 };
	glimpse = pythons->ring + (number - 1) % RING_WORDS;
	return (struct leap_glimpse){ glimpse + 1, *glimpse & ~CUT_FLAG,
				      *glimpse & CUT_FLAG };
}

void leap_python_miss(struct leap_pythons *pythons,
		      const struct leap_python *python)
{
	pythons->missed_samples += !python->refusal;
	pythons->denied_samples += python->refusal == -EPERM;
	if (python->refusal == -ENOTSUP) {
		pythons->unsupported_samples++;
		pythons->unsupported = python->file;
	}
}

void leap_pythons_finish(struct leap_pythons *pythons, uint64_t samples,
			 struct leap_diag *diag)
{
	leap_python_names_free(pythons->names);
	free(pythons->ring);
	if (pythons->unsupported)
		leap_warn_of_share(
			diag, pythons->unsupported_samples, samples,
			"show the interpreter's functions and not Python's, "
			"since %s is not a 64-bit CPython " LEAP_PYTHON_VERSIONS
			"; use one of those, or run a later one with -X perf",
			pythons->unsupported->path);
	leap_warn_of_share(diag, pythons->denied_samples, samples,
			   "show the interpreter's functions and not Python's, "
			   "since leap may not read its memory; run leap as "
			   "root, or run Python 3.12 or later with -X perf");
	/* A few are missed in every run, as the interpreter starts and ends. */
	if (pythons->missed_samples * 10 >= samples)
		leap_warn_of_share(
			diag, pythons->missed_samples, samples,
			"are in Python functions that could not be read in "
			"time, and count as " LEAP_FRAME_PYTHON
			"; run leap as root or in the group leap, or use "
			"calipers "
			"and --by tag for code that runs in very short bursts");
}
