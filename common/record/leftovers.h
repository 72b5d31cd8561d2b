/*
 * xctrace leaves gigabytes of temporary files. It is given a TMPDIR of its own, which is then
 * removed. What appears in the shared folders is removed if xctrace was seen to have it open; else
 * it may be another recording's, and is only named.
 */
#ifndef XT_RECORD_LEFTOVERS_H
#define XT_RECORD_LEFTOVERS_H

#include <sys/types.h>

#include "base/file.h"

/* A zeroed one watches nothing. */
struct leftovers {
	char *own_folder;
	struct names before;
	struct names own; /* in the shared folders */
	int64_t began;	  /* these two are on the steady clock */
	int64_t next_look;
};

/* TMPDIR as it was when this was first called, or /tmp. It is never freed. */
const char *users_temp_folder(void);

/* Sets TMPDIR. */
bool leftovers_watch(struct leftovers *leftovers, struct error *error);
/* Call often while the recorder runs. */
void leftovers_look(struct leftovers *leftovers, pid_t recorder);
void leftovers_remove(struct leftovers *leftovers);

#endif
