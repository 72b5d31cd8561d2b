#include "record/processes.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <libproc.h>
#endif

#include "base/date.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/number.h"
#include "base/program.h"

enum { SECONDS_TO_END = 5, GLANCE_MS = 10 };

struct process {
	pid_t pid;
	pid_t parent;
	uid_t user;
	struct str name; /* never freed; the system may have cut it short */
	bool chosen;
};

struct processes {
	struct process *items;
	size_t count;
	size_t capacity;
};

#ifdef __APPLE__

/* False if it has ended, even if nobody has waited for it yet. */
static bool describe(pid_t pid, struct process *process)
{
	struct proc_bsdshortinfo info;

	if (proc_pidinfo(pid, PROC_PIDT_SHORTBSDINFO, 0, &info, sizeof(info)) <= 0)
		return false;

	struct str name = {info.pbsi_comm, strnlen(info.pbsi_comm, sizeof(info.pbsi_comm))};

	*process = (struct process){pid, (pid_t)info.pbsi_ppid, info.pbsi_ruid, str_keep(name)};
	return true;
}

static struct processes list_processes(void)
{
	struct processes all = {0};
	struct process process;
	size_t room = (size_t)abs(proc_listallpids(NULL, 0)) * 2 + 1;
	pid_t *pids = xcalloc(room, sizeof(*pids));
	int count = proc_listallpids(pids, (int)(room * sizeof(*pids)));

	for (int i = 0; i < count; i++)
		if (pids[i] > 0 && describe(pids[i], &process))
			LIST_PUSH(all, process);
	free(pids);
	return all;
}

char *process_executable(pid_t pid)
{
	char path[PROC_PIDPATHINFO_MAXSIZE];

	return proc_pidpath(pid, path, sizeof(path)) > 0 ? str_dup(str_of(path)) : NULL;
}

static void add_open_files(struct names *paths, pid_t pid, bool only_written)
{
	int room = proc_pidinfo(pid, PROC_PIDLISTFDS, 0, NULL, 0);
	struct proc_fdinfo *files = xmalloc((size_t)abs(room) + 1);
	int size = room > 0 ? proc_pidinfo(pid, PROC_PIDLISTFDS, 0, files, room) : 0;
	struct vnode_fdinfowithpath info;

	for (int i = 0; i < size / (int)sizeof(*files); i++)
		if (proc_pidfdinfo(pid, files[i].proc_fd, PROC_PIDFDVNODEPATHINFO, &info,
				   sizeof(info)) > 0 &&
		    (!only_written || info.pfi.fi_openflags & FWRITE))
			LIST_PUSH(*paths, str_dup(str_of(info.pvip.vip_path)));
	free(files);
}

#else

/* False if it has ended, even if nobody has waited for it yet. */
static bool describe(pid_t pid, struct process *process)
{
	char *path = format_new("/proc/%d/status", (int)pid);
	FILE *status = fopen(path, "re");
	char *line = NULL;
	size_t room = 0;
	bool lives = false;

	*process = (struct process){.pid = pid, .user = (uid_t)-1};
	while (status && getline(&line, &room, status) > 0) {
		struct str value = str_of(line);
		struct str key = str_cut(&value, ':');

		value = str_trim(value);
		if (str_is(key, "Name"))
			process->name = str_keep(value);
		else if (str_is(key, "State"))
			lives = !str_starts(value, "Z");
		else if (str_is(key, "PPid"))
			process->parent = (pid_t)strtol(value.data, NULL, 10);
		else if (str_is(key, "Uid"))
			process->user = (uid_t)strtoul(value.data, NULL, 10);
	}
	if (status)
		fclose(status);
	free(line);
	free(path);
	return lives;
}

static struct processes list_processes(void)
{
	struct processes all = {0};
	struct error ignored = {0};
	struct process process;
	struct names names;
	uint64_t pid;

	directory_list("/proc", &names, &ignored);
	for (size_t i = 0; i < names.count; i++)
		if (parse_u64(str_of(names.items[i]), &pid) && describe((pid_t)pid, &process))
			LIST_PUSH(all, process);
	names_free(&names);
	error_clear(&ignored);
	return all;
}

