/* The tables of a recording that hold CPU samples. */
#ifndef XT_IMPORT_CPU_TABLE_H
#define XT_IMPORT_CPU_TABLE_H

#include "profile/sample.h"
#include "table/source.h"

/* The best first, ending with NULL. */
extern const char *const cpu_table_schemas[];
/* All that is read of them, ending with NULL. */
extern const char *const cpu_table_mnemonics[];

bool is_cpu_table(struct str schema);

/* The source stays the caller's. `flags` are sample_flags. A table without one stack is an error.
 */
struct sample_reader *cpu_table_reader_new(struct source *source, unsigned flags);

#endif
