#include "input/images.h"
#include "input/place.h"
#include "input/samples.h"
#include "names/slides.h"
#include "names/symbolize.h"
#include "names/wasm_names.h"
#include "sample/stream_writer.h"

static const struct command command = {
	"xt-symbolize",
	"[FILE...]",
	"Add function names, source lines and inline frames to samples,\n"
	"from Mach-O binaries, dSYMs and object files that match the recording by UUID,\n"
	"or from the name section of a WebAssembly module.",
	"xt-samples run.trace | xt-symbolize --binary app | xt-top\n"
	"xt-symbolize --binary My.app --search build/ run.trace | xt-fold\n"
	"xt-symbolize --binary app --images run.trace time-sample.xml\n"
	"xt-symbolize --binary app --load-address 0x104a00000 old-export.xml\n"
	"xt-symbolize --wasm unstripped.wasm run.cpuprofile | xt-top\n"
	"xt-symbolize --binary app --slides run.trace",
};

struct options {
	struct samples_options samples;
	struct place_options place;
	struct words wasm;
	bool no_inlines;
	const char *slides;
	struct view_options view;
};

static const struct option option_table[] = {
	{"wasm", "FILE", OPTION_WORDS, offsetof(struct options, wasm),
	 "a WebAssembly module with names; IMAGE=FILE says which it is"},
	{"no-inlines", NULL, OPTION_FLAG, offsetof(struct options, no_inlines),
	 "leave inline frames out"},
	{"slides", "FILE", OPTION_TEXT, offsetof(struct options, slides),
	 "only show where this recording's images were loaded, or guess it"},
	{0},
};

static void show_slides(const struct options *options, const struct finder *finder)
{
	struct sightings sightings = {0};
	struct error error = {0};

	if (images_survey(options->slides, &options->samples.input, &sightings, &error))
		slides_print(&sightings, finder, &options->view, &error);
	die_on(&error);
	sightings_free(&sightings);
}

static void symbolize(const struct options *options, struct finder *finder, struct words files)
{
	struct error error = {0};
	struct wasm_namer *wasm =
		options->wasm.count ? wasm_namer_open(options->wasm, &error) : NULL;

	die_on(&error);

	bool has_work = finder_count(finder) || options->no_inlines || wasm;
	bool json = view_format(&options->view) == FORMAT_JSON;
	struct placement placement =
		place_or_die(&options->place, finder, options->samples.input.request.run);
	struct symbolizer *symbolizer = symbolizer_new(finder, &placement, !options->no_inlines);
	struct samples *in =
		samples_open(files, &options->samples,
			     SAMPLES_KEEP_SCHEMA | (has_work ? SAMPLES_WITH_STACKS : 0));
	struct sample_writer out = sample_writer_new(json);

	for (struct sample *sample; (sample = samples_next(in));) {
		if (has_work && !symbolizer_apply(symbolizer, sample, &error))
			die_on(&error);
		if (wasm)
			wasm_namer_add(wasm, sample);
		else
			sample_write(&out, sample);
		if (!has_work && !json)
			output_pass(samples_take_plain(in, sample));
	}
	samples_close_or_die(in);
	if (wasm) {
		wasm_namer_write(wasm, &out, &error);
		die_on(&error);
		wasm_namer_close(wasm);
	}
	sample_writer_close(&out);
	symbolizer_close(symbolizer);
	placement_free(&placement);
}

static void check_options(const struct options *options, struct words operands)
{
	const struct place_options *place = &options->place;

	if (options->slides && operands.count)
		die("--slides reads only the recording that it names, and not %s",
		    operands.items[0]);
	if (options->slides && (place->images || place->load_addresses.count || place->arch))
		die("--slides finds load addresses itself; leave out --images, --load-address and "
		    "--arch");
	if (options->slides && options->wasm.count)
		die("--slides is for Mach-O images; leave out --wasm");
	if (!options->slides && format_is_for_people((enum view_format)options->view.format))
		die("samples are written as tsv or json; the other formats go with --slides");
}

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {PLACE_OPTION_GROUPS(options.place),
					      {option_table, &options},
					      {view_option_table, &options.view},
					      SAMPLES_OPTION_GROUPS(options.samples),
					      {0}};
	struct words operands = options_parse(&command, groups, argc, argv);
	struct words files = options.slides ? operands : options_input_files(operands);
	struct error error = {0};

	check_options(&options, files);

	struct finder *finder = finder_open(&options.place.finder, &error);

	die_on(&error);
	if (options.slides)
		show_slides(&options, finder);
	else
		symbolize(&options, finder, files);
	finder_close(finder);
	return finish(STATUS_OK);
}
