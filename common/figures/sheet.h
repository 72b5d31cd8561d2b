/* The figures of a summary, as numbers with units. */
#ifndef XT_FIGURES_SHEET_H
#define XT_FIGURES_SHEET_H

#include "table/view.h"

/* The metric of a row that says that the figure named in `item` has more items, none above this. */
#define CUT_METRIC "cut_max"

enum figure_standing {
	FIGURE_SHOWN,
	FIGURE_FURTHER, /* a smaller item, which gates and comparisons see too */
	FIGURE_BEYOND,	/* stands for the rows that were not kept */
};

struct figure {
	struct str name;
	amount value;
	struct str unit;
	struct str item;
	enum figure_standing standing;
	bool is_of_one_row; /* as the worst hang is */
	bool is_dull;	    /* left out of tables for people */
};

/* A zeroed one is empty. */
struct sheet {
	LIST(struct figure) figures;
	/* What the next figures are, and the unit and item of those that have none. */
	struct figure next;
	struct arena items;
};

/*
 * The ending of the name gives the unit. A value in milliseconds is passed as nanoseconds. An
 * unknown value gives no figure.
 */
void sheet_add(struct sheet *sheet, const char *name, double value, struct str item);
void sheet_add_exact(struct sheet *sheet, const char *name, amount value, struct str item);
void sheet_free(struct sheet *sheet);

struct sheet_look {
	bool for_people; /* values are rounded, in units that suit their size */
	bool further_items;
	bool single_rows;
};

bool figure_is_shown(const struct figure *figure, const struct sheet_look *look);
/* Adds a unit as it follows a number in a sentence: " ms", "%" or " a second". */
void figure_add_unit(struct buf *to, struct str unit);
/* Adds its value and unit, such as "12.5 ms". */
void figure_describe(struct buf *to, const struct figure *figure);
/* Adds rows of `metric value unit item`, and those columns if the view has none. */
void figures_view(struct view *view, const struct figure *figures, size_t count,
		  const struct sheet_look *look);

#endif
