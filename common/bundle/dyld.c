/*
 * dyld reports each image in two kdebug events of one thread. The first has the UUID and the load
 * address; the second has the number of the path in kdebug-strings.
 */
#include "base/file.h"
#include "base/intern.h"
#include "base/number.h"
#include "bundle/actors.h"
#include "bundle/mapping.h"
#include "bundle/member.h"
#include "bundle/rows.h"
#include "table/escape.h"

enum { DYLD_CLASS = 31, IMAGE_SUBCLASS = 5 };
enum { MAP = 0, MAP_PATH = 1, UNMAP = 5, UNMAP_PATH = 6 };

#define IMAGES_LOST "frames may lack their images and names"

enum kdebug_column {
	CLASS,
	SUBCLASS,
	CODE,
	TIME,
	THREAD,
	ARG1,
	ARG2,
	ARG3,
	STRING = TIME,
	STRING_ID
};

static const char *const event_columns[] = {"class", "subclass", "code", "time", "thread",
					    "arg1",  "arg2",	 "arg3", NULL};
static const char *const string_columns[] = {"class",	   "subclass",	    "code",
					     "raw-string", "raw-string-id", NULL};

struct event {
	uint64_t time;
	uint64_t thread;
	uint64_t address;
	uint64_t path_id;
	struct uuid uuid;
	bool unmap;
};

struct gathered {
	LIST(struct event) events;
	struct map latest; /* by thread: one more than the index of its last event */
	struct map paths;  /* by id: the reference of the string */
};

static void take_event(struct gathered *gathered, const uint64_t *values)
{
	uint64_t latest = map_get(&gathered->latest, values[THREAD]);

	if (values[CODE] == MAP || values[CODE] == UNMAP) {
		struct event event = {values[TIME], values[THREAD], values[ARG3],
				      .unmap = values[CODE] == UNMAP};

		memcpy(event.uuid.bytes, &values[ARG1], sizeof(event.uuid.bytes));
		LIST_PUSH(gathered->events, event);
		map_put(&gathered->latest, event.thread, gathered->events.count);
	} else if (latest && (values[CODE] == MAP_PATH || values[CODE] == UNMAP_PATH)) {
		gathered->events.items[latest - 1].path_id = values[ARG2];
	}
}

/* Each path is followed by an empty string under the same id. */
static void take_string(struct gathered *gathered, const uint64_t *values)
{
	if (values[STRING] && values[STRING] != NO_VALUE &&
	    !map_get(&gathered->paths, values[STRING_ID]))
		map_put(&gathered->paths, values[STRING_ID], values[STRING]);
}

/* Anything but another number, such as "*", may match. */
static bool code_may_be(struct str text, uint64_t wanted)
{
	uint64_t value = wanted;

	text = str_trim(text);
	return !(str_starts(text, "0x") ? parse_hex(text, &value) : parse_u64(text, &value)) ||
	       value == wanted;
}

/* The other kdebug stores can be the bulk of a recording. */
static bool may_hold_images(const struct store *store)
{
	struct str codes = toc_setting(&store->spec, "codes");

	if (!codes.size)
		return true;
	while (codes.size) {
		struct str item = toc_next_item(&codes);

		if (code_may_be(str_cut(&item, ','), DYLD_CLASS) &&
		    code_may_be(item, IMAGE_SUBCLASS))
			return true;
	}
	return false;
}

