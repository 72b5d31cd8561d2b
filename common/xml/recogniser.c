/*
 * The byte forms that bypass expat, with white space allowed between them and before "/>":
 *
 *	<tag ref="N"/>
 *	<tag/>
 *	<tag id="N" fmt="plain">plain</tag>	where fmt, or both, may be missing
 *	<tag id="N" fmt="plain">		likewise, if a start tag follows
 *	<tag id="N" name="value" ...>		likewise, or ending in "/>"; id may be missing
 *	</tag>					for an element opened by the forms above
 *
 * Plain text is printable UTF-8 without markup characters; a value may also have XML's five named
 * entities. The zeros after the reader's bytes match no form, so nothing here checks for the end.
 */
#include "xml/scanner_state.h"

#include "base/number.h"
#include "base/utf8.h"

enum { MOST_EVENT_WORDS = 16 * 1024 };

/* For a literal of fewer than 8 bytes. */
#define IS_AT(at, literal) \
	(first_bytes(load_u64(at), sizeof(literal) - 1) == load_u64(literal "\0\0\0\0\0\0\0"))

static ALWAYS_INLINE const char *skip_space(const char *at)
{
	while (*at <= ' ' && is_space(*at))
		at++;
	return at;
}

static bool is_name_part(char c)
{
	return is_alphanumeric(c) || c == '-';
}

static ALWAYS_INLINE bool has_name(const char *at, const struct tag_form *tag)
{
	if (((load_u64(at) & tag->masks[0]) ^ tag->words[0]) |
	    ((load_u64(at + 8) & tag->masks[1]) ^ tag->words[1]))
		return false;
	return LIKELY(tag->name.size <= 16) ||
	       strncmp(at + 16, tag->name.data + 16, tag->name.size - 16) == 0;
}

static NOINLINE struct tag_form *read_name(struct xml_scanner *scanner, const char *start)
{
	const char *at = start;

	if (!is_letter(*at))
		return NULL;
	while (is_name_part(*at))
		at++;
	return *at == ' ' || *at == '>' || *at == '/'
		       ? xml_tag_keep(scanner, str_between(start, at))
		       : NULL;
}

/* Up to 16 digits. Returns what follows, or NULL if there are none. */
static ALWAYS_INLINE const char *read_digits(const char *at, uint64_t *value)
{
	static const uint32_t powers[] = {1,	  10,	   100,	     1000,     10000,
					  100000, 1000000, 10000000, 100000000};
	uint64_t word = load_u64(at);
	unsigned count = word_digit_count(word);

	if (!count)
		return NULL;
	*value = word_digit_value(word, count);
	if (count < 8)
		return at + count;
	word = load_u64(at + 8);
	count = word_digit_count(word);
	if (count)
		*value = *value * powers[count] + word_digit_value(word, count);
	return at + 8 + count;
}

