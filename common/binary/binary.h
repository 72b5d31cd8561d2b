/*
 * One architecture of a Mach-O image, with all that is known about it: the symbols and function
 * starts of the image itself, and the debug information of its dSYM, or else of its object files.
 * Either may be missing. Addresses are offsets from the image's load address, which is where __TEXT
 * starts.
 */
#ifndef XT_BINARY_BINARY_H
#define XT_BINARY_BINARY_H

#include "base/error.h"
#include "base/uuid.h"
#include "binary/location.h"

struct binary;

struct binary_info {
	struct uuid uuid;
	struct str name;       /* the image's file name, as a recording would call it */
	const char *path;      /* where it was found */
	const char *arch;      /* "arm64", "arm64e", "x86_64"... */
	const char *dsym_path; /* the DWARF file, or NULL */
	uint64_t text_address; /* where the linker put __TEXT: the load address less the slide */
	uint64_t text_size;    /* code lies at offsets below this */
	bool is_executable;
	/*
	 * Which --binary or --dsym named it, counting from 1; the slices of a universal file share
	 * this. It is 0 for what was only found in a searched folder or inside an application.
	 */
	size_t argument;
};

const struct binary_info *binary_info(const struct binary *binary);

/*
 * Fills in `found`, whose texts last until the next look-up. An address that nothing covers gives
 * an empty chain; false means that the file is damaged, and the error names it.
 */
bool binary_lookup(struct binary *binary, uint64_t offset, struct resolution *found,
		   struct error *error);

#endif
