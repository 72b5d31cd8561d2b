#include "figures/power_points.h"

#include "base/mem.h"
#include "base/number.h"
#include "base/spill.h"

enum { BATCH_POINTS = 32768, RECORD_POINTS = 64, LOG_MEMORY = 1024 * 1024 };

/* Sorted points in the log. */
struct batch {
	struct power_point head; /* the earliest that was not taken */
	size_t left;		 /* after that */
	struct buf record;	 /* that the head is from */
	size_t record_at;
	uint64_t place; /* of the next record */
};

struct points {
	LIST(struct power_point) recent;
	struct spill_log log;
	LIST(struct batch) batches; /* the one with the earliest head is last */
	uint64_t start;
	uint64_t end;
};

struct points *points_new(void)
{
	struct points *points = NEW(struct points);

	spill_log_init(&points->log, LOG_MEMORY);
	points->start = UINT64_MAX;
	return points;
}

void points_free(struct points *points)
{
	if (!points)
		return;
	free(points->recent.items);
	spill_log_free(&points->log);
	for (size_t i = 0; i < points->batches.count; i++)
		buf_free(&points->batches.items[i].record);
	free(points->batches.items);
	free(points);
}

static int compare_earliest_first(const void *first, const void *second)
{
	const struct power_point *a = first;
	const struct power_point *b = second;

	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	return a->row != b->row ? COMPARE(a->row, b->row) : COMPARE(a->figure, b->figure);
}

/* Moves the last batch on by a point, and then to its rank, which is seldom far. */
static void advance(struct points *points)
{
	struct batch *batches = points->batches.items;
	size_t at = points->batches.count - 1;
	struct batch batch = batches[at];
	struct str record;

	if (!batch.left--) {
		buf_free(&batch.record);
		points->batches.count--;
		return;
	}
	if (batch.record_at == batch.record.size) {
		spill_log_next(&points->log, &batch.place, &record);
		batch.record.size = batch.record_at = 0;
		buf_add(&batch.record, record);
	}
	memcpy(&batch.head, batch.record.data + batch.record_at, sizeof(batch.head));
	batch.record_at += sizeof(batch.head);
	for (; at && compare_earliest_first(&batches[at - 1].head, &batch.head) < 0; at--)
		batches[at] = batches[at - 1];
	batches[at] = batch;
}

static void store_recent(struct points *points)
{
	struct batch batch = {.left = points->recent.count};

	sort_array(points->recent.items, batch.left, sizeof(struct power_point),
		   compare_earliest_first);
	for (size_t i = 0; i < batch.left; i += RECORD_POINTS) {
		size_t count = batch.left - i < RECORD_POINTS ? batch.left - i : RECORD_POINTS;
		size_t size = count * sizeof(struct power_point);
		uint64_t place;

		memcpy(spill_log_add(&points->log, size, &place), &points->recent.items[i], size);
		batch.place = i ? batch.place : place;
	}
	points->recent.count = 0;
	LIST_PUSH(points->batches, batch);
	advance(points);
}

void points_add(struct points *points, struct power_point point)
{
	uint64_t end = add_capped(point.start, point.duration);

	points->start = point.start < points->start ? point.start : points->start;
	points->end = end > points->end ? end : points->end;
	LIST_PUSH(points->recent, point);
	if (points->recent.count == BATCH_POINTS)
		store_recent(points);
}

void points_extent(const struct points *points, uint64_t *start, uint64_t *end)
{
	*start = points->start < points->end ? points->start : points->end;
	*end = points->end;
}

bool points_next(struct points *points, struct power_point *point)
{
	if (points->recent.count)
		store_recent(points);
	if (!points->batches.count)
		return false;
	*point = points->batches.items[points->batches.count - 1].head;
	advance(points);
	return true;
}
