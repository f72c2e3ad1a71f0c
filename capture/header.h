/* What a capture says about itself before its first sample. */
#ifndef LEAP_CAPTURE_HEADER_H
#define LEAP_CAPTURE_HEADER_H

#include "capture/board/board.h"
#include "capture/marks.h"
#include "capture/stream.h"

#define LEAP_SOURCE_SIMULATED "simulated"
#define LEAP_SOURCE_IMPORT "import"

/* What `leap trim` did to a capture. docs/trim.md describes the result. */
struct leap_trimming {
	/* It ties the capture to its kept.leap, and is 0 if not trimmed. */
	uint64_t id;
	uint64_t origin; /* the fingerprint of the capture before any trim */
	double rate_hz; /* of its means; 0 if the samples are the original's */
	/* The stretch, on the capture's clock; infinite where not cut. */
	double from_s;
	double to_s;
	/* From the first stream's first segment to the capture's clock. */
	double offset_s;
	double offset_err_s;
	/* Of the original's streams, where these are means; otherwise 0. */
	double sampled_hz[LEAP_MAX_STREAMS];
	bool was_regular; /* these are means of a first stream with no stamps */
};

/* The header of a capture. It is large, so keep it off the stack. */
struct leap_header {
	/* The device kinds joined by '+', or one of the two names above. */
	char source[LEAP_NAME_SIZE];
	/*
	 * The counter and boot of the host that sampled. Both are "" in an
	 * import.
	 */
	char counter[32];
	char boot_id[LEAP_BOOT_ID_SIZE];
	struct leap_board board; /* bound to the streams */
	size_t stream_count;
	struct leap_stream streams[LEAP_MAX_STREAMS];
	struct leap_trimming trim;
};

/* Returns the rate at which a stream was sampled, before any trimming. */
static inline double leap_sampled_hz(const struct leap_header *header,
				     size_t stream)
{
	return header->trim.rate_hz > 0 ? header->trim.sampled_hz[stream] :
					  header->streams[stream].rate_hz;
}

/* Returns whether the capture is a stretch of a longer one. */
static inline bool leap_is_stretch(const struct leap_trimming *trim)
{
	return trim->id && (isfinite(trim->from_s) || isfinite(trim->to_s));
}

/* Returns whether the samples are simulated, and must be labelled so. */
bool leap_header_is_simulated(const struct leap_header *header);

/*
 * Returns the header as JSON text, or NULL if memory runs out. The caller frees
 * the text with free().
 */
char *leap_header_print(const struct leap_header *header);

/*
 * Parses that text, and binds the board to the streams. `origin` names the
 * capture in messages. Returns 0 or a negative errno.
 */
int leap_header_parse(const char *text, size_t bytes, const char *origin,
		      struct leap_header *header, struct leap_diag *diag);

#endif
