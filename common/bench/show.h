/* The result of a bench, written to `output`. */
#ifndef XT_BENCH_SHOW_H
#define XT_BENCH_SHOW_H

#include "bench/bench.h"
#include "table/view.h"

/* Markdown is made to be posted, so it has the commands' arguments only with `shows_arguments`. */
void bench_show(const struct bench *bench, const struct view_options *options,
		bool shows_arguments);

#endif
