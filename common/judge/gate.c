#include "judge/gate.h"

#include <math.h>

#include "base/program.h"
#include "judge/blame.h"
#include "judge/compare_text.h"

/* In cores. A program that never waits still gets only half a core if it shares one. */
#define SURELY_BUSY 0.75
#define PERHAPS_BUSY 0.4
/* A verdict needs a little more than an interval that leaves out 0. */
#define VERDICT_MARGIN 1.2

#define GIVE_WORK \
	"give the operations done as --work A,B to xt-compare, or --normalize rate or share"

enum { FEW_SAMPLES = 100, REASONS_SHOWN = 5 };

struct breach {
	struct str key;
	const struct change *change;
	bool is_whole;
	const char *option;
	double limit;
	bool is_caller;
};

struct ruling {
	const struct gate *gate;
	const struct comparison *comparison;
	bool sought_gain;
	LIST(struct breach) failures;
	struct buf lack;  /* why it cannot pass, though nothing failed */
	struct buf noise; /* the same where noise is the cause, which is said last */
	struct buf reach; /* of a pass: the first total whose interval reaches over the limit */
};

static void add_name(struct buf *to, struct str key)
{
	for (size_t start = to->size; key.size;) {
		struct str field = str_cut(&key, '\t');

		if (field.size)
			buf_printf(to, "%s%.*s", to->size > start ? ", " : "", STR_ARG(field));
	}
	buf_add(to, STR(": "));
}

static int compare_largest_first(const void *first, const void *second)
{
	const struct breach *a = first;
	const struct breach *b = second;
	double a_rise = a->change->after - a->change->before;
	double b_rise = b->change->after - b->change->before;

	if (a->is_whole != b->is_whole)
		return COMPARE(b->is_whole, a->is_whole);
	if (a_rise != b_rise)
		return COMPARE(b_rise, a_rise);
	return str_eq(a->key, b->key) ? strcmp(a->option, b->option) : str_compare(a->key, b->key);
}

static void add_failures(struct buf *to, struct breach *failures, size_t count, bool of_shares)
{
	sort_array(failures, count, sizeof(*failures), compare_largest_first);
	for (size_t i = 0; i < count && i < REASONS_SHOWN; i++) {
		buf_printf(to, "--%s %g failed: ", failures[i].option, failures[i].limit);
		add_name(to, failures[i].key);
		buf_add(to, of_shares ? STR("its share, ") : STR(""));
		change_describe(to, failures[i].change);
		if (failures[i].is_caller)
			buf_add(to, STR(", spread over the functions that it calls"));
		buf_add_char(to, '\n');
	}
	if (count > REASONS_SHOWN)
		buf_printf(to, "and %zu more\n", count - REASONS_SHOWN);
}

static bool is_measured(struct ruling *ruling, struct str key, const struct change *change)
{
	if (isnan(change->before) != isnan(change->after) && !ruling->lack.size) {
		add_name(&ruling->lack, key);
		buf_add(&ruling->lack, STR("only one side measured it"));
	}
	return !isnan(change->before) && !isnan(change->after);
}

/* Says what would shrink the noise to that part of itself. It falls with the root of the data. */
static void add_remedy(struct buf *to, const struct comparison *comparison, double part)
{
	double times = isfinite(part) && part > 0 ? fmax(1 / (part * part), 1.5) : 2;
	double runs = fmin((double)comparison->runs[0], (double)comparison->runs[1]);
	double more = ceil(runs * (times - 1));

	if (comparison->runs[0] + comparison->runs[1] == 2)
		buf_printf(to, "; recordings about %.0f times as long would decide it",
			   ceil(times));
	else
		buf_printf(to, "; about %.0f more run%s a side would decide it", more,
			   more == 1 ? "" : "s");
}

