/*
 * The strings and arrays of one run, which its rows refer to by number. Each file is loaded when
 * first needed, and kept out of memory if large. Every reference is checked.
 */
#ifndef XT_BUNDLE_UNIQUERS_H
#define XT_BUNDLE_UNIQUERS_H

#include <stdint.h>

#include "base/error.h"
#include "base/str.h"

struct uniquers;

/* A zeroed one is empty, and one can serve many look-ups. Free `items`. */
struct numbers {
	uint64_t *items;
	size_t count;
	size_t capacity;
};

/* Names such as "XRThreadTypeID", by the numbers that typed arrays use. They are never freed. */
struct type_names {
	struct str *items;
	size_t count;
	size_t capacity;
};

/* `root` must outlast the result. `folder` is inside the bundle. */
struct uniquers *uniquers_new(const char *root, const char *folder);
void uniquers_free(struct uniquers *uniquers);
/* Verifies the checksums of the files that have been used. Call it after the last row. */
bool uniquers_finish(struct uniquers *uniquers, struct error *error);

/* The text is in stream form, and lasts until the next call. */
bool uniquers_string(struct uniquers *uniquers, uint64_t reference, struct str *text,
		     struct error *error);
bool uniquers_array(struct uniquers *uniquers, uint64_t reference, struct numbers *to,
		    struct error *error);
/* An array that must hold exactly two numbers to be the `what` that the caller expects. */
bool uniquers_pair(struct uniquers *uniquers, uint64_t reference, const char *what,
		   uint64_t pair[2], struct error *error);
/* Pairs of a type's number, which is below the count of names, and a value. */
bool uniquers_typed_array(struct uniquers *uniquers, uint64_t reference, struct numbers *to,
			  struct error *error);
/* NULL on an error. */
const struct type_names *uniquers_type_names(struct uniquers *uniquers, struct error *error);

#endif
