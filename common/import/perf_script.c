#include "import/perf_script.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/program.h"
#include "base/utf8.h"
#include "import/perf_events.h"
#include "import/perf_lines.h"
#include "import/perf_stack.h"
#include "import/text_reader.h"
#include "table/escape.h"

#define CUT_SHORT "the text is cut short in a sample; run perf script again"

enum {
	ORIGIN_SEARCHED = 1024 * 1024, /* bytes at the start, in which the earliest time is found */
	SLIGHTLY_EARLY_NS = 1000000,   /* a later sample may be this far before it, and is at 0 */
};

struct perf_thread {
	struct str pid;
	struct str tid;
	struct str name;
};

/* What has been read of the sample under way. */
enum progress {
	NOTHING,
	HEADLINE,
	HEADLINE_WITH_FRAME,
	CALLS,
};

struct perf_reader {
	struct text_reader text;
	struct perf_events events;
	struct perf_stack stack;

	enum progress progress;
	bool after_blank;
	struct perf_headline next; /* it ended the sample before, if `has_next` */
	bool has_next;
	bool any_headline;
	bool any_calls;
	bool any_frames;
	bool any_event;
	bool may_be_cut; /* the last line lacks its newline, and does not end as a whole one must */
	uint64_t samples;
	uint64_t lost;

	uint64_t origin; /* of time; UINT64_MAX until a time has been seen */
	LIST(struct perf_thread) threads;
	struct map thread_places; /* by the hash of ids and name; from 1 */
	struct map main_threads;  /* the same places, by the hash of the pid */
	struct buf core;
};

static bool is_comment(struct str line)
{
	return line.data[0] == '#' && (line.size == 1 || line.data[1] == ' ');
}

static struct str cut_data_line(struct str *rest)
{
	struct str line;

	do
		line = text_cut_line(rest);
	while (line.size && (is_comment(line) || perf_is_aside(line)));
	return line;
}

bool is_perf_script(struct str start)
{
	enum { LONGEST_COMMAND = 64 };
	struct perf_headline headline;
	struct perf_frame frame;

	if (str_starts(start, "# ========") && str_find(start, STR("\n# captured on")))
		return true;

	struct str first = cut_data_line(&start);
	struct str second = cut_data_line(&start);

	if (!first.size || strchr("<{\"", first.data[0]) || str_find(str_trim(first), STR("\t")))
		return false;
	perf_split_headline(first, &headline);
	if (perf_headline_is_certain(&headline))
		return headline.command.size <= LONGEST_COMMAND &&
		       (headline.has_time || !str_find(first, STR(";")));
	if (str_starts(second, "\t"))
		return !str_find(str_trim(second), STR("\t")) && perf_parse_frame(second, &frame);
	perf_split_headline(second, &headline);
	return headline.has_address && !str_find(second, STR(";")) &&
	       perf_parse_frame(headline.rest, &frame) && frame.function.size + frame.image.size;
}

static bool is_record(const struct perf_headline *headline)
{
	return !headline->event.size && str_starts(str_trim(headline->rest), "PERF_RECORD_");
}

/* The header has the time of the first sample, and with perf record -k that of the start. */
static bool parse_header_time(struct str line, uint64_t *ns)
{
	struct str clock;

	if (!str_starts(line, "# time of first sample") && !str_starts(line, "# reference time"))
		return false;
	line = str_trim(line);
	text_drop_group(&line, &clock);
	line = str_between(str_find_last(line, STR(" ")) + 1, line.data + line.size);
	return parse_scaled(line, 1000000000, ns) && *ns;
}

static bool parse_line_time(struct str line, uint64_t *ns)
{
	struct perf_headline headline;

	if (is_comment(line))
		return parse_header_time(line, ns);
	if (line.data[0] == '\t')
		return false;
	perf_split_headline(line, &headline);
	*ns = headline.time;
	return headline.has_time && !is_record(&headline);
}

/* The first sample need not be the earliest: perf merges the buffers of several CPUs. */
static void find_origin(struct perf_reader *reader, struct error *error)
{
	reader_peek(reader->text.bytes, ORIGIN_SEARCHED, error);

	struct str rest = without_bom(reader_bytes(reader->text.bytes));
	uint64_t ns;

	if (rest.size > ORIGIN_SEARCHED) {
		rest.size = ORIGIN_SEARCHED;
		while (rest.size && rest.data[rest.size - 1] != '\n')
			rest.size--;
	}
	for (struct str line; (line = text_cut_line(&rest)).size;)
		if (parse_line_time(line, &ns) && ns < reader->origin)
			reader->origin = ns;
}

/* Earlier samples have been given out, so the origin cannot move any more. */
static bool check_time(struct perf_reader *reader, const struct perf_headline *headline,
		       struct error *error)
{
	if (!headline->has_time || LIKELY(headline->time >= reader->origin))
		return true;
	if (reader->origin == UINT64_MAX)
		reader->origin = headline->time;
	return reader->origin - headline->time <= SLIGHTLY_EARLY_NS ||
	       fail(error,
		    "this sample was taken before those that the text starts with; join "
		    "recordings in the order of their times, or give each as a file of its own");
}

