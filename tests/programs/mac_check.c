/* What tests/mac-check records. For the seconds given, two threads compute, allocate, leak, write
 * to a file and sleep, so that many templates get rows. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __APPLE__
#include <os/signpost.h>
#endif

static double deadline;
/* Each block replaces the one before, which leaves leaks for the Leaks template to find. */
static _Thread_local void *volatile last_block;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

__attribute__((noinline)) static unsigned work(unsigned state)
{
	for (unsigned i = 0; i < 5000000; i++)
		state = (state ^ state >> 7) * 2654435761U + i;
	return state;
}

static void *run_rounds(void *unused)
{
	FILE *file = tmpfile();
	unsigned state = 1;
#ifdef __APPLE__
	os_log_t log = os_log_create("xt.mac-check", OS_LOG_CATEGORY_POINTS_OF_INTEREST);
	os_signpost_id_t id = os_signpost_id_generate(log);
#endif

	while (file && now() < deadline) {
#ifdef __APPLE__
		os_signpost_interval_begin(log, id, "round");
		state = work(state);
		os_signpost_interval_end(log, id, "round", "state %u", state);
		os_log(log, "finished a round with %u", state);
#else
		state = work(state);
#endif
		last_block = malloc(64);
		fprintf(file, "%u\n", state);
		fflush(file);
		nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
	}
	if (file)
		fclose(file);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t other;

	deadline = now() + (argc > 1 ? strtod(argv[1], NULL) : 2);
	if (pthread_create(&other, NULL, run_rounds, NULL))
		return 1;
	run_rounds(NULL);
	return pthread_join(other, NULL);
}
