/*
 * The one way to add names to samples: from the binaries that a run directory keeps, and from the
 * binaries and WebAssembly modules that the user offers.
 */
#ifndef XT_NAMES_NAMER_H
#define XT_NAMES_NAMER_H

#include "names/placement.h"
#include "sample/sample.h"

struct name_sources {
	struct finder_options finder;
	const char *images;
	struct words load_addresses;
	const char *arch;
	struct words wasm;
	/* These binaries are not opened for a run directory that keeps its binaries. */
	bool are_optional;
};

#define NAMES_TOO_LATE                                                                          \
	"an earlier stage filtered these stacks before they had these names; add the names in " \
	"that "                                                                                 \
	"stage or before it"

/* The first option that is given, or NULL. */
const char *name_sources_given(const struct name_sources *sources);

/*
 * `loads` are what --images stands for, and must outlive the namer. Close the namer also after an
 * error.
 */
struct namer *namer_open(const struct name_sources *sources, const struct image_loads *loads,
			 struct error *error);
/* Warns of binaries that no sample mentioned. */
void namer_close(struct namer *namer);

/* The user's binaries, for a program that looks into them itself. */
const struct finder *namer_finder(const struct namer *namer);
const struct placement *namer_placement(const struct namer *namer);

/*
 * Starts on the samples of one recording, which go on to `next` with their names. `kept` is the
 * folder of a run directory's binaries, or NULL. A baseline may be of another build than the user's
 * binaries; its frames are then left as they are. Returns whether there is anything to do.
 */
bool namer_begin(struct namer *namer, const char *kept, bool is_baseline, struct sample_taker next,
		 struct error *error);
/* The sample needs its stack and its facts. */
bool namer_add(struct namer *namer, struct sample *sample, struct error *error);
/* Passes on the samples that had to wait for the last one. */
bool namer_end(struct namer *namer, struct error *error);

#endif
