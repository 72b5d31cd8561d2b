#include "aggregate/totals.h"

#include <inttypes.h>

#include "base/percent.h"
#include "base/program.h"
#include "sample/failure.h"

enum { FEW_SAMPLES = 100, MUCH_PERCENT = 20 };

/* Instruments gives every image its UUID, and Apple's kernels lie lower. */
bool leaf_is_of_linux(const struct sample *sample, frame_id leaf)
{
	const struct frame *frame = frame_at(leaf);

	if (!frame->image)
		return frame->address >= UINT64_C(0xffffffff80000000);
	/* A report of sample may have lost its list of images. */
	return !uuid_is_known(frame_tables.images[frame->image]->uuid) &&
	       !str_is(sample->fields[SAMPLE_EVENT], "wall-ns");
}

void totals_warn(const struct totals *totals, bool names)
{
	double unnamed = percent_of(totals->unnamed_weight, totals->weight);
	double unnamed_wasm = percent_of(totals->unnamed_wasm_weight, totals->weight);

	if (totals->facts)
		failure_note(totals->facts->exit);
	if (totals->samples < FEW_SAMPLES && !totals->uncounted)
		note("only %" PRIu64 " sample%s, so the shares are rough; record for longer",
		     totals->samples, plural(totals->samples));
	if (names && unnamed >= (double)MUCH_PERCENT && totals_lack_linux_names(totals))
		note("%.0f%% of the weight has no name; " LINUX_REMEDY, unnamed);
	else if (names && unnamed >= (double)MUCH_PERCENT)
		note("%.0f%% of the weight has no name; give --binary FILE%s", unnamed,
		     totals->bare_weight > totals->unnamed_weight / 2
			     ? ", with --images or --load-address for these bare addresses"
			     : ", with its dSYM beside it");
	if (names && unnamed_wasm > 0)
		note("%.1f%% of the weight is in wasm without names; give "
		     "--wasm FILE, with a copy of the module that has its name section",
		     unnamed_wasm);
}

void totals_describe(struct buf *to, const struct totals *totals)
{
	enum unit unit = event_unit(totals->event);
	bool counts_samples = str_is(totals->event, "samples");

	unit_add_number(to, counts_samples ? UNIT_PLAIN : unit, (double)totals->weight);
	if (totals->event.size && unit != UNIT_BYTES)
		buf_printf(to, unit == UNIT_NS ? " (%.*s)" : " %.*s", STR_ARG(totals->event));
	if (!totals->uncounted && !counts_samples)
		buf_printf(to, " in %" PRIu64 " sample%s", totals->samples,
			   plural(totals->samples));
}

void tally_columns(struct view *view, const struct totals *totals, bool bar_on_total)
{
	enum unit unit = event_unit(totals->event);

	totals_describe(&view->title, totals);
	view_column(view, STR("self"), unit, 0);
	view_column(view, STR("self_pct"), UNIT_PERCENT, bar_on_total ? 0 : STYLE_BAR);
	view_column(view, STR("total"), unit, 0);
	view_column(view, STR("total_pct"), UNIT_PERCENT, bar_on_total ? STYLE_BAR : 0);
	view_column(view, STR("samples"), UNIT_PLAIN, STYLE_DIM);
}

void tally_cells(struct view *view, const struct totals *totals, const struct tally *tally)
{
	view_number(view, tally->self);
	view_percent(view, tally->self, totals->weight);
	view_number(view, tally->total);
	view_percent(view, tally->total, totals->weight);
	view_number_if(view, !totals->uncounted, tally->samples);
}

void tally_describe(struct view *view, const struct totals *totals, struct str cut)
{
	uint64_t unnamed = totals->unnamed_weight + totals->unnamed_wasm_weight;
	uint64_t wall = run_facts_wall_ns(totals->facts);
	char digits[NUMBER_ROOM];

	view_add_constant(view, "cut", UNIT_TEXT, cut);
	view_add_constant(view, "whole", UNIT_PLAIN,
			  str_between(digits, put_u64(digits, totals->weight)));
	if (view_find(view, STR("event")) == NO_COLUMN)
		view_add_constant(view, "event", UNIT_TEXT, totals->event);
	if (unnamed && !str_is(cut, CUT_NONE) && view_find(view, STR("function")) != NO_COLUMN)
		view_add_constant(view, UNNAMED_COLUMN, UNIT_PLAIN,
				  str_between(digits, put_u64(digits, unnamed)));
	if (run_facts_cut_off(totals->facts))
		view_add_constant(view, END_COLUMN, UNIT_TEXT, totals->facts->end);
	if (wall)
		view_add_constant(view, WALL_COLUMN, UNIT_PLAIN,
				  str_between(digits, put_u64(digits, wall)));
	failure_add_column(view, totals->facts->exit);
}

void key_columns(struct view *view, struct str names, bool context)
{
	for (bool first = true; names.size; first = false) {
		struct str name = str_cut(&names, '\t');
		bool dim = context && !first && !str_is(name, "function") && !str_is(name, "line");

		view_column(view, name, column_type_of(name) == COLUMN_ANY ? UNIT_ANY : UNIT_TEXT,
			    (dim ? STYLE_DIM : 0) | (str_is(name, "file") ? STYLE_PATH : 0));
	}
}
