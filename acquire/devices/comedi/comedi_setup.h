/* Works out how a comedi device is to stream the board's channels. */
#ifndef LEAP_ACQUIRE_DEVICES_COMEDI_COMEDI_SETUP_H
#define LEAP_ACQUIRE_DEVICES_COMEDI_COMEDI_SETUP_H

#include <comedilib.h>

#include "acquire/devices/device.h"

/* How to stream. `command` points at `list`, so a plan must not be copied. */
struct leap_comedi_plan {
	comedi_cmd command; /* as the driver has accepted it */
	/* each channel's number, range and reference, by CR_PACK() */
	unsigned int list[LEAP_MAX_CHANNELS];
	double holds_s; /* how long the card may keep a scan in its FIFO */
};

/*
 * Chooses the channels, ranges and timing for the request, fills in `plan` and
 * `stream`, and sizes the driver's buffer. It does not start the card. Returns
 * 0, or a negative errno with a message.
 */
int leap_comedi_plan(comedi_t *card, const struct leap_device_request *request,
		     struct leap_comedi_plan *plan, struct leap_stream *stream,
		     struct leap_diag *diag);

#endif
