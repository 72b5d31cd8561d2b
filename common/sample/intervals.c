#include "sample/intervals.h"

#include "base/mem.h"

static int compare_starts(const void *first, const void *second)
{
	const struct interval *a = first;
	const struct interval *b = second;

	return a->pid != b->pid ? COMPARE(a->pid, b->pid) : COMPARE(a->start, b->start);
}

void intervals_join(struct intervals *intervals)
{
	struct interval *items = intervals->items;
	size_t kept = 0;

	sort_array(items, intervals->count, sizeof(*items), compare_starts);
	for (size_t i = 0; i < intervals->count; i++)
		if (!kept || items[kept - 1].pid != items[i].pid ||
		    items[kept - 1].end < items[i].start)
			items[kept++] = items[i];
		else if (items[i].end > items[kept - 1].end)
			items[kept - 1].end = items[i].end;
	intervals->count = kept;
}

static int compare_to_interval(const void *moment, const void *stretch)
{
	const struct interval *a = moment;
	const struct interval *b = stretch;

	return a->pid == b->pid && a->start >= b->start ? a->start >= b->end : compare_starts(a, b);
}

bool intervals_hold(const struct intervals *intervals, uint64_t pid, uint64_t time)
{
	const struct interval moments[] = {{pid, time}, {ANY_PROCESS, time}};

	for (size_t i = 0; i < 2 && intervals->count; i++)
		if (bsearch(&moments[i], intervals->items, intervals->count, sizeof(moments[i]),
			    compare_to_interval))
			return true;
	return false;
}
