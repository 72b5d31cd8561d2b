#include "base/program.h"
#include "report/dir.h"
#include "report/report.h"

static const struct command command = {
	"xt-report",
	"[RUN_DIR | PROFILE]",
	"Write one Markdown report of a run: findings, snapshots, CPU, comparison and budgets.",
	"xt-report -o report \"$(xt-record --poll status=http://127.0.0.1:8080/status -- ./app)\"\n"
	"xt-report run.trace --state snapshots.ndjson --derive 'lag=status.head - status.done'\n"
	"xt-report after --baseline before --fail-above 5 --budget app.budget > report.md\n"
	"xt-report --binary app run.trace > report.md\n"
	"xt-report --state snapshots.ndjson",
};

#define AT(field) offsetof(struct report_options, field)

static const struct option option_table[] = {
	{"output", "DIR", OPTION_TEXT, AT(directory),
	 "write PROFILE_REPORT.md and its pictures there", 'o'},
	{"state", "FILE", OPTION_TEXT, AT(state), "the snapshots of xt-poll (the run's own)"},
	{"derive", "NAME=FORMULA", OPTION_WORDS, AT(derived),
	 "add a field, such as 'lag=status.a - status.b'"},
	{"start", "DATE", OPTION_TEXT, AT(start), "when the recording began (as it says itself)"},
	{"duration", "TIME", OPTION_DURATION, AT(query.filter.duration),
	 "how long it was, for the rates of an export"},
	{"baseline", "PATH", OPTION_TEXT, AT(baseline), "compare with this run or profile"},
	{"fail-above", "PCT", OPTION_REAL, AT(gate.fail_above),
	 "exit 1 if it is slower than the baseline by more"},
	{"budget", "FILE", OPTION_WORDS, AT(budgets), "exit 1 if a rule of this file is broken"},
	{"show-arguments", NULL, OPTION_FLAG, AT(shows_arguments),
	 "show the program's arguments, with credentials masked"},
	{0},
};

static void check_standard_input(const struct report_options *options)
{
	const char *paths[] = {options->path, options->state, options->baseline};
	int readers = 0;

	for (size_t i = 0; i < COUNT_OF(paths); i++)
		readers += str_is(str_of(paths[i]), "-");
	if (readers > 1)
		die("only one input can be standard input; name a file");
}

int main(int argc, char **argv)
{
	struct report_options options = {
		.gate = {.fail_above = -1, .require_gain = -1, .min_pct = LEAST_SHARE}};
	const struct option_group groups[] = {{option_table, &options},
					      {rules_option_table, &options.rules},
					      {failure_option_table, &options.query},
					      QUERY_OPTIONS(options.query),
					      {0}};
	struct words operands = options_parse(&command, groups, argc, argv);
	struct report report = {0};

	if (operands.count > 1)
		die("it takes one run; --baseline compares two, and xt-samples joins several");
	if (operands.count || !options.state)
		options.path = options_input_files(operands).items[0];
	if (gate_is_set(&options.gate) && !options.baseline)
		die("--fail-above needs something to compare with; give --baseline");
	check_standard_input(&options);
	if (options.directory)
		report_dir_check(options.directory);
	query_start(&options.query);
	report_read(&report, &options);
	query_end(&options.query);

	bool over_budget = report.judgements.worst == RESULT_FAIL;
	int status = over_budget && !report.gate_status ? STATUS_GATE_FAILED : report.gate_status;

	settle_status(status);
	report_write(&report);
	for (struct str rest = buf_str(&report.gate_reasons); rest.size;) {
		struct str line = str_cut(&rest, '\n');

		note("%.*s", STR_ARG(line));
	}
	if (over_budget)
		note("a budget is broken; the report says which");
	report_free(&report);
	return finish(status);
}
