/* The distinct stacks of a profile, as lists of functions, each with its weight. */
#ifndef XT_AGGREGATE_STACK_SET_H
#define XT_AGGREGATE_STACK_SET_H

#include "aggregate/categories.h"

struct stack_set_spec {
	bool inverted; /* lists run from the leaf */
	bool threads;  /* the sample's thread is the root */
	bool inlines;  /* stacks also differ by which of their frames are inlined */
	/* What to count a function as, so that several can be one. NULL for itself. */
	function_id (*relabel)(function_id function, const void *context);
	const void *context;
	struct categories *categories; /* if set, they see each sample, for categories_sort_path */
};

/* The name of the thread that such a root stands for. */
struct str thread_of_label(function_id label);

struct summed_stack {
	const function_id *functions;
	size_t depth; /* at least 1: a sample without a stack has NO_STACK */
	uint64_t weight;
	uint64_t samples;
	const uint32_t *inlined; /* a bit for each function, or NULL if none is known to be */
};

static inline bool summed_stack_is_inlined(const struct summed_stack *stack, size_t at)
{
	return stack->inlined && stack->inlined[at / 32] >> at % 32 & 1;
}

struct summed_stacks {
	struct summed_stack *items;
	size_t count;
	size_t capacity;
};

/* The spec must outlive the set. */
struct stack_set *stack_set_new(const struct stack_set_spec *spec);
void stack_set_free(struct stack_set *set);
void stack_set_add(struct stack_set *set, const struct sample *sample);

/*
 * Ends the adding, and sorts the stacks by their names in byte order. A stack comes right before
 * those that extend it, unless `as_text` is set: then the order is that of lines such as "a;b 1".
 */
const struct summed_stacks *stack_set_sort(struct stack_set *set, bool as_text);

#endif
