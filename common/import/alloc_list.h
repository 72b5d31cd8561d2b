/*
 * The Allocations List as samples of the event `bytes`: one for each block, weighing its size. A
 * block without a backtrace has its responsible caller and library as its one frame.
 */
#ifndef XT_IMPORT_ALLOC_LIST_H
#define XT_IMPORT_ALLOC_LIST_H

#include "sample/stream_reader.h"
#include "table/source.h"

#define ALLOC_LIST_SCHEMA "allocations-list"

/* The source stays the caller's. */
struct sample_reader *alloc_list_reader_new(struct source *source);
/* The same for the rows that xt-export made of it. */
struct row_importer *alloc_list_importer_new(void);

#endif
