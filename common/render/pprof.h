/*
 * A profile for pprof: its profile.proto, gzipped. There is a sample for each thread and distinct
 * stack of addresses, and a mapping for each image, in which addresses are offsets.
 */
#ifndef XT_RENDER_PPROF_H
#define XT_RENDER_PPROF_H

#include "aggregate/totals.h"
#include "input/samples.h"

/* Reads the files, as input/collect.h does. */
struct pprof *pprof_collect(struct words files, const struct samples_options *options,
			    struct totals *totals);
/* To standard output. With `by_count`, pprof opens on the numbers of samples, not the weights. */
void pprof_write(struct pprof *pprof, const struct totals *totals, bool by_count);
void pprof_free(struct pprof *pprof);

#endif
