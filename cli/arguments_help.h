/*
 * The help of each command that cli/arguments.c parses, by its enum cli_mode.
 */
#ifndef LEAP_CLI_ARGUMENTS_HELP_H
#define LEAP_CLI_ARGUMENTS_HELP_H

#include "cli/arguments.h"
#include "cli/brevity.h"
#include "cli/bug_report.h"

/* clang-format off */
#define BENCH_OPTIONS_HELP \
	"      --scan NAME=A,B,C     a command for each value, put in for {NAME};\n" \
	"                            or NAME=FIRST..LAST[..STEP]. Several multiply\n" \
	"                            the commands that use them, to 10000 at most\n" \
	"      --exclude NAME=A,...  leave out the commands with all those values\n" \
	"      --name TEMPLATE       the nth names the nth command; may hold {NAME}\n" \
	"      --seed N              fixes the order (random, and kept in run.json)\n"

#define REMOTE_HELP \
	"      --remote HOST         run the workload and the sync line there, by ssh\n" \
	"      --remote-leap PATH    leap-mark or leap there, if not on its PATH\n"

#define SAMPLING_HELP \
	"      --uart TTY[:BAUD]     keep the target's console as uart.log (115200)\n" \
	"      --runs N|auto         repeat; auto goes on until it is precise\n" \
	"      --precision PCT       the 95 % interval that auto aims for (2)\n" \
	"      --max-runs N          where auto gives up (100)\n" \
	"  -o, --output RUN          a new folder (leap-runs/UNIXTIME-WORKLOAD), or -\n" \
	"                            to stream the run, for leap import\n" \
	CLI_BREVITY_HELP("               ") \
	CLI_BUG_REPORT_HELP

#define SHARED_HELP \
	"      --warmup N            runs at the start, which do not count\n" \
	"      --cooldown SECONDS    a pause before each run\n" \
	"      --idle SECONDS        measure a baseline before and after\n" \
	"      --setup COMMAND       run once before all\n" \
	"      --prepare COMMAND     run before each run\n" \
	"      --cleanup COMMAND     run once after all\n" \
	"      --metric NAME=COMMAND\n" \
	"                            keep the number that it prints after each run\n" \
	"      --timeout SECONDS     end a run that takes longer, and flag it failed\n" \
	"      --counters            count cycles, instructions and cache events\n" \
	"      --realtime            run at real-time priority\n" \
	"      --caliper-buffer MIB  the size of libleap's ring (8)\n" \
	"      --label TEXT          names the run in a history (the git commit)\n" \
	"      --quiet               do not say where the run is\n" \
	"\n" \
	"Exit status:\n" \
	"That of the first run that failed, or 125 if leap itself failed.\n" \
	"\n" \
	"Examples:\n"

static const char *const cli_mode_helps[] = {
	[CLI_ACQUIRE] =
	"Usage: leap acquire [OPTION]... [-- COMMAND [ARG]...]\n"
	"\n"
	"Samples power while COMMAND runs, syncs, and reports joules and watts for\n"
	"each of its calipers. Without a command it samples until --duration or Ctrl-C.\n"
	"\n"
	"Options:\n"
	"      --duration SECONDS    how long to sample without a command\n"
	CLI_RIG_HELP
	REMOTE_HELP
	SAMPLING_HELP
	SHARED_HELP
	"  leap acquire -- ./workload 10\n"
	"  leap acquire --runs auto --warmup 1 --idle 5 -- make\n"
	"  leap acquire -d sim,rails=4,watts=2.5 --duration 2 -o steady\n",
	[CLI_BENCH] =
	"Usage: leap bench [OPTION]... 'COMMAND A' 'COMMAND B'...\n"
	"       leap bench --resume RUN [--runs N]\n"
	"\n"
	"Runs the shell commands ten times each in one capture, in random order within\n"
	"each round, and compares the energy of each with the first's.\n"
	"\n"
	"Options:\n"
	BENCH_OPTIONS_HELP
	"      --reference NAME      compare with this command, and not the first\n"
	"      --resume RUN          go on with that study, from its last whole round\n"
	CLI_RIG_HELP
	REMOTE_HELP
	SAMPLING_HELP
	SHARED_HELP
	"  leap bench 'gzip -1 <data >/dev/null' 'gzip -9 <data >/dev/null'\n"
	"  leap bench --scan level=1,6,9 'gzip -{level} <data >/dev/null'\n"
	"  leap bench --scan n=1..9 --metric bytes='wc -c <out' 'xz -{n} <data >out'\n",
	[CLI_MARK] =
	"Usage: leap mark [OPTION]... -- COMMAND [ARG]...\n"
	"       leap mark --bench [OPTION]... 'COMMAND A' 'COMMAND B'...\n"
	"\n"
	"Runs COMMAND on the board under test while another machine samples its power.\n"
	"It records calipers, sync marks and the machine's description, which\n"
	"`leap sync RUN MARKS` joins with that capture.\n"
	"\n"
	"Options:\n"
	"      --bench               interleave several shell commands, ten runs each\n"
	BENCH_OPTIONS_HELP
	"      --sync LINE           the output that drives the sync wire, or load\n"
	"      --meter-rate HZ       the meter's samples a second, to slow the marks\n"
	"      --runs N              repeat\n"
	"  -o, --output RUN          a new folder (leap-runs/UNIXTIME-WORKLOAD)\n"
	SHARED_HELP
	"  leap mark -o marks --runs 10 --idle 5 -- ./workload\n"
	"  leap mark -o marks --sync gpio:gpiochip0:17 -- ./workload\n",
	[CLI_PROFILE] =
	"Usage: leap profile [OPTION]... -- COMMAND [ARG]...\n"
	"       leap profile [OPTION]... (--pid PID | --cgroup PATH | --all)\n"
	"       leap profile RUN [OPTION]...\n"
	"\n"
	"Samples power and records what runs, and then shares the measured joules out\n"
	"among functions, threads, processes, cgroups or tags by a fitted model. Around\n"
	"a command, --idle is 1 to 10 unless given. With a RUN it records nothing.\n"
	"\n"
	"Options:\n"
	"      --by function|thread|process|cgroup|tag\n"
	"                            what the rows are (function)\n"
	"      --rail NAME           the rail to share out (total)\n"
	"      --format text|tsv|json\n"
	"                            tsv and json hold every row and rail (text)\n"
	"      --top N               how many rows the text shows\n"
	"      --idle-power WATTS    the rail's idle power, in place of a baseline\n"
	"  -e, --control FILE        with a RUN: use these calipers in place of its own\n"
	"      --response RESPONSE   with a RUN: how the sensor follows the power\n"
	"      --pid PID             attach to a process; may be repeated\n"
	"      --cgroup PATH         attach to a cgroup, and those below it\n"
	"      --all                 attach to everything on this machine\n"
	"      --duration SECONDS    how long to stay attached (until Ctrl-C)\n"
	"      --sample-rate HZ      stack samples in a second of CPU time (1000)\n"
	"      --stacks dwarf|fp|none\n"
	"                            unwind by tables or by frame pointers (dwarf)\n"
	"      --stack-size KIB      how much stack dwarf copies in a sample (24)\n"
	"      --debuginfod          fetch missing symbols from $DEBUGINFOD_URLS\n"
	CLI_RIG_HELP
	SAMPLING_HELP
	SHARED_HELP
	"  leap profile -- xz -k data\n"
	"  leap profile --by process --all --duration 30 -o busy\n"
	"  leap profile busy --by cgroup --format tsv\n",
};
/* clang-format on */

#endif
