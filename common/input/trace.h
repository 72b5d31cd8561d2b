/* A .trace bundle, read directly where that is certain, and else through xctrace. */
#ifndef XT_INPUT_TRACE_H
#define XT_INPUT_TRACE_H

#include "input/export_file.h"
#include "input/query.h"
#include "input/run_dir.h"
#include "sample/frame.h"

/* `run_dir` is the directory that holds it, or NULL. What is wrong with it shows when it is read.
 */
struct trace *trace_open(const char *path, const struct run_dir *run_dir, enum via via);
void trace_close(struct trace *trace);

const struct toc *trace_toc(struct trace *trace, struct error *error);
bool trace_read(struct trace *trace, const struct table_request *request, struct open_table *table,
		struct error *error);
/* NULL unless it is read directly. */
struct bundle *trace_bundle(const struct trace *trace);
/* Whether its run directory keeps xctrace's export of that table. */
bool trace_keeps(const struct trace *trace, struct str schema);

#endif
