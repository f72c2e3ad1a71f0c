#include "cli/cli.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/big_array.h"
#include "base/file.h"
#include "base/print.h"

#define MESSAGE_SIZE 2048

void cli_say(const char *format, ...)
{
	char message[MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	leap_print(stderr, "leap: %s\n", message);
}

/*
 * What could not be read for want of memory passes for damaged or missing, so
 * from then on only that cause is given.
 */
static bool lacked_memory(struct leap_diag *cause)
{
	return leap_check_omissions(cause) == -ENOMEM;
}

static void print_warning(void *context, const char *message)
{
	(void)context;
	if (!lacked_memory(&(struct leap_diag){ 0 }))
		cli_say("warning: %s", message);
}

struct leap_diag cli_diag = { .on_warning = print_warning };

int cli_fail(void)
{
	struct leap_diag cause = { 0 };

	if (lacked_memory(&cause))
		leap_set_error(&cli_diag, "%s", cause.error);
	cli_say("error: %s", cli_diag.error);
	return CLI_EXIT_UNUSABLE;
}

int cli_usage_error(const char *command, const char *format, ...)
{
	char message[MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	cli_say("error: %s; see `leap %s --help`", message, command);
	return CLI_EXIT_UNUSABLE;
}

/*
 * If standard error were closed, a capture could get its descriptor, and leap's
 * messages would be written into that capture.
 */
static void occupy_standard_descriptors(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

static void do_nothing(int number)
{
	(void)number;
}

/* The handler serves once, so any other bus error ends leap as usual. */
static void explain_bus_error(int number, siginfo_t *info, void *context)
{
	const char *parts[] = {
		"leap: error: ", leap_big_folder_of(info->si_addr),
		": cannot keep working results, as the disk is full or has "
		"failed; set TMPDIR to a folder on another disk\n"
	};

	(void)context;
	if (!parts[1]) {
		raise(number);
		return;
	}
	for (size_t i = 0; i < LEAP_COUNT(parts); i++)
		leap_write_all(STDERR_FILENO, parts[i], strlen(parts[i]));
	_exit(CLI_EXIT_UNUSABLE);
}

void cli_begin(void)
{
	static char buffer[64 << 10]; /* a table can be gigabytes */

	occupy_standard_descriptors();
	/*
	 * A file size limit must fail the write, not kill leap. Unlike SIG_IGN,
	 * a handler is not inherited by the workload.
	 */
	signal(SIGXFSZ, do_nothing);
	sigaction(SIGBUS,
		  &(struct sigaction){
			  .sa_sigaction = explain_bus_error,
			  .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND) },
		  NULL);
	setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
	if (!isatty(STDOUT_FILENO))
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
}

int cli_end(int status)
{
	struct leap_diag omission = { 0 };

	if (fflush(stdout) || ferror(stdout)) {
		leap_fail_file(&cli_diag, "write", "standard output");
		return cli_fail();
	}
	if (!leap_check_omissions(&omission))
		return status;
	if (!status || strcmp(omission.error, cli_diag.error) != 0)
		cli_say("error: %s", omission.error);
	return status == CLI_EXIT_LEAP_FAILED ? status : CLI_EXIT_UNUSABLE;
}
