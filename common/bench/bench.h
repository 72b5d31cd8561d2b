/* Two commands, run in pairs until it is clear whether one is slower. */
#ifndef XT_BENCH_BENCH_H
#define XT_BENCH_BENCH_H

#include "base/mem.h"
#include "bench/stopwatch.h"
#include "judge/pairs.h"

enum bench_side { SIDE_BEFORE, SIDE_AFTER, SIDES };

extern const char *const side_names[SIDES];

struct bench_plan {
	struct command_line commands[SIDES];
	struct command_line prepare[SIDES];
	uint64_t warmup;
	uint64_t runs;	 /* 0 for as many as it takes */
	uint64_t max_ns; /* 0 for no limit */
	/* In percent; negative unless they apply. */
	double fail_above;
	double require_gain;
	bool ignores_failure;
	bool records;
};

struct timed_pair {
	struct lap laps[SIDES];
	enum bench_side first;
};

struct changed_function {
	struct str name; /* texts are in stream form, and last as long as the program */
	struct str image;
	struct str file; /* with the hottest line; both are empty if unknown */
	struct str line;
	struct change time; /* in nanoseconds a run */
	bool with_callees;  /* the change is spread over many small functions that it calls */
};

/* Set `plan`, start `watch`, and zero the rest. */
struct bench {
	const struct bench_plan *plan;
	struct stopwatch watch;
	uint64_t random;
	uint64_t turns;
	enum bench_side first;

	LIST(struct timed_pair) pairs;
	int64_t timing_ns;	      /* that the pairs took */
	struct change changes[COSTS]; /* of a typical pair */
	double mean_pcts[COSTS];
	uint64_t failures[SIDES]; /* that were ignored */
	/* If the commands could not be compared: why, what to add, and the end of their stderr. */
	struct buf failure;
	struct buf failure_detail;
	struct buf failure_said;

	size_t recorded; /* pairs */
	LIST(struct changed_function) functions;
	struct buf functions_note; /* why none could be looked for */
};

/* Warms up and times. It also stops at a failure or an interruption. */
void bench_time(struct bench *bench);
void bench_free(struct bench *bench);

static inline bool bench_has_gate(const struct bench *bench)
{
	return bench->plan->fail_above >= 0 || bench->plan->require_gain >= 0;
}

/* One thing that a gate asks. */
struct condition_of_gate {
	enum cost cost;
	bool is_gain;
	double pct;
	enum standing standing;
	bool only_mean_fails; /* it is open although a typical pair meets it */
};

enum { MOST_CONDITIONS = 3 };

/* Returns how many there are. */
size_t bench_conditions(const struct bench *bench, struct condition_of_gate *conditions);
/* Of all conditions together. */
enum standing bench_standing(const struct bench *bench);
int bench_status(const struct bench *bench);

/* For the recorded runs. */

/* Who goes first in the next pair. Of every two pairs, each side leads one. */
enum bench_side bench_draw(struct bench *bench);
/* Runs that side's --prepare, if any. False if the work must stop. */
bool bench_prepare(struct bench *bench, enum bench_side side);
/* Adds the end of the latest child's standard error, without the credentials of any command. */
void bench_add_said(struct buf *to, const struct bench *bench);
/* Takes note that a command ended in that way. False unless failures are ignored. */
bool bench_command_failed(struct bench *bench, enum bench_side side, const char *ending);

#endif