/* A total passes if its estimate is within the limit, and a gross rise beyond that is ruled out. */
static void check_noise(struct ruling *ruling, struct str key, const struct change *change)
{
	double limit = ruling->gate->fail_above;
	double estimate = change_pct(change);
	bool over = change_is_over(change, limit);
	bool too_wide = change->high_pct > limit + GROSS_RISE;
	struct buf *to = over || too_wide ? &ruling->noise : &ruling->reach;

	if (to->size || !(over || change->high_pct > limit))
		return;
	add_name(to, key);
	change_describe(to, change);
	if (over) {
		buf_printf(to, ": that is over %g%%, but noise could explain it", limit);
		add_remedy(to, ruling->comparison,
			   estimate / (VERDICT_MARGIN * (estimate - change->low_pct)));
	} else if (too_wide) {
		buf_printf(to, ": the noise could hide a rise far over %g%%", limit);
		add_remedy(to, ruling->comparison,
			   (limit + GROSS_RISE - estimate) / (change->high_pct - estimate));
	}
}

/* A program that is very slow now and then must not pass for its typical run. */
static void check_slow_runs(struct ruling *ruling, struct str key, const struct change *change)
{
	struct change with_all = {change->before, change->after + change->slow_excess};

	if (ruling->noise.size || !change_is_over(&with_all, ruling->gate->fail_above))
		return;
	add_name(&ruling->noise, key);
	buf_printf(
		&ruling->noise,
		"a typical run would pass, but very slow runs after the change make the mean "
		"%+.1f%%; if the machine and not the program caused that, record those runs again",
		change_pct(&with_all));
}

static void check_rise(struct ruling *ruling, struct str key, const struct change *change,
		       bool is_whole)
{
	double limit = ruling->gate->fail_above;

	if (limit < 0 || !is_measured(ruling, key, change))
		return;
	if (change_exceeds(change, limit)) {
		LIST_PUSH(ruling->failures,
			  (struct breach){key, change, is_whole, "fail-above", limit});
	} else if (is_whole) {
		check_noise(ruling, key, change);
		check_slow_runs(ruling, key, change);
	}
}

static void check_wall(struct ruling *ruling, const struct comparison *comparison)
{
	const struct change *wall = &comparison->wall;
	const struct gate *gate = ruling->gate;

	if (wall->verdict) {
		check_rise(ruling, STR("wall time"), wall, true);
		/* Less CPU time is no gain if the program takes longer. */
		if (gate->fail_above < 0 && change_exceeds(wall, 0))
			LIST_PUSH(ruling->failures,
				  (struct breach){STR("wall time"), wall, true, "require-gain",
						  gate->require_gain});
	} else if (comparison_wall_is_suspect(comparison) && !ruling->lack.size &&
		   change_is_over(wall, gate->fail_above)) {
		buf_printf(
			&ruling->lack,
			"wall time rose by %.1f%%, and one run a side cannot tell that from noise; "
			"give about 5 runs a side to xt-compare --before and --after, or use "
			"xt-bench",
			change_pct(wall));
	}
}

static void check_callers(struct ruling *ruling, const struct comparison *comparison)
{
	const struct gate *gate = ruling->gate;
	bool *blamed = blame_callers(comparison, gate->min_pct, gate->fail_above);

	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct compared *row = &comparison->rows.items[i];

		if (blamed[i])
			LIST_PUSH(ruling->failures,
				  (struct breach){row->key, &row->total, false, "fail-above",
						  gate->fail_above, true});
	}
	free(blamed);
}

static void check_whole(struct ruling *ruling, struct str key, const struct change *change)
{
	double gain = ruling->gate->require_gain;

	check_rise(ruling, key, change, true);
	if (gain < 0 ||
	    (ruling->comparison->headline.size && !str_eq(key, ruling->comparison->headline)) ||
	    !is_measured(ruling, key, change))
		return;
	ruling->sought_gain = true;
	if (change->verdict == VERDICT_SAME || change->after >= change->before ||
	    !(-change_pct(change) >= gain - LIMIT_ROUNDING))
		LIST_PUSH(ruling->failures,
			  (struct breach){key, change, true, "require-gain", gain});
}

