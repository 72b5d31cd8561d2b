/*
 * An opened input: a bundle, an export, the profile of another tool or a stream of rows, by itself
 * or in a run directory. It is opened once, and then asked what it holds and read, as often as need
 * be. Errors leave its name out.
 */
#ifndef XT_INPUT_RECORDING_H
#define XT_INPUT_RECORDING_H

#include "import/text_profiles.h"
#include "input/trace.h"
#include "table/catalogue.h"

struct recording {
	const char *name; /* for messages */
	const struct query *query;
	const struct run_dir *run_dir; /* if the path is one */
	bool is_baseline;	       /* see namer_begin */
	struct operands *operands;     /* if set, others that it may borrow stacks from */

	/* One of these three is set, unless a run directory holds no recording. */
	struct trace *trace;
	struct export_file *export;
	struct reader *text;	      /* only peeked at; see recording_bytes */
	profile_opener *open_profile; /* reads that text, unless it is rows */

	bool run_was_noted;
	/* How its program ended, once a reading has found that it failed. */
	struct str failure;
};

/* "-" is standard input. The query must outlast it. Close it also after an error. */
struct recording *recording_open(const char *path, const struct query *query, struct error *error);
struct recording *recording_open_or_die(const char *path, const struct query *query);
void recording_close(struct recording *recording);
/* Ends the program if there is an error, naming the recording. */
void recording_die_on(const struct recording *recording, struct error *error);

static inline bool recording_has_tables(const struct recording *recording)
{
	return recording->trace || recording->export;
}

static inline bool recording_is_stream(const struct recording *recording)
{
	return recording->text && !recording->open_profile;
}

/* All that its table of contents lists, which for an export can be more than it holds. */
const struct toc *recording_toc(struct recording *recording, struct error *error);
/* For one that has tables: those that can be read, in all runs and in the one that the query means.
 */
const struct toc *recording_tables(struct recording *recording, struct error *error);
const struct toc_run *recording_run(struct recording *recording, struct error *error);
/* Whether a table that the run does not list is worth asking xctrace for. */
bool recording_may_have_track(const struct recording *recording, const struct toc_run *run,
			      struct str schema);

/*
 * What it is mainly about. Some templates take samples too and are about something else, which
 * counts unless `prefers_samples` is set. A stream is what its first row is.
 */
enum table_kind recording_kind(struct recording *recording, bool prefers_samples,
			       struct error *error);
/* The facts of a run of it; with NULL, those that do not come from its own tables or rows. */
struct run_facts recording_facts(const struct recording *recording, const struct toc_run *run);
/* For whatever reads how the program ended; see sample/failure.h. */
void recording_meet_ending(struct recording *recording, struct str ending);
/*
 * For a gate, after the reading: fails if the program did, unless the query ignores that. Any other
 * error is replaced, as the failure is its likely cause.
 */
bool recording_confirm_success(const struct recording *recording, struct error *error);
/* Its length as far as is known before it is read, or 0. */
uint64_t recording_length(struct recording *recording, struct error *error);

/* What the query asks for, for a caller to add to. */
struct table_request recording_request(const struct recording *recording);
/* `can_restart` is as for export_file_read. Close the table whatever this returns. */
bool recording_open_table(struct recording *recording, const struct table_request *request,
			  bool can_restart, struct open_table *table, struct error *error);
bool recording_close_table(struct recording *recording, struct open_table *table,
			   struct error *error);

/* Its text from the start, for the caller to close. A pipe gives it once, unless it is spooled. */
struct reader *recording_bytes(struct recording *recording, struct error *error);
bool recording_spool(struct recording *recording, struct error *error);

/* The table that rows of a stream are of. `row` has no fields if there is only a header. */
struct row_table {
	struct str schema; /* empty if they do not say, and their columns do not give it away */
	enum table_kind kind;
};

struct row_table table_of_row(const struct row *row);

/* The inputs of a command line that are read as one. Each is opened when it is first needed. */
struct operands {
	struct words paths;
	const struct query *query;
	bool are_baseline;
	struct recording **opened;
};

/* NULL on an error, which names the file. */
struct recording *operands_at(struct operands *operands, size_t index, struct error *error);
void operands_close(struct operands *operands);

#endif
