#include "aggregate/profile.h"
#include "annotate/print.h"
#include "annotate/source_files.h"
#include "annotate/wasm_listing.h"
#include "base/program.h"

#define DEFAULT_THRESHOLD 5.0

static const struct command command = {
	"xt-annotate",
	"--binary FILE | --wasm FILE [FILE...]",
	"Show the samples of one function on its instructions and source lines,\n"
	"or the size and text of the hot functions of a WebAssembly module.",
	"xt-annotate --binary app run.trace\n"
	"xt-annotate --binary app --function blur --mode interleaved run.trace\n"
	"xt-annotate --binary app --mode source --source-map /build=$HOME/app run.trace\n"
	"xt-annotate --binary app --event l1d_load_miss counters.trace\n"
	"xt-annotate --wasm app.wasm --threshold 2 run.cpuprofile",
};

struct options {
	struct query query;
	struct annotation_style style;
	const char *function;
	double threshold; /* negative unless given */
};

#define AT(field) offsetof(struct options, field)

static const struct option option_table[] = {
	{"function", "NAME", OPTION_TEXT, AT(function), "its name, or a part of it (the hottest)"},
	{"mode", ANNOTATION_MODES, OPTION_CHOICE, AT(style.mode), "what to show (instructions)"},
	{"context", "N", OPTION_NUMBER, AT(style.context),
	 "lines and instructions around a hot one (3)"},
	{"min-pct", "P", OPTION_REAL, AT(style.min_pct),
	 "what is under this share is cold; 0 shows all"},
	{"source-map", "OLD=NEW", OPTION_WORDS, AT(style.source_maps),
	 "look for sources under OLD in NEW"},
	{"threshold", "P", OPTION_REAL, AT(threshold),
	 "with --wasm, the least share that is shown (5)"},
	{0},
};

static void annotate_binary(const struct options *options, struct words files)
{
	struct error error = {0};

	if (options->threshold >= 0)
		die("--threshold goes with --wasm; for a binary there is --min-pct");
	source_maps_check(options->style.source_maps, &error);
	die_on(&error);

	const struct finder *finder = namer_finder(options->query.namer);

	if (!finder_count(finder))
		die("give the program that was recorded with --binary FILE, or --wasm FILE");

	struct collector collector = {leaves_new,
				      leaves_add,
				      leaves_free,
				      NULL,
				      SAMPLES_WITH_STACKS | SAMPLES_WITHOUT_LEAF,
				      .skips_names = true};
	struct profile profile = {0};
	void *leaves = profile_collect(&profile, collector, files, &options->query);
	struct totals totals = *profile_totals(&profile);
	struct annotation annotation = {0};
	struct spots spots = {0};

	if (spots_find(&spots, leaves, finder, namer_placement(options->query.namer), &error))
		annotation_make(&annotation, options->function, &spots, &error);
	die_on(&error);
	totals_warn(&totals, false);
	annotation_print(&annotation, &totals, &options->style);
	annotation_free(&annotation);
	free(spots.items);
	profile_free(&profile);
}

static void check_wasm_options(const struct options *options)
{
	const struct name_sources *place = &options->query.names;
	const struct annotation_style *style = &options->style;

	if (place->finder.binaries.count || place->finder.dsyms.count ||
	    place->finder.folders.count || place->images || place->load_addresses.count ||
	    place->arch)
		die("give either --wasm or the options for Mach-O binaries");
	if (style->mode || style->context.given || style->min_pct >= 0 || style->source_maps.count)
		die("V8 does not say which instruction ran, so --wasm takes no --mode, --context, "
		    "--min-pct or --source-map");
	if (options->function && options->threshold >= 0)
		die("give either --function or --threshold");
}

static void annotate_wasm(const struct options *options, struct words files)
{
	struct error error = {0};

	struct wasm_match *match = wasm_match_open(options->query.names.wasm, false, &error);

	die_on(&error);

	struct collector collector = {wasm_leaves_new,
				      wasm_leaves_add,
				      wasm_leaves_free,
				      &match,
				      SAMPLES_WITH_STACKS | SAMPLES_WITHOUT_LEAF,
				      .skips_names = true};
	struct profile profile = {0};
	void *leaves = profile_collect(&profile, collector, files, &options->query);
	struct totals totals = *profile_totals(&profile);
	double threshold = options->threshold < 0 ? DEFAULT_THRESHOLD : options->threshold;
	struct wasm_hots hots = {0};

	wasm_hots_find(&hots, leaves, &error);
	die_on(&error);
	if (options->function)
		wasm_hots_keep_named(&hots, options->function, &error);
	else
		wasm_hots_keep_share(&hots, threshold, totals.weight);
	die_on(&error);
	totals_warn(&totals, false);
	wasm_hots_add_texts(&hots, match);
	wasm_listing_print(&hots, &totals, &options->style.view);
	wasm_hots_free(&hots);
	profile_free(&profile);
	wasm_match_close(match);
}

int main(int argc, char **argv)
{
	struct options options = {.style.min_pct = -1, .threshold = -1};
	const struct option_group groups[] = {{option_table, &options},
					      {view_option_table, &options.style.view},
					      QUERY_OPTIONS(options.query),
					      {0}};
	struct words files = options_input_files(options_parse(&command, groups, argc, argv));
	bool is_wasm = options.query.names.wasm.count;

	if (is_wasm)
		check_wasm_options(&options);
	query_offer_kept_binaries(&options.query, files);
	query_start(&options.query);
	(is_wasm ? annotate_wasm : annotate_binary)(&options, files);
	query_end(&options.query);
	return finish(STATUS_OK);
}
