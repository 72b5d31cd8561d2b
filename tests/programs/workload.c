/*
 * A small program for xt-bench to compare with itself. It fills a table, hashes it and sorts it.
 * Its arguments are NAME=NUMBER:
 *
 *	hash=PCT	how much hashing to do (100)
 *	heap=MB		memory to touch (8)
 *	sleep=MS	time to wait (0)
 *	crash=1		abort half way
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ITEMS = 1 << 18, HASH_STEPS_PER_PERCENT = 120000, PAGE = 4096 };

static uint32_t items[ITEMS];

static long setting(char **argv, const char *name, long usual)
{
	for (; *argv; argv++)
		if (strncmp(*argv, name, strlen(name)) == 0)
			return strtol(*argv + strlen(name), NULL, 10);
	return usual;
}

__attribute__((noinline)) static void fill_items(void)
{
	uint32_t state = 1;

	for (size_t i = 0; i < ITEMS; i++)
		items[i] = state = state * 1664525 + 1013904223;
}

__attribute__((noinline)) static uint64_t hash_items(long steps)
{
	uint64_t hash = 0;

	for (long i = 0; i < steps; i++)
		hash = (hash ^ hash >> 29 ^ items[i % ITEMS]) * 0x100000001b3;
	return hash;
}

__attribute__((noinline)) static void sort_items(void)
{
	for (size_t gap = ITEMS / 3; gap; gap = gap == 2 ? 1 : gap * 5 / 11)
		for (size_t i = gap; i < ITEMS; i++) {
			uint32_t item = items[i];
			size_t at = i;

			for (; at >= gap && items[at - gap] > item; at -= gap)
				items[at] = items[at - gap];
			items[at] = item;
		}
}

int main(int argc, char **argv)
{
	size_t size = (size_t)setting(argv, "heap=", 8) << 20;
	long ms = setting(argv, "sleep=", 0);
	volatile char *heap = malloc(size);

	(void)argc;
	for (size_t i = 0; heap && i < size; i += PAGE)
		heap[i] = 1;
	fill_items();

	uint64_t hash = hash_items(setting(argv, "hash=", 100) * HASH_STEPS_PER_PERCENT);

	if (setting(argv, "crash=", 0)) {
		fputs("the table is corrupt\n", stderr);
		abort();
	}
	nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
	sort_items();
	printf("%llx %x\n", (unsigned long long)hash, items[0]);
	free((void *)heap);
	return 0;
}
