#include "table/ndjson.h"

#include <jansson.h>

#include "base/number.h"
#include "base/reader.h"
#include "base/utf8.h"
#include "table/escape.h"

/* No jansson value outlives its row, so jansson allocates from an arena. */
static struct arena row_memory;

static void *row_alloc(size_t size)
{
	return arena_alloc(&row_memory, size);
}

static void row_dealloc(void *memory)
{
	(void)memory;
}

static void enter_row(void)
{
	json_set_alloc_funcs(row_alloc, row_dealloc);
}

static void leave_row(void)
{
	arena_reset(&row_memory);
	json_set_alloc_funcs(malloc, free);
}

static int add_dumped(const char *text, size_t size, void *to)
{
	buf_add_bytes(to, text, size);
	return 0;
}

static bool starts_frame_escape(struct str text)
{
	return str_starts(text, "\\x3b") || str_starts(text, "\\x5c");
}

/* In frames \x3b stays, so a real backslash that would read as such an escape becomes \x5c. */
static void unescape_frames(struct buf *to, struct str text)
{
	size_t start = 0;

	for (size_t i = 0; i + 1 < text.size; i += 2) {
		const char *escape = memchr(text.data + i, '\\', text.size - 1 - i);

		if (!escape)
			break;
		i = (size_t)(escape - text.data);

		bool real = text.data[i + 1] == '\\';

		if (starts_frame_escape(str_skip(text, i + real))) {
			unescape_add(to, (struct str){text.data + start, i - start});
			buf_add(to, real ? STR("\\x5c") : STR("\\"));
			start = i + 1 + real;
		}
	}
	unescape_add(to, str_skip(text, start));
}

static void escape_frames(struct buf *to, struct str raw)
{
	for (const char *at; (at = str_find(raw, STR("\\x")));) {
		struct str rest = str_between(at, raw.data + raw.size);
		size_t size = starts_frame_escape(rest) ? 4 : 2;

		escape_add(to, str_between(raw.data, at));
		buf_add(to, size == 2 ? STR("\\\\x") : at[2] == '3' ? STR("\\x3b") : STR("\\\\"));
		raw = str_skip(rest, size);
	}
	escape_add(to, raw);
}

/* jansson looks at each character, so it is asked only how to write those that need an escape. */
static void add_escaped(struct buf *to, struct str raw)
{
	static struct buf quoted[128];

	for (size_t at = 0; at < raw.size; at++) {
		size_t start = at;

		while (at + 16 <= raw.size &&
		       is_plain_ascii((struct str){raw.data + at, 16}, '"', '\\'))
			at += 16;
		while (at < raw.size && (uint8_t)raw.data[at] >= ' ' && raw.data[at] != '"' &&
		       raw.data[at] != '\\')
			at++;
		buf_add_bytes(to, raw.data + start, at - start);
		if (at == raw.size)
			break;

		struct buf *known = &quoted[(uint8_t)raw.data[at]];

		if (!known->size) {
			enter_row();
			json_dump_callback(json_stringn_nocheck(raw.data + at, 1), add_dumped,
					   known, JSON_ENCODE_ANY);
			leave_row();
		}
		buf_add_bytes(to, known->data + 1, known->size - 2);
	}
}

static void add_string(struct buf *to, struct str text, enum column_type type)
{
	static struct buf clean;
	static struct buf raw;

	clean.size = raw.size = 0;
	utf8_add_printable(&clean, text);
	if (type == COLUMN_FRAMES)
		unescape_frames(&raw, buf_str(&clean));
	else
		unescape_add(&raw, buf_str(&clean));
	buf_add_char(to, '"');
	add_escaped(to, buf_str(&raw));
	buf_add_char(to, '"');
}

