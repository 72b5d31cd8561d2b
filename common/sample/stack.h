/* A call stack: frames from the root to the leaf, with inlined functions as frames. */
#ifndef XT_SAMPLE_STACK_H
#define XT_SAMPLE_STACK_H

#include "base/mem.h"
#include "sample/frame.h"

/* Readers refuse deeper stacks, which take many times the room of their text. */
enum { STACK_DEEPEST = 1 << 20 };
#define STACK_TOO_DEEP "a stack has over 1048576 frames"
/* Also the limit on all distinct deep stacks together, whose frames grow with the depth squared. */
enum { STACK_DEEP = 2000, STACK_MOST_DEEP_FRAMES = 100000000 };
#define STACKS_TOO_DEEP "the distinct stacks of over 2000 frames come to over 100000000 frames"

struct stack {
	const frame_id *frames;
	size_t depth;
	uint64_t pc; /* the true run-time address of the leaf, or 0 */
	/*
	 * Lets later stages cache their work: stacks with the same key have the same frames. It is
	 * 0 for a stack that is unlikely to repeat. See stack_key_space.
	 */
	uint64_t key;
};

/* A new base, to which a reader adds numbers below 2^44 to get keys that no one else has. */
uint64_t stack_key_space(void);

/* A stack under construction. A zeroed one is empty; free `items`. */
struct frames {
	frame_id *items;
	size_t count;
	size_t capacity;
};

/* Adds the frames of one address, outermost first: an unnamed one if the chain is empty. */
void frames_add_resolved(struct frames *frames, const struct image *image, uint64_t address,
			 unsigned flags, const struct resolution *found);

/*
 * Puts the leaf at the run-time address `pc`, building the stack in `frames` if it changes. The
 * leaf keeps its name if that is a few instructions away, and its image if it is on a page nearby.
 */
void stack_set_pc(struct stack *stack, uint64_t pc, struct frames *frames);

#endif
