#include "judge/compare_view.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "table/escape.h"
#include "table/terminal.h"

/* From here on, a double may lack the last digits. */
#define LARGE 1e15
#define LEAST_CHANGE 1.0 /* percent */

enum { MOST_ROWS = 20, FEWEST_ROWS = 10 };

static const char *const colors[] = {
	[VERDICT_SAME] = ANSI_DIM, [VERDICT_SLOWER] = ANSI_RED, [VERDICT_FASTER] = ANSI_GREEN,
	[VERDICT_NEW] = ANSI_RED,  [VERDICT_GONE] = ANSI_GREEN,
};

static const struct change blank = {NAN, NAN, NAN, NAN, NAN};

struct placed {
	const struct compared *row;
	int tier; /* 2 for a real change in what is sorted by, 1 for one in the other measure */
	double size;
	double other_size;
	struct str key; /* empty where rows keep their order */
};

static double size_of(const struct change *change)
{
	return fabs(change->after - change->before);
}

static struct placed place(const struct comparison *comparison, const struct compared *row,
			   enum ranking_order order, bool brief)
{
	const struct change *first = order == BY_TOTAL ? &row->total : &row->self;
	const struct change *other = order == BY_TOTAL ? &row->self : &row->total;

	if (brief && order == BY_SELF)
		first = other = compared_change(row);

	int tier = verdict_is_change(first->verdict) ? 2 : verdict_is_change(other->verdict);

	/* The numbers of a table are in unlike units. */
	if (comparison->of_tables)
		return (struct placed){row, tier, size_of(first) != 0};
	if (order > BY_TOTAL)
		return (struct placed){row, tier, size_of(&row->extra), size_of(first), row->key};
	if (tier == 1)
		return (struct placed){row, tier, size_of(other), size_of(first), row->key};
	return (struct placed){row, tier, size_of(first), first->after, row->key};
}

static int compare_placed(const void *first, const void *second)
{
	const struct placed *a = first;
	const struct placed *b = second;

	if (a->tier != b->tier)
		return COMPARE(b->tier, a->tier);
	if (a->size != b->size)
		return COMPARE(b->size, a->size);
	if (a->other_size != b->other_size)
		return COMPARE(b->other_size, a->other_size);
	return a->key.size ? str_compare(a->key, b->key) : COMPARE(a->row, b->row);
}

/* Empty unless it is finite. A profile has too many of these for printf. */
static void add_decimal(struct view *view, double value, int decimals, bool trim)
{
	char text[2 * NUMBER_ROOM];
	char *end = text;
	uint64_t unit = 1;

	for (int i = 0; i < decimals; i++)
		unit *= 10;
	if (fabs(value) < 1e19) {
		uint64_t whole = (uint64_t)fabs(value);
		uint64_t part = (uint64_t)llround((fabs(value) - (double)whole) * (double)unit);

		if (value < 0 && (whole || part))
			*end++ = '-';

		char *point = put_u64(end, whole + part / unit);

		end = put_u64(point, unit + part % unit);
		*point = '.';
		while (trim && end[-1] == '0')
			end--;
		end -= end == point + 1;
	} else if (isfinite(value)) {
		end += snprintf(text, sizeof(text), "%.17g", value);
	}
	view_text(view, str_between(text, end));
}

/* To six significant digits, or to the last whole one. */
static void add_figure(struct view *view, double value)
{
	int decimals = 0;

	for (double limit = 1e5; value != floor(value) && fabs(value) < limit && decimals < 15;
	     decimals++)
		limit /= 10;
	add_decimal(view, value, decimals, true);
}

static void add_percent(struct view *view, double value)
{
	add_decimal(view, value, 2, false);
}

static void add_exact(struct view *view, amount value)
{
	struct buf text = {0};

	amount_write_short(&text, value, 6);
	view_text(view, buf_str(&text));
	buf_free(&text);
}

static void add_figures(struct view *view, const struct change *change)
{
	double difference = change->after - change->before;

	if (change->is_exact && fmax(fabs(change->before), fabs(change->after)) >= LARGE) {
		add_exact(view, change->exact[0]);
		add_exact(view, change->exact[1]);
		add_exact(view, change->exact[1] - change->exact[0]);
		return;
	}
	add_figure(view, change->before);
	add_figure(view, change->after);
	add_figure(view, fabs(difference) < 1e-15 * fabs(change->before) ? 0 : difference);
}

static bool is_nothing(const struct change *change)
{
	return change->before == 0 && change->after == 0;
}

static void add_key(struct view *view, const struct comparison *comparison, struct str key)
{
	for (struct str names = comparison->key_names; names.size; str_cut(&names, '\t'))
		view_text(view, str_cut(&key, '\t'));
}

static bool has_extra(const struct comparison *comparison, const struct comparison_look *look)
{
	return !comparison->of_tables && look->order > BY_TOTAL;
}

