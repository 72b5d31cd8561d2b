#include "figures/allocs.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/number.h"
#include "base/program.h"
#include "figures/alloc_tables.h"
#include "input/read.h"

/* The rows of a table about memory, summed by group. Memory grows with the groups alone. */

struct alloc_group {
	struct str key; /* its parts, with tabs between */
	int64_t sums[ALLOC_FIGURES];
	bool unknown[ALLOC_FIGURES];
	bool is_total;
};

struct alloc_groups {
	const char *name; /* of the input */
	const struct alloc_table *table;
	size_t first_key;
	size_t key_count;
	LIST(struct alloc_group) list;
	struct alloc_group all; /* the sum of those that are not totals */
	double seconds;		/* 0 if unknown */
	bool only_live;		/* it is a list of blocks, and none was freed */
	struct intern keys;
};

struct grouper {
	struct alloc_groups *groups;
	const struct allocs_spec *spec;
	const struct recording *recording;
	struct filter *filter;
	const struct columns *columns; /* the header that the places refer to */
	size_t keys[ALLOC_KEYS];
	size_t figures[ALLOC_FIGURES];
	size_t live;
	size_t run;
	struct str run_ns; /* kept until the program ends */
	bool any_freed;
	struct buf key;
};

static const char *tables_for(const struct allocs_spec *spec, const struct filter_options *filter)
{
	if (filter_has_window(filter) || spec->by > 1)
		return "allocations-list allocations-statistics vm-regions leaks " UNKNOWN_DETAIL;
	return "allocations-statistics allocations-list vm-regions leaks " UNKNOWN_DETAIL;
}

static bool take_table(struct grouper *grouper, const struct alloc_table *table,
		       struct error *error)
{
	const struct allocs_spec *spec = grouper->spec;
	struct alloc_groups *groups = grouper->groups;

	if (!table || (spec->leaks && !table->leaks))
		return fail(error, "this is not a table of %s; record with the template %s",
			    spec->leaks ? "leaks" : "allocations",
			    spec->leaks ? "Leaks" : "Allocations");
	if (groups->table && groups->table != table)
		return fail(error, "it mixes %s and %s; give one at a time", groups->table->what,
			    table->what);
	groups->table = table;
	groups->key_count = table->keys_together && !spec->by ? ALLOC_KEYS : 1;
	groups->first_key = spec->by ? (size_t)spec->by - 1 : 0;
	return table->keys[groups->first_key].name ||
	       fail(error, "%s cannot be grouped that way; --by needs the Allocations List",
		    table->what);
}

static size_t place_of(const struct columns *columns, const char *name)
{
	return name ? columns_find(columns, str_of(name)) : NO_COLUMN;
}

static bool find_columns(struct grouper *grouper, struct str schema, const struct columns *columns,
			 struct error *error)
{
	const struct alloc_groups *groups = grouper->groups;

	if (!take_table(grouper, alloc_table_of_schema(schema), error))
		return false;
	grouper->columns = columns;
	grouper->live = place_of(columns, "live");
	grouper->run = place_of(columns, "run_ns");
	for (size_t i = 0; i < groups->key_count; i++)
		grouper->keys[i] =
			place_of(columns, groups->table->keys[groups->first_key + i].column);
	for (size_t i = 0; i < ALLOC_FIGURES; i++)
		grouper->figures[i] = place_of(columns, groups->table->figures[i].column);
	return !groups->table->totals || grouper->keys[0] != NO_COLUMN ||
	       fail(error,
		    "the column %s is missing, without which totals cannot be told from their "
		    "parts",
		    groups->table->keys[0].column);
}

static struct alloc_group *group_of(struct grouper *grouper, const struct row *row)
{
	struct alloc_groups *groups = grouper->groups;

	grouper->key.size = 0;
	for (size_t i = 0; i < groups->key_count; i++) {
		if (i)
			buf_add_char(&grouper->key, '\t');
		buf_add(&grouper->key, row_field(row, grouper->keys[i]));
	}

	uint32_t number = intern_add(&groups->keys, buf_str(&grouper->key));

	if (number == groups->list.count) {
		struct alloc_group group = {groups->keys.items[number]};

		for (struct str names = str_of(groups->table->totals); names.size;)
			group.is_total |= str_eq(group.key, str_cut(&names, '|'));
		LIST_PUSH(groups->list, group);
	}
	return &groups->list.items[number];
}

static bool parse_signed(struct str text, int64_t *value)
{
	bool negative = text.data[0] == '-';
	uint64_t size;

	if (!parse_u64(str_skip(text, negative), &size) || size > INT64_MAX)
		return false;
	*value = negative ? -(int64_t)size : (int64_t)size;
	return true;
}

