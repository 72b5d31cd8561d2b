#include "sample/filter.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/program.h"
#include "table/escape.h"

#define AT(field) offsetof(struct filter_options, field)

const struct option filter_option_table[] = {
	{"pid", "N[,N]", OPTION_WORDS, AT(pids), "keep these processes, by id"},
	{"process", "NAME", OPTION_WORDS, AT(processes), "keep this process, by name or id"},
	{"thread", "NAME", OPTION_WORDS, AT(threads), "keep this thread, by name or id"},
	{"core", "N[,N]", OPTION_WORDS, AT(cores), "keep these cores, or the cluster E, P or S"},
	{"event", "NAME", OPTION_WORDS, AT(events), "keep samples of this event"},
	{"from", "TIME", OPTION_DURATION, AT(from), "keep samples from this time on, such as 1.5s"},
	{"to", "TIME", OPTION_DURATION, AT(to), "keep samples before this time"},
	{"during", "SIGNPOST|hangs", OPTION_TEXT, AT(during),
	 "keep samples within these intervals of a bundle"},
	{"focus", "RE", OPTION_WORDS, AT(focus), "keep stacks with a matching function"},
	{"ignore", "RE", OPTION_WORDS, AT(ignore), "drop stacks with a matching function"},
	{"hide", "RE", OPTION_WORDS, AT(hide), "take matching functions out of stacks"},
	{"only-image", "RE", OPTION_WORDS, AT(only_images),
	 "charge other images' time to callers in these"},
	{"no-inlines", NULL, OPTION_FLAG, AT(no_inlines),
	 "charge inlined functions to their hosts"},
	{0},
};

/* Options that keep a sample if a name or a number of it is one of their words. */
static const struct selector_kind {
	const char *option;
	size_t words;
	enum sample_column name;
	enum sample_column number;
	bool listed; /* its words are short, and may be joined by commas */
} selector_kinds[] = {
	{"--pid", AT(pids), SAMPLE_PID, SAMPLE_PID, true},
	{"--process", AT(processes), SAMPLE_PROCESS, SAMPLE_PID, false},
	{"--thread", AT(threads), SAMPLE_THREAD, SAMPLE_TID, false},
	{"--core", AT(cores), SAMPLE_CLUSTER, SAMPLE_CORE, true},
	{"--event", AT(events), SAMPLE_EVENT, SAMPLE_EVENT, false},
};

enum { SELECTORS = COUNT_OF(selector_kinds), EXAMPLES_SHOWN = 8 };

struct selector {
	const struct selector_kind *kind;
	LIST(struct str) wanted;
	uint64_t removed;
	struct intern examples; /* of what it removed, to show if nothing is left */
};

enum pattern_kind { FOCUS, IGNORE, HIDE, ONLY_IMAGE, PATTERN_KINDS };

static const struct {
	const char *option;
	size_t words;
} pattern_kinds[PATTERN_KINDS] = {
	{"--focus", AT(focus)},
	{"--ignore", AT(ignore)},
	{"--hide", AT(hide)},
	{"--only-image", AT(only_images)},
};

/* What is known of a frame: a bit per pattern_kind, and these. */
enum { JUDGED = 1 << PATTERN_KINDS, DROPPED = JUDGED << 1, UNDECIDED = JUDGED << 2 };

struct filter {
	const struct filter_options *options;
	struct selector selectors[SELECTORS];
	size_t selector_count;
	LIST(regex_t) patterns[PATTERN_KINDS];
	bool on_stacks;
	uint8_t *verdicts; /* by frame */
	size_t verdict_capacity;
	struct frames kept_frames;
	struct buf scratch;

	uint64_t seen;
	uint64_t kept;
	uint64_t untimed;
	uint64_t too_early;
	uint64_t too_late;
	uint64_t first_time;
	uint64_t last_time;
	uint64_t not_during;
	uint64_t unfocused;
	uint64_t ignored;
	uint64_t emptied;
	double judged_weight;
	double undecided_weight;
};

static const struct words *words_at(const struct filter_options *options, size_t offset)
{
	return (const struct words *)(const void *)((const char *)options + offset);
}

static void add_wanted(struct selector *selector, struct str word, struct buf *scratch)
{
	uint64_t number;

	LIST_PUSH(selector->wanted, escape_keep(word));
	/* Instruments shows thread ids in hexadecimal. */
	if (str_starts(word, "0x") && parse_hex(word, &number)) {
		scratch->size = 0;
		buf_add_u64(scratch, number);
		LIST_PUSH(selector->wanted, str_keep(buf_str(scratch)));
	}
}

static void add_selector(struct filter *filter, const struct selector_kind *kind)
{
	const struct words *words = words_at(filter->options, kind->words);

	if (!words->count)
		return;

	struct selector *selector = &filter->selectors[filter->selector_count++];

	selector->kind = kind;
	for (size_t i = 0; i < words->count; i++) {
		struct str rest = str_of(words->items[i]);

		do
			add_wanted(selector, str_cut(&rest, kind->listed ? ',' : '\0'),
				   &filter->scratch);
		while (rest.size);
	}
}