static ALWAYS_INLINE const char *read_id(const char *at, uint64_t *id)
{
	at = read_digits(at, id);
	return at && *at == '"' && *id < ID_LIMIT ? at + 1 : NULL;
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

static ALWAYS_INLINE const char *read_end_tag(const char *at, const struct tag_form *tag)
{
	if (!IS_AT(at, "</") || !has_name(at + 2, tag) || at[2 + tag->name.size] != '>')
		return NULL;
	return at + 3 + tag->name.size;
}

/* Copies an attribute's value to `*to`, and moves that. Returns what follows its quote, or NULL. */
static ALWAYS_INLINE const char *read_value(const char *at, char **to)
{
	for (;;) {
		const char *end = plain_end(at, '"');

		*to = copy_bytes(*to, at, (size_t)(end - at));
		if (*end != '&')
			return *end == '"' ? end + 1 : NULL;

		char meant = IS_AT(end, "&lt;")	    ? '<'
			     : IS_AT(end, "&gt;")   ? '>'
			     : IS_AT(end, "&amp;")  ? '&'
			     : IS_AT(end, "&quot;") ? '"'
			     : IS_AT(end, "&apos;") ? '\''
						    : 0;

		if (!meant)
			return NULL;
		*(*to)++ = meant;
		at = strchr(end, ';') + 1;
	}
}

/* Copies attributes as events hold them. Those that may be repeated are left to expat. */
static const char *read_attributes(const char *at, char **to)
{
	enum { MOST = 32 };
	uint64_t hashes[MOST];
	char *out = *to;

	for (size_t count = 0; at[0] == ' ' && is_letter(at[1]); count++) {
		uint64_t hash = 0;

		at++;
		if (count == MOST || IS_AT(at, "id=") || IS_AT(at, "ref=") || IS_AT(at, "fmt="))
			return NULL;
		for (; is_name_part(*at); at++) {
			hash = hash * 33 + (uint8_t)*at;
			*out++ = *at;
		}
		for (size_t i = 0; i < count; i++)
			if (hashes[i] == hash)
				return NULL;
		hashes[count] = hash;
		*out++ = '\0';
		if (!IS_AT(at, "=\"") || !(at = read_value(at + 2, &out)))
			return NULL;
		*out++ = '\0';
	}
	*to = out;
	return at;
}

static ALWAYS_INLINE bool is_start_tag(const char *at)
{
	return *at == '<' && is_letter(at[1]);
}

/* Where the recogniser is. The functions below move it past a form, or return false. */
struct position {
	const char *at;
	uint64_t *to;
	struct tag_form **expected;
};

/* The content and the end tag of an element without children. */
static ALWAYS_INLINE bool take_text(struct position *now, const char *at,
				    const struct tag_form *tag, uint64_t id, struct str fmt)
{
	uint64_t number = 0;
	const char *end = tag->plain && *at != '0' ? read_digits(at, &number) : NULL;
	const char *after = end ? read_end_tag(end, tag) : NULL;

	if (after) {
		*now->to++ = event_word(EVENT_NUMBER, tag->number, id + 1);
		*now->to++ = number;
	} else {
		end = plain_end(at, '>');
		after = read_end_tag(end, tag);
		if (!after)
			return false;
		now->to = put_open(now->to, tag->number, id, tag->plain && end > at ? STR("") : fmt,
				   STR(""));
		now->to = put_close(now->to, tag->number, str_between(at, end));
	}
	now->at = after;
	return true;
}

/* `at` follows the name. */
static ALWAYS_INLINE bool take_start(struct xml_scanner *scanner, struct position *now,
				     const char *at, struct tag_form *tag)
{
	uint64_t id = NO_ID;
	struct str fmt = STR("");

	if (IS_AT(at, " id=\"")) {
		at = read_id(at + 5, &id);
		if (at && IS_AT(at, " fmt=\"")) {
			fmt = str_between(at + 6, plain_end(at + 6, '"'));
			at = fmt.data[fmt.size] == '"' ? fmt.data + fmt.size + 1 : NULL;
		}
		if (!at)
			return false;
	}
	if (*at != '>') {
		at = read_empty_end(at);
		if (!at)
			return false;
		now->at = at;
		now->to = put_close(put_open(now->to, tag->number, id, fmt, STR("")), tag->number,
				    STR(""));
	} else if (is_start_tag(skip_space(at + 1))) {
		scanner->open[scanner->depth++] = tag;
		*now = (struct position){at + 1, put_open(now->to, tag->number, id, fmt, STR("")),
					 &tag->first_child};
		return true;
	} else if (!take_text(now, at + 1, tag, id, fmt)) {
		return false;
	}
	now->expected = &tag->next_sibling;
	return true;
}

/* Likewise, for frames and for rows that are attributes. It stays where it is on failing. */
static NOINLINE struct position after_attributes(struct xml_scanner *scanner, struct position now,
						 const char *at, struct tag_form *tag)
{
	char *fmt = (char *)(now.to + 2);
	char *others = fmt;
	uint64_t id = NO_ID;

	if (IS_AT(at, " id=\""))
		at = read_id(at + 5, &id);
	if (at && IS_AT(at, " fmt=\""))
		at = read_value(at + 6, &others);

	char *end = others;

	if (!at || !(at = read_attributes(at, &end)) || end == fmt)
		return now;

	uint64_t *to = put_open_in_place(now.to, tag->number, id, (size_t)(others - fmt),
					 (size_t)(end - others));

	if (*at == '>' && is_start_tag(skip_space(at + 1))) {
		scanner->open[scanner->depth++] = tag;
		return (struct position){at + 1, to, &tag->first_child};
	}
	at = read_empty_end(at);
	return at ? (struct position){at, put_close(to, tag->number, STR("")), &tag->next_sibling}
		  : now;
}

static ALWAYS_INLINE bool take_end(struct xml_scanner *scanner, struct position *now)
{
	struct tag_form *tag = scanner->open[scanner->depth - 1];
	const char *after =
		scanner->depth > scanner->expat_depth ? read_end_tag(now->at, tag) : NULL;

	if (!after)
		return false;
	scanner->depth--;
	*now = (struct position){after, put_close(now->to, tag->number, STR("")),
				 &tag->next_sibling};
	return true;
}

static ALWAYS_INLINE bool is_ref_to(const char *at, const struct tag_form *tag)
{
	return tag && *at == '<' && has_name(at + 1, tag) &&
	       IS_AT(at + 1 + tag->name.size, " ref=\"");
}

/* Goes on for as long as each ref has the tag that followed last time. */
static ALWAYS_INLINE bool take_refs(struct position *now, struct tag_form *tag)
{
	const char *start = now->at;

	do {
		uint64_t id;
		const char *at = read_id(now->at + sizeof("< ref=") + tag->name.size, &id);

		if (!at || !(at = read_empty_end(at)))
			break;
		*now->to++ = event_word(EVENT_REF, tag->number, id);
		now->at = at;
		now->expected = &tag->next_sibling;
		tag = tag->next_sibling;
	} while (is_ref_to(now->at, tag));
	return now->at != start;
}

static ALWAYS_INLINE bool take_element(struct xml_scanner *scanner, struct position *now)
{
	struct tag_form *tag = *now->expected;
	const char *name = now->at + 1;

	if (!tag || !has_name(name, tag) ||
	    (name[tag->name.size] != ' ' && name[tag->name.size] != '>' &&
	     name[tag->name.size] != '/'))
		tag = *now->expected = read_name(scanner, name);
	if (!tag)
		return false;
	if (IS_AT(name + tag->name.size, " ref=\""))
		return take_refs(now, tag);
	if (LIKELY(take_start(scanner, now, name + tag->name.size, tag)))
		return true;
	*now = after_attributes(scanner, *now, name + tag->name.size, tag);
	return now->at > name;
}

void xml_recognise(struct xml_scanner *scanner)
{
	struct reader *reader = scanner->reader;
	/* No form makes more than four bytes of events out of one of its own. */
	struct position now = {reader->at, xml_event_room(scanner, 4 * reader_bytes(reader).size),
			       scanner->expected};

	/* Several blocks of events are in memory at once, and names would make them large. */
	const uint64_t *first = now.to;

	while (*now.at == '<' && now.to - first < MOST_EVENT_WORDS &&
	       scanner->depth < XML_DEEPEST &&
	       (now.at[1] == '/' ? take_end(scanner, &now) : take_element(scanner, &now)))
		now.at = skip_space(now.at);
	scanner->childless &= now.at == reader->at;
	scanner->expected = now.expected;
	reader->at += now.at - reader->at;
	xml_events_added(scanner, now.to);
}
