#include "aggregate/collect.h"
#include "annotate/print.h"
#include "annotate/source_files.h"
#include "annotate/wasm_listing.h"
#include "base/program.h"
#include "input/binary_names.h"
#include "input/place.h"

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
	struct samples_options samples;
	struct place_options place;
	struct annotation_style style;
	const char *function;
	struct words wasm;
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
	{"wasm", "FILE", OPTION_WORDS, AT(wasm),
	 "a WebAssembly module; IMAGE=FILE says which it is"},
	{"threshold", "P", OPTION_REAL, AT(threshold),
	 "with --wasm, the least share that is shown (5)"},
	{0},
};

static struct finder *open_binaries(const struct finder_options *options)
{
	struct error error = {0};
	struct finder *finder = finder_open(options, &error);

	die_on(&error);
	if (!finder_count(finder))
		die(options->folders.count ? "--search found no Mach-O file"
					   : "give the program that was recorded with --binary "
					     "FILE, or --wasm FILE");
	return finder;
}

static void annotate_binary(const struct options *options, struct words files)
{
	struct error error = {0};

	if (options->threshold >= 0)
		die("--threshold goes with --wasm; for a binary there is --min-pct");
	source_maps_check(options->style.source_maps, &error);
	die_on(&error);

	struct finder *finder = open_binaries(&options->place.finder);
	struct placement placement =
		place_or_die(&options->place, finder, options->samples.input.request.run);
	struct collector collector = {leaves_new, leaves_add, leaves_free, NULL,
				      SAMPLES_WITH_STACKS | SAMPLES_WITHOUT_LEAF};
	struct totals totals;
	void *leaves = collect(files, &options->samples, &collector, &totals);
	struct annotation annotation = {0};
	struct spots spots = {0};

	if (spots_find(&spots, leaves, finder, &placement, &error))
		annotation_make(&annotation, options->function, &spots, &error);
	die_on(&error);
	totals_warn(&totals, false);
	annotation_print(&annotation, &totals, &options->style);
	annotation_free(&annotation);
	free(spots.items);
	leaves_free(leaves);
	placement_free(&placement);
	finder_close(finder);
}

static void check_wasm_options(const struct options *options)
{
	const struct place_options *place = &options->place;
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

	check_wasm_options(options);

	struct wasm_match *match = wasm_match_open(options->wasm, false, &error);

	die_on(&error);

	struct collector collector = {wasm_leaves_new, wasm_leaves_add, wasm_leaves_free, &match,
				      SAMPLES_WITH_STACKS | SAMPLES_WITHOUT_LEAF};
	struct totals totals;
	void *leaves = collect(files, &options->samples, &collector, &totals);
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
	wasm_leaves_free(leaves);
	wasm_match_close(match);
}

int main(int argc, char **argv)
{
	struct options options = {.style.min_pct = -1, .threshold = -1};
	const struct option_group groups[] = {{option_table, &options},
					      PLACE_OPTION_GROUPS(options.place),
					      {event_option_table, &options.samples},
					      SAMPLES_OPTION_GROUPS(options.samples),
					      {view_option_table, &options.style.view},
					      {0}};
	struct words files = options_input_files(options_parse(&command, groups, argc, argv));

	if (options.wasm.count) {
		annotate_wasm(&options, files);
	} else {
		run_names_offer(&options.place.finder, files);
		annotate_binary(&options, files);
	}
	return finish(STATUS_OK);
}
