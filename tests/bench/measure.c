/*
 * usage: measure REPORT COMMAND...
 * Runs the command, writes its nanoseconds of wall and CPU time and its peak resident bytes to
 * REPORT, and passes its status on. It is a program this small because a child's peak includes the
 * memory of what started it.
 */
#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/child.h"
#include "base/program.h"

#ifdef __APPLE__
enum { MAXRSS_UNIT = 1 };
#else
enum { MAXRSS_UNIT = 1024 };
#endif

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static long long nanoseconds(struct timeval time)
{
	return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

int main(int argc, char **argv)
{
	program_init("measure");
	if (argc < 3)
		die("usage: measure REPORT COMMAND...");

	long long start = now();
	pid_t child = child_start((const char *const *)argv + 2, STDIN_FILENO, STDOUT_FILENO,
				  STDERR_FILENO);

	if (child < 0)
		die("%s: %s", argv[2], strerror(errno));

	int status = child_wait(child);
	long long elapsed = now() - start;
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);

	FILE *report = fopen(argv[1], "w");

	if (!report ||
	    fprintf(report, "%lld %lld %lld\n", elapsed,
		    nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime),
		    (long long)usage.ru_maxrss * MAXRSS_UNIT) < 0 ||
	    fclose(report) != 0)
		die("%s: %s", argv[1], strerror(errno));
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
