/*
 * The values of an export's elements, each as one word, and the store that finds them again by id.
 * Any id may be referred to at any later point, so what grows with the recording is spilled.
 */
#ifndef XT_XML_VALUE_H
#define XT_XML_VALUE_H

#include "base/intern.h"
#include "base/map.h"
#include "base/number.h"
#include "base/spill.h"
#include "sample/stack.h"
#include "table/source.h"

enum value_kind {
	VALUE_UNDEFINED,
	VALUE_NONE,
	VALUE_NUMBER,	  /* the payload is the number */
	VALUE_BIG_NUMBER, /* a place in the log */
	VALUE_SHORT_TEXT, /* a number in `short_texts` */
	VALUE_TEXT,	  /* a place in the log */
	VALUE_CORE,	  /* its number << 8 | its cluster */
	VALUE_PROCESS,	  /* an index in `actors` */
	VALUE_THREAD,	  /* likewise */
	VALUE_STACK,	  /* a place in the log */
	VALUE_FRAME,	  /* these three are xml/backtrace.c's to give meaning to */
	VALUE_BINARY,
	VALUE_SOURCE,
};

/* From the low bits up: 4 of the kind, 12 of the number of the element's tag, 48 of payload. */
typedef uint64_t xml_value;

#define VALUE_PAYLOAD_LIMIT (UINT64_C(1) << 48)
#define EARLIEST_IDS (UINT64_C(1) << 18)

static inline xml_value value_make(enum value_kind kind, uint64_t payload)
{
	return payload << 16 | kind;
}

static inline xml_value value_with_tag(xml_value value, uint32_t tag)
{
	return (value & ~UINT64_C(0xfff0)) | tag << 4;
}

static inline enum value_kind value_kind(xml_value value)
{
	return (enum value_kind)(value & 15);
}

static inline uint32_t value_tag(xml_value value)
{
	return value >> 4 & 0xfff;
}

static inline uint64_t value_payload(xml_value value)
{
	return value >> 16;
}

struct values {
	xml_value *earliest; /* by id: most refs are to these */
	uint64_t earliest_end;
	struct spill_array by_id; /* the others */
	struct map recalled;	  /* ids in use that have left the array's memory */
	struct spill_log log;
	struct intern short_texts;
	LIST(const struct actor *) actors;
	struct map actor_indexes;
	uint64_t key_space;
	uint64_t last_stack; /* the place of the newest stack + 1, until it has been used */
	struct buf scratch;
};

void values_init(struct values *values);
void values_free(struct values *values);
/* Forgets every id. */
void values_start_document(struct values *values);

xml_value values_recall(struct values *values, uint64_t id);

/* For an id past `earliest`. VALUE_UNDEFINED if there is none. */
static inline xml_value values_get(struct values *values, uint64_t id)
{

	if (id >= values->by_id.base)
		return spill_array_get(&values->by_id, id);

	xml_value value = map_get(&values->recalled, id);

	return LIKELY(value) ? value : values_recall(values, id);
}

static inline void values_set(struct values *values, uint64_t id, xml_value value)
{
	if (id < EARLIEST_IDS) {
		values->earliest[id] = value;
		values->earliest_end = id < values->earliest_end ? values->earliest_end : id + 1;
		return;
	}
	if (UNLIKELY(id < values->by_id.end) && map_get(&values->recalled, id))
		map_put(&values->recalled, id, value);
	spill_array_set(&values->by_id, id, value);
}

xml_value value_of_big_number(struct values *values, uint64_t number);

static inline xml_value value_of_number(struct values *values, uint64_t number)
{
	return LIKELY(number < VALUE_PAYLOAD_LIMIT) ? value_make(VALUE_NUMBER, number)
						    : value_of_big_number(values, number);
}

/* Whether the text, which is not empty, is a number that would be written back as it is. */
static inline bool text_is_number(struct str text, uint64_t *number)
{
	return (text.data[0] != '0' || text.size == 1) && parse_u64(text, number);
}

/* Takes raw text. Digits become a number, and empty text VALUE_NONE. */
xml_value value_of_text(struct values *values, struct str raw);
xml_value value_of_actor(struct values *values, enum value_kind kind, struct actor actor);
xml_value value_of_stack(struct values *values, uint64_t pc, const struct frames *frames);

bool value_number(struct values *values, xml_value value, uint64_t *number);
/* Adds a number or a text, unescaped; other kinds add nothing. */
void value_add_raw(struct buf *to, struct values *values, xml_value value);

/* The rare kinds of value_to_cell. */
void value_load_cell(struct values *values, xml_value value, struct cell *cell,
		     struct stack *stack);

/* What the cell points to, `stack` included, lasts until a value is made or the log is trimmed. */
static inline void value_to_cell(struct values *values, xml_value value, struct cell *cell,
				 struct stack *stack)
{
	uint64_t payload = value_payload(value);

	switch (value_kind(value)) {
	case VALUE_NUMBER:
		cell->kind = CELL_NUMBER;
		cell->number = payload;
		break;
	case VALUE_SHORT_TEXT:
		cell->kind = CELL_TEXT;
		cell->text = values->short_texts.items[payload];
		break;
	case VALUE_CORE:
		cell->kind = CELL_CORE;
		cell->number = payload >> 8;
		cell->cluster = (char)payload;
		break;
	case VALUE_PROCESS:
	case VALUE_THREAD:
		cell->kind = value_kind(value) == VALUE_THREAD ? CELL_THREAD : CELL_PROCESS;
		cell->actor = values->actors.items[payload];
		break;
	default:
		value_load_cell(values, value, cell, stack);
	}
}

#endif
