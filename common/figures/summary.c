#include "figures/summary.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/program.h"
#include "figures/digest.h"
#include "figures/power.h"
#include "input/any_rows.h"
#include "table/quantity.h"

enum { EXACT_VALUES = 500000, USUAL_PROCESSES = 3 };

/* A table that was met. It has no digest if its rows go to `power`, or nowhere. */
struct table {
	struct str schema;
	const struct family *family;
	struct digest *digest;
	bool of_power;
};

struct summary {
	struct summary_options options;
	struct scope *scope;
	struct series_context context;
	struct sheet sheet;
	unsigned flags; /* digest_flags */
	struct series_spec plain_series[2];
	struct family plain; /* for any other table, and for --by and --value */
	LIST(struct table) tables;
	struct power *power;
};

bool summary_knows(struct str schema)
{
	return family_of_schema(schema) != NULL;
}

static bool is_custom(const struct summary_options *options)
{
	return options->by || options->value;
}

static void start(struct summary *summary, struct view *view, struct scope *scope,
		  const struct summary_options *options)
{
	static const struct series_spec counted = {.figures = {{"count", STAT_ROWS}}};
	static const struct series_spec measured = {.figures = {{"sum", STAT_SUM},
								{"count", STAT_ROWS},
								{"mean", STAT_MEAN},
								{"p50", STAT_P50},
								{"p95", STAT_P95},
								{"p99", STAT_P99},
								{"max", STAT_MAX}}};
	static const struct series_spec rows = {.figures = {{"rows", STAT_ROWS}}};
	struct series_spec *spec = summary->plain_series;

	*summary = (struct summary){.scope = scope};
	if (options)
		summary->options = *options;
	options = &summary->options;
	summary->context =
		(struct series_context){"", options->worst, options->quiet, EXACT_VALUES};
	summary->sheet = (struct sheet){view, options->for_people, "count"};
	summary->flags = is_custom(options) ? DIGEST_STRICT : 0;
	summary->plain = (struct family){.series = spec};
	*spec = options->value ? measured : options->by ? counted : rows;
	spec->by = options->by;
	spec->value = options->value;
	if (options->value)
		summary->sheet.unit = sheet_unit_of_column(str_of(options->value));
}

static struct table *table_for(struct summary *summary, struct str schema,
			       const struct columns *columns)
{
	for (size_t i = 0; i < summary->tables.count; i++)
		if (str_eq(summary->tables.items[i].schema, schema))
			return &summary->tables.items[i];

	struct table table = {str_keep(schema)};

	if (!is_custom(&summary->options)) {
		table.family = schema.size || !columns ? family_of_schema(schema)
						       : family_of_columns(columns);
		table.of_power = table.family && table.family->kind == FAMILY_POWER;
	}

	const struct family *family = table.family ? table.family : &summary->plain;
	const struct table *rival = NULL;

	for (size_t i = 0; i < summary->tables.count && table.family && !rival; i++)
		if (summary->tables.items[i].family == family)
			rival = &summary->tables.items[i];
	if (rival) {
		note("%s: left out %.*s, which may hold the same events as %.*s",
		     summary->context.name, STR_ARG(schema), STR_ARG(rival->schema));
		table.of_power = false;
	} else if (!table.of_power) {
		table.digest = digest_new(family, schema.size ? table.schema : STR("the table"),
					  summary->flags, summary->scope, &summary->context);
	} else if (!summary->power) {
		summary->power = power_new(summary->scope, false);
	}
	LIST_PUSH(summary->tables, table);
	return &summary->tables.items[summary->tables.count - 1];
}

static void add_empty(struct summary *summary, const struct any_rows *rows, struct error *error)
{
	const struct source *source = any_rows_source(rows);
	const struct columns *columns = any_rows_header(rows);
	struct table *table = table_for(summary, source ? source->schema : STR(""), columns);

	if (source && source->open_ended && !table->family)
		note("%s: a track without rows does not say what it is; name it, as in --table "
		     "leaks",
		     summary->context.name);
	if (source && source->run_ns)
		scope_set_run_ns(summary->scope, source->run_ns);
	if (table->digest && columns)
		digest_header(table->digest, columns, error);
}

