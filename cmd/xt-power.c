#include "base/program.h"
#include "figures/power_series.h"
#include "sample/failure.h"
#include "table/terminal.h"

static const struct command command = {
	"xt-power",
	"[N] [FILE...]",
	"Show the energy use of each process, from Power Profiler or Activity Monitor.",
	"xt-power run.trace\n"
	"xt-power --process MyApp --from 5s --series run.trace\n"
	"xt-power idle.trace | xt-check 'instr_mps < 20'",
};

struct options {
	struct query query;
	struct view_options view;
	struct optional_number rows;
	bool series;
};

static const struct option option_table[] = {
	{"series", NULL, OPTION_FLAG, offsetof(struct options, series),
	 "give the rows over time; on a terminal, sparklines"},
	{0},
};

/* The processes that fit a screen, without and with sparklines. */
enum { PROCESSES_SHOWN = 20, SERIES_SHOWN = 4 };

static void show(struct power *power, struct str failure, const struct options *options)
{
	enum view_format format = view_format(&options->view);
	bool for_people = format_is_for_people(format);
	size_t limit = options->rows.value;
	struct view view = {0};
	size_t unseen;

	if (for_people && !options->rows.given)
		limit = options->series ? SERIES_SHOWN : PROCESSES_SHOWN;
	if (!options->series)
		unseen = power_view(power, &view, limit);
	else if (for_people)
		unseen = power_sparkline_view(power, &view, limit, terminal_width());
	else
		unseen = power_series_view(power, &view, limit, &options->view);
	if (unseen && !for_people && !options->series)
		view_add_constant(&view, "cut", UNIT_TEXT, STR(CUT_OTHER));
	failure_note(failure);
	if (!for_people)
		failure_add_column(&view, failure);
	view_print(&view, &options->view);
	if (for_people && unseen)
		buf_printf(&output, "\n%zu more; xt-power 0 shows all\n", unseen);
	view_free(&view);
}

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {{option_table, &options},
					      {view_option_table, &options.view},
					      QUERY_OPTIONS(options.query),
					      {0}};
	struct words operands = options_parse(&command, groups, argc, argv);
	struct words files = options_input_files(options_take_row_count(operands, &options.rows));
	struct error error = {0};

	query_start(&options.query);

	struct filter *filter = filter_new(&options.query.filter, &error);
	struct power *power = power_new(filter, options.series);
	struct str failure = {0};

	for (size_t i = 0; i < files.count; i++) {
		struct recording *recording = recording_open_or_die(files.items[i], &options.query);

		power_read(power, recording, &error);
		recording_die_on(recording, &error);
		failure = failure.size ? failure : recording->failure;
		recording_close(recording);
	}
	power_finish(power, &error);
	die_on(&error);
	show(power, failure, &options);
	power_free(power);
	filter_free(filter);
	query_end(&options.query);
	return finish(STATUS_OK);
}
