/* What a stream is, by its first line. Ask before any row has been read. */
#ifndef XT_INPUT_ROW_KINDS_H
#define XT_INPUT_ROW_KINDS_H

#include "input/input.h"

bool rows_have_column(const struct input *input, const char *name);
/* From xt-export. */
bool rows_are_exported(const struct input *input);
/* The sample stream, or some of its columns; not the sums of xt-timeline or xt-annotate. */
bool rows_are_sample_stream(const struct input *input);

#endif
