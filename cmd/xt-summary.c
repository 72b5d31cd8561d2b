#include "base/program.h"
#include "figures/results.h"

static const struct command command = {
	"xt-summary",
	"[N] [FILE]",
	"Give the headline figures of whatever was recorded: CPU, hitches, hangs, launch,\n"
	"leaks, signposts and more. Of a bundle it covers every table that it knows.",
	"xt-summary run.trace\n"
	"xt-summary --duration 28s --worst 3 hitches.xml\n"
	"xt-summary --table syscall --by process --value duration run.trace\n"
	"xt-summary run.trace | xt-check 'hang_count == 0'",
};

struct options {
	struct summary_options summary;
	const char *rules;
	struct query query;
	struct view_options view;
};

static const struct option option_table[] = {
	{"worst", "N", OPTION_NUMBER, offsetof(struct summary_options, worst),
	 "list N items (0: all) and the worst rows; also as an operand"},
	{"by", "COLUMN", OPTION_TEXT, offsetof(struct summary_options, by),
	 "count the rows of one table by this column"},
	{"value", "COLUMN", OPTION_TEXT, offsetof(struct summary_options, value),
	 "give the sum, mean and percentiles of this column"},
	{0},
};

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {{option_table, &options.summary},
					      {rules_option_table, &options.rules},
					      {duration_option_table, &options.query},
					      {view_option_table, &options.view},
					      QUERY_OPTIONS(options.query),
					      {0}};
	struct words operands = options_parse(&command, groups, argc, argv);
	struct words files =
		options_input_files(options_take_row_count(operands, &options.summary.worst));
	enum view_format format = view_format(&options.view);
	struct error error = {0};
	struct view view = {0};

	if (files.count > 1)
		die("it takes one file; xt-compare sets several side by side");
	if ((options.summary.by && !*options.summary.by) ||
	    (options.summary.value && !*options.summary.value))
		die("--by and --value need the name of a column");

	if ((options.rules || options.query.filter.duration.given) &&
	    summary_is_custom(&options.summary))
		die("--by and --value sum up columns, so they do not go with --rules or "
		    "--duration");
	options.summary.categories = categories_given(options.rules);
	query_start(&options.query);

	struct recording *recording = recording_open_or_die(files.items[0], &options.query);
	struct results results;

	results_start(&results, recording);
	results_want_summary(&results, &options.summary);
	results.leniency = SKIPS_UNSUPPORTED;
	results_read(&results, &error);
	recording_die_on(recording, &error);

	const struct sheet *sheet = &results.summary->sheet;

	figures_view(&view, sheet->figures.items, sheet->figures.count,
		     &(struct sheet_look){format_is_for_people(format), .single_rows = true});
	if (!view_rows(&view))
		die("nothing was measured");
	view_print(&view, &options.view);
	view_free(&view);
	results_free(&results);
	recording_close(recording);
	categories_free(options.summary.categories);
	query_end(&options.query);
	return finish(STATUS_OK);
}
