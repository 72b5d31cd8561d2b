/*
 * A member that is read at any offset and may be far larger than memory. It is inflated as far as
 * it has been read, which overlaps that with its use. The newest part is in memory, and what came
 * before that in a temporary file of which a bounded part is cached.
 */
#ifndef XT_BUNDLE_BLOB_H
#define XT_BUNDLE_BLOB_H

#include "base/bytes.h"
#include "base/error.h"

enum { BLOB_MEMORY = 4 * 1024 * 1024 };

struct blob {
	struct member *member; /* until its end */
	uint64_t size;	       /* so far */
	char *newest;	       /* a ring of the last BLOB_MEMORY of those bytes */
	struct pages *pages;   /* of the file, once there is one */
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

bool blob_read_far(struct blob *blob, uint64_t offset, char *to, size_t size, struct error *error);

/* False as for blob_holds. */
static inline bool blob_read(struct blob *blob, uint64_t offset, void *to, size_t size,
			     struct error *error)
{
	uint64_t back = blob->size - offset;
	size_t at = offset % BLOB_MEMORY;

	if (offset > blob->size || back > BLOB_MEMORY || size > back || at + size > BLOB_MEMORY)
		return blob_read_far(blob, offset, to, size, error);
	copy_bytes(to, blob->newest + at, size);
	return true;
}

/* Until this succeeds, the bytes read from a large blob are not known to be undamaged. */
bool blob_finish(struct blob *blob, struct error *error);

#endif
