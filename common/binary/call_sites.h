/*
 * The call instructions of an image, known by their bytes alone. On x86-64 a few of them are really
 * parts of other instructions. Addresses are offsets from the load address.
 */
#ifndef XT_BINARY_CALL_SITES_H
#define XT_BINARY_CALL_SITES_H

#include "binary/macho.h"

struct call_site {
	uint32_t returns_to;
	uint32_t target; /* 0 if it is indirect */
};

struct call_sites {
	uint64_t page_size; /* an image is loaded at a multiple of this */
	/* In the order of their places within a page. Free `items`. */
	struct call_site *items;
	size_t count;
	size_t capacity;
};

/* A dSYM has no code, and so no call sites. */
struct call_sites call_sites_read(const struct macho *image);

/* The calls that return to this place in any page lie from the result to `end`. */
const struct call_site *call_sites_in_any_page(const struct call_sites *sites, uint64_t address,
					       const struct call_site **end);
/* The call that returns to the offset, or NULL. */
const struct call_site *call_sites_find(const struct call_sites *sites, uint64_t offset);

#endif
