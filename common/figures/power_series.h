/* Power over time. It must have been made with `series`, and finished; a view uses it up. */
#ifndef XT_FIGURES_POWER_SERIES_H
#define XT_FIGURES_POWER_SERIES_H

#include "figures/power.h"

/* Both take the `limit` busiest processes, or all for 0, and return how many are left out. */

/* A row for each that was read, by time. It prints the first parts of a long one. */
size_t power_series_view(struct power *power, struct view *view, size_t limit,
			 const struct view_options *options);
/* A row for each figure of each process, with a sparkline, to fit `width` cells. */
size_t power_sparkline_view(struct power *power, struct view *view, size_t limit, size_t width);

#endif
