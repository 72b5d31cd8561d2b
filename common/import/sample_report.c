#include "import/sample_report.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/spill.h"
#include "import/sample_sites.h"
#include "import/text_reader.h"
#include "table/escape.h"

#define TITLE "Analysis of sampling "
#define PROLOGUE "Sampling process "
#define GRAPH "Call graph:"
#define REFUSAL "sample cannot examine process"
#define CUT_SHORT "the report is cut short %s; save all that sample wrote, as -file does"

enum { LOG_MEMORY = 4 * 1024 * 1024, BLOCK_SIZE = 32 * 1024 };

enum section { HEADER, CALL_GRAPH, SUMMARIES };

/* No frame is known before the end, so the graph waits in a log of these. */
struct logged_step {
	uint32_t shared; /* callers in common with the step before */
	uint32_t added;	 /* sites that follow this in the log, the leaf last */
	uint64_t count;
	uint64_t thread;
};

struct open_node {
	uint32_t site;
	uint64_t left; /* of its count, after the children so far */
};

struct report_thread {
	struct str tid;
	struct str name;
};

struct report_reader {
	struct text_reader text;
	struct buf title; /* of the next report, if it has been met */
	bool any_report;
	bool may_be_cut; /* after the call graph, in a last line without a newline */
	uint64_t interval;
	struct str program; /* the name of its image */
	LIST(struct report_thread) threads;
	struct sample_sites sites;

	size_t margin;
	LIST(struct open_node) path; /* from the thread down */
	size_t logged;		     /* frames of the path that the log has as callers */
	struct buf block;
	struct spill_log log;

	uint64_t place;
	struct str unread;
	struct frames frames;
};

bool is_sample_report(struct str start)
{
	enum { MOST_LINES_BEFORE = 8 };

	for (size_t i = 0; i < MOST_LINES_BEFORE; i++) {
		struct str line = str_trim(text_cut_line(&start));

		if (str_starts(line, "<") || str_starts(line, "{") || str_find(line, STR("\t")))
			return false;
		if (str_starts(line, TITLE) || str_starts(line, PROLOGUE) ||
		    (str_starts(line, "sample") && str_find(line, STR(REFUSAL))))
			return true;
		if (str_is(line, GRAPH))
			return str_find(text_cut_line(&start), STR(" Thread_"));
	}
	return false;
}

/* "NAME (pid 1) every 1 millisecond" */
static bool take_title(struct report_reader *reader, struct str title, struct error *error)
{
	static const struct {
		const char *name;
		uint64_t ns;
	} units[] = {{"second", 1000000000}, {"millisecond", 1000000}, {"microsecond", 1000}};
	const char *every = str_find_last(title, STR(" every "));
	struct str unit =
		every ? str_between(every + strlen(" every "), title.data + title.size) : STR("");
	struct str number = str_cut(&unit, ' ');
	struct str name = every ? str_between(title.data, every) : title;
	struct str pid;

	if (text_drop_group(&name, &pid) && str_starts(pid, "pid "))
		reader->text.fields[SAMPLE_PID] = escape_keep(str_skip(pid, strlen("pid ")));
	reader->text.fields[SAMPLE_PROCESS] = escape_keep(name);
	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (str_starts(unit, units[i].name) &&
		    parse_scaled(number, units[i].ns, &reader->interval) && reader->interval)
			return true;
	return fail(error, "the report's first line does not end with an interval, such as \"every "
			   "1 millisecond\"");
}

static bool take_header(struct report_reader *reader, struct str line, struct error *error)
{
	struct str value = line;
	struct str key = str_cut(&value, ':');
	uint64_t address;

	if (str_starts(line, TITLE))
		return take_title(reader, str_skip(line, strlen(TITLE)), error);
	if (str_find(line, STR(REFUSAL)))
		return fail(error, "this is sample's refusal to examine the process; check that it "
				   "runs, or use sudo");
	if (str_is(key, "Path"))
		reader->program = str_keep(text_base_name(str_trim(value)));
	if (str_is(key, "Load Address") && parse_hex(str_trim(value), &address))
		sample_sites_set_load(&reader->sites, reader->program, address);
	return true;
}

static void flush_block(struct report_reader *reader)
{
	uint64_t place;

	if (reader->block.size)
		memcpy(spill_log_add(&reader->log, reader->block.size, &place), reader->block.data,
		       reader->block.size);
	reader->block.size = 0;
}

