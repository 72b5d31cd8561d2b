#include "bench/show.h"

#include <math.h>

#include "base/file.h"
#include "base/program.h"
#include "base/secrets.h"
#include "bench/verdict.h"
#include "report/text.h"
#include "table/terminal.h"

#define WITH_CALLEES "with what it calls"

enum { MOST_FUNCTIONS = 8 };

static const char *const cost_columns[] = {"wall_ns", "cpu_ns", "peak_bytes"};

static const char *verdict_word(const struct change *change, enum cost cost)
{
	if (cost == COST_MEMORY && verdict_is_change(change->verdict))
		return change->after > change->before ? "larger" : "smaller";
	return change->verdict == VERDICT_SAME && isnan(change->high_pct)
		       ? ""
		       : verdict_name(change->verdict);
}

static void add_real(struct view *view, double value, int decimals)
{
	view_amount(view, isfinite(value) ? amount_of_real(value) : AMOUNT_NONE, decimals, true);
}

/* For people. */

static void add_change_columns(struct view *view, const char *first, bool markdown)
{
	view_column(view, str_of(first), UNIT_TEXT, 0);
	view_column(view, STR("before"), UNIT_PLAIN, 0);
	view_column(view, STR("after"), UNIT_PLAIN, 0);
	view_column(view, STR("change"), UNIT_PLAIN, 0);
	view_column(view, STR("95% interval"), UNIT_PLAIN, markdown ? 0 : STYLE_DIM);
	view_column(view, STR("verdict"), UNIT_TEXT, STYLE_WHOLE);
}

static void add_cell(struct view *view, struct buf *text, const char *color)
{
	view_text(view, buf_str(text));
	view_color(view, color);
	text->size = 0;
}

static void add_percent(struct buf *to, double pct)
{
	if (isfinite(pct))
		buf_printf(to, fabs(pct) < 99.95 ? "%+.1f%%" : "%+.0f%%", pct);
}

static void add_change_cells(struct view *view, const struct change *change, enum cost cost)
{
	enum unit unit = cost == COST_MEMORY ? UNIT_BYTES : UNIT_NS;
	const char *color = !verdict_is_change(change->verdict) ? NULL
			    : change->after > change->before	? ANSI_RED
								: ANSI_GREEN;
	struct buf text = {0};

	unit_add_number(&text, unit, round(change->before));
	add_cell(view, &text, NULL);
	unit_add_number(&text, unit, round(change->after));
	add_cell(view, &text, NULL);
	add_percent(&text, change_pct(change));
	add_cell(view, &text, color);
	if (isfinite(change->low_pct) && isfinite(change->high_pct) && change->before > 0) {
		add_percent(&text, change->low_pct);
		buf_add(&text, STR(" to "));
		add_percent(&text, change->high_pct);
	}
	add_cell(view, &text, NULL);
	buf_add(&text, str_of(verdict_word(change, cost)));
	add_cell(view, &text, color);
	buf_free(&text);
}

static void print_table(struct view *view, const struct view_options *options)
{
	if (view_format(options) == FORMAT_MARKDOWN) {
		report_table(view);
	} else if (view_rows(view)) {
		view_print(view, options);
		buf_add_char(&output, '\n');
	}
	view_free(view);
}

static void print_measures(const struct bench *bench, const struct view_options *options)
{
	struct view view = {0};

	add_change_columns(&view, "measure", view_format(options) == FORMAT_MARKDOWN);
	for (enum cost cost = COST_WALL; cost <= COST_MEMORY; cost++) {
		view_text(&view, str_of(cost_name(cost)));
		add_change_cells(&view, &bench->changes[cost], cost);
	}
	print_table(&view, options);
}

static void print_functions(const struct bench *bench, const struct view_options *options)
{
	struct view view = {0};
	struct buf text = {0};

	add_change_columns(&view, "function", view_format(options) == FORMAT_MARKDOWN);
	view_column(&view, STR("where"), UNIT_TEXT, STYLE_PATH);
	for (size_t i = 0; i < bench->functions.count && i < MOST_FUNCTIONS; i++) {
		const struct changed_function *function = &bench->functions.items[i];

		report_add_shortened(&text, function->name);
		buf_add(&text, function->with_callees ? STR(" (" WITH_CALLEES ")") : STR(""));
		add_cell(&view, &text, NULL);
		add_change_cells(&view, &function->time, COST_CPU);
		buf_add(&text, function->file.size ? path_base(function->file) : function->image);
		if (function->line.size)
			buf_printf(&text, ":%.*s", STR_ARG(function->line));
		add_cell(&view, &text, NULL);
	}
	print_table(&view, options);
	buf_free(&text);
}

