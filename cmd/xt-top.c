#include "aggregate/call_tree.h"
#include "aggregate/profile.h"
#include "aggregate/ranking_view.h"
#include "base/percent.h"
#include "base/program.h"
#include "table/escape.h"

static const struct command command = {
	"xt-top",
	"[N] [FILE...]",
	"Rank what is hot: the first N rows (20; 0 for all).",
	"xt-top run.trace\n"
	"xt-top 10 --by line --binary app run.trace\n"
	"xt-top --thread 'Main Thread' --from 2s run.trace\n"
	"xt-top --sort total --filter json run.tsv\n"
	"xt-top --by category app.cpuprofile\n"
	"xt-top --callers memmove run.tsv\n"
	"xt-top --tree --invert --min-pct 2 run.tsv",
};

enum { DEFAULT_ROWS = 20, SCREEN_ROWS = 40 };

struct options {
	struct query query;
	struct view_options view;
	struct optional_number rows;
	const char *by;
	const char *rules;
	int shown_rules;
	const char *sort;
	const char *filter;
	const char *callers;
	const char *callees;
	bool tree;
	bool invert;
	double min_pct; /* negative unless given */
};

#define AT(field) offsetof(struct options, field)

static const struct option option_table[] = {
	{"by", RANKING_GROUPINGS, OPTION_TEXT, AT(by), "what to rank (function)"},
	{"show-rules", BUILT_IN_RULES, OPTION_CHOICE, AT(shown_rules),
	 "print built-in categories, to edit for --rules"},
	{"sort", RANKING_ORDERS, OPTION_TEXT, AT(sort), "what to rank it by (self)"},
	{"filter", "TEXT", OPTION_TEXT, AT(filter), "show only rows that hold this, in any case"},
	{"callers", "FUNCTION", OPTION_TEXT, AT(callers), "rank the direct callers of a function"},
	{"callees", "FUNCTION", OPTION_TEXT, AT(callees), "rank what a function calls directly"},
	{"tree", NULL, OPTION_FLAG, AT(tree), "show the call tree"},
	{"invert", NULL, OPTION_FLAG, AT(invert), "start the tree at the leaves"},
	{"min-pct", "P", OPTION_REAL, AT(min_pct),
	 "leave out rows under this share (1 for a tree)"},
	{0},
};

static void check_options(const struct options *options)
{
	if (!!options->callers + !!options->callees + options->tree > 1)
		die("give only one of --callers, --callees and --tree");
	if ((options->callers || options->callees || options->tree) && options->by &&
	    strcmp(options->by, "function") != 0)
		die("--callers, --callees and --tree are by function, so they do not go with --by");
	if (options->tree &&
	    (options->filter || (options->sort && strcmp(options->sort, "total") != 0)))
		die("a tree is whole and sorted by total; narrow it with --focus");
	if (options->invert && !options->tree)
		die("--invert goes with --tree");
}

static bool is_for_programs(const struct options *options)
{
	return !format_is_for_people(view_format(&options->view));
}

static bool has_lines(const struct ranked_list *rows)
{
	for (size_t i = 0; i < rows->count; i++)
		if (!str_starts(rows->items[i].key, "\t\t"))
			return true;
	return false;
}

static void show_ranking(struct view *view, struct words files, const struct options *options,
			 struct categories *categories)
{
	const char *function = options->callers ? options->callers : options->callees;
	const char *sort = options->sort ? options->sort : function ? "total" : "self";
	enum ranking_order order = ranking_order_of(sort);
	struct ranking_spec spec = {options->by, order == BY_COUNTER ? sort : NULL,
				    options->callers ? CALLERS
				    : function	     ? CALLEES
						     : NO_NEIGHBOURS,
				    function, .categories = categories};
	struct profile profile = {0};
	struct error error = {0};
	struct ranking *ranking =
		profile_collect(&profile, ranking_collector(&spec), files, &options->query);
	struct totals totals = *profile_totals(&profile);
	struct ranked_list *rows = ranking_finish(ranking, &error);
	uint64_t most = options->rows.given ? options->rows.value : categories ? 0 : DEFAULT_ROWS;
	struct ranking_look look = {order, most, options->min_pct, is_for_programs(options),
				    escape_keep(str_of(options->filter))};