static bool add_patterns(struct filter *filter, enum pattern_kind kind, struct error *error)
{
	const struct words *words = words_at(filter->options, pattern_kinds[kind].words);

	/* A compiled pattern may not be moved. */
	GROW(filter->patterns[kind].items, filter->patterns[kind].capacity, words->count);
	for (size_t i = 0; i < words->count; i++) {
		if (!pattern_compile(&filter->patterns[kind].items[i], words->items[i], error)) {
			error_prefix(error, "%s", pattern_kinds[kind].option);
			return false;
		}
		filter->patterns[kind].count++;
		filter->on_stacks = true;
	}
	return true;
}

static void filter_free(struct filter *filter)
{
	for (size_t i = 0; i < filter->selector_count; i++) {
		free(filter->selectors[i].wanted.items);
		intern_free(&filter->selectors[i].examples);
	}
	for (size_t kind = 0; kind < PATTERN_KINDS; kind++) {
		for (size_t i = 0; i < filter->patterns[kind].count; i++)
			regfree(&filter->patterns[kind].items[i]);
		free(filter->patterns[kind].items);
	}
	free(filter->verdicts);
	free(filter->kept_frames.items);
	buf_free(&filter->scratch);
	free(filter);
}

struct filter *filter_new(const struct filter_options *options, struct error *error)
{
	struct filter *filter = NEW(struct filter);

	filter->options = options;
	filter->on_stacks = options->no_inlines;
	filter->first_time = UINT64_MAX;
	for (size_t i = 0; i < SELECTORS; i++)
		add_selector(filter, &selector_kinds[i]);
	for (enum pattern_kind kind = 0; kind < PATTERN_KINDS && !error->message; kind++)
		add_patterns(filter, kind, error);
	if (options->from.given && options->to.given && options->from.value >= options->to.value)
		fail(error, "--from must be earlier than --to");
	if (!error->message)
		return filter;
	filter_free(filter);
	return NULL;
}

bool filter_needs_stacks(const struct filter *filter)
{
	return filter->on_stacks;
}

static bool selects(struct selector *selector, const struct sample *sample)
{
	const struct selector_kind *kind = selector->kind;
	struct str name = sample->fields[kind->name];
	struct str number = sample->fields[kind->number];
	struct str example = kind->listed || !name.size ? number : name;

	for (size_t i = 0; i < selector->wanted.count; i++)
		if (str_eq(selector->wanted.items[i], name) ||
		    (kind->number == SAMPLE_EVENT ? str_eq_nocase
						  : str_eq)(selector->wanted.items[i], number))
			return true;
	if (selector->examples.count <= EXAMPLES_SHOWN && example.size)
		intern_add(&selector->examples, example);
	selector->removed++;
	return false;
}

static bool is_in_window(struct filter *filter, const struct sample *sample)
{
	const struct filter_options *options = filter->options;
	uint64_t *removed = &filter->untimed;

	if (sample->has_time) {
		if (sample->time < options->from.value)
			removed = &filter->too_early;
		else if (options->to.given && sample->time >= options->to.value)
			removed = &filter->too_late;
		else
			return true;
		filter->first_time =
			sample->time < filter->first_time ? sample->time : filter->first_time;
		filter->last_time =
			sample->time > filter->last_time ? sample->time : filter->last_time;
	}
	++*removed;
	return false;
}

static bool is_during(struct filter *filter, const struct sample *sample)
{
	uint64_t pid;

	if (!parse_u64(sample->fields[SAMPLE_PID], &pid))
		pid = ANY_PROCESS;

	bool inside =
		sample->has_time && intervals_hold(&filter->options->intervals, pid, sample->time);

	filter->not_during += !inside;
	return inside;
}

static unsigned judge(struct filter *filter, const struct frame *frame)
{
	const struct function *function = function_at(frame->function);
	unsigned verdict = JUDGED;

	for (size_t kind = 0; kind < PATTERN_KINDS; kind++) {
		/* What an unnamed frame is called is no name, and must not match. */
		bool unknown = kind == ONLY_IMAGE ? !frame->image && function_is_unnamed(function)
						  : function_is_unnamed(function);

		filter->scratch.size = 0;
		unescape_add(&filter->scratch,
			     kind == ONLY_IMAGE ? function->image : function->name);
		for (size_t i = 0; i < filter->patterns[kind].count; i++)
			if (unknown)
				verdict |= UNDECIDED;
			else if (!regexec(&filter->patterns[kind].items[i],
					  buf_cstr(&filter->scratch), 0, NULL, 0))
				verdict |= 1U << kind;
	}
	if ((verdict & 1U << HIDE) ||
	    (filter->patterns[ONLY_IMAGE].count && !(verdict & 1U << ONLY_IMAGE)) ||
	    (filter->options->no_inlines && (frame->flags & FRAME_INLINED)))
		verdict |= DROPPED;
	return verdict;
}

