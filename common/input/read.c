#include "input/read.h"

#include <inttypes.h>

#include "base/program.h"
#include "import/alloc_list.h"
#include "import/cpu_table.h"
#include "import/table_rows.h"
#include "input/borrow.h"
#include "input/stages.h"
#include "sample/counters.h"
#include "sample/failure.h"
#include "sample/stream_reader.h"

struct reading {
	struct recording *recording;
	struct filter *filter;
	const struct consumer *consumer;
	struct census *census;
	struct stages *stages; /* set by the first table of samples */
	struct alloc_rows *blocks;
	const struct columns *block_columns;
	const struct run_facts *block_facts;
};

static struct stages *start_stages(struct reading *reading, const struct toc_run *run,
				   struct error *error)
{
	if (!reading->consumer->sample)
		fail(error, "it holds CPU samples; see xt-top and xt-summary");
	else if (!reading->stages)
		reading->stages = stages_new(reading->recording, run, reading->filter,
					     reading->consumer, reading->census, error);
	return error->message ? NULL : reading->stages;
}

/* Takes over the reader. `schema` is empty for the Allocations List. */
static void read_samples(struct reading *reading, struct sample_reader *reader, struct str schema,
			 struct error *error)
{
	struct stages *stages = reading->stages;
	const struct run_facts *facts =
		run_facts_keep((struct run_facts){.of_blocks = !schema.size, .schema = schema});

	for (struct sample *sample; (sample = reader->next(reader, error));) {
		sample->facts = facts;
		if (!stages_add(stages, sample, error))
			break;
	}
	reader->close(reader);
}

static bool take_block(struct reading *reading, const struct row *row, struct error *error)
{
	struct sample *sample;

	if (!reading->blocks)
		reading->blocks = alloc_rows_new();
	if (!start_stages(reading, NULL, error) ||
	    !(sample = alloc_rows_take(reading->blocks, row, error)))
		return false;
	if (row->columns != reading->block_columns) {
		struct run_facts facts = {.of_blocks = true};

		parse_u64(row_named(row, "run_ns"), &facts.ns);
		reading->block_columns = row->columns;
		reading->block_facts = run_facts_keep(facts);
	}
	sample->facts = reading->block_facts;
	return stages_add(reading->stages, sample, error);
}

static bool take_row(struct reading *reading, const struct row_table *table, const struct row *row,
		     struct error *error)
{
	const struct consumer *consumer = reading->consumer;

	if (table->kind == TABLE_BLOCKS && (consumer->wants_blocks || !consumer->row) &&
	    !take_block(reading, row, error))
		return false;
	return !consumer->row || consumer->row(consumer->state, table, row, error);
}

static void read_rows(struct reading *reading, struct source *source, struct error *error)
{
	const struct consumer *consumer = reading->consumer;
	const struct row_table table = {source->schema, table_kind_of(source->schema)};
	struct flattener *flattener = flattener_new(source);
	struct fields fields = {0};
	struct buf line = {0};
	struct row row = {0};

	filter_set_run_ns(reading->filter, source->run_ns);
	while (!error->message && source->next(source, error)) {
		row.columns = flattener_columns(flattener);
		line.size = 0;
		flattener_add_row(flattener, &line,
				  consumer->wants_row_stacks || consumer->wants_blocks);
		memset(buf_reserve(&line, READER_SLACK), 0, READER_SLACK);
		fields_split(&fields, buf_str(&line));
		row = (struct row){row.columns, fields.items, buf_str(&line), row.number + 1};
		take_row(reading, &table, &row, error);
	}
	if (!row.number && !error->message)
		consumer->row(consumer->state, &table, &(struct row){flattener_columns(flattener)},
			      error);
	flattener_free(flattener);
	free(fields.items);
	buf_free(&line);
}

static void read_source(struct reading *reading, const struct open_table *table,
			struct error *error)
{
	const struct consumer *consumer = reading->consumer;
	struct source *source = table->source;
	bool is_cpu = is_cpu_table(source->schema);

