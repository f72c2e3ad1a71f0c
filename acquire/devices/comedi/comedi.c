/*
 * DAQs whose comedi driver can stream. The meaning of each errno comes from the
 * kernel's drivers/comedi/comedi_fops.c.
 */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "acquire/devices/comedi/comedi_setup.h"
#include "base/thread.h"

#define USUAL_PATH "/dev/comedi0"

struct daq {
	struct leap_device device;
	comedi_t *card;
	struct leap_comedi_plan plan;
	/* The start of a scan, if the last read() ended within one. */
	char partial[LEAP_MAX_CHANNELS * sizeof(lsampl_t)];
	size_t partial_bytes;
	bool behind; /* the last batch was full, so more scans may be waiting */
	int ending; /* an errno to report after the scans already read, or 0 */
	size_t dio_channel;
	int dio_subdevice; /* -1 until the sync output has been claimed */
};

static int fail(const struct daq *daq, const char *action, int number,
		struct leap_diag *diag)
{
	const char *remedy = "see the kernel's log";

	if (number == EBUSY || number == EACCES)
		remedy = "another program is using it";
	else if (number == ENODEV)
		remedy = "it was unplugged";
	return leap_fail(diag, number == EPIPE ? -EIO : -number,
			 "%s: cannot %s: %s; %s", daq->device.stream->device,
			 action, strerror(number), remedy);
}

static int daq_start(struct leap_device *device, struct leap_diag *diag)
{
	struct daq *daq = (struct daq *)device;

	comedi_cancel(daq->card, daq->plan.command.subdev);
	daq->partial_bytes = 0;
	daq->ending = 0;
	if (comedi_command(daq->card, &daq->plan.command))
		return fail(daq, "start", errno, diag);
	return 0;
}

static int daq_read(struct leap_device *device, struct leap_batch *batch,
		    struct leap_diag *diag)
{
	struct daq *daq = (struct daq *)device;
	size_t scan_bytes = leap_stream_scan_bytes(daq->device.stream);
	size_t room_bytes = batch->room * scan_bytes;
	size_t bytes = daq->partial_bytes;
	char *codes = batch->codes;

	if (!daq->behind && !daq->ending) {
		leap_sleep_until(batch->until_ns);
		/* Ask for the scans that wait in the card's FIFO. */
		comedi_poll(daq->card, daq->plan.command.subdev);
	}
	memcpy(codes, daq->partial, bytes);
	/* The driver reports an overrun once as EPIPE, and then as EINVAL. */
	while (bytes < room_bytes && !daq->ending) {
		ssize_t got = read(comedi_fileno(daq->card), codes + bytes,
				   room_bytes - bytes);

		if (got > 0)
			bytes += (size_t)got;
		else if (got < 0 && (errno == EAGAIN || errno == EINTR))
			break;
		else
			daq->ending = !got || errno == EINVAL ? EPIPE : errno;
	}
	batch->count = bytes / scan_bytes;
	daq->behind = bytes == room_bytes;
	daq->partial_bytes = bytes % scan_bytes;
	memcpy(daq->partial, codes + bytes - daq->partial_bytes,
	       daq->partial_bytes);
	if (batch->count || !daq->ending)
		return 0;
	return daq->ending == EPIPE ? -EPIPE :
				      fail(daq, "read", daq->ending, diag);
}

/*
 * Makes the pin an output. This waits until the sync line is first written,
 * because otherwise the pin may be wired to something else.
 */
static int claim_output(struct daq *daq, struct leap_diag *diag)
{
	int subdevice =
		comedi_find_subdevice_by_type(daq->card, COMEDI_SUBD_DIO, 0);

	if (subdevice >= 0 &&
	    comedi_dio_config(daq->card, (unsigned int)subdevice,
			      (unsigned int)daq->dio_channel,
			      COMEDI_OUTPUT) < 0)
		subdevice = -1;
	else if (subdevice < 0)
		subdevice = comedi_find_subdevice_by_type(daq->card,
							  COMEDI_SUBD_DO, 0);
	daq->dio_subdevice = subdevice;
	if (subdevice < 0)
		return leap_fail(diag, -ENODEV,
				 "sync line daq: %s has no digital output %zu; "
				 "choose one with the key dio=N, or another "
				 "line with --sync",
				 daq->device.stream->device, daq->dio_channel);
	return 0;
}

