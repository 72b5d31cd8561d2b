/*
 * The order within a pair is random, so the logarithm of its ratio is as likely to lie any distance
 * above the true change as below it, however skewed the noise is and however the machine drifts.
 * A bet on the side on which the next pair falls is therefore fair. By Ville's inequality, fair
 * bets ever multiply a stake by 40 with a chance of at most 1 in 40. The interval is the set of
 * changes against which betting has not won that much (Waudby-Smith and Ramdas, 2024).
 */
#include "judge/pairs.h"

#include <float.h>
#include <math.h>

#include "base/mem.h"

/* Of the search for the ends of an interval, as logarithms of ratios. */
#define WIDEST 64.0
#define PRECISION 1e-6
/* The reach of the test of a fixed number of pairs. */
#define FIXED_REACH 1.5

enum {
	RECENT_PAIRS = 9,
	BETS = 4,
	SAFE_PRODUCT = 128 /* this many gains cannot overflow or underflow */
};

/* Bold bets decide a clear change in a few pairs. Careful ones survive noise and outliers. */
static const struct bet {
	double share; /* of the first stake */
	double most;  /* of its wealth that it risks on one pair */
	double reach; /* it risks that much on a pair this many usual steps away */
} bets[BETS] = {{0.3, 0.98, 0.3}, {0.35, 0.8, 0.6}, {0.25, 0.5, 1}, {0.1, 0.15, 1}};

struct pair {
	double ratio; /* its logarithm */
	double scale; /* 1 over the usual step between the ratios of the pairs just before it */
};

/* The one-sided p that pairs lie above `ratio` (side 1) or below it (side -1). */
typedef double pair_test(const struct pair *pairs, size_t count, double ratio, double side);

static int compare_doubles(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/* A run too short for the clock to measure counts as half of the least one that it did measure. */
static double stand_in_for_zero(const double *before, const double *after, size_t count)
{
	double least = DBL_MAX;

	for (size_t i = 0; i < count; i++) {
		least = before[i] > 0 && before[i] < least ? before[i] : least;
		least = after[i] > 0 && after[i] < least ? after[i] : least;
	}
	return least / 2;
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

/* From -1 to 1, so that an outlier counts for no more than any other clear result. */
static double score(const struct pair *pair, double ratio, double reach)
{
	double reaches = (pair->ratio - ratio) * pair->scale / reach;

	reaches = reaches < 1 ? reaches : 1;
	return reaches > -1 ? reaches : -1;
}

static double test_by_betting(const struct pair *pairs, size_t count, double ratio, double side)
{
	double logarithms[BETS] = {0};
	double wealth = 0;

	for (size_t start = 0; start < count; start += SAFE_PRODUCT) {
		double gains[BETS] = {1, 1, 1, 1};

		for (size_t i = start; i < count && i < start + SAFE_PRODUCT; i++)
			for (size_t j = 0; j < BETS; j++)
				gains[j] *= 1 + side * bets[j].most *
							score(&pairs[i], ratio, bets[j].reach);
		for (size_t j = 0; j < BETS; j++)
			logarithms[j] += log(gains[j]);
	}
	for (size_t j = 0; j < BETS; j++)
		wealth += bets[j].share * exp(logarithms[j]);
	return 1 / wealth;
}

/* A single look needs less evidence. The sum of scores with random signs is nearly normal. */
static double test_once(const struct pair *pairs, size_t count, double ratio, double side)
{
	double sum = 0;
	double squares = 0;

	for (size_t i = 0; i < count; i++) {
		double one = score(&pairs[i], ratio, FIXED_REACH);

		sum += side * one;
		squares += one * one;
	}
	/* Half a score is held back, since the sum of a few moves in steps. */
	return squares > 0 ? erfc((sum / sqrt(squares) - 0.5 / sqrt((double)count)) / sqrt(2)) / 2
			   : 1;
}

/* The lower end of the interval for side 1, and the upper end for -1. */
static double bound(pair_test *test, const struct pair *pairs, size_t count, double side)
{
	double refuted = -side * WIDEST;
	double possible = side * WIDEST;

	while (fabs(possible - refuted) > PRECISION) {
		double middle = (refuted + possible) / 2;

		if (test(pairs, count, middle, side) <= INTERVAL_TAILS / 2)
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

	if (!count)
		return change;

	pair_test *test = open_ended ? test_by_betting : test_once;
	struct pair *pairs = xcalloc(count, sizeof(*pairs));
	double *scratch = xcalloc(count, sizeof(*scratch));
	double zero = stand_in_for_zero(before, after, count);

	for (size_t i = 0; i < count; i++) {
		scratch[i] = log(fmax(after[i], zero) / fmax(before[i], zero));
		pairs[i] = (struct pair){scratch[i], 1 / usual_step(pairs, i)};
	}

	double typical = middle_of(scratch, count, (count + 1) / 4);

	change.before = median_of(before, count, scratch);
	change.after = median_of(after, count, scratch);
	if (change.before > 0 && change.after > 0)
		change.after = change.before * exp(typical);
	if (count >= PAIRS_LEAST) {
		double pct = change_pct(&change);
		double low = 100 * expm1(bound(test, pairs, count, 1));
		double high = 100 * expm1(bound(test, pairs, count, -1));

		/* If the change varies from pair to pair, the ends can cross or miss the estimate.
		 */
		change.low_pct = fmin(fmin(low, high), pct);
		change.high_pct = isnan(pct) ? INFINITY : fmax(fmax(low, high), pct);
		if (change.low_pct > 0 || change.high_pct < 0)
			change.p = 2 * test(pairs, count, 0, change.low_pct > 0 ? 1 : -1);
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
