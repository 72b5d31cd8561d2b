/* The command of a recording, as it is shown and kept. */
#ifndef XT_RECORD_RECORD_COMMAND_H
#define XT_RECORD_RECORD_COMMAND_H

#include "record/recorder.h"

/* What a shell calls the process that it has just launched. */
#define LAUNCHED_PID "$!"

/* One line for a shell. Without `values`, a variable of --env is set from the shell's own. */
void record_command_add(struct buf *to, const struct recording *recording, bool values);
/* Writes command.txt and the keys of the metadata, without the values. */
bool record_command_keep(const struct recording *recording, struct error *error);

#endif
