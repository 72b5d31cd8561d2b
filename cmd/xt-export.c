#include "base/program.h"
#include "import/signposts.h"
#include "import/table_rows.h"
#include "input/read.h"
#include "sample/stream_writer.h"
#include "table/view.h"

static const struct command command = {
	"xt-export",
	"[INPUT]",
	"Write one table of a .trace bundle or of xctrace's XML as rows.\n"
	"Without --table: the CPU samples, else the table that the template is about.\n"
	"Rows are TSV or NDJSON, even on a terminal; only --toc makes a table.",
	"xt-export --toc run.trace\n"
	"xt-export run.trace | xt-samples | xt-top\n"
	"xt-export --table os-signpost --run 2 --json run.trace\n"
	"xt-export hitches.xml.gz | awk -F'\\t' 'NR==1 || $2 > 16e6'",
};

struct export_options {
	struct query query;
	struct view_options view;
	bool toc;
};

static const struct option option_table[] = {
	{"toc", NULL, OPTION_FLAG, offsetof(struct export_options, toc),
	 "list the runs, processes and tables"},
	{0},
};

static bool print_toc(const struct toc *toc, const struct export_options *options,
		      struct error *error)
{
	struct optional_number wanted = options->query.run;
	struct view view = {0};

	toc_view_columns(&view);
	for (size_t i = 0; i < toc->runs.count; i++)
		if (!wanted.given || toc->runs.items[i].number == wanted.value)
			toc_view_add_run(&view, &toc->runs.items[i]);
	if (view_rows(&view))
		view_print(&view, &options->view);
	else
		fail(error,
		     wanted.given ? "it has no such run" : "it holds no run; record it again");
	view_free(&view);
	return !error->message;
}

struct export
{
	const struct recording *recording;
	struct filter *filter;
	struct sample_writer writer;
	bool met_rows;
};

static bool take_sample(void *state, struct sample *sample, struct error *error)
{
	(void)error;
	sample_write(&((struct export *)state)->writer, sample);
	return true;
}

static bool take_row(void *state, const struct row_table *table, const struct row *row,
		     struct error *error)
{
	struct export *export = state;

	(void)table;
	export->met_rows = true;
	if (filter_has_window(&export->recording->query->filter))
		return fail(error,
			    "rows that --from and --to had cut would give wrong rates later; "
			    "give those to the program that works out the figures, or use awk");
	if (!row->fields)
		row_writer_empty(&export->writer.rows, row->columns);
	else if (filter_row(export->filter, row, NULL, error))
		row_write(&export->writer.rows, row->columns, row->line);
	return !error->message;
}

static bool take_source(void *state, struct source *source, struct error *error)
{
	struct export *export = state;
	uint64_t rows = 0;

	export->met_rows = true;
	if (table_rows_write(source, &export->writer.rows, &rows, error) && !rows)
		note("%s: the table was recorded, but has no rows", export->recording->name);
	else if (!error->message && str_is(source->schema, "os-signpost"))
		note("%s: these rows are single events; %s", export->recording->name,
		     SIGNPOST_INTERVALS_HINT);
	return !error->message;
}

static void write_rows(struct recording *recording, bool json, struct error *error)
{
	const struct query *query = recording->query;
	bool selects = filter_selects(&query->filter);
	struct export export = {recording, filter_new(&query->filter, error),
				sample_writer_new(json)};
	/* With nothing to do to a stream, it only changes between TSV and NDJSON. */
	bool converts = recording_is_stream(recording) && !recording->run_dir && !selects &&
			!query->toc && !query_option_for_samples(query) &&
			!name_sources_given(&query->names);
	struct consumer consumer = {&export,
				    converts ? NULL : take_sample,
				    take_row,
				    selects ? NULL : take_source,
				    .wants_row_stacks = true,
				    .keeps_schema = true};
	struct census census = {0};

	recording_read(recording, export.filter, &consumer, &census, error);
	if (!error->message && (census.samples || !export.met_rows))
		census_confirm(&census, query, export.filter, error);
	if (!error->message && census_confirm_options(&census, query, error))
		filter_confirm(export.filter, error);
	if (!error->message)
		sample_writer_close(&export.writer);
	filter_free(export.filter);
}

int main(int argc, char **argv)
{
	struct export_options options = {0};
	const struct option_group groups[] = {{option_table, &options},
					      {view_option_table, &options.view},
					      QUERY_OPTIONS(options.query),
					      {0}};
	struct words files = options_input_files(options_parse(&command, groups, argc, argv));
	struct query *query = &options.query;
	struct error error = {0};

	if (files.count > 1)
		die("it takes one input; run it for each, and join the streams with cat");
	query_start(query);

	struct recording *recording = recording_open_or_die(files.items[0], query);
	bool lists = options.toc || (recording->export &&
				     !export_file_has_tables(recording->export) && !query->table);
	const struct toc *toc = lists ? recording_toc(recording, &error) : NULL;

	if (lists &&
	    (query->table || filter_selects(&query->filter) || query_option_for_samples(query)))
		die("a table of contents lists all tables, so it takes no query but --run and "
		    "--via");
	if (!lists && format_is_for_people((enum view_format)options.view.format))
		die("rows are written as tsv or json; the other formats are for --toc");
	if (toc)
		print_toc(toc, &options, &error);
	else if (!lists)
		write_rows(recording, view_format(&options.view) == FORMAT_JSON, &error);
	recording_die_on(recording, &error);
	recording_close(recording);
	query_end(query);
	return finish(STATUS_OK);
}
