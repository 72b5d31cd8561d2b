/*
 * The samples of the table, profile or stream that an input has open. An event without a stack
 * takes that of the nearest time sample of its thread, from the same recording or else from another
 * of `files`. They get names from a run directory's binary, and from those in the input's options.
 */
#ifndef XT_INPUT_RECORDED_SAMPLES_H
#define XT_INPUT_RECORDED_SAMPLES_H

#include "input/input.h"
#include "sample/sample.h"

/* `flags` are sample_flags. The input and the files must outlast the reader. */
struct sample_reader *recorded_samples_new(const struct input *input, struct words files,
					   unsigned flags, struct error *error);

#endif
