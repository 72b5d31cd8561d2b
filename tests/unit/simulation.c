/* Seeded trials of repeats and of pairs on noisy machines, held to the rates in xt-statistics(7).
 */
#include <stdio.h>

#include "base/mem.h"
#include "judge/pairs.h"
#include "noise.h"

enum { MOST_REPEATS = 10, REPEAT_TRIALS = 4000, MOST_PAIRS = 60, PAIR_TRIALS = 400, LIMIT = 5 };

/* Each noise is a fraction of the time of a run. */
struct machine {
	const char *name;
	double even;	 /* the deviation of noise in both directions */
	double skewed;	 /* the mean of an exponential delay */
	double drift;	 /* the deviation of a step in its speed, which lasts */
	double outliers; /* the chance that a run takes 2 to 10 times as long */
	double spells;	 /* the chance that a spell of other work begins or ends */
	double tick;	 /* of its clock */
	int pairs;	 /* in which half of the trials of an unchanged program must be decided */
};

static const struct machine machines[] = {
	{"quiet", 0.02, .pairs = 9},
	{"noisy", 0.05, .pairs = 28},
	{"skewed", 0.01, 0.05, .pairs = 22},
	{"drifting", 0.02, .drift = 0.02, .pairs = 12},
	{"outliers", 0.02, .outliers = 0.05, .pairs = 14},
	{"busy", 0.02, 0.02, 0.005, 0.02, 0.05, .pairs = 22},
	{"coarse clock", 0.02, .tick = 0.04, .pairs = 12},
};

struct state {
	double drift;
	bool is_busy;
};

static double time_run(const struct machine *machine, struct state *state, double pct)
{
	double time = (1 + pct / 100) * exp(machine->even * normal());

	state->drift += machine->drift * normal();
	state->is_busy ^= uniform() < machine->spells;
	time *= exp(state->drift) * (1 - machine->skewed * log(uniform()));
	if (state->is_busy)
		time *= 1.2 - 0.1 * log(uniform());
	if (uniform() < machine->outliers)
		time *= 2 + 8 * uniform();
	return machine->tick > 0 ? floor(time / machine->tick + uniform()) : time;
}

static void time_pair(const struct machine *machine, struct state *state, double pct,
		      double *before, double *after)
{
	bool after_is_first = draw_below(2);

	if (after_is_first)
		*after = time_run(machine, state, pct);
	*before = time_run(machine, state, 0);
	if (!after_is_first)
		*after = time_run(machine, state, pct);
}

static bool covers(const struct change *change, double pct)
{
	return change->low_pct <= pct + 1e-3 && pct - 1e-3 <= change->high_pct;
}

/* Percentages of the trials. */
struct rates {
	double slower;
	double faster;
	double missed; /* the interval did not hold the truth */
	double holds;
	double broken;
	int pairs; /* the median */
};

static void tally(struct rates *rates, const struct change *change, double pct, int trials)
{
	double one = 100.0 / trials;

	CHECK(covers(change, change_pct(change)));
	rates->slower += one * (change->verdict == VERDICT_SLOWER);
	rates->faster += one * (change->verdict == VERDICT_FASTER);
	rates->missed += one * !covers(change, pct);
	rates->holds += one * (change_within(change, LIMIT) == STANDING_HOLDS);
	rates->broken += one * (change_within(change, LIMIT) == STANDING_BROKEN);
}

/* `grain` is the weight of a sample, or 0 for figures that are not counts. */
static struct change of_repeats(const double *values, size_t each, double grain)
{
	struct exposure runs[2 * MOST_REPEATS];
	struct run_sum sums[2 * MOST_REPEATS];

	for (size_t i = 0; i < 2 * each; i++) {
		runs[i] = (struct exposure){1, grain};
		sums[i] = (struct run_sum){values[i], values[i] * grain, (amount)values[i]};
	}

	struct change change = change_measure(&(struct design){runs, each, 2 * each}, sums);

	change_judge(&change);
	return change;
}

/* The run at `slow`, if that is not -1, takes ten times as long. */
static struct rates try_repeats(const struct machine *machine, size_t each, double pct, int slow)
{
	struct rates rates = {0};

	for (int trial = 0; trial < REPEAT_TRIALS; trial++) {
		struct state state = {0};
		double values[2 * MOST_REPEATS];

		for (size_t i = 0; i < each; i++)
			time_pair(machine, &state, pct, &values[i], &values[each + i]);
		if (slow >= 0)
			values[slow] *= 10;

		struct change change = of_repeats(values, each, 0);

		tally(&rates, &change, pct, REPEAT_TRIALS);
	}
	return rates;
}

