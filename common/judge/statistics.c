#include "judge/statistics.h"

#include <math.h>

#include "base/mem.h"

#define FALSE_DISCOVERIES 0.05
/* One chance in a hundred of calling an unchanged total slower. */
#define LONE_LEVEL 0.02
#define INTERVAL_Z 1.959964
/* Nearer to the expectation than this many deviations, an exact p is far above any level. */
#define DULL_Z 1.3
/* A run is very slow if it passes all three of these. */
#define SLOW_EXCESS 0.1	 /* it exceeds the mean of the rest by this fraction */
#define SLOW_Z 3	 /* and by this many deviations of its own sampling */
#define SLOW_LEVEL 0.005 /* and the spread of the rest gives it at most this p */

enum { FEWEST_SAMPLES = 10, MOST_TERMS = 100000, MOST_BORROWED_FREEDOM = 8, KNOWN_BOUNDS = 32 };

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {"", "same", "slower", "faster", "new", "gone"};

	return names[verdict];
}

void run_sum_add(struct run_sum *to, struct run_sum more)
{
	to->sum += more.sum;
	to->squares += more.squares;
	to->exact = to->exact == AMOUNT_NONE || more.exact == AMOUNT_NONE ? AMOUNT_NONE
									  : to->exact + more.exact;
}

static double away_from_zero(double value)
{
	return fabs(value) < 1e-300 ? 1e-300 : value;
}

/* The continued fraction of DLMF 8.17.22 by Lentz's method, for x below the mean. */
static double beta_tail(double a, double b, double x)
{
	double fraction = 1;
	double c = 1;
	double d = 0;

	for (int i = 1; i < MOST_TERMS; i++) {
		double m = floor(i / 2.0);
		double term = (i % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x /
			      ((a + i - 1) * (a + i));

		d = 1 / away_from_zero(1 + term * d);
		c = away_from_zero(1 + term / c);
		fraction *= c * d;
		if (fabs(c * d - 1) < 1e-11)
			break;
	}
	return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) /
	       (a * fraction);
}

/* The regularised incomplete beta function. */
static double beta_below(double a, double b, double x)
{
	if (a <= 0 || x >= 1)
		return 1;
	if (x <= 0)
		return 0;
	return x < (a + 1) / (a + b + 2) ? beta_tail(a, b, x) : 1 - beta_tail(b, a, 1 - x);
}

static double student_p(double t, double freedom)
{
	return beta_below(freedom / 2, 0.5, freedom / (freedom + t * t));
}

/* The t that bounds an interval. The rows of a comparison ask for the same few. */
static double student_bound(double freedom)
{
	static struct known {
		double freedom;
		double bound;
	} recent[KNOWN_BOUNDS];
	struct known *known = &recent[(size_t)freedom % KNOWN_BOUNDS];

	if (freedom != known->freedom) {
		*known = (struct known){freedom};
		for (int bit = 4; bit > -30; bit--)
			if (student_p(known->bound + ldexp(1, bit), freedom) > INTERVAL_TAILS)
				known->bound += ldexp(1, bit);
	}
	return known->bound;
}

/* One quantity in the runs of one side. */
struct side_runs {
	const struct exposure *runs;
	const struct run_sum *sums;
	size_t count;
};

static double value_at(struct side_runs series, size_t run)
{
	return series.sums[run].sum / series.runs[run].divisor;
}

/* One side's samples, as if they were of equal weight and had the same mean and variance. */
struct side {
	double runs; /* those that are not left out */
	double least;
	double most;
	double next; /* the least of the runs that are left out, or INFINITY */
	double mean;
	double deviations; /* the sum of their squares, between runs */
	double count;
	double worth; /* what one sample adds to the pooled figure; 0 if they were not counted */
};

/* Leaves out the runs above `ceiling`. */
static struct side side_of(struct side_runs series, double ceiling)
{
	struct side side = {.least = INFINITY, .most = -INFINITY, .next = INFINITY};
	double squares = 0;
	double grain = 0;
	bool counted = true;

