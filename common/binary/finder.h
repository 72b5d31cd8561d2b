/* The binaries that the user offers, found by UUID. Errors name the file. */
#ifndef XT_BINARY_FINDER_H
#define XT_BINARY_FINDER_H

#include "base/options.h"
#include "binary/binary.h"

struct finder_options {
	struct words binaries;
	struct words dsyms;
	struct words folders;
};

#define FOUND_NO_BINARY "--search found no Mach-O file"

struct finder;

/* Opens what was named, pairs images with their dSYMs by UUID, and indexes the folders. */
struct finder *finder_open(const struct finder_options *options, struct error *error);
void finder_close(struct finder *finder);

/* Every slice on offer, named ones first. Only headers have been read until a look-up. */
size_t finder_count(const struct finder *finder);
struct binary *finder_at(const struct finder *finder, size_t index);
/* NULL if there is none. */
struct binary *finder_by_uuid(const struct finder *finder, struct uuid uuid);

#endif
