/*
 * A binary property list may refer to one value from many places, and libplist makes a copy for
 * each, by recursion. So a few bytes could fill the memory or the stack.
 */
#ifndef XT_BUNDLE_PLIST_SIZE_H
#define XT_BUNDLE_PLIST_SIZE_H

#include "base/str.h"

/* Whether all of its references lead somewhere, to a tree in proportion to the bytes. */
bool plist_size_is_sound(struct str bytes);

#endif
