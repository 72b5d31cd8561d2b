#include "render/flame.h"

#include <inttypes.h>
#include <math.h>

#include "base/intern.h"
#include "base/percent.h"
#include "base/program.h"
#include "render/svg.h"

/* In pixels. flame.js reads those that it needs from the document. */
enum {
	MARGIN = 10,
	TREE_GAP = 20,
	ROW = 18,
	BAR = 17,
	LABEL_LEFT = 3,
	LABEL_BASE = 13,
	TITLE_BASE = 24,
	SUBTITLE_BASE = 43,
	LEGEND_BASE = 63,
	LEGEND_LABEL = 220,
	LEGEND_SPACE = 32,
	HEADER = 74,
	CONTROLS = 290, /* what the script adds right of the title */
	FOOTER = 44,	/* and below the graph */
};

enum { ROOT_RGB = 0xd0d0cc, USUAL_MOST_CALLS = 15000 };

#define USUAL_LEAST_PIXELS 0.1

static const char style[] =
	"svg{background:#fcfcfa}\n"
	"#title{font:bold 16px Menlo,'DejaVu Sans Mono',Consolas,monospace}\n"
	"#labels{pointer-events:none}\n"
	"rect.i{stroke:#1d1d1f;stroke-opacity:.6;stroke-width:.7;stroke-dasharray:2 2}\n"
	"text.i{font-style:italic}\n"
	".live #frames,.button{cursor:pointer}\n"
	".button{fill:#0b57d0}\n"
	"#frames .caller{opacity:.45}\n"
	"#frames .match{fill:#d98cf5}\n"
	"#cursor{fill:none;stroke:#1d1d1f;stroke-width:1.5;pointer-events:none}\n";

extern const unsigned char flame_js[];

struct legend_entry {
	struct flame_paint paint;
	uint64_t weight; /* of its widest frame */
};

struct drawing {
	const struct flame *flame;
	size_t rows;
	double scale; /* pixels per unit of weight */
	struct buf labels;
	struct intern legend_names;
	LIST(struct legend_entry) legend;
	bool has_inlined;
};

struct box {
	double x;
	size_t row;
	double weight; /* times the scale of its tree */
	bool inlined;
};

static double scale_of(const struct flame *flame)
{
	double weight = 0;

	for (size_t i = 0; i < flame->tree_count; i++)
		weight += (double)flame->trees[i].weight * flame->trees[i].scale;
	return (double)(flame->width - 2 * MARGIN - (flame->tree_count - 1) * TREE_GAP) / weight;
}

void flame_grow(struct flame *flame, size_t tree, const struct summed_stacks *stacks,
		double least_pixels)
{
	struct flame_tree *grown = &flame->trees[tree];
	double pixels = least_pixels < 0 ? USUAL_LEAST_PIXELS : least_pixels;
	double least = ceil(pixels / scale_of(flame) / grown->scale * (1 - 1e-12));

	grown->calls = call_tree_build(stacks, least < 1		    ? 1
					       : least < (double)UINT64_MAX ? (uint64_t)least
									    : UINT64_MAX);
	if (least_pixels < 0)
		call_tree_limit(&grown->calls, USUAL_MOST_CALLS);
}

void flame_free(struct flame *flame)
{
	for (size_t i = 0; i < flame->tree_count; i++)
		free(flame->trees[i].calls.items);
	buf_free(&flame->subtitle);
}

static uint32_t tinted(struct flame_paint paint)
{
	uint32_t rgb = paint.rgb;

	for (unsigned shift = 0; shift < 24; shift += 8)
		rgb += (0xff - (paint.rgb >> shift & 0xff)) * paint.tint / 100 << shift;
	return rgb;
}

/* The end of a name says the most, so one that is too long first loses its leading scopes. */
static struct str label_of(struct str name, double pixels)
{
	struct str label = name;
	size_t nesting = 0;

	for (size_t i = 0; i + 2 < name.size; i++) {
		char c = name.data[i];
		char first = (char)(name.data[i + 2] | 0x20);

		nesting += c == '<' || c == '(' || c == '[';
		nesting -= nesting && (c == '>' || c == ')' || c == ']');
		if (nesting || c != ':' || name.data[i + 1] != ':' || first < 'a' || first > 'z')
			continue;
		if (svg_text_fits(label, pixels))
			break;
		label = str_skip(name, i + 2);
	}
	return label;
}

