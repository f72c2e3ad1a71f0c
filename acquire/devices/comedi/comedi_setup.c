#include "acquire/devices/comedi/comedi_setup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/minmax.h"
#include "base/number.h"

/* How much the driver's buffer should hold, if its limit allows. */
#define BUFFER_S 10
/*
 * The time between two channels of a scan. It lets a multiplexer settle, and a
 * longer one would only add skew.
 */
#define SETTLING_NS 10000
/*
 * comedi_command_test() checks a command in five stages, and returns the number
 * of the first stage that objects. Stages 3 and 4 correct the command, which
 * must then be tested again.
 */
#define MOST_TESTS 6
#define CLAMPED 3
#define ROUNDED 4
#define LIST_REFUSED 5
/* The clock in the kernel's drivers/comedi/drivers/usbduxfast.c is 30 MHz. */
#define USBDUXFAST_TICKS_PER_US 30
#define USB_MICROFRAME_NS 125000
/*
 * A card such as NI's keeps its samples until its FIFO is half full, which is
 * usually this many, and comedi_poll() does not fetch them. If that would take
 * longer than the wait here, the card is asked for an interrupt after each
 * scan. Interrupts cost energy, so not above the rate here, where the wait is
 * 0.4 s.
 */
#define HALF_FIFO_SAMPLES 2048
#define LONGEST_FIFO_WAIT_S 0.1
#define MOST_INTERRUPTS_HZ 5000

struct planner {
	comedi_t *card;
	const struct leap_device_request *request;
	const char *device;
	unsigned int subdevice;
	unsigned int flags;
	comedi_calibration_t *calibration; /* NULL where the card needs none */
	struct leap_diag *diag;
};

static bool has_driver(const struct planner *p, const char *name)
{
	const char *driver = comedi_get_driver_name(p->card);

	return driver && !strcmp(driver, name);
}

static int find_inputs(struct planner *p)
{
	int subdevice = comedi_get_read_subdevice(p->card);
	int flags = subdevice < 0 ? -1 :
				    comedi_get_subdevice_flags(
					    p->card, (unsigned int)subdevice);

	p->subdevice = (unsigned int)subdevice;
	p->flags = (unsigned int)flags;
	if (flags < 0 || !(p->flags & SDF_CMD_READ) ||
	    comedi_get_subdevice_type(p->card, p->subdevice) != COMEDI_SUBD_AI)
		return leap_fail(p->diag, -ENODEV,
				 "device \"%s\": has no analog input that can "
				 "stream; check it with comedi_board_info",
				 p->device);
	return 0;
}

/*
 * A software-calibrated card, such as one of NI's M series, applies no
 * correction itself, and may be off by percents without its calibration file.
 */
static int load_calibration(struct planner *p)
{
	const char *chosen = leap_spec_value(p->request->spec, "calibration");
	char *usual;
	int ret = 0;

	if (!(p->flags & SDF_SOFT_CALIBRATED) ||
	    leap_spec_value(p->request->spec, "uncalibrated"))
		return 0;
	usual = comedi_get_default_calibration_path(p->card);
	if (!chosen)
		chosen = usual ? usual : "";
	/* libcomedi leaks memory if it cannot open the file. */
	if (!access(chosen, R_OK))
		p->calibration = comedi_parse_calibration_file(chosen);
	if (!p->calibration)
		ret = leap_fail(p->diag, -ENOENT,
				"device \"%s\": cannot read its calibration, "
				"%s, without which it is "
				"off by percents; run comedi_soft_calibrate, "
				"or add the key "
				"calibration=FILE or uncalibrated",
				p->device, chosen);
	free(usual);
	return ret;
}

/*
 * Returns the narrowest range that spans -range_v to +range_v, or the widest
 * range if the input states none. Returns -1 if no range fits.
 */
