/*
 * --remote: this host samples, and `leap mark` runs the workload on another,
 * which leap reaches through the user's ssh. That host needs a POSIX sh.
 */
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acquire/measurement_parts.h"
#include "acquire/workload/design.h"
#include "base/escape.h"
#include "base/host.h"
#include "base/number.h"
#include "base/print.h"
#include "run/join.h"

#define FETCHED_FOLDER "remote"
/* ssh's exit status for its own failure. A remote command may give it too. */
#define SSH_FAILED 255
#define SSH_WORDS 6

/*
 * Each script is one line, since csh cannot quote a newline. In each, $1 is
 * the folder on the other host. $2 of this one is the program, or "" to look
 * for leap-mark or leap on that host's PATH.
 */
static const char mark_script[] =
	"d=$1 p=$2; shift 2; "
	"[ -n \"$p\" ] || p=$(command -v leap-mark || command -v leap); "
	"command -v \"$p\" >/dev/null || { echo \"leap: error: this host has "
	"no ${p:-leap-mark on its PATH}; copy it here (make target), and give "
	"--remote-leap PATH\" >&2; exit 125; }; "
	"mkdir -m 700 \"$d\" && echo $$ >\"$d/pid\" || exit 125; "
	"set -- -o \"$d/run\" \"$@\"; "
	"case ${p##*/} in leap-mark*) ;; *) set -- mark \"$@\";; esac; "
	"exec \"$p\" \"$@\"";

/*
 * Sends the folder's name, which marks the end of any login script's output.
 * Then it sends each file's size and bytes, or "none". It stops the process
 * only if its arguments name the run, and uses the folder only if we own it.
 */
static const char fetch_script[] =
	"d=$1; shift; [ ! -L \"$d\" ] && [ -O \"$d\" ] || "
	"{ echo; echo \"$d\"; echo none; read -r stored; exit; }; "
	"p=$(cat \"$d/pid\" 2>/dev/null); "
	"runs() { grep -qF \"$d/run\" \"/proc/${p:-0}/cmdline\" 2>/dev/null; "
	"}; "
	"runs && kill \"$p\"; while runs; do sleep 1; done; "
	"echo; echo \"$d\"; "
	"if [ -f \"$d/run/$1\" ]; then for f; do "
	"wc -c <\"$d/run/$f\" && cat \"$d/run/$f\" || exit; done; "
	"else echo none; fi; "
	"read -r stored && rm -rf \"$d\"";

static const char *const files[] = { LEAP_RUN_MARKS, LEAP_RUN_CONTROL,
				     LEAP_RUN_INFO, NULL };

struct leap_remote {
	const struct leap_measurement_options *wanted;
	const char *line;
	const char *host; /* [USER@]HOST */
	char folder[64]; /* on that host; a new, random name */
	struct leap_plan plan;
	char *words[SSH_WORDS];
	/*
	 * In shared memory, because the guardian that starts ssh is forked
	 * before any device is open and the meter's rate is known. It is
	 * MAP_FAILED until it has been allocated.
	 */
	char *command;
	size_t command_bytes;
	bool fetched;
	int result; /* of fetch() */
	struct leap_diag diag;
};

static void put_quoted(FILE *out, const char *word)
{
	fputc(' ', out);
	leap_put_shell_word(out, LEAP_SHELL_SENT, word);
}

/*
 * Returns a shell command, to free(), that runs `script` with `words`, which
 * end with NULL, and then `more`. Returns NULL without memory.
 */
static char *shell_command(const struct leap_remote *remote, const char *script,
			   const char *const *words, const char *const *more,
			   size_t more_count)
{
	char *text = NULL;
	size_t bytes;
	FILE *out = leap_text_stream(&text, &bytes);

	if (!out)
		return NULL;
	fputs("exec sh -c", out);
	put_quoted(out, script);
	put_quoted(out, "leap");
	put_quoted(out, remote->folder);
	for (; *words; words++)
		put_quoted(out, *words);
	for (size_t i = 0; i < more_count; i++)
		put_quoted(out, more[i]);
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}

static void ssh_words(const struct leap_remote *remote, const char *command,
		      char *words[SSH_WORDS])
{
	/* A terminal there would rewrite the bytes, and merge the streams. */
	const char *const all[SSH_WORDS] = { "ssh",	   "-T",    "--",
					     remote->host, command, NULL };

	memcpy(words, all, sizeof(all));
}

/*
 * Writes the other host's command for a meter of this rate. The first call
 * allocates `command`, with room for any later rate. Returns 0 or -ENOMEM.
 */
