#include "sample/stream_reader.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/number.h"
#include "sample/call_lines.h"
#include "sample/encoding.h"
#include "sample/stored_secrets.h"
#include "table/catalogue.h"
#include "table/escape.h"
#include "table/saved.h"

#define ROUNDED "; a spreadsheet has rounded it, so import the column there as text"

_Static_assert((int)READER_SLACK >= (int)DECODE_SLACK, "fields are decoded where they lie");

/* The columns that follow the sample's own and its counters. */
#define LAST_COLUMNS FACT_COLUMNS "\tcall_lines\tschema"

enum { CALL_LINES = FACTS, SCHEMA, LASTS };

struct stream_reader {
	unsigned flags;
	struct stack_decoder *decoder;
	struct sample sample;
	const struct columns *input;
	LIST(size_t) places; /* in the input, of each of the sample's columns */
	bool in_order;	     /* the input's columns start with the sample's */
	size_t last_places[LASTS];
	bool has_lasts;
	const struct run_facts *facts;
	struct str lasts[LASTS]; /* as in the row that those came from */
	struct fields arranged;
	struct frames with_lines;
	frame_id lone;
};

static bool is_number_or_empty(struct str field)
{
	uint64_t number;

	return !field.size || parse_u64(field, &number);
}

static bool looks_like_sample(const struct str *fields)
{
	static const enum sample_column numbers[] = {SAMPLE_TIME, SAMPLE_PID,	 SAMPLE_TID,
						     SAMPLE_CORE, SAMPLE_WEIGHT, SAMPLE_COUNT,
						     SAMPLE_LINE};

	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		if (!is_number_or_empty(fields[numbers[i]]))
			return false;
	return (fields[SAMPLE_EVENT].size ? !is_number_or_empty(fields[SAMPLE_EVENT])
					  : fields[SAMPLE_WEIGHT].size > 0) &&
	       fields[SAMPLE_CLUSTER].size <= 1 &&
	       (!fields[SAMPLE_PC].size || str_starts(fields[SAMPLE_PC], "0x"));
}

const struct columns *sample_columns_guess(const struct fields *fields, bool last_resort)
{
	static const struct columns *guessed;
	static size_t guessed_end;
	size_t end = fields->count; /* of the counters */
	struct buf further = {0};

	if (end < SAMPLE_COLUMNS || !looks_like_sample(fields->items))
		return NULL;

	bool has_schema = end > SAMPLE_COLUMNS && !is_number_or_empty(fields->items[end - 1]) &&
			  table_kind_of(fields->items[end - 1]) == TABLE_SAMPLES;

	end -= has_schema;

	bool has_facts = end >= SAMPLE_COLUMNS + SCHEMA &&
			 is_covers_field(fields->items[end - SCHEMA + FACT_COVERS]);

	end -= has_facts ? SCHEMA : 0;
	for (size_t i = SAMPLE_COLUMNS; i < end; i++)
		if (!last_resort || !is_number_or_empty(fields->items[i]))
			return NULL;
	if (guessed && guessed->count == fields->count && guessed_end == end)
		return guessed;
	for (size_t i = SAMPLE_COLUMNS; i < end; i++)
		sample_add_counter_name(&further, i - SAMPLE_COLUMNS);
	buf_printf(&further, "%s%s", has_facts ? "\t" FACT_COLUMNS "\tcall_lines" : "",
		   has_schema ? "\tschema" : "");
	guessed = sample_columns(buf_str(&further));
	guessed_end = end;
	buf_free(&further);
	return guessed;
}

/* A user's own table may have a `weight` too. */
bool columns_are_of_samples(const struct columns *columns)
{
	const struct columns *known = sample_columns(STR("\t" LAST_COLUMNS));
	bool all_known = true;
	bool telling = false;

	for (size_t i = 0; i < columns->count; i++) {
		all_known &= columns_find(known, columns->names[i]) != NO_COLUMN;
		telling |= str_has_word(STR("stack function event"), columns->names[i]);
	}
	return (all_known || telling) && columns_find(columns, STR("weight")) != NO_COLUMN;
}

static bool arrange_columns(struct stream_reader *reader, const struct row *row,
			    struct error *error)
{
	const struct columns *input = row->columns;
	const struct columns *known = sample_columns(STR("\t" LAST_COLUMNS));
	struct buf further = {0};

