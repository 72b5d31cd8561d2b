/* Processes and threads with their names: form.template's, else those in the run's own tables. */
#ifndef XT_BUNDLE_ACTORS_H
#define XT_BUNDLE_ACTORS_H

#include "bundle/run.h"
#include "table/source.h"

struct actors *actors_new(struct bundle_run *run);
void actors_free(struct actors *actors);

/* These take a reference to an array. The result is never freed, and is NULL on an error. */
const struct actor *actors_process(struct actors *actors, uint64_t reference, struct error *error);
const struct actor *actors_thread(struct actors *actors, uint64_t reference, struct error *error);

/* Only the number, which is NO_VALUE if unknown. */
bool actors_process_pid(struct actors *actors, uint64_t reference, uint64_t *pid,
			struct error *error);
bool actors_thread_pid(struct actors *actors, uint64_t reference, uint64_t *pid,
		       struct error *error);

/* The process with that number. */
const struct actor *actors_by_pid(struct actors *actors, uint64_t pid, struct error *error);

#endif
