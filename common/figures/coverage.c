#include "figures/coverage.h"

#include <string.h>

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct stretch *)a)->start, ((const struct stretch *)b)->start);
}

/* False if `next`, which starts no earlier, does not touch `last`. */
static bool extend(struct stretch *last, struct stretch next)
{
	if (next.start > last->end)
		return false;
	if (next.end > last->end)
		last->end = next.end;
	return true;
}

/* Merges the recent stretches, and forgets all but the last `kept`. */
static void settle(struct coverage *coverage, size_t kept)
{
	struct stretch *items = coverage->recent.items;
	size_t count = 0;

	if (coverage->unsorted)
		sort_array(items, coverage->recent.count, sizeof(*items), compare_starts);
	coverage->unsorted = false;
	for (size_t i = 0; i < coverage->recent.count; i++)
		if (!count || !extend(&items[count - 1], items[i]))
			items[count++] = items[i];

	size_t old = count > kept ? count - kept : 0;

	for (size_t i = 0; i < old; i++) {
		coverage->settled += items[i].end - items[i].start;
		coverage->settled_end = items[i].end;
	}
	if (old)
		memmove(items, items + old, kept * sizeof(*items));
	coverage->recent.count = count - old;
}

void coverage_add(struct coverage *coverage, uint64_t start, uint64_t end)
{
	struct stretch next = {start, end};

	coverage->lost |= start < coverage->settled_end;
	if (coverage->recent.count) {
		struct stretch *last = &coverage->recent.items[coverage->recent.count - 1];

		if (start < last->start)
			coverage->unsorted = true;
		else if (extend(last, next))
			return;
	}
	LIST_PUSH(coverage->recent, next);
	if (coverage->recent.count == (size_t)2 * COVERAGE_WINDOW)
		settle(coverage, COVERAGE_WINDOW);
}

bool coverage_length(struct coverage *coverage, uint64_t *length)
{
	settle(coverage, 0);
	*length = coverage->settled;
	return !coverage->lost;
}

void coverage_free(struct coverage *coverage)
{
	free(coverage->recent.items);
}
