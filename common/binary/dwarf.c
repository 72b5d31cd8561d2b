#include "binary/dwarf.h"

#include "base/intern.h"
#include "base/map.h"
#include "binary/dwarf_line.h"
#include "binary/dwarf_unit.h"

/* The functions of one compilation unit, and the calls that were inlined into them. */

#define NO_SCOPE UINT32_MAX

struct dwarf_scope {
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
	LIST(struct dwarf_scope) scopes; /* a caller comes before what was inlined into it */
	struct spans innermost;
};

/* The innermost scope at the address, or NO_SCOPE. */
static inline uint32_t scope_table_find(const struct scope_table *table, uint64_t address)
{
	const struct address_span *span = spans_find(&table->innermost, address);

	return span ? (uint32_t)span->value : NO_SCOPE;
}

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

	struct dwarf_scope scope = {
		.named_at = name_source(unit, entry, place),
		.caller = inlined ? outer : NO_SCOPE,
		.call_file = (uint32_t)entry_number(entry, AT_CALL_FILE),
		.call_line = (uint32_t)entry_number(entry, AT_CALL_LINE),
	};

	LIST_PUSH(table->scopes, scope);
	return index;
}

/* Damage is recorded in the unit's sections. */
static void scope_table_read(struct scope_table *table, const struct dwarf_unit *unit)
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

static void scope_table_free(struct scope_table *table)
{
	free(table->scopes.items);
	spans_free(&table->innermost);
}

/* A real chain is an instance, its origin and that one's declaration. A damaged one may loop. */
enum { MOST_NAME_STEPS = 16 };
/* Of all the sections. Compilers and dsymutil share few tables. */
enum { MOST_READINGS = 16 };

/* Mach-O cuts names at 16 bytes. */
static const char *const section_names[DEBUG_SECTION_COUNT] = {
	[DEBUG_INFO] = "__debug_info",
	[DEBUG_ABBREV] = "__debug_abbrev",
	[DEBUG_ARANGES] = "__debug_aranges",
	[DEBUG_LINE] = "__debug_line",
	[DEBUG_STR] = "__debug_str",
	[DEBUG_LINE_STR] = "__debug_line_str",
	[DEBUG_STR_OFFSETS] = "__debug_str_offs",
	[DEBUG_ADDR] = "__debug_addr",
	[DEBUG_RANGES] = "__debug_ranges",
	[DEBUG_RNGLISTS] = "__debug_rnglists",
};

struct known_unit {
	struct dwarf_unit unit;
	bool has_aranges;
	bool tables_read;
	struct scope_table scopes;
	struct line_table lines;
};

struct dwarf {
	struct dwarf_sections sections;
	bool is_object;
	bool indexed;
	LIST(struct known_unit) units;
	struct spans unit_by_place;
	struct spans unit_by_address;
	struct intern abbreviation_keys;
	LIST(struct abbreviations *) abbreviations; /* by the number of their key */
};

struct dwarf *dwarf_open(const struct macho *macho)
{
	struct dwarf *dwarf = NEW(struct dwarf);

	dwarf->is_object = macho->type == MACHO_OBJECT;
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++) {
		dwarf->sections.bytes[i] = macho_section_bytes(macho, "__DWARF", section_names[i]);
		dwarf->sections.allowance += dwarf->sections.bytes[i].size * MOST_READINGS;
	}
	return dwarf;
}

void dwarf_close(struct dwarf *dwarf)
{
	if (!dwarf)
		return;
	for (size_t i = 0; i < dwarf->units.count; i++) {
		scope_table_free(&dwarf->units.items[i].scopes);
		line_table_free(&dwarf->units.items[i].lines);
	}
	for (size_t i = 0; i < dwarf->abbreviations.count; i++)
		if (dwarf->abbreviations.items[i])
			abbreviations_free(dwarf->abbreviations.items[i]);
	free((void *)dwarf->abbreviations.items);
	intern_free(&dwarf->abbreviation_keys);
	free(dwarf->units.items);
	spans_free(&dwarf->unit_by_place);
	spans_free(&dwarf->unit_by_address);
	free(dwarf);
}

