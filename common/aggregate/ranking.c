#include "aggregate/ranking.h"

#include "aggregate/name_fit.h"
#include "base/intern.h"
#include "base/map.h"
#include "table/escape.h"

/* Any other column is a grouping by itself. */
static const struct grouping {
	const char *name;
	const char *columns;
	size_t label_fields;
	bool every_frame;	      /* each frame has a key, so total differs from self */
	const char *portable_columns; /* NULL if they are the same */
} groupings[] = {
	{"function", "function\timage", 1, true},
	{"image", "image", 1, true},
	{"line", "file\tline\tfunction\timage", 3, false},
	{"pc", "pc\tfunction\timage\tfile\tline", 2, false},
	{"thread", "thread\ttid\tprocess\tpid", 2, false, "thread\tprocess"},
	{"process", "process\tpid", 2, false, "process"},
	{"core", "core\tcluster", 2, false},
};

struct key_sums {
	struct tally tally;
	uint64_t last_sample; /* the last one added to the total */
};

/*
 * How far the squares are from what they would be if all samples weighed as much as the first. In a
 * time profile they all do, so keeping these sums costs nothing.
 */
struct extra_squares {
	double self;
	double total;
};

struct ranking {
	const struct ranking_spec *spec;
	const struct grouping *grouping; /* or NULL */
	bool by_image;
	struct intern keys;
	uint32_t last_key;
	LIST(struct key_sums) slots; /* by key */
	struct counter_sums counters;
	uint32_t *frame_keys; /* by frame: its key + 1 */
	size_t frame_capacity;
	LIST(uint32_t) function_keys; /* likewise */
	uint64_t samples;

	/* These are only for a portable ranking. */
	double first_weight;
	LIST(struct extra_squares) excesses; /* by key */
	LIST(uint32_t) pools;		     /* by key: that of its UNNAMED + 1, or 0 */
	LIST(uint32_t) key_images;	     /* by key: the number of an image that it is in */
	LIST(struct image_use) images;
	bool has_pools;

	const struct columns *columns; /* that `places` are for */
	LIST(size_t) places;
	bool met_key;

	struct str subject; /* the function whose neighbours are wanted, in stream form */
	LIST(uint8_t) fits; /* by function: its name_fit + 1, or 0 if not tried */
	enum name_fit best;
	struct map edges; /* candidate and neighbour -> key + 1 */

	struct buf key;
	struct buf scratch;
	struct ranked_list rows;
};

static const struct grouping *grouping_of(const struct ranking_spec *spec)
{
	for (size_t i = 0; i < COUNT_OF(groupings); i++)
		if (!spec->by || strcmp(spec->by, groupings[i].name) == 0)
			return &groupings[i];
	return NULL;
}

bool ranking_has_totals(const struct ranking_spec *spec)
{
	return grouping_of(spec) && grouping_of(spec)->every_frame;
}

unsigned ranking_sample_flags(const struct ranking_spec *spec)
{
	if (spec->categories)
		return categories_sample_flags(spec->categories);
	if (ranking_has_totals(spec))
		return SAMPLES_WITH_STACKS | SAMPLES_WITHOUT_LEAF;
	return ranking_shows_names(spec) ? SAMPLES_WITH_STACKS : 0;
}

bool ranking_shows_names(const struct ranking_spec *spec)
{
	return str_find(ranking_key_names(spec), STR("function")) != NULL;
}

struct str ranking_key_names(const struct ranking_spec *spec)
{
	const struct grouping *grouping = grouping_of(spec);

	if (!grouping)
		return escape_keep(str_of(spec->by));
	return str_of(spec->portable && grouping->portable_columns ? grouping->portable_columns
								   : grouping->columns);
}

struct ranking *ranking_new(const struct ranking_spec *spec)
{
	struct ranking *ranking = NEW(struct ranking);

	ranking->spec = spec;
	ranking->grouping = grouping_of(spec);
	ranking->counters.name = spec->counter;
	ranking->by_image = str_is(str_of(spec->by), "image");
	ranking->subject = name_wanted(spec->function);
	return ranking;
}

void ranking_free(struct ranking *ranking)
{
	intern_free(&ranking->keys);
	free(ranking->slots.items);
	counter_sums_free(&ranking->counters);
	free(ranking->frame_keys);
	free(ranking->function_keys.items);
	free(ranking->excesses.items);
	free(ranking->pools.items);
	free(ranking->key_images.items);
	free(ranking->images.items);
	free(ranking->places.items);
	free(ranking->fits.items);
	map_free(&ranking->edges);
	buf_free(&ranking->key);
	buf_free(&ranking->scratch);
	free(ranking->rows.items);
	free(ranking);
}

