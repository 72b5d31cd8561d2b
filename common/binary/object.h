/* What the linker does to an object file: to its DWARF, and to its code. */
#ifndef XT_BINARY_OBJECT_H
#define XT_BINARY_OBJECT_H

#include "binary/macho.h"

/* A function of an image, by its debug map. */
struct linked_function {
	struct macho_symbol symbol; /* the value is its address in the image */
	uint64_t size;
	uint32_t object;	 /* for the debug map's own use */
	bool is_located;	 /* the object defines it... */
	uint64_t object_address; /* ...there */
};

/*
 * Locates the functions in the object by name, and returns how many it has. The result is 0 if the
 * code of any differs from the image's, other than where a linker may change it.
 */
size_t object_locate(const struct macho *object, const struct macho *image,
		     struct linked_function *functions, size_t count);

/* Makes all addresses in the DWARF the object's own. Sections that change move to `copies`. */
void object_relocate_dwarf(struct macho *object, struct arena *copies);

#endif
