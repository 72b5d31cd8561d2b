#include "aggregate/call_tree.h"

/* A node, with the stacks that go on below it. */
struct branch {
	struct call_node node;
	size_t first;
	size_t end;
};

struct branches {
	struct branch *items;
	size_t count;
	size_t capacity;
};

static int compare_lightest_first(const void *first, const void *second)
{
	const struct branch *a = first;
	const struct branch *b = second;

	return a->node.tally.total != b->node.tally.total
		       ? COMPARE(a->node.tally.total, b->node.tally.total)
		       : COMPARE(b->end, a->end);
}

/* Adds a branch for each function that `stacks` from `at` to `end` have at `depth`. */
static void push_children(struct branches *waiting, const struct summed_stack *stacks, size_t at,
			  size_t end, size_t depth, uint64_t least)
{
	size_t before = waiting->count;

	while (at < end) {
		struct branch branch = {{.depth = depth}, at, at};

		branch.node.function = stacks[at].functions[depth];
		for (; at < end && stacks[at].functions[depth] == branch.node.function; at++) {
			branch.node.tally.total += stacks[at].weight;
			branch.node.total_samples += stacks[at].samples;
			if (summed_stack_is_inlined(&stacks[at], depth))
				branch.node.inlined += stacks[at].weight;
		}
		branch.end = at;
		for (; branch.first < at && stacks[branch.first].depth == depth + 1;
		     branch.first++) {
			branch.node.tally.self += stacks[branch.first].weight;
			branch.node.tally.samples += stacks[branch.first].samples;
		}

		if (branch.node.tally.total >= least)
			LIST_PUSH(*waiting, branch);
	}
	if (waiting->count > before)
		sort_array(waiting->items + before, waiting->count - before, sizeof(struct branch),
			   compare_lightest_first);
}

struct call_tree call_tree_build(const struct summed_stacks *stacks, uint64_t least)
{
	struct call_tree tree = {0};
	struct branches waiting = {0};

	push_children(&waiting, stacks->items, 0, stacks->count, 0, least);
	while (waiting.count) {
		struct branch branch = waiting.items[--waiting.count];

		LIST_PUSH(tree, branch.node);
		push_children(&waiting, stacks->items, branch.first, branch.end,
			      branch.node.depth + 1, least);
	}
	free(waiting.items);
	return tree;
}

static int compare_heaviest_first(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)b, *(const uint64_t *)a);
}

void call_tree_limit(struct call_tree *tree, size_t most)
{
	if (tree->count <= most || !most)
		return;

	uint64_t *weights = xcalloc(tree->count, sizeof(*weights));
	size_t ties = 0; /* nodes of the lightest weight that there is room for */
	size_t kept = 0;

	for (size_t i = 0; i < tree->count; i++)
		weights[i] = tree->items[i].tally.total;
	sort_array(weights, tree->count, sizeof(*weights), compare_heaviest_first);
	for (size_t i = 0; i < most; i++)
		ties += weights[i] == weights[most - 1];
	for (size_t i = 0; i < tree->count; i++) {
		uint64_t weight = tree->items[i].tally.total;

		if (weight > weights[most - 1] || (weight == weights[most - 1] && ties)) {
			ties -= weight == weights[most - 1];
			tree->items[kept++] = tree->items[i];
		}
	}
	tree->count = kept;
	free(weights);
}
