#include "figures/summary.h"

#include "base/program.h"
#include "figures/cpu.h"
#include "figures/digest.h"
#include "figures/power.h"
#include "sample/failure.h"

enum { EXACT_VALUES = 500000 };

struct summary_work {
	struct filter *filter;
	struct filter *no_filter;
	const struct profile *profile;
	struct cpu_figures *cpu; /* NULL for a custom summary */
	struct series_context context;
	struct series_spec plain_series[2];
	struct family plain; /* for any other table, and for --by and --value */
	struct power *power;
	size_t last_part;
	const struct columns *columns; /* of the last row */
	size_t event_at;	       /* set if --value is a weight, whose unit the event gives */
	struct str event;
	size_t cut_at;
};

struct summary *summary_new(const struct summary_options *options, const char *name,
			    struct filter *filter, struct profile *profile)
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
	static const struct filter_options everything;
	struct summary *summary = NEW(struct summary);
	struct summary_work *work = summary->work = NEW(struct summary_work);
	struct series_spec *spec = work->plain_series;

	summary->options = *options;
	summary->sheet.next.unit =
		options->value ? unit_of_name(str_of(options->value)) : STR("count");
	*work = (struct summary_work){
		filter,
		filter_new(&everything, &(struct error){0}),
		profile,
		summary_is_custom(options) ? NULL : cpu_figures_new(profile, options->categories),
		{name, options->worst, options->keeps_single_rows || options->worst.given,
		 EXACT_VALUES},
		.plain.series = spec};
	*spec = options->value ? measured : options->by ? counted : rows;
	spec->by = options->by;
	spec->value = options->value;
	return summary;
}

void summary_free(struct summary *summary)
{
	if (!summary)
		return;
	for (size_t i = 0; i < summary->parts.count; i++) {
		if (summary->parts.items[i].digest)
			digest_free(summary->parts.items[i].digest);
		free(summary->parts.items[i].problem);
	}
	free(summary->parts.items);
	sheet_free(&summary->sheet);
	filter_free(summary->work->no_filter);
	cpu_figures_free(summary->work->cpu);
	power_free(summary->work->power);
	free(summary->work);
	free(summary);
}

static void leave_out_rival(struct summary *summary, struct summary_part *part)
{
	for (struct summary_part *other = summary->parts.items; other < part && !part->is_left_out;
	     other++)
		if (part->family && other->family == part->family) {
			note("%s: left out %.*s, which may hold the same events as %.*s",
			     summary->work->context.name, STR_ARG(part->schema),
			     STR_ARG(other->schema));
			part->is_left_out = true;
		}
}

static struct summary_part *find_part(struct summary *summary, struct str schema,
				      struct filter *filter)
{
	struct summary_work *work = summary->work;
	bool is_custom = summary_is_custom(&summary->options);

	for (work->last_part = 0; work->last_part < summary->parts.count; work->last_part++)
		if (is_custom || str_eq(summary->parts.items[work->last_part].schema, schema))
			return &summary->parts.items[work->last_part];
	LIST_PUSH(summary->parts,
		  (struct summary_part){str_keep(schema),
					is_custom ? NULL : family_of_schema(schema)});

	struct summary_part *part = &summary->parts.items[work->last_part];
	const struct family *family = part->family ? part->family : &work->plain;

	leave_out_rival(summary, part);
	if (family->series && !part->is_left_out)
		part->digest = digest_new(
			family, schema.size && !is_custom ? part->schema : STR("the table"),
			is_custom	       ? DIGEST_STRICT
			: summary->has_several ? DIGEST_AMONG_OTHERS
					       : 0,
			filter, &work->context);
	else if (family->kind == FAMILY_POWER && !work->power)
		work->power = power_new(filter, false);
	return part;
}

struct summary_part *summary_part(struct summary *summary, struct str schema)
{
	summary->work->columns = NULL;
	return find_part(summary, schema, summary->work->filter);
}

