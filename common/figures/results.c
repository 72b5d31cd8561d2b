#include "figures/results.h"

#include "base/program.h"

enum { FOR_PROFILE = 1, FOR_SUMMARY = 2, FOR_ROWS = 4 };

void results_start(struct results *results, struct recording *recording)
{
	const struct filter_options *options = &recording->query->filter;
	struct error error = {0};

	*results = (struct results){recording, .filter = filter_new(options, &error),
				    .row_filter = filter_new(options, &error)};
	die_on(&error);
}

void results_want_summary(struct results *results, const struct summary_options *options)
{
	if (!results->summary)
		results->summary = summary_new(options, results->recording->name, results->filter,
					       &results->profile);
}

void results_free(struct results *results)
{
	profile_free(&results->profile);
	summary_free(results->summary);
	filter_free(results->filter);
	filter_free(results->row_filter);
	sample_row_free(&results->room);
}

static bool is_custom(const struct results *results)
{
	return results->summary && summary_is_custom(&results->summary->options);
}

static bool take_row(void *state, const struct row_table *table, const struct row *row,
		     struct error *error)
{
	struct results *results = state;
	bool is_sample = table->kind == TABLE_SAMPLES;

	results->met_rows |= !is_sample;
	results->has_sample_rows |= is_sample;
	if (results->reading & FOR_SUMMARY && (!is_sample || is_custom(results)) &&
	    !summary_add(results->summary, table, row, error))
		return false;
	if (results->reading & FOR_ROWS && row->fields &&
	    (is_sample || filter_row(results->row_filter, row, NULL, error)))
		results->row(results->state, row, error);
	return !error->message;
}

static bool take_sample(void *state, struct sample *sample, struct error *error)
{
	static const struct row_table samples = {.kind = TABLE_SAMPLES};
	struct results *results = state;
	/* A block of the Allocations List comes as a row of its own table too. */
	bool as_row = (results->reading & FOR_ROWS || is_custom(results)) && !sample->is_block;

	return (!(results->reading & FOR_PROFILE) ||
		profile_add(&results->profile, sample, error)) &&
	       (!as_row ||
		take_row(results, &samples, sample_as_row(sample, &results->room), error));
}

static bool read_table(struct results *results, unsigned reading, const char *schema,
		       struct error *error)
{
	struct consumer consumer = profile_consumer(&results->profile);
	bool as_rows = reading & FOR_ROWS || is_custom(results);

	results->reading = reading;
	if (reading != FOR_PROFILE)
		consumer = (struct consumer){
			results,
			take_sample,
			take_row,
			.wants_counters = consumer.wants_counters,
			.flags = consumer.flags & (as_rows ? SAMPLES_WITH_STACKS : ~0U),
			.wants_blocks = reading & FOR_PROFILE && results->wants_samples,
			.wants_row_stacks = as_rows};
	if (results->may_be_empty && !results->needs_samples)
		consumer.flags |= SAMPLES_MAY_BE_NONE;
	consumer.schema = schema;
	return recording_read(results->recording, results->filter, &consumer, &results->census,
			      error);
}

/* The first of the family's tables that may have rows, or else any that was recorded. */
static struct str best_schema(const struct toc_run *run, const struct family *family, bool *empty)
{
	struct str recorded = {0};

	*empty = false;
	for (struct str rest = str_of(family->schemas); rest.size;) {
		const struct toc_table *table = toc_find_table(run, str_cut(&rest, ' '));

		if (table && table_has_rows(run, table->schema))
			return table->schema;
		recorded = table && !recorded.size ? table->schema : recorded;
	}
	*empty = true;
	return recorded;
}

/* A bundle does not list its tracks, so not finding one is no error. */
static void read_family(struct results *results, const struct family *family, struct str schema,
			bool is_track, struct error *error)
{
	bool is_cpu = family->kind == FAMILY_SAMPLES;

	if (read_table(results, is_cpu ? FOR_PROFILE | (results->row ? FOR_ROWS : 0U) : FOR_SUMMARY,
		       is_cpu ? NULL : schema.data, error))
		return;
	if (is_cpu && results->needs_samples)
		return;
	if (is_track || (results->leniency == SKIPS_UNREADABLE && !is_cpu) ||
	    (results->leniency == SKIPS_UNSUPPORTED && error->kind == ERROR_UNSUPPORTED)) {
		struct summary_part *part = summary_part(results->summary, schema);

		part->problem = error->message;
		part->is_track = is_track;
		if (results->leniency != SKIPS_UNREADABLE)
			note("%s: %s", results->recording->name, error->message);
		*error = (struct error){0};
	}
}

static void note_missing(const struct results *results, const struct buf *met)
{
	struct buf titles = {0};

	for (const struct family *family = families; family->title; family++)
		if ((family == families || strcmp(family->title, family[-1].title) != 0) &&
		    !str_find(buf_str(met), str_of(family->title)))
			buf_add_item(&titles, ", ", str_of(family->title));
	if (titles.size && !results->summary->options.quiet && results->recording->trace)
		note("%s: not recorded: %s", results->recording->name, buf_cstr(&titles));
	buf_free(&titles);
}

