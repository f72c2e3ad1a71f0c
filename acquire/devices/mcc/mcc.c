/* Measurement Computing's USB-1608FS-Plus and USB-201, 202, 204 and 205. */
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "acquire/devices/mcc/mcc_setup.h"
#include "acquire/devices/mcc/mcc_usb.h"
#include "acquire/devices/transcript.h"
#include "base/host.h"
#include "base/thread.h"

#define MOST_MEMORY_READ_BYTES 256 /* in one request, as in uldaq */
#define DIO_BITS 8
#define DRAIN_TIMEOUT_MS 2
/* More than the largest FIFO holds: a USB-1608FS-Plus has 1,024 packets. */
#define MOST_STALE_PACKETS 1100
/* After this long without data, the DAQ is asked for its status. */
#define WATCHDOG_NS 250000000
/*
 * The transfers hold one second of samples in all. That covers for a late host,
 * since a USB-20x's own FIFO holds under 0.1 s of 8 channels at 10 kHz.
 */
#define USUAL_TRANSFERS 40
#define TRANSFER_S 0.025
/*
 * In immediate mode each sample may end a transfer. There are then enough for
 * this long, which is more than the sampler sleeps, even at 8 x 100 Hz.
 */
#define IMMEDIATE_QUEUE_S 0.25
#define MOST_TRANSFERS 200
#define CANCEL_WAIT_US 10000
#define MOST_CANCEL_WAITS 500

/* A USB bulk transfer. It can complete on any thread that is in libusb. */
struct slot {
	struct libusb_transfer *transfer;
	const struct leap_mcc_usb *usb;
	atomic_bool in_flight;
};

struct daq {
	struct leap_device device;
	struct leap_mcc_usb usb;
	struct leap_mcc_plan plan;
	/* A ring of transfers, which the kernel fills while leap sleeps. */
	struct slot slots[MOST_TRANSFERS];
	size_t slot_count;
	size_t head; /* the slot of the oldest transfer */
	struct leap_mcc_framer framer;
	bool started;
	size_t taken_bytes; /* already unpacked from the oldest transfer */
	bool behind; /* the last batch was full, so more scans may be waiting */
	int ending; /* a libusb error to report after the scans read, or 0 */
	int64_t heard_ns; /* when the DAQ last gave data or its status */

	/* Only the thread that writes the sync line uses these. */
	size_t dio_bit;
	bool driving; /* the pin has been made an output */
	uint8_t latch; /* the levels of the other pins, which must not change */
};

/* Returns the libusb error that a synchronous transfer would have given. */
static int error_of(const struct libusb_transfer *transfer)
{
	switch (transfer->status) {
	case LIBUSB_TRANSFER_COMPLETED:
		return 0;
	case LIBUSB_TRANSFER_STALL:
		return LIBUSB_ERROR_PIPE;
	case LIBUSB_TRANSFER_NO_DEVICE:
		return LIBUSB_ERROR_NO_DEVICE;
	default:
		return LIBUSB_ERROR_IO;
	}
}

static void LIBUSB_CALL on_end(struct libusb_transfer *transfer)
{
	struct slot *slot = transfer->user_data;

	if (transfer->status != LIBUSB_TRANSFER_CANCELLED)
		LEAP_TRANSCRIBE(slot->usb, LEAP_RECEIVED, error_of(transfer),
				transfer->buffer,
				(size_t)transfer->actual_length, "bulk of %d",
				transfer->length);
	slot->in_flight = false;
}

