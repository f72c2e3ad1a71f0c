#include "report/tables/shared_ends.h"

#include <string.h>
#include <sys/param.h>

#define FEWEST_CUT_BYTES 6

void leap_shared_ends_add(struct leap_shared_ends *ends, const char *text)
{
	size_t length = strlen(text);
	const char *first_end;
	size_t same = 0;

	if (!ends->first)
		*ends = (struct leap_shared_ends){ text, length, length, length,
						   length };
	first_end = strchr(ends->first, '\0');
	ends->least_bytes = MIN(ends->least_bytes, length);
	ends->most_bytes = MAX(ends->most_bytes, length);
	while (same < ends->head_bytes && text[same] == ends->first[same])
		same++;
	ends->head_bytes = same;
	same = 0;
	while (same < MIN(ends->tail_bytes, length) &&
	       text[length - same - 1] == *(first_end - same - 1))
		same++;
	ends->tail_bytes = same;
}

bool leap_shared_ends_settle(struct leap_shared_ends *ends)
{
	size_t head = ends->head_bytes;
	const char *first_end;
	size_t tail;

	if (head == ends->most_bytes ||
	    ends->most_bytes >= sizeof(struct leap_phrase)) {
		ends->head_bytes = ends->tail_bytes = 0;
		return false;
	}
	first_end = strchr(ends->first, '\0');
	while (head && !strchr(" /", ends->first[head - 1]))
		head--;
	ends->head_bytes = head < FEWEST_CUT_BYTES ? 0 : head;
	tail = MIN(ends->tail_bytes, ends->least_bytes - ends->head_bytes);
	while (tail && *(first_end - tail) != ' ')
		tail--;
	ends->tail_bytes = tail < FEWEST_CUT_BYTES ? 0 : tail;
	return ends->head_bytes || ends->tail_bytes;
}

struct leap_phrase leap_shared_ends_cut(const struct leap_shared_ends *ends,
					const char *text)
{
	size_t bytes = strlen(text) - ends->head_bytes - ends->tail_bytes;

	return leap_phrase("%s%.*s%s",
			   ends->head_bytes ? LEAP_ELLIPSIS " " : "",
			   (int)bytes, text + ends->head_bytes,
			   ends->tail_bytes ? " " LEAP_ELLIPSIS : "");
}
