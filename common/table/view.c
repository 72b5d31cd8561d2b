#include "table/view.h"

#include <stdio.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/number.h"
#include "base/percent.h"
#include "base/utf8.h"
#include "table/row_writer.h"

const struct option view_option_table[] = {
	{"format", "table|tsv|json|markdown", OPTION_CHOICE, offsetof(struct view_options, format),
	 "how to print (table on a terminal, else tsv)"},
	{"json", NULL, OPTION_FLAG, offsetof(struct view_options, json), "write NDJSON"},
	{"color", "auto|always|never", OPTION_CHOICE, offsetof(struct view_options, color),
	 "when a table has colour"},
	{0},
};

enum view_format view_format(const struct view_options *options)
{
	if (options->json && options->format && options->format != FORMAT_JSON)
		die("--json and --format ask for different things; give one");
	if (options->json)
		return FORMAT_JSON;
	if (options->format)
		return (enum view_format)options->format;
	return isatty(STDOUT_FILENO) ? FORMAT_TABLE : FORMAT_TSV;
}

bool view_wants_color(const struct view_options *options)
{
	if (options->color == COLOR_ALWAYS || options->color == COLOR_NEVER)
		return options->color == COLOR_ALWAYS;
	return isatty(STDOUT_FILENO) && !str_of(getenv("NO_COLOR")).size &&
	       !str_is(str_of(getenv("TERM")), "dumb");
}

void view_column(struct view *view, struct str name, enum unit unit, unsigned style)
{
	LIST_PUSH(view->columns, (struct view_column){str_keep(name), unit, style});
}

void view_text(struct view *view, struct str text)
{
	struct buf clean = {0};

	if (utf8_printable_span(text) < text.size) {
		utf8_add_printable(&clean, text);
		text = buf_str(&clean);
	}
	text.data = arena_copy(&view->texts, text.data, text.size);
	LIST_PUSH(view->cells, text);
	buf_free(&clean);
}

void view_number(struct view *view, uint64_t number)
{
	view_number_if(view, true, number);
}

void view_number_if(struct view *view, bool known, uint64_t number)
{
	char digits[NUMBER_ROOM];

	view_text(view, known ? str_between(digits, put_u64(digits, number)) : STR(""));
}

void view_percent(struct view *view, uint64_t part, uint64_t whole)
{
	char digits[NUMBER_ROOM] = "";

	if (whole)
		snprintf(digits, sizeof(digits), "%.2f", percent_of(part, whole));
	view_text(view, str_of(digits));
}

void view_color(struct view *view, const char *color)
{
	GROW(view->colors.items, view->colors.capacity, view->cells.count);
	view->colors.items[view->cells.count - 1] = color;
}

void view_add_shown(struct buf *to, const struct view_column *column, struct str cell)
{
	if ((column->style & STYLE_SIGNED) && cell.size && cell.data[0] != '-' &&
	    !str_is(cell, "0"))
		buf_add_char(to, '+');
	unit_add(to, column->unit, cell);
}

static void print_rows(const struct view *view, bool json)
{
	struct row_writer writer = {.json = json};
	struct buf header = {0};
	struct buf types = {0};

	for (size_t i = 0; i < view->columns.count; i++) {
		buf_add_item(&header, "\t", view->columns.items[i].name);
		buf_add_char(&types,
			     view->columns.items[i].unit == UNIT_TEXT ? COLUMN_TEXT : COLUMN_ANY);
	}

	const struct columns *columns = columns_keep(buf_str(&header), buf_str(&types));

	if (view->continued)
		writer.columns = columns;
	row_writer_header(&writer, columns);
	for (size_t row = 0; row < view_rows(view); row++) {
		row_begin(&writer, columns);
		for (size_t i = 0; i < columns->count; i++) {
			if (i)
				buf_add_char(&output, '\t');
			buf_add(&output, view_cell(view, row, i));
		}
		row_end(&writer);
	}
	row_writer_free(&writer);
	buf_free(&header);
	buf_free(&types);
}

