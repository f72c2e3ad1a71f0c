/*
 * The interface between leap and its back ends. A back end drives one kind of
 * instrument, and only delivers its raw codes. The rest of leap converts the
 * codes, relates their clock to the host's, and stores them.
 *
 * To write a back end:
 *
 * 1. Define a struct for its state, with a struct leap_device as the first
 *    member. Each operation casts its `device` argument to that struct. If the
 *    host has to read the sensor for each sample, start from a struct
 *    leap_poller instead, which provides start and read.
 * 2. Define a struct leap_device_ops, and declare it at the end of this file.
 * 3. Add a row to `back_ends` in device.c, which gives the kind its name.
 *
 * nvml.c is a short example of a polled sensor, and comedi/comedi.c one of an
 * instrument with its own sample clock.
 *
 * leap calls the operations in this order:
 *
 *   main thread     open
 *   sampler thread  start, then read repeatedly; start again after an overrun
 *   marker thread   write_line, concurrently with start and read
 *   main thread     switch_off and close, when no other call is in progress
 *
 * Where the style is LEAP_READ_FETCHES, the marker and writer threads may take
 * turns with the sampler thread in its calls.
 *
 * Unless its comment says otherwise, a function that takes a `diag` returns 0,
 * or a negative errno with a message in `diag`. A back end never prints or
 * exits.
 */
#ifndef LEAP_ACQUIRE_DEVICES_DEVICE_H
#define LEAP_ACQUIRE_DEVICES_DEVICE_H

#include "acquire/devices/spec.h"
#include "capture/writer.h"

/* The rate of a DAQ for which neither -r nor the board file gives one. */
#define LEAP_DEFAULT_RATE_HZ 10000

/*
 * What the user asks of one device. The request and its spec last only until
 * open returns, so copy anything that is needed later.
 */
struct leap_device_request {
	const struct leap_spec *spec; /* the parsed argument of -d */
	double rate_hz; /* scans per second; 0 lets the back end choose */
	size_t stream; /* the index of this device's stream in the capture */
	/*
	 * The board's rails whose `stream` is this one name the channels to
	 * sample. If there are none, a back end that knows what its channels
	 * measure adds its own with leap_request_add_rail().
	 */
	struct leap_board *board;
	/*
	 * The user only wants a check, so the target's power and voltage must
	 * stay as they are. If the instrument cannot sample without changing
	 * them, open identifies it and then returns -ECANCELED, with a message
	 * that says what it found.
	 */
	bool hands_off;
};

/*
 * The buffer for one call of read. The sampler sets the fields down to
 * `until_ns`, and zeroes the last two, which the back end fills in.
 */
struct leap_batch {
	/*
	 * Room for `room` scans. A scan is one code for each of the stream's
	 * channels, in their order, of the type that stream->code names.
	 */
	void *codes;
	/*
	 * In a stamped stream, room for the time of each scan. Times must rise.
	 * With stream->host_clock they are CLOCK_MONOTONIC minus
	 * stream->origin_ns; otherwise they are on the instrument's clock.
	 */
	int64_t *stamps_ns;
	size_t room; /* in scans; at least 1 */
	int64_t until_ns; /* when read should return, on CLOCK_MONOTONIC */
	size_t count; /* the number of scans delivered */
	/*
	 * The number of scans known to be missing just before the first one. To
	 * report a loss in mid-batch, return early and report it in the next.
	 */
	uint64_t lost_scans;
};

/*
 * A device that is plugged in, or a sensor that the machine has: one entry of
 * `leap devices`.
 */
struct leap_find {
	char spec[256]; /* what to give to -d; unique among the finds */
	char what[200]; /* for people: its model, and any rails of its own */
	char problem[400]; /* "cause; remedy" if it is unusable, or else "" */
	/*
	 * If the device needs a board file: the members that follow "device" in
	 * an example of one, as JSON text that is never freed. Otherwise NULL.
	 */
	const char *starter;
	/* It is part of the machine, so leap uses it when no -d is given. */
	bool built_in;
	/*
	 * Beside another built-in find it is not `built_in` after all, since a
	 * run of both has no total. Of several such finds, the first one stays.
	 */
	bool yields;
};