static uint32_t keep_key(struct ranking *ranking)
{
	uint32_t key = intern_add(&ranking->keys, buf_str(&ranking->key));

	GROW(ranking->slots.items, ranking->slots.capacity, key + 1);
	if (ranking->spec->portable) {
		GROW(ranking->excesses.items, ranking->excesses.capacity, key + 1);
		GROW(ranking->pools.items, ranking->pools.capacity, key + 1);
		GROW(ranking->key_images.items, ranking->key_images.capacity, key + 1);
	}
	ranking->key.size = 0;
	return key;
}

static NOINLINE uint32_t function_key(struct ranking *ranking, const struct function *function)
{
	if (!ranking->by_image) {
		buf_add(&ranking->key, function ? function->name : STR(NO_STACK));
		buf_add_char(&ranking->key, '\t');
	}
	if (function)
		buf_add(&ranking->key, function->image);
	if (!ranking->key.size)
		buf_add(&ranking->key, function ? STR("[unknown]") : STR(NO_STACK));
	return keep_key(ranking);
}

static void note_image(struct ranking *ranking, const struct sample *sample, frame_id id)
{
	const struct frame *frame = frame_at(id);
	const struct function *function = function_at(frame->function);

	GROW(ranking->images.items, ranking->images.capacity, frame->image + 1);
	ranking->images.items[frame->image].seen = true;
	ranking->images.items[frame->image].executable |=
		str_eq(function->image, sample->fields[SAMPLE_PROCESS]) ||
		str_eq(function->name, STR("main"));
}

static NOINLINE uint32_t frame_key(struct ranking *ranking, const struct sample *sample,
				   frame_id id)
{
	function_id number = frame_at(id)->function;
	const struct function *function = function_at(number);

	GROW(ranking->function_keys.items, ranking->function_keys.capacity, number + 1);
	if (!ranking->function_keys.items[number])
		ranking->function_keys.items[number] = function_key(ranking, function) + 1;

	uint32_t key = ranking->function_keys.items[number] - 1;

	if (!ranking->spec->portable)
		return key;
	note_image(ranking, sample, id);
	ranking->key_images.items[key] = frame_at(id)->image;
	if (frame_is_unnamed(id) && !ranking->by_image) {
		uint32_t pool =
			function_key(ranking, &(struct function){STR(UNNAMED), function->image});

		ranking->pools.items[key] = pool + 1;
		ranking->has_pools = true;
	}
	return key;
}

static inline double excess_of(const struct ranking *ranking, const struct sample *sample)
{
	return ranking->spec->portable
		       ? (double)sample->weight * (single_weight(sample) - ranking->first_weight)
		       : 0;
}

static inline void add_to_total(struct ranking *ranking, uint32_t key, uint64_t weight)
{
	struct key_sums *slot = &ranking->slots.items[key];

	/* Multiplied, as a branch here would wait for memory. */
	slot->tally.total += weight * (slot->last_sample != ranking->samples);
	slot->last_sample = ranking->samples;
}

/* The slower way, which also keeps the squares and the pool. */
static inline void add_to_portable_total(struct ranking *ranking, uint32_t key, uint64_t weight,
					 double excess)
{
	for (uint32_t next = key + 1; next; next = ranking->pools.items[next - 1]) {
		if (excess != 0 && ranking->slots.items[next - 1].last_sample != ranking->samples)
			ranking->excesses.items[next - 1].total += excess;
		add_to_total(ranking, next - 1, weight);
	}
}

/* Returns the key of the leaf. */
static uint32_t add_frames(struct ranking *ranking, const struct sample *sample)
{
	const uint64_t weight = sample->weight;
	const double excess = excess_of(ranking, sample);

	if (!sample->stack.depth) {
		uint32_t key = function_key(ranking, NULL);

		if (excess != 0)
			ranking->excesses.items[key].total += excess;
		add_to_total(ranking, key, weight);
		return key;
	}
	GROW(ranking->frame_keys, ranking->frame_capacity, frame_limit());

	uint32_t *keys = ranking->frame_keys;
	const frame_id *end = sample->stack.frames + sample->stack.depth;

	for (const frame_id *at = sample->stack.frames; at < end; at++) {
		if (UNLIKELY(!keys[*at]))
			keys[*at] = frame_key(ranking, sample, *at) + 1;
		__builtin_prefetch(&ranking->slots.items[keys[*at] - 1]);
	}
	if (excess != 0 || ranking->has_pools)
		for (const frame_id *at = sample->stack.frames; at < end; at++)
			add_to_portable_total(ranking, keys[*at] - 1, weight, excess);
	else
		for (const frame_id *at = sample->stack.frames; at < end; at++)
			add_to_total(ranking, keys[*at] - 1, weight);
	return keys[end[-1]] - 1;
}

