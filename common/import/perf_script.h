/* The text of Linux's `perf script`, with or without call graphs and --header, and with any -F. */
#ifndef XT_IMPORT_PERF_SCRIPT_H
#define XT_IMPORT_PERF_SCRIPT_H

#include "import/text_profiles.h"

bool is_perf_script(struct str start);
profile_opener perf_script_reader_new;

#endif
