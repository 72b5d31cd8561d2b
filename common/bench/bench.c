#include "bench/bench.h"

#include <math.h>
#include <unistd.h>

#include "base/child.h"
#include "base/date.h"
#include "base/hash.h"
#include "base/program.h"
#include "base/said.h"
#include "base/secrets.h"
#include "record/echoes.h"
#include "record/supervise.h"

const char *const side_names[SIDES] = {"before", "after"};

/* A quick answer is worth a few more runs, which narrow the interval that people will read. */
#define LEAST_TIMING (2 * NS_PER_SECOND)
enum { AMPLE_PAIRS = 30 };

/* Without a gate, a change this small is of no interest. It grows as the user waits. */
#define NEGLIGIBLE_PCT 2.0
#define NEGLIGIBLE_PCT_PER_SECOND 0.4

/* The most that is kept back from the time limit for recording. */
#define RECORDING_SHARE 0.2

/* A run that takes this many times as long as any before it is taken to hang. */
#define HANG_FACTOR 5.0

enum bench_side bench_draw(struct bench *bench)
{
	bench->random = hash_mix(bench->random, bench->turns);
	bench->first = bench->turns++ % 2 ? !bench->first : bench->random >> 63;
	return bench->first;
}

void bench_add_said(struct buf *to, const struct bench *bench)
{
	const struct bench_plan *plan = bench->plan;
	struct echoes echoes = {0};
	struct buf said = {0};
	struct buf masked = {0};

	for (size_t side = 0; side < SIDES; side++) {
		echoes_find(&echoes, plan->commands[side].words, plan->commands[side].settings);
		echoes_find(&echoes, plan->prepare[side].words, plan->prepare[side].settings);
	}
	said_add_tail(&said, bench->watch.log);
	echoes_add(&echoes, &masked, buf_str(&said), ECHO_IN_MESSAGES);
	secrets_mask_text(to, str_trim(buf_str(&masked)));
	echoes_free(&echoes);
	buf_free(&said);
	buf_free(&masked);
}

static void keep_last_words(struct bench *bench)
{
	struct buf said = {0};

	bench_add_said(&said, bench);
	said_add_last_lines(&bench->failure_said, "it", buf_str(&said));
	buf_free(&said);
}

bool bench_command_failed(struct bench *bench, enum bench_side side, const char *ending)
{
	if (bench->plan->ignores_failure) {
		bench->failures[side]++;
		return true;
	}
	buf_printf(&bench->failure, "the %s command %s", side_names[side], ending);
	buf_add(&bench->failure_detail,
		STR("The time of a failed run says nothing about speed. If the failure is "
		    "expected, give --ignore-failure."));
	return false;
}

static bool seems_to_hang(const struct bench *bench, enum bench_side side, const struct lap *lap)
{
	for (size_t i = 0; i < bench->pairs.count; i++)
		if (lap->costs[COST_WALL] <
		    HANG_FACTOR * bench->pairs.items[i].laps[side].costs[COST_WALL])
			return false;
	return !bench->pairs.count || lap->costs[COST_WALL] > NS_PER_SECOND;
}

/* Runs a command to its end. False if the work must stop. */
static bool run_to_end(struct bench *bench, enum bench_side side, bool prepares, struct lap *lap)
{
	const struct bench_plan *plan = bench->plan;
	const char *name = prepares ? "--prepare" : side_names[side];
	struct error error = {0};

	if (!stopwatch_run(&bench->watch, prepares ? &plan->prepare[side] : &plan->commands[side],
			   lap, &error)) {
		buf_printf(&bench->failure, "the %s command could not be started", name);
		buf_printf(&bench->failure_detail, "%s", error.message);
		error_clear(&error);
		return false;
	}
	if (lap->cut && (prepares ? !bench->pairs.count : seems_to_hang(bench, side, lap))) {
		buf_printf(&bench->failure, "the %s command was still running when time ran out",
			   name);
		buf_printf(
			&bench->failure_detail,
			"It was stopped after %.3g s. If it does end by itself, raise --max-time.",
			lap->costs[COST_WALL] / NS_PER_SECOND);
		keep_last_words(bench);
	}
	return !lap->cut && !interruptions();
}

