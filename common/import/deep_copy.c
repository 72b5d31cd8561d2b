#include "import/deep_copy.h"

#include "base/hash.h"
#include "base/intern.h"
#include "base/memo.h"
#include "base/program.h"
#include "import/shown.h"
#include "import/text_reader.h"
#include "table/escape.h"
#include "table/saved.h"

static const char *const states[] = {"Running",	    "Blocked", "Runnable", "Preempted",
				     "Interrupted", "Idle",    "Waiting"};

/* What the rows above the frames say. The texts are never freed. */
struct copy_actor {
	struct str pid;
	struct str process;
	struct str tid;
	struct str thread;
	struct str state;
};

struct copy_row {
	size_t indent;
	size_t depth; /* in frames, with its own */
	size_t actor; /* a place in `actors` */
	struct shown total;
	struct shown self;
	uint64_t count;
	/* Sums over the children. */
	struct shown below;
	uint64_t count_below;
};

struct copy_reader {
	struct text_reader text;
	struct fields cells;
	bool started;
	bool ended;
	size_t name_column; /* NO_COLUMN for the last; the other two may also be that */
	size_t self_column;
	size_t count_column;
	const char *event;
	char point; /* the decimal mark, if the top row shows it */

	LIST(struct copy_row) path;
	struct copy_row next; /* if `has_next`: opened after the rows it ends */
	struct str next_name;
	bool has_next;
	LIST(struct copy_actor) actors;
	struct frames frames;
	struct memo named; /* frames, by the text of their row */
	uint64_t folded_rows;
	bool any_gap; /* a row weighed more than its parts, if only by a little */
	bool any_weight;
	bool any_child;
	uint64_t top_percent; /* of the rows without a parent, since the last header */
};

static bool starts_with_weight(struct str line)
{
	struct shown figure;

	return str_find(line, STR("\t")) && shown_parse(str_cut(&line, '\t'), 0, 1, &figure) &&
	       figure.has_share;
}

/* If the header is in another language, only the rows show that this is a call tree. */
bool is_deep_copy(struct str start)
{
	struct str first = text_cut_line(&start);

	if (str_starts(first, "<") || str_starts(first, "{") || !str_find(first, STR("\t")))
		return false;
	return str_find(first, STR("\tSymbol Name")) || starts_with_weight(first) ||
	       starts_with_weight(text_cut_line(&start));
}

static void take_header(struct copy_reader *reader)
{
	reader->top_percent = 0;
	for (size_t i = 1; i < reader->cells.count; i++) {
		struct str name = str_trim(reader->cells.items[i]);

		if (str_starts(name, "Symbol Name"))
			reader->name_column = i;
		else if (str_is(name, "Count"))
			reader->count_column = i;
		else if (str_starts(name, "Self") && !str_find(name, STR("%")) &&
			 !str_find(name, STR("Count")) && reader->self_column == NO_COLUMN)
			reader->self_column = i;
	}
}

/* Without a header, the second column is a count beside bytes, and else the self weight. */
static void guess_columns(struct copy_reader *reader, const struct shown *total)
{
	struct shown second;

	if (reader->name_column != NO_COLUMN || reader->self_column != NO_COLUMN ||
	    reader->count_column != NO_COLUMN || reader->cells.count < 3 ||
	    !shown_parse(reader->cells.items[1], reader->point, 1, &second))
		return;
	if (total->event == shown_bytes && second.value && !second.event)
		reader->count_column = 1;
	else
		reader->self_column = 1;
}

static inline bool read_cell(struct copy_reader *reader, size_t column, uint64_t plain_unit,
			     struct shown *figure, struct error *error)
{
	*figure = (struct shown){0};
	if (column == NO_COLUMN)
		return true;
	if (!shown_parse(reader->cells.items[column], reader->point, plain_unit, figure))
		return fail(error, "\"%.*s\" is not a weight in time, cycles or bytes",
			    STR_ARG(text_excerpt(reader->cells.items[column])));
	if (figure->event && reader->event && figure->event != reader->event)
		return fail(error, "it counts %s, but the rows above count %s", figure->event,
			    reader->event);
	if (figure->event)
		reader->event = figure->event;
	return true;
}

