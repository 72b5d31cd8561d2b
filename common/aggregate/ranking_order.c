/* The orders in which the rows of a ranking can be sorted. */
#include "aggregate/ranking.h"

const char *ranking_order_name(enum ranking_order order)
{
	static const char *const names[] = {"self", "total", "samples"};

	return names[order];
}

enum ranking_order ranking_order_of(const char *name)
{
	enum ranking_order order = BY_SELF;

	while (order < BY_COUNTER && strcmp(name, ranking_order_name(order)) != 0)
		order++;
	return order;
}

static int compare_by_self(const void *first, const void *second)
{
	const struct ranked *a = first;
	const struct ranked *b = second;

	if (a->tally.self != b->tally.self)
		return COMPARE(b->tally.self, a->tally.self);
	if (a->tally.total != b->tally.total)
		return COMPARE(b->tally.total, a->tally.total);
	return str_compare(a->key, b->key);
}

static int compare_by_total(const void *first, const void *second)
{
	const struct ranked *a = first;
	const struct ranked *b = second;

	return a->tally.total != b->tally.total ? COMPARE(b->tally.total, a->tally.total)
						: compare_by_self(a, b);
}

static int compare_by_samples(const void *first, const void *second)
{
	const struct ranked *a = first;
	const struct ranked *b = second;

	return a->tally.samples != b->tally.samples ? COMPARE(b->tally.samples, a->tally.samples)
						    : compare_by_self(a, b);
}

static int compare_by_counter(const void *first, const void *second)
{
	const struct ranked *a = first;
	const struct ranked *b = second;

	return a->counter.value != b->counter.value ? COMPARE(b->counter.value, a->counter.value)
						    : compare_by_self(a, b);
}

void ranked_sort(struct ranked_list *rows, enum ranking_order order)
{
	static int (*const compare[])(const void *, const void *) = {
		compare_by_self, compare_by_total, compare_by_samples, compare_by_counter};

	sort_array(rows->items, rows->count, sizeof(*rows->items), compare[order]);
}
