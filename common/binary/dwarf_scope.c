#include "binary/dwarf_scope.h"

/* Most scopes have no name of their own, and only point at their function. */
static uint64_t name_source(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
			    uint64_t place)
{
	bool has_name = entry->values[AT_NAME].kind != VALUE_ABSENT ||
			entry->values[AT_LINKAGE_NAME].kind != VALUE_ABSENT;

	return has_name ? place : unit_reference(unit, entry->values[AT_ORIGIN]);
}

/* Returns the scope that the entry's children lie in. */
static uint32_t add_scope(struct scope_table *table, const struct dwarf_unit *unit,
			  const struct dwarf_entry *entry, uint64_t place, uint32_t outer)
{
	uint32_t index = (uint32_t)table->scopes.count;
	size_t ranges_before = table->innermost.count;
	bool inlined = entry->tag == TAG_INLINED;

	unit_add_ranges(unit, entry, &table->innermost, index);
	if (!inlined && table->innermost.count == ranges_before)
		return NO_SCOPE;

	struct scope scope = {
		.named_at = name_source(unit, entry, place),
		.caller = inlined ? outer : NO_SCOPE,
		.call_file = (uint32_t)entry_number(entry, AT_CALL_FILE),
		.call_line = (uint32_t)entry_number(entry, AT_CALL_LINE),
	};

	LIST_PUSH(table->scopes, scope);
	return index;
}

void scope_table_read(struct scope_table *table, const struct dwarf_unit *unit)
{
	LIST(uint32_t) enclosing = {0};
	struct cursor cursor = unit->entries;
	uint32_t current = NO_SCOPE;
	struct dwarf_entry entry;

	*table = (struct scope_table){0};
	while (cursor_left(&cursor)) {
		uint64_t place = unit_place(unit, &cursor);
		uint32_t inner = current;

		entry_read(&cursor, unit->abbreviations, &entry);
		if (entry.tag == TAG_FUNCTION || entry.tag == TAG_INLINED)
			inner = add_scope(table, unit, &entry, place, current);
		if (entry.has_children) {
			LIST_PUSH(enclosing, current);
			current = inner;
		} else if (entry.tag == TAG_END && enclosing.count) {
			current = enclosing.items[--enclosing.count];
		}
	}
	free(enclosing.items);
	spans_finish(&table->innermost);
	sections_check(unit->sections, DEBUG_INFO, &cursor);
}

void scope_table_free(struct scope_table *table)
{
	free(table->scopes.items);
	spans_free(&table->innermost);
}