static int compose(struct leap_remote *remote, double meter_rate_hz)
{
	const struct leap_measurement_options *wanted = remote->wanted;
	const struct leap_numeral rate = leap_exact(meter_rate_hz);
	const char *program = wanted->remote_leap ? wanted->remote_leap : "";
	const char *const words[] = { program,	    "--quiet",	    "--sync",
				      remote->line, "--meter-rate", rate.text,
				      NULL };
	char *text =
		shell_command(remote, mark_script, words, wanted->mark_words.at,
			      wanted->mark_words.count);

	if (!text)
		return -ENOMEM;
	if (remote->command == MAP_FAILED) {
		remote->command_bytes = strlen(text) + sizeof(rate.text);
		remote->command = mmap(NULL, remote->command_bytes,
				       PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	}
	if (remote->command != MAP_FAILED)
		snprintf(remote->command, remote->command_bytes, "%s", text);
	free(text);
	return remote->command == MAP_FAILED ? -ENOMEM : 0;
}

int leap_remote_open(struct leap_measurement *m)
{
	static const struct leap_design plain;
	const char *host = m->wanted->host;
	double rate_hz = m->wanted->rig.meter_rate_hz;
	struct leap_remote *made = calloc(1, sizeof(*made));
	int ret;

	if (!made)
		return leap_fail_memory(m->diag);
	made->command = MAP_FAILED;
	made->wanted = m->wanted;
	made->line = m->wanted->rig.line ? m->wanted->rig.line : LEAP_LINE_LOAD;
	m->remote = made;
	m->plan = &made->plan;
	/* Stopping the other host makes its last marks, so sample those. */
	m->before_wind_down = leap_remote_fetch;
	ret = leap_mark_log_check_line(made->line, m->diag);
	if (ret)
		return ret;
	if (!*host || *host == '-' || strpbrk(host, " \t\r\n"))
		return leap_fail(m->diag, -EINVAL,
				 "--remote \"%s\" is not a host; give "
				 "[USER@]HOST, and put ssh's options in "
				 "~/.ssh/config",
				 host);
	made->host = host;
	snprintf(made->folder, sizeof(made->folder),
		 "/tmp/leap-mark-%016" PRIx64, leap_fresh_seed());
	if (compose(made, rate_hz > 0 ? rate_hz : LEAP_DEFAULT_RATE_HZ))
		return leap_fail_memory(m->diag);
	ssh_words(made, made->command, made->words);
	return leap_design_add_program(&plain, made->words,
				       &made->plan.contenders, m->diag);
}

void leap_remote_suit_meter(struct leap_remote *remote,
			    const struct leap_header *header)
{
	size_t index = strcmp(remote->line, LEAP_LINE_LOAD) != 0 ?
			       header->board.sync.stream :
			       0;
	const struct leap_stream *stream = &header->streams[index];
	double rate_hz = stream->rate_hz;

	if (remote->wanted->rig.meter_rate_hz > 0 || !(rate_hz > 0))
		return;
	/* A sensor may be polled faster than it changes. */
	for (size_t i = 0; i < stream->channel_count; i++)
		if (stream->channels[i].response.update_s * rate_hz > 1)
			rate_hz = 1 / stream->channels[i].response.update_s;
	compose(remote, rate_hz);
}

/* `fd` becomes the child's standard input and output. Returns 0 or an errno. */
static int spawn(char *const *words, const sigset_t *signal_mask, int fd,
		 pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int error;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, signal_mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	error = posix_spawnp(pid, words[0], &actions, &attributes, words,
			     environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

static bool read_line(FILE *in, struct leap_phrase *line)
{
	if (!fgets(line->text, sizeof(line->text), in))
		return false;
	line->text[strcspn(line->text, "\n")] = '\0';
	return true;
}

/* This and the functions below return -EPROTO for a cut or garbled answer. */
static int receive_file(FILE *in, uint64_t bytes, const char *path,
			struct leap_diag *diag)
{
	struct leap_output out;
	char buffer[16384];
	int ret = leap_output_open(&out, path, diag);

	if (ret)
		return ret;
	while (bytes) {
		size_t size =
			bytes < sizeof(buffer) ? (size_t)bytes : sizeof(buffer);

		if (fread(buffer, 1, size, in) != size) {
			leap_output_abandon(&out);
			return -EPROTO;
		}
		fwrite(buffer, 1, size, out.file);
		bytes -= size;
	}
	return leap_output_commit(&out, diag);
}

static int receive(struct leap_remote *remote, FILE *in, const char *to)
{
	struct leap_phrase line;
	int ret = 0;

	do {
		if (!read_line(in, &line))
			return -EPROTO;
	} while (strcmp(line.text, remote->folder) != 0);
	for (size_t i = 0; files[i] && !ret; i++) {
		uint64_t bytes;

		if (!read_line(in, &line))
			return -EPROTO;
		if (!i && !strcmp(line.text, "none"))
			return 0;
		if (leap_parse_u64(line.text + strspn(line.text, " "), &bytes))
			return -EPROTO;
		ret = leap_make_folders(to, &remote->diag);
		if (!ret)
			ret = receive_file(in, bytes,
					   leap_path(to, files[i]).text,
					   &remote->diag);
	}
	return ret ? ret : 1;
}

static int converse(struct leap_remote *remote, int fd, const char *to)
{
	FILE *in = fdopen(fd, "r");
	int ret =
		in ? receive(remote, in, to) : leap_fail_memory(&remote->diag);

	if (ret >= 0)
		send(fd, "\n", 1, MSG_NOSIGNAL);
	if (in)
		fclose(in);
	else
		close(fd);
	if (ret != -EPROTO)
		return ret;
	return leap_fail(&remote->diag, ret,
			 "%s: cannot fetch the marks; check that `ssh %s` "
			 "works. If the workload ran, copy %s/run from there, "
			 "and give it to `leap sync`",
			 remote->host, remote->host, remote->folder);
}

/*
 * Stops `leap mark` if it still runs, and waits for it. It copies the marks,
 * the calipers and run.json into the new folder `to`, and only then removes
 * them from the other host. That host supplies the files' bytes, never their
 * names. ssh starts with `signal_mask`. Returns 1, or 0 if `leap mark` left no
 * run, or a negative errno with the message in the remote's `diag`.
 */
static int fetch(struct leap_remote *remote, const sigset_t *signal_mask,
		 const char *to)
{
	char *command = shell_command(remote, fetch_script, files, NULL, 0);
	char *words[SSH_WORDS];
	int ends[2];
	pid_t pid;
	int ret;

	if (!command)
		return leap_fail_memory(&remote->diag);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		free(command);
		return leap_fail_file(&remote->diag, "start", "ssh");
	}
	ssh_words(remote, command, words);
	ret = spawn(words, signal_mask, ends[1], &pid);
	free(command);
	close(ends[1]);
	if (ret) {
		close(ends[0]);
		errno = ret;
		return leap_fail_file(&remote->diag, "start", "ssh");
	}
	ret = converse(remote, ends[0], to);
	waitpid(pid, NULL, 0);
	return ret;
}

void leap_remote_fetch(struct leap_measurement *m)
{
	struct leap_remote *remote = m->remote;

	if (remote->fetched || !m->info.outcomes.count)
		return;
	remote->fetched = true;
	remote->result =
		fetch(remote, &m->signals.original_mask,
		      leap_run_path(&m->result->run, FETCHED_FOLDER).text);
}

/* Returns the exit status of the first remote iteration that failed, or 0. */
static double first_failure(const struct leap_run *marked)
{
	cJSON *info = leap_json_load(leap_run_path(marked, LEAP_RUN_INFO).text);
	const cJSON *iterations = cJSON_GetObjectItem(info, "runs");
	double status = 0;

	for (const cJSON *at = iterations ? iterations->child : NULL;
	     at && status == 0; at = at->next)
		status = leap_json_number(at, "exit_status", 0);
	cJSON_Delete(info);
	return status;
}

int leap_remote_join(struct leap_measurement *m)
{
	const struct leap_remote *remote = m->remote;
	struct leap_measured *result = m->result;
	const struct leap_run marked = {
		.folder = leap_run_path(&result->run, FETCHED_FOLDER),
		.made_folder = true,
	};
	bool cut_off = result->status == SSH_FAILED &&
		       first_failure(&marked) != SSH_FAILED;
	int ret;

	result->iterations = leap_plan_turns(&m->wanted->plan);
	if (remote->result < 0)
		return leap_fail(m->diag, remote->result, "%s",
				 remote->diag.error);
	if (cut_off && m->stop_signal) {
		result->status = 128 + m->stop_signal;
	} else if (cut_off) {
		m->wanted->observer.note("error: %s: the connection failed, so "
					 "the workload may have been cut short",
					 remote->host);
		result->failed = true;
	}
	if (!remote->result) {
		result->kept = false;
		leap_run_discard(&result->run);
		/* With an exit status, ssh has printed the reason. */
		if (result->status)
			return 0;
		return leap_fail(m->diag, -ENODATA,
				 "%s: left no marks; check that --remote-leap "
				 "names leap-mark or leap",
				 remote->host);
	}
	ret = leap_run_adopt_marks(&result->run, marked.folder.text, m->diag);
	if (!ret)
		leap_run_discard(&marked);
	return ret;
}

void leap_remote_close(struct leap_remote *remote)
{
	if (!remote)
		return;
	leap_plan_free(&remote->plan);
	if (remote->command != MAP_FAILED)
		munmap(remote->command, remote->command_bytes);
	free(remote);
}
