#ifndef XT_TABLE_TOC_VIEW_H
#define XT_TABLE_TOC_VIEW_H

#include "table/toc.h"
#include "table/view.h"

/* A row for each fact, process and table of the run, as xt-export(1) describes. */
void toc_view_columns(struct view *view);
void toc_view_add_run(struct view *view, const struct toc_run *run);

#endif
