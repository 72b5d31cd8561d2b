#include "bench/stopwatch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/date.h"
#include "base/file.h"
#include "base/program.h"
#include "record/processes.h"
#include "record/supervise.h"

#ifdef __APPLE__
#define BYTES_PER_MAXRSS 1
#else
#define BYTES_PER_MAXRSS 1024
#endif

#define GLANCE (250 * NS_PER_MS)
#define BETWEEN_NOTES (15 * NS_PER_SECOND)

enum { CANNOT_RUN = 127 };

static void wake_up(int number)
{
	(void)number;
}

void stopwatch_start(struct stopwatch *watch, uint64_t limit_ns)
{
	struct sigaction action = {.sa_handler = wake_up, .sa_flags = SA_RESTART};
	struct error error = {0};

	watch->log = temp_file_open(&error);
	die_on(&error);
	fcntl(watch->log, F_SETFD, FD_CLOEXEC);
	fcntl(watch->log, F_SETFL, O_APPEND);
	catch_interruptions();
	sigaction(SIGCHLD, &action, NULL);
	watch->began = watch->last_note = steady_now();
	watch->deadline =
		limit_ns && limit_ns < INT64_MAX / 2 ? watch->began + (int64_t)limit_ns : INT64_MAX;
}

void stopwatch_free(struct stopwatch *watch)
{
	close(watch->log);
	buf_free(&watch->doing);
}

/* A log gets a line now and then, so that a long job is seen to be alive. */
static void show_progress(struct stopwatch *watch)
{
	int64_t now = steady_now();

	if (watch->total)
		progress(buf_cstr(&watch->doing), watch->done, watch->total);
	else
		progress(buf_cstr(&watch->doing), (uint64_t)(now - watch->began),
			 (uint64_t)(watch->deadline - watch->began));
	if (now - watch->last_note < BETWEEN_NOTES)
		return;
	watch->last_note = now;
	if (!isatty(STDERR_FILENO))
		note("%s, after %.0f s", buf_cstr(&watch->doing),
		     (double)(now - watch->began) / NS_PER_SECOND);
}

static double ns_of(struct timeval time)
{
	return (double)time.tv_sec * 1e9 + (double)time.tv_usec * 1e3;
}

/* SIGCHLD is blocked except within pselect, so the child's end is seen at once. */
static void wait_for(struct stopwatch *watch, pid_t child, const sigset_t *mask, int64_t start,
		     struct lap *lap)
{
	struct rusage usage = {0};
	sigset_t awake = *mask;

	sigdelset(&awake, SIGCHLD);
	while (wait4(child, &lap->status, WNOHANG, &usage) == 0) {
		int64_t left = watch->deadline - steady_now();
		struct timespec pause = {0, (long)(left < GLANCE ? left : GLANCE)};

		lap->cut = left <= 0 || interruptions();
		if (lap->cut)
			break;
		if (pselect(0, NULL, NULL, NULL, &pause, &awake) == 0)
			show_progress(watch);
	}
	lap->costs[COST_WALL] = (double)(steady_now() - start);
	lap->costs[COST_USER] = ns_of(usage.ru_utime);
	lap->costs[COST_CPU] = ns_of(usage.ru_utime) + ns_of(usage.ru_stime);
	lap->costs[COST_MEMORY] = (double)usage.ru_maxrss * BYTES_PER_MAXRSS;
}

/*
 * This forks, because on Linux the peak memory of a child of posix_spawn is at least its parent's.
 * After a fork it is at least the parent's heap, which is small until recordings are read.
 */
static pid_t run_child(struct stopwatch *watch, int (*function)(const void *), const void *argument,
		       struct lap *lap, struct error *error)
{
	int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	sigset_t blocked;
	sigset_t mask;

	*lap = (struct lap){0};
	if (nothing < 0 || ftruncate(watch->log, 0) != 0) {
		fail(error, "cannot set up a command's input and output: %s", strerror(errno));
		return -1;
	}
	show_progress(watch);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigprocmask(SIG_BLOCK, &blocked, &mask);

	int64_t start = steady_now();
	pid_t child = fork();

	if (child == 0) {
		dup2(nothing, STDIN_FILENO);
		dup2(nothing, STDOUT_FILENO);
		dup2(watch->log, STDERR_FILENO);
		signal(SIGCHLD, SIG_DFL);
		sigprocmask(SIG_SETMASK, &mask, NULL);
		_exit(function(argument));
	}
	if (child < 0)
		fail(error, "cannot start a process: %s", strerror(errno));
	else
		wait_for(watch, child, &mask, start, lap);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	close(nothing);
	return child;
}

bool stopwatch_call(struct stopwatch *watch, int (*function)(const void *), const void *argument,
		    struct lap *lap, struct error *error)
{
	pid_t child = run_child(watch, function, argument, lap, error);

	if (lap->cut) {
		int status;

		/* That lets a recorder tidy up, but saving a recording can take any time. */
		kill(child, SIGTERM);
		if (!child_ends_within(child, 3 * NS_PER_SECOND, &status)) {
			processes_end_family(child);
			child_wait(child);
		}
	}
	return child > 0;
}

struct execution {
	const struct command_line *line;
	const char *path;
	int report; /* gets errno if the exec fails */
};

static int execute(const void *untyped)
{
	const struct execution *execution = untyped;
	struct words words = execution->line->words;

	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	for (size_t i = 0; i < execution->line->settings.count; i++)
		putenv((char *)execution->line->settings.items[i]);
	words_add(&words, NULL);
	execv(execution->path, (char *const *)words.items);

	int cause = errno;

	write_all(execution->report, (struct str){(const char *)&cause, sizeof(cause)});
	return CANNOT_RUN;
}

bool stopwatch_run(struct stopwatch *watch, const struct command_line *line, struct lap *lap,
		   struct error *error)
{
	const char *path = command_line_find(line, error);
	int ends[2];
	int cause;

	if (!path)
		return false;
	if (!child_pipe(ends))
		return fail(error, "cannot make a pipe: %s", strerror(errno));

	pid_t child =
		run_child(watch, execute, &(struct execution){line, path, ends[1]}, lap, error);

	if (lap->cut) {
		processes_end_family(child);
		child_wait(child);
	}
	close(ends[1]);
	if (read(ends[0], &cause, sizeof(cause)) == sizeof(cause))
		fail(error, "cannot run %s: %s", path, strerror(cause));
	close(ends[0]);
	return !error->message;
}
