/*
 * A file of xctrace's XML, whose tables can be read in any order and more than once. Only the end
 * of the file shows all that it holds, so listing the tables takes a pass over it, for which a pipe
 * is spooled.
 */
#ifndef XT_INPUT_EXPORT_FILE_H
#define XT_INPUT_EXPORT_FILE_H

#include "input/choose.h"
#include "xml/export.h"

/* A table that is being read. A zeroed one is closed. */
struct open_table {
	struct source *source;
	struct toc_run run; /* its number and facts, without tables */
	struct export_pass *pass;
	struct export_file *own_file; /* that xctrace wrote for this table alone */
};

/*
 * Reads as far as the first row. The reader has only been peeked at, and is taken over. `described`
 * is read as if it came before the file. `name` is that of the table that the user asked for.
 */
struct export_file *export_file_open(struct reader *reader, const struct toc *described,
				     struct str name, struct error *error);
void export_file_close(struct export_file *file);

/* The schema of the first table with rows, or empty. */
struct str export_file_first(const struct export_file *file);
/* False once a pipe has been read without being spooled. */
bool export_file_can_reread(const struct export_file *file);
/* False for a table of contents alone. */
bool export_file_has_tables(const struct export_file *file);
/* The tables that it holds, in runs that have the facts of its table of contents. */
const struct toc *export_file_tables(struct export_file *file, struct error *error);
/* What its table of contents lists, together with the tables that it holds and their rows. */
const struct toc *export_file_toc(struct export_file *file, struct error *error);
/* Its bytes from the start, for the caller to close. */
struct reader *export_file_bytes(struct export_file *file, struct error *error);

/*
 * Opens the table that is asked for. If `can_restart` is set, or the file is a pipe, the first
 * table is taken without a pass to list the others, provided that it could be the right one.
 */
bool export_file_read(struct export_file *file, const struct table_request *request,
		      bool can_restart, struct open_table *table, struct error *error);
/*
 * If the rest of the file showed that the table was the wrong one, the error becomes
 * ERROR_WRONG_TABLE. Reading again then gives the right one, unless the file was a pipe.
 */
bool open_table_close(struct open_table *table, struct error *error);

#endif
