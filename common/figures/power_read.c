/* Finds the tables of power in a recording. */
#include "figures/power_parts.h"

#include "base/file.h"
#include "base/program.h"
#include "input/any_rows.h"

static bool read_table(struct power *power, const char *path, const struct input_options *options,
		       struct error *error)
{
	struct any_rows *rows = any_rows_open(path, options);

	for (struct row row; any_rows_next(rows, &row) && power_add(power, &row, error);)
		continue;
	return any_rows_close(rows, error);
}

/* Marks the tables that are worth reading, and settles the run. False if there is no telling. */
static bool survey(const char *path, struct input_options *options, bool wanted[POWER_TABLES],
		   bool *any_recorded)
{
	struct input input;
	struct error unknown = {0};

	notes_mute(true);

	const struct toc *toc = input_open_toc(&input, path, options, &unknown);
	const struct toc_run *run = toc ? choose_run(toc, options->request.run, &unknown) : NULL;
	/* An export may carry a table of contents that lists more than it holds. */
	bool only_counted = !path_is_bundle(path);

	notes_mute(false);
	for (size_t i = 0; run && i < run->tables.count; i++) {
		const struct toc_table *table = &run->tables.items[i];

		*any_recorded |= power_knows(table->schema) && (table->counted || !only_counted);
		for (size_t j = 0; j < POWER_TABLES; j++)
			wanted[j] |= str_is(table->schema, power_tables[j].schema) &&
				     (table->counted ? table->rows > 0 : !only_counted);
	}
	wanted[POWER_ACTIVITY] &= !wanted[POWER_IMPACT];
	if (run) {
		note_chosen_run(input.name, toc, &options->request, run);
		options->request.run = (struct optional_number){true, run->number};
	}
	error_clear(&unknown);
	input_close(&input);
	return run != NULL;
}

bool power_read(struct power *power, const char *path, const struct input_options *options,
		struct error *error)
{
	struct input_options each = *options;
	bool wanted[POWER_TABLES] = {0};
	bool any_recorded = false;

	if (options->request.table || !path_can_reopen(path) ||
	    !survey(path, &each, wanted, &any_recorded))
		return read_table(power, path, options, error);
	if (!any_recorded)
		return fail(
			error,
			"%s: it has no table %s or %s; record with the template Power Profiler, "
			"or on a Mac with Activity Monitor",
			path, power_tables[POWER_IMPACT].schema,
			power_tables[POWER_ACTIVITY].schema);
	for (size_t i = 0; i < POWER_TABLES && !error->message; i++) {
		each.request.table = power_tables[i].schema;
		if (wanted[i])
			read_table(power, path, &each, error);
	}
	return !error->message;
}
