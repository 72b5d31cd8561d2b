/* From an address in a process to an image, and on to the symbols that the bundle has for it. */
#ifndef XT_BUNDLE_IMAGES_H
#define XT_BUNDLE_IMAGES_H

#include "bundle/mapping.h"

/* The addresses of one process. */
struct space {
	uint32_t number; /* 0, 1, 2... within the run */
	uint64_t pid;
	bool arm64;
	struct mappings mappings; /* by start */
	uint64_t largest;	  /* of their sizes */
};

/* What is known of one address. */
struct place {
	const struct image *image; /* or NULL */
	uint64_t offset;	   /* in the image, or else the address */
	uint64_t function;	   /* the run-time address of its start, or 0 */
	bool depends_on_time;	   /* another image was there at another time */
	const struct resolution *found;
};

struct images *images_new(struct bundle_run *run);
void images_free(struct images *images);

/*
 * Nothing below fails: rows can do without images and names, so what cannot be read is noted.
 * A space lasts as long as `images`. A process that is not known has no images.
 */
const struct space *images_space(struct images *images, uint64_t pid);

/* The resolution of a place lasts until the next call. */
struct place images_locate(struct images *images, const struct space *space, uint64_t address,
			   uint64_t time);
struct place images_locate_by_uuid(struct images *images, struct uuid uuid, uint64_t offset);

/* What dyld's events show, for every process. */
const struct mappings *images_from_dyld(struct images *images);
/* Adds the images of every process. */
void images_list(struct images *images, struct image_loads *loads);

#endif
