#include "input/images.h"

#include "base/file.h"
#include "bundle/bundle.h"

/* dyld reports an image as this class, subclass and code, with the UUID and the address. */
enum column { CLASS, SUBCLASS, CODE, UUID_START, UUID_END, ADDRESS, COLUMNS };

static const char *const mnemonics[COLUMNS] = {"class", "subclass", "code", "arg1", "arg2", "arg3"};
static const uint64_t image_event[] = {31, 5, 0};

static void add_if_image(const struct source *source, const size_t *places, size_t thread,
			 struct image_loads *loads)
{
	uint64_t values[COLUMNS];
	struct image_load load = {0};

	for (size_t i = 0; i < COLUMNS; i++) {
		if (source->cells[places[i]].kind != CELL_NUMBER)
			return;
		values[i] = source->cells[places[i]].number;
	}
	if (memcmp(values, image_event, sizeof(image_event)) != 0)
		return;
	memcpy(load.uuid.bytes, &values[UUID_START], sizeof(load.uuid.bytes));
	load.address = values[ADDRESS];
	if (thread != NO_COLUMN && source->cells[thread].kind == CELL_THREAD)
		load.pid = source->cells[thread].actor->pid;
	LIST_PUSH(*loads, load);
}

static bool read_kdebug(struct source *source, struct image_loads *loads, struct error *error)
{
	size_t thread = source_find(source, "thread");
	size_t places[COLUMNS];

	for (size_t i = 0; i < COLUMNS; i++) {
		places[i] = source_find(source, mnemonics[i]);
		if (places[i] == NO_COLUMN)
			return fail(error, "its kdebug table has no column %s", mnemonics[i]);
	}
	for (size_t columns = source->column_count; source->next(source, error);) {
		if (source->column_count != columns)
			return fail(error, "its kdebug tables differ in their columns");
		add_if_image(source, places, thread, loads);
	}
	return !error->message;
}

static bool read_bundle(const char *path, const struct table_request *request,
			struct image_loads *loads, struct error *error)
{
	struct bundle *bundle = bundle_open(path, error);
	const struct toc_run *run =
		bundle ? choose_run(bundle_toc(bundle), request->run, error) : NULL;

	if (run && bundle_images(bundle, run->number, loads, error))
		note_chosen_run(path, bundle_toc(bundle), request, run);
	if (bundle)
		bundle_close(bundle);
	return !error->message;
}

bool images_read(const char *path, struct optional_number run, struct image_loads *loads,
		 struct error *error)
{
	struct input_options options = {.request = {.table = "kdebug", .run = run}};
	struct input input = {0};

	if (!path_is_directory(path) || (!read_bundle(path, &options.request, loads, error) &&
					 error->kind == ERROR_UNSUPPORTED)) {
		error_clear(error);
		if (input_open(&input, path, &options, error) && input.source &&
		    read_kdebug(input.source, loads, error))
			input_confirm(&input, error);
		else if (!input.source)
			fail(error, "it is neither a bundle nor xctrace's XML of a kdebug table");
		input_close(&input);
	}
	if (!loads->count)
		fail(error,
		     "it shows no image being loaded, as happens after attaching to a running "
		     "program; give --load-address");
	error_prefix(error, "%s", path);
	return !error->message;
}
