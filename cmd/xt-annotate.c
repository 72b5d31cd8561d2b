#include "base/program.h"
#include "input/collect.h"
#include "input/place.h"
#include "render/annotation.h"
#include "render/source_files.h"

static const struct command command = {
	"xt-annotate",
	"--binary FILE [FILE...]",
	"Show the samples of one function on its instructions and source lines.",
	"xt-annotate --binary app run.trace\n"
	"xt-annotate --binary app --function blur --mode interleaved run.trace\n"
	"xt-annotate --binary app --mode source --source-map /build=$HOME/app run.trace\n"
	"xt-annotate --binary app --event l1d_load_miss counters.trace",
};

struct options {
	struct samples_options samples;
	struct place_options place;
	struct annotation_style style;
	const char *function;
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
	{0},
};

static struct finder *open_binaries(const struct finder_options *options)
{
	struct error error = {0};
	struct finder *finder = finder_open(options, &error);

	die_on(&error);
	if (!finder_count(finder))
		die(options->folders.count
			    ? "--search found no Mach-O file"
			    : "give the program that was recorded with --binary FILE");
	return finder;
}

int main(int argc, char **argv)
{
	struct options options = {.style.min_pct = -1};
	const struct option_group groups[] = {{option_table, &options},
					      PLACE_OPTION_GROUPS(options.place),
					      {event_option_table, &options.samples},
					      SAMPLES_OPTION_GROUPS(options.samples),
					      {view_option_table, &options.style.view},
					      {0}};
	struct words files = options_input_files(options_parse(&command, groups, argc, argv));
	struct error error = {0};

	source_maps_check(options.style.source_maps, &error);
	die_on(&error);

	struct finder *finder = open_binaries(&options.place.finder);
	struct placement placement =
		place_or_die(&options.place, finder, options.samples.input.request.run);
	struct collector collector = {leaves_new, leaves_add, leaves_free, NULL,
				      SAMPLES_WITH_STACKS | SAMPLES_WITHOUT_LEAF};
	struct totals totals;
	void *leaves = collect(files, &options.samples, &collector, &totals);
	struct annotation annotation = {0};
	struct spots spots = {0};

	if (spots_find(&spots, leaves, finder, &placement, &error))
		annotation_make(&annotation, options.function, &spots, &error);
	die_on(&error);
	totals_warn(&totals, false);
	annotation_print(&annotation, &totals, &options.style);
	annotation_free(&annotation);
	free(spots.items);
	leaves_free(leaves);
	placement_free(&placement);
	finder_close(finder);
	return finish(STATUS_OK);
}
