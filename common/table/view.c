#include "table/view.h"

#include <math.h>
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
	bool wanted = options->color == COLOR_ALWAYS ||
		      (options->color != COLOR_NEVER && isatty(STDOUT_FILENO) &&
		       !str_of(getenv("NO_COLOR")).size && !str_is(str_of(getenv("TERM")), "dumb"));

	if (wanted)
		output_allow_colors();
	return wanted;
}

void view_column(struct view *view, struct str name, enum unit unit, unsigned style)
{
	struct buf clean = {0};

	utf8_add_printable(&clean, name);
	LIST_PUSH(view->columns, (struct view_column){str_keep(buf_str(&clean)), unit, style});
	buf_free(&clean);
}

struct number number_parse(struct str text)
{
	struct number number = {AMOUNT_NONE, NAN};
	char *copy = str_dup(text);
	char *end;
	double real = strtod(copy, &end);

	if (text.size && !*end && strspn(copy, "0123456789+-.eE") == text.size && isfinite(real))
		number.real = real;
	amount_parse(text, &number.exact);
	free(copy);
	return number;
}

void view_copy(struct view *view, struct str text, struct number number)
{
	struct buf clean = {0};

	if (utf8_printable_span(text) < text.size) {
		utf8_add_printable(&clean, text);
		text = buf_str(&clean);
	}
	text.data = arena_copy(&view->texts, text.data, text.size);
	LIST_PUSH(view->cells, text);
	if (view->keeps_numbers)
		LIST_PUSH(view->numbers, number);
	buf_free(&clean);
}

void view_text(struct view *view, struct str text)
{
	view_copy(view, text, (struct number){AMOUNT_NONE, NAN});
}

void view_amount(struct view *view, amount value, int decimals, bool zeros)
{
	struct buf text = {0};

	value = amount_round(value, decimals);
	(zeros ? amount_write : amount_write_short)(&text, value, decimals);
	view_copy(view, buf_str(&text), (struct number){value, amount_real(value)});
	buf_free(&text);
}

void view_number(struct view *view, uint64_t number)
{
	view_number_if(view, true, number);
}

void view_number_if(struct view *view, bool known, uint64_t number)
{
	char digits[NUMBER_ROOM];

	if (known)
		view_copy(view, str_between(digits, put_u64(digits, number)),
			  (struct number){number * AMOUNT_ONE, (double)number});
	else
		view_text(view, STR(""));
}

amount rounded_percent(uint64_t part, uint64_t whole)
{
	return whole ? (amount)rint(percent_of(part, whole) * 100) * (AMOUNT_ONE / 100)
		     : AMOUNT_NONE;
}

void view_percent(struct view *view, uint64_t part, uint64_t whole)
{
	view_amount(view, rounded_percent(part, whole), 2, true);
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

size_t view_find(const struct view *view, struct str name)
{
	for (size_t i = 0; i < view->columns.count; i++)
		if (str_eq(view->columns.items[i].name, name))
			return i;
	return NO_COLUMN;
}

bool says_rows_were_cut(struct str field, const struct columns *columns)
{
	return str_is(field, CUT_OTHER) ||
	       (field.size && columns_find(columns, field) != NO_COLUMN);
}

void view_add_constant(struct view *view, const char *name, enum unit unit, struct str text)
{
	struct view old = *view;
	struct number number = number_parse(text);

	view->cells.items = NULL;
	view->numbers.items = NULL;
	view->cells.count = view->cells.capacity = view->numbers.count = view->numbers.capacity = 0;
	for (size_t i = 0; i < old.cells.count; i++) {
		LIST_PUSH(view->cells, old.cells.items[i]);
		if (view->keeps_numbers)
			LIST_PUSH(view->numbers, old.numbers.items[i]);
		if ((i + 1) % old.columns.count == 0)
			view_copy(view, text, number);
	}
	view_column(view, str_of(name), unit, 0);
	free(old.cells.items);
	free(old.numbers.items);
}

static void move_to_front(void *items, size_t at, size_t size)
{
	char moved[sizeof(struct number) + sizeof(struct view_column)];

	memcpy(moved, (char *)items + at * size, size);
	memmove((char *)items + size, items, at * size);
	memcpy(items, moved, size);
}

void view_lead_with(struct view *view, struct str name)
{
	size_t at = view_find(view, name);

	move_to_front(view->columns.items, at, sizeof(struct view_column));
	for (size_t i = 0; i < view->cells.count; i += view->columns.count) {
		move_to_front(view->cells.items + i, at, sizeof(struct str));
		if (view->keeps_numbers)
			move_to_front(view->numbers.items + i, at, sizeof(struct number));
	}
}

void view_free(struct view *view)
{
	buf_free(&view->title);
	free(view->columns.items);
	free(view->cells.items);
	free(view->numbers.items);
	free(view->colors.items);
	arena_free(&view->texts);
	*view = (struct view){0};
}