static int choose_range(const struct planner *p, const struct leap_input *input)
{
	unsigned int channel = (unsigned int)input->number;
	int count = comedi_get_n_ranges(p->card, p->subdevice, channel);
	double widest_v = 0;
	int widest = -1;

	if (input->range_v > 0)
		return comedi_find_range(p->card, p->subdevice, channel,
					 UNIT_volt, -input->range_v,
					 input->range_v);
	for (int i = 0; i < count; i++) {
		const comedi_range *range = comedi_get_range(
			p->card, p->subdevice, channel, (unsigned int)i);

		if (range && RF_UNIT(range->unit) == UNIT_volt &&
		    range->max - range->min > widest_v) {
			widest_v = range->max - range->min;
			widest = i;
		}
	}
	return widest;
}

static int choose_reference(const struct planner *p,
			    const struct leap_input *input,
			    unsigned int *reference)
{
	/* The kernel does not check that the card has the reference. */
	if (input->differential && !(p->flags & SDF_DIFF))
		return leap_fail(p->diag, -EINVAL,
				 "device \"%s\": has no differential inputs; "
				 "remove \"differential\" from channel %d",
				 p->device, input->number);
	if (input->differential || !(p->flags & (SDF_GROUND | SDF_COMMON)))
		*reference = p->flags & SDF_DIFF ? AREF_DIFF : AREF_GROUND;
	else
		*reference = p->flags & SDF_GROUND ? AREF_GROUND : AREF_COMMON;
	return 0;
}

static int describe_channel(const struct planner *p, unsigned int entry,
			    struct leap_channel *channel)
{
	unsigned int number = CR_CHAN(entry);
	lsampl_t top = comedi_get_maxdata(p->card, p->subdevice, number);
	comedi_polynomial_t volts = { 0 };

	if (p->calibration ?
		    comedi_get_softcal_converter(
			    p->subdevice, number, CR_RANGE(entry),
			    COMEDI_TO_PHYSICAL, p->calibration, &volts) :
		    comedi_get_hardcal_converter(p->card, p->subdevice, number,
						 CR_RANGE(entry),
						 COMEDI_TO_PHYSICAL, &volts))
		volts.order = 0;
	if (volts.order < 1 ||
	    volts.order >= COMEDI_MAX_NUM_POLYNOMIAL_COEFFICIENTS)
		return leap_fail(
			p->diag, -EINVAL,
			"device \"%s\": its calibration lacks range %u of "
			"channel %u; run comedi_soft_calibrate again",
			p->device, CR_RANGE(entry), number);
	*channel = (struct leap_channel){
		.number = (int)number,
		.term_count = volts.order + 1,
		.origin = volts.expansion_origin,
		/*
		 * An even maxdata, as usbduxfast has, is a code that flags
		 * overflow. The converter's own top code is one lower.
		 */
		.clip_high = top % 2 ? top : top - 1,
	};
	for (size_t i = 0; i < channel->term_count; i++)
		channel->terms[i] = volts.coefficients[i];
	return 0;
}

static int add_input(const struct planner *p, const struct leap_input *input,
		     unsigned int *entry, struct leap_channel *channel)
{
	int range = choose_range(p, input);
	unsigned int reference;

	if (range < 0)
		return leap_fail(
			p->diag, -ERANGE,
			"device \"%s\": no range of channel %d holds +-%s V; "
			"divide the signal down, or lower its range_v",
			p->device, input->number,
			leap_digits(input->range_v, 6).text);
	if (choose_reference(p, input, &reference))
		return -EINVAL;
	*entry = CR_PACK((unsigned int)input->number, (unsigned int)range,
			 reference);
	return describe_channel(p, *entry, channel);
}

static int by_number(const void *left, const void *right)
{
	const struct leap_input *a = left;
	const struct leap_input *b = right;

	return LEAP_ORDER(a->number, b->number);
}

static int list_channels(const struct planner *p, struct leap_comedi_plan *plan,
			 struct leap_stream *stream)
{
	int available = comedi_get_n_channels(p->card, p->subdevice);
	struct leap_scan_list list;
	int ret = leap_request_inputs(p->request, (size_t)available, &list,
				      p->diag);