char *process_executable(pid_t pid)
{
	static const char rebuilt[] = " (deleted)";
	char *link = format_new("/proc/%d/exe", (int)pid);
	char path[PATH_MAX];
	ssize_t size = readlink(link, path, sizeof(path));
	struct str found = {path, size > 0 ? (size_t)size : 0};

	free(link);
	if (str_ends(found, rebuilt))
		found.size -= strlen(rebuilt);
	return found.size ? str_dup(found) : NULL;
}

static void add_open_files(struct names *paths, pid_t pid, bool only_written)
{
	char *folder = format_new("/proc/%d/fd", (int)pid);
	struct error ignored = {0};
	struct names files;
	struct stat status;

	directory_list(folder, &files, &ignored);
	for (size_t i = 0; i < files.count; i++) {
		char *link = format_new("%s/%s", folder, files.items[i]);
		bool wanted =
			!only_written || (lstat(link, &status) == 0 && status.st_mode & S_IWUSR);
		char *path = wanted ? realpath(link, NULL) : NULL;

		if (path)
			LIST_PUSH(*paths, path);
		free(link);
	}
	names_free(&files);
	error_clear(&ignored);
	free(folder);
}

#endif

static bool is_called(const struct process *process, const char *name)
{
	char *executable = process_executable(process->pid);
	bool same = str_is(process->name, name) || str_is(path_base(str_of(executable)), name);

	free(executable);
	return same;
}

pid_t process_find(const char *id_or_name, struct error *error)
{
	struct process process;
	uint64_t id;

	if (parse_u64(str_of(id_or_name), &id))
		return id <= INT_MAX && describe((pid_t)id, &process)
			       ? process.pid
			       : fail(error, "no process has the id %s", id_or_name);

	struct processes all = list_processes();
	struct buf ids = {0};
	size_t count = 0;
	pid_t found = 0;

	for (size_t i = 0; i < all.count; i++)
		if (all.items[i].pid != getpid() && is_called(&all.items[i], id_or_name)) {
			found = all.items[i].pid;
			buf_printf(&ids, " %d", (int)found);
			count++;
		}
	if (!count)
		fail(error, "no process is called '%s'; give its whole name, or its id",
		     id_or_name);
	if (count > 1)
		fail(error, "%zu processes are called '%s'; give -p one of these ids:%s", count,
		     id_or_name, buf_cstr(&ids));
	buf_free(&ids);
	free(all.items);
	return count == 1 ? found : 0;
}

/* Returns how many of the chosen still run. */
static size_t signal_chosen(struct processes *all, int number)
{
	struct process now;
	size_t count = 0;

	for (struct process *at = all->items; at < all->items + all->count; at++) {
		at->chosen = at->chosen && describe(at->pid, &now) && kill(at->pid, number) == 0;
		count += at->chosen;
	}
	return count;
}

/* Frees the list. */
static void end_chosen(struct processes *all)
{
	static const int signals[] = {SIGTERM, SIGKILL};

	for (size_t i = 0; i < COUNT_OF(signals) && all->count; i++) {
		int64_t deadline = steady_now() + SECONDS_TO_END * NS_PER_SECOND;

		signal_chosen(all, signals[i]);
		while (signal_chosen(all, 0) && steady_now() < deadline)
			poll(NULL, 0, GLANCE_MS);
	}
	free(all->items);
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
	struct process process;

	while (pid > 1 && pid != ancestor && describe(pid, &process))
		pid = process.parent;
	return pid == ancestor;
}

struct names processes_files_of_family(pid_t child)
{
	struct processes all = list_processes();
	struct names paths = {0};

	for (size_t i = 0; i < all.count; i++)
		if (descends_from(all.items[i].pid, child))
			add_open_files(&paths, all.items[i].pid, all.items[i].pid != child);
	free(all.items);
	return paths;
}

void processes_end_running(const char *executable)
{
	struct processes all = list_processes();
	char *real = realpath(executable, NULL);

	for (size_t i = 0; i < all.count && real; i++) {
		struct process *process = &all.items[i];
		char *runs = process->user == getuid() ? process_executable(process->pid) : NULL;

		process->chosen =
			str_is(str_of(runs), real) && !descends_from(getpid(), process->pid);
		if (process->chosen)
			note("ending process %d, which runs %s", (int)process->pid, real);
		free(runs);
	}
	free(real);
	end_chosen(&all);
}

void processes_end_family(pid_t child)
{
	struct processes all = list_processes();

	for (size_t i = 0; i < all.count; i++)
		all.items[i].chosen = descends_from(all.items[i].pid, child);
	end_chosen(&all);
}
