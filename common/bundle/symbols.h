/* A symbol archive: the names, inlined functions and lines that Instruments kept of one image. */
#ifndef XT_BUNDLE_SYMBOLS_H
#define XT_BUNDLE_SYMBOLS_H

#include "base/error.h"
#include "base/uuid.h"
#include "binary/location.h"

struct symbol_archive;

/* An archive that is missing, damaged or of an unknown version acts as an empty one. */
struct symbol_archive *symbols_open(const char *root, struct uuid uuid);
void symbols_close(struct symbol_archive *symbols);

/* As in Mach-O; 0 if unknown. */
uint32_t symbols_cpu_type(const struct symbol_archive *symbols);

/* An archive packs the segments together, so only __TEXT is where it is in the image. */
struct segment {
	uint64_t offset;
	uint64_t size; /* 0 if there is no such segment */
};

struct segment symbols_segment(const struct symbol_archive *symbols, struct str name);

/* The texts in `found` last as long as the archive. If it is at fault, the error says how. */
bool symbols_lookup(const struct symbol_archive *symbols, uint64_t offset, struct resolution *found,
		    struct error *error);

/* The name in the 16 bytes that Mach-O has for that of a segment. */
static inline struct str segment_name(struct str padded)
{
	return str_cut(&padded, '\0');
}

#endif
