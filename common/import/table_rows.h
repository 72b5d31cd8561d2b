/* Any table of a recording as a stream of rows, laid out as xt-export(1) describes. */
#ifndef XT_IMPORT_TABLE_ROWS_H
#define XT_IMPORT_TABLE_ROWS_H

#include "table/row_writer.h"
#include "table/source.h"

/* The source stays the caller's. */
struct flattener *flattener_new(const struct source *source);
void flattener_free(struct flattener *flattener);
/* Those of the source's present row. Call it before adding that row, as TSV. */
const struct columns *flattener_columns(struct flattener *flattener);
void flattener_add_row(const struct flattener *flattener, struct buf *to, bool with_stacks);

/* Writes the header and every row, and counts the rows. */
bool table_rows_write(struct source *source, struct row_writer *writer, uint64_t *rows,
		      struct error *error);

#endif
