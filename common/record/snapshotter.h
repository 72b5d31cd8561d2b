/* xt-poll, run beside a recording. The recording goes on even if xt-poll fails. */
#ifndef XT_RECORD_SNAPSHOTTER_H
#define XT_RECORD_SNAPSHOTTER_H

#include <sys/types.h>

#include "base/options.h"
#include "record/new_run.h"

/* A zeroed one does nothing. */
struct snapshotter {
	const char *program;
	struct words endpoints; /* NAME=URL; they go through a pipe, as they may hold passwords */
	uint64_t interval_ns;
	pid_t pid;
};

/*
 * Finds the program, beside this one or on PATH, and refuses the endpoints that xt-poll would
 * refuse.
 */
bool snapshotter_prepare(struct snapshotter *snapshotter, struct words endpoints,
			 uint64_t interval_ns, struct error *error);
void snapshotter_start(struct snapshotter *snapshotter, struct new_run *run);
/* Does not wait. */
void snapshotter_stop(const struct snapshotter *snapshotter);
void snapshotter_wait(struct snapshotter *snapshotter);

#endif