static int daq_write_line(struct leap_device *device, bool level,
			  struct leap_diag *diag)
{
	struct daq *daq = (struct daq *)device;

	if (daq->dio_subdevice < 0 && claim_output(daq, diag))
		return -ENODEV;
	if (comedi_dio_write(daq->card, (unsigned int)daq->dio_subdevice,
			     (unsigned int)daq->dio_channel, level) < 0)
		return fail(daq, "set its digital output", errno ? errno : EIO,
			    diag);
	return 0;
}

/* Closing cancels the command. */
static void daq_close(struct leap_device *device)
{
	struct daq *daq = (struct daq *)device;

	if (daq->card)
		comedi_close(daq->card);
}

static int open_card(struct daq *daq, const char *path, struct leap_diag *diag)
{
	int fd;

	/* Keep libcomedi from printing; leap reports each failure itself. */
	comedi_loglevel(0);
	daq->card = comedi_open(path);
	if (!daq->card)
		return leap_fail(diag, -ENODEV, "%s: cannot open: %s; %s", path,
				 comedi_strerror(comedi_errno()),
				 comedi_errno() == EACCES ?
					 "join the group that owns it (iocard "
					 "on Debian), and log in again" :
					 "check the path, and that the card's "
					 "driver is loaded");
	fd = comedi_fileno(daq->card);
	if (fcntl(fd, F_SETFD, FD_CLOEXEC) || fcntl(fd, F_SETFL, O_NONBLOCK))
		return leap_fail_file(diag, "set up", path);
	return 0;
}

static int daq_open(struct leap_device *device,
		    const struct leap_device_request *request,
		    struct leap_diag *diag)
{
	const struct leap_spec *spec = request->spec;
	struct daq *daq = (struct daq *)device;
	int ret;

	daq->dio_subdevice = -1;
	ret = leap_spec_count(spec, "dio", 0, UINT8_MAX, &daq->dio_channel,
			      diag);
	if (!ret)
		ret = open_card(daq,
				*spec->argument ? spec->argument : USUAL_PATH,
				diag);
	if (!ret)
		ret = leap_comedi_plan(daq->card, request, &daq->plan,
				       device->stream, diag);
	device->read_style = LEAP_READ_FETCHES;
	device->holds_s = daq->plan.holds_s;
	return ret;
}

static int add_find(struct leap_finds *finds, const char *path)
{
	struct leap_find find = { .what = "a comedi device",
				  .starter = LEAP_DAQ_STARTER };
	struct leap_diag diag = { 0 };
	struct daq daq = { 0 };
	bool streams = true;

	snprintf(find.spec, sizeof(find.spec), "comedi:%s", path);
	if (open_card(&daq, path, &diag)) {
		snprintf(find.problem, sizeof(find.problem), "%s", diag.error);
	} else {
		streams = comedi_get_read_subdevice(daq.card) >= 0;
		snprintf(find.what, sizeof(find.what), "%s, with the driver %s",
			 comedi_get_board_name(daq.card),
			 comedi_get_driver_name(daq.card));
	}
	daq_close(&daq.device);
	return streams ? LEAP_PUSH(*finds, find) : 0;
}

static int daq_scan(struct leap_finds *finds)
{
	glob_t nodes = { 0 };
	int ret = 0;

	glob("/dev/comedi[0-9]*", 0, NULL, &nodes);
	for (size_t i = 0; i < nodes.gl_pathc && !ret; i++)
		if (!strstr(nodes.gl_pathv[i], "_subd"))
			ret = add_find(finds, nodes.gl_pathv[i]);
	globfree(&nodes);
	return ret;
}

const struct leap_device_ops leap_comedi_ops = {
	.keys = { "channels", "dio", "convert_ns", "buffer_kib", "calibration",
		  "uncalibrated" },
	.state_bytes = sizeof(struct daq),
	.scan = daq_scan,
	.open = daq_open,
	.start = daq_start,
	.read = daq_read,
	.write_line = daq_write_line,
	.close = daq_close,
};