	reader->has_lasts = false;
	for (size_t i = 0; i < LASTS; i++) {
		reader->last_places[i] = columns_find(input, known->names[SAMPLE_COLUMNS + i]);
		reader->has_lasts |= reader->last_places[i] != NO_COLUMN;
		reader->lasts[i] = STR("");
	}
	if (columns_find(input, STR("weight")) == NO_COLUMN)
		return reader->last_places[SCHEMA] == NO_COLUMN
			       ? fail(error,
				      "these rows are not samples: their first column is '%.*s', "
				      "and none is 'weight'; give a recording or the output of "
				      "xt-samples",
				      STR_ARG(input->names[0]))
			       : fail(error, "these are rows of the table %.*s, not CPU samples",
				      STR_ARG(row->fields[reader->last_places[SCHEMA]]));
	reader->places.count = 0;
	for (size_t i = 0; i < SAMPLE_COLUMNS; i++)
		LIST_PUSH(reader->places, columns_find(input, known->names[i]));
	for (size_t i = 0; i < input->count; i++)
		if (columns_find(known, input->names[i]) == NO_COLUMN) {
			LIST_PUSH(reader->places, i);
			buf_printf(&further, "\t%.*s", STR_ARG(input->names[i]));
		}
	reader->in_order = true;
	for (size_t i = 0; i < reader->places.count; i++)
		reader->in_order &= reader->places.items[i] == i;
	GROW(reader->arranged.items, reader->arranged.capacity, reader->places.count);
	reader->input = input;
	reader->sample.columns = sample_columns(buf_str(&further));
	reader->facts = run_facts_keep((struct run_facts){0});
	reader->sample.call_lines = STR("");
	buf_free(&further);
	return true;
}

static bool read_facts(struct stream_reader *reader, const struct row *row, struct error *error)
{
	struct str *lasts = reader->lasts;
	bool changed = false;

	for (size_t i = 0; i < LASTS; i++) {
		struct str field = row_field(row, reader->last_places[i]);

		if (i != CALL_LINES && UNLIKELY(!str_eq(field, lasts[i]))) {
			lasts[i] = str_keep(field);
			changed = true;
		}
	}
	reader->sample.call_lines = row_field(row, reader->last_places[CALL_LINES]);
	if (changed)
		reader->facts = run_facts_parse(lasts, lasts[SCHEMA], error);
	return reader->facts != NULL;
}

static void arrange_fields(struct stream_reader *reader, const struct row *row)
{
	struct sample *sample = &reader->sample;

	if (LIKELY(reader->in_order)) {
		struct str last = row->fields[reader->places.count - 1];

		sample->fields = row->fields;
		sample->line = str_between(row->line.data, last.data + last.size);
		return;
	}
	sample->fields = reader->arranged.items;
	sample->line = STR("");
	for (size_t i = 0; i < reader->places.count; i++)
		sample->fields[i] = reader->places.items[i] == NO_COLUMN
					    ? (struct str){row->line.data, 0}
					    : row->fields[reader->places.items[i]];
}

static inline bool read_number(const struct sample *sample, enum sample_column column,
			       uint64_t *number, bool *known, struct error *error)
{
	struct str field = sample->fields[column];

	*number = 0;
	*known = field.size > 0;
	return !field.size || LIKELY(parse_u64(field, number)) ||
	       fail(error, "%.*s is \"%.*s\", not a whole number below 2^64%s",
		    STR_ARG(sample->columns->names[column]), STR_ARG(field),
		    str_find(field, STR("E+")) ? ROUNDED : "");
}

frame_id frame_of_names(struct str image, struct str function)
{
	struct buf raw = {0};

	unescape_add(&raw, image);

	size_t image_size = raw.size;

	unescape_add(&raw, function);
	image = (struct str){raw.data, image_size};

	frame_id frame = frame_keep(image.size ? image_keep(image, (struct uuid){{0}}) : NULL, 0,
				    FRAME_NO_ADDRESS,
				    (struct location){.function = buf_since(&raw, image_size)});

	buf_free(&raw);
	return frame;
}

/* Rows that were cut down to fewer columns still say something about the leaf. */
static void use_lone_frame(struct stream_reader *reader)
{
	struct sample *sample = &reader->sample;

	reader->lone =
		frame_of_names(sample->fields[SAMPLE_IMAGE], sample->fields[SAMPLE_FUNCTION]);
	sample->stack = (struct stack){.frames = &reader->lone, .depth = 1};
}

