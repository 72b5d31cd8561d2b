/* Inlined into both files of the C program, so that their line tables name several files. */
#ifndef VECTOR_H
#define VECTOR_H

static inline long square(long value)
{
	return value * value;
}

static inline long sum_of_squares(const long *values, int count)
{
	long sum = 0;

	for (int i = 0; i < count; i++)
		sum += square(values[i]);
	return sum;
}

long checksum(const long *values, int count);
void sort_values(long *values, int count);
long collatz_steps(long value);

#endif
