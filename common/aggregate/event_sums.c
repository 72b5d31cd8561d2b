#include "aggregate/event_sums.h"

void event_sums_turn_to(struct event_sums *sums, struct str event)
{
	uint32_t number = intern_add(&sums->names, event);

	if (number == sums->count)
		LIST_PUSH(*sums, (struct event_sum){{.event = str_keep(event)}});
	sums->last = &sums->items[number];
}

static int compare_best_first(const void *first, const void *second)
{
	const struct event_sum *a = first;
	const struct event_sum *b = second;

	if (a->preferred != b->preferred)
		return COMPARE(b->preferred, a->preferred);
	return a->totals.samples != b->totals.samples
		       ? COMPARE(b->totals.samples, a->totals.samples)
		       : str_compare(a->totals.event, b->totals.event);
}

void event_sums_sort(struct event_sums *sums)
{
	sort_array(sums->items, sums->count, sizeof(*sums->items), compare_best_first);
}

void event_sums_free(struct event_sums *sums, void (*destroy)(void *state))
{
	for (size_t i = 0; i < sums->count; i++)
		if (sums->items[i].state)
			destroy(sums->items[i].state);
	free(sums->items);
	intern_free(&sums->names);
	*sums = (struct event_sums){0};
}