	die_on(&error);
	ranking_view(view, rows, &spec, &totals, &look);
	if (function)
		buf_printf(&view->title, "; %s of %.*s", options->callers ? "callers" : "callees",
			   STR_ARG(ranking_subject(ranking)));
	totals_warn(&totals, ranking_shows_names(&spec));
	if (str_is(str_of(spec.by), "line") && !has_lines(rows))
		note("no sample has a line, so these are functions; --binary adds lines from "
		     "Mach-O debug information, and perf script -F +srcline those of Linux");
	if (!rows->count)
		note("no sample shows %s of %s", options->callers ? "a caller" : "a callee",
		     function);
	else if (!view_rows(view))
		die("%s removed all %zu rows", options->filter ? "--filter" : "--min-pct",
		    rows->count);
	profile_free(&profile);
}

static void show_tree(struct view *view, struct words files, const struct options *options)
{
	struct stack_set_spec spec = {.inverted = options->invert};
	struct profile profile = {0};
	struct stack_set *set =
		profile_collect(&profile, stack_set_collector(&spec), files, &options->query);
	struct totals totals = *profile_totals(&profile);
	struct call_tree tree = call_tree_build(
		stack_set_sort(set, false),
		least_weight(options->min_pct < 0 ? 1 : options->min_pct, totals.weight));
	size_t whole = tree.count;
	bool for_screen = !options->rows.given && options->min_pct < 0 &&
			  view_format(&options->view) == FORMAT_TABLE;

	call_tree_limit(&tree, for_screen ? SCREEN_ROWS : options->rows.value);
	tally_columns(view, &totals, true);
	view_column(view, STR("function"), UNIT_TEXT, STYLE_INDENTED);
	view_column(view, STR("image"), UNIT_TEXT, STYLE_DIM);
	view_column(view, STR("depth"), UNIT_PLAIN, STYLE_DEPTH);
	if (tree.count < whole)
		buf_printf(&view->title, "; the heaviest %zu of %zu calls", tree.count, whole);
	for (const struct call_node *node = tree.items; node < tree.items + tree.count; node++) {
		/* In an inverted tree the roots are what ran. */
		struct tally tally = !options->invert ? node->tally
				     : node->depth
					     ? (struct tally){.total = node->tally.total}
					     : (struct tally){node->tally.total, node->tally.total,
							      node->total_samples};

		tally_cells(view, &totals, &tally);
		view_text(view, function_at(node->function)->name);
		view_text(view, function_at(node->function)->image);
		view_number(view, node->depth);
	}
	if (is_for_programs(options))
		tally_describe(view, &totals,
			       options->min_pct != 0 || tree.count < whole ? STR("total")
									   : STR(CUT_NONE));
	totals_warn(&totals, true);
	if (!tree.count)
		die("--min-pct removed every call; give a smaller share");
	free(tree.items);
	profile_free(&profile);
}

int main(int argc, char **argv)
{
	struct options options = {.min_pct = -1};
	const struct option_group groups[] = {{option_table, &options},
					      {rules_option_table, &options.rules},
					      {view_option_table, &options.view},
					      QUERY_OPTIONS(options.query),
					      {0}};
	struct words operands = options_parse(&command, groups, argc, argv);

	if (options.shown_rules) {
		buf_add(&output, str_of(built_in_rules_text(
					 (enum built_in_rules)(options.shown_rules - 1))));
		return finish(STATUS_OK);
	}

	struct words files = options_input_files(options_take_row_count(operands, &options.rows));
	struct categories *categories = categories_for(&options.by, options.rules);
	struct view view = {0};

	check_options(&options);
	query_start(&options.query);
	if (options.tree)
		show_tree(&view, files, &options);
	else
		show_ranking(&view, files, &options, categories);
	view_print(&view, &options.view);
	view_free(&view);
	categories_free(categories);
	query_end(&options.query);
	return finish(STATUS_OK);
}
