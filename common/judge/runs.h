/*
 * The inputs of a comparison: profiles or tables, each read once, so that pipes will do.
 * Recordings that are not profiles become tables through judge/figures.h.
 */
#ifndef XT_JUDGE_RUNS_H
#define XT_JUDGE_RUNS_H

#include "input/samples.h"
#include "judge/figures.h"
#include "judge/tables.h"

struct run {
	char *path;
	const char *label;	 /* the path, unless one was given */
	double work;		 /* operations done, or 0 */
	struct ranking *ranking; /* NULL for a table */
	struct totals totals;
	struct view table;
	enum figures_kind kind; /* of the table */
};

struct run_spec {
	struct samples_options samples;
	struct ranking_spec ranking;
	struct table_spec table;
	struct scope_options scope;
	enum basis basis;
};

/* Reads PATH or PATH:LABEL into a zeroed run, or dies. The spec must outlast the run. */
void run_read(struct run *run, const char *operand, const struct run_spec *spec);
void run_free(struct run *run);

/* Compares two sets of runs, or dies. */
struct comparison *runs_compare(const struct run *before, size_t before_count,
				const struct run *after, size_t after_count,
				const struct run_spec *spec);

#endif
