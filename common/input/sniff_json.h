/* What kind of JSON document a file is, by the keys of its first value. */
#ifndef XT_INPUT_SNIFF_JSON_H
#define XT_INPUT_SNIFF_JSON_H

#include "base/reader.h"

/*
 * Whether `text`, which is the reader's bytes from the first that matters, starts a V8 profile or a
 * Chrome trace. It may peek further, which moves those bytes. A kind that xt knows and does not
 * read sets the error.
 */
bool sniff_v8(struct reader *reader, struct str *text, struct error *error);

#endif
