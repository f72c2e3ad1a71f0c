/*
 * Under leap: paced_calipers PER_SECOND SECONDS makes calipers at that rate,
 * which may be 0, for that long.
 */
#include <leap/caliper.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define STEP_US 2000

static double now_s(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	double start_s = now_s();
	double rate_hz;
	double length_s;
	long made = 0;

	if (argc != 3)
		return EXIT_FAILURE;
	rate_hz = strtod(argv[1], NULL);
	length_s = strtod(argv[2], NULL);
	while (now_s() < start_s + length_s) {
		double due = (now_s() - start_s) * rate_hz;
		double step_us = rate_hz > 0 ? 1e6 / rate_hz : 1e6 * length_s;

		for (; (double)made < due; made++) {
			struct leap_caliper caliper =
				leap_caliper_begin("paced");

			leap_caliper_end(&caliper);
		}
		usleep((useconds_t)(step_us > STEP_US ? step_us : STEP_US));
	}
	return EXIT_SUCCESS;
}