/* The `starter` of any DAQ: one rail, and the DAQ's own output as sync line. */
#define LEAP_DAQ_STARTER                                                    \
	"\"sync\": {\"channel\": 7, \"line\": \"daq\"},\n"                  \
	"  \"rails\": [\n"                                                  \
	"    {\"name\": \"CPU\",\n"                                         \
	"     \"shunt\": {\"channel\": 0, \"ohms\": 0.01, \"gain\": 50},\n" \
	"     \"supply\": {\"channel\": 1, \"gain\": 0.25}}\n"              \
	"  ]"

/* The stream's caveat for a DAQ that is used without its calibration. */
#define LEAP_UNCALIBRATED_CAVEAT \
	"it was used uncalibrated, and may be off by percents"

/* A growing array of finds, for LEAP_PUSH(). */
struct leap_finds {
	struct leap_find *at;
	size_t count;
	size_t capacity;
};

/* How a back end's read spends its time, which decides when leap calls it. */
enum leap_read_style {
	/* It has to attend to the device throughout, as to a serial port. */
	LEAP_READ_ATTENDS,
	/*
	 * It only sleeps, and then fetches all that has been buffered. With an
	 * `until_ns` in the past it returns at once.
	 */
	LEAP_READ_FETCHES,
	/* It wakes for each scan. leap_poller_init() sets this. */
	LEAP_READ_POLLS,
};

/*
 * An open device. It is the first member of each back end's own state.
 * leap_device_open() sets the first three fields before it calls open.
 */
struct leap_device {
	const char *kind; /* its name in -d, such as "rapl" */
	const struct leap_device_ops *ops;
	struct leap_stream *stream; /* outlives the device; set up by open */
	/*
	 * If the instrument powers or switches the target, open says here how,
	 * and what happens at the end. The user reads it after the device's
	 * name.
	 */
	char power_note[200];
	/* Open may set these, which lets leap wake less often. */
	enum leap_read_style read_style;
	double holds_s; /* the longest from a scan until it can be fetched */
	/*
	 * Usually NULL. A simulated device that does not run in real time sets
	 * it in open, and leap then calls it in place of start and read. It
	 * writes `duration_s` of scans and marks to `writer`, and returns 0 or
	 * the writer's error.
	 */
	int (*play)(struct leap_device *device, struct leap_writer *writer,
		    double duration_s);
};

/*
 * What a back end provides. `scan`, `prepare`, `write_line`, `simulation_ns`
 * and `switch_off` may be NULL.
 */
