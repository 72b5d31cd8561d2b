/* Fields of snapshots as curves under a CPU timeline, on one axis of time. */
#ifndef XT_RENDER_CHART_H
#define XT_RENDER_CHART_H

#include "aggregate/timeline.h"
#include "figures/snapshots.h"

struct chart {
	const struct timeline *timeline; /* finished, with time 0 at the origin; or NULL */
	const struct totals *totals;
	size_t most_lanes;
	const struct snapshots *snapshots;
	const struct field *const *fields; /* ending with NULL, as snapshots_rank gives them */
	size_t most_fields;
};

/*
 * Writes an SVG to `output`. The axis covers the samples and the snapshots from the origin on, but
 * is at most twice as long as the timeline, if there is one. Failed snapshots are marked.
 */
void chart_write(const struct chart *chart);

#endif