static void drop_frames(struct filter *filter, struct sample *sample)
{
	struct frame was = *frame_at(sample->stack.frames[sample->stack.depth - 1]);
	const struct frames *kept = &filter->kept_frames;
	const struct frame *leaf = kept->count ? frame_at(kept->items[kept->count - 1]) : NULL;

	sample_set_frames(sample, kept->items, kept->count, sample->stack.key);
	filter->emptied += !leaf;
	/* The sampled instruction is not in the function that is now charged. */
	if (!leaf || leaf->address != was.address || leaf->image != was.image) {
		sample->stack.pc = 0;
		sample->fields[SAMPLE_PC] = STR("");
	}
}

static bool filter_stack(struct filter *filter, struct sample *sample)
{
	const struct stack *stack = &sample->stack;
	unsigned all = 0;

	GROW(filter->verdicts, filter->verdict_capacity, frame_limit());
	filter->kept_frames.count = 0;
	for (size_t i = 0; i < stack->depth; i++) {
		frame_id frame = stack->frames[i];

		if (!filter->verdicts[frame])
			filter->verdicts[frame] = (uint8_t)judge(filter, frame_at(frame));
		all |= filter->verdicts[frame];
		if (!(filter->verdicts[frame] & DROPPED))
			LIST_PUSH(filter->kept_frames, frame);
	}
	filter->judged_weight += (double)sample->weight;
	if (all & UNDECIDED)
		filter->undecided_weight += (double)sample->weight;
	if (filter->patterns[FOCUS].count && !(all & 1U << FOCUS)) {
		filter->unfocused++;
		return false;
	}
	if (all & 1U << IGNORE) {
		filter->ignored++;
		return false;
	}
	if (all & DROPPED)
		drop_frames(filter, sample);
	return true;
}

bool filter_apply(struct filter *filter, struct sample *sample)
{
	filter->seen++;
	for (size_t i = 0; i < filter->selector_count; i++)
		if (!selects(&filter->selectors[i], sample))
			return false;
	if ((filter->options->from.given || filter->options->to.given) &&
	    !is_in_window(filter, sample))
		return false;
	if (filter->options->during && !is_during(filter, sample))
		return false;
	if (filter->on_stacks && !filter_stack(filter, sample))
		return false;
	filter->kept++;
	return true;
}

static void add_removal(struct buf *to, const char *option, uint64_t removed)
{
	if (removed)
		buf_printf(to, "%s%s removed %" PRIu64, to->size ? ", " : "", option, removed);
}

static void describe_removals(const struct filter *filter, struct buf *to)
{
	for (size_t i = 0; i < filter->selector_count; i++) {
		const struct selector *selector = &filter->selectors[i];
		const struct intern *examples = &selector->examples;

		add_removal(to, selector->kind->option, selector->removed);
		for (size_t j = 0; j < examples->count; j++)
			buf_printf(to, "%s%s%s", j ? ", " : " (it saw ",
				   j < EXAMPLES_SHOWN ? examples->items[j].data : "...",
				   j + 1 == examples->count ? ")" : "");
	}
	add_removal(to, "--from", filter->too_early);
	add_removal(to, "--to", filter->too_late);
	if (filter->too_early || filter->too_late)
		buf_printf(to, " (the samples lie from %.3fs to %.3fs)",
			   (double)filter->first_time / 1e9, (double)filter->last_time / 1e9);
	add_removal(to, filter->options->from.given ? "--from" : "--to", filter->untimed);
	if (filter->untimed)
		buf_add(to, STR(" that have no time"));
	add_removal(to, "--during", filter->not_during);
	add_removal(to, "--focus", filter->unfocused);
	add_removal(to, "--ignore", filter->ignored);
}

bool filter_close(struct filter *filter, struct error *error)
{
	struct buf removals = {0};

	if (filter->undecided_weight > 0)
		note("%.3g%% of the weight is in stacks with unnamed frames, which no name can "
		     "match; filter after xt-symbolize",
		     100 * filter->undecided_weight / filter->judged_weight);
	if (filter->kept && filter->untimed)
		note("left out %" PRIu64 " sample%s with no time", filter->untimed,
		     plural(filter->untimed));
	describe_removals(filter, &removals);
	if (!filter->kept)
		fail(error, "none of the %" PRIu64 " samples is left: %s", filter->seen,
		     buf_cstr(&removals));
	else if (filter->emptied == filter->kept)
		fail(error, "%s removed every frame of all %" PRIu64 " samples",
		     filter->patterns[ONLY_IMAGE].count ? "--only-image" : "--hide", filter->kept);
	buf_free(&removals);
	filter_free(filter);
	return !error->message;
}
