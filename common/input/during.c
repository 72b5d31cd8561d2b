#include "input/during.h"

#include "base/intern.h"
#include "base/number.h"
#include "import/signposts.h"
#include "input/read.h"
#include "table/escape.h"

enum { NAMES_SHOWN = 12 };

struct search {
	bool hangs;
	struct str name;
	struct intervals *found;
	struct intern other_names;
	struct signposts *events; /* if the table has beginnings and ends, and not intervals */
};

static struct str field(const struct row *row, const char *name)
{
	size_t place = columns_find(row->columns, str_of(name));

	return place == NO_COLUMN ? STR("") : row->fields[place];
}

static void take_interval(struct search *search, const struct row *row)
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

static bool take_row(void *state, const struct row_table *table, const struct row *row,
		     struct error *error)
{
	struct search *search = state;
	struct row interval;

	(void)table, (void)error;
	if (!row->fields)
		return true;
	if (row->number == 1)
		search->events = signposts_new(row->columns);
	if (!search->events || signposts_pair(search->events, row, &interval))
		take_interval(search, search->events ? &interval : row);
	return true;
}

/* Returns whether the run has any of the tables. */
static bool search_run(struct search *search, struct recording *recording,
		       const struct toc_run *run, struct error *error)
{
	static const struct filter_options everything;
	struct filter *filter = filter_new(&everything, error);
	bool recorded = false;

	for (struct str rest = search->hangs ? STR("potential-hangs") : STR(SIGNPOST_TABLES);
	     rest.size && !error->message;) {
		const struct toc_table *table = toc_find_table(run, str_cut(&rest, ' '));

		if (!table)
			continue;
		recorded = true;
		recording_read(
			recording, filter,
			&(struct consumer){search, .row = take_row, .schema = table->schema.data},
			&(struct census){0}, error);
		signposts_free(search->events);
		search->events = NULL;
	}
	filter_free(filter);
	return recorded;
}

static void explain_nothing(const struct search *search, bool recorded, struct error *error)
{
	struct buf names = {0};

	for (size_t i = 0; i < search->other_names.count; i++)
		buf_printf(&names, "%s%s", i ? ", " : "; it has ",
			   search->other_names.items[i].data);
	if (!recorded)
		fail(error, "%s were not recorded", search->hangs ? "hangs" : "signposts");
	else if (search->hangs)
		fail(error, "there was no hang of 250 ms or more");
	else
		fail(error, "no interval is called \"%.*s\"%s", STR_ARG(search->name),
		     buf_cstr(&names));
	buf_free(&names);
}

bool during_read(struct recording *recording, struct intervals *intervals, struct error *error)
{
	struct str name = str_of(recording->query->filter.during);
	struct search search = {str_is(name, "hangs"), escape_keep(name), intervals};

	if (!recording_has_tables(recording))
		return fail(error, "--during reads other tables of a recording, so give it to the "
				   "stage that reads the bundle or the export");

	const struct toc_run *run = recording_run(recording, error);

	intervals->count = 0;

	bool recorded = run && search_run(&search, recording, run, error);

	if (!intervals->count)
		explain_nothing(&search, recorded, error);
	intervals_join(intervals);
	intern_free(&search.other_names);
	return !error->message;
}
