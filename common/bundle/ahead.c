#include "bundle/ahead.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "base/mem.h"

enum { BLOCK = 128 * 1024, BLOCKS = 8 };

struct block {
	size_t size; /* less than BLOCK in the last one */
	char data[BLOCK];
};

struct ahead {
	producer *produce;
	void *user;
	pthread_t thread;
	struct error error; /* goes with the last block */
	size_t taken;	    /* of the block being read */

	pthread_mutex_t lock; /* guards these four */
	pthread_cond_t changed;
	size_t filled;
	size_t emptied;
	bool stopping;

	struct block ring[BLOCKS];
};

static void *fill(void *argument)
{
	struct ahead *ahead = argument;

	for (bool more = true; more;) {
		struct block *block = &ahead->ring[ahead->filled % BLOCKS];

		block->size = BLOCK;
		if (!ahead->produce(ahead->user, block->data, &block->size, &ahead->error))
			block->size = 0;
		more = block->size == BLOCK;
		pthread_mutex_lock(&ahead->lock);
		ahead->filled++;
		pthread_cond_signal(&ahead->changed);
		while (more && !ahead->stopping && ahead->filled - ahead->emptied == BLOCKS)
			pthread_cond_wait(&ahead->changed, &ahead->lock);
		more &= !ahead->stopping;
		pthread_mutex_unlock(&ahead->lock);
	}
	return NULL;
}

static void destroy(struct ahead *ahead)
{
	pthread_cond_destroy(&ahead->changed);
	pthread_mutex_destroy(&ahead->lock);
	error_clear(&ahead->error);
	free(ahead);
}

struct ahead *ahead_start(producer *produce, void *user)
{
	struct ahead *ahead = xmalloc(sizeof(*ahead));
	sigset_t all;
	sigset_t before;

	memset(ahead, 0, offsetof(struct ahead, ring));
	ahead->produce = produce;
	ahead->user = user;
	pthread_mutex_init(&ahead->lock, NULL);
	pthread_cond_init(&ahead->changed, NULL);
	/* The thread inherits the mask, which leaves every signal to the main one. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);

	int failure = pthread_create(&ahead->thread, NULL, fill, ahead);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!failure)
		return ahead;
	destroy(ahead);
	return NULL;
}

void ahead_stop(struct ahead *ahead)
{
	if (!ahead)
		return;
	pthread_mutex_lock(&ahead->lock);
	ahead->stopping = true;
	pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->lock);
	pthread_join(ahead->thread, NULL);
	destroy(ahead);
}

/* Hands back the block that has been read to its end, and waits for the next. */
static const struct block *current_block(struct ahead *ahead)
{
	pthread_mutex_lock(&ahead->lock);
	if (ahead->taken == BLOCK) {
		ahead->taken = 0;
		ahead->emptied++;
		pthread_cond_signal(&ahead->changed);
	}
	while (ahead->filled == ahead->emptied)
		pthread_cond_wait(&ahead->changed, &ahead->lock);
	pthread_mutex_unlock(&ahead->lock);
	return &ahead->ring[ahead->emptied % BLOCKS];
}

bool ahead_read(struct ahead *ahead, char *to, size_t *size, struct error *error)
{
	for (size_t done = 0; done < *size;) {
		const struct block *block = current_block(ahead);
		size_t part = block->size - ahead->taken;

		if (!part) {
			*size = done;
			return !ahead->error.message || fail(error, "%s", ahead->error.message);
		}
		if (part > *size - done)
			part = *size - done;
		memcpy(to + done, block->data + ahead->taken, part);
		ahead->taken += part;
		done += part;
	}
	return true;
}