struct leap_device_ops {
	/*
	 * The keys that -d accepts for this kind, at most LEAP_MAX_SPEC_KEYS.
	 * Any other key is refused before open is called.
	 */
	const char *keys[LEAP_MAX_SPEC_KEYS + 1];
	/* Its samples are made up, and all results are labelled so. */
	bool simulated;
	/* The instrument sends just as much at any -r. */
	bool fixed_rate;
	/*
	 * The size of the back end's state. leap allocates the state, zeroed,
	 * before open, and frees it after close.
	 */
	size_t state_bytes;
	/*
	 * Appends a find for each device that is present, with
	 * LEAP_PUSH(*finds, find). It must be quick, and must neither start a
	 * device nor write to one. A device that is present but unusable is a
	 * find with a `problem`. Returns 0 or -ENOMEM.
	 */
	int (*scan)(struct leap_finds *finds);
	/*
	 * Claims the instrument, allocates all that the other operations need,
	 * and describes the samples in device->stream (see capture/stream.h).
	 * That struct is zeroed but for its `device`, which holds the name that
	 * the user typed.
	 *
	 * Set the stream's `kind`, `code` and `rate_hz`, and add each of its
	 * channels with leap_add_channel(). A channel's `terms` convert its
	 * codes to SI units. `rate_hz` must be the rate that the instrument
	 * really uses, because scan n of an unstamped stream is taken to be at
	 * n / rate_hz. If the scans are not evenly spaced, set `stamped`. Put
	 * anything that weakens all results in `caveat`.
	 *
	 * If open fails, leap calls close, so open need not undo anything.
	 */
	int (*open)(struct leap_device *device,
		    const struct leap_device_request *request,
		    struct leap_diag *diag);
	/*
	 * Runs just before each start, on the same thread, for whatever is
	 * slow, such as letting a supply settle. Time that start itself takes
	 * widens the bound of a stream that is aligned by arrival times.
	 */
	int (*prepare)(struct leap_device *device, struct leap_diag *diag);
	/*
	 * Starts sampling; no scan may be older than this call. It is called
	 * again after an overrun or a suspend, and must then discard any scans
	 * that are still buffered. Like read, it runs on the real-time sampler
	 * thread.
	 */
	int (*start)(struct leap_device *device, struct leap_diag *diag);
	/*
	 * Adds scans to `batch`, and returns at about batch->until_ns, or
	 * sooner if the batch is full. It should sleep rather than spin, and
	 * wake seldom, because each wake-up adds to the energy being measured.
	 * It must not allocate or touch the disk, and may format text only to
	 * report an error.
	 *
	 * Returns 0, even with no scans; the sampler fails after about 3 s
	 * without any. Returns -EPIPE, with no scans and no message, if an
	 * unknown number of scans was lost; the sampler then records a gap and
	 * calls start. Any other error ends the run, so report a system call's
	 * EPIPE as another errno.
	 */
	int (*read)(struct leap_device *device, struct leap_batch *batch,
		    struct leap_diag *diag);
	/*
	 * Sets the instrument's own digital output, which is the sync line
	 * "daq". The output must change between the call and its return,
	 * because leap reads the host's counter at those two moments. It runs
	 * concurrently with read, and the main thread also calls it before
	 * start and before close, to set the output low. NULL if the instrument
	 * has no such output.
	 */
	int (*write_line)(struct leap_device *device, bool level,
			  struct leap_diag *diag);
	/*
	 * Returns the CPU time so far of a thread that stands in for the
	 * instrument, which is not leap's own. The main thread calls it at any
	 * time.
	 */
	int64_t (*simulation_ns)(struct leap_device *device);
	/*
	 * Runs just before close, even after an open that failed. It switches
	 * the target off if that is due, and fails if the instrument does not
	 * confirm it.
	 */
	int (*switch_off)(struct leap_device *device, struct leap_diag *diag);
	/*
	 * Stops the instrument and releases what open acquired, except the
	 * state itself. It must also work after an open that failed part of the
	 * way.
	 */
	void (*close)(struct leap_device *device);
};

/*
 * Opens a device with the back end that request->spec names, and describes its
 * samples in `stream`, which must be zeroed and must outlive the device. On
 * success the caller frees `*device` with leap_device_close(). Returns -ENODEV
 * for an unknown kind, -ENOTSUP for one that this build lacks, -EINVAL for an
 * unknown key, or the back end's error.
 */
int leap_device_open(const struct leap_device_request *request,
		     struct leap_stream *stream, struct leap_device **device,
		     struct leap_diag *diag);

/*
 * Closes the device and frees it. It warns if the target could not be switched
 * off, and leaves the error in `diag` as it is.
 */
void leap_device_close(struct leap_device *device, struct leap_diag *diag);

/*
 * Appends the finds of every back end to `finds`, which must be zeroed first.
 * Returns 0 or -ENOMEM; in both cases the caller must free(finds->at).
 */
int leap_devices_scan(struct leap_finds *finds);

/* Returns the key root= of `spec`, or else leap_sysfs_root(). */
const char *leap_spec_sysfs_root(const struct leap_spec *spec);

