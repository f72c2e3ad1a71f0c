#include "acquire/cadence.h"

#include "base/cpu.h"
#include <math.h>

/*
 * A scan is written within this time of being taken. A kill may lose 0.5 s, and
 * the rest of that is for threads that wake late.
 */
#define OLDEST_UNWRITTEN_S 0.42
#define PROMPT_WRITE_NS 200000000
/* On average, the last mark before a deadline precedes it by this much. */
#define MARK_LEAD_NS 30000000
/* A polled device wakes for each scan, so short reads cost it nothing more. */
#define SHORTEST_POLLED_READ_S 0.05
#define LONGEST_POLLED_READ_S 0.25

int64_t leap_cadence_read_ns(const struct leap_device *device)
{
	if (device->read_style != LEAP_READ_POLLS)
		return LEAP_READ_EVERY_NS;
	return llround(1e9 * fmin(fmax(1 / device->stream->rate_hz,
				       SHORTEST_POLLED_READ_S),
				  LONGEST_POLLED_READ_S));
}

/* Returns how old a scan can be that has yet to reach the sampler's ring. */
static double unread_s(const struct leap_device *device, bool lent)
{
	switch (device->read_style) {
	case LEAP_READ_FETCHES:
		return device->holds_s + (lent ? 0 : LEAP_READ_EVERY_NS / 1e9);
	case LEAP_READ_POLLS:
		/* A longer read ends with its only scan. */
		return SHORTEST_POLLED_READ_S + device->stream->stamp_err_s;
	default:
		return INFINITY;
	}
}

int64_t leap_cadence_prompt_ns(bool lent)
{
	return PROMPT_WRITE_NS + (lent ? MARK_LEAD_NS : 0);
}

int64_t leap_cadence_write_ns(const struct leap_device *device, bool lent)
{
	double longest_s = OLDEST_UNWRITTEN_S - unread_s(device, lent);

	return llround(
		fmax(1e9 * longest_s, (double)leap_cadence_prompt_ns(lent)));
}

LEAP_EACH_WAKEUP enum leap_duty leap_cadence_duty(struct leap_cadence *cadence,
						  int64_t now_ns,
						  int64_t next_ns,
						  int64_t write_every_ns)
{
	if (next_ns > cadence->write_ns + write_every_ns) {
		cadence->read_ns = cadence->write_ns = now_ns;
		return LEAP_DUTY_READ_AND_WRITE;
	}
	if (next_ns <= cadence->read_ns + LEAP_READ_EVERY_NS)
		return LEAP_DUTY_NONE;
	cadence->read_ns = now_ns;
	return LEAP_DUTY_READ;
}
