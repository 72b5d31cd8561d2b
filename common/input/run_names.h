/* Names for the samples of a run directory, from the binary that it keeps. */
#ifndef XT_INPUT_RUN_NAMES_H
#define XT_INPUT_RUN_NAMES_H

#include "profile/sample.h"
#include "run/run_dir.h"
#include "symbol/finder.h"

/* Takes over the reader, also if there is an error. Its samples must have stacks. */
struct sample_reader *run_names_reader_new(struct sample_reader *reader, const struct run_dir *run,
					   struct error *error);

/* Unless the user offers binaries, offers those that the run directories among `files` keep. */
void run_names_offer(struct finder_options *options, struct words files);

#endif
