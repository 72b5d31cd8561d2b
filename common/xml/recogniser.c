/*
 * The byte forms that bypass expat, with white space allowed between them and before "/>":
 *
 *	<tag ref="N"/>
 *	<tag/>
 *	<tag id="N" fmt="plain">plain</tag>	where fmt is optional
 *	<tag id="N" fmt="plain">		where both are optional, if a start tag follows
 *	</tag>					for an element opened by the form above
 *
 * Plain text is printable UTF-8 without markup characters. The zeros after the reader's bytes match
 * no form, so nothing here checks for the end.
 */
#include "xml/scanner_state.h"

#include "base/number.h"
#include "base/utf8.h"

enum { REF_BATCH = 64 };

static const char *no_attributes[] = {NULL};

/* For a literal of fewer than 8 bytes. */
#define IS_AT(at, literal) \
	(first_bytes(load_u64(at), sizeof(literal) - 1) == load_u64(literal "\0\0\0\0\0\0\0"))

static ALWAYS_INLINE const char *skip_space(const char *at)
{
	while (*at <= ' ' && is_space(*at))
		at++;
	return at;
}

static bool is_name_start(char c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static ALWAYS_INLINE bool has_name(const char *at, const struct xml_tag *tag)
{
	if (((load_u64(at) & tag->masks[0]) ^ tag->words[0]) |
	    ((load_u64(at + 8) & tag->masks[1]) ^ tag->words[1]))
		return false;
	return LIKELY(tag->name.size <= 16) ||
	       strncmp(at + 16, tag->name.data + 16, tag->name.size - 16) == 0;
}

static NOINLINE struct xml_tag *read_name(struct xml_scanner *scanner, const char *start)
{
	const char *at = start;

	if (!is_name_start(*at))
		return NULL;
	while (is_name_start(*at) || is_digit(*at) || *at == '-')
		at++;
	return *at == ' ' || *at == '>' || *at == '/'
		       ? xml_tag_keep(scanner, str_between(start, at))
		       : NULL;
}

/* Up to 15 digits and a quote. Returns what follows, or NULL. */
static ALWAYS_INLINE const char *read_number(const char *at, uint64_t *value)
{
	static const uint32_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
	uint64_t word = load_u64(at);
	unsigned count = word_digit_count(word);

	if (!count)
		return NULL;
	*value = word_digit_value(word, count);
	at += count;
	if (UNLIKELY(*at != '"')) {
		word = load_u64(at);
		count = word_digit_count(word);
		if (!count || count == 8 || at[count] != '"')
			return NULL;
		*value = *value * powers[count] + word_digit_value(word, count);
		at += count;
	}
	return at + 1;
}

static ALWAYS_INLINE const char *read_empty_end(const char *at)
{
	if (LIKELY(IS_AT(at, "/>")))
		return at + 2;
	return IS_AT(at, " />") ? at + 3 : NULL;
}

/* The end of plain text. `also` is not plain either: a quote in an attribute, '>' in content. */
static ALWAYS_INLINE const char *plain_end(const char *at, char also)
{
	for (;;) {
		uint64_t word = load_u64(at);
		uint64_t marks = mark_unprintable(word) | mark_equal(word, '<') |
				 mark_equal(word, '&') | mark_equal(word, also);
		uint32_t code;

		if (!marks) {
			at += 8;
			continue;
		}
		at += first_mark(marks);

		size_t size = *at & 0x80 ? utf8_decode((struct str){at, 4}, &code) : 0;

		if (!size)
			return at;
		at += size;
	}
}

static ALWAYS_INLINE const char *read_end_tag(const char *at, const struct xml_tag *tag)
{
	if (!IS_AT(at, "</") || !has_name(at + 2, tag) || at[2 + tag->name.size] != '>')
		return NULL;
	return at + 3 + tag->name.size;
}

/* The functions below return what follows the form that they took, or NULL if there is none. */

static ALWAYS_INLINE const char *take_start(struct xml_scanner *scanner, const char *at,
					    struct xml_tag *tag, bool *go_on)
{
	struct xml_element element = {tag, XML_NO_ID, {"", 0}, no_attributes};
	const struct xml_handlers *handlers = scanner->handlers;
	const char *after;

	if (IS_AT(at, " id=\"")) {
		at = read_number(at + 5, &element.id);
		if (at && IS_AT(at, " fmt=\"")) {
			element.fmt = str_between(at + 6, plain_end(at + 6, '"'));
			at = element.fmt.data + element.fmt.size;
			at = *at == '"' ? at + 1 : NULL;
		}
		if (!at)
			return NULL;
	}
	if (*at != '>') {
		after = read_empty_end(at);
		if (after) {
			scanner->expected = &tag->next_sibling;
			*go_on = handlers->open(scanner->context, &element, scanner->error) &&
				 handlers->close(scanner->context, tag, STR(""), scanner->error);
		}
		return after;
	}
	after = skip_space(++at);
	if (after[0] == '<' && is_name_start(after[1])) {
		scanner->open[scanner->depth++] = tag;
		scanner->expected = &tag->first_child;
		*go_on = handlers->open(scanner->context, &element, scanner->error);
		return after;
	}

	struct str text = str_between(at, plain_end(at, '>'));

	after = element.id == XML_NO_ID ? NULL : read_end_tag(text.data + text.size, tag);
	if (after) {
		scanner->expected = &tag->next_sibling;
		*go_on = handlers->leaf(scanner->context, &element, text, scanner->error);
	}
	return after;
}

static ALWAYS_INLINE const char *take_end(struct xml_scanner *scanner, const char *at, bool *go_on)
{
	struct xml_tag *tag = scanner->open[scanner->depth - 1];

	at = scanner->depth > scanner->expat_depth ? read_end_tag(at, tag) : NULL;
	if (at) {
		scanner->depth--;
		scanner->expected = &tag->next_sibling;
		*go_on = scanner->handlers->close(scanner->context, tag, STR(""), scanner->error);
	}
	return at;
}

/* `at` follows the name of the first. */
static ALWAYS_INLINE const char *take_refs(struct xml_scanner *scanner, const char *at,
					   struct xml_tag *tag, bool *go_on)
{
	struct xml_ref refs[REF_BATCH];
	const char *taken = NULL;
	size_t count = 0;

	while ((at = read_number(at + 6, &refs[count].id)) && (at = read_empty_end(at))) {
		taken = at;
		refs[count++].tag = tag;
		scanner->expected = &tag->next_sibling;
		tag = tag->next_sibling;
		if (UNLIKELY(*at != '<') && *(at = skip_space(at)) != '<')
			break;
		if (!tag || !has_name(at + 1, tag) || count == REF_BATCH)
			break;
		at += 1 + tag->name.size;
		if (!IS_AT(at, " ref=\""))
			break;
	}
	if (count)
		*go_on = scanner->handlers->refs(scanner->context, refs, count, scanner->error);
	return taken;
}

bool xml_recognise(struct xml_scanner *scanner)
{
	const char *start = scanner->reader->at;
	const char *at = start;
	bool go_on = true;

	while (go_on && *at == '<' && scanner->depth < XML_DEEPEST) {
		struct xml_tag *tag = *scanner->expected;
		const char *next;

		if (at[1] == '/') {
			next = take_end(scanner, at, &go_on);
		} else {
			if (!tag || !has_name(at + 1, tag) ||
			    (at[1 + tag->name.size] != ' ' && at[1 + tag->name.size] != '>' &&
			     at[1 + tag->name.size] != '/')) {
				tag = *scanner->expected = read_name(scanner, at + 1);
				if (!tag)
					break;
			}
			next = at + 1 + tag->name.size;
			next = IS_AT(next, " ref=\"") ? take_refs(scanner, next, tag, &go_on)
						      : take_start(scanner, next, tag, &go_on);
		}
		if (!next)
			break;
		at = skip_space(next);
	}
	scanner->childless &= at == start;
	scanner->reader->at += at - start;
	return go_on;
}