	if (!is_cpu && consumer->source) {
		consumer->source(consumer->state, source, error);
	} else if (!is_cpu && consumer->row) {
		read_rows(reading, source, error);
	} else if (start_stages(reading, &table->run, error)) {
		unsigned flags = stages_flags(reading->stages);
		struct sample_reader *reader = is_cpu ? cpu_table_reader_new(source, flags)
						      : alloc_list_reader_new(source);

		if (is_counter_table(source->schema))
			reader =
				borrow_stacks(reader, reading->recording, table->run.number, flags);
		read_samples(reading, reader, is_cpu ? source->schema : STR(""), error);
	}
}

static void read_table(struct reading *reading, bool can_restart, struct error *error)
{
	const struct consumer *consumer = reading->consumer;
	struct table_request request = recording_request(reading->recording);
	struct open_table table;

	request.table = consumer->schema ? consumer->schema : request.table;
	request.among = consumer->among;
	request.counters |= consumer->wants_counters;
	request.samples_only = !consumer->row && !consumer->source;
	if (recording_open_table(reading->recording, &request, can_restart, &table, error))
		read_source(reading, &table, error);
	recording_close_table(reading->recording, &table, error);
}

/* --table chooses among the tables that were joined in a stream. */
static bool is_asked_for(const struct reading *reading, const struct row_table *table)
{
	struct toc_run run = {0};
	struct str asked = str_of(reading->recording->query->table);
	const struct toc_table *detail = toc_add_detail_named(&run, asked);
	bool is = !asked.size || str_eq_nocase(table->schema, detail ? detail->schema : asked);

	free(run.tables.items);
	return is;
}

/* A header does not name its table, but --table may. */
static void take_header(struct reading *reading, const struct columns *header, struct error *error)
{
	const struct consumer *consumer = reading->consumer;
	struct str asked = str_of(reading->recording->query->table);
	struct row row = {header};
	struct row_table table = table_of_row(&row);

	if (asked.size && !table.schema.size && !table_is_result(table.kind))
		table = (struct row_table){asked, table_kind_of(asked)};
	/* Only samples have this column when all went well. */
	if (table.kind != TABLE_SAMPLES && columns_find(header, STR(EXIT_COLUMN)) != NO_COLUMN)
		recording_meet_ending(reading->recording, STR("an error"));
	if (!is_asked_for(reading, &table))
		fail(error, "its header is not that of the table \"%.*s\"", STR_ARG(asked));
	else if (consumer->row && (table.kind != TABLE_SAMPLES || !consumer->sample))
		consumer->row(consumer->state, &table, &row, error);
}

static struct str ending_in_summary(const struct row *row)
{
	return str_is(row_named(row, "metric"), FAILED_METRIC) ? row_named(row, "item") : STR("");
}

static void read_stream(struct reading *reading, struct row_reader *rows, struct error *error)
{
	const struct consumer *consumer = reading->consumer;
	struct stream_reader *parser = NULL;
	const struct columns *columns = NULL;
	size_t schema_at = NO_COLUMN;
	size_t exit_at = NO_COLUMN;
	struct row_table table = {0};
	bool is_wanted = false;
	bool any_wanted = false;

	for (struct row row; !error->message && row_next(rows, &row, error);) {
		if (UNLIKELY(row.columns != columns ||
			     (schema_at != NO_COLUMN &&
			      !str_eq(row.fields[schema_at], table.schema)))) {
			columns = row.columns;
			schema_at = columns_find(columns, STR("schema"));
			exit_at = columns_find(columns, STR(EXIT_COLUMN));
			table = table_of_row(&row);
			is_wanted = is_asked_for(reading, &table);
			any_wanted |= is_wanted;
		}
		if (!is_wanted)
			continue;
		if (table.kind == TABLE_BLOCKS ||
		    (consumer->row && (table.kind != TABLE_SAMPLES || !consumer->sample))) {
			recording_meet_ending(reading->recording,
					      table.kind == TABLE_OF_SUMMARY
						      ? ending_in_summary(&row)
						      : row_field(&row, exit_at));
			take_row(reading, &table, &row, error);
			continue;
		}
		if (UNLIKELY(!parser) && start_stages(reading, NULL, error))
			parser = stream_reader_new(stages_flags(reading->stages));

		struct sample *sample = parser ? stream_reader_take(parser, &row, error) : NULL;

		if (sample && stages_add(reading->stages, sample, error) &&
		    consumer->after_sample && stages_change_nothing(reading->stages))
			consumer->after_sample(consumer->state, rows);
	}
	if (columns && !any_wanted)
		fail(error,
		     "no row is of the table \"%s\"; --table needs a recording, or rows with "
		     "`schema`",
		     reading->recording->query->table);
	if (!columns && !error->message && row_reader_header(rows))
		take_header(reading, row_reader_header(rows), error);
	if (parser)
		stream_reader_free(parser);
}

