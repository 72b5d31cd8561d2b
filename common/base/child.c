#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef __GLIBC__
extern char **environ;
#endif

pid_t child_start(const char *const argv[], int input, int out, int errors)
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
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

	int cause =
		posix_spawnp(&child, argv[0], &actions, &attributes, (char *const *)argv, environ);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	errno = cause;
	return cause ? -1 : child;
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
	return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
	       (c && strchr("+,-./:@_", c));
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
