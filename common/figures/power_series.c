#include "figures/power_series.h"

#include <math.h>

#include "figures/power_parts.h"
#include "table/terminal.h"

/* Where each subject is in the ranking, by its number. Free it. */
static size_t *ranks_of(const struct power *power)
{
	size_t *ranks = xcalloc(power->subjects.count, sizeof(*ranks));

	for (size_t i = 0; i < power->subjects.count; i++)
		ranks[power->subjects.items[i].number] = i;
	return ranks;
}

static bool is_in_series(const struct power *power, size_t figure)
{
	return power_figures[figure].series_name && power->has[power_figures[figure].table];
}

size_t power_series_view(struct power *power, struct view *view, size_t limit,
			 const struct view_options *options)
{
	size_t shown = power_shown_count(power, limit);
	size_t *ranks = ranks_of(power);

	view_column(view, STR("time"), UNIT_NS, 0);
	view_column(view, STR("duration"), UNIT_NS, 0);
	view_column(view, STR("process"), UNIT_TEXT, 0);
	view_column(view, STR("pid"), UNIT_PLAIN, 0);
	for (size_t i = 0; i < POWER_FIGURES; i++)
		if (is_in_series(power, i))
			view_column(view, str_of(power_figures[i].series_name),
				    power_figures[i].unit, 0);
	if (shown < power->process_count)
		view_column(view, STR("cut"), UNIT_TEXT, 0);

	struct power_point next;

	for (bool more = points_next(power->points, &next); more;) {
		uint64_t row = next.row;
		size_t rank = ranks[next.subject];

		if (rank > shown) {
			more = points_next(power->points, &next);
			continue;
		}
		view_number(view, next.start);
		view_number(view, next.duration);
		view_text(view, power->subjects.items[rank].name);
		view_text(view, power->subjects.items[rank].pid);
		for (size_t i = 0; i < POWER_FIGURES; i++) {
			bool has = more && next.row == row && next.figure == i;

			if (is_in_series(power, i))
				power_add_cell(view, &power_figures[i],
					       has ? next.value : AMOUNT_NONE);
			if (has)
				more = points_next(power->points, &next);
		}
		if (shown < power->process_count)
			view_text(view, STR(CUT_OTHER));
		view_print_part(view, options);
	}
	free(ranks);
	return power->process_count - shown;
}

struct sparkline_axis {
	double start;
	double end;
	size_t width;
};

static size_t room_for_line(const struct power *power, size_t shown, size_t width)
{
	enum { OTHER_COLUMNS = 52, SHORTEST_NAME = 8, SHORTEST = 16, LONGEST = 100 };
	size_t name = SHORTEST_NAME;

	for (size_t i = 1; i <= shown; i++)
		if (text_width(power->subjects.items[i].name) > name)
			name = text_width(power->subjects.items[i].name);
	return (size_t)fmax(SHORTEST,
			    fmin(LONGEST, (double)width - (double)(name + OTHER_COLUMNS)));
}

/* Rows last about a second, so a cell is no shorter than that. */
static struct sparkline_axis axis_of(const struct power *power, size_t width)
{
	uint64_t start;
	uint64_t end;

	points_extent(power->points, &start, &end);
	return (struct sparkline_axis){
		(double)start, (double)end,
		(size_t)fmax(1, fmin((double)width, round((double)(end - start) / 1e9)))};
}

/* A cell holds the highest value in its time, so that a spike stays visible. */
static void draw_point(amount *cells, const struct sparkline_axis *axis,
		       const struct power_point *point)
{
	double scale = (double)axis->width / fmax(1, axis->end - axis->start);
	double from = ((double)point->start - axis->start) * scale;
	double to = from + (double)point->duration * scale;
	bool is_short = round(from) >= round(to);
	size_t first =
		(size_t)fmin(is_short ? (from + to) / 2 : round(from), (double)axis->width - 1);
	size_t end = is_short ? first + 1 : (size_t)round(to);

	for (size_t i = first; i < end && i < axis->width; i++)
		cells[i] = cells[i] > point->value ? cells[i] : point->value;
}

static void add_sparkline(struct view *view, const struct power_subject *subject,
			  const struct power_figure *figure, const struct power_point *peak,
			  const amount *cells, size_t width)
{
	static const char *const blocks[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	struct buf text = {0};
	struct view raw = {0};
	amount top = peak->value;

	if (top == AMOUNT_NONE)
		return;
	view_text(view, subject->number ? subject->name : STR("[device]"));
	view_text(view, subject->pid);
	view_text(view, str_of(figure->series_name));
	power_add_cell(&raw, figure, top);
	unit_add(&text, figure->unit, raw.cells.items[0]);
	view_text(view, buf_str(&text));
	text.size = 0;
	if (top > 0)
		buf_printf(&text, "%.1fs", (double)peak->start / 1e9);
	view_text(view, buf_str(&text));
	text.size = 0;
	for (size_t i = 0; i < width; i++) {
		size_t level = cells[i] > 0 ? (size_t)((cells[i] * 8 - 1) / top) + 1 : 0;

		buf_add(&text, str_of(cells[i] == AMOUNT_NONE ? " " : blocks[level]));
	}
	view_text(view, buf_str(&text));
	view_free(&raw);
	buf_free(&text);
}

size_t power_sparkline_view(struct power *power, struct view *view, size_t limit, size_t width)
{
	size_t shown = power_shown_count(power, limit);
	struct sparkline_axis axis = axis_of(power, room_for_line(power, shown, width));
	size_t *ranks = ranks_of(power);
	size_t cell_count = (shown + 1) * POWER_FIGURES * axis.width;
	amount *cells = xcalloc(cell_count, sizeof(*cells));
	struct power_point *peaks = xcalloc((shown + 1) * POWER_FIGURES, sizeof(*peaks));
	char *heading = format_new("%.1fs to %.1fs", axis.start / 1e9, axis.end / 1e9);

	view_column(view, STR("process"), UNIT_TEXT, 0);
	view_column(view, STR("pid"), UNIT_PLAIN, STYLE_DIM);
	view_column(view, STR("figure"), UNIT_TEXT, 0);
	view_column(view, STR("peak"), UNIT_PLAIN, 0);
	view_column(view, STR("at"), UNIT_PLAIN, 0);
	view_column(view, str_keep(str_of(heading)), UNIT_TEXT, 0);
	for (size_t i = 0; i < cell_count; i++)
		cells[i] = peaks[i / axis.width].value = AMOUNT_NONE;
	for (struct power_point point; points_next(power->points, &point);) {
		size_t line = ranks[point.subject] * POWER_FIGURES + point.figure;

		if (ranks[point.subject] > shown)
			continue;
		draw_point(cells + line * axis.width, &axis, &point);
		if (point.value > peaks[line].value)
			peaks[line] = point;
	}
	for (size_t i = 1; i <= shown + 1; i++) {
		size_t rank = i % (shown + 1); /* the device comes last */

		for (size_t j = 0; j < POWER_FIGURES; j++)
			add_sparkline(view, &power->subjects.items[rank], &power_figures[j],
				      &peaks[rank * POWER_FIGURES + j],
				      cells + (rank * POWER_FIGURES + j) * axis.width, axis.width);
	}
	free(heading);
	free(peaks);
	free(cells);
	free(ranks);
	return power->process_count - shown;
}
