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
	struct values values;
	struct backtraces *backtraces;
	LIST(struct open_element) open;
	/* The finished children of each open element in turn. With none open, the row's cells. */
	xml_value *children;
	const struct xml_tag **child_tags;
	size_t count;
	size_t capacity;
	struct buf fmts;
	struct buf scratch;
	struct addresses addresses;
};

void elements_init(struct elements *elements);
void elements_free(struct elements *elements);

bool elements_open(struct elements *elements, const struct xml_element *element,
		   struct error *error);
bool elements_close(struct elements *elements, const struct xml_tag *tag, struct str text,
		    struct error *error);
bool elements_leaf(struct elements *elements, const struct xml_element *element, struct str text,
		   struct error *error);
bool elements_refs(struct elements *elements, const struct xml_ref *refs, size_t count,
		   struct error *error);

#endif
