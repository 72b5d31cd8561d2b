/* Names for samples as they are read, from the binaries that a user offers or a run keeps. */
#ifndef XT_INPUT_BINARY_NAMES_H
#define XT_INPUT_BINARY_NAMES_H

#include "binary/finder.h"
#include "input/run_dir.h"
#include "sample/sample.h"

/* NULL if no binary is offered. The result is for `input_options`. */
struct namer *namer_open_or_die(const struct finder_options *options);
/* From now on, another build of a named binary is left as it is, and is no error. */
void namer_allow_other_builds(struct namer *namer);
/* Warns of binaries that no sample mentioned. Like the one above, it takes NULL. */
void namer_close(struct namer *namer);

/*
 * Both take over the reader, also if there is an error, and return it as it is if there is no
 * binary. Its samples must have stacks.
 */
struct sample_reader *namer_reader_new(struct sample_reader *reader, struct namer *namer);
struct sample_reader *run_names_reader_new(struct sample_reader *reader, const struct run_dir *run,
					   struct error *error);

/* Unless the user offers binaries, offers those that the run directories among `files` keep. */
void run_names_offer(struct finder_options *options, struct words files);

#endif
