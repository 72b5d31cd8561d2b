/*
 * A developer tool that answers each line of its input with one line, started when first needed.
 * One that holds its answers back is run once per line instead. One that is missing, dies or stays
 * silent for a few seconds is not asked again. Zero it and set `command`.
 */
#ifndef XT_BINARY_TRANSLATOR_H
#define XT_BINARY_TRANSLATOR_H

#include <sys/types.h>

#include "base/buf.h"

struct translator {
	const char *command[5]; /* ends with NULL */
	bool given_up;
	bool holds_back;
	pid_t child; /* 0 if none is running */
	int input;
	int answers;
	struct buf line;
};

/* False if there is no answer, or the word came back as it was. It lasts until the next call. */
bool translate(struct translator *translator, struct str word, struct str *answer);

#endif
