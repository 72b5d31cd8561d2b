#include "figures/quality.h"

#include "aggregate/categories.h"
#include "aggregate/event_sums.h"
#include "base/intern.h"
#include "base/percent.h"
#include "base/program.h"
#include "sample/stream_reader.h"

enum { USUAL_ITEMS = 5, MOSTLY = 50 };

/* Shares of a V8 profile. Each is that of the first category of its rules. */
enum sign { WASM, REFLECT, CLONING, SIGNS };

static const char *const sign_rules[SIGNS] = {
	"yes: image ~ " WASM_IMAGE,
	"yes: nearest function ~ " REFLECT_FUNCTION,
	"yes: nearest function ~ (String|str)( as [A-Za-z:]+>|>)?::(clone|to_owned|to_string)$\n"
	"yes: nearest function ~ string::.*(Clone>::clone|ToString>::to_string)$|^structuredClone$",
};

struct share {
	struct str name;
	uint64_t weight;
};

struct shares {
	struct share *items;
	size_t count;
	size_t capacity;
};

struct event_quality {
	bool of_v8;
	uint64_t signs[SIGNS];
	struct shares categories; /* by number, and without names */
	struct shares deopts;	  /* by the number in `deopt_names`, likewise */
};

struct quality {
	struct sample_reader *parser;
	struct categories *categories;
	struct categories *signs[SIGNS];
	struct intern deopt_names;
	const struct columns *columns; /* of the last sample, which `deopt` is a place in */
	size_t deopt;
	uint64_t waiting;	  /* samples */
	struct event_sums events; /* each with an event_quality */
	struct buf scratch;
};

struct quality *quality_new(void)
{
	struct quality *quality = NEW(struct quality);

	quality->parser = stream_reader_new(NULL, NULL, SAMPLES_WITH_STACKS);
	quality->categories = categories_new(NULL);
	for (size_t i = 0; i < SIGNS; i++)
		quality->signs[i] = categories_new(sign_rules[i]);
	return quality;
}

static void free_event(void *state)
{
	struct event_quality *event = state;

	free(event->categories.items);
	free(event->deopts.items);
	free(event);
}

void quality_free(struct quality *quality)
{
	if (!quality)
		return;
	quality->parser->close(quality->parser);
	categories_free(quality->categories);
	for (size_t i = 0; i < SIGNS; i++)
		categories_free(quality->signs[i]);
	event_sums_free(&quality->events, free_event);
	intern_free(&quality->deopt_names);
	buf_free(&quality->scratch);
	free(quality);
}

static void add_share(struct shares *shares, size_t number, uint64_t weight)
{
	GROW(shares->items, shares->capacity, number + 1);
	shares->items[number].weight += weight;
}

static void add_v8(struct quality *quality, struct event_quality *event,
		   const struct sample *sample)
{
	event->of_v8 = true;
	for (size_t i = 0; i < SIGNS; i++)
		event->signs[i] += categories_sort(quality->signs[i], sample) ? 0 : sample->weight;
	if (sample->columns != quality->columns) {
		quality->columns = sample->columns;
		quality->deopt = columns_find(sample->columns, STR(V8_DEOPT_COLUMN));
	}
	if (quality->deopt == NO_COLUMN || !sample->fields[quality->deopt].size)
		return;
	quality->scratch.size = 0;
	buf_printf(&quality->scratch, "%.*s: %.*s", STR_ARG(sample->fields[SAMPLE_FUNCTION]),
		   STR_ARG(sample->fields[quality->deopt]));
	add_share(&event->deopts, intern_add(&quality->deopt_names, buf_str(&quality->scratch)),
		  sample->weight);
}

bool quality_add(struct quality *quality, const struct row *row, const struct sample *sample,
		 struct error *error)
{
	sample = sample ? sample : stream_reader_take(quality->parser, row, error);
	if (!sample)
		return false;
	if (!sample_is_running(sample)) {
		quality->waiting = add_capped(quality->waiting, sample->count);
		return true;
	}

