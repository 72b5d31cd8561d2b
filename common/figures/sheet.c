#include "figures/sheet.h"

#include <math.h>

#include "base/intern.h"

void sheet_add_exact(struct sheet *sheet, const char *name, amount value, struct str item)
{
	struct figure figure = sheet->next;
	struct str unit = unit_of_name(str_of(name));

	if (value == AMOUNT_NONE)
		return;
	figure.name = str_of(name);
	figure.value = str_starts(unit, "ms") ? value / 1000000 : value;
	figure.unit = unit.size ? unit : figure.unit;
	if (item.size)
		figure.item =
			(struct str){arena_copy(&sheet->items, item.data, item.size), item.size};
	LIST_PUSH(sheet->figures, figure);
}

void sheet_add(struct sheet *sheet, const char *name, double value, struct str item)
{
	sheet_add_exact(sheet, name, amount_of_real(value), item);
}

void sheet_free(struct sheet *sheet)
{
	free(sheet->figures.items);
	arena_free(&sheet->items);
}

static bool is_wanted(const struct figure *figure, const struct sheet_look *look)
{
	return (!figure->is_of_one_row || look->single_rows) &&
	       !(figure->is_dull && look->for_people);
}

bool figure_is_shown(const struct figure *figure, const struct sheet_look *look)
{
	return is_wanted(figure, look) &&
	       figure->standing <= (look->further_items ? FIGURE_FURTHER : FIGURE_SHOWN);
}

static struct figure for_people(struct figure figure)
{
	struct str unit = unit_fitting(figure.unit, fabs(amount_real(figure.value)));

	if (!str_eq(unit, figure.unit))
		figure.value /= (amount)scale_of_unit(unit).factor;
	figure.unit = str_is(unit, "count") ? STR("") : unit;
	return figure;
}

static int decimals_of(amount value, bool is_for_people)
{
	double size = fabs(amount_real(value));

	if (is_for_people)
		return size >= 100 ? 1 : size >= 0.1 ? 2 : 4;
	return size >= 1 ? 3 : 6;
}

void figure_add_unit(struct buf *to, struct str unit)
{
	if (unit.size && !str_is(unit, "%"))
		buf_add_char(to, ' ');
	buf_add(to, str_is(unit, "count/s") ? STR("a second") : unit);
}

void figure_describe(struct buf *to, const struct figure *figure)
{
	struct figure shown = for_people(*figure);

	amount_write_short(to, shown.value, decimals_of(shown.value, true));
	figure_add_unit(to, shown.unit);
}

static void add_row(struct view *view, struct figure figure, bool is_for_people)
{
	figure = is_for_people ? for_people(figure) : figure;
	view_text(view, figure.name);
	view_amount(view, figure.value, decimals_of(figure.value, is_for_people), false);
	view_text(view, figure.unit);
	view_text(view, figure.item);
}

void figures_view(struct view *view, const struct figure *figures, size_t count,
		  const struct sheet_look *look)
{
	LIST(struct figure) cuts = {0};
	struct intern cut_names = {0};

	if (!view->columns.count) {
		view_column(view, STR("metric"), UNIT_TEXT, 0);
		view_column(view, STR("value"), UNIT_PLAIN, 0);
		view_column(view, STR("unit"), UNIT_TEXT, 0);
		view_column(view, STR("item"), UNIT_TEXT, 0);
	}
	for (const struct figure *figure = figures; figure < figures + count; figure++) {
		if (figure_is_shown(figure, look)) {
			add_row(view, *figure, look->for_people);
		} else if (is_wanted(figure, look) && !look->for_people) {
			uint32_t number = intern_add(&cut_names, figure->name);

			if (number >= cuts.count)
				LIST_PUSH(cuts, (struct figure){STR(CUT_METRIC), figure->value,
								figure->unit, figure->name});
			else if (figure->value > cuts.items[number].value)
				cuts.items[number].value = figure->value;
		}
	}
	for (size_t i = 0; i < cuts.count; i++)
		add_row(view, cuts.items[i], false);
	free(cuts.items);
	intern_free(&cut_names);
}
