/*
 * Runs a recorder to its end. The terminal's signals do not reach it. It gets at most one SIGINT,
 * and none once it is saving. It is killed only if it has not begun to record.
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
