#include <unistd.h>

#include "base/date.h"
#include "base/program.h"
#include "bench/functions.h"
#include "bench/show.h"
#include "bench/verdict.h"
#include "record/supervise.h"

static const struct command command = {
	"xt-bench",
	"'BEFORE COMMAND' 'AFTER COMMAND'",
	"Run two commands in turn, and say whether and where one is slower.",
	"xt-bench 'old/app input.txt' 'new/app input.txt'\n"
	"xt-bench --fail-above 5 -o bench base/app ./app\n"
	"xt-bench --require-gain 10 'THREADS=1 ./app' 'THREADS=4 ./app'\n"
	"xt-bench --prepare 'rm -rf cache' --runs 20 --format markdown old/app new/app",
};

enum { USUAL_SECONDS = 60 };

struct options {
	struct bench_plan plan;
	struct view_options view;
	struct optional_number runs;
	struct optional_number warmup;
	struct optional_number max_time;
	struct words prepare;
	const char *output;
	bool times_only;
	bool shows_arguments;
};

#define AT(field) offsetof(struct options, field)

static const struct option option_table[] = {
	{"fail-above", "PCT", OPTION_REAL, AT(plan.fail_above),
	 "exit 1 if wall or CPU time rose by more"},
	{"require-gain", "PCT", OPTION_REAL, AT(plan.require_gain),
	 "exit 1 unless wall time fell by this much"},
	{"max-time", "TIME", OPTION_DURATION, AT(max_time),
	 "stop after this long in all (60s, or none with --runs)"},
	{"runs", "N", OPTION_NUMBER, AT(runs), "time each command this often (until it is clear)"},
	{"warmup", "N", OPTION_NUMBER, AT(warmup), "runs of each that are not counted (1)"},
	{"prepare", "COMMAND", OPTION_WORDS, AT(prepare),
	 "run this before every run; given twice, one for each side"},
	{"ignore-failure", NULL, OPTION_FLAG, AT(plan.ignores_failure),
	 "count runs that crash or exit with an error"},
	{"times-only", NULL, OPTION_FLAG, AT(times_only), "do not record, and name no functions"},
	{"output", "DIR", OPTION_TEXT, AT(output), "keep the comment, the runs and a flame graph",
	 'o'},
	{"show-arguments", NULL, OPTION_FLAG, AT(shows_arguments),
	 "put the commands' arguments in the Markdown"},
	{0},
};

static void parse_command(struct command_line *line, const char *text, const char *name)
{
	struct error error = {0};

	command_line_parse(line, text, &error);
	error_prefix(&error, "the %s command", name);
	die_on(&error);
}

static void make_plan(struct options *options, struct words operands)
{
	struct bench_plan *plan = &options->plan;
	struct words prepare = options->prepare;

	if (operands.count != SIDES)
		die("give two commands, each in quotes: xt-bench 'old/app input' 'new/app input'");
	if (prepare.count > SIDES)
		die("give --prepare once for both commands, or once for each");
	if (options->runs.given && !options->runs.value)
		die("--runs takes a number above 0");
	if (options->max_time.given && !options->max_time.value)
		die("--max-time takes a time above 0, such as 5m");
	if (plan->require_gain >= 100)
		die("--require-gain takes a percentage under 100; half the time is 50");
	if ((plan->fail_above >= 0 || plan->require_gain >= 0) && options->runs.given &&
	    options->runs.value < PAIRS_LEAST)
		die("a gate cannot be decided by fewer than %d runs; raise --runs, or leave it out",
		    PAIRS_LEAST);
	for (size_t side = 0; side < SIDES; side++) {
		parse_command(&plan->commands[side], operands.items[side], side_names[side]);
		if (prepare.count)
			parse_command(&plan->prepare[side], prepare.items[side % prepare.count],
				      "--prepare");
	}
	plan->runs = options->runs.value;
	plan->warmup = options->warmup.given ? options->warmup.value : 1;
	plan->max_ns = options->max_time.given || plan->runs ? options->max_time.value
							     : USUAL_SECONDS * NS_PER_SECOND;
	plan->records = !options->times_only;
}

static void keep(const struct bench *bench, struct bench_folder *folder, bool shows_arguments)
{
	bench_folder_begin(folder, BENCH_RESULT);
	bench_show(bench, &(struct view_options){.format = FORMAT_JSON}, shows_arguments);
	bench_folder_end(folder);
	bench_folder_begin(folder, BENCH_COMMENT);
	bench_show(bench, &(struct view_options){.format = FORMAT_MARKDOWN}, shows_arguments);
	bench_folder_end(folder);
	bench_folder_commit(folder);
}

/* Standard output may have gone to a file, and the log must still say why the status is not 0. */
static void explain(const struct bench *bench, bool was_shown)
{
	struct buf text = {0};

	if (bench_status(bench) && !was_shown) {
		bench_add_headline(&text, bench);
		buf_add_char(&text, '\n');
		if (bench_status(bench) == STATUS_ERROR)
			bench_add_remarks(&text, bench);
	}
	for (struct str rest = buf_str(&text); rest.size;) {
		struct str line = str_cut(&rest, '\n');

		note("%.*s", STR_ARG(line));
	}
	if (bench->failure_said.size)
		note("%.*s", STR_ARG(str_trim(buf_str(&bench->failure_said))));
	buf_free(&text);
}

int main(int argc, char **argv)
{
	struct options options = {.plan = {.fail_above = -1, .require_gain = -1}};
	const struct option_group groups[] = {
		{option_table, &options}, {view_option_table, &options.view}, {0}};
	struct bench bench = {&options.plan};
	struct bench_folder folder = {0};

	make_plan(&options, options_parse(&command, groups, argc, argv));
	options.view.format = (int)view_format(&options.view);
	stopwatch_start(&bench.watch, options.plan.max_ns);
	bench_folder_open(&folder, options.output);
	bench_time(&bench);
	if (options.plan.records && !bench.failure.size && !interruptions())
		bench_find_functions(&bench, &folder);

	bool stopped = interruptions();

	if (options.output && !stopped)
		keep(&bench, &folder, options.shows_arguments);
	bench_folder_close(&folder);
	if (stopped)
		die("stopped, so there is no verdict");

	int status = bench_status(&bench);

	settle_status(status);
	bench_show(&bench, &options.view, options.shows_arguments);
	output_flush();
	explain(&bench, isatty(STDOUT_FILENO));
	bench_free(&bench);
	return finish(status);
}
