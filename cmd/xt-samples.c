#include "aggregate/events.h"
#include "base/program.h"
#include "input/copy.h"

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
	struct query query;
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

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {{option_table, &options},
					      {view_option_table, &options.view},
					      QUERY_OPTIONS(options.query),
					      {0}};
	struct words files = options_input_files(options_parse(&command, groups, argc, argv));
	struct view view = {0};

	if (!options.events && format_is_for_people((enum view_format)options.view.format))
		die("samples are written as tsv or json; the other formats are for --events");
	if (options.events && options.merge)
		die("--events writes no samples, so it does not go with --merge");
	query_start(&options.query);
	if (options.events) {
		events_view(&view, files, &options.query);
		view_print(&view, &options.view);
		view_free(&view);
	} else {
		samples_copy(files, &options.query,
			     (view_format(&options.view) == FORMAT_JSON ? COPY_AS_JSON : 0U) |
				     (options.merge ? COPY_MERGED : 0U));
	}
	query_end(&options.query);
	return finish(STATUS_OK);
}
