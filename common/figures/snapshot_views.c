#include "figures/snapshot_views.h"

#include <math.h>

#include "base/date.h"

void field_value_add(struct buf *to, double value)
{
	double size = fabs(value);

	if (isnan(value))
		return;
	if (size < 1e18 && (size >= 1000 || value == floor(value)))
		buf_printf(to, "%.0f", value + 0.0);
	else
		buf_printf(to, "%.4g", value);
}

void snapshot_time_add(struct buf *to, const struct snapshots *snapshots, int64_t time)
{
	buf_printf(to, "%.*f s", snapshots->interval && snapshots->interval < 190000000 ? 2 : 1,
		   (double)(time - snapshots->origin) / 1e9);
}

static void add_value(struct view *view, double value, bool exact)
{
	struct buf text = {0};

	if (exact && value != floor(value))
		buf_printf(&text, "%.15g", value);
	else
		field_value_add(&text, value);
	view_text(view, buf_str(&text));
	buf_free(&text);
}

static void add_time(struct view *view, const struct snapshots *snapshots, int64_t time)
{
	struct buf text = {0};

	snapshot_time_add(&text, snapshots, time);
	view_text(view, buf_str(&text));
	buf_free(&text);
}

void snapshots_view_endpoints(const struct snapshots *snapshots, struct view *view)
{
	size_t failure = 0;

	view_column(view, STR("endpoint"), UNIT_TEXT, 0);
	view_column(view, STR("answered"), UNIT_PLAIN, 0);
	view_column(view, STR("failed"), UNIT_PLAIN, 0);
	for (size_t i = 0; i < snapshots->endpoints.count; i++) {
		size_t first = failure;

		while (failure < snapshots->failures.count &&
		       snapshots->failures.items[failure].endpoint == i)
			failure++;
		view_text(view, snapshots->endpoints.items[i].name);
		view_number(view, snapshots->endpoints.items[i].answers);
		view_number(view, failure - first);
	}
}

struct incident {
	int64_t from;
	int64_t to;
	uint64_t ticks;
	struct str endpoint;
	struct str cause;
};

/* Messages that differ only in times and sizes have the same cause, but 404 and 503 do not. */
static bool is_like_cause(struct str a, struct str b)
{
	struct str rest = a;

	if (str_starts(a, "HTTP"))
		return str_eq(a, b);
	while (rest.size && !is_digit(rest.data[0]))
		rest = str_skip(rest, 1);
	a.size -= rest.size;
	return a.size <= b.size && str_eq(a, (struct str){b.data, a.size});
}

static int compare_incidents(const void *first, const void *second)
{
	const struct incident *a = first;
	const struct incident *b = second;

	return a->from != b->from ? COMPARE(a->from, b->from)
				  : str_compare(a->endpoint, b->endpoint);
}

size_t snapshots_view_incidents(const struct snapshots *snapshots, size_t most, struct view *view)
{
	const int64_t *ticks = snapshots->ticks.items;
	LIST(struct incident) incidents = {0};
	struct buf date = {0};

	for (size_t i = 0; i < snapshots->failures.count; i++) {
		const struct failure *failure = &snapshots->failures.items[i];
		struct incident *last = i ? &incidents.items[incidents.count - 1] : NULL;

		if (!last || failure[-1].endpoint != failure->endpoint ||
		    snapshots_have_gap(snapshots, last->to, failure->time) ||
		    !is_like_cause(last->cause, failure->cause))
			LIST_PUSH(incidents,
				  (struct incident){
					  failure->time, 0, 0,
					  snapshots->endpoints.items[failure->endpoint].name,
					  failure->cause});
		incidents.items[incidents.count - 1].to = failure->time;
		incidents.items[incidents.count - 1].ticks++;
	}
	for (size_t i = 1; i < snapshots->ticks.count; i++)
		if (snapshots_have_gap(snapshots, ticks[i - 1], ticks[i]))
			LIST_PUSH(
				incidents,
				(struct incident){ticks[i - 1], ticks[i],
						  (uint64_t)((ticks[i] - ticks[i - 1] -
							      snapshots->interval / 2) /
							     snapshots->interval),
						  STR("all"),
						  STR("a gap: no snapshot was taken in between")});
	sort_array(incidents.items, incidents.count, sizeof(struct incident), compare_incidents);
	view_column(view, STR("from"), UNIT_PLAIN, 0);
	view_column(view, STR("to"), UNIT_PLAIN, 0);
	view_column(view, STR("starting"), UNIT_TEXT, 0);
	view_column(view, STR("ticks"), UNIT_PLAIN, 0);
	view_column(view, STR("endpoint"), UNIT_TEXT, 0);
	view_column(view, STR("what"), UNIT_TEXT, 0);
	for (size_t i = 0; i < incidents.count && i < most; i++) {
		const struct incident *incident = &incidents.items[i];

		date.size = 0;
		buf_add_date(&date, incident->from, 3);
		add_time(view, snapshots, incident->from);
		add_time(view, snapshots, incident->to);
		view_text(view, buf_str(&date));
		view_number(view, incident->ticks);
		view_text(view, incident->endpoint);
		view_text(view, incident->cause);
	}
	free(incidents.items);
	buf_free(&date);
	return incidents.count - view_rows(view);
}

