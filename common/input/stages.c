#include "input/stages.h"

#include <inttypes.h>

#include "base/program.h"
#include "input/counter_names.h"
#include "input/during.h"
#include "sample/counters.h"

#define LOST_WAITING                                                                             \
	"an earlier stage left out the threads that were not running; give --all-states to the " \
	"stage that reads the recording"

/* What the facts of the last sample became. */
struct facts_memo {
	const struct run_facts *from;
	const struct run_facts *to;
};

struct stages {
	struct recording *recording;
	const struct query *query;
	struct filter *filter;
	const struct consumer *consumer;
	struct census *census;
	unsigned flags;
	struct run_facts run;
	struct counter_names *counter_names; /* or NULL */
	struct namer *namer;		     /* or NULL */
	bool skipped_names;		     /* the consumer adds them itself, after the filters */
	struct facts_memo facts;
	bool drops_waiting; /* of samples with those facts */
	bool lost_waiting;  /* --all-states met rows that an earlier stage had narrowed */
	bool met_waiting;   /* so those rows were all there, unless they say otherwise */
	uint64_t waiting;

	/* For --metric. */
	const struct columns *columns;
	size_t place;
	struct str event;
};

static bool pass_on(struct stages *stages, struct sample *sample, struct error *error)
{
	const struct consumer *consumer = stages->consumer;

	stages->census->passed++;
	return consumer->sample(consumer->state, sample, error);
}

/* From here on, the counter is the event. */
static NOINLINE bool weigh_by_metric(struct stages *stages, struct sample *sample,
				     struct error *error)
{
	struct str event = sample->fields[SAMPLE_EVENT];

	if (sample->columns != stages->columns) {
		stages->columns = sample->columns;
		stages->place = counter_find(sample->columns, stages->query->metric);
		if (stages->place != NO_COLUMN)
			stages->census->metric = sample->columns->names[stages->place];
	}
	if (!counter_read(sample, stages->place, &sample->weight, error))
		return !error->message;
	if (!stages->event.data)
		stages->event = str_keep(event);
	if (!str_eq(event, stages->event))
		return fail(error,
			    "samples of both %.*s and %.*s have that counter, which would "
			    "count it twice; choose one with --event",
			    STR_ARG(stages->event), STR_ARG(event));
	sample->has_weight = true;
	sample->line.size = 0;
	sample->fields[SAMPLE_EVENT] = stages->census->metric;
	pass_on(stages, sample, error);
	sample->fields[SAMPLE_EVENT] = event;
	return !error->message;
}

static NOINLINE void settle_facts(struct stages *stages, const struct run_facts *from)
{
	struct run_facts facts = *from;

	stages->drops_waiting = false;
	if (!facts.ns)
		facts.ns = stages->run.ns;
	if (!facts.end.size) {
		facts.end = stages->run.end;
		facts.exit = stages->run.exit;
	}
	recording_meet_ending(stages->recording, facts.exit);
	if (facts.schema.size && !stages->consumer->keeps_schema) {
		facts.schema.size = 0;
		facts.all_states = stages->query->all_states;
		stages->drops_waiting = !facts.all_states;
	}
	filter_describe(stages->filter, &facts);
	stages->facts = (struct facts_memo){from, run_facts_keep(facts)};
}

static inline bool take_named(void *state, struct sample *sample, struct error *error)
{
	struct stages *stages = state;

	if (UNLIKELY(sample->facts != stages->facts.from))
		settle_facts(stages, sample->facts);
	sample->facts = stages->facts.to;
	if (UNLIKELY(stages->query->all_states) && !sample->facts->all_states &&
	    !sample->facts->schema.size) {
		stages->lost_waiting |= sample->fields[SAMPLE_STATE].size > 0;
		stages->met_waiting |= !sample_is_running(sample);
		if (stages->lost_waiting && stages->facts.from->ns)
			return fail(error, LOST_WAITING);
	}
	if (stages->drops_waiting && UNLIKELY(!sample_is_running(sample))) {
		stages->waiting = add_capped(stages->waiting, sample->count ? sample->count : 1);
		return true;
	}
	if (!filter_sample(stages->filter, sample))
		return true;
	stages->census->columns = sample->columns;
	return UNLIKELY(stages->query->metric) ? weigh_by_metric(stages, sample, error)
					       : pass_on(stages, sample, error);
}

bool stages_add(struct stages *stages, struct sample *sample, struct error *error)
{
	struct census *census = stages->census;

	census->samples = add_capped(census->samples, sample->count ? sample->count : 1);
	if (UNLIKELY(stages->counter_names) &&
	    !(sample = counter_names_apply(stages->counter_names, sample, error)))
		return false;
	if (UNLIKELY(stages->skipped_names) && sample->facts->filtered && !sample->facts->named)
		return fail(error, NAMES_TOO_LATE);
	return stages->namer ? namer_add(stages->namer, sample, error)
			     : take_named(stages, sample, error);
}

struct stages *stages_new(struct recording *recording, const struct toc_run *run,
			  struct filter *filter, const struct consumer *consumer,
			  struct census *census, struct error *error)
{
	struct stages *stages = NEW(struct stages);
	const struct query *query = recording->query;

	*stages = (struct stages){recording,
				  query,
				  filter,
				  consumer,
				  census,
				  filter_sample_flags(filter, consumer->flags),
				  recording_facts(recording, run)};
	if (query->toc)
		stages->counter_names = counter_names_new(query, run);
	if (query->namer &&
	    (!consumer->skips_names || frame_options_given(&query->filter.frames)) &&
	    namer_begin(query->namer, run_dir_binaries(recording->run_dir), recording->is_baseline,
			(struct sample_taker){take_named, stages}, error)) {
		stages->namer = query->namer;
		stages->flags |= SAMPLES_WITH_STACKS | SAMPLES_WITH_CALL_LINES;
	}
	stages->skipped_names = !stages->namer && consumer->skips_names && !consumer->keeps_schema;
	if (query->filter.during && !error->message)
		during_read(recording, filter_intervals(filter), error);
	return stages;
}

unsigned stages_flags(const struct stages *stages)
{
	return stages->flags;
}

bool stages_change_nothing(const struct stages *stages)
{
	const struct query *query = stages->query;

	return !stages->namer && stages->facts.from == stages->facts.to && !query->toc &&
	       !query->metric && !query->all_states && !query->table &&
	       !filter_selects(&query->filter);
}

void stages_close(struct stages *stages, struct error *error)
{
	if (stages->namer && !error->message)
		namer_end(stages->namer, error);
	if (stages->lost_waiting && !stages->met_waiting)
		fail(error, LOST_WAITING);
	stages->census->waiting = add_capped(stages->census->waiting, stages->waiting);
	if (stages->waiting && stages->census->waiting < stages->census->samples && !error->message)
		note("%s: left out %" PRIu64 " sample%s of threads that were not running; "
		     "--all-states keeps them",
		     stages->recording->name, stages->waiting, plural(stages->waiting));
	free(stages->counter_names);
	free(stages);
}
