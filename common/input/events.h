/* What the samples of some inputs can be weighed by: their events and their counters. */
#ifndef XT_INPUT_EVENTS_H
#define XT_INPUT_EVENTS_H

#include "input/samples.h"
#include "sample/filter.h"
#include "table/view.h"

/* Reads every table of samples that the files have, but of a pipe only one; or dies. */
void events_view(struct view *view, struct words files, const struct samples_options *options,
		 struct filter *filter);

#endif
