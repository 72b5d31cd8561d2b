/* A report's sections on the samples, and its pictures. */
#include <inttypes.h>

#include "base/program.h"
#include "figures/snapshot_views.h"
#include "render/chart.h"
#include "render/flame_profile.h"
#include "render/timeline.h"
#include "report/dir.h"
#include "report/report.h"
#include "report/text.h"

enum {
	MOST_LANES = 6,
	MOST_CURVES = 6,
	FEWEST_ROWS = 3,
	MOST_GROUPS = 12,
	MOST_FUNCTIONS = 15,
	MOST_RISES = 5,
	MOST_EXCESSES = 4,
	MOST_CALLERS = 3,
};

bool report_charts_fields(const struct report *report)
{
	return report->state && report->fields[0];
}

static bool has_chart(const struct report *report)
{
	return report_charts_fields(report) || report->cpu.timeline;
}

/* A lane under a hundredth of the weight would look empty. */
static size_t lanes_to_show(const struct report_cpu *cpu)
{
	size_t count = 0;

	for (size_t i = 0; cpu->timeline && i < cpu->timeline->lanes.count; i++)
		count += cpu->timeline->lanes.items[i].weight >= cpu->whole.weight / 100;
	return count && count < MOST_LANES ? count : MOST_LANES;
}

void report_draw_pictures(struct report *report)
{
	struct report_cpu *cpu = &report->cpu;

	if (has_chart(report))
		report_dir_begin(REPORT_CHART);
	if (report_charts_fields(report))
		chart_write(&(struct chart){report_is_aligned(report) ? cpu->timeline : NULL,
					    &cpu->whole, lanes_to_show(cpu), &report->snapshots,
					    report->fields, MOST_CURVES});
	else if (cpu->timeline)
		timeline_draw_svg(cpu->timeline, &cpu->whole, lanes_to_show(cpu));
	if (cpu->profile) {
		struct flame flame = {
			.title = STR("Flame graph"), .width = FLAME_USUAL_WIDTH, .stretches = true};

		report_dir_begin(REPORT_FLAME);
		flame_draw(&flame, cpu->sums->stacks, &cpu->stack_spec, &cpu->sums->totals, -1);
		flame_free(&flame);
	}
}

static void write_picture(const char *description, enum report_file file)
{
	report_paragraph("[![%s](%s)](%s)", description, report_file_name(file),
			 report_file_name(file));
}

void report_write_timeline(const struct report *report)
{
	bool of_fields = report_charts_fields(report);

	if (report->options->directory) {
		write_picture(of_fields ? "The fields over time" : "The samples over time",
			      REPORT_CHART);
	} else if (of_fields ? report_is_aligned(report) : report->cpu.timeline != NULL) {
		timeline_draw_markdown(report->cpu.timeline, &report->cpu.whole,
				       lanes_to_show(&report->cpu));
		buf_add_char(&output, '\n');
	}
}

void report_add_rate(struct buf *to, const struct report *report, double rate)
{
	enum unit unit = event_unit(report->cpu.whole.event);

	if (unit == UNIT_NS) {
		buf_printf(to, rate > 0 && rate < 1e8 ? "%.1f%%" : "%.0f%%", rate / 1e7);
	} else {
		unit_add_number(to, unit, rate);
		buf_add(to, STR("/s"));
	}
}

static void write_span(const struct report *report)
{
	const struct report_cpu *cpu = &report->cpu;
	struct buf totals = {0};

	totals_describe(&totals, &cpu->sums->totals);
	buf_add(&output, cpu->span == SPAN_OF_SNAPSHOTS ? STR("Counted: ") : STR("All samples: "));
	markdown_add_text(&output, buf_str(&totals));
	buf_free(&totals);
	if (cpu->span == SPAN_OF_SNAPSHOTS) {
		buf_add(&output, STR(", in the span of good snapshots, from "));
		snapshot_time_add(&output, &report->snapshots, report->start + (int64_t)cpu->from);
		buf_add(&output, STR(" to "));
		snapshot_time_add(&output, &report->snapshots, report->snapshots.last_good);
		buf_printf(&output, ". The whole recording has %" PRIu64, cpu->whole.samples);
	} else if (cpu->span == SPAN_NO_TIMES) {
		buf_add(&output, STR(". They have no times, so they cannot be aligned with the "
				     "snapshots"));
	} else if (cpu->span == SPAN_NO_START) {
		buf_add(&output, STR(". The recording has no start date, so they cannot be aligned "
				     "with the snapshots; `--start` or `--toc` gives one"));
	} else if (cpu->span == SPAN_APART) {
		buf_add(&output, STR(". The snapshots are from another time"));
	} else if (cpu->span == SPAN_TOO_FEW) {
		buf_printf(&output,
			   ". The span of good snapshots holds %" PRIu64
			   " of them, which is too few",
			   cpu->samples_in_span);
	}
	buf_add(&output, STR(".\n\n"));
}

