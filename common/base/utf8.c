#include "base/utf8.h"

size_t utf8_decode(struct str text, uint32_t *code)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};

	if (!text.size)
		return 0;

	uint8_t lead = (uint8_t)text.data[0];
	size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;

	*code = lead;
	if (lead < 0x80)
		return 1;
	if (lead < 0xc2 || lead > 0xf4 || size > text.size)
		return 0;
	*code &= 0x7fU >> size;
	for (size_t i = 1; i < size; i++) {
		if ((text.data[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (uint32_t)(text.data[i] & 0x3f);
	}
	if (*code < smallest[size] || *code > 0x10ffff || *code >> 11 == 0xd800 >> 11 ||
	    (*code | 1) == 0xffff)
		return 0;
	return size;
}

/* Embeddings, overrides and isolates, which reorder the text that follows them. */
static bool sets_direction(uint32_t code)
{
	return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

size_t utf8_printable_span(struct str text)
{
	size_t at = 0;

	for (;;) {
		uint32_t code = 0;

		while (at + 8 <= text.size && !mark_unprintable(load_u64(text.data + at)))
			at += 8;
		while (at < text.size && (uint8_t)(text.data[at] - 0x20) < 0x5f)
			at++;

		size_t size = utf8_decode(str_skip(text, at), &code);

		if (!size || code < 0xa0 || sets_direction(code))
			return at;
		at += size;
	}
}

void utf8_add_printable(struct buf *to, struct str text)
{
	bool replaced = false;

	while (text.size) {
		size_t span = utf8_printable_span(text);

		if (span)
			buf_add_bytes(to, text.data, span);
		else if (!replaced)
			buf_add(to, STR(UTF8_REPLACEMENT));
		replaced = !span;
		text = str_skip(text, span ? span : 1);
	}
}
