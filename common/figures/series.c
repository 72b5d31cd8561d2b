#include "figures/series.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/number.h"
#include "base/program.h"
#include "figures/condition.h"
#include "figures/coverage.h"
#include "figures/distribution.h"

enum { USUAL_ITEMS = 5, USUAL_WORST = 10 };
/* Further items are added up as one. Those with percentiles or unions are larger. */
enum { MOST_ITEMS = 32768, MOST_LARGE_ITEMS = 4096 };

#define BIT(statistic) (1U << (statistic))
#define PERCENTILES (BIT(STAT_P50) | BIT(STAT_P95) | BIT(STAT_P99))
#define UNIONS (BIT(STAT_UNION) | BIT(STAT_UNION_SHARE))

struct large_part {
	struct distribution distribution;
	struct coverage coverage;
};

struct series_item {
	uint64_t rows;
	uint64_t values;
	amount sum; /* within the window */
	amount whole_sum;
	amount min;
	amount max;
	uint64_t first_start;
	uint64_t until; /* 0 before a row meets it */
	struct large_part *large;
};

struct ranked_item {
	amount value;
	struct str name;
	struct series_item *item; /* NULL for one of the worst rows, which owns its name */
};

struct series {
	const struct series_spec *spec;
	struct series_context *context;
	unsigned statistics;
	bool is_of_duration;

	struct str missing; /* a column that some rows lacked */
	size_t value_at;
	size_t narrative_at;
	LIST(size_t) by_at;
	struct conditions where;
	struct conditions until;

	struct intern names;
	LIST(struct series_item) items;
	bool overflowed;
	struct map distinct;
	LIST(struct ranked_item) ranking;
	amount least_worst; /* what a row must exceed, once the ranking has been full */
	uint64_t first_missed;
	struct buf name;
};

struct series *series_new(const struct series_spec *spec, struct series_context *context)
{
	struct series *series = NEW(struct series);

	series->spec = spec;
	series->context = context;
	series->is_of_duration = str_is(str_of(spec->value), "duration");
	series->least_worst = AMOUNT_NONE;
	series->first_missed = UINT64_MAX;
	for (size_t i = 0; i < MOST_FIGURES && spec->figures[i].name; i++)
		series->statistics |= BIT(spec->figures[i].statistic);
	return series;
}

static void cut_ranking(struct series *series, size_t count);

void series_free(struct series *series)
{
	cut_ranking(series, 0);
	for (size_t i = 0; i < series->items.count; i++) {
		struct large_part *large = series->items.items[i].large;

		if (large) {
			distribution_free(&large->distribution);
			coverage_free(&large->coverage);
		}
		free(large);
	}
	free(series->by_at.items);
	free(series->where.items);
	free(series->until.items);
	intern_free(&series->names);
	free(series->items.items);
	map_free(&series->distinct);
	free(series->ranking.items);
	buf_free(&series->name);
	free(series);
}

struct str series_bind(struct series *series, const struct columns *columns)
{
	const struct series_spec *spec = series->spec;
	struct str *missing = &series->missing;

	series->value_at =
		spec->value ? find_any_column(columns, str_of(spec->value), missing) : NO_COLUMN;
	series->narrative_at = columns_find(columns, STR("narrative"));
	series->by_at.count = 0;
	for (struct str rest = str_of(spec->by); rest.size;)
		LIST_PUSH(series->by_at, find_any_column(columns, str_cut(&rest, ','), missing));
	conditions_bind(&series->where, spec->where, columns, missing);
	conditions_bind(&series->until, spec->until, columns, missing);
	return *missing;
}

static struct str name_of(struct series *series, const struct row *row)
{
	if (series->by_at.count == 1)
		return row->fields[series->by_at.items[0]];
	series->name.size = 0;
	for (size_t i = 0; i < series->by_at.count; i++)
		if (row->fields[series->by_at.items[i]].size &&
		    (!i || series->by_at.items[i] != series->by_at.items[i - 1]))
			buf_add_item(&series->name, ": ", row->fields[series->by_at.items[i]]);
	return buf_str(&series->name);
}

static struct series_item *item_named(struct series *series, struct str name)
{
	bool large = series->statistics & (PERCENTILES | UNIONS);
	uint32_t number =
		series->items.count && !series->by_at.count ? 0 : intern_find(&series->names, name);

	if (number == INTERN_ABSENT) {
		series->overflowed = series->items.count >= (large ? MOST_LARGE_ITEMS : MOST_ITEMS);
		number = intern_add(&series->names, series->overflowed ? STR("[other]") : name);
	}
	if (number == series->items.count)
		LIST_PUSH(series->items,
			  (struct series_item){.min = -AMOUNT_NONE,
					       .max = AMOUNT_NONE,
					       .first_start = UINT64_MAX,
					       .large = large ? NEW(struct large_part) : NULL});
	return &series->items.items[number];
}

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked_item *a = left;
	const struct ranked_item *b = right;

	return a->value != b->value ? COMPARE(b->value, a->value) : str_compare(a->name, b->name);
}

