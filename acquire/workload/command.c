#include "acquire/workload/command.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/print.h"
#include "base/utf8.h"

#define LONGEST_DESCRIPTION_BYTES 200

char *leap_command_describe(char *const *argv)
{
	char line[LONGEST_DESCRIPTION_BYTES + 1] = "";
	char *text = NULL;
	size_t bytes;
	FILE *out = open_memstream(&text, &bytes);

	if (!out)
		return NULL;
	for (char *const *word = argv; *word; word++)
		leap_append(line, sizeof(line), "%s%s", word == argv ? "" : " ",
			    *word);
	leap_utf8_put_printable(line, out);
	if (strlen(line) == LONGEST_DESCRIPTION_BYTES)
		fputs("...", out);
	fclose(out);
	return text;
}

static void free_job(struct leap_job *job)
{
	free(job->script);
	free(job->description);
	free(job->label);
}

void leap_contenders_free(struct leap_contenders *all)
{
	for (size_t i = 0; i < all->count; i++) {
		struct leap_contender *each = &all->at[i];

		for (size_t role = 0; role < LEAP_ROLES; role++)
			free_job(&each->jobs[role]);
		for (size_t n = 0; each->metrics && n < all->metrics.count; n++)
			free_job(&each->metrics[n]);
		free(each->metrics);
		cJSON_Delete(each->parameters);
		free(each->template);
	}
	free(all->at);
}
