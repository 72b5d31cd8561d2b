/*
 * The lines of `perf script`. Which fields they have depends on -F and on perf's version, and
 * nothing says which, so each is known by its shape, its neighbours and its width.
 */
#ifndef XT_IMPORT_PERF_LINES_H
#define XT_IMPORT_PERF_LINES_H

#include <stdint.h>

#include "base/str.h"

/* What starts a sample. The texts are parts of the line, and empty if it lacks them. */
struct perf_headline {
	struct str command;
	struct str pid;
	struct str tid;
	struct str cpu;
	struct str event;
	struct str rest; /* a tracepoint's text, or the frame of a sample without a call graph */
	uint64_t time;
	uint64_t period;
	bool has_time;
	bool has_period;
	bool has_address; /* `rest` starts with one */
};

/* Never fails: if no field is recognised, the whole line is the command. */
void perf_split_headline(struct str line, struct perf_headline *headline);

/* Whether no line of another kind would give these fields. */
static inline bool perf_headline_is_certain(const struct perf_headline *headline)
{
	return headline->has_time ||
	       (headline->command.size && headline->tid.size && headline->event.size);
}

/* The end of a headline's `rest`, from its last address on; empty if it has none. */
struct str perf_find_frame(struct str rest);

struct perf_frame {
	uint64_t address;
	uint64_t offset;     /* in the image if perf gave both; else the same */
	struct str function; /* these two are empty if unknown */
	struct str image;
	bool inlined;
};

bool perf_parse_frame(struct str line, struct perf_frame *frame);

/* What -F +srcline puts below a frame. */
struct perf_source {
	struct str file; /* empty if unknown */
	uint32_t line;
	bool inlined;
};

bool perf_parse_source(struct str line, struct perf_source *source);

/* Whether it is one of perf's warnings, which 2>&1 mixes in, or a record that is no sample. */
bool perf_is_aside(struct str line);

#endif
