#include "figures/cpu.h"

#include "base/percent.h"

/* Shares of a V8 profile. Each is the share of the first category in its rules. */
enum sign { WASM, REFLECT, CLONING, SIGNS };

static const char *const sign_rules[SIGNS] = {
	"yes: image ~ " WASM_IMAGE,
	"yes: nearest function ~ " REFLECT_FUNCTION,
	"yes: nearest function ~ (String|str)( as [A-Za-z:]+>|>)?::(clone|to_owned|to_string)$\n"
	"yes: nearest function ~ string::.*(Clone>::clone|ToString>::to_string)$|^structuredClone$",
};

/* The figure of each function's share, by event. */
static const struct {
	const char *event;
	const char *figure;
} self_shares[] = {{"cpu-ns", "cpu_self_pct"},
		   {"cycles", "cycles_self_pct"},
		   {"wall-ns", "wall_self_pct"},
		   {"samples", "samples_self_pct"},
		   {"", "samples_self_pct"}};

struct cpu_figures {
	const struct profile *profile;
	size_t collector;
	struct categories *categories;
	struct categories *built_in;
	struct categories *signs[SIGNS];
};

struct share {
	struct str name;
	uint64_t weight;
};

/* Weights of things that are known by number, and are named only at the end. */
struct shares {
	struct share *items;
	size_t count;
	size_t capacity;
};

/* The samples of one event. */
struct cpu_sums {
	const struct cpu_figures *cpu;
	struct shares functions; /* 0 is no stack */
	struct shares waiting_functions;
	uint64_t waiting_samples;
	uint64_t waiting_weight;
	struct shares categories;
	bool of_v8;
	uint64_t signs[SIGNS];
	struct shares deopts;
	struct intern deopt_names;
	const struct columns *columns; /* of the last sample, which `deopt` is a place in */
	size_t deopt;
	struct buf scratch;
};

static void *create(const void *spec)
{
	struct cpu_sums *sums = NEW(struct cpu_sums);

	sums->cpu = spec;
	return sums;
}

static void destroy(void *state)
{
	struct cpu_sums *sums = state;

	free(sums->functions.items);
	free(sums->waiting_functions.items);
	free(sums->categories.items);
	free(sums->deopts.items);
	intern_free(&sums->deopt_names);
	buf_free(&sums->scratch);
	free(sums);
}

/* A share counts once it has a name, also if it weighs nothing. */
static void add_share(struct shares *shares, size_t number, struct str name, uint64_t weight)
{
	GROW(shares->items, shares->capacity, number + 1);
	shares->items[number].name = name;
	shares->items[number].weight += weight;
}

static void add_v8(struct cpu_sums *sums, const struct sample *sample, struct str function)
{
	sums->of_v8 = true;
	for (size_t i = 0; i < SIGNS; i++)
		sums->signs[i] += categories_sort(sums->cpu->signs[i], sample) ? 0 : sample->weight;
	if (sample->columns != sums->columns) {
		sums->columns = sample->columns;
		sums->deopt = columns_find(sample->columns, STR(V8_DEOPT_COLUMN));
	}
	if (sums->deopt == NO_COLUMN || !sample->fields[sums->deopt].size || !sample->weight)
		return;
	sums->scratch.size = 0;
	buf_printf(&sums->scratch, "%.*s: %.*s", STR_ARG(function),
		   STR_ARG(sample->fields[sums->deopt]));

	uint32_t number = intern_add(&sums->deopt_names, buf_str(&sums->scratch));

	add_share(&sums->deopts, number, sums->deopt_names.items[number], sample->weight);
}

static bool add(void *state, const struct sample *sample, struct error *error)
{
	struct cpu_sums *sums = state;
	const struct stack *stack = &sample->stack;
	function_id leaf = stack->depth ? frame_at(stack->frames[stack->depth - 1])->function : 0;
	struct str name = leaf ? function_at(leaf)->name : STR("[none]");

	(void)error;
	add_share(&sums->functions, leaf, name, sample->weight);
	add_share(&sums->categories, categories_sort(sums->cpu->categories, sample),
		  (struct str){0}, sample->weight);
	if (!sample_is_running(sample)) {
		add_share(&sums->waiting_functions, leaf, name, sample->weight);
		sums->waiting_samples += sample->count;
		sums->waiting_weight += sample->weight;
	}
	if (sample_is_of_v8(sample))
		add_v8(sums, sample, name);
	return true;
}

struct cpu_figures *cpu_figures_new(struct profile *profile, struct categories *given)
{
	struct cpu_figures *cpu = NEW(struct cpu_figures);

	cpu->profile = profile;
	cpu->built_in = given ? NULL : categories_new(NULL);
	cpu->categories = given ? given : cpu->built_in;
	for (size_t i = 0; i < SIGNS; i++)
		cpu->signs[i] = categories_new(sign_rules[i]);
	cpu->collector =
		profile_want(profile, (struct collector){create, add, destroy, cpu,
							 categories_sample_flags(cpu->categories)});
	return cpu;
}

