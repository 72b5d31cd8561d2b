/* What the parts of an annotation for people share: lines that start with a gutter of figures. */
#ifndef XT_ANNOTATE_PAGE_H
#define XT_ANNOTATE_PAGE_H

#include "annotate/print.h"
#include "annotate/source_files.h"

#define ANSI_CYAN "\033[36m"

struct page {
	const struct annotation *annotation;
	const struct totals *totals;
	struct source_files sources;
	bool color;
	size_t width;
	size_t context;
	double min_pct;
	uint64_t hottest; /* the weight of the heaviest instruction, or line */
	uint64_t full_bar;

	struct buf text;
	size_t used; /* cells used in the current line */
	size_t owed; /* spaces, written only if text follows */
	struct buf scratch;
};

/* Whether it is hot enough to be shown as more than context. */
bool page_is_hot(const struct page *page, struct heat heat);
/* NULL for no weight. */
const char *page_color(const struct page *page, struct heat heat);

/* Both start a line with a gutter of the same width, which is blank if there are no samples. */
void page_gutter(struct page *page, struct heat heat, bool bar);
void page_headings(struct page *page);

/* Adds printable text, cut to `most` cells and to the page. The colour may be NULL. */
void page_add(struct page *page, const char *color, struct str text, size_t most);
PRINTF_LIKE(3, 4) void page_printf(struct page *page, const char *color, const char *format, ...);
/* Adds a function's name, fitted as below, and leaves `spare` cells of the line if it can. */
void page_add_name(struct page *page, const char *color, struct str name, size_t spare);
/* A name that is too wide loses what is in its brackets, the innermost first, then its start. */
void name_add_fitted(struct buf *to, struct str name, size_t width);
/* Pads the line up to that cell, unless it is already longer. */
void page_move(struct page *page, size_t cell);
void page_end_line(struct page *page);

/* The innermost origin whose source file was found, or NULL. */
const struct source_origin *page_readable_origin(struct page *page, const struct annotated *row);
/* A text such as "main.c:12", which lasts until the next call. */
const char *origin_place(const struct source_origin *origin);

/* The instructions of each listing, under their source lines if `interleaved`. */
void page_add_listings(struct page *page, bool interleaved);
/* The hot source lines. False if no instruction has a line. */
bool page_add_snippets(struct page *page);

#endif
