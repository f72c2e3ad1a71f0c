#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"
#include "base/print.h"

#include "capture/verify.h"
#include "cli/cli.h"
#include "cli/options.h"
#include "report/kept/kept.h"
#include "report/progress.h"
#include "run/folder.h"
#include "run/profile.h"
#include "run/sessions.h"

#define EXIT_DAMAGED 1
#define MOST_GAPS_LISTED 20

/* clang-format off */
static const char help[] =
	"Usage: leap verify RUN...\n"
	"\n"
	"Checks every record's and every sample's checksum in each RUN, and that each\n"
	"block's stored sums agree with its samples. Says what is damaged or lost, at\n"
	"which bytes and times, and changes nothing. It also checks a run's profile,\n"
	"what a trimmed run has kept, and each session of a resumed study. RUN may also\n"
	"be a capture file, as `leap acquire -o -` writes it.\n"
	"\n"
	"Exit status:\n"
	"0 if all are intact, 1 if any is damaged or cut short, and 2 if any cannot be\n"
	"checked.\n"
	"\n"
	"Examples:\n"
	"  leap verify run\n"
	"  leap verify leap-runs/*\n";
/* clang-format on */

static void print_moment(const struct leap_track *track,
			 struct leap_stream_time moment, const char *before)
{
	printf("%s%s s", before, leap_decimals(moment.time_s, 6).text);
	if (track->segments.count > 1)
		printf(" in segment %" PRIu32, moment.segment + 1);
}

static void print_times(const struct leap_capture *capture,
			const struct leap_flaw *f)
{
	const struct leap_header *header = leap_capture_header(capture);
	const struct leap_track *track = leap_capture_track(capture, f->stream);

	if (isnan(f->begin.time_s) && isnan(f->end.time_s)) {
		fputs("before any sample", stdout);
	} else if (isnan(f->begin.time_s)) {
		print_moment(track, f->end, "before ");
	} else if (isnan(f->end.time_s)) {
		print_moment(track, f->begin, "after ");
	} else if (f->begin.time_s == f->end.time_s &&
		   f->begin.segment == f->end.segment) {
		print_moment(track, f->begin, "at ");
	} else {
		print_moment(track, f->begin, "");
		print_moment(track, f->end, " to ");
	}
	if (header->stream_count > 1)
		leap_print(stdout, " of stream %zu (%s)", f->stream,
			   header->streams[f->stream].device);
}

static bool is_on(const struct leap_input *input, size_t channel)
{
	return input->present && input->channel == channel;
}

static void print_channel(const struct leap_header *header, size_t stream,
			  size_t channel)
{
	const struct leap_board *board = &header->board;

	printf("damaged samples on channel %d",
	       header->streams[stream].channels[channel].number);
	for (size_t i = 0; i < board->rail_count; i++) {
		const struct leap_rail *rail = &board->rails[i];

		if (rail->stream == stream &&
		    (is_on(&rail->input, channel) ||
		     is_on(&rail->supply, channel) ||
		     is_on(&rail->covariance, channel)))
			leap_print(stdout, ", rail %s", rail->name);
	}
	if (board->sync.stream == stream && is_on(&board->sync.input, channel))
		fputs(", the sync wire", stdout);
}

static void print_gap(const struct leap_flaw *f)
{
	static const char *const causes[] = {
		[LEAP_GAP_DEVICE] = "by the device",
		[LEAP_GAP_WRITER] = "while the disk stalled",
		[LEAP_GAP_SUSPEND] = "while the host slept",
		[LEAP_GAP_TRIM] = "when the run was trimmed",
	};

	if (f->which == LEAP_GAP_TRIM)
		printf("a recorded gap: %" PRIu64 " scans left out", f->scans);
	else if (f->scans)
		printf("a recorded gap: %" PRIu64 " scans lost", f->scans);
	else
		fputs("a recorded gap: an unknown number of scans lost",
		      stdout);
	if (f->which < LEAP_COUNT(causes) && causes[f->which])
		printf(" %s", causes[f->which]);
}

