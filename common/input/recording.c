#include "input/recording.h"

#include <inttypes.h>
#include <jansson.h>

#include "base/file.h"
#include "base/program.h"
#include "import/cpu_table.h"
#include "import/overlap.h"
#include "input/sniff.h"
#include "sample/failure.h"
#include "sample/stream_reader.h"
#include "table/escape.h"

/* How Instruments words why a recording ended. Any other reason is a stop from outside. */
static const struct {
	const char *part;
	const char *end;
} end_reasons[] = {{"time limit", END_TIME_LIMIT}, {"exited", END_EXIT}, {"", END_STOPPED}};

static void open_file(struct recording *recording, const char *path, struct error *error)
{
	const struct query *query = recording->query;
	struct reader *reader = reader_open(path, error);

	if (recording->run_dir)
		error_prefix(error, "%s", run_dir_text(recording->run_dir, "recording"));
	if (reader && sniff(reader, &recording->open_profile, error) == FILE_XML)
		recording->export =
			export_file_open(reader, &query->described, str_of(query->table), error);
	else
		recording->text = reader;
	if (query->via)
		fail(error, "--via chooses how to read a .trace bundle, which this is not");
	if (recording->text && (query->run.given || (query->table && recording->open_profile)))
		fail(error, "this file has no runs or tables to choose from; give the bundle or "
			    "its XML export");
	if (query->toc && recording->open_profile)
		fail(error, "--toc describes a recording of Instruments, which this is not");
}

struct recording *recording_open(const char *path, const struct query *query, struct error *error)
{
	struct recording *recording = NEW(struct recording);
	bool is_standard = strcmp(path, "-") == 0;

	recording->name = is_standard ? STANDARD_INPUT : path;
	recording->query = query;
	recording->run_dir = run_dir_at(path, error);
	if (recording->run_dir)
		path = run_dir_file(recording->run_dir, "recording");
	recording_meet_ending(recording, recording_facts(recording, NULL).exit);
	if (error->message || !path)
		return recording;
	if (!is_standard && path_is_directory(path))
		recording->trace = trace_open(path, recording->run_dir, (enum via)query->via);
	else
		open_file(recording, path, error);
	return recording;
}

void recording_die_on(const struct recording *recording, struct error *error)
{
	error_prefix(error, "%s", recording->name);
	die_on(error);
}

struct recording *recording_open_or_die(const char *path, const struct query *query)
{
	struct error error = {0};
	struct recording *recording = recording_open(path, query, &error);

	recording_die_on(recording, &error);
	return recording;
}

void recording_close(struct recording *recording)
{
	if (!recording)
		return;
	trace_close(recording->trace);
	export_file_close(recording->export);
	reader_close(recording->text);
	free(recording);
}

static bool refuse_nothing(const struct recording *recording, struct error *error)
{
	return fail(error, recording->run_dir && !run_dir_file(recording->run_dir, "recording")
				   ? "this run directory holds no recording, at most snapshots; "
				     "xt-report shows those"
				   : "a pipe can be read only once; give a file");
}

const struct toc *recording_toc(struct recording *recording, struct error *error)
{
	if (recording->trace)
		return trace_toc(recording->trace, error);
	if (recording->export)
		return export_file_toc(recording->export, error);
	if (recording->text)
		fail(error, "%s has no table of contents",
		     recording->open_profile ? "the profile of another tool" : "a stream of rows");
	refuse_nothing(recording, error);
	return NULL;
}

const struct toc *recording_tables(struct recording *recording, struct error *error)
{
	return recording->export ? export_file_tables(recording->export, error)
				 : recording_toc(recording, error);
}

static void note_run(struct recording *recording, const struct toc *toc, uint64_t number)
{
	if (toc && toc->runs.count > 1 && !recording->query->run.given && !recording->run_was_noted)
		note("%s: %zu runs; taking run %" PRIu64 ", the last%s (see --run)",
		     recording->name, toc->runs.count, number,
		     number == toc->runs.items[toc->runs.count - 1].number ? "" : " with any rows");
	recording->run_was_noted = true;
}

const struct toc_run *recording_run(struct recording *recording, struct error *error)
{
	const struct toc *toc = recording_tables(recording, error);
	const struct toc_run *run = toc ? choose_run(toc, recording->query->run, error) : NULL;

	if (run)
		note_run(recording, toc, run->number);
	return run;
}

bool recording_may_have_track(const struct recording *recording, const struct toc_run *run,
			      struct str schema)
{
	return recording->trace && trace_bundle(recording->trace) &&
	       (str_has_word(str_of(known_template(run->facts[TOC_TEMPLATE])->details), schema) ||
		trace_keeps(recording->trace, schema));
}

