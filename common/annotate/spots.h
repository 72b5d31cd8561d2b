/* The instructions that were running, in the binaries that the user offers. */
#ifndef XT_ANNOTATE_SPOTS_H
#define XT_ANNOTATE_SPOTS_H

#include "names/placement.h"
#include "sample/sample.h"

struct heat {
	uint64_t weight;
	uint64_t samples;
};

static inline void heat_add(struct heat *to, struct heat more)
{
	to->weight += more.weight;
	to->samples += more.samples;
}

struct spot {
	struct binary *binary;
	uint64_t offset;
	struct heat heat;
	function_id recorded; /* what the recording calls the function around it, or 0 */
};

/* By binary, then by offset. Several can have the same. Free `items`. */
struct spots {
	struct spot *items;
	size_t count;
	size_t capacity;
};

/* These three are a collector (aggregate/profile.h) of innermost frames. Samples need their stacks.
 */
void *leaves_new(const void *unused);
bool leaves_add(void *state, const struct sample *sample, struct error *error);
void leaves_free(void *state);

/* It is an error if none lies in a binary, or if one lies in another build of a named binary. */
bool spots_find(struct spots *spots, const void *state, const struct finder *finder,
		const struct placement *placement, struct error *error);

#endif
