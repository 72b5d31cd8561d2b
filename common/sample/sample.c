#include "sample/sample.h"

#include "sample/encoding.h"
#include "sample/stored_secrets.h"

const struct columns *sample_columns(struct str further)
{
	struct buf header = {0};

	buf_add(&header,
		STR("time\tpid\tprocess\ttid\tthread\tcore\tcluster\tstate\tevent\tweight\t"
		    "count\tpc\timage\tfunction\tfile\tline\tstack\taddrs"));
	buf_add(&header, further);

	const struct columns *columns = columns_keep(buf_str(&header), STR(""));

	buf_free(&header);
	return columns;
}

void sample_add_counter_name(struct buf *further, size_t index)
{
	buf_printf(further, "\tcounter%zu", index + 1);
}

static struct str number_field(struct buf *scratch, bool known, uint64_t number)
{
	if (known)
		buf_add_u64(scratch, number);
	return buf_str(scratch);
}

struct str sample_field(const struct sample *sample, size_t column, struct buf *scratch)
{
	scratch->size = 0;
	if (column == SAMPLE_TIME)
		return number_field(scratch, sample->has_time, sample->time);
	if (column == SAMPLE_WEIGHT)
		return number_field(scratch, sample->has_weight, sample->weight);
	if (column == SAMPLE_COUNT)
		return number_field(scratch, sample->has_count, sample->count);
	if (column == SAMPLE_PC && sample->stack.pc)
		buf_add_hex(scratch, sample->stack.pc);
	else if (column == SAMPLE_STACK && !sample->stack_is_text)
		encode_stack(scratch, &sample->stack);
	else if (column == SAMPLE_ADDRS && !sample->stack_is_text)
		encode_addrs(scratch, &sample->stack);
	else if (column == SAMPLE_STACK || column == SAMPLE_ADDRS)
		return stored_frames_masked(scratch, sample->fields[column]);
	else
		return sample->fields[column];
	return buf_str(scratch);
}

void sample_describe_leaf(struct sample *sample)
{
	struct str *fields = sample->fields;

	sample->line.size = 0;
	if (!sample->stack.depth) {
		for (size_t i = SAMPLE_IMAGE; i <= SAMPLE_LINE; i++)
			fields[i] = STR("");
		return;
	}

	/*
	 * A caller that wants the leaf writes the stack next, so fetch its frames during these
	 * look-ups.
	 */
	encode_prefetch(&sample->stack);

	frame_id leaf = sample->stack.frames[sample->stack.depth - 1];
	uint32_t line = frame_line(leaf);
	char *digits = sample->line_digits;

	fields[SAMPLE_IMAGE] = function_at(frame_at(leaf)->function)->image;
	fields[SAMPLE_FUNCTION] = function_at(frame_at(leaf)->function)->name;
	fields[SAMPLE_FILE] = frame_file(leaf);
	fields[SAMPLE_LINE] = str_between(digits, line ? put_u64(digits, line) : digits);
}

static function_id leaf_function(const struct stack *stack)
{
	return stack->depth ? frame_at(stack->frames[stack->depth - 1])->function : 0;
}

void sample_set_frames(struct sample *sample, const frame_id *frames, size_t depth, uint64_t key)
{
	struct stack was = sample->stack;

	sample->stack = (struct stack){frames, depth, was.pc, key};
	sample->stack_is_text = false;
	sample->line.size = 0;
	if (leaf_function(&sample->stack) == leaf_function(&was) &&
	    (!depth ||
	     frame_at(frames[depth - 1])->address == frame_at(was.frames[was.depth - 1])->address))
		return;
	sample_describe_leaf(sample);
	if (depth && !frame_has_call_line(frames[depth - 1]))
		sample->fields[SAMPLE_FILE] = sample->fields[SAMPLE_LINE] = STR("");
}

const struct row *sample_as_row(const struct sample *sample, struct sample_row *room)
{
	room->line.size = 0;
	for (size_t i = 0; i < sample->columns->count; i++) {
		if (i)
			buf_add_char(&room->line, '\t');
		buf_add(&room->line, sample_field(sample, i, &room->scratch));
	}
	memset(buf_reserve(&room->line, READER_SLACK), 0, READER_SLACK);
	fields_split(&room->fields, buf_str(&room->line));
	room->row = (struct row){sample->columns, room->fields.items, buf_str(&room->line),
				 room->row.number + 1};
	return &room->row;
}

void sample_row_free(struct sample_row *room)
{
	buf_free(&room->line);
	buf_free(&room->scratch);
	free(room->fields.items);
}

enum unit event_unit(struct str event)
{
	if (str_ends(event, "-ns"))
		return UNIT_NS;
	return str_is(event, "bytes") ? UNIT_BYTES : UNIT_COUNT;
}
