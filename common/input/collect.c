#include "input/collect.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/program.h"
#include "profile/counters.h"
#include "table/escape.h"

const struct option event_option_table[] = {
	{"event", "NAME", OPTION_TEXT, offsetof(struct samples_options, input.request.event),
	 "count this event (the commonest)"},
	{"metric", "NAME|N", OPTION_TEXT, offsetof(struct samples_options, metric),
	 "weigh samples by this counter"},
	{0},
};

struct event_sum {
	struct totals totals;
	void *state;		       /* NULL for an event that was not asked for */
	const struct columns *columns; /* the last searched for the collector's counter */
	bool has_counter;
};

struct event_sums {
	struct event_sum *items;
	size_t count;
	size_t capacity;

	/* With a metric. */
	const struct columns *columns; /* the last seen, which `place` is for */
	size_t place;
	struct str metric; /* its column's name, once seen */
};

static struct event_sum *sum_of(struct event_sums *sums, struct str event, const char *wanted,
				const struct collector *collector)
{
	for (size_t i = 0; i < sums->count; i++)
		if (str_eq(sums->items[i].totals.event, event))
			return &sums->items[i];

	bool needed = !wanted || str_eq_nocase(escape_keep(str_of(wanted)), event);

	LIST_PUSH(*sums, (struct event_sum){{.event = str_keep(event)},
					    needed ? collector->create(collector->spec) : NULL});
	return &sums->items[sums->count - 1];
}

static bool weigh_by_metric(struct event_sums *sums, struct sample *sample, const char *metric,
			    struct error *error)
{
	if (sample->columns != sums->columns) {
		sums->columns = sample->columns;
		sums->place = counter_find(sample->columns, metric);
		if (sums->place != NO_COLUMN)
			sums->metric = sample->columns->names[sums->place];
	}
	sample->has_weight = true;
	return counter_read(sample, sums->place, &sample->weight, error);
}

static _Noreturn void die_of_metric(const struct event_sums *sums, const char *metric)
{
	struct buf names = {0};

	if (sums->metric.size)
		die("no sample has a value for the counter %.*s", STR_ARG(sums->metric));
	counters_list(&names, sums->columns);
	if (!names.size)
		die("the samples have no counters; record with CPU Counters, and give the "
		    "recording itself or choose its table with --table");
	die("the samples have no counter \"%s\"; choose from %s, or by number from 1; "
	    "--toc names numbered counters",
	    metric, buf_cstr(&names));
}

/* To the view, the metric is the event. */
static void add_sample(const struct collector *collector, struct event_sum *sum,
		       struct sample *sample, struct str metric, struct error *error)
{
	struct str event = sample->fields[SAMPLE_EVENT];

	if (UNLIKELY(collector->counter) && sample->columns != sum->columns) {
		sum->columns = sample->columns;
		sum->has_counter |= counter_find(sum->columns, collector->counter) != NO_COLUMN;
	}
	if (UNLIKELY(metric.size))
		sample->fields[SAMPLE_EVENT] = metric;
	collector->add(sum->state, sample, error);
	sample->fields[SAMPLE_EVENT] = event;
}

static struct error read_all(struct words files, const struct samples_options *options,
			     const struct collector *collector, struct event_sums *sums)
{
	struct samples *samples = samples_open(files, options, collector->flags);
	struct error *error = samples_error(samples);
	struct event_sum *sum = NULL;

	for (struct sample *sample; (sample = samples_next(samples));) {
		if (UNLIKELY(options->metric) &&
		    !weigh_by_metric(sums, sample, options->metric, error))
			continue;
		if (!sum || !str_eq(sum->totals.event, sample->fields[SAMPLE_EVENT]))
			sum = sum_of(sums, sample->fields[SAMPLE_EVENT],
				     options->input.request.event, collector);
		if (!totals_add(&sum->totals, sample))
			fail(error, "the total weight does not fit in 64 bits");
		else if (sum->state)
			add_sample(collector, sum, sample, sums->metric, error);
	}
	for (size_t i = 0; i < sums->count; i++)
		sums->items[i].totals.recording = samples_recording(samples);
	return samples_close(samples);
}

static void free_sums(struct event_sums *sums, const struct collector *collector)
{
	for (size_t i = 0; i < sums->count; i++)
		if (sums->items[i].state)
			collector->destroy(sums->items[i].state);
	free(sums->items);
	*sums = (struct event_sums){0};
}

static int compare_best_first(const void *first, const void *second)
{
	const struct event_sum *a = first;
	const struct event_sum *b = second;

	if (a->has_counter != b->has_counter)
		return COMPARE(b->has_counter, a->has_counter);
	return a->totals.samples != b->totals.samples
		       ? COMPARE(b->totals.samples, a->totals.samples)
		       : str_compare(a->totals.event, b->totals.event);
}

void *collect(struct words files, const struct samples_options *options,
	      const struct collector *collector, struct totals *totals)
{
	const char *wanted = options->input.request.event;
	struct samples_options first_try = *options;
	struct event_sums sums = {0};
	struct buf events = {0};
	void *state = NULL;

	/* Nothing is written before the end, so a wrong guess at a file costs only time. */
	first_try.input.hasty = files.count == 1 && strcmp(files.items[0], "-") != 0 &&
				path_is_file(files.items[0]);

	struct error error = read_all(files, &first_try, collector, &sums);

	if (error.kind == ERROR_LOOK_AHEAD && first_try.input.hasty) {
		error_clear(&error);
		free_sums(&sums, collector);
		error = read_all(files, options, collector, &sums);
	}
	die_on(&error);
	if (!sums.count && sums.columns)
		die_of_metric(&sums, options->metric);
	if (!sums.count && options->divert)
		return NULL;
	sort_array(sums.items, sums.count, sizeof(*sums.items), compare_best_first);
	for (size_t i = 0; i < sums.count; i++) {
		buf_printf(&events, "%s%.*s (%" PRIu64 ")", i ? ", " : "",
			   STR_ARG(sums.items[i].totals.event), sums.items[i].totals.samples);
		if (!state && sums.items[i].state) {
			*totals = sums.items[i].totals;
			state = sums.items[i].state;
			sums.items[i].state = NULL;
		}
	}
	if (!state)
		die("no sample is of the event %s; they are of %s; xt-samples --events lists all "
		    "that a recording has, each with its --table, and the counters for --metric",
		    wanted, buf_cstr(&events));
	if (!totals->weighed)
		die("no sample has a weight");
	if (sums.count > 1 && !wanted)
		note("the samples are of unlike events, %s; counting %.*s, and --event chooses "
		     "another",
		     buf_cstr(&events), STR_ARG(totals->event));
	if (options->metric)
		totals->event = sums.metric;
	buf_free(&events);
	free_sums(&sums, collector);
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
