#include "report/text.h"

#include "base/program.h"
#include "base/utf8.h"
#include "table/escape.h"

enum { LONGEST_NAME = 120 };

static struct str shortened(struct str text)
{
	size_t size = text.size < LONGEST_NAME ? text.size : LONGEST_NAME;

	while (size && size < text.size &&
	       ((text.data[size] & 0xc0) == 0x80 || text.data[size - 1] == '\\'))
		size--;
	return (struct str){text.data, size};
}

void report_add_shortened(struct buf *to, struct str name)
{
	struct str start = shortened(name);

	buf_add(to, start);
	buf_add(to, start.size < name.size ? STR("…") : STR(""));
}

/* A code span cannot escape anything, and renderers differ on these within one. */
static bool suits_code_span(struct str text)
{
	for (size_t i = 0; i < text.size; i++)
		if (strchr("`\\|<", text.data[i]))
			return false;
	return str_trim(text).size;
}

static void add_quoted(struct buf *to, struct str text, const char *ending)
{
	if (suits_code_span(text)) {
		buf_printf(to, "`%.*s%s`", STR_ARG(text), ending);
		return;
	}
	buf_add(to, STR("“"));
	markdown_add_text(to, text);
	buf_printf(to, "%s”", ending);
}

void report_add_name(struct buf *to, struct str name)
{
	struct str start = shortened(name);

	add_quoted(to, start, start.size < name.size ? "…" : "");
}

void report_add_path(struct buf *to, const char *path)
{
	add_quoted(to, escape_keep(str_of(path)), "");
}

void report_heading(int level, struct str text)
{
	buf_repeat(&output, STR("#"), (size_t)level);
	buf_add_char(&output, ' ');
	markdown_add_text(&output, text);
	buf_add(&output, STR("\n\n"));
}

static bool is_empty_column(const struct view *view, size_t column)
{
	for (size_t row = 0; row < view_rows(view); row++)
		if (view_cell(view, row, column).size)
			return false;
	return true;
}

/* Leaves out the columns that say nothing, and the ends of names that would fill a page. */
void report_table(const struct view *view)
{
	struct view shown = {0};
	struct buf text = {0};
	bool *empty = xcalloc(view->columns.count + 1, sizeof(*empty));

	for (size_t i = 0; i < view->columns.count; i++) {
		const struct view_column *column = &view->columns.items[i];

		empty[i] = is_empty_column(view, i);
		if (!empty[i])
			view_column(&shown, column->name, column->unit, column->style);
	}
	for (size_t i = 0; view->columns.count && i < view->cells.count; i++) {
		size_t column = i % view->columns.count;
		struct str cell = view->cells.items[i];

		if (empty[column])
			continue;
		text.size = 0;
		if (str_is(view->columns.items[column].name, "function"))
			report_add_shortened(&text, cell);
		else
			buf_add(&text, cell);
		view_text(&shown, buf_str(&text));
	}
	if (view_rows(&shown)) {
		view_print(&shown, &(struct view_options){.format = FORMAT_MARKDOWN});
		buf_add_char(&output, '\n');
	}
	free(empty);
	buf_free(&text);
	view_free(&shown);
}

/* The text could end a fenced block, but cannot end an indented one. */
void report_code(struct str lines)
{
	while (lines.size) {
		struct str line = str_cut(&lines, '\n');

		line.size -= str_ends(line, "\r");
		buf_add(&output, STR("    "));
		while (line.size) {
			struct str part = str_cut(&line, '\t');

			utf8_add_printable(&output, part);
			buf_add(&output, line.size ? STR("\t") : STR(""));
		}
		buf_add_char(&output, '\n');
	}
	buf_add_char(&output, '\n');
}

void report_paragraph(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buf_vprintf(&output, format, arguments);
	va_end(arguments);
	buf_add(&output, STR("\n\n"));
}