static bool add_to(struct alloc_group *group, size_t figure, bool known, int64_t value)
{
	group->unknown[figure] |= !known;
	return !__builtin_add_overflow(group->sums[figure], value, &group->sums[figure]);
}

static bool add_row(struct grouper *grouper, const struct row *row, bool freed, bool live,
		    struct error *error)
{
	static const int times[][2] = {[EACH_ROW] = {1, 1},
				       [IF_LIVE] = {1, 0},
				       [IF_FREED] = {0, 1},
				       [TWICE_IF_FREED] = {1, 2}};
	struct alloc_groups *groups = grouper->groups;
	struct alloc_group *group = group_of(grouper, row);

	for (size_t i = 0; i < ALLOC_FIGURES && groups->table->figures[i].name; i++) {
		const struct alloc_figure *figure = &groups->table->figures[i];
		struct str text = row_field(row, grouper->figures[i]);
		bool known = (text.size || !figure->column) &&
			     (figure->rule == EACH_ROW || live || freed);
		int64_t value = 1;

		if (text.size && !parse_signed(text, &value))
			return fail(error,
				    "row %" PRIu64
				    ": %s is \"%.*s\", not a whole number below 2^63",
				    row->number, figure->column, STR_ARG(text));
		value = known ? value * times[figure->rule][freed] : 0;
		if (!add_to(group, i, known, value) ||
		    (!group->is_total && !add_to(&groups->all, i, known, value)))
			return fail(error, "row %" PRIu64 ": the sum of %s passes 2^63",
				    row->number, figure->name);
	}
	return true;
}

/* An empty table is an error, unless it is known to be the table of leaks. */
static bool take_empty(struct grouper *grouper, struct str schema, struct error *error)
{
	const struct alloc_table *table = alloc_table_of_schema(schema);

	if (table && table->leaks)
		return take_table(grouper, table, error);
	return fail(error, "there are no rows, so nothing was measured; %s",
		    recording_has_tables(grouper->recording)
			    ? "if this is an export of Leaks, give --leaks"
			    : "give the recording or its XML export, with some rows");
}

static bool take_row(void *state, const struct row_table *table, const struct row *row,
		     struct error *error)
{
	struct grouper *grouper = state;

	if (!row->fields)
		return take_empty(grouper, table->schema, error);
	if (UNLIKELY(row->columns != grouper->columns) &&
	    !find_columns(grouper, table->schema, row->columns, error))
		return false;

	struct str run_ns = row_field(row, grouper->run);
	struct str live = row_field(row, grouper->live);
	bool freed = str_eq(live, STR("false"));

	if (UNLIKELY(!grouper->run_ns.data))
		grouper->run_ns = str_keep(run_ns);
	if (!str_eq(run_ns, grouper->run_ns) && !grouper->recording->query->filter.duration.given)
		return fail(error, "its rows are of recordings that differ in length; give one at "
				   "a time, or their total as --duration");
	grouper->any_freed |= freed;
	return filter_row(grouper->filter, row, NULL, error)
		       ? add_row(grouper, row, freed, str_eq(live, STR("true")), error)
		       : !error->message;
}

static void mark_frees_unknown(struct alloc_groups *groups)
{
	for (size_t i = 0; i < ALLOC_FIGURES; i++) {
		enum alloc_rule rule = groups->table->figures[i].rule;

		if (rule != IF_FREED && rule != TWICE_IF_FREED)
			continue;
		groups->only_live = groups->all.unknown[i] = true;
		for (size_t j = 0; j < groups->list.count; j++)
			groups->list.items[j].unknown[i] = true;
	}
}

/* Free the groups whatever this returns. */
static bool alloc_groups_read(struct alloc_groups *groups, struct recording *recording,
			      const struct allocs_spec *spec, struct error *error)
{
	const struct query *query = recording->query;
	struct grouper grouper = {groups, spec, recording, filter_new(&query->filter, error)};
	struct consumer consumer = {&grouper, .row = take_row,
				    .among = tables_for(spec, &query->filter)};
	struct census census = {0};

	*groups = (struct alloc_groups){recording->name, .all = {STR("All")}};
	if (!grouper.filter)
		return false;
	if (census_confirm_options(&census, query, error) &&
	    recording_read(recording, grouper.filter, &consumer, &census, error) && !groups->table)
		take_empty(&grouper, STR(""), error);
	if (!error->message)
		filter_confirm(grouper.filter, error);
	if (groups->table && !grouper.any_freed)
		mark_frees_unknown(groups);
	groups->seconds = filter_seconds(grouper.filter);
	filter_free(grouper.filter);
	buf_free(&grouper.key);
	return !error->message;
}

static void alloc_groups_free(struct alloc_groups *groups)
{
	free(groups->list.items);
	intern_free(&groups->keys);
}

struct ranked_group {
	const struct alloc_group *group;
	size_t figure; /* the figure that ranks the group */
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
