/* Children that are measured, and that a deadline or Ctrl-C can end. */
#ifndef XT_BENCH_STOPWATCH_H
#define XT_BENCH_STOPWATCH_H

#include <sys/types.h>

#include "bench/command_line.h"

/* CPU time and memory include the descendants that the child waited for. */
enum cost { COST_WALL, COST_CPU, COST_MEMORY, COST_USER, COSTS };

struct lap {
	double costs[COSTS]; /* nanoseconds, or the peak bytes of the largest process */
	int status;	     /* as waitpid gives it */
	bool cut;	     /* it was ended, at the deadline or for an interruption */
};

struct stopwatch {
	int64_t began;	  /* on the steady clock, like the next two */
	int64_t deadline; /* or INT64_MAX */
	int64_t last_note;
	int log; /* standard error of the latest child */
	/* The progress to show. With a `total` of 0, it is the share of the time that is spent. */
	struct buf doing;
	uint64_t done;
	uint64_t total;
};

/* From now on interruptions() counts Ctrl-C and the like. A limit of 0 is none. Dies on errors. */
void stopwatch_start(struct stopwatch *watch, uint64_t limit_ns);
void stopwatch_free(struct stopwatch *watch);

/* Runs it with no input and its output discarded. False if it could not be started. */
bool stopwatch_run(struct stopwatch *watch, const struct command_line *line, struct lap *lap,
		   struct error *error);
/*
 * The same for a function, whose result is the child's exit status. To end it, the child gets
 * SIGTERM and must end its own children.
 */
bool stopwatch_call(struct stopwatch *watch, int (*function)(const void *), const void *argument,
		    struct lap *lap, struct error *error);

#endif
