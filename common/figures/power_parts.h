/* What the power_*.c files share. */
#ifndef XT_FIGURES_POWER_PARTS_H
#define XT_FIGURES_POWER_PARTS_H

#include "base/intern.h"
#include "figures/power.h"
#include "figures/power_points.h"

/* The first two are about processes, and the rest about the device. */
enum power_table { POWER_IMPACT, POWER_ACTIVITY, POWER_SYSTEM, POWER_THERMAL, POWER_TABLES };

enum power_method {
	METHOD_SECONDS, /* of the rows that have the value */
	METHOD_MEAN,	/* weighted by duration */
	METHOD_MAX,
	METHOD_SUM,
	METHOD_RATE,
};

enum power_trait {
	TRAIT_RUNNING = 1,  /* the value is a total since the process began, at the row's end */
	TRAIT_HEADLINE = 2, /* processes are ranked by it */
	TRAIT_STATE = 4,    /* the value is one of thermal_states */
};

/* A column of the result. */
struct power_figure {
	enum power_table table;
	const char *name;
	const char *series_name; /* of one row's value; NULL if the series leaves it out */
	enum unit unit;
	enum power_method method;
	const char *sources[2]; /* these columns are added */
	const char *row_kind;	/* if set, other rows hold a 0 that was not measured */
	unsigned traits;
	double divisor; /* 0 for none */
};

enum { POWER_FIGURES = 17 };

extern const char *const power_tables[POWER_TABLES];
extern const struct power_figure power_figures[POWER_FIGURES];

struct power_tally {
	bool measured;
	amount sum;
	amount max;
	double weighted; /* each value times its nanoseconds */
	double ns;
};

/* A process, or the device. */
struct power_subject {
	struct str name;
	struct str pid;
	bool in_scope;
	double cost;   /* the headline figure over all its time, which ranks it */
	size_t number; /* in order of arrival */
	uint64_t last_start;
	amount last_totals[POWER_FIGURES]; /* AMOUNT_NONE until there is one */
	struct power_tally tallies[POWER_FIGURES];
};

struct power {
	struct filter *filter;
	bool has[POWER_TABLES];
	uint64_t rows;
	struct intern keys;		     /* of the subjects */
	LIST(struct power_subject) subjects; /* the device first; finishing ranks the others */
	size_t process_count;		     /* in scope, which then come next */
	struct points *points;		     /* NULL unless the series is wanted */

	const struct columns *columns;
	enum power_table table;
	size_t sources[POWER_FIGURES][2];
	uint32_t present[POWER_FIGURES]; /* the figures that these columns can give */
	size_t present_count;
	size_t pid, process, row_kind;
	struct buf key;
};

static inline int power_decimals(const struct power_figure *figure)
{
	return figure->unit == UNIT_PLAIN ? 3 : 0;
}

/* AMOUNT_NONE if it was not measured. */
amount tally_result(const struct power_tally *tally, const struct power_figure *figure);
/* The level of a thermal state, from 0; or AMOUNT_NONE. */
amount thermal_level(struct str state);
void power_add_cell(struct view *view, const struct power_figure *figure, amount value);
/* How many processes a `limit` lets through. */
size_t power_shown_count(const struct power *power, size_t limit);

#endif
