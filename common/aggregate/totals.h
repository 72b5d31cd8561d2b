/* The totals of the samples of one event, and the columns that every view of them starts with. */
#ifndef XT_AGGREGATE_TOTALS_H
#define XT_AGGREGATE_TOTALS_H

#include "sample/sample.h"
#include "table/view.h"

struct totals {
	struct str event; /* kept until the program ends */
	uint64_t weight;
	uint64_t samples;	      /* a row without a count is one */
	bool weighed;		      /* some sample has a weight */
	bool uncounted;		      /* there was such a row, so `samples` is only a lower bound */
	uint64_t unnamed_weight;      /* of samples whose leaf has no name */
	uint64_t bare_weight;	      /* of those, where it has no image either */
	uint64_t linux_weight;	      /* of those, where it is not Mach-O */
	uint64_t unnamed_wasm_weight; /* apart from those: the leaf has only its index */
	double squares;		      /* of the weights of single samples */
	uint64_t first_time;	      /* these two are 0 if the samples have no times */
	uint64_t last_time;
	bool timed;
	const struct run_facts *facts;
	double seconds; /* that the samples cover, or 0 if the run does not say */
};

/* The weight of each of the samples that a row stands for. */
static inline double single_weight(const struct sample *sample)
{
	return sample->count > 1 ? (double)sample->weight / (double)sample->count
				 : (double)sample->weight;
}

#define LINUX_REMEDY "perf needs unstripped binaries, and for the kernel to run as root"

/* Whether only perf could have named it, as far as the frame shows. */
bool leaf_is_of_linux(const struct sample *sample, frame_id leaf);

static inline bool totals_lack_linux_names(const struct totals *totals)
{
	return totals->linux_weight > totals->unnamed_weight / 2;
}

/* False if a sum overflows. If the totals do not overflow, no part of them can. */
static inline bool totals_add(struct totals *totals, const struct sample *sample)
{
	frame_id leaf = sample->stack.depth ? sample->stack.frames[sample->stack.depth - 1] : 0;

	if (leaf && frame_is_unnamed(leaf)) {
		totals->unnamed_weight += sample->weight;
		totals->bare_weight += frame_at(leaf)->image ? 0 : sample->weight;
		totals->linux_weight += leaf_is_of_linux(sample, leaf) ? sample->weight : 0;
	}
	if (UNLIKELY(sample_is_of_v8(sample)) && leaf &&
	    str_starts(function_at(frame_at(leaf)->function)->name, WASM_UNNAMED))
		totals->unnamed_wasm_weight += sample->weight;
	if (sample->has_time) {
		if (!totals->timed || sample->time < totals->first_time)
			totals->first_time = sample->time;
		if (sample->time > totals->last_time)
			totals->last_time = sample->time;
		totals->timed = true;
	}
	totals->squares += (double)sample->weight * single_weight(sample);
	totals->weighed |= sample->has_weight;
	totals->uncounted |= !sample->has_count;
	return !__builtin_add_overflow(totals->weight, sample->weight, &totals->weight) &&
	       !__builtin_add_overflow(totals->samples, sample_count(sample), &totals->samples);
}

/* Warns, with the remedy, if the samples are few or, where `names` matter, many lack one. */
void totals_warn(const struct totals *totals, bool names);

/* Adds text such as "2.00 s (cpu-ns) in 2000 samples". */
void totals_describe(struct buf *to, const struct totals *totals);

struct tally {
	uint64_t self;
	uint64_t total;	  /* counting recursion once per sample */
	uint64_t samples; /* behind `self` */
};

/* Adds the title and `self self_pct total total_pct samples`, with a bar for one of the shares. */
void tally_columns(struct view *view, const struct totals *totals, bool bar_on_total);
void tally_cells(struct view *view, const struct totals *totals, const struct tally *tally);
/* In a ranking of functions that was cut: all the weight without a name, if there is any. */
#define UNNAMED_COLUMN "unnamed"

/* For programs, after the rows: adds `cut whole event` and more, which say what the rows are. */
void tally_describe(struct view *view, const struct totals *totals, struct str cut);

/*
 * Adds a column for each of the tab-separated names. With `context`, the less important columns are
 * dim.
 */
void key_columns(struct view *view, struct str names, bool context);

#endif
