/* The sample stream, as TSV or NDJSON, with its columns in any order or with no header at all. */
#ifndef XT_SAMPLE_STREAM_READER_H
#define XT_SAMPLE_STREAM_READER_H

#include "sample/sample.h"
#include "table/row_reader.h"

columns_guess sample_columns_guess;

/* Makes samples of the rows of another table. */
struct row_importer {
	/* Is asked whenever the columns change to ones without a weight. */
	bool (*accepts)(struct row_importer *importer, const struct columns *columns);
	/* NULL on an error. */
	struct sample *(*import)(struct row_importer *importer, const struct row *row,
				 struct error *error);
	void (*close)(struct row_importer *importer);
};

/* The rows stay the caller's, and the importer is taken over. `flags` are sample_flags. */
struct sample_reader *stream_reader_new(struct row_reader *rows, struct row_importer *importer,
					unsigned flags);

/* A frame that has only names, which are in stream form. Either may be empty. */
frame_id frame_of_names(struct str image, struct str function);

/* For a reader made with neither rows nor importer: the sample of one row. */
struct sample *stream_reader_take(struct sample_reader *reader, const struct row *row,
				  struct error *error);

#endif
