/* Instructions, with the cold stretches folded. */
#include "annotate/page.h"

#include <inttypes.h>

#include "table/escape.h"
#include "table/terminal.h"

enum {
	SHORTEST_FOLD = 6,
	LONGEST_CHAIN = 5,
	LONGEST_LINE = 120,
	MNEMONIC_WIDTH = 7,
	WIDEST_INSTRUCTION = 44,
	NARROWEST_INSTRUCTION = 24,
	GAP = 2
};

struct listing_layout {
	struct page *page;
	const struct annotated *rows;
	size_t count;
	bool interleaved;
	bool *folded;
	size_t address_width;
	size_t text_width;
	struct buf text;
};

static size_t group_end(const struct listing_layout *layout, size_t at)
{
	const struct annotated *rows = layout->rows;

	for (at++;
	     at < layout->count && rows[at].origins == rows[at - 1].origins && !rows[at].after_gap;)
		at++;
	return at;
}

static struct heat heat_between(const struct listing_layout *layout, size_t start, size_t end)
{
	struct heat heat = {0};

	while (start < end)
		heat_add(&heat, layout->rows[start++].heat);
	return heat;
}

static void fold(struct listing_layout *layout)
{
	size_t context = layout->page->context;

	for (size_t start = 0, end = 0; start < layout->count; start = ++end) {
		while (end < layout->count && !page_is_hot(layout->page, layout->rows[end].heat))
			end++;

		size_t before = start ? context : 0;
		size_t after = end < layout->count ? context : 0;

		if (end - start >= before + after + SHORTEST_FOLD)
			for (size_t i = start + before; i < end - after; i++)
				layout->folded[i] = true;
	}
}

/* If `room` is short, drops a target's address and keeps its name. */
static struct str instruction_text(struct listing_layout *layout, const struct annotated *row,
				   size_t room)
{
	struct str operands = row->text;
	struct str mnemonic = str_cut(&operands, ' ');

	layout->text.size = 0;
	buf_printf(&layout->text, "%-*.*s", operands.size ? MNEMONIC_WIDTH : 0, STR_ARG(mnemonic));

	size_t used = layout->text.size + strlen(" <>");

	if (room > used && layout->text.size + 1 + text_width(operands) > room &&
	    str_starts(operands, "0x") && str_ends(operands, ">")) {
		str_cut(&operands, '<');
		operands.size--;
		buf_add(&layout->text, STR(" <"));
		name_add_fitted(&layout->text, operands, room - used);
		buf_add_char(&layout->text, '>');
	} else if (operands.size) {
		buf_add_item(&layout->text, " ", operands);
	}
	if (row->branch)
		buf_add(&layout->text, row->branch < 0 ? STR(" ↑") : STR(" ↓"));
	return buf_str(&layout->text);
}

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* A narrow terminal cuts the last operands, since the source line matters more. */
static void measure(struct listing_layout *layout, size_t gutter)
{
	size_t place_width = 0;

	layout->text.size = 0;
	buf_add_hex(&layout->text, layout->rows[layout->count - 1].address);
	layout->address_width =
		layout->text.size > strlen("address") ? layout->text.size : strlen("address");
	for (size_t i = 0; i < layout->count; i++) {
		const struct annotated *row = &layout->rows[i];
		size_t place = text_width(str_of(origin_place(row->origins)));
		size_t text = text_width(instruction_text(layout, row, SIZE_MAX));

		if (layout->folded[i])
			continue;
		place_width = place > place_width ? place : place_width;
		layout->text_width = text > layout->text_width ? text : layout->text_width;
	}

	size_t others = gutter + layout->address_width + GAP + GAP + place_width;
	size_t room = layout->page->width > others + NARROWEST_INSTRUCTION
			      ? layout->page->width - others
			      : NARROWEST_INSTRUCTION;

	layout->text_width = smaller(layout->text_width, smaller(room, WIDEST_INSTRUCTION));
}

