#include "input/counter_names.h"

#include "base/program.h"
#include "import/cpu_table.h"

struct counter_names {
	const struct query *query;
	struct optional_number run;
	const struct run_facts *facts; /* of the samples that `sampling` is for */
	struct sampling sampling;
	const struct columns *numbered; /* the last columns that came, and what they become */
	const struct columns *named;
	struct sample sample;
};

struct counter_names *counter_names_new(const struct query *query, const struct toc_run *run)
{
	struct counter_names *names = NEW(struct counter_names);

	names->query = query;
	names->run = (struct optional_number){run != NULL, run ? run->number : 0};
	return names;
}

/* Samples may not say which table they are from, so take the best table that has counters. */
static const struct toc_table *find_settings(const struct toc_run *run, struct str schema)
{
	const struct toc_table *table = NULL;

	for (struct str rest = STR(CPU_TABLES); rest.size && !table;) {
		struct str name = str_cut(&rest, ' ');

		if (schema.size ? str_eq(schema, name) : is_counter_table(name))
			table = toc_find_table(run, name);
	}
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

static bool find_table(struct counter_names *names, const struct sample *sample,
		       struct error *error)
{
	struct str schema = sample->facts->schema;
	const struct toc_run *run = choose_run(&names->query->described, names->run, error);
	const struct toc_table *table = run ? find_settings(run, schema) : NULL;

	names->facts = sample->facts;
	names->sampling = table ? sampling_of(table) : (struct sampling){0};
	if (!table && (schema.size || sample->columns->count > SAMPLE_COLUMNS))
		fail(error, "it lists no table %.*s, so it is of another recording",
		     STR_ARG(schema.size ? schema : STR("of counters")));
	if (table && has_rival(run, table))
		fail(error,
		     "its tables %.*s name different counters; without --toc they are numbered",
		     STR_ARG(table->schema));
	error_prefix(error, "--toc %s", names->query->toc);
	return !error->message;
}

static bool name_columns(struct counter_names *names, const struct columns *columns,
			 struct error *error)
{
	const struct sampling *sampling = &names->sampling;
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
	names->numbered = columns;
	names->named = sample_columns(buf_str(&further));
	buf_free(&further);
	if (count && !sampling->counter_count)
		note("%s has no names for the counters of this table, so they stay numbered",
		     names->query->toc);
	return !count || !sampling->counter_count || count == sampling->counter_count ||
	       fail(error,
		    "its samples have %zu counters, but %s names %zu; without --toc they are "
		    "numbered",
		    count, names->query->toc, sampling->counter_count);
}

struct sample *counter_names_apply(struct counter_names *names, struct sample *sample,
				   struct error *error)
{
	struct str *event = &sample->fields[SAMPLE_EVENT];

	if ((sample->facts != names->facts && !find_table(names, sample, error)) ||
	    (sample->columns != names->numbered && !name_columns(names, sample->columns, error)))
		return NULL;
	names->sample = *sample;
	names->sample.columns = names->named;
	if (!names->sampling.trigger.size)
		return &names->sample;
	if (str_is(*event, UNNAMED_EVENT)) {
		*event = names->sampling.trigger;
		names->sample.line.size = 0;
	} else if (str_is(*event, "samples") && names->sampling.threshold && !names->run.given) {
		fail(error, "an earlier stage weighed these samples without the table of contents; "
			    "give --toc to the stage that reads the export");
	}
	return error->message ? NULL : &names->sample;
}
