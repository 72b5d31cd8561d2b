#include "sample/stream_writer.h"

#include "base/number.h"
#include "sample/call_lines.h"
#include "sample/encoding.h"

enum {
	CACHE_MEMORY = 2 * 1024 * 1024,
	/* Longer stacks seldom repeat soon, and would push those that do out of the cache. */
	CACHED_TEXT = 1024,
};

struct sample_writer sample_writer_new(bool json)
{
	return (struct sample_writer){.rows = {.json = json}, .stacks = {.limit = CACHE_MEMORY}};
}

static inline char *put_number(char *at, bool known, uint64_t number)
{
	if (known)
		at = put_u64(at, number);
	*at = '\t';
	return at + 1;
}

static inline char *put_fields(char *at, const struct str *fields, size_t first, size_t last)
{
	for (size_t i = first; i <= last; i++) {
		at = copy_bytes(at, fields[i].data, fields[i].size);
		*at++ = '\t';
	}
	return at;
}

static void add_stack(struct sample_writer *writer, const struct stack *stack)
{
	struct str text = stack->key ? cache_get(&writer->stacks, stack->key) : (struct str){0};
	size_t start = output.size;

	if (text.data) {
		buf_add(&output, text);
		return;
	}
	encode_stack(&output, stack);
	buf_add_char(&output, '\t');
	encode_addrs(&output, stack);
	text = buf_since(&output, start);
	if (stack->key && text.size <= CACHED_TEXT) {
		cache_trim(&writer->stacks);
		memcpy(cache_put(&writer->stacks, stack->key, text.size), text.data, text.size);
	}
}

static void add_fields(struct sample_writer *writer, const struct sample *sample)
{
	const struct str *fields = sample->fields;
	size_t room = 5 * NUMBER_ROOM;

	for (size_t i = SAMPLE_PID; i <= SAMPLE_LINE; i++)
		room += fields[i].size;

	char *at = put_number(buf_reserve(&output, room), sample->has_time, sample->time);

	at = put_fields(at, fields, SAMPLE_PID, SAMPLE_EVENT);
	at = put_number(at, sample->has_weight, sample->weight);
	at = put_number(at, sample->has_count, sample->count);
	if (sample->stack.pc) {
		at = put_hex(copy_bytes(at, "0x", 2), sample->stack.pc);
		*at++ = '\t';
	} else {
		at = put_fields(at, fields, SAMPLE_PC, SAMPLE_PC);
	}
	buf_commit(&output, put_fields(at, fields, SAMPLE_IMAGE, SAMPLE_LINE));
	if (sample->stack_is_text)
		buf_add(&output, fields[SAMPLE_STACK]);
	else
		add_stack(writer, &sample->stack);
	for (size_t i = sample->stack_is_text ? SAMPLE_ADDRS : SAMPLE_COLUMNS;
	     i < sample->columns->count; i++) {
		buf_add_char(&output, '\t');
		buf_add(&output, fields[i]);
	}
}

static NOINLINE void choose_columns(struct sample_writer *writer, const struct sample *sample)
{
	char *header = format_new("%.*s%s%s", STR_ARG(sample->columns->header),
				  sample->facts->text.size ? "\t" FACT_COLUMNS "\tcall_lines" : "",
				  sample->facts->schema.size ? "\tschema" : "");

	writer->own_columns = sample->columns;
	writer->facts = sample->facts;
	writer->columns = columns_keep(str_of(header), STR(""));
	free(header);
}

static void add_facts(const struct sample *sample)
{
	const struct run_facts *facts = sample->facts;

	if (facts->text.size) {
		buf_add_char(&output, '\t');
		buf_add(&output, facts->text);
		buf_add_char(&output, '\t');
		if (sample->stack_is_text)
			buf_add(&output, sample->call_lines);
		else if (facts->named)
			call_lines_encode(&output, &sample->stack);
	}
	if (facts->schema.size) {
		buf_add_char(&output, '\t');
		buf_add(&output, facts->schema);
	}
}

void sample_write(struct sample_writer *writer, const struct sample *sample)
{
	if (UNLIKELY(sample->columns != writer->own_columns || sample->facts != writer->facts))
		choose_columns(writer, sample);
	if (UNLIKELY(sample->columns_unsettled != writer->rows.holding)) {
		if (sample->columns_unsettled)
			row_writer_hold(&writer->rows);
		else
			row_writer_release(&writer->rows, writer->columns);
	}
	row_begin(&writer->rows, writer->columns);
	if (sample->line.size)
		buf_add(&output, sample->line);
	else
		add_fields(writer, sample);
	add_facts(sample);
	row_end(&writer->rows);
}

void sample_writer_close(struct sample_writer *writer)
{
	if (writer->rows.holding)
		row_writer_release(&writer->rows, writer->rows.columns);
	row_writer_free(&writer->rows);
	cache_free(&writer->stacks);
}
