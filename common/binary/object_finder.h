/*
 * Finds the very object file that was linked into an image. Its code must be the image's, and its
 * time the one that the linker noted. Where that is 0, it must not be newer than the image.
 */
#ifndef XT_BINARY_OBJECT_FINDER_H
#define XT_BINARY_OBJECT_FINDER_H

#include "base/options.h"
#include "binary/object.h"

struct wanted_object {
	struct str path; /* as the linker noted it: "x.o" or "lib.a(x.o)" */
	uint64_t time;
	struct linked_function *functions;
	size_t count;
};

/* The arguments must outlast the finder. `folders` are further places to look. */
struct object_finder *object_finder_new(const struct macho *image, const char *path,
					struct words folders);
/* Says what could not be used, in one note for each cause. */
void object_finder_close(struct object_finder *finder);

/* Locates the functions. The result is the finder's, with its DWARF relocated; or NULL. */
const struct macho *object_finder_find(struct object_finder *finder,
				       const struct wanted_object *wanted);

#endif