static void print_what(const struct leap_header *header,
		       const struct leap_flaw *f)
{
	switch (f->kind) {
	case LEAP_FOUND_MISSING:
		printf("%" PRIu64 " scans are missing from the file", f->scans);
		break;
	case LEAP_FOUND_PART:
		if (f->which == LEAP_PART_STAMPS)
			fputs("damaged times of the samples", stdout);
		else
			print_channel(header, f->stream, f->which);
		break;
	case LEAP_FOUND_DIGEST:
		leap_print(
			stdout,
			"the stored sums of rail %s disagree with its samples",
			leap_rail_name(&header->board, f->which));
		break;
	case LEAP_FOUND_CUT:
		fputs("cut short; whatever followed is lost", stdout);
		break;
	case LEAP_FOUND_GAP:
		print_gap(f);
		break;
	default:
		fputs("damaged, and passed over", stdout);
	}
}

static void print_finding(const char *name, const struct leap_capture *capture,
			  const struct leap_flaw *f)
{
	leap_print(stdout, "%s: ", name);
	if (f->bytes)
		printf("bytes %" PRIu64 " to %" PRIu64 ", ", f->offset,
		       f->offset + f->bytes - 1);
	else if (f->kind == LEAP_FOUND_CUT)
		printf("byte %" PRIu64 ", ", f->offset);
	print_times(capture, f);
	fputs(": ", stdout);
	print_what(leap_capture_header(capture), f);
	putchar('\n');
}

static void print_verdict(const char *name,
			  const struct leap_verification *verdict)
{
	const struct leap_capture *capture = verdict->capture;
	const struct leap_header *header;
	uint64_t scans = 0;
	size_t blocks = 0;
	size_t gaps = 0;

	for (size_t i = 0; capture && i < verdict->findings.count; i++) {
		const struct leap_flaw *f = &verdict->findings.at[i];

		if (f->kind != LEAP_FOUND_GAP || ++gaps <= MOST_GAPS_LISTED)
			print_finding(name, capture, f);
	}
	leap_print(stdout, "%s", name);
	if (!capture) {
		puts(": DAMAGED: its header is damaged or cut short, so "
		     "nothing can be read; copy the run again, or repeat it");
		return;
	}
	header = leap_capture_header(capture);
	for (size_t i = 0; i < header->stream_count; i++) {
		blocks += leap_capture_track(capture, i)->block_count;
		scans += leap_capture_track(capture, i)->scan_count;
	}
	printf(": %s: %zu blocks, %" PRIu64 " scans%s",
	       verdict->fault_count ? "DAMAGED" : "intact", blocks, scans,
	       leap_header_is_simulated(header) ? " (simulated)" : "");
	if (gaps)
		printf(", %zu recorded gap%s", gaps, gaps == 1 ? "" : "s");
	puts(verdict->fault_count ? "; copy the run again if you can" : "");
}

static void count_sample(void *context, const struct leap_profile_event *event)
{
	*(uint64_t *)context += event->kind == LEAP_EVENT_SAMPLE;
}

static int verify_profile(const char *path)
{
	struct leap_diag quiet = { 0 };
	struct leap_profile profile;
	uint64_t samples = 0;
	int ret = leap_profile_open(path, &profile, &quiet);
	bool intact = profile.whole && !profile.damaged_bytes;

	if (!ret)
		ret = leap_profile_walk(&profile, count_sample, &samples,
					&quiet);
	if (ret == -EBADMSG) {
		leap_print(stdout,
			   "%s: DAMAGED: nothing in it can be read; copy the "
			   "run again if you can\n",
			   path);
	} else if (ret) {
		leap_profile_close(&profile);
		leap_set_error(&cli_diag, "%s", quiet.error);
		return cli_fail();
	} else {
		leap_print(stdout, "%s: %s: %" PRIu64 " stack samples", path,
			   intact ? "intact" : "DAMAGED", samples);
		if (profile.damaged_bytes)
			printf(", %" PRIu64 " damaged bytes",
			       profile.damaged_bytes);
		printf("%s%s\n", profile.whole ? "" : ", cut short",
		       intact ? "" : "; copy the run again if you can");
	}
	leap_profile_close(&profile);
	return intact ? 0 : EXIT_DAMAGED;
}