static int allocate_transfers(struct daq *daq, struct leap_diag *diag)
{
	const struct leap_stream *stream = daq->device.stream;
	double bytes_per_s =
		stream->rate_hz * (double)leap_stream_scan_bytes(stream);
	/* Use whole packets: one that overran a transfer's end is lost. */
	int bytes = LEAP_MCC_PACKET_BYTES *
		    (int)ceil(bytes_per_s * TRANSFER_S / LEAP_MCC_PACKET_BYTES);
	double samples = IMMEDIATE_QUEUE_S * bytes_per_s / sizeof(uint16_t);

	daq->device.read_style = LEAP_READ_FETCHES;
	daq->device.holds_s = bytes / bytes_per_s;
	daq->slot_count = USUAL_TRANSFERS;
	if (daq->plan.pace.immediate && samples > USUAL_TRANSFERS)
		daq->slot_count = (size_t)fmin(samples, MOST_TRANSFERS);
	for (size_t i = 0; i < daq->slot_count; i++) {
		struct libusb_transfer *transfer = libusb_alloc_transfer(0);

		if (!transfer)
			return leap_fail_memory(diag);
		daq->slots[i].transfer = transfer;
		daq->slots[i].usb = &daq->usb;
		libusb_fill_bulk_transfer(transfer, daq->usb.handle,
					  LEAP_MCC_ENDPOINT,
					  calloc(1, (size_t)bytes), bytes,
					  on_end, &daq->slots[i], 0);
		transfer->flags = LIBUSB_TRANSFER_FREE_BUFFER;
		if (!transfer->buffer)
			return leap_fail_memory(diag);
	}
	return 0;
}

/* Submits the oldest transfer as the newest. Returns 0 or a libusb error. */
static int recycle(struct daq *daq)
{
	struct slot *slot = &daq->slots[daq->head];
	int error;

	slot->in_flight = true;
	error = libusb_submit_transfer(slot->transfer);
	if (error)
		slot->in_flight = false;
	daq->head = (daq->head + 1) % daq->slot_count;
	return error;
}

/* Cancels the transfers in flight, and waits about 5 s for them to end. */
static int cancel_transfers(struct daq *daq)
{
	struct timeval wait = { .tv_usec = CANCEL_WAIT_US };
	int waits = 0;

	for (size_t i = 0; i < daq->slot_count; i++)
		if (daq->slots[i].in_flight)
			libusb_cancel_transfer(daq->slots[i].transfer);
	for (size_t i = 0; i < daq->slot_count; i++)
		while (daq->slots[i].in_flight) {
			if (++waits > MOST_CANCEL_WAITS)
				return LIBUSB_ERROR_TIMEOUT;
			libusb_handle_events_timeout(daq->usb.context, &wait);
		}
	return 0;
}

/* Returns the oldest transfer if it has ended, and otherwise NULL. */
static const struct libusb_transfer *ended_transfer(struct daq *daq)
{
	struct slot *slot = &daq->slots[daq->head];

	if (slot->in_flight)
		libusb_handle_events_timeout(daq->usb.context,
					     &(struct timeval){ 0 });
	return slot->in_flight ? NULL : slot->transfer;
}

/* Sends a request that has no data. */
static int order(const struct daq *daq, enum leap_mcc_request request,
		 uint8_t value)
{
	return leap_mcc_put(&daq->usb, request, value, NULL, 0);
}

/*
 * Reads and discards packets until none comes. Clearing the FIFO can leave a
 * packet behind, and its samples would shift all later ones to other channels.
 */
static int drain(const struct daq *daq)
{
	for (int i = 0; i < MOST_STALE_PACKETS; i++) {
		uint8_t packet[LEAP_MCC_PACKET_BYTES];
		int count = 0;
		int error = libusb_bulk_transfer(
			daq->usb.handle, LEAP_MCC_ENDPOINT, packet,
			sizeof(packet), &count, DRAIN_TIMEOUT_MS);

		if (error == LIBUSB_ERROR_TIMEOUT && !count)
			return 0;
		LEAP_TRANSCRIBE(&daq->usb, LEAP_RECEIVED, error, packet,
				(size_t)count, "stale bulk of %zu",
				sizeof(packet));
		if (error == LIBUSB_ERROR_PIPE)
			error = libusb_clear_halt(daq->usb.handle,
						  LEAP_MCC_ENDPOINT);
		if (error && error != LIBUSB_ERROR_TIMEOUT)
			return error;
	}
	return LIBUSB_ERROR_IO;
}

static int stop(struct daq *daq)
{
	int error = order(daq, LEAP_MCC_STOP, 0);

	if (!error)
		error = cancel_transfers(daq);
	if (!error)
		error = libusb_clear_halt(daq->usb.handle, LEAP_MCC_ENDPOINT);
	return error;
}

