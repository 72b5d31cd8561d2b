/* All that a report takes from the samples, in one pass. */
#include <inttypes.h>

#include "base/percent.h"
#include "base/program.h"
#include "report/report.h"
#include "report/text.h"

enum {
	MOST_TESTED_FIELDS = 64,
	LEAST_OWNED = 10,
	FINEST_BUCKET_NS = 1000000,
	LEAST_BUCKETS = 200,
	MOST_BUCKETS = 500000
};

/* The samples of one event. */
struct report_profile {
	const struct report *report;
	struct sums in_span;
	struct sums all;	       /* dropped once the span has enough samples */
	struct timeline *timelines[2]; /* those of the two specs, until they are dropped */
	struct slices slices;
};

static struct sums sums_new(const struct report_cpu *cpu)
{
	struct sums sums = {.stacks = stack_set_new(&cpu->stack_spec)};

	for (size_t i = 0; i < REPORT_RANKINGS; i++)
		if (cpu->specs[i].by)
			sums.rankings[i] = ranking_new(&cpu->specs[i]);
	return sums;
}

static void sums_add(struct sums *sums, const struct sample *sample, struct error *error)
{
	totals_add(&sums->totals, sample);
	stack_set_add(sums->stacks, sample);
	for (size_t i = 0; i < REPORT_RANKINGS; i++)
		if (sums->rankings[i])
			ranking_add(sums->rankings[i], sample, error);
}

static void sums_free(struct sums *sums)
{
	for (size_t i = 0; i < REPORT_RANKINGS; i++)
		if (sums->rankings[i])
			ranking_free(sums->rankings[i]);
	if (sums->stacks)
		stack_set_free(sums->stacks);
	*sums = (struct sums){0};
}

static void *create(const void *spec)
{
	const struct report *report = spec;
	const struct report_cpu *cpu = &report->cpu;
	struct report_profile *profile = NEW(struct report_profile);

	*profile = (struct report_profile){report, sums_new(cpu), sums_new(cpu),
					   .slices.edges = &cpu->edges};
	for (size_t i = 0; i < 2; i++)
		if (cpu->timeline_specs[i].lanes.by)
			profile->timelines[i] = timeline_new(&cpu->timeline_specs[i]);
	return profile;
}

static bool add(void *state, const struct sample *sample, struct error *error)
{
	struct report_profile *profile = state;
	const struct report_cpu *cpu = &profile->report->cpu;

	if (sample->has_time && sample->time >= cpu->from && sample->time < cpu->to) {
		sums_add(&profile->in_span, sample, error);
		slices_add(&profile->slices, sample);
	}
	if (profile->all.stacks && profile->in_span.totals.samples >= LEAST_SAMPLES_IN_SPAN)
		sums_free(&profile->all);
	if (profile->all.stacks)
		sums_add(&profile->all, sample, error);
	for (size_t i = 0; i < 2; i++) {
		struct timeline **timeline = &profile->timelines[i];

		if (*timeline &&
		    (!sample->has_time || (!i && (*timeline)->buckets.count > MOST_BUCKETS))) {
			timeline_free(*timeline);
			*timeline = NULL;
		}
		if (*timeline)
			timeline_add(*timeline, sample, error);
	}
	return !error->message;
}

static void destroy(void *state)
{
	struct report_profile *profile = state;

	sums_free(&profile->in_span);
	sums_free(&profile->all);
	for (size_t i = 0; i < 2; i++)
		if (profile->timelines[i])
			timeline_free(profile->timelines[i]);
	slices_free(&profile->slices);
	free(profile);
}

/* Slices end at ticks, where a field starts or stops rising. */
static void choose_span(struct report *report)
{
	const struct snapshots *snapshots = &report->snapshots;
	struct report_cpu *cpu = &report->cpu;
	struct edges *edges = &cpu->edges;

	if (!report->has_start || report->apart || !snapshots->has_answers ||
	    snapshots->last_good <= report->start)
		return;
	if (snapshots->first_good > report->start)
		cpu->from = (uint64_t)snapshots->first_good - (uint64_t)report->start;
	cpu->to = (uint64_t)snapshots->last_good - (uint64_t)report->start;
	LIST_PUSH(*edges, cpu->from);
	for (size_t i = 0; i < snapshots->ticks.count; i++) {
		int64_t tick = snapshots->ticks.items[i];
		uint64_t time = tick > report->start ? (uint64_t)tick - (uint64_t)report->start : 0;
		uint64_t last = edges->items[edges->count - 1];

		if (time > last && time <= cpu->to &&
		    (!report->duration_ns || last < report->duration_ns))
			LIST_PUSH(*edges, time);
	}

	size_t stride = edges->count / MOST_SLICES + 1;

	edges->count = (edges->count + stride - 1) / stride;
	for (size_t i = 0; i < edges->count; i++)
		edges->items[i] = edges->items[i * stride];
}

