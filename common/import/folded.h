/*
 * Folded stacks: lines of frames joined by ';', a space and a weight. They say neither what the
 * weight counts nor how many samples make it up, so `event` and `count` stay empty.
 */
#ifndef XT_IMPORT_FOLDED_H
#define XT_IMPORT_FOLDED_H

#include "base/reader.h"
#include "sample/sample.h"

/* Whether a file that starts with this text holds them. */
bool is_folded(struct str start);

/* The reader stays the caller's. `flags` are sample_flags. */
struct sample_reader *folded_reader_new(struct reader *reader, unsigned flags);

#endif
