#include "judge/compare.h"

#include <math.h>

#include "base/program.h"
#include "judge/blame.h"
#include "judge/matching.h"

/* Recorders start and stop a little sooner or later from run to run. */
#define RECORDER_JITTER_NS 30e6
#define MANY_MORE_UNNAMED 10 /* percentage points */

/* How much of an event one busy core gives in a second. For cycles, that of a slow core. */
static const struct {
	const char *event;
	double per_second;
} busy_rates[] = {{"cpu-ns", 1e9}, {"wall-ns", 1e9}, {"cycles", 1e9}};

const struct ranking_spec compare_by_function = {.portable = true};

enum measure { SELF, TOTAL, EXTRA, MEASURES };

/* For each row and measure, a sum for each run. */
struct row_sums {
	struct run_sum *items;
	size_t capacity;
	size_t runs;
};

static struct run_sum *sums_at(const struct row_sums *sums, size_t row, enum measure measure)
{
	return &sums->items[(row * MEASURES + measure) * sums->runs];
}

const struct run_sum *comparison_total_sums(const struct comparison *comparison, size_t row)
{
	return sums_at(&(struct row_sums){comparison->row_sums, .runs = comparison->design.count},
		       row, TOTAL);
}

static void add_weight(struct run_sum *to, uint64_t sum, double squares)
{
	run_sum_add(to, (struct run_sum){(double)sum, squares, sum * AMOUNT_ONE});
}

static void gather(struct comparison *comparison, struct row_sums *sums, size_t run,
		   const struct ranking *ranking, const struct ranking_spec *spec)
{
	const struct ranked_list *rows = ranking_rows(ranking);
	bool has_pools = ranking_has_totals(spec);
	struct buf key = {0};

	for (const struct ranked *row = rows->items; row < rows->items + rows->count; row++) {
		enum match match = matching_key(comparison->matching, run, row->key, &key);

		if (match == MATCH_NOTHING && !row->tally.self)
			continue;

		size_t at = intern_add(&comparison->keys, buf_str(&key));

		GROW(sums->items, sums->capacity, (at + 1) * MEASURES * sums->runs);
		add_weight(sums_at(sums, at, SELF) + run, row->tally.self, row->self_squares);
		add_weight(sums_at(sums, at, EXTRA) + run,
			   spec->counter ? row->counter.value : row->tally.samples, 0);
		if (match != MATCH_POOLED || !has_pools)
			add_weight(sums_at(sums, at, TOTAL) + run, row->tally.total,
				   row->total_squares);
	}
	buf_free(&key);
}

/* The stated length is longer than the samples span, so it serves only if all runs have one. */
static double seconds_of(const struct compared_run *runs, size_t count, size_t run)
{
	const struct totals *totals = &runs[run].totals;

	for (size_t i = 0; i < count; i++)
		if (runs[i].totals.seconds <= 0)
			return (double)(totals->last_time - totals->first_time) / 1e9;
	return totals->seconds;
}

static double load_of(const struct totals *totals, double seconds)
{
	for (size_t i = 0; i < COUNT_OF(busy_rates) && seconds > 0; i++)
		if (str_is(totals->event, busy_rates[i].event))
			return (double)totals->weight / seconds / busy_rates[i].per_second;
	return NAN;
}

static bool expose(struct comparison *comparison, const struct compared_run *runs, size_t count,
		   struct exposure *exposures, struct error *error)
{
	bool counted = true;

	for (size_t i = 0; i < count; i++) {
		const struct totals *totals = &runs[i].totals;
		size_t side = i >= comparison->runs[0];
		double weight = (double)totals->weight;
		double seconds = seconds_of(runs, count, i);
		double divisors[] = {[BASIS_SHARE] = weight / 100,
				     [BASIS_RATE] = seconds,
				     [BASIS_NONE] = 1,
				     [BASIS_WORK] = runs[i].work};

		if (!str_eq(totals->event, comparison->event))
			return fail(
				error,
				"%s counts \"%.*s\" and %s counts \"%.*s\"; unlike events cannot "
				"be compared, so record both the same way or give --event",
				runs[0].name, STR_ARG(comparison->event), runs[i].name,
				STR_ARG(totals->event));
		if (!totals->weight)
			return fail(error, "%s: its samples weigh nothing", runs[i].name);
		if (divisors[comparison->basis] <= 0)
			return fail(error,
				    "%s: its length is not known, so it has no rate; "
				    "give the seconds as --work A,B",
				    runs[i].name);
		exposures[i] = (struct exposure){divisors[comparison->basis],
						 totals->uncounted ? 0 : totals->squares / weight};
		if (comparison->scale[side] == 0)
			comparison->scale[side] = 1 / exposures[i].divisor;
		comparison->seconds[side] += seconds / (double)comparison->runs[side];
		comparison->samples[side] += (double)totals->samples;
		comparison->load[side] = fmax(comparison->load[side], load_of(totals, seconds));
		counted &= !totals->uncounted;
	}
	if (!counted)
		comparison->samples[0] = comparison->samples[1] = 0;
	return true;
}