/* Rules on threads make the buckets, and leave the categories to the built-in ones. */
static unsigned choose_specs(struct report *report)
{
	struct report_cpu *cpu = &report->cpu;
	const char *by = "category";
	struct categories *built_in = cpu->built_in = categories_new(NULL);
	struct categories *given = report->categories ? report->categories : built_in;
	bool on_threads = categories_use_threads(given);

	cpu->specs[OF_FUNCTIONS].by = "function";
	cpu->specs[OF_THREADS].by = "thread";
	cpu->specs[OF_CATEGORIES] =
		(struct ranking_spec){by, .categories = on_threads ? built_in : given};
	if (on_threads)
		cpu->specs[OF_THREAD_RULES] = (struct ranking_spec){by, .categories = given};
	cpu->stack_spec = (struct stack_set_spec){
		.threads = on_threads, .inlines = true, .categories = report->categories};

	uint64_t bucket_ns = FINEST_BUCKET_NS;

	while (report->duration_ns / bucket_ns / 10 >= LEAST_BUCKETS)
		bucket_ns *= 10;
	if (!report->options->rules)
		cpu->timeline_specs[0] =
			(struct timeline_spec){cpu->specs[OF_FUNCTIONS], bucket_ns, true};
	cpu->timeline_specs[1] = (struct timeline_spec){{by, .categories = given}, bucket_ns, true};
	return categories_sample_flags(given);
}

/* Keys are `thread threads process`. There are no rows if the source knows no threads. */
static void sum_pools(struct report_cpu *cpu, const struct ranked_list *threads)
{
	struct ranked_list *pools = &cpu->rows[OF_THREADS];
	LIST(uint64_t) sizes = {0};
	struct intern names = {0};
	struct buf key = {0};
	bool known = false;

	for (size_t i = 0; i < threads->count; i++) {
		struct str rest = threads->items[i].key;
		struct str thread = str_cut(&rest, '\t');
		struct str tid = str_cut(&rest, '\t');
		struct tally tally = threads->items[i].tally;

		key.size = 0;
		buf_printf(&key, "%.*s\t", STR_ARG(thread_pool_of(thread)));
		buf_add(&key, str_cut(&rest, '\t'));

		uint32_t number = intern_add(&names, buf_str(&key));

		GROW(pools->items, pools->capacity, number + 1);
		while (number >= sizes.count)
			LIST_PUSH(sizes, 0);
		sizes.items[number]++;
		pools->items[number].tally.self += tally.self;
		pools->items[number].tally.total += tally.total;
		pools->items[number].tally.samples += tally.samples;
		known |= thread.size || tid.size;
	}
	for (; known && pools->count < names.count; pools->count++) {
		struct str process = names.items[pools->count];
		struct str name = str_cut(&process, '\t');

		key.size = 0;
		buf_printf(&key, "%.*s\t%" PRIu64 "\t%.*s", STR_ARG(name),
			   sizes.items[pools->count], STR_ARG(process));
		pools->items[pools->count].key = str_keep(buf_str(&key));
	}
	buf_free(&key);
	intern_free(&names);
	free(sizes.items);
}

double report_share(const struct report *report, enum report_ranking ranking, size_t row)
{
	const struct ranked_list *rows = &report->cpu.rows[ranking];

	return row < rows->count
		       ? percent_of(rows->items[row].tally.self, report->cpu.sums->totals.weight)
		       : 0;
}

struct str report_label(const struct report *report, enum report_ranking ranking, size_t row)
{
	struct str key = report->cpu.rows[ranking].items[row].key;

	return str_cut(&key, '\t');
}

/*
 * The user can change library code only where it is called, so find the user's function that is
 * nearest to most of its samples.
 */
static void find_owners(struct report_cpu *cpu)
{
	const struct summed_stacks *stacks = cpu->stacks;
	uint8_t *owned = xcalloc(function_limit(), 1); /* 0 not tried, 1 no, 2 yes */
	struct map weights = {0};

	GROW(cpu->owners.items, cpu->owners.capacity, function_limit());
	for (size_t i = 0; i < stacks->count; i++) {
		const struct summed_stack *stack = &stacks->items[i];
		function_id leaf = stack->functions[stack->depth - 1];

		for (size_t at = stack->depth; at-- > cpu->stack_spec.threads;) {
			function_id function = stack->functions[at];
			uint64_t key = (uint64_t)leaf << 32 | function;

			if (!owned[function])
				owned[function] = 1 + function_is_own(function);
			if (owned[function] == 1)
				continue;
			if (function != leaf && stack->weight)
				map_put(&weights, key, map_get(&weights, key) + stack->weight);
			if (map_get(&weights, key) > cpu->owners.items[leaf].weight)
				cpu->owners.items[leaf] =
					(struct owner){function, map_get(&weights, key)};
			break;
		}
	}
	map_free(&weights);
	free(owned);
}

