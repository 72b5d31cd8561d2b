#include "judge/scenarios.h"

#include "figures/power.h"
#include "table/escape.h"
#include "table/quantity.h"
#include "table/terminal.h"

enum { NAMES_SHOWN = 5 };

/* Empty if the run lacks the column. */
static struct str cell_of(const struct run *run, size_t row, struct str name)
{
	size_t at = view_find(&run->table, name);

	return at == NO_COLUMN ? STR("") : view_cell(&run->table, row, at);
}

static bool refuse_several(const struct run *run, struct error *error)
{
	size_t count = view_rows(&run->table);
	struct buf names = {0};

	for (size_t i = 0; i < count && i < NAMES_SHOWN; i++)
		buf_printf(&names, "%s%.*s (%.*s)", i ? ", " : "",
			   STR_ARG(cell_of(run, i, STR("process"))),
			   STR_ARG(cell_of(run, i, STR("pid"))));
	fail(error, "%s: it has %zu processes; choose one with --process or --pid: %s%s", run->name,
	     count, buf_cstr(&names), count > NAMES_SHOWN ? ", ..." : "");
	buf_free(&names);
	return false;
}

bool scenarios_check(const struct run *runs, size_t count, bool chose, struct error *error)
{
	for (const struct run *run = runs; run < runs + count; run++) {
		if (run->kind != TABLE_OF_POWER)
			return fail(error,
				    "%s holds power figures and %s does not; give two of a kind",
				    runs->name, run->name);
		if (view_rows(&run->table) > 1)
			return refuse_several(run, error);
		if (!str_eq(power_headline(&run->table), power_headline(&runs->table)))
			return fail(
				error,
				"%s and %s are from different instruments, whose figures cannot "
				"be compared",
				runs->name, run->name);

		struct str first = cell_of(runs, 0, STR("process"));
		struct str name = cell_of(run, 0, STR("process"));

		if (!chose && !str_eq(name, first))
			return fail(
				error,
				"%s is of the process %.*s and %s is of %.*s; to compare them all "
				"the same, give --process for each",
				runs->name, STR_ARG(first), run->name, STR_ARG(name));
	}
	return true;
}

/* The figures of the first run. Tables for people leave out those that need a wide terminal. */
static bool is_shown(const struct view_column *column, bool for_people)
{
	if (str_is(column->name, "pid"))
		return false;
	return !for_people || (!str_is(column->name, "process") &&
			       (column->unit != UNIT_BYTES || power_is_level(column->name)));
}

static bool has_difference(const struct view_column *column)
{
	return column->unit != UNIT_TEXT && is_shown(column, false);
}

/* AMOUNT_NONE unless both measured it. */
static amount difference(const struct run *first, const struct run *run, struct str name)
{
	size_t places[] = {view_find(&first->table, name), view_find(&run->table, name)};

	if (places[0] == NO_COLUMN || places[1] == NO_COLUMN)
		return AMOUNT_NONE;

	amount before = view_value(&first->table, 0, places[0]).exact;
	amount after = view_value(&run->table, 0, places[1]).exact;

	return before == AMOUNT_NONE || after == AMOUNT_NONE ? AMOUNT_NONE : after - before;
}

static void add_difference(struct view *view, const struct view_column *column, amount change,
			   bool for_people)
{
	struct buf raw = {0};
	struct buf text = {0};

	amount_write(&raw, change, column->unit == UNIT_PLAIN ? 3 : 0);
	if (for_people && change > 0)
		buf_add_char(&text, '+');
	unit_add(&text, for_people ? column->unit : UNIT_PLAIN, buf_str(&raw));
	view_text(view, buf_str(&text));
	if (power_is_level(column->name) && change && change != AMOUNT_NONE)
		view_color(view, change > 0 ? ANSI_RED : ANSI_GREEN);
	buf_free(&raw);
	buf_free(&text);
}

static void add_difference_row(struct view *view, const struct run *first, const struct run *run)
{
	char *label = format_new("%s vs %s", run->label, first->label);

	view_text(view, escape_keep(str_of(label)));
	for (size_t i = 0; i < first->table.columns.count; i++) {
		const struct view_column *column = &first->table.columns.items[i];

		if (is_shown(column, true))
			add_difference(view, column, difference(first, run, column->name), true);
	}
	free(label);
}

static void add_columns(struct view *view, const struct view *shape, bool for_people)
{
	const struct view_column *columns = shape->columns.items;

	view_column(view, STR("scenario"), UNIT_TEXT, 0);
	for (size_t i = 0; i < shape->columns.count; i++)
		if (is_shown(&columns[i], for_people))
			view_column(view, columns[i].name, columns[i].unit, columns[i].style);
	for (size_t i = 0; i < shape->columns.count && !for_people; i++) {
		char *name = format_new("%.*s_change", STR_ARG(columns[i].name));

		if (has_difference(&columns[i]))
			view_column(view, str_keep(str_of(name)), columns[i].unit, 0);
		free(name);
	}
}

void scenarios_view(struct view *view, const struct run *runs, size_t count, bool for_people)
{
	const struct view_column *columns = runs->table.columns.items;
	size_t width = runs->table.columns.count;

	add_columns(view, &runs->table, for_people);
	buf_add(&view->title, cell_of(runs, 0, STR("process")));
	for (const struct run *run = runs; run < runs + count; run++) {
		view_text(view, escape_keep(str_of(run->label)));
		for (size_t i = 0; i < width; i++)
			if (is_shown(&columns[i], for_people))
				view_text(view, cell_of(run, 0, columns[i].name));
		for (size_t i = 0; i < width && !for_people; i++)
			if (has_difference(&columns[i]))
				add_difference(view, &columns[i],
					       run == runs ? AMOUNT_NONE
							   : difference(runs, run, columns[i].name),
					       false);
	}
	for (size_t i = 1; i < count && for_people; i++)
		add_difference_row(view, runs, &runs[i]);
}
