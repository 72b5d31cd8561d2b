/* The functions of one compilation unit, and the calls that were inlined into them. */
#ifndef XT_BINARY_DWARF_SCOPE_H
#define XT_BINARY_DWARF_SCOPE_H

#include "binary/dwarf_unit.h"

#define NO_SCOPE UINT32_MAX

struct scope {
	union {
		uint64_t named_at; /* the entry in .debug_info at which the search for a name starts
				    */
		struct str name;   /* for the caller to put in its place */
	};
	uint32_t caller; /* the scope that this was inlined into, or NO_SCOPE */
	uint32_t call_file;
	uint32_t call_line;
};

/* A zeroed one is empty. */
struct scope_table {
	LIST(struct scope) scopes; /* a caller comes before what was inlined into it */
	struct spans innermost;
};

/* Damage is recorded in the unit's sections. */
void scope_table_read(struct scope_table *table, const struct dwarf_unit *unit);
void scope_table_free(struct scope_table *table);

/* The innermost scope at the address, or NO_SCOPE. */
static inline uint32_t scope_table_find(const struct scope_table *table, uint64_t address)
{
	const struct span *span = spans_find(&table->innermost, address);

	return span ? (uint32_t)span->value : NO_SCOPE;
}

#endif
