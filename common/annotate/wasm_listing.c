#include "annotate/wasm_listing.h"

#include <inttypes.h>

#include "base/percent.h"
#include "base/program.h"
#include "base/utf8.h"
#include "table/escape.h"
#include "table/terminal.h"

static uint64_t size_of(const struct wasm_hot *hot)
{
	return hot->module->functions.items[hot->index].size;
}

/* People get the texts after the table, and not in it. */
static void print_table(const struct wasm_hots *hots, const struct totals *totals,
			const struct view_options *options, bool with_text)
{
	struct view view = {0};
	struct buf text = {0};

	totals_describe(&view.title, totals);
	view_column(&view, STR("self"), event_unit(totals->event), 0);
	view_column(&view, STR("self_pct"), UNIT_PERCENT, STYLE_BAR);
	view_column(&view, STR("samples"), UNIT_PLAIN, STYLE_DIM);
	view_column(&view, STR("size"), UNIT_BYTES, 0);
	view_column(&view, STR("index"), UNIT_PLAIN, STYLE_DIM);
	view_column(&view, STR("function"), UNIT_TEXT, 0);
	view_column(&view, STR("module"), UNIT_TEXT, STYLE_DIM | STYLE_PATH);
	if (with_text)
		view_column(&view, STR("text"), UNIT_TEXT, 0);
	for (size_t i = 0; i < hots->count; i++) {
		const struct wasm_hot *hot = &hots->items[i];

		view_number(&view, hot->heat.weight);
		view_percent(&view, hot->heat.weight, totals->weight);
		view_number_if(&view, !totals->uncounted, hot->heat.samples);
		view_number(&view, size_of(hot));
		view_number(&view, hot->index);
		view_text(&view, hot->name);
		view_text(&view, escape_keep(str_of(hot->module->path)));
		if (with_text) {
			text.size = 0;
			escape_add(&text, buf_str(&hot->text));
			view_text(&view, buf_str(&text));
		}
	}
	view_print(&view, options);
	view_free(&view);
	buf_free(&text);
}

static void print_text(const struct wasm_hot *hot, const struct totals *totals,
		       const struct view_options *options)
{
	bool markdown = view_format(options) == FORMAT_MARKDOWN;
	bool color = !markdown && view_wants_color(options);
	struct buf title = {0};

	buf_printf(&title, "%.*s: ", STR_ARG(hot->name));
	if (totals->weight)
		buf_printf(&title, "%.2f%% of the profile, ",
			   percent_of(hot->heat.weight, totals->weight));
	buf_printf(&title, "%" PRIu64 " byte%s", size_of(hot), plural(size_of(hot)));
	buf_printf(&output, "\n%s", markdown ? "### " : color ? ANSI_BOLD : "");
	view_print_line(buf_str(&title), options);
	buf_add(&output, str_of(markdown ? "\n" : color ? ANSI_RESET : ""));
	/*
	 * An indented code block is used, since no line of the text can end it as one could a
	 * fence.
	 */
	for (struct str rest = buf_str(&hot->text); rest.size;) {
		buf_add(&output, str_of(markdown ? "    " : ""));
		utf8_add_printable(&output, str_cut(&rest, '\n'));
		buf_add_char(&output, '\n');
		output_step();
	}
	buf_free(&title);
}

void wasm_listing_print(const struct wasm_hots *hots, const struct totals *totals,
			const struct view_options *options)
{
	bool for_people = format_is_for_people(view_format(options));

	print_table(hots, totals, options, !for_people);
	for (size_t i = 0; for_people && i < hots->count; i++)
		if (hots->items[i].text.size)
			print_text(&hots->items[i], totals, options);
}
