#include "base/file.h"
#include "base/program.h"
#include "input/binary_names.h"
#include "judge/budget_input.h"
#include "judge/preset.h"

static const struct command command = {
	"xt-check",
	"'RULE'... [FILE]",
	"Hold a table against rules, and exit 1 if one is broken. A rule is\n"
	"  [warn] [COLUMN=VALUE, ...:] COLUMN|METRIC < LEVEL [warn LEVEL] [# ADVICE]\n"
	"with one of < <= > >= == !=. What cannot be judged is an error, never a pass.",
	"xt-check 'self_pct < 40' 'function=parse: total < 400ms' run.trace\n"
	"xt-check 'duration < 250ms' --table potential-hangs run.trace\n"
	"xt-check --preset hitches run.trace\n"
	"xt-check --preset leaks --table leaks leaks.xml\n"
	"xt-top 0 --by image run.trace | xt-check --budget app.budget",
};

struct options {
	struct input_options input;
	struct finder_options finder;
	struct view_options view;
	struct scope_options scope;
	struct words budgets;
	struct words presets;
	const char *shown_preset;
};

static const struct option option_table[] = {
	{"budget", "FILE", OPTION_WORDS, offsetof(struct options, budgets),
	 "read rules from this file, one to a line"},
	{"preset", PRESET_NAMES, OPTION_WORDS, offsetof(struct options, presets),
	 "use this built-in budget"},
	{"show-preset", PRESET_NAMES, OPTION_TEXT, offsetof(struct options, shown_preset),
	 "print it as a budget file"},
	{0},
};

static struct str preset_or_die(const char *name)
{
	const char *text = preset_text(name);

	if (!text)
		die("there is no preset '%s', only %s", name, PRESET_NAMES);
	return str_of(text);
}

/* Returns the operands that are files. */
static struct words read_rules(struct rules *rules, struct words operands,
			       const struct options *options)
{
	struct words budgets = options->budgets;
	struct error error = {0};
	size_t files = 0;

	for (size_t i = 0; i < options->presets.count; i++)
		rules_add_lines(rules, preset_or_die(options->presets.items[i]), &error);
	for (size_t i = 0; i < budgets.count && !error.message; i++)
		rules_add_file(rules, budgets.items[i], &error);
	for (size_t i = 0; i < operands.count && !error.message; i++) {
		const char *word = operands.items[i];

		if (looks_like_rule(str_of(word)) && !path_is_file(word) &&
		    !path_is_directory(word))
			rules_add(rules, str_of(word), &error);
		else
			operands.items[files++] = word;
	}
	die_on(&error);
	if (!rules->count)
		die("there is no rule; give one in quotes, such as 'self_pct < 15', or --budget or "
		    "--preset");
	if (files > 1)
		die("'%s' and '%s' are not rules, and it takes one file; quote each rule",
		    operands.items[0], operands.items[1]);
	operands.count = files;
	return operands;
}

/* The last two columns, which say where and what to do, would be cut short in a table. */
static void print_for_terminal(struct view *view, const struct view_options *options)
{
	size_t advice = view->columns.count - 1;
	size_t where = advice - 1;
	struct buf line = {0};

	view->columns.items[advice].style = STYLE_HIDDEN;
	view_print(view, options);
	for (size_t row = 0; row < view_rows(view); row++) {
		if (str_is(view_cell(view, row, where - 1), "pass"))
			continue;
		line.size = 0;
		buf_add(&line, view_cell(view, row, 0));
		for (size_t i = where; i <= advice; i++)
			if (view_cell(view, row, i).size)
				buf_add_item(&line, i == where ? " at " : ": ",
					     view_cell(view, row, i));
		buf_add_char(&output, '\n');
		view_print_line(buf_str(&line), options);
	}
	buf_free(&line);
}

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {{option_table, &options},
					      {scope_option_table, &options.scope},
					      {input_option_table, &options.input},
					      {finder_option_table, &options.finder},
					      {view_option_table, &options.view},
					      {0}};
	struct words operands = options_parse(&command, groups, argc, argv);

	if (options.shown_preset) {
		buf_add(&output, preset_or_die(options.shown_preset));
		return finish(STATUS_OK);
	}

	struct rules rules = {0};
	struct words files = options_input_files(read_rules(&rules, operands, &options));
	struct budget *budget = budget_new(&rules);
	struct error error = {0};
	struct view view = {0};
	enum view_format format = view_format(&options.view);
	enum result worst;

	options.input.namer = namer_open_or_die(&options.finder);
	budget_read(budget, &rules, files.items[0], &options.input, &options.scope, &error);
	die_on(&error);
	namer_close(options.input.namer);
	budget_finish(budget, &view, format_is_for_people(format), &worst, &error);
	if (error.message && options.presets.count == 1)
		die("%s\n  the preset: %.*s", error.message,
		    STR_ARG(preset_subject(options.presets.items[0])));
	die_on(&error);

	int status = worst == RESULT_FAIL ? STATUS_GATE_FAILED : STATUS_OK;

	settle_status(status);
	if (format == FORMAT_TABLE)
		print_for_terminal(&view, &options.view);
	else
		view_print(&view, &options.view);
	view_free(&view);
	budget_free(budget);
	rules_free(&rules);
	return finish(status);
}