void cpu_figures_free(struct cpu_figures *cpu)
{
	if (!cpu)
		return;
	categories_free(cpu->built_in);
	for (size_t i = 0; i < SIGNS; i++)
		categories_free(cpu->signs[i]);
	free(cpu);
}

static int compare_shares(const void *first, const void *second)
{
	const struct share *a = first;
	const struct share *b = second;

	return a->weight != b->weight ? COMPARE(b->weight, a->weight)
				      : str_compare(a->name, b->name);
}

/*
 * Shares of one name are added up. With a `whole` they are percentages. With `all`, even the small
 * ones are shown, but tables for people leave out those that are 0.
 */
static void write_shares(struct sheet *sheet, const struct series_context *context,
			 const char *name, const struct shares *shares, const uint64_t *whole,
			 bool all)
{
	struct shares sums = {0};
	struct intern names = {0};

	for (const struct share *at = shares->items; at && at < shares->items + shares->capacity;
	     at++)
		if (at->name.size)
			add_share(&sums, intern_add(&names, at->name), at->name, at->weight);
	sort_array(sums.items, names.count, sizeof(*sums.items), compare_shares);
	for (size_t i = 0; i < names.count && (!whole || *whole); i++) {
		uint64_t weight = sums.items[i].weight;

		sheet->next.standing = all ? FIGURE_SHOWN : standing_of_item(context, i, false);
		sheet->next.is_dull = all && !weight;
		sheet_add_exact(sheet, name,
				whole ? amount_of_real(percent_of(weight, *whole))
				      : weight * AMOUNT_ONE,
				sums.items[i].name);
	}
	sheet->next.standing = FIGURE_SHOWN;
	sheet->next.is_dull = false;
	free(sums.items);
	intern_free(&names);
}

/* These figures cover all events. */
static void write_totals(const struct cpu_figures *cpu, struct sheet *sheet,
			 const struct series_context *context)
{
	const struct event_sum *events = cpu->profile->events.items;
	size_t count = cpu->profile->events.count;
	struct shares weights = {0};
	amount samples = 0;

	for (size_t i = 0; i < count; i++)
		samples = events[i].totals.uncounted || samples == AMOUNT_NONE
				  ? AMOUNT_NONE
				  : samples + events[i].totals.samples * AMOUNT_ONE;
	sheet_add_exact(sheet, "cpu_samples", samples, STR(""));
	for (size_t i = 0; i < count; i++) {
		const struct totals *totals = &events[i].totals;

		if (!str_is(totals->event, "cpu-ns")) {
			add_share(&weights, i, totals->event.size ? totals->event : STR("[none]"),
				  totals->weight);
			continue;
		}
		sheet_add_exact(sheet, "cpu_ms", totals->weight * AMOUNT_ONE, STR(""));
		if (totals->seconds > 0)
			sheet_add(sheet, "cpu_ms_per_s", (double)totals->weight / totals->seconds,
				  STR(""));
	}
	write_shares(sheet, context, "cpu_weight", &weights, NULL, false);
	for (size_t kind = 0; kind < COUNT_OF(self_shares); kind++)
		for (size_t i = 0; i < count; i++) {
			const struct cpu_sums *sums = events[i].states[cpu->collector];

			if (str_is(events[i].totals.event, self_shares[kind].event))
				write_shares(sheet, context, self_shares[kind].figure,
					     &sums->functions, &events[i].totals.weight, false);
		}
	free(weights.items);
}

static void write_basis(struct sheet *sheet, const struct totals *totals,
			const struct cpu_sums *sums)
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
	if (sums->signs[WASM])
		sheet_add(sheet, "wasm_unnamed_pct",
			  percent_of(totals->unnamed_wasm_weight, sums->signs[WASM]), STR(""));
}

void cpu_figures_write(const struct cpu_figures *cpu, struct sheet *sheet,
		       const struct series_context *context)
{
	const struct totals *totals = profile_totals(cpu->profile);
	struct cpu_sums *sums = profile_state(cpu->profile, cpu->collector);

	write_totals(cpu, sheet, context);
	if (sums->waiting_samples)
		sheet_add_exact(sheet, "waiting_samples", sums->waiting_samples * AMOUNT_ONE,
				STR(""));
	write_shares(sheet, context, "waiting_self_pct", &sums->waiting_functions,
		     &sums->waiting_weight, false);
	if (!totals->weight)
		return;
	write_basis(sheet, totals, sums);
	for (size_t i = 0; i < categories_count(cpu->categories); i++)
		add_share(&sums->categories, i, categories_name(cpu->categories, i), 0);
	write_shares(sheet, context, "category_pct", &sums->categories, &totals->weight, true);
	if (sums->of_v8) {
		sheet_add(sheet, "reflect_total_pct",
			  percent_of(sums->signs[REFLECT], totals->weight), STR(""));
		sheet_add(sheet, "string_clone_pct",
			  percent_of(sums->signs[CLONING], totals->weight), STR(""));
	}
	write_shares(sheet, context, "deopt_self_pct", &sums->deopts, &totals->weight, false);
}
