/*
 * What changed between profiles, and whether it is more than noise. For two profiles by function:
 *
 *	struct compared_run runs[2];	each from ranking_new(&compare_by_function), ranking_add
 *					for every sample, and the totals of the samples
 *	struct comparison *comparison = compare_runs(runs, 1, 2, &compare_by_function, 0, &error);
 *	function_id same = comparison_identity(comparison, run, function);
 *	const struct compared *row = comparison_find(comparison, same);
 */
#ifndef XT_JUDGE_COMPARE_H
#define XT_JUDGE_COMPARE_H

#include "aggregate/ranking.h"
#include "base/intern.h"
#include "judge/calls.h"
#include "judge/statistics.h"

/* A function with less of the whole than this, in percent, is too small to matter. */
#define LEAST_SHARE 1.0
/* A rise of this many percent is more than runs of one program commonly differ by. */
#define GROSS_RISE 25.0
/* So that a change of exactly a limit is not above it. */
#define LIMIT_ROUNDING 1e-9

/* Any other spec must be `portable` too. */
extern const struct ranking_spec compare_by_function;

struct compared_run {
	const char *name;	 /* for messages */
	struct ranking *ranking; /* it stays the caller's, and compare_runs finishes it */
	struct totals totals;
	double work;	     /* operations done, for BASIS_WORK */
	struct calls *calls; /* if the runs have these, callers can be blamed */
};

/* What weights are divided by. The default is none, or rate if a run ended at a time limit. */
enum basis { BASIS_DEFAULT, BASIS_SHARE, BASIS_RATE, BASIS_NONE, BASIS_WORK };

struct compared {
	struct str key; /* the fields that `key_names` lists, separated by tabs */
	struct change self;
	struct change total; /* inclusive */
	struct change extra; /* of the spec's counter, or else of the samples; never judged */
	double whole;	     /* what its share is of, after the change; 0 if it is no part */
	bool is_item;	/* of a summary: no total by itself, and perhaps listed by one side only */
	bool is_blamed; /* a caller whose `total` rose through many small functions; see blame.h */
};

/* By how much the weight of a call rose. */
struct call_change {
	uint32_t caller; /* these two are rows */
	uint32_t callee;
	double rise;
};

struct comparison {
	struct str key_names;
	LIST(struct compared) rows; /* in no order */
	struct change overall;	    /* of profiles */
	/* In nanoseconds, if every run is that of a program from its launch to its end. */
	struct change wall;
	bool has_wall;
	/* Of tables whose rows add up; the key is the column. */
	LIST(struct compared) column_totals;
	struct str event;    /* empty for tables */
	struct str headline; /* if set, the one column or row of tables in which a gain is sought */
	enum basis basis;    /* never the default; shares are in percent and rates per second */
	bool of_tables;
	bool inclusive;	   /* `total` can differ from `self` */
	bool time_limited; /* that is why the basis is rate, or share if a length is unknown */
	bool cut_off; /* a run ended so or was stopped, and the user has not said what to compare */
	bool some_exited;  /* the program ended by itself in some run */
	size_t runs[2];	   /* before and after, like the next four */
	double scale[2];   /* times a weight of the side's first run, gives a figure of a change */
	double seconds[2]; /* the mean length, or 0 */
	double samples[2]; /* of all runs; 0 if they were not counted */
	double load[2]; /* cores kept busy in the side's busiest run; NAN if the event does not tell
			 */
	struct str renamed[2]; /* the names of the main executable, if they differ */

	struct intern keys; /* numbered like the rows */
	struct matching *matching;
	/* Of profiles. */
	struct design design;
	struct exposure *exposures;
	struct run_sum *whole_sums; /* by run */
	struct run_sum *row_sums;
	LIST(struct call_change) calls; /* sorted by caller; none unless some total rose */
};

/* The first `before` of the runs are the baseline. NULL if they cannot be compared. */
struct comparison *compare_runs(const struct compared_run *runs, size_t before, size_t count,
				const struct ranking_spec *spec, enum basis basis,
				struct error *error);
void comparison_free(struct comparison *comparison);
/* Adds what follows from how the runs ended. compare_runs does so by itself. */
void comparison_add_endings(struct comparison *comparison, const struct compared_run *runs,
			    enum basis asked);

/* A sum for each run, of the inclusive weight of that row of a profile. */
const struct run_sum *comparison_total_sums(const struct comparison *comparison, size_t row);

/* Whether it rose by over `limit` percent, be that noise or not. */
bool change_is_over(const struct change *change, double limit);
/* The same, unless noise could explain the rise. */
bool change_exceeds(const struct change *change, double limit);

static inline bool compared_has_share(const struct compared *row, double weight, double pct)
{
	return 100 * weight >= (pct - LIMIT_ROUNDING) * row->whole;
}

/* The change that is the row's own doing: that of self, or of the total for a blamed caller. */
static inline const struct change *compared_change(const struct compared *row)
{
	return row->is_blamed ? &row->total : &row->self;
}

static inline bool comparison_tested_sampling_only(const struct comparison *comparison)
{
	return comparison->samples[0] > 0 && comparison->runs[0] + comparison->runs[1] == 2;
}

/* Whether the wall time of a lone run rose too much to be ignored, though it cannot be tested. */
bool comparison_wall_is_suspect(const struct comparison *comparison);
/* Whether whole weights are compared, of runs that differ much in a length that is no result. */
bool comparison_lengths_differ(const struct comparison *comparison);
/* Notes what a reader must know, such as that shares are not speed. */
void comparison_warn(const struct comparison *comparison);

/*
 * These two functions are for a comparison by function. The identity of a function of that run is
 * the same in all runs: the main executable has the name that it has in the last, and frames
 * without a name are one function, UNNAMED, for each image whose builds differ. It takes a look-up
 * by name.
 */
function_id comparison_identity(const struct comparison *comparison, size_t run,
				function_id function);
/* NULL for what is in no stack, such as a thread. */
const struct compared *comparison_find(const struct comparison *comparison, function_id identity);

#endif
