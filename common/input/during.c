#include "input/during.h"

#include "base/intern.h"
#include "base/number.h"
#include "import/signposts.h"
#include "input/any_rows.h"
#include "table/escape.h"

enum { NAMES_SHOWN = 12 };

struct search {
	bool hangs;
	struct str name;
	struct intervals *found;
	struct intern other_names;
};

static struct str field(const struct row *row, const char *name)
{
	size_t place = columns_find(row->columns, str_of(name));

	return place == NO_COLUMN ? STR("") : row->fields[place];
}

static void take_row(struct search *search, const struct row *row)
{
	struct interval interval = {0};
	struct str name = field(row, "name");
	uint64_t duration;

	if (!search->hangs && !str_eq(name, search->name)) {
		if (name.size && search->other_names.count < NAMES_SHOWN)
			intern_add(&search->other_names, name);
		return;
	}
	if (!parse_u64(field(row, "pid"), &interval.pid))
		interval.pid = ANY_PROCESS;
	if (!parse_u64(field(row, "duration"), &duration) ||
	    !parse_u64(field(row, "start"), &interval.start))
		return;
	interval.end = add_capped(interval.start, duration);
	if (!search->hangs || duration >= SHORTEST_HANG_NS)
		LIST_PUSH(*search->found, interval);
}

static void take_rows(struct search *search, struct any_rows *rows)
{
	struct signposts *events = NULL;
	struct row interval;

	for (struct row row; any_rows_next(rows, &row);) {
		events = events ? events : signposts_new(row.columns);
		if (!events || signposts_pair(events, &row, &interval))
			take_row(search, events ? &interval : &row);
	}
	signposts_free(events);
}

/* Returns whether the run has any of the tables. */
static bool search_run(struct search *search, struct input *input, const struct toc_run *run,
		       struct error *error)
{
	bool recorded = false;

	for (struct str rest = search->hangs ? STR("potential-hangs") : STR(SIGNPOST_TABLES);
	     rest.size && !error->message;) {
		const struct toc_table *table = toc_find_table(run, str_cut(&rest, ' '));

		if (!table)
			continue;
		recorded = true;

		struct any_rows *rows = any_rows_of_table(input, run->number, table->schema);

		take_rows(search, rows);
		any_rows_close(rows, error);
	}
	return recorded;
}

static void explain_nothing(const struct search *search, const char *path, bool recorded,
			    struct error *error)
{
	struct buf names = {0};

	for (size_t i = 0; i < search->other_names.count; i++)
		buf_printf(&names, "%s%s", i ? ", " : "; it has ",
			   search->other_names.items[i].data);
	if (!recorded)
		fail(error, "%s: %s were not recorded", path,
		     search->hangs ? "hangs" : "signposts");
	else if (search->hangs)
		fail(error, "%s: there was no hang of 250 ms or more", path);
	else
		fail(error, "%s: no interval is called \"%.*s\"%s", path, STR_ARG(search->name),
		     buf_cstr(&names));
	buf_free(&names);
}

bool during_read(const char *path, const struct input_options *options, const char *name,
		 struct intervals *intervals, struct error *error)
{
	struct search search = {strcmp(name, "hangs") == 0, escape_keep(str_of(name)), intervals};
	struct input input;

	if (!path_can_reopen(path))
		return fail(error, "--during reads the recording's other tables, so it needs the "
				   "bundle itself and not a pipe");

	const struct toc *toc = input_open_toc(&input, path, options, error);
	const struct toc_run *run = toc ? choose_run(toc, options->request.run, error) : NULL;

	error_prefix(error, "%s: --during", path);

	bool recorded = run && search_run(&search, &input, run, error);

	if (!intervals->count)
		explain_nothing(&search, path, recorded, error);
	intervals_join(intervals);
	input_close(&input);

	intern_free(&search.other_names);
	return !error->message;
}
