/* How input.c opens each kind of recording. */
#ifndef XT_INPUT_KINDS_H
#define XT_INPUT_KINDS_H

#include "input/input.h"

/* These two read from input->reader. */
bool open_export(struct input *input, struct error *error);
const struct toc *open_export_toc(struct input *input, struct error *error);
bool confirm_export(struct input *input, struct error *error);

/* A quick look at a file, which may say yes wrongly. */
bool export_shows_several_nodes(const char *path);

bool open_trace(struct input *input, struct error *error);
const struct toc *open_trace_toc(struct input *input, struct error *error);

#endif