static void test_repeats(const struct machine *machine)
{
	static const size_t counts[] = {3, 5, MOST_REPEATS};

	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		struct rates same = try_repeats(machine, counts[i], 0, -1);
		struct rates slower = try_repeats(machine, counts[i], 30, -1);

		printf("%s, %zu repeats: unchanged is slower %.1f%%, faster %.1f%%; +30%% is found "
		       "%.1f%%; intervals miss %.1f%% and %.1f%%\n",
		       machine->name, counts[i], same.slower, same.faster, slower.slower,
		       same.missed, slower.missed);
		CHECK(same.slower < 2 && same.faster < 2 && same.missed < 7 && slower.missed < 7);
		CHECK(counts[i] < 5 || slower.slower > (machine->spells > 0 ? 65 : 90));
	}
}

static void test_one_slow_repeat(void)
{
	for (int slow = 0; slow <= 5; slow += 5) {
		struct rates same = try_repeats(&machines[0], 5, 0, slow);
		struct rates slower = try_repeats(&machines[0], 5, 15, slow);

		printf("a slow repeat %s: unchanged is slower %.1f%%; +15%% is found %.1f%%\n",
		       slow ? "after" : "before", same.slower, slower.slower);
		CHECK(same.slower < 2 && same.faster < 2 && same.missed < 7);
		CHECK(slower.slower > 99 && slower.missed < 7);
	}
}

static void test_which_repeats_are_left_out(void)
{
	struct change change =
		of_repeats((double[]){500, 510, 490, 520, 480, 1000, 990, 3500, 1020, 990}, 5, 1);

	CHECK(change.left_out == 1 && !change.is_exact && change.after == 1000);
	CHECK(change.verdict == VERDICT_SLOWER && change.low_pct > 80 && change.high_pct < 120);

	/* Two in five are part of the result, and the order of the runs still shows the change. */
	change = of_repeats((double[]){100, 101, 99, 102, 98, 204, 210, 3000, 220, 3100}, 5, 0);
	CHECK(!change.left_out && change.is_exact);
	CHECK(change.verdict == VERDICT_SLOWER && change.low_pct == 100);

	/* One of two, one that sampling explains, one that is close, and one beside nothing. */
	CHECK(!of_repeats((double[]){100, 100, 100, 900}, 2, 0).left_out);
	CHECK(!of_repeats((double[]){4, 4, 4, 4, 4, 12}, 3, 1).left_out);
	CHECK(!of_repeats((double[]){100, 100, 100, 100, 100, 108}, 3, 0).left_out);
	CHECK(!of_repeats((double[]){0, 0, 0, 0, 0, 50}, 3, 0).left_out);
	CHECK(of_repeats((double[]){100, 900, 100, 100, 100, 700}, 3, 0).left_out == 2);
}

typedef bool stopping_rule(const struct change *change, double pct);

static bool gate_is_decided(const struct change *change, double pct)
{
	(void)pct;
	return change_within(change, LIMIT) != STANDING_OPEN;
}

/* The worst that a caller can do: stop as soon as the interval is wrong. */
static bool interval_misses(const struct change *change, double pct)
{
	return !covers(change, pct);
}

static bool is_called_changed(const struct change *change, double pct)
{
	(void)pct;
	return verdict_is_change(change->verdict);
}

/* With no rule there is one look, after all the pairs. */
static struct rates try_pairs(const struct machine *machine, double pct, size_t most,
			      stopping_rule *stops, int trials)
{
	uint64_t *used = xcalloc((size_t)trials, sizeof(*used));
	struct rates rates = {0};

	for (int trial = 0; trial < trials; trial++) {
		double before[MOST_PAIRS];
		double after[MOST_PAIRS];
		struct state state = {0};
		struct change change;
		size_t count = stops ? PAIRS_LEAST : most;

		for (size_t i = 0; i < most; i++)
			time_pair(machine, &state, pct, &before[i], &after[i]);
		for (;; count++) {
			change = change_of_pairs(before, after, count, stops != NULL);
			if (count == most || stops(&change, pct))
				break;
		}
		used[trial] = count;
		tally(&rates, &change, pct, trials);
	}
	sort_numbers(used, (size_t)trials);
	rates.pairs = (int)used[trials / 2];
	free(used);
	return rates;
}

static void test_open_ended_gate(const struct machine *machine)
{
	struct rates same = try_pairs(machine, 0, MOST_PAIRS, gate_is_decided, PAIR_TRIALS);
	struct rates slower = try_pairs(machine, 15, MOST_PAIRS, gate_is_decided, PAIR_TRIALS);

	printf("%s, open-ended: unchanged holds %.1f%% in %d pairs, breaks %.1f%%; +15%% breaks "
	       "%.1f%% in %d pairs, holds %.1f%%\n",
	       machine->name, same.holds, same.pairs, same.broken, slower.broken, slower.pairs,
	       slower.holds);
	CHECK(same.broken < 0.5 && same.holds > 75 && same.pairs <= machine->pairs);
	CHECK(slower.holds < 0.5 && slower.broken > 90 && slower.pairs <= 16);
}

