/* Extended regular expressions that users type. */
#ifndef XT_BASE_PATTERN_H
#define XT_BASE_PATTERN_H

#include <regex.h>

#include "base/error.h"

/* It only tells whether a text matches. The error quotes the text and says how to mend it. */
bool pattern_compile(regex_t *pattern, const char *text, struct error *error);

#endif