/* dsymutil gives all units one table of abbreviations, so it is read once. */
static bool start_unit(struct dwarf *dwarf, struct dwarf_unit *unit)
{
	if (unit->abbreviations)
		return true;
	if (dwarf->sections.damaged)
		return false;

	uint64_t key[] = {unit->abbreviations_offset, unit->format.version,
			  unit->format.offset_size};
	uint32_t number = intern_add(&dwarf->abbreviation_keys, KEY_OF(key));

	if (number == dwarf->abbreviations.count) {
		struct cursor table = cursor_at(dwarf->sections.bytes[DEBUG_ABBREV], key[0]);

		LIST_PUSH(dwarf->abbreviations, abbreviations_read(&table, unit->format));
		sections_pay(&dwarf->sections, DEBUG_ABBREV, key[0], table);
	}
	if (dwarf->abbreviations.items[number])
		unit_start(unit, dwarf->abbreviations.items[number]);
	else
		sections_fail(&dwarf->sections, DEBUG_ABBREV);
	return unit->abbreviations;
}

static void read_unit_headers(struct dwarf *dwarf)
{
	struct cursor info = cursor_over(dwarf->sections.bytes[DEBUG_INFO]);
	struct known_unit known = {0};

	while (cursor_left(&info) && unit_read_header(&known.unit, &dwarf->sections, &info)) {
		spans_add(&dwarf->unit_by_place, known.unit.offset, unit_place(&known.unit, &info),
			  dwarf->units.count);
		LIST_PUSH(dwarf->units, known);
	}
	spans_finish(&dwarf->unit_by_place);
}

static bool read_arange_set(struct dwarf *dwarf, struct cursor *section)
{
	enum { PAIR_SIZE = 16 };
	const uint8_t *start = section->at;
	struct dwarf_format format;
	struct cursor set = dwarf_take_table(section, &format);
	const struct address_span *unit =
		spans_find(&dwarf->unit_by_place, cursor_sized(&set, format.offset_size));

	if (cursor_u8(&set) != sizeof(uint64_t) || cursor_u8(&set) || !unit)
		return false;
	cursor_take(&set, (PAIR_SIZE - (size_t)(set.at - start) % PAIR_SIZE) % PAIR_SIZE);
	while (cursor_left(&set)) {
		uint64_t address = cursor_u64(&set);

		spans_add(&dwarf->unit_by_address, address, address + cursor_u64(&set),
			  unit->value);
	}
	dwarf->units.items[unit->value].has_aranges = true;
	return !set.failed;
}

static void add_own_ranges(struct dwarf *dwarf, size_t index)
{
	struct dwarf_unit *unit = &dwarf->units.items[index].unit;
	struct cursor cursor = unit->entries;
	struct dwarf_entry root;

	/* Older dsymutil leaves only the header of a unit whose code was all discarded. */
	if (!cursor_left(&cursor) || !start_unit(dwarf, unit))
		return;
	entry_read(&cursor, unit->abbreviations, &root);
	if (root.tag == TAG_UNIT)
		unit_add_ranges(unit, &root, &dwarf->unit_by_address, index);
}

/* A unit's own range can take in other units' code, once the linker has reordered functions. */
static void index_units(struct dwarf *dwarf)
{
	struct cursor aranges = cursor_over(dwarf->sections.bytes[DEBUG_ARANGES]);

	dwarf->indexed = true;
	read_unit_headers(dwarf);
	while (cursor_left(&aranges))
		if (!read_arange_set(dwarf, &aranges))
			sections_fail(&dwarf->sections, DEBUG_ARANGES);
	for (size_t i = 0; i < dwarf->units.count; i++)
		if (!dwarf->units.items[i].has_aranges)
			add_own_ranges(dwarf, i);
	spans_finish(&dwarf->unit_by_address);
}

/* Returns the unit that the entry lies in; or NULL, as when it describes no function. */
static const struct dwarf_unit *read_function_at(struct dwarf *dwarf, uint64_t place,
						 struct dwarf_entry *entry)
{
	const struct address_span *span = spans_find(&dwarf->unit_by_place, place);
	struct dwarf_unit *unit = span ? &dwarf->units.items[span->value].unit : NULL;