static int daq_start(struct leap_device *device, struct leap_diag *diag)
{
	struct daq *daq = (struct daq *)device;
	const struct leap_mcc_family *family = daq->usb.model->family;
	uint8_t packet[LEAP_MCC_START_BYTES];
	int error = stop(daq);

	daq->started = true;
	daq->framer.held = daq->taken_bytes = 0;
	daq->behind = false;
	daq->ending = 0;
	leap_mcc_start_packet(&daq->plan.pace, daq->plan.mask, packet);
	if (!error)
		error = order(daq, LEAP_MCC_CLEAR_FIFO, 0);
	if (!error)
		error = drain(daq);
	if (!error && family->has_ranges)
		error = leap_mcc_put(&daq->usb, LEAP_MCC_RANGES, 0,
				     daq->plan.range_codes, LEAP_MCC_CHANNELS);
	for (size_t i = 0; i < daq->slot_count && !error; i++)
		error = recycle(daq);
	if (!error)
		error = leap_mcc_put(&daq->usb, LEAP_MCC_START, 0, packet,
				     family->start_bytes);
	daq->heard_ns = leap_clock_ns(CLOCK_MONOTONIC);
	return error ? leap_mcc_fail(&daq->usb, "start", error, diag) : 0;
}

/*
 * Unpacks the completed transfers into the batch. Returns 0 or a libusb error;
 * LIBUSB_ERROR_PIPE means that the stream of samples broke after these scans.
 */
static int gather(struct daq *daq, struct leap_batch *batch)
{
	const struct libusb_transfer *transfer;
	int error = 0;

	while (!error && (transfer = ended_transfer(daq))) {
		size_t count = (size_t)transfer->actual_length;
		size_t sound = leap_mcc_sound_bytes(&daq->plan.pace, count);

		if (transfer->status == LIBUSB_TRANSFER_NO_DEVICE)
			return LIBUSB_ERROR_NO_DEVICE;
		if (transfer->status != LIBUSB_TRANSFER_COMPLETED &&
		    transfer->status != LIBUSB_TRANSFER_STALL)
			return LIBUSB_ERROR_PIPE;
		daq->taken_bytes += leap_mcc_unpack(
			&daq->framer, transfer->buffer + daq->taken_bytes,
			sound - daq->taken_bytes, batch);
		if (daq->taken_bytes < sound)
			break;
		if (sound < count || transfer->status == LIBUSB_TRANSFER_STALL)
			return LIBUSB_ERROR_PIPE;
		daq->taken_bytes = 0;
		error = recycle(daq);
	}
	return error;
}

/*
 * Finds out why no scans come, by asking for the DAQ's status. Sampling can
 * stop without a stall of the endpoint, and an unplugging can look like a
 * damaged packet. Returns -EPIPE if sampling must be restarted.
 */
static int diagnose(const struct daq *daq, struct leap_diag *diag)
{
	uint8_t status[2];
	int error = daq->ending;

	if (!error || error == LIBUSB_ERROR_PIPE)
		error = leap_mcc_get(&daq->usb, LEAP_MCC_STATUS, 0, status,
				     sizeof(status));
	if (error)
		return leap_mcc_fail(&daq->usb, "read", error, diag);
	if (daq->ending || status[0] & LEAP_MCC_OVERRUN ||
	    !(status[0] & LEAP_MCC_RUNNING))
		return -EPIPE;
	return 0;
}

static int daq_read(struct leap_device *device, struct leap_batch *batch,
		    struct leap_diag *diag)
{
	struct daq *daq = (struct daq *)device;
	int64_t now_ns;

	if (!daq->behind && !daq->ending)
		leap_sleep_until(batch->until_ns);
	if (!daq->ending)
		daq->ending = gather(daq, batch);
	daq->behind = batch->count == batch->room;
	now_ns = leap_clock_ns(CLOCK_MONOTONIC);
	if (!batch->count && !daq->ending &&
	    now_ns - daq->heard_ns < WATCHDOG_NS)
		return 0;
	daq->heard_ns = now_ns;
	return batch->count ? 0 : diagnose(daq, diag);
}

