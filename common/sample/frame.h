/*
 * Images, functions and frames. Each distinct one is stored once for the life of the program, as
 * they grow with the profiled program and not with the recording. Texts are in stream form.
 */
#ifndef XT_SAMPLE_FRAME_H
#define XT_SAMPLE_FRAME_H

#include <stdint.h>

#include "base/uuid.h"
#include "binary/location.h"

struct image {
	uint32_t number; /* 1, 2, 3... */
	struct str name;
	struct uuid uuid;
	struct str label; /* how `addrs` introduces it */
};

/* `name` is raw text. */
const struct image *image_keep(struct str name, struct uuid uuid);

/* Where a process had an image. */
struct image_load {
	struct str pid;	 /* kept until the program ends; empty if unknown */
	struct str name; /* likewise */
	struct uuid uuid;
	uint64_t address;
};

struct image_loads {
	struct image_load *items;
	size_t count;
	size_t capacity;
};

/* What views rank: one name in images of one name. */
struct function {
	struct str name;
	struct str image;
};

/* Functions and frames are numbered from 1, so that an array can hold a fact about each. */
typedef uint32_t function_id;
typedef uint32_t frame_id;

enum frame_flags {
	FRAME_INLINED = 1,	 /* into the frame before it, which has the same address */
	FRAME_LINK_REGISTER = 2, /* it came from that register, and may be stale */
	FRAME_NO_ADDRESS = 4,
	FRAME_FROM_BINARY = 8,
};

/* It is small because a large profile visits its frames at random, many millions of times. */
struct frame {
	/* The address to look up (sample/bias.h): an offset in the image if there is one. */
	uint64_t address;
	function_id function;
	unsigned image : 24; /* its number, or 0 */
	unsigned flags : 8;
};

/* Demangles `location.function`, and makes up a name if it is empty. */
frame_id frame_keep(const struct image *image, uint64_t address, unsigned flags,
		    struct location location);

/* The same frame under another name, which is in stream form. */
frame_id frame_renamed(frame_id id, struct str name);

/* The same function at another address of its image, where the line is not known. */
frame_id frame_moved(frame_id id, uint64_t address);

/*
 * All are indexed by number. Read them through the functions below. Adding a frame invalidates the
 * pointers that those return.
 */
struct frame_tables {
	const struct image **images;
	struct function *functions;
	struct str *spellings; /* of each function, as `stack` has it */
	struct frame *frames;
	struct frame_place {
		uint32_t file; /* see frame_file */
		uint32_t line;
	} * places;
	uint8_t *unnamed; /* a bit for each frame */
};

extern struct frame_tables frame_tables;

static inline const struct frame *frame_at(frame_id id)
{
	return &frame_tables.frames[id];
}

static inline const struct function *function_at(function_id id)
{
	return &frame_tables.functions[id];
}

/* NULL if it is unknown. */
static inline const struct image *frame_image(const struct frame *frame)
{
	return frame->image ? frame_tables.images[frame->image] : NULL;
}

/* Whether its name is only an address. */
static inline bool frame_is_unnamed(frame_id id)
{
	return frame_tables.unnamed[id / 8] >> id % 8 & 1;
}

bool function_is_unnamed(const struct function *function);

/* One more than the highest number so far. */
size_t image_limit(void);
size_t frame_limit(void);
size_t function_limit(void);

/* Empty or 0 if unknown. */
struct str frame_file(frame_id id);
static inline uint32_t frame_line(frame_id id)
{
	return frame_tables.places[id].line;
}

/*
 * Whether the file and line count for a frame that was not the innermost. A stream carries callers'
 * lines only from binaries, so using the recording's own would make the answer depend on the route.
 */
static inline bool frame_has_call_line(frame_id id)
{
	return frame_at(id)->flags & FRAME_FROM_BINARY;
}

/* `file` is in stream form. */
frame_id frame_with_call_line(frame_id id, struct str file, uint32_t line);

/* The function with a raw name, which gets demangled; and the function named after an address. */
function_id function_named(const struct image *image, struct str raw);
function_id function_unnamed(const struct image *image, uint64_t address);
/* A function that stands for something else, such as "[no stack]" or a thread. */
function_id function_keep(struct str name, struct str image);

#endif
