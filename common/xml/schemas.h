/* The schemas of one document. A node leaves its own out if an earlier node has shown it. */
#ifndef XT_XML_SCHEMAS_H
#define XT_XML_SCHEMAS_H

#include "base/mem.h"
#include "table/source.h"
#include "xml/events.h"

struct schema {
	struct str name;
	LIST(struct source_column) columns;
};

/* A zeroed one is empty. */
struct schemas {
	struct schema *items;
	size_t count;
	size_t capacity;
};

/* The name is raw text. */
void schemas_add(struct schemas *schemas, struct str name);
/* An empty one, to the last schema. */
void schemas_add_column(struct schemas *schemas);
void schemas_free(struct schemas *schemas);

/* Whether the events from `at` on reach the end of the row that they are in. */
bool events_hold_row(const uint64_t *at);

/* The latest schema whose types are the tags of a row's cells, which start at `at`; or NULL. */
const struct schema *schemas_find(const struct schemas *schemas, const struct xml_tag *tags,
				  const uint64_t *at);

#endif
