/* One row as a JSON object, and back. An empty field is null. */
#ifndef XT_TABLE_NDJSON_H
#define XT_TABLE_NDJSON_H

#include "base/buf.h"
#include "base/error.h"
#include "table/columns.h"

/* Adds the object and a newline. */
void ndjson_add_row(struct buf *to, const struct columns *columns, const struct str *fields);

struct ndjson_keys {
	const struct columns *columns;
	struct buf text;
	struct fields each;
};

/* A zeroed one is ready. */
struct ndjson_row {
	const struct columns *columns;
	struct buf line; /* the fields, as TSV */
	struct buf header;
	struct buf types;
	struct buf retry;
	struct ndjson_keys keys;
};

/* Eight bytes after the text must be readable, as READER_SLACK are after the resulting line. */
bool ndjson_parse_row(struct ndjson_row *row, struct str text, struct fields *fields,
		      struct error *error);
void ndjson_row_free(struct ndjson_row *row);

#endif
