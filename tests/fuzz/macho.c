/* An image, and then the object file or library that its debug map may name. */
#include "fuzz.h"

#include "binary/binary_parts.h"
#include "binary/call_sites.h"
#include "binary/code.h"
#include "binary/finder.h"

enum { MOST_FUNCTIONS = 64 };

static void look_into(struct binary *binary)
{
	struct resolution found = {0};
	struct error error = {0};
	struct symbol function;

	for (size_t i = 0; i < MOST_FUNCTIONS && code_function_number(binary, i, &function); i++) {
		const uint64_t offsets[] = {function.start, function.start + 8, function.end - 1};

		fuzz_touch(function.name);
		fuzz_touch(code_bytes(binary, function.start));
		code_next_data(binary, function.start);
		for (size_t j = 0; j < COUNT_OF(offsets); j++) {
			binary_lookup(binary, offsets[j], &found, &error);
			fuzz_touch_chain(&found);
			error_clear(&error);
		}
	}
	if (binary->image.macho)
		free(call_sites_read(binary->image.macho).items);
	free(found.chain.items);
}

void fuzz_one(struct str data)
{
	struct str image = fuzz_cut(&data);
	struct error error = {0};

	/* An object must not be newer than its image. */
	fuzz_write("linked.o", data);
	fuzz_write("linked.a", data);

	const char *path = fuzz_write("input", image);
	struct finder *finder =
		finder_open(&(struct finder_options){.binaries = {&path, 1}}, &error);

	for (size_t i = 0; !error.message && i < finder_count(finder); i++)
		look_into(finder_at(finder, i));
	if (finder)
		finder_close(finder);
	error_clear(&error);
}
