/*
 * V8's CPU profiles: a .cpuprofile of either form, or all those in a Chrome trace. A sample weighs
 * the time until the next. Its process is V8_PROCESS, and if any function of the file has a reason
 * not to be optimised, the further column V8_DEOPT_COLUMN has that of the leaf.
 */
#ifndef XT_IMPORT_V8_H
#define XT_IMPORT_V8_H

#include "base/reader.h"
#include "sample/sample.h"

/* The reader stays the caller's. `flags` are sample_flags. */
struct sample_reader *v8_reader_new(struct reader *bytes, unsigned flags);

#endif
