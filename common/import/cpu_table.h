/* The tables of a recording that hold CPU samples. */
#ifndef XT_IMPORT_CPU_TABLE_H
#define XT_IMPORT_CPU_TABLE_H

#include "sample/sample.h"
#include "table/catalogue.h"
#include "table/source.h"

bool is_cpu_table(struct str schema);
/* Whether it comes from the processor's counters. Its samples may all lack a stack. */
bool is_counter_table(struct str schema);
/* The mnemonics or types that are read of it, ending with NULL; or NULL for another table. */
const char *const *cpu_table_needs(struct str schema);

/*
 * The source stays the caller's. `flags` are sample_flags. An event without a stack may still have
 * the stack's pc.
 */
struct sample_reader *cpu_table_reader_new(struct source *source, unsigned flags);

#endif