static void judge_overall(struct comparison *comparison, const struct compared_run *runs,
			  const struct design *design)
{
	struct run_sum *sums = xcalloc(design->count, sizeof(*sums));

	for (size_t i = 0; i < design->count; i++)
		add_weight(&sums[i], runs[i].totals.weight, runs[i].totals.squares);
	comparison->overall = change_measure(design, sums);
	if (comparison->basis == BASIS_SHARE)
		comparison->overall = (struct change){100, 100, NAN, NAN, NAN, VERDICT_NONE};
	change_judge(&comparison->overall);
	comparison->whole_sums = sums;
}

/* A length is no count of samples, so only repeats can test it. */
static void judge_wall(struct comparison *comparison, const struct compared_run *runs)
{
	size_t count = comparison->runs[0] + comparison->runs[1];
	struct exposure *exposures = xcalloc(count, sizeof(*exposures));
	struct run_sum *sums = xcalloc(count, sizeof(*sums));

	comparison->has_wall = comparison->basis == BASIS_NONE || comparison->basis == BASIS_WORK;
	for (size_t i = 0; i < count; i++) {
		exposures[i].divisor = comparison->basis == BASIS_WORK ? runs[i].work : 1;
		add_weight(&sums[i], run_facts_wall_ns(runs[i].totals.facts), 0);
		comparison->has_wall &= sums[i].sum > 0;
	}
	if (comparison->has_wall) {
		comparison->wall = change_measure(
			&(struct design){exposures, comparison->runs[0], count}, sums);
		change_judge(&comparison->wall);
	}
	free(sums);
	free(exposures);
}

void comparison_add_endings(struct comparison *comparison, const struct compared_run *runs,
			    enum basis asked)
{
	for (size_t i = 0; i < comparison->runs[0] + comparison->runs[1]; i++)
		comparison->cut_off |=
			asked == BASIS_DEFAULT && run_facts_cut_off(runs[i].totals.facts);
	if (comparison->of_tables)
		comparison->scale[1] =
			comparison->basis == BASIS_WORK ? 1 / runs[comparison->runs[0]].work : 1;
	judge_wall(comparison, runs);
}

static void judge_callers(struct comparison *comparison, const struct compared_run *runs)
{
	blame_gather(comparison, runs);

	bool *blamed = blame_callers(comparison, LEAST_SHARE, 0);

	for (size_t i = 0; i < comparison->rows.count; i++)
		comparison->rows.items[i].is_blamed = blamed[i];
	free(blamed);
}

static void judge_rows(struct comparison *comparison, const struct row_sums *sums,
		       struct design *design)
{
	size_t count = comparison->keys.count;
	struct change **changes = xcalloc(2 * count, sizeof(struct change *));

	GROW(comparison->rows.items, comparison->rows.capacity, count);
	comparison->rows.count = count;
	design_learn(design, sums->items, MEASURES * sums->runs, count);
	for (size_t i = 0; i < count; i++) {
		struct compared *row = &comparison->rows.items[i];

		row->key = comparison->keys.items[i];
		row->self = change_measure(design, sums_at(sums, i, SELF));
		row->total = change_measure(design, sums_at(sums, i, TOTAL));
		row->extra = change_plain(design, sums_at(sums, i, EXTRA));
		row->whole = comparison->overall.after;
		changes[i] = &row->self;
		changes[count + i] = &row->total;
	}
	changes_judge(changes, count, true);
	changes_judge(changes + count, count, true);
	free(changes);
}

static struct comparison *comparison_new(const struct compared_run *runs, size_t before,
					 size_t count, enum basis basis)
{
	struct comparison *comparison = NEW(struct comparison);
	bool timed = true;

	for (size_t i = 0; i < count; i++) {
		struct str end = runs[i].totals.facts ? runs[i].totals.facts->end : STR("");

		comparison->time_limited |= basis == BASIS_DEFAULT && str_is(end, END_TIME_LIMIT);
		comparison->some_exited |= str_is(end, END_EXIT);
		timed &= seconds_of(runs, count, i) > 0;
	}
	if (basis == BASIS_DEFAULT)
		basis = !comparison->time_limited ? BASIS_NONE : timed ? BASIS_RATE : BASIS_SHARE;
	comparison->load[0] = comparison->load[1] = NAN;
	comparison->exposures = xcalloc(count, sizeof(struct exposure));
	comparison->design = (struct design){comparison->exposures, before, count};
	comparison->basis = basis;
	comparison->event = runs[0].totals.event;
	comparison->runs[0] = before;
	comparison->runs[1] = count - before;
	return comparison;
}

struct comparison *compare_runs(const struct compared_run *runs, size_t before, size_t count,
				const struct ranking_spec *spec, enum basis basis,
				struct error *error)
{
	for (size_t i = 0; i < count; i++)
		if (!ranking_finish(runs[i].ranking, error)) {
			error_prefix(error, "%s", runs[i].name);
			return NULL;
		}

