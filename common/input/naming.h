/* The names of counters and of their trigger, from a table of contents in a file of its own. */
#ifndef XT_INPUT_NAMING_H
#define XT_INPUT_NAMING_H

#include "input/input.h"
#include "sample/sample.h"

/* The program's one --toc. It may be a pipe, so only the first call reads it, and it lasts. */
const struct toc *naming_read_toc(const char *path, const struct input_options *options,
				  struct error *error);
/*
 * Names the samples that `reader` gives of `input`, which was opened with that as `described`. The
 * result takes over the reader, also if there is an error.
 */
struct sample_reader *naming_reader_new(struct sample_reader *reader, const struct input *input,
					const char *path, struct error *error);

#endif
