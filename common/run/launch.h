/*
 * The program under a recorder that only attaches. It is held before its first instruction, so
 * that the recorder can be ready. It has this process's terminal, standard input and error.
 */
#ifndef XT_RUN_LAUNCH_H
#define XT_RUN_LAUNCH_H

#include <sys/types.h>

#include "base/error.h"
#include "base/options.h"

/* A zeroed one is no program. */
struct launch {
	const char *path;
	pid_t pid;
	int gate;
	bool held;
	bool ended; /* by itself, with `status` */
	int status;
};

/* `settings` are K=V. Standard output goes to the file `out`, or for NULL to standard error. */
bool launch_hold(struct launch *launch, const char *path, struct words command,
		 struct words settings, const char *out, struct error *error);
/* Lets it run, if it is held. */
bool launch_release(struct launch *launch, struct error *error);
/* Whether it has ended, or does within that time. */
bool launch_ends_within(struct launch *launch, int64_t ns);
/* Ends it and its descendants, if it still runs. */
void launch_end(struct launch *launch);

#endif
