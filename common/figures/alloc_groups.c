#include "figures/alloc_groups.h"

#include <inttypes.h>

#include "base/number.h"
#include "input/read.h"

struct grouper {
	struct alloc_groups *groups;
	const struct allocs_spec *spec;
	const struct recording *recording;
	struct filter *filter;
	const struct columns *columns; /* that the places are of */
	size_t keys[ALLOC_KEYS];
	size_t figures[ALLOC_FIGURES];
	size_t live;
	size_t run;
	struct str run_ns; /* lasting */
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

/* Only an empty table of leaks is an answer, and only if it is certain to be that table. */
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

bool alloc_groups_read(struct alloc_groups *groups, struct recording *recording,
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

void alloc_groups_free(struct alloc_groups *groups)
{
	free(groups->list.items);
	intern_free(&groups->keys);
}
