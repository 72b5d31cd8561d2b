#include "base/ahead.h"

#include <pthread.h>
#include <signal.h>

#include "base/mem.h"

enum { BLOCKS = 8, BLOCKS_ON_DEMAND = 4 };

struct ahead {
	producer *produce;
	void *user;
	struct error error; /* goes with the last block */
	struct buf ring[BLOCKS];
	bool threaded;
	pthread_t thread;

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t changed;
	size_t filled;
	size_t taken; /* the last of these is still in use */
	bool ended;
	bool stopping;
};

/* Is called with the lock held, and lets go of it while producing. */
static void fill_one(struct ahead *ahead)
{
	/* A copy, as the producer writes to it all the time and the ring is shared. */
	struct buf block = ahead->ring[ahead->filled % BLOCKS];

	block.size = 0;
	pthread_mutex_unlock(&ahead->lock);

	bool more = ahead->produce(ahead->user, &block, &ahead->error);

	pthread_mutex_lock(&ahead->lock);
	ahead->ring[ahead->filled++ % BLOCKS] = block;
	ahead->ended = !more;
}

/* Waking a thread is slow, so each side wakes the other only when half the ring is ready for it. */
static void *fill(void *argument)
{
	struct ahead *ahead = argument;

	pthread_mutex_lock(&ahead->lock);
	while (!ahead->ended && !ahead->stopping) {
		if (ahead->filled - ahead->taken == BLOCKS - 1) {
			pthread_cond_wait(&ahead->changed, &ahead->lock);
			continue;
		}
		fill_one(ahead);
		if (ahead->ended || ahead->filled - ahead->taken >= BLOCKS / 2)
			pthread_cond_signal(&ahead->changed);
	}
	pthread_mutex_unlock(&ahead->lock);
	return NULL;
}

static void start_thread(struct ahead *ahead)
{
	sigset_t all;
	sigset_t before;

	/* The thread inherits the mask, which leaves every signal to the main one. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	ahead->threaded = pthread_create(&ahead->thread, NULL, fill, ahead) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

struct ahead *ahead_start(producer *produce, void *user)
{
	struct ahead *ahead = NEW(struct ahead);

	ahead->produce = produce;
	ahead->user = user;
	pthread_mutex_init(&ahead->lock, NULL);
	pthread_cond_init(&ahead->changed, NULL);
	return ahead;
}

void ahead_stop(struct ahead *ahead)
{
	if (!ahead)
		return;
	pthread_mutex_lock(&ahead->lock);
	ahead->stopping = true;
	pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->lock);
	if (ahead->threaded)
		pthread_join(ahead->thread, NULL);
	pthread_cond_destroy(&ahead->changed);
	pthread_mutex_destroy(&ahead->lock);
	for (size_t i = 0; i < BLOCKS; i++)
		buf_free(&ahead->ring[i]);
	error_clear(&ahead->error);
	free(ahead);
}

bool ahead_next(struct ahead *ahead, struct str *block, struct error *error)
{
	pthread_mutex_lock(&ahead->lock);
	if (ahead->filled == BLOCKS_ON_DEMAND && !ahead->threaded && !ahead->ended)
		start_thread(ahead);
	while (ahead->filled == ahead->taken && !ahead->ended)
		if (ahead->threaded)
			pthread_cond_wait(&ahead->changed, &ahead->lock);
		else
			fill_one(ahead);

	bool has_block = ahead->filled > ahead->taken;

	if (has_block)
		*block = buf_str(&ahead->ring[ahead->taken++ % BLOCKS]);
	else if (ahead->error.message)
		fail(error, "%s", ahead->error.message);
	if (ahead->filled - ahead->taken < BLOCKS / 2)
		pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->lock);
	return has_block;
}
