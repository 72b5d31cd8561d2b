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

enum { XML_DEEPEST = 256, XML_MOST_TAGS = 65536 };

struct xml_scanner {
	struct reader *reader;
	const struct xml_handlers *handlers;
	void *context;
	struct error *error;

	struct intern tag_names;
	LIST(struct xml_tag *) tags;
	struct arena tag_storage;

	struct xml_tag *open[XML_DEEPEST];
	size_t depth;
	size_t expat_depth; /* how many of those expat knows of */
	struct xml_tag **expected;
	struct xml_tag *no_expectation;
	bool childless; /* the innermost open element has no child so far */
	struct buf text;

	struct XML_ParserStruct *parser;
	const char *wide; /* the name of the encoding, if it is UTF-16 */
	bool foreign;	  /* the encoding is not UTF-8 */
	bool expat_only;
	bool in_document;
	bool in_cdata;
	bool paused;
	bool suspended;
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
struct xml_tag *xml_tag_keep(struct xml_scanner *scanner, struct str name);

/* Takes what it can from the reader's bytes, which start at a tag. False if a handler stopped it.
 */
bool xml_recognise(struct xml_scanner *scanner);

#endif
