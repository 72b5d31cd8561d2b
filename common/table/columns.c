#include "table/columns.h"

#include "base/buf.h"
#include "base/intern.h"
#include "base/split.h"

enum column_type column_type_of(struct str name)
{
	static const char *const texts[] = {"process", "thread",  "cluster",  "state",
					    "event",   "image",	  "function", "file",
					    "schema",  "run_end", "covers"};

	if (str_is(name, "stack") || str_is(name, "addrs") || str_is(name, "call_lines") ||
	    str_ends(name, "-stack") || str_ends(name, "-addrs"))
		return COLUMN_FRAMES;
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (str_is(name, texts[i]))
			return COLUMN_TEXT;
	return COLUMN_ANY;
}

const struct columns *columns_keep(struct str header, struct str types)
{
	static struct intern keys;
	static struct arena storage;
	static LIST(const struct columns *) known;
	struct fields names = {0};
	struct buf key = {0};

	fields_split(&names, header);
	buf_add(&key, header);
	for (size_t i = 0; i < names.count; i++) {
		bool given = i < types.size && types.data[i] != COLUMN_BY_NAME;

		buf_add_char(&key,
			     (char)(given ? types.data[i] : (char)column_type_of(names.items[i])));
	}

	uint32_t number = intern_add(&keys, buf_str(&key));

	if (number == known.count) {
		struct columns columns = {.header = {keys.items[number].data, header.size}};

		fields_split(&names, columns.header);
		columns.count = names.count;
		columns.names = arena_copy(&storage, names.items, names.count * sizeof(struct str));
		columns.types = columns.header.data + header.size;
		LIST_PUSH(known, arena_copy(&storage, &columns, sizeof(columns)));
	}
	free(names.items);
	buf_free(&key);
	return known.items[number];
}

size_t columns_find(const struct columns *columns, struct str name)
{
	for (size_t i = 0; i < columns->count; i++)
		if (str_eq(columns->names[i], name))
			return i;
	return NO_COLUMN;
}

void fields_split(struct fields *fields, struct str line)
{
	static struct piece_ends ends;
	const char *start = line.size ? line.data : "";

	split_text(&ends, line, '\t');
	GROW(fields->items, fields->capacity, ends.count);
	fields->count = ends.count;

	struct str *to = fields->items;
	const uint32_t *end = ends.items;

	for (size_t left = ends.count, at = 0; left; left--, at = *end++ + 1)
		*to++ = (struct str){start + at, *end - at};
}
