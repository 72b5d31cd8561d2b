/*
 * The linker leaves DWARF in the object files, and notes among an image's symbols which function
 * came from which. An object is opened when an address first falls in one of its functions.
 */
#ifndef XT_BINARY_DEBUG_MAP_H
#define XT_BINARY_DEBUG_MAP_H

#include "base/options.h"
#include "binary/location.h"
#include "binary/macho.h"

/* The arguments must outlast the map, which is empty if the image has none. */
struct debug_map *debug_map_open(const struct macho *image, const char *path, struct words folders);
/* Says which objects were wanted, but were missing or stale. */
void debug_map_close(struct debug_map *map);

/* As dwarf_lookup, for an empty chain and an address of the image. The error names the object. */
bool debug_map_lookup(struct debug_map *map, uint64_t address, struct resolution *found,
		      struct error *error);

#endif
