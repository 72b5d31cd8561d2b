#include "aggregate/ranking_view.h"

#include "base/percent.h"

static uint64_t counter_total(const struct ranked_list *rows)
{
	uint64_t total = 0;

	for (size_t i = 0; i < rows->count; i++)
		total = add_capped(total, rows->items[i].counter.value);
	return total;
}

static uint64_t weight_of(const struct ranked *row, enum ranking_order order)
{
	return order == BY_COUNTER ? row->counter.value
	       : order == BY_TOTAL ? row->tally.total
				   : row->tally.self;
}

static void add_ranked(struct view *view, const struct ranked_list *rows, const struct ranked *row,
		       const struct totals *totals)
{
	const struct counter_sum *sum = &row->counter;
	size_t end =
		view->cells.count + view->columns.count - (rows->counter.size > 0) - rows->has_ipc;
	struct buf ipc = {0};

	tally_cells(view, totals, &row->tally);
	for (struct str key = row->key; view->cells.count < end;)
		view_text(view, str_cut(&key, '\t'));
	if (rows->counter.size)
		view_number_if(view, sum->measured, sum->value);
	if (sum->cycles > 0)
		buf_printf(&ipc, "%.2f", sum->instructions / sum->cycles);
	if (rows->has_ipc)
		view_text(view, buf_str(&ipc));
	buf_free(&ipc);
}

static struct str cut_of(const struct ranked_list *rows, const struct ranking_look *look,
			 size_t shown)
{
	if (shown == rows->count)
		return STR(CUT_NONE);
	if (look->filter.size || (look->order == BY_SAMPLES && look->min_pct > 0))
		return STR(CUT_OTHER);
	return look->order == BY_COUNTER ? rows->counter : str_of(ranking_order_name(look->order));
}

void ranking_view(struct view *view, struct ranked_list *rows, const struct ranking_spec *spec,
		  const struct totals *totals, const struct ranking_look *look)
{
	uint64_t least =
		least_weight(look->min_pct, spec->counter ? counter_total(rows) : totals->weight);

	ranked_sort(rows, look->order);
	tally_columns(view, totals, look->order == BY_TOTAL);
	key_columns(view, ranking_key_names(spec), true);
	if (spec->counter)
		view_column(view, rows->counter, UNIT_COUNT, 0);
	if (rows->has_ipc)
		view_column(view, STR("ipc"), UNIT_PLAIN, 0);
	for (size_t i = 0; i < rows->count && (!look->rows || view_rows(view) < look->rows); i++) {
		const struct ranked *row = &rows->items[i];

		if (weight_of(row, look->order) >= least &&
		    str_contains_nocase(ranked_label(spec, row), look->filter))
			add_ranked(view, rows, row, totals);
	}
	if (spec->categories)
		view_lead_with(view, STR("category"));
	if (look->for_programs)
		tally_describe(view, totals, cut_of(rows, look, view_rows(view)));
}
