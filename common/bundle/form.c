#include "bundle/form.h"

#include "base/date.h"
#include "base/intern.h"
#include "base/number.h"
#include "table/escape.h"

/* Instruments 15 and later have fields; earlier ones only the lines of a summary. */
static const struct {
	enum toc_fact fact;
	const char *field;
	const char *line;
} facts[] = {
	{TOC_TEMPLATE, "_templateName", "Template: "},
	{TOC_END_REASON, "_endReason", "End reason: "},
	{TOC_INSTRUMENTS, "_instrumentVersion", "Instruments: "},
	{TOC_DEVICE, "_targetModel", "Target Model: "},
	{TOC_DEVICE, "_targetName", "Target Name: "},
	{TOC_OS, "_targetOperatingSystem", "Target macOS: "},
	{TOC_OS, "_targetOperatingSystem", "Target iOS: "},
	{TOC_TARGET, "_targetProcessName", "Target Process: "},
};

enum named { PROCESSES, THREADS };

static const struct {
	const char *list;
	const char *id;
	const char *name;
} id_lists[] = {
	[PROCESSES] = {"processDatas", "_pid", "displayName"},
	[THREADS] = {"threadsByTID", "tid", "preferredName"},
};

/* By `_clusterFlags`. */
static const char cluster_letters[] = {[1] = 'E', [2] = 'P'};

static int compare_processes(const void *a, const void *b)
{
	return COMPARE(((const struct form_process *)a)->pid,
		       ((const struct form_process *)b)->pid);
}

/* Where signatures were up to Instruments 11. It is not known when before 15 they moved. */
static void read_old_processes(struct form *form)
{
	struct entries stores = object_entries(object_get(form->run, "symbolsByPid"));

	for (size_t i = 0; i < stores.count; i++) {
		struct form_process process = {
			.signature = object_data(object_get(stores.items[i].value, "$2"))};

		if (!object_number(stores.items[i].key, &process.pid) || !process.signature.size)
			continue;
		if (process.pid >= UINT32_MAX)
			process.pid = 0; /* the kernel */
		LIST_PUSH(form->processes, process);
	}
	free(stores.items);
}

static void read_processes(struct form *form, uint64_t run)
{
	struct object all =
		archive_top(form->archive, "com.apple.xray.symbolstoremanager.symbolstores");
	struct entries stores = object_entries(object_get_numbered(all, run));

	for (size_t i = 0; i < stores.count; i++) {
		struct object store = stores.items[i].value;
		struct str key = object_text(stores.items[i].key); /* DEVICE.PID */
		const char *dot = str_find_last(key, STR("."));
		struct form_process process = {
			.path = object_text(object_get(store, "$2")),
			.signature = object_data(
				object_get(store, "com.apple.xray.symbolstore.signature")),
			.cache_numbers = object_get(store, "dsc_load_addresses"),
		};

		if (dot && parse_u64(str_between(dot + 1, key.data + key.size), &process.pid))
			LIST_PUSH(form->processes, process);
	}
	free(stores.items);
	if (!form->processes.count)
		read_old_processes(form);
	sort_array(form->processes.items, form->processes.count, sizeof(struct form_process),
		   compare_processes);
}

static void read_clusters(struct form *form)
{
	struct entries objects = object_entries(object_get(form->run, "allObjects"));

	for (size_t i = 0; i < objects.count; i++) {
		struct object core = objects.items[i].value;
		uint64_t number = 0;
		uint64_t flags = 0;

		if (object_number(object_get(object_get(core, "topology"), "_clusterFlags"),
				  &flags) &&
		    object_number(object_get(core, "$0"), &number) &&
		    number < sizeof(form->clusters) && flags < sizeof(cluster_letters))
			form->clusters[number] = cluster_letters[flags];
	}
	free(objects.items);
}

static void read_clock(struct form *form)
{
	struct entries devices = object_entries(object_get(form->run, "mach_time_info"));
	struct entries clock =
		devices.count ? object_entries(devices.items[0].value) : (struct entries){0};
	uint64_t numerator = 0;
	uint64_t denominator = 0;

	if (clock.count >= 3 && object_number(clock.items[0].value, &form->start_ticks) &&
	    object_number(clock.items[1].value, &numerator) &&
	    object_number(clock.items[2].value, &denominator) && denominator)
		form->ns_per_tick = (double)numerator / (double)denominator;
	free(clock.items);
	free(devices.items);
}

