/*
 * A sink takes one stream from a source of any format, and makes samples, gaps
 * and calipers of it. A source goes through these steps:
 *
 *  1. sink_add() for each stream, and sink_add_channel() for each channel;
 *  2. it adds rails to the header's board, unless the user gave a board file;
 *  3. sinks_begin();
 *  4. the sink_put_*() functions, in the order of time;
 *  5. sinks_end().
 *
 * Times are nanoseconds on the capture's clock, on which every stream starts at
 * 0. Each function that returns int returns 0 or a negative errno, with the
 * message in the importer's `diag`. A `line` is only quoted in messages, and is
 * 0 for a format that has no lines.
 */
#ifndef LEAP_IMPORT_SINK_H
#define LEAP_IMPORT_SINK_H

#include "base/array.h"
#include "import/source.h"
#include "import/unit.h"
#include "run/pin_track.h"

#define SINK_BATCH_VALUES 2048
/* A step of more than this many usual steps is a gap. */
#define SINK_HOLE_STEPS 8
/* A scan that is added to a gap lies one such part of its length inside it. */
#define SINK_EDGE_PARTS 64
/* The code of a pin that was both low and high during its scan. */
#define SINK_PIN_MIXED LEAP_PIN_MIXED
/* The most calipers that an import makes of one pin. */
#define SINK_PIN_CALIPERS 100000

/* A name that can be copied and returned by value. */
struct import_name {
	char text[LEAP_NAME_SIZE];
};

/* Counts a fault that recurs, so that it is reported once. */
struct tally {
	uint64_t count;
	uint64_t line; /* of the first one */
};

/* Counts one more fault, at `line`. */
static inline void tally_add(struct tally *tally, uint64_t line)
{
	if (!tally->count++)
		tally->line = line;
}

/*
 * Warns at the line of the first fault, if there was any. The message is
 * `name`, which may be "", then `fault`, the count in brackets, and `effect`.
 */
void tally_warn(const struct leap_importer *importer, const struct tally *tally,
		const char *name, const char *fault, const char *effect);

/* What a source knows about one channel. Its strings must outlive step 3. */
struct sink_channel {
	int number; /* by which a board file names it */
	const char *name;
	struct import_unit unit; /* of one code; NO_UNIT if it is not stated */
	/* A stated unit that leap does not know, or NULL. */
	const char *unknown_unit;
	size_t column; /* the number by which --unit names it */
	/* It is a logic input, and makes a caliper while its code is not 0. */
	bool is_pin;
};

/* A channel that holds several pins. Its strings are copied. */
struct sink_port {
	int number; /* by which a board file names the channel */
	const char *name;
	enum leap_port coding; /* LEAP_PORT_BITS or LEAP_PORT_PAIRS */
	int pin_count; /* at most LEAP_MAX_PORT_PINS */
	/* NULL for "D0", "D1" and so on. A NULL entry is a pin not in use. */
	const char *const *pin_names;
};

/* A pin of the source, which makes a caliper while it is high. */
struct sink_pin {
	struct import_sink *sink;
	struct leap_pin pin;
	struct leap_pin_track track;
	uint64_t caliper_count;
	int64_t cut_ns; /* the start of the first caliper that was left out */
};

/* What the sink remembers about one channel. */
struct sink_track {
	bool used; /* a rail reads it; set by sinks_begin() */
	/* Watts in a stream of counters are integrated from these. */
	bool started;
	double last_w;
	int64_t last_ns;
	double sum_j; /* among means, the joules that await their interval */
	/* Its sound value that is furthest from 0, with that value's row. */
	double extreme;
	double extreme_span_s;
	uint64_t extreme_line;
	/* The range of the others; infinite if its values are not judged. */
	double lowest;
	double highest;
	struct tally outliers;
};

/* What divides a stamped scan from the one before. */
enum sink_break {
	SINK_JOINED,
	SINK_GAP, /* the recording went on, and its samples are missing */
	SINK_PAUSE, /* the recording stopped, and has no energy there */
};

/* The scans of a stamped stream that share the latest time. */
struct sink_queue {
	LEAP_ARRAY(char) codes;
	LEAP_ARRAY(char *) markers; /* one for each scan, or NULL */
	int64_t ns;
	int64_t spacing_ns; /* between the scans that were last spread */
	uint64_t line; /* of the last of them */
};

/* One stream on its way into the capture. */
struct import_sink {
	struct leap_importer *importer;
	/* The source sets its kind, code, rate and `stamped` before step 3. */
	struct leap_stream *stream;