/* Takes nothing from a store that turns out to be damaged. */
static void gather(const struct store *store, const char *const *columns,
		   void (*take)(struct gathered *, const uint64_t *), struct gathered *gathered,
		   const char *loss)
{
	const struct store_field *fields[COUNT_OF(event_columns)];
	LIST(uint64_t) values = {0};
	struct error error = {0};
	struct rows rows = {0};
	size_t count = 0;

	if (!may_hold_images(store))
		return;
	for (; columns[count]; count++) {
		fields[count] = store_field(store, columns[count]);
		if (!fields[count] && store_check(store, &error))
			return;
	}
	if (rows_open(&rows, store, &error))
		for (const char *row; (row = rows_next(&rows, &error));)
			if (field_value(fields[CLASS], row) == DYLD_CLASS &&
			    field_value(fields[SUBCLASS], row) == IMAGE_SUBCLASS)
				for (size_t i = 0; i < count; i++)
					LIST_PUSH(values, field_value(fields[i], row));
	rows_close(&rows);
	for (size_t at = 0; !error.message && at < values.count; at += count)
		take(gathered, values.items + at);
	note_loss(store->root, &error, loss);
	free(values.items);
}

static int compare_events(const void *a, const void *b)
{
	const struct event *x = a;
	const struct event *y = b;

	if (x->time != y->time)
		return COMPARE(x->time, y->time);
	return x->unmap != y->unmap ? COMPARE(y->unmap, x->unmap) : COMPARE(x->address, y->address);
}

/* An image whose path was not recorded goes by its UUID. */
static const struct image *image_of(struct bundle_run *run, const struct gathered *gathered,
				    const struct event *event, struct error *error)
{
	uint64_t reference = map_get(&gathered->paths, event->path_id);
	struct str path = STR("");
	struct buf name = {0};

	if (reference && !uniquers_string(run->uniquers, reference, &path, error))
		return NULL;
	unescape_add(&name, path_base(path));
	if (!name.size)
		buf_printf(&name, "%s", uuid_format(event->uuid).text);

	const struct image *image = image_keep(buf_str(&name), event->uuid);

	buf_free(&name);
	return image;
}

/* `places` numbers the distinct images and addresses of each process, as `to` holds them. */
static bool apply(struct bundle_run *run, const struct gathered *gathered,
		  const struct event *event, struct intern *places, struct mappings *to,
		  struct error *error)
{
	uint64_t key[4] = {NO_VALUE, event->address};
	size_t first = to->count - places->count;

	if (event->thread != NO_VALUE && !actors_thread_pid(run->actors, event->thread, key, error))
		return false;
	if (key[0] == NO_VALUE)
		return true;
	memcpy(&key[2], event->uuid.bytes, sizeof(event->uuid.bytes));

	size_t index = first + intern_add(places, KEY_OF(key));

	if (index == to->count) {
		/* The dyld that starts a process has an unmap event, but no map event. */
		struct image_mapping mapping = {.start = event->address,
						.load = event->address,
						.from = event->unmap ? 0 : event->time,
						.image = image_of(run, gathered, event, error),
						.segment = "__TEXT",
						.pid = (uint32_t)key[0]};

		if (!mapping.image)
			return false;
		LIST_PUSH(*to, mapping);
	}
	to->items[index].until = event->unmap ? event->time : UINT64_MAX;
	return true;
}

void mappings_from_dyld(struct bundle_run *run, struct mappings *to)
{
	struct gathered gathered = {0};
	struct intern places = {0};
	struct error error = {0};
	size_t before = to->count;
	bool sound = true;

	for (size_t i = 0; i < run->stores.count; i++) {
		const struct store *store = &run->stores.items[i];

		if (str_is(store->schema, "kdebug"))
			gather(store, event_columns, take_event, &gathered, IMAGES_LOST);
		else if (str_is(store->schema, "kdebug-strings"))
			gather(store, string_columns, take_string, &gathered,
			       "images may go by their UUIDs");
	}
	sort_array(gathered.events.items, gathered.events.count, sizeof(struct event),
		   compare_events);
	for (size_t i = 0; sound && i < gathered.events.count; i++)
		sound = apply(run, &gathered, &gathered.events.items[i], &places, to, &error);
	if (!sound)
		to->count = before;
	note_loss(run->root, &error, IMAGES_LOST);
	intern_free(&places);
	map_free(&gathered.latest);
	map_free(&gathered.paths);
	free(gathered.events.items);
}