/* Sorts the ranking and keeps the first `count`. */
static void cut_ranking(struct series *series, size_t count)
{
	sort_array(series->ranking.items, series->ranking.count, sizeof(struct ranked_item),
		   compare_ranked);
	while (series->ranking.count > count) {
		struct ranked_item last = series->ranking.items[--series->ranking.count];

		if (!last.item)
			free((char *)last.name.data);
	}
}

/* One more than are listed, to show what was left out. */
static size_t worst_count(const struct series *series)
{
	return add_capped(series->context->worst.value ? series->context->worst.value : USUAL_WORST,
			  1);
}

static void add_worst(struct series *series, const struct row *row, const struct span *span,
		      amount value)
{
	struct buf label = {0};
	size_t count = worst_count(series);

	if (span->has_start)
		buf_printf(&label, "at %.6fs", (double)span->start / 1e9);
	if (name_of(series, row).size)
		buf_add_item(&label, ", ", name_of(series, row));
	LIST_PUSH(series->ranking, (struct ranked_item){value, str_of(buf_cstr(&label)), NULL});
	if (series->ranking.count / 2 >= count) {
		cut_ranking(series, count);
		series->least_worst = series->ranking.items[count - 1].value;
	}
}

static void add_value(struct series *series, struct series_item *item, const struct span *span,
		      amount value)
{
	item->values++;
	item->whole_sum += value;
	item->sum += series->is_of_duration ? span->duration * AMOUNT_ONE : value;
	item->min = value < item->min ? value : item->min;
	item->max = value > item->max ? value : item->max;
	if (series->statistics & PERCENTILES)
		distribution_add(&item->large->distribution, value, &series->context->allowance);
}

static uint64_t end_of(const struct span *span)
{
	return add_capped(span->start, span->duration);
}

static void add_interval(struct series *series, struct series_item *item, const struct row *row,
			 const struct span *span)
{
	if (series->statistics & UNIONS)
		coverage_add(&item->large->coverage, span->start, end_of(span));
	if (span->start < item->first_start)
		item->first_start = span->start;
	if (series->until.count && conditions_hold(&series->until, row) &&
	    (!item->until || end_of(span) < item->until))
		item->until = end_of(span);
}

/* An export does not say when the recording ended, but its narrative trails off. */
static bool is_unended(const struct series *series, const struct row *row, const struct span *span)
{
	struct str narrative = row_field(row, series->narrative_at);

	return span->to_the_end || str_ends(narrative, "...") || str_ends(narrative, "…");
}

bool series_add(struct series *series, const struct row *row, const struct span *span,
		struct error *error)
{
	if (series->missing.size || !conditions_hold(&series->where, row))
		return true;
	if (series->spec->flags & SERIES_ENDED && is_unended(series, row, span)) {
		series->context->met_unended = true;
		return true;
	}

	struct str text = row_field(row, series->value_at);
	amount value = span->duration * AMOUNT_ONE;

	if (text.size && (!series->is_of_duration || span->share < 1) &&
	    !amount_parse(text, &value))
		return fail(error, "row %" PRIu64 ": the %s '%.*s' is not a number", row->number,
			    series->spec->value, STR_ARG(text));
	if (series->statistics & BIT(STAT_WORST)) {
		if (text.size && value > series->least_worst)
			add_worst(series, row, span, value);
	} else if (series->statistics & BIT(STAT_DISTINCT)) {
		struct str name = name_of(series, row);

		map_put(&series->distinct, hash_bytes(name.data, name.size), 1);
	} else {
		struct series_item *item = item_named(series, name_of(series, row));

		item->rows++;
		if (text.size)
			add_value(series, item, span, value);
		if (span->has_start && span->has_duration)
			add_interval(series, item, row, span);
	}
	return true;
}

void series_miss(struct series *series, const struct row *row, const struct span *span)
{
	if (span->start < series->first_missed && !series->missing.size &&
	    conditions_hold(&series->where, row))
		series->first_missed = span->start;
}

/* Each of these gives AMOUNT_NONE for what is unknown. */

static amount ratio(amount part, double whole)
{
	return whole > 0 ? amount_of_real(amount_real(part) / whole) : AMOUNT_NONE;
}

/* The result counts `unit` as 1. */
static amount per_second(struct series *series, amount total, double unit)
{
	if (!total)
		return 0;
	series->context->lacked_seconds |= series->context->seconds == 0;
	return ratio(total, series->context->seconds * unit);
}

