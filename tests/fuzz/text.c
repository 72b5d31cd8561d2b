/* The profiles of other tools, each told by its content. */
#include "fuzz.h"

void fuzz_one(struct str data)
{
	fuzz_samples(fuzz_write("input", data));
}