static void add_remarks(struct buf *to, const struct bench *bench)
{
	if (bench->functions.count > MOST_FUNCTIONS && !bench->failure.size)
		buf_printf(to, "%zu more changed; --json lists all functions.\n",
			   bench->functions.count - MOST_FUNCTIONS);
	bench_add_remarks(to, bench);
}

static void add_run_counts(struct buf *to, const struct bench *bench)
{
	buf_printf(to, "%zu timed run%s of each", bench->pairs.count, plural(bench->pairs.count));
	if (bench->recorded)
		buf_printf(to, ", and %zu recorded", bench->recorded);
}

static void print_headline(const struct bench *bench, const struct view_options *options)
{
	static const char *const marks[] = {"✅ ", "❌ ", "⚠️ "};
	static const char *const colors[] = {ANSI_GREEN, ANSI_RED, ANSI_YELLOW};
	int status = bench_status(bench);
	bool is_marked = status || bench_has_gate(bench);
	bool is_colored = view_wants_color(options);
	struct buf text = {0};

	bench_add_headline(&text, bench);
	if (view_format(options) == FORMAT_MARKDOWN) {
		buf_printf(&output, "### %s", is_marked ? marks[status] : "");
		markdown_add_text(&output, buf_str(&text));
		buf_add(&output, STR("\n\n"));
	} else {
		buf_printf(&output, "%s%s%s%s\n\n", is_colored ? ANSI_BOLD : "",
			   is_colored && is_marked ? colors[status] : "", buf_cstr(&text),
			   is_colored ? ANSI_RESET : "");
	}
	buf_free(&text);
}

/* Whether the two would look the same without their arguments, though they are not. */
static bool differ_in_arguments(const struct command_line commands[SIDES])
{
	struct buf shown[SIDES] = {0};

	for (size_t side = 0; side < SIDES; side++)
		command_line_show(&shown[side], &commands[side], true);

	bool differ = !str_eq(buf_str(&shown[0]), buf_str(&shown[1])) ||
		      str_find(buf_str(&shown[0]), STR(REDACTED));

	buf_free(&shown[0]);
	buf_free(&shown[1]);
	return differ && strcmp(commands[0].words.items[0], commands[1].words.items[0]) == 0;
}

static void print_commands(const struct bench *bench, bool markdown, bool whole)
{
	struct buf text = {0};

	buf_add(&output, markdown ? STR("<sub>xt-bench: ") : STR(""));
	for (size_t side = 0; side < SIDES; side++, text.size = 0) {
		command_line_show(&text, &bench->plan->commands[side], whole);
		if (markdown) {
			buf_add(&output, side ? STR(" → ") : STR(""));
			report_add_name(&output, buf_str(&text));
		} else {
			buf_printf(&output, "%-6s  %s\n", side_names[side], buf_cstr(&text));
		}
	}
	if (!whole && differ_in_arguments(bench->plan->commands))
		buf_add(&output, STR(", with arguments that only `--show-arguments` shows"));
	if (!bench->failure.size) {
		buf_add(&output, markdown ? STR("; ") : STR(""));
		add_run_counts(&output, bench);
		buf_add(&output, markdown ? STR("") : STR("\n"));
	}
	buf_add(&output, markdown ? STR("</sub>\n") : STR(""));
	buf_free(&text);
}

static void show_to_people(const struct bench *bench, const struct view_options *options,
			   bool shows_arguments)
{
	bool markdown = view_format(options) == FORMAT_MARKDOWN;
	struct buf remarks = {0};

	print_headline(bench, options);
	if (!bench->failure.size) {
		print_measures(bench, options);
		print_functions(bench, options);
	}
	add_remarks(&remarks, bench);
	for (struct str rest = buf_str(&remarks); rest.size;)
		view_print_line(str_cut(&rest, '\n'), options);
	if (remarks.size)
		buf_add_char(&output, '\n');
	print_commands(bench, markdown, shows_arguments || !markdown);
	buf_free(&remarks);
}

/* For programs. Every row has the same columns, and `kind` says which of them it fills. */

struct result_row {
	const char *kind;
	struct str name;
	const struct change *change;
	const char *verdict;
	struct str text;
	const struct changed_function *function;
	size_t runs;
};