/* The heaviest rows with any weight. */
static void write_ranking(const struct report *report, const char *title, enum report_ranking which)
{
	const struct ranked_list *all = &report->cpu.rows[which];
	struct str names = which == OF_THREADS ? STR("thread\tthreads\tprocess")
					       : ranking_key_names(&report->cpu.specs[which]);
	size_t most = which == OF_FUNCTIONS ? MOST_FUNCTIONS : MOST_GROUPS;
	struct buf owner = {0};
	struct view view = {0};
	size_t rows = 0;

	while (rows < all->count && all->items[rows].tally.self)
		rows++;
	if (!rows)
		return;
	/* Those under half a percent are noise. */
	for (size_t row = FEWEST_ROWS; row < most && row < rows; row++)
		if (report_share(report, which, row) < 0.5)
			most = row;
	tally_columns(&view, &report->cpu.sums->totals, false);
	key_columns(&view, names, false);
	if (which == OF_THREADS)
		view.columns.items[view_find(&view, STR("threads"))].unit = UNIT_PLAIN;
	view_column(&view, STR("called most by"), UNIT_TEXT, 0);
	for (size_t row = 0; row < rows && row < most; row++) {
		tally_cells(&view, &report->cpu.sums->totals, &all->items[row].tally);

		/* Where no frame but the leaf counts, total would repeat self. */
		struct str *total =
			&view.cells
				 .items[row * view.columns.count + view_find(&view, STR("total"))];

		if (which != OF_FUNCTIONS)
			total[0] = total[1] = STR("");
		for (struct str key = all->items[row].key;
		     (view.cells.count + 1) % view.columns.count;)
			view_text(&view, str_cut(&key, '\t'));
		owner.size = 0;
		if (which == OF_FUNCTIONS)
			report_add_owner(&owner, report, row, false);
		view_text(&view, buf_str(&owner));
	}
	buf_free(&owner);
	view_lead_with(&view, str_cut(&names, '\t'));
	report_heading(3, str_of(title));
	report_table(&view);
	if (rows > most)
		report_paragraph("The heaviest %zu of %zu%s.", most, rows,
				 which == OF_FUNCTIONS ? "; `xt-top 0` shows all" : "");
	view_free(&view);
}

static void add_callers(struct buf *to, const struct slices *slices, function_id function)
{
	function_id caller = slices->callers.items[function];

	for (size_t i = 0; i < MOST_CALLERS && caller && caller != function; i++) {
		buf_add(to, i ? STR(" ← ") : STR(""));
		report_add_shortened(to, function_at(caller)->name);
		caller = str_is(function_at(caller)->name, "main") ? 0
								   : slices->callers.items[caller];
	}
}

static void add_excess(struct view *view, const struct report *report, const struct rise *rise,
		       const struct excess *excess)
{
	struct buf text = {0};

	view_text(view, rise->field->name);
	if (!excess->function)
		buf_printf(&text, "%.1f s", rise->contrast.seconds[1]);
	view_text(view, buf_str(&text));
	view_text(view,
		  excess->function ? function_at(excess->function)->name : STR("(everything)"));
	for (int inside = 1; inside >= 0; inside--) {
		text.size = 0;
		report_add_rate(&text, report, inside ? excess->inside : excess->outside);
		view_text(view, buf_str(&text));
	}
	text.size = 0;
	if (excess->function)
		add_callers(&text, report->cpu.slices, excess->function);
	view_text(view, buf_str(&text));
	buf_free(&text);
}

static void write_rises(const struct report *report)
{
	const struct report_cpu *cpu = &report->cpu;
	struct view view = {0};
	struct buf others = {0};
	size_t shown = 0;

	if (!cpu->rises.count)
		return;
	view_column(&view, STR("field"), UNIT_TEXT, 0);
	view_column(&view, STR("rose for"), UNIT_PLAIN, 0);
	view_column(&view, STR("function"), UNIT_TEXT, 0);
	view_column(&view, STR("while rising"), UNIT_PLAIN, 0);
	view_column(&view, STR("otherwise"), UNIT_PLAIN, 0);
	view_column(&view, STR("mostly called from"), UNIT_TEXT, 0);
	for (size_t i = 0; i < cpu->rises.count; i++) {
		const struct rise *rise = &cpu->rises.items[i];
		size_t count = rise->contrast.functions.count;

		if (count && shown++ >= MOST_RISES) {
			buf_add(&others, others.size ? STR(", ") : STR(""));
			report_add_name(&others, rise->field->name);
		} else if (count) {
			add_excess(&view, report, rise, &rise->contrast.all);
			for (size_t j = 0; j < count && j < MOST_EXCESSES; j++)
				add_excess(&view, report, rise, &rise->contrast.functions.items[j]);
		}
	}
	report_heading(3, STR("While a field was rising"));
	if (shown)
		report_paragraph("What ran more, by more than chance, with all that it called%s. "
				 "Going together does not prove a cause.",
				 event_unit(cpu->whole.event) == UNIT_NS ? "; 100% is one busy core"
									 : "");
	else
		report_paragraph("No function ran more than otherwise, beyond chance, for the %zu "
				 "field%s that rose only part of the time.",
				 cpu->rises.count, plural(cpu->rises.count));
	report_table(&view);
	if (others.size)
		report_paragraph("Something also ran more while these rose: %s.",
				 buf_cstr(&others));
	buf_free(&others);
	view_free(&view);
}

void report_write_cpu(const struct report *report)
{
	const struct report_cpu *cpu = &report->cpu;

	report_heading(2, str_is(cpu->whole.event, "bytes") ? STR("Allocations") : STR("CPU"));
	write_span(report);
	if (!report_charts_fields(report))
		report_write_timeline(report);
	write_ranking(report, "Thread buckets", report_thread_buckets(report));
	write_ranking(report, "Categories", OF_CATEGORIES);
	write_ranking(report, "Hottest functions", OF_FUNCTIONS);
	if (report->options->directory) {
		report_heading(3, STR("Flame graph"));
		write_picture("Flame graph", REPORT_FLAME);
		report_paragraph("Open it by itself to zoom and search.");
	} else {
		report_paragraph("`xt-report -o DIR` adds the flame graph%s.",
				 has_chart(report) ? " and the chart over time" : "");
	}
	write_rises(report);
}
