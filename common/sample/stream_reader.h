/* The rows of the sample stream, with their columns in any order or with no header at all. */
#ifndef XT_SAMPLE_STREAM_READER_H
#define XT_SAMPLE_STREAM_READER_H

#include "sample/sample.h"
#include "table/row_reader.h"

columns_guess sample_columns_guess;
/* Whether rows with these columns, which name no table, are samples. */
bool columns_are_of_samples(const struct columns *columns);

/* `flags` are sample_flags. */
struct stream_reader *stream_reader_new(unsigned flags);
void stream_reader_free(struct stream_reader *reader);
/* The sample is valid as long as the row. NULL on an error. */
struct sample *stream_reader_take(struct stream_reader *reader, const struct row *row,
				  struct error *error);

/* A frame that has only names, which are in stream form. Either may be empty. */
frame_id frame_of_names(struct str image, struct str function);

#endif
