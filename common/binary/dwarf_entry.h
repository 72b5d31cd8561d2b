/* The entries of .debug_info, of which only a few tags and attributes matter here. */
#ifndef XT_BINARY_DWARF_ENTRY_H
#define XT_BINARY_DWARF_ENTRY_H

#include "base/mem.h"
#include "binary/dwarf_form.h"

enum entry_tag { TAG_END, TAG_OTHER, TAG_UNIT, TAG_FUNCTION, TAG_INLINED };

enum entry_attribute {
	AT_NAME,
	AT_LINKAGE_NAME,
	AT_ORIGIN, /* the abstract origin or the specification */
	AT_LOW_PC,
	AT_HIGH_PC,
	AT_RANGES,
	AT_CALL_FILE,
	AT_CALL_LINE,
	AT_STMT_LIST,
	AT_COMP_DIR,
	AT_STR_OFFSETS_BASE,
	AT_ADDR_BASE,
	AT_RNGLISTS_BASE,
	AT_UNUSED,
};

struct dwarf_entry {
	enum entry_tag tag; /* TAG_END closes a list of children */
	bool has_children;
	struct dwarf_value values[AT_UNUSED + 1]; /* not filled in for TAG_END and TAG_OTHER */
};

/* The shapes of entries, for all units of one format that share the table. */
struct abbreviations {
	struct dwarf_format format;
	LIST(struct abbreviation) shapes;
	LIST(struct attribute_spec) fields;
};

/* NULL if the table is damaged. */
struct abbreviations *abbreviations_read(struct cursor *table, struct dwarf_format format);
void abbreviations_free(struct abbreviations *abbreviations);

/* Damage sets the cursor's `failed`. */
void entry_read(struct cursor *cursor, const struct abbreviations *abbreviations,
		struct dwarf_entry *entry);

/* 0 unless the attribute is there and is a plain number. */
static inline uint64_t entry_number(const struct dwarf_entry *entry, enum entry_attribute attribute)
{
	return entry->values[attribute].kind == VALUE_NUMBER ? entry->values[attribute].number : 0;
}

#endif
