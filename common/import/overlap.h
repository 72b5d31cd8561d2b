/*
 * A recording may hold one table several times over, with different settings, and an event can
 * then be in more than one. This passes on each row of a later part unless an earlier part had it.
 * Equal rows within a part are distinct events, and stay.
 */
#ifndef XT_IMPORT_OVERLAP_H
#define XT_IMPORT_OVERLAP_H

#include "table/source.h"

/* Takes over the source. */
struct source *overlap_remove(struct source *source);

#endif
