#include "input/place.h"
#include "input/samples.h"
#include "profile/stream_writer.h"
#include "profile/symbolize.h"

static const struct command command = {
	"xt-symbolize",
	"[FILE...]",
	"Add function names, source lines and inline frames to samples,\n"
	"from Mach-O binaries and dSYMs that match the recording by UUID.",
	"xt-samples run.trace | xt-symbolize --binary app | xt-top\n"
	"xt-symbolize --binary My.app --search build/ run.trace | xt-fold\n"
	"xt-symbolize --binary app --images run.trace time-sample.xml\n"
	"xt-symbolize --binary app --load-address 0x104a00000 old-export.xml",
};

struct options {
	struct samples_options samples;
	struct place_options place;
	bool no_inlines;
	bool json;
};

static const struct option option_table[] = {
	{"no-inlines", NULL, OPTION_FLAG, offsetof(struct options, no_inlines),
	 "leave inline frames out"},
	{"json", NULL, OPTION_FLAG, offsetof(struct options, json), "write NDJSON"},
	{0},
};

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {PLACE_OPTION_GROUPS(options.place),
					      {option_table, &options},
					      SAMPLES_OPTION_GROUPS(options.samples),
					      {0}};
	struct words files = options_input_files(options_parse(&command, groups, argc, argv));
	struct error error = {0};
	struct finder *finder = finder_open(&options.place.finder, &error);

	die_on(&error);

	bool has_work = finder_count(finder) || options.no_inlines;
	struct placement placement =
		place_or_die(&options.place, finder, options.samples.input.request.run);
	struct symbolizer *symbolizer = symbolizer_new(finder, &placement, !options.no_inlines);
	struct samples *in =
		samples_open(files, &options.samples,
			     SAMPLES_KEEP_SCHEMA | (has_work ? SAMPLES_WITH_STACKS : 0));
	struct sample_writer out = sample_writer_new(options.json);

	for (struct sample *sample; (sample = samples_next(in));) {
		if (has_work && !symbolizer_apply(symbolizer, sample, &error))
			die_on(&error);
		sample_write(&out, sample);
		if (!has_work && !options.json)
			output_pass(samples_take_plain(in, sample));
	}
	samples_close_or_die(in);
	sample_writer_close(&out);
	symbolizer_close(symbolizer);
	placement_free(&placement);
	finder_close(finder);
	return finish(STATUS_OK);
}
