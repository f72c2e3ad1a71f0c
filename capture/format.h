/* The bytes of capture.leap. docs/capture-format.md is the specification. */
#ifndef LEAP_CAPTURE_FORMAT_H
#define LEAP_CAPTURE_FORMAT_H

#include <assert.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "captures are little-endian, and are read and written in place"
#endif

#define LEAP_FILE_MAGIC "\x89LEAP\r\n\x1a"
#define LEAP_RECORD_MARKER "\xa7leaprec"
#define LEAP_FORMAT_VERSION 1
#define LEAP_MAX_HEAD_BYTES (4U << 20)
#define LEAP_MAX_BLOCK_SCANS 65536U

/* The first bytes of the file. Records follow it. */
struct leap_disk_preamble {
	char magic[8];
	uint32_t version;
	uint32_t zero;
};

enum leap_record_type {
	LEAP_RECORD_HEADER = 1,
	LEAP_RECORD_BLOCK = 2,
	LEAP_RECORD_GAP = 3,
	LEAP_RECORD_MARKS = 4,
	LEAP_RECORD_PAIR = 5,
	LEAP_RECORD_START = 6,
	LEAP_RECORD_END = 7,
	LEAP_RECORD_FILE = 8,
};

/* A record is this frame, then a head that the checksum covers, then a tail. */
struct leap_disk_frame {
	char marker[8];
	uint64_t checksum; /* from `type` to the end of the head */
	uint16_t type;
	uint16_t stream;
	uint32_t head_bytes;
	uint32_t tail_bytes;
	uint32_t zero;
};

/* The block's first scan repeats the last of the block before it. */
#define LEAP_BLOCK_LEAD 1U
/* Digests of current, of voltage and then of doubt follow those of power. */
#define LEAP_BLOCK_AMPS 2U

/*
 * The head of a block. The digests follow it in the head. The tail holds the
 * parts: each channel's codes and then any stamps, each with its own checksum.
 */
struct leap_disk_block {
	uint64_t first_index;
	uint32_t scan_count;
	uint32_t segment;
	int64_t first_ns; /* stamped streams only */
	int64_t last_ns;
	/* Scan `arrival_index` had been taken by these ticks; 0 if unknown. */
	uint64_t arrival_index;
	uint64_t arrival_ticks;
	uint16_t flags;
	uint16_t codec; /* always 0, which means uncompressed codes */
	uint32_t digest_count; /* of power alone */
};

#define LEAP_DIGEST_CLIPPED 1U
#define LEAP_DIGEST_INCOMPLETE 2U /* some value is unknown */
#define LEAP_DIGEST_STEPS 4U /* `sharp` and `scatter` are set */

/*
 * A summary of consecutive values of one series, in the unit of its quantity.
 * The integral is in that unit times seconds.
 */
struct leap_digest {
	double integral; /* over the stream's own seconds */
	double min;
	double max;
	double first;
	double last;
	uint32_t flags;
	/* Those of a struct leap_steps, each as the upper half of a float. */
	uint16_t sharp;
	uint16_t scatter;
};

enum leap_gap_cause {
	LEAP_GAP_DEVICE = 1, /* the instrument or its driver overran */
	LEAP_GAP_WRITER = 2, /* the disk stalled for longer than the ring */
	LEAP_GAP_SUSPEND = 3, /* the host slept */
	LEAP_GAP_TRIM = 4, /* `leap trim` left them out */
};

/* The head of a gap record: scans that were lost while sampling. */
struct leap_disk_gap {
	uint64_t first_index;
	uint64_t lost_scans; /* 0 if unknown; a new segment then follows */
	uint32_t segment;
	uint32_t cause;
};

/*
 * The head of a start record. It says that the segment's first scan was taken
 * no earlier than `not_before_ticks`.
 */
struct leap_disk_start {
	uint64_t first_index;
	uint64_t not_before_ticks;
	uint32_t segment;
	uint32_t zero;
};

/*
 * The files of a run that travel inside a capture that is sent through a pipe.
 */
enum leap_carried_file {
	LEAP_FILE_CONTROL = 1,
	LEAP_FILE_INFO = 2,
	LEAP_FILE_PROFILE = 3,
	LEAP_FILE_CONSOLE = 4,
};

#define LEAP_FILE_LAST 1U /* completes a version of run.json */

/* The head of a file record. A piece of that file follows it in the head. */
struct leap_disk_file {
	uint64_t offset;
	uint32_t file;
	uint32_t flags;
};

static_assert(sizeof(struct leap_disk_file) == 16, "fixed by the format");
static_assert(sizeof(struct leap_disk_preamble) == 16, "fixed by the format");
static_assert(sizeof(struct leap_disk_frame) == 32, "fixed by the format");
static_assert(sizeof(struct leap_disk_block) == 56, "fixed by the format");
static_assert(sizeof(struct leap_digest) == 48, "fixed by the format");
static_assert(sizeof(struct leap_disk_gap) == 24, "fixed by the format");
static_assert(sizeof(struct leap_disk_start) == 24, "fixed by the format");

#endif