struct table_request recording_request(const struct recording *recording)
{
	const struct query *query = recording->query;
	const struct words *events = &query->filter.selectors[BY_EVENT];

	return (struct table_request){
		query->table, query->run, .event = events->count ? events->items[0] : NULL,
		.counters = query->metric != NULL, .needs_others = query->filter.during != NULL};
}

bool recording_open_table(struct recording *recording, const struct table_request *request,
			  bool can_restart, struct open_table *table, struct error *error)
{
	*table = (struct open_table){0};
	if (recording->trace)
		trace_read(recording->trace, request, table, error);
	else if (recording->export)
		export_file_read(recording->export, request, can_restart, table, error);
	else
		fail(error, "it is neither a bundle nor an export of xctrace");
	if (error->message)
		return false;

	struct run_facts facts = recording_facts(recording, &table->run);

	recording_meet_ending(recording, facts.exit);
	table->source->run_ns = facts.ns;
	table->source->failure = recording->failure;
	if (table->source->may_have_parts)
		table->source = overlap_remove(table->source);
	return true;
}

bool recording_close_table(struct recording *recording, struct open_table *table,
			   struct error *error)
{
	uint64_t run = table->run.number;

	if (open_table_close(table, error) && !recording->run_was_noted)
		note_run(recording, recording_tables(recording, error), run);
	return !error->message;
}

struct reader *recording_bytes(struct recording *recording, struct error *error)
{
	struct reader *text = recording->text;

	if (recording->export)
		return export_file_bytes(recording->export, error);
	if (!text)
		refuse_nothing(recording, error);
	else if (reader_copies_all(text))
		return reader_copy(text);
	recording->text = NULL;
	return text;
}

bool recording_spool(struct recording *recording, struct error *error)
{
	return !recording->text || reader_spool(recording->text, error);
}

struct run_facts recording_facts(const struct recording *recording, const struct toc_run *run)
{
	enum { STATUS_OF_CTRL_C = 130 };
	const struct toc *described = &recording->query->described;
	json_t *metadata = recording->run_dir ? recording->run_dir->metadata : NULL;
	json_t *status = json_object_get(metadata, "target_status");
	json_int_t ns = json_integer_value(json_object_get(metadata, "duration_ns"));
	struct run_facts facts = {
		.end = escape_keep(str_of(json_string_value(json_object_get(metadata, "end"))))};
	char digits[NUMBER_ROOM];

	if (!run && described->runs.count)
		run = &described->runs.items[described->runs.count - 1];
	facts.ns = run && run->duration_ns ? run->duration_ns : ns > 0 ? (uint64_t)ns : 0;
	for (size_t i = 0; run && run->facts[TOC_END_REASON].size && !facts.end.size; i++)
		if (str_contains_nocase(run->facts[TOC_END_REASON], str_of(end_reasons[i].part)))
			facts.end = str_of(end_reasons[i].end);
	if (json_is_integer(status) && !facts.end.size)
		facts.end = json_integer_value(status) == STATUS_OF_CTRL_C ? STR(END_STOPPED)
									   : STR(END_EXIT);
	if (json_is_integer(status) && str_is(facts.end, END_EXIT))
		facts.exit = str_keep(
			str_between(digits, put_u64(digits, (uint64_t)json_integer_value(status))));
	else if (run && str_is(facts.end, END_EXIT))
		facts.exit = run->exit;
	if (str_is(facts.end, END_EXIT)) {
		json_int_t lead_in = json_integer_value(json_object_get(metadata, "lead_in_ns"));

		facts.attached = run && run->attached;
		facts.lead_in = lead_in > 0 ? (uint64_t)lead_in : 0;
	}
	return facts;
}

void recording_meet_ending(struct recording *recording, struct str ending)
{
	if (!recording->failure.size && ending_is_failure(ending))
		recording->failure = str_keep(ending);
}

bool recording_confirm_success(const struct recording *recording, struct error *error)
{
	if (!recording->failure.size || recording->query->ignore_failure)
		return !error->message;
	error_clear(error);
	return fail(error,
		    "the recorded program ended with %s, so it may not have done its work; "
		    "--ignore-failure judges it anyway",
		    failure_words(recording->failure).data);
}

struct row_table table_of_row(const struct row *row)
{
	size_t place = columns_find(row->columns, STR("schema"));
	struct str schema = row->fields ? row_field(row, place) : STR("");
	const struct known_table *known = known_table_of_columns(row->columns);

