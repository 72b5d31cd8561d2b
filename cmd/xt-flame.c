#include <unistd.h>

#include "aggregate/profile.h"
#include "base/file.h"
#include "base/program.h"
#include "render/flame_diff.h"
#include "render/flame_profile.h"
#include "table/escape.h"

static const struct command command = {
	"xt-flame",
	"[FILE...]",
	"Draw a flame graph: one SVG, with zoom and search.",
	"xt-flame run.trace > run.svg\n"
	"xt-flame --binary app --invert --icicle run.trace > hot.svg\n"
	"xt-flame --diff before.trace after.trace > change.svg",
};

struct options {
	struct query query;
	const char *title;
	struct optional_number width;
	double min_width; /* negative unless given */
	bool invert;
	bool icicle;
	bool threads;
	const char *by;
	const char *rules;
	const char *diff;
	int normalize; /* a basis */
};

#define AT(field) offsetof(struct options, field)

static const struct option option_table[] = {
	{"title", "TEXT", OPTION_TEXT, AT(title), "the heading (the name of the file)"},
	{"width", "PIXELS", OPTION_NUMBER, AT(width), "a fixed width (1200, or a wider window's)"},
	{"min-width", "PIXELS", OPTION_REAL, AT(min_width), "leave out narrower frames (0.1)"},
	{"invert", NULL, OPTION_FLAG, AT(invert), "start the stacks at their leaves"},
	{"icicle", NULL, OPTION_FLAG, AT(icicle), "draw from the top down"},
	{"threads", NULL, OPTION_FLAG, AT(threads), "start each stack with its thread"},
	{"by", "image|category", OPTION_TEXT, AT(by), "what the colours show (image)"},
	{"diff", "FILE", OPTION_TEXT, AT(diff), "colour by what changed since this profile"},
	{"normalize", "share|rate|none", OPTION_CHOICE, AT(normalize),
	 "what --diff compares, for runs of unequal length"},
	{0},
};

static void check_options(const struct options *options, struct words files)
{
	if (options->width.value < FLAME_LEAST_WIDTH || options->width.value > FLAME_MOST_WIDTH)
		die("--width takes %d to %d pixels", FLAME_LEAST_WIDTH, FLAME_MOST_WIDTH);
	if (options->by && strcmp(options->by, "image") != 0 &&
	    strcmp(options->by, "category") != 0)
		die("--by takes one of image|category, not '%s'", options->by);
	if (options->by && options->diff)
		die("--diff colours by change, so it does not go with --by or --rules");
	if (options->normalize && !options->diff)
		die("--normalize goes with --diff");
	for (size_t i = 0; options->diff && i < files.count; i++)
		if (strcmp(options->diff, "-") == 0 && strcmp(files.items[i], "-") == 0)
			die("only one side of --diff can be standard input; name a file");
}

static struct str name_of(const char *path)
{
	return strcmp(path, "-") == 0 ? STR("standard input") : path_base(str_of(path));
}

static struct str title_of(const struct options *options, struct words files)
{
	struct buf text = {0};

	if (options->title)
		return escape_keep(str_of(options->title));
	if (!options->diff && files.count == 1 && strcmp(files.items[0], "-") == 0)
		return STR("Flame graph");
	for (size_t i = 0; i < files.count; i++)
		buf_add_item(&text, ", ", name_of(files.items[i]));
	if (options->diff)
		buf_printf(&text, " against %.*s", STR_ARG(name_of(options->diff)));

	struct str title = escape_keep(buf_str(&text));

	buf_free(&text);
	return title;
}

static void check_totals(const struct totals *totals)
{
	if (!totals->weight)
		die("every sample weighs 0, so there is nothing to draw");
	totals_warn(totals, true);
}

static void draw_profile(struct flame *flame, struct words files, const struct options *options,
			 const struct stack_set_spec *spec)
{
	struct profile profile = {0};
	struct stack_set *set =
		profile_collect(&profile, stack_set_collector(spec), files, &options->query);

	check_totals(profile_totals(&profile));
	flame_draw(flame, set, spec, profile_totals(&profile), options->min_width);
	profile_free(&profile);
}

static void draw_diff(struct flame *flame, struct words files, const struct options *options,
		      const struct stack_set_spec *spec)
{
	const char *baseline = options->diff;
	const struct words sides[] = {{&baseline, 1}, files};
	struct profile profiles[2] = {0};
	struct compared_run runs[2];
	struct stack_set *stacks[2];
	struct error error = {0};

	for (size_t i = 0; i < 2; i++) {
		size_t ranking =
			profile_want(&profiles[i], ranking_collector(&compare_by_function));

		profiles[i].is_baseline = !i;
		stacks[i] = profile_collect(&profiles[i], stack_set_collector(spec), sides[i],
					    &options->query);
		runs[i] = (struct compared_run){sides[i].items[0],
						profile_state(&profiles[i], ranking),
						*profile_totals(&profiles[i])};
	}

	struct comparison *comparison = compare_runs(runs, 1, 2, &compare_by_function,
						     (enum basis)options->normalize, &error);

	die_on(&error);
	comparison_warn(comparison);
	check_totals(&runs[1].totals);
	flame_diff_draw(flame, comparison, stacks, runs[0].totals.weight, &runs[1].totals,
			options->min_width);
	comparison_free(comparison);
	profile_free(&profiles[0]);
	profile_free(&profiles[1]);
}

int main(int argc, char **argv)
{
	struct options options = {.width.value = FLAME_USUAL_WIDTH, .min_width = -1};
	const struct option_group groups[] = {{option_table, &options},
					      {rules_option_table, &options.rules},
					      QUERY_OPTIONS(options.query),
					      {0}};
	struct words files = options_input_files(options_parse(&command, groups, argc, argv));
	struct categories *categories = categories_for(&options.by, options.rules);
	struct stack_set_spec spec = {.inverted = options.invert,
				      .threads = options.threads ||
						 (categories && categories_use_threads(categories)),
				      .inlines = true,
				      .categories = categories};
	struct flame flame = {.title = title_of(&options, files),
			      .width = options.width.value,
			      .stretches = !options.width.given,
			      .icicle = options.icicle,
			      .inverted = options.invert};

	check_options(&options, files);
	if (isatty(STDOUT_FILENO))
		die("the output is an SVG; add `> FILE.svg` and open that in a browser");
	query_start(&options.query);
	if (options.diff)
		draw_diff(&flame, files, &options, &spec);
	else
		draw_profile(&flame, files, &options, &spec);
	flame_free(&flame);
	categories_free(categories);
	query_end(&options.query);
	return finish(STATUS_OK);
}
