/*
 * The files of a report in a folder. They take the place of an earlier report's only once all are
 * written, and nothing else there is touched. A report whose edits cannot be told is kept in a
 * folder. Any failure ends the program.
 */
#ifndef XT_REPORT_DIR_H
#define XT_REPORT_DIR_H

enum report_file { REPORT_CHART, REPORT_FLAME, REPORT_DOCUMENT, REPORT_FILES };

#define REPORT_STEM "PROFILE_REPORT"

const char *report_file_name(enum report_file file);

/* Refuses a folder in which a file of one of those names is not a report's, or was edited. */
void report_dir_check(const char *directory);
/* Sends `output` to that file. */
void report_dir_begin(enum report_file file);
/* Puts the files in the folder, which is made if need be, and gives `output` back. */
void report_dir_commit(const char *directory);

#endif
