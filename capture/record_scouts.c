#include "capture/record_scouts.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/batches.h"

/* A scout stops at this much, and leaves the rest of its stretch to the walk.
 */
#define MOST_HEAD_BYTES ((size_t)1 << 20)

struct walk {
	struct leap_records *records;
	uint64_t first_offset;
	uint64_t stretch_bytes;
	leap_record_fn *take;
	void *context;
};

struct scout {
	const struct walk *walk;
	struct leap_records records;
	LEAP_ARRAY(struct leap_record) found;
	LEAP_ARRAY(char) heads; /* those of `found`, end to end */
};

/* Whatever a scout fails to fetch, the walk reads for itself. */
static void fetch(void *context)
{
	struct scout *scout = context;
	struct leap_record record;

	while (scout->heads.count + scout->found.count * sizeof(record) <
		       MOST_HEAD_BYTES &&
	       leap_records_next(&scout->records, &record) > 0)
		if (LEAP_APPEND(scout->heads, record.head,
				record.frame.head_bytes) ||
		    LEAP_PUSH(scout->found, record))
			return;
}

/* Takes the records that the walk itself finds, until it reaches `offset`. */
static int walk_to(const struct walk *walk, uint64_t offset)
{
	struct leap_record record;
	int ret = 0;

	while (!ret && walk->records->next_offset < offset &&
	       (ret = leap_records_next(walk->records, &record)) > 0)
		ret = walk->take(walk->context, &record);
	return ret;
}

/*
 * A scout starts in the middle of a record, where samples may look like one. So
 * its find counts only if the walk arrives exactly there.
 */
static int hand_over(void *context, size_t from, size_t to)
{
	struct scout *scout = context;
	const struct walk *walk = scout->walk;
	struct leap_records *records = walk->records;
	const char *head = scout->heads.at;
	int ret = 0;

	for (size_t i = 0; i < scout->found.count && !ret; i++) {
		struct leap_record *record = &scout->found.at[i];

		record->head = head;
		head += record->frame.head_bytes;
		ret = walk_to(walk, record->offset);
		if (ret || records->next_offset != record->offset)
			continue;
		leap_records_seek(records, leap_record_end(record),
				  records->file_bytes);
		ret = walk->take(walk->context, record);
	}
	scout->found.count = scout->heads.count = 0;
	leap_records_seek(&scout->records,
			  walk->first_offset + from * walk->stretch_bytes,
			  MIN(walk->first_offset + to * walk->stretch_bytes,
			      records->file_bytes));
	return ret;
}

int leap_records_each(struct leap_records *records, uint64_t stretch_bytes,
		      leap_record_fn *take, void *context)
{
	const struct walk walk = { records, records->next_offset, stretch_bytes,
				   take, context };
	struct scout scouts[2] = { { &walk, .records.fd = records->fd },
				   { &walk, .records.fd = records->fd } };
	uint64_t left_bytes = records->file_bytes -
			      MIN(records->next_offset, records->file_bytes);
	const struct leap_batches job = {
		.count = (size_t)(left_bytes / stretch_bytes) + 1,
		.batch = 1,
		.exchange = hand_over,
		.work = fetch,
		.workers = { &scouts[0], &scouts[1] }
	};
	int ret = job.count > 1 ? leap_batches_run(job) : 0;

	for (size_t i = 0; i < LEAP_COUNT(scouts); i++) {
		leap_records_end(&scouts[i].records);
		free(scouts[i].found.at);
		free(scouts[i].heads.at);
	}
	return ret ? ret : walk_to(&walk, UINT64_MAX);
}