static void add_column(struct view *view, const char *prefix, const char *name, enum unit unit,
		       unsigned style)
{
	char *whole = format_new("%s%s", prefix, name);

	view_column(view, escape_keep(str_of(whole)), unit, style);
	free(whole);
}

static void add_change_columns(struct view *view, const char *prefix)
{
	static const char *const names[] = {"before", "after", "change", "change_pct"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		add_column(view, prefix, names[i], UNIT_ANY, 0);
	add_column(view, prefix, "verdict", UNIT_TEXT, 0);
}

static void add_change(struct view *view, const struct change *change)
{
	add_figures(view, change);
	add_percent(view, change_pct(change));
	view_text(view, str_of(verdict_name(change->verdict)));
}

static void add_full_columns(struct view *view, const struct comparison *comparison)
{
	key_columns(view, comparison->key_names, false);
	add_change_columns(view, "");
	if (!comparison->of_tables)
		add_change_columns(view, "total_");
	view_column(view, STR("low_pct"), UNIT_ANY, 0);
	view_column(view, STR("high_pct"), UNIT_ANY, 0);
}

static void add_full_row(struct view *view, const struct comparison *comparison,
			 const struct compared *row)
{
	add_key(view, comparison, row->key);
	add_change(view, &row->self);
	if (!comparison->of_tables)
		add_change(view, &row->total);
	add_percent(view, row->self.low_pct);
	add_percent(view, row->self.high_pct);
}

static void add_short_columns(struct view *view, const struct comparison *comparison, bool by_total)
{
	enum unit unit = comparison_unit(comparison);

	view_column(view,
		    by_total		    ? STR("total")
		    : comparison->inclusive ? STR("self")
					    : STR("verdict"),
		    UNIT_TEXT, 0);
	view_column(view, STR("before"), unit, 0);
	view_column(view, STR("after"), unit, 0);
	view_column(view, STR("change"), unit, STYLE_SIGNED | STYLE_DIM);
	view_column(view, STR("%"), UNIT_PLAIN, 0);
	view_column(view, STR("95% interval"), UNIT_PLAIN, STYLE_DIM);
	if (comparison->inclusive)
		view_column(view, by_total ? STR("self") : STR("total"), UNIT_PLAIN, 0);
	key_columns(view, comparison->key_names, !comparison->of_tables);
}

static void add_colored(struct view *view, struct buf *text, enum verdict verdict)
{
	view_text(view, buf_str(text));
	view_color(view, colors[verdict]);
	text->size = 0;
}

/* A renamed program has the names of the sides that the row is in. */
static void add_short_key(struct view *view, const struct comparison *comparison,
			  const struct compared *row)
{
	const struct str *renamed = comparison->renamed;
	struct str key = row->key;
	struct buf text = {0};

	for (struct str names = comparison->key_names; names.size; text.size = 0) {
		struct str name = str_cut(&names, '\t');
		struct str field = str_cut(&key, '\t');

		if (renamed[0].size && str_eq(field, renamed[1]) &&
		    (str_is(name, "image") || str_is(name, "process")) &&
		    row->self.before + row->total.before > 0)
			buf_add(&text, renamed[0]);
		if (!text.size || row->self.after + row->total.after > 0)
			buf_add_item(&text, " → ", field);
		view_text(view, buf_str(&text));
	}
	buf_free(&text);
}

/* The measure that is not the sort key is shown only where it adds information. */
static void add_short_row(struct view *view, const struct comparison *comparison,
			  const struct compared *row, bool by_total, bool brief)
{
	bool as_caller = brief && !by_total && row->is_blamed;
	const struct change *first = by_total || as_caller ? &row->total : &row->self;
	const struct change *other = by_total ? &row->self : &row->total;
	struct buf text = {0};

	if (is_nothing(first) && !comparison->of_tables)
		first = &blank;
	buf_add(&text, str_of(verdict_for_people(first)));
	if (as_caller)
		buf_add_item(&text, " ", STR("with callees"));
	add_colored(view, &text, first->verdict);
	add_figures(view, first);
	if (first->before != 0)
		change_add_percent(&text, change_pct(first));
	add_colored(view, &text, first->verdict);
	if (isfinite(first->high_pct))
		buf_printf(&text, "%+.0f to %+.0f%%", floor(first->low_pct), ceil(first->high_pct));
	add_colored(view, &text, VERDICT_NONE);
	if (other->verdict >= VERDICT_NEW)
		buf_add(&text, str_of(verdict_name(other->verdict)));
	else if (other->verdict != VERDICT_SAME)
		change_add_percent(&text, change_pct(other));
	if (comparison->inclusive)
		add_colored(view, &text, other->verdict);
	add_short_key(view, comparison, row);
	buf_free(&text);
}

static void add_columns(struct view *view, const struct comparison *comparison,
			const struct comparison_look *look, bool by_total)
{
	if (look->for_people)
		add_short_columns(view, comparison, by_total);
	else
		add_full_columns(view, comparison);
	if (has_extra(comparison, look)) {
		add_column(view, look->sort, "_before", UNIT_COUNT, 0);
		add_column(view, look->sort, "_after", UNIT_COUNT, 0);
	}
	if (look->label && !look->for_people)
		view_column(view, STR("input"), UNIT_TEXT, 0);
}

/*
 * A row of no interest, such as a mere caller whose total did not change. A metric of 0 is still
 * shown.
 */
static bool says_nothing(const struct comparison *comparison, const struct compared *row,
			 enum ranking_order order)
{
	if (comparison->of_tables)
		return comparison->column_totals.count && is_nothing(&row->self);
	if (order == BY_TOTAL || !is_nothing(&row->self) || !is_nothing(&row->extra))
		return false;
	return row->total.verdict == VERDICT_SAME || size_of(&row->total) == 0;
}

static bool is_brief(const struct comparison_look *look)
{
	return look->for_people && !look->with_minor_rows &&
	       !(look->rows.given && !look->rows.value);
}

/* Neither a caller that only inherits a change, nor a function or a change that is too small. */
static bool matters(const struct compared *row, enum ranking_order order)
{
	const struct change *change = order == BY_TOTAL ? &row->total : compared_change(row);

	if (verdict_is_change(change->verdict) && fabs(change_pct(change)) < LEAST_CHANGE)
		return false;
	if (order == BY_SELF && !verdict_is_change(change->verdict) &&
	    verdict_is_change(row->total.verdict))
		return false;
	return compared_has_share(row, fmax(change->before, change->after), LEAST_SHARE);
}

static size_t rows_to_show(const struct comparison_look *look, const struct placed *rows,
			   size_t count, size_t real)
{
	bool judged = count && rows[0].row->self.verdict;

	if (look->rows.given || !look->for_people)
		return look->rows.value && look->rows.value < count ? look->rows.value : count;

	size_t most = !judged || real > MOST_ROWS ? MOST_ROWS
		      : real > FEWEST_ROWS	  ? real
						  : FEWEST_ROWS;

	return most < count ? most : count;
}

/* Real changes come first, and `real` says how many those are. Free the result. */
static struct placed *place_rows(const struct comparison *comparison, enum ranking_order order,
				 const struct comparison_look *look, size_t *count, size_t *real)
{
	bool brief = is_brief(look) && !comparison->of_tables && order <= BY_TOTAL;
	struct placed *rows = xcalloc(comparison->rows.count, sizeof(*rows));

	*count = *real = 0;
	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct compared *row = &comparison->rows.items[i];

		if ((look->for_people && says_nothing(comparison, row, order)) ||
		    (brief && !matters(row, order)))
			continue;
		rows[*count] = place(comparison, row, order, brief);
		*real += rows[(*count)++].tier > 0;
	}
	sort_array(rows, *count, sizeof(*rows), compare_placed);
	return rows;
}

