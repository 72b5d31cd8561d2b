#include "judge/compare_text.h"

#include "base/program.h"
#include <math.h>

static const char *const basis_words[] = {[BASIS_SHARE] = "",
					  [BASIS_RATE] = " a second",
					  [BASIS_NONE] = "",
					  [BASIS_WORK] = " an operation"};

enum unit comparison_unit(const struct comparison *comparison)
{
	return comparison->basis == BASIS_SHARE ? UNIT_PERCENT : event_unit(comparison->event);
}

/* Beside an interval that leaves out 0, "same" would read as a contradiction. */
const char *verdict_for_people(const struct change *change)
{
	bool excludes_zero = change->low_pct > 0 || change->high_pct < 0;

	return change->verdict == VERDICT_SAME && excludes_zero ? "unsure"
								: verdict_name(change->verdict);
}

void change_describe(struct buf *to, const struct change *change)
{
	if (isnan(change_pct(change)))
		buf_add(to, STR("up from 0"));
	else
		buf_printf(to, "%+.1f%%", change_pct(change));
	if (isfinite(change->high_pct))
		buf_printf(to, " (%+.1f%% to %+.1f%%)", change->low_pct, change->high_pct);
	if (change->verdict)
		buf_printf(to, ", %s", verdict_for_people(change));
	if (change->left_out)
		buf_printf(to, ", without %d very slow run%s", change->left_out,
			   plural(change->left_out));
}

static void describe_whole(struct buf *to, enum unit unit, const struct change *change,
			   enum basis basis)
{
	unit_add_number(to, unit, change->before);
	buf_add(to, STR(" → "));
	unit_add_number(to, unit, change->after);
	buf_printf(to, "%s: ", basis_words[basis]);
	change_describe(to, change);
}

/* Of tables whose rows add up. */
static const struct compared *main_total(const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->column_totals.count; i++)
		if (str_eq(comparison->column_totals.items[i].key, comparison->headline))
			return &comparison->column_totals.items[i];
	return comparison->column_totals.items;
}

void comparison_describe_parts(struct buf *to, const struct comparison *comparison,
			       const char *separator)
{
	if (comparison->column_totals.count) {
		const struct compared *first = main_total(comparison);

		buf_printf(to, "total of %.*s ", STR_ARG(first->key));
		describe_whole(to, UNIT_COUNT, &first->self, comparison->basis);
	} else if (comparison->basis == BASIS_SHARE) {
		buf_printf(to, "shares of %.*s, which are not speed", STR_ARG(comparison->event));
	} else if (!comparison->of_tables) {
		buf_printf(to, "total %.*s%s", STR_ARG(comparison->event),
			   comparison->event.size ? " " : "");
		describe_whole(to, comparison_unit(comparison), &comparison->overall,
			       comparison->basis);
	}
	if (comparison->has_wall) {
		buf_printf(to, "%swall time ", separator);
		describe_whole(to, UNIT_NS, &comparison->wall, comparison->basis);
	}
	if (comparison_tested_sampling_only(comparison))
		buf_printf(to, "%sone run a side, so only sampling error was tested", separator);
}

void comparison_describe(struct buf *to, const struct comparison *comparison)
{
	comparison_describe_parts(to, comparison, "; ");
}

const char *comparison_verdict(const struct comparison *comparison)
{
	const struct change *whole = comparison->column_totals.count ? &main_total(comparison)->self
								     : &comparison->overall;
	bool by_rate = comparison->basis == BASIS_RATE;

	if (whole->verdict && change_exceeds(whole, 0))
		return by_rate ? "Busier" : "Slower";
	if (comparison->wall.verdict == VERDICT_SLOWER)
		return "Slower in wall time";
	if (comparison_wall_is_suspect(comparison))
		return "Longer in wall time, in one run";
	if (verdict_is_change(whole->verdict))
		return by_rate ? "Less busy" : "Faster";
	if (comparison->wall.verdict == VERDICT_FASTER)
		return "Faster in wall time";
	if (whole->verdict && whole->high_pct > GROSS_RISE)
		return "Too noisy to tell";
	return whole->verdict ? "No change shown in the total" : NULL;
}

void change_add_percent(struct buf *to, double value)
{
	if (isfinite(value))
		buf_printf(to, fabs(value) < 99.95 ? "%+.1f%%" : "%+.0f%%", value);
}

void compared_describe(struct buf *to, const struct compared *row)
{
	const struct change *change = compared_change(row);

	buf_add(to, str_of(verdict_name(change->verdict)));
	if (change->before != 0) {
		buf_add(to, change->verdict ? STR(", ") : STR(""));
		change_add_percent(to, change_pct(change));
	}
	if (row->is_blamed)
		buf_add(to, STR(" with what it calls"));
}