static void read_text(struct reading *reading, struct error *error)
{
	profile_opener *open_profile = reading->recording->open_profile;

	if (open_profile && !start_stages(reading, NULL, error))
		return;

	struct reader *bytes = recording_bytes(reading->recording, error);

	if (bytes && open_profile) {
		read_samples(reading, open_profile(bytes, stages_flags(reading->stages)),
			     STR(FOREIGN_SCHEMA), error);
	} else if (bytes) {
		struct row_reader *rows = row_reader_new(bytes, sample_columns_guess);

		filter_set_run_ns(reading->filter, recording_facts(reading->recording, NULL).ns);
		read_stream(reading, rows, error);
		row_reader_free(rows);
	}
	reader_close(bytes);
}

static void read_once(struct reading reading, bool can_restart, struct error *error)
{
	if (recording_has_tables(reading.recording))
		read_table(&reading, can_restart, error);
	else
		read_text(&reading, error);
	if (reading.stages)
		stages_close(reading.stages, error);
	alloc_rows_free(reading.blocks);
}

bool recording_read(struct recording *recording, struct filter *filter,
		    const struct consumer *consumer, struct census *census, struct error *error)
{
	struct reading reading = {recording, filter, consumer, census};
	bool can_restart = consumer->forget && !census->samples;

	read_once(reading, can_restart, error);
	if (can_restart && error->kind == ERROR_WRONG_TABLE && recording->export &&
	    export_file_can_reread(recording->export)) {
		error_clear(error);
		consumer->forget(consumer->state);
		filter_forget(filter);
		*census = (struct census){0};
		read_once(reading, false, error);
	}
	return !error->message;
}

static bool refuse_metric(const struct census *census, const char *metric, struct error *error)
{
	struct buf names = {0};

	counters_list(&names, census->columns);
	if (census->metric.size)
		fail(error, "no sample has a value for the counter %.*s", STR_ARG(census->metric));
	else if (!names.size)
		fail(error, "the samples have no counters; record with CPU Counters, and give the "
			    "recording itself or choose its table with --table");
	else
		fail(error,
		     "the samples have no counter \"%s\"; choose from %s, or by number from 1; "
		     "--toc names numbered counters",
		     metric, buf_cstr(&names));
	buf_free(&names);
	return false;
}

bool census_confirm(const struct census *census, const struct query *query,
		    const struct filter *filter, struct error *error)
{
	if (!filter_confirm_samples(filter, error) || census->passed)
		return !error->message;
	if (census->columns)
		return refuse_metric(census, query->metric, error);
	if (census->samples)
		return fail(error,
			    "none of its %" PRIu64
			    " samples is of a running thread; --all-states counts them",
			    census->samples);
	return fail(error, "there are no samples; the program was idle, or an earlier stage "
			   "filtered out everything");
}

bool census_confirm_options(const struct census *census, const struct query *query,
			    struct error *error)
{
	const char *option = query_option_for_samples(query);

	return census->samples || !option ||
	       fail(error, "%s applies to samples, and none were read", option);
}

bool operands_read(struct operands *operands, const struct consumer *consumer, struct error *error)
{
	struct filter *filter = filter_new(&operands->query->filter, error);
	struct census census = {0};
	const char *name = NULL;

	for (size_t i = 0; filter && i < operands->paths.count; i++) {
		struct recording *recording = operands_at(operands, i, error);

		if (!recording)
			break;
		name = recording->name;
		if (!recording_read(recording, filter, consumer, &census, error)) {
			error_prefix(error, "%s", name);
			break;
		}
		/* There may be more operands than a program can have open. */
		if (operands->paths.count > 1 && !borrow_may_need(operands, i)) {
			recording_close(recording);
			operands->opened[i] = NULL;
		}
	}
	if (!error->message && !census_confirm(&census, operands->query, filter, error) &&
	    operands->paths.count == 1)
		error_prefix(error, "%s", name);
	filter_free(filter);
	return !error->message;
}
