/* A view as an aligned table that fits the terminal's width. */
#include "table/view.h"

#include "base/number.h"
#include "base/program.h"
#include "base/utf8.h"
#include "table/terminal.h"

enum { GAP = 2, BAR_WIDTH = 8, NARROWEST = 12, READABLE = 36, ROOMY = 100 };

struct layout {
	const struct view *view;
	bool color;
	size_t *widths; /* 0 for a column that is not shown */
	size_t bar_width;
	struct buf cell;
};

static struct str shown_cell(struct layout *layout, size_t row, size_t column)
{
	const struct view *view = layout->view;
	struct str text = view_cell(view, row, column);
	uint64_t depth = 0;

	layout->cell.size = 0;
	for (size_t i = 0; i < view->columns.count; i++)
		if ((view->columns.items[column].style & STYLE_INDENTED) &&
		    (view->columns.items[i].style & STYLE_DEPTH) &&
		    parse_u64(view_cell(view, row, i), &depth))
			buf_repeat(&layout->cell, STR(" "), depth);
	for (const char *at; (at = str_find(text, STR("\\\\")));) {
		buf_add(&layout->cell, str_between(text.data, at + 1));
		text = str_between(at + 2, text.data + text.size);
	}
	view_add_shown(&layout->cell, &view->columns.items[column], text);
	return buf_str(&layout->cell);
}

static struct str heading(const struct view_column *column)
{
	return column->unit == UNIT_PERCENT && str_ends(column->name, "_pct") ? STR("%")
									      : column->name;
}

/*
 * Returns the width of the whole table. A column that is empty all the way is left out, and so are
 * dim numbers at a `thrift` of 1, and dim text at 2.
 */
static size_t measure(struct layout *layout, int thrift)
{
	const struct view *view = layout->view;
	size_t total = 0;

	for (size_t i = 0; i < view->columns.count; i++) {
		const struct view_column *column = &view->columns.items[i];
		size_t width = 0;

		for (size_t row = 0; row < view_rows(view); row++) {
			size_t cell = text_width(shown_cell(layout, row, i));

			width = cell > width ? cell : width;
		}
		layout->widths[i] = 0;
		if ((column->style & (STYLE_DEPTH | STYLE_HIDDEN)) || (!width && view_rows(view)) ||
		    ((column->style & STYLE_DIM) && thrift > !unit_is_number(column->unit)))
			continue;
		if (width < text_width(heading(column)))
			width = text_width(heading(column));
		layout->widths[i] = width;
		total += width + (total ? GAP : 0);
		if (column->style & STYLE_BAR)
			total += layout->bar_width + 1;
	}
	return total;
}

/*
 * Takes up to `excess` cells from the widest texts of that dimness, and returns the excess that
 * remains.
 */
static size_t narrow(struct layout *layout, size_t excess, bool dim, size_t least)
{
	for (; excess; excess--) {
		size_t *widest = NULL;

		for (size_t i = 0; i < layout->view->columns.count; i++) {
			const struct view_column *column = &layout->view->columns.items[i];

			if (!unit_is_number(column->unit) && !(column->style & STYLE_WHOLE) &&
			    !(column->style & STYLE_DIM) == !dim &&
			    layout->widths[i] > (widest ? *widest : least))
				widest = &layout->widths[i];
		}
		if (!widest)
			break;
		--*widest;
	}
	return excess;
}

/* Names matter most, so they are cut hard only when the dim columns have gone, numbers first. */
static void fit(struct layout *layout, size_t room)
{
	for (int step = 0; step <= 2; step++) {
		size_t total = measure(layout, step);
		size_t excess = total > room ? total - room : 0;

		excess = narrow(layout, narrow(layout, excess, true, 2 * NARROWEST), false,
				2 * READABLE);
		excess = narrow(layout, narrow(layout, excess, true, NARROWEST), false,
				step < 2 ? READABLE : NARROWEST);
		if (!excess)
			return;
	}
}

static void paint(const struct layout *layout, const char *code)
{
	if (layout->color && code)
		buf_add(&output, str_of(code));
}

static size_t print_bar(struct layout *layout, struct str percent)
{
	uint64_t hundredths = 0;

	if (!parse_scaled(percent, 100, &hundredths))
		return 0;
	paint(layout, hundredths >= 2000 ? ANSI_RED : hundredths >= 500 ? ANSI_YELLOW : ANSI_GREEN);

	size_t used = text_add_bar(&output, (double)hundredths / 10000, layout->bar_width);

	paint(layout, ANSI_RESET);
	return used;
}

/*
 * How much of its start a name keeps when cut. A name with parameters says most at its start, and
 * any other at its end.
 */
static size_t head_of(const struct view_column *column, struct str text, size_t width)
{
	size_t indent = text.size - str_trim(text).size;

	if (column->style & STYLE_PATH)
		return 0;
	if ((column->style & STYLE_DIM) || str_ends(text, ")") || str_ends(text, "const") ||
	    indent >= width)
		return width;
	return indent + (width - indent) / 3;
}

static const char *color_of(const struct view *view, size_t row, size_t column)
{
	size_t cell = row * view->columns.count + column;

	if (cell < view->colors.capacity && view->colors.items[cell])
		return view->colors.items[cell];
	return view->columns.items[column].style & STYLE_DIM ? ANSI_DIM : NULL;
}

static void print_line(struct layout *layout, size_t row, bool headings)
{
	const struct view *view = layout->view;
	size_t owed = 0; /* spaces, written only if text follows */

	for (size_t i = 0; i < view->columns.count; i++) {
		const struct view_column *column = &view->columns.items[i];
		size_t width = layout->widths[i];

		if (!width)
			continue;

		struct str text = headings ? heading(column) : shown_cell(layout, row, i);
		const char *code = headings ? ANSI_BOLD : color_of(view, row, i);
		size_t used = unit_is_number(column->unit) ? width - text_width(text) : 0;

		owed += used;
		if (text.size) {
			buf_repeat(&output, STR(" "), owed);
			owed = 0;
			paint(layout, code);
			used += text_add_fitted(&output, text, width, head_of(column, text, width));
			paint(layout, code ? ANSI_RESET : NULL);
		}
		owed += width - used + GAP;
		if (!(column->style & STYLE_BAR))
			continue;
		owed += layout->bar_width + 1;
		if (text.size && !headings) {
			buf_add_char(&output, ' ');
			owed -= 1 + print_bar(layout, view_cell(view, row, i));
		}
	}
	buf_add_char(&output, '\n');
	output_step();
}

void view_print_terminal(const struct view *view, bool color)
{
	size_t room = terminal_width();
	struct layout layout = {
		.view = view,
		.color = color,
		.widths = xcalloc(view->columns.count, sizeof(size_t)),
		.bar_width = room >= ROOMY ? BAR_WIDTH : BAR_WIDTH / 2,
	};
	fit(&layout, room);
	if (view->title.size) {
		layout.cell.size = 0;
		utf8_add_printable(&layout.cell, buf_str(&view->title));
		text_add_fitted(&output, buf_str(&layout.cell), room, room);
		buf_add(&output, STR("\n\n"));
	}
	print_line(&layout, 0, true);
	for (size_t row = 0; row < view_rows(view); row++)
		print_line(&layout, row, false);
	free(layout.widths);
	buf_free(&layout.cell);
}
