/* The sample stream, as TSV or NDJSON, with its columns in any order or with no header at all. */
#ifndef XT_PROFILE_STREAM_READER_H
#define XT_PROFILE_STREAM_READER_H

#include "profile/sample.h"
#include "table/row_reader.h"

columns_guess sample_columns_guess;

/* The rows stay the caller's. `flags` are sample_flags. */
struct sample_reader *stream_reader_new(struct row_reader *rows, unsigned flags);

#endif