	struct comparison *comparison = comparison_new(runs, before, count, basis);
	struct row_sums sums = {.runs = count};

	if (expose(comparison, runs, count, comparison->exposures, error)) {
		comparison->key_names = ranking_key_names(spec);
		comparison->inclusive = ranking_has_totals(spec);
		comparison->matching = matching_new(runs, count, comparison->key_names);
		matching_program_names(comparison->matching, comparison->renamed);
		for (size_t i = 0; i < count; i++)
			gather(comparison, &sums, i, runs[i].ranking, spec);
		judge_overall(comparison, runs, &comparison->design);
		comparison_add_endings(comparison, runs, basis);
		judge_rows(comparison, &sums, &comparison->design);
		comparison->row_sums = sums.items;
		judge_callers(comparison, runs);
	} else {
		comparison_free(comparison);
		comparison = NULL;
	}
	return comparison;
}

void comparison_free(struct comparison *comparison)
{
	if (!comparison)
		return;
	free(comparison->rows.items);
	free(comparison->column_totals.items);
	intern_free(&comparison->keys);
	matching_free(comparison->matching);
	free(comparison->exposures);
	free(comparison->whole_sums);
	free(comparison->row_sums);
	free(comparison->calls.items);
	free(comparison);
}

bool change_is_over(const struct change *change, double limit)
{
	return change->after > change->before && !(change_pct(change) <= limit + LIMIT_ROUNDING);
}

bool change_exceeds(const struct change *change, double limit)
{
	return change->verdict != VERDICT_SAME && change_is_over(change, limit);
}

static void warn_of_names(const struct comparison *comparison)
{
	double unnamed[2] = {0};

	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct compared *row = &comparison->rows.items[i];
		struct str rest = row->key;
		struct function function = {.name = str_cut(&rest, '\t')};

		function.image = str_cut(&rest, '\t');
		if (str_is(function.name, UNNAMED) || function_is_unnamed(&function)) {
			unnamed[0] += 100 * row->self.before / comparison->overall.before;
			unnamed[1] += 100 * row->self.after / comparison->overall.after;
		}
	}
	if (fabs(unnamed[0] - unnamed[1]) > MANY_MORE_UNNAMED)
		note("%.0f%% of the weight has no function name before, and %.0f%% after; give "
		     "both sides their names with xt-symbolize",
		     unnamed[0], unnamed[1]);
}

bool comparison_wall_is_suspect(const struct comparison *comparison)
{
	const struct change *wall = &comparison->wall;

	return comparison->has_wall && !wall->verdict && change_is_over(wall, GROSS_RISE) &&
	       (wall->after - wall->before) / comparison->scale[1] > RECORDER_JITTER_NS;
}

bool comparison_lengths_differ(const struct comparison *comparison)
{
	const double *seconds = comparison->seconds;
	double shorter = fmin(seconds[0], seconds[1]);

	return comparison->basis == BASIS_NONE && !comparison->has_wall && shorter > 0 &&
	       fmax(seconds[0], seconds[1]) > (1 + GROSS_RISE / 100) * shorter;
}

void comparison_warn(const struct comparison *comparison)
{
	const double *seconds = comparison->seconds;

	if (!comparison->of_tables)
		warn_of_names(comparison);
	if (comparison->renamed[0].size)
		note("the program %.*s is taken to be %.*s under an earlier name",
		     STR_ARG(comparison->renamed[0]), STR_ARG(comparison->renamed[1]));
	if (comparison->time_limited)
		note("a recording ended at its time limit, so these are %s and not speed; "
		     "xt-compare --work A,B divides by the operations done",
		     comparison->basis == BASIS_RATE ? "weights per second"
						     : "shares of the total");
	if (comparison_lengths_differ(comparison))
		note("the runs differ in length, %.3g s and %.3g s; unless they did the same work, "
		     "see xt-compare --work and --normalize",
		     seconds[0], seconds[1]);
}

static void add_function_key(struct buf *to, function_id id)
{
	buf_add(to, function_at(id)->name);
	buf_add_char(to, '\t');
	buf_add(to, function_at(id)->image);
}

function_id comparison_identity(const struct comparison *comparison, size_t run,
				function_id function)
{
	struct buf own = {0};
	struct buf shared = {0};

	add_function_key(&own, function);
	matching_key(comparison->matching, run, buf_str(&own), &shared);
	if (!str_eq(buf_str(&own), buf_str(&shared))) {
		struct str image = buf_str(&shared);
		struct str name = str_cut(&image, '\t');

		function = function_keep(name, image);
	}
	buf_free(&own);
	buf_free(&shared);
	return function;
}

const struct compared *comparison_find(const struct comparison *comparison, function_id identity)
{
	struct buf key = {0};

	add_function_key(&key, identity);

	uint32_t at = intern_find(&comparison->keys, buf_str(&key));

	buf_free(&key);
	return at == INTERN_ABSENT ? NULL : &comparison->rows.items[at];
}
