/* A report's comparison with the baseline, and its budgets. */
#include <unistd.h>

#include "base/program.h"
#include "figures/snapshot_views.h"
#include "input/binary_names.h"
#include "judge/budget_input.h"
#include "judge/compare_view.h"
#include "judge/scenarios.h"
#include "report/report.h"

void report_compare(struct report *report)
{
	struct run *runs = report->runs;
	struct run_spec *spec = &report->run_spec;
	struct error error = {0};

	*spec = (struct run_spec){report->options->samples, compare_by_function};

	/* Some templates take samples too, but are about something else. */
	struct figures_spec figures = {&spec->samples.input, &spec->scope};

	if (runs[1].ranking && !figures_of_recording(report->path, &figures)) {
		runs[1].path = str_dup(str_of(report->path));
	} else if (path_can_reopen(report->path)) {
		spec->scope = report->options->scope;
		run_free(&runs[1]);
		runs[1] = (struct run){0};
		run_read(&runs[1], report->path, spec);
	} else {
		die("--baseline needs these figures in a file, and not in a pipe");
	}
	namer_allow_other_builds(spec->samples.input.namer);
	run_read(&runs[0], report->options->baseline, spec);
	if (runs->kind == FIGURES_POWER && runs[1].kind == FIGURES_POWER)
		scenarios_check(runs, 2, false, &error);
	die_on(&error);
	runs[0].label = "baseline";
	runs[1].label = "this run";
	report->comparison = runs_compare(&runs[0], 1, &runs[1], 1, spec);
	if (runs->kind == FIGURES_POWER)
		scenarios_view(&report->changes, runs, 2, true);
	else
		report->unseen_changes = comparison_view(&report->changes, report->comparison,
							 &(struct comparison_look){true});
	comparison_warn(report->comparison);
}

void report_read_rules(struct report *report)
{
	struct words budgets = report->options->budgets;
	struct error error = {0};

	for (size_t i = 0; i < budgets.count && !error.message; i++)
		rules_add_file(&report->rules, budgets.items[i], &error);
	die_on(&error);
	if (budgets.count && !report->rules.count)
		die("%s has no rule", budgets.items[0]);
}

bool report_rules_reread(const struct report *report)
{
	for (size_t i = 0; i < report->rules.count; i++)
		if (rule_target(&report->rules.items[i]) == ON_RECORDING)
			return true;
	return false;
}

static void feed(const struct report *report, struct budget *budget, const struct rules *rules,
		 struct error *error)
{
	enum rule_target target = rule_target(rules->items);
	const char *lacking = target == ON_FIELDS      ? (report->state ? NULL : "snapshots")
			      : target == ON_RECORDING ? (report->path ? NULL : "a recording")
						       : (report->cpu.profile ? NULL : "samples");

	if (lacking)
		die("'%.*s' needs %s, which this run lacks", STR_ARG(rules->items->text), lacking);
	if (target == ON_FIELDS) {
		struct view fields = {0};

		snapshots_view_fields(&report->snapshots, SIZE_MAX, true, &fields);
		budget_add_view(budget, &fields, error);
		view_free(&fields);
	} else if (target == ON_RECORDING) {
		lseek(STDIN_FILENO, 0, strcmp(report->path, "-") == 0 ? SEEK_SET : SEEK_CUR);
		budget_read(budget, rules, report->path, &report->options->samples.input,
			    &report->options->scope, error);
	} else {
		static const size_t tables[] = {OF_FUNCTIONS, OF_CATEGORIES, OF_THREADS};

		budget_add_view(budget, &report->cpu.tables[tables[target]], error);
		if (target == ON_CATEGORIES)
			budget_add_view(budget, &report->cpu.tables[OF_THREAD_RULES], error);
	}
}

static void check_rules(struct report *report, const struct rules *rules)
{
	struct budget *budget = budget_new(rules);
	struct error error = {0};
	struct view view = {0};
	enum result worst = RESULT_PASS;
	bool optional = true;

	feed(report, budget, rules, &error);
	die_on(&error);
	budget_finish(budget, &view, true, &worst, &error);
	for (size_t i = 0; i < rules->count; i++)
		optional &= rules->items[i].is_optional;
	if (optional && !view_rows(&view) && rules->count < report->rules.count)
		error_clear(&error);
	die_on(&error);
	for (size_t i = report->verdicts.columns.count; i < view.columns.count; i++) {
		const struct view_column *column = &view.columns.items[i];

		view_column(&report->verdicts, column->name, column->unit, column->style);
	}
	for (size_t i = 0; i < view.cells.count; i++)
		view_text(&report->verdicts, view.cells.items[i]);
	report->worst = worst > report->worst ? worst : report->worst;
	view_free(&view);
	budget_free(budget);
}

void report_check(struct report *report)
{
	for (enum rule_target target = 0; target <= ON_RECORDING; target++) {
		struct rules some = {0};

		for (size_t i = 0; i < report->rules.count; i++)
			if (rule_target(&report->rules.items[i]) == target)
				LIST_PUSH(some, report->rules.items[i]);
		if (some.count)
			check_rules(report, &some);
		free(some.items);
	}
	if (!view_rows(&report->verdicts))
		die("every rule is optional, and none finds a row");
}