struct fields_shown {
	const struct field **items;
	size_t count;
	size_t capacity;
};

/*
 * The fields that changed, the most informative first, then the others. Returns how many changed.
 */
static size_t list_fields(const struct snapshots *snapshots, struct fields_shown *list)
{
	bool *listed = xcalloc(snapshots->fields.count + 1, sizeof(*listed));
	size_t changed = 0;

	list->items = snapshots_rank(snapshots);
	for (; list->items[changed]; changed++)
		listed[list->items[changed] - snapshots->fields.items] = true;
	list->count = changed;
	for (size_t i = 0; i < snapshots->fields.count; i++)
		if (!listed[i])
			list->items[list->count++] = &snapshots->fields.items[i];
	free(listed);
	return changed;
}

static void add_tick(struct view *view, const struct snapshots *snapshots,
		     const struct fields_shown *shown, int64_t time)
{
	add_time(view, snapshots, time);
	for (size_t i = 0; i < shown->count; i++) {
		const struct point *point = field_point_at(shown->items[i], time);

		add_value(view, point ? point->value : (double)NAN, false);
	}
}

void snapshots_view_ticks(const struct snapshots *snapshots, size_t endpoint, size_t most_rows,
			  size_t most_fields, struct view *view)
{
	const size_t ticks = snapshots->ticks.count;
	struct fields_shown shown = {0};
	size_t changed = list_fields(snapshots, &shown);
	size_t all = shown.count;
	size_t own = 0;

	shown.count = 0;
	view_column(view, STR("time"), UNIT_PLAIN, 0);
	for (size_t i = 0; i < all; i++) {
		const struct field *field = shown.items[i];
		size_t prefix = endpoint == DERIVED
					? 0
					: snapshots->endpoints.items[endpoint].name.size + 1;

		own += field->endpoint == endpoint;
		if (field->endpoint != endpoint || shown.count == most_fields ||
		    (i >= changed && shown.count))
			continue;
		shown.items[shown.count++] = field;
		view_column(view, str_skip(field->name, prefix < field->name.size ? prefix : 0),
			    UNIT_PLAIN, 0);
	}

	size_t step = ticks / most_rows + (ticks % most_rows > 0);
	int64_t peak = shown.count ? field_figures(shown.items[0]).most.time : 0;

	for (size_t i = 0; i < ticks && shown.count; i++)
		if (i % step == 0 || i + 1 == ticks || snapshots->ticks.items[i] == peak)
			add_tick(view, snapshots, &shown, snapshots->ticks.items[i]);
	if (view_rows(view) < ticks)
		buf_printf(&view->title, "%zu of %zu snapshots", view_rows(view), ticks);
	if (shown.count < own)
		buf_printf(&view->title, "%s%zu of %zu fields", view->title.size ? ", " : "",
			   shown.count, own);
	free(shown.items);
}

size_t snapshots_view_fields(const struct snapshots *snapshots, size_t most, bool exact,
			     struct view *view)
{
	struct fields_shown shown = {0};

	list_fields(snapshots, &shown);
	view_column(view, STR("field"), UNIT_TEXT, 0);
	view_column(view, STR("min"), UNIT_PLAIN, 0);
	view_column(view, STR("max"), UNIT_PLAIN, 0);
	view_column(view, STR("max at"), UNIT_PLAIN, 0);
	view_column(view, STR("change"), UNIT_PLAIN, STYLE_SIGNED);
	view_column(view, STR("per second"), UNIT_PLAIN, STYLE_SIGNED);
	for (size_t i = 0; i < shown.count && i < most; i++) {
		struct field_figures figures = field_figures(shown.items[i]);

		view_text(view, shown.items[i]->name);
		add_value(view, figures.least.value, exact);
		add_value(view, figures.most.value, exact);
		if (figures.most.value > figures.least.value)
			add_time(view, snapshots, figures.most.time);
		else
			view_text(view, STR(""));
		add_value(view, figures.change, exact);
		add_value(view, figures.per_s, false);
	}
	free(shown.items);
	return shown.count - view_rows(view);
}
