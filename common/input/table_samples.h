/*
 * The samples of the CPU table that an input has open. An event without a stack takes that of the
 * nearest time sample of its thread, from the same recording or else from another of `files`.
 */
#ifndef XT_INPUT_TABLE_SAMPLES_H
#define XT_INPUT_TABLE_SAMPLES_H

#include "input/input.h"
#include "profile/sample.h"

/* `flags` are sample_flags. The input and the files must outlast the reader. */
struct sample_reader *table_samples_new(struct input *input, struct words files, unsigned flags);

#endif
