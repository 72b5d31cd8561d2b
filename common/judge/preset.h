/* Budget files that are built in. */
#ifndef XT_JUDGE_PRESET_H
#define XT_JUDGE_PRESET_H

#include "base/str.h"

/* In the order of preset_text's numbers, from 1, as OPTION_CHOICE counts. */
#define PRESET_NAMES "idle|idle-mac|active|allocs|leaks|footprint|footprint-media|hitches|launch|v8"

const char *preset_text(int number);
/* What it takes as input: its first comment. */
struct str preset_subject(int number);

#endif