	for (size_t i = 0; i < series.count; i++) {
		const struct exposure *run = &series.runs[i];
		double value = value_at(series, i);

		if (value > ceiling) {
			side.next = fmin(side.next, value);
			continue;
		}
		side.runs++;
		side.least = value < side.least ? value : side.least;
		side.most = value > side.most ? value : side.most;
		side.mean += value;
		squares += series.sums[i].squares / (run->divisor * run->divisor);
		grain = fmax(grain, run->grain / run->divisor);
		counted &= run->grain > 0;
	}
	side.mean /= side.runs;
	squares /= side.runs * side.runs;
	grain /= side.runs;
	/* A run that is left out still adds as much spread as the slowest other (Yuen, 1974). */
	for (size_t i = 0; i < series.count && side.runs > 1; i++)
		side.deviations += pow(fmin(value_at(series, i), side.most) - side.mean, 2);
	if (counted) {
		/*
		 * A few samples may all happen to be light, so one sample of typical weight is
		 * added.
		 */
		side.worth = (squares + grain * grain) / (side.mean + grain);
		side.count = side.mean / side.worth;
	}
	return side;
}

struct sides {
	struct side before;
	struct side after;
};

/* Of one run, over both sides. */
struct spread {
	double square; /* of the mean */
	double seen;   /* these two are variances */
	double of_sampling;
	double freedom;
};

static struct spread spread_of(struct side before, struct side after)
{
	double freedom = before.runs + after.runs - 2;

	return (struct spread){
		(before.mean * before.mean + after.mean * after.mean) / 2,
		(before.deviations + after.deviations) / freedom,
		(before.mean * before.worth * before.runs + after.mean * after.worth * after.runs) /
			2,
		freedom};
}

/* Whether one run of this side is above `usual` by enough to matter, and by more than sampling. */
static bool stands_out(const struct side *side, double value, double usual)
{
	double excess = value - usual;

	return excess > SLOW_EXCESS * usual &&
	       excess * excess > SLOW_Z * SLOW_Z * value * side->worth * side->runs;
}

/* Leaves out as many of the slowest runs as ever may be: 1 of 3 to 6, 2 of 7 to 11, and so on. */
static struct side without_slowest(struct side_runs series, struct side whole)
{
	struct side side = whole;
	size_t fewest = series.count - (series.count + 3) / 5;

	if (series.count < 3 || whole.least <= 0 || isnan(whole.mean) ||
	    !stands_out(&whole, whole.most, whole.least))
		return whole;
	while (side.least < side.most) {
		struct side rest = side_of(series, nextafter(side.most, 0));

		if (rest.runs < (double)fewest)
			break;
		side = rest;
	}
	return side;
}

static bool next_is_very_slow(const struct side *side, struct spread spread)
{
	/* Spread grows with size, so the larger side has more than the two together show. */
	double variance = spread.seen * fmax(1, side->mean * side->mean / spread.square);
	double error = sqrt(variance * (1 + 1 / side->runs));

	return stands_out(side, side->next, side->mean) &&
	       (error == 0 ||
		student_p((side->next - side->mean) / error, spread.freedom) <= SLOW_LEVEL);
}

/*
 * The sides without their very slow runs; `whole` gets them with those. One slow run would make
 * another look ordinary, so all suspects are left out first and then taken back, the mildest first.
 */
static struct sides sides_of(const struct design *design, const struct run_sum *sums,
			     struct sides *whole)
{
	size_t first = design->before;
	struct side_runs before = {design->runs, sums, first};
	struct side_runs after = {design->runs + first, sums + first, design->count - first};

	*whole = (struct sides){side_of(before, INFINITY), side_of(after, INFINITY)};

	struct sides kept = {without_slowest(before, whole->before),
			     without_slowest(after, whole->after)};

	while (isfinite(kept.before.next) || isfinite(kept.after.next)) {
		bool is_after =
			isinf(kept.before.next) ||
			(isfinite(kept.after.next) &&
			 kept.after.next / kept.after.mean < kept.before.next / kept.before.mean);
		struct side *mildest = is_after ? &kept.after : &kept.before;

		if (next_is_very_slow(mildest, spread_of(kept.before, kept.after)))
			break;
		*mildest = side_of(is_after ? after : before, mildest->next);
	}
	return kept;
}

/*
 * The lower end of Clopper and Pearson's interval for the ratio of two Poisson means, by Paulson's
 * approximation of the F distribution. It errs on the wide side at small counts.
 */
static double least_ratio(double over, double under)
{
	double a = 1 / (9 * over);
	double b = 1 / (9 * (under + 1));
	double z2 = INTERVAL_Z * INTERVAL_Z;
	double room = (1 - a) * (1 - a) - z2 * a;

	if (a >= 1 || room <= 0)
		return 0;

	double root = room / ((1 - a) * (1 - b) + sqrt(z2 * (a * (1 - b) * (1 - b) + b * room)));

	return over / (under + 1) * root * root * root;
}

