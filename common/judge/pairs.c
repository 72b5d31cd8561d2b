/*
 * The order within a pair is random, so the logarithm of its ratio is as likely to lie any distance
 * above the true change as below it, however skewed the noise is and however the machine drifts.
 * A bet on the side on which the next pair falls is therefore fair. By Ville's inequality, fair
 * bets ever multiply a stake by 40 with a chance of at most 1 in 40. The interval is the set of
 * changes against which betting has not won that much (Waudby-Smith and Ramdas, 2024).
 */
#include "judge/pairs.h"

#include <math.h>

#include "base/mem.h"

/* Logarithms of ratios. The largest stands for a rise from 0. */
#define LARGEST_RATIO 20.0
#define PRECISION 1e-6

enum { RECENT_PAIRS = 9, BETS = 4 };

/* Bold bets decide a clear change in a few pairs. Careful ones survive noise and outliers. */
static const struct bet {
	double share; /* of the first stake */
	double most;  /* of its wealth that it risks on one pair */
	double reach; /* it risks that much on a pair this many usual steps away */
} bets[BETS] = {{0.3, 0.98, 0.3}, {0.35, 0.8, 0.6}, {0.25, 0.5, 1}, {0.1, 0.15, 1}};

struct pair {
	double ratio; /* its logarithm */
	double step;  /* the usual distance between the ratios of the pairs just before it */
};

static int compare_doubles(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

static double log_ratio(double before, double after)
{
	if (before == after)
		return 0;
	if (before <= 0 || after <= 0)
		return after > before ? LARGEST_RATIO : -LARGEST_RATIO;
	return fmax(-LARGEST_RATIO, fmin(LARGEST_RATIO, log(after / before)));
}

/* A bet is fair only if its size does not depend on this pair or a later one. */
static double usual_step(const struct pair *pairs, size_t earlier)
{
	double steps[RECENT_PAIRS] = {0};
	size_t count = 0;

	for (; count < RECENT_PAIRS && count + 1 < earlier; count++) {
		const struct pair *pair = &pairs[earlier - 1 - count];
		double step = fabs(pair->ratio - pair[-1].ratio);
		size_t at = count;

		for (; at && steps[at - 1] > step; at--)
			steps[at] = steps[at - 1];
		steps[at] = step;
	}
	return fmax(PRECISION / 10, count < 3 ? 0 : steps[(count - 1) / 2]);
}

/* What a stake of 1 becomes by betting that pairs lie above `ratio` (side 1) or below it (-1). */
static double winnings(const struct pair *pairs, size_t count, double ratio, double side)
{
	double total = 0;

	for (const struct bet *bet = bets; bet < bets + BETS; bet++) {
		double logarithm = 0;
		double wealth = bet->share;

		for (size_t i = 0; i < count; i++) {
			double gain =
				side * (pairs[i].ratio - ratio) / (bet->reach * pairs[i].step);

			gain = gain > 1 ? 1 : gain;
			wealth *= 1 + bet->most * (gain < -1 ? -1 : gain);
			if (i % 64 == 63) { /* before it can overflow */
				logarithm += log(wealth);
				wealth = 1;
			}
		}
		total += wealth * exp(logarithm);
	}
	return total;
}

/* The lower end of the interval for side 1, and the upper end for -1. */
static double bound(const struct pair *pairs, size_t count, double side)
{
	double refuted = -side * (LARGEST_RATIO + 1);
	double possible = -refuted;

	while (fabs(possible - refuted) > PRECISION) {
		double middle = (refuted + possible) / 2;

		if (winnings(pairs, count, middle, side) >= 2 / INTERVAL_TAILS)
			refuted = middle;
		else
			possible = middle;
	}
	return possible;
}

/* The mean of what is left after sorting and dropping `cut` values at each end. */
static double middle_of(double *values, size_t count, size_t cut)
{
	double sum = 0;

	sort_array(values, count, sizeof(*values), compare_doubles);
	for (size_t i = cut; i < count - cut; i++)
		sum += values[i];
	return sum / (double)(count - 2 * cut);
}

static double median_of(const double *values, size_t count, double *scratch)
{
	for (size_t i = 0; i < count; i++)
		scratch[i] = values[i];
	return middle_of(scratch, count, (count - 1) / 2);
}

struct change change_of_pairs(const double *before, const double *after, size_t count,
			      bool open_ended)
{
	struct change change = {NAN, NAN, NAN, NAN, 1, VERDICT_SAME};

	(void)open_ended;
	if (!count)
		return change;

	struct pair *pairs = xcalloc(count, sizeof(*pairs));
	double *scratch = xcalloc(count, sizeof(*scratch));

	for (size_t i = 0; i < count; i++) {
		scratch[i] = log_ratio(before[i], after[i]);
		pairs[i] = (struct pair){scratch[i], usual_step(pairs, i)};
	}

	double typical = middle_of(scratch, count, (count + 1) / 4);

	change.before = median_of(before, count, scratch);
	change.after =
		change.before > 0 ? change.before * exp(typical) : median_of(after, count, scratch);
	if (count >= PAIRS_LEAST) {
		double low = bound(pairs, count, 1);
		double high = bound(pairs, count, -1);

		change.low_pct = fmin(100 * expm1(fmin(low, high)), change_pct(&change));
		change.high_pct = fmax(100 * expm1(fmax(low, high)), change_pct(&change));
		if (change.low_pct > 0 || change.high_pct < 0)
			change.p = fmin(1, 2 / winnings(pairs, count, 0, typical > 0 ? 1 : -1));
		change_judge(&change);
	}
	free(scratch);
	free(pairs);
	return change;
}

enum standing change_within(const struct change *change, double most_pct)
{
	if (change->low_pct > most_pct && verdict_is_change(change->verdict))
		return STANDING_BROKEN;
	return change->high_pct <= most_pct ? STANDING_HOLDS : STANDING_OPEN;
}

enum standing change_gains(const struct change *change, double least_pct)
{
	if (change->high_pct <= -least_pct && verdict_is_change(change->verdict))
		return STANDING_HOLDS;
	return change->low_pct > -least_pct ? STANDING_BROKEN : STANDING_OPEN;
}
