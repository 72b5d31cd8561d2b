#include "xml/repair.h"

#include "base/number.h"
#include "base/utf8.h"

static bool is_forbidden(uint64_t code)
{
	return code < 0x20 && !is_space((char)code);
}

/* The length of a reference such as "&#x1;" at the start of `text`, or 0. */
static size_t forbidden_reference(struct str text)
{
	enum { LONGEST = sizeof("&#x0000001f;") - 1 };
	struct str rest = {text.data, text.size < LONGEST ? text.size : LONGEST};
	const char *end = str_starts(rest, "&#") ? str_find(rest, STR(";")) : NULL;
	uint64_t code = 0;

	if (!end)
		return 0;

	struct str digits = str_between(text.data + 2, end);
	bool parsed = str_starts(digits, "x") ? parse_hex(str_skip(digits, 1), &code)
					      : parse_u64(digits, &code);

	return parsed && is_forbidden(code) ? digits.size + 3 : 0;
}

/* Whether the '%' at `at` ends the name of the VM Tracker's attribute, and is not in any text. */
static bool ends_bad_name(struct str text, size_t at)
{
	struct str before = {text.data, at};
	const char *tag = str_starts(str_skip(text, at), "%=") && str_ends(before, "resident-")
				  ? str_find_last(before, STR("<row "))
				  : NULL;
	char quote = 0;

	for (const char *c = tag; c && c < text.data + at; c++)
		if (*c == quote)
			quote = 0;
		else if (!quote && (*c == '"' || *c == '\''))
			quote = *c;
		else if (!quote && *c == '>')
			return false;
	return tag && !quote;
}

struct str xml_original_name(struct str name)
{
	return str_eq(name, STR("resident-_")) ? STR("resident-%") : name;
}

void xml_repair(char *text, size_t size, bool utf8)
{
	for (size_t at = 0; at < size;) {
		if (at + 8 <= size) {
			uint64_t word = load_u64(text + at);
			uint64_t marks = mark_unprintable(word) | mark_equal(word, '&') |
					 mark_equal(word, '%');

			at += marks ? first_mark(marks) : 8;
			if (!marks)
				continue;
		}

		struct str rest = {text + at, size - at};
		uint32_t code = (uint8_t)text[at];
		size_t good = utf8 && code >= 0x80 ? utf8_decode(rest, &code) : !is_forbidden(code);
		size_t bad = code == '&' && good ? forbidden_reference(rest) : !good;

		if (code == '%' && ends_bad_name((struct str){text, size}, at))
			text[at] = '_';
		if (bad)
			memset(text + at, 0x7f, bad);
		at += bad ? bad : good;
	}
}