static void add_inlining(struct page *page, const struct annotated *row)
{
	const struct source_origin *readable = page_readable_origin(page, row);

	page_move(page, page->used + 1);
	if (readable && readable != row->origins)
		page_printf(page, ANSI_DIM, "from %s", origin_place(readable));
	else
		page_add_name(page, ANSI_DIM, row->origins->function, 0);
}

static void add_instruction(struct listing_layout *layout, const struct annotated *row)
{
	struct page *page = layout->page;
	const char *place = layout->interleaved ? "" : origin_place(row->origins);
	size_t place_width = *place ? GAP + text_width(str_of(place)) : 0;

	page_gutter(page, row->heat, !layout->interleaved);
	page_move(page, page->used + (layout->interleaved ? GAP : 0));

	size_t start = page->used + layout->address_width + GAP;

	page_printf(page, ANSI_DIM, "0x%" PRIx64 "%s", row->address, row->is_target ? ":" : "");
	page_move(page, start);

	size_t end = page->used + layout->text_width;
	size_t room = page->width > end + place_width ? page->width - page->used - place_width
						      : layout->text_width;

	page_add(page, page_color(page, row->heat), instruction_text(layout, row, room), room);
	page_move(page, end);
	if (*place) {
		page_move(page, page->used + GAP);
		page_add(page, ANSI_DIM, str_of(place), SIZE_MAX);
		if (row->depth > 1 && page->used + MNEMONIC_WIDTH < page->width)
			add_inlining(page, row);
	}
	page_end_line(page);
}

/* Continues the current line if there is room. A long name is cut to keep the place of the call. */
static void add_call(struct page *page, const char *lead, const struct source_origin *call,
		     size_t indent)
{
	size_t text = text_width(str_of(lead)) + text_width(call->function);
	size_t place = strlen(" at ,") + text_width(str_of(origin_place(call)));

	page_add(page, ANSI_DIM, STR(","), 1);
	if (page->used + 1 + text + place > smaller(page->width, LONGEST_LINE))
		page_end_line(page);
	page_move(page, page->used ? page->used + 1 : indent + GAP);
	page_add(page, ANSI_DIM, str_of(lead), SIZE_MAX);
	page_add_name(page, ANSI_DIM, call->function, place);
	page_printf(page, ANSI_DIM, " at %s", origin_place(call));
}

/* Shortens a long chain, such as Rust's iterators make, to both ends and the user's own line. */
static void add_group_heading(struct listing_layout *layout, const struct annotated *row,
			      struct heat heat)
{
	struct page *page = layout->page;
	const struct source_origin *origin = row->origins;
	const struct source_origin *readable = page_readable_origin(page, row);
	bool skipped = false;

	page_gutter(page, heat, true);

	size_t indent = page->used;

	page_printf(page, ANSI_BOLD, "%s%s", origin_place(origin), origin->file.size ? " " : "");
	page_add_name(page, ANSI_BOLD, origin->function, strlen(","));
	for (size_t i = 1; i < row->depth; i++) {
		bool skip = row->depth > LONGEST_CHAIN && i > 1 && i + 1 < row->depth &&
			    &origin[i] != readable;

		if (!skip)
			add_call(page,
				 i == 1	   ? "inlined into "
				 : skipped ? "… into "
					   : "into ",
				 &origin[i], indent);
		skipped = skip;
	}
	page_end_line(page);
	layout->text.size = 0;
	if (readable &&
	    source_add_line(&layout->text, &page->sources, readable->file, readable->line)) {
		page_move(page, indent);
		if (readable != origin)
			page_printf(page, ANSI_DIM, "%s: ", origin_place(readable));
		page_add(page, ANSI_CYAN, str_trim(buf_str(&layout->text)), SIZE_MAX);
		page_end_line(page);
	}
}