/* Closes the rows. */
static bool add_rows(struct summary *summary, struct any_rows *rows, struct error *error)
{
	const struct columns *columns = NULL;
	size_t schema_at = NO_COLUMN;
	struct table *table = NULL;

	if (!is_custom(&summary->options))
		any_rows_hold_stacks(rows);
	for (struct row row; !error->message && any_rows_next(rows, &row);) {
		if (row.columns != columns) {
			columns = row.columns;
			schema_at = columns_find(columns, STR("schema"));
		}

		struct str schema = schema_at == NO_COLUMN || is_custom(&summary->options)
					    ? STR("")
					    : row.fields[schema_at];

		if (!table || !str_eq(schema, table->schema))
			table = table_for(summary, schema, columns);
		if (table->digest)
			digest_add(table->digest, &row, any_rows_sample(rows), error);
		else if (table->of_power)
			power_add(summary->power, &row, error);
	}

	if (!table && !any_rows_failed(rows))
		add_empty(summary, rows, error);
	return any_rows_close(rows, error);
}

/* The first of the family's tables that may have rows, or else any that was recorded. */
static struct str best_schema(const struct toc_run *run, const struct family *family, bool *empty)
{
	struct str recorded = {0};

	*empty = false;
	for (struct str rest = str_of(family->schemas); rest.size;) {
		struct str schema = str_cut(&rest, ' ');

		for (size_t i = 0; i < run->tables.count; i++) {
			const struct toc_table *table = &run->tables.items[i];

			if (!str_eq(table->schema, schema))
				continue;
			if (!table->counted || table->rows)
				return table->schema;
			recorded = recorded.size ? recorded : table->schema;
		}
	}
	*empty = true;
	return recorded;
}

static bool is_in_template(const struct toc_run *run, const struct family *family)
{
	return str_has_word(str_of(family->templates), run->facts[TOC_TEMPLATE]);
}

/* Closes rows that could not be opened. */
static void leave_out(struct any_rows *rows)
{
	struct error unreadable = {0};

	any_rows_close(rows, &unreadable);
	note("%s", unreadable.message);
	error_clear(&unreadable);
}

/* A bundle does not list its tracks, so not finding one is no error. */
static void add_track(struct summary *summary, struct input *input, const struct toc_run *run,
		      const struct family *family, struct error *error)
{
	struct any_rows *rows =
		any_rows_of_table(input, run->number, str_keep(str_of(family->schemas)));

	if (any_rows_failed(rows))
		leave_out(rows);
	else
		add_rows(summary, rows, error);
}

/* One that only xctrace reads does not cost the figures of the others, but a gate needs all. */
static void add_table(struct summary *summary, struct input *input, const struct toc_run *run,
		      struct str schema, struct error *error)
{
	struct any_rows *rows = any_rows_of_table(input, run->number, schema);

	if (any_rows_unsupported(rows) && !summary->options.quiet) {
		leave_out(rows);
		LIST_PUSH(summary->tables, (struct table){schema, family_of_schema(schema)});
	} else {
		add_rows(summary, rows, error);
	}
}

static bool has_title(const struct summary *summary, const char *title)
{
	for (size_t i = 0; i < summary->tables.count; i++)
		if (summary->tables.items[i].family &&
		    strcmp(summary->tables.items[i].family->title, title) == 0)
			return true;
	return false;
}

static void note_missing(const struct summary *summary, const struct toc_run *run)
{
	struct buf titles = {0};

	for (const struct family *family = families; family->title; family++)
		if ((family == families || strcmp(family->title, family[-1].title) != 0) &&
		    !has_title(summary, family->title) && !is_in_template(run, family))
			buf_add_item(&titles, ", ", str_of(family->title));
	if (titles.size)
		note("%s: not recorded: %s", summary->context.name, buf_cstr(&titles));
	buf_free(&titles);
}

static bool has_family(const struct summary *summary, const struct family *family)
{
	for (size_t i = 0; i < summary->tables.count; i++)
		if (summary->tables.items[i].family == family)
			return true;
	return false;
}

