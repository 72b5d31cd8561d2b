#include "import/deltas.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/percent.h"
#include "base/program.h"
#include "sample/counters.h"

enum { USUAL_INTERVAL = 1000000, GAPS_KEPT = 64 };

enum delta_outcome { TAKEN, FIRST, SWITCHED, GAP, RESET, OUTCOMES };

static const char *const reasons[OUTCOMES] = {
	[FIRST] = "first on a core",
	[SWITCHED] = "after a switch of thread or core",
	[GAP] = "after a gap",
	[RESET] = "with counters reset or missing",
};

/* The last sample on a core. */
struct core {
	uint64_t serial; /* 0 if there was none */
	uint64_t time;
	LIST(uint64_t) totals;
};

/* The last sample of a thread. */
struct last_of_thread {
	uint64_t serial;
	uint64_t time;
};

struct deltas {
	uint64_t interval;
	bool estimates;
	bool timed;
	uint64_t gaps[GAPS_KEPT];
	uint64_t gap_count;

	struct intern core_names;
	LIST(struct core) cores;
	struct intern thread_names;
	LIST(struct last_of_thread) threads;
	uint64_t serial;
	uint64_t outcomes[OUTCOMES];
	struct buf digits;
};

struct deltas *deltas_new(uint64_t interval, bool timed)
{
	struct deltas *deltas = NEW(struct deltas);

	deltas->estimates = !interval || !timed;
	deltas->interval = deltas->estimates ? USUAL_INTERVAL : interval;
	deltas->timed = timed;
	deltas->gaps[deltas->gap_count++] = USUAL_INTERVAL;
	return deltas;
}

/*
 * The lower quartile of recent gaps: missed samples only lengthen them, and jitter goes both ways.
 * A timer keeps its rate when the program falls idle, and between rare events other work runs
 * unseen, so neither may stretch the interval.
 */
static void estimate_interval(struct deltas *deltas, uint64_t gap)
{
	deltas->gaps[deltas->gap_count++ % GAPS_KEPT] = gap;
	if (deltas->gap_count > GAPS_KEPT && deltas->gap_count % GAPS_KEPT)
		return;

	size_t count = deltas->gap_count < GAPS_KEPT ? (size_t)deltas->gap_count : GAPS_KEPT;

	sort_numbers(deltas->gaps, count);

	uint64_t quartile = deltas->gaps[count / 4];
	uint64_t most = !deltas->timed			? USUAL_INTERVAL
			: deltas->gap_count > GAPS_KEPT ? deltas->interval
							: UINT64_MAX;

	deltas->interval = quartile < most ? quartile : most;
}

static enum delta_outcome judge_neighbours(struct deltas *deltas, const struct core *core,
					   const struct last_of_thread *thread,
					   const struct sample *sample)
{
	uint64_t gap = sample->time - core->time;
	uint64_t latest = thread->time > core->time ? thread->time : core->time;

	if (!core->serial)
		return FIRST;
	if (deltas->estimates && sample->time > latest)
		estimate_interval(deltas, sample->time - latest);
	if (core->serial != thread->serial || !sample->fields[SAMPLE_TID].size)
		return SWITCHED;
	/* Half way to the two intervals that one missed sample leaves. */
	if (!sample->has_time || sample->time < core->time ||
	    gap > add_capped(deltas->interval, deltas->interval / 2))
		return GAP;
	return TAKEN;
}

/* Also keeps the totals for the next sample. Returns false if any of them was reset. */
static bool subtract(struct deltas *deltas, struct core *core, struct sample *sample, size_t count,
		     struct error *error)
{
	char *at = buf_reserve(&deltas->digits, count * NUMBER_ROOM);
	size_t before = core->totals.count;
	size_t *kept = &core->totals.count;
	bool ran_on = true;
	uint64_t total;

	GROW(core->totals.items, core->totals.capacity, count);
	for (*kept = 0;
	     *kept < count && counter_read(sample, SAMPLE_COLUMNS + *kept, &total, error);
	     ++*kept) {
		struct str *field = &sample->fields[SAMPLE_COLUMNS + *kept];
		uint64_t *last = &core->totals.items[*kept];

		ran_on &= total >= *last;
		*field = str_between(at, put_u64(at, total - *last));
		at += field->size;
		*last = total;
	}
	return ran_on && before && *kept == before;
}

bool deltas_take(struct deltas *deltas, struct sample *sample, size_t count, struct error *error)
{
	uint32_t thread = intern_add(&deltas->thread_names, sample->fields[SAMPLE_TID]);
	bool runs = sample_is_running(sample);
	enum delta_outcome outcome = RESET;

	GROW(deltas->threads.items, deltas->threads.capacity, thread + 1);
	deltas->serial++;
	if (runs && sample->fields[SAMPLE_CORE].size) {
		uint32_t number = intern_add(&deltas->core_names, sample->fields[SAMPLE_CORE]);

		GROW(deltas->cores.items, deltas->cores.capacity, number + 1);

		struct core *core = &deltas->cores.items[number];

		outcome = judge_neighbours(deltas, core, &deltas->threads.items[thread], sample);
		if (!subtract(deltas, core, sample, count, error) && outcome == TAKEN)
			outcome = RESET;
		core->serial = deltas->serial;
		core->time = sample->time;
	}
	deltas->threads.items[thread] = (struct last_of_thread){deltas->serial, sample->time};
	deltas->outcomes[outcome] += runs;
	for (size_t i = 0; outcome != TAKEN && i < count; i++)
		sample->fields[SAMPLE_COLUMNS + i].size = 0;
	return !error->message;
}

void deltas_note(const struct deltas *deltas)
{
	struct buf causes = {0};
	uint64_t left_out = 0;

	for (size_t i = TAKEN + 1; i < OUTCOMES; i++) {
		if (deltas->outcomes[i])
			buf_printf(&causes, "%s%" PRIu64 " %s", left_out ? ", " : "",
				   deltas->outcomes[i], reasons[i]);
		left_out += deltas->outcomes[i];
	}

	uint64_t all = left_out + deltas->outcomes[TAKEN];

	if (left_out)
		note("the counters of %" PRIu64 " of %" PRIu64 " samples (%.1f%%) are left out: %s",
		     left_out, all, percent_of(left_out, all), buf_cstr(&causes));
	buf_free(&causes);
}

void deltas_free(struct deltas *deltas)
{
	if (!deltas)
		return;
	for (size_t i = 0; i < deltas->core_names.count; i++)
		free(deltas->cores.items[i].totals.items);
	intern_free(&deltas->core_names);
	intern_free(&deltas->thread_names);
	free(deltas->cores.items);
	free(deltas->threads.items);
	buf_free(&deltas->digits);
	free(deltas);
}
