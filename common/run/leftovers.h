/*
 * xctrace leaves gigabytes of temporary files. It is given a TMPDIR of its own, which is then
 * removed. What appears in the shared folders may be another recording's, so it is only named.
 */
#ifndef XT_RUN_LEFTOVERS_H
#define XT_RUN_LEFTOVERS_H

#include "base/file.h"

/* A zeroed one watches nothing. */
struct leftovers {
	char *own_folder;
	struct names before;
};

/* Lasting: TMPDIR as it was when this was first called, or /tmp. */
const char *users_temp_folder(void);

/* Sets TMPDIR. */
bool leftovers_watch(struct leftovers *leftovers, struct error *error);
void leftovers_remove(struct leftovers *leftovers);

#endif
