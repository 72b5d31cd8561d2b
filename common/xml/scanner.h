/*
 * XML as events, one document after another. Expat is the parser. In front of it a recogniser
 * takes the few fixed byte forms that make up most of an export, and gives the same events;
 * XT_XML=expat turns that off. Stray control bytes and broken UTF-8 arrive as DEL.
 */
#ifndef XT_XML_SCANNER_H
#define XT_XML_SCANNER_H

#include "base/reader.h"
#include "xml/events.h"

/* The reader stays the caller's, who must leave it alone until the scanner is freed. */
struct xml_scanner *xml_scanner_new(struct reader *reader);
void xml_scanner_free(struct xml_scanner *scanner);

/* By number. The array never moves. */
const struct xml_tag *xml_tags(const struct xml_scanner *scanner);

/* The next block of events. NULL at the end of the input, or on an error. */
const uint64_t *xml_next_events(struct xml_scanner *scanner, struct error *error);

#endif
