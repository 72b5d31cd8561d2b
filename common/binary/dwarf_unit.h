/*
 * One compilation unit of .debug_info, and the meaning that it gives to its entries' values: texts,
 * addresses and ranges, many of which lie in other sections. A function that meets damage there
 * gives an empty result, and records it in `sections`.
 */
#ifndef XT_BINARY_DWARF_UNIT_H
#define XT_BINARY_DWARF_UNIT_H

#include "binary/dwarf_entry.h"
#include "binary/spans.h"

struct dwarf_sections {
	struct str bytes[DEBUG_SECTION_COUNT];
	bool damaged;
	enum dwarf_section damaged_one; /* the first */
	uint64_t allowance;		/* see sections_pay */
};

static inline void sections_fail(struct dwarf_sections *sections, enum dwarf_section section)
{
	if (!sections->damaged)
		sections->damaged_one = section;
	sections->damaged = true;
}

/* Records damage if the cursor, which was reading that section, has failed. True if it has not. */
static inline bool sections_check(struct dwarf_sections *sections, enum dwarf_section section,
				  const struct cursor *cursor)
{
	if (UNLIKELY(cursor->failed))
		sections_fail(sections, section);
	return !cursor->failed;
}

/*
 * As sections_check, after reading a table that began at `offset`. Any number of entries can point
 * at one table, so it is also damage if all such reading comes to many times the sections' size.
 */
void sections_pay(struct dwarf_sections *sections, enum dwarf_section section, uint64_t offset,
		  struct cursor cursor);
/*
 * The same for bytes of names, with a higher limit: real entries share names far more than tables.
 */
void sections_pay_text(struct dwarf_sections *sections, enum dwarf_section section, size_t size);

struct dwarf_unit {
	struct dwarf_sections *sections;
	struct dwarf_format format;
	uint64_t offset; /* of the header */
	uint64_t abbreviations_offset;
	struct cursor entries;

	/* Set by unit_start. */
	const struct abbreviations *abbreviations;
	uint64_t base_address;
	uint64_t str_offsets_base;
	uint64_t addr_base;
	uint64_t rnglists_base;
	struct str directory;
	bool has_lines;
	uint64_t lines_offset;
};

/* Reads the header at `info`, and moves that past the unit. */
bool unit_read_header(struct dwarf_unit *unit, struct dwarf_sections *sections,
		      struct cursor *info);
/* Reads the unit's first entry, which the functions below depend on. */
void unit_start(struct dwarf_unit *unit, const struct abbreviations *abbreviations);

/* Where the cursor stands in .debug_info. */
static inline uint64_t unit_place(const struct dwarf_unit *unit, const struct cursor *cursor)
{
	return (uint64_t)((const char *)cursor->at - unit->sections->bytes[DEBUG_INFO].data);
}

struct str unit_text(const struct dwarf_unit *unit, struct dwarf_value value);
/* The place in .debug_info that a value refers to, or 0. */
uint64_t unit_reference(const struct dwarf_unit *unit, struct dwarf_value value);
/* Adds the code that the entry covers. */
void unit_add_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
		     struct spans *spans, uint64_t value);

#endif