	/* The source may also set these. */
	uint64_t names_line; /* where the channels are named */
	/* The usual time between stamps. With 0, no long step is a gap. */
	int64_t step_ns;
	/* How far the ticks of sink_put_ticks() may be off; 0 without any. */
	double ticks_err_s;
	bool shares_times; /* most scans do, and are spread evenly */
	bool means_span_gaps; /* a mean reaches back to the scan before it */
	/* Among stamped means, a scan gives the interval after its time. */
	bool holds;
	bool logs_changes; /* so that no long step is a gap */
	bool made_up_start; /* the first scan is not in the recording */
	bool markers_repeat; /* on every scan, so that none holds in a gap */
	bool markers_lead; /* each starts where the mean of its scan does */
	bool names_sessions; /* each stretch between pauses is a caliper */
	bool markers_may_stay_open; /* so the last one is not `unclosed` */

	/* The rest belongs to the sink. A source may read it. */
	size_t index; /* among the header's streams */
	size_t scan_bytes;
	struct sink_channel channels[LEAP_MAX_CHANNELS];
	struct sink_track tracks[LEAP_MAX_CHANNELS];
	bool has_pins;
	size_t pin_count;
	struct sink_pin pins[LEAP_MAX_PINS];
	/*
	 * A scan that equals `pin_scan` in the bits of `pin_mask` has no news.
	 */
	bool pins_steady;
	uint64_t pin_scan[LEAP_MAX_CHANNELS];
	uint64_t pin_mask[LEAP_MAX_CHANNELS];
	bool converts; /* it has watts among counters, or joules among means */
	bool has_outliers; /* some channel is judged by sink_judge_outlier() */
	struct sink_counters *counters; /* for stamped LEAP_F64 ones, or NULL */
	uint64_t scan_count; /* with the lost scans of a regular stream */
	uint64_t opening_scans; /* of those, made up to start an interval */
	struct sink_queue queue;
	int64_t latest_ns; /* of the stamped scans that were written */
	double held[LEAP_MAX_CHANNELS]; /* its values, if the sink `holds` */
	enum sink_break before; /* the next scan */
	bool scans_left_out; /* in that gap; otherwise the time just jumped */
	int64_t gap_start_ns; /* of the latest gap */
	int64_t gap_end_ns;
	int64_t session_ns; /* the end of the latest pause, or 0 */
	struct tally coarse; /* stamps that ran out of digits */
	struct tally holes; /* steps that were taken for gaps */
	struct leap_pair pairs[2]; /* the first ticks, and the latest */
	struct import_name marker; /* the one that is open, or "" */
	int64_t marker_ns;
	/* Finished scans, which the writer takes more cheaply together. */
	size_t batched;
	double batch[SINK_BATCH_VALUES];
	int64_t batch_ns[SINK_BATCH_VALUES];
};

/*
 * Adds a regular stream of LEAP_F64 points to the header, and stores its sink
 * in `*sink`. leap_import() frees the sink.
 */
int sink_add(struct leap_importer *importer, struct import_sink **sink);

/*
 * Adds a channel, and returns its description in the stream, where the source
 * may add a calibration. Returns NULL if the stream has no room for it.
 */
struct leap_channel *sink_add_channel(struct import_sink *sink,
				      const struct sink_channel *channel);

/*
 * Adds a port as the next channel. Each scan then gives its code, in the
 * stream's own type, as enum leap_port describes: a PPK2's 16 bits of pairs go
 * into a LEAP_F32 as (float)bits.
 */
int sink_add_port(struct import_sink *sink, const struct sink_port *port);

/*
 * Binds the board to the streams, refuses any rail that reads a wrong or an
 * unknown unit, and opens the capture.
 */
int sinks_begin(struct leap_importer *importer);

/* Appends `count` scans to a regular stream, in the stream's code. */
int sink_put_scans(struct import_sink *sink, const void *codes, size_t count);

/* Records that the next `count` scans of a regular stream were lost. */
int sink_put_lost(struct import_sink *sink, uint64_t count);

/*
 * Appends one scan to a stamped stream. Times must not fall. With LEAP_F64,
 * watts among counters become joules, and joules among means become watts.
 */
int sink_put_stamped(struct import_sink *sink, int64_t ns, const void *codes,
		     uint64_t line);

/* Records that a stamped stream lost scans, and goes on at `ns`. */
int sink_put_gap(struct import_sink *sink, int64_t ns);

/*
 * Records that the recording of a stamped LEAP_F64 stream stopped, and goes on
 * at `ns`. The pause is a gap without energy, at which all calipers end.
 */
int sink_put_pause(struct import_sink *sink, int64_t ns);

/* Starts the interval of the next stamped LEAP_F64 mean at `ns`. */
int sink_open_interval(struct import_sink *sink, int64_t ns, uint64_t line);

