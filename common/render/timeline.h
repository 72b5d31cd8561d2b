/* A finished timeline as a strip for each lane. These write to `output`. */
#ifndef XT_RENDER_TIMELINE_H
#define XT_RENDER_TIMELINE_H

#include "aggregate/timeline.h"

/* Past `most_lanes`, the lightest share one lane; 0 is no limit. */
void timeline_draw_terminal(const struct timeline *timeline, const struct totals *totals,
			    size_t most_lanes, bool color);
void timeline_draw_markdown(const struct timeline *timeline, const struct totals *totals,
			    size_t most_lanes);
void timeline_draw_svg(const struct timeline *timeline, const struct totals *totals,
		       size_t most_lanes);

/* Where more can be drawn on the SVG's axis of time, in pixels. */
struct plot {
	double left;
	double right;
	double top;
	double start_ns; /* at `left` */
	double scale;	 /* pixels for a nanosecond */
};

struct timeline_footer {
	size_t height;
	const char *style; /* CSS */
	void (*draw)(const struct plot *plot, const void *context);
	const void *context;
};

/* The same with a footer under the lanes. A timeline without lanes needs no totals. */
void timeline_draw_svg_above(const struct timeline *timeline, const struct totals *totals,
			     size_t most_lanes, const struct timeline_footer *footer);

#endif