bool bench_prepare(struct bench *bench, enum bench_side side)
{
	struct lap lap = {0};

	if (bench->plan->prepare[side].words.count && !run_to_end(bench, side, true, &lap))
		return false;
	if (lap.status) {
		buf_add(&bench->failure, STR("the --prepare command "));
		child_add_ending(&bench->failure, lap.status);
		keep_last_words(bench);
	}
	return !lap.status;
}

static bool run_side(struct bench *bench, enum bench_side side, struct lap *lap)
{
	struct buf ending = {0};
	bool goes_on = bench_prepare(bench, side) && run_to_end(bench, side, false, lap);

	if (goes_on && lap->status) {
		child_add_ending(&ending, lap->status);
		goes_on = bench_command_failed(bench, side, buf_cstr(&ending));
		if (!goes_on)
			keep_last_words(bench);
	}
	buf_free(&ending);
	return goes_on;
}

static bool run_pair(struct bench *bench, struct timed_pair *pair)
{
	pair->first = bench_draw(bench);
	return run_side(bench, pair->first, &pair->laps[pair->first]) &&
	       run_side(bench, !pair->first, &pair->laps[!pair->first]);
}

static void judge(struct bench *bench)
{
	size_t count = bench->pairs.count;
	double *values = xcalloc(SIDES * count + 1, sizeof(*values));

	for (size_t cost = 0; cost < COSTS; cost++) {
		double sums[SIDES] = {0};

		for (size_t i = 0; i < SIDES * count; i++) {
			values[i] = bench->pairs.items[i % count].laps[i / count].costs[cost];
			sums[i / count] += values[i];
		}
		bench->changes[cost] =
			change_of_pairs(values, values + count, count, count != bench->plan->runs);
		bench->mean_pcts[cost] = 100 * (sums[SIDE_AFTER] / sums[SIDE_BEFORE] - 1);
	}
	free(values);
}

/* A program that is very slow now and then has a good typical run, so a pass needs the mean too. */
static struct condition_of_gate condition_on(const struct bench *bench, enum cost cost,
					     bool is_gain, double pct)
{
	enum standing standing =
		(is_gain ? change_gains : change_within)(&bench->changes[cost], pct);
	bool only_mean_fails =
		standing == STANDING_HOLDS && bench->mean_pcts[cost] > (is_gain ? -pct : pct);

	return (struct condition_of_gate){
		cost, is_gain, pct, only_mean_fails ? STANDING_OPEN : standing, only_mean_fails};
}

size_t bench_conditions(const struct bench *bench, struct condition_of_gate *conditions)
{
	double most = bench->plan->fail_above;
	double least = bench->plan->require_gain;
	size_t count = 0;

	for (enum cost cost = COST_WALL; cost <= COST_CPU && most >= 0; cost++)
		conditions[count++] = condition_on(bench, cost, false, most);
	if (least >= 0)
		conditions[count++] = condition_on(bench, COST_WALL, true, least);
	return count;
}

enum standing bench_standing(const struct bench *bench)
{
	struct condition_of_gate conditions[MOST_CONDITIONS];
	enum standing all = STANDING_HOLDS;

	for (size_t i = bench_conditions(bench, conditions); i-- && all != STANDING_BROKEN;)
		if (conditions[i].standing != STANDING_HOLDS)
			all = conditions[i].standing;
	return all;
}

int bench_status(const struct bench *bench)
{
	static const int statuses[] = {[STANDING_OPEN] = STATUS_ERROR,
				       [STANDING_HOLDS] = STATUS_OK,
				       [STANDING_BROKEN] = STATUS_GATE_FAILED};

	return bench->failure.size ? STATUS_ERROR : statuses[bench_standing(bench)];
}

static bool is_clear(const struct change *change, double negligible)
{
	if (verdict_is_change(change->verdict))
		return change->high_pct - change->low_pct <=
		       fmax(fabs(change_pct(change)), 2 * negligible);
	return change->low_pct >= -negligible && change->high_pct <= negligible;
}

static bool has_answer(const struct bench *bench)
{
	const struct change *wall = &bench->changes[COST_WALL];
	const struct change *cpu = &bench->changes[COST_CPU];
	double negligible =
		NEGLIGIBLE_PCT + NEGLIGIBLE_PCT_PER_SECOND * (double)bench->timing_ns / 1e9;

	if (bench->timing_ns < LEAST_TIMING && bench->pairs.count < AMPLE_PAIRS)
		return false;
	if (bench_has_gate(bench))
		return bench_standing(bench) != STANDING_OPEN;
	/* The little CPU time of a program that mostly waits is not worth waiting for. */
	return is_clear(wall, negligible) &&
	       (is_clear(cpu, negligible) || cpu->after < wall->after / 10);
}

