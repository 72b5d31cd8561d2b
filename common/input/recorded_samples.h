/*
 * The samples of the CPU table or profile that an input has open. An event without a stack takes
 * that of the nearest time sample of its thread, from the same recording or else from another of
 * `files`. Those of a run directory get names from its binary.
 */
#ifndef XT_INPUT_RECORDED_SAMPLES_H
#define XT_INPUT_RECORDED_SAMPLES_H

#include "input/input.h"
#include "profile/sample.h"

/* `source` is a table of the input, or NULL. `flags` are sample_flags. All must outlast it. */
struct sample_reader *recorded_samples_new(const struct input *input, struct source *source,
					   struct words files, unsigned flags, struct error *error);

#endif
