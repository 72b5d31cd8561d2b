/* For annotation: a load in a twice-inlined loop, a jump table, and a very new instruction. */
int puts(const char *text);

long table[4096];
int order[4096];

static inline long gather(const int *indexes, int count)
{
	long sum = 0;

#pragma clang loop vectorize(disable) unroll(disable)
	for (int i = 0; i < count; i++) {
		long index = indexes[i]; /* the load */

		sum = sum * 3 + table[index];
	}
	return sum;
}

static inline long gather_half(int count)
{
	return gather(order, count / 2) + 1;
}

__attribute__((noinline)) long walk_forward(int count)
{
	long sum = gather_half(count);

	puts("forward");
	return sum;
}

__attribute__((noinline)) long walk_back(int count)
{
	return gather_half(4096 - count) * count;
}

__attribute__((noinline)) long dispatch(int kind, long value)
{
	switch (kind) {
	case 0:
		return walk_back((int)value) + 1;
	case 1:
		return value * value;
	case 2:
		return table[value] / 7;
	case 3:
		return puts("three") - value;
	case 4:
		return order[value] ^ value;
	default:
		return -1;
	}
}

/* No capstone up to 5 knows either: smax of Armv8.9, and an addition of AVX512-FP16. */
__attribute__((noinline)) long novel(long value)
{
#ifdef __aarch64__
	__asm__ volatile(".inst 0x9acb6149");
#else
	__asm__ volatile("vaddph 0x1234(%rax,%rbx,2), %zmm1, %zmm2");
#endif
	return value * value; /* after the novelty */
}

int main(int argc, char **argv)
{
	(void)argv;
	return (int)(walk_forward(argc) + dispatch(argc, argc) + novel(argc));
}
