/*
 * Tests the guess that a given mark caused a given edge. That pair is the
 * anchor, and the matches that follow from it, in both directions, are its
 * trail.
 */
#ifndef LEAP_SYNC_WIRE_TRAIL_H
#define LEAP_SYNC_WIRE_TRAIL_H

#include "sync/event.h"

/* The two lists to be matched. */
struct leap_sides {
	struct leap_events edges;
	struct leap_events marks;
	double sample_s; /* a pulse shorter than this may not be sampled */
};

/* What a probe found by following one anchor. */
struct leap_trail {
	struct leap_match anchor;
	bool inverted; /* a high mark makes a low edge */
	size_t length; /* the number of matches, including the anchor */
	struct leap_match furthest; /* the one at which drift_err was least */
	double score_bits; /* log2 of its likelihood ratio against chance */
	/* Stream seconds per host second, less 1, and its standard error. */
	double drift;
	double drift_err;
};

/*
 * The filter's state, with its covariance. The offset is stream time minus host
 * time, at host time `at_s`.
 */
struct leap_trail_line {
	double at_s;
	double offset_s;
	double drift;
	double offset_var;
	double cross_var;
	double drift_var;
	double jitter_var; /* the excess variance of the recent misses */
};

/* The matches between two lists. */
struct leap_matches {
	LEAP_ARRAY(struct leap_match) list; /* in order of time */
	bool inverted;
	/*
	 * If the signal repeats, the distance to the furthest other trail that
	 * the arrival times allow. Otherwise 0.
	 */
	double ambiguity_s;
	struct leap_trail_line line; /* after the last match */
	/* The first edge and mark that were not tried. One is past its list. */
	struct leap_match reached;
};

/*
 * Follows `anchor` a short way in each direction, and returns its trail. It
 * gives up after a few marks if the guess is wrong.
 */
struct leap_trail leap_trail_probe(const struct leap_sides *sides,
				   struct leap_match anchor);

/*
 * Follows `probe` to both ends of the lists, across any stretches that do not
 * match, and replaces the contents of `matches`. The caller frees
 * matches->list.at with free(). Returns 0 or -ENOMEM.
 */
int leap_trail_follow(const struct leap_sides *sides,
		      const struct leap_trail *probe,
		      struct leap_matches *matches);

/*
 * Follows a trail on into lists that come after its last match. It starts from
 * matches->line, and replaces the matches. `lost` says that events were left
 * out since that match. Returns 0 or -ENOMEM.
 */
int leap_trail_resume(const struct leap_sides *sides, bool lost,
		      struct leap_matches *matches);

/*
 * Returns whether the mark at index `mark` is within one sample of another, so
 * that the samples cannot tell the two apart.
 */
bool leap_mark_is_crowded(const struct leap_sides *sides, size_t mark);

/*
 * Returns whether the mark is several samples from any other. Its edge should
 * then be visible, and a failure to match it counts as evidence.
 */
bool leap_mark_is_telling(const struct leap_sides *sides, size_t mark);

/*
 * Returns log2(ratio) to within 0.01. Unlike log2(), it gives the same result
 * with every C library.
 */
double leap_bits(double ratio);

#endif
