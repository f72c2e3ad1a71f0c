/* Reads the time with which a line of a console's or a program's log starts. */
#ifndef LEAP_BASE_LOG_TIME_H
#define LEAP_BASE_LOG_TIME_H

#include <stdbool.h>
#include <stdint.h>

/* Zephyr writes this where its buffer was full, and leap where it lost bytes.
 */
#define LEAP_LOG_DROPPED " messages dropped ---"

enum leap_log_clock {
	LEAP_LOG_UNTIMED,
	LEAP_LOG_TICKS, /* a whole number that states no unit */
	LEAP_LOG_ODD_DATE, /* its day and its month cannot be told apart */
	LEAP_LOG_UPTIME, /* counts from a start that the log does not state */
	LEAP_LOG_OF_DAY, /* hh:mm:ss, which may also be an uptime */
	LEAP_LOG_LOCAL, /* a date without a time zone, counted as UTC */
	LEAP_LOG_UTC,
	LEAP_LOG_HOST, /* CLOCK_MONOTONIC, with a bound, as --uart writes it */
};

/* A line's time. The numbers are set from LEAP_LOG_UPTIME on. */
struct leap_log_time {
	enum leap_log_clock clock;
	int64_t ns;
	int64_t digit_ns; /* the worth of its last digit */
	int64_t within_ns; /* the bound of a LEAP_LOG_HOST */
	const char *rest; /* what follows it in the line */
};

/*
 * Removes a terminal's codes for colours and the cursor from `line`, and makes
 * plain spaces of the no-break ones of pasted text.
 */
void leap_log_clean(char *line);

/* Reads a text that holds only a time. A number counts in `unit_ns`. */
struct leap_log_time leap_log_time_parse(const char *text, int64_t unit_ns);

/* Reads the start of a line. docs/find.md lists the forms. */
struct leap_log_time leap_log_time_of_line(const char *line);

#endif