/*
 * Makes the pin an output. This waits until the sync line is first written,
 * because otherwise the pin may be wired to something else. The pin is set low
 * before it is driven, and the other pins stay as they are.
 */
static int claim_output(struct daq *daq, uint8_t bit)
{
	uint8_t inputs;
	int error = leap_mcc_get(&daq->usb, LEAP_MCC_LATCH, 0, &daq->latch, 1);

	daq->latch &= (uint8_t)~bit;
	if (!error)
		error = leap_mcc_get(&daq->usb, LEAP_MCC_DIRECTION, 0, &inputs,
				     1);
	if (!error)
		error = order(daq, LEAP_MCC_LATCH, daq->latch);
	if (!error)
		error = order(daq, LEAP_MCC_DIRECTION, inputs & (uint8_t)~bit);
	daq->driving = !error;
	return error;
}

static int daq_write_line(struct leap_device *device, bool level,
			  struct leap_diag *diag)
{
	struct daq *daq = (struct daq *)device;
	uint8_t bit = (uint8_t)(1U << daq->dio_bit);
	int error = daq->driving ? 0 : claim_output(daq, bit);

	if (!error)
		error = order(daq, LEAP_MCC_LATCH,
			      level ? daq->latch | bit : daq->latch);
	if (error)
		return leap_mcc_fail(&daq->usb, "set its digital output", error,
				     diag);
	return 0;
}

static void daq_close(struct leap_device *device)
{
	struct daq *daq = (struct daq *)device;

	if (daq->started)
		stop(daq);
	cancel_transfers(daq);
	/* A transfer still in flight may yet be written to, so it is leaked. */
	for (size_t i = 0; i < daq->slot_count; i++)
		if (!daq->slots[i].in_flight)
			libusb_free_transfer(daq->slots[i].transfer);
	leap_mcc_usb_close(&daq->usb);
}

/*
 * Stops the DAQ first, since a program that crashed may have left it sampling.
 */
static int read_calibration(const struct daq *daq, uint8_t *memory)
{
	int total = daq->usb.model->family->calibration_bytes;
	int step =
		total < MOST_MEMORY_READ_BYTES ? total : MOST_MEMORY_READ_BYTES;
	int error = order(daq, LEAP_MCC_STOP, 0);

	for (int at = 0; at < total && !error; at += step)
		error = leap_mcc_get(&daq->usb, LEAP_MCC_CALIBRATION,
				     (uint16_t)at, memory + at, (uint16_t)step);
	return error;
}

static int daq_open(struct leap_device *device,
		    const struct leap_device_request *request,
		    struct leap_diag *diag)
{
	struct daq *daq = (struct daq *)device;
	struct leap_stream *stream = device->stream;
	uint8_t calibration[LEAP_MCC_CALIBRATION_BYTES];
	int ret = leap_spec_count(request->spec, "dio", 0, DIO_BITS - 1,
				  &daq->dio_bit, diag);
	int error;

	if (!ret)
		ret = leap_mcc_usb_open(&daq->usb, request->spec, diag);
	if (ret)
		return ret;
	error = read_calibration(daq, calibration);
	if (error)
		return leap_mcc_fail(&daq->usb, "read its calibration", error,
				     diag);
	snprintf(stream->device, sizeof(stream->device), "%s", daq->usb.name);
	ret = leap_mcc_plan(daq->usb.model, calibration, request, &daq->plan,
			    stream, diag);
	if (ret)
		return ret;
	daq->framer.channels = stream->channel_count;
	return allocate_transfers(daq, diag);
}

const struct leap_device_ops leap_mcc_ops = {
	.keys = { "channels", "dio", "uncalibrated" },
	.state_bytes = sizeof(struct daq),
	.scan = leap_mcc_usb_scan,
	.open = daq_open,
	.start = daq_start,
	.read = daq_read,
	.write_line = daq_write_line,
	.close = daq_close,
};
