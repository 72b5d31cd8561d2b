#include "bundle/actors.h"

#include "base/intern.h"
#include "base/number.h"
#include "bundle/member.h"
#include "bundle/rows.h"
#include "table/escape.h"

/* In place of a string's reference: the two ways in which Instruments makes up a name. */
#define MAIN_THREAD (UINT64_C(1) << 32)
#define AFTER_PROCESS (MAIN_THREAD + 1)

/* What the run's tables say: one more than the reference of each name. */
struct listed_names {
	bool loaded;
	struct map strings;
};

struct actors {
	struct bundle_run *run;
	struct map processes; /* these two by reference */
	struct map threads;
	struct listed_names process_names; /* by pid */
	struct listed_names thread_names;  /* by reference */
};

struct actors *actors_new(struct bundle_run *run)
{
	struct actors *actors = NEW(struct actors);

	actors->run = run;
	return actors;
}

void actors_free(struct actors *actors)
{
	map_free(&actors->processes);
	map_free(&actors->threads);
	map_free(&actors->process_names.strings);
	map_free(&actors->thread_names.strings);
	free(actors);
}

/*
 * This and list_threads return whether they opened the store. A later name wins, since a process
 * gets its own only when it has called exec.
 */
static bool list_processes(const struct store *store, struct map *names, struct error *error)
{
	const struct store_field *pid = store_field(store, "pid");
	const struct store_field *name = store_field(store, "process-name");
	struct rows rows = {0};

	if (!str_is(store->schema, "process-info") || !store_check(store, error) || !pid || !name)
		return false;

	bool opened = rows_open(&rows, store, error);

	for (const char *row; opened && (row = rows_next(&rows, error));)
		if (field_value(name, row) && field_value(name, row) != NO_VALUE)
			map_put(names, field_value(pid, row), field_value(name, row) + 1);
	rows_close(&rows);
	return opened;
}

static const struct store_field *thread_name_field(const struct store *store, struct error *error)
{
	if (!str_is(store->schema, "thread-info") &&
	    !str_is(store->schema, "developer-thread-name-update"))
		return NULL;
	if (!store_check(store, error))
		return NULL;
	for (size_t i = 0; i < store->fields.count; i++)
		if (str_is(store->fields.items[i].type, "XRThreadNameTypeID"))
			return &store->fields.items[i];
	return NULL;
}

static bool list_threads(const struct store *store, struct map *names, struct error *error)
{
	const struct store_field *name = thread_name_field(store, error);
	const struct store_field *thread = store_field(store, "thread");
	const struct store_field *is_main = store_field(store, "main-thread");
	struct rows rows = {0};

	if (!name)
		return false;

	bool opened = rows_open(&rows, store, error);

	for (const char *row; opened && (row = rows_next(&rows, error));) {
		uint64_t value = field_value(name, row);
		uint64_t owner = thread ? field_value(thread, row) : (uint32_t)value;
		uint64_t before = map_get(names, owner) - 1;
		uint64_t string = value >> 32;

		if (before == MAIN_THREAD || (is_main && field_value(is_main, row) == 1))
			string = MAIN_THREAD;
		else if (!string || string == UINT32_MAX)
			string = before == NO_VALUE ? AFTER_PROCESS : before;
		map_put(names, owner, string + 1);
	}
	rows_close(&rows);
	return opened;
}

/* Damage shows only at the end of a store, and then none of its names can be trusted. */
static void load_names(struct actors *actors, struct listed_names *listed)
{
	const struct stores *stores = &actors->run->stores;
	bool of_thread = listed == &actors->thread_names;

	listed->loaded = true;
	for (size_t i = 0; i < stores->count; i++) {
		const struct store *store = &stores->items[i];
		struct error error = {0};

		if ((of_thread ? list_threads : list_processes)(store, &listed->strings, &error) &&
		    error.message)
			map_clear(&listed->strings);
		note_loss(store->root, &error,
			  of_thread ? "threads may lack their names"
				    : "processes may lack their names");
	}
}

