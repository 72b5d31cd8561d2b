#include "annotate/page.h"

#include <inttypes.h>

#include "aggregate/name_fit.h"
#include "base/file.h"
#include "base/percent.h"
#include "base/utf8.h"
#include "table/terminal.h"

enum { FIGURE_WIDTH = 7, BAR_WIDTH = 8, ROOMY = 100, NARROW = 60, FAINTEST = 50 };
enum { SHORTEST_NAME = 12 };

bool page_is_hot(const struct page *page, struct heat heat)
{
	uint64_t whole = page->annotation->heat.weight;

	if (!whole)
		return true;
	if (page->min_pct >= 0)
		return heat.weight >= least_weight(page->min_pct, whole);
	return heat.weight && heat.weight >= page->hottest / FAINTEST;
}

const char *page_color(const struct page *page, struct heat heat)
{
	if (!heat.weight)
		return NULL;
	if (heat.weight >= page->hottest / 2)
		return ANSI_RED;
	return heat.weight >= page->hottest / 8 ? ANSI_YELLOW : ANSI_GREEN;
}

void page_add(struct page *page, const char *color, struct str text, size_t most)
{
	size_t room = page->width > page->used ? page->width - page->used : 0;

	room = most < room ? most : room;
	if (!text.size || !room)
		return;
	buf_repeat(&page->text, STR(" "), page->owed);
	page->owed = 0;
	if (page->color && color)
		buf_add(&page->text, str_of(color));

	struct buf printable = {0};

	utf8_add_printable(&printable, text);
	page->used += text_add_fitted(&page->text, buf_str(&printable), room, room);
	buf_free(&printable);
	if (page->color && color)
		buf_add(&page->text, STR(ANSI_RESET));
}

/* Replaces whatever is nested that deep in brackets with "…". */
static void add_outline(struct buf *to, struct str name, int brackets)
{
	int depth = 0;

	for (size_t at = 0; at < name.size; at++) {
		int before = depth;

		depth = name_depth_after(name, at, depth);
		if (before < brackets || depth < brackets)
			buf_add_char(to, name.data[at]);
		else if (!str_ends(buf_str(to), "…"))
			buf_add(to, STR("…"));
	}
}

void name_add_fitted(struct buf *to, struct str name, size_t width)
{
	struct buf outline = {0};
	struct str text = name;

	for (int brackets = 2; brackets && text_width(text) > width; brackets--) {
		outline.size = 0;
		add_outline(&outline, name, brackets);
		text = buf_str(&outline);
	}
	text_add_fitted(to, text, width, 0);
	buf_free(&outline);
}

void page_add_name(struct page *page, const char *color, struct str name, size_t spare)
{
	size_t room = page->width > page->used ? page->width - page->used : 1;

	page->scratch.size = 0;
	name_add_fitted(&page->scratch, name, room >= spare + SHORTEST_NAME ? room - spare : room);
	page_add(page, color, buf_str(&page->scratch), SIZE_MAX);
}

void page_printf(struct page *page, const char *color, const char *format, ...)
{
	va_list arguments;

	page->scratch.size = 0;
	va_start(arguments, format);
	buf_vprintf(&page->scratch, format, arguments);
	va_end(arguments);
	page_add(page, color, buf_str(&page->scratch), SIZE_MAX);
}

void page_move(struct page *page, size_t cell)
{
	if (cell > page->used) {
		page->owed += cell - page->used;
		page->used = cell;
	}
}

void page_end_line(struct page *page)
{
	buf_add_char(&page->text, '\n');
	page->used = page->owed = 0;
}

static void add_figure(struct page *page, const char *color, struct str text)
{
	size_t end = page->used + FIGURE_WIDTH;
	size_t width = text_width(text);

	page_move(page, width < FIGURE_WIDTH ? end - width : 0);
	page_add(page, color, text, SIZE_MAX);
	page_move(page, page->used + 1);
}

static void add_number(struct page *page, const char *color, bool shown, enum unit unit,
		       double value)
{
	page->scratch.size = 0;
	if (shown)
		unit_add_number(&page->scratch, unit, value);
	add_figure(page, color, buf_str(&page->scratch));
}

/* Time samples all weigh the same, so their weight would only repeat their count. */
static bool shows_weight(const struct page *page)
{
	return page->totals->uncounted || (event_unit(page->totals->event) != UNIT_NS &&
					   page->totals->weight != page->totals->samples);
}

static size_t bar_width(const struct page *page)
{
	return page->width >= ROOMY ? BAR_WIDTH : page->width >= NARROW ? BAR_WIDTH / 2 : 1;
}

void page_gutter(struct page *page, struct heat heat, bool bar)
{
	const char *color = bar ? page_color(page, heat) : ANSI_DIM;
	uint64_t whole = page->annotation->heat.weight;

	if (!page->totals->uncounted)
		add_number(page, color, heat.samples, UNIT_PLAIN, (double)heat.samples);
	if (shows_weight(page))
		add_number(page, color, heat.samples, event_unit(page->totals->event),
			   (double)heat.weight);
	add_number(page, color, heat.samples && whole, UNIT_PERCENT,
		   percent_of(heat.weight, whole));

	size_t end = page->used + bar_width(page) + 1;

	page->scratch.size = 0;
	if (bar && heat.weight)
		text_add_bar(&page->scratch, (double)heat.weight / (double)page->full_bar,
			     bar_width(page));
	page_add(page, color, buf_str(&page->scratch), SIZE_MAX);
	page_move(page, end);
}

void page_headings(struct page *page)
{
	if (!page->totals->uncounted)
		add_figure(page, ANSI_BOLD, STR("samples"));
	if (shows_weight(page))
		add_figure(page, ANSI_BOLD, STR("weight"));
	add_figure(page, ANSI_BOLD, STR("%"));
	page_move(page, page->used + bar_width(page) + 1);
}

const struct source_origin *page_readable_origin(struct page *page, const struct annotated *row)
{
	for (size_t i = 0; i < row->depth; i++)
		if (source_line_count(&page->sources, row->origins[i].file))
			return &row->origins[i];
	return NULL;
}

const char *origin_place(const struct source_origin *origin)
{
	static struct buf place;

	place.size = 0;
	buf_add(&place, path_base(origin->file));
	if (origin->line)
		buf_printf(&place, ":%" PRIu32, origin->line);
	return buf_cstr(&place);
}
