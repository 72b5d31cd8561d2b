#include "record/snapshotter.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/date.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/program.h"
#include "record/processes.h"

#define PROGRAM "xt-poll"

/* Lasting, or NULL. */
static const char *find_program(void)
{
	const char *own = lasting(process_executable(getpid()));
	struct str folder = own ? str_between(own, path_base(str_of(own)).data) : STR("");
	char *beside = child_find(lasting(format_new("%.*s" PROGRAM, STR_ARG(folder))));

	return lasting(beside ? beside : child_find(PROGRAM));
}

/* The endpoints go through a pipe, which keeps their credentials out of ps. -1 on an error. */
static pid_t start_poller(const struct snapshotter *snapshotter, const char *option, int out,
			  struct error *error)
{
	const char *argv[] = {snapshotter->program, option, "-", NULL};
	int ends[2];

	if (!child_pipe(ends)) {
		fail(error, "cannot make a pipe: %s", strerror(errno));
		return -1;
	}

	pid_t pid = child_start(argv, ends[0], out, STDERR_FILENO);

	if (pid < 0)
		fail(error, "cannot run %s: %s", argv[0], strerror(errno));
	for (size_t i = 0; pid > 0 && i < snapshotter->endpoints.count; i++) {
		write_all(ends[1], str_of(snapshotter->endpoints.items[i]));
		write_all(ends[1], STR("\n"));
	}
	close(ends[0]);
	close(ends[1]);
	return pid;
}

bool snapshotter_prepare(struct snapshotter *snapshotter, struct words endpoints,
			 uint64_t interval_ns, struct error *error)
{
	*snapshotter = (struct snapshotter){.endpoints = endpoints, .interval_ns = interval_ns};
	if (!endpoints.count)
		return true;
	snapshotter->program = find_program();
	if (!snapshotter->program)
		return fail(error, "--poll needs " PROGRAM
				   ", which is neither beside this program nor on PATH");

	pid_t check = start_poller(snapshotter, "--dry-run", CHILD_NULL, error);

	return check > 0 && (child_wait(check) == 0 ||
			     fail(error, "--poll takes NAME=URL, and " PROGRAM " refused one"));
}

void snapshotter_start(struct snapshotter *snapshotter, struct new_run *run)
{
	if (!snapshotter->program)
		return;

	struct error error = {0};
	char *interval = format_new("--interval=%" PRIu64 "ns", snapshotter->interval_ns);
	int out = new_run_create(run, RUN_SNAPSHOTS, &error);
	pid_t pid = out < 0 ? -1 : start_poller(snapshotter, interval, out, &error);

	if (pid > 0) {
		snapshotter->pid = pid;
		new_run_set_text(run, "snapshots", RUN_SNAPSHOTS);
		new_run_set_number(run, "poll_interval_ns", (int64_t)snapshotter->interval_ns);
	} else {
		note("there will be no snapshots: %s", error.message);
	}
	if (out >= 0)
		close(out);
	error_clear(&error);
	free(interval);
}

void snapshotter_stop(const struct snapshotter *snapshotter)
{
	if (snapshotter->pid)
		kill(snapshotter->pid, SIGTERM);
}

void snapshotter_wait(struct snapshotter *snapshotter)
{
	int status = 0;

	if (!snapshotter->pid)
		return;
	if (!child_ends_within(snapshotter->pid, NS_PER_SECOND, &status)) {
		kill(snapshotter->pid, SIGKILL);
		child_wait(snapshotter->pid);
	} else if (WIFEXITED(status) && WEXITSTATUS(status)) {
		note(PROGRAM " exited with status %d, so snapshots may be missing",
		     WEXITSTATUS(status));
	}
	snapshotter->pid = 0;
}
