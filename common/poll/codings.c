#include "poll/codings.h"

#include <jansson.h>

#include "base/number.h"

#define FIRST_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

void base64_add(struct buf *to, struct str bytes, const char *last_digits)
{
	for (size_t bit = 0; bit < bytes.size * 8; bit += 6) {
		const uint8_t *at = (const uint8_t *)bytes.data + bit / 8;
		unsigned pair = (unsigned)at[0] << 8 | (bit / 8 + 1 < bytes.size ? at[1] : 0U);
		unsigned digit = pair >> (10 - bit % 8) & 63;

		buf_add_bytes(to, digit < 62 ? &FIRST_DIGITS[digit] : &last_digits[digit - 62], 1);
	}
}

void base64_add_decoded(struct buf *to, struct str text)
{
	const struct str digits = STR(FIRST_DIGITS BASE64_USUAL);
	const char *digit;
	unsigned bits = 0;

	for (size_t i = 0;
	     i < text.size && (digit = memchr(digits.data, text.data[i], digits.size)); i++) {
		bits = (bits & 63) << 6 | (unsigned)(digit - digits.data);
		if (i % 4)
			buf_add_char(to, (char)(bits >> (6 - i % 4 * 2)));
	}
}

/* Each of these adds what the escape at the start of `text` means, and returns its size, or 0. */
typedef size_t decoder(struct buf *to, struct str text);

static size_t decode_percent(struct buf *to, struct str text)
{
	if (text.size < 3 || text.data[0] != '%' || hex_digit(text.data[1]) < 0 ||
	    hex_digit(text.data[2]) < 0)
		return 0;
	buf_add_char(to, (char)(hex_digit(text.data[1]) * 16 + hex_digit(text.data[2])));
	return 3;
}

static size_t decode_backslash(struct buf *to, struct str text)
{
	/* \", \u00e9, and a pair of surrogates. */
	static const int sizes[] = {2, 6, 12};

	for (size_t i = 0; i < COUNT_OF(sizes) && (size_t)sizes[i] <= text.size; i++) {
		char *quoted = format_new("\"%.*s\"", sizes[i], text.data);
		json_t *string = json_loads(quoted, JSON_DECODE_ANY, NULL);

		free(quoted);
		if (string) {
			buf_add(to, str_of(json_string_value(string)));
			json_decref(string);
			return (size_t)sizes[i];
		}
	}
	return 0;
}

static size_t decode_entity(struct buf *to, struct str text)
{
	static const struct {
		const char *entity;
		char meaning;
	} entities[] = {{"&amp;", '&'},	  {"&lt;", '<'},   {"&gt;", '>'},   {"&quot;", '"'},
			{"&apos;", '\''}, {"&#34;", '"'},  {"&#39;", '\''}, {"&#x27;", '\''},
			{"&#43;", '+'},	  {"&#x2F;", '/'}, {"&#x3D;", '='}};

	for (size_t i = 0; i < COUNT_OF(entities); i++)
		if (str_starts(text, entities[i].entity)) {
			buf_add_char(to, entities[i].meaning);
			return strlen(entities[i].entity);
		}
	return 0;
}

static size_t decode_any(struct buf *to, struct str text)
{
	return text.data[0] == '\\'  ? decode_backslash(to, text)
	       : text.data[0] == '&' ? decode_entity(to, text)
				     : decode_percent(to, text);
}

static void add_decoded(struct buf *to, struct str text, decoder *decode)
{
	while (text.size) {
		size_t size = decode(to, text);

		if (!size)
			buf_add_char(to, text.data[0]);
		text = str_skip(text, size ? size : 1);
	}
}

void percent_add_decoded(struct buf *to, struct str text)
{
	add_decoded(to, text, decode_percent);
}

void escapes_add_decoded(struct buf *to, struct str text)
{
	add_decoded(to, text, decode_any);
}