static void log_step(struct report_reader *reader, uint64_t count)
{
	size_t depth = reader->path.count - 1;
	size_t callers = depth ? depth - 1 : 0;
	size_t shared = reader->logged < callers ? reader->logged : callers;
	struct logged_step step = {(uint32_t)shared, (uint32_t)(depth - shared), count,
				   reader->threads.count - 1};

	buf_add(&reader->block, KEY_OF(step));
	for (size_t i = shared + 1; i <= depth; i++)
		buf_add(&reader->block, KEY_OF(reader->path.items[i].site));
	reader->logged = callers;
	if (reader->block.size >= BLOCK_SIZE)
		flush_block(reader);
}

static void close_nodes(struct report_reader *reader, size_t level)
{
	for (; reader->path.count > level; reader->path.count--)
		if (reader->path.items[reader->path.count - 1].left)
			log_step(reader, reader->path.items[reader->path.count - 1].left);
	if (reader->logged >= level)
		reader->logged = level ? level - 1 : 0;
}

static bool take_thread(struct report_reader *reader, const struct sample_node *node,
			struct error *error)
{
	struct str tid;
	struct str name;
	uint64_t weight;

	if (!sample_parse_thread(node->label, &tid, &name))
		return fail(error, "\"%.*s\" is indented as a thread, but is none",
			    STR_ARG(text_excerpt(node->label)));
	if (__builtin_mul_overflow(node->count, reader->interval, &weight))
		return fail(error, "the thread's time does not fit in 64 bits");
	LIST_PUSH(reader->threads, (struct report_thread){str_keep(tid), escape_keep(name)});
	LIST_PUSH(reader->path, (struct open_node){0, node->count});
	return true;
}

static bool take_node(struct report_reader *reader, const struct sample_node *node,
		      struct error *error)
{
	if (!reader->threads.count)
		reader->margin = node->column;

	size_t indent = node->column - reader->margin;
	size_t level = indent / 2;

	if (node->column < reader->margin || indent % 2 || level > reader->path.count)
		return fail(error, "its indentation fits no line above; each level of the call "
				   "graph is two columns");
	close_nodes(reader, level);
	if (!level)
		return take_thread(reader, node, error);

	struct open_node *parent = &reader->path.items[level - 1];

	if (node->count > parent->left)
		return fail(error,
			    "it counts %" PRIu64 " samples, but its caller has only %" PRIu64
			    " left; lines are missing or were changed",
			    node->count, parent->left);
	parent->left -= node->count;
	LIST_PUSH(reader->path,
		  (struct open_node){sample_sites_add(&reader->sites, node->label), node->count});
	return true;
}

static bool ends_graph(struct str line)
{
	return str_starts(line, "Total number in stack") ||
	       str_starts(line, "Sort by top of stack") || str_starts(line, "Binary Images:");
}

static bool take_image(struct report_reader *reader, struct str line, struct error *error)
{
	struct sample_image image;
	bool whole = sample_parse_image(line, &image);

	if (reader->text.unterminated && str_starts(line, "0") &&
	    !(whole && uuid_is_known(image.uuid)))
		return fail(error, CUT_SHORT, "in its list of images");
	if (whole)
		LIST_PUSH(reader->sites.images, image);
	return true;
}

/* Other text after a report, such as a prompt, is harmless. Its own tables start with numbers. */
static bool starts_other_profile(struct str line)
{
	bool is_folded = str_find(line, STR(";")) && is_digit(line.data[line.size - 1]);

	return !is_digit(line.data[0]) && (is_folded || str_find(line, STR("\t")) ||
					   str_starts(line, "<?xml") || str_starts(line, "{\""));
}

/* A report may be copied without its images. It then ends with a leaf and its count. */
static bool can_end_report(struct str line)
{
	return str_starts(line, "Sample analysis of process") ||
	       (!is_digit(line.data[0]) && str_find(line, STR("  (in ")) &&
		is_digit(line.data[line.size - 1]));
}

static bool take_line(struct report_reader *reader, enum section *section, struct str line,
		      struct error *error)
{
	struct sample_node node;

