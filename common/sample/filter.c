#include "sample/filter.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/program.h"
#include "table/escape.h"

/* A selector keeps the samples whose name or number matches one of its words. */
static const struct {
	const char *option;
	bool listed; /* its words are short, and may be joined by commas */
	enum sample_column name;
	enum sample_column number;
	/* The same in other tables. Of the columns in each, the first that is there counts. */
	const char *columns[3];
} selector_kinds[SELECTOR_KINDS] = {
	{"--pid", true, SAMPLE_PID, SAMPLE_PID, {NULL, "pid process-pid client-pid"}},
	{"--process",
	 false,
	 SAMPLE_PROCESS,
	 SAMPLE_PID,
	 {"process client-process item", "pid process-pid client-pid", "process-name"}},
	{"--thread", false, SAMPLE_THREAD, SAMPLE_TID, {"thread", "tid"}},
	{"--core", true, SAMPLE_CLUSTER, SAMPLE_CORE, {NULL, "core"}},
	{"--event", false, SAMPLE_EVENT, SAMPLE_EVENT},
};

enum time_column { START, DURATION, RUN_NS, TIME_COLUMNS };

static const char *const time_columns[TIME_COLUMNS] = {"start time timestamp start-time interval",
						       "duration fault-duration", "run_ns"};

enum { EXAMPLES_SHOWN = 8 };

struct selector {
	enum selector_kind kind;
	LIST(struct str) wanted;
	size_t places[3]; /* in the present rows */
	uint64_t removed;
	struct intern examples; /* of what it removed, to show if nothing is left */
};

struct filter {
	const struct filter_options *options;
	struct selector selectors[SELECTOR_KINDS];
	size_t selector_count;
	struct frame_filter *frames; /* or NULL */
	struct intervals intervals;

	const struct columns *columns; /* the header that the places refer to */
	size_t times[TIME_COLUMNS];
	const char *misfit;
	uint64_t run_ns;

	uint64_t samples;
	uint64_t samples_kept;
	uint64_t rows;
	uint64_t rows_kept;
	uint64_t selected; /* samples and rows that passed the selectors */
	uint64_t untimed;
	uint64_t too_early;
	uint64_t too_late;
	uint64_t first_time; /* these two are of what lay outside the window */
	uint64_t last_time;
	uint64_t not_during;
};

const char *filter_option_for_samples(const struct filter_options *options)
{
	return options->during ? "--during" : frame_options_given(&options->frames);
}

bool filter_selects(const struct filter_options *options)
{
	for (size_t kind = 0; kind < SELECTOR_KINDS; kind++)
		if (options->selectors[kind].count)
			return true;
	return filter_has_window(options) || filter_option_for_samples(options);
}

static void add_wanted(struct selector *selector, struct str word)
{
	char digits[NUMBER_ROOM];
	uint64_t number;

	LIST_PUSH(selector->wanted, escape_keep(word));
	/* Instruments shows thread ids in hexadecimal. */
	if (str_starts(word, "0x") && parse_hex(word, &number))
		LIST_PUSH(selector->wanted, str_keep(str_between(digits, put_u64(digits, number))));
}

static void add_selector(struct filter *filter, enum selector_kind kind)
{
	struct selector *selector = &filter->selectors[filter->selector_count++];
	struct words words = filter->options->selectors[kind];

	selector->kind = kind;
	for (size_t i = 0; i < words.count; i++) {
		struct str rest = str_of(words.items[i]);

		do
			add_wanted(selector,
				   str_cut(&rest, selector_kinds[kind].listed ? ',' : '\0'));
		while (rest.size);
	}
}

void filter_free(struct filter *filter)
{
	if (!filter)
		return;
	for (size_t i = 0; i < filter->selector_count; i++) {
		free(filter->selectors[i].wanted.items);
		intern_free(&filter->selectors[i].examples);
	}
	frame_filter_free(filter->frames);
	free(filter->intervals.items);
	free(filter);
}

struct filter *filter_new(const struct filter_options *options, struct error *error)
{
	struct filter *filter = NEW(struct filter);

