/* The parts of one run, for the modules that decode it. Each part loads its files when asked. */
#ifndef XT_BUNDLE_RUN_H
#define XT_BUNDLE_RUN_H

#include "bundle/form.h"
#include "bundle/store.h"
#include "bundle/uniquers.h"
#include "table/source.h"

struct bundle_run {
	const char *root;
	uint64_t number;
	struct stores stores;
	struct form form;
	struct uniquers *uniquers;
	struct actors *actors;
	struct images *images;
};

/* As bundle_read, but `run_ns` is left to the caller. */
struct source *cells_open(struct bundle_run *run, struct str schema, const char *const *needed,
			  struct error *error);

#endif