/* An open gate may use all the time, unless there is a change for recordings to explain. */
static bool has_time_for_pair(const struct bench *bench)
{
	const struct bench_plan *plan = bench->plan;
	size_t count = bench->pairs.count;
	bool spares =
		plan->records && !plan->runs && count >= PAIRS_LEAST &&
		(!bench_has_gate(bench) || verdict_is_change(bench->changes[COST_CPU].verdict));
	double needed = (double)bench->timing_ns / (double)(count ? count : 1) +
			(spares ? RECORDING_SHARE * (double)plan->max_ns : 0);

	return (double)(bench->watch.deadline - steady_now()) > needed || !count;
}

/* A --prepare may be what builds the program. */
static bool find_programs(struct bench *bench)
{
	struct error error = {0};
	struct lap lap;

	for (enum bench_side side = 0; side < SIDES; side++)
		if (!bench->plan->prepare[side].words.count &&
		    !command_line_find(&bench->plan->commands[side], &error)) {
			error_clear(&error);
			return run_to_end(bench, side, false, &lap);
		}
	return true;
}

static bool warm_up(struct bench *bench)
{
	struct stopwatch *watch = &bench->watch;
	struct timed_pair pair;

	buf_add(&watch->doing, STR("warming up"));
	for (watch->total = bench->plan->warmup; watch->done < watch->total; watch->done++)
		if (!run_pair(bench, &pair))
			return false;
	bench->turns = 0;
	return true;
}

static void describe_progress(struct bench *bench)
{
	const struct change *wall = &bench->changes[COST_WALL];
	struct stopwatch *watch = &bench->watch;

	watch->doing.size = 0;
	buf_printf(&watch->doing, "timing run %zu of each", bench->pairs.count + 1);
	if (bench->pairs.count >= PAIRS_LEAST && !bench->plan->runs)
		buf_printf(&watch->doing, ", wall time %+.1f%% to %+.1f%% so far", wall->low_pct,
			   wall->high_pct);
	watch->done = bench->pairs.count;
	watch->total = bench->plan->runs;
}

/* Said early, so that the user need not wait for the time to run out. */
static void warn_of_pace(const struct bench *bench)
{
	int64_t fitting = 1 + (bench->watch.deadline - steady_now()) / (bench->timing_ns + 1);

	if (fitting < PAIRS_LEAST && !bench->plan->runs)
		note("at this pace --max-time allows %d run%s of each, and a verdict needs %d or "
		     "more",
		     (int)fitting, plural((uint64_t)fitting), PAIRS_LEAST);
}

static void time_pairs(struct bench *bench)
{
	uint64_t runs = bench->plan->runs;
	int64_t start = steady_now();
	size_t next_look = PAIRS_LEAST;
	struct timed_pair pair;

	while ((!runs || bench->pairs.count < runs) && has_time_for_pair(bench)) {
		describe_progress(bench);
		if (!run_pair(bench, &pair))
			return;
		LIST_PUSH(bench->pairs, pair);
		bench->timing_ns = steady_now() - start;
		if (bench->pairs.count == 1)
			warn_of_pace(bench);
		if (runs || bench->pairs.count < next_look)
			continue;
		/* A look takes longer as pairs add up. An even count keeps the order balanced. */
		next_look += 2 * (1 + next_look / 40);
		judge(bench);
		if (has_answer(bench))
			return;
	}
}

void bench_time(struct bench *bench)
{
	bench->random = hash_mix((uint64_t)date_now(), (uint64_t)getpid());
	if (find_programs(bench) && warm_up(bench))
		time_pairs(bench);
	judge(bench);
}

void bench_free(struct bench *bench)
{
	stopwatch_free(&bench->watch);
	free(bench->pairs.items);
	free(bench->functions.items);
	buf_free(&bench->failure);
	buf_free(&bench->failure_detail);
	buf_free(&bench->failure_said);
	buf_free(&bench->functions_note);
}
