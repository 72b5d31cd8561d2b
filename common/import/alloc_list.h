/*
 * The Allocations List as samples of the event `bytes`: one for each block, weighing its size. A
 * block without a backtrace has its responsible caller and library as its one frame.
 */
#ifndef XT_IMPORT_ALLOC_LIST_H
#define XT_IMPORT_ALLOC_LIST_H

#include "sample/sample.h"
#include "table/source.h"

/* The source stays the caller's. */
struct sample_reader *alloc_list_reader_new(struct source *source);

/* The same for the rows that xt-export makes of it, one at a time. */
struct alloc_rows *alloc_rows_new(void);
void alloc_rows_free(struct alloc_rows *rows);
/* NULL on an error. */
struct sample *alloc_rows_take(struct alloc_rows *rows, const struct row *row, struct error *error);

#endif
