/*
 * The credentials of requests, so that they can be taken out of what a server echoes. Not every
 * word of a request is one: hiding the 10 of "?limit=10" would spoil the figures. A zeroed set is
 * empty.
 */
#ifndef XT_POLL_SECRETS_H
#define XT_POLL_SECRETS_H

#include "base/buf.h"
#include "base/intern.h"
#include "base/secrets.h"

struct secrets {
	LIST(struct str) list; /* their spellings, longest first */
	struct intern texts;
	bool starts[UINT8_MAX + 1]; /* by byte: whether one starts with it */
};

/* These two take parts of a URL as they are written there. */
void secrets_add_login(struct secrets *secrets, struct str user, struct str password);
void secrets_add_query(struct secrets *secrets, struct str query);
void secrets_add_header(struct secrets *secrets, struct str name, struct str value);
void secrets_free(struct secrets *secrets);

/* A short credential is hidden only as a whole word of prose: elsewhere it is a coincidence. */
enum secret_place { IN_PROSE, IN_KEY_OR_NUMBER };

/*
 * Adds `text` with REDACTED for each credential, and returns whether there was one. If escapes
 * disguised one, they are undone in all of the text.
 */
bool secrets_hide(const struct secrets *secrets, struct buf *to, struct str text,
		  enum secret_place place);

#endif
