/* The credentials of a launched command, to take them out of what it or a recorder says. */
#ifndef XT_RECORD_ECHOES_H
#define XT_RECORD_ECHOES_H

#include "base/buf.h"
#include "base/mem.h"
#include "base/options.h"

/* A zeroed one is empty. Its texts are never freed. */
struct echoes {
	LIST(struct str) secrets; /* longest first */
};

/*
 * In XML, only a credential that looks random is hidden: the password "postgres" may also be the
 * name of a process.
 */
enum echo_place { ECHO_IN_MESSAGES, ECHO_IN_XML };

/* Adds to those that it has. */
void echoes_find(struct echoes *echoes, struct words command, struct words settings);
void echoes_free(struct echoes *echoes);

/* Adds `text` with REDACTED for each credential. */
void echoes_add(const struct echoes *echoes, struct buf *to, struct str text,
		enum echo_place place);
/* Writes that. A failure leaves its cause in errno. */
bool echoes_write(const struct echoes *echoes, int fd, struct str text, enum echo_place place);
/* The same for all that the file `from` holds. */
bool echoes_copy(const struct echoes *echoes, int from, int to, enum echo_place place);

#endif