static struct str known_id(struct str id)
{
	return id.size && id.data[0] != '-' ? id : STR("");
}

/* perf names threads only. A process has the name of its main thread, once that has been seen. */
static void take_thread(struct perf_reader *reader, const struct perf_headline *headline)
{
	struct str pid = known_id(headline->pid);
	struct str tid = known_id(headline->tid);
	struct str name = headline->command;
	uint64_t process = hash_bytes(pid.data, pid.size);
	uint64_t key = hash_mix(hash_mix(process, hash_bytes(tid.data, tid.size)),
				hash_bytes(name.data, name.size));
	uint64_t place = map_get(&reader->thread_places, key);
	struct str *fields = reader->text.fields;

	if (!place) {
		LIST_PUSH(reader->threads,
			  (struct perf_thread){str_keep(pid), str_keep(tid), escape_keep(name)});
		place = reader->threads.count;
		map_put(&reader->thread_places, key, place);
		if (pid.size && str_eq(pid, tid))
			map_put(&reader->main_threads, process, place);
	}

	const struct perf_thread *thread = &reader->threads.items[place - 1];
	uint64_t leader = str_eq(pid, tid) ? 0 : map_get(&reader->main_threads, process);

	fields[SAMPLE_PID] = thread->pid;
	fields[SAMPLE_TID] = thread->tid;
	fields[SAMPLE_THREAD] = thread->name;
	fields[SAMPLE_PROCESS] = leader ? reader->threads.items[leader - 1].name : thread->name;
}

static void start_sample(struct perf_reader *reader, const struct perf_headline *headline)
{
	const struct perf_event *event =
		perf_events_find(&reader->events, headline->event, headline->has_period);
	struct sample *sample = &reader->text.sample;
	struct str *fields = reader->text.fields;

	sample->has_time = headline->has_time;
	sample->time = headline->time > reader->origin ? headline->time - reader->origin : 0;
	take_thread(reader, headline);
	reader->core.size = 0;
	buf_add(&reader->core, known_id(headline->cpu));
	fields[SAMPLE_CORE] = buf_str(&reader->core);
	fields[SAMPLE_CLUSTER] = event->cluster;
	fields[SAMPLE_STATE] = STR("Running");
	fields[SAMPLE_EVENT] = event->name;
	sample->weight = headline->has_period ? headline->period : event->period;
	perf_stack_clear(&reader->stack);
	if (headline->rest.size > 1)
		perf_stack_add_sampled(&reader->stack, headline->rest, event->tracepoint);
	reader->progress = reader->stack.frames.count ? HEADLINE_WITH_FRAME : HEADLINE;
	reader->after_blank = false;
	reader->any_event |= headline->event.size > 0;
	reader->samples++;
}

static bool take_call(struct perf_reader *reader, struct str line)
{
	if (UNLIKELY(reader->progress != CALLS)) {
		if (reader->progress == NOTHING)
			start_sample(reader, &(struct perf_headline){.command = STR("")});
		/* With a call graph, an address in the headline is that of data, not a frame. */
		perf_stack_clear(&reader->stack);
		reader->progress = CALLS;
		reader->any_calls = true;
	}
	reader->after_blank = false;
	return perf_stack_add_call(&reader->stack, line);
}

/* --show-lost-events and its like print records in the form of a headline. */
static void take_record(struct perf_reader *reader, struct str line)
{
	static const char lost[] = "PERF_RECORD_LOST lost ";
	uint64_t count;

	line = str_trim(line);
	if (str_starts(line, lost) && parse_u64(str_skip(line, strlen(lost)), &count))
		reader->lost = add_capped(reader->lost, count);
}

/* For lines that do not start with a tab. These include frames whose tab an editor has replaced. */
static bool take_other_line(struct perf_reader *reader, struct str line)
{
	static const char event[] = "# event : name = ";
	struct perf_headline *headline = &reader->next;
	struct perf_frame frame;

	if (is_comment(line)) {
		if (str_starts(line, event))
			perf_events_describe(&reader->events, str_skip(line, strlen(event)));
		return true;
	}
	if (reader->progress >= HEADLINE_WITH_FRAME && str_starts(line, "  ") &&
	    line.data[2] != ' ' && perf_stack_add_source(&reader->stack, line))
		return true;
	perf_split_headline(line, headline);
	if (is_record(headline)) {
		take_record(reader, headline->rest);
		return true;
	}
	if (!headline->event.size && perf_is_aside(line))
		return true;
	if (!perf_headline_is_certain(headline)) {
		bool expects_call = reader->progress == HEADLINE || reader->progress == CALLS;

		if (expects_call && (!reader->after_blank || str_ends(line, ")")) &&
		    perf_parse_frame(line, &frame))
			return take_call(reader, line);
		if (!headline->tid.size && !headline->event.size && !headline->has_address &&
		    !headline->has_period && reader->text.bytes->at[0] != '\t')
			return false;
	}
	reader->has_next = reader->any_headline = true;
	return true;
}

