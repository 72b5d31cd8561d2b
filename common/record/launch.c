#include "record/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/ptrace.h>
#endif

#include "base/child.h"
#include "base/date.h"
#include "base/file.h"
#include "record/processes.h"

enum { CANNOT_RUN = 127 };

/* A successful exec closes the gate; a failed one sends its cause back through it. */
static _Noreturn void run_when_told(const struct launch_request *request, int out, int gate)
{
	struct words command = request->command;
	char go;

	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	dup2(out, STDOUT_FILENO);
	for (size_t i = 0; i < request->settings.count; i++)
		putenv((char *)request->settings.items[i]);
	words_add(&command, NULL);
	if (read(gate, &go, 1) == 1) {
		execvp(request->path, (char *const *)command.items);

		int cause = errno;

		write_all(gate, (struct str){(const char *)&cause, sizeof(cause)});
	}
	_exit(CANNOT_RUN);
}

/*
 * Opens the gate. The program must be held after its exec, not before: perf would mix the
 * libraries of xt-record or a wrapper with the program's, and unwind wrongly. If tracing is
 * forbidden, the program is not held.
 */
static void let_exec(struct launch *launch, int gate, const struct launch_request *request)
{
#ifdef __linux__
	unsigned wrappers = request->wrappers;
	int status = 0;

	launch->held = request->hold &&
		       ptrace(PTRACE_SEIZE, launch->pid, 0L, (long)PTRACE_O_TRACEEXEC) == 0;
	write_all(gate, STR("\n"));
	while (launch->held && WIFSTOPPED(status = child_wait(launch->pid)) &&
	       (status >> 16 != PTRACE_EVENT_EXEC || wrappers--))
		ptrace(PTRACE_CONT, launch->pid, 0L, status >> 16 ? 0L : (long)WSTOPSIG(status));
	if (launch->held && !WIFSTOPPED(status))
		*launch = (struct launch){.pid = launch->pid, .ended = true, .status = status};
#else
	(void)launch, (void)request;
	write_all(gate, STR("\n"));
#endif
}

bool launch_start(struct launch *launch, const struct launch_request *request, struct error *error)
{
	const char *out = request->out;
	int fd = out ? open(out, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : STDERR_FILENO;
	int ends[2];
	int cause = 0;

	if (fd < 0)
		return fail(error, "%s: %s", out, strerror(errno));
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
		return fail(error, "cannot make a pipe: %s", strerror(errno));
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);

	pid_t pid = fork();

	if (pid == 0) {
		close(ends[0]);
		run_when_told(request, fd, ends[1]);
	}
	if (pid < 0)
		cause = errno;
	close(ends[1]);
	if (pid > 0) {
		*launch = (struct launch){.pid = pid};
		let_exec(launch, ends[0], request);
		if (read(ends[0], &cause, sizeof(cause)) == sizeof(cause)) {
			launch_ends_within(launch, NS_PER_SECOND);
			*launch = (struct launch){0};
		}
	}
	close(ends[0]);
	if (out)
		close(fd);
	return !cause || fail(error, "cannot run %s: %s", request->path, strerror(cause));
}

void launch_release(struct launch *launch)
{
#ifdef __linux__
	if (launch->held)
		ptrace(PTRACE_DETACH, launch->pid, 0L, 0L);
#endif
	launch->held = false;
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
		kill(launch->pid, SIGKILL);
	else
		processes_end_family(launch->pid);
	child_wait(launch->pid);
	*launch = (struct launch){0};
}