size_t comparison_most_changed(const struct comparison *comparison, const struct compared **rows,
			       size_t most)
{
	size_t count;
	size_t real;
	struct placed *placed =
		place_rows(comparison, BY_SELF, &(struct comparison_look){true}, &count, &real);

	for (count = 0; count < real && count < most; count++)
		rows[count] = placed[count].row;
	free(placed);
	return count;
}

static void add_row(struct view *view, const struct comparison *comparison,
		    const struct comparison_look *look, const struct compared *row,
		    enum ranking_order order)
{
	if (look->for_people)
		add_short_row(view, comparison, row, order == BY_TOTAL, is_brief(look));
	else
		add_full_row(view, comparison, row);
	if (has_extra(comparison, look)) {
		bool known = (order == BY_COUNTER || comparison->samples[0] > 0) &&
			     !isnan(row->extra.before);

		add_exact(view, known ? row->extra.exact[0] : AMOUNT_NONE);
		add_exact(view, known ? row->extra.exact[1] : AMOUNT_NONE);
	}
	if (look->label && !look->for_people)
		view_text(view, escape_keep(str_of(look->label)));
}

size_t comparison_view(struct view *view, const struct comparison *comparison,
		       const struct comparison_look *look)
{
	enum ranking_order order = comparison->of_tables ? BY_SELF : look->order;
	size_t count;
	size_t real;
	struct placed *rows = place_rows(comparison, order, look, &count, &real);

	if (!view->columns.count)
		add_columns(view, comparison, look, order == BY_TOTAL);
	count = rows_to_show(look, rows, count, real);
	for (size_t i = 0; i < count; i++)
		add_row(view, comparison, look, rows[i].row, order);
	if (comparison->has_wall && !look->for_people &&
	    (!look->rows.value || look->rows.value > count))
		add_row(view, comparison, look,
			&(struct compared){STR(WALL_TIME_ROW), comparison->wall, blank, blank},
			order);
	free(rows);
	return real > count ? real - count : 0;
}