	filter->options = options;
	filter->first_time = UINT64_MAX;
	for (enum selector_kind kind = 0; kind < SELECTOR_KINDS; kind++)
		if (options->selectors[kind].count)
			add_selector(filter, kind);
	if (frame_options_given(&options->frames))
		filter->frames = frame_filter_new(&options->frames, error);
	if (options->to.given && options->from.value >= options->to.value)
		fail(error, "--from must be earlier than --to");
	if (options->duration.given && !options->duration.value)
		fail(error, "--duration must be above 0");
	if (!error->message)
		return filter;
	filter_free(filter);
	return NULL;
}

void filter_forget(struct filter *filter)
{
	struct filter *fresh = filter_new(filter->options, &(struct error){0});
	struct filter used = *filter;

	*filter = *fresh;
	*fresh = used;
	filter_free(fresh);
}

struct intervals *filter_intervals(struct filter *filter)
{
	return &filter->intervals;
}

unsigned filter_sample_flags(const struct filter *filter, unsigned flags)
{
	if (filter->options->during || filter_has_window(filter->options))
		flags &= ~(unsigned)SAMPLES_MAY_BE_SUMMED;
	return filter->frames ? flags | SAMPLES_WITH_STACKS | SAMPLES_WITH_CALL_LINES : flags;
}

void filter_describe(const struct filter *filter, struct run_facts *facts)
{
	const struct frame_options *frames = &filter->options->frames;

	run_facts_narrow(facts, filter->options->from.value, filter->options->to.value);
	facts->during |= filter->options->during != NULL;
	facts->by_image |= frames->patterns[ONLY_IMAGE].count > 0;
	facts->filtered |= frames->patterns[FOCUS].count || frames->patterns[IGNORE].count ||
			   frames->patterns[HIDE].count || frames->no_inlines;
}

static bool selects(struct selector *selector, struct str name, struct str number, struct str alias)
{
	for (size_t i = 0; i < selector->wanted.count; i++) {
		struct str wanted = selector->wanted.items[i];

		if (str_eq(wanted, name) || str_eq(wanted, number) ||
		    (alias.size && str_eq(wanted, alias)) ||
		    (selector->kind == BY_EVENT && str_eq_nocase(wanted, name)))
			return true;
	}

	struct str example = selector_kinds[selector->kind].listed || !name.size ? number : name;

	if (selector->examples.count <= EXAMPLES_SHOWN && example.size)
		intern_add(&selector->examples, example);
	selector->removed++;
	return false;
}

/* Cuts the span to the window. */
static bool is_in_window(struct filter *filter, struct span *span)
{
	uint64_t from = filter->options->from.value;
	uint64_t to = filter->options->to.given ? filter->options->to.value : UINT64_MAX;
	uint64_t start = span->start;
	uint64_t end = add_capped(start, span->duration);

	if (!span->has_start) {
		filter->untimed++;
		return false;
	}
	if (start >= to || (start < from && end <= from)) {
		++*(start < from ? &filter->too_early : &filter->too_late);
		filter->first_time = start < filter->first_time ? start : filter->first_time;
		filter->last_time = end > filter->last_time ? end : filter->last_time;
		return false;
	}
	if (start < from || end > to) {
		span->start = start < from ? from : start;

		uint64_t inside = (end > to ? to : end) - span->start;

		span->share = (double)inside / (double)span->duration;
		span->duration = inside;
	}
	return true;
}

static bool is_during(struct filter *filter, const struct sample *sample)
{
	uint64_t pid;

	if (!parse_u64(sample->fields[SAMPLE_PID], &pid))
		pid = ANY_PROCESS;

	bool inside = sample->has_time && intervals_hold(&filter->intervals, pid, sample->time);

	filter->not_during += !inside;
	return inside;
}

bool filter_sample(struct filter *filter, struct sample *sample)
{
	filter->samples++;
	for (size_t i = 0; i < filter->selector_count; i++) {
		struct selector *selector = &filter->selectors[i];

		if (!selects(selector, sample->fields[selector_kinds[selector->kind].name],
			     sample->fields[selector_kinds[selector->kind].number], STR("")))
			return false;
	}
	filter->selected++;
	if (filter_has_window(filter->options) &&
	    !is_in_window(filter, &(struct span){sample->has_time, .start = sample->time}))
		return false;
	if ((filter->options->during && !is_during(filter, sample)) ||
	    (filter->frames && !frame_filter_apply(filter->frames, sample)))
		return false;
	filter->samples_kept++;
	return true;
}