static NOINLINE void meet_table(struct summary *summary, const struct row_table *table,
				const struct row *row)
{
	struct summary_work *work = summary->work;
	struct summary_part *part =
		find_part(summary, table->schema,
			  table->kind == TABLE_SAMPLES ? work->no_filter : work->filter);
	const char *misfit =
		summary->has_several ? filter_misfit(work->filter, row->columns) : NULL;

	work->columns = row->columns;
	work->cut_at = columns_find(row->columns, STR("cut"));
	work->event_at = str_has_word(STR("weight self total"), str_of(summary->options.value)) &&
					 !str_is(str_of(summary->options.by), "event")
				 ? columns_find(row->columns, STR("event"))
				 : NO_COLUMN;
	part->has_rows |= row->fields != NULL;
	if (misfit && !part->is_left_out)
		note("%s: left out %.*s, to which %s does not apply", work->context.name,
		     STR_ARG(part->schema), misfit);
	part->is_left_out |= misfit != NULL;
}

static bool check_result(struct summary *summary, const struct row *row, struct error *error)
{
	struct summary_work *work = summary->work;
	struct str event = row_field(row, work->event_at);

	if (work->event_at != NO_COLUMN && !work->event.data) {
		work->event = str_keep(event);
		summary->sheet.next.unit = unit_name(event_unit(event));
	}
	if (work->event_at != NO_COLUMN && !str_eq(event, work->event))
		return fail(error, "unlike events are never added; give --event, or --by event");
	return !says_rows_were_cut(row_field(row, work->cut_at), row->columns) ||
	       fail(error, "these are only some of the rows; give 0 for all, as in xt-top 0");
}

static bool add_empty(struct summary *summary, const struct summary_part *part,
		      const struct row_table *table, const struct row *header, struct error *error)
{
	const char *unknown =
		"a table without rows does not say what it is; name it, as in --table leaks";

	if (!summary_is_custom(&summary->options) && table->kind == TABLE_FIGURES &&
	    !table->schema.size)
		return fail(error, "%s", unknown);
	if (str_is(table->schema, UNKNOWN_DETAIL))
		note("%s: %s", summary->work->context.name, unknown);
	if (!part->is_left_out && filter_misfit(summary->work->filter, header->columns))
		return fail(error, "%s does not apply to this table",
			    filter_misfit(summary->work->filter, header->columns));
	return !part->digest || digest_header(part->digest, header->columns, error);
}

bool summary_add(struct summary *summary, const struct row_table *table, const struct row *row,
		 struct error *error)
{
	struct summary_work *work = summary->work;

	if (UNLIKELY(row->columns != work->columns ||
		     !str_eq(table->schema, summary->parts.items[work->last_part].schema)))
		meet_table(summary, table, row);

	const struct summary_part *part = &summary->parts.items[work->last_part];

	if (!row->fields)
		return add_empty(summary, part, table, row, error);
	if (part->is_left_out || (!part->family && !check_result(summary, row, error)))
		return !error->message;
	return part->digest ? digest_add(part->digest, row, error)
			    : power_add(work->power, row, error);
}

static void write_power(struct summary *summary, struct error *error)
{
	struct summary_work *work = summary->work;

	if (power_finish(work->power, error))
		power_write(work->power, &summary->sheet, summary->options.worst);
	/* That must not cost a recording the figures of its other tables. */
	if (error->message && summary->parts.count > 1) {
		note("%s: no power figures: %s", work->context.name, error->message);
		error_clear(error);
	}
	power_free(work->power);
	work->power = NULL;
}

static void write_table(struct summary *summary, const struct summary_part *part)
{
	const char *name = summary->work->context.name;
	bool is_unknown = !part->family && !summary_is_custom(&summary->options);

	summary->sheet.next.item = is_unknown ? part->schema : STR("");
	digest_write(part->digest, &summary->sheet);
	summary->sheet.next.item = STR("");
	if (summary->options.quiet)
		return;
	if (summary->sheet.figures.count == part->first && part->family)
		note("%s: %s: the table was recorded, but has nothing to measure", name,
		     part->family->title);
	if (is_unknown)
		note("%s: no figures are known for %s; xt-summary --by and --value sum up any "
		     "column",
		     name, part->schema.size ? part->schema.data : "these columns");
}

