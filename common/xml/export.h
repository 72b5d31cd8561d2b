/*
 * What `xctrace export` writes: any number of documents, each a table of contents or nodes of rows.
 * A node is a part of a table. The caller picks the nodes to read as they come.
 */
#ifndef XT_XML_EXPORT_H
#define XT_XML_EXPORT_H

#include "base/reader.h"
#include "table/source.h"
#include "table/toc.h"

/* What was met so far. A zeroed one is empty. */
struct export_contents {
	struct toc described; /* by tables of contents */
	struct toc present;   /* a counted table per node */
	bool ended;	      /* all of the input has been read */
	bool has_result;      /* a document was the result of a query, perhaps with no node */
};

void export_contents_free(struct export_contents *contents);

struct export_choice {
	/* Whether to read this node. All that it accepts must be of one table. */
	bool (*accepts)(void *context, uint64_t run, const struct toc_table *table);
	void *context;
	/* The name that the user gave, if any. An empty detail has nothing else to go by. */
	struct str name;
};

/* Reads to the end, only to fill in `contents`. */
bool export_survey(struct reader *reader, struct str name, struct export_contents *contents,
		   struct error *error);

/*
 * Reads up to the first node that is accepted. If there is none, returns NULL with no error. The
 * reader and the contents stay the caller's.
 */
struct source *export_read(struct reader *reader, struct export_choice choice,
			   struct export_contents *contents, struct error *error);

#endif
