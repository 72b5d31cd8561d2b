/*
 * Reports of macOS's sample(1), one or several in a row. Each node of the call graph that counts
 * more than its children gives one row, of wall-clock time.
 */
#ifndef XT_IMPORT_SAMPLE_REPORT_H
#define XT_IMPORT_SAMPLE_REPORT_H

#include "import/text_profiles.h"

bool is_sample_report(struct str start);
profile_opener sample_report_reader_new;

#endif
