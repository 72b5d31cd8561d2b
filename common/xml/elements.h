/* Turns the elements inside a row into values, from the innermost out, and resolves refs. */
#ifndef XT_XML_ELEMENTS_H
#define XT_XML_ELEMENTS_H

#include "xml/backtrace.h"

struct open_element {
	const struct xml_tag *tag;
	uint64_t id;
	size_t first_child;
	size_t fmt_start; /* in `fmts` */
	union {
		struct frame_tag frame;
		xml_value binary;
		uint32_t line;
	};
};

struct elements {
	const struct xml_tag *tags;
	struct values values;
	struct backtraces *backtraces;
	LIST(struct open_element) open;
	/* The finished children of each open element in turn. With none open, the row's cells. */
	xml_value *children;

	size_t count;
	size_t capacity;
	struct buf fmts;
	struct buf scratch;
	struct addresses addresses;
};

void elements_init(struct elements *elements, const struct xml_tag *tags);
void elements_free(struct elements *elements);

/*
 * Takes the events of a row from `at` on. Returns where it stopped, which is at the end of the row
 * or of the block; or NULL on an error.
 */
const uint64_t *elements_take(struct elements *elements, const uint64_t *at, struct error *error);

static inline const struct xml_tag *elements_tag(const struct elements *elements, size_t child)
{
	return &elements->tags[value_tag(elements->children[child])];
}

#endif