/* Is sink_put_marker_at() for the time of the latest scan. */
int sink_put_marker(struct import_sink *sink, const char *name);

/*
 * Closes the caliper of the previous marker at `ns`, and opens one with the tag
 * `name`. A name that is empty, or that says "end" or "stop", opens none.
 */
int sink_put_marker_at(struct import_sink *sink, int64_t ns, const char *name);

/* Writes a caliper whose two ends are known. */
int sink_put_span(struct import_sink *sink, const char *tag, int64_t start_ns,
		  int64_t end_ns);

/*
 * Records that the host's counter read `ticks` at `ns`, so that calipers in
 * ticks can be placed. Only the first sink's ticks are used.
 */
void sink_put_ticks(struct import_sink *sink, int64_t ns, uint64_t ticks);

/* Writes all that waits, closes the open calipers, and warns of holes. */
int sinks_end(struct leap_importer *importer);

/* Returns the time at which the scans that were written so far end. */
int64_t sink_end_ns(const struct import_sink *sink);

/*
 * Warns of a doubt about all of the stream's results, and adds it to the
 * stream's caveat, which every report repeats. Call it at any step.
 */
void sink_doubt(struct import_sink *sink, const char *format, ...)
	LEAP_PRINTF(2);

/* Returns a channel's name in quotes, or its column's number, for a message. */
struct import_name sink_channel_name(const struct import_sink *sink,
				     size_t channel);

/* Refuses the `unknown_unit` of `channel`. Always returns -EINVAL. */
int sink_refuse_unit(const struct import_sink *sink,
		     const struct sink_channel *channel);

/* The functions below are for the sink's own files, and for import.c. */

/* Returns the time of scan `index` in a regular stream. */
int64_t sink_scan_ns(const struct import_sink *sink, uint64_t index);

/* Adds one finished scan to the batch, which is written when it is full. */
int sink_batch(struct import_sink *sink, int64_t ns, const void *codes);

/* Writes the batch, and then a gap of `lost_scans` unless that is 0. */
int sink_flush(struct import_sink *sink, uint64_t lost_scans);

/* Writes the queue. `room_ns` is the time up to the next scan, or 0. */
int sink_release(struct import_sink *sink, int64_t room_ns);

/*
 * Writes a pause between the scans at `from_ns` and `to_ns`. The scans `before`
 * and `after` are put just inside its ends, and must give 0 W there.
 */
int sink_write_pause(struct import_sink *sink, int64_t from_ns,
		     const double *before, int64_t to_ns, const double *after);

/* Chooses the channels that sink_judge_outlier() is for. */
void sink_watch_outliers(struct import_sink *sink);

/*
 * Judges a `value` of the queue's last scan that is outside its track's range.
 * It widens the range, or makes the value NAN. `next` follows it, or is NAN.
 */
void sink_judge_outlier(struct import_sink *sink, size_t channel, double *value,
			double next);

/* Judges the queue's last scan, which the scan `next` follows unless NULL. */
void sink_judge_queue(struct import_sink *sink, const double *next);

/* Warns of the values that were left out, and doubts lone or absent joules. */
void sink_report_outliers(struct import_sink *sink);

/* Is sink_doubt() for a channel whose counter never moved. */
void sink_doubt_still(struct import_sink *sink, size_t channel);

/*
 * Is sink_doubt() for a row whose `joules` dwarf those of all the others. It
 * leaves alone a rail that is part of another.
 */
void sink_doubt_lone(struct import_sink *sink, size_t channel, double joules,
		     uint64_t line);

/* Replaces the closed capture's header. Returns 0 or a negative errno. */
int sinks_renew_header(const struct leap_importer *importer);

/* Adds pin `bit` of a port's channel, as leap_port_pin() names it. */
void sink_add_pin(struct import_sink *sink, size_t channel, int bit,
		  const char *name);

/* Is sink_follow_pins() for the next `count` scans of a regular stream. */
int sink_follow_scans(struct import_sink *sink, const void *codes,
		      size_t count);

/* Writes a caliper for each pin that falls in the scan that starts at `ns`. */
int sink_follow_pins(struct import_sink *sink, int64_t ns, const void *codes);

/* Notes that the pins were not seen just before the next scan. */
void sink_lose_pins(struct import_sink *sink);

/* Ends the open calipers at the latest scan, before a pause up to `ns`. */
int sink_pause_calipers(struct import_sink *sink, int64_t ns);

/* Ends the open calipers, and warns of pins that never changed. */
int sink_end_calipers(struct import_sink *sink);

/* Frees the sink. NULL is harmless. */
void sink_free(struct import_sink *sink);

#endif
