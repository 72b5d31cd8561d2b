/* Other programs, started without a shell. */
#ifndef XT_BASE_CHILD_H
#define XT_BASE_CHILD_H

#include <sys/types.h>

#include "base/buf.h"

/* In place of a descriptor: /dev/null. */
enum { CHILD_NULL = -1 };

/* Looks for argv[0] on PATH. Returns the process id, or -1 with the cause in errno. */
pid_t child_start(const char *const argv[], int input, int out, int errors);
/* The status as waitpid gives it. */
int child_wait(pid_t child);
/* A pipe whose ends later children do not inherit. */
bool child_pipe(int ends[2]);

/* Adds `word` so that a shell would read it back as one word: for commands shown to the user. */
void shell_quote(struct buf *to, struct str word);

#endif