void report_add_owner(struct buf *to, const struct report *report, size_t row, bool as_markdown)
{
	const struct report_cpu *cpu = &report->cpu;
	const struct ranked *ranked = &ranking_rows(cpu->sums->rankings[OF_FUNCTIONS])->items[row];
	struct str image = ranked->key;
	struct str name = str_cut(&image, '\t');
	function_id id = function_keep(name, image);

	if ((ranked->tally.samples < LEAST_OWNED && !cpu->whole.uncounted) ||
	    id >= cpu->owners.capacity || !cpu->owners.items[id].function)
		return;
	name = function_at(cpu->owners.items[id].function)->name;
	if (as_markdown)
		report_add_name(to, name);
	else
		report_add_shortened(to, name);
	buf_printf(to, " (%.0f%% of it)",
		   percent_of(cpu->owners.items[id].weight, ranked->tally.self));
}

static void finish_rankings(struct report_cpu *cpu)
{
	struct error error = {0};

	for (size_t i = 0; i < REPORT_RANKINGS; i++) {
		struct ranking *ranking = cpu->sums->rankings[i];
		struct ranked_list *rows = ranking ? ranking_finish(ranking, &error) : NULL;

		die_on(&error);
		if (rows && i == OF_THREADS)
			sum_pools(cpu, rows);
		else if (rows)
			cpu->rows[i] = *rows;
		ranked_sort(&cpu->rows[i], BY_SELF);
	}
}

static void test_fields(struct report *report, struct slices *slices)
{
	struct report_cpu *cpu = &report->cpu;

	slices_finish(slices, cpu->stacks, cpu->stack_spec.threads);
	for (size_t i = 0; report->fields[i] && i < MOST_TESTED_FIELDS; i++) {
		struct intervals sides[2] = {0};

		field_phases(&report->snapshots, report->fields[i], &sides[1], &sides[0]);

		struct contrast contrast =
			slices_contrast(slices, sides, report_length(report), &cpu->sums->totals);

		if (contrast.testable)
			LIST_PUSH(cpu->rises, (struct rise){report->fields[i], contrast});
		free(sides[0].items);
		free(sides[1].items);
	}
}

static enum report_span span_of(const struct report *report, const struct report_profile *profile)
{
	if (!report->state)
		return SPAN_NO_SNAPSHOTS;
	if (!report->cpu.whole.timed)
		return SPAN_NO_TIMES;
	if (!report->has_start)
		return SPAN_NO_START;
	return profile->in_span.totals.samples >= LEAST_SAMPLES_IN_SPAN ? SPAN_OF_SNAPSHOTS
									: SPAN_TOO_FEW;
}

void report_ask_for_cpu(struct report *report)
{
	struct collector collector = {create, add, destroy, report, choose_specs(report)};

	choose_span(report);
	report->cpu.collector = profile_want(&report->results.profile, collector);
}

void report_take_cpu(struct report *report)
{
	struct report_cpu *cpu = &report->cpu;
	struct error error = {0};

	if (!report->results.profile.events.count)
		return;

	struct report_profile *profile = profile_state(&report->results.profile, cpu->collector);

	cpu->whole = *profile_totals(&report->results.profile);
	cpu->profile = profile;
	cpu->span = span_of(report, profile);
	cpu->samples_in_span = profile->in_span.totals.samples;
	cpu->sums = cpu->span == SPAN_OF_SNAPSHOTS ? &profile->in_span : &profile->all;
	cpu->sums->totals.event = cpu->whole.event;
	cpu->timeline = profile->timelines[!profile->timelines[0]];
	cpu->slices = &profile->slices;
	if (!cpu->sums->totals.weight)
		die("every sample weighs 0, so there is nothing to report");
	if (cpu->timeline)
		timeline_finish(cpu->timeline, &error);
	die_on(&error);
	cpu->stacks = stack_set_sort(cpu->sums->stacks, false);
	finish_rankings(cpu);
	find_owners(cpu);
	if (cpu->span == SPAN_OF_SNAPSHOTS)
		test_fields(report, &profile->slices);
	totals_warn(&cpu->sums->totals, true);
}

void report_free_cpu(struct report *report)
{
	struct report_cpu *cpu = &report->cpu;

	free(cpu->rows[OF_THREADS].items);
	categories_free(cpu->built_in);
	for (size_t i = 0; i < cpu->rises.count; i++)
		free(cpu->rises.items[i].contrast.functions.items);
	free(cpu->rises.items);
	free(cpu->owners.items);
	free(cpu->edges.items);
}