	struct event_sum *sum = event_sums_add(&quality->events, sample, error);

	if (!sum)
		return false;
	if (!sum->state)
		sum->state = NEW(struct event_quality);

	struct event_quality *event = sum->state;

	add_share(&event->categories, categories_sort(quality->categories, sample), sample->weight);
	if (sample_is_of_v8(sample))
		add_v8(quality, event, sample);
	return true;
}

static int compare_shares(const void *first, const void *second)
{
	const struct share *a = first;
	const struct share *b = second;

	return a->weight != b->weight ? COMPARE(b->weight, a->weight)
				      : str_compare(a->name, b->name);
}

static void name_share(struct shares *named, const struct shares *weights, struct str name)
{
	size_t number = named->count;

	LIST_PUSH(*named,
		  (struct share){name,
				 number < weights->capacity ? weights->items[number].weight : 0});
}

/* Takes over the shares. Returns whether any that has weight was left out. */
static bool write_shares(struct sheet *sheet, const char *metric, struct shares shares,
			 uint64_t whole, size_t most, bool zeros)
{
	size_t i = 0;

	sort_array(shares.items, shares.count, sizeof(*shares.items), compare_shares);
	for (; i < shares.count && (!most || i < most) && (zeros || shares.items[i].weight); i++)
		sheet_add(sheet, metric, percent_of(shares.items[i].weight, whole),
			  shares.items[i].name);

	bool left_out = i < shares.count && shares.items[i].weight;

	free(shares.items);
	return left_out;
}

static void write_basis(struct sheet *sheet, const struct totals *totals,
			const struct event_quality *event)
{
	bool has_interval = event_unit(totals->event) == UNIT_NS && !totals->uncounted;
	double interval = has_interval ? (double)totals->weight / (double)totals->samples : 0;

	if (totals->timed)
		sheet_add(sheet, "cpu_span_ms",
			  (double)(totals->last_time - totals->first_time) + interval, STR(""));
	if (has_interval)
		sheet_add(sheet, "cpu_interval_ms", interval, STR(""));
	sheet_add(sheet, "unnamed_pct",
		  percent_of(totals->unnamed_weight + totals->unnamed_wasm_weight, totals->weight),
		  STR(""));
	if (event->signs[WASM])
		sheet_add(sheet, "wasm_unnamed_pct",
			  percent_of(totals->unnamed_wasm_weight, event->signs[WASM]), STR(""));
}

void quality_write(struct quality *quality, struct sheet *sheet, struct series_context *context)
{
	event_sums_sort(&quality->events);
	if (!quality->events.count || !quality->events.items->totals.weight)
		return;

	const struct totals *totals = &quality->events.items->totals;
	const struct event_quality *event = quality->events.items->state;
	struct shares categories = {0};
	struct shares deopts = {0};
	uint64_t whole = totals->weight;
	size_t most = context->all_items     ? 0
		      : context->worst.given ? (size_t)context->worst.value
					     : USUAL_ITEMS;

	write_basis(sheet, totals, event);
	while (categories.count < categories_count(quality->categories))
		name_share(&categories, &event->categories,
			   categories_name(quality->categories, categories.count));
	write_shares(sheet, "category_pct", categories, whole, 0, !sheet->for_people);
	if (event->of_v8) {
		sheet_add(sheet, "reflect_total_pct", percent_of(event->signs[REFLECT], whole),
			  STR(""));
		sheet_add(sheet, "string_clone_pct", percent_of(event->signs[CLONING], whole),
			  STR(""));
	}
	while (deopts.count < quality->deopt_names.count)
		name_share(&deopts, &event->deopts, quality->deopt_names.items[deopts.count]);
	context->left_out_items |=
		write_shares(sheet, "deopt_self_pct", deopts, whole, most, false);
	if (context->all_items)
		return;
	if (quality->waiting / MOSTLY > totals->samples)
		note("%s: nearly all samples are of waiting threads; xt-top --all-states --by "
		     "thread and xt-flame --all-states --threads show them",
		     context->name);
	else
		totals_warn(totals, true);
}
