/*
 * XML as events, one document after another. Expat is the parser. In front of it a recogniser
 * takes the few fixed byte forms that make up most of an export, and calls the same handlers;
 * XT_XML=expat turns that off. Stray control bytes and broken UTF-8 arrive as DEL.
 */
#ifndef XT_XML_SCANNER_H
#define XT_XML_SCANNER_H

#include "base/reader.h"

/* Each distinct element name is one of these. */
struct xml_tag {
	struct str name; /* terminated */
	uint32_t number;
	int role; /* what the `classify` handler made of the name */

	/* For the recogniser: the name as two words, and the tags that came next last time. */
	uint64_t words[2];
	uint64_t masks[2];
	struct xml_tag *first_child;
	struct xml_tag *next_sibling;
};

#define XML_NO_ID UINT64_MAX

struct xml_element {
	const struct xml_tag *tag;
	uint64_t id;
	struct str fmt;
	const char *
		*attributes; /* names and values in turn, then NULL; id and fmt may be missing */
};

/* An element with a `ref` attribute. Whatever else it has is ignored. */
struct xml_ref {
	const struct xml_tag *tag;
	uint64_t id;
};

/* A handler that returns false stops xml_scan: with an error set, or to pause. */
struct xml_handlers {
	int (*classify)(struct str name);
	void (*document)(void *context);
	bool (*open)(void *context, const struct xml_element *element, struct error *error);
	/* `text` is empty if the element has children. Only this handler may pause. */
	bool (*close)(void *context, const struct xml_tag *tag, struct str text,
		      struct error *error);
	/* Siblings in a row. */
	bool (*refs)(void *context, const struct xml_ref *refs, size_t count, struct error *error);
	/* The same as `open` and then `close`, for an element that has an id and only text. */
	bool (*leaf)(void *context, const struct xml_element *element, struct str text,
		     struct error *error);
};

/* The reader stays the caller's. */
struct xml_scanner *xml_scanner_new(struct reader *reader, const struct xml_handlers *handlers,
				    void *context);
void xml_scanner_free(struct xml_scanner *scanner);

/* True if a handler paused it. False at the end of the input, or on an error. */
bool xml_scan(struct xml_scanner *scanner, struct error *error);

/* Empty if the element lacks it. */
struct str xml_attribute(const struct xml_element *element, const char *name);

#endif