static void check_all(struct ruling *ruling, const struct comparison *comparison)
{
	const struct gate *gate = ruling->gate;
	bool by_metric = comparison->of_tables && !comparison->column_totals.count;
	bool measured = false;

	if (!comparison->of_tables && comparison->basis != BASIS_SHARE)
		check_whole(ruling, STR("the total"), &comparison->overall);
	for (size_t i = 0; i < comparison->column_totals.count; i++) {
		const struct compared *total = &comparison->column_totals.items[i];

		check_whole(ruling, total->key, &total->self);
	}
	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct compared *row = &comparison->rows.items[i];
		const struct change *change = gate->inclusive ? &row->total : &row->self;

		if (row->is_item && (isnan(change->before) || isnan(change->after)))
			continue;
		measured |= is_measured(ruling, row->key, change);
		if (by_metric && !row->is_item)
			check_whole(ruling, row->key, change);
		else if (compared_has_share(row, change->after, gate->min_pct))
			check_rise(ruling, row->key, change, false);
	}
	if (comparison->has_wall)
		check_wall(ruling, comparison);
	if (gate->fail_above >= 0 && !gate->inclusive)
		check_callers(ruling, comparison);
	if (!measured && !ruling->lack.size)
		buf_add(&ruling->lack, STR("nothing was measured on both sides"));
	if (gate->require_gain >= 0 && !ruling->sought_gain && !ruling->lack.size)
		buf_printf(&ruling->lack, "%.*s was not measured",
			   STR_ARG(ruling->comparison->headline));
}

/*
 * A program that never waits fills a recording however fast it is. Threads are added up, since
 * several that share a core or a lock are each idle for much of the time. Returns whether a rise
 * still shows a regression, as it does from a baseline that had time to spare.
 */
static bool check_cut_off(struct buf *lack, const struct comparison *comparison)
{
	double load = fmax(comparison->load[0], comparison->load[1]);

	if (comparison->of_tables) {
		buf_add(lack, STR("these are the figures of a recording that ended before the "
				  "program did, so they may not show its speed; compare the "
				  "recordings, or give --work A,B or --normalize none"));
		return true;
	}
	if (comparison->some_exited)
		buf_add(lack,
			STR("the program ran to its end in one recording, and another was cut "
			    "off; record both the same way, or " GIVE_WORK));
	else if (isnan(load) && !comparison->time_limited)
		return true;
	else if (isnan(load))
		buf_add(lack,
			STR("the recordings ended at a time limit and do not show whether the "
			    "program was busy throughout; " GIVE_WORK));
	else if (load >= PERHAPS_BUSY)
		buf_printf(lack,
			   "the program %s busy until %s, so neither rate nor share shows its "
			   "speed; " GIVE_WORK,
			   load >= SURELY_BUSY ? "was" : "may have been",
			   comparison->time_limited ? "the time limit" : "it was stopped");
	return !comparison->some_exited && comparison->load[0] < SURELY_BUSY;
}

int gate_apply(const struct gate *gate, const struct comparison *comparison, struct buf *reasons)
{
	struct ruling ruling = {gate, comparison};
	double fewest = fmin(comparison->samples[0], comparison->samples[1]);
	int status = STATUS_OK;

	if (!gate_is_set(gate))
		return status;

	bool can_fail = !comparison->cut_off || check_cut_off(&ruling.lack, comparison);

	if (!ruling.lack.size && gate->require_gain >= 0 && comparison->basis == BASIS_SHARE)
		buf_add(&ruling.lack,
			STR("shares cannot show a gain; give the operations done as --work A,B"));
	else if (!ruling.lack.size && fewest > 0 && fewest < (double)FEW_SAMPLES &&
		 !verdict_is_change(comparison->overall.verdict))
		buf_printf(&ruling.lack, "one side has only %.0f sample%s; record for longer",
			   fewest, plural((uint64_t)fewest));
	if (can_fail)
		check_all(&ruling, comparison);
	if (ruling.failures.count) {
		add_failures(reasons, ruling.failures.items, ruling.failures.count,
			     comparison->basis == BASIS_SHARE);
		status = STATUS_GATE_FAILED;
	} else if (ruling.lack.size || ruling.noise.size) {
		buf_printf(reasons, "the gate cannot decide: %s\n",
			   buf_cstr(ruling.lack.size ? &ruling.lack : &ruling.noise));
		status = STATUS_ERROR;
	} else if (ruling.reach.size) {
		buf_printf(reasons, "--fail-above %g passed on the estimate of %s\n",
			   gate->fail_above, buf_cstr(&ruling.reach));
	}
	free(ruling.failures.items);
	buf_free(&ruling.lack);
	buf_free(&ruling.noise);
	buf_free(&ruling.reach);
	return status;
}
