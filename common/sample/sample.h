/*
 * One row of the sample stream. What came as text stays text, and what came as numbers and frames
 * is made text only when asked for, so that no stage pays for a form that it does not use.
 */
#ifndef XT_SAMPLE_SAMPLE_H
#define XT_SAMPLE_SAMPLE_H

#include "base/buf.h"
#include "base/error.h"
#include "base/number.h"
#include "sample/facts.h"
#include "sample/stack.h"
#include "table/columns.h"
#include "table/row_reader.h"
#include "table/unit.h"

enum sample_column {
	SAMPLE_TIME,
	SAMPLE_PID,
	SAMPLE_PROCESS,
	SAMPLE_TID,
	SAMPLE_THREAD,
	SAMPLE_CORE,
	SAMPLE_CLUSTER,
	SAMPLE_STATE,
	SAMPLE_EVENT,
	SAMPLE_WEIGHT,
	SAMPLE_COUNT,
	SAMPLE_PC,
	SAMPLE_IMAGE,
	SAMPLE_FUNCTION,
	SAMPLE_FILE,
	SAMPLE_LINE,
	SAMPLE_STACK,
	SAMPLE_ADDRS,
	SAMPLE_COLUMNS /* further ones follow */
};

/* The sample columns, then `further`, which is empty or starts with a tab. */
const struct columns *sample_columns(struct str further);
/* Adds a tab and the name of a counter that has none of its own; the first is 0. */
void sample_add_counter_name(struct buf *further, size_t index);

struct sample {
	const struct columns *columns;
	/* Time, weight, count, pc, stack and addrs may be out of date: see sample_field. */
	struct str *fields;
	/* Each is 0 unless it was measured. */
	uint64_t time;
	uint64_t weight;
	uint64_t count;
	bool has_time;
	bool has_weight;
	bool has_count;

	/* Later samples may bring more columns. */
	bool columns_unsettled;
	bool is_block;	       /* it was made from a row of the Allocations List */
	bool stack_is_text;    /* the fields of stack and addrs are up to date */
	struct stack stack;    /* for a stream, only if the reader was asked for stacks */
	struct str line;       /* its fields as TSV, if that is at hand and up to date */
	struct str call_lines; /* up to date like the field of the stack */
	/* NULL from the reader of a recording, which leaves them to its caller. */
	const struct run_facts *facts;
	char line_digits[NUMBER_ROOM];
};

/* The text of any column. It may be made in `scratch`. */
struct str sample_field(const struct sample *sample, size_t column, struct buf *scratch);

/* Takes image, function, file and line from the innermost frame. */
void sample_describe_leaf(struct sample *sample);
/* Gives the sample other frames, and describes the innermost if that is now another. */
void sample_set_frames(struct sample *sample, const frame_id *frames, size_t depth, uint64_t key);

/* Where sample_as_row builds its row. A zeroed one is ready. */
struct sample_row {
	struct row row;
	struct buf line;
	struct buf scratch;
	struct fields fields;
};

/* For code that takes the rows of any table. The row is valid until the next call. */
const struct row *sample_as_row(const struct sample *sample, struct sample_row *room);
void sample_row_free(struct sample_row *room);

/* How many samples the row stands for, or 1 if the row has no count. */
static inline uint64_t sample_count(const struct sample *sample)
{
	return sample->has_count ? sample->count : 1;
}

/* Also true if the source does not give the state. */
static inline bool sample_is_running(const struct sample *sample)
{
	return str_eq(sample->fields[SAMPLE_STATE], STR("Running")) ||
	       !sample->fields[SAMPLE_STATE].size;
}

/* The process of every sample of a V8 profile, and the further column with a deoptReason. */
#define V8_PROCESS "V8"
#define V8_DEOPT_COLUMN "deopt"
/* What V8 calls a WebAssembly function that has no name, before its index and a "]". */
#define WASM_UNNAMED "wasm-function["

static inline bool sample_is_of_v8(const struct sample *sample)
{
	return str_eq(sample->fields[SAMPLE_PROCESS], STR(V8_PROCESS));
}

/* What views call the stack of a sample that has none. */
#define NO_STACK "[no stack]"

enum unit event_unit(struct str event);

/* Any input, as samples. A sample is valid until the next is read, and the caller may change it. */
struct sample_reader {
	struct sample *(*next)(struct sample_reader *reader, struct error *error);
	void (*close)(struct sample_reader *reader);
};

/* Where samples go. The function may change the sample, and returns false on an error. */
struct sample_taker {
	bool (*take)(void *state, struct sample *sample, struct error *error);
	void *state;
};

enum sample_flags {
	SAMPLES_WITH_STACKS = 1,
	SAMPLES_WITH_CALL_LINES = 2, /* decode a stream's stacks into frames */
	SAMPLES_WITHOUT_LEAF = 4,    /* image, function, file and line will not be looked at */
	SAMPLES_MAY_BE_NONE = 8,     /* a table without rows or stacks is no error */
	SAMPLES_MAY_BE_SUMMED = 16,  /* those with one stack may come as one row, without a time */
};

#endif
