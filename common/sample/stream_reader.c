#include "sample/stream_reader.h"

#include <inttypes.h>

#include "base/number.h"
#include "sample/encoding.h"
#include "table/escape.h"
#include "table/saved.h"

#define ROUNDED "; a spreadsheet has rounded it, so import the column there as text"

_Static_assert((int)READER_SLACK >= (int)DECODE_SLACK, "fields are decoded where they lie");

struct stream_reader {
	struct sample_reader reader; /* first, so that a sample_reader is also this */
	struct row_reader *rows;
	struct row_importer *importer;
	const struct columns *imported; /* what it last accepted */
	unsigned flags;
	struct stack_decoder *decoder;
	struct sample sample;

	const struct columns *input;
	LIST(size_t) places; /* in the input, of each of the sample's columns */
	bool in_order;	     /* the input's columns start with the sample's */
	struct fields arranged;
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

/* xt-export's rows end with the name of one of the CPU tables. */
static bool is_schema(struct str field)
{
	return str_ends(field, "-profile") || str_ends(field, "-sample") ||
	       str_is(field, "SamplingModeSamples");
}

const struct columns *sample_columns_guess(const struct fields *fields, bool last_resort)
{
	static const struct columns *guessed;
	static bool guessed_schema;

	if (fields->count < SAMPLE_COLUMNS || !looks_like_sample(fields->items))
		return NULL;

	bool has_schema =
		fields->count > SAMPLE_COLUMNS && is_schema(fields->items[fields->count - 1]);
	size_t counters = fields->count - SAMPLE_COLUMNS - has_schema;
	struct buf further = {0};

	for (size_t i = 0; i < counters; i++)
		if (!last_resort || !is_number_or_empty(fields->items[SAMPLE_COLUMNS + i]))
			return NULL;
	if (guessed && guessed->count == fields->count && guessed_schema == has_schema)
		return guessed;
	for (size_t i = 0; i < counters; i++)
		sample_add_counter_name(&further, i);
	if (has_schema)
		buf_add(&further, STR("\tschema"));
	guessed = sample_columns(buf_str(&further));
	guessed_schema = has_schema;
	buf_free(&further);
	return guessed;
}

static bool arrange_columns(struct stream_reader *reader, const struct row *row,
			    struct error *error)
{
	const struct columns *input = row->columns;
	const struct columns *standard = sample_columns(STR(""));
	size_t schema = columns_find(input, STR("schema"));
	struct buf further = {0};

	if (columns_find(input, STR("weight")) == NO_COLUMN)
		return schema == NO_COLUMN
			       ? fail(error,
				      "these rows are not samples: their first column is '%.*s', "
				      "and none is 'weight'; give a recording or the output of "
				      "xt-samples",
				      STR_ARG(input->names[0]))
			       : fail(error, "these are rows of the table %.*s, not CPU samples",
				      STR_ARG(row->fields[schema]));
	reader->places.count = 0;
	for (size_t i = 0; i < SAMPLE_COLUMNS; i++)
		LIST_PUSH(reader->places, columns_find(input, standard->names[i]));
	for (size_t i = 0; i < input->count; i++)
		if (columns_find(standard, input->names[i]) == NO_COLUMN &&
		    (i != schema || (reader->flags & SAMPLES_KEEP_SCHEMA))) {
			LIST_PUSH(reader->places, i);
			buf_printf(&further, "\t%.*s", STR_ARG(input->names[i]));
		}
	reader->in_order = true;
	for (size_t i = 0; i < reader->places.count; i++)
		reader->in_order &= reader->places.items[i] == i;
	GROW(reader->arranged.items, reader->arranged.capacity, reader->places.count);
	reader->input = input;
	reader->sample.columns = sample_columns(buf_str(&further));
	reader->sample.from_source = schema != NO_COLUMN;
	buf_free(&further);
	return true;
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
	if (!check_texts(sample->fields, error))
		return false;
	if (!reader->decoder)
		return true;
	if (UNLIKELY(!sample->fields[SAMPLE_STACK].size && sample->fields[SAMPLE_FUNCTION].size)) {
		use_lone_frame(reader);
		return true;
	}
	return decode_stack(reader->decoder, sample->fields[SAMPLE_STACK],
			    sample->fields[SAMPLE_ADDRS], &sample->stack, error);
}

struct sample *stream_reader_take(struct sample_reader *base, const struct row *row,
				  struct error *error)
{
	struct stream_reader *reader = (struct stream_reader *)base;

	return take_row(reader, row, error) ? &reader->sample : NULL;
}

static bool is_imported(struct stream_reader *reader, const struct columns *columns)
{
	if (columns != reader->imported && columns_find(columns, STR("weight")) == NO_COLUMN &&
	    reader->importer->accepts(reader->importer, columns))
		reader->imported = columns;
	return columns == reader->imported;
}

static struct sample *next_sample(struct sample_reader *base, struct error *error)
{
	struct stream_reader *reader = (struct stream_reader *)base;
	struct row row;

	if (!row_next(reader->rows, &row, error))
		return NULL;
	if (UNLIKELY(row.columns != reader->input) && is_imported(reader, row.columns)) {
		struct sample *sample = reader->importer->import(reader->importer, &row, error);

		if (sample)
			return sample;
	} else if (take_row(reader, &row, error)) {
		return &reader->sample;
	}
	error_prefix(error, "line %" PRIu64, row.number);
	return NULL;
}

static void close_reader(struct sample_reader *base)
{
	struct stream_reader *reader = (struct stream_reader *)base;

	stack_decoder_free(reader->decoder);
	free(reader->places.items);
	free(reader->arranged.items);
	if (reader->importer)
		reader->importer->close(reader->importer);
	free(reader);
}

struct sample_reader *stream_reader_new(struct row_reader *rows, struct row_importer *importer,
					unsigned flags)
{
	struct stream_reader *reader = NEW(struct stream_reader);

	reader->reader = (struct sample_reader){next_sample, close_reader};
	reader->rows = rows;
	reader->importer = importer;
	reader->flags = flags;
	if (flags & SAMPLES_WITH_STACKS)
		reader->decoder = stack_decoder_new();
	return &reader->reader;
}
