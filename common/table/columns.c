#include "table/columns.h"

#include "base/buf.h"
#include "base/intern.h"

enum column_type column_type_of(struct str name)
{
	static const char *const texts[] = {"process", "thread",   "cluster", "state", "event",
					    "image",   "function", "file",    "schema"};

	if (str_is(name, "stack") || str_is(name, "addrs") || str_ends(name, "-stack") ||
	    str_ends(name, "-addrs"))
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
		bool given = i < types.size && types.data[i] != COLUMN_ANY;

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
	/* A row is many short fields and a few long ones. Words find the former, memchr the latter.
	 */
	enum { LONG_FIELD = 32 };
	const char *start = line.size ? line.data : "";
	const char *end = start + line.size;
	const char *at = start;
	size_t count = 0;

	for (;;) {
		GROW(fields->items, fields->capacity, count + 9);
		if (at - start >= LONG_FIELD || end - at < 8) {
			at = memchr(at, '\t', (size_t)(end - at));
			if (!at)
				break;
			fields->items[count++] = str_between(start, at);
			start = ++at;
			continue;
		}
		for (uint64_t marks = mark_equal(load_u64(at), '\t'); marks; marks &= marks - 1) {
			const char *tab = at + first_mark(marks);

			fields->items[count++] = str_between(start, tab);
			start = tab + 1;
		}
		at += 8;
	}
	fields->items[count] = str_between(start, end);
	fields->count = count + 1;
}