/*
 * Adds a rail on the request's stream to its board, and returns the rail, which
 * the board owns. It is named `name`, or NAME-2 and so on if that is taken or
 * reserved. Its input is `channel` with no gain or offset, and it is part of no
 * other rail; the caller sets any other field. Returns NULL, with a message in
 * `diag`, if the board is full.
 */
struct leap_rail *
leap_request_add_rail(const struct leap_device_request *request,
		      const char *name, enum leap_sense sense, int channel,
		      struct leap_diag *diag);

/*
 * Adds a channel to `stream`, which must have room, and returns it. Each of its
 * codes stands for `step` SI units. `name` may be "".
 */
struct leap_channel *leap_add_channel(struct leap_stream *stream, int number,
				      const char *name, double step);

/*
 * Adds a channel called "port" to `stream`, which must have room, and lists its
 * pins in the board as D0, D1 and so on. Each scan then holds all the pins in
 * that one code, as `coding` says. The stream's code must have the bits for
 * them, of which LEAP_F32 has 24. The board's sync "channel" may name a pin.
 */
void leap_request_add_port(const struct leap_device_request *request,
			   struct leap_stream *stream, int number,
			   enum leap_port coding, int pin_count);

/*
 * Makes the pin that the key sync= names, if any, the board's sync channel. It
 * saves a board file whose only use would be to name that pin. `line` drives it
 * unless the user chooses another, and may be "". Add the port first.
 */
int leap_request_sync_pin(const struct leap_device_request *request,
			  const char *line, struct leap_diag *diag);

/* Returns whether the request's board has a rail on the request's stream. */
bool leap_request_has_rails(const struct leap_device_request *request);

/* A DAQ's inputs, in the order in which to convert them. */
struct leap_scan_list {
	size_t count;
	struct leap_input inputs[LEAP_MAX_CHANNELS];
};

/*
 * Fills `list` with the inputs that a DAQ with `available` channels must
 * sample. Channels 0 to N - 1 come first, where N is the key channels=. Without
 * that key, N is 8 if the stream has no rails, and otherwise 0. Each other
 * channel that the board uses on this stream follows once: a shunt next to its
 * supply, then the board's analog "inputs", and the sync channel last, where
 * its large steps have the longest time to settle. A port's pins are left out.
 *
 * Returns -EINVAL if the board gives a channel by name, gives one that the DAQ
 * lacks, or uses one channel with two different settings.
 */
int leap_request_inputs(const struct leap_device_request *request,
			size_t available, struct leap_scan_list *list,
			struct leap_diag *diag);

/* Returns the rate that was requested, or else LEAP_DEFAULT_RATE_HZ. */
double leap_request_rate_hz(const struct leap_device_request *request);

/* Warns if `true_rate_hz` is more than 0.1 % from leap_request_rate_hz(). */
void leap_request_check_rate(const struct leap_device_request *request,
			     double true_rate_hz, struct leap_diag *diag);

/* Returns the number of scans in `duration_s`, rounded, and at least two. */
uint64_t leap_scans_in(double duration_s, double rate_hz);

/* The back ends. Those that need a library exist only if it was found. */
extern const struct leap_device_ops leap_battery_ops;
extern const struct leap_device_ops leap_comedi_ops;
extern const struct leap_device_ops leap_ftdi_ops;
extern const struct leap_device_ops leap_hwmon_ops;
extern const struct leap_device_ops leap_iio_ops;
extern const struct leap_device_ops leap_joulescope_ops;
extern const struct leap_device_ops leap_mcc_ops;
extern const struct leap_device_ops leap_nvml_ops;
extern const struct leap_device_ops leap_pi5_ops;
extern const struct leap_device_ops leap_powersensor_ops;
extern const struct leap_device_ops leap_ppk2_ops;
extern const struct leap_device_ops leap_rapl_ops;
extern const struct leap_device_ops leap_sim_ops;
extern const struct leap_device_ops leap_stpower_ops;

#endif
