#include "xml/value.h"

#include "base/number.h"
#include "table/escape.h"

enum {
	ID_MEMORY = 4 * 1024 * 1024,
	LOG_MEMORY = 3 * 1024 * 1024,
	MOST_RECALLED = 64 * 1024,
	/* States and the like come in every row, so the first short texts stay in memory. */
	SHORT_TEXT = 32,
	MOST_SHORT_TEXTS = 4096,
};

void values_init(struct values *values)
{
	*values = (struct values){.earliest = xcalloc(EARLIEST_IDS, sizeof(xml_value)),
				  .key_space = stack_key_space()};
	spill_array_init(&values->by_id, ID_MEMORY);
	spill_log_init(&values->log, LOG_MEMORY);
}

void values_free(struct values *values)
{
	free(values->earliest);
	spill_array_free(&values->by_id);
	map_free(&values->recalled);
	spill_log_free(&values->log);
	intern_free(&values->short_texts);
	free(values->actors.items);
	map_free(&values->actor_indexes);
	buf_free(&values->scratch);
}

void values_start_document(struct values *values)
{
	memset(values->earliest, 0, values->earliest_end * sizeof(xml_value));
	values->earliest_end = 0;
	if (!values->by_id.end)
		return;
	spill_array_free(&values->by_id);
	spill_array_init(&values->by_id, ID_MEMORY);
	map_clear(&values->recalled);
}

xml_value values_recall(struct values *values, uint64_t id)
{
	xml_value value = spill_array_get(&values->by_id, id);

	if (values->recalled.count == MOST_RECALLED)
		map_clear(&values->recalled);
	if (value)
		map_put(&values->recalled, id, value);
	return value;
}

static xml_value log_value(struct values *values, enum value_kind kind, struct str bytes)
{
	uint64_t place;

	memcpy(spill_log_add(&values->log, bytes.size, &place), bytes.data, bytes.size);
	return value_make(kind, place);
}

xml_value value_of_big_number(struct values *values, uint64_t number)
{
	return log_value(values, VALUE_BIG_NUMBER, KEY_OF(number));
}

xml_value value_of_text(struct values *values, struct str raw)
{
	uint64_t number;

	if (!raw.size)
		return value_make(VALUE_NONE, 0);
	if (text_is_number(raw, &number))
		return value_of_number(values, number);
	values->scratch.size = 0;
	escape_add(&values->scratch, raw);
	if (raw.size <= SHORT_TEXT && values->short_texts.count < MOST_SHORT_TEXTS)
		return value_make(VALUE_SHORT_TEXT,
				  intern_add(&values->short_texts, buf_str(&values->scratch)));
	return log_value(values, VALUE_TEXT, buf_str(&values->scratch));
}

xml_value value_of_actor(struct values *values, enum value_kind kind, struct actor actor)
{
	const struct actor *kept = actor_keep(actor);

	if (!map_get(&values->actor_indexes, (uintptr_t)kept)) {
		LIST_PUSH(values->actors, kept);
		map_put(&values->actor_indexes, (uintptr_t)kept, values->actors.count);
	}
	return value_make(kind, map_get(&values->actor_indexes, (uintptr_t)kept) - 1);
}

xml_value value_of_stack(struct values *values, uint64_t pc, const struct frames *frames)
{
	size_t size = frames->count * sizeof(frame_id);
	uint64_t place;

	if (!size)
		return value_make(VALUE_NONE, 0);

	char *record = spill_log_add(&values->log, sizeof(pc) + size, &place);

	memcpy(record, &pc, sizeof(pc));
	memcpy(record + sizeof(pc), frames->items, size);
	values->last_stack = place + 1;
	return value_make(VALUE_STACK, place);
}

void value_load_cell(struct values *values, xml_value value, struct cell *cell, struct stack *stack)
{
	enum value_kind kind = value_kind(value);
	uint64_t place = value_payload(value);

	if (kind == VALUE_STACK) {
		struct str record = spill_log_get(&values->log, place);

		stack->pc = load_u64(record.data);
		stack->frames = (const void *)(record.data + sizeof(stack->pc));
		stack->depth = (record.size - sizeof(stack->pc)) / sizeof(frame_id);
		/* Most stacks occur only once, so a stack is not cached on its first use. */
		stack->key = values->last_stack == place + 1 ? 0 : values->key_space + place / 8;
		values->last_stack = 0;
		cell->kind = CELL_STACK;
		cell->stack = stack;
	} else if (kind == VALUE_TEXT) {
		cell->kind = CELL_TEXT;
		cell->text = spill_log_get(&values->log, place);
	} else if (kind == VALUE_BIG_NUMBER) {
		cell->kind = CELL_NUMBER;
		cell->number = load_u64(spill_log_get(&values->log, place).data);
	} else {
		cell->kind = CELL_NONE;
	}
}

bool value_number(struct values *values, xml_value value, uint64_t *number)
{
	struct cell cell;
	struct stack stack;

	value_to_cell(values, value, &cell, &stack);
	if (cell.kind == CELL_NUMBER)
		*number = cell.number;
	return cell.kind == CELL_NUMBER;
}

void value_add_raw(struct buf *to, struct values *values, xml_value value)
{
	struct cell cell;
	struct stack stack;

	value_to_cell(values, value, &cell, &stack);
	if (cell.kind == CELL_NUMBER)
		buf_add_u64(to, cell.number);
	else if (cell.kind == CELL_TEXT)
		unescape_add(to, cell.text);
}
