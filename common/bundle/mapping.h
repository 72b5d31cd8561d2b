/* Where the code of images lay in a process, and the two places in a bundle that say so. */
#ifndef XT_BUNDLE_MAPPING_H
#define XT_BUNDLE_MAPPING_H

#include "bundle/run.h"
#include "sample/frame.h"

/* One segment of code. */
struct image_mapping {
	uint64_t start;
	uint64_t size;	/* 0 in dyld's events, which do not tell */
	uint64_t load;	/* the image's load address */
	uint64_t from;	/* ns into the run */
	uint64_t until; /* likewise, or UINT64_MAX */
	const struct image *image;
	const char *segment; /* never freed */
	uint32_t cpu_type;   /* 0 if unknown */
	uint32_t pid;
};

struct mappings {
	struct image_mapping *items;
	size_t count;
	size_t capacity;
};

/* Adds what form.template lists for the process, with its part of the shared cache. */
bool mappings_from_signatures(const struct form *form, const struct form_process *process,
			      struct mappings *to, struct error *error);

/* Adds what dyld's kdebug events show, for every process. It notes what cannot be read. */
void mappings_from_dyld(struct bundle_run *run, struct mappings *to);

#endif