/*
 * If nothing changed, each sample fell to one side or the other as if by a biased coin. Runs that
 * happen to agree cannot make up for few samples, so this test raises p and widens the interval.
 */
static void test_sampling(struct change *change, struct side before, struct side after)
{
	double count = before.count + after.count;
	double chance = before.worth / (before.worth + after.worth);
	double surplus = after.count - count * chance;
	double worths = after.worth / before.worth;
	double tail;

	if (count < (double)FEWEST_SAMPLES - 1e-6 ||
	    fabs(surplus) < DULL_Z * sqrt(count * chance * (1 - chance)))
		tail = 1;
	else if (surplus > 0)
		tail = beta_below(after.count, before.count + 1, chance);
	else
		tail = beta_below(before.count, after.count + 1, 1 - chance);
	change->p = fmax(change->p, fmin(1, 2 * tail));
	if (before.mean > 0) {
		double inverse = least_ratio(before.count, after.count);

		change->low_pct = fmin(change->low_pct,
				       100 * (worths * least_ratio(after.count, before.count) - 1));
		change->high_pct = fmax(change->high_pct,
					inverse > 0 ? 100 * (worths / inverse - 1) : INFINITY);
	}
}

void design_learn(struct design *design, const struct run_sum *sums, size_t stride, size_t count)
{
	double whole = 0;
	double squares = 0;
	double excess = 0;

	for (size_t i = 0; i < count && design->count > 2; i++, sums += stride) {
		struct sides all;
		struct sides kept = sides_of(design, sums, &all);
		struct spread spread = spread_of(kept.before, kept.after);

		if (spread.square > 0) {
			whole += sqrt(spread.square);
			squares += spread.square;
			excess += (spread.seen - spread.of_sampling) / sqrt(spread.square);
		}
	}
	if (whole > 0) {
		design->usual_spread = fmax(0, excess / whole);
		/*
		 * A part that is nearly the whole has no other parts from which to estimate its
		 * variance.
		 */
		design->usual_freedom =
			fmin(MOST_BORROWED_FREEDOM,
			     (whole * whole / squares - 1) * ((double)design->count - 2));
	}
}

/*
 * A few runs cannot give a p small enough to stand out among thousands. So a change that is real
 * when taken alone is tested again, with its variance drawn towards the usual one (Smyth, 2004).
 */
static double spread_p(const struct design *design, struct spread spread, double difference,
		       double scale)
{
	double own = spread.freedom;
	double usual = design->usual_spread * spread.square + spread.of_sampling;
	double freedom = own + design->usual_freedom;
	double variance = (own * spread.seen + design->usual_freedom * usual) / freedom;
	double alone = spread.seen > 0 ? student_p(difference / sqrt(spread.seen * scale), own) : 0;

	if (alone == 0 || alone > LONE_LEVEL)
		return alone;
	return fmin(alone, student_p(difference / sqrt(variance * scale), freedom));
}

/* Student's test. */
static void test_spread(struct change *change, const struct design *design, struct sides sides)
{
	struct spread spread = spread_of(sides.before, sides.after);
	double scale = 1 / sides.before.runs + 1 / sides.after.runs;
	double error = sqrt(spread.seen * scale);
	double difference = fabs(change->after - change->before);
	double rounding = 1e-12 * fabs(change->before);

	change->p = difference <= DULL_Z * error + rounding
			    ? 1
			    : spread_p(design, spread, difference, scale);
	if (change->before != 0) {
		/* Spread grows with size, so the ratio of a rise is less sure than its difference.
		 */
		double growth =
			fabs(change->after) * sqrt(2) / hypot(change->before, change->after);
		double margin = 100 * student_bound(spread.freedom) * error * fmax(1, growth) /
				fabs(change->before);

		change->low_pct = change_pct(change) - margin;
		change->high_pct = change_pct(change) + margin;
	}
}

/*
 * However skewed the noise is, all the runs of one side exceed all those of the other in only two
 * of the ways to share them out. From five runs a side that is rare enough to bound the change.
 */
