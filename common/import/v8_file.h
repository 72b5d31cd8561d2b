/* What a .cpuprofile or a Chrome trace says of its profiles, not yet checked for sense. */
#ifndef XT_IMPORT_V8_FILE_H
#define XT_IMPORT_V8_FILE_H

#include "base/reader.h"
#include "import/v8_frames.h"

/* Numbers are as JSON has them, with NAN for what is missing or is no number. */
struct v8_numbers {
	double *items;
	size_t count;
	size_t capacity;
};

struct v8_node {
	double id;
	double hits;
	struct str deopt; /* in stream form and never freed; empty unless a real reason */
	uint32_t call;	  /* its number in the file's frames */
	/* These two are for v8_profile_ticks. */
	uint32_t parent;
	uint32_t depth;
};

struct v8_link {
	double parent;
	double child;
};

/* The part of `samples` and `deltas` that one event of a trace brought. */
struct v8_chunk {
	double time;
	size_t first;
	size_t count;
};

struct v8_profile {
	LIST(struct v8_node) nodes;
	LIST(struct v8_link) links;
	LIST(struct v8_chunk) chunks;
	struct v8_numbers samples;
	struct v8_numbers deltas;
	struct v8_numbers timestamps;
	bool has_times;	 /* either list is there, even if empty */
	bool nested;	 /* the old form, whose start and end are in seconds */
	bool has_engine; /* a node is "(program)" or "(idle)" */
	bool announced;	 /* a trace has the event that starts it */
	double start;
	double end;
	struct str pid; /* in stream form; never freed */
	struct str tid;
	struct str thread;
};

/* A zeroed one is empty. */
struct v8_file {
	LIST(struct v8_profile) profiles;
	struct v8_frames frames;
	bool has_deopts;
};

bool v8_file_read(struct v8_file *file, struct reader *reader, struct error *error);
void v8_file_free(struct v8_file *file);

#endif
