/* The instrument's own digital output. */
#include "acquire/lines/line.h"
#include "base/cpu.h"

static int daq_open(struct leap_line *line, struct leap_diag *diag)
{
	if (!line->device->ops->write_line)
		return leap_fail(diag, -ENODEV,
				 "sync line daq: %s has no digital output; "
				 "choose another line with --sync",
				 line->device->kind);
	return 0;
}

LEAP_EACH_WAKEUP static int daq_write(struct leap_line *line, bool level,
				      struct leap_diag *diag)
{
	return line->device->ops->write_line(line->device, level, diag);
}

const struct leap_line_ops leap_daq_line_ops = {
	.form = "daq",
	.open = daq_open,
	.write = daq_write,
};
