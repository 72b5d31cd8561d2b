/*
 * How a reader tells its caller what went wrong. It returns false or NULL with the message set,
 * as "cause; what to do". The code that knows the file's name puts that in front. A function
 * named *_next also returns false at the end, with no message. A zeroed error is none.
 */
#ifndef XT_BASE_ERROR_H
#define XT_BASE_ERROR_H

#include <stdbool.h>

#include "base/compiler.h"

enum error_kind {
	ERROR_PLAIN,
	ERROR_UNSUPPORTED, /* the input may be sound, and xctrace may be able to read it */
	ERROR_WRONG_TABLE, /* the rest of an export showed that another table was the one to read */
};

struct error {
	char *message;
	enum error_kind kind;
};

/* Sets the message, unless there is one: the first cause is the true one. */
PRINTF_LIKE(3, 4)
void error_set(struct error *error, enum error_kind kind, const char *format, ...);
/* Puts "TEXT: " in front of the message, if there is one. */
PRINTF_LIKE(2, 3) void error_prefix(struct error *error, const char *format, ...);
void error_clear(struct error *error);

static inline bool error_false(void)
{
	return false;
}

/* These are false, so that a function can end with `return fail(error, ...)`. */
#define fail(error, ...) (error_set(error, ERROR_PLAIN, __VA_ARGS__), error_false())
#define fail_unsupported(error, ...) \
	(error_set(error, ERROR_UNSUPPORTED, __VA_ARGS__), error_false())

#endif
