/* Finds the low and the high level of a sync wire. */
#ifndef LEAP_SYNC_WIRE_LEVELS_H
#define LEAP_SYNC_WIRE_LEVELS_H

#include "capture/block_reader.h"

/* The channel that a sync wire feeds. */
struct leap_wire {
	const struct leap_capture *capture;
	struct leap_block_reader *reader; /* of that capture */
	const struct leap_stream *about; /* the description of `stream` */
	size_t stream;
	size_t channel; /* an index into the stream's channels */
	double delay_s; /* from the write to the instrument's input */
	/*
	 * If the wire is a port's pin: its bit, and room for a block's levels.
	 */
	int bit;
	float *levels;
};

/*
 * A wire's levels, in codes. If `low` equals `high`, the wire never switches
 * and stays at that code.
 */
struct leap_levels {
	double low; /* NAN where there is no readable sample */
	double high;
	double noise; /* standard deviation about either level */
};

/*
 * A survey stops at this many votes. It is a design choice: more would outvote
 * a longer disturbance, but would read more of the capture.
 */
#define LEAP_VOTES 32

/* The levels that one window of samples shows. */
struct leap_vote {
	struct leap_levels levels;
	double weight;
};

/* What a survey saw in the blocks before `next_block`. It starts zeroed. */
struct leap_poll {
	size_t next_block;
	struct leap_vote votes[LEAP_VOTES];
	size_t vote_count;
	size_t rests; /* the windows that show one level */
	struct leap_levels resting; /* in the first of those */
};

/*
 * Estimates the levels from the first minutes in which the wire switches. It
 * goes on from `settled`, and leaves there what further blocks cannot change.
 * Returns 0 or -ENOMEM.
 */
int leap_levels_find(const struct leap_wire *wire, struct leap_poll *settled,
		     struct leap_levels *levels);

/*
 * Estimates the levels from windows spread over the whole capture. It reads
 * every block only if few of them have edges. Returns 0 or -ENOMEM.
 */
int leap_levels_find_overall(const struct leap_wire *wire,
			     struct leap_levels *levels);

/*
 * Gives the wire a reader of its own, and room for the levels if it is a pin.
 * Returns 0 or -ENOMEM. Call leap_wire_close() whatever the result.
 */
int leap_wire_open(struct leap_wire *wire, bool is_pin);

/* Frees what leap_wire_open() allocated. */
void leap_wire_close(struct leap_wire *wire);

/* Returns the type of what leap_wire_codes() returns. */
static inline enum leap_code leap_wire_code(const struct leap_wire *wire)
{
	return wire->levels ? LEAP_F32 : wire->about->code;
}

/*
 * Returns the wire's codes in a block, as leap_block_part() does. A port's pin
 * has the codes 0 and 1.
 */
const void *leap_wire_codes(const struct leap_wire *wire, size_t block);

/* Returns what a code on the wire's channel stands for, usually in volts. */
double leap_wire_value(const struct leap_wire *wire, double code);

#endif
