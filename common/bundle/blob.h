/*
 * A member that is read at any offset and may be far larger than memory. A small one is held
 * whole; a large one is inflated into a temporary file, of which a bounded part is cached.
 */
#ifndef XT_BUNDLE_BLOB_H
#define XT_BUNDLE_BLOB_H

#include "base/buf.h"
#include "base/cache.h"
#include "base/error.h"

struct blob {
	uint64_t size;
	bool spilled;
	struct buf whole;
	int fd;
	struct cache pages;
};

/* Free the blob also after a failure. A zeroed one may be freed. */
bool blob_load(struct blob *blob, const char *root, const char *name, struct error *error);
void blob_free(struct blob *blob);

static inline bool blob_holds(const struct blob *blob, uint64_t offset, uint64_t size)
{
	return offset <= blob->size && size <= blob->size - offset;
}

/* False if the range is not all inside. A failure of the temporary file ends the program. */
bool blob_read(struct blob *blob, uint64_t offset, void *to, size_t size);

#endif
