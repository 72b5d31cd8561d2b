/* The members of a static library or .rlib, in the BSD or the GNU form of `ar`. */
#ifndef XT_BINARY_LIBRARY_H
#define XT_BINARY_LIBRARY_H

#include <stdint.h>

#include "base/error.h"
#include "base/mem.h"
#include "base/str.h"

/* The texts are views of the library's bytes. Several members may have one name. */
struct library_member {
	struct str name;
	struct str bytes;
	uint64_t time; /* in seconds */
};

struct library_members {
	struct library_member *items;
	size_t count;
	size_t capacity;
};

/* Adds the members of every architecture. */
bool library_read(struct str file, struct library_members *members, struct error *error);

#endif