/* Adds each family of the run that is not there yet. */
static bool add_run(struct summary *summary, struct input *input, const struct toc_run *run,
		    struct error *error)
{
	summary->flags |= DIGEST_AMONG_OTHERS;
	if (run->duration_ns)
		scope_set_run_ns(summary->scope, run->duration_ns);
	for (const struct family *family = families; family->title && !error->message; family++) {
		bool empty;
		struct str schema = best_schema(run, family, &empty);

		if (has_family(summary, family))
			continue;
		if (!schema.size && input->bundle && is_in_template(run, family))
			add_track(summary, input, run, family, error);
		else if (schema.size && !empty)
			add_table(summary, input, run, schema, error);
		else if (schema.size)
			table_for(summary, schema, NULL);
	}
	return !error->message;
}

static bool add_recording(struct summary *summary, const char *path,
			  const struct input_options *options, struct error *error)
{
	struct input input;
	const struct toc *toc = input_open_toc(&input, path, options, error);
	const struct toc_run *run = toc ? choose_run(toc, options->request.run, error) : NULL;

	error_prefix(error, "%s", path);
	if (run) {
		note_chosen_run(path, toc, &options->request, run);
		if (add_run(summary, &input, run, error) && !summary->options.quiet)
			note_missing(summary, run);
		if (!summary->tables.count)
			fail(error,
			     "%s: none of its tables has a summary; xt-export --toc lists "
			     "them, and --table takes one",
			     path);
	}
	input_close(&input);
	return !error->message;
}

static bool wants_all(const struct summary *summary, const struct input_options *options)
{
	return !options->request.table && !is_custom(&summary->options);
}

/* Only after reading an export is it known what else it holds. */
static bool add_input(struct summary *summary, struct input *input, struct error *error)
{
	const struct toc *present = &input->contents.present;

	summary->context.name = input->name;
	if (!add_rows(summary, any_rows_of(input), error) || !wants_all(summary, &input->options))
		return !error->message;
	for (size_t i = 0; i < present->runs.count; i++) {
		const struct toc_run *run = &present->runs.items[i];

		if (run->number != input->run)
			continue;
		if (input->reader->file_size && strcmp(input->path, "-") != 0)
			return add_run(summary, input, run, error);
		for (size_t j = 0; j < run->tables.count; j++)
			if (!str_eq(run->tables.items[j].schema, input->schema)) {
				note("%s: read only %.*s; give a file, and not a pipe, for the "
				     "rest",
				     input->name, STR_ARG(input->schema));
				break;
			}
	}
	return true;
}

static void write_table(struct summary *summary, const struct table *table)
{
	struct view *view = summary->sheet.view;
	size_t before = view_rows(view);

	summary->sheet.item =
		table->family || is_custom(&summary->options) ? STR("") : table->schema;
	digest_write(table->digest, &summary->sheet);
	if (view_rows(view) == before && table->family)
		note("%s: %s: the table was recorded, but has nothing to measure",
		     summary->context.name, table->family->title);
	if (!table->family && !is_custom(&summary->options) && !summary->options.quiet)
		note("%s: no figures are known for %s; xt-summary --by and --value sum up any "
		     "column",
		     summary->context.name,
		     table->schema.size ? table->schema.data : "these columns");
}

/* Leaves the busiest processes and the highest in each level, which is the one a budget needs. */
static bool keep_leaders(struct view *view)
{
	size_t rows = view_rows(view);
	size_t width = view->columns.count;
	bool *leads = xcalloc(rows + 1, sizeof(*leads));

	for (size_t column = 0; column < width; column++) {
		size_t leader = rows;
		amount most = 0;
		amount value;

		for (size_t row = 0; row < rows && power_is_level(view->columns.items[column].name);
		     row++)
			if (amount_parse(view_cell(view, row, column), &value) && value > most) {
				most = value;
				leader = row;
			}
		leads[leader] = true;
	}
	for (size_t row = 0; row < rows && row < USUAL_PROCESSES; row++)
		leads[row] = true;
	view_keep_rows(view, leads);
	free(leads);
	return view_rows(view) < rows;
}

