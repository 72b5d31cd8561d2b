#include "annotate/print.h"

#include <inttypes.h>

#include "annotate/page.h"
#include "base/percent.h"
#include "base/program.h"
#include "sample/failure.h"
#include "table/escape.h"
#include "table/terminal.h"

enum { DEFAULT_CONTEXT = 3 };

static void add_row(struct view *view, const struct page *page, const struct annotated *row)
{
	struct buf text = {0};

	buf_add_hex(&text, row->address);
	view_text(view, buf_str(&text));
	view_number_if(view, !page->totals->uncounted, row->heat.samples);
	view_number(view, row->heat.weight);
	view_percent(view, row->heat.weight, page->annotation->heat.weight);
	view_text(view, row->text);
	view_text(view, row->origins->function);
	view_text(view, row->origins->file);
	view_number_if(view, row->origins->line, row->origins->line);
	text.size = 0;
	for (const struct source_origin *call = row->origins + 1; call < row->origins + row->depth;
	     call++) {
		function_id function = function_keep(call->function, STR(""));

		buf_add_item(&text, ";", frame_tables.spellings[function]);
		if (call->line)
			buf_printf(&text, " at %.*s:%" PRIu32, STR_ARG(call->file), call->line);
	}
	view_text(view, buf_str(&text));
	buf_free(&text);
}

static void print_rows(const struct page *page, const struct view_options *options)
{
	static const struct view_column columns[] = {
		{STR_INIT("address"), UNIT_TEXT},      {STR_INIT("samples"), UNIT_PLAIN},
		{STR_INIT("weight"), UNIT_PLAIN},      {STR_INIT("pct"), UNIT_PERCENT},
		{STR_INIT("instruction"), UNIT_TEXT},  {STR_INIT("function"), UNIT_TEXT},
		{STR_INIT("file"), UNIT_TEXT},	       {STR_INIT("line"), UNIT_PLAIN},
		{STR_INIT("inlined_into"), UNIT_TEXT},
	};
	struct view view = {0};
	size_t rows = 0;

	for (size_t i = 0; i < COUNT_OF(columns); i++)
		view_column(&view, columns[i].name, columns[i].unit, 0);
	for (size_t i = 0; i < page->annotation->listings.count; i++) {
		const struct listing *listing = &page->annotation->listings.items[i];

		rows += listing->rows.count;
		for (size_t at = 0; at < listing->rows.count; at++)
			if (page->min_pct < 0 || page_is_hot(page, listing->rows.items[at].heat))
				add_row(&view, page, &listing->rows.items[at]);
	}
	if (!view_rows(&view))
		die("--min-pct removed every instruction; give a smaller share");
	if (view_rows(&view) < rows)
		view_add_constant(&view, "cut", UNIT_TEXT, STR(CUT_OTHER));
	view_add_constant(&view, "event", UNIT_TEXT, page->totals->event);
	if (page->totals->facts)
		failure_add_column(&view, page->totals->facts->exit);
	view_print(&view, options);
	view_free(&view);
}

static void add_title(struct page *page)
{
	const struct annotation *annotation = page->annotation;
	const struct binary_info *info = binary_info(annotation->listings.items[0].host.binary);
	struct totals own = *page->totals;
	struct buf text = {0};

	buf_printf(&text, " in %.*s (%s)", STR_ARG(escape_keep(info->name)), info->arch);
	page_add_name(page, ANSI_BOLD, annotation->function, text_width(buf_str(&text)));
	page_add(page, NULL, buf_str(&text), SIZE_MAX);
	page_end_line(page);
	text.size = 0;
	own.weight = annotation->heat.weight;
	own.samples = annotation->heat.samples;
	totals_describe(&text, &own);
	if (page->totals->weight)
		buf_printf(&text, ", %.2f%% of the profile",
			   percent_of(own.weight, page->totals->weight));
	page_add(page, NULL, buf_str(&text), SIZE_MAX);
	page_end_line(page);
	buf_free(&text);
}

/* The fence is longer than any run of backticks within. */
static void print_fenced(struct str text)
{
	size_t longest = 2;

	for (size_t i = 0, run = 0; i < text.size; i++) {
		run = text.data[i] == '`' ? run + 1 : 0;
		longest = run > longest ? run : longest;
	}
	buf_repeat(&output, STR("`"), longest + 1);
	buf_printf(&output, "text\n%.*s", STR_ARG(text));
	buf_repeat(&output, STR("`"), longest + 1);
	buf_add_char(&output, '\n');
}

void annotation_print(const struct annotation *annotation, const struct totals *totals,
		      const struct annotation_style *style)
{
	enum view_format format = view_format(&style->view);
	uint64_t context = style->context.given ? style->context.value : DEFAULT_CONTEXT;
	struct page page = {
		annotation,
		totals,
		{style->source_maps, binary_info(annotation->listings.items[0].host.binary)->path},
		.color = format == FORMAT_TABLE && view_wants_color(&style->view),
		.width = format == FORMAT_TABLE ? terminal_width() : SIZE_MAX,
		.context = context < UINT32_MAX ? context : UINT32_MAX,
		.min_pct = style->min_pct,
	};

	if (!format_is_for_people(format)) {
		print_rows(&page, &style->view);
		return;
	}
	add_title(&page);
	if (style->mode != MODE_SOURCE || !page_add_snippets(&page))
		page_add_listings(&page, style->mode == MODE_INTERLEAVED);
	if (style->mode <= MODE_INSTRUCTIONS)
		page_add_snippets(&page);
	if (format == FORMAT_MARKDOWN)
		print_fenced(buf_str(&page.text));
	else
		buf_add(&output, buf_str(&page.text));
	/* What is missing is said last, where it does not scroll away. */
	output_flush();
	source_files_close(&page.sources);
	buf_free(&page.text);
	buf_free(&page.scratch);
}
