/* Names, lines and inline frames for stacks, from the binaries that the user offers. */
#ifndef XT_NAMES_SYMBOLIZE_H
#define XT_NAMES_SYMBOLIZE_H

#include "names/placement.h"
#include "sample/sample.h"

/* The finder and the placement stay the caller's. */
struct symbolizer *symbolizer_new(struct finder *finder, struct placement *placement);
/* The sample needs its stack. It is an error if it has another build of a named binary. */
bool symbolizer_apply(struct symbolizer *symbolizer, struct sample *sample, struct error *error);
/* Whether to leave another build as it is, without that error. */
void symbolizer_allow_other_builds(struct symbolizer *symbolizer, bool allowed);
/* Warns of named binaries that no sample mentioned, and frees the symbolizer. */
void symbolizer_close(struct symbolizer *symbolizer);

#endif
