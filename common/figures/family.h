/* Which figures each kind of table gives. This is only data; figures/series.h works them out. */
#ifndef XT_FIGURES_FAMILY_H
#define XT_FIGURES_FAMILY_H

#include "table/columns.h"

enum statistic {
	STAT_ROWS,
	STAT_ROW_RATE,
	STAT_SUM,
	STAT_SUM_RATE,
	STAT_SHARE, /* of the sum over all items */
	STAT_MEAN,
	STAT_MAX,
	STAT_P50,
	STAT_P95,
	STAT_P99,
	STAT_UNION, /* of the rows' intervals */
	STAT_UNION_SHARE,
	STAT_SPAN,     /* from the first start to the first end of a row that meets `until` */
	STAT_DISTINCT, /* how many items there are; it stands alone in its series */
	STAT_WORST,    /* the largest rows, named by `by`; also stands alone */
};

/* The ending of the name gives the unit: _ms, _bytes, _pct, _per_s and so on. */
struct figure_spec {
	const char *name;
	enum statistic statistic;
};

enum series_flags {
	SERIES_SPARSE = 1,   /* with no rows it is unknown, and not 0 */
	SERIES_WHOLE = 2,    /* there are few items, and all are listed */
	SERIES_OPTIONAL = 4, /* some versions of the table lack its columns */
	SERIES_LONE = 8,     /* an only item is not named, so that two builds compare */
	SERIES_ENDED = 16, /* rows that were still going on when the recording ended do not count */
};

enum { MOST_FIGURES = 8 };

/*
 * One column of some rows, perhaps per item. A column may be given as "this|that", meaning the
 * first that the table has. Conditions are separated by commas, and are COLUMN=TEXT, COLUMN~PART,
 * either after '!' for the opposite, or COLUMN>LEAST. TEXT and PART may have alternatives too.
 */
struct series_spec {
	const char *value; /* NULL to count rows */
	const char *by;	   /* columns, separated by commas */
	const char *where;
	struct figure_spec figures[MOST_FIGURES];
	unsigned flags;
	const char *until;
};

enum family_kind {
	FAMILY_PLAIN,
	FAMILY_SAMPLES,	  /* figures come from figures/cpu.h */
	FAMILY_SIGNPOSTS, /* rows that begin and end are paired first */
	FAMILY_POWER,	  /* figures come from figures/power.h */
};

struct family {
	const char *title;   /* families of one template share it */
	const char *schemas; /* separated by spaces; the first with rows is the one read */
	const struct series_spec *series; /* the last entry has no figure */
	const char
		*once[2]; /* rows that agree in these columns are one event; the first is needed */
	const char *if_empty; /* a warning for a table without rows */
	enum family_kind kind;
};

/* In the order of a summary, ending with one that has no title. */
extern const struct family families[];

/* These give NULL if there is none. */
const struct family *family_of_schema(struct str schema);
/* Sets `needs_rows` if the figure can be missing, as a maximum is, only for lack of rows. */
const struct family *family_of_metric(struct str name, bool *needs_rows);

#endif
