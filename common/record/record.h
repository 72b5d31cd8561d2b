/* From a request to a finished run directory. */
#ifndef XT_RECORD_RECORD_H
#define XT_RECORD_RECORD_H

#include "record/recorder.h"

/* Returns the directory's path, to be freed; or NULL, and then what was there before still is. */
char *record(const struct record_request *request, struct error *error);

/* Adds the command that `record` would run, as a line for a shell, and changes nothing. */
bool record_dry_run(const struct record_request *request, struct buf *to, struct error *error);

#endif
