#include "figures/allocs.h"

#include <inttypes.h>

#include "base/program.h"
#include "figures/alloc_groups.h"

struct ranked_group {
	const struct alloc_group *group;
	size_t figure; /* that ranks it */
};

static int compare_ranked(const void *left, const void *right)
{
	const struct alloc_group *a = ((const struct ranked_group *)left)->group;
	const struct alloc_group *b = ((const struct ranked_group *)right)->group;
	size_t figure = ((const struct ranked_group *)left)->figure;

	if (a->unknown[figure] != b->unknown[figure])
		return COMPARE(a->unknown[figure], b->unknown[figure]);
	if (!a->unknown[figure] && a->sums[figure] != b->sums[figure])
		return COMPARE(b->sums[figure], a->sums[figure]);
	return str_compare(a->key, b->key);
}

/* By the name of its column or its rate; "_bytes" may be left off. ALLOC_FIGURES if none. */
static size_t find_figure(const struct alloc_table *table, const char *wanted)
{
	for (size_t i = 0; i < ALLOC_FIGURES && table->figures[i].name; i++) {
		const struct alloc_figure *figure = &table->figures[i];
		struct str name = str_of(figure->name);

		if (str_is(name, wanted) || str_is(str_cut(&name, '_'), wanted) ||
		    (figure->rate && strcmp(figure->rate, wanted) == 0))
			return i;
	}
	return ALLOC_FIGURES;
}

static bool choose_order(const struct alloc_table *table, const char *sort, size_t *order,
			 struct error *error)
{
	struct buf names = {0};

	*order = sort ? find_figure(table, sort) : table->order;
	if (*order < ALLOC_FIGURES)
		return true;
	for (size_t i = 0; i < ALLOC_FIGURES && table->figures[i].name; i++)
		buf_add_item(&names, ", ", str_of(table->figures[i].name));
	fail(error, "--sort cannot be '%s' for %s; give one of %s", sort, table->what,
	     buf_cstr(&names));
	buf_free(&names);
	return false;
}

/* Why the table has no rates, or NULL. */
static const char *lack_of_rates(const struct alloc_groups *groups)
{
	if (!groups->table->figures[0].rate)
		return "this table has no events";
	if (groups->only_live)
		return "the list holds no freed block, so it shows only what was still live; "
		       "the Statistics count every allocation";
	return groups->seconds > 0 ? NULL
				   : "an export does not say how long the recording was; "
				     "give --duration, or the bundle";
}

static void add_columns(struct view *view, const struct alloc_groups *groups)
{
	const struct alloc_table *table = groups->table;

	for (size_t i = 0; i < groups->key_count; i++)
		view_column(view, str_of(table->keys[groups->first_key + i].name), UNIT_TEXT,
			    i == ALLOC_KEYS - 1 ? STYLE_DIM : 0);
	for (size_t i = 0; i < ALLOC_FIGURES && table->figures[i].name; i++) {
		view_column(view, str_of(table->figures[i].name), table->figures[i].unit, 0);
		if (table->figures[i].rate)
			view_column(view, str_of(table->figures[i].rate), UNIT_COUNT, 0);
	}
}

static void add_group(struct view *view, const struct alloc_groups *groups,
		      const struct alloc_group *group)
{
	struct str key = group->key;

	for (size_t i = 0; i < groups->key_count; i++)
		view_text(view, str_cut(&key, '\t'));
	for (size_t i = 0; i < ALLOC_FIGURES && groups->table->figures[i].name; i++) {
		bool has_rate = !group->unknown[i] && !lack_of_rates(groups);

		view_amount(view, group->unknown[i] ? AMOUNT_NONE : group->sums[i] * AMOUNT_ONE, 0,
			    true);
		if (groups->table->figures[i].rate)
			view_amount(
				view,
				has_rate ? amount_of_real((double)group->sums[i] / groups->seconds)
					 : AMOUNT_NONE,
				3, true);
	}
}

/* The table's own totals, or else the sum of its rows. */
static void add_totals(struct view *view, const struct alloc_groups *groups)
{
	for (size_t i = 0; i < groups->list.count; i++)
		if (groups->list.items[i].is_total)
			add_group(view, groups, &groups->list.items[i]);
	if (!view_rows(view))
		add_group(view, groups, &groups->all);
}

static void add_ranking(struct view *view, const struct alloc_groups *groups,
			const struct allocs_spec *spec, size_t order)
{
	LIST(struct ranked_group) ranked = {0};
	size_t events = find_figure(groups->table, "events");
	size_t count = 0;

	for (size_t i = 0; i < groups->list.count; i++) {
		const struct alloc_group *group = &groups->list.items[i];

		count += !group->is_total;
		if (!group->is_total &&
		    (spec->min_rate <= 0 || group->unknown[events] ||
		     (double)group->sums[events] / groups->seconds >= spec->min_rate))
			LIST_PUSH(ranked, (struct ranked_group){group, order});
	}
	sort_array(ranked.items, ranked.count, sizeof(*ranked.items), compare_ranked);
	for (size_t i = 0; i < ranked.count && (!spec->rows || i < spec->rows); i++)
		add_group(view, groups, ranked.items[i].group);
	buf_printf(&view->title, "; %zu of %zu by %s", view_rows(view), count,
		   groups->table->figures[order].name);
	if (spec->marks_cut && view_rows(view) < ranked.count)
		view_add_constant(view, "cut", UNIT_TEXT,
				  str_of(groups->table->figures[order].name));
	if (count && !ranked.count)
		note("%s: none of the %zu groups reaches --min-rate", groups->name, count);
	free(ranked.items);
}

static bool fill_view(struct view *view, const struct alloc_groups *groups,
		      const struct allocs_spec *spec, struct error *error)
{
	const char *lack = lack_of_rates(groups);
	size_t order;

	if (!choose_order(groups->table, spec->sort, &order, error))
		return false;
	if (spec->min_rate > 0 && lack)
		return fail(error, "--min-rate needs rates, but %s", lack);
	if (lack && groups->table->figures[0].rate)
		note("%s: the rates are empty: %s", groups->name, lack);
	if (!groups->list.count)
		note("%s: no leaks; Instruments writes the same if its check could not run",
		     groups->name);
	buf_add(&view->title, str_of(groups->table->schema));
	if (!lack) {
		buf_add(&view->title, STR(" over "));
		unit_add_number(&view->title, UNIT_NS, groups->seconds * 1e9);
	}
	add_columns(view, groups);
	if (spec->totals)
		add_totals(view, groups);
	else
		add_ranking(view, groups, spec, order);
	return true;
}

bool allocs_view(struct recording *recording, const struct allocs_spec *spec, struct view *view,
		 struct error *error)
{
	struct alloc_groups groups;

	if (alloc_groups_read(&groups, recording, spec, error))
		fill_view(view, &groups, spec, error);
	alloc_groups_free(&groups);
	return !error->message;
}
