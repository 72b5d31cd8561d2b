#include "input/events.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/program.h"
#include "import/cpu_table.h"
#include "sample/counters.h"

struct measure {
	struct str name;
	size_t number; /* of a counter; 0 for an event */
	uint64_t weight;
	uint64_t samples;
};

struct census {
	struct intern keys; /* the kind's letter, then the name */
	LIST(struct measure) measures;
	uint64_t samples;
	struct buf key;
};

static void count(struct census *census, struct measure seen, struct error *error)
{
	census->key.size = 0;
	buf_add_char(&census->key, seen.number ? 'c' : 'e');
	buf_add(&census->key, seen.name);

	uint32_t at = intern_add(&census->keys, buf_str(&census->key));

	if (at == census->measures.count)
		LIST_PUSH(census->measures, (struct measure){str_keep(seen.name), seen.number});

	struct measure *sum = &census->measures.items[at];

	sum->samples = add_capped(sum->samples, seen.samples);
	if (__builtin_add_overflow(sum->weight, seen.weight, &sum->weight))
		fail(error, "the sum of %.*s does not fit in 64 bits", STR_ARG(seen.name));
}

static int compare_measures(const void *first, const void *second)
{
	const struct measure *a = first;
	const struct measure *b = second;

	if (a->number != b->number)
		return COMPARE(a->number, b->number);
	return a->samples != b->samples ? COMPARE(b->samples, a->samples)
					: str_compare(a->name, b->name);
}

static void add_table(struct view *view, struct words files, const struct samples_options *options,
		      struct filter *filter)
{
	struct samples *in =
		samples_open(files, options, filter_needs_stacks(filter) ? SAMPLES_WITH_STACKS : 0);
	struct census census = {0};

	for (struct sample *sample; (sample = samples_next(in));) {
		if (!filter_apply(filter, sample))
			continue;

		struct measure seen = {sample->fields[SAMPLE_EVENT], 0, sample->weight,
				       sample_count(sample)};

		census.samples = add_capped(census.samples, seen.samples);
		count(&census, seen, samples_error(in));
		for (size_t i = SAMPLE_COLUMNS; i < sample->columns->count; i++) {
			seen.name = sample->columns->names[i];
			seen.number++;
			if (parse_u64(sample->fields[i], &seen.weight))
				count(&census, seen, samples_error(in));
		}
	}
	samples_close_or_die(in);
	sort_array(census.measures.items, census.measures.count, sizeof(struct measure),
		   compare_measures);
	for (size_t i = 0; i < census.measures.count; i++) {
		const struct measure *measure = &census.measures.items[i];

		view_text(view, measure->name);
		view_text(view, measure->number ? STR("counter") : STR("event"));
		view_number_if(view, measure->number > 0, measure->number);
		view_number(view, measure->weight);
		view_number(view, measure->samples);
		view_percent(view, measure->samples, census.samples);
		view_text(view, str_of(options->input.request.table));
	}
	intern_free(&census.keys);
	free(census.measures.items);
	buf_free(&census.key);
}

/* Returns false, having done nothing, if the file has no tables to choose from. */
static bool add_recording(struct view *view, struct words file, struct samples_options options,
			  struct filter *filter)
{
	struct table_request *request = &options.input.request;
	size_t before = view_rows(view);
	struct error unlisted = {0};
	struct input input;
	const struct toc *toc = input_open_toc(&input, file.items[0], &options.input, &unlisted);
	const struct toc_run *run = toc ? choose_run(toc, request->run, &unlisted) : NULL;

	options.input.bundle = input.bundle;
	for (const char *const *schema = cpu_table_schemas; run && *schema; schema++) {
		if (!table_has_rows(run, str_of(*schema), !path_is_file(file.items[0])))
			continue;
		note_chosen_run(input.name, toc, request, run);
		request->run = (struct optional_number){true, run->number};
		request->table = *schema;
		add_table(view, file, &options, filter);
	}
	error_clear(&unlisted);
	input_close(&input);
	return view_rows(view) > before;
}

void events_view(struct view *view, struct words files, const struct samples_options *options,
		 struct filter *filter)
{
	struct samples_options lenient = *options;

	lenient.may_be_none = true;
	view_column(view, STR("name"), UNIT_TEXT, 0);
	view_column(view, STR("kind"), UNIT_TEXT, 0);
	view_column(view, STR("number"), UNIT_PLAIN, 0);
	view_column(view, STR("weight"), UNIT_COUNT, 0);
	view_column(view, STR("samples"), UNIT_PLAIN, 0);
	view_column(view, STR("pct"), UNIT_PERCENT, STYLE_BAR);
	view_column(view, STR("table"), UNIT_TEXT, STYLE_DIM);
	for (size_t i = 0; i < files.count; i++) {
		struct words file = {&files.items[i], 1};

		if (!path_can_reopen(files.items[i]) || options->input.request.table ||
		    !add_recording(view, file, lenient, filter))
			add_table(view, file, options, filter);
	}
}
