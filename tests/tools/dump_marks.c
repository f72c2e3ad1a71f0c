/* Prints a capture's own marks as the rows of a marks file. */
#include <inttypes.h>

#include "capture/reader.h"

int main(int argc, char **argv)
{
	struct leap_diag diag = { 0 };
	struct leap_capture *capture;
	const struct leap_marks *marks;

	if (argc != 2 || leap_capture_open(argv[1], &capture, &diag))
		return 2;
	marks = leap_capture_marks(capture);
	for (size_t i = 0; i < leap_marks_count(marks); i++) {
		const struct leap_mark mark = leap_marks_at(marks, i);

		printf("%" PRIu64 "\t%d\t%" PRIu64 "\t%" PRIu64 "\n", mark.seq,
		       mark.level, mark.before_ticks, mark.after_ticks);
	}
	leap_capture_close(capture);
	return 0;
}
