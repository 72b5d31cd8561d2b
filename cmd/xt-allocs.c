#include "base/program.h"
#include "figures/allocs.h"
#include "sample/failure.h"

static const struct command command = {
	"xt-allocs",
	"[N] [FILE]",
	"Rank allocations, leaks or VM regions: the first N rows (20 for people, else all).",
	"xt-allocs run.trace\n"
	"xt-allocs 10 --duration 60s --min-rate 100 statistics.xml\n"
	"xt-allocs --by caller --sort persistent_bytes list.xml\n"
	"xt-allocs --leaks --totals run.trace",
};

enum { DEFAULT_ROWS = 20 };

#define AT(field) offsetof(struct allocs_spec, field)

static const struct option option_table[] = {
	{"by", ALLOCS_GROUPINGS, OPTION_CHOICE, AT(by), "what to rank (category)"},
	{"sort", "COLUMN", OPTION_TEXT, AT(sort), "what to rank it by (allocs)"},
	{"min-rate", "N", OPTION_REAL, AT(min_rate), "leave out rows with fewer events a second"},
	{"totals", NULL, OPTION_FLAG, AT(totals), "show the totals in place of a ranking"},
	{"leaks", NULL, OPTION_FLAG, AT(leaks), "rank leaks, whatever else was recorded"},
	{0},
};

int main(int argc, char **argv)
{
	struct allocs_spec spec = {0};
	struct query query = {0};
	struct view_options view_options = {0};
	struct optional_number rows = {0};
	const struct option_group groups[] = {{option_table, &spec},
					      {duration_option_table, &query},
					      {view_option_table, &view_options},
					      QUERY_OPTIONS(query),
					      {0}};
	struct words operands = options_parse(&command, groups, argc, argv);
	struct words files = options_input_files(options_take_row_count(operands, &rows));
	struct error error = {0};
	struct view view = {0};

	if (files.count > 1)
		die("it takes one file; xt-compare sets several side by side");
	if (spec.totals && (spec.sort || spec.min_rate > 0))
		die("totals are not ranked, so --totals does not go with --sort or --min-rate");

	bool for_people = format_is_for_people(view_format(&view_options));

	spec.rows = rows.given || !for_people ? rows.value : DEFAULT_ROWS;
	spec.marks_cut = !for_people;
	if (spec.leaks && !query.table)
		query.table = "leaks";
	query_start(&query);

	struct recording *recording = recording_open_or_die(files.items[0], &query);

	allocs_view(recording, &spec, &view, &error);
	recording_die_on(recording, &error);
	failure_note(recording->failure);
	if (!for_people)
		failure_add_column(&view, recording->failure);
	recording_close(recording);
	view_print(&view, &view_options);
	view_free(&view);
	query_end(&query);
	return finish(STATUS_OK);
}