/* An empty table of a bundle is not opened, so its columns are unknown. */
static bool fits_any_table(const struct filter_options *options)
{
	return !options->selectors[BY_THREAD].count && !options->selectors[BY_CORE].count &&
	       !filter_option_for_samples(options);
}

static void read_families(struct results *results, struct error *error)
{
	const struct toc_run *run = recording_run(results->recording, error);
	struct buf met = {0};

	if (run)
		recording_meet_ending(results->recording,
				      recording_facts(results->recording, run).exit);
	results->summary->has_several = run && run->tables.count > 1;
	for (const struct family *family = families; run && family->title; family++) {
		bool empty;
		struct str schema = best_schema(run, family, &empty);
		bool is_track = !schema.size && recording_may_have_track(results->recording, run,
									 str_of(family->schemas));

		filter_set_run_ns(results->filter, recording_facts(results->recording, run).ns);
		if (schema.size || is_track)
			buf_add_item(&met, "\t", str_of(family->title));
		if (is_track || !empty ||
		    (schema.size && results->recording->export && family->kind != FAMILY_SAMPLES))
			read_family(results, family, is_track ? str_of(family->schemas) : schema,
				    is_track, error);
		else if (schema.size && family->kind != FAMILY_SAMPLES &&
			 fits_any_table(&results->recording->query->filter))
			summary_part(results->summary, schema);
		/* Reading an export to its end may have made its list anew. */
		run = error->message ? NULL : recording_run(results->recording, error);
	}
	if (run && !met.size && results->recording->trace)
		fail(error, "none of its tables has a summary; xt-export --toc lists them, and "
			    "--table takes one");
	else if (run && !met.size)
		read_table(results, FOR_SUMMARY, NULL, error);
	else if (run)
		note_missing(results, &met);
	buf_free(&met);
}

/* Whoever joined tables in an export means them all, as in a stream. A bundle has too many. */
static void read_rows_of_export(struct results *results, struct error *error)
{
	struct intern done = {0};

	for (size_t i = 0; !error->message; i++) {
		const struct toc_run *run = recording_run(results->recording, error);

		if (!run || i == run->tables.count)
			break;

		struct str schema = run->tables.items[i].schema;
		bool is_cpu = table_kind_of(schema) == TABLE_SAMPLES;
		size_t known = done.count;

		if (intern_add(&done, is_cpu ? STR("") : schema) == known &&
		    !(is_cpu && results->has_sample_rows))
			read_table(results, FOR_ROWS, is_cpu ? NULL : schema.data, error);
	}
	intern_free(&done);
}

static void read_tables(struct results *results, unsigned wanted, struct error *error)
{
	if (wanted & FOR_SUMMARY)
		read_families(results, error);
	else if (wanted == (FOR_PROFILE | FOR_ROWS))
		recording_run(results->recording, error);
	if (results->wants_samples && !results->census.samples && !error->message)
		read_table(results, FOR_PROFILE, NULL, error);
	if (!(wanted & FOR_ROWS) || error->message)
		return;
	if (results->recording->export && results->wants_all_rows)
		read_rows_of_export(results, error);
	else if (!results->has_sample_rows)
		read_table(results, FOR_ROWS, NULL, error);
}

static bool confirm(struct results *results, struct error *error)
{
	const struct query *query = results->recording->query;
	const struct census *census = &results->census;
	bool only_samples =
		!results->met_rows && !(results->summary && results->summary->parts.count);

	if (results->needs_samples || (census->samples && query_option_for_samples(query)) ||
	    (only_samples && (!results->may_be_empty || filter_selects(&query->filter))))
		census_confirm(census, query, results->filter, error);
	if (!census->samples && results->summary && results->summary->options.categories)
		fail(error, "--rules sorts samples into categories, and none were read");
	return !error->message && census_confirm_options(census, query, error) &&
	       filter_confirm_loosely(results->filter, error) &&
	       filter_confirm(results->row_filter, error);
}

bool results_read(struct results *results, struct error *error)
{
	const struct query *query = results->recording->query;
	unsigned wanted = (results->profile.collectors.count ? FOR_PROFILE : 0U) |
			  (results->summary ? FOR_SUMMARY : 0U) | (results->row ? FOR_ROWS : 0U);

	results->wants_samples |= results->needs_samples;
	if (recording_has_tables(results->recording) && !query->table && !is_custom(results))
		read_tables(results, wanted, error);
	else
		read_table(results, wanted, NULL, error);
	if (error->message || !confirm(results, error))
		return false;
	if (results->profile.events.count && !profile_finish(&results->profile, query, error))
		return false;
	if (results->summary && !results->wants_samples && results->leniency != SKIPS_UNREADABLE &&
	    results->profile.events.count && profile_totals(&results->profile)->facts->of_blocks)
		return fail(error,
			    "samples of the Allocations List lack its other columns; give the "
			    "list itself, or xt-export's rows");
	if (results->wants_samples || results->leniency == SKIPS_UNREADABLE)
		profile_note_event(&results->profile);
	return !results->summary ||
	       summary_finish(results->summary, results->recording->failure, error);
}
