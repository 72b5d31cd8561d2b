/* Any table of a recording as a stream of rows, laid out as xt-export(1) describes. */
#ifndef XT_IMPORT_TABLE_ROWS_H
#define XT_IMPORT_TABLE_ROWS_H

#include "table/row_writer.h"
#include "table/source.h"

/* Writes the header and every row, and counts the rows. */
bool table_rows_write(struct source *source, struct row_writer *writer, uint64_t *rows,
		      struct error *error);

#endif