/* What precedes each value, from the brace or comma to the colon. */
static const struct str *keys_of(struct ndjson_keys *keys, const struct columns *columns)
{
	if (LIKELY(keys->columns && columns == keys->columns))
		return keys->each.items;
	keys->text.size = 0;
	for (size_t i = 0; i < columns->count; i++) {
		buf_add(&keys->text, i ? STR("\t,") : STR("{"));
		add_string(&keys->text, columns->names[i], COLUMN_TEXT);
		buf_add_char(&keys->text, ':');
	}
	memset(buf_reserve(&keys->text, 8), 0, 8);
	fields_split(&keys->each, buf_str(&keys->text));
	keys->columns = columns;
	return keys->each.items;
}

void ndjson_add_row(struct buf *to, const struct columns *columns, const struct str *fields)
{
	static struct ndjson_keys written;
	const struct str *keys = keys_of(&written, columns);

	for (size_t i = 0; i < columns->count; i++) {
		struct str field = fields[i];
		char *at = buf_reserve(to, keys[i].size + field.size + strlen("null"));

		at = copy_bytes(at, keys[i].data, keys[i].size);
		if (!field.size) {
			buf_commit(to, copy_bytes(at, "null", 4));
		} else if (columns->types[i] == COLUMN_ANY && is_plain_number(field)) {
			buf_commit(to, copy_bytes(at, field.data, field.size));
		} else if (LIKELY(is_plain_ascii(field, '"', '\\'))) {
			*at = '"';
			at = copy_bytes(at + 1, field.data, field.size);
			*at = '"';
			buf_commit(to, at + 1);
		} else {
			buf_commit(to, at);
			add_string(to, field, (enum column_type)columns->types[i]);
		}
	}
	buf_add(to, STR("}\n"));
}

/* jansson's integers end at 2^63, and addresses do not. Those are read again as strings. */
static json_t *load(struct ndjson_row *row, struct str text, json_error_t *problem)
{
	enum { MOST_RETRIES = 256 };
	json_t *value = json_loadb(text.data, text.size, 0, problem);

	for (int retry = 0; !value && retry < MOST_RETRIES; retry++) {
		size_t end = (size_t)problem->position;
		size_t start = end;
		struct buf quoted = {0};

		if (json_error_code(problem) != json_error_numeric_overflow || end > text.size)
			break;
		while (start && is_digit(text.data[start - 1]))
			start--;
		buf_printf(&quoted, "%.*s\"%.*s\"", (int)start, text.data, (int)(end - start),
			   text.data + start);
		buf_add(&quoted, str_skip(text, end));
		buf_free(&row->retry);
		row->retry = quoted;
		text = buf_str(&quoted);
		arena_reset(&row_memory);
		value = json_loadb(text.data, text.size, 0, problem);
	}
	return value;
}

static void add_real(struct buf *to, double value)
{
	size_t start = to->size;

	/* jq writes large whole numbers with an exponent. */
	if (value > -1e19 && value < 1e19 && (value >= 1e15 || value <= -1e15)) {
		buf_printf(to, "%.0f", value);
		return;
	}
	buf_printf(to, "%.9f", value);
	if (strtod(buf_cstr(to) + start, NULL) != value) {
		to->size = start;
		buf_printf(to, "%.17g", value);
		return;
	}
	while (to->data[to->size - 1] == '0')
		to->size--;
	to->size -= to->data[to->size - 1] == '.';
}

/* Adds the value as a field, and returns the type that would write it back the same way. */
static enum column_type add_value(struct ndjson_row *row, struct str key, const json_t *value)
{
	if (json_is_string(value)) {
		struct str text = {json_string_value(value), json_string_length(value)};
		uint64_t number;

		if (memchr(text.data, '\\', text.size) && column_type_of(key) == COLUMN_FRAMES) {
			escape_frames(&row->line, text);
			return COLUMN_BY_NAME;
		}
		escape_add(&row->line, text);
		if (is_plain_number(text) && !(parse_u64(text, &number) && number > INT64_MAX))
			return COLUMN_TEXT;
	} else if (json_is_integer(value)) {
		json_int_t number = json_integer_value(value);

		if (number < 0)
			buf_add_char(&row->line, '-');
		buf_add_u64(&row->line, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
	} else if (json_is_real(value)) {
		add_real(&row->line, json_real_value(value));
	} else if (!json_is_null(value)) {
		escape_add(&row->line, str_of(json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT)));
	}
	return json_is_number(value) ? COLUMN_ANY : COLUMN_BY_NAME;
}

