/* The part of a call tree that is heavy enough to show. */
#ifndef XT_AGGREGATE_CALL_TREE_H
#define XT_AGGREGATE_CALL_TREE_H

#include "aggregate/stack_set.h"
#include "aggregate/totals.h"

struct call_node {
	function_id function;
	size_t depth;	    /* a root has 0 */
	struct tally tally; /* `self` is of the stacks that end here */
	uint64_t total_samples;
	uint64_t inlined; /* the part of the total in which the call was, if the stacks say */
};

/* Each node comes before its children. Free `items`. */
struct call_tree {
	struct call_node *items;
	size_t count;
	size_t capacity;
};

/* `stacks` are sorted, and not as text. Siblings come heaviest first. */
struct call_tree call_tree_build(const struct summed_stacks *stacks, uint64_t least);

/* Keeps the heaviest nodes, which always form a connected tree. */
void call_tree_limit(struct call_tree *tree, size_t most);

#endif
