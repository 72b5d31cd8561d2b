/*
 * What the two halves of the scanner share. Expat never sees what the recogniser takes, which is
 * harmless because that is well formed in itself. Start tags that the recogniser still has open
 * when it meets something unknown are shown to expat first, so expat always judges the rest in its
 * true context.
 */
#ifndef XT_XML_SCANNER_STATE_H
#define XT_XML_SCANNER_STATE_H

#include "base/buf.h"
#include "base/intern.h"
#include "xml/scanner.h"

enum { XML_DEEPEST = 256 };

/* What the recogniser knows of a tag: its name as two words, and what came next last time. */
struct tag_form {
	uint64_t words[2];
	uint64_t masks[2];
	struct str name;
	uint32_t number;
	bool plain; /* its `fmt` means nothing if it has text */
	struct tag_form *first_child;
	struct tag_form *next_sibling;
};

struct xml_scanner {
	struct reader *reader;
	struct ahead *ahead;
	struct buf *events; /* the block being filled */
	struct error *error;

	struct intern tag_names;
	struct xml_tag *tags;
	struct tag_form *forms;

	struct tag_form *open[XML_DEEPEST];
	size_t depth;
	size_t expat_depth; /* how many of those expat knows of */
	struct tag_form **expected;
	struct tag_form *no_expectation;
	bool childless; /* the innermost open element has no child so far */
	struct buf text;
	struct buf attributes;

	struct XML_ParserStruct *parser;
	const char *wide; /* the name of the encoding, if it is UTF-16 */
	bool foreign;	  /* the encoding is not UTF-8 */
	bool expat_only;
	bool in_document;
	bool in_cdata;

	bool root_closed;
	bool declared;
	size_t documents;
	size_t muted;	/* start tags to come that the handlers have had already */
	size_t ignored; /* depth inside an element with a ref */
	/* Counted as expat counts. The bytes between these two are still at the reader's `at`. */
	uint64_t reported;
	uint64_t fed;
	uint64_t skew; /* added to such a count, gives the offset in the input */
	struct buf replay;
};

/* NULL if there are too many. */
struct tag_form *xml_tag_keep(struct xml_scanner *scanner, struct str name);

/* Room at the end of the block for events that hold `bytes` of text in all. */
static inline uint64_t *xml_event_room(struct xml_scanner *scanner, size_t bytes)
{
	return (void *)buf_reserve(scanner->events, bytes + 8 * sizeof(uint64_t));
}

static inline void xml_events_added(struct xml_scanner *scanner, const uint64_t *end)
{
	buf_commit(scanner->events, (const char *)end);
}

/* Takes what it can from the reader's bytes, which start at a tag. */
void xml_recognise(struct xml_scanner *scanner);

#endif
