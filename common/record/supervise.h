/*
 * Runs a recorder to its end. It is out of the terminal's reach, and gets at most one SIGINT, and
 * none once it saves. Only one that has not begun is ever killed.
 */
#ifndef XT_RECORD_SUPERVISE_H
#define XT_RECORD_SUPERVISE_H

#include "record/recorder.h"

/* From now on SIGINT, SIGTERM, SIGHUP and SIGQUIT are only counted. */
void catch_interruptions(void);
int interruptions(void);

/* Also starts and stops the launched program and the snapshots. It does not judge the result. */
bool supervise(struct capture *capture, struct error *error);

#endif
