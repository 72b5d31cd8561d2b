#include "input/naming.h"

#include "base/program.h"
#include "import/cpu_table.h"
#include "input/stage.h"

struct naming {
	const char *path;
	struct sampling sampling;
	const struct columns *numbered; /* the last columns that came, and what they become */
	const struct columns *named;
	struct sample sample;
};

static bool name_columns(struct naming *naming, const struct columns *columns, struct error *error)
{
	const struct sampling *sampling = &naming->sampling;
	struct buf further = {0};
	size_t count = 0;

	for (size_t i = SAMPLE_COLUMNS; i < columns->count; i++) {
		size_t start = further.size;

		sample_add_counter_name(&further, count);

		bool numbered = str_eq(buf_since(&further, start + 1), columns->names[i]);

		further.size = start + 1;
		buf_add(&further, numbered && count < sampling->counter_count
					  ? sampling->counter_names[count]
					  : columns->names[i]);
		count += numbered;
	}
	naming->numbered = columns;
	naming->named = sample_columns(buf_str(&further));
	buf_free(&further);
	if (count && !sampling->counter_count)
		note("%s has no names for the counters of this table, so they stay numbered",
		     naming->path);
	return !count || !sampling->counter_count || count == sampling->counter_count ||
	       fail(error,
		    "its samples have %zu counters, but %s names %zu; without --toc they are "
		    "numbered",
		    count, naming->path, sampling->counter_count);
}

static struct sample *name_sample(void *state, struct sample *sample, struct error *error)
{
	struct naming *naming = state;

	if (sample->columns != naming->numbered && !name_columns(naming, sample->columns, error))
		return NULL;
	naming->sample = *sample;
	naming->sample.columns = naming->named;
	if (naming->sampling.trigger.size && str_is(sample->fields[SAMPLE_EVENT], UNNAMED_EVENT)) {
		naming->sample.fields[SAMPLE_EVENT] = naming->sampling.trigger;
		naming->sample.line.size = 0;
	}
	return &naming->sample;
}

/* A stream may not say which table it is from, so there the best that has counters speaks. */
static const struct toc_table *find_settings(const struct toc_run *run, const struct source *source)
{
	const struct toc_table *table = NULL;

	for (const char *const *schema = cpu_table_schemas; *schema && !table; schema++)
		if (source ? str_is(source->schema, *schema) : is_counter_table(str_of(*schema)))
			table = toc_find_table(run, str_of(*schema));
	return table;
}

/* An export does not show which of two such tables it is. */
static bool has_rival(const struct toc_run *run, const struct toc_table *table)
{
	for (size_t i = 0; i < run->tables.count; i++) {
		const struct toc_table *other = &run->tables.items[i];

		if (str_eq(other->schema, table->schema) &&
		    sampling_of(other).counter_count == sampling_of(table).counter_count &&
		    !str_eq(toc_setting(other, "pmc-events"), toc_setting(table, "pmc-events")))
			return true;
	}
	return false;
}

const struct toc *naming_read_toc(const char *path, const struct input_options *options,
				  struct error *error)
{
	static struct toc kept;
	struct input listing;

	if (kept.runs.count)
		return &kept;

	const struct toc *toc = input_open_toc(&listing, path, options, error);

	if (toc)
		toc_add_tables_of(&kept, toc);
	for (size_t i = 0; toc && i < toc->runs.count; i++)
		memcpy(toc_run(&kept, toc->runs.items[i].number)->facts, toc->runs.items[i].facts,
		       sizeof(kept.runs.items->facts));
	error_prefix(error, "--toc %s", path);
	input_close(&listing);
	return error->message ? NULL : &kept;
}

struct sample_reader *naming_reader_new(struct sample_reader *reader, const struct input *input,
					const char *path, struct error *error)
{
	struct optional_number wanted = {input->source != NULL, input->run};
	struct naming *naming = NEW(struct naming);
	const struct toc_run *run = choose_run(input->options.described, wanted, error);
	const struct toc_table *table = run ? find_settings(run, input->source) : NULL;

	naming->path = path;
	if (table)
		naming->sampling = sampling_of(table);
	else
		fail(error, "it lists no table %.*s, so it is of another recording",
		     STR_ARG(input->source ? input->source->schema : STR("of counters")));
	if (table && has_rival(run, table))
		fail(error,
		     "its tables %.*s name different counters; without --toc they are numbered",
		     STR_ARG(table->schema));
	error_prefix(error, "--toc %s", path);
	return stage_after(reader, (struct stage){naming, name_sample, .release = free});
}
