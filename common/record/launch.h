/* The program under a recorder that only attaches. It has our terminal, input and errors. */
#ifndef XT_RECORD_LAUNCH_H
#define XT_RECORD_LAUNCH_H

#include <sys/types.h>

#include "base/error.h"
#include "base/options.h"

/* A zeroed one is no program. */
struct launch {
	pid_t pid;
	bool held;
	bool ended; /* by itself, with `status` */
	int status;
};

struct launch_request {
	const char *path;
	struct words command;
	struct words settings; /* K=V */
	const char *out;       /* the file that its output is added to; NULL for standard error */
	bool hold;	       /* on Linux, at its first instruction until it is released */
	unsigned wrappers;     /* how many programs, such as env, exec before the one to hold */
};

bool launch_start(struct launch *launch, const struct launch_request *request, struct error *error);
void launch_release(struct launch *launch);
/* Whether it has ended, or does within that time. */
bool launch_ends_within(struct launch *launch, int64_t ns);
/* Ends it and its descendants, if it still runs. */
void launch_end(struct launch *launch);

#endif
