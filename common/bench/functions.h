/* Which functions changed, from further runs under a recorder. */
#ifndef XT_BENCH_FUNCTIONS_H
#define XT_BENCH_FUNCTIONS_H

#include "bench/bench.h"
#include "bench/folder.h"

/*
 * Call after bench_time. Records into the folder, draws the flame graph there if the folder is to
 * be kept, and fills in the bench's functions or says why it cannot.
 */
void bench_find_functions(struct bench *bench, struct bench_folder *folder);

#endif
