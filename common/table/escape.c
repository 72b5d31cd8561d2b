#include "table/escape.h"

#include "base/intern.h"
#include "base/utf8.h"

static const char plain[] = "\t\n\r\\";
static const char letters[] = "tnr\\";

static size_t span_without_escapes(struct str raw)
{
	size_t at = 0;

	for (; at + 8 <= raw.size; at += 8) {
		uint64_t word = load_u64(raw.data + at);

		if (mark_unprintable(word) | mark_equal(word, '\\'))
			break;
	}
	while (at < raw.size && raw.data[at] != '\\' && raw.data[at] != '\t' &&
	       raw.data[at] != '\n' && raw.data[at] != '\r')
		at++;
	return at;
}

bool escape_is_plain(struct str raw)
{
	return is_plain_ascii(raw, '\\', '\\') ||
	       (utf8_printable_span(raw) == raw.size && !memchr(raw.data, '\\', raw.size));
}

void escape_add(struct buf *to, struct str raw)
{
	if (LIKELY(is_plain_ascii(raw, '\\', '\\'))) {
		buf_add(to, raw);
		return;
	}
	while (raw.size) {
		size_t span = span_without_escapes(raw);

		utf8_add_printable(to, (struct str){raw.data, span});
		if (span < raw.size) {
			buf_add_char(to, '\\');
			buf_add_char(to, letters[strchr(plain, raw.data[span]) - plain]);
		}
		raw = str_skip(raw, span + 1);
	}
}

struct str escape_keep(struct str raw)
{
	static struct buf scratch;

	scratch.size = 0;
	escape_add(&scratch, raw);
	return str_keep(buf_str(&scratch));
}

void unescape_add(struct buf *to, struct str text)
{
	while (text.size) {
		size_t size = text.size;
		struct str before = str_cut(&text, '\\');

		buf_add(to, before);
		if (before.size == size)
			return;

		const char *letter =
			text.size && text.data[0] ? strchr(letters, text.data[0]) : NULL;

		if (letter) {
			buf_add_char(to, plain[letter - letters]);
			text = str_skip(text, 1);
		} else if (str_starts(text, "x3b")) {
			buf_add_char(to, ';');
			text = str_skip(text, 3);
		} else {
			buf_add_char(to, '\\');
		}
	}
}
