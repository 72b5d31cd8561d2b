/*
 * The headers of a 64-bit Mach-O file, thin or universal. Everything is a view of the file's
 * bytes, checked to lie within them. Addresses are the file's own, before any slide.
 */
#ifndef XT_SYMBOL_MACHO_H
#define XT_SYMBOL_MACHO_H

#include "base/error.h"
#include "base/mem.h"
#include "base/uuid.h"

enum macho_type { MACHO_OBJECT = 1, MACHO_EXECUTABLE = 2, MACHO_CORE = 4, MACHO_DSYM = 10 };

enum { MACHO_SYMBOL_SIZE = 16 };

struct macho_section {
	struct str segment;
	struct str name;
	uint64_t address;
	uint64_t size;
	struct str bytes; /* empty if the file does not hold them, as with code in a dSYM */
	bool is_code;
	uint32_t stub_size;  /* 0 unless it holds stubs */
	uint32_t first_stub; /* its place among the indirect symbols */
};

/* One architecture. */
struct macho {
	const char *arch;
	uint32_t type;
	bool is_executable; /* or the dSYM of one */
	struct uuid uuid;
	uint64_t text_address;
	uint64_t text_size;
	LIST(struct macho_section) sections;
	struct str symbols;
	struct str strings;
	struct str indirect_symbols;
	struct str function_starts;
};

struct macho_slices {
	struct macho *items;
	size_t count;
	size_t capacity;
};

/* A quick test by the first bytes, for passing over the many files that are something else. */
bool macho_may_be_at(const char *path);

/* Gives at least one slice, passing over 32-bit ones; or says what the file is instead. */
bool macho_read(struct str file, struct macho_slices *slices, struct error *error);
void macho_slices_free(struct macho_slices *slices);

/* Empty if there is no such section. */
struct str macho_section_bytes(const struct macho *macho, const char *segment, const char *name);

#endif
