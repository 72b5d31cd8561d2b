/* A command that was given as one text, and is run without a shell. */
#ifndef XT_BENCH_COMMAND_LINE_H
#define XT_BENCH_COMMAND_LINE_H

#include "base/buf.h"
#include "base/error.h"
#include "base/options.h"

/* The words last as long as the program. A zeroed one is no command. */
struct command_line {
	struct words settings; /* each NAME=VALUE that came before the program */
	struct words words;
};

/* Splits as a shell would, and refuses what only a shell could do. Errors never quote the text. */
bool command_line_parse(struct command_line *line, const char *text, struct error *error);

/* The file that it would run now, kept until the program ends; or NULL with an error. */
const char *command_line_find(const struct command_line *line, struct error *error);

/* Adds it in stream form, with credentials masked. Without `whole`, adds only the program. */
void command_line_show(struct buf *to, const struct command_line *line, bool whole);

#endif