static bool has_column(const struct copy_reader *reader, size_t column)
{
	return column == NO_COLUMN || column < reader->cells.count;
}

/* Without a header, the last column is assumed to hold the names, so check that it does. */
static bool check_name(const struct copy_reader *reader, struct str cell, struct error *error)
{
	struct shown figure;

	if (reader->name_column == NO_COLUMN && !reader->path.count && !reader->any_weight &&
	    shown_parse(cell, 0, 1, &figure))
		return fail(error,
			    "the call tree has figures, but no column of names; copy it with "
			    "Symbol Name");
	if (saved_is_quoted(cell) && cell.data[1] == ' ')
		return fail(error,
			    "the name is in quotes, as a spreadsheet saves it; save the text "
			    "as Instruments copied it");
	return true;
}

static bool take_row(struct copy_reader *reader, struct error *error)
{
	struct copy_row *row = &reader->next;
	struct shown count;

	*row = (struct copy_row){0};
	if (reader->cells.count < 2 || !has_column(reader, reader->name_column) ||
	    !has_column(reader, reader->self_column) || !has_column(reader, reader->count_column))
		return fail(error,
			    "the row lacks a column; the text is cut short, or has lost its tabs");
	if (!reader->path.count)
		reader->point = shown_point(reader->cells.items[0]);
	if (!read_cell(reader, 0, 1, &row->total, error))
		return false;
	if (UNLIKELY(!row->total.event) && row->total.value && reader->event)
		return fail(error,
			    "its weight has no unit, unlike those above; give each profile as "
			    "a file of its own");
	if (!reader->path.count)
		guess_columns(reader, &row->total);

	/* Before Xcode 8 a self time is a bare number of milliseconds. */
	uint64_t plain_unit = reader->event == shown_time ? 1000000 : 1;
	size_t name =
		reader->name_column == NO_COLUMN ? reader->cells.count - 1 : reader->name_column;

	if (!read_cell(reader, reader->self_column, plain_unit, &row->self, error) ||
	    !read_cell(reader, reader->count_column, 1, &count, error) ||
	    !check_name(reader, reader->cells.items[name], error))
		return false;
	row->count = count.value;
	reader->next_name = reader->cells.items[name];
	row->indent = shown_skip_blanks(&reader->next_name);
	reader->next_name = str_trim(reader->next_name);
	if (reader->text.unterminated && text_name_is_unclosed(reader->next_name))
		return fail(error, TEXT_CUT_IN_LINE);
	return reader->next_name.size || fail(error, "the row has no name; the text is cut short");
}

static bool has_name_heading(const struct fields *cells)
{
	for (size_t i = 1; i < cells->count; i++)
		if (str_starts(cells->items[i], "Symbol Name"))
			return true;
	return false;
}

static bool read_row(struct copy_reader *reader, struct error *error)
{
	struct str line;

	while (!reader->has_next && !reader->ended) {
		reader->ended = !text_next_line(&reader->text, &line, error);
		if (reader->ended || !str_trim(line).size)
			continue;
		fields_split(&reader->cells, line);
		if ((!reader->started || has_name_heading(&reader->cells)) &&
		    !starts_with_weight(line))
			take_header(reader);
		else if (take_row(reader, error))
			reader->has_next = true;
		else
			break;
		reader->started = true;
	}
	if (error->message && !reader->ended)
		text_blame_line(&reader->text, error);
	return !error->message;
}

/* "app (123)" */
static bool take_process(struct str name, struct copy_actor *actor)
{
	struct str pid;
	uint64_t number;

	if (actor->pid.size || !text_drop_group(&name, &pid) || !parse_u64(pid, &number))
		return false;
	actor->pid = str_keep(pid);
	actor->process = escape_keep(name);
	return true;
}

