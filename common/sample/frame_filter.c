#include "sample/frame_filter.h"

#include <inttypes.h>

#include "base/pattern.h"
#include "base/program.h"
#include "table/escape.h"

static const char *const option_names[PATTERN_KINDS] = {"--focus", "--ignore", "--hide",
							"--only-image"};

/* What is known of a frame: a bit per pattern_kind, and these. */
enum { JUDGED = 1 << PATTERN_KINDS, DROPPED = JUDGED << 1, UNDECIDED = JUDGED << 2 };

struct frame_filter {
	const struct frame_options *options;
	LIST(regex_t) patterns[PATTERN_KINDS];
	LIST(uint8_t) marks; /* by frame */
	struct frames kept_frames;
	struct buf scratch;
	uint64_t removed[PATTERN_KINDS];
	uint64_t kept;
	uint64_t emptied;
	double judged_weight;
	double undecided_weight;
};

const char *frame_options_given(const struct frame_options *options)
{
	for (size_t kind = 0; kind < PATTERN_KINDS; kind++)
		if (options->patterns[kind].count)
			return option_names[kind];
	return options->no_inlines ? "--no-inlines" : NULL;
}

void frame_filter_free(struct frame_filter *filter)
{
	if (!filter)
		return;
	for (size_t kind = 0; kind < PATTERN_KINDS; kind++) {
		for (size_t i = 0; i < filter->patterns[kind].count; i++)
			regfree(&filter->patterns[kind].items[i]);
		free(filter->patterns[kind].items);
	}
	free(filter->marks.items);
	free(filter->kept_frames.items);
	buf_free(&filter->scratch);
	free(filter);
}

struct frame_filter *frame_filter_new(const struct frame_options *options, struct error *error)
{
	struct frame_filter *filter = NEW(struct frame_filter);

	filter->options = options;
	for (size_t kind = 0; kind < PATTERN_KINDS; kind++) {
		struct words words = options->patterns[kind];

		/* A compiled pattern may not be moved. */
		GROW(filter->patterns[kind].items, filter->patterns[kind].capacity, words.count);
		for (size_t i = 0; i < words.count; i++, filter->patterns[kind].count++)
			if (!pattern_compile(&filter->patterns[kind].items[i], words.items[i],
					     error)) {
				error_prefix(error, "%s", option_names[kind]);
				frame_filter_free(filter);
				return NULL;
			}
	}
	return filter;
}

static unsigned mark_frame(struct frame_filter *filter, const struct frame *frame)
{
	const struct function *function = function_at(frame->function);
	unsigned marks = JUDGED;

	for (size_t kind = 0; kind < PATTERN_KINDS; kind++) {
		/* The made-up name of an unnamed frame must not match. */
		bool unknown = kind == ONLY_IMAGE ? !frame->image && function_is_unnamed(function)
						  : function_is_unnamed(function);

		filter->scratch.size = 0;
		unescape_add(&filter->scratch,
			     kind == ONLY_IMAGE ? function->image : function->name);
		for (size_t i = 0; i < filter->patterns[kind].count; i++)
			if (unknown)
				marks |= UNDECIDED;
			else if (!regexec(&filter->patterns[kind].items[i],
					  buf_cstr(&filter->scratch), 0, NULL, 0))
				marks |= 1U << kind;
	}
	if ((marks & 1U << HIDE) ||
	    (filter->patterns[ONLY_IMAGE].count && !(marks & 1U << ONLY_IMAGE)) ||
	    (filter->options->no_inlines && (frame->flags & FRAME_INLINED)))
		marks |= DROPPED;
	return marks;
}

static void drop_frames(struct frame_filter *filter, struct sample *sample)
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

bool frame_filter_apply(struct frame_filter *filter, struct sample *sample)
{
	const struct stack *stack = &sample->stack;
	unsigned all = 0;

	GROW(filter->marks.items, filter->marks.capacity, frame_limit());
	filter->kept_frames.count = 0;
	for (size_t i = 0; i < stack->depth; i++) {
		uint8_t *marks = &filter->marks.items[stack->frames[i]];

		if (!*marks)
			*marks = (uint8_t)mark_frame(filter, frame_at(stack->frames[i]));
		all |= *marks;
		if (!(*marks & DROPPED))
			LIST_PUSH(filter->kept_frames, stack->frames[i]);
	}
	filter->judged_weight += (double)sample->weight;
	if (all & UNDECIDED)
		filter->undecided_weight += (double)sample->weight;

	bool unfocused = filter->patterns[FOCUS].count && !(all & 1U << FOCUS);

	if (unfocused || all & 1U << IGNORE) {
		filter->removed[unfocused ? FOCUS : IGNORE]++;
		return false;
	}
	if (all & DROPPED)
		drop_frames(filter, sample);
	filter->kept++;
	return true;
}

uint64_t frame_filter_removed(const struct frame_filter *filter, enum pattern_kind kind)
{
	return filter->removed[kind];
}

bool frame_filter_confirm(const struct frame_filter *filter, struct error *error)
{
	if (filter->undecided_weight > 0)
		note("%.3g%% of the weight is in stacks with unnamed frames, which no name can "
		     "match; --binary adds names",
		     100 * filter->undecided_weight / filter->judged_weight);
	return !filter->kept || filter->emptied < filter->kept ||
	       fail(error, "%s removed every frame of all %" PRIu64 " samples",
		    option_names[filter->patterns[ONLY_IMAGE].count ? ONLY_IMAGE : HIDE],
		    filter->kept);
}
