/*
 * Which processes and which stretch of time a figure covers, for the rows of any table.
 *
 *	struct scope *scope = scope_new(&options, &error);
 *	while (any_rows_next(rows, &row))
 *		if (scope_apply(scope, &row, &span, &error)) ...add the row, scaled by span.share
 *		else if (error.message) break;
 *	scope_confirm(scope, &error);
 */
#ifndef XT_FIGURES_SCOPE_H
#define XT_FIGURES_SCOPE_H

#include "base/options.h"
#include "table/row_reader.h"

/* A zeroed one takes everything. */
struct scope_options {
	struct words pids;
	struct words processes;
	struct optional_number from;
	struct optional_number to;
	struct optional_number duration;
};

/* --pid, --process, --from, --to and --duration. */
extern const struct option scope_option_table[];
/* The same without --duration, for rows that know their own seconds. */
#define SCOPE_SELECTION_OPTIONS (scope_option_table + 1)

/* Whether any of them could leave a row out. */
static inline bool scope_selects(const struct scope_options *options)
{
	return options->pids.count || options->processes.count || options->from.given ||
	       options->to.given;
}

/* The part of a row that lies in the window. */
struct span {
	bool has_start;
	bool has_duration;
	bool to_the_end; /* the whole row lasts until the recording is known to end */
	uint64_t start;
	uint64_t duration;
	double share; /* of the row's duration; 1 for a row that has none */
};

/* NULL if the options contradict each other. One scope may serve several tables of a run. */
struct scope *scope_new(const struct scope_options *options, struct error *error);
void scope_free(struct scope *scope);

/*
 * Whether the row is in. It is false with an error if the table lacks the columns that an option
 * needs, or a time is no number. `span` may be NULL, which saves reading the times.
 */
bool scope_apply(struct scope *scope, const struct row *row, struct span *span,
		 struct error *error);
/* Whether such rows name a process. For a table of the whole device, see the next. */
bool scope_has_process(const struct columns *columns);
/* As scope_apply, without --pid and --process. */
bool scope_apply_window(struct scope *scope, const struct row *row, struct span *span,
			struct error *error);

/* Gives the length of the recording where no row has `run_ns`, as with an empty table. */
void scope_set_run_ns(struct scope *scope, uint64_t run_ns);
/*
 * What rates divide by, after the rows: --duration, else the window as far as the recording goes,
 * else `run_ns`. It is 0 if unknown.
 */
double scope_seconds(const struct scope *scope);
/* Whether the recording is known to reach into the window, by its length or by later rows. */
bool scope_is_recorded(const struct scope *scope);

/*
 * After the rows. Fails, saying what there was, if rows came and the options left none. Do not ask
 * where that is an answer, as "no hitch in this window" is.
 */
bool scope_confirm(const struct scope *scope, struct error *error);
/* The same for --pid and --process alone. */
bool scope_confirm_process(const struct scope *scope, struct error *error);

#endif
