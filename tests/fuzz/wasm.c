/* A module, and then samples for it to name. */
#include "fuzz.h"

#include "names/wasm_names.h"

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

static void name_samples(const char *module, const char *path)
{
	struct samples *in = fuzz_open_samples(&path);
	struct wasm_namer *namer = wasm_namer_open((struct words){&module, 1}, samples_error(in));
	struct sample_writer writer = sample_writer_new(false);

	for (const struct sample *sample; (sample = samples_next(in));)
		wasm_namer_add(namer, sample);

	struct error error = samples_close(in);

	if (!error.message)
		wasm_namer_write(namer, &writer, &error);
	error_clear(&error);
	sample_writer_close(&writer);
	wasm_namer_close(namer);
}

void fuzz_one(struct str data)
{
	const char *module = fuzz_write("input.wasm", fuzz_cut(&data));

	if (list_functions(module) && data.size)
		name_samples(module, fuzz_write("input", data));
}
