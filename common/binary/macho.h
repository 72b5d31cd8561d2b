/*
 * The headers of a 64-bit Mach-O file, thin or universal. Everything is a view of the file's
 * bytes, checked to lie within them. Addresses are the file's own, before any slide.
 */
#ifndef XT_BINARY_MACHO_H
#define XT_BINARY_MACHO_H

#include "base/cursor.h"
#include "base/error.h"
#include "base/mem.h"
#include "base/uuid.h"

enum macho_type { MACHO_OBJECT = 1, MACHO_EXECUTABLE = 2, MACHO_CORE = 4, MACHO_DSYM = 10 };

enum { MACHO_SYMBOL_SIZE = 16, MACHO_RELOCATION_SIZE = 8 };

struct macho_section {
	struct str segment;
	struct str name;
	uint64_t address;
	uint64_t size;
	struct str bytes;	/* empty if the file does not hold them, as with code in a dSYM */
	struct str relocations; /* only in an object file */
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
	struct str data_in_code;
	struct str linker_hints; /* where the linker may rewrite an object's instructions */
};

struct macho_slices {
	struct macho *items;
	size_t count;
	size_t capacity;
};

/* A quick test by the first bytes, for skipping the many files that are something else. */
bool macho_may_be_at(const char *path);

/* Gives at least one slice, skipping 32-bit ones; or says what the file is instead. */
bool macho_read(struct str file, struct macho_slices *slices, struct error *error);
void macho_slices_free(struct macho_slices *slices);

/* The 64-bit parts of a universal file, or else the whole file. Free `items`. */
struct macho_parts {
	struct str *items;
	size_t count;
	size_t capacity;
};

bool macho_split(struct str file, struct macho_parts *parts, struct error *error);

static inline bool macho_is_arm64(const struct macho *macho)
{
	return str_starts(str_of(macho->arch), "arm64");
}

/* An entry of `symbols`. */
struct macho_symbol {
	uint32_t name; /* its place in `strings` */
	uint8_t type;
	uint8_t section; /* counting from 1 */
	uint64_t value;
};

static inline struct macho_symbol macho_next_symbol(struct cursor *table)
{
	const uint8_t *at = cursor_take(table, MACHO_SYMBOL_SIZE);

	return at ? (struct macho_symbol){load_u32(at), at[4], at[5], load_u64(at + 8)}
		  : (struct macho_symbol){0};
}

/* The symbol of the stub with that number: a zeroed one if it has none. False after the last. */
bool macho_stub_symbol(const struct macho *macho, const struct macho_section *section,
		       uint64_t number, struct macho_symbol *symbol);

struct str macho_symbol_name(const struct macho *macho, struct macho_symbol symbol);
/* Any number of symbols can share a name. False if reading them all would take too long. */
bool macho_names_are_sound(const struct macho *macho);
/* The section that defines the symbol; NULL if none does, or if the symbol is a stab. */
const struct macho_section *macho_symbol_section(const struct macho *macho,
						 struct macho_symbol symbol);
/* The instructions from an address to the end of their section; empty if it is not in code. */
struct str macho_code_at(const struct macho *macho, uint64_t address);

/* Empty if there is no such section. */
struct str macho_section_bytes(const struct macho *macho, const char *segment, const char *name);

#endif
