/* A finished timeline as a strip for each lane. These write to `output`. */
#ifndef XT_RENDER_TIMELINE_H
#define XT_RENDER_TIMELINE_H

#include "profile/timeline.h"

/* Past `most_lanes`, the lightest share one lane; 0 is no limit. */
void timeline_draw_terminal(const struct timeline *timeline, const struct totals *totals,
			    size_t most_lanes, bool color);
void timeline_draw_markdown(const struct timeline *timeline, const struct totals *totals,
			    size_t most_lanes);
void timeline_draw_svg(const struct timeline *timeline, const struct totals *totals,
		       size_t most_lanes);

#endif
