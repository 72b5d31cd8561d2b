/* Values as text in stream form: those that a cell holds as text, and any as part of a message. */
#ifndef XT_BUNDLE_TEXT_H
#define XT_BUNDLE_TEXT_H

#include "base/buf.h"
#include "bundle/run.h"
#include "bundle/types.h"

struct texts *texts_new(struct bundle_run *run);
void texts_free(struct texts *texts);

struct typed_value {
	const struct value_type *type;
	uint64_t value;
};

static inline bool value_is_absent(struct typed_value value)
{
	return value.value == NO_VALUE
		       ? value.type->decoding != AS_BITS
		       : value.value == UINT32_MAX && value.type->decoding >= AS_CORE;
}

/* What a cell of that value holds. A type that has no text is ERROR_UNSUPPORTED. */
bool texts_add(struct texts *texts, struct buf *to, struct typed_value value, struct error *error);

/* Replaces a value of the type "any" with the one that it holds, or with a text of several. */
bool texts_unwrap(struct texts *texts, struct typed_value *value, struct error *error);

#endif
