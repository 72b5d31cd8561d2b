#include "vector.h"

static inline void swap(long *a, long *b)
{
	long kept = *a;

	*a = *b;
	*b = kept;
}

static inline int larger_child(const long *heap, int parent, int count)
{
	int child = 2 * parent + 1;

	return child + 1 < count && heap[child + 1] > heap[child] ? child + 1 : child;
}

static inline void sift_down(long *heap, int parent, int count)
{
	for (int child; (child = larger_child(heap, parent, count)) < count; parent = child) {
		if (heap[parent] >= heap[child])
			return;
		swap(&heap[parent], &heap[child]);
	}
}

void sort_values(long *values, int count)
{
	for (int i = count / 2; i-- > 0;)
		sift_down(values, i, count);
	while (count-- > 1) {
		swap(&values[0], &values[count]);
		sift_down(values, 0, count);
	}
}

__attribute__((noinline)) static long scramble(long value)
{
	return (value ^ value >> 7) % 1000003;
}

long checksum(const long *values, int count)
{
	return scramble(sum_of_squares(values, count)) + scramble(count);
}

long collatz_steps(long value)
{
	long steps = 0;

	for (; value > 1; steps++)
		value = value % 2 ? 3 * value + 1 : value / 2;
	return steps;
}
