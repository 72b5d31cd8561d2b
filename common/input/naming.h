/* The names of counters and of their trigger, from a table of contents in a file of its own. */
#ifndef XT_INPUT_NAMING_H
#define XT_INPUT_NAMING_H

#include "input/input.h"
#include "profile/sample.h"

/*
 * Names the samples that `reader` gives of `input`, as the file at `path` has it. The result takes
 * over the reader, also if there is an error.
 */
struct sample_reader *naming_reader_new(struct sample_reader *reader, struct input *input,
					const char *path, struct error *error);

#endif
