#include "base/file.h"
#include "base/program.h"
#include "judge/audit.h"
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
	struct query query;
	struct view_options view;
	const char *rules;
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

/* Where and what to do would be cut short in a table, so they follow it. */
static void print_for_terminal(struct view *view, const struct judgements *judgements,
			       const struct view_options *options)
{
	struct buf line = {0};

	view->columns.items[view_find(view, STR("advice"))].style = STYLE_HIDDEN;
	view_print(view, options);
	for (size_t i = 0; i < judgements->list.count; i++) {
		const struct judgement *judgement = &judgements->list.items[i];

		if (judgement->result == RESULT_PASS)
			continue;
		line.size = 0;
		buf_add(&line, judgement->rule->text);
		if (judgement->where.size)
			buf_add_item(&line, " at ", judgement->where);
		if (judgement->rule->advice.size)
			buf_add_item(&line, ": ", judgement->rule->advice);
		buf_add_char(&output, '\n');
		view_print_line(buf_str(&line), options);
	}
	buf_free(&line);
}

static struct judgements judge(const struct rules *rules, const char *path,
			       const struct options *options)
{
	struct recording *recording = recording_open_or_die(path, &options->query);
	struct categories *categories = categories_given(options->rules);
	struct judgements judgements = {0};
	struct error error = {0};
	struct results results;

	results_start(&results, recording);

	struct audit *audit = audit_new(rules, &results, categories, false, &error);

	if (!error.message && audit_confirm_options(audit, &error))
		results_read(&results, &error);
	recording_confirm_success(recording, &error);
	recording_die_on(recording, &error);
	if (results.needs_samples)
		totals_warn(profile_totals(&results.profile), true);
	if (!audit_finish(audit, NULL, &judgements, &error) && options->presets.count == 1)
		die("%s\n  the preset: %.*s", error.message,
		    STR_ARG(preset_subject(options->presets.items[0])));
	die_on(&error);
	results_free(&results);
	audit_free(audit);
	categories_free(categories);
	recording_close(recording);
	return judgements;
}

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {{option_table, &options},
					      {rules_option_table, &options.rules},
					      {duration_option_table, &options.query},
					      {failure_option_table, &options.query},
					      {view_option_table, &options.view},
					      QUERY_OPTIONS(options.query),
					      {0}};
	struct words operands = options_parse(&command, groups, argc, argv);

	if (options.shown_preset) {
		buf_add(&output, preset_or_die(options.shown_preset));
		return finish(STATUS_OK);
	}

	struct rules rules = {0};
	struct words files = options_input_files(read_rules(&rules, operands, &options));
	enum view_format format = view_format(&options.view);
	struct view view = {0};

	query_start(&options.query);

	struct judgements judgements = judge(&rules, files.items[0], &options);
	int status = judgements.worst == RESULT_FAIL ? STATUS_GATE_FAILED : STATUS_OK;

	query_end(&options.query);
	settle_status(status);
	judgements_view(&view, &judgements, format_is_for_people(format));
	if (format == FORMAT_TABLE)
		print_for_terminal(&view, &judgements, &options.view);
	else
		view_print(&view, &options.view);
	view_free(&view);
	free(judgements.list.items);
	rules_free(&rules);
	return finish(status);
}
