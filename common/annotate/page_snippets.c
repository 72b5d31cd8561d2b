/* The hot source lines in their context: the heaviest file first, and each in its own order. */
#include "annotate/page.h"

#include "base/map.h"
#include "base/number.h"
#include "table/terminal.h"

struct line {
	struct str file;
	uint32_t number;
	struct heat heat;
	uint64_t file_weight;
	const struct annotated *hottest;
};

struct lines {
	struct line *items;
	size_t count;
	size_t capacity;
};

static int compare_lines(const void *first, const void *second)
{
	const struct line *a = first;
	const struct line *b = second;

	if (a->file_weight != b->file_weight)
		return COMPARE(b->file_weight, a->file_weight);
	return str_eq(a->file, b->file) ? COMPARE(a->number, b->number)
					: str_compare(a->file, b->file);
}

/* Returns the heat of the instructions that have no line. */
static struct heat sum_lines(const struct annotation *annotation, struct lines *lines)
{
	struct intern places = {0};
	struct map file_weights = {0}; /* by the address of the name; one more than the weight */
	struct heat rest = {0};

	for (size_t i = 0; i < annotation->listings.count; i++) {
		const struct listing *listing = &annotation->listings.items[i];

		for (size_t at = 0; at < listing->rows.count; at++) {
			const struct annotated *row = &listing->rows.items[at];
			uint64_t key[] = {(uintptr_t)row->origins->file.data, row->origins->line};

			if (!row->origins->line) {
				heat_add(&rest, row->heat);
				continue;
			}

			uint32_t number = intern_add(&places, KEY_OF(key));
			uint64_t so_far = map_get(&file_weights, key[0]);

			if (number >= lines->count)
				LIST_PUSH(*lines,
					  (struct line){row->origins->file, row->origins->line,
							.hottest = row});
			heat_add(&lines->items[number].heat, row->heat);
			if (row->heat.weight > lines->items[number].hottest->heat.weight)
				lines->items[number].hottest = row;
			map_put(&file_weights, key[0],
				add_capped(so_far ? so_far : 1, row->heat.weight));
		}
	}
	for (size_t i = 0; i < lines->count; i++)
		lines->items[i].file_weight =
			map_get(&file_weights, (uintptr_t)lines->items[i].file.data);
	sort_array(lines->items, lines->count, sizeof(*lines->items), compare_lines);
	intern_free(&places);
	map_free(&file_weights);
	return rest;
}

/*
 * For a line whose source is missing, as in a library: the nearest caller whose source was found.
 */
static void add_stand_in(struct page *page, const struct annotated *row, struct buf *text)
{
	const struct source_origin *call = page_readable_origin(page, row);
	size_t indent = page->used;

	page_add_name(page, ANSI_DIM, row->origins->function, 0);
	if (!call || !source_add_line(text, &page->sources, call->file, call->line))
		return;
	page_end_line(page);
	page_move(page, indent);
	page_printf(page, ANSI_DIM, "inlined at %s: ", origin_place(call));
	page_add(page, NULL, str_trim(buf_str(text)), SIZE_MAX);
}

/* `line` is NULL for one that has no code. */
static void add_line(struct page *page, struct str file, size_t number, const struct line *line,
		     size_t margin)
{
	struct heat heat = line ? line->heat : (struct heat){0};
	struct buf text = {0};

	page_gutter(page, heat, true);
	page_printf(page, ANSI_DIM, "%5zu", number);
	page_move(page, page->used + 2);
	if (source_add_line(&text, &page->sources, file, number))
		page_add(page, page_color(page, heat), buf_since(&text, margin), SIZE_MAX);
	else if (line)
		add_stand_in(page, line->hottest, &text);
	page_end_line(page);
	buf_free(&text);
}

static void add_file_heading(struct page *page, struct str file)
{
	struct buf fitted = {0};

	page_end_line(page);
	page_headings(page);
	text_add_fitted(&fitted, file, page->width > page->used ? page->width - page->used : 1, 0);
	page_add(page, ANSI_BOLD, buf_str(&fitted), SIZE_MAX);
	page_end_line(page);
	buf_free(&fitted);
}

/* The indentation that those lines share, which would only push them off a narrow page. */
static size_t margin_of(struct page *page, struct str file, size_t from, size_t to)
{
	size_t margin = SIZE_MAX;

	for (size_t number = from; number <= to; number++) {
		page->scratch.size = 0;
		source_add_line(&page->scratch, &page->sources, file, number);

		struct str text = str_trim(buf_str(&page->scratch));

		if (text.size && (size_t)(text.data - page->scratch.data) < margin)
			margin = (size_t)(text.data - page->scratch.data);
	}
	return margin;
}

/*
 * A snippet starts at the first hot line from `*hot` on, and takes in further hot lines while their
 * contexts touch.
 */
static bool next_snippet(struct page *page, const struct line **hot, const struct line *end,
			 size_t *from, size_t *to)
{
	bool found = false;

	for (; *hot < end; ++*hot) {
		size_t number = (*hot)->number;

		if (!page_is_hot(page, (*hot)->heat))
			continue;

		size_t length = source_line_count(&page->sources, (*hot)->file);
		size_t context = number <= length ? page->context : 0;
		size_t start = number > context ? number - context : 1;

		if (found && start > *to + 1)
			break;
		*from = found ? *from : start;
		*to = context && number + context > length ? length : number + context;
		found = true;
	}
	return found;
}

/* For the lines of one file. Adds the heat of those that it shows to `sum`. */
static void add_file(struct page *page, const struct line *line, const struct line *end,
		     struct heat *sum)
{
	const struct line *hot = line;
	struct str file = line->file;
	size_t from = 0;
	size_t to = 0;

	for (bool first = true; next_snippet(page, &hot, end, &from, &to); first = false) {
		size_t margin = margin_of(page, file, from, to);

		if (first) {
			add_file_heading(page, file);
		} else if (source_line_count(&page->sources, file)) {
			page_gutter(page, (struct heat){0}, false);
			page_add(page, ANSI_DIM, STR("    …"), SIZE_MAX);
			page_end_line(page);
		}
		for (size_t number = from; number <= to; number++) {
			while (line + 1 < end && line->number < number)
				line++;
			if (line->number == number)
				heat_add(sum, line->heat);
			add_line(page, file, number, line->number == number ? line : NULL, margin);
		}
	}
}

static void add_rest(struct page *page, struct heat heat, const char *what)
{
	if (!heat.samples)
		return;
	page_gutter(page, heat, false);
	page_add(page, ANSI_DIM, str_of(what), SIZE_MAX);
	page_end_line(page);
}

bool page_add_snippets(struct page *page)
{
	struct lines lines = {0};
	struct heat whole = page->annotation->heat;
	struct heat no_line = sum_lines(page->annotation, &lines);
	struct heat shown = no_line;

	if (!lines.count)
		return false;
	page->hottest = 0;
	for (size_t i = 0; i < lines.count; i++)
		if (lines.items[i].heat.weight > page->hottest)
			page->hottest = lines.items[i].heat.weight;
	page->full_bar = page->hottest;
	for (size_t start = 0, end = 0; start < lines.count; start = end) {
		while (end < lines.count && str_eq(lines.items[end].file, lines.items[start].file))
			end++;
		add_file(page, lines.items + start, lines.items + end, &shown);
	}
	if (no_line.samples || shown.samples < whole.samples)
		page_end_line(page);
	add_rest(page, (struct heat){whole.weight - shown.weight, whole.samples - shown.samples},
		 "on other lines");
	add_rest(page, no_line, "on instructions that the compiler gave no line");
	free(lines.items);
	return true;
}
