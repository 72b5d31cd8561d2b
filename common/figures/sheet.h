/* Figures on their way into a view of `metric value unit item`. */
#ifndef XT_FIGURES_SHEET_H
#define XT_FIGURES_SHEET_H

#include "table/quantity.h"
#include "table/view.h"

struct sheet {
	struct view *view;
	bool for_people;
	const char *unit; /* of figures whose names do not say */
	struct str item;  /* of figures that have none */
};

void sheet_start(struct sheet *sheet);
/* The ending of the name gives the unit. A value in milliseconds is passed as nanoseconds. One that
 * is not known gives no row. */
void sheet_add(struct sheet *sheet, const char *name, double value, struct str item);
void sheet_add_exact(struct sheet *sheet, const char *name, amount value, struct str item);
/* Adds a view that has a row for each process and a column for each figure. */
void sheet_add_view(struct sheet *sheet, const struct view *processes);
/* What the name of a column says of its unit, or "". */
const char *sheet_unit_of_column(struct str name);

#endif
