#include "cli/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/host.h"
#include "base/number.h"
#include "base/print.h"
#include "base/utf8.h"
#include "capture/quantity.h"
#include "cli/brevity.h"

#define EVERY_NS 350000000
#define LINE_BYTES 1024
#define ERASE_REST "\033[K"
#define ERASE_LINE "\r" ERASE_REST
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"

bool cli_is_screen(FILE *out)
{
	const char *kind = getenv("TERM");

	return isatty(fileno(out)) && kind && *kind &&
	       strcmp(kind, "dumb") != 0;
}

bool cli_wants_colour(FILE *out)
{
	const char *refusal = getenv("NO_COLOR");

	return cli_is_screen(out) && !(refusal && *refusal);
}

int cli_columns(FILE *out)
{
	struct winsize size;

	if (ioctl(fileno(out), TIOCGWINSZ, &size) || !size.ws_col)
		return 80;
	return size.ws_col;
}

/*
 * Appends each rail's name and the first `most` quantities that it has. Returns
 * false if a rail does not fit, since a line that wrapped could not be redrawn.
 */
static bool append_rails(char text[LINE_BYTES], const struct leap_board *board,
			 const struct leap_recent *rails, size_t most)
{
	for (size_t i = 0; i < board->rail_count; i++) {
		size_t used = strlen(text);
		size_t shown = 0;

		leap_append(text, LINE_BYTES, "  %s", board->rails[i].name);
		for (enum leap_rail_quantity q = 0; q < LEAP_RAIL_QUANTITIES;
		     q++)
			if (leap_rail_has(board, i, q) && shown++ < most)
				leap_append(text, LINE_BYTES, " %s",
					    leap_si(rails[i].of[q],
						    leap_quantities[q].unit)
						    .text);
		if (strlen(text) >= (size_t)cli_columns(stderr)) {
			text[used] = '\0';
			return false;
		}
	}
	return true;
}

void cli_status_line_recent(const struct leap_header *header,
			    const struct leap_recent *rails)
{
	static int64_t start_ns;
	static int64_t drawn_ns;
	int64_t now_ns = leap_clock_ns(CLOCK_MONOTONIC);
	char text[LINE_BYTES];

	if (!start_ns)
		start_ns = drawn_ns = now_ns;
	if (now_ns < drawn_ns + EVERY_NS)
		return;
	drawn_ns = now_ns;
	for (size_t most = LEAP_RAIL_QUANTITIES; most; most--) {
		snprintf(text, sizeof(text), "%s %s s", header->source,
			 leap_decimals((double)(now_ns - start_ns) / 1e9, 1)
				 .text);
		if (append_rails(text, &header->board, rails, most))
			break;
	}
	fputs(ERASE_LINE, stderr);
	leap_utf8_put_printable(text, stderr);
	fflush(stderr);
}

/*
 * The cursor returns to where it was, so the workload's output goes on from
 * there, and the next such note erases this one if there was none.
 */
static void put_at_right_edge(const char *text)
{
	fprintf(stderr, SAVE_CURSOR ERASE_REST "\033[%dG%s" RESTORE_CURSOR,
		MAX(cli_columns(stderr) - (int)strlen(text), 1), text);
}

void cli_status_line_progress(size_t done, size_t all, double left_s,
			      bool may_print)
{
	static const char full[] = "####################";
	int filled = (int)((sizeof(full) - 1) * done / all);
	struct leap_phrase count = leap_phrase("run %zu of %zu", done + 1, all);

	if (!isatty(STDERR_FILENO))
		return;
	if (done)
		leap_append(count.text, sizeof(count.text), ", %s s left",
			    leap_decimals(left_s, 0).text);
	if (!may_print || !cli_is_brief(stderr))
		fprintf(stderr, ERASE_LINE "[%-20.*s] %s%c", filled, full,
			count.text, may_print ? '\n' : '\r');
	else if (cli_is_screen(stderr))
		put_at_right_edge(count.text);
	fflush(stderr);
}

void cli_status_line_clear(void)
{
	if (isatty(STDERR_FILENO))
		fputs(ERASE_LINE, stderr);
	fflush(stderr);
}