static void test_order(struct change *change, struct side before, struct side after)
{
	double p = 2;

	for (int i = 1; i <= (int)before.runs; i++)
		p *= i / (after.runs + i);
	if (p > LONE_LEVEL / 2 || before.least <= 0 || after.least < 0)
		return;
	if (after.least > before.most || after.most < before.least)
		change->p = fmin(change->p, p);
	change->low_pct = fmax(change->low_pct, 100 * (after.least - before.most) / before.most);
	change->high_pct = fmin(change->high_pct, 100 * (after.most - before.least) / before.least);
}

static struct run_sum mean_of(const struct run_sum *sums, size_t count)
{
	struct run_sum mean = sums[0];

	for (size_t i = 1; i < count; i++)
		run_sum_add(&mean, sums[i]);
	mean.sum /= (double)count;
	if (count > 1 && mean.exact != AMOUNT_NONE)
		mean.exact /= count;
	return mean;
}

struct change change_plain(const struct design *design, const struct run_sum *sums)
{
	struct run_sum before = mean_of(sums, design->before);
	struct run_sum after = mean_of(sums + design->before, design->count - design->before);
	bool is_exact = before.exact != AMOUNT_NONE && after.exact != AMOUNT_NONE;

	return (struct change){
		before.sum, after.sum,	  NAN,	    NAN,
		NAN,	    VERDICT_NONE, is_exact, .exact = {before.exact, after.exact}};
}

struct change change_measure(const struct design *design, const struct run_sum *sums)
{
	struct sides all;
	struct sides kept = sides_of(design, sums, &all);
	struct side before = kept.before;
	struct side after = kept.after;
	struct change change = change_plain(design, sums);

	change.before = before.mean;
	change.after = after.mean;
	change.left_out = (uint16_t)((double)design->count - before.runs - after.runs);
	change.slow_excess = (float)(all.after.mean - after.mean);
	change.is_exact &= !change.left_out;
	for (size_t i = 0; i < design->count; i++)
		change.is_exact &= design->runs[i].divisor == 1;
	if (isnan(before.mean) || isnan(after.mean))
		return change;
	if (design->count > 2) {
		test_spread(&change, design, kept);
		test_order(&change, all.before, all.after);
	}
	if (before.worth > 0 && after.worth > 0)
		test_sampling(&change, before, after);
	if (change.low_pct < -100 && before.mean > 0 && after.mean >= 0)
		change.low_pct = -100;
	if (!isnan(change.p))
		change.verdict = VERDICT_SAME;
	return change;
}

double change_pct(const struct change *change)
{
	if (change->before == 0)
		return change->after == 0 ? 0 : NAN;
	return 100 * (change->after - change->before) / fabs(change->before);
}

static void declare_real(struct change *change)
{
	if (change->after > change->before)
		change->verdict = change->before == 0 ? VERDICT_NEW : VERDICT_SLOWER;
	else
		change->verdict = change->after == 0 ? VERDICT_GONE : VERDICT_FASTER;
}

void change_judge(struct change *change)
{
	if (change->p <= LONE_LEVEL)
		declare_real(change);
}

struct candidate {
	struct change *change;
	double p; /* divided by its part of the allowance */
};

static int compare_candidates(const void *a, const void *b)
{
	return COMPARE(((const struct candidate *)a)->p, ((const struct candidate *)b)->p);
}

/* Both sides count alike, so that the weight does not depend on whether they differ. */
static double size_of(const struct change *change)
{
	return isnan(change->p) ? 0 : fabs(change->before) + fabs(change->after);
}

/* Benjamini and Hochberg's procedure, with the weights of Genovese, Roeder and Wasserman. */
void changes_judge(struct change *const *changes, size_t count, bool parts)
{
	LIST(struct candidate) candidates = {0};
	double tested = 0;
	double whole = 0;

	for (size_t i = 0; i < count; i++) {
		tested += size_of(changes[i]) > 0;
		whole += size_of(changes[i]);
	}
	for (size_t i = 0; i < count; i++)
		if (changes[i]->p <= FALSE_DISCOVERIES) {
			double part =
				parts ? (1 / tested + size_of(changes[i]) / whole) / 2 : 1 / tested;

			LIST_PUSH(candidates, (struct candidate){changes[i], changes[i]->p / part});
		}
	sort_array(candidates.items, candidates.count, sizeof(struct candidate),
		   compare_candidates);

	size_t found = candidates.count;

	while (found && candidates.items[found - 1].p > FALSE_DISCOVERIES * (double)found)
		found--;
	for (size_t i = 0; i < found; i++)
		declare_real(candidates.items[i].change);
	free(candidates.items);
}
