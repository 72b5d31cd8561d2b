/*
 * A stored stream may have credentials in the URLs of scripts. Frames lose them when they are kept;
 * this is for the fields that a view shows as text.
 */
#ifndef XT_SAMPLE_STORED_SECRETS_H
#define XT_SAMPLE_STORED_SECRETS_H

#include "table/escape.h"

/* `field` itself if it has no credential, or else a masked text that is never freed. */
struct str stored_name_masked(struct str field);
/* The same for `stack` or `addrs`. A masked text replaces the content of `scratch`. */
struct str stored_frames_masked(struct buf *scratch, struct str field);

/* True of nearly all names, and quick enough to ask of every row. */
static ALWAYS_INLINE bool stored_name_is_safe(struct str field)
{
	return is_plain_ascii(field, '=', '@') && is_plain_ascii(field, '?', '#');
}

#endif