static void take_object(struct ndjson_row *row, json_t *object)
{
	const char *key;
	json_t *value;
	bool same_types = row->columns && row->columns->count == json_object_size(object);

	row->line.size = row->header.size = row->types.size = 0;
	json_object_foreach (object, key, value) {
		if (row->types.size) {
			buf_add_char(&row->line, '\t');
			buf_add_char(&row->header, '\t');
		}
		escape_add(&row->header, str_of(key));

		enum column_type type = add_value(row, str_of(key), value);

		if (same_types && type != COLUMN_BY_NAME)
			same_types = row->columns->types[row->types.size] == (char)type;
		buf_add_char(&row->types, (char)type);
	}
	if (!same_types || !str_eq(row->columns->header, buf_str(&row->header)))
		row->columns = columns_keep(buf_str(&row->header), buf_str(&row->types));
}

static inline size_t digits_at(struct str text, size_t start)
{
	size_t at = start;

	for (unsigned count = 8; count == 8 && at < text.size; at += count)
		count = word_digit_count(load_u64(text.data + at));
	return (at < text.size ? at : text.size) - start;
}

/* Removes a number that add_value would write with the same digits, less zeros at the end. */
static bool cut_plain_number(struct str *rest, struct str *field)
{
	enum { MOST_DIGITS = 18, MOST_BEFORE_POINT = 6, MOST_DECIMALS = 9 };
	size_t sign = str_starts(*rest, "-");
	size_t whole = digits_at(*rest, sign);
	size_t size = sign + whole;
	size_t decimals = str_starts(str_skip(*rest, size), ".") ? digits_at(*rest, size + 1) : 0;

	if (!whole || (rest->data[sign] == '0' && (whole > 1 || (sign && !decimals))))
		return false;
	*field = (struct str){rest->data, size + (decimals ? decimals + 1 : 0)};
	*rest = str_skip(*rest, field->size);
	if (!decimals)
		return whole <= MOST_DIGITS;
	while (field->data[field->size - 1] == '0')
		field->size--;
	field->size -= field->size == size + 1;
	return whole <= MOST_BEFORE_POINT && decimals <= MOST_DECIMALS;
}

/*
 * Each of these two moves a value from `rest` to `to`, and returns the end there; or NULL. Most of
 * JSON's escapes are also the stream's.
 */
static char *move_string(struct str *rest, char type, char *to)
{
	const char *quote = rest->data;
	const char *start = to;

	for (*rest = str_skip(*rest, 1);;) {
		if (!rest->size ||
		    (quote < rest->data && !(quote = memchr(rest->data, '"', rest->size))))
			return NULL;

		struct str plain = str_between(rest->data, quote);
		const char *escape = memchr(plain.data, '\\', plain.size);

		plain = escape ? str_between(plain.data, escape) : plain;
		to = copy_bytes(to, plain.data, plain.size);
		*rest = str_skip(*rest, plain.size + 1);
		if (!escape)
			return type == COLUMN_TEXT || !is_plain_number(str_between(start, to))
				       ? to
				       : NULL;
		if (str_starts(*rest, "\\x")) {
			if (type != COLUMN_FRAMES || !str_starts(*rest, "\\x3b"))
				return NULL;
		} else if (!strchr("\"\\tnr", escape[1])) {
			return NULL;
		} else if (escape[1] != '"') {
			*to++ = '\\';
		}
		*to++ = escape[1];
		*rest = str_skip(*rest, 1);
	}
}