static amount percentile(struct series *series, const struct series_item *item, unsigned percent)
{
	if (!item->values)
		return AMOUNT_NONE;

	amount value = distribution_percentile(&item->large->distribution, percent);

	series->context->approximated |= item->large->distribution.approximate;
	return value < item->min ? item->min : value > item->max ? item->max : value;
}

static amount union_of(const struct series_item *item)
{
	uint64_t length;

	if (item->rows && item->first_start == UINT64_MAX)
		return AMOUNT_NONE;
	return coverage_length(&item->large->coverage, &length) ? length * AMOUNT_ONE : AMOUNT_NONE;
}

static amount figure_of(struct series *series, const struct series_item *item,
			enum statistic statistic, amount total)
{
	amount sum = item->rows && !item->values ? AMOUNT_NONE : item->sum;

	switch (statistic) {
	case STAT_ROWS:
		return item->rows * AMOUNT_ONE;
	case STAT_ROW_RATE:
		return per_second(series, item->rows * AMOUNT_ONE, 1);
	case STAT_SUM:
		return sum;
	case STAT_SUM_RATE:
		return per_second(series, sum, 1);
	case STAT_SHARE:
		return ratio(sum, amount_real(total) / 100);
	case STAT_MEAN:
		return item->values ? item->whole_sum / item->values : AMOUNT_NONE;
	case STAT_MAX:
		return item->max;
	case STAT_P50:
		return percentile(series, item, 50);
	case STAT_P95:
		return percentile(series, item, 95);
	case STAT_P99:
		return percentile(series, item, 99);
	case STAT_UNION:
		return union_of(item);
	case STAT_UNION_SHARE:
		return per_second(series, union_of(item), 1e9 / 100);
	case STAT_SPAN:
		return item->until && item->until <= series->first_missed
			       ? (item->until - item->first_start) * AMOUNT_ONE
			       : AMOUNT_NONE;
	default:
		return AMOUNT_NONE;
	}
}

static void rank_items(struct series *series, amount total)
{
	const struct series_spec *spec = series->spec;
	bool lost = false;

	for (size_t i = 0; i < series->items.count; i++) {
		struct series_item *item = &series->items.items[i];
		amount value = figure_of(series, item, spec->figures[0].statistic, total);
		struct str name = series->names.items[i];

		if (spec->flags & SERIES_LONE && series->items.count == 1)
			name = STR("");
		else if (spec->by && !name.size)
			name = STR("[none]");
		lost |= item->large && item->large->coverage.lost;
		LIST_PUSH(series->ranking, (struct ranked_item){value, name, item});
	}
	cut_ranking(series, SIZE_MAX);
	if (lost)
		note("%s: the rows are too far out of order for %s; sort them by start",
		     series->context->name, spec->figures[0].name);
	if (series->overflowed)
		note("%s: %s has over %zu items; the later ones are added up as [other]",
		     series->context->name, spec->figures[0].name, series->items.count - 1);
}

enum figure_standing standing_of_item(const struct series_context *context, size_t place, bool all)
{
	uint64_t shown = context->worst.given ? context->worst.value : all ? 0 : USUAL_ITEMS;

	return !shown || place < shown ? FIGURE_SHOWN : FIGURE_FURTHER;
}

void series_write(struct series *series, struct sheet *sheet)
{
	const struct series_spec *spec = series->spec;
	amount total = 0;

	if (series->missing.size)
		return;
	if (series->statistics & BIT(STAT_DISTINCT)) {
		sheet_add(sheet, spec->figures[0].name, (double)series->distinct.count, STR(""));
		return;
	}
	if (!spec->by && !(spec->flags & SERIES_SPARSE))
		item_named(series, STR(""));
	for (size_t i = 0; i < series->items.count; i++)
		total += series->items.items[i].sum;
	if (series->statistics & BIT(STAT_WORST))
		cut_ranking(series, worst_count(series));
	else
		rank_items(series, total);
	for (size_t j = 0; j < series->ranking.count; j++)
		for (size_t i = 0; i < MOST_FIGURES && spec->figures[i].name; i++) {
			struct ranked_item ranked = series->ranking.items[j];
			amount value = ranked.item ? figure_of(series, ranked.item,
							       spec->figures[i].statistic, total)
						   : ranked.value;

			sheet->next.is_of_one_row = !ranked.item;
			sheet->next.standing =
				ranked.item		      ? standing_of_item(series->context, j,
										 spec->flags & SERIES_WHOLE)
				: j + 1 < worst_count(series) ? FIGURE_SHOWN
							      : FIGURE_BEYOND;
			sheet_add_exact(sheet, spec->figures[i].name, value, ranked.name);
		}
	sheet->next.is_of_one_row = false;
	sheet->next.standing = FIGURE_SHOWN;
}
