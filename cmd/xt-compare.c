#include <unistd.h>

#include "base/number.h"
#include "base/program.h"
#include "judge/compare_view.h"
#include "judge/gate.h"
#include "judge/scenarios.h"
#include "sample/failure.h"
#include "table/escape.h"

static const struct command command = {
	"xt-compare",
	"[N] BEFORE[:LABEL] AFTER[:LABEL] [MORE...]",
	"Show what changed between recordings or tables, and whether it is more than noise.",
	"xt-compare before.trace after.trace\n"
	"xt-compare --fail-above 5 --before old-*.trace --after new-*.trace\n"
	"xt-compare --work 1200,1550 --require-gain 10 before.trace after.trace\n"
	"xt-compare --by image main.trace:main a.trace:simd b.trace:threads\n"
	"xt-compare idle.xml:Idle before.xml:Before after.xml:After",
};

struct options {
	struct query query;
	struct run_spec spec;
	struct view_options view;
	struct comparison_look look;
	struct gate gate;
	struct words before;
	struct words after;
	const char *work;
	const char *rules;
	int normalize; /* an enum basis */
};

#define AT(field) offsetof(struct options, field)

static const struct option option_table[] = {
	{"before", "FILE", OPTION_FILES, AT(before), "repeated runs of the baseline: one or more"},
	{"after", "FILE", OPTION_FILES, AT(after), "repeated runs of the change: one or more"},
	{"by", RANKING_GROUPINGS, OPTION_TEXT, AT(spec.ranking.by), "what to compare (function)"},
	{"sort", RANKING_ORDERS, OPTION_TEXT, AT(look.sort), "whose change to rank by (self)"},
	{"normalize", "share|rate|none", OPTION_CHOICE, AT(normalize),
	 "divide by each run's total, or by its seconds"},
	{"work", "A,B", OPTION_TEXT, AT(work),
	 "divide by the operations that each side or run did"},
	{"fail-above", "PCT", OPTION_REAL, AT(gate.fail_above),
	 "exit 1 if a total or a function is slower by more"},
	{"min-pct", "P", OPTION_REAL, AT(gate.min_pct),
	 "--fail-above passes over functions under this share (1)"},
	{"require-gain", "PCT", OPTION_REAL, AT(gate.require_gain),
	 "exit 1 unless the total fell by this much"},
	{0},
};

/* The baseline is the first `before` runs. It is compared with each `step` of those that follow. */
struct plan {
	struct run *runs;
	size_t count;
	size_t before;
	size_t step;
};

static void take_work(const struct plan *plan, const char *text)
{
	struct str rest = str_of(text);
	size_t given = 1;
	uint64_t millionths = 0;

	for (size_t i = 0; i < rest.size; i++)
		given += rest.data[i] == ',';
	if (given != plan->count && (given != 2 || plan->before + plan->step != plan->count))
		die("--work takes a number for each input or each side, such as 1200,1550");
	for (size_t i = 0; i < plan->count; i++) {
		if ((given == plan->count || !i || i == plan->before) &&
		    (!parse_scaled(str_cut(&rest, ','), 1000000, &millionths) || !millionths))
			die("--work takes numbers above 0, not '%s'", text);
		plan->runs[i].work = (double)millionths / 1e6;
	}
}

static bool exists(const char *path)
{
	return strcmp(path, "-") == 0 || access(path, F_OK) == 0;
}

/* In PATH:LABEL the longest start that is a path wins, so that both can hold colons. */
static void read_run(struct run *run, const char *operand, bool is_baseline,
		     const struct options *options)
{
	char *start = str_dup(str_of(operand));
	char *colon = NULL;

	while (!exists(start) && (colon = strrchr(start, ':')))
		*colon = '\0';
	run->label = colon && operand[colon - start + 1] ? operand + (colon - start) + 1 : operand;

	const char *path = exists(start) ? str_keep(str_of(start)).data : operand;
	struct recording *recording = recording_open_or_die(
		options_input_files((struct words){&path, 1}).items[0], &options->query);

	recording->is_baseline = is_baseline;
	run->is_gated = gate_is_set(&options->gate);
	run_read(run, recording, &options->spec);
	recording_close(recording);
	free(start);
}

