#include "input/during.h"
#include "input/samples.h"
#include "profile/filter.h"
#include "profile/merge.h"

static const struct command command = {
	"xt-samples",
	"[FILE...]",
	"Turn any CPU profile into the sample stream, and filter it.\n"
	"An option that is repeated matches any of its values.",
	"xt-samples run.trace > run.tsv\n"
	"xt-samples --thread 'Main Thread' --from 2s --to 5s run.tsv | xt-top\n"
	"xt-samples --focus '^parse' --hide 'std::' run.tsv | xt-fold\n"
	"xt-samples --only-image '^MyApp$' run.trace | xt-top",
};

struct options {
	struct samples_options samples;
	struct filter_options filter;
	bool merge;
	bool json;
};

static const struct option option_table[] = {
	{"merge", NULL, OPTION_FLAG, offsetof(struct options, merge),
	 "sum rows that differ only in time and core"},
	{"json", NULL, OPTION_FLAG, offsetof(struct options, json), "write NDJSON"},
	{0},
};

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {{filter_option_table, &options.filter},
					      SAMPLES_OPTION_GROUPS(options.samples),
					      {option_table, &options},
					      {0}};
	struct words files = options_input_files(options_parse(&command, groups, argc, argv));
	struct error error = {0};
	struct filter *filter = filter_new(&options.filter, &error);

	die_on(&error);
	if (options.filter.during && files.count > 1)
		die("--during takes one recording");
	if (options.filter.during)
		during_read(files.items[0], &options.samples.input, options.filter.during,
			    &options.filter.intervals, &error);
	die_on(&error);

	bool needs_stacks = options.merge || filter_needs_stacks(filter);
	struct samples *in =
		samples_open(files, &options.samples, needs_stacks ? SAMPLES_WITH_STACKS : 0);
	struct sample_writer out = sample_writer_new(options.json);
	struct merger *merger = options.merge ? merger_new() : NULL;

	for (struct sample *sample; (sample = samples_next(in));) {
		if (!filter_apply(filter, sample))
			continue;
		if (!merger)
			sample_write(&out, sample);
		else if (!merger_add(merger, sample, &error))
			die_on(&error);
	}
	samples_close_or_die(in);
	filter_close(filter, &error);
	die_on(&error);
	if (merger)
		merger_close(merger, &out);
	sample_writer_close(&out);
	free(options.filter.intervals.items);
	return finish(STATUS_OK);
}
