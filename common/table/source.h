/*
 * One table of a recording, as typed rows. The readers of export XML and of bundles both give
 * this, so whatever is built on it works on either. All text is in stream form (table/escape.h).
 */
#ifndef XT_TABLE_SOURCE_H
#define XT_TABLE_SOURCE_H

#include <stdint.h>

#include "base/error.h"
#include "base/str.h"
#include "table/columns.h"
#include "table/toc.h"

/* A process, or a thread with its process. What is unknown is empty; ids are decimal. */
struct actor {
	struct str pid;
	struct str process;
	struct str tid;
	struct str thread;
};

/* Returns the one shared copy of an actor, which is kept until the program ends. */
const struct actor *actor_keep(struct actor actor);

enum cell_kind {
	CELL_NONE, /* not measured */
	CELL_NUMBER,
	/* Also negative and fractional numbers, and lists of numbers separated by spaces. */
	CELL_TEXT,
	CELL_CORE,
	CELL_PROCESS,
	CELL_THREAD,
	CELL_STACK,
};

struct stack;

struct cell {
	enum cell_kind kind;
	char cluster; /* of a core: 'E', 'P', 'S', or 0 if unknown */
	/*
	 * In a column of type "any": the engineering type of this value. The text must be kept
	 * until the program ends.
	 */
	const char *type;
	union {
		uint64_t number; /* also of a core */
		struct str text;
		const struct actor *actor;
		const struct stack *stack;
	};
};

/* The names must be kept until the program ends (str_keep). */
struct source_column {
	struct str mnemonic;
	struct str type; /* as exports spell it: "thread", "weight", "kperf-bt"; may be empty */
};

/*
 * What the settings of a table say of its samples. The texts are kept until the program ends; what
 * is unknown is empty or 0.
 */
struct sampling {
	uint64_t interval_ns; /* of the timer that triggers them */
	struct str trigger;   /* or the event that does, */
	uint64_t threshold;   /* after this many */
	const struct str *counter_names;
	size_t counter_count;
};

struct sampling sampling_of(const struct toc_table *table);

struct source {
	struct str schema; /* kept until the program ends */
	const struct source_column *columns;
	size_t column_count;
	/* Rows are attributes, so later ones may add columns. */
	bool open_ended;
	/* Goes up by one whenever the columns change. */
	unsigned revision;

	uint64_t run_ns;    /* the length of the recording, or 0 */
	struct str failure; /* how the program ended, if it failed */
	struct sampling sampling;

	/*
	 * A table can come in parts (stores, nodes) that hold some of the same events. `part` tells
	 * them apart, and only those with the same `document` can overlap.
	 */
	bool may_have_parts;
	unsigned part;
	unsigned document;

	/* One per column. They and what they point to are valid until the next row. */
	const struct cell *cells;

	bool (*next)(struct source *source, struct error *error);
	void (*close)(struct source *source);
};

/* What a value of this engineering type is: CELL_CORE and later kinds, or else CELL_TEXT. */
enum cell_kind source_type_kind(struct str type);

/* The place of a column, or NO_COLUMN. */
size_t source_find(const struct source *source, const char *mnemonic);

#endif