	if (ret)
		return ret;
	/* This driver accepts any order, but scans in ascending order. */
	if (has_driver(p, "usbduxsigma"))
		qsort(list.inputs, list.count, sizeof(*list.inputs), by_number);
	for (size_t i = 0; i < list.count && !ret; i++)
		ret = add_input(p, &list.inputs[i], &plan->list[i],
				&stream->channels[i]);
	stream->kind = LEAP_POINT;
	/* The flag decides the width: 16-bit codes may come in 32 bits. */
	stream->code = p->flags & SDF_LSAMPL ? LEAP_U32 : LEAP_U16;
	stream->channel_count = list.count;
	plan->command =
		(comedi_cmd){ .subdev = p->subdevice,
			      .chanlist = plan->list,
			      .chanlist_len = (unsigned int)list.count };
	return ret;
}

/*
 * Returns the period to ask for. The drivers usbdux and usbduxsigma accept any
 * number of USB microframes, but on starting they round it down to whole
 * intervals between transfers, and do not report that. These are the intervals
 * at high speed. At full speed the interval is 1 ms, and the test rounds to it.
 */
static double kept_period_ns(const struct planner *p, unsigned int channels,
			     double wanted_ns)
{
	double interval_ns = USB_MICROFRAME_NS;

	if (has_driver(p, "usbduxsigma"))
		interval_ns *= channels <= 2 ? 2 : channels <= 8 ? 4 : 8;
	else if (has_driver(p, "usbdux"))
		interval_ns *= exp2(ceil(log2(channels)));
	else
		return wanted_ns;
	return interval_ns * fmin(fmax(round(wanted_ns / interval_ns), 1),
				  floor(UINT32_MAX / interval_ns));
}

/*
 * Fills in a first command for the driver to correct. libcomedi's
 * comedi_get_cmd_generic_timed() is not used, because it prefers to time single
 * conversions, which multiplies the rounding error by the number of channels.
 */
static void draft(comedi_cmd *command, const comedi_cmd *offered,
		  double period_ns, size_t convert_ns)
{
	double share_ns = period_ns / command->chanlist_len;

	command->start_src = TRIG_NOW;
	command->scan_end_src = TRIG_COUNT;
	command->scan_end_arg = command->chanlist_len;
	command->stop_src = TRIG_NONE;
	command->convert_src = TRIG_TIMER;
	if (!(offered->scan_begin_src & TRIG_TIMER)) {
		command->scan_begin_src = TRIG_FOLLOW;
		command->convert_arg = (unsigned int)round(share_ns);
		return;
	}
	command->scan_begin_src = TRIG_TIMER;
	command->scan_begin_arg = (unsigned int)round(period_ns);
	if (convert_ns)
		command->convert_arg = (unsigned int)convert_ns;
	else if (offered->convert_src & TRIG_NOW)
		command->convert_src = TRIG_NOW;
	else
		command->convert_arg =
			(unsigned int)fmin(0.9 * share_ns, SETTLING_NS);
}

static int negotiate(const struct planner *p, comedi_cmd *command)
{
	int verdict = CLAMPED;

	for (int i = 0;
	     i < MOST_TESTS && (verdict == CLAMPED || verdict == ROUNDED); i++)
		verdict = comedi_command_test(p->card, command);
	if (!verdict)
		return 0;
	if (verdict == LIST_REFUSED || verdict < 0)
		return leap_fail(p->diag, -EINVAL,
				 "device \"%s\": its driver refuses this list "
				 "of %u channels; "
				 "it may need fewer, one range for all, or all "
				 "from 0 up (channels=N)",
				 p->device, command->chanlist_len);
	return leap_fail(p->diag, -EINVAL,
			 "device \"%s\": its driver accepts no endless timed "
			 "scan (stage %d); "
			 "try another rate, without convert_ns",
			 p->device, verdict);
}

static double true_convert_ns(const struct planner *p,
			      const comedi_cmd *command)
{
	uint64_t ticks =
		(uint64_t)command->convert_arg * USBDUXFAST_TICKS_PER_US / 1000;

	if (command->convert_src != TRIG_TIMER)
		return 0;
	/* This driver rounds down to whole ticks, and does not report it. */
	if (has_driver(p, "usbduxfast"))
		return (double)ticks * 1000 / USBDUXFAST_TICKS_PER_US;
	return command->convert_arg;
}

/*
 * Completes `command` with timing that the driver accepts. It then sets the
 * stream's true rate and each channel's skew.
 */
