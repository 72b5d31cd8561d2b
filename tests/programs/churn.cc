// For WebAssembly: one import, which shifts every index, and one function that takes the time.
extern "C" __attribute__((import_module("env"))) void tick(unsigned);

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
