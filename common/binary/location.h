/* What a table of symbols, of any kind, knows about one address. */
#ifndef XT_BINARY_LOCATION_H
#define XT_BINARY_LOCATION_H

#include <stdint.h>

#include "base/mem.h"
#include "base/str.h"

/* Texts are raw bytes, and empty if unknown. */
struct location {
	struct str function; /* perhaps mangled, but without the underscore that Mach-O adds */
	struct str file;
	uint32_t line;
};

/* A zeroed one is ready for use, and one can serve many look-ups. Free chain.items. */
struct resolution {
	/*
	 * The innermost function with the line of the address, then each function that it was
	 * inlined into with the line of that call. Empty if the address has no name.
	 */
	LIST(struct location) chain;
	/* The chain comes from debug information, so it is known to be whole. */
	bool detailed;
	/* Where the function starts, as an offset in the image. Stripped code can have this too. */
	bool has_start;
	uint64_t start;
};

#endif