	if (*section == CALL_GRAPH && !reader->text.unterminated && sample_parse_node(line, &node))
		return take_node(reader, &node, error);
	line = str_trim(line);
	reader->may_be_cut = reader->text.unterminated && !(line.size && can_end_report(line));
	if (!line.size)
		return true;
	if (*section == HEADER) {
		*section = str_is(line, GRAPH) ? CALL_GRAPH : HEADER;
		return take_header(reader, line, error);
	}
	if (*section == SUMMARIES) {
		if (str_starts(line, TITLE))
			buf_add(&reader->title, line);
		if (starts_other_profile(line))
			return fail(error, "other data follows the report; give each profile as a "
					   "file of its own");
		return take_image(reader, line, error);
	}
	if (ends_graph(line)) {
		*section = SUMMARIES;
		return true;
	}
	if (reader->text.unterminated || str_starts(line, TITLE) || str_starts(line, PROLOGUE))
		return fail(error, CUT_SHORT, "in its call graph");
	return fail(error, "\"%.*s\" is not a count and a name, as each line of the call graph is",
		    STR_ARG(text_excerpt(line)));
}

static void forget_report(struct report_reader *reader)
{
	sample_sites_free(&reader->sites);
	spill_log_free(&reader->log);
	reader->threads.count = 0;
	reader->place = 0;
}

static bool read_report(struct report_reader *reader, struct error *error)
{
	enum section section = HEADER;
	struct str line = buf_str(&reader->title);

	forget_report(reader);
	spill_log_init(&reader->log, LOG_MEMORY);
	reader->title.size = 0;
	reader->any_report = true;
	do {
		if (!take_line(reader, &section, line, error)) {
			text_blame_line(&reader->text, error);
			return false;
		}
	} while (!reader->title.size && text_next_line(&reader->text, &line, error));
	if (section != SUMMARIES)
		return fail(error, CUT_SHORT,
			    section == HEADER ? "before its call graph" : "in its call graph");
	close_nodes(reader, 0);
	flush_block(reader);
	sample_sites_settle(&reader->sites);
	if (reader->may_be_cut && reader->interval && sample_sites_lack_image(&reader->sites))
		return fail(error, TEXT_CUT_IN_LINE);
	/* A call graph that was copied without the header has no interval. */
	reader->text.fields[SAMPLE_EVENT] = reader->interval ? STR("wall-ns") : STR("samples");
	if (!reader->threads.count)
		return fail(error, "its call graph is empty; the process may have ended before it "
				   "was sampled");
	return !error->message;
}

static struct sample *replay_step(struct report_reader *reader)
{
	static const struct site_frame none;
	const struct site_frame *leaf = &none;
	struct sample *sample = &reader->text.sample;
	const char *sites = reader->unread.data + sizeof(struct logged_step);
	struct logged_step step;

	memcpy(&step, reader->unread.data, sizeof(step));
	reader->unread = str_skip(reader->unread, sizeof(step) + step.added * sizeof(uint32_t));
	reader->frames.count = step.shared;
	for (size_t i = 1; i < step.added; i++, sites += sizeof(uint32_t))
		LIST_PUSH(reader->frames, sample_sites_caller(&reader->sites, load_u32(sites)));
	if (step.added) {
		leaf = sample_sites_leaf(&reader->sites, load_u32(sites));
		LIST_PUSH(reader->frames, leaf->frame);
	}
	sample->stack = (struct stack){reader->frames.items, reader->frames.count, leaf->pc, 0};
	sample->count = step.count;
	sample->weight = step.count * (reader->interval ? reader->interval : 1);
	sample->fields[SAMPLE_TID] = reader->threads.items[step.thread].tid;
	sample->fields[SAMPLE_THREAD] = reader->threads.items[step.thread].name;
	sample->fields[SAMPLE_STATE] = leaf->waits ? STR("Blocked") : STR("Running");
	return text_finish_sample(&reader->text);
}

static struct sample *next_sample(struct sample_reader *base, struct error *error)
{
	struct report_reader *reader = (struct report_reader *)base;

	while (!reader->unread.size &&
	       !spill_log_next(&reader->log, &reader->place, &reader->unread))
		if ((reader->any_report && !reader->title.size) || !read_report(reader, error))
			return NULL;
	return replay_step(reader);
}

static void close_reader(struct sample_reader *base)
{
	struct report_reader *reader = (struct report_reader *)base;

	forget_report(reader);
	buf_free(&reader->title);
	buf_free(&reader->block);
	free(reader->threads.items);
	free(reader->path.items);
	free(reader->frames.items);
	free(reader);
}

struct sample_reader *sample_report_reader_new(struct reader *bytes, unsigned flags)
{
	struct report_reader *reader = NEW(struct report_reader);

	text_reader_init(&reader->text, (struct sample_reader){next_sample, close_reader}, bytes,
			 flags);
	reader->text.sample.has_count = true;
	spill_log_init(&reader->log, LOG_MEMORY);
	return &reader->text.reader;
}
