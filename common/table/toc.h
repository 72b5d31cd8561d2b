/*
 * What a recording holds, whether a bundle, xctrace or export XML told us. Texts are in stream form
 * and kept until the program ends (escape_keep); what is unknown is empty. There is no place for
 * the recorded environment or command line, so they cannot be printed.
 */
#ifndef XT_TABLE_TOC_H
#define XT_TABLE_TOC_H

#include <stdint.h>

#include "base/mem.h"
#include "base/str.h"

enum toc_fact {
	TOC_TEMPLATE,
	TOC_START_DATE, /* ISO 8601 */
	TOC_END_REASON,
	TOC_INSTRUMENTS, /* its version */
	TOC_DEVICE,	 /* the model, else the name */
	TOC_OS,
	TOC_TARGET, /* the name of the recorded process */
	TOC_FACTS
};

struct toc_process {
	struct str pid;
	struct str name;
	struct str path;
};

struct toc_setting {
	struct str name;
	struct str value; /* a list is separated by spaces, with items perhaps in double quotes */
};

/* A schema can have several of these in one run. */
struct toc_table {
	struct str schema; /* for the detail of a track, see toc_add_detail */
	struct str track;  /* these two are empty unless it is a detail */
	struct str detail;
	bool counted;
	uint64_t rows;
	LIST(struct toc_setting) settings;
};

struct toc_run {
	uint64_t number;
	uint64_t duration_ns; /* 0 if unknown */
	struct str facts[TOC_FACTS];
	struct str exit; /* the status of the program, or the signal that ended it */
	bool attached;	 /* to a program that was running already */
	LIST(struct toc_process) processes;
	LIST(struct toc_table) tables;
};

/* A zeroed one is empty. */
struct toc {
	LIST(struct toc_run) runs;
};

/*
 * The run of that number, added if new. Adding a run or a table invalidates pointers to the others.
 */
struct toc_run *toc_run(struct toc *toc, uint64_t number);
struct toc_table *toc_add_table(struct toc_run *run, struct str schema);
/* Adds the detail of a track (Allocations, Leaks), under a schema name of xt's making. */
struct toc_table *toc_add_detail(struct toc_run *run, struct str track, struct str detail);
/*
 * The same for an export, which shows only the attributes of a row: NULL if no attribute identifies
 * the detail.
 */
struct toc_table *toc_add_detail_with(struct toc_run *run, struct str attribute);
/* The same for a name that a user gave: NULL if it is not one of the well-known details. */
struct toc_table *toc_add_detail_named(struct toc_run *run, struct str name);
/* The first of that schema, or NULL. */
const struct toc_table *toc_find_table(const struct toc_run *run, struct str schema);
/* Whether a user means this table: by its schema, track, detail or "track/detail", in any case. */
bool toc_table_answers_to(const struct toc_table *table, struct str name);
struct str toc_setting(const struct toc_table *table, const char *name);
void toc_copy_settings(struct toc_table *to, const struct toc_table *from);
/* Removes the first item from a setting that is a list, and returns it. */
struct str toc_next_item(struct str *list);
/* Copies everything but the run's processes and tables. */
void toc_copy_facts(struct toc_run *to, const struct toc_run *from);
/* NULL if there is none of that number. */
const struct toc_run *toc_find_run(const struct toc *toc, uint64_t number);
/* Adds the runs of another table of contents, without their processes. */
void toc_add_tables_of(struct toc *toc, const struct toc *other);
void toc_free(struct toc *toc);

struct view;

/* A row for each fact, process and table of the run, as xt-export(1) describes. */
void toc_view_columns(struct view *view);
void toc_view_add_run(struct view *view, const struct toc_run *run);

#endif
