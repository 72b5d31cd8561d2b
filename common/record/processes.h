/* The processes of this machine. */
#ifndef XT_RECORD_PROCESSES_H
#define XT_RECORD_PROCESSES_H

#include <sys/types.h>

#include "base/file.h"

/* The process with that id, or the only one of that name; else 0. */
pid_t process_find(const char *id_or_name, struct error *error);
/* The real path of what it runs, to be freed; NULL if it has ended or may not be asked. */
char *process_executable(pid_t pid);
/* The real paths of what a child has open, and of what its descendants have open for writing. */
struct names processes_files_of_family(pid_t child);

/* These send SIGTERM, and SIGKILL to what is left after some seconds. */

/* Ends this user's processes of that very file, other than those that this one descends from. */
void processes_end_running(const char *executable);
/* Ends a child with all that descends from it. The child is still to be waited for. */
void processes_end_family(pid_t child);

#endif
