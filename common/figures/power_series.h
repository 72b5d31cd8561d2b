/*
 * Power over time. The struct power must have been made with `series`, and finished. It can fill
 * only one view.
 */
#ifndef XT_FIGURES_POWER_SERIES_H
#define XT_FIGURES_POWER_SERIES_H

#include "figures/power.h"

/* Both take the `limit` busiest processes, or all for 0, and return how many are left out. */

/* A row for each input row, by time. The start of a long view is printed while it is filled. */
size_t power_series_view(struct power *power, struct view *view, size_t limit,
			 const struct view_options *options);
/* A row for each figure of each process, with a sparkline, to fit `width` cells. */
size_t power_sparkline_view(struct power *power, struct view *view, size_t limit, size_t width);

#endif
