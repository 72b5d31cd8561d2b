#include "binary/dwarf_unit.h"

enum { UNIT_TYPE = 2, UNIT_SKELETON = 4, UNIT_SPLIT = 5, UNIT_SPLIT_TYPE = 6 };

enum {
	RANGE_END_OF_LIST,
	RANGE_BASE_INDEX,
	RANGE_INDEX_INDEX,
	RANGE_INDEX_LENGTH,
	RANGE_OFFSET_PAIR,
	RANGE_BASE,
	RANGE_START_END,
	RANGE_START_LENGTH,
};

enum { TEXT_DISCOUNT = 16 };

static void spend(struct dwarf_sections *sections, enum dwarf_section section, uint64_t cost)
{
	if (cost > sections->allowance)
		sections_fail(sections, section);
	else
		sections->allowance -= cost;
}

void sections_pay(struct dwarf_sections *sections, enum dwarf_section section, uint64_t offset,
		  struct cursor cursor)
{
	if (sections_check(sections, section, &cursor))
		spend(sections, section,
		      sections->bytes[section].size - cursor_left(&cursor) - offset);
}

void sections_pay_text(struct dwarf_sections *sections, enum dwarf_section section, size_t size)
{
	spend(sections, section, size / TEXT_DISCOUNT);
}

bool unit_read_header(struct dwarf_unit *unit, struct dwarf_sections *sections, struct cursor *info)
{
	*unit = (struct dwarf_unit){sections};
	unit->offset = unit_place(unit, info);

	struct dwarf_format *format = &unit->format;
	struct cursor body = dwarf_take_table(info, format);

	if (format->version < 5) {
		unit->abbreviations_offset = cursor_sized(&body, format->offset_size);
		format->address_size = cursor_u8(&body);
	} else {
		uint8_t type = cursor_u8(&body);

		format->address_size = cursor_u8(&body);
		unit->abbreviations_offset = cursor_sized(&body, format->offset_size);
		if (type == UNIT_SKELETON || type == UNIT_SPLIT)
			cursor_u64(&body);
		if (type == UNIT_TYPE || type == UNIT_SPLIT_TYPE)
			cursor_take(&body, sizeof(uint64_t) + format->offset_size);
	}
	if (format->address_size != sizeof(uint64_t))
		cursor_fail(&body);
	unit->entries = body;
	return sections_check(sections, DEBUG_INFO, &body);
}

/* An item of the array of `size`-byte numbers that starts at `base`. */
static uint64_t read_indexed(const struct dwarf_unit *unit, enum dwarf_section section,
			     uint64_t base, uint64_t index, size_t size)
{
	struct cursor cursor = cursor_at(unit->sections->bytes[section], base);

	cursor_take(&cursor, index <= UINT32_MAX ? index * size : UINT64_MAX);

	uint64_t item = cursor_sized(&cursor, size);

	sections_check(unit->sections, section, &cursor);
	return item;
}

static uint64_t indexed_address(const struct dwarf_unit *unit, uint64_t index)
{
	return read_indexed(unit, DEBUG_ADDR, unit->addr_base, index, sizeof(uint64_t));
}

static bool is_address(struct dwarf_value value)
{
	return value.kind == VALUE_ADDRESS || value.kind == VALUE_ADDRESS_INDEX;
}

static uint64_t address_of(const struct dwarf_unit *unit, struct dwarf_value value)
{
	return value.kind == VALUE_ADDRESS ? value.number : indexed_address(unit, value.number);
}

void unit_start(struct dwarf_unit *unit, const struct abbreviations *abbreviations)
{
	struct cursor cursor = unit->entries;
	struct dwarf_entry root;

	unit->abbreviations = abbreviations;
	entry_read(&cursor, abbreviations, &root);
	if (!sections_check(unit->sections, DEBUG_INFO, &cursor) || root.tag != TAG_UNIT)
		return;
	unit->str_offsets_base = entry_number(&root, AT_STR_OFFSETS_BASE);
	unit->addr_base = entry_number(&root, AT_ADDR_BASE);
	unit->rnglists_base = entry_number(&root, AT_RNGLISTS_BASE);
	unit->has_lines = root.values[AT_STMT_LIST].kind == VALUE_NUMBER;
	unit->lines_offset = entry_number(&root, AT_STMT_LIST);
	unit->directory = unit_text(unit, root.values[AT_COMP_DIR]);
	if (is_address(root.values[AT_LOW_PC]))
		unit->base_address = address_of(unit, root.values[AT_LOW_PC]);
}

