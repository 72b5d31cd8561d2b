/* The statistics against known values, and seeded trials of whole comparisons and their gate. */
#include <math.h>
#include <stdio.h>

#include "check.h"
#include "judge/gate.h"
#include "noise.h"

enum { FUNCTIONS = 2000, TRIALS = 100, MOST_RUNS = 10, PLANTED = 7 };

static uint64_t poisson(double mean)
{
	uint64_t count = 0;

	if (mean > 200)
		return (uint64_t)llround(mean + sqrt(mean) * normal());
	for (double left = exp(mean) * uniform(); left > 1; count++)
		left *= uniform();
	return count;
}

static struct change of_counts(double before, double after)
{
	static const struct exposure runs[] = {{1, 1}, {1, 1}};

	return change_measure(&(struct design){runs, 1, 2},
			      (struct run_sum[]){{before, before}, {after, after}});
}

static bool near(double value, double expected, double tolerance)
{
	return fabs(value / expected - 1) < tolerance;
}

static void test_binomial(void)
{
	for (int count = 10; count <= 400; count += 13) {
		double term = ldexp(1, -count);
		double tail = 0;

		for (int few = 0; 2 * few < count; few++) {
			double p = of_counts(few, count - few).p;

			tail += term;
			term *= (double)(count - few) / (few + 1);
			CHECK(near(p, 2 * tail, 1e-8) || (p == 1 && tail > 0.05));
			CHECK(near(of_counts(count - few, few).p, p, 1e-8));
		}
	}
	CHECK(of_counts(0, 9).p == 1);
	/* The exact interval of 20 in 30 is 0.4719 to 0.8271. */
	CHECK(near(100 + of_counts(10, 20).low_pct, 100 * 0.4719 / 0.5281, 0.005));
	CHECK(near(100 + of_counts(10, 20).high_pct, 100 * 0.8271 / 0.1729, 0.005));
}

static void test_student(void)
{
	static const struct exposure runs[] = {{1}, {1}, {1}, {1}};
	struct change change = change_measure(&(struct design){runs, 2, 4},
					      (struct run_sum[]){{99}, {101}, {109}, {111}});

	/* With two degrees of freedom p is 1 - t / sqrt(2 + t^2), and the bound is 4.3027. */
	CHECK(near(change.p, 1 - sqrt(50.0 / 52), 1e-8));
	CHECK(near(change.high_pct, 10 + 4.3027 * sqrt(2) * 110 / sqrt(11050), 1e-4));
}

static void test_false_discovery_rate(void)
{
	/* The limits are 0.01, 0.02 and so on. The second passes because the third does. */
	static const double ps[] = {0.029, 0.9, 0.001, 0.045, 0.025};
	struct change changes[COUNT_OF(ps)];
	struct change *pointers[COUNT_OF(ps)];

	for (size_t i = 0; i < COUNT_OF(ps); i++) {
		changes[i] = (struct change){1, 2, .p = ps[i], .verdict = VERDICT_SAME};
		pointers[i] = &changes[i];
	}
	changes_judge(pointers, COUNT_OF(ps), false);
	for (size_t i = 0; i < COUNT_OF(ps); i++)
		CHECK(verdict_is_change(changes[i].verdict) == (ps[i] < 0.03));
}

struct scenario {
	const char *name;
	size_t runs;	 /* on each side */
	double slowdown; /* of the function that has 2,000 samples */
	double drift;	 /* the deviation of a factor that all functions of a run share */
	bool unequal;	 /* samples weigh from 1 to hundreds */
	double finer;	 /* the second side is sampled this much more often */
	size_t slow_run; /* counted from 1 over both sides; it takes four times as long */
};

static frame_id frames[FUNCTIONS];

static void add_row(struct compared_run *run, size_t function, uint64_t weight, uint64_t count)
{
	struct str fields[SAMPLE_COLUMNS] = {0};
	struct sample sample = {.columns = sample_columns(STR("")),
				.fields = fields,
				.weight = weight,
				.count = count,
				.has_count = true,
				.stack = {&frames[function], 1}};
	struct error error = {0};

	CHECK(totals_add(&run->totals, &sample) && ranking_add(run->ranking, &sample, &error));
}

static struct compared_run invent_run(const struct scenario *scenario, size_t number)
{
	bool after = number > scenario->runs;
	struct compared_run run = {"", ranking_new(&compare_by_function)};
	double drift = exp(scenario->drift * normal()) * (number == scenario->slow_run ? 4 : 1);
	double finer = after && scenario->finer > 0 ? scenario->finer : 1;