/* The tables are read only if form.template has no `preferred` name. */
static bool find_name(struct actors *actors, struct str preferred, struct listed_names *listed,
		      uint64_t key, struct actor *actor, struct error *error)
{
	struct str *name = listed == &actors->thread_names ? &actor->thread : &actor->process;

	*name = escape_keep(preferred);
	if (preferred.size)
		return true;
	if (!listed->loaded)
		load_names(actors, listed);

	uint64_t string = map_get(&listed->strings, key) - 1;

	if (string == MAIN_THREAD)
		*name = STR("Main Thread");
	else if (string == AFTER_PROCESS)
		*name = actor->process;
	else if (string != NO_VALUE)
		return uniquers_string(actors->run->uniquers, string, name, error);
	return true;
}

static struct str decimal(uint64_t value)
{
	char text[NUMBER_ROOM];

	return value == NO_VALUE ? STR("") : str_keep(str_between(text, put_u64(text, value)));
}

bool actors_process_pid(struct actors *actors, uint64_t reference, uint64_t *pid,
			struct error *error)
{
	uint64_t pair[2] = {NO_VALUE}; /* the pid, and the device's session */

	if ((uint32_t)reference != UINT32_MAX &&
	    !uniquers_pair(actors->run->uniquers, reference, "process", pair, error))
		return false;
	*pid = pair[0] < UINT32_MAX ? pair[0] : NO_VALUE;
	return true;
}

bool actors_thread_pid(struct actors *actors, uint64_t reference, uint64_t *pid,
		       struct error *error)
{
	uint64_t pair[2]; /* the tid, and the process */

	return uniquers_pair(actors->run->uniquers, reference, "thread", pair, error) &&
	       actors_process_pid(actors, pair[1], pid, error);
}

const struct actor *actors_by_pid(struct actors *actors, uint64_t pid, struct error *error)
{
	struct actor actor = {.pid = decimal(pid)};

	if (pid != NO_VALUE && !find_name(actors, form_process_name(&actors->run->form, pid),
					  &actors->process_names, pid, &actor, error))
		return NULL;
	return actor_keep(actor);
}

static const struct actor *recall(const struct map *known, uint64_t reference)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): a map holds integers */
	return (const struct actor *)(uintptr_t)map_get(known, reference);
}

static const struct actor *remember(struct map *known, uint64_t reference,
				    const struct actor *actor)
{
	if (actor)
		map_put(known, reference, (uintptr_t)actor);
	return actor;
}

const struct actor *actors_process(struct actors *actors, uint64_t reference, struct error *error)
{
	const struct actor *actor = recall(&actors->processes, reference);
	uint64_t pid = 0;

	if (actor || !actors_process_pid(actors, reference, &pid, error))
		return actor;
	return remember(&actors->processes, reference, actors_by_pid(actors, pid, error));
}

/* Up to Xcode 16.2 the name ends with the id, which differs in every run. */
static struct str without_tid(struct str name, uint64_t tid)
{
	const char *last = str_find_last(name, STR(" 0x"));
	uint64_t number;

	return last && parse_hex(str_between(last + 1, name.data + name.size), &number) &&
			       number == tid
		       ? str_trim(str_between(name.data, last))
		       : name;
}

static NOINLINE const struct actor *read_thread(struct actors *actors, uint64_t reference,
						struct error *error)
{
	uint64_t pair[2];

	if (!uniquers_pair(actors->run->uniquers, reference, "thread", pair, error))
		return NULL;

	const struct actor *process = actors_process(actors, pair[1], error);

	if (!process)
		return NULL;

	struct actor actor = {process->pid, process->process, decimal(pair[0])};
	struct str preferred = without_tid(form_thread_name(&actors->run->form, pair[0]), pair[0]);

	if (!find_name(actors, preferred, &actors->thread_names, reference, &actor, error))
		return NULL;
	return actor_keep(actor);
}

const struct actor *actors_thread(struct actors *actors, uint64_t reference, struct error *error)
{
	const struct actor *actor = recall(&actors->threads, reference);

	return actor ? actor
		     : remember(&actors->threads, reference, read_thread(actors, reference, error));
}
