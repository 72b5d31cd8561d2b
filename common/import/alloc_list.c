#include "import/alloc_list.h"

#include <inttypes.h>

#include "base/intern.h"
#include "sample/encoding.h"
#include "sample/stream_reader.h"

/* A source has BACKTRACE, and a stream the two after it. */
enum alloc_column { SIZE, TIMESTAMP, THREAD, CALLER, LIBRARY, BACKTRACE, NAMES, ADDRS, INPUTS };

static const char *const input_names[INPUTS] = {
	"size",	     "timestamp", "thread-id", "responsible-caller", "responsible-library",
	"backtrace", "stack",	  "addrs",
};

/* What both ways of reading share. */
struct blocks {
	size_t places[INPUTS];
	struct str texts[INPUTS]; /* of the present row */
	struct sample sample;
	struct str fields[SAMPLE_COLUMNS];
	char tid[NUMBER_ROOM];
	struct buf scratch;
	struct intern callers; /* library, a tab, and caller */
	struct frames frames;  /* of each of those */
};

static void blocks_init(struct blocks *blocks)
{
	blocks->fields[SAMPLE_EVENT] = STR("bytes");
	blocks->sample = (struct sample){.columns = sample_columns(STR("")),
					 .fields = blocks->fields,
					 .count = 1,
					 .has_count = true,
					 .is_block = true};
}

static void blocks_free(struct blocks *blocks)
{
	buf_free(&blocks->scratch);
	intern_free(&blocks->callers);
	free(blocks->frames.items);
}

static struct stack stack_of_caller(struct blocks *blocks)
{
	struct str library = blocks->texts[LIBRARY];
	struct str caller = blocks->texts[CALLER];

	if (str_eq(caller, STR("<Call stack limit reached>")))
		caller.size = 0;
	if (!caller.size && !library.size)
		return (struct stack){0};
	blocks->scratch.size = 0;
	buf_add(&blocks->scratch, library);
	buf_add_char(&blocks->scratch, '\t');
	buf_add(&blocks->scratch, caller);

	uint32_t number = intern_add(&blocks->callers, buf_str(&blocks->scratch));

	if (number == blocks->frames.count)
		LIST_PUSH(blocks->frames, frame_of_names(library, caller));
	return (struct stack){.frames = &blocks->frames.items[number], .depth = 1};
}

/* `stack` is the block's backtrace, which may be empty. */
static struct sample *make_sample(struct blocks *blocks, struct stack stack, struct error *error)
{
	const struct str *texts = blocks->texts;
	struct sample *sample = &blocks->sample;
	uint64_t tid = 0;

	sample->weight = sample->time = 0;
	if (texts[SIZE].size && !parse_u64(texts[SIZE], &sample->weight))
		fail(error, "size is \"%.*s\", not a number of bytes", STR_ARG(texts[SIZE]));
	if (texts[TIMESTAMP].size && !parse_time(texts[TIMESTAMP], &sample->time))
		fail(error, "timestamp is \"%.*s\", not like 00:01.500.000",
		     STR_ARG(texts[TIMESTAMP]));
	if (texts[THREAD].size &&
	    !(str_starts(texts[THREAD], "0x") ? parse_hex(texts[THREAD], &tid)
					      : parse_u64(texts[THREAD], &tid)))
		fail(error, "thread-id is \"%.*s\", not a number", STR_ARG(texts[THREAD]));
	sample->has_weight = texts[SIZE].size > 0;
	sample->has_time = texts[TIMESTAMP].size > 0;
	sample->fields[SAMPLE_TID] =
		str_between(blocks->tid, tid ? put_u64(blocks->tid, tid) : blocks->tid);
	sample->stack = stack.depth ? stack : stack_of_caller(blocks);
	/* No instruction was sampled. */
	sample->stack.pc = 0;
	sample->stack_is_text = false;
	sample_describe_leaf(sample);
	return error->message ? NULL : sample;
}

struct list_reader {
	struct sample_reader reader; /* first, so that a sample_reader is also this */
	struct source *source;
	unsigned revision;
	uint64_t rows;
	char digits[BACKTRACE][NUMBER_ROOM];
	struct blocks blocks;
};

static struct sample *next_sample(struct sample_reader *base, struct error *error)
{
	static const struct cell none;
	struct list_reader *reader = (struct list_reader *)base;
	struct source *source = reader->source;
	struct blocks *blocks = &reader->blocks;
	struct stack stack = {0};

	if (!source->next(source, error)) {
		if (!reader->rows)
			fail(error, "its Allocations List has no rows");
		return NULL;
	}
	if (!reader->rows++ || source->revision != reader->revision)
		for (size_t i = 0; i <= BACKTRACE; i++)
			blocks->places[i] = source_find(source, input_names[i]);
	reader->revision = source->revision;
	for (size_t i = 0; i <= BACKTRACE; i++) {
		const struct cell *cell =
			blocks->places[i] == NO_COLUMN ? &none : &source->cells[blocks->places[i]];

		blocks->texts[i] = cell->kind == CELL_TEXT ? cell->text : STR("");
		if (cell->kind == CELL_NUMBER && i < BACKTRACE)
			blocks->texts[i] = str_between(reader->digits[i],
						       put_u64(reader->digits[i], cell->number));
		if (cell->kind == CELL_STACK)
			stack = *cell->stack;
	}

	struct sample *sample = make_sample(blocks, stack, error);

	if (!sample)
		error_prefix(error, "row %" PRIu64, reader->rows);
	return sample;
}

static void close_reader(struct sample_reader *base)
{
	blocks_free(&((struct list_reader *)base)->blocks);
	free(base);
}

struct sample_reader *alloc_list_reader_new(struct source *source)
{
	struct list_reader *reader = NEW(struct list_reader);

	reader->reader = (struct sample_reader){next_sample, close_reader};
	reader->source = source;
	blocks_init(&reader->blocks);
	return &reader->reader;
}

struct alloc_rows {
	const struct columns *columns; /* that the places are of */
	struct stack_decoder *decoder;
	struct blocks blocks;
};

struct alloc_rows *alloc_rows_new(void)
{
	struct alloc_rows *rows = NEW(struct alloc_rows);

	rows->decoder = stack_decoder_new();
	blocks_init(&rows->blocks);
	return rows;
}

void alloc_rows_free(struct alloc_rows *rows)
{
	if (!rows)
		return;
	stack_decoder_free(rows->decoder);
	blocks_free(&rows->blocks);
	free(rows);
}

struct sample *alloc_rows_take(struct alloc_rows *rows, const struct row *row, struct error *error)
{
	struct blocks *blocks = &rows->blocks;
	struct stack stack = {0};

	for (size_t i = 0; i < INPUTS; i++) {
		if (row->columns != rows->columns)
			blocks->places[i] = columns_find(row->columns, str_of(input_names[i]));
		blocks->texts[i] = blocks->places[i] == NO_COLUMN ? (struct str){row->line.data, 0}
								  : row->fields[blocks->places[i]];
	}
	rows->columns = row->columns;

	bool decoded =
		!blocks->texts[NAMES].size || decode_stack(rows->decoder, blocks->texts[NAMES],
							   blocks->texts[ADDRS], &stack, error);
	struct sample *sample = decoded ? make_sample(blocks, stack, error) : NULL;

	if (!sample)
		error_prefix(error, "line %" PRIu64, row->number);
	return sample;
}