/* "Main Thread  0x1a2b", or "Main Thread (0x1a2b)", perhaps before "(app, pid: 123)". */
static bool take_thread(struct str name, struct copy_actor *actor)
{
	char digits[NUMBER_ROOM];
	struct str id = STR("");
	uint64_t tid;

	if (str_find(name, STR(", pid: ")))
		text_drop_group(&name, &id);
	if (!text_drop_group(&name, &id)) {
		const char *space = str_find_last(name, STR(" "));

		id = space ? str_between(space + 1, name.data + name.size) : STR("");
		name.size -= id.size;
	}
	name = str_trim(name);
	if (actor->tid.size || !str_starts(id, "0x") || !parse_hex(id, &tid) || str_ends(name, "+"))
		return false;
	actor->tid = str_keep(str_between(digits, put_u64(digits, tid)));
	actor->thread = escape_keep(name);
	return true;
}

static bool take_state(struct str name, struct copy_actor *actor)
{
	for (size_t i = 0; i < COUNT_OF(states); i++)
		if (str_is(name, states[i])) {
			actor->state = str_of(states[i]);
			return true;
		}
	return false;
}

static frame_id make_frame(struct str name)
{
	unsigned flags = text_drop_suffix(&name, " [inlined]") ? FRAME_INLINED : 0;
	uint64_t address;

	if (str_starts(name, "0x") && parse_hex(name, &address))
		return frame_keep(NULL, address, 0, (struct location){0});
	return frame_keep(NULL, 0, flags | FRAME_NO_ADDRESS, (struct location){.function = name});
}

static frame_id frame_named(struct copy_reader *reader, struct str name)
{
	uint64_t hash = hash_padded(name.data, name.size, 0);
	frame_id frame = memo_get(&reader->named, hash);

	if (!frame) {
		frame = make_frame(name);
		memo_put(&reader->named, hash, frame);
	}
	return frame;
}

static uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static uint64_t parts_of(const struct copy_row *row)
{
	return add_capped(row->self.value, row->below.value);
}

/* How far rounding can set a row's total and its parts apart. */
static uint64_t doubt_of(const struct copy_row *row)
{
	return add_capped(add_capped(row->total.doubt, row->self.doubt), row->below.doubt);
}

static bool open_row(struct copy_reader *reader, struct copy_row *parent, struct error *error)
{
	struct copy_row row = reader->next;
	struct str name = reader->next_name;

	if (reader->path.count) {
		parent->below.value = add_capped(parent->below.value, row.total.value);
		parent->below.doubt = add_capped(parent->below.doubt, row.total.doubt);
		parent->count_below = add_capped(parent->count_below, row.count);
		if (excess(parts_of(parent), parent->total.value) > doubt_of(parent))
			return fail(error, "the row above weighs less than its parts; copy the "
					   "tree with Invert Call Tree and Top Functions off");
		row.depth = parent->depth;
		row.actor = parent->actor;
		reader->any_child = true;
	} else if (!reader->any_child) {
		reader->top_percent = add_capped(reader->top_percent, row.total.percent);
		if (reader->top_percent > 100)
			return fail(error,
				    "rows at the same level come to over 100%%; keep the blanks "
				    "before the names, and copy the tree with Top Functions off");
	}

	struct copy_actor actor = reader->actors.items[row.actor];

	reader->frames.count = row.depth;
	if (!row.depth &&
	    (take_process(name, &actor) || take_thread(name, &actor) || take_state(name, &actor))) {
		row.actor = reader->actors.count;
		LIST_PUSH(reader->actors, actor);
	} else {
		LIST_PUSH(reader->frames, frame_named(reader, name));
		row.depth++;
	}
	LIST_PUSH(reader->path, row);
	reader->has_next = false;
	return true;
}

/*
 * A self weight has finer digits than a difference of totals, so it counts wherever the two agree
 * within their rounding.
 */
