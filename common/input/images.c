#include "input/images.h"

#include "base/file.h"
#include "base/program.h"
#include "bundle/bundle.h"
#include "input/read.h"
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

/* Adds nothing if the recording has no table of them. */
static bool find_loads(struct recording *recording, struct image_loads *loads, struct error *error)
{
	struct table_request request = {.table = "kdebug", .run = recording->query->run};
	struct bundle *bundle = recording->trace ? trace_bundle(recording->trace) : NULL;
	const struct toc_run *run = recording_run(recording, error);
	struct open_table table = {0};

	if (!run || (bundle && bundle_images(bundle, run->number, loads, error)))
		return !error->message;
	if (bundle && error->kind != ERROR_UNSUPPORTED)
		return false;
	error_clear(error);
	if (toc_find_table(run, STR("kdebug")) &&
	    recording_open_table(recording, &request, false, &table, error))
		read_kdebug(table.source, loads, error);
	return open_table_close(&table, error);
}

bool images_read(struct recording *recording, struct image_loads *loads, struct error *error)
{
	if (!recording_has_tables(recording))
		return fail(error, "it is neither a bundle nor xctrace's XML of a kdebug table");
	return find_loads(recording, loads, error) &&
	       (loads->count ||
		fail(error,
		     "it shows no image being loaded, as happens without the table kdebug or "
		     "after attaching to a running program; give --load-address, which "
		     "xt-symbolize --slides can guess"));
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
static void complete_from_export(struct recording *recording, struct sightings *sightings,
				 struct error *error)
{
	struct image_loads loads = {0};
	struct reader *reader = recording_bytes(recording, error);

	if (!reader)
		return;

	struct xml_scanner *scanner = xml_scanner_new(reader);

	for (const uint64_t *at; (at = xml_next_events(scanner, error));)
		for (; event_kind(*at) != EVENT_END; at = event_end(at))
			if (event_kind(*at) == EVENT_OPEN_WITH_ATTRIBUTES) {
				struct xml_element element;

				take_open(at, xml_tags(scanner), &element);
				add_if_binary(&element, &loads);
			}
	sightings_complete(sightings, &loads);
	xml_scanner_free(scanner);
	reader_close(reader);
	free(loads.items);
}

static bool take_sample(void *sightings, struct sample *sample, struct error *error)
{
	(void)error;
	sightings_add_sample(sightings, sample);
	return true;
}

static void add_samples(struct recording *recording, struct sightings *sightings,
			struct error *error)
{
	struct consumer consumer = {sightings, take_sample,
				    .flags = SAMPLES_WITH_STACKS | SAMPLES_WITHOUT_LEAF,
				    .skips_names = true, .keeps_schema = true};
	struct filter *filter = filter_new(&recording->query->filter, error);
	struct census census = {0};

	if (filter && recording_read(recording, filter, &consumer, &census, error))
		census_confirm(&census, recording->query, filter, error);
	filter_free(filter);
}

bool images_survey(struct recording *recording, struct sightings *sightings, struct error *error)
{
	struct str asked = str_of(recording->query->table);
	struct image_loads loads = {0};
	bool wants_samples = !str_is(asked, "kdebug");

	if (!wants_samples)
		images_read(recording, &loads, error);
	else if (recording_has_tables(recording))
		find_loads(recording, &loads, error);
	for (size_t i = 0; i < loads.count; i++)
		sightings_add_load(sightings, loads.items[i]);
	/* A recording need not have samples. */
	if (loads.count && !asked.size && !error->message) {
		const struct toc_run *run = recording_run(recording, error);

		wants_samples = false;
		for (struct str rest = STR(CPU_TABLES); run && rest.size;)
			wants_samples |= table_has_rows(run, str_cut(&rest, ' '));
	}
	if (wants_samples && !error->message)
		add_samples(recording, sightings, error);
	if (wants_samples && recording->export && !error->message)
		complete_from_export(recording, sightings, error);
	free(loads.items);
	return !error->message;
}