	if (schema.size)
		return (struct row_table){str_keep(schema), table_kind_of(schema)};
	if (known)
		return (struct row_table){str_of(known->schema), known->kind};
	if (columns_are_of_samples(row->columns))
		return (struct row_table){.kind = TABLE_SAMPLES};
	return (struct row_table){.kind = place == NO_COLUMN ? TABLE_OF_OTHER : TABLE_FIGURES};
}

/* What the first row of a stream says. */
struct first_row {
	enum table_kind kind;
	uint64_t run_ns;
	bool reached_end;
};

static struct first_row read_first_row(const struct recording *recording, struct error *error)
{
	struct reader *start = reader_copy(recording->text);
	struct row_reader *rows = row_reader_new(start, sample_columns_guess);
	struct first_row first = {TABLE_OF_OTHER};
	struct row row;

	if (row_next(rows, &row, error))
		parse_u64(row_named(&row, "run_ns"), &first.run_ns);
	else
		row = (struct row){row_reader_header(rows)};
	if (row.columns && !error->message)
		first.kind = table_of_row(&row).kind;
	first.reached_end = start->at == start->end;
	row_reader_free(rows);
	reader_close(start);
	return first;
}

/* Only the start of a pipe is at hand, which may end before the first row or before its header. */
static struct first_row first_row_of(struct recording *recording, struct error *error)
{
	struct reader *text = recording->text;

	while (!reader_copies_all(text) && !str_find(reader_bytes(text), STR("\n")) &&
	       reader_bytes(text).size <= READER_LONGEST_LINE)
		reader_peek(text, 2 * reader_bytes(text).size, error);

	struct first_row first = read_first_row(recording, error);

	if (error->message && first.reached_end && !reader_copies_all(text)) {
		error_clear(error);
		if (recording_spool(recording, error))
			first = read_first_row(recording, error);
	}
	return first;
}

uint64_t recording_length(struct recording *recording, struct error *error)
{
	uint64_t ns = recording_is_stream(recording) ? first_row_of(recording, error).run_ns : 0;
	const struct toc_run *run =
		recording_has_tables(recording) ? recording_run(recording, error) : NULL;

	return ns ? ns : recording_facts(recording, run).ns;
}

static enum table_kind kind_of_run(const struct recording *recording, const struct toc_run *run,
				   bool prefers_samples)
{
	static const enum table_kind order[] = {TABLE_SAMPLES, TABLE_BLOCKS, TABLE_POWER,
						TABLE_ALLOCS};
	const struct known_template *known = known_template(run->facts[TOC_TEMPLATE]);
	struct str asked = str_of(recording->query->table);
	bool is_whole = recording->trace && !asked.size;
	bool has[TABLE_OF_RANKING] = {0};

	if (is_whole && known->ignores_samples && !prefers_samples)
		return table_kind_of(str_of(known->subject));
	for (size_t i = 0; i < run->tables.count; i++) {
		const struct toc_table *table = &run->tables.items[i];

		/* Many templates have a CPU table. An empty one is an error only for a profiler. */
		if (is_whole && !known->is_profiler && is_cpu_table(table->schema) &&
		    !table_has_rows(run, table->schema))
			continue;
		if (!asked.size || toc_table_answers_to(table, asked))
			has[table_kind_of(table->schema)] = true;
	}
	for (size_t i = 0; i < COUNT_OF(order); i++)
		if (has[order[i]])
			return order[i];
	return table_kind_of(asked);
}

enum table_kind recording_kind(struct recording *recording, bool prefers_samples,
			       struct error *error)
{
	const struct query *query = recording->query;

	if (recording_is_stream(recording))
		return query->table ? table_kind_of(str_of(query->table))
				    : first_row_of(recording, error).kind;
	/* Whatever else an export holds, its samples come first. */
	if (recording->open_profile || (recording->export && !query->table && !query->run.given &&
					is_cpu_table(export_file_first(recording->export))))
		return TABLE_SAMPLES;

	const struct toc_run *run = recording_run(recording, error);

	return run ? kind_of_run(recording, run, prefers_samples) : TABLE_FIGURES;
}

struct recording *operands_at(struct operands *operands, size_t index, struct error *error)
{
	if (!operands->opened)
		operands->opened = xcalloc(operands->paths.count, sizeof(struct recording *));

	struct recording **recording = &operands->opened[index];

	if (!*recording) {
		*recording = recording_open(operands->paths.items[index], operands->query, error);
		(*recording)->operands = operands;
		(*recording)->is_baseline = operands->are_baseline;
		error_prefix(error, "%s", (*recording)->name);
	}
	return error->message ? NULL : *recording;
}

void operands_close(struct operands *operands)
{
	for (size_t i = 0; operands->opened && i < operands->paths.count; i++)
		recording_close(operands->opened[i]);
	free(operands->opened);
}