static size_t add_fold(struct listing_layout *layout, size_t start)
{
	size_t end = start;

	while (end < layout->count && layout->folded[end])
		end++;
	page_gutter(layout->page, heat_between(layout, start, end), false);
	page_printf(layout->page, ANSI_DIM, "… %zu cold %s", end - start,
		    layout->rows[start].text.size ? "instructions" : "addresses");
	page_end_line(layout->page);
	return end;
}

static void add_rows(struct listing_layout *layout)
{
	struct page *page = layout->page;

	for (size_t at = 0; at < layout->count;) {
		if (layout->folded[at]) {
			at = add_fold(layout, at);
			continue;
		}

		size_t group = group_end(layout, at);
		size_t end = at;

		while (end < group && !layout->folded[end])
			end++;
		if (at && layout->rows[at].after_gap && !layout->folded[at - 1]) {
			page_gutter(page, (struct heat){0}, false);
			page_add(page, ANSI_DIM, STR("…"), 1);
			page_end_line(page);
		}
		if (layout->interleaved)
			add_group_heading(layout, &layout->rows[at], heat_between(layout, at, end));
		while (at < end)
			add_instruction(layout, &layout->rows[at++]);
	}
}

static void add_heading(struct listing_layout *layout)
{
	struct page *page = layout->page;

	page_headings(page);
	measure(layout, page->used);
	if (layout->interleaved) {
		page_add(page, ANSI_BOLD, STR("source and instructions"), SIZE_MAX);
	} else {
		size_t text = page->used + layout->address_width + GAP;

		page_add(page, ANSI_BOLD, STR("address"), SIZE_MAX);
		page_move(page, text);
		page_add(page, ANSI_BOLD, layout->text_width ? STR("instruction") : STR(""),
			 SIZE_MAX);
		page_move(page, text + layout->text_width + GAP);
		if (layout->rows->origins->file.size)
			page_add(page, ANSI_BOLD, STR("source"), SIZE_MAX);
	}
	page_end_line(page);
}

static void add_listing(struct page *page, const struct listing *listing, bool interleaved)
{
	struct listing_layout layout = {page, listing->rows.items, listing->rows.count, interleaved,
					xcalloc(listing->rows.count, sizeof(bool))};
	const struct binary_info *info = binary_info(listing->host.binary);

	page_end_line(page);
	if (listing->inlined || page->annotation->listings.count > 1) {
		page_gutter(page, listing->heat, false);
		if (listing->inlined)
			page_add(page, ANSI_BOLD, STR("inlined into "), SIZE_MAX);
		page_add_name(page, ANSI_BOLD, listing->host.name, 0);
		if (listing->host.binary != page->annotation->listings.items[0].host.binary)
			page_printf(page, NULL, " in %.*s (%s)", STR_ARG(escape_keep(info->name)),
				    info->arch);
		page_end_line(page);
	}
	fold(&layout);
	add_heading(&layout);
	add_rows(&layout);
	free(layout.folded);
	buf_free(&layout.text);
}

/* Among single instructions, or among their groups. */
static uint64_t hottest_of(const struct annotation *annotation, bool groups)
{
	uint64_t hottest = 0;

	for (size_t i = 0; i < annotation->listings.count; i++) {
		const struct listing *listing = &annotation->listings.items[i];
		struct listing_layout layout = {NULL, listing->rows.items, listing->rows.count};

		for (size_t at = 0, end; at < layout.count; at = end) {
			end = groups ? group_end(&layout, at) : at + 1;

			uint64_t weight = heat_between(&layout, at, end).weight;

			hottest = weight > hottest ? weight : hottest;
		}
	}
	return hottest;
}

void page_add_listings(struct page *page, bool interleaved)
{
	const struct annotation *annotation = page->annotation;

	page->hottest = hottest_of(annotation, false);
	page->full_bar = hottest_of(annotation, interleaved);
	for (size_t i = 0; i < annotation->listings.count; i++)
		if (annotation->listings.items[i].rows.count)
			add_listing(page, &annotation->listings.items[i], interleaved);
}
