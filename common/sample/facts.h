/*
 * What a sample says of its run, and of the stages that it has been through. A later stage needs
 * these to give the answer that it would give from the recording itself. In a stream they are the
 * columns FACT_COLUMNS, which are left out while there is nothing to say.
 */
#ifndef XT_SAMPLE_FACTS_H
#define XT_SAMPLE_FACTS_H

#include <stdint.h>

#include "base/error.h"
#include "base/str.h"

#define FACT_COLUMNS "run_ns\trun_end\trun_exit\tcovers"

enum fact_column { FACT_NS, FACT_END, FACT_EXIT, FACT_COVERS, FACTS };

/* The values of run_end. */
#define END_EXIT "exit"
#define END_TIME_LIMIT "time-limit"
#define END_STOPPED "stopped"

/* What a ranking and a summary of samples pass on of those facts, for a comparison. */
#define END_COLUMN "run_end"
#define WALL_COLUMN "wall_ns"
#define CUT_OFF_METRIC "run_cut_off"
#define WALL_METRIC "wall_ms"

/* What is unknown is 0 or empty. */
struct run_facts {
	uint64_t ns;
	struct str end;
	struct str exit;
	/* The samples are only those from this time on, and before `to` unless that is 0. */
	uint64_t from;
	uint64_t to;
	uint64_t lead_in; /* the part of `ns` that the recorder took before the program began */
	bool attached;	  /* the program was running before the recording began */
	bool during;	  /* the samples are only those of some intervals */
	bool all_states;  /* threads that were not running are there, and count */
	bool filtered;	  /* by the names of functions, so that other names would give other rows */
	bool by_image;	  /* frames were taken out by their image */
	bool of_blocks;	  /* of the Allocations List, whose other columns they lack */
	bool named;	  /* from a binary, so that callers may have lines */
	/* Set until a stage has decided on the threads that were not running. */
	struct str schema;

	/* Set by run_facts_keep. */
	struct str text; /* the fields of FACT_COLUMNS, or empty if they are left out */
};

/* The one copy of such facts, which is kept until the program ends. */
const struct run_facts *run_facts_keep(struct run_facts facts);
/* From the fields of FACT_COLUMNS, any of which may be empty. NULL on an error. */
const struct run_facts *run_facts_parse(const struct str fields[FACTS], struct str schema,
					struct error *error);
/* Whether a field is of the column `covers`. That tells the facts from counters without a header.
 */
bool is_covers_field(struct str field);

/* Narrows the covered time to its overlap with the given range. A `to` of 0 means no end. */
void run_facts_narrow(struct run_facts *facts, uint64_t from, uint64_t to);
/* The length of the covered time, up to the end of the run; 0 if unknown. */
double run_facts_seconds(const struct run_facts *facts);
/* The program's life, if the samples are of all of it; else 0, as for NULL. */
uint64_t run_facts_wall_ns(const struct run_facts *facts);

/* Whether the recording ended before the program did. */
static inline bool run_facts_cut_off(const struct run_facts *facts)
{
	return facts && (str_is(facts->end, END_TIME_LIMIT) || str_is(facts->end, END_STOPPED));
}

/* Combines two sets of facts into those that hold for the samples of both. */
const struct run_facts *run_facts_join(const struct run_facts *a, const struct run_facts *b);

#endif
