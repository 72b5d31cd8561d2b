#include "run/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "run/processes.h"

enum { CANNOT_RUN = 127 };

/* The gate closes on a successful exec, and else carries the cause back. */
static _Noreturn void run_when_told(const char *path, struct words command, struct words settings,
				    int out, int gate)
{
	char go;

	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	dup2(out, STDOUT_FILENO);
	for (size_t i = 0; i < settings.count; i++)
		putenv((char *)settings.items[i]);
	words_add(&command, NULL);
	if (read(gate, &go, 1) == 1) {
		execvp(path, (char *const *)command.items);

		int cause = errno;

		write_all(gate, (struct str){(const char *)&cause, sizeof(cause)});
	}
	_exit(CANNOT_RUN);
}

bool launch_hold(struct launch *launch, const char *path, struct words command,
		 struct words settings, const char *out, struct error *error)
{
	int fd = out ? open(out, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : STDERR_FILENO;
	int ends[2] = {-1, -1};
	pid_t pid = -1;

	if (fd < 0)
		return fail(error, "%s: %s", out, strerror(errno));
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0) {
		fcntl(ends[0], F_SETFD, FD_CLOEXEC);
		fcntl(ends[1], F_SETFD, FD_CLOEXEC);
		pid = fork();
	}
	if (pid == 0) {
		close(ends[0]);
		run_when_told(path, command, settings, fd, ends[1]);
	}
	if (pid < 0)
		fail(error, "cannot start %s: %s", path, strerror(errno));
	else
		*launch = (struct launch){.path = path, .pid = pid, .gate = ends[0], .held = true};
	if (ends[1] >= 0)
		close(ends[1]);
	if (out)
		close(fd);
	return pid > 0;
}

bool launch_release(struct launch *launch, struct error *error)
{
	int cause = 0;

	if (!launch->held)
		return true;

	bool failed = write_all(launch->gate, STR("\n")) &&
		      read(launch->gate, &cause, sizeof(cause)) == sizeof(cause);

	close(launch->gate);
	launch->held = false;
	return !failed || fail(error, "cannot run %s: %s", launch->path, strerror(cause));
}

bool launch_ends_within(struct launch *launch, int64_t ns)
{
	if (launch->pid && !launch->held && !launch->ended)
		launch->ended = child_ends_within(launch->pid, ns, &launch->status);
	return launch->ended;
}

void launch_end(struct launch *launch)
{
	if (!launch->pid || launch_ends_within(launch, 0))
		return;
	if (launch->held)
		close(launch->gate);
	else
		processes_end_family(launch->pid);
	child_wait(launch->pid);
	*launch = (struct launch){0};
}
