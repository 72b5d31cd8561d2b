/* The stores of one schema as a source: the one reader of every table. */
#ifndef XT_BUNDLE_CELLS_H
#define XT_BUNDLE_CELLS_H

#include "bundle/run.h"
#include "table/source.h"

/* As bundle_read, but `run_ns` is left to the caller. */
struct source *cells_open(struct run *run, struct str schema, const char *const *needed,
			  struct error *error);

#endif
