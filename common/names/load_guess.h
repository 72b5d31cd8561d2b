/*
 * Where a binary may have been loaded, judging by bare addresses. At the true address each return
 * address in its code follows a call, and most direct calls lead to the function of the next frame.
 */
#ifndef XT_NAMES_LOAD_GUESS_H
#define XT_NAMES_LOAD_GUESS_H

#include "binary/binary.h"
#include "names/sightings.h"

/* Return addresses count once each, however many samples have them. */
struct load_guess {
	const struct binary_info *binary;
	struct str pid;
	uint64_t address;
	uint64_t samples; /* that would lie in its code */
	uint64_t returns; /* likewise; 0 if there is only a dSYM, which has no code to judge by */
	uint64_t after_call; /* of those */
	uint64_t confirmed;  /* of those: the call leads to the function of the next frame */
	size_t rivals;	     /* other addresses with the same evidence */
};

struct load_guesses {
	struct load_guess *items;
	size_t count;
	size_t capacity;
};

/* Adds the addresses that the evidence does not rule out, for every process. */
void load_guesses_add(struct load_guesses *guesses, struct binary *binary,
		      const struct sightings *sightings);
/* Keeps the best few, best first. */
void load_guesses_rank(struct load_guesses *guesses);
/* Whether chance is an unlikely cause of the evidence. */
bool load_guess_is_strong(const struct load_guess *guess);

#endif
