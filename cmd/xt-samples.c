#include "input/binary_names.h"
#include "input/during.h"
#include "input/events.h"
#include "sample/merge.h"

static const struct command command = {
	"xt-samples",
	"[FILE...]",
	"Turn any CPU profile into the sample stream, and filter it.\n"
	"An option that is repeated matches any of its values.\n"
	"Samples are TSV or NDJSON, even on a terminal; only --events makes a table.",
	"xt-samples run.trace > run.tsv\n"
	"xt-samples --thread 'Main Thread' --from 2s --to 5s run.tsv | xt-top\n"
	"xt-samples --focus '^parse' --hide 'std::' run.tsv | xt-fold\n"
	"xt-samples --only-image '^MyApp$' run.trace | xt-top\n"
	"xt-samples --events counters.trace",
};

struct options {
	struct samples_options samples;
	struct filter_options filter;
	struct finder_options finder;
	struct view_options view;
	bool merge;
	bool events;
};

static const struct option option_table[] = {
	{"merge", NULL, OPTION_FLAG, offsetof(struct options, merge),
	 "sum rows that differ only in time and core"},
	{"events", NULL, OPTION_FLAG, offsetof(struct options, events),
	 "list the events and counters instead"},
	{0},
};

static void write_samples(struct words files, const struct options *options, struct filter *filter)
{
	bool needs_stacks = options->merge || filter_needs_stacks(filter);
	struct samples *in =
		samples_open(files, &options->samples, needs_stacks ? SAMPLES_WITH_STACKS : 0);
	struct sample_writer out = sample_writer_new(view_format(&options->view) == FORMAT_JSON);
	struct merger *merger = options->merge ? merger_new() : NULL;
	struct error error = {0};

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
}

static void list_events(struct words files, const struct options *options, struct filter *filter)
{
	struct error error = {0};
	struct view view = {0};

	events_view(&view, files, &options->samples, filter);
	filter_close(filter, &error);
	die_on(&error);
	view_print(&view, &options->view);
	view_free(&view);
}

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {
		{filter_option_table, &options.filter}, SAMPLES_OPTION_GROUPS(options.samples),
		{finder_option_table, &options.finder}, {option_table, &options},
		{view_option_table, &options.view},	{0}};
	struct words files = options_input_files(options_parse(&command, groups, argc, argv));
	struct error error = {0};
	struct filter *filter = filter_new(&options.filter, &error);

	die_on(&error);
	if (!options.events && format_is_for_people((enum view_format)options.view.format))
		die("samples are written as tsv or json; the other formats are for --events");
	if (options.filter.during && files.count > 1)
		die("--during takes one recording");
	if (options.filter.during)
		during_read(files.items[0], &options.samples.input, options.filter.during,
			    &options.filter.intervals, &error);
	die_on(&error);
	if (options.filter.events.count)
		options.samples.input.request.event = options.filter.events.items[0];
	options.samples.input.namer = namer_open_or_die(&options.finder);
	if (options.events)
		list_events(files, &options, filter);
	else
		write_samples(files, &options, filter);
	namer_close(options.samples.input.namer);
	free(options.filter.intervals.items);
	return finish(STATUS_OK);
}
