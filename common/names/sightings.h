/* What a recording shows of the images of each process, and of the addresses that are in none. */
#ifndef XT_NAMES_SIGHTINGS_H
#define XT_NAMES_SIGHTINGS_H

#include "base/intern.h"
#include "base/map.h"
#include "sample/sample.h"

struct seen_image {
	struct image_load load; /* its address is 0 if unknown */
	uint64_t samples;	/* taken in its own code */
	bool in_stacks;
	size_t earlier; /* the place + 1 of the one that its process had before, or 0 */
};

/* A frame with no image, and the frame that it called. */
struct bare_call {
	uint64_t returns_to;
	uint64_t callee;       /* an address within it; 0 if that has an image */
	uint64_t may_be_stale; /* a whole word, as the struct is a key */
};

struct seen_process {
	struct str pid;
	size_t latest;		/* the place + 1 of its last image, or 0 */
	struct map images;	/* by the image's number: its place among `images` + 1 */
	struct map bare_leaves; /* samples, by address */
	struct intern bare_calls;
};

/* A zeroed one is empty. */
struct sightings {
	LIST(struct seen_image) images;
	struct intern pids;
	LIST(struct seen_process) processes; /* by the number of the pid */
	bool has_samples;
	bool samples_have_images;
};

/* Call for all loads before adding any sample. */
void sightings_add_load(struct sightings *sightings, struct image_load load);
/* The sample needs its stack. Its pc, less the offset of its leaf, is a load address. */
void sightings_add_sample(struct sightings *sightings, const struct sample *sample);
/* Gives an address to each image that lacks one, if these loads, of any process, agree on it. */
void sightings_complete(struct sightings *sightings, const struct image_loads *loads);
void sightings_free(struct sightings *sightings);

#endif
