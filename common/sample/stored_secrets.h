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

/*
 * Whether it has none of the signs that come with a credential. This is quick enough for every row,
 * as it reads up to 15 bytes past the text, which a reader's slack allows.
 */
static ALWAYS_INLINE bool stored_text_is_safe(struct str text)
{
	typedef signed char block __attribute__((vector_size(16)));
	const block places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
	block marks = {0};
	block bytes;
	uint64_t words[2];

	for (size_t done = 0; done < text.size; done += 16) {
		signed char left = (signed char)(text.size - done < 16 ? text.size - done : 16);

		memcpy(&bytes, text.data + done, 16);
		marks |= (block)(((bytes == '=') | (bytes == '@') | (bytes == '?') |
				  (bytes == '#')) &
				 (places < left));
	}
	memcpy(words, &marks, 16);
	return !(words[0] | words[1]);
}

#endif