static void write_power(struct summary *summary, struct error *error)
{
	struct optional_number worst = summary->options.worst;
	struct view view = {0};

	if (power_finish(summary->power, error)) {
		power_view(summary->power, &view, worst.value);
		if (!worst.given && !summary->context.all_items)
			summary->context.left_out_items |= keep_leaders(&view);
		sheet_add_view(&summary->sheet, &view);
	}
	view_free(&view);
	/* That must not cost a recording the figures of its other tables. */
	if (error->message && summary->tables.count > 1) {
		note("%s: no power figures: %s", summary->context.name, error->message);
		error_clear(error);
	}
}

static void write_notes(const struct summary *summary)
{
	const struct series_context *context = &summary->context;
	struct error nothing = {0};

	if (!scope_confirm(summary->scope, &nothing))
		note("%s: %s", context->name, nothing.message);
	error_clear(&nothing);
	if (context->lacked_seconds)
		note("%s: the length of the recording is unknown, so there are no rates; give "
		     "--duration",
		     context->name);
	if (context->met_unended)
		note("%s: left out a phase that the recording did not see end", context->name);
	if (summary->options.quiet)
		return;
	if (context->approximated)
		note("%s: with so many rows, percentiles may be off by 0.8%%", context->name);
	if (context->left_out_items && !summary->options.worst.given)
		note("%s: only the largest items are listed; --worst 0 lists all", context->name);
}

static bool finish_summary(struct summary *summary, struct error *error)
{
	if (!error->message) {
		summary->context.seconds = scope_seconds(summary->scope);
		sheet_start(&summary->sheet);

		/* An empty window is an answer only if it is known to lie in the recording. */
		bool confirmed = scope_is_recorded(summary->scope)
					 ? scope_confirm_process(summary->scope, error)
					 : scope_confirm(summary->scope, error);

		if (confirmed && summary->power)
			write_power(summary, error);
		error_prefix(error, "%s", summary->context.name);
	}
	for (size_t i = 0; i < summary->tables.count; i++) {
		const struct table *table = &summary->tables.items[i];

		if (table->digest && !error->message)
			write_table(summary, table);
		if (table->digest)
			digest_free(table->digest);
	}
	if (!error->message)
		write_notes(summary);
	power_free(summary->power);
	free(summary->tables.items);
	return !error->message;
}

bool summary_fill_from(struct view *view, struct input *input, struct scope *scope,
		       const struct summary_options *options, struct error *error)
{
	struct summary summary;

	start(&summary, view, scope, options);
	summary.context.name = input->name;
	if (wants_all(&summary, &input->options) && path_is_bundle(input->path))
		add_recording(&summary, input->path, &input->options, error);
	else
		add_input(&summary, input, error);
	return finish_summary(&summary, error);
}

/* Whether it is an export in which no one table stands out. */
static bool has_several_tables(const char *path, const struct input_options *options)
{
	struct error unreadable = {0};
	struct input input;
	bool several = input_open_toc(&input, path, options, &unreadable) &&
		       input.contents.present.runs.count;

	input_close(&input);
	error_clear(&unreadable);
	return several;
}

bool summary_fill(struct view *view, const char *path, struct scope *scope,
		  const struct input_options *input_options, const struct summary_options *options,
		  struct error *error)
{
	struct summary summary;
	struct input input = {0};

	start(&summary, view, scope, options);
	summary.context.name = path;

	bool all = wants_all(&summary, input_options) && strcmp(path, "-") != 0;

	if (all && path_is_bundle(path)) {
		add_recording(&summary, path, input_options, error);
	} else if (input_open(&input, path, input_options, error)) {
		add_input(&summary, &input, error);
	} else if (all && path_is_file(path) && has_several_tables(path, input_options)) {
		error_clear(error);
		add_recording(&summary, path, input_options, error);
	} else {
		error_prefix(error, "%s", input.name);
	}
	input_close(&input);
	return finish_summary(&summary, error);
}
