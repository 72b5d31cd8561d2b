// For WebAssembly: one import, which shifts every index, and one function that takes the time.
extern "C" __attribute__((import_module("env"))) void tick(unsigned);

#ifdef OTHER_BUILD
extern "C" __attribute__((export_name("extra"))) unsigned extra(unsigned n)
{
	return n * 3;
}
#endif

namespace geo
{
__attribute__((noinline)) unsigned churn(unsigned n)
{
	unsigned x = 1;

	while (n--)
		x = (x * x + n) ^ (x >> 3);
	return x;
}
} // namespace geo

extern "C" __attribute__((export_name("run"))) void run(unsigned n)
{
	tick(geo::churn(n));
}