static void write_notes(const struct summary *summary)
{
	const struct series_context *context = &summary->work->context;
	const struct profile *profile = summary->work->profile;
	bool has_further = false;

	if (context->lacked_seconds)
		note("%s: the length of the recording is unknown, so there are no rates; give "
		     "--duration",
		     context->name);
	if (context->met_unended)
		note("%s: skipped a launch phase that had not ended when recording stopped",
		     context->name);
	if (summary->options.quiet)
		return;
	if (profile->events.count && profile_totals(profile)->weight)
		totals_warn(profile_totals(profile), true);
	if (context->approximated)
		note("%s: with so many rows, percentiles may be off by 0.8%%", context->name);
	for (size_t i = 0; i < summary->sheet.figures.count; i++)
		has_further |= summary->sheet.figures.items[i].standing == FIGURE_FURTHER;
	if (has_further && !summary->options.worst.given)
		note("%s: only the largest items are listed; --worst 0 lists all", context->name);
}

static int compare_parts(const void *first, const void *second)
{
	const struct summary_part *a = first;
	const struct summary_part *b = second;
	bool a_is_power = a->family && a->family->kind == FAMILY_POWER;
	bool b_is_power = b->family && b->family->kind == FAMILY_POWER;

	if (a_is_power != b_is_power || !a->family != !b->family)
		return a_is_power != b_is_power ? COMPARE(b_is_power, a_is_power)
						: COMPARE(!a->family, !b->family);
	return a->family != b->family ? COMPARE(a->family, b->family)
				      : str_compare(a->schema, b->schema);
}

/* Other tables have figures that mean the same however the run ended. */
static void write_ending(struct summary *summary)
{
	const struct profile *profile = summary->work->profile;
	const struct run_facts *facts =
		profile->events.count ? profile_totals(profile)->facts : NULL;
	bool only_samples = summary->work->cpu != NULL;

	for (size_t i = 0; i < summary->parts.count; i++) {
		const struct summary_part *part = &summary->parts.items[i];

		only_samples &= !part->has_rows || !part->count ||
				(part->family && part->family->kind == FAMILY_SAMPLES);
	}
	if (only_samples && run_facts_cut_off(facts))
		sheet_add_exact(&summary->sheet, CUT_OFF_METRIC, AMOUNT_ONE, facts->end);
	if (only_samples && run_facts_wall_ns(facts))
		sheet_add_exact(&summary->sheet, WALL_METRIC, run_facts_wall_ns(facts) * AMOUNT_ONE,
				STR(""));
}

bool summary_finish(struct summary *summary, struct str failure, struct error *error)
{
	struct summary_work *work = summary->work;

	if (work->cpu && work->profile->events.count &&
	    !profile_totals(work->profile)->facts->of_blocks)
		summary_part(summary, STR("time-profile"))->has_rows = true;
	if (failure.size)
		LIST_PUSH(summary->sheet.figures,
			  (struct figure){STR(FAILED_METRIC), AMOUNT_ONE, STR("count"),
					  failure_words(failure)});
	work->context.seconds = filter_seconds(work->filter);
	sort_array(summary->parts.items, summary->parts.count, sizeof(struct summary_part),
		   compare_parts);
	for (size_t i = 0; i < summary->parts.count && !error->message; i++) {
		struct summary_part *part = &summary->parts.items[i];
		enum family_kind kind = part->family ? part->family->kind : FAMILY_PLAIN;

		part->first = summary->sheet.figures.count;
		if (part->problem || part->is_left_out)
			continue;
		if (part->digest)
			write_table(summary, part);
		else if (kind == FAMILY_SAMPLES && part->has_rows)
			cpu_figures_write(work->cpu, &summary->sheet, &work->context);
		else if (kind == FAMILY_POWER && work->power)
			write_power(summary, error);
		part->count = summary->sheet.figures.count - part->first;
	}
	if (error->message)
		return false;
	write_ending(summary);
	write_notes(summary);
	return true;
}
