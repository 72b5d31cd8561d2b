/* Budget files that are built in. */
#ifndef XT_JUDGE_PRESET_H
#define XT_JUDGE_PRESET_H

#include "base/str.h"

#define PRESET_NAMES "idle|idle-mac|active|allocs|leaks|footprint|footprint-media|hitches|launch|v8"

/* NULL if there is none of that name. */
const char *preset_text(const char *name);
/* The preset's first comment, which says what input it takes. */
struct str preset_subject(const char *name);

#endif
