#include "input/images.h"

#include "base/file.h"
#include "base/program.h"
#include "bundle/bundle.h"
#include "input/samples.h"
#include "xml/scanner.h"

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
	struct bundle *bundle = bundle_open(path_of_recording(path), error);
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

	if (!path_is_bundle(path) || (!read_bundle(path, &options.request, loads, error) &&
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
		     "program; give --load-address, which xt-symbolize --slides can guess");
	error_prefix(error, "%s", path);
	return !error->message;
}

static void add_if_binary(const struct xml_element *element, struct image_loads *loads)
{
	struct image_load load = {0};

	if (str_is(element->tag->name, "binary") &&
	    parse_hex(xml_attribute(element, "load-addr"), &load.address) &&
	    uuid_parse(xml_attribute(element, "UUID"), &load.uuid))
		LIST_PUSH(*loads, load);
}

/* Samples give no address for an image that only calls others, but an export has it. */
static void complete_from_export(const char *path, struct sightings *sightings)
{
	struct error not_xml = {0};
	struct image_loads loads = {0};
	struct reader *reader = reader_open(path, &not_xml);
	struct xml_scanner *scanner = reader ? xml_scanner_new(reader) : NULL;

	for (const uint64_t *at; scanner && (at = xml_next_events(scanner, &not_xml));)
		for (; event_kind(*at) != EVENT_END; at = event_end(at))
			if (event_kind(*at) == EVENT_OPEN_WITH_ATTRIBUTES) {
				struct xml_element element;

				take_open(at, xml_tags(scanner), &element);
				add_if_binary(&element, &loads);
			}
	sightings_complete(sightings, &loads);
	if (scanner) {
		xml_scanner_free(scanner);
		reader_close(reader);
	}
	free(loads.items);
	error_clear(&not_xml);
}

static bool add_loads(const char *path, struct optional_number run, struct sightings *sightings,
		      struct error *error)
{
	struct image_loads loads = {0};
	bool found = images_read(path, run, &loads, error);

	for (size_t i = 0; found && i < loads.count; i++)
		sightings_add_load(sightings, loads.items[i]);
	free(loads.items);
	return found;
}

static struct error add_samples(const char *path, const struct input_options *input,
				struct sightings *sightings)
{
	struct samples_options options = {*input, .all_states = true};
	struct samples *samples = samples_open((struct words){&path, 1}, &options,
					       SAMPLES_WITH_STACKS | SAMPLES_WITHOUT_LEAF);

	for (const struct sample *sample; (sample = samples_next(samples));)
		sightings_add_sample(sightings, sample);
	return samples_close(samples);
}

bool images_survey(const char *path, const struct input_options *options,
		   struct sightings *sightings, struct error *error)
{
	bool is_file = strcmp(path, "-") != 0 && path_is_file(path);
	struct error no_loads = {0};

	if (str_is(str_of(options->request.table), "kdebug"))
		return add_loads(path, options->request.run, sightings, error);

	bool has_loads = path_can_reopen(path) &&
			 add_loads(path, options->request.run, sightings, &no_loads);

	error_clear(&no_loads);
	notes_mute(has_loads);
	*error = add_samples(path, options, sightings);
	notes_mute(false);
	/* A recording need not have samples. */
	if (has_loads && !sightings->has_samples && !options->request.table)
		error_clear(error);
	if (is_file && !error->message)
		complete_from_export(path, sightings);
	return !error->message;
}
