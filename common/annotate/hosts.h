/*
 * A host is a function as it lies in a binary, with all that was inlined into it. This finds the
 * hosts that hold the code of the function that the user means.
 */
#ifndef XT_ANNOTATE_HOSTS_H
#define XT_ANNOTATE_HOSTS_H

#include "annotate/spots.h"

struct host {
	struct binary *binary;
	struct str name; /* in stream form; never freed */
	uint64_t start;	 /* offsets in the image */
	uint64_t end;
	const struct spot *spots;
	size_t spot_count;
};

/* Free `items`. */
struct hosts {
	struct host *items;
	size_t count;
	size_t capacity;
};

/*
 * `wanted` is a name, a part of one, or NULL for the heaviest host; `name` is set to the full name.
 * If the function has samples, only the hosts where it has them are given.
 */
bool hosts_choose(struct hosts *hosts, struct str *name, const char *wanted,
		  const struct spots *spots, struct error *error);

/* The name of a link in the chain of an address of the host, where 0 is the innermost. */
struct str host_link_name(const struct host *host, const struct resolution *found, size_t link);

#endif
