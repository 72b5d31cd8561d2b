#include "judge/gate.h"

#include <math.h>

#include "base/program.h"
#include "judge/compare_view.h"

/* So that a change of exactly the limit is not above it. */
#define ROUNDING 1e-9

enum { FEW_SAMPLES = 100, REASONS_SHOWN = 5 };

struct breach {
	struct str key;
	const struct change *change;
	bool is_whole;
	const char *option;
	double limit;
};

struct ruling {
	const struct gate *gate;
	struct str headline;
	bool sought_gain;
	LIST(struct breach) failures;
	struct buf lack;  /* why it cannot pass, though nothing failed */
	struct buf doubt; /* the first thing that may be over the limit */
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

static void check_rise(struct ruling *ruling, struct str key, const struct change *change,
		       bool is_whole)
{
	double limit = ruling->gate->fail_above;

	if (limit < 0 || !is_measured(ruling, key, change))
		return;

	bool over = change->after > change->before && !(change_pct(change) <= limit + ROUNDING);

	if (over && change->verdict != VERDICT_SAME) {
		LIST_PUSH(ruling->failures,
			  (struct breach){key, change, is_whole, "fail-above", limit});
	} else if (is_whole && change->high_pct > limit && !ruling->doubt.size) {
		add_name(&ruling->doubt, key);
		change_describe(&ruling->doubt, change);
	}
}

static void check_whole(struct ruling *ruling, struct str key, const struct change *change)
{
	double gain = ruling->gate->require_gain;

	check_rise(ruling, key, change, true);
	if (gain < 0 || (ruling->headline.size && !str_eq(key, ruling->headline)) ||
	    !is_measured(ruling, key, change))
		return;
	ruling->sought_gain = true;
	if (change->verdict == VERDICT_SAME || change->after >= change->before ||
	    !(-change_pct(change) >= gain - ROUNDING))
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
		else if (100 * change->after >= (gate->min_pct - ROUNDING) * row->whole)
			check_rise(ruling, row->key, change, false);
	}
	if (!measured && !ruling->lack.size)
		buf_add(&ruling->lack, STR("nothing was measured on both sides"));
	if (gate->require_gain >= 0 && !ruling->sought_gain && !ruling->lack.size)
		buf_printf(&ruling->lack, "%.*s was not measured", STR_ARG(ruling->headline));
}

int gate_apply(const struct gate *gate, const struct comparison *comparison, struct buf *reasons)
{
	struct ruling ruling = {gate, comparison->headline};
	double fewest = fmin(comparison->samples[0], comparison->samples[1]);
	int status = STATUS_OK;

	if (gate->fail_above < 0 && gate->require_gain < 0)
		return status;
	if (gate->require_gain >= 0 && comparison->basis == BASIS_SHARE)
		buf_add(&ruling.lack,
			STR("shares cannot show a gain; give the operations done as --work A,B"));
	else if (fewest > 0 && fewest < (double)FEW_SAMPLES &&
		 !verdict_is_change(comparison->overall.verdict))
		buf_printf(&ruling.lack, "one side has only %.0f sample%s; record for longer",
			   fewest, plural((uint64_t)fewest));
	check_all(&ruling, comparison);
	if (ruling.failures.count) {
		add_failures(reasons, ruling.failures.items, ruling.failures.count,
			     comparison->basis == BASIS_SHARE);
		status = STATUS_GATE_FAILED;
	} else if (ruling.lack.size) {
		buf_printf(reasons, "the gate cannot decide: %s\n", buf_cstr(&ruling.lack));
		status = STATUS_ERROR;
	} else if (comparison->basis == BASIS_SHARE) {
		buf_add(reasons,
			STR("passed, but shares cannot show that everything became slower\n"));
	} else if (ruling.doubt.size) {
		buf_printf(reasons, "passed, but the noise could hide a rise of over %g%% in %s\n",
			   gate->fail_above, buf_cstr(&ruling.doubt));
	}
	free(ruling.failures.items);
	buf_free(&ruling.lack);
	buf_free(&ruling.doubt);
	return status;
}
