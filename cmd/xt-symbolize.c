#include "input/images.h"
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
	struct finder_options finder;
	const char *images;
	struct words load_addresses;
	const char *arch;
	bool no_inlines;
	bool json;
};

static const struct option option_table[] = {
	{"images", "FILE", OPTION_TEXT, offsetof(struct options, images),
	 "take load addresses from this bundle or kdebug export"},
	{"load-address", "[IMAGE=]ADDR", OPTION_WORDS, offsetof(struct options, load_addresses),
	 "where a binary was loaded; cannot be checked"},
	{"arch", "NAME", OPTION_TEXT, offsetof(struct options, arch),
	 "the slice that --load-address means"},
	{"no-inlines", NULL, OPTION_FLAG, offsetof(struct options, no_inlines),
	 "leave inline frames out"},
	{"json", NULL, OPTION_FLAG, offsetof(struct options, json), "write NDJSON"},
	{0},
};

static struct placement place_or_die(const struct options *options, const struct finder *finder)
{
	struct placement placement = {0};
	struct image_loads loads = {0};
	struct error error = {0};

	if (options->finder.folders.count && !finder_count(finder))
		note("--search found no Mach-O file");
	else if (options->images && !finder_count(finder))
		die("--images only says where binaries were loaded; give them with --binary or "
		    "--search");
	if (options->arch && !options->load_addresses.count)
		die("--arch goes with --load-address; otherwise the UUID picks the slice");
	if (options->images &&
	    images_read(options->images, options->samples.input.request.run, &loads, &error))
		placement_add_recorded(&placement, finder, &loads, &error);
	for (size_t i = 0; i < options->load_addresses.count; i++)
		placement_add_given(&placement, finder, options->load_addresses.items[i],
				    options->arch, &error);
	die_on(&error);
	if (options->load_addresses.count)
		note("--load-address cannot be checked: with another build or address, the names "
		     "will be wrong");
	free(loads.items);
	return placement;
}

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {{finder_option_table, &options.finder},
					      {option_table, &options},
					      SAMPLES_OPTION_GROUPS(options.samples),
					      {0}};
	struct words files = options_input_files(options_parse(&command, groups, argc, argv));
	struct error error = {0};
	struct finder *finder = finder_open(&options.finder, &error);

	die_on(&error);

	bool has_work = finder_count(finder) || options.no_inlines;
	struct placement placement = place_or_die(&options, finder);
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
