#include "sample/failure.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/number.h"
#include "base/program.h"

/* A shell reports signal N as this plus N. */
enum { SIGNAL_BASE = 128, MOST_SIGNALS = 64 };

struct str failure_words(struct str ending)
{
	/* Only these have the same number on Linux and macOS, and it may be from either. */
	static const char *const signals[MOST_SIGNALS + 1] = {
		[1] = "SIGHUP",	  [3] = "SIGQUIT",  [4] = "SIGILL",  [5] = "SIGTRAP",
		[6] = "SIGABRT",  [8] = "SIGFPE",   [9] = "SIGKILL", [11] = "SIGSEGV",
		[13] = "SIGPIPE", [14] = "SIGALRM", [15] = "SIGTERM"};
	struct buf words = {0};
	uint64_t status;

	if (!parse_u64(ending, &status))
		return str_keep(ending);
	buf_printf(&words, "status %" PRIu64, status);
	if (status > SIGNAL_BASE && status <= SIGNAL_BASE + MOST_SIGNALS) {
		status -= SIGNAL_BASE;
		buf_printf(&words, ", a crash by signal %" PRIu64, status);
		if (signals[status])
			buf_printf(&words, " (%s)", signals[status]);
	}
	ending = str_keep(buf_str(&words));
	buf_free(&words);
	return ending;
}

void failure_note(struct str ending)
{
	if (ending_is_failure(ending))
		note("the recorded program ended with %s", failure_words(ending).data);
}

void failure_add_column(struct view *view, struct str ending)
{
	if (ending_is_failure(ending))
		view_add_constant(view, EXIT_COLUMN, UNIT_ANY, ending);
}