static void test_worst_stopping(const struct machine *machine)
{
	struct rates edge = try_pairs(machine, LIMIT, MOST_PAIRS / 2, interval_misses, PAIR_TRIALS);
	struct rates same = try_pairs(machine, 0, MOST_PAIRS / 2, is_called_changed, PAIR_TRIALS);

	printf("%s, worst stopping: intervals miss %.1f%%; at the limit holds %.1f%%, breaks "
	       "%.1f%%; unchanged is slower %.1f%%, faster %.1f%%\n",
	       machine->name, edge.missed, edge.holds, edge.broken, same.slower, same.faster);
	CHECK(same.slower + same.faster <= 2);
	/* Ticks round the ratio of a pair, so it is not even around a change of part of a tick. */
	CHECK(machine->tick > 0 || (edge.missed <= 5 && edge.holds <= 2.5 && edge.broken <= 2.5));
}

static void test_fixed_pairs(const struct machine *machine)
{
	for (size_t count = PAIRS_LEAST; count <= 32; count *= 2) {
		struct rates same = try_pairs(machine, 0, count, NULL, REPEAT_TRIALS / 2);
		struct rates slower = try_pairs(machine, 15, count, NULL, PAIR_TRIALS);

		printf("%s, %zu pairs: unchanged is slower %.1f%%, faster %.1f%%, holds %.1f%%; "
		       "intervals miss %.1f%%; +15%% breaks %.1f%%\n",
		       machine->name, count, same.slower, same.faster, same.holds, same.missed,
		       slower.broken);
		CHECK(same.slower + same.faster < 2.5 && same.missed < 6 && same.broken < 0.5);
		CHECK(count < 32 || slower.broken > 90);
	}
}

static struct change of_constants(double first, double second, size_t count, bool open_ended)
{
	double *values = xcalloc(2 * count + 1, sizeof(*values));

	for (size_t i = 0; i < 2 * count; i++)
		values[i] = i < count ? first : second;

	struct change change = change_of_pairs(values, values + count, count, open_ended);

	free(values);
	return change;
}

static void test_ties_and_zeros(size_t count, bool open_ended)
{
	struct change change = of_constants(7, 7, count, open_ended);

	CHECK(change.verdict == VERDICT_SAME && change_within(&change, 0) == STANDING_HOLDS);
	CHECK(change_gains(&change, 1) == STANDING_BROKEN);
	CHECK(change_gains(&change, 0) != STANDING_HOLDS);
	change = of_constants(0, 0, count, open_ended);
	CHECK(change.verdict == VERDICT_SAME && change_within(&change, 0) == STANDING_HOLDS);
	change = of_constants(7, 14, count, open_ended);
	CHECK(change.verdict == VERDICT_SLOWER && change.low_pct > 99.9 && change.high_pct < 100.1);
	change = of_constants(10, 8, count, open_ended);
	CHECK(change.verdict == VERDICT_FASTER && change_gains(&change, 19) == STANDING_HOLDS);
	CHECK(change_gains(&change, 21) == STANDING_BROKEN);
	change = of_constants(0, 3, count, open_ended);
	CHECK(change.verdict == VERDICT_NEW && change_within(&change, LIMIT) == STANDING_BROKEN);
	change = of_constants(3, 0, count, open_ended);
	CHECK(change.verdict == VERDICT_GONE && covers(&change, -100));
}

static void test_too_few_pairs(void)
{
	for (size_t count = 0; count < PAIRS_LEAST; count++) {
		struct change change = of_constants(1, 2, count, count % 2);

		CHECK(change.verdict == VERDICT_SAME && isnan(change.low_pct) &&
		      isnan(change.high_pct));
		CHECK(!count || fabs(change_pct(&change) - 100) < 1e-9);
		CHECK(change_within(&change, LIMIT) == STANDING_OPEN);
		CHECK(change_gains(&change, LIMIT) == STANDING_OPEN);
	}
}

int main(void)
{
	program_init("simulation");
	test_which_repeats_are_left_out();
	test_one_slow_repeat();
	test_too_few_pairs();
	for (int open_ended = 0; open_ended < 2; open_ended++) {
		test_ties_and_zeros(PAIRS_LEAST, open_ended);
		test_ties_and_zeros(5000, open_ended);
	}
	for (size_t i = 0; i < COUNT_OF(machines); i++) {
		test_repeats(&machines[i]);
		test_open_ended_gate(&machines[i]);
		test_worst_stopping(&machines[i]);
		test_fixed_pairs(&machines[i]);
	}
	return 0;
}
