#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/date.h"
#include "base/file.h"

enum { GLANCE_MS = 5 };

#ifndef __GLIBC__
extern char **environ;
#endif

static pid_t spawn(const char *const argv[], int input, int out, int errors, short flags)
{
	const int sources[] = {input, out, errors};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t ignored_here;
	pid_t child = -1;

	posix_spawn_file_actions_init(&actions);
	for (int fd = 0; fd < 3; fd++)
		if (sources[fd] == CHILD_NULL)
			posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
		else
			posix_spawn_file_actions_adddup2(&actions, sources[fd], fd);
	sigemptyset(&ignored_here);
	sigaddset(&ignored_here, SIGPIPE);
	sigaddset(&ignored_here, SIGXFSZ);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &ignored_here);
	posix_spawnattr_setflags(&attributes, (short)(POSIX_SPAWN_SETSIGDEF | flags));

	int cause =
		posix_spawnp(&child, argv[0], &actions, &attributes, (char *const *)argv, environ);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	errno = cause;
	return cause ? -1 : child;
}

pid_t child_start(const char *const argv[], int input, int out, int errors)
{
	return spawn(argv, input, out, errors, 0);
}

pid_t child_start_apart(const char *const argv[], int input, int out, int errors)
{
	return spawn(argv, input, out, errors, POSIX_SPAWN_SETSID);
}

bool child_ends_within(pid_t child, int64_t ns, int *status)
{
	int64_t deadline = steady_now() + ns;

	while (waitpid(child, status, WNOHANG) == 0) {
		if (steady_now() >= deadline)
			return false;
		poll(NULL, 0, GLANCE_MS);
	}
	return true;
}

void child_add_ending(struct buf *to, int status)
{
	if (WIFSIGNALED(status))
		buf_printf(to, "was ended by signal %d (%s)", WTERMSIG(status),
			   strsignal(WTERMSIG(status)));
	else
		buf_printf(to, "exited with status %d", WEXITSTATUS(status));
}

static bool can_run(const char *path)
{
	return path_is_file(path) && access(path, X_OK) == 0;
}

char *child_find(const char *name)
{
	if (strchr(name, '/'))
		return can_run(name) ? str_dup(str_of(name)) : NULL;
	for (struct str rest = str_of(getenv("PATH")); rest.size;) {
		struct str folder = str_cut(&rest, ':');
		char *path = format_new("%.*s/%s", STR_ARG(folder.size ? folder : STR(".")), name);

		if (can_run(path))
			return path;
		free(path);
	}
	return NULL;
}

int child_wait(pid_t child)
{
	int status = 0;

	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	return status;
}

bool child_pipe(int ends[2])
{
	return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
	       fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

static bool needs_no_quotes(char c)
{
	return is_alphanumeric(c) || (c && strchr("+,-./:@_", c));
}

void shell_quote(struct buf *to, struct str word)
{
	size_t safe = 0;

	while (safe < word.size && needs_no_quotes(word.data[safe]))
		safe++;
	if (safe && safe == word.size) {
		buf_add(to, word);
		return;
	}
	buf_add_char(to, '\'');
	for (size_t i = 0; i < word.size; i++)
		if (word.data[i] == '\'')
			buf_add(to, STR("'\\''"));
		else
			buf_add_char(to, word.data[i]);
	buf_add_char(to, '\'');
}

char *path_as_operand(struct str path, const char *suffix)
{
	return format_new("%s%.*s%s", str_starts(path, "-") ? "./" : "", STR_ARG(path), suffix);
}
