/* A workload on libleap for each of the tests' cases: client CASE [ARG]... */
#include <leap/caliper.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define THREADS 4
#define EACH 250000
#define BATCH 250

static void pair(const char *tag)
{
	struct leap_caliper caliper = leap_caliper_begin(tag);

	leap_caliper_end(&caliper);
}

/* A million in two seconds; or longer, on a busy machine, but never faster. */
static void *paced(void *tag)
{
	const struct timespec pause = { .tv_nsec = 1900000 };

	for (int i = 1; i <= EACH; i++) {
		pair(tag);
		if (i % BATCH == 0)
			nanosleep(&pause, NULL);
	}
	return NULL;
}

static void *overlap(void *tag)
{
	static _Atomic int arrived;
	struct leap_caliper caliper = leap_caliper_begin(tag);

	for (arrived++; arrived < THREADS;)
		usleep(1000);
	usleep(20000);
	leap_caliper_end(&caliper);
	return NULL;
}

static void in_threads(void *(*work)(void *))
{
	static char tags[THREADS][2] = { "a", "b", "c", "d" };
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, tags[i]);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void attach_things(void)
{
	char tag[] = "outer";
	struct leap_caliper outer = leap_caliper_begin(tag);

	memcpy(tag, "inner", sizeof(tag));
	pair(tag);
	leap_caliper_describe(&outer, "a \"3.5\", disk\nnext");
	leap_caliper_round(&outer, 7);
	leap_caliper_work(&outer, 2.5);
	leap_caliper_end(&outer);
	leap_caliper_end(&outer);
	printf("%ld\n", syscall(SYS_gettid));
}

static void fork_and_exec(char *program)
{
	struct leap_caliper parent = leap_caliper_begin("parent");

	if (fork() == 0) {
		leap_caliper_end(&parent);
		pair("forked");
		execl(program, program, "tags", "execed", NULL);
		_exit(1);
	}
	wait(NULL);
	leap_caliper_end(&parent);
}

/* The kernel kills it at any system call but exit_group. */
static void without_system_calls(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	const struct sock_fprog program = { 4, filter };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		exit(77);
	for (int i = 0; i < 1000; i++)
		pair("quiet");
	syscall(SYS_exit_group, 0);
}

/*
 * Prints the counter at each operation of a loop. An operation sleeps, and less
 * so as time goes on, like code that a compiler speeds up.
 */
static void loop(void)
{
	useconds_t pause_us = 20000;

	LEAP_LOOP("loop", 2)
	{
		printf("%llu\n", (unsigned long long)leap_getticks());
		usleep(pause_us);
		pause_us -= pause_us > 2000 ? 200 : 0;
	}
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";

	if (!strcmp(name, "million"))
		in_threads(paced);
	if (!strcmp(name, "overlap"))
		in_threads(overlap);
	if (!strcmp(name, "attach"))
		attach_things();
	if (!strcmp(name, "fork"))
		fork_and_exec(argv[0]);
	if (!strcmp(name, "loop"))
		loop();
	if (!strcmp(name, "quiet"))
		without_system_calls();
	if (!strcmp(name, "ticks"))
		printf("%llu\n", (unsigned long long)leap_getticks());
	for (int i = 2; i < argc && !strcmp(name, "tags"); i++)
		pair(argv[i]);
	for (int i = 0; i < 20000 && !strcmp(name, "flood"); i++)
		pair("flood");
	if (!strcmp(name, "exit") || !strcmp(name, "kill")) {
		for (int i = 0; i < 100; i++)
			pair("closed");
		leap_caliper_begin("open");
		return !strcmp(name, "kill") ? raise(SIGKILL) : 43;
	}
	return 0;
}
