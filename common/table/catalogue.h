/* The one catalogue of Instruments' templates, and of the tables that xt treats in a special way.
 */
#ifndef XT_TABLE_CATALOGUE_H
#define XT_TABLE_CATALOGUE_H

#include "table/columns.h"

enum table_kind {
	TABLE_FIGURES, /* any other table of a recording */
	TABLE_SAMPLES,
	TABLE_BLOCKS, /* the Allocations List, whose rows can also be taken as samples */
	TABLE_POWER,  /* by process */
	TABLE_ALLOCS,
	/* These are results, which a stream holds as they were printed. */
	TABLE_OF_RANKING,
	TABLE_OF_SUMMARY,
	TABLE_OF_POWER,
	TABLE_OF_ALLOCS,
	TABLE_OF_OTHER, /* the rest of xt's, and a user's own */
};

static inline bool table_is_result(enum table_kind kind)
{
	return kind >= TABLE_OF_RANKING;
}

/* Lists of schemas are separated by spaces, and have the best first. */
#define RAW_COUNTER_TABLES                                                  \
	"kdebug-counters-with-time-sample kdebug-counters-with-pmi-sample " \
	"kdebug-counters-with-kdebug-sample"
#define CPU_TABLES                                                       \
	"time-profile cpu-profile counters-profile SamplingModeSamples " \
	"time-sample " RAW_COUNTER_TABLES
/* Tables of timer samples, tables that may have counters, and tables of sampled events. */
#define TIME_TABLES "time-profile time-sample kdebug-counters-with-time-sample"
#define COUNTER_TABLES "counters-profile " RAW_COUNTER_TABLES
#define EVENT_TABLES "SamplingModeSamples counters-profile kdebug-counters-with-pmi-sample"
/* All have ready-made intervals except os-signpost, which has pairs of begin and end events. */
#define SIGNPOST_TABLES "OSSignpostIntervals os-signpost-interval os-signpost region-of-interest"
#define ALLOC_LIST_SCHEMA "allocations-list"
/* An exported track without rows does not say what it is. */
#define UNKNOWN_DETAIL "detail"
/* The `schema` of the samples of another profiler. */
#define FOREIGN_SCHEMA "other-profile"
/* The event of a trigger that has no known name. */
#define UNNAMED_EVENT "pmc-event"

struct known_table {
	const char *schema; /* NULL for a result */
	enum table_kind kind;
	/* Columns that only this table has together, separated by spaces. */
	const char *marks;
	/* Set if Instruments shows it as the detail of a track. Only xctrace can read those. */
	const char *track;
	const char *detail;
};

/* The last entry has no marks. */
extern const struct known_table known_tables[];

enum table_kind table_kind_of(struct str schema);
/*
 * For rows that do not name their schema: results, a header without rows, and rows that were cut to
 * fewer columns. NULL if the columns do not identify a table.
 */
const struct known_table *known_table_of_columns(const struct columns *columns);
/* The tables that have the samples of an event. */
const char *tables_of_event(struct str event);

struct known_template {
	const char *name;
	const char *aliases;  /* for xt-record, separated by spaces */
	const char *subject;  /* the tables that it is about, unless those are CPU samples */
	const char *details;  /* the tables that it records on tracks */
	bool ignores_samples; /* two runs are compared by the subject, even if they have samples */
	bool is_profiler;     /* a run without samples is an error */
};

/* By its name or an alias, in any case. An unknown template gives a zeroed entry. */
const struct known_template *known_template(struct str name);

#endif
