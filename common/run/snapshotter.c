#include "run/snapshotter.h"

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
#include "run/processes.h"

#define PROGRAM "xt-poll"

/* Lasting, or NULL. */
static const char *find_program(void)
{
	char *own = process_executable(getpid());
	struct str folder = own ? str_between(own, path_base(str_of(own)).data) : STR("");
	char *beside = format_new("%.*s" PROGRAM, STR_ARG(folder));
	char *found = child_find(beside);

	if (!found)
		found = child_find(PROGRAM);

	const char *kept = found ? str_keep(str_of(found)).data : NULL;

	free(found);
	free(beside);
	free(own);
	return kept;
}

static struct str name_of(const char *endpoint)
{
	return (struct str){endpoint, strcspn(endpoint, "=")};
}

static bool is_endpoint(const char *endpoint)
{
	struct str url = str_of(endpoint);
	struct str name = str_cut(&url, '=');
	struct str scheme = str_cut(&url, ':');

	return name.size && !str_find(name, STR("://")) && !strpbrk(endpoint, "\r\n") &&
	       (str_eq_nocase(scheme, STR("http")) || str_eq_nocase(scheme, STR("https")));
}

bool snapshotter_prepare(struct snapshotter *snapshotter, struct words endpoints,
			 uint64_t interval_ns, struct error *error)
{
	*snapshotter = (struct snapshotter){.endpoints = endpoints, .interval_ns = interval_ns};
	for (size_t i = 0; i < endpoints.count; i++) {
		if (!is_endpoint(endpoints.items[i]))
			return fail(error, "--poll takes NAME=URL with http or https, as in "
					   "status=http://localhost:8080/status");

		struct str name = name_of(endpoints.items[i]);

		for (size_t j = 0; j < i; j++)
			if (str_eq(name, name_of(endpoints.items[j])))
				return fail(error, "--poll names %.*s twice", STR_ARG(name));
		if (str_is(name, "ts") || str_is(name, "errors"))
			return fail(error,
				    "--poll: every snapshot has a key %.*s; choose another name",
				    STR_ARG(name));
	}
	if (!endpoints.count)
		return true;
	snapshotter->program = find_program();
	return snapshotter->program ||
	       fail(error,
		    "--poll needs " PROGRAM ", which is neither beside this program nor on PATH");
}

void snapshotter_start(struct snapshotter *snapshotter, struct new_run *run)
{
	if (!snapshotter->program)
		return;

	struct error error = {0};
	char *interval = format_new("%" PRIu64 "ns", snapshotter->interval_ns);
	const char *argv[] = {snapshotter->program, "--interval", interval, "-", NULL};
	int out = new_run_create(run, RUN_SNAPSHOTS, &error);
	int ends[2];

	if (out >= 0 && child_pipe(ends)) {
		pid_t pid = child_start(argv, ends[0], out, STDERR_FILENO);

		if (pid < 0)
			fail(&error, "cannot run %s: %s", argv[0], strerror(errno));
		else
			snapshotter->pid = pid;
		close(ends[0]);
		for (size_t i = 0; i < snapshotter->endpoints.count; i++) {
			write_all(ends[1], str_of(snapshotter->endpoints.items[i]));
			write_all(ends[1], STR("\n"));
		}
		close(ends[1]);
	}
	if (snapshotter->pid) {
		new_run_set_text(run, "snapshots", RUN_SNAPSHOTS);
		new_run_set_number(run, "poll_interval_ns", (int64_t)snapshotter->interval_ns);
	} else {
		note("there will be no snapshots: %s",
		     error.message ? error.message : strerror(errno));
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