static bool weigh_row(struct copy_reader *reader, const struct copy_row *row, struct error *error)
{
	struct sample *sample = &reader->text.sample;
	uint64_t doubt = doubt_of(row);
	uint64_t parts = parts_of(row);
	uint64_t rest = excess(row->total.value, row->below.value);

	sample->has_count = reader->count_column != NO_COLUMN;
	sample->count = excess(row->count, row->count_below);
	if (reader->self_column == NO_COLUMN) {
		sample->weight =
			(sample->has_count ? sample->count : rest > doubt || !row->below.value)
				? rest
				: 0;
		return true;
	}
	sample->weight = row->self.value;
	if (excess(row->total.value, parts) <= doubt)
		return true;
	sample->weight = rest;
	/*
	 * Instruments may end a copy without a newline, so only missing weight shows a cut. A whole
	 * tree in cycles can lack a few hundred, which is far less than one sample.
	 */
	if (reader->ended && reader->text.unterminated && !reader->any_gap &&
	    row->total.value - parts > reader->path.items[0].total.value / 1000000)
		return fail(error, TEXT_CUT_IN_LINE);
	reader->any_gap |= !reader->ended;
	/* A gap below the top row's last digit gets no note. */
	if (row->total.value - parts <= reader->path.items[0].total.doubt)
		return true;
	/* If only the last rows lack children, the end of the text is missing. */
	if (reader->ended && !reader->folded_rows)
		return fail(error, "the last rows weigh more than their parts, so the text is cut "
				   "short; select the top row and use Edit > Deep Copy");
	reader->folded_rows++;
	return true;
}

static struct sample *finish_row(struct copy_reader *reader, const struct copy_row *row)
{
	const struct copy_actor *actor = &reader->actors.items[row->actor];
	struct str *fields = reader->text.fields;

	fields[SAMPLE_PID] = actor->pid;
	fields[SAMPLE_PROCESS] = actor->process;
	fields[SAMPLE_TID] = actor->tid;
	fields[SAMPLE_THREAD] = actor->thread;
	fields[SAMPLE_STATE] = actor->state;
	fields[SAMPLE_EVENT] = reader->event ? str_of(reader->event) : STR("");
	reader->text.sample.stack = (struct stack){reader->frames.items, row->depth, 0, 0};
	reader->any_weight = true;
	return text_finish_sample(&reader->text);
}

static struct sample *finish_input(const struct copy_reader *reader, struct error *error)
{
	if (!reader->any_weight)
		fail(error, "no row of the call tree has a weight; select the top row and use Edit "
			    "> Deep Copy");
	else if (reader->folded_rows)
		note("%s: some rows' callees were hidden or not copied, and count as those rows' "
		     "own",
		     reader->text.bytes->name);
	return NULL;
}

static struct sample *next_sample(struct sample_reader *base, struct error *error)
{
	struct copy_reader *reader = (struct copy_reader *)base;
	const struct sample *sample = &reader->text.sample;

	while (read_row(reader, error)) {
		struct copy_row *last =
			reader->path.count ? &reader->path.items[reader->path.count - 1] : NULL;

		if (reader->has_next &&
		    (!reader->path.count || last->indent < reader->next.indent)) {
			if (!open_row(reader, last, error))
				return text_blame_line(&reader->text, error);
			continue;
		}
		if (!reader->path.count)
			return finish_input(reader, error);
		reader->path.count--;
		if (!weigh_row(reader, last, error))
			return text_blame_line(&reader->text, error);
		if (sample->weight || sample->count)
			return finish_row(reader, last);
	}
	return NULL;
}

static void close_reader(struct sample_reader *base)
{
	struct copy_reader *reader = (struct copy_reader *)base;

	free(reader->cells.items);
	free(reader->path.items);
	free(reader->actors.items);
	free(reader->frames.items);
	memo_free(&reader->named);
	free(reader);
}

struct sample_reader *deep_copy_reader_new(struct reader *bytes, unsigned flags)
{
	struct copy_reader *reader = NEW(struct copy_reader);

	text_reader_init(&reader->text, (struct sample_reader){next_sample, close_reader}, bytes,
			 flags);
	reader->name_column = reader->self_column = reader->count_column = NO_COLUMN;
	LIST_PUSH(reader->actors, (struct copy_actor){0});
	return &reader->text.reader;
}