void form_init(struct form *form, const struct archive *archive, uint64_t run)
{
	struct object runs = object_get(archive_top(archive, "com.apple.xray.run.data"), "$1");

	*form = (struct form){.archive = archive, .run = object_get_numbered(runs, run)};
	read_processes(form, run);
	read_clusters(form);
	read_clock(form);
}

void form_free(struct form *form)
{
	free(form->processes.items);
	for (size_t i = 0; i < COUNT_OF(form->named); i++) {
		free(form->named[i].items);
		map_free(&form->places[i]);
	}
}

static struct str date_text(uint64_t ns_since_1970)
{
	struct buf text = {0};

	buf_add_date(&text, (int64_t)ns_since_1970, 3);
	return str_of(lasting(buf_cstr(&text)));
}

static struct str summary_value(const struct entries *lines, const char *start)
{
	for (size_t i = 0; i < lines->count; i++) {
		struct str line = object_text(lines->items[i].value);

		if (str_starts(line, start))
			return str_skip(line, strlen(start));
	}
	return STR("");
}

void form_describe(const struct form *form, struct toc_run *run)
{
	struct object info = object_get(form->run, "runInfo");
	struct entries lines = object_entries(object_get(form->run, "recordingInfoSummary"));
	uint64_t start = 0;

	object_number(object_get(form->run, "runningTime"), &run->duration_ns);
	run->exit = escape_keep(object_text(object_get(info, "_targetExitStatus")));
	if (object_number(object_get(form->run, "startTime"), &start) && start)
		run->facts[TOC_START_DATE] = date_text(start);
	for (size_t i = 0; i < COUNT_OF(facts); i++) {
		struct str text = object_text(object_get(info, facts[i].field));

		if (!run->facts[facts[i].fact].size)
			run->facts[facts[i].fact] = escape_keep(
				text.size ? text : summary_value(&lines, facts[i].line));
	}
	if (!run->facts[TOC_TARGET].size && !info.node)
		run->facts[TOC_TARGET] = escape_keep(
			object_text(object_get(object_get(form->run, "target"), "displayName")));
	free(lines.items);
}

uint64_t form_release(const struct form *form)
{
	struct toc_run run = {0};
	uint64_t release = 0;

	form_describe(form, &run);
	return parse_u64(str_cut(&run.facts[TOC_INSTRUMENTS], '.'), &release) ? release : 0;
}

bool form_has_instrument(const struct form *form, const char *name)
{
	struct entries stubs = object_entries(archive_top(form->archive, "stubInfoByUUID"));
	bool found = false;

	for (size_t i = 0; i < stubs.count && !found; i++)
		found = str_is(object_text(object_get(stubs.items[i].value, "name")), name);
	free(stubs.items);
	return found;
}

static struct str name_of(struct form *form, enum named kind, uint64_t id)
{
	struct entries *all = &form->named[kind];

	if (!all->count) {
		*all = object_entries(object_get(form->run, id_lists[kind].list));
		for (size_t i = 0; i < all->count; i++) {
			uint64_t key = 0;

			if (object_number(object_get(all->items[i].value, id_lists[kind].id), &key))
				map_put(&form->places[kind], key, i + 1);
		}
	}

	uint64_t place = map_get(&form->places[kind], id);

	return place ? object_text(object_get(all->items[place - 1].value, id_lists[kind].name))
		     : STR("");
}

struct str form_process_name(struct form *form, uint64_t pid)
{
	return name_of(form, PROCESSES, pid);
}

struct str form_thread_name(struct form *form, uint64_t tid)
{
	return name_of(form, THREADS, tid);
}

struct entries form_cache_signatures(const struct form *form, struct uuid cache)
{
	struct entries caches = object_entries(
		archive_top(form->archive, "com.apple.xray.symbolstore.sharedcache.signatures"));
	struct object found = {0};

	for (size_t i = 0; i < caches.count; i++) {
		struct object key = caches.items[i].key;
		struct str bytes = {(const char *)cache.bytes, sizeof(cache.bytes)};
		struct uuid spelt;

		if (str_eq(object_data(key), bytes) ||
		    (uuid_parse(object_text(key), &spelt) && uuid_eq(spelt, cache)))
			found = caches.items[i].value;
	}
	free(caches.items);
	return object_entries(found);
}