static int set_timing(const struct planner *p, comedi_cmd *command,
		      struct leap_stream *stream)
{
	double rate_hz = leap_request_rate_hz(p->request);
	comedi_cmd offered = { 0 };
	size_t wanted_convert_ns = 0;
	double convert_ns;
	double period_ns;

	if (leap_spec_count(p->request->spec, "convert_ns", 1, UINT32_MAX,
			    &wanted_convert_ns, p->diag))
		return -EINVAL;
	if (1e9 / rate_hz > UINT32_MAX || rate_hz > 1e9)
		return leap_fail(p->diag, -EINVAL,
				 "device \"%s\": comedi cannot time %s Hz; "
				 "choose from 0.25 Hz up",
				 p->device, leap_digits(rate_hz, 6).text);
	if (comedi_get_cmd_src_mask(p->card, command->subdev, &offered))
		offered.scan_begin_src = TRIG_TIMER;
	draft(command, &offered,
	      kept_period_ns(p, command->chanlist_len, 1e9 / rate_hz),
	      wanted_convert_ns);
	if (negotiate(p, command))
		return -EINVAL;
	convert_ns = true_convert_ns(p, command);
	period_ns = fmax(command->scan_begin_src == TRIG_TIMER ?
				 command->scan_begin_arg :
				 0,
			 convert_ns * command->chanlist_len);
	if (period_ns <= 0)
		return leap_fail(p->diag, -EINVAL,
				 "device \"%s\": its driver states no period; "
				 "lower the rate",
				 p->device);
	stream->rate_hz = 1e9 / period_ns;
	for (size_t i = 0; i < stream->channel_count; i++)
		stream->channels[i].skew_s = (double)i * convert_ns / 1e9;
	if (stream->rate_hz <= MOST_INTERRUPTS_HZ &&
	    stream->rate_hz * command->chanlist_len * LONGEST_FIFO_WAIT_S <
		    HALF_FIFO_SAMPLES)
		command->flags |= CMDF_WAKE_EOS;
	leap_request_check_rate(p->request, stream->rate_hz, p->diag);
	return 0;
}

static int size_buffer(const struct planner *p,
		       const struct leap_stream *stream)
{
	double most_bytes = comedi_get_max_buffer_size(p->card, p->subdevice);
	double wanted_bytes = BUFFER_S * stream->rate_hz *
			      (double)leap_stream_scan_bytes(stream);
	size_t kib = (size_t)fmax(
		1, floor(fmin(fmax(wanted_bytes, 65536), most_bytes) / 1024));

	if (leap_spec_count(p->request->spec, "buffer_kib", 1, 1U << 21, &kib,
			    p->diag))
		return -EINVAL;
	if (comedi_set_buffer_size(p->card, p->subdevice,
				   (unsigned int)kib * 1024) < 0)
		leap_warn(
			p->diag,
			"device \"%s\": cannot have a buffer of %zu KiB, and "
			"keeps the one it has; "
			"see the comedi module's comedi_default_buf_maxsize_kb",
			p->device, kib);
	return 0;
}

int leap_comedi_plan(comedi_t *card, const struct leap_device_request *request,
		     struct leap_comedi_plan *plan, struct leap_stream *stream,
		     struct leap_diag *diag)
{
	struct planner p = { .card = card,
			     .request = request,
			     .device = request->spec->text,
			     .diag = diag };
	int ret = find_inputs(&p);

	if (!ret)
		ret = load_calibration(&p);
	if (!ret)
		ret = list_channels(&p, plan, stream);
	if (p.calibration)
		comedi_cleanup_calibration(p.calibration);
	if (!ret)
		ret = set_timing(&p, &plan->command, stream);
	if (!ret)
		plan->holds_s = plan->command.flags & CMDF_WAKE_EOS ?
					LONGEST_FIFO_WAIT_S :
					HALF_FIFO_SAMPLES /
						(stream->rate_hz *
						 (double)stream->channel_count);
	if (!ret && (p.flags & SDF_SOFT_CALIBRATED) && !p.calibration)
		snprintf(stream->caveat, sizeof(stream->caveat),
			 LEAP_UNCALIBRATED_CAVEAT);
	return ret ? ret : size_buffer(&p, stream);
}
