#include "judge/tables.h"

#include <math.h>

#include "table/escape.h"

enum column_role { ROLE_KEY, ROLE_VALUE, ROLE_IGNORED };

/* Numeric columns that are not measurements. */
static const struct {
	const char *name;
	enum column_role role;
} known_columns[] = {
	{"line", ROLE_KEY},  {"core", ROLE_KEY},    {"depth", ROLE_KEY},   {"time", ROLE_KEY},
	{"start", ROLE_KEY}, {"pid", ROLE_IGNORED}, {"tid", ROLE_IGNORED}, {"run_ns", ROLE_IGNORED},
};

struct table_join {
	const struct compared_table *tables;
	struct design design;
	const struct view *shape; /* the first table */
	size_t *places;		  /* of each of its columns, in each table */
	enum column_role *roles;
	bool sums;     /* rows with one key are added up */
	bool additive; /* rows are parts of a whole, so one that is missing is 0 */
	struct comparison *comparison;
	LIST(struct run_sum) cells; /* by row of the comparison, then by run */
	LIST(bool) met;		    /* likewise */
	LIST(size_t) columns;	    /* by row of the comparison */
};

static struct str cell_at(const struct table_join *join, size_t run, size_t row, size_t column)
{
	return view_cell(&join->tables[run].view, row,
			 join->places[run * join->shape->columns.count + column]);
}

static struct number number_at(const struct table_join *join, size_t run, size_t row, size_t column)
{
	return view_value(&join->tables[run].view, row,
			  join->places[run * join->shape->columns.count + column]);
}

static bool align_columns(struct table_join *join, struct error *error)
{
	size_t width = join->shape->columns.count;

	for (size_t run = 0; run < join->design.count; run++) {
		const struct view *view = &join->tables[run].view;

		for (size_t i = 0; i < width; i++) {
			size_t place = view_find(view, join->shape->columns.items[i].name);

			if (place == NO_COLUMN || view->columns.count != width)
				return fail(error,
					    "%s and %s have different columns; only tables of one "
					    "shape can be compared",
					    join->tables[0].name, join->tables[run].name);
			join->places[run * width + i] = place;
		}
	}
	return true;
}

static enum column_role natural_role(struct table_join *join, size_t column, struct error *error)
{
	struct str name = join->shape->columns.items[column].name;
	const char *of_numbers = NULL;
	const char *of_text = NULL;
	struct str text = {0};

	for (size_t i = 0; i < COUNT_OF(known_columns); i++)
		if (str_is(name, known_columns[i].name))
			return known_columns[i].role;
	if (column_type_of(name) != COLUMN_ANY || str_is(name, "unit"))
		return ROLE_KEY;
	for (size_t run = 0; run < join->design.count; run++) {
		enum column_role role = ROLE_IGNORED;

		for (size_t row = 0; row < view_rows(&join->tables[run].view) && role != ROLE_KEY;
		     row++) {
			struct str cell = cell_at(join, run, row, column);

			if (cell.size)
				role = isnan(number_at(join, run, row, column).real) ? ROLE_KEY
										     : ROLE_VALUE;
			text = role == ROLE_KEY ? cell : text;
		}
		if (role != ROLE_IGNORED)
			*(role == ROLE_KEY ? &of_text : &of_numbers) = join->tables[run].name;
	}
	if (of_text && of_numbers)
		fail(error, "%.*s is a column of numbers in %s, but %s has \"%.*s\" in it",
		     STR_ARG(name), of_numbers, of_text, STR_ARG(text));
	return of_text ? ROLE_KEY : of_numbers ? ROLE_VALUE : ROLE_IGNORED;
}

/* Such as self_pct beside self: it rises whenever another row falls. */
static bool is_share(const struct view *view, struct str name)
{
	return str_ends(name, "_pct") &&
	       view_find(view, (struct str){name.data, name.size - 4}) != NO_COLUMN;
}

static bool assign_roles(struct table_join *join, const struct table_spec *spec,
			 struct error *error)
{
	struct str by = escape_keep(str_of(spec->by));
	struct str only = escape_keep(str_of(spec->column));
	struct buf names = {0};
	bool has_value = false;

	if (spec->by && view_find(join->shape, by) == NO_COLUMN)
		return fail(error, "the tables have no column \"%s\"", spec->by);
	for (size_t i = 0; i < join->shape->columns.count; i++) {
		struct str name = join->shape->columns.items[i].name;
		bool is_by = spec->by && str_eq(name, by);
		enum column_role role = is_by ? ROLE_KEY : natural_role(join, i, error);

		if (role == ROLE_KEY ? spec->by && !is_by : spec->column && !str_eq(name, only))
			role = ROLE_IGNORED;
		if (spec->takes && !spec->takes(name) && !str_eq(name, only) && !is_by)
			role = ROLE_IGNORED;
		if (is_share(join->shape, name) && !str_eq(name, only))
			role = ROLE_IGNORED;
		if (role == ROLE_KEY)
			buf_add_item(&names, "\t", name);
		has_value |= role == ROLE_VALUE;
		join->roles[i] = role;
	}
	join->additive = names.size && view_find(join->shape, STR("metric")) == NO_COLUMN;
	buf_add_item(&names, "\t", STR("column"));
	join->comparison->key_names = str_keep(buf_str(&names));
	buf_free(&names);
	if (!has_value && spec->column)
		return fail(error, "the tables have no column of numbers \"%s\"", spec->column);
	return has_value || fail(error, "the tables have no column of numbers to compare");
}

