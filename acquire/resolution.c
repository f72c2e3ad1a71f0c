#include "acquire/resolution.h"

#include <math.h>

#include "capture/series.h"

double leap_slowest_response_s(const struct leap_header *header)
{
	double slowest_s = 0;

	for (size_t i = 0; i < header->board.rail_count; i++) {
		const struct leap_stream *stream =
			&header->streams[header->board.rails[i].stream];
		struct leap_response response = leap_series_response(
			&header->board,
			(struct leap_series){ i, LEAP_RAIL_POWER }, stream);

		slowest_s = fmax(slowest_s, 1 / stream->rate_hz);
		for (size_t key = 0; key < LEAP_RESPONSE_KEYS; key++)
			slowest_s = fmax(slowest_s, response.of_s[key]);
	}
	return slowest_s;
}