/* Adds a frame and its label, and leaves its tooltip open after the name. */
static void begin_frame(struct drawing *drawing, struct box box, struct str name, uint32_t rgb)
{
	size_t y = HEADER + ROW * (drawing->flame->icicle ? box.row : drawing->rows - 1 - box.row);
	double width = box.weight * drawing->scale;
	double room = width - 2 * LABEL_LEFT;
	const char *class = box.inlined ? " class=\"i\"" : "";

	buf_printf(&output,
		   "<rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" fill=\"#%06" PRIx32
		   "\" data-w=\"%.12g\"%s><title>",
		   box.x, y, width > 3 ? width - 1 : width, BAR, rgb, box.weight, class);
	svg_add_text(&output, name);
	if (room >= 3 * SVG_CHARACTER_WIDTH) {
		buf_printf(&drawing->labels, "<text x=\"%.1f\" y=\"%zu\"%s>",
			   box.x + (double)LABEL_LEFT, y + LABEL_BASE, class);
		svg_add_fitted(&drawing->labels, label_of(name, room), room);
		buf_add(&drawing->labels, STR("</text>\n"));
	}
}

static void end_frame(void)
{
	buf_add(&output, STR("</title></rect>\n"));
	output_step();
}

static void add_share(const struct flame *flame, const struct flame_tree *tree, uint64_t weight)
{
	unit_add_number(&output, flame->unit, (double)weight);
	buf_add(&output, STR(" ("));
	unit_add_number(&output, UNIT_PERCENT, percent_of(weight, tree->whole));
	buf_add_char(&output, ')');
}

static void add_total(const struct flame *flame, const struct flame_tree *tree, uint64_t weight,
		      uint64_t samples)
{
	buf_add_char(&output, '\n');
	add_share(flame, tree, weight);
	if (tree->samples)
		buf_printf(&output, " in %" PRIu64 " sample%s", samples, plural(samples));
}

static void describe_call(const struct flame *flame, const struct flame_tree *tree, size_t call)
{
	const struct call_node *node = &tree->calls.items[call];
	struct str image = function_at(node->function)->image;

	add_total(flame, tree, node->tally.total, node->total_samples);
	if (node->tally.self && !flame->inverted) {
		buf_add(&output, STR(", self "));
		add_share(flame, tree, node->tally.self);
	}
	if (image.size || node->inlined)
		buf_add_char(&output, '\n');
	svg_add_text(&output, image);
	if (node->inlined)
		buf_printf(&output, "%s%sinlined", image.size ? ", " : "",
			   node->inlined < node->tally.total ? "partly " : "");
	if (flame->scheme.describe)
		flame->scheme.describe(&output, flame->scheme.context, tree, call);
}

static void add_to_legend(struct drawing *drawing, struct flame_paint paint, uint64_t weight)
{
	uint32_t number = intern_add(&drawing->legend_names, paint.legend);

	if (number == drawing->legend.count)
		LIST_PUSH(drawing->legend, (struct legend_entry){paint, weight});
	else if (drawing->legend.items[number].weight < weight)
		drawing->legend.items[number].weight = weight;
}

static void draw_tree(struct drawing *drawing, const struct flame_tree *tree, double left)
{
	const struct flame *flame = drawing->flame;
	uint64_t *starts = xcalloc(drawing->rows, sizeof(*starts)); /* of the next, by depth */

	begin_frame(drawing, (struct box){left, 0, (double)tree->weight * tree->scale, false},
		    tree->name, ROOT_RGB);
	add_total(flame, tree, tree->weight, tree->samples);
	end_frame();
	for (size_t i = 0; i < tree->calls.count; i++) {
		const struct call_node *node = &tree->calls.items[i];
		struct flame_paint paint = flame->scheme.paint(flame->scheme.context, tree, i);
		struct box box = {left + (double)starts[node->depth] * tree->scale * drawing->scale,
				  node->depth + 1, (double)node->tally.total * tree->scale,
				  node->inlined > node->tally.total / 2};

		starts[node->depth + 1] = starts[node->depth];
		starts[node->depth] += node->tally.total;
		begin_frame(drawing, box, function_at(node->function)->name, tinted(paint));
		describe_call(flame, tree, i);
		end_frame();
		drawing->has_inlined |= box.inlined;
		if (paint.legend.size)
			add_to_legend(drawing, paint, node->tally.total);
	}
	free(starts);
}

static int compare_legend_entries(const void *first, const void *second)
{
	const struct legend_entry *a = first;
	const struct legend_entry *b = second;

	if (a->paint.rank != b->paint.rank)
		return COMPARE(a->paint.rank, b->paint.rank);
	return a->weight != b->weight ? COMPARE(b->weight, a->weight)
				      : str_compare(a->paint.legend, b->paint.legend);
}

static double key_width(struct str label)
{
	return fmin((double)label.size * SVG_CHARACTER_WIDTH, LEGEND_LABEL) + (double)LEGEND_SPACE;
}

