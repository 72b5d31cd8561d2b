#include "bundle/bundle.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/number.h"
#include "bundle/actors.h"
#include "bundle/images.h"
#include "bundle/member.h"
#include "table/catalogue.h"
#include "table/escape.h"

#define FORM "form.template"

enum { OLDEST_RELEASE = 13 };

struct bundle {
	char *root;
	struct archive *form; /* or NULL */
	LIST(struct bundle_run *) runs;
	bool has_old_run; /* whose instruments kept their data outside the stores */
	struct toc toc;
};

static bool list_folder(const struct bundle *bundle, const char *folder, struct names *names,
			struct error *error)
{
	char *path = format_new("%s/%s", bundle->root, folder);

	*names = (struct names){0};

	bool listed = !member_exists(bundle->root, folder) || directory_list(path, names, error);

	if (!listed)
		error_prefix(error, "%s", folder);
	free(path);
	return listed;
}

static bool folder_has(const struct bundle *bundle, const char *folder, const char *suffix)
{
	struct error ignored = {0};
	struct names names;
	bool found = false;

	list_folder(bundle, folder, &names, &ignored);
	for (size_t i = 0; i < names.count; i++)
		found |= str_ends(str_of(names.items[i]), suffix);
	names_free(&names);
	error_clear(&ignored);
	return found;
}

/* The number in a name such as "run12", if it is one. */
static bool numbered(const char *name, const char *prefix, uint64_t *number)
{
	return str_starts(str_of(name), prefix) && parse_u64(str_of(name + strlen(prefix)), number);
}

/* Shorter names first, which puts numbers in rising order. */
static int compare_names(const void *a, const void *b)
{
	const char *x = *(char *const *)a;
	const char *y = *(char *const *)b;

	return strlen(x) != strlen(y) ? COMPARE(strlen(x), strlen(y)) : strcmp(x, y);
}

static bool load_stores(const struct bundle *bundle, struct bundle_run *run, const char *folder,
			struct error *error)
{
	struct names names;
	bool sound = list_folder(bundle, folder, &names, error);
	uint64_t number = 0;

	sort_array(names.items, names.count, sizeof(*names.items), compare_names);
	for (size_t i = 0; sound && i < names.count; i++) {
		if (!numbered(names.items[i], "indexed-store-", &number))
			continue;

		char *name = format_new("%s/%s", folder, names.items[i]);
		struct store store;

		sound = store_load(&store, bundle->root, name, error);
		if (store.schema.size)
			LIST_PUSH(run->stores, store);
		else
			store_free(&store);
		free(name);
	}
	names_free(&names);
	return sound;
}

static bool load_run(struct bundle *bundle, const char *name, uint64_t number, struct error *error)
{
	struct bundle_run *run = NEW(struct bundle_run);
	char *uniquing = format_new("corespace/%s/core/uniquing", name);
	char *stores = format_new("corespace/%s/core/stores", name);

	run->root = bundle->root;
	run->number = number;
	run->uniquers = uniquers_new(bundle->root, uniquing);
	run->actors = actors_new(run);
	run->images = images_new(run);
	LIST_PUSH(bundle->runs, run);

	bool sound = load_stores(bundle, run, stores, error);

	free(uniquing);
	free(stores);
	return sound;
}

static void run_free(struct bundle_run *run)
{
	images_free(run->images);
	actors_free(run->actors);
	uniquers_free(run->uniquers);
	form_free(&run->form);
	for (size_t i = 0; i < run->stores.count; i++)
		store_free(&run->stores.items[i]);
	free(run->stores.items);
	free(run);
}

static bool load_runs(struct bundle *bundle, struct error *error)
{
	struct names names;
	bool sound = list_folder(bundle, "corespace", &names, error);
	uint64_t number = 0;

	for (size_t i = 0; sound && i < names.count; i++)
		if (numbered(names.items[i], "run", &number))
			sound = load_run(bundle, names.items[i], number, error);
	names_free(&names);
	return sound;
}

static void add_process(struct bundle_run *run, struct toc_run *entry, uint64_t pid,
			struct str path)
{
	struct error ignored = {0};
	const struct actor *actor = actors_by_pid(run->actors, pid, &ignored);

	error_clear(&ignored);
	if (!actor)
		return;

	struct toc_process process = {actor->pid, actor->process, escape_keep(path)};

	if (!process.name.size)
		process.name = escape_keep(path_base(path));
	LIST_PUSH(entry->processes, process);
}

/*
 * A bundle lists every process on the machine. The recorded ones are those whose images it lists.
 */
static void list_processes(struct bundle_run *run, struct toc_run *entry)
{
	struct map seen = {0};

	for (size_t i = 0; i < run->form.processes.count; i++)
		add_process(run, entry, run->form.processes.items[i].pid,
			    run->form.processes.items[i].path);
	if (run->form.processes.count)
		return;

	const struct mappings *mappings = images_from_dyld(run->images);

	for (size_t i = 0; i < mappings->count; i++) {
		if (!map_get(&seen, mappings->items[i].pid))
			add_process(run, entry, mappings->items[i].pid, STR(""));
		map_put(&seen, mappings->items[i].pid, 1);
	}
	map_free(&seen);
}

static void list_tables(const struct bundle *bundle, const struct bundle_run *run,
			struct toc_run *entry)
{
	char *own_folder = format_new("Trace%" PRIu64 ".run", run->number);