static void read_runs(struct plan *plan, struct words operands, const struct options *options)
{
	bool repeats = options->before.count || options->after.count;
	struct words first = repeats ? options->before : operands;

	if (repeats ? operands.count || !options->before.count || !options->after.count
		    : operands.count < 2)
		die("give BEFORE and AFTER, or else --before FILE... and --after FILE...");
	plan->count = first.count + options->after.count;
	plan->before = repeats ? first.count : 1;
	plan->step = repeats ? options->after.count : 1;
	plan->runs = xcalloc(plan->count, sizeof(struct run));
	if (options->work)
		take_work(plan, options->work);
	for (size_t i = 0; i < plan->count; i++)
		read_run(&plan->runs[i],
			 i < first.count ? first.items[i] : options->after.items[i - first.count],
			 i + plan->step < plan->count, options);

	if (options->rules && !plan->runs->ranking)
		die("--rules sorts samples into categories, and these are tables");

	const struct words *chosen = options->query.filter.selectors;
	struct error error = {0};

	if (plan->runs->kind == TABLE_OF_POWER)
		scenarios_check(plan->runs, plan->count,
				chosen[BY_PROCESS].count || chosen[BY_PID].count, &error);
	die_on(&error);
}

static void settle_options(struct options *options)
{
	struct comparison_look *look = &options->look;
	enum view_format format = view_format(&options->view);

	if (options->work && options->normalize)
		die("--work and --normalize each divide the weights; give one");
	look->for_people = format_is_for_people(format);
	look->with_minor_rows = format != FORMAT_MARKDOWN;
	look->order = look->sort ? ranking_order_of(look->sort) : BY_SELF;
	options->spec.basis = options->work ? BASIS_WORK : (enum basis)options->normalize;
	options->spec.skips_calls = look->with_minor_rows && options->gate.fail_above < 0;
	options->spec.ranking.portable = true;
	options->spec.ranking.categories =
		categories_for(&options->spec.ranking.by, options->rules);
	options->spec.ranking.counter = look->order == BY_COUNTER ? look->sort : NULL;
	options->spec.table = (struct table_spec){options->spec.ranking.by, look->sort};
}

static struct str failure_among(const struct run *runs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (runs[i].failure.size)
			return runs[i].failure;
	return STR("");
}

static void add_side(struct buf *to, const struct run *runs, size_t count)
{
	struct str failure = failure_among(runs, count);

	escape_add(to, str_of(runs->label));
	if (count > 1)
		buf_printf(to, " and %zu more", count - 1);
	if (failure.size)
		buf_printf(to, " (the program ended with %s)", failure_words(failure).data);
}

struct outcome {
	struct comparison *comparison;
	bool has_failed_run;
	int status;
	struct buf reasons;
};

static void print_lines(struct str lines, const struct options *options)
{
	while (lines.size)
		view_print_line(str_cut(&lines, '\n'), &options->view);
}

/* Markdown is read far from the exit status and standard error, so it says what they do. */
static void show_verdict(const struct outcome *outcome, const char *label,
			 const struct options *options)
{
	static const char *const rulings[] = {[STATUS_OK] = "The gate passed",
					      [STATUS_GATE_FAILED] = "The gate failed",
					      [STATUS_ERROR] = "The gate cannot decide"};
	const struct comparison *comparison = outcome->comparison;
	const char *verdict =
		outcome->has_failed_run ? "The program failed" : comparison_verdict(comparison);
	struct buf heading = {0};

	if (verdict)
		buf_add(&heading, str_of(verdict));
	if (gate_is_set(&options->gate))
		buf_add_item(&heading, ". ", str_of(rulings[outcome->status]));
	if (heading.size && comparison_tested_sampling_only(comparison))
		buf_add(&heading, STR(" (one run a side: only sampling error was tested)"));
	if (heading.size && view_format(&options->view) == FORMAT_MARKDOWN) {
		buf_add(&output, STR("### "));
		if (label) {
			markdown_add_text(&output, escape_keep(str_of(label)));
			buf_add(&output, STR(": "));
		}
		buf_printf(&output, "%s\n\n", buf_cstr(&heading));
		print_lines(buf_str(&outcome->reasons), options);
		if (outcome->reasons.size)
			buf_add_char(&output, '\n');
	}
	buf_free(&heading);
}