	/* Repeats have fewer functions, to keep the trials short. */
	for (size_t i = 0; i < FUNCTIONS / (scenario->runs > 1 ? 10 : 1); i++) {
		double mean = i == PLANTED ? 2000 * (1 + after * scenario->slowdown)
					   : (scenario->unequal ? 1000 : 5000) / (1.0 + (double)i);
		uint64_t count = poisson(mean * drift * finer);

		if (count && !scenario->unequal)
			add_row(&run, i, count * (uint64_t)(1e6 / finer), count);
		for (; count && scenario->unequal; count--)
			add_row(&run, i, 1 + (uint64_t)(-30 * log(uniform())), 1);
	}
	return run;
}

/* Whether the gate is right, and any slowdown is the largest real change and in its interval. */
static bool trial(const struct scenario *scenario, int *covered)
{
	static const struct gate gate = {5, -1, 1};
	struct compared_run runs[MOST_RUNS];
	struct error error = {0};
	struct buf reasons = {0};

	for (size_t i = 0; i < 2 * scenario->runs; i++)
		runs[i] = invent_run(scenario, i + 1);

	struct comparison *comparison = compare_runs(runs, scenario->runs, 2 * scenario->runs,
						     &compare_by_function, BASIS_DEFAULT, &error);

	CHECK(comparison);

	const struct change *planted =
		&comparison_find(comparison, frame_at(frames[PLANTED])->function)->self;
	bool slow = scenario->slowdown > 0;
	int status = gate_apply(&gate, comparison, &reasons);
	/* With so much drift the gate may be unable to decide, but it must raise no alarm. */
	int unchanged = scenario->slow_run > scenario->runs ? STATUS_ERROR : STATUS_OK;
	bool right = status == (slow ? STATUS_GATE_FAILED : unchanged) ||
		     (!slow && scenario->drift >= 0.1 && status == STATUS_ERROR);

	for (size_t i = 0; slow && i < comparison->rows.count; i++) {
		const struct change *other = &comparison->rows.items[i].self;

		right &= other == planted ? other->verdict == VERDICT_SLOWER
					  : !verdict_is_change(other->verdict) ||
						    fabs(other->after - other->before) <
							    planted->after - planted->before;
	}
	*covered += planted->low_pct <= 100 * scenario->slowdown &&
		    100 * scenario->slowdown <= planted->high_pct;
	comparison_free(comparison);
	buf_free(&reasons);
	for (size_t i = 0; i < 2 * scenario->runs; i++)
		ranking_free(runs[i].ranking);
	return right;
}

static void test_trials(void)
{
	static const struct scenario scenarios[] = {
		{"no change", 1},
		{"30% slower", 1, 0.3},
		{"no change, unequal weights", 1, .unequal = true},
		{"30% slower, unequal weights", 1, 0.3, .unequal = true},
		{"no change, sampled 4 times as often", 1, .finer = 4},
		{"drift of 10%, 3 runs a side", 3, .drift = 0.1},
		{"drift of 10%, 5 runs a side", 5, .drift = 0.1},
		{"drift of 10%, 2 runs a side", 2, .drift = 0.1},
		{"twice as slow, drift of 3%, 2 runs a side", 2, 1, 0.03},
		{"30% slower, drift of 3%, 5 runs a side", 5, 0.3, 0.03},
		{"no change, a slow run before", 5, 0, 0.02, .slow_run = 2},
		{"no change, a slow run after", 5, 0, 0.02, .slow_run = 7},
		{"30% slower, a slow run before", 5, 0.3, 0.02, .slow_run = 2},
		{"30% slower, a slow run after", 5, 0.3, 0.02, .slow_run = 7},
	};

	for (size_t i = 0; i < FUNCTIONS; i++) {
		char *name = format_new("f%zu", i);

		frames[i] = frame_keep(NULL, i, 0, (struct location){.function = str_of(name)});
		free(name);
	}
	for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
		/* Drift gives the most false alarms, so its rate is measured more closely. */
		int trials = scenarios[i].drift >= 0.1 ? 3 * TRIALS : TRIALS;
		int right = 0;
		int covered = 0;

		for (int j = 0; j < trials; j++)
			right += trial(&scenarios[i], &covered);
		printf("%s: %d right and %d in the interval, of %d\n", scenarios[i].name, right,
		       covered, trials);
		CHECK(100 * right >= 95 * trials && 100 * covered >= 88 * trials);
	}
}

int main(void)
{
	program_init("statistics");
	test_binomial();
	test_student();
	test_false_discovery_rate();
	test_trials();
	return 0;
}
