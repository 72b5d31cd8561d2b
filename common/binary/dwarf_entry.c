#include "binary/dwarf_entry.h"

/* More than DWARF has attributes. A field of no bytes still costs time in every entry. */
enum { MOST_FIELDS = 256 };

struct attribute_spec {
	uint64_t constant;
	uint32_t form;
	int16_t size; /* or SIZE_VARIES */
	uint8_t attribute;
};

struct abbreviation {
	uint64_t code;
	size_t first_field;
	size_t field_count;
	int64_t size; /* of all fields, or SIZE_VARIES */
	enum entry_tag tag;
	bool has_children;
};

struct meaning {
	uint16_t code;
	uint8_t meaning;
};

static const struct meaning tags[] = {
	{0x11, TAG_UNIT}, {0x1d, TAG_INLINED}, {0x2e, TAG_FUNCTION}, {0x3c, TAG_UNIT}, /* partial */
	{0x4a, TAG_UNIT}, /* skeleton */
	{0, TAG_OTHER},
};

static const struct meaning attributes[] = {
	{0x03, AT_NAME},
	{0x10, AT_STMT_LIST},
	{0x11, AT_LOW_PC},
	{0x12, AT_HIGH_PC},
	{0x1b, AT_COMP_DIR},
	{0x31, AT_ORIGIN},
	{0x47, AT_ORIGIN},
	{0x55, AT_RANGES},
	{0x58, AT_CALL_FILE},
	{0x59, AT_CALL_LINE},
	{0x6e, AT_LINKAGE_NAME},
	{0x72, AT_STR_OFFSETS_BASE},
	{0x73, AT_ADDR_BASE},
	{0x74, AT_RNGLISTS_BASE},
	{0x2007, AT_LINKAGE_NAME}, /* MIPS's, in use before DWARF 4 */
	{0, AT_UNUSED},
};

static uint8_t meaning_of(const struct meaning *table, uint64_t code)
{
	while (table->code && table->code != code)
		table++;
	return table->meaning;
}

static void read_fields(struct abbreviations *abbreviations, struct cursor *table,
			struct abbreviation *shape)
{
	for (;;) {
		uint64_t attribute = cursor_uleb(table);
		uint32_t form = (uint32_t)cursor_uleb(table);

		if (!attribute && !form)
			return;

		struct attribute_spec field = {
			.constant = form == FORM_IMPLICIT_CONST ? cursor_sleb(table) : 0,
			.form = form,
			.size = (int16_t)form_size(form, abbreviations->format),
			.attribute = meaning_of(attributes, attribute),
		};

		LIST_PUSH(abbreviations->fields, field);
		if (++shape->field_count > MOST_FIELDS)
			cursor_fail(table);
		if (shape->size != SIZE_VARIES)
			shape->size =
				field.size == SIZE_VARIES ? SIZE_VARIES : shape->size + field.size;
	}
}

static int compare_codes(const void *a, const void *b)
{
	return COMPARE(((const struct abbreviation *)a)->code,
		       ((const struct abbreviation *)b)->code);
}

struct abbreviations *abbreviations_read(struct cursor *table, struct dwarf_format format)
{
	struct abbreviations *abbreviations = NEW(struct abbreviations);

	abbreviations->format = format;
	for (uint64_t code; (code = cursor_uleb(table));) {
		struct abbreviation shape = {code, abbreviations->fields.count};

		shape.tag = meaning_of(tags, cursor_uleb(table));
		shape.has_children = cursor_u8(table);
		read_fields(abbreviations, table, &shape);
		LIST_PUSH(abbreviations->shapes, shape);
	}
	if (table->failed || !abbreviations->shapes.count) {
		abbreviations_free(abbreviations);
		return NULL;
	}
	sort_array(abbreviations->shapes.items, abbreviations->shapes.count,
		   sizeof(struct abbreviation), compare_codes);
	return abbreviations;
}

void abbreviations_free(struct abbreviations *abbreviations)
{
	free(abbreviations->shapes.items);
	free(abbreviations->fields.items);
	free(abbreviations);
}

/* Compilers count their codes up from 1. */
static const struct abbreviation *find_shape(const struct abbreviations *abbreviations,
					     uint64_t code)
{
	const struct abbreviation *shapes = abbreviations->shapes.items;
	size_t count = abbreviations->shapes.count;

	if (LIKELY(code <= count && shapes[code - 1].code == code))
		return &shapes[code - 1];
	return bsearch(&(struct abbreviation){code}, shapes, count, sizeof(*shapes), compare_codes);
}

void entry_read(struct cursor *cursor, const struct abbreviations *abbreviations,
		struct dwarf_entry *entry)
{
	uint64_t code = cursor_uleb(cursor);
	const struct abbreviation *shape = code ? find_shape(abbreviations, code) : NULL;

	entry->tag = shape ? shape->tag : TAG_END;
	entry->has_children = shape && shape->has_children;
	if (!shape) {
		if (code)
			cursor_fail(cursor);
		return;
	}

	bool wanted = shape->tag != TAG_OTHER;

	if (wanted) {
		for (size_t i = 0; i < AT_UNUSED; i++)
			entry->values[i].kind = VALUE_ABSENT;
	} else if (shape->size != SIZE_VARIES) {
		cursor_take(cursor, (uint64_t)shape->size);
		return;
	}
	for (size_t i = 0; i < shape->field_count; i++) {
		const struct attribute_spec *field =
			&abbreviations->fields.items[shape->first_field + i];
		struct dwarf_value *value = &entry->values[field->attribute];

		if (field->size != SIZE_VARIES && (!wanted || field->attribute == AT_UNUSED))
			cursor_take(cursor, (uint64_t)field->size);
		else if (field->form == FORM_IMPLICIT_CONST)
			*value = (struct dwarf_value){VALUE_NUMBER, {field->constant}};
		else
			*value = form_read(cursor, field->form, abbreviations->format);
	}
}
