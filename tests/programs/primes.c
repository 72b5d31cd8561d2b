/* With sort.c, a C program that has nested inlining, local functions and a call to the system. */
#include "vector.h"

int puts(const char *text);

enum { COUNT = 512 };

static long primes[COUNT];

static inline int divides(long divisor, long value)
{
	return value % divisor == 0;
}

static inline int is_prime(long value)
{
	for (long divisor = 2; square(divisor) <= value; divisor++)
		if (divides(divisor, value))
			return 0;
	return 1;
}

__attribute__((noinline)) static int find_primes(long limit)
{
	int count = 0;

	for (long value = limit; value > 1 && count < COUNT; value--)
		if (is_prime(value))
			primes[count++] = value;
	return count;
}

int main(int argc, char **argv)
{
	int count = find_primes(1000L * argc);

	sort_values(primes, count);
	if (checksum(primes, count) == sum_of_squares(primes, argc))
		puts(argv[0]);
	return (int)collatz_steps(primes[0]);
}
