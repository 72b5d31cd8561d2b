/*
 * A result that is small enough to hold: an aligned table with units, bars and colour on a
 * terminal, and else TSV, NDJSON or Markdown. Declare the columns, add cells row by row, print.
 */
#ifndef XT_TABLE_VIEW_H
#define XT_TABLE_VIEW_H

#include "base/buf.h"
#include "base/mem.h"
#include "base/options.h"
#include "table/columns.h"
#include "table/quantity.h"
#include "table/unit.h"

enum view_format { FORMAT_AUTO, FORMAT_TABLE, FORMAT_TSV, FORMAT_JSON, FORMAT_MARKDOWN };
enum view_color { COLOR_UNSET, COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

struct view_options {
	int format;
	int color;
	bool json;
};

/* --format, --json and --color. */
extern const struct option view_option_table[];

/* The format to use, given the options and what standard output is. Never FORMAT_AUTO. */
enum view_format view_format(const struct view_options *options);
static inline bool format_is_for_people(enum view_format format)
{
	return format == FORMAT_TABLE || format == FORMAT_MARKDOWN;
}

bool view_wants_color(const struct view_options *options);

/* How a column looks to people. Rows for programs are the same whatever these say. */
enum view_style {
	STYLE_BAR = 1,	 /* a percentage that is also drawn */
	STYLE_DIM = 2,	 /* of less interest, and the first to go when the terminal is narrow */
	STYLE_PATH = 4,	 /* when too long, it loses its start and not its end */
	STYLE_DEPTH = 8, /* not shown, but gives the indentation of the next style */
	STYLE_INDENTED = 16,
	STYLE_SIGNED = 32, /* a number above 0 has a plus */
	STYLE_WHOLE = 64,  /* never shortened */
	STYLE_HIDDEN = 128,
};

struct view_column {
	struct str name;
	enum unit unit;
	unsigned style;
};

/* A number of a cell, exactly and also where it is too small or large for that. */
struct number {
	amount exact; /* or AMOUNT_NONE */
	double real;  /* NAN if the cell is no number */
};

/* Of a cell that was read as text. */
struct number number_parse(struct str text);

/* A zeroed one is empty. */
struct view {
	/* Set it before the first cell, for a view that will be judged or compared. */
	bool keeps_numbers;
	LIST(struct number) numbers; /* by cell, as it is printed */
	struct buf title;	     /* for people only; in stream form, like the cells */
	LIST(struct view_column) columns;
	LIST(struct str) cells;
	LIST(const char *) colors; /* of the first `capacity` cells */
	struct arena texts;
	bool continued; /* its header and some rows have been printed */
};

void view_column(struct view *view, struct str name, enum unit unit, unsigned style);

void view_text(struct view *view, struct str text);
void view_number(struct view *view, uint64_t number);
/* Empty unless the number is known. */
void view_number_if(struct view *view, bool known, uint64_t number);
/* Rounded; without `zeros`, those at the end of the decimals are left out. */
void view_amount(struct view *view, amount value, int decimals, bool zeros);
/* A cell of another view or of a stream. */
void view_copy(struct view *view, struct str text, struct number number);
/* In hundredths, as view_percent gives it. */
amount rounded_percent(uint64_t part, uint64_t whole);
/* Empty if the whole is 0. */
void view_percent(struct view *view, uint64_t part, uint64_t whole);
/*
 * Gives the last cell one of the colours of table/terminal.h, or with NULL the colour of its
 * column.
 */
void view_color(struct view *view, const char *color);

/* Adds a cell as people read it. */
void view_add_shown(struct buf *to, const struct view_column *column, struct str cell);

static inline size_t view_rows(const struct view *view)
{
	return view->columns.count ? view->cells.count / view->columns.count : 0;
}

static inline struct str view_cell(const struct view *view, size_t row, size_t column)
{
	return view->cells.items[row * view->columns.count + column];
}

static inline struct number view_value(const struct view *view, size_t row, size_t column)
{
	return view->numbers.items[row * view->columns.count + column];
}

/* The index of the column, or NO_COLUMN. */
size_t view_find(const struct view *view, struct str name);
/* Adds a last column that has the same text in every row. */
void view_add_constant(struct view *view, const char *name, enum unit unit, struct str text);

/*
 * The column `cut` says that rows were left out. Its value names the column by which no omitted row
 * is greater than a shown row. It is CUT_OTHER if there is no such column, and CUT_NONE if nothing
 * was left out.
 */
#define CUT_NONE "none"
#define CUT_OTHER "other"

/* Whether that field of the column `cut` says so. A table of one's own may have such a column. */
bool says_rows_were_cut(struct str field, const struct columns *columns);

/* Moves the column of that name to the front. Its cells must have no colours. */
void view_lead_with(struct view *view, struct str name);

/* Both write to `output`. */
void view_print(const struct view *view, const struct view_options *options);
void view_print_terminal(const struct view *view, bool color);
/* Call it after each row of a long view. Rows for programs are printed and dropped now and then. */
void view_print_part(struct view *view, const struct view_options *options);
/* A line for people to go with a table, such as a heading. An empty one is left out. */
void view_print_line(struct str text, const struct view_options *options);
void view_free(struct view *view);

/* Adds stream-form text so that Markdown shows it as it is. */
void markdown_add_text(struct buf *to, struct str text);

#endif
