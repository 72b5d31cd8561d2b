/* One input of a comparison, read once: a ranking of its samples, or a table of figures. */
#ifndef XT_JUDGE_RUN_H
#define XT_JUDGE_RUN_H

#include "figures/results.h"
#include "judge/tables.h"

struct run {
	const char *name;  /* for messages */
	const char *label; /* for people */
	double work;	   /* operations done, or 0 */
	/* TABLE_SAMPLES with the next three, or else a result with `table`. */
	enum table_kind kind;
	struct ranking *ranking;
	struct calls *calls;  /* only if the ranking is by function */
	struct totals totals; /* of a table, only the event, if its rows say */
	struct view table;

	enum table_kind input_kind;
	const struct columns *columns; /* of the rows that were read */
	size_t collector;
	size_t calls_collector; /* or 0 */
	struct profile profile; /* owns the ranking, if run_read made it */
};

struct run_spec {
	struct ranking_spec ranking;
	struct table_spec table;
	enum basis basis;
	bool skips_calls; /* which is quicker, but then no caller can be blamed */
};

/* Fills a zeroed run, or dies. The spec must outlast the run. */
void run_read(struct run *run, struct recording *recording, const struct run_spec *spec);
/*
 * The same in two steps, for a program that has the results read for other ends too. They must
 * outlast the run. The recording is spooled if it must be read a second time.
 */
void run_ask(struct run *run, struct results *results, const struct run_spec *spec);
void run_take(struct run *run, const struct results *results);
void run_free(struct run *run);

#endif
