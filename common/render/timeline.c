#include "render/timeline.h"

#include "base/program.h"
#include "base/utf8.h"
#include "render/svg.h"
#include "table/terminal.h"

enum {
	USUAL_WIDTH = 100,
	WIDEST_LABEL = 40,
	TOTAL_WIDTH = 8,
	FEWEST_CELLS = 10,
	MARKDOWN_CELLS = 60
};
enum {
	SVG_WIDTH = 1200,
	SVG_LEFT = 330,
	SVG_RIGHT = 30,
	SVG_TOP = 40,
	SVG_LANE = 30,
	SVG_BOTTOM = 34
};

/* The lanes that are shown, with their buckets joined into cells of one width. */
struct grid {
	LIST(struct lane) lanes;
	uint64_t *cells; /* lane by lane */
	size_t width;
	uint64_t cell_ns;
	uint64_t first; /* the first cell's start, in cells */
	uint64_t peak;
	enum unit unit;
	struct buf title;
};

/* The least of 1, 2, 5, 10, 20... that is not below `least`. */
static uint64_t round_step(uint64_t least)
{
	uint64_t power = 1;

	while (power * 5 < least)
		power *= 10;
	return least <= power ? power : least <= power * 2 ? power * 2 : power * 5;
}

static int compare_weights(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)b, *(const uint64_t *)a);
}

/* Returns the row of the grid for each lane of the timeline. */
static size_t *choose_lanes(struct grid *grid, const struct timeline *timeline, size_t most)
{
	size_t count = timeline->lanes.count;
	size_t *rows = xcalloc(count, sizeof(*rows));
	uint64_t *weights = xcalloc(count, sizeof(*weights));
	struct lane others = {.label = STR("[others]")};
	size_t ties = 0;

	most = most && most + 1 < count ? most : count;
	for (size_t i = 0; i < count; i++)
		weights[i] = timeline->lanes.items[i].weight;
	sort_array(weights, count, sizeof(*weights), compare_weights);
	for (size_t i = 0; i < most; i++)
		ties += weights[i] == weights[most - 1];
	for (size_t i = 0; i < count; i++) {
		struct lane lane = timeline->lanes.items[i];
		bool shown = lane.weight > weights[most - 1] ||
			     (lane.weight == weights[most - 1] && ties);

		ties -= shown && lane.weight == weights[most - 1];
		rows[i] = shown ? grid->lanes.count : most;
		if (shown)
			LIST_PUSH(grid->lanes, lane);
		else
			others.weight += lane.weight;
	}
	if (most < count)
		LIST_PUSH(grid->lanes, others);
	free(weights);
	return rows;
}

static void fill_cells(struct grid *grid, const struct timeline *timeline,
		       const struct totals *totals, size_t *rows, size_t room)
{
	uint64_t joined = (timeline->last - timeline->first) / room + 1;

	while (timeline->last / joined - timeline->first / joined >= room)
		joined++;
	/* A round width is easier to read, if it does not waste much room. */
	if (round_step(joined) * 2 <= joined * 3)
		joined = round_step(joined);
	grid->first = timeline->first / joined;
	grid->width = (size_t)(timeline->last / joined - grid->first + 1);
	grid->cell_ns = timeline->bucket_ns * joined;
	grid->cells = xcalloc(grid->lanes.count * grid->width, sizeof(*grid->cells));
	for (size_t i = 0; i < timeline->buckets.count; i++) {
		const struct bucket *bucket = &timeline->buckets.items[i];
		uint64_t *cell = &grid->cells[rows[bucket->lane] * grid->width +
					      bucket->index / joined - grid->first];

		*cell += bucket->weight;
		grid->peak = *cell > grid->peak ? *cell : grid->peak;
	}
	free(rows);
	if (!totals)
		return;
	grid->unit = event_unit(totals->event);
	totals_describe(&grid->title, totals);
	buf_add(&grid->title, STR("; full height is "));
	unit_add_number(&grid->title, grid->unit, (double)grid->peak);
	buf_add(&grid->title, STR(" in a cell of "));
	unit_add_number(&grid->title, UNIT_NS, (double)grid->cell_ns);
}

static void grid_free(struct grid *grid)
{
	free(grid->lanes.items);
	free(grid->cells);
	buf_free(&grid->title);
}

/* From 0 for nothing to `levels` for the peak. Any weight at all shows. */
static unsigned level_of(const struct grid *grid, uint64_t weight, unsigned levels)
{
	unsigned level =
		weight ? (unsigned)((double)weight / (double)grid->peak * levels * 2 + 1) / 2 : 0;

	return level + (weight && !level);
}

