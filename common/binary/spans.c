#include "binary/spans.h"

#include <stdbool.h>

enum { DIGIT_BITS = 9, DIGIT_VALUES = 1 << DIGIT_BITS, SPANS_PER_STRETCH = 4 };

static void sort_by_digit(const struct address_span *from, struct address_span *to, size_t count,
			  unsigned shift)
{
	size_t places[DIGIT_VALUES + 1] = {0};

	for (size_t i = 0; i < count; i++)
		places[(from[i].start >> shift) % DIGIT_VALUES + 1]++;
	for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
		places[digit] += places[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[places[(from[i].start >> shift) % DIGIT_VALUES]++] = from[i];
}

/* A radix sort: it is stable, and the addresses of one image differ in few bits. */
void spans_sort(struct spans *spans)
{
	uint64_t differing = 0;
	bool sorted = true;

	for (size_t i = 1; i < spans->count; i++) {
		differing |= spans->items[i].start ^ spans->items[0].start;
		sorted &= spans->items[i - 1].start <= spans->items[i].start;
	}
	if (sorted)
		return;

	struct address_span *spare = xrealloc(NULL, spans->count, sizeof(*spare));

	for (unsigned shift = 0; shift < 64 && differing >> shift; shift += DIGIT_BITS) {
		struct address_span *done = spare;

		sort_by_digit(spans->items, done, spans->count, shift);
		spare = spans->items;
		spans->items = done;
	}
	spans->capacity = spans->count;
	free(spare);
}

static bool overlap(const struct spans *spans)
{
	for (size_t i = 1; i < spans->count; i++)
		if (spans->items[i].start < spans->items[i - 1].end)
			return true;
	return false;
}

static void cut_overlaps(struct spans *spans)
{
	struct spans open = {0};
	struct spans cut = {0};
	uint64_t at = 0;

	for (size_t i = 0; i <= spans->count; i++) {
		uint64_t next = i < spans->count ? spans->items[i].start : UINT64_MAX;

		while (open.count && at < next) {
			struct address_span top = open.items[open.count - 1];
			uint64_t end = top.end < next ? top.end : next;

			spans_add(&cut, at, end, top.value);
			at = end > at ? end : at;
			open.count -= top.end <= next;
		}
		at = next;
		if (i < spans->count)
			LIST_PUSH(open, spans->items[i]);
	}
	spans_free(&open);
	spans_free(spans);
	*spans = cut;
}

/* A binary search of the whole array would spend its time on cache misses. */
static void make_guide(struct spans *spans)
{
	uint64_t first = spans->start;
	uint64_t extent = spans->end - first;
	size_t at = 0;

	spans->shift = 0;
	while (extent >> spans->shift > spans->count / SPANS_PER_STRETCH + 1)
		spans->shift++;

	size_t stretches = (extent >> spans->shift) + 1;

	spans->guide = xrealloc(spans->guide, stretches + 1, sizeof(*spans->guide));
	for (size_t i = 0; i < stretches; i++) {
		while (at + 1 < spans->count &&
		       spans->items[at + 1].start - first <= i << spans->shift)
			at++;
		spans->guide[i] = (uint32_t)at;
	}
	spans->guide[stretches] = (uint32_t)(spans->count - 1);
}

void spans_finish(struct spans *spans)
{
	spans_sort(spans);
	if (overlap(spans))
		cut_overlaps(spans);
	if (!spans->count)
		return;
	spans->items = xrealloc(spans->items, spans->count, sizeof(*spans->items));
	spans->capacity = spans->count;
	spans->start = spans->items[0].start;
	spans->end = spans->items[spans->count - 1].end;
	make_guide(spans);
}

const struct address_span *spans_find(const struct spans *spans, uint64_t address)
{
	if (address < spans->start || address >= spans->end)
		return NULL;

	const uint32_t *guide = &spans->guide[(address - spans->start) >> spans->shift];
	const struct address_span *span = &spans->items[guide[0]];

	for (size_t count = guide[1] - guide[0] + 1; count > 1; count -= count / 2)
		span += span[count / 2].start <= address ? count / 2 : 0;
	return address < span->end ? span : NULL;
}

void spans_prefetch(const struct spans *spans, uint64_t address)
{
	if (address < spans->start || address >= spans->end)
		return;

	const uint32_t *guide = &spans->guide[(address - spans->start) >> spans->shift];

	__builtin_prefetch(&spans->items[guide[0]]);
	__builtin_prefetch(&spans->items[(guide[0] + guide[1]) / 2]);
	__builtin_prefetch(&spans->items[guide[1]]);
}

void spans_free(struct spans *spans)
{
	free(spans->items);
	free(spans->guide);
	*spans = (struct spans){0};
}