/* Editors drop a last newline, so a line without one may still be whole. */
static bool is_surely_whole(const struct perf_reader *reader, struct str line)
{
	struct perf_source source;
	struct str image;

	if (!str_trim(line).size)
		return reader->after_blank;
	if (is_comment(line) || perf_is_aside(line))
		return true;
	if (line.data[0] == ' ' && str_ends(line, "]") && perf_parse_source(line, &source))
		return true;
	line = str_trim(line);
	/* A C++ name and a path can have parentheses too. */
	return text_drop_group(&line, &image) &&
	       (str_starts(image, "/") || str_starts(image, "[") || str_is(image, "inlined") ||
		str_is(image, "unknown"));
}

/* A last line that may be cut is whole if it repeats an earlier frame, or no sample has frames. */
static bool is_cut(const struct perf_reader *reader)
{
	if (!reader->may_be_cut)
		return false;
	if (reader->progress == HEADLINE && !reader->after_blank)
		return reader->any_frames || (reader->any_event && !reader->next.event.size);
	return reader->stack.met_new_line || reader->after_blank;
}

static struct sample *finish_sample(struct perf_reader *reader)
{
	reader->progress = NOTHING;
	reader->any_frames |= reader->stack.frames.count > 0;
	reader->text.sample.stack = perf_stack_finish(&reader->stack);
	return text_finish_sample(&reader->text);
}

static struct sample *finish_input(struct perf_reader *reader, struct error *error)
{
	if (!error->message && is_cut(reader)) {
		fail(error, TEXT_CUT_IN_LINE);
		return text_blame_line(&reader->text, error);
	}
	if (reader->progress == HEADLINE && reader->any_calls && !reader->after_blank)
		fail(error, CUT_SHORT);
	if (!reader->samples)
		fail(error, "perf recorded no samples; record for longer, or another event");
	if (error->message)
		return NULL;
	reader->may_be_cut = false;
	if (reader->progress != NOTHING)
		return finish_sample(reader);
	if (reader->lost)
		note("%s: perf lost %" PRIu64 " record%s; record with a lower -F or a larger -m",
		     reader->text.bytes->name, reader->lost, plural(reader->lost));
	return NULL;
}

/* As text_next_line, but the first byte of the line after it is at hand too. */
static inline bool next_line(struct text_reader *text, struct str *line, struct error *error)
{
	struct reader *bytes = text->bytes;
	uint64_t start = reader_offset(bytes);

	if (!text_next_line(text, line, error))
		return false;
	if (LIKELY(bytes->at < bytes->end) || bytes->ended)
		return true;
	bytes->at -= reader_offset(bytes) - start;
	return reader_peek(bytes, reader_bytes(bytes).size + 1, error) &&
	       reader_line(bytes, line, &text->unterminated, error);
}

static struct sample *next_sample(struct sample_reader *base, struct error *error)
{
	struct perf_reader *reader = (struct perf_reader *)base;
	struct str line;

	if (UNLIKELY(!reader->text.line_number))
		find_origin(reader, error);
	for (;;) {
		if (reader->has_next) {
			if (reader->progress != NOTHING)
				return finish_sample(reader);
			if (!check_time(reader, &reader->next, error))
				break;
			reader->has_next = false;
			start_sample(reader, &reader->next);
		}
		if (!next_line(&reader->text, &line, error))
			return finish_input(reader, error);
		if (UNLIKELY(reader->text.unterminated)) {
			reader->may_be_cut = !is_surely_whole(reader, line);
			reader->stack.met_new_line = false;
		}
		if (!line.size || (is_space(line.data[line.size - 1]) && !str_trim(line).size)) {
			reader->after_blank = true;
			if (!reader->any_headline && reader->progress != NOTHING)
				return finish_sample(reader);
			continue;
		}
		if (line.data[0] == '\t' ? !take_call(reader, line)
					 : !take_other_line(reader, line)) {
			if (reader->may_be_cut)
				fail(error, TEXT_CUT_IN_LINE);
			fail(error,
			     "\"%.*s\" is neither a sample nor a frame of perf script; run that "
			     "without options that add lines",
			     STR_ARG(text_excerpt(line)));
			break;
		}
		if (UNLIKELY(reader->stack.frames.count > STACK_DEEPEST)) {
			fail(error, STACK_TOO_DEEP);
			break;
		}
	}
	return text_blame_line(&reader->text, error);
}

static void close_reader(struct sample_reader *base)
{
	struct perf_reader *reader = (struct perf_reader *)base;

	perf_events_free(&reader->events);
	perf_stack_free(&reader->stack);
	free(reader->threads.items);
	map_free(&reader->thread_places);
	map_free(&reader->main_threads);
	buf_free(&reader->core);
	free(reader);
}

struct sample_reader *perf_script_reader_new(struct reader *bytes, unsigned flags)
{
	struct perf_reader *reader = NEW(struct perf_reader);

	text_reader_init(&reader->text, (struct sample_reader){next_sample, close_reader}, bytes,
			 flags);
	reader->origin = UINT64_MAX;
	reader->text.sample.count = 1;
	reader->text.sample.has_count = true;
	return &reader->text.reader;
}
