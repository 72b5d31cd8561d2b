/*
 * The one place that recognises an input and picks its reader. A bundle or an export gives one of
 * its tables, a stream its rows, and a run directory what its recording does.
 * Errors leave the name out; it is in `name`.
 */
#ifndef XT_INPUT_INPUT_H
#define XT_INPUT_INPUT_H

#include "import/text_profiles.h"
#include "input/choose.h"
#include "input/run_dir.h"
#include "table/row_reader.h"
#include "table/source.h"
#include "xml/export.h"

enum via { VIA_EITHER, VIA_XCTRACE, VIA_BUNDLE };

struct input_options {
	struct table_request request;
	int via;
	/*
	 * Takes the first table that could be the right one, without searching a large export for
	 * more. If that proves wrong, the error is ERROR_LOOK_AHEAD.
	 */
	bool hasty;
	/* If set, an export is read as if this came before it. */
	const struct toc *described;
	/* If set, the same recording as another input has it open. It stays that one's. */
	struct bundle *bundle;
	/* If set, samples get names from its binaries. */
	struct namer *namer;
};

/* --table, --run and --via. */
extern const struct option input_option_table[];

struct input {
	const char *name;
	/* One of these is set, unless the file is only a table of contents. */
	struct source *source;
	struct row_reader *rows;
	/* For the profile of another tool. It reads from `reader`. */
	profile_opener *open_profile;

	const char *path;
	const struct run_dir *run_dir; /* if the path is one */
	const char *recording;	       /* the path, or else what that holds */
	struct input_options options;
	struct reader *reader;
	struct bundle *bundle;
	struct export_contents contents;
	struct toc exported_toc; /* from xctrace */
	uint64_t run;		 /* that is being read, like `schema` */
	struct str schema;
	bool surveyed;
};

/* Of a run directory, the recording in it, or NULL; of anything else, the same path. */
const char *path_of_recording(const char *path);
/* Also a run directory whose recording is one. */
bool path_is_bundle(const char *path);
/* Whether it can be read a second time, which a pipe cannot. */
bool path_can_reopen(const char *path);
/* A bundle, or a file of XML: either may hold several tables, and can be opened again. */
bool path_is_recording(const char *path);

/* Close the input whatever these return. */
bool input_open(struct input *input, const char *path, const struct input_options *options,
		struct error *error);
/* Reads only what the recording holds. The result is the input's. */
const struct toc *input_open_toc(struct input *input, const char *path,
				 const struct input_options *options, struct error *error);
/* Call after the last row: only now may it be certain that the right table was read. */
bool input_confirm(struct input *input, struct error *error);
/* What a table of contents says of the run that is being read, or NULL. */
const struct toc_run *input_described_run(const struct input *input);
void input_close(struct input *input);

#endif
