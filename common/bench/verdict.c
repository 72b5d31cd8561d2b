#include "bench/verdict.h"

#include <inttypes.h>
#include <math.h>

#include "base/program.h"
#include "table/escape.h"

/* Peak memory differs a little between any two builds. */
#define NOTABLE_MEMORY_PCT 10
#define NOTABLE_MEMORY_BYTES 1e6
/* Of the wall time. */
#define NOTABLE_SHARE 0.02

const char *cost_name(enum cost cost)
{
	static const char *const names[] = {"wall time", "CPU time", "peak memory"};

	return names[cost];
}

static void add_size(struct buf *to, double pct)
{
	buf_printf(to, fabs(pct) < 9.95 ? "%.1f%%" : "%.0f%%", fabs(pct));
}

/* Such as "15% slower" or "2.0 times the peak memory". */
static void add_change(struct buf *to, const struct bench *bench, enum cost cost)
{
	const struct change *change = &bench->changes[cost];
	double pct = change_pct(change);

	if (isnan(pct)) {
		buf_printf(to, "more %s", cost_name(cost));
	} else if (pct >= 90 && cost == COST_WALL) {
		buf_printf(to, "%.1f times as slow", change->after / change->before);
	} else if (pct >= 90) {
		buf_printf(to, "%.1f times the %s", change->after / change->before,
			   cost_name(cost));
	} else if (cost == COST_WALL) {
		add_size(to, pct);
		buf_add(to, pct > 0 ? STR(" slower") : STR(" faster"));
	} else {
		add_size(to, pct);
		buf_printf(to, " %s %s", pct > 0 ? "more" : "less", cost_name(cost));
	}
}

static double difference(const struct change *change)
{
	return verdict_is_change(change->verdict) ? change->after - change->before : 0;
}

static void add_time(struct buf *to, const struct bench *bench)
{
	const struct change *wall = &bench->changes[COST_WALL];

	if (bench->pairs.count < PAIRS_LEAST) {
		buf_add(to, STR("too few runs to tell"));
	} else if (verdict_is_change(wall->verdict)) {
		add_change(to, bench, COST_WALL);
	} else if (fabs(difference(&bench->changes[COST_CPU])) > NOTABLE_SHARE * wall->before) {
		add_change(to, bench, COST_CPU);
	} else {
		buf_printf(to, "no clear change in time (%+.1f%% to %+.1f%%)", wall->low_pct,
			   wall->high_pct);
	}
}

/* The first condition that stands as the whole gate does. */
static struct condition_of_gate deciding(const struct bench *bench)
{
	struct condition_of_gate conditions[MOST_CONDITIONS] = {0};
	size_t count = bench_conditions(bench, conditions);
	size_t at = 0;

	while (at + 1 < count && conditions[at].standing != bench_standing(bench))
		at++;
	return conditions[at];
}

static void add_gate(struct buf *to, const struct bench *bench)
{
	const struct bench_plan *plan = bench->plan;
	struct condition_of_gate condition = deciding(bench);
	const struct change *change = &bench->changes[condition.cost];

	if (condition.standing == STANDING_HOLDS) {
		buf_add(to, STR("Passed: "));
		add_time(to, bench);
		if (plan->require_gain >= 0)
			buf_printf(to, ", which meets the required gain of %g%%",
				   plan->require_gain);
		else
			buf_printf(to, ", within the limit of +%g%%", plan->fail_above);
	} else if (condition.standing == STANDING_BROKEN && condition.is_gain) {
		buf_add(to, STR("Failed: "));
		add_time(to, bench);
		buf_printf(to, ", where a gain of %g%% is required", condition.pct);
	} else if (condition.standing == STANDING_BROKEN) {
		buf_add(to, STR("Failed: "));
		add_change(to, bench, condition.cost);
		buf_printf(to, ", over the limit of +%g%%", condition.pct);
	} else if (bench->pairs.count < PAIRS_LEAST) {
		buf_add(to, STR("Undecided: too few runs to tell"));
	} else {
		if (condition.only_mean_fails)
			buf_printf(to, "Undecided: the mean %s changed by %+.1f%%, and ",
				   cost_name(condition.cost), bench->mean_pcts[condition.cost]);
		else
			buf_printf(to, "Undecided: %s changed by %+.1f%% to %+.1f%%, and ",
				   cost_name(condition.cost), change->low_pct, change->high_pct);
		buf_printf(to,
			   condition.is_gain ? "a gain of %g%% is required" : "the limit is +%g%%",
			   condition.pct);
	}
}

void bench_add_headline(struct buf *to, const struct bench *bench)
{
	const struct change *memory = &bench->changes[COST_MEMORY];
	size_t start = to->size;

	if (bench->failure.size) {
		buf_add(to, STR("No verdict: "));
		escape_add(to, buf_str(&bench->failure));
		return;
	}
	if (bench_has_gate(bench))
		add_gate(to, bench);
	else
		add_time(to, bench);
	if (is_letter(to->data[start]))
		to->data[start] &= ~0x20;
	if (fabs(difference(memory)) >=
	    fmax(NOTABLE_MEMORY_BYTES, memory->before * NOTABLE_MEMORY_PCT / 100)) {
		buf_add(to, STR("; "));
		add_change(to, bench, COST_MEMORY);
	}
}