/* Returns where the next one goes. */
static double draw_key(double x, struct str label, uint32_t rgb, const char *class)
{
	buf_printf(&output,
		   "<rect x=\"%.0f\" y=\"%d\" width=\"12\" height=\"12\" fill=\"#%06" PRIx32
		   "\" class=\"%s\"/><text x=\"%.0f\" y=\"%d\" class=\"%s\">",
		   x, LEGEND_BASE - 10, rgb, class, x + 17, LEGEND_BASE, class);
	svg_add_fitted(&output, label, LEGEND_LABEL);
	buf_add(&output, STR("</text>\n"));
	return x + key_width(label);
}

/* One line, with as many entries as fit. */
static void draw_legend(struct drawing *drawing)
{
	struct str inlined = STR("inlined");
	double end =
		(double)drawing->flame->width - (drawing->has_inlined ? key_width(inlined) : 0);
	double x = MARGIN;

	sort_array(drawing->legend.items, drawing->legend.count, sizeof(*drawing->legend.items),
		   compare_legend_entries);
	for (size_t i = 0; i < drawing->legend.count; i++) {
		struct flame_paint paint = drawing->legend.items[i].paint;

		if (x + key_width(paint.legend) <= end)
			x = draw_key(x, paint.legend, paint.rgb, "key");
	}
	if (drawing->has_inlined)
		draw_key(x, inlined, 0xffffff, "i");
}

static void draw_header(struct drawing *drawing)
{
	const struct flame *flame = drawing->flame;

	buf_printf(&output, "<g id=\"header\">\n<text id=\"title\" x=\"%d\" y=\"%d\">", MARGIN,
		   TITLE_BASE);
	svg_add_fitted(&output, flame->title, (double)(flame->width - CONTROLS - MARGIN) * 12 / 16);
	buf_printf(&output, "</text>\n<text id=\"subtitle\" class=\"dim\" x=\"%d\" y=\"%d\">",
		   MARGIN, SUBTITLE_BASE);
	svg_add_fitted(&output, buf_str(&flame->subtitle), (double)(flame->width - 2 * MARGIN));
	buf_add(&output, STR("</text>\n"));
	draw_legend(drawing);
	buf_add(&output, STR("</g>\n"));
}

static size_t count_rows(const struct flame *flame)
{
	size_t rows = 1;

	for (const struct flame_tree *tree = flame->trees; tree < flame->trees + flame->tree_count;
	     tree++)
		for (size_t i = 0; i < tree->calls.count; i++)
			if (rows < tree->calls.items[i].depth + 2)
				rows = tree->calls.items[i].depth + 2;
	return rows;
}

/* Whether a search may miss weight, because calls of the tree were too narrow to draw. */
static bool is_pruned(const struct flame_tree *tree)
{
	uint64_t drawn = 0;

	for (size_t i = 0; i < tree->calls.count; i++)
		drawn += tree->calls.items[i].tally.self;
	return drawn < tree->weight;
}

void flame_write(const struct flame *flame)
{
	struct drawing drawing = {flame, count_rows(flame), scale_of(flame)};
	double left = MARGIN;

	svg_begin(&output, flame->width, HEADER + drawing.rows * ROW + FOOTER, style);
	buf_printf(&output,
		   "<g id=\"frames\" data-margin=\"%d\" data-gap=\"%d\" data-row=\"%d\" "
		   "data-label-left=\"%d\" data-label-base=\"%d\" data-character=\"%.2f\" "
		   "data-header=\"%d\" data-controls=\"%d\" data-footer=\"%d\" "
		   "data-stretches=\"%d\" data-pruned=\"%d\">\n",
		   MARGIN, TREE_GAP, ROW, LABEL_LEFT, LABEL_BASE, SVG_CHARACTER_WIDTH, HEADER,
		   CONTROLS, FOOTER, flame->stretches, is_pruned(&flame->trees[0]));
	for (size_t i = 0; i < flame->tree_count; i++) {
		draw_tree(&drawing, &flame->trees[i], left);
		left += (double)flame->trees[i].weight * flame->trees[i].scale * drawing.scale +
			(double)TREE_GAP;
	}
	buf_add(&output, STR("</g>\n<g id=\"labels\">\n"));
	buf_add(&output, buf_str(&drawing.labels));
	buf_add(&output, STR("</g>\n"));
	draw_header(&drawing);
	/* In a function, so that its names cannot clash with those of the window. */
	buf_printf(&output, "<script><![CDATA[(() => {\n%s})()]]></script>\n",
		   (const char *)flame_js);
	svg_end(&output);
	buf_free(&drawing.labels);
	intern_free(&drawing.legend_names);
	free(drawing.legend.items);
}