	for (size_t i = 0; i < run->stores.count; i++) {
		const struct store *store = &run->stores.items[i];
		struct toc_table *table = toc_add_table(entry, store->schema);

		table->counted = store->counted;
		table->rows = store->row_count;
		for (size_t k = 0; k < store->spec.settings.count; k++)
			LIST_PUSH(table->settings, store->spec.settings.items[k]);
	}
	/* Tracks are kept outside the stores. A .oa file also shows that there are allocations. */
	for (const struct known_table *known = known_tables; known->schema; known++)
		if (known->track && (form_has_instrument(&run->form, known->track) ||
				     (str_is(str_of(known->track), "Allocations") &&
				      folder_has(bundle, own_folder, ".oa"))))
			toc_add_detail(entry, str_of(known->track), str_of(known->detail));
	free(own_folder);
}

static void describe(struct bundle *bundle)
{
	struct error error = {0};

	if (bundle->runs.count)
		bundle->form = archive_open(bundle->root, FORM, &error);
	note_loss(bundle->root, &error,
		  "the run's length and template, the clusters of cores and perhaps some names are "
		  "lost");
	for (size_t i = 0; i < bundle->runs.count; i++) {
		struct bundle_run *run = bundle->runs.items[i];

		form_init(&run->form, bundle->form, run->number);
		/* A run that was deleted or never began leaves an empty folder. */
		if (!run->stores.count && !run->form.run.node)
			continue;
		if (!run->stores.count && form_release(&run->form) < OLDEST_RELEASE) {
			bundle->has_old_run = true;
			continue;
		}

		struct toc_run *entry = toc_run(&bundle->toc, run->number);

		form_describe(&run->form, entry);
		list_processes(run, entry);
		list_tables(bundle, run, entry);
	}
}

/* A run that xctrace appended calls its template "form", after the bundle's own copy. */
static void name_appended_runs(struct toc *toc)
{
	struct str template = STR("");

	for (size_t i = 0; i < toc->runs.count; i++)
		if (!str_is(toc->runs.items[i].facts[TOC_TEMPLATE], "form"))
			template = toc->runs.items[i].facts[TOC_TEMPLATE];
	for (size_t i = 0; i < toc->runs.count; i++)
		if (str_is(toc->runs.items[i].facts[TOC_TEMPLATE], "form"))
			toc->runs.items[i].facts[TOC_TEMPLATE] = template;
}

static bool explain_no_run(const struct bundle *bundle, struct error *error)
{
	bool has_corespace = member_exists(bundle->root, "corespace");

	if ((!has_corespace || bundle->has_old_run) &&
	    member_exists(bundle->root, "instrument_data"))
		return fail_unsupported(error, TOO_OLD);
	if (has_corespace || member_exists(bundle->root, FORM) || folder_has(bundle, ".", ".run"))
		return fail(error,
			    "this is only the shell of a recording that failed, and holds no "
			    "data; record it again");
	return fail(error, "this directory is not an Instruments bundle, as it has no corespace; "
			   "name the .trace directory itself");
}

struct bundle *bundle_open(const char *path, struct error *error)
{
	struct bundle *bundle = NEW(struct bundle);

	bundle->root = str_dup(str_of(path));
	if (load_runs(bundle, error)) {
		describe(bundle);
		name_appended_runs(&bundle->toc);
		if (bundle->toc.runs.count)
			return bundle;
		explain_no_run(bundle, error);
	}
	bundle_close(bundle);
	return NULL;
}

void bundle_close(struct bundle *bundle)
{
	if (!bundle)
		return;
	for (size_t i = 0; i < bundle->runs.count; i++)
		run_free(bundle->runs.items[i]);
	free(bundle->runs.items);
	archive_close(bundle->form);
	toc_free(&bundle->toc);
	free(bundle->root);
	free(bundle);
}

const struct toc *bundle_toc(const struct bundle *bundle)
{
	return &bundle->toc;
}

/* Sets `entry` to the run's place in the table of contents. */
static struct bundle_run *find_run(const struct bundle *bundle, uint64_t number,
				   const struct toc_run **entry, struct error *error)
{
	*entry = NULL;
	for (size_t i = 0; i < bundle->toc.runs.count; i++)
		if (bundle->toc.runs.items[i].number == number)
			*entry = &bundle->toc.runs.items[i];
	for (size_t i = 0; *entry && i < bundle->runs.count; i++)
		if (bundle->runs.items[i]->number == number)
			return bundle->runs.items[i];
	fail(error, "there is no run %" PRIu64 "; --toc lists the runs", number);
	return NULL;
}

struct source *bundle_read(struct bundle *bundle, uint64_t number, struct str schema,
			   const char *const *needed, struct error *error)
{
	const struct toc_run *entry;
	struct bundle_run *run = find_run(bundle, number, &entry, error);

	if (!run)
		return NULL;
	for (size_t i = 0; i < entry->tables.count; i++) {
		const struct toc_table *table = &entry->tables.items[i];

		if (table->track.size && str_eq(table->schema, schema)) {
			fail_unsupported(error,
					 "%.*s is kept in a form that only Instruments reads",
					 STR_ARG(table->track));
			return NULL;
		}
	}

	struct source *source = cells_open(run, schema, needed, error);

	if (source)
		source->run_ns = entry->duration_ns;
	return source;
}

bool bundle_images(struct bundle *bundle, uint64_t number, struct image_loads *loads,
		   struct error *error)
{
	const struct toc_run *entry;
	struct bundle_run *run = find_run(bundle, number, &entry, error);

	if (run)
		images_list(run->images, loads);
	return run;
}