static uint32_t add_fields(struct ranking *ranking, const struct sample *sample)
{
	const struct stack *stack = &sample->stack;
	frame_id leaf =
		ranking->spec->portable && stack->depth ? stack->frames[stack->depth - 1] : 0;
	struct categories *categories = ranking->spec->categories;
	size_t known = ranking->keys.count;

	for (size_t i = 0; i < ranking->places.count; i++) {
		size_t place = ranking->places.items[i];

		if (i)
			buf_add_char(&ranking->key, '\t');
		if (categories)
			buf_add(&ranking->key,
				categories_name(categories, categories_sort(categories, sample)));
		else if (place == SAMPLE_FUNCTION && !sample->stack.depth)
			buf_add(&ranking->key, STR(NO_STACK));
		else if (place == SAMPLE_PC && leaf && !(frame_at(leaf)->flags & FRAME_NO_ADDRESS))
			buf_add_hex(&ranking->key, frame_at(leaf)->address);
		else if (place != NO_COLUMN)
			buf_add(&ranking->key, sample_field(sample, place, &ranking->scratch));
	}

	uint32_t key = keep_key(ranking);

	ranking->slots.items[key].tally.total += sample->weight;
	if (ranking->spec->portable)
		ranking->excesses.items[key].total += excess_of(ranking, sample);
	if (leaf && key == known) {
		ranking->key_images.items[key] = frame_at(leaf)->image;
		for (size_t i = 0; i < stack->depth; i++)
			note_image(ranking, sample, stack->frames[i]);
	}
	return key;
}

static bool add_to_self(struct ranking *ranking, uint32_t key, const struct sample *sample,
			struct error *error)
{
	double excess = excess_of(ranking, sample);

	if (excess != 0)
		ranking->excesses.items[key].self += excess;
	ranking->last_key = key;
	ranking->slots.items[key].tally.self += sample->weight;
	ranking->slots.items[key].tally.samples += sample->count;
	return LIKELY(!ranking->counters.active) ||
	       counter_sums_add(&ranking->counters, key, sample, error);
}

static bool is_candidate(struct ranking *ranking, function_id id)
{
	uint8_t *known = &ranking->fits.items[id];

	if (!*known) {
		enum name_fit fit = name_fit(function_at(id)->name, ranking->subject);

		*known = (uint8_t)(fit + 1);
		if (fit > ranking->best)
			ranking->best = fit;
	}
	return *known != NAME_UNFIT + 1;
}

/* Which candidate is meant is known only at the end, so until then the key starts with its name. */
static uint32_t edge_key(struct ranking *ranking, function_id candidate, function_id neighbour)
{
	uint64_t edge = (uint64_t)candidate << 32 | neighbour;

	if (!map_get(&ranking->edges, edge)) {
		buf_add(&ranking->key, function_at(candidate)->name);
		buf_add_char(&ranking->key, '\t');
		map_put(&ranking->edges, edge, function_key(ranking, function_at(neighbour)) + 1);
	}
	return (uint32_t)map_get(&ranking->edges, edge) - 1;
}

static bool add_calls(struct ranking *ranking, const struct sample *sample, struct error *error)
{
	const struct stack *stack = &sample->stack;
	bool callers = ranking->spec->neighbours == CALLERS;

	GROW(ranking->fits.items, ranking->fits.capacity, function_limit());
	for (size_t i = 0; i < stack->depth; i++) {
		function_id function = frame_at(stack->frames[i])->function;
		size_t other = callers ? i - 1 : i + 1;

		if (!is_candidate(ranking, function) || other >= stack->depth)
			continue;

		uint32_t key =
			edge_key(ranking, function, frame_at(stack->frames[other])->function);

		add_to_total(ranking, key, sample->weight);
		if ((callers ? i : other) + 1 == stack->depth &&
		    !add_to_self(ranking, key, sample, error))
			return false;
	}
	return true;
}

static void find_columns(struct ranking *ranking, const struct columns *columns)
{
	ranking->columns = columns;
	ranking->places.count = 0;
	for (struct str names = ranking_key_names(ranking->spec); names.size;) {
		size_t place = columns_find(columns, str_cut(&names, '\t'));

		LIST_PUSH(ranking->places, place);
		ranking->met_key |= place != NO_COLUMN || ranking->spec->categories;
	}
	counter_sums_expect(&ranking->counters, columns);
}

/* A stream without `addrs` knows the image of its leaf alone. */
static inline bool has_key_per_frame(const struct ranking *ranking, const struct sample *sample)
{
	return ranking->grouping && ranking->grouping->every_frame &&
	       !(ranking->by_image && sample->stack_is_text && sample->fields[SAMPLE_IMAGE].size &&
		 !sample->fields[SAMPLE_ADDRS].size);
}

