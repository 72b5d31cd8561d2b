#include "judge/runs.h"

#include <unistd.h>

#include "base/program.h"
#include "base/utf8.h"
#include "input/collect.h"
#include "profile/stream_reader.h"

static bool exists(const char *path)
{
	return strcmp(path, "-") == 0 || access(path, F_OK) == 0;
}

/* The longest start that is a path wins, so that both it and the label can hold colons. */
static void split_label(struct run *run, const char *operand)
{
	char *path = str_dup(str_of(operand));
	char *colon = NULL;

	while (!exists(path) && (colon = strrchr(path, ':')))
		*colon = '\0';
	run->label = colon && operand[colon - path + 1] ? operand + (colon - path) + 1 : operand;
	if (!exists(path)) {
		free(path);
		path = str_dup(str_of(operand));
	}
	run->path = path;
}

static bool names_column(struct str line, const char *name)
{
	char *json_key = format_new("\"%s\"", name);
	bool found = str_starts(line, "{") && str_find(line, str_of(json_key));

	while (line.size && !found)
		found = str_is(str_cut(&line, '\t'), name);
	free(json_key);
	return found;
}

/* By the first line, which need not be the header if they are samples. */
static bool rows_are_samples(const struct reader *reader)
{
	struct str text = reader_bytes(reader);
	struct str line = {0};
	struct fields fields = {0};

	text = str_skip(text, str_starts(text, UTF8_BOM) ? strlen(UTF8_BOM) : 0);
	while (text.size && !str_trim(line).size)
		line = str_cut(&text, '\n');
	line.size -= str_ends(line, "\r");
	if (names_column(line, "weight"))
		return names_column(line, "stack") || names_column(line, "function") ||
		       names_column(line, "event");
	fields_split(&fields, line);

	bool headless = sample_columns_guess(&fields, true) != NULL;

	free(fields.items);
	return headless;
}

static bool take_table(void *table, struct input *input, struct error *error)
{
	if (!input->rows || rows_are_samples(input->reader))
		return false;
	table_read(table, input->rows, error);
	return true;
}

void run_read(struct run *run, const char *operand, const struct run_spec *spec)
{
	struct samples_options options = spec->samples;

	split_label(run, operand);
	options.divert = take_table;
	options.context = &run->table;

	const char *path = run->path;

	run->ranking = collect_ranking(options_input_files((struct words){&path, 1}), &options,
				       &spec->ranking, &run->totals);
}

void run_free(struct run *run)
{
	free(run->path);
	if (run->ranking)
		ranking_free(run->ranking);
	view_free(&run->table);
}

struct comparison *runs_compare(const struct run *before, size_t before_count,
				const struct run *after, size_t after_count,
				const struct run_spec *spec)
{
	size_t count = before_count + after_count;
	struct compared_run *profiles = xcalloc(count, sizeof(*profiles));
	struct compared_table *tables = xcalloc(count, sizeof(*tables));
	struct comparison *comparison = NULL;
	struct error error = {0};

	for (size_t i = 0; i < count; i++) {
		const struct run *run = i < before_count ? before + i : after + (i - before_count);

		if (!run->ranking != !before->ranking)
			fail(&error, "%s is a profile and %s is a table; give two of a kind",
			     (run->ranking ? run : before)->path,
			     (run->ranking ? before : run)->path);
		profiles[i] =
			(struct compared_run){run->path, run->ranking, run->totals, run->work};
		tables[i] = (struct compared_table){run->path, run->table, run->work};
	}
	if (!before->ranking && (spec->basis == BASIS_SHARE || spec->basis == BASIS_RATE))
		fail(&error,
		     "--normalize is for profiles; --work A,B divides the numbers of tables");
	if (!error.message)
		comparison = before->ranking ? compare_runs(profiles, before_count, count,
							    &spec->ranking, spec->basis, &error)
					     : compare_tables(tables, before_count, count,
							      &spec->table, &error);
	free(profiles);
	free(tables);
	die_on(&error);
	return comparison;
}
