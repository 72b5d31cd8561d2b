/*
 * A property list that holds an NSKeyedArchiver graph. Asking an object for what it does not have
 * gives nil, and nil may be asked anything, so look-ups chain without checks. Objects and their
 * texts last as long as the archive.
 */
#ifndef XT_BUNDLE_ARCHIVE_H
#define XT_BUNDLE_ARCHIVE_H

#include <stdint.h>

#include "base/error.h"
#include "base/mem.h"
#include "base/str.h"

struct archive;

/* A zeroed one is nil. */
struct object {
	const struct archive *archive;
	void *node;
};

struct archive_entry {
	struct object key;
	struct object value;
};

/* Free `items`. */
struct entries {
	struct archive_entry *items;
	size_t count;
	size_t capacity;
};

struct archive *archive_open(const char *root, const char *name, struct error *error);
void archive_close(struct archive *archive);
/* One of the roots. `archive` may be NULL. */
struct object archive_top(const struct archive *archive, const char *key);

/* The value under a text in a dictionary, or else the field of that name. */
struct object object_get(struct object object, const char *key);
/* The value under a number in a dictionary. */
struct object object_get_numbered(struct object object, uint64_t key);
/* The entries of either kind of dictionary, or with nil keys the items of an array or set. */
struct entries object_entries(struct object object);

/* These two are empty for any other kind of object. The data of a UUID is its 16 bytes. */
struct str object_text(struct object object);
struct str object_data(struct object object);
/* Of an integer or a boolean. False, and `value` untouched, for any other kind. */
bool object_number(struct object object, uint64_t *value);
bool object_real(struct object object, double *value);

#endif
