#include "figures/snapshots.h"

#include <math.h>

void snapshots_free(struct snapshots *snapshots)
{
	for (size_t i = 0; i < snapshots->fields.count; i++)
		free(snapshots->fields.items[i].points.items);
	free(snapshots->ticks.items);
	free(snapshots->endpoints.items);
	free(snapshots->fields.items);
	free(snapshots->failures.items);
	intern_free(&snapshots->endpoint_names);
	intern_free(&snapshots->field_names);
	*snapshots = (struct snapshots){0};
}

static int compare_to_point(const void *time, const void *point)
{
	return COMPARE(*(const int64_t *)time, ((const struct point *)point)->time);
}

const struct point *field_point_at(const struct field *field, int64_t time)
{
	return bsearch(&time, field->points.items, field->points.count, sizeof(struct point),
		       compare_to_point);
}

struct field_figures field_figures(const struct field *field)
{
	const struct point *first = field->points.items;
	const struct point *last = first + field->points.count - 1;
	struct field_figures figures = {*first, *first, last->value - first->value, NAN};
	bool fell = false;

	for (const struct point *point = first + 1; point <= last; point++) {
		figures.least = point->value < figures.least.value ? *point : figures.least;
		figures.most = point->value > figures.most.value ? *point : figures.most;
		figures.travel += fabs(point->value - point[-1].value);
		figures.rises += point->value > point[-1].value;
		fell |= point->value < point[-1].value;
	}
	if (last->time > first->time)
		figures.per_s = figures.change / ((double)(last->time - first->time) / 1e9);
	figures.course = fell						   ? COURSE_FALLS
			 : first == last || first[1].value == first->value ? COURSE_RISES_LATE
			 : last[-1].value == last->value		   ? COURSE_RISES_EARLY
									   : COURSE_RISES_ON;
	return figures;
}

/*
 * The last point of the unbroken climb that starts at that point, or the point itself if there is
 * no climb.
 */
static size_t top_of_climb(const struct field *field, size_t at)
{
	const struct point *points = field->points.items;

	while (at + 1 < field->points.count && points[at + 1].value > points[at].value)
		at++;
	return at;
}

static double greatest_climb(const struct field *field)
{
	double greatest = 0;

	for (size_t at = 0, top; at < field->points.count; at = top + 1) {
		top = top_of_climb(field, at);
		greatest = fmax(greatest,
				field->points.items[top].value - field->points.items[at].value);
	}
	return greatest;
}

void field_phases(const struct snapshots *snapshots, const struct field *field,
		  struct intervals *rising, struct intervals *otherwise)
{
	const double jitter = greatest_climb(field) / 20;
	size_t top = 0;
	double least_step = 0;

	for (size_t i = 1; i < field->points.count; i++) {
		const struct point *point = &field->points.items[i];
		int64_t start = point[-1].time - snapshots->origin;
		int64_t end = point->time - snapshots->origin;

		if (i > top) {
			top = top_of_climb(field, i - 1);

			double climb = field->points.items[top].value - point[-1].value;

			least_step = climb > jitter ? climb / (double)(top - i + 1) / 10
						    : (double)INFINITY;
		}

		if (end > 0 && !snapshots_have_gap(snapshots, start, end))
			LIST_PUSH(
				*(point->value - point[-1].value > least_step ? rising : otherwise),
				(struct interval){ANY_PROCESS, start > 0 ? (uint64_t)start : 0,
						  (uint64_t)end});
	}
	intervals_join(rising);
	intervals_join(otherwise);
}

struct rated {
	const struct field *field;
	double interest;
};

/* A swing is measured relative to the level, and counts less if the field went back and forth. */
static double interest_of(const struct field *field)
{
	struct field_figures figures = field_figures(field);
	double swing = figures.most.value - figures.least.value;
	bool is_counter = figures.course == COURSE_RISES_ON ||
			  (figures.course != COURSE_FALLS &&
			   figures.rises * 4 > (field->points.count - 1) * 3);

	if (!(swing > 0))
		return 0;

	double share = swing / (fabs(figures.most.value) + fabs(figures.least.value) + 1) *
		       fmin(1, 2 * swing / figures.travel);

	return (field->endpoint == DERIVED ? 3 : is_counter ? 1 : 2) + (share > 0 ? share : 0);
}

static int compare_rated(const void *first, const void *second)
{
	const struct rated *a = first;
	const struct rated *b = second;

	return a->interest != b->interest ? COMPARE(b->interest, a->interest)
					  : COMPARE(a->field, b->field);
}

const struct field **snapshots_rank(const struct snapshots *snapshots)
{
	size_t count = snapshots->fields.count;
	struct rated *rated = xcalloc(count + 1, sizeof(*rated));
	const struct field **ranked = xcalloc(count + 1, sizeof(void *));

	for (size_t i = 0; i < count; i++)
		rated[i] = (struct rated){&snapshots->fields.items[i],
					  interest_of(&snapshots->fields.items[i])};
	sort_array(rated, count, sizeof(*rated), compare_rated);
	for (size_t i = 0; rated[i].interest > 0; i++)
		ranked[i] = rated[i].field;
	free(rated);
	return ranked;
}
