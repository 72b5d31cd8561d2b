/*
 * An endpoint's answer, as it goes into a line. Jansson says whether it is JSON, but the text is
 * then copied token by token, so that numbers keep their digits.
 */
#ifndef XT_POLL_BODY_H
#define XT_POLL_BODY_H

#include "base/error.h"
#include "poll/secrets.h"

/* Adds it without blanks between tokens, credentials or raw controls. Errors quote none of it. */
bool body_add_compact(struct buf *to, struct str body, const struct secrets *secrets,
		      struct error *error);
/* Adds a compact body for reading: "queue.depth=3  peers=[1,2]". */
void body_add_fields(struct buf *to, struct str compact);

/* Adds valid UTF-8 as a JSON string. */
void body_add_string(struct buf *to, struct str text);

#endif
