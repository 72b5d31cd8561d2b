/* DWARF's sections, and the forms in which they hold values. */
#ifndef XT_BINARY_DWARF_FORM_H
#define XT_BINARY_DWARF_FORM_H

#include "binary/leb128.h"

enum dwarf_section {
	DEBUG_INFO,
	DEBUG_ABBREV,
	DEBUG_ARANGES,
	DEBUG_LINE,
	DEBUG_STR,
	DEBUG_LINE_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_ADDR,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_SECTION_COUNT,
};

/* What the size of a value can depend on. */
struct dwarf_format {
	uint16_t version;
	uint8_t offset_size;
	uint8_t address_size;
};

enum dwarf_value_kind {
	VALUE_ABSENT,
	VALUE_OTHER,
	VALUE_NUMBER,
	VALUE_ADDRESS,
	VALUE_ADDRESS_INDEX,
	VALUE_TEXT,
	VALUE_STR_OFFSET,
	VALUE_LINE_STR_OFFSET,
	VALUE_STR_INDEX,
	VALUE_UNIT_REFERENCE,
	VALUE_INFO_REFERENCE,
	VALUE_RANGES_INDEX,
};

struct dwarf_value {
	enum dwarf_value_kind kind;
	union {
		uint64_t number;
		const char *text; /* for VALUE_TEXT, with a terminator */
	};
};

/* Its value is in the abbreviation, and not in the entry. */
enum { FORM_IMPLICIT_CONST = 0x21 };

enum { SIZE_VARIES = -1 };

/* The bytes that every value of this form takes, or SIZE_VARIES. */
int form_size(uint64_t form, struct dwarf_format format);
/* An unknown form sets the cursor's `failed`. */
struct dwarf_value form_read(struct cursor *cursor, uint64_t form, struct dwarf_format format);

/* An unsigned number of `size` bytes, of which the first 8 count. */
static inline uint64_t cursor_sized(struct cursor *cursor, size_t size)
{
	if (size == 4)
		return cursor_u32(cursor);

	const uint8_t *at = cursor_take(cursor, size);
	uint64_t value = 0;

	if (at && size >= 8)
		return load_u64(at);
	while (at && size--)
		value = value << 8 | at[size];
	return value;
}

/* Takes one of the tables that a section is made of, which start with a length and a version. */
struct cursor dwarf_take_table(struct cursor *section, struct dwarf_format *format);

#endif
