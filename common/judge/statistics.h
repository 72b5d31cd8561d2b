/* Whether a quantity differs between two sets of runs by more than noise. */
#ifndef XT_JUDGE_STATISTICS_H
#define XT_JUDGE_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

#include "table/quantity.h"

/* The chance that an interval misses the truth, on either side. */
#define INTERVAL_TAILS 0.05

/* There is no verdict where nothing is known of the noise. */
enum verdict {
	VERDICT_NONE,
	VERDICT_SAME,
	VERDICT_SLOWER,
	VERDICT_FASTER,
	VERDICT_NEW,
	VERDICT_GONE
};

const char *verdict_name(enum verdict verdict);

static inline bool verdict_is_change(enum verdict verdict)
{
	return verdict > VERDICT_SAME;
}

/* A sum of samples in one run, with the sum of their squares, which is its variance. */
struct run_sum {
	double sum;
	double squares;
	amount exact; /* the sum to its last digit, or AMOUNT_NONE */
};

void run_sum_add(struct run_sum *to, struct run_sum more);

/* What all the sums of a run have in common. */
struct exposure {
	double divisor; /* makes runs comparable: 1, the total, the seconds or the work done */
	double grain;	/* squares / sum of the whole run; 0 if its samples were not counted */
};

/* The first `before` runs are the baseline. Each side has at least one. */
struct design {
	const struct exposure *runs;
	size_t before;
	size_t count;
	/* From design_learn: how the quantities of these runs vary, besides their sampling. */
	double usual_spread;  /* as a variance over the squared mean */
	double usual_freedom; /* the degrees of freedom that this is worth */
};

/* Looks at `count` parts of a whole, whose sums lie `stride` apart. */
void design_learn(struct design *design, const struct run_sum *sums, size_t stride, size_t count);

/* What is not known is NAN. */
struct change {
	double before; /* the mean of the runs, each divided by its divisor */
	double after;
	double low_pct; /* the 95% interval of change_pct, for this quantity taken alone */
	double high_pct;
	double p; /* two-sided; any that is far from significant may be given as 1 */
	enum verdict verdict;
	bool is_exact;	   /* nothing divides the runs, so `exact` has before and after */
	uint16_t left_out; /* very slow runs, which the means and the tests ignore */
	float slow_excess; /* what those after the change would add to `after` */
	amount exact[2];
};

/* The two means alone, of sums that nothing divides. */
struct change change_plain(const struct design *design, const struct run_sum *sums);
/*
 * Takes a sum for each run, and leaves out a few very slow ones. The verdict is VERDICT_SAME or
 * VERDICT_NONE until it is judged.
 */
struct change change_measure(const struct design *design, const struct run_sum *sums);
/* Against its own baseline; NAN if it rose from 0. */
double change_pct(const struct change *change);

/* Judges a change that stands alone, such as that of the total. */
void change_judge(struct change *change);
/*
 * Judges many so that at most 5% of the changes found are expected to be false. If they are
 * `parts` of a whole, half of that allowance is shared out by size, and otherwise all evenly.
 */
void changes_judge(struct change *const *changes, size_t count, bool parts);

#endif
