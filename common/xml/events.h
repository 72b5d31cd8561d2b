/*
 * XML as the scanner hands it over: blocks of 64-bit words, so that scanning and its use can run
 * side by side. An event starts with one word: its kind, its tag's number, and an operand.
 */
#ifndef XT_XML_EVENTS_H
#define XT_XML_EVENTS_H

#include <stdint.h>

#include "base/buf.h"

enum event_kind {
	/* An element with a `ref`, which is the operand. Whatever else it has is ignored. */
	EVENT_REF,
	/* The operand is the id + 1, or 0. */
	EVENT_OPEN,
	/* The same, then a word with the sizes of `fmt` and of other attributes, then their bytes.
	 */
	EVENT_OPEN_WITH_ATTRIBUTES,
	/* The operand is the size of the text that follows, which is 0 if the element has children.
	 */
	EVENT_CLOSE,
	/* A whole element of ROLE_OTHER that holds a number. Like EVENT_OPEN, then the number. */
	EVENT_NUMBER,
	EVENT_DOCUMENT,
	/* The end of the block. EVENT_SLACK words after it may be read. */
	EVENT_END,
};

enum { TAG_BITS = 12, TAG_LIMIT = 1 << TAG_BITS, EVENT_SLACK = 64 };

#define ID_LIMIT (UINT64_C(1) << 36)
#define NO_ID UINT64_MAX

static inline uint64_t event_word(enum event_kind kind, uint32_t tag, uint64_t operand)
{
	return (operand << TAG_BITS | tag) << 4 | kind;
}

static inline enum event_kind event_kind(uint64_t word)
{
	return (enum event_kind)(word & 15);
}

static inline uint32_t event_tag(uint64_t word)
{
	return word >> 4 & (TAG_LIMIT - 1);
}

static inline uint64_t event_operand(uint64_t word)
{
	return word >> (4 + TAG_BITS);
}

static inline size_t words_for(size_t bytes)
{
	return (bytes + 7) / 8;
}

static inline const uint64_t *event_end(const uint64_t *at)
{
	if (event_kind(*at) == EVENT_OPEN_WITH_ATTRIBUTES)
		return at + 2 + words_for((uint32_t)at[1] + (at[1] >> 32));
	if (event_kind(*at) == EVENT_CLOSE)
		return at + 1 + words_for(event_operand(*at));
	return at + 1 + (event_kind(*at) == EVENT_NUMBER);
}

/* The three that follow add an event at `to`, which has room for it, and return its end. */

/* For `fmt` and other attributes that lie at `to + 2` already. */
static inline uint64_t *put_open_in_place(uint64_t *to, uint32_t tag, uint64_t id, size_t fmt_size,
					  size_t attributes_size)
{
	to[0] = event_word(EVENT_OPEN_WITH_ATTRIBUTES, tag, id + 1);
	to[1] = (uint64_t)attributes_size << 32 | fmt_size;
	return to + 2 + words_for(fmt_size + attributes_size);
}

static inline uint64_t *put_open(uint64_t *to, uint32_t tag, uint64_t id, struct str fmt,
				 struct str attributes)
{
	if (!fmt.size && !attributes.size) {
		*to = event_word(EVENT_OPEN, tag, id + 1);
		return to + 1;
	}
	copy_bytes(copy_bytes((char *)(to + 2), fmt.data, fmt.size), attributes.data,
		   attributes.size);
	return put_open_in_place(to, tag, id, fmt.size, attributes.size);
}

static inline uint64_t *put_close(uint64_t *to, uint32_t tag, struct str text)
{
	*to = event_word(EVENT_CLOSE, tag, text.size);
	copy_bytes((char *)(to + 1), text.data, text.size);
	return to + 1 + words_for(text.size);
}

/* Each distinct element name is one of these. */
struct xml_tag {
	struct str name; /* terminated */
	uint32_t number;
	int role; /* an enum xml_role */
};

struct xml_element {
	const struct xml_tag *tag;
	uint64_t id;
	struct str fmt;
	struct str attributes; /* all but id and fmt: names and values in turn, each terminated */
};

/* Reads either kind of opening event, and returns its end. */
static inline const uint64_t *take_open(const uint64_t *at, const struct xml_tag *tags,
					struct xml_element *element)
{
	*element = (struct xml_element){&tags[event_tag(*at)], event_operand(*at) - 1, STR(""),
					STR("")};
	if (event_kind(*at) != EVENT_OPEN_WITH_ATTRIBUTES)
		return at + 1;
	element->fmt = (struct str){(const char *)(at + 2), (uint32_t)at[1]};
	element->attributes = (struct str){element->fmt.data + element->fmt.size, at[1] >> 32};
	return event_end(at);
}

static inline const uint64_t *take_close(const uint64_t *at, struct str *text)
{
	*text = (struct str){(const char *)(at + 1), event_operand(*at)};
	return at + 1 + words_for(text->size);
}

/* Removes the first attribute from the list. False if there is none. */
static inline bool take_attribute(struct str *attributes, struct str *name, struct str *value)
{
	if (!attributes->size)
		return false;
	*name = str_cut(attributes, '\0');
	*value = str_cut(attributes, '\0');
	return true;
}

/* Empty if the element lacks it. */
static inline struct str xml_attribute(const struct xml_element *element, const char *wanted)
{
	struct str name;
	struct str value;

	for (struct str rest = element->attributes; take_attribute(&rest, &name, &value);)
		if (str_is(name, wanted))
			return value;
	return STR("");
}

#endif
