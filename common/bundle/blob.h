/*
 * A member that is read at any offset and may be far larger than memory. A small one is held
 * whole. A large one is inflated as far as it has been read, which overlaps that with its use, into
 * a temporary file of which a bounded part is cached.
 */
#ifndef XT_BUNDLE_BLOB_H
#define XT_BUNDLE_BLOB_H

#include "base/buf.h"
#include "base/cache.h"
#include "base/error.h"

struct blob {
	struct member *member; /* until its end */
	uint64_t size;	       /* so far */
	struct buf newest;     /* the last of those bytes; all, unless they are spilled */
	bool spilled;
	int fd;
	struct cache pages;
};

/* Free the blob also after a failure. A zeroed one may be freed. */
bool blob_open(struct blob *blob, const char *root, const char *name, struct error *error);
void blob_free(struct blob *blob);

/* Reads on to `end`. False, and perhaps no error, if there are fewer bytes. */
bool blob_extend(struct blob *blob, uint64_t end, struct error *error);

static inline bool blob_holds(struct blob *blob, uint64_t end, struct error *error)
{
	return end <= blob->size || blob_extend(blob, end, error);
}

/* False as for blob_holds. A failure to read the temporary file ends the program. */
bool blob_read(struct blob *blob, uint64_t offset, void *to, size_t size, struct error *error);
/* Until this succeeds, what was read of a large one is not known to be sound. */
bool blob_finish(struct blob *blob, struct error *error);

#endif