static bool join_cell(struct table_join *join, size_t run, struct str key, size_t column,
		      struct number number)
{
	struct run_sum value = {number.real, 0, number.exact};
	size_t row = intern_add(&join->comparison->keys, key);
	size_t runs = join->design.count;
	size_t at = row * runs + run;

	while (join->columns.count <= row) {
		LIST_PUSH(join->columns, column);
		for (size_t i = 0; i < runs; i++) {
			LIST_PUSH(join->cells, join->additive
						       ? (struct run_sum){0}
						       : (struct run_sum){NAN, 0, AMOUNT_NONE});
			LIST_PUSH(join->met, false);
		}
	}
	if (join->met.items[at] && !join->sums)
		return false;
	if (join->met.items[at])
		run_sum_add(&value, join->cells.items[at]);
	join->cells.items[at] = value;
	join->met.items[at] = true;
	return true;
}

static bool join_row(struct table_join *join, size_t run, size_t row, struct error *error)
{
	size_t width = join->shape->columns.count;
	struct buf key = {0};

	for (size_t i = 0; i < width; i++)
		if (join->roles[i] == ROLE_KEY)
			buf_printf(&key, "%.*s\t", STR_ARG(cell_at(join, run, row, i)));
	for (size_t i = 0, start = key.size; i < width; i++, key.size = start) {
		if (join->roles[i] != ROLE_VALUE)
			continue;
		buf_add(&key, join->shape->columns.items[i].name);
		if (!join_cell(join, run, buf_str(&key), i, number_at(join, run, row, i)))
			fail(error,
			     "%s: row %zu has the key of an earlier one; --by COLUMN adds up the "
			     "rows that agree in it",
			     join->tables[run].name, row + 1);
	}
	buf_free(&key);
	return !error->message;
}

static void add_total(struct table_join *join, size_t column)
{
	struct comparison *comparison = join->comparison;
	size_t runs = join->design.count;
	struct run_sum *sums = xcalloc(runs, sizeof(*sums));
	struct compared total = {join->shape->columns.items[column].name};

	for (size_t i = 0; i < join->cells.count; i++)
		if (join->columns.items[i / runs] == column && !isnan(join->cells.items[i].sum))
			run_sum_add(&sums[i % runs], join->cells.items[i]);
	total.key = str_keep(total.key);
	total.self = change_measure(&join->design, sums);
	change_judge(&total.self);
	if (!comparison->column_totals.count)
		comparison->headline = total.key;
	LIST_PUSH(comparison->column_totals, total);
	for (size_t i = 0; i < comparison->rows.count; i++)
		if (join->columns.items[i] == column)
			comparison->rows.items[i].whole = total.self.after;
	free(sums);
}

static void judge_cells(struct table_join *join)
{
	struct comparison *comparison = join->comparison;
	size_t count = join->columns.count;
	struct change **changes = xcalloc(count, sizeof(struct change *));

	GROW(comparison->rows.items, comparison->rows.capacity, count);
	comparison->rows.count = count;
	for (size_t i = 0; i < count; i++) {
		comparison->rows.items[i].key = comparison->keys.items[i];
		changes[i] = &comparison->rows.items[i].self;
		*changes[i] =
			change_measure(&join->design, join->cells.items + i * join->design.count);
	}
	changes_judge(changes, count, false);
	for (size_t i = 0; i < join->shape->columns.count; i++)
		if (join->additive && join->roles[i] == ROLE_VALUE)
			add_total(join, i);
	free(changes);
}

struct comparison *compare_tables(const struct compared_table *tables, size_t before, size_t count,
				  const struct table_spec *spec, struct error *error)
{
	struct comparison *comparison = NEW(struct comparison);
	struct exposure *exposures = xcalloc(count, sizeof(*exposures));
	struct table_join join = {
		.tables = tables,
		.design = {exposures, before, count},
		.shape = &tables[0].view,
		.places = xcalloc(count * tables[0].view.columns.count, sizeof(size_t)),
		.roles = xcalloc(tables[0].view.columns.count, sizeof(enum column_role)),
		.sums = spec->by != NULL,
		.comparison = comparison,
	};

	comparison->of_tables = true;
	comparison->basis = tables[0].work > 0 ? BASIS_WORK : BASIS_NONE;
	comparison->runs[0] = before;
	comparison->runs[1] = count - before;
	if (align_columns(&join, error))
		assign_roles(&join, spec, error);
	for (size_t run = 0; run < count; run++) {
		exposures[run].divisor = tables[run].work > 0 ? tables[run].work : 1;
		for (size_t row = 0; row < view_rows(&tables[run].view) && !error->message; row++)
			join_row(&join, run, row, error);
	}
	if (error->message) {
		comparison_free(comparison);
		comparison = NULL;
	} else {
		judge_cells(&join);
	}
	free(exposures);
	free(join.places);
	free(join.roles);
	free(join.cells.items);
	free(join.met.items);
	free(join.columns.items);
	return comparison;
}
