/* Call trees as one SVG that reads well as it is, and that its script makes interactive. */
#ifndef XT_RENDER_FLAME_H
#define XT_RENDER_FLAME_H

#include "aggregate/call_tree.h"

/* One tree, on a frame that stands for the whole of it. */
struct flame_tree {
	struct str name;
	struct call_tree calls; /* siblings come heaviest first */
	uint64_t weight;
	uint64_t samples; /* 0 if unknown */
	uint64_t whole;	  /* what its shares are of */
	double scale;	  /* its weights are drawn times this, which is 1 for the first tree */
};

struct flame_paint {
	uint32_t rgb;
	struct str legend; /* empty to stay out of it */
	unsigned rank;	   /* the legend is in this order, and then by weight */
	unsigned tint;	   /* how many percent of white this frame has, beyond its legend */
};

/* What the colours mean. A call is given by its place in its tree. */
struct flame_scheme {
	struct flame_paint (*paint)(const void *context, const struct flame_tree *tree,
				    size_t call);
	/* Adds lines to a tooltip, each after a newline. It may be NULL. */
	void (*describe)(struct buf *to, const void *context, const struct flame_tree *tree,
			 size_t call);
	const void *context;
};

/* Texts are in stream form. */
struct flame {
	struct str title;
	struct buf subtitle;
	size_t width;
	bool stretches; /* to a wider window, where scripts run */
	bool icicle;	/* the roots are at the top */
	bool inverted;	/* the roots are what ran, so no call has a weight of its own */
	enum unit unit;
	struct flame_scheme scheme;
	/* Side by side. A search gives its share of the first. */
	struct flame_tree trees[2];
	size_t tree_count;
};

enum { FLAME_LEAST_WIDTH = 600, FLAME_USUAL_WIDTH = 1200, FLAME_MOST_WIDTH = 100000 };

/*
 * Once all trees have their weights, gives one tree the calls of its stacks that are at least
 * `least_pixels` wide. If that is negative, takes the widest calls, as many as a browser handles
 * with ease.
 */
void flame_grow(struct flame *flame, size_t tree, const struct summed_stacks *stacks,
		double least_pixels);
void flame_free(struct flame *flame);

/* Writes to `output`. */
void flame_write(const struct flame *flame);

#endif
