#include "aggregate/events.h"

#include "base/program.h"
#include "input/read.h"

struct weighing {
	struct str name;
	size_t number; /* of a counter; 0 for an event */
	uint64_t weight;
	uint64_t samples;
};

struct weighings {
	struct intern keys; /* the kind's letter, then the name */
	LIST(struct weighing) list;
	uint64_t samples;
	struct buf key;
};

static void count(struct weighings *all, struct weighing seen, struct error *error)
{
	all->key.size = 0;
	buf_add_char(&all->key, seen.number ? 'c' : 'e');
	buf_add(&all->key, seen.name);

	uint32_t at = intern_add(&all->keys, buf_str(&all->key));

	if (at == all->list.count)
		LIST_PUSH(all->list, (struct weighing){str_keep(seen.name), seen.number});

	struct weighing *sum = &all->list.items[at];

	sum->samples = add_capped(sum->samples, seen.samples);
	if (__builtin_add_overflow(sum->weight, seen.weight, &sum->weight))
		fail(error, "the sum of %.*s does not fit in 64 bits", STR_ARG(seen.name));
}

static int compare_weighings(const void *first, const void *second)
{
	const struct weighing *a = first;
	const struct weighing *b = second;

	if (a->number != b->number)
		return COMPARE(a->number, b->number);
	return a->samples != b->samples ? COMPARE(b->samples, a->samples)
					: str_compare(a->name, b->name);
}

static bool take_sample(void *state, struct sample *sample, struct error *error)
{
	struct weighings *all = state;
	struct weighing seen = {sample->fields[SAMPLE_EVENT], 0, sample->weight,
				sample_count(sample)};

	all->samples = add_capped(all->samples, seen.samples);
	count(all, seen, error);
	for (size_t i = SAMPLE_COLUMNS; i < sample->columns->count; i++) {
		seen.name = sample->columns->names[i];
		seen.number++;
		if (parse_u64(sample->fields[i], &seen.weight))
			count(all, seen, error);
	}
	return !error->message;
}

struct event_list {
	struct filter *filter;
	struct census census;
	struct intern names; /* of the tables */
	LIST(struct weighings) tables;
};

/* `schema` is NULL for the one that the query means. */
static void add_table(struct event_list *listing, struct recording *recording, const char *schema)
{
	uint32_t number =
		intern_add(&listing->names, str_of(schema ? schema : recording->query->table));
	struct error error = {0};

	GROW(listing->tables.items, listing->tables.capacity, number + 1);
	recording_read(recording, listing->filter,
		       &(struct consumer){&listing->tables.items[number], take_sample,
					  .schema = schema,
					  .flags = schema ? SAMPLES_MAY_BE_NONE : 0},
		       &listing->census, &error);
	recording_die_on(recording, &error);
}

/* Frees the weighings. */
static void show_table(struct view *view, struct weighings *all, struct str table)
{
	sort_array(all->list.items, all->list.count, sizeof(struct weighing), compare_weighings);
	for (size_t i = 0; i < all->list.count; i++) {
		const struct weighing *weighing = &all->list.items[i];

		view_text(view, weighing->name);
		view_text(view, weighing->number ? STR("counter") : STR("event"));
		view_number_if(view, weighing->number > 0, weighing->number);
		view_number(view, weighing->weight);
		view_number(view, weighing->samples);
		view_percent(view, weighing->samples, all->samples);
		view_text(view, table);
	}
	intern_free(&all->keys);
	free(all->list.items);
	buf_free(&all->key);
}

static void add_recording(struct event_list *listing, struct recording *recording)
{
	bool lists_all = recording_has_tables(recording) && !recording->query->table;
	bool any = false;

	for (struct str rest = STR(CPU_TABLES); lists_all && rest.size;) {
		struct str schema = str_keep(str_cut(&rest, ' '));
		struct error error = {0};
		const struct toc_run *run = recording_run(recording, &error);

		recording_die_on(recording, &error);
		if (table_has_rows(run, schema)) {
			add_table(listing, recording, schema.data);
			any = true;
		}
	}
	if (!any)
		add_table(listing, recording, NULL);
}

void events_view(struct view *view, struct words files, const struct query *query)
{
	struct error error = {0};
	struct event_list listing = {filter_new(&query->filter, &error)};

	view_column(view, STR("name"), UNIT_TEXT, 0);
	view_column(view, STR("kind"), UNIT_TEXT, 0);
	view_column(view, STR("number"), UNIT_PLAIN, 0);
	view_column(view, STR("weight"), UNIT_COUNT, 0);
	view_column(view, STR("samples"), UNIT_PLAIN, 0);
	view_column(view, STR("pct"), UNIT_PERCENT, STYLE_BAR);
	view_column(view, STR("table"), UNIT_TEXT, STYLE_DIM);
	for (size_t i = 0; i < files.count; i++) {
		struct recording *recording = recording_open_or_die(files.items[i], query);

		add_recording(&listing, recording);
		recording_close(recording);
	}
	census_confirm(&listing.census, query, listing.filter, &error);
	die_on(&error);
	for (size_t i = 0; i < listing.names.count; i++)
		show_table(view, &listing.tables.items[i], listing.names.items[i]);
	free(listing.tables.items);
	intern_free(&listing.names);
	filter_free(listing.filter);
}
