#include "binary/translator.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/child.h"

enum {
	PROMPT_MS = 1500, /* after this, the tool may be waiting for the end of its input */
	PATIENCE_MS = 3000,
	LONGEST_ANSWER = 16 << 20,
};

enum reply { ANSWERED, SILENT, BROKEN };

/* On a Mac without them, the developer tools in /usr/bin are shims that open an installer. */
static bool tools_are_shims(void)
{
	static enum { UNKNOWN, REAL, SHIMS } tools;

	if (tools == UNKNOWN) {
		const char *const command[] = {"xcode-select", "-p", NULL};
		pid_t child = child_start(command, CHILD_NULL, CHILD_NULL, CHILD_NULL);

		tools = child > 0 && child_wait(child) ? SHIMS : REAL;
	}
	return tools == SHIMS;
}

static void close_input(struct translator *translator)
{
	if (translator->input >= 0)
		close(translator->input);
	translator->input = -1;
}

static void stop(struct translator *translator)
{
	close_input(translator);
	close(translator->answers);
	if (translator->child > 0) {
		kill(translator->child, SIGKILL);
		child_wait(translator->child);
	}
	translator->child = 0;
}

static bool start(struct translator *translator)
{
	int input[2];
	int answers[2];

	if (tools_are_shims() || !child_pipe(input))
		return false;
	if (!child_pipe(answers)) {
		close(input[0]);
		close(input[1]);
		return false;
	}
	translator->child = child_start(translator->command, input[0], answers[1], CHILD_NULL);
	translator->input = input[1];
	translator->answers = answers[0];
	close(input[0]);
	close(answers[1]);
	if (translator->child > 0 && fcntl(input[1], F_SETFL, O_NONBLOCK) == 0)
		return true;
	stop(translator);
	return false;
}

static bool is_ready(int fd, short events, int milliseconds)
{
	struct pollfd watched = {fd, events, 0};
	int count;

	while ((count = poll(&watched, 1, milliseconds)) < 0 && errno == EINTR)
		continue;
	return count > 0;
}

static bool send_line(struct translator *translator, struct str word)
{
	translator->line.size = 0;
	buf_add(&translator->line, word);
	buf_add_char(&translator->line, '\n');
	for (struct str rest = buf_str(&translator->line); rest.size;) {
		ssize_t size = write(translator->input, rest.data, rest.size);

		if (size > 0)
			rest = str_skip(rest, (size_t)size);
		else if (errno != EAGAIN || !is_ready(translator->input, POLLOUT, PATIENCE_MS))
			return false;
	}
	translator->line.size = 0;
	return true;
}

static enum reply receive_line(struct translator *translator, int milliseconds)
{
	enum { BLOCK = 4096 };
	struct buf *line = &translator->line;

	while (line->size < LONGEST_ANSWER) {
		if (!is_ready(translator->answers, POLLIN, milliseconds))
			return SILENT;

		char *block = buf_reserve(line, BLOCK);
		ssize_t size = read(translator->answers, block, BLOCK);

		if (size <= 0)
			return BROKEN;

		const char *end = memchr(block, '\n', (size_t)size);

		/* After a second line, answers would go to the wrong questions. */
		if (end && end != block + size - 1)
			return BROKEN;
		buf_commit(line, end ? end : block + size);
		if (end)
			return ANSWERED;
	}
	return BROKEN;
}

static bool ask(struct translator *translator, struct str word)
{
	if (!send_line(translator, word))
		return false;

	enum reply outcome = translator->holds_back ? SILENT : receive_line(translator, PROMPT_MS);

	if (outcome == SILENT) {
		translator->holds_back = true;
		close_input(translator);
		outcome = receive_line(translator, PATIENCE_MS);
	}
	return outcome == ANSWERED;
}

bool translate(struct translator *translator, struct str word, struct str *answer)
{
	if (translator->given_up || (!translator->child && !start(translator))) {
		translator->given_up = true;
		return false;
	}
	translator->given_up = !ask(translator, word);
	if (translator->given_up || translator->holds_back)
		stop(translator);
	*answer = buf_str(&translator->line);
	return !translator->given_up && answer->size && !str_eq(*answer, word);
}
