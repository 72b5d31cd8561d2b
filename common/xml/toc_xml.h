/* The output of `xctrace export --toc`, or the <info> that some scripts cut from it. */
#ifndef XT_XML_TOC_XML_H
#define XT_XML_TOC_XML_H

#include "table/toc.h"
#include "xml/events.h"

/* Zero it and set `toc`. */
struct toc_parser {
	struct toc *toc;
	uint64_t run;
	struct str path[8]; /* the names of the open elements, as deep as matters */
	size_t depth;
	struct str track;
};

bool toc_xml_is_root(struct str tag);
void toc_xml_open(struct toc_parser *parser, const struct xml_element *element);
void toc_xml_close(struct toc_parser *parser, const struct xml_tag *tag, struct str text);

#endif
