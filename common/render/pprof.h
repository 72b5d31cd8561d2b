/*
 * A profile for pprof: its profile.proto, gzipped. There is a sample for each thread and distinct
 * stack of addresses, and a mapping for each image, in which addresses are offsets.
 */
#ifndef XT_RENDER_PPROF_H
#define XT_RENDER_PPROF_H

#include "aggregate/profile.h"

/* Its state is a struct pprof. Unless the flag is set, callers have lines only from binaries. */
struct collector pprof_collector(const bool *all_caller_lines);
struct pprof;

/* To standard output. With `by_count`, pprof opens on the numbers of samples, not the weights. */
void pprof_write(struct pprof *pprof, const struct totals *totals, bool by_count);

#endif