static void add_strip(struct buf *to, const struct grid *grid, size_t lane, bool color)
{
	static const char *const blocks[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	static const char *const colors[] = {ANSI_DIM, ANSI_GREEN, ANSI_YELLOW, ANSI_RED};
	size_t painted = COUNT_OF(colors);

	for (size_t i = 0; i < grid->width; i++) {
		unsigned level = level_of(grid, grid->cells[lane * grid->width + i], 8);

		if (color && (level + 2) / 3 != painted) {
			painted = (level + 2) / 3;
			buf_printf(to, ANSI_RESET "%s", colors[painted]);
		}
		buf_add(to, str_of(blocks[level]));
	}
	if (color)
		buf_add(to, STR(ANSI_RESET));
}

/* Calls `mark` for round times that lie at least `spacing` cells apart. */
static void add_ticks(const struct grid *grid, double spacing,
		      void (*mark)(double cell, struct str label, void *context), void *context)
{
	double start = (double)grid->first * (double)grid->cell_ns;
	double end = start + (double)grid->width * (double)grid->cell_ns;
	double least = spacing * (double)grid->cell_ns;
	uint64_t step =
		round_step(least < 1e18 ? (uint64_t)least + 1 : UINT64_C(1000000000000000000));
	int decimals = 0;
	struct buf label = {0};

	for (uint64_t unit = 1000000000; unit > step; unit /= 10)
		decimals++;
	for (uint64_t n = grid->first * grid->cell_ns / step; (double)n * (double)step <= end;
	     n++) {
		double time = (double)n * (double)step;

		label.size = 0;
		buf_printf(&label, "%.*fs", decimals, time / 1e9);
		if (time >= start)
			mark((time - start) / (double)grid->cell_ns, buf_str(&label), context);
	}
	buf_free(&label);
}

struct axis {
	size_t used;
	size_t indent;
	size_t room;
};

static void mark_terminal(double cell, struct str label, void *context)
{
	struct axis *axis = context;
	size_t column = axis->indent + (size_t)cell;

	if (column < axis->used || column + label.size + 1 > axis->room)
		return;
	buf_repeat(&output, STR(" "), column - axis->used);
	buf_printf(&output, "|%.*s", STR_ARG(label));
	axis->used = column + label.size + 1;
}

static void add_printable(struct buf *scratch, struct str text, size_t width, size_t padded)
{
	scratch->size = 0;
	utf8_add_printable(scratch, text);

	size_t used = text_add_fitted(&output, buf_str(scratch), width, width / 3);

	buf_repeat(&output, STR(" "), padded > used ? padded - used : 0);
}

void timeline_draw_terminal(const struct timeline *timeline, const struct totals *totals,
			    size_t most_lanes, bool color)
{
	size_t room = terminal_width() == SIZE_MAX ? USUAL_WIDTH : terminal_width();
	size_t widest = room / 3 < WIDEST_LABEL ? room / 3 + 1 : WIDEST_LABEL;
	struct grid grid = {0};
	struct buf text = {0};
	size_t *rows = choose_lanes(&grid, timeline, most_lanes);
	size_t labels = 1;

	for (size_t i = 0; i < grid.lanes.count; i++)
		while (labels < widest && labels < text_width(grid.lanes.items[i].label))
			labels++;

	struct axis axis = {0, labels + TOTAL_WIDTH + 3, room};

	fill_cells(&grid, timeline, totals, rows,
		   room > axis.indent + FEWEST_CELLS ? room - axis.indent : FEWEST_CELLS);
	add_printable(&text, buf_str(&grid.title), SIZE_MAX, 0);
	buf_add(&output, STR("\n\n"));
	for (size_t i = 0; i < grid.lanes.count; i++) {
		add_printable(&text, grid.lanes.items[i].label, labels, labels + 1);
		text.size = 0;
		unit_add_number(&text, grid.unit, (double)grid.lanes.items[i].weight);

		size_t width = text_width(buf_str(&text));

		buf_repeat(&output, STR(" "), width < TOTAL_WIDTH ? TOTAL_WIDTH - width : 0);
		buf_printf(&output, "%s  ", buf_cstr(&text));
		add_strip(&output, &grid, i, color);
		buf_add_char(&output, '\n');
		output_step();
	}
	add_ticks(&grid, 9, mark_terminal, &axis);
	buf_add_char(&output, '\n');
	buf_free(&text);
	grid_free(&grid);
}

void timeline_draw_markdown(const struct timeline *timeline, const struct totals *totals,
			    size_t most_lanes)
{
	struct grid grid = {0};
	struct view view = {0};
	struct buf text = {0};

	fill_cells(&grid, timeline, totals, choose_lanes(&grid, timeline, most_lanes),
		   MARKDOWN_CELLS);
	buf_printf(&text, "from %.3fs to %.3fs", (double)grid.first * (double)grid.cell_ns / 1e9,
		   (double)(grid.first + grid.width) * (double)grid.cell_ns / 1e9);
	view_column(&view, STR("lane"), UNIT_TEXT, 0);
	view_column(&view, STR("total"), grid.unit, 0);
	view_column(&view, buf_str(&text), UNIT_TEXT, 0);
	for (size_t i = 0; i < grid.lanes.count; i++) {
		text.size = 0;
		add_strip(&text, &grid, i, false);
		view_text(&view, grid.lanes.items[i].label);
		view_number(&view, grid.lanes.items[i].weight);
		view_text(&view, buf_str(&text));
	}
	view_print(&view, &(struct view_options){.format = FORMAT_MARKDOWN});
	view_free(&view);
	buf_free(&text);
	grid_free(&grid);
}

struct frame_of_plot {
	double cell_width;
	size_t bottom;
};

static void mark_svg(double cell, struct str label, void *context)
{
	const struct frame_of_plot *plot = context;
	double x = (double)SVG_LEFT + cell * plot->cell_width;

	buf_printf(&output,
		   "<path d=\"M%.1f %dV%zu\"/><text class=\"dim mid\" x=\"%.1f\" "
		   "y=\"%zu\">%.*s</text>\n",
		   x, SVG_TOP, plot->bottom + 4, x, plot->bottom + 18, STR_ARG(label));
}

static void draw_lane(const struct grid *grid, size_t lane, double cell_width)
{
	struct str label = grid->lanes.items[lane].label;
	size_t floor = SVG_TOP + (lane + 1) * SVG_LANE;

	buf_printf(&output, "<g><text x=\"10\" y=\"%zu\"><title>", floor - 8);
	svg_add_text(&output, label);
	buf_add(&output, STR("</title>"));
	svg_add_fitted(&output, label, SVG_LEFT - 90);
	buf_printf(&output, "</text><text class=\"dim end\" x=\"%d\" y=\"%zu\">", SVG_LEFT - 10,
		   floor - 8);
	unit_add_number(&output, grid->unit, (double)grid->lanes.items[lane].weight);
	buf_printf(&output, "</text><path d=\"M%d %zuH%d\"/>\n", SVG_LEFT, floor,
		   SVG_WIDTH - SVG_RIGHT);
	for (size_t i = 0; i < grid->width; i++) {
		uint64_t weight = grid->cells[lane * grid->width + i];
		unsigned height = level_of(grid, weight, SVG_LANE - 4);

		if (!weight)
			continue;
		buf_printf(&output,
			   "<rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%u\" "
			   "fill=\"hsl(%u,80%%,52%%)\"><title>",
			   (double)SVG_LEFT + (double)i * cell_width, floor - height, cell_width,
			   height, 48 - level_of(grid, weight, 40));
		unit_add_number(&output, grid->unit, (double)weight);
		buf_printf(&output, " from %.3fs</title></rect>\n",
			   (double)(grid->first + i) * (double)grid->cell_ns / 1e9);
	}
	buf_add(&output, STR("</g>\n"));
	output_step();
}

void timeline_draw_svg_above(const struct timeline *timeline, const struct totals *totals,
			     size_t most_lanes, const struct timeline_footer *footer)
{
	enum { PLOT = SVG_WIDTH - SVG_LEFT - SVG_RIGHT };
	struct grid grid = {0};

	fill_cells(&grid, timeline, totals, choose_lanes(&grid, timeline, most_lanes), PLOT / 3);

	size_t lanes_end = SVG_TOP + grid.lanes.count * SVG_LANE;
	struct frame_of_plot frame = {(double)PLOT / (double)grid.width,
				      lanes_end + footer->height};
	char *style = format_new(".mid{text-anchor:middle}.end{text-anchor:end}path{stroke:#ddd}"
				 "rect{shape-rendering:crispEdges}%s",
				 footer->style);

	svg_begin(&output, SVG_WIDTH, frame.bottom + SVG_BOTTOM, style);
	buf_add(&output, STR("<text x=\"10\" y=\"22\">"));
	svg_add_text(&output, buf_str(&grid.title));
	buf_add(&output, STR("</text>\n"));
	add_ticks(&grid, 80 / frame.cell_width, mark_svg, &frame);
	for (size_t i = 0; i < grid.lanes.count; i++)
		draw_lane(&grid, i, frame.cell_width);
	if (footer->draw)
		footer->draw(&(struct plot){(double)SVG_LEFT, (double)(SVG_LEFT + PLOT),
					    (double)lanes_end,
					    (double)grid.first * (double)grid.cell_ns,
					    frame.cell_width / (double)grid.cell_ns},
			     footer->context);
	svg_end(&output);
	free(style);
	grid_free(&grid);
}

void timeline_draw_svg(const struct timeline *timeline, const struct totals *totals,
		       size_t most_lanes)
{
	timeline_draw_svg_above(timeline, totals, most_lanes,
				&(struct timeline_footer){.style = ""});
}
