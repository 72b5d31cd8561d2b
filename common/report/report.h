/*
 * One Markdown report of a run. All is read and judged first, where any failure ends the program,
 * and written only then, so that the findings can lead and an error leaves no partial report.
 */
#ifndef XT_REPORT_REPORT_H
#define XT_REPORT_REPORT_H

#include "aggregate/timeline.h"
#include "figures/snapshots.h"
#include "judge/audit.h"
#include "judge/gate.h"
#include "judge/runs.h"
#include "report/rising.h"

struct report_options {
	const char *path; /* NULL if there are only snapshots */
	struct query query;
	const char *state;
	const char *start;
	struct words derived;
	const char *baseline;
	struct gate gate;
	bool shows_arguments;
	const char *rules;
	struct words budgets;
	const char *directory; /* NULL for standard output, which gets no pictures */
};

enum report_ranking { OF_FUNCTIONS, OF_THREADS, OF_CATEGORIES, OF_THREAD_RULES, REPORT_RANKINGS };

/* Which samples the CPU sections count, and why. */
enum report_span {
	SPAN_NO_SNAPSHOTS,
	SPAN_OF_SNAPSHOTS,
	SPAN_NO_TIMES,
	SPAN_NO_START,
	SPAN_APART,
	SPAN_TOO_FEW,
};

enum { LEAST_SAMPLES_IN_SPAN = 100 };

struct sums {
	struct totals totals;
	struct ranking *rankings[REPORT_RANKINGS]; /* NULL where they do not apply */
	struct stack_set *stacks;
};

/* What ran more while a field rose. */
struct rise {
	const struct field *field;
	struct contrast contrast;
};

struct owner {
	function_id function;
	uint64_t weight;
};

struct report_cpu {
	struct ranking_spec specs[REPORT_RANKINGS];
	struct categories *built_in;
	struct stack_set_spec stack_spec;
	/* Lanes by function, and by category for when those take too much memory. */
	struct timeline_spec timeline_specs[2];
	struct edges edges;
	uint64_t from; /* the span of good snapshots, if `to` is not 0 */
	uint64_t to;

	size_t collector;
	struct report_profile *profile; /* NULL if there are no samples; it owns the next three */
	struct sums *sums;		/* of the samples that count */
	struct timeline *timeline;	/* of all samples; NULL unless each has a time */
	const struct slices *slices;
	struct totals whole;
	enum report_span span;
	uint64_t samples_in_span;
	struct ranked_list rows[REPORT_RANKINGS]; /* heaviest first; threads by their pools */
	const struct summed_stacks *stacks;
	LIST(struct owner) owners; /* by function */
	LIST(struct rise) rises;   /* of the fields that could be tested */
};

/* The figures of tables other than samples, under one title. */
struct report_family {
	const char *title;
	LIST(struct figure) figures; /* those that are shown */
	const char *doubt;	     /* what else an empty table may mean */
	const char *problem;	     /* why there are none */
};

struct report {
	const struct report_options *options;
	struct recording *recording; /* what the operand is, or NULL */
	bool has_recording;	     /* it holds more than snapshots */
	struct results results;
	struct categories *categories; /* of --rules, or NULL */
	const struct run_dir *run_dir;
	struct str facts[TOC_FACTS];
	uint64_t duration_ns; /* 0 if unknown */
	bool has_start;
	int64_t start;

	const char *state; /* the path of the snapshots, or NULL */
	struct snapshots snapshots;
	bool apart; /* they are from another time than the recording, and keep their own origin */
	const struct field **fields; /* from snapshots_rank */

	bool wants_samples; /* the recording is not about something else */
	struct report_cpu cpu;
	LIST(struct report_family) families;

	struct run runs[2]; /* the baseline, and this */
	struct run_spec run_spec;
	struct comparison *comparison;
	struct view changes;
	size_t unseen_changes;
	int gate_status;
	struct buf gate_reasons; /* lines */
	bool refuses_to_judge;	 /* the budgets, as the program failed */

	struct rules rules;
	struct audit *audit;
	struct judgements judgements;
};

/* Fills a zeroed report. The options must outlive it. */
void report_read(struct report *report, const struct report_options *options);
void report_write(struct report *report);
void report_free(struct report *report);

/* The steps of reading and writing, each in a file of its own. */
void report_ask_for_cpu(struct report *report);
void report_take_cpu(struct report *report);
void report_free_cpu(struct report *report);
void report_write_findings(const struct report *report);
void report_write_run(const struct report *report);
void report_write_timeline(const struct report *report);
void report_write_cpu(const struct report *report);
void report_draw_pictures(struct report *report);

/* Whether the snapshots and the samples are on one axis of time. */
static inline bool report_is_aligned(const struct report *report)
{
	return report->state && report->has_start && !report->apart && report->cpu.timeline;
}

static inline enum report_ranking report_thread_buckets(const struct report *report)
{
	return report->cpu.specs[OF_THREAD_RULES].by ? OF_THREAD_RULES : OF_THREADS;
}

/* Of a recording with samples, as far as it is known. */
static inline uint64_t report_length(const struct report *report)
{
	uint64_t last = add_capped(report->cpu.whole.last_time, 1);

	return report->duration_ns > last ? report->duration_ns : last;
}

/* A text of the run directory's metadata, with credentials masked; or empty. It is never freed. */
struct str report_metadata(const struct report *report, const char *key);
/* Whether the timeline has curves of fields, and so stands among the snapshots. */
bool report_charts_fields(const struct report *report);
/*
 * For that row of the functions, if it is library code: adds the user's function that calls it
 * most.
 */
void report_add_owner(struct buf *to, const struct report *report, size_t row, bool as_markdown);
/* The self_pct of that row of a ranking, or 0; and the first field of its key. */
double report_share(const struct report *report, enum report_ranking ranking, size_t row);
struct str report_label(const struct report *report, enum report_ranking ranking, size_t row);
/* Adds a weight a second as people read it: CPU time as a share of one core. */
void report_add_rate(struct buf *to, const struct report *report, double rate);

#endif
