/*
 * Decides when a device is read and when its scans are written. Each wake-up
 * adds to the energy that is being measured, so both happen as seldom as the
 * limit on a kill's loss allows. Times are of CLOCK_MONOTONIC.
 */
#ifndef LEAP_ACQUIRE_CADENCE_H
#define LEAP_ACQUIRE_CADENCE_H

#include "acquire/devices/device.h"

/*
 * The longest time between two reads of a device that is not polled. A round
 * number would stay in step with a device's packets, and might never see one
 * just as it arrives, which is when its arrival time is most exact.
 */
#define LEAP_READ_EVERY_NS 137000000

/* Returns how long each call of the device's read may last. */
int64_t leap_cadence_read_ns(const struct leap_device *device);

/*
 * Returns the longest time between two writes of the device's scans. If the
 * sampler is `lent` to the marker, each write follows a read at once.
 */
int64_t leap_cadence_write_ns(const struct leap_device *device, bool lent);

/* Returns that time for any device, while someone waits for the scans. */
int64_t leap_cadence_prompt_ns(bool lent);

/* When a lent sampler last read, and last woke the writer. Zero it first. */
struct leap_cadence {
	int64_t read_ns;
	int64_t write_ns;
};

/* The work that follows a mark. */
enum leap_duty {
	LEAP_DUTY_NONE,
	LEAP_DUTY_READ,
	LEAP_DUTY_READ_AND_WRITE,
};

/*
 * Returns the work that cannot wait for the mark at `next_ns`, and notes it as
 * done at `now_ns`. `write_every_ns` is from leap_cadence_write_ns().
 */
enum leap_duty leap_cadence_duty(struct leap_cadence *cadence, int64_t now_ns,
				 int64_t next_ns, int64_t write_every_ns);

#endif