static struct str text_at(const struct dwarf_unit *unit, enum dwarf_section section,
			  uint64_t offset)
{
	struct cursor cursor = cursor_at(unit->sections->bytes[section], offset);
	struct str text = cursor_text(&cursor);

	sections_check(unit->sections, section, &cursor);
	sections_pay_text(unit->sections, section, text.size);
	return text;
}

struct str unit_text(const struct dwarf_unit *unit, struct dwarf_value value)
{
	switch (value.kind) {
	case VALUE_TEXT:
		return str_of(value.text);
	case VALUE_STR_OFFSET:
		return text_at(unit, DEBUG_STR, value.number);
	case VALUE_LINE_STR_OFFSET:
		return text_at(unit, DEBUG_LINE_STR, value.number);
	case VALUE_STR_INDEX:
		return text_at(unit, DEBUG_STR,
			       read_indexed(unit, DEBUG_STR_OFFSETS, unit->str_offsets_base,
					    value.number, unit->format.offset_size));
	default:
		return STR("");
	}
}

uint64_t unit_reference(const struct dwarf_unit *unit, struct dwarf_value value)
{
	if (value.kind == VALUE_UNIT_REFERENCE)
		return unit->offset + value.number;
	return value.kind == VALUE_INFO_REFERENCE ? value.number : 0;
}

/* Before DWARF 5. */
static void add_range_pairs(const struct dwarf_unit *unit, struct cursor *list, struct spans *spans,
			    uint64_t value)
{
	for (uint64_t base = unit->base_address;;) {
		uint64_t start = cursor_u64(list);
		uint64_t end = cursor_u64(list);

		if (!start && !end)
			return;
		if (start == UINT64_MAX)
			base = end;
		else
			spans_add(spans, base + start, base + end, value);
	}
}

static void add_range_list(const struct dwarf_unit *unit, struct cursor *list, struct spans *spans,
			   uint64_t value)
{
	uint64_t base = unit->base_address;

	for (uint8_t kind; (kind = cursor_u8(list)) != RANGE_END_OF_LIST;) {
		uint64_t start;

		if (kind == RANGE_OFFSET_PAIR)
			start = base + cursor_uleb(list);
		else if (kind < RANGE_OFFSET_PAIR)
			start = indexed_address(unit, cursor_uleb(list));
		else
			start = cursor_u64(list);
		switch (kind) {
		case RANGE_BASE_INDEX:
		case RANGE_BASE:
			base = start;
			break;
		case RANGE_INDEX_INDEX:
			spans_add(spans, start, indexed_address(unit, cursor_uleb(list)), value);
			break;
		case RANGE_INDEX_LENGTH:
		case RANGE_START_LENGTH:
			spans_add(spans, start, start + cursor_uleb(list), value);
			break;
		case RANGE_OFFSET_PAIR:
			spans_add(spans, start, base + cursor_uleb(list), value);
			break;
		case RANGE_START_END:
			spans_add(spans, start, cursor_u64(list), value);
			break;
		default:
			cursor_fail(list);
		}
	}
}

static void add_listed_ranges(const struct dwarf_unit *unit, struct dwarf_value ranges,
			      struct spans *spans, uint64_t value)
{
	enum dwarf_section section = unit->format.version < 5 ? DEBUG_RANGES : DEBUG_RNGLISTS;
	uint64_t offset = ranges.number;

	if (ranges.kind == VALUE_RANGES_INDEX)
		offset =
			unit->rnglists_base + read_indexed(unit, section, unit->rnglists_base,
							   ranges.number, unit->format.offset_size);

	struct cursor list = cursor_at(unit->sections->bytes[section], offset);

	if (section == DEBUG_RANGES)
		add_range_pairs(unit, &list, spans, value);
	else
		add_range_list(unit, &list, spans, value);
	sections_pay(unit->sections, section, offset, list);
}

void unit_add_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
		     struct spans *spans, uint64_t value)
{
	const struct dwarf_value *ranges = &entry->values[AT_RANGES];
	const struct dwarf_value *low = &entry->values[AT_LOW_PC];
	const struct dwarf_value *high = &entry->values[AT_HIGH_PC];

	if (unit->sections->damaged)
		return;
	if (ranges->kind == VALUE_NUMBER || ranges->kind == VALUE_RANGES_INDEX) {
		add_listed_ranges(unit, *ranges, spans, value);
	} else if (is_address(*low)) {
		uint64_t start = address_of(unit, *low);
		uint64_t end = is_address(*high) ? address_of(unit, *high)
						 : start + entry_number(entry, AT_HIGH_PC);

		spans_add(spans, start, end, value);
	}
}