static size_t find_first(const struct columns *columns, const char *names)
{
	size_t place = NO_COLUMN;

	for (struct str rest = str_of(names); rest.size && place == NO_COLUMN;)
		place = columns_find(columns, str_cut(&rest, ' '));
	return place;
}

static bool can_select(const struct columns *columns, enum selector_kind kind)
{
	return find_first(columns, selector_kinds[kind].columns[0]) != NO_COLUMN ||
	       find_first(columns, selector_kinds[kind].columns[1]) != NO_COLUMN;
}

bool rows_name_a_process(const struct columns *columns)
{
	return can_select(columns, BY_PROCESS);
}

const char *filter_misfit(const struct filter *filter, const struct columns *columns)
{
	for (enum selector_kind kind = BY_THREAD; kind <= BY_CORE; kind++)
		if (filter->options->selectors[kind].count && !can_select(columns, kind))
			return selector_kinds[kind].option;
	return filter_option_for_samples(filter->options);
}

static NOINLINE void find_places(struct filter *filter, const struct columns *columns)
{
	filter->columns = columns;
	filter->misfit = filter_misfit(filter, columns);
	for (size_t i = 0; i < TIME_COLUMNS; i++)
		filter->times[i] = find_first(columns, time_columns[i]);
	for (size_t i = 0; i < filter->selector_count; i++)
		for (size_t j = 0; j < COUNT_OF(filter->selectors->places); j++)
			filter->selectors[i].places[j] = find_first(
				columns, selector_kinds[filter->selectors[i].kind].columns[j]);
}

static bool read_time(const struct filter *filter, const struct row *row, enum time_column column,
		      bool *known, uint64_t *ns, struct error *error)
{
	struct str text = row_field(row, filter->times[column]);

	*known = text.size > 0;
	return !text.size || parse_time(text, ns) ||
	       fail(error, "row %" PRIu64 ": the %.*s '%.*s' is not a number of nanoseconds",
		    row->number, STR_ARG(row->columns->names[filter->times[column]]),
		    STR_ARG(text));
}

static bool row_is_in_window(struct filter *filter, const struct row *row, struct span *span,
			     struct error *error)
{
	bool windowed = filter_has_window(filter->options);
	struct span own;

	if (!span && !windowed)
		return true;
	if (windowed && filter->times[START] == NO_COLUMN)
		return fail(error, "this table has no times, so --from and --to do not apply");
	span = span ? span : &own;
	*span = (struct span){.share = 1};
	if (!read_time(filter, row, START, &span->has_start, &span->start, error) ||
	    !read_time(filter, row, DURATION, &span->has_duration, &span->duration, error))
		return false;
	span->to_the_end =
		filter->run_ns && add_capped(span->start, span->duration) >= filter->run_ns;
	return !windowed || is_in_window(filter, span);
}

static bool meet_row(struct filter *filter, const struct row *row, struct error *error)
{
	if (UNLIKELY(row->columns != filter->columns))
		find_places(filter, row->columns);
	if (!filter->run_ns && filter->times[RUN_NS] != NO_COLUMN &&
	    !parse_u64(row->fields[filter->times[RUN_NS]], &filter->run_ns))
		filter->run_ns = 0;
	return !filter->misfit || fail(error, "%s does not apply to this table", filter->misfit);
}

/* Applies only the selectors from that kind on, since the event selects samples and not rows. */
static bool selects_row(struct filter *filter, const struct row *row, enum selector_kind first,
			struct error *error)
{
	for (size_t i = 0; i < filter->selector_count; i++) {
		struct selector *selector = &filter->selectors[i];
		const size_t *places = selector->places;

		if (selector->kind < first || selector->kind == BY_EVENT)
			continue;
		if (places[0] == NO_COLUMN && places[1] == NO_COLUMN)
			return fail(error,
				    "this table does not name processes, so %s does not apply",
				    selector_kinds[selector->kind].option);
		if (!selects(selector, row_field(row, places[0]), row_field(row, places[1]),
			     row_field(row, places[2])))
			return false;
	}
	return true;
}

