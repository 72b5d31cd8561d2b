#include "aggregate/profile.h"

#include <inttypes.h>

#include "base/program.h"

size_t profile_want(struct profile *profile, struct collector collector)
{
	LIST_PUSH(profile->collectors, collector);
	return profile->collectors.count - 1;
}

static NOINLINE void turn_to_event(struct profile *profile, struct str event)
{
	uint32_t number = intern_add(&profile->event_names, event);

	if (number == profile->events.count) {
		void **states = xcalloc(profile->collectors.count, sizeof(*states));

		for (size_t i = 0; i < profile->collectors.count; i++)
			states[i] = profile->collectors.items[i].create(
				profile->collectors.items[i].spec);
		LIST_PUSH(profile->events, (struct event_sum){{.event = str_keep(event)}, states});
	}
	profile->sum = &profile->events.items[number];
}

static NOINLINE void meet_sample(struct profile *profile, const struct sample *sample)
{
	profile->columns = sample->columns;
	profile->facts = sample->facts;
	profile->all_facts = profile->all_facts ? run_facts_join(profile->all_facts, sample->facts)
						: sample->facts;
	profile->has_counter = false;
	for (size_t i = 0; i < profile->collectors.count; i++) {
		const char *counter = profile->collectors.items[i].counter;

		profile->has_counter |=
			counter && counter_find(sample->columns, counter) != NO_COLUMN;
	}
}

bool profile_add(struct profile *profile, const struct sample *sample, struct error *error)
{
	if (UNLIKELY(sample->columns != profile->columns || sample->facts != profile->facts))
		meet_sample(profile, sample);
	if (UNLIKELY(!profile->sum ||
		     !str_eq(profile->sum->totals.event, sample->fields[SAMPLE_EVENT])))
		turn_to_event(profile, sample->fields[SAMPLE_EVENT]);
	if (!totals_add(&profile->sum->totals, sample))
		return fail(error, "the total weight does not fit in 64 bits");
	profile->sum->has_counter |= profile->has_counter;
	for (size_t i = 0; i < profile->collectors.count; i++)
		if (!profile->collectors.items[i].add(profile->sum->states[i], sample, error))
			return false;
	return true;
}

static bool take_sample(void *profile, struct sample *sample, struct error *error)
{
	return profile_add(profile, sample, error);
}

static void forget_samples(void *state)
{
	struct profile *profile = state;

	for (size_t i = 0; i < profile->events.count; i++) {
		for (size_t j = 0; j < profile->collectors.count; j++)
			profile->collectors.items[j].destroy(profile->events.items[i].states[j]);
		free(profile->events.items[i].states);
	}
	free(profile->events.items);
	intern_free(&profile->event_names);
	*profile = (struct profile){profile->collectors};
}

struct consumer profile_consumer(struct profile *profile)
{
	const unsigned savings = SAMPLES_WITHOUT_LEAF | SAMPLES_MAY_BE_SUMMED;
	struct consumer consumer = {profile, take_sample, .forget = forget_samples,
				    .flags = savings, .skips_names = true};

	for (size_t i = 0; i < profile->collectors.count; i++) {
		const struct collector *collector = &profile->collectors.items[i];

		consumer.flags &= collector->flags | ~savings;
		consumer.flags |= collector->flags & ~savings;
		consumer.wants_counters |= collector->counter != NULL;
		consumer.skips_names &= collector->skips_names;
	}
	return consumer;
}

void profile_free(struct profile *profile)
{
	forget_samples(profile);
	free(profile->collectors.items);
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

bool profile_finish(struct profile *profile, const struct query *query, struct error *error)
{
	struct optional_number duration = query->filter.duration;

	sort_array(profile->events.items, profile->events.count, sizeof(struct event_sum),
		   compare_best_first);
	for (size_t i = 0; i < profile->events.count; i++) {
		struct totals *totals = &profile->events.items[i].totals;

		totals->facts = profile->all_facts;
		totals->seconds = duration.given ? (double)duration.value / 1e9
						 : run_facts_seconds(totals->facts);
	}
	return profile_totals(profile)->weighed || fail(error, "no sample has a weight");
}

void profile_note_event(const struct profile *profile)
{
	struct buf events = {0};

	for (size_t i = 0; i < profile->events.count; i++)
		buf_printf(&events, "%s%.*s (%" PRIu64 ")", i ? ", " : "",
			   STR_ARG(profile->events.items[i].totals.event),
			   profile->events.items[i].totals.samples);
	if (profile->events.count > 1)
		note("the samples are of unlike events, %s; counting %.*s, and --event chooses "
		     "another",
		     buf_cstr(&events), STR_ARG(profile_totals(profile)->event));
	buf_free(&events);
}

void *profile_collect(struct profile *profile, struct collector collector, struct words files,
		      const struct query *query)
{
	size_t number = profile_want(profile, collector);
	struct consumer consumer = profile_consumer(profile);
	struct operands operands = {files, query, profile->is_baseline};
	struct error error = {0};

	if (operands_read(&operands, &consumer, &error))
		profile_finish(profile, query, &error);
	die_on(&error);
	operands_close(&operands);
	profile_note_event(profile);
	return profile_state(profile, number);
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

struct collector ranking_collector(const struct ranking_spec *spec)
{
	/* A comparison needs each sample's own time and weight, and any column may be ranked. */
	bool may_be_summed = !spec->portable && (spec->categories || ranking_has_totals(spec));

	return (struct collector){create_ranking,
				  add_to_ranking,
				  destroy_ranking,
				  spec,
				  ranking_sample_flags(spec) |
					  (may_be_summed ? SAMPLES_MAY_BE_SUMMED : 0),
				  spec->counter};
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

struct collector stack_set_collector(const struct stack_set_spec *spec)
{
	unsigned flags = spec->categories ? categories_sample_flags(spec->categories)
					  : SAMPLES_WITH_STACKS | SAMPLES_WITHOUT_LEAF;

	return (struct collector){create_set, add_to_set, destroy_set, spec,
				  flags | SAMPLES_MAY_BE_SUMMED};
}
