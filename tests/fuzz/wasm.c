/* A module, and then samples for it to name. */
#include "fuzz.h"

#include "names/wasm_match.h"
#include "sample/stream_writer.h"

static bool list_functions(const char *path)
{
	struct wasm_module module;
	struct error error = {0};
	bool sound = wasm_open(&module, path, &error);

	for (size_t i = module.imports; sound && i < module.functions.count; i++) {
		fuzz_touch(wasm_shown_name(&module, i));
		if (wasm_function_at(&module, module.functions.items[i].offset) != i)
			abort();
	}
	wasm_close(&module);
	error_clear(&error);
	return sound;
}

static bool write_sample(void *writer, struct sample *sample, struct error *error)
{
	(void)error;
	sample_write(writer, sample);
	return true;
}

static void name_samples(const char *module, const char *path)
{
	struct sample_writer writer = sample_writer_new(false);
	struct query query = {.names.wasm = {&module, 1}};

	query_start(&query);
	fuzz_read_samples(path, &query, (struct sample_taker){write_sample, &writer});
	query_end(&query);
	sample_writer_close(&writer);
}

void fuzz_one(struct str data)
{
	const char *module = fuzz_write("input.wasm", fuzz_cut(&data));

	if (list_functions(module) && data.size)
		name_samples(module, fuzz_write("input", data));
}