static void add_result_columns(struct view *view)
{
	static const struct view_column columns[] = {
		{STR_INIT("kind"), UNIT_TEXT},	    {STR_INIT("name"), UNIT_TEXT},
		{STR_INIT("before"), UNIT_PLAIN},   {STR_INIT("after"), UNIT_PLAIN},
		{STR_INIT("change_pct"), UNIT_ANY}, {STR_INIT("low_pct"), UNIT_ANY},
		{STR_INIT("high_pct"), UNIT_ANY},   {STR_INIT("verdict"), UNIT_TEXT},
		{STR_INIT("runs"), UNIT_PLAIN},	    {STR_INIT("image"), UNIT_TEXT},
		{STR_INIT("file"), UNIT_TEXT},	    {STR_INIT("line"), UNIT_PLAIN},
		{STR_INIT("text"), UNIT_TEXT}};

	for (size_t i = 0; i < COUNT_OF(columns); i++)
		view_column(view, columns[i].name, columns[i].unit, 0);
}

static void add_result(struct view *view, struct result_row row)
{
	static const struct change no_change = {NAN, NAN, NAN, NAN};
	static const struct changed_function no_function;
	const struct change *change = row.change ? row.change : &no_change;
	const struct changed_function *function = row.function ? row.function : &no_function;
	const struct str places[] = {function->image, function->file, function->line, row.text};

	view_text(view, str_of(row.kind));
	view_text(view, row.name.size ? row.name : STR(""));
	add_real(view, change->before, 0);
	add_real(view, change->after, 0);
	add_real(view, change_pct(change), 2);
	add_real(view, change->low_pct, 2);
	add_real(view, change->high_pct, 2);
	view_text(view, str_of(row.verdict ? row.verdict : ""));
	view_number_if(view, row.runs, row.runs);
	for (size_t i = 0; i < COUNT_OF(places); i++)
		view_text(view, places[i].size ? places[i] : STR(""));
}

static const char *outcome_word(const struct bench *bench)
{
	static const char *const words[] = {"passed", "failed", "undecided"};

	return bench->failure.size     ? "error"
	       : bench_has_gate(bench) ? words[bench_status(bench)]
				       : "";
}

static void add_findings(struct view *view, const struct bench *bench)
{
	for (enum cost cost = COST_WALL; cost <= COST_MEMORY; cost++)
		add_result(view, (struct result_row){"measure", str_of(cost_columns[cost]),
						     &bench->changes[cost],
						     verdict_word(&bench->changes[cost], cost),
						     .runs = bench->pairs.count});
	for (size_t i = 0; i < bench->functions.count; i++) {
		const struct changed_function *function = &bench->functions.items[i];

		add_result(view,
			   (struct result_row){"function", function->name, &function->time,
					       verdict_name(function->time.verdict),
					       .text = function->with_callees ? STR(WITH_CALLEES)
									      : STR(""),
					       .function = function, .runs = bench->recorded});
	}
}

static void add_pairs(struct view *view, const struct bench *bench,
		      const struct view_options *options)
{
	for (size_t i = 0; i < bench->pairs.count; i++) {
		const struct timed_pair *pair = &bench->pairs.items[i];

		for (enum cost cost = COST_WALL; cost <= COST_MEMORY; cost++)
			add_result(view,
				   (struct result_row){
					   "pair", str_of(cost_columns[cost]),
					   &(struct change){pair->laps[SIDE_BEFORE].costs[cost],
							    pair->laps[SIDE_AFTER].costs[cost], NAN,
							    NAN},
					   .text = pair->first == SIDE_BEFORE ? STR("before first")
									      : STR("after first"),
					   .runs = i + 1});
		view_print_part(view, options);
	}
}

static void show_to_programs(const struct bench *bench, const struct view_options *options)
{
	struct view view = {0};
	struct buf text = {0};

	add_result_columns(&view);
	bench_add_headline(&text, bench);
	add_result(&view, (struct result_row){"result", .verdict = outcome_word(bench),
					      .text = buf_str(&text)});
	if (!bench->failure.size)
		add_findings(&view, bench);
	text.size = 0;
	bench_add_remarks(&text, bench);
	for (struct str rest = buf_str(&text); rest.size;)
		add_result(&view, (struct result_row){"remark", .text = str_cut(&rest, '\n')});
	for (size_t side = 0; side < SIDES; side++) {
		text.size = 0;
		command_line_show(&text, &bench->plan->commands[side], true);
		add_result(&view, (struct result_row){"command", str_of(side_names[side]),
						      .text = buf_str(&text)});
	}
	if (view_format(options) == FORMAT_JSON)
		add_pairs(&view, bench, options);
	view_print(&view, options);
	view_free(&view);
	buf_free(&text);
}

void bench_show(const struct bench *bench, const struct view_options *options, bool shows_arguments)
{
	if (format_is_for_people(view_format(options)))
		show_to_people(bench, options, shows_arguments);
	else
		show_to_programs(bench, options);
}