	if (!unit || !start_unit(dwarf, unit)) {
		sections_fail(&dwarf->sections, DEBUG_INFO);
		return NULL;
	}

	struct cursor cursor = unit->entries;

	cursor_take(&cursor, place - unit_place(unit, &cursor));
	entry_read(&cursor, unit->abbreviations, entry);
	sections_check(&dwarf->sections, DEBUG_INFO, &cursor);
	sections_pay_text(&dwarf->sections, DEBUG_INFO, unit_place(unit, &cursor) - place);
	return entry->tag == TAG_FUNCTION || entry->tag == TAG_INLINED ? unit : NULL;
}

/* The first linkage name along the entry's origins, since it is qualified; or the first name. */
static struct str find_name(struct dwarf *dwarf, uint64_t place)
{
	struct str plain = STR("");

	for (int step = 0; place && step < MOST_NAME_STEPS && !dwarf->sections.damaged; step++) {
		struct dwarf_entry entry;
		const struct dwarf_unit *unit = read_function_at(dwarf, place, &entry);

		if (!unit)
			break;

		struct str linkage = unit_text(unit, entry.values[AT_LINKAGE_NAME]);

		if (linkage.size)
			return linkage;
		if (!plain.size)
			plain = unit_text(unit, entry.values[AT_NAME]);
		place = unit_reference(unit, entry.values[AT_ORIGIN]);
	}
	return plain;
}

/* All at once, while the unit's entries are still in the processor's cache. */
static void name_scopes(struct dwarf *dwarf, struct scope_table *table)
{
	struct dwarf_scope *scopes = table->scopes.items;
	struct map named = {0}; /* by entry: one more than the first scope with its name */

	for (size_t i = 0; i < table->scopes.count; i++) {
		uint64_t place = scopes[i].named_at;
		uint64_t first = map_get(&named, place);

		scopes[i].name = first ? scopes[first - 1].name : find_name(dwarf, place);
		if (!first)
			map_put(&named, place, i + 1);
	}
	map_free(&named);
}

static void add_chain(struct dwarf *dwarf, struct known_unit *known, uint64_t address,
		      struct resolution *found)
{
	if (!known->tables_read && start_unit(dwarf, &known->unit)) {
		known->tables_read = true;
		scope_table_read(&known->scopes, &known->unit);
		name_scopes(dwarf, &known->scopes);
		line_table_read(&known->lines, &known->unit);
	}
	spans_prefetch(&known->scopes.innermost, address);
	spans_prefetch(&known->lines.rows, address);

	struct location location = {STR(""), STR("")};
	uint32_t index = scope_table_find(&known->scopes, address);

	if (line_table_find(&known->lines, address, &location) && index == NO_SCOPE)
		LIST_PUSH(found->chain, location);
	while (index != NO_SCOPE && !dwarf->sections.damaged) {
		const struct dwarf_scope *scope = &known->scopes.scopes.items[index];

		__builtin_prefetch(scope->name.data);
		location.function = scope->name;
		LIST_PUSH(found->chain, location);
		index = scope->caller;
		if (index != NO_SCOPE) {
			location.file = line_table_file(&known->lines, scope->call_file);
			location.line = scope->call_line;
		}
	}
}

bool dwarf_lookup(struct dwarf *dwarf, uint64_t address, struct resolution *found,
		  struct error *error)
{
	if (!dwarf->indexed)
		index_units(dwarf);

	const struct address_span *unit = spans_find(&dwarf->unit_by_address, address);

	if (unit && !dwarf->sections.damaged)
		add_chain(dwarf, &dwarf->units.items[unit->value], address, found);
	if (dwarf->sections.damaged)
		return fail(error, "%s is damaged, or is not DWARF 2 to 5; %s again",
			    section_names[dwarf->sections.damaged_one],
			    dwarf->is_object ? "build it" : "run dsymutil");
	return true;
}
