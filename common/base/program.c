#include "base/program.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/date.h"
#include "base/file.h"
#include "base/percent.h"
#include "base/secrets.h"
#include "base/utf8.h"

struct buf output;

static const char *own_name = "xt";
static int settled_status = STATUS_OK;
static void (*on_failure)(struct str message);
static bool colors_allowed;
static _Atomic bool progress_shown; /* a reader may be in another thread */

void program_init(const char *name)
{
	own_name = name;
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
#ifdef F_SETPIPE_SZ
	/* With the usual 64 KiB, the stages of a pipeline spend their time waking each other. */
	for (int fd = STDIN_FILENO; fd <= STDOUT_FILENO; fd++)
		fcntl(fd, F_SETPIPE_SZ, 1024 * 1024);
#endif
}

static void clear_progress(void)
{
	if (progress_shown)
		fputs("\r\033[K", stderr);
	progress_shown = false;
}

void output_allow_colors(void)
{
	colors_allowed = true;
}

/* The size of the tab, newline or allowed colour that `text` starts with, or 0. */
static size_t layout_size(struct str text)
{
	if (text.data[0] == '\t' || text.data[0] == '\n')
		return 1;
	if (!colors_allowed || !str_starts(text, "\033["))
		return 0;

	size_t size = strlen("\033[");

	while (size < text.size && is_digit(text.data[size]))
		size++;
	return str_starts(str_skip(text, size), "m") ? size + 1 : 0;
}

static bool write_to_terminal(struct str bytes)
{
	struct buf shown = {0};

	while (bytes.size) {
		size_t text = 0, layout = 0;

		while (text < bytes.size && !(layout = layout_size(str_skip(bytes, text))))
			text++;
		utf8_add_printable(&shown, (struct str){bytes.data, text});
		buf_add_bytes(&shown, bytes.data + text, layout);
		bytes = str_skip(bytes, text + layout);
	}
	clear_progress();

	bool written = write_all(STDOUT_FILENO, buf_str(&shown));
	int cause = errno;

	buf_free(&shown);
	errno = cause;
	return written;
}

/* It asks each time, as xt-report points standard output at one file after another. */
static bool write_output(struct str bytes)
{
	return isatty(STDOUT_FILENO) ? write_to_terminal(bytes) : write_all(STDOUT_FILENO, bytes);
}

static void write_out(struct str bytes)
{
	if (write_output(bytes))
		return;

	int cause = errno;

	clear_progress();
	if (cause != EPIPE)
		note("cannot write the output: %s", strerror(cause));
	_exit(cause == EPIPE ? settled_status : STATUS_ERROR);
}

void output_flush(void)
{
	write_out(buf_str(&output));
	output.size = 0;
}

void output_pass(struct str lines)
{
	if (lines.size < OUTPUT_BLOCK / 4) {
		buf_add(&output, lines);
		output_step();
		return;
	}
	output_flush();
	write_out(lines);
}

void output_on_failure(void (*last_words)(struct str message))
{
	on_failure = last_words;
}

void settle_status(int status)
{
	settled_status = status;
}

int finish(int status)
{
	settle_status(status);
	clear_progress();
	output_flush();
	if (close(STDOUT_FILENO) != 0 && errno != EINTR) {
		note("cannot write the output: %s", strerror(errno));
		return STATUS_ERROR;
	}
	return status;
}

/* Prints the message, and leaves it in `shown` without the final newline. */
PRINTF_LIKE(2, 0) static void say(struct buf *shown, const char *format, va_list arguments)
{
	struct buf raw = {0};
	struct buf masked = {0};

	buf_printf(&raw, "%s: ", own_name);
	buf_vprintf(&raw, format, arguments);
	for (struct str rest = secrets_mask_urls(&masked, buf_str(&raw)); rest.size;) {
		utf8_add_printable(shown, str_cut(&rest, '\n'));
		buf_add_char(shown, '\n');
	}
	clear_progress();
	write_all(STDERR_FILENO, buf_str(shown));
	shown->size--;
	buf_free(&raw);
	buf_free(&masked);
}

void note(const char *format, ...)
{
	struct buf shown = {0};
	va_list arguments;

	va_start(arguments, format);
	say(&shown, format, arguments);
	va_end(arguments);
	buf_free(&shown);
}

void die(const char *format, ...)
{
	struct buf shown = {0};
	va_list arguments;

	va_start(arguments, format);
	say(&shown, format, arguments);
	va_end(arguments);
	if (on_failure) {
		on_failure(buf_str(&shown));
		write_output(buf_str(&output));
	}
	_exit(STATUS_ERROR);
}

static void write_line(int fd, const char *label, const char *message)
{
	const char *const parts[] = {label, ": ", message, "\n"};

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		write_all(fd, str_of(parts[i]));
}

void die_at_once(const char *message)
{
	write_line(STDERR_FILENO, own_name, message);
	/* The buffer may hold half a row, and readers know this line in either format. */
	if (on_failure)
		write_line(STDOUT_FILENO, "#error", message);
	_exit(STATUS_ERROR);
}

void die_out_of_memory(void)
{
	die_at_once("out of memory");
}

void progress(const char *what, uint64_t done, uint64_t total)
{
	static _Atomic int64_t due_ms;
	struct buf line = {0};

	if (due_ms < 0)
		return;

	int64_t now_ms = steady_now() / NS_PER_MS;

	if (!due_ms)
		due_ms = isatty(STDERR_FILENO) ? now_ms + 1000 : -1;
	if (due_ms < 0 || now_ms < due_ms)
		return;
	due_ms = now_ms + 200;
	utf8_add_printable(&line, path_base(str_of(what)));
	if (total)
		buf_printf(&line, ": %.0f%%", percent_of(done, total));
	else
		buf_printf(&line, ": %" PRIu64 " MB", done / 1000000);
	fprintf(stderr, "\r%s: %s\033[K", own_name, buf_cstr(&line));
	progress_shown = true;
	buf_free(&line);
}
