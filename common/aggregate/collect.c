#include "aggregate/collect.h"

#include <inttypes.h>

#include "aggregate/event_sums.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/program.h"
#include "sample/counters.h"
#include "table/escape.h"

const struct option event_option_table[] = {
	{"event", "NAME", OPTION_TEXT, offsetof(struct samples_options, input.request.event),
	 "count this event (the commonest)"},
	{"metric", "NAME|N", OPTION_TEXT, offsetof(struct samples_options, metric),
	 "weigh samples by this counter"},
	{0},
};

struct collection {
	struct event_sums sums;	       /* an event that was not asked for has no state */
	const struct columns *columns; /* the last seen, which the next two are for */
	bool has_counter;	       /* the collector's */
	size_t place;		       /* of the metric */
	struct str metric;	       /* its column's name, once seen */
};

static NOINLINE void find_counters(struct collection *all, const struct columns *columns,
				   const char *counter, const char *metric)
{
	all->columns = columns;
	all->has_counter = counter && counter_find(columns, counter) != NO_COLUMN;
	all->place = metric ? counter_find(columns, metric) : NO_COLUMN;
	if (all->place != NO_COLUMN)
		all->metric = columns->names[all->place];
}

static _Noreturn void die_of_metric(const struct collection *all, const char *metric)
{
	struct buf names = {0};

	if (all->metric.size)
		die("no sample has a value for the counter %.*s", STR_ARG(all->metric));
	counters_list(&names, all->columns);
	if (!names.size)
		die("the samples have no counters; record with CPU Counters, and give the "
		    "recording itself or choose its table with --table");
	die("the samples have no counter \"%s\"; choose from %s, or by number from 1; "
	    "--toc names numbered counters",
	    metric, buf_cstr(&names));
}

static void add_sample(struct collection *all, const struct collector *collector,
		       struct sample *sample, const char *wanted, struct error *error)
{
	struct str event = sample->fields[SAMPLE_EVENT];
	size_t known = all->sums.count;
	struct event_sum *sum = event_sums_add(&all->sums, sample, error);

	if (UNLIKELY(all->sums.count > known) && sum &&
	    (!wanted || str_eq_nocase(escape_keep(str_of(wanted)), event)))
		sum->state = collector->create(collector->spec);
	if (!sum || !sum->state)
		return;
	sum->preferred |= all->has_counter;
	/* To the view, the metric is the event. */
	if (UNLIKELY(all->metric.size))
		sample->fields[SAMPLE_EVENT] = all->metric;
	collector->add(sum->state, sample, error);
	sample->fields[SAMPLE_EVENT] = event;
}

static struct error read_all(struct words files, const struct samples_options *options,
			     const struct collector *collector, struct collection *all)
{
	struct samples *samples = samples_open(files, options, collector->flags);
	struct error *error = samples_error(samples);

	*all = (struct collection){0};
	for (struct sample *sample; (sample = samples_next(samples));) {
		if (UNLIKELY(sample->columns != all->columns))
			find_counters(all, sample->columns, collector->counter, options->metric);
		if (UNLIKELY(options->metric)) {
			sample->has_weight = true;
			if (!counter_read(sample, all->place, &sample->weight, error))
				continue;
		}
		add_sample(all, collector, sample, options->input.request.event, error);
	}
	for (size_t i = 0; i < all->sums.count; i++)
		all->sums.items[i].totals.recording = samples_recording(samples);
	return samples_close(samples);
}

void *collect(struct words files, const struct samples_options *options,
	      const struct collector *collector, struct totals *totals)
{
	const char *wanted = options->input.request.event;
	struct samples_options first_try = *options;
	struct collection all;
	struct event_sums *sums = &all.sums;
	struct buf events = {0};
	void *state = NULL;

	/* Nothing is written before the end, so a wrong guess at a file costs only time. */
	first_try.input.hasty = files.count == 1 && strcmp(files.items[0], "-") != 0 &&
				path_is_file(files.items[0]);

	struct error error = read_all(files, &first_try, collector, &all);

	if (error.kind == ERROR_LOOK_AHEAD && first_try.input.hasty) {
		error_clear(&error);
		event_sums_free(sums, collector->destroy);
		error = read_all(files, options, collector, &all);
	}
	die_on(&error);
	if (!sums->count && options->metric && all.columns)
		die_of_metric(&all, options->metric);
	if (!sums->count && options->divert)
		return NULL;
	event_sums_sort(sums);
	for (size_t i = 0; i < sums->count; i++) {
		buf_printf(&events, "%s%.*s (%" PRIu64 ")", i ? ", " : "",
			   STR_ARG(sums->items[i].totals.event), sums->items[i].totals.samples);
		if (!state && sums->items[i].state) {
			*totals = sums->items[i].totals;
			state = sums->items[i].state;
			sums->items[i].state = NULL;
		}
	}
	if (!state)
		die("no sample is of the event %s; they are of %s; xt-samples --events lists all "
		    "that a recording has, each with its --table, and the counters for --metric",
		    wanted, buf_cstr(&events));
	if (!totals->weighed)
		die("no sample has a weight");
	if (sums->count > 1 && !wanted)
		note("the samples are of unlike events, %s; counting %.*s, and --event chooses "
		     "another",
		     buf_cstr(&events), STR_ARG(totals->event));
	if (options->metric)
		totals->event = all.metric;
	buf_free(&events);
	event_sums_free(sums, collector->destroy);
	return state;
}

static void *create_ranking(const void *spec)
{
	return ranking_new(spec);
}

static bool add_to_ranking(void *ranking, const struct sample *sample, struct error *error)
{
	return ranking_add(ranking, sample, error);
}

static void destroy_ranking(void *ranking)
{
	ranking_free(ranking);
}

struct ranking *collect_ranking(struct words files, const struct samples_options *options,
				const struct ranking_spec *spec, struct totals *totals)
{
	struct collector collector = {
		create_ranking, add_to_ranking, destroy_ranking, spec, ranking_sample_flags(spec),
		spec->counter};
	struct samples_options choice = *options;

	/* A comparison needs each sample's own time and weight, and any column may be ranked. */
	if (!spec->portable && (spec->categories || ranking_has_totals(spec)))
		collector.flags |= SAMPLES_MAY_BE_SUMMED;
	choice.input.request.counters = spec->counter != NULL;
	return collect(files, &choice, &collector, totals);
}

static void *create_set(const void *spec)
{
	return stack_set_new(spec);
}

static bool add_to_set(void *set, const struct sample *sample, struct error *error)
{
	(void)error;
	stack_set_add(set, sample);
	return true;
}

static void destroy_set(void *set)
{
	stack_set_free(set);
}

struct stack_set *collect_stacks(struct words files, const struct samples_options *options,
				 const struct stack_set_spec *spec, struct totals *totals)
{
	struct collector collector = {create_set, add_to_set, destroy_set, spec,
				      spec->categories
					      ? categories_sample_flags(spec->categories)
					      : SAMPLES_WITH_STACKS | SAMPLES_WITHOUT_LEAF};

	collector.flags |= SAMPLES_MAY_BE_SUMMED;
	return collect(files, options, &collector, totals);
}