static void add_allowance(struct buf *to, const struct bench *bench, double pairs)
{
	const struct bench_plan *plan = bench->plan;
	double seconds = (pairs + (double)plan->warmup) * (double)bench->timing_ns / 1e9 /
			 (double)bench->pairs.count;

	if (plan->runs && (plan->runs == bench->pairs.count || !plan->max_ns))
		buf_printf(to, "--runs %.0f", pairs);
	else if (seconds < 100)
		buf_printf(to, "--max-time %.0fs", ceil(seconds * 1.25));
	else
		buf_printf(to, "--max-time %.0fm", ceil(seconds * 1.25 / 60));
}

/* An interval narrows with the square root of the runs. */
static void add_remedy(struct buf *to, const struct bench *bench)
{
	enum { MOST_TIMES_LONGER = 30 };
	struct condition_of_gate condition = deciding(bench);
	const struct change *change = &bench->changes[condition.cost];
	double pct = change_pct(change);
	double limit = condition.is_gain ? -condition.pct : condition.pct;
	double reach = ((pct > limit ? change->low_pct : change->high_pct) - pct) / (limit - pct);
	double times = fmax(2, 1.5 * reach * reach);

	if (condition.only_mean_fails) {
		buf_add(to, STR("A typical run would pass, but some runs were much slower. If the "
				"machine and not the program caused that, "));
		add_allowance(to, bench, 3 * (double)bench->pairs.count);
		buf_add(to, STR(" may decide it.\n"));
		return;
	}
	if (!(times < (double)MOST_TIMES_LONGER)) {
		buf_printf(
			to,
			"The estimate, %+.1f%%, is too close to the limit for this much noise. A "
			"quieter machine or another limit would decide it.\n",
			pct);
		return;
	}
	buf_printf(to, "If the estimate of %+.1f%% is right, ", pct);
	add_allowance(to, bench, ceil(times * (double)bench->pairs.count));
	buf_add(to, STR(" should decide it. A quieter machine needs less.\n"));
}

static void remark_on_runs(struct buf *to, const struct bench *bench)
{
	size_t count = bench->pairs.count;

	if (count < bench->plan->runs)
		buf_printf(to, "--max-time allowed only %zu of the %" PRIu64 " runs.\n", count,
			   bench->plan->runs);
	if (count < PAIRS_LEAST) {
		buf_printf(to,
			   "An interval needs at least %d runs of each, and a verdict often more; "
			   "try ",
			   PAIRS_LEAST);
		add_allowance(to, bench, 2 * PAIRS_LEAST);
		buf_add(to, STR(".\n"));
	} else if (bench_standing(bench) == STANDING_OPEN) {
		add_remedy(to, bench);
	}
}

/*
 * Whether most of the change in wall time is not CPU time. On a crowded machine more CPU time
 * brings more waiting for a core, so equal percentages do not count.
 */
static bool is_mostly_waiting(const struct change *wall, const struct change *cpu)
{
	double change = difference(wall);
	double most_cpu_pct = change > 0 ? cpu->high_pct : cpu->low_pct;
	double most_cpu_share = cpu->before * most_cpu_pct / 100 / change;
	bool outgrows_cpu =
		change > 0 ? wall->low_pct > most_cpu_pct : wall->high_pct < most_cpu_pct;

	return fabs(change) >= NOTABLE_SHARE * wall->before &&
	       most_cpu_share < (outgrows_cpu ? 0.6 : 0.1);
}

static void remark_on_waiting(struct buf *to, const struct change *wall)
{
	buf_add(to, wall->after > wall->before
			    ? STR("Wall time rose far more than CPU time, so the program waits "
				  "more (for sleep, I/O or locks) or does less in parallel.\n")
			    : STR("Wall time fell far more than CPU time, so the program waits "
				  "less or does more in parallel.\n"));
}

void bench_add_remarks(struct buf *to, const struct bench *bench)
{
	if (bench->failure_detail.size) {
		escape_add(to, buf_str(&bench->failure_detail));
		buf_add_char(to, '\n');
	}
	if (bench->failure.size)
		return;
	for (size_t side = 0; side < SIDES; side++)
		if (bench->failures[side])
			buf_printf(to,
				   "The %s command failed %" PRIu64
				   " time%s, which --ignore-failure allows.\n",
				   side_names[side], bench->failures[side],
				   plural(bench->failures[side]));
	remark_on_runs(to, bench);

	bool waits = is_mostly_waiting(&bench->changes[COST_WALL], &bench->changes[COST_CPU]);

	if (waits)
		remark_on_waiting(to, &bench->changes[COST_WALL]);
	if (bench->functions_note.size)
		buf_printf(to, "Functions were not compared, because %.*s.\n",
			   STR_ARG(buf_str(&bench->functions_note)));
	else if (bench->recorded && !bench->functions.count && !waits)
		buf_add(to, verdict_is_change(bench->changes[COST_CPU].verdict)
				    ? STR("No single function stands out from the noise.\n")
				    : STR("No function changed by more than noise.\n"));
}
