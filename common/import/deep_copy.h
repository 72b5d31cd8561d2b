/*
 * A call tree as Instruments' Deep Copy puts it on the clipboard, in time, cycles or bytes. Each
 * row with weight of its own gives one sample; rows of processes, threads and states give columns.
 */
#ifndef XT_IMPORT_DEEP_COPY_H
#define XT_IMPORT_DEEP_COPY_H

#include "import/text_profiles.h"

bool is_deep_copy(struct str start);
profile_opener deep_copy_reader_new;

#endif
