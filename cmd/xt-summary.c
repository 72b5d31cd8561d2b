#include "base/program.h"
#include "figures/summary.h"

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
	struct scope_options scope;
	struct input_options input;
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
					      {scope_option_table, &options.scope},
					      {input_option_table, &options.input},
					      {view_option_table, &options.view},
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

	struct scope *scope = scope_new(&options.scope, &error);

	die_on(&error);
	options.summary.for_people = format_is_for_people(format);
	summary_fill(&view, files.items[0], scope, &options.input, &options.summary, &error);
	scope_free(scope);
	die_on(&error);
	if (!view_rows(&view))
		die("nothing was measured");
	view_print(&view, &options.view);
	view_free(&view);
	return finish(STATUS_OK);
}
