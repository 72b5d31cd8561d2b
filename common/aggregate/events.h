/* What the samples of some inputs can be weighed by: their events and their counters. */
#ifndef XT_AGGREGATE_EVENTS_H
#define XT_AGGREGATE_EVENTS_H

#include "input/query.h"
#include "table/view.h"

/* Reads every table of samples that the files have, or dies. */
void events_view(struct view *view, struct words files, const struct query *query);

#endif