static char *move_value(struct str *rest, char type, char *to)
{
	struct str number;

	if (str_starts(*rest, "\""))
		return move_string(rest, type, to);
	if (str_starts(*rest, "null")) {
		*rest = str_skip(*rest, strlen("null"));
		return to;
	}
	return type == COLUMN_ANY && cut_plain_number(rest, &number)
		       ? copy_bytes(to, number.data, number.size)
		       : NULL;
}

/* Keys are short, and a call of memcmp would take longer than the comparison. */
static inline bool starts_alike(const char *text, struct str part)
{
	size_t at = 0;

	for (; at + 8 <= part.size; at += 8)
		if (load_u64(text + at) != load_u64(part.data + at))
			return false;
	return !first_bytes(load_u64(text + at) ^ load_u64(part.data + at),
			    (unsigned)(part.size - at));
}

/* Python writes a space after each comma and colon. */
static inline bool cut_key(struct str *rest, struct str key)
{
	if (rest->size <= key.size + 1 || rest->data[0] != key.data[0])
		return false;

	size_t size = rest->data[1] == ' ';

	if (!starts_alike(rest->data + size + 1, (struct str){key.data + 1, key.size - 1}))
		return false;
	size += key.size;
	*rest = str_skip(*rest, size + (rest->data[size] == ' '));
	return true;
}

/*
 * Nearly every row has the keys of the one before it and plain values, and jansson takes 40 times
 * as long over those as a split does. All other rows go to jansson.
 */
static bool take_plain_row(struct ndjson_row *row, struct str rest, struct fields *fields)
{
	const struct str *keys = keys_of(&row->keys, row->columns);

	row->line.size = 0;
	if (!is_plain_ascii(rest, 0, 0) && utf8_printable_span(rest) < rest.size)
		return false;

	char *at = buf_reserve(&row->line, rest.size + READER_SLACK);

	fields->count = row->columns->count;
	GROW(fields->items, fields->capacity, fields->count);
	for (size_t i = 0; i < fields->count; i++) {
		char *end = cut_key(&rest, keys[i]) ? move_value(&rest, row->columns->types[i], at)
						    : NULL;

		if (!end)
			return false;
		fields->items[i] = str_between(at, end);
		*end = '\t';
		at = end + 1;
	}
	buf_commit(&row->line, memset(at - 1, 0, READER_SLACK));
	return str_eq(rest, STR("}"));
}

/* jansson drops the zeros that end a number, which the rows after this one would keep. */
static void take_with_new_keys(struct ndjson_row *row, json_t *object, struct str text,
			       struct fields *fields)
{
	const struct columns *before = row->columns;

	take_object(row, object);
	if (row->columns != before && !take_plain_row(row, text, fields))
		take_object(row, object);
}

bool ndjson_parse_row(struct ndjson_row *row, struct str text, struct fields *fields,
		      struct error *error)
{
	json_error_t problem;

	if (row->columns && take_plain_row(row, text, fields))
		return true;
	enter_row();

	json_t *object = load(row, text, &problem);

	if (json_is_object(object))
		take_with_new_keys(row, object, text, fields);
	else if (!object && json_error_code(&problem) == json_error_premature_end_of_input)
		fail(error, "the JSON row is cut off, or spread over several lines; "
			    "write one whole object to a line, as jq -c does");
	else
		fail(error, "not a JSON object: %s", object ? "it is an array" : problem.text);
	leave_row();
	memset(buf_reserve(&row->line, READER_SLACK), 0, READER_SLACK);
	fields_split(fields, buf_str(&row->line));
	return !error->message;
}

void ndjson_row_free(struct ndjson_row *row)
{
	buf_free(&row->line);
	buf_free(&row->header);
	buf_free(&row->types);
	buf_free(&row->retry);
	buf_free(&row->keys.text);
	free(row->keys.each.items);
}