/* Columns that are passed on as text, so that nothing else would notice a change. */
static inline bool check_texts(const struct str *fields, struct error *error)
{
	struct str tid = fields[SAMPLE_TID];
	struct str pc = fields[SAMPLE_PC];

	if (UNLIKELY(saved_is_quoted(fields[SAMPLE_STACK])))
		return fail(error, "`stack` " SAVED_IN_QUOTES);
	if (UNLIKELY(tid.size > 4 && tid.data[tid.size - 3] == '+'))
		return fail(error, "tid is \"%.*s\"" ROUNDED, STR_ARG(tid));
	if (UNLIKELY(pc.size > 1 && (pc.data[1] | 0x20) != 'x'))
		return fail(error,
			    "pc is \"%.*s\", not an address with 0x; a spreadsheet must import the "
			    "column as text",
			    STR_ARG(pc));
	return true;
}

static NOINLINE void mask_name(struct sample *sample, enum sample_column column)
{
	struct str field = sample->fields[column];

	sample->fields[column] = stored_name_masked(field);
	if (sample->fields[column].data != field.data)
		sample->line = STR("");
}

static inline void mask_names(struct stream_reader *reader)
{
	struct sample *sample = &reader->sample;
	struct str image = sample->fields[SAMPLE_IMAGE], file = sample->fields[SAMPLE_FILE];

	if (UNLIKELY(!stored_text_is_safe(sample->fields[SAMPLE_THREAD])))
		mask_name(sample, SAMPLE_THREAD);
	/* Without `addrs`, even a ranking of whole stacks takes the image from its field. */
	if ((reader->flags & SAMPLES_WITHOUT_LEAF && sample->fields[SAMPLE_ADDRS].size) ||
	    (reader->in_order &&
	     stored_text_is_safe(str_between(image.data, file.data + file.size))))
		return;
	for (enum sample_column column = SAMPLE_IMAGE; column <= SAMPLE_FILE; column++)
		if (!stored_text_is_safe(sample->fields[column]))
			mask_name(sample, column);
}

static bool take_row(struct stream_reader *reader, const struct row *row, struct error *error)
{
	struct sample *sample = &reader->sample;

	if (UNLIKELY(row->columns != reader->input) && !arrange_columns(reader, row, error))
		return false;
	arrange_fields(reader, row);
	sample->stack_is_text = true;
	if (!read_number(sample, SAMPLE_TIME, &sample->time, &sample->has_time, error) ||
	    !read_number(sample, SAMPLE_WEIGHT, &sample->weight, &sample->has_weight, error) ||
	    !read_number(sample, SAMPLE_COUNT, &sample->count, &sample->has_count, error))
		return false;
	if (!check_texts(sample->fields, error) ||
	    (reader->has_lasts && !read_facts(reader, row, error)))
		return false;
	sample->facts = reader->facts;
	mask_names(reader);
	if (!reader->decoder)
		return true;
	if (UNLIKELY(!sample->fields[SAMPLE_STACK].size && sample->fields[SAMPLE_FUNCTION].size)) {
		use_lone_frame(reader);
		return true;
	}
	if (!decode_stack(reader->decoder, sample->fields[SAMPLE_STACK],
			  sample->fields[SAMPLE_ADDRS], &sample->stack, error))
		return false;
	if (LIKELY(!sample->call_lines.size) || !(reader->flags & SAMPLES_WITH_CALL_LINES))
		return true;
	sample->stack_is_text = false;
	return call_lines_decode(sample->call_lines, &sample->stack, &reader->with_lines, error);
}

struct sample *stream_reader_take(struct stream_reader *reader, const struct row *row,
				  struct error *error)
{
	if (take_row(reader, row, error))
		return &reader->sample;
	error_prefix(error, "line %" PRIu64, row->number);
	return NULL;
}

struct stream_reader *stream_reader_new(unsigned flags)
{
	struct stream_reader *reader = NEW(struct stream_reader);

	reader->flags = flags;
	if (flags & SAMPLES_WITH_STACKS)
		reader->decoder = stack_decoder_new();
	return reader;
}

void stream_reader_free(struct stream_reader *reader)
{
	stack_decoder_free(reader->decoder);
	free(reader->places.items);
	free(reader->arranged.items);
	free(reader->with_lines.items);
	free(reader);
}