/* For people, each comparison is a table of its own under these lines. */
static void show(struct view *view, const struct comparison *comparison, struct str sides,
		 const struct options *options)
{
	struct buf overall = {0};
	size_t unseen = comparison_view(view, comparison, &options->look);

	comparison_describe_parts(&overall, comparison, options->look.for_people ? "\n" : "; ");
	if (options->look.for_people) {
		view_print_line(sides, &options->view);
		print_lines(buf_str(&overall), options);
		buf_add_char(&output, '\n');
		view_print(view, &options->view);
		view_free(view);
		if (unseen)
			buf_printf(&output, "\n%zu more changed; xt-compare 0 shows all\n", unseen);
	} else if (overall.size) {
		note("%.*s: %s", STR_ARG(sides), buf_cstr(&overall));
	}
	buf_free(&overall);
}

static void show_scenarios(const struct plan *plan, const struct options *options)
{
	struct view view = {0};

	scenarios_view(&view, plan->runs, plan->count, options->look.for_people);
	view_print(&view, &options->view);
	view_free(&view);
}

static void note_lines(struct str lines, const char *label)
{
	while (lines.size) {
		struct str line = str_cut(&lines, '\n');

		note("%s%s%.*s", label ? label : "", label ? ": " : "", STR_ARG(line));
	}
}

/* Writes nothing before every gate has spoken, so that a closed pipe cannot change the status. */
static int compare_all(const struct plan *plan, struct options *options)
{
	size_t count = (plan->count - plan->before) / plan->step;
	struct outcome *outcomes = xcalloc(count, sizeof(*outcomes));
	const struct run *after = plan->runs + plan->before;
	struct view view = {0};
	bool by_scenario = plan->runs->kind == TABLE_OF_POWER;
	size_t rows = 0;
	int status = STATUS_OK;

	options->gate.inclusive = options->look.order == BY_TOTAL && plan->runs->ranking;
	for (size_t i = 0; i < count; i++) {
		outcomes[i].comparison = runs_compare(plan->runs, plan->before, after + i,
						      plan->step, &options->spec);
		outcomes[i].has_failed_run = failure_among(plan->runs, plan->before).size ||
					     failure_among(after + i, plan->step).size;
		outcomes[i].status =
			gate_apply(&options->gate, outcomes[i].comparison, &outcomes[i].reasons);
		status = outcomes[i].status > status ? outcomes[i].status : status;
	}
	settle_status(status);
	for (size_t i = 0; i < count && !by_scenario; i++) {
		struct buf sides = {0};

		add_side(&sides, plan->runs, plan->before);
		buf_add(&sides, STR(" → "));
		add_side(&sides, after + i, plan->step);
		options->look.label = count > 1 ? after[i].label : NULL;
		if (i && options->look.for_people)
			buf_add_char(&output, '\n');
		show_verdict(&outcomes[i], options->look.label, options);
		rows += outcomes[i].comparison->rows.count + outcomes[i].comparison->has_wall;
		show(&view, outcomes[i].comparison, buf_str(&sides), options);
		buf_free(&sides);
	}
	for (size_t i = 0; i < count && by_scenario; i++)
		show_verdict(&outcomes[i], count > 1 ? after[i].label : NULL, options);
	if (by_scenario)
		show_scenarios(plan, options);
	if (!options->look.for_people && view_rows(&view) < rows)
		view_add_constant(&view, "cut", UNIT_TEXT, STR(CUT_OTHER));
	if (!by_scenario && !options->look.for_people)
		view_print(&view, &options->view);
	view_free(&view);
	output_flush();
	for (size_t i = 0; i < count; i++) {
		comparison_warn(outcomes[i].comparison);
		note_lines(buf_str(&outcomes[i].reasons), count > 1 ? after[i].label : NULL);
		comparison_free(outcomes[i].comparison);
		buf_free(&outcomes[i].reasons);
	}
	free(outcomes);
	return status;
}

int main(int argc, char **argv)
{
	struct options options = {
		.gate = {.fail_above = -1, .require_gain = -1, .min_pct = LEAST_SHARE}};
	const struct option_group groups[] = {{option_table, &options},
					      {rules_option_table, &options.rules},
					      {duration_option_table, &options.query},
					      {failure_option_table, &options.query},
					      {view_option_table, &options.view},
					      QUERY_OPTIONS(options.query),
					      {0}};
	struct words operands = options_parse(&command, groups, argc, argv);
	struct plan plan = {0};

	settle_options(&options);
	query_start(&options.query);
	read_runs(&plan, options_take_row_count(operands, &options.look.rows), &options);
	query_end(&options.query);

	int status = compare_all(&plan, &options);

	for (size_t i = 0; i < plan.count; i++)
		run_free(&plan.runs[i]);
	free(plan.runs);
	categories_free(options.spec.ranking.categories);
	return finish(status);
}
