/* Other programs, started without a shell. */
#ifndef XT_BASE_CHILD_H
#define XT_BASE_CHILD_H

#include <sys/types.h>

#include "base/buf.h"

/* In place of a descriptor: /dev/null. */
enum { CHILD_NULL = -1 };

/* Looks for argv[0] on PATH. Returns the process id, or -1 with the cause in errno. */
pid_t child_start(const char *const argv[], int input, int out, int errors);
/* The same in a session of its own, which a Ctrl-C at the terminal does not reach. */
pid_t child_start_apart(const char *const argv[], int input, int out, int errors);
/* The file that such a name would run, to be freed; or NULL. */
char *child_find(const char *name);

/* The status as waitpid gives it. */
int child_wait(pid_t child);
/* Waits at most `ns`. If true, the child is gone and `status` is set. */
bool child_ends_within(pid_t child, int64_t ns, int *status);
/* Adds "exited with status 3", or the like for a signal. */
void child_add_ending(struct buf *to, int status);

/* A pipe whose ends later children do not inherit. */
bool child_pipe(int ends[2]);

/* Adds `word` so that a shell would read it back as one word: for commands shown to the user. */
void shell_quote(struct buf *to, struct str word);

/* The path and a suffix, in a form that cannot be taken for an option. To be freed. */
char *path_as_operand(struct str path, const char *suffix);

#endif