bool filter_row(struct filter *filter, const struct row *row, struct span *span,
		struct error *error)
{
	filter->rows++;
	if (!meet_row(filter, row, error) || !selects_row(filter, row, BY_PID, error))
		return false;
	filter->selected++;
	if (!row_is_in_window(filter, row, span, error))
		return false;
	filter->rows_kept++;
	return true;
}

bool filter_device_row(struct filter *filter, const struct row *row, struct span *span,
		       struct error *error)
{
	return meet_row(filter, row, error) && selects_row(filter, row, BY_THREAD, error) &&
	       row_is_in_window(filter, row, span, error);
}

void filter_set_run_ns(struct filter *filter, uint64_t run_ns)
{
	filter->run_ns = run_ns ? run_ns : filter->run_ns;
}

double filter_seconds(const struct filter *filter)
{
	struct run_facts of_rows = {filter->run_ns};

	if (filter->options->duration.given)
		return (double)filter->options->duration.value / 1e9;
	filter_describe(filter, &of_rows);
	return run_facts_seconds(&of_rows);
}

static void add_removal(struct buf *to, const char *option, uint64_t removed)
{
	if (removed)
		buf_printf(to, "%s%s removed %" PRIu64, to->size ? ", " : "", option, removed);
}

static bool explain_nothing(const struct filter *filter, uint64_t seen, const char *what,
			    struct error *error)
{
	struct buf text = {0};

	for (size_t i = 0; i < filter->selector_count; i++) {
		const struct selector *selector = &filter->selectors[i];
		const struct intern *examples = &selector->examples;

		add_removal(&text, selector_kinds[selector->kind].option, selector->removed);
		for (size_t j = 0; j < examples->count; j++)
			buf_printf(&text, "%s%s%s", j ? ", " : " (it saw ",
				   j < EXAMPLES_SHOWN ? examples->items[j].data : "...",
				   j + 1 == examples->count ? ")" : "");
	}
	add_removal(&text, "--from", filter->too_early);
	add_removal(&text, "--to", filter->too_late);
	if (filter->too_early || filter->too_late)
		buf_printf(&text, " (the %s lie from %.3fs to %.3fs)", what,
			   (double)filter->first_time / 1e9, (double)filter->last_time / 1e9);
	add_removal(&text, filter->options->from.given ? "--from" : "--to", filter->untimed);
	if (filter->untimed)
		buf_add(&text, STR(" that have no time"));
	add_removal(&text, "--during", filter->not_during);
	if (filter->frames) {
		add_removal(&text, "--focus", frame_filter_removed(filter->frames, FOCUS));
		add_removal(&text, "--ignore", frame_filter_removed(filter->frames, IGNORE));
	}
	fail(error, "none of the %" PRIu64 " %s is left: %s%s", seen, what, buf_cstr(&text),
	     filter->options->selectors[BY_EVENT].count && !filter->selected
		     ? "; xt-samples --events lists the events of every table, and the counters "
		       "for --metric"
		     : "");
	buf_free(&text);
	return false;
}

bool filter_confirm(const struct filter *filter, struct error *error)
{
	return filter->samples_kept || filter->rows_kept || !(filter->samples + filter->rows) ||
	       explain_nothing(filter, filter->samples + filter->rows,
			       filter->rows ? "rows" : "samples", error);
}

bool filter_confirm_loosely(const struct filter *filter, struct error *error)
{
	const struct filter_options *options = filter->options;
	bool is_recorded = options->from.value < filter->run_ns ||
			   (options->to.given && options->to.value <= filter->last_time);

	return (is_recorded && filter->selected) || filter_confirm(filter, error);
}

bool filter_confirm_samples(const struct filter *filter, struct error *error)
{
	if (filter->frames && !frame_filter_confirm(filter->frames, error))
		return false;
	if (filter->samples_kept && filter->untimed)
		note("left out %" PRIu64 " sample%s with no time", filter->untimed,
		     plural(filter->untimed));
	return filter->samples_kept || !filter->samples ||
	       explain_nothing(filter, filter->samples, "samples", error);
}