bool ranking_add(struct ranking *ranking, const struct sample *sample, struct error *error)
{
	if (UNLIKELY(sample->columns != ranking->columns))
		find_columns(ranking, sample->columns);
	if (UNLIKELY(!ranking->samples++))
		ranking->first_weight = single_weight(sample);
	if (ranking->spec->neighbours)
		return add_calls(ranking, sample, error);
	return add_to_self(ranking,
			   has_key_per_frame(ranking, sample) ? add_frames(ranking, sample)
							      : add_fields(ranking, sample),
			   sample, error);
}

static bool refuse_column(const struct ranking *ranking, const char *name, size_t first,
			  struct error *error)
{
	struct buf names = {0};

	if (first == SAMPLE_COLUMNS)
		buf_add(&names, STR("self, total, samples"));
	for (size_t i = first; i < ranking->columns->count; i++)
		buf_add_item(&names, ", ", ranking->columns->names[i]);
	fail(error, "the samples have no %s \"%s\"; choose from %s", first ? "counter" : "column",
	     name, buf_cstr(&names));
	buf_free(&names);
	return false;
}

static bool settle_subject(struct ranking *ranking, struct error *error)
{
	struct str wanted = ranking->subject;
	struct candidates candidates = {0};

	if (!ranking->best)
		return fail(error, "no function has \"%s\" in its name; xt-top 0 lists them all",
			    ranking->spec->function);
	for (function_id id = 0; id < ranking->fits.capacity; id++)
		if (ranking->fits.items[id] == ranking->best + 1) {
			ranking->subject = function_at(id)->name;
			candidates_add(&candidates, ranking->subject, 0);
		}
	return candidates_close(&candidates, wanted, error);
}

static void finish_portable(struct ranking *ranking, size_t key)
{
	struct ranked *row = &ranking->rows.items[key];
	struct extra_squares excess = ranking->excesses.items[key];
	uint32_t image = ranking->key_images.items[key];

	row->self_squares = (double)row->tally.self * ranking->first_weight + excess.self;
	row->total_squares = (double)row->tally.total * ranking->first_weight + excess.total;
	if (image && row->tally.total > ranking->images.items[image].weight)
		ranking->images.items[image].weight = row->tally.total;
}

struct ranked_list *ranking_finish(struct ranking *ranking, struct error *error)
{
	const struct ranking_spec *spec = ranking->spec;

	if ((!ranking->met_key && !refuse_column(ranking, spec->by, 0, error)) ||
	    (spec->counter && !ranking->counters.found.size &&
	     !refuse_column(ranking, spec->counter, SAMPLE_COLUMNS, error)) ||
	    (spec->neighbours && !settle_subject(ranking, error)))
		return NULL;
	for (size_t i = 0;
	     spec->categories && !spec->portable && i < categories_count(spec->categories); i++) {
		buf_add(&ranking->key, categories_name(spec->categories, i));
		keep_key(ranking);
	}
	ranking->rows.count = 0;
	ranking->rows.counter = ranking->counters.found;
	ranking->rows.has_ipc = ranking->counters.has_ipc;
	for (size_t i = 0; i < ranking->keys.count; i++) {
		struct str key = ranking->keys.items[i];

		if (!spec->neighbours || str_eq(str_cut(&key, '\t'), ranking->subject))
			LIST_PUSH(ranking->rows,
				  (struct ranked){key, ranking->slots.items[i].tally,
						  counter_sums_get(&ranking->counters, i)});
		if (spec->portable)
			finish_portable(ranking, i);
	}
	return &ranking->rows;
}

const struct ranked_list *ranking_rows(const struct ranking *ranking)
{
	return &ranking->rows;
}

struct image_use ranking_image_use(const struct ranking *ranking, size_t image)
{
	return image < ranking->images.capacity ? ranking->images.items[image]
						: (struct image_use){0};
}

uint32_t ranking_last_row(const struct ranking *ranking)
{
	return ranking->last_key;
}

struct str ranking_subject(const struct ranking *ranking)
{
	return ranking->subject;
}

struct str ranked_label(const struct ranking_spec *spec, const struct ranked *row)
{
	const struct grouping *grouping = grouping_of(spec);
	struct str rest = row->key;
	struct str last = rest;

	for (size_t i = 0; grouping && i < grouping->label_fields && rest.size; i++)
		last = str_cut(&rest, '\t');
	return str_between(row->key.data, last.data + last.size);
}

struct str thread_pool_of(struct str name)
{
	struct str stem = name;

	while (stem.size && is_digit(stem.data[stem.size - 1]))
		stem.size--;
	while (stem.size && stem.size < name.size &&
	       strchr("0123456789 -_#:./", stem.data[stem.size - 1]))
		stem.size--;
	return stem.size ? stem : STR("[unnamed]");
}
