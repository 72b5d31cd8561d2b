#include "import/cpu_table.h"
#include "import/signposts.h"
#include "import/table_rows.h"
#include "input/recorded_samples.h"
#include "sample/stream_writer.h"
#include "table/toc_view.h"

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
	struct input_options input;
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
	struct optional_number wanted = options->input.request.run;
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

/* Rows without a schema would all be counted, so of a profile only running threads are written. */
static void write_samples(struct input *input, bool json, struct error *error)
{
	struct sample_reader *reader = recorded_samples_new(
		input, (struct words){0}, input->source ? SAMPLES_KEEP_SCHEMA : 0, error);
	struct sample_writer writer = sample_writer_new(json);
	uint64_t left_out = 0;

	for (const struct sample *sample;
	     !error->message && (sample = reader->next(reader, error));)
		if (input->source || sample_is_running(sample))
			sample_write(&writer, sample);
		else
			left_out++;
	if (left_out)
		note("%s: left out threads that were not running; xt-samples --all-states keeps "
		     "them",
		     input->name);
	sample_writer_close(&writer);
	reader->close(reader);
}

static void write_table(struct input *input, bool json, struct error *error)
{
	struct row_writer writer = {.json = json};
	uint64_t rows = 0;

	if (input->source) {
		table_rows_write(input->source, &writer, &rows, error);
	} else {
		for (struct row row; row_next(input->rows, &row, error); rows++)
			row_write(&writer, row.columns, row.line);
		if (!rows && !error->message && row_reader_header(input->rows))
			row_writer_header(&writer, row_reader_header(input->rows));
	}
	if (!rows && !error->message)
		note("%s: the table was recorded, but has no rows", input->name);
	else if (!error->message && str_is(input->schema, "os-signpost"))
		note("%s: these rows are single events; %s", input->name, SIGNPOST_INTERVALS_HINT);
	row_writer_free(&writer);
}

static void export_input(struct input *input, const struct export_options *options,
			 struct error *error)
{
	int format = options->view.format;
	bool json = view_format(&options->view) == FORMAT_JSON;
	bool only_toc = !input->source && !input->rows && !input->open_profile;

	if (only_toc && options->input.request.table)
		fail(error, "this is only a table of contents; give the recording, or an export of "
			    "that table");
	else if (only_toc)
		print_toc(&input->contents.described, options, error);
	else if (format_is_for_people((enum view_format)format))
		die("rows are written as tsv or json; the other formats are for --toc");
	else if (input->source ? is_cpu_table(input->source->schema) : !input->rows)
		write_samples(input, json, error);
	else
		write_table(input, json, error);
	input_confirm(input, error);
}

int main(int argc, char **argv)
{
	struct export_options options = {0};
	const struct option_group groups[] = {{option_table, &options},
					      {input_option_table, &options.input},
					      {view_option_table, &options.view},
					      {0}};
	struct words files = options_input_files(options_parse(&command, groups, argc, argv));
	struct error error = {0};
	struct input input;

	if (files.count > 1)
		die("it takes one input; run it for each, and join the streams with cat");
	if (options.toc && options.input.request.table)
		die("--toc lists all tables, so it does not go with --table");
	if (options.toc) {
		const struct toc *toc =
			input_open_toc(&input, files.items[0], &options.input, &error);

		if (toc)
			print_toc(toc, &options, &error);
	} else if (input_open(&input, files.items[0], &options.input, &error)) {
		export_input(&input, &options, &error);
	}
	input_close(&input);
	error_prefix(&error, "%s", input.name);
	die_on(&error);
	return finish(STATUS_OK);
}