static int verify_kept(const char *folder, const struct leap_capture *capture)
{
	struct leap_path path = leap_path(folder, LEAP_RUN_KEPT);
	struct leap_kept *kept = NULL;
	int ret = leap_kept_open(path.text, capture, &kept, &cli_diag);

	leap_kept_close(kept);
	if (ret == -EBADMSG) {
		leap_print(stdout, "%s: DAMAGED: %s\n", folder, cli_diag.error);
		return EXIT_DAMAGED;
	}
	if (ret)
		return cli_fail();
	leap_print(stdout, "%s: intact\n", path.text);
	return 0;
}

/* `made_up` says that a later session has all that a kill took from this one.
 */
static int verify_capture(const char *name, const char *path, bool made_up)
{
	struct leap_verification verdict;
	int status;

	if (leap_verify(path, &verdict, &cli_diag))
		return cli_fail();
	if (made_up && verdict.capture && verdict.fault_count == 1 &&
	    verdict.findings.at[verdict.findings.count - 1].kind ==
		    LEAP_FOUND_CUT) {
		leap_print(stdout,
			   "%s: was stopped abruptly and resumed; no round is "
			   "lost\n",
			   name);
		verdict.findings.count--;
		verdict.fault_count--;
	}
	print_verdict(name, &verdict);
	status = verdict.fault_count ? EXIT_DAMAGED : 0;
	/* A capture that is given as a file has no folder around it. */
	if (name != path && verdict.capture &&
	    leap_capture_header(verdict.capture)->trim.id) {
		int of_kept = verify_kept(name, verdict.capture);

		status = MAX(status, of_kept);
	}
	leap_verification_free(&verdict);
	return status;
}

static int verify_session(const char *name, bool made_up)
{
	struct leap_run run;
	int of_profile = 0;
	int of_capture;

	if (leap_run_open(&run, name, &cli_diag))
		return cli_fail();
	of_capture = verify_capture(
		name, leap_run_path(&run, LEAP_RUN_CAPTURE).text, made_up);
	if (leap_run_has(&run, LEAP_RUN_PROFILE))
		of_profile = verify_profile(
			leap_run_path(&run, LEAP_RUN_PROFILE).text);
	return MAX(of_capture, of_profile);
}

/* Returns how many of the study's rounds are whole, or 0 if any is missing. */
static uint32_t count_whole_rounds(const char *name)
{
	struct leap_progress progress;

	return leap_progress_find(name, &progress, &(struct leap_diag){ 0 }) ||
			       progress.holes ?
		       0 :
		       progress.rounds;
}

/* If the capture of a session that ended is cut short, the cause is no kill. */
static bool is_made_up(const struct leap_session_rounds *session,
		       uint32_t whole_rounds)
{
	return session->described && !session->ended &&
	       session->replaced - 1 <= whole_rounds;
}

static int verify(const char *name)
{
	size_t count = leap_session_count(name);
	uint32_t whole_rounds = count > 1 ? count_whole_rounds(name) : 0;
	struct leap_session_rounds *rounds;
	struct stat file;
	int worst = 0;

	if (!stat(name, &file) && S_ISREG(file.st_mode))
		return verify_capture(name, name, false);
	rounds = leap_session_rounds(name, count);
	if (!rounds) {
		leap_fail_memory(&cli_diag);
		return cli_fail();
	}
	for (size_t number = 1; number <= count; number++) {
		const struct leap_session_rounds *session = &rounds[number - 1];
		struct leap_path folder = leap_session_folder(name, number);
		int status = 0;

		if (access(leap_path(folder.text, LEAP_RUN_CAPTURE).text,
			   F_OK) &&
		    session->described && session->replaced <= session->first)
			leap_print(stdout,
				   "%s: ended before it had a capture; a later "
				   "session has its rounds\n",
				   folder.text);
		else
			status = verify_session(
				folder.text, is_made_up(session, whole_rounds));
		worst = MAX(status, worst);
		fflush(stdout);
	}
	free(rounds);
	return worst;
}

int cli_verify(int argc, char **argv)
{
	const struct cli_option options[] = { { 0 } };
	int status = cli_parse(argc, argv, help, options, NULL);
	int worst = 0;

	if (status != CLI_PARSED)
		return status;
	if (optind == argc)
		return cli_usage_error(argv[0], "give one or more run folders");
	for (int i = optind; i < argc; i++) {
		status = verify(argv[i]);
		worst = MAX(status, worst);
		fflush(stdout);
	}
	return worst;
}
