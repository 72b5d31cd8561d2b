#ifndef XT_INPUT_DURING_H
#define XT_INPUT_DURING_H

#include "input/input.h"
#include "sample/intervals.h"

/*
 * Adds the intervals of the signposts of that name, or for "hangs" of the hangs, in the run that
 * the options choose. It is an error, which names the file, if there are none.
 */
bool during_read(const char *path, const struct input_options *options, const char *name,
		 struct intervals *intervals, struct error *error);

#endif
