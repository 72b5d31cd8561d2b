/* Where the offered binaries were loaded, for stacks that have only bare addresses. */
#ifndef XT_NAMES_PLACEMENT_H
#define XT_NAMES_PLACEMENT_H

#include "base/intern.h"
#include "binary/finder.h"
#include "sample/frame.h"

struct placed_image {
	const struct image *image;
	uint64_t start;
	uint64_t size;
	uint32_t process; /* a number in `pids` + 1, or 0 for any process */
};

/* A zeroed one places nothing. */
struct placement {
	LIST(struct placed_image) images;
	struct intern pids;
};

/* Places each binary that the recording loaded. */
bool placement_add_recorded(struct placement *placement, const struct finder *finder,
			    const struct image_loads *loads, struct error *error);
/* Places a binary as "[IMAGE=]ADDRESS" says. `arch` picks from a universal one, and may be NULL. */
bool placement_add_given(struct placement *placement, const struct finder *finder, const char *text,
			 const char *arch, struct error *error);
void placement_free(struct placement *placement);

/* What placement_find calls that process. */
uint32_t placement_process(const struct placement *placement, struct str pid);
const struct placed_image *placement_find(const struct placement *placement, uint32_t process,
					  uint64_t address);

/* For an image that no binary matches: an error if the user named another build of it. */
bool check_no_other_build(const struct finder *finder, struct str name, struct uuid uuid,
			  struct error *error);

#endif
