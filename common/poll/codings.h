/* The ways in which a server commonly respells a text that it was sent. */
#ifndef XT_POLL_CODINGS_H
#define XT_POLL_CODINGS_H

#include "base/buf.h"

/* The last two digits of the usual alphabet, and of that for URLs. */
#define BASE64_USUAL "+/"
#define BASE64_FOR_URLS "-_"

/* Without padding. */
void base64_add(struct buf *to, struct str bytes, const char *last_digits);
/* Of the usual alphabet, as far as the text is in it. */
void base64_add_decoded(struct buf *to, struct str text);

void percent_add_decoded(struct buf *to, struct str text);
/* Undoes one layer of the escapes of URLs, JSON and HTML. All else is added as it is. */
void escapes_add_decoded(struct buf *to, struct str text);

#endif
