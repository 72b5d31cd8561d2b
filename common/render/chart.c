#include "render/chart.h"

#include "base/program.h"
#include "figures/snapshot_views.h"
#include "render/svg.h"
#include "render/timeline.h"

enum { CURVE_HEIGHT = 64, CURVE_TOP = 14, CURVE_BOTTOM = 6, PLAIN_BUCKET_NS = 1000000 };

struct curve_box {
	const struct plot *plot;
	int64_t origin;
	double top;
	double bottom;
	double least;
	double most;
};

static bool find_x(const struct curve_box *box, int64_t time, double *x)
{
	*x = box->plot->left +
	     ((double)(time - box->origin) - box->plot->start_ns) * box->plot->scale;
	return *x >= box->plot->left && *x <= box->plot->right + 0.5;
}

static void add_level(const struct curve_box *box, double y, double value)
{
	buf_printf(&output, "<text class=\"dim end\" x=\"%.0f\" y=\"%.0f\">", box->plot->left - 10,
		   y + 4);
	field_value_add(&output, value);
	buf_add(&output, STR("</text>"));
}

/* Of the points that share a pixel, only those that widen it are drawn. */
static void draw_points(const struct curve_box *box, const struct snapshots *snapshots,
			const struct field *field)
{
	const struct point *before = NULL;
	double column = -1;
	double highest = 0;
	double lowest = 0;
	double x;

	buf_add(&output, STR("<path class=\"curve\" d=\""));
	for (size_t i = 0; i < field->points.count; i++) {
		const struct point *point = &field->points.items[i];
		double share = box->most > box->least
				       ? (point->value - box->least) / (box->most - box->least)
				       : 0;
		double y = box->bottom - share * (box->bottom - box->top);

		if (!find_x(box, point->time, &x))
			continue;

		bool starts = !before || snapshots_have_gap(snapshots, before->time, point->time);

		before = point;
		if (starts || x >= column + 1) {
			column = x;
			highest = lowest = y;
		} else if (y < highest || y > lowest) {
			*(y < highest ? &highest : &lowest) = y;
		} else {
			continue;
		}
		buf_printf(&output, starts ? "M%.1f %.1fh0" : "L%.1f %.1f", x, y);
	}
	buf_add(&output, STR("\"/>"));
}

static void draw_failures(const struct curve_box *box, const struct snapshots *snapshots,
			  size_t endpoint)
{
	double column = -2;
	double x;

	for (size_t i = 0; i < snapshots->failures.count; i++) {
		const struct failure *failure = &snapshots->failures.items[i];

		if (failure->endpoint != endpoint || !find_x(box, failure->time, &x) ||
		    x < column + 2)
			continue;
		column = x;
		buf_printf(&output, "<text class=\"mid failed\" x=\"%.1f\" y=\"%.0f\">×<title>", x,
			   box->bottom + 4);
		svg_add_text(&output, failure->cause);
		buf_add(&output, STR("</title></text>"));
	}
}

static size_t count_curves(const struct chart *chart)
{
	size_t count = 0;

	while (count < chart->most_fields && chart->fields[count])
		count++;
	return count;
}

static void draw_curves(const struct plot *plot, const void *context)
{
	const struct chart *chart = context;

	for (size_t i = 0; i < count_curves(chart); i++) {
		const struct field *field = chart->fields[i];
		struct field_figures figures = field_figures(field);
		double floor = plot->top + (double)((i + 1) * CURVE_HEIGHT);
		struct curve_box box = {plot,
					chart->snapshots->origin,
					floor - (double)(CURVE_HEIGHT - CURVE_TOP),
					floor - (double)CURVE_BOTTOM,
					figures.least.value,
					figures.most.value};

		buf_printf(&output, "<g><text x=\"10\" y=\"%.0f\"><title>",
			   (box.top + box.bottom) / 2 + 4);
		svg_add_text(&output, field->name);
		buf_add(&output, STR("</title>"));
		svg_add_fitted(&output, field->name, plot->left - 20);
		buf_printf(&output, "</text><path d=\"M%.0f %.0fH%.0f\"/>", plot->left, box.bottom,
			   plot->right);
		add_level(&box, box.top, box.most);
		add_level(&box, box.bottom, box.least);
		draw_points(&box, chart->snapshots, field);
		draw_failures(&box, chart->snapshots, field->endpoint);
		buf_add(&output, STR("</g>\n"));
		output_step();
	}
}

static uint64_t bucket_of(const struct snapshots *snapshots, size_t tick, uint64_t bucket_ns)
{
	int64_t time = snapshots->ticks.items[tick] - snapshots->origin;

	return time > 0 ? (uint64_t)time / bucket_ns : 0;
}

void chart_write(const struct chart *chart)
{
	const struct snapshots *snapshots = chart->snapshots;
	struct timeline wide = chart->timeline ? *chart->timeline
					       : (struct timeline){.bucket_ns = PLAIN_BUCKET_NS};
	uint64_t first = bucket_of(snapshots, 0, wide.bucket_ns);
	uint64_t last = bucket_of(snapshots, snapshots->ticks.count - 1, wide.bucket_ns);
	struct timeline_footer footer = {
		count_curves(chart) * CURVE_HEIGHT,
		".curve{fill:none;stroke:#1769c2;stroke-width:2;stroke-linecap:round;"
		"stroke-linejoin:round}.failed{fill:#d01818}",
		draw_curves, chart};

	if (chart->timeline) {
		uint64_t slack = (wide.last - wide.first) / 2;

		first = first + slack < wide.first ? wide.first - slack : first;
		last = last > wide.last + slack ? wide.last + slack : last;
	}
	wide.first = !chart->timeline || first < wide.first ? first : wide.first;
	wide.last = last > wide.last ? last : wide.last;
	timeline_draw_svg_above(&wide, chart->timeline ? chart->totals : NULL, chart->most_lanes,
				&footer);
}
