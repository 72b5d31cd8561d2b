#include "figures/sheet.h"

#include <math.h>

/* The first that fits counts. */
static const struct ending {
	const char *text;
	const char *unit;
	int divisor;
} endings[] = {
	{"_ms_per_s", "ms/s", 1000000},
	{"_bytes_per_s", "bytes/s", 1},
	{"_per_s", "count/s", 1},
	{"_ms", "ms", 1000000},
	{"_bytes", "bytes", 1},
	{"_pct", "%", 1},
	{"_pct_per_hour", "%/h", 1},
	{"_mps", "M/s", 1},
	{"seconds", "s", 1},
	{"count", "count", 1},
	{"fps_p50", "count/s", 1},
	{"fps_max", "count/s", 1},
};

/* For people: from this size on, a value in one unit is shown in another. */
static const struct {
	const char *unit;
	double least;
	const char *shown;
	double divisor;
} steps[] = {
	{"ns", 1e10, "s", 1e9},	   {"ns", 1e5, "ms", 1e6},    {"ns", 1e3, "µs", 1e3},
	{"bytes", 1e9, "GB", 1e9}, {"bytes", 1e6, "MB", 1e6}, {"bytes", 1e4, "kB", 1e3},
};

void sheet_start(struct sheet *sheet)
{
	view_column(sheet->view, STR("metric"), UNIT_TEXT, 0);
	view_column(sheet->view, STR("value"), UNIT_PLAIN, 0);
	view_column(sheet->view, STR("unit"), UNIT_TEXT, 0);
	view_column(sheet->view, STR("item"), UNIT_TEXT, 0);
}

static struct ending ending_of(struct str name, const char *otherwise)
{
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (str_ends(name, endings[i].text))
			return endings[i];
	return (struct ending){"", otherwise, 1};
}

static const char *rescale(amount *value, const char *unit)
{
	for (size_t i = 0; i < COUNT_OF(steps); i++)
		if (strcmp(unit, steps[i].unit) == 0 &&
		    fabs(amount_real(*value)) >= steps[i].least) {
			*value /= (amount)steps[i].divisor;
			return steps[i].shown;
		}
	return unit;
}

static int decimals_of(double size, bool for_people)
{
	if (for_people)
		return size >= 100 ? 1 : size >= 0.1 ? 2 : 4;
	return size >= 1 ? 3 : 6;
}

static void add_row(struct sheet *sheet, struct str name, struct str value, const char *unit,
		    struct str item)
{
	view_text(sheet->view, name);
	view_text(sheet->view, value);
	view_text(sheet->view,
		  sheet->for_people && strcmp(unit, "count") == 0 ? STR("") : str_of(unit));
	view_text(sheet->view, item.size ? item : sheet->item);
}

static void add_number(struct sheet *sheet, struct str name, amount value, const char *unit,
		       struct str item)
{
	struct buf text = {0};

	if (sheet->for_people)
		unit = rescale(&value, unit);
	amount_write_short(&text, value, decimals_of(fabs(amount_real(value)), sheet->for_people));
	add_row(sheet, name, buf_str(&text), unit, item);
	buf_free(&text);
}

void sheet_add_exact(struct sheet *sheet, const char *name, amount value, struct str item)
{
	struct ending ending = ending_of(str_of(name), sheet->unit);

	if (value != AMOUNT_NONE)
		add_number(sheet, str_of(name), value / ending.divisor, ending.unit, item);
}

void sheet_add(struct sheet *sheet, const char *name, double value, struct str item)
{
	sheet_add_exact(sheet, name, amount_of_real(value), item);
}

void sheet_add_view(struct sheet *sheet, const struct view *processes)
{
	for (size_t i = 0; i < processes->columns.count; i++) {
		struct view_column column = processes->columns.items[i];
		const char *unit = ending_of(column.name, column.unit == UNIT_COUNT   ? "count"
							  : column.unit == UNIT_BYTES ? "bytes"
										      : "")
					   .unit;

		if (!unit_is_number(column.unit) || str_is(column.name, "pid"))
			continue;
		for (size_t row = 0; row < view_rows(processes); row++) {
			struct str item = view_cell(processes, row, 0);
			amount value;

			if (amount_parse(view_cell(processes, row, i), &value))
				add_number(sheet, column.name, value, unit, item);
		}
	}
}

const char *sheet_unit_of_column(struct str name)
{
	struct scale scale = scale_of_name(name);
	bool raw = scale.factor == 1 && !str_ends(name, "_per_s");

	if (raw && scale.dimension == DIMENSION_TIME)
		return "ns";
	return ending_of(name, raw && scale.dimension == DIMENSION_SIZE ? "bytes" : "").unit;
}
