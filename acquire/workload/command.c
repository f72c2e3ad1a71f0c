#include "acquire/workload/command.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/print.h"
#include "base/utf8.h"

#define LONGEST_DESCRIPTION_BYTES 200

char *leap_command_describe(char *const *argv)
{
	char line[LONGEST_DESCRIPTION_BYTES + 1] = "";
	char *text = NULL;
	size_t bytes;
	FILE *out = leap_text_stream(&text, &bytes);

	if (!out)
		return NULL;
	for (char *const *word = argv; *word; word++)
		leap_append(line, sizeof(line), "%s%s", word == argv ? "" : " ",
			    *word);
	leap_utf8_put_printable(line, out);
	if (strlen(line) == LONGEST_DESCRIPTION_BYTES)
		fputs("...", out);
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}

typedef void text_fn(char **text, void *context);

static void visit_job(struct leap_job *job, text_fn *visit, void *context)
{
	visit(&job->script, context);
	visit(&job->description, context);
	visit(&job->label, context);
}

/* Calls `visit` for each string that the contenders own, even a NULL one. */
static void visit_texts(struct leap_contenders *all, text_fn *visit,
			void *context)
{
	for (size_t i = 0; i < all->count; i++) {
		struct leap_contender *each = &all->at[i];

		for (size_t role = 0; role < LEAP_ROLES; role++)
			visit_job(&each->jobs[role], visit, context);
		for (size_t n = 0; each->metrics && n < all->metrics.count; n++)
			visit_job(&each->metrics[n], visit, context);
		visit(&each->parameters, context);
		visit(&each->template, context);
	}
}

static void add_size(char **text, void *bytes)
{
	*(size_t *)bytes += *text ? strlen(*text) + 1 : 0;
}

static void move_text(char **text, void *context)
{
	char **room = context;
	char *moved = *room;

	if (!*text)
		return;
	*room = stpcpy(moved, *text) + 1;
	free(*text);
	*text = moved;
}

static void free_text(char **text, void *context)
{
	(void)context;
	free(*text);
}

int leap_contenders_pack(struct leap_contenders *all)
{
	size_t metrics_bytes = all->metrics.count * sizeof(struct leap_job);
	size_t bytes = all->count * (sizeof(*all->at) + metrics_bytes);
	struct leap_contender *packed;
	char *room;

	if (!all->count)
		return 0;
	visit_texts(all, add_size, &bytes);
	packed = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (packed == MAP_FAILED)
		return -ENOMEM;
	room = mempcpy(packed, all->at, all->count * sizeof(*packed));
	for (size_t i = 0; metrics_bytes && i < all->count; i++) {
		packed[i].metrics =
			memcpy(room, all->at[i].metrics, metrics_bytes);
		room += metrics_bytes;
		free(all->at[i].metrics);
	}
	free(all->at);
	all->at = packed;
	all->packed_bytes = bytes;
	visit_texts(all, move_text, (void *)&room);
	return 0;
}

void leap_contenders_free(struct leap_contenders *all)
{
	if (all->packed_bytes) {
		munmap(all->at, all->packed_bytes);
		return;
	}
	visit_texts(all, free_text, NULL);
	for (size_t i = 0; i < all->count; i++)
		free(all->at[i].metrics);
	free(all->at);
}
