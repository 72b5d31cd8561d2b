/* What a binary is made of, for the code that finds the parts and puts them together. */
#ifndef XT_BINARY_BINARY_PARTS_H
#define XT_BINARY_BINARY_PARTS_H

#include "base/options.h"
#include "binary/binary.h"
#include "binary/symbols.h"

/* A slice, and the path of its file. Both must outlast the binary. */
struct binary_part {
	const struct macho *macho; /* NULL if the part is missing */
	const char *path;
};

struct binary {
	struct binary_info info;
	struct binary_part image;
	struct binary_part dsym;
	bool symbols_read;
	struct symbols symbols;
	const char *damaged_path; /* of the part whose names are not sound */
	struct dwarf *dwarf;
	struct debug_map *debug_map; /* only without a dSYM */
	struct words object_folders; /* where else its object files may be */
};

/*
 * Adds a slice to a zeroed binary, or to one with the same UUID, before any look-up. The binary
 * keeps the first dSYM, and the least stripped copy of the image.
 */
void binary_add_part(struct binary *binary, struct binary_part part);
/* Read when first wanted. They are empty if damaged, which binary_lookup reports. */
struct symbols *binary_symbols(struct binary *binary);
/* Says which object files were wanted and could not be used. */
void binary_free(struct binary *binary);

#endif
