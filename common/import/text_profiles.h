/* The profiles of other tools that are lines of text. */
#ifndef XT_IMPORT_TEXT_PROFILES_H
#define XT_IMPORT_TEXT_PROFILES_H

#include "base/reader.h"
#include "sample/sample.h"

/* The reader stays the caller's. `flags` are sample_flags. */
typedef struct sample_reader *profile_opener(struct reader *reader, unsigned flags);

/* What reads a file that starts with this text, less its BOM and blanks; or NULL. */
profile_opener *text_profile_opener(struct str start);

#endif