/* Whether Markdown, GitHub's included, could take this character for markup or start a link. */
static bool is_markup(struct str text, size_t at)
{
	char c = text.data[at];

	if (c == '_')
		return !at || at + 1 == text.size || !is_alphanumeric(text.data[at - 1]) ||
		       !is_alphanumeric(text.data[at + 1]);
	if (c == ':')
		return str_starts(str_skip(text, at), "://");
	if (c == '.')
		return str_ends((struct str){text.data, at}, "www");
	return c && strchr("\\`*[]<>|&~$#@", c);
}

void markdown_add_text(struct buf *to, struct str text)
{
	for (size_t at = 0; at < text.size; at++) {
		if (is_markup(text, at))
			buf_add_char(to, '\\');
		buf_add_char(to, text.data[at]);
		at += str_starts(str_skip(text, at), "\\\\");
	}
}

static void print_markdown_row(const struct view *view, size_t row)
{
	struct buf shown = {0};

	for (size_t i = 0; i < view->columns.count; i++) {
		shown.size = 0;
		view_add_shown(&shown, &view->columns.items[i], view_cell(view, row, i));
		buf_add(&output, STR("| "));
		markdown_add_text(&output, buf_str(&shown));
		buf_add_char(&output, ' ');
	}
	buf_add(&output, STR("|\n"));
	output_step();
	buf_free(&shown);
}

static void print_markdown(const struct view *view)
{
	for (size_t i = 0; i < view->columns.count; i++) {
		buf_add(&output, STR("| "));
		markdown_add_text(&output, view->columns.items[i].name);
		buf_add_char(&output, ' ');
	}
	buf_add(&output, STR("|\n"));
	for (size_t i = 0; i < view->columns.count; i++)
		buf_add(&output,
			unit_is_number(view->columns.items[i].unit) ? STR("|---:") : STR("|---"));
	buf_add(&output, STR("|\n"));
	for (size_t row = 0; row < view_rows(view); row++)
		print_markdown_row(view, row);
}

void view_print(const struct view *view, const struct view_options *options)
{
	enum view_format format = view_format(options);

	if (format == FORMAT_TABLE)
		view_print_terminal(view, view_wants_color(options));
	else if (format == FORMAT_MARKDOWN)
		print_markdown(view);
	else
		print_rows(view, format == FORMAT_JSON);
}

void view_print_part(struct view *view, const struct view_options *options)
{
	enum { MOST_CELLS = 16 * 1024 };

	if (view->cells.count < MOST_CELLS || format_is_for_people(view_format(options)))
		return;
	view_print(view, options);
	view->continued = true;
	view->cells.count = 0;
	arena_reset(&view->texts);
}

void view_print_line(struct str text, const struct view_options *options)
{
	if (!text.size)
		return;
	if (view_format(options) == FORMAT_MARKDOWN) {
		markdown_add_text(&output, text);
		buf_add(&output, STR("  "));
	} else {
		utf8_add_printable(&output, text);
	}
	buf_add_char(&output, '\n');
}

void view_keep_rows(struct view *view, const bool *stays)
{
	size_t width = view->columns.count;
	size_t kept = 0;

	for (size_t row = 0; row < view_rows(view); row++)
		if (stays[row])
			memmove(view->cells.items + kept++ * width, view->cells.items + row * width,
				width * sizeof(struct str));
	view->cells.count = kept * width;
	for (size_t i = 0; i < view->colors.capacity; i++)
		view->colors.items[i] = NULL;
}

void view_lead_with(struct view *view, struct str name)
{
	struct view_column *columns = view->columns.items;
	size_t at = 0;

	while (!str_eq(columns[at].name, name))
		at++;

	struct view_column column = columns[at];

	memmove(columns + 1, columns, at * sizeof(*columns));
	columns[0] = column;
	for (size_t row = 0; row < view_rows(view); row++) {
		struct str *cells = view->cells.items + row * view->columns.count;
		struct str cell = cells[at];

		memmove(cells + 1, cells, at * sizeof(*cells));
		cells[0] = cell;
	}
}

void view_free(struct view *view)
{
	buf_free(&view->title);
	free(view->columns.items);
	free(view->cells.items);
	free(view->colors.items);
	arena_free(&view->texts);
	*view = (struct view){0};
}
