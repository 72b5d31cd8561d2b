/*
 * What every command shares: its name, standard output, messages and the exit status. Messages go
 * to standard error as "xt-NAME: text", with control characters and the credentials of URLs
 * replaced.
 */
#ifndef XT_BASE_PROGRAM_H
#define XT_BASE_PROGRAM_H

#include <stdint.h>

#include "base/buf.h"
#include "base/error.h"

#define XT_VERSION "0.1.0"

enum { STATUS_OK, STATUS_GATE_FAILED, STATUS_ERROR };

void program_init(const char *name);

/*
 * What is on its way to standard output. Add whole lines, then call output_step. A terminal gets
 * no control characters from it but tabs and newlines.
 */
extern struct buf output;

enum { OUTPUT_BLOCK = 256 * 1024 };

/* A closed pipe ends the program quietly, and any other failure with status 2. */
void output_flush(void);
/* Adds whole lines, and without copying them if they are many. */
void output_pass(struct str lines);

static inline void output_step(void)
{
	if (output.size >= OUTPUT_BLOCK)
		output_flush();
}

/* Lets colours through to a terminal too. The caller makes the text between them printable. */
void output_allow_colors(void);

/* From now on `die` lets `last_words` add a line to the output, to mark it as unfinished. */
void output_on_failure(void (*last_words)(struct str message));

/* For a gate, before it writes much: a closed pipe must not turn a failure into a pass. */
void settle_status(int status);
/* Flushes the output and returns the status for main. */
int finish(int status);

PRINTF_LIKE(1, 2) void note(const char *format, ...);
PRINTF_LIKE(1, 2) _Noreturn void die(const char *format, ...);
/* Needs no memory, so that it is also safe in a signal handler. */
_Noreturn void die_at_once(const char *message);
_Noreturn void die_out_of_memory(void);

static inline void die_on(const struct error *error)
{
	if (error->message)
		die("%s", error->message);
}

/*
 * Call about once per block of work. After a second, and if standard error is a terminal, it
 * shows the share done, or the megabytes if `total` is 0.
 */
void progress(const char *what, uint64_t done, uint64_t total);

/* "s" unless the count is 1. */
static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
