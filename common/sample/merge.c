#include "sample/merge.h"

#include "base/intern.h"
#include "base/number.h"

struct sum {
	uint64_t value;
	bool measured;
};

/* A key is one of these, then the frames. */
struct key_head {
	const struct columns *columns;
	const struct run_facts *facts;
	uint64_t fields; /* a number in `texts` */
};

struct merger {
	struct intern keys;
	struct intern texts;	 /* rows as TSV, with what is summed or dropped left empty */
	LIST(struct sum *) sums; /* by key: weight, count, then one per further column */
	struct arena storage;
	const struct columns *unsettled;
	struct buf key;
	struct buf scratch;
};

enum { SUM_WEIGHT, SUM_COUNT, SUM_FURTHER };

struct merger *merger_new(void)
{
	return NEW(struct merger);
}

static bool is_in_key(const struct sample *sample, size_t column)
{
	uint64_t number;

	if (column >= SAMPLE_COLUMNS)
		return !parse_u64(sample->fields[column], &number);
	return column != SAMPLE_TIME && column != SAMPLE_CORE && column != SAMPLE_WEIGHT &&
	       column != SAMPLE_COUNT && column < SAMPLE_STACK;
}

static uint32_t find_key(struct merger *merger, const struct sample *sample)
{
	struct buf *key = &merger->key;

	key->size = 0;
	for (size_t i = 0; i < sample->columns->count; i++) {
		if (is_in_key(sample, i))
			buf_add(key, sample_field(sample, i, &merger->scratch));
		buf_add_char(key, '\t');
	}

	struct key_head head = {sample->columns, sample->facts,
				intern_add(&merger->texts, buf_str(key))};

	key->size = 0;
	buf_add(key, KEY_OF(head));
	buf_add_bytes(key, sample->stack.frames, sample->stack.depth * sizeof(frame_id));
	return intern_add(&merger->keys, buf_str(key));
}

static bool add_to(struct sum *sum, bool measured, uint64_t value)
{
	sum->measured |= measured;
	return !measured || !__builtin_add_overflow(sum->value, value, &sum->value);
}

bool merger_add(struct merger *merger, const struct sample *sample, struct error *error)
{
	size_t further = sample->columns->count - SAMPLE_COLUMNS;
	uint32_t number = find_key(merger, sample);
	bool is_new = number == merger->sums.count;

	if (sample->columns_unsettled)
		merger->unsettled = sample->columns;
	if (is_new) {
		size_t size = (SUM_FURTHER + further) * sizeof(struct sum);

		LIST_PUSH(merger->sums, memset(arena_alloc(&merger->storage, size), 0, size));
	}

	struct sum *sums = merger->sums.items[number];
	bool counted = sample->has_count && (is_new || sums[SUM_COUNT].measured);
	bool fits = add_to(&sums[SUM_WEIGHT], sample->has_weight, sample->weight) &&
		    add_to(&sums[SUM_COUNT], counted, sample->count);

	sums[SUM_COUNT].measured = counted;
	for (size_t i = 0; i < further && fits; i++) {
		uint64_t value = 0;
		bool measured = parse_u64(sample->fields[SAMPLE_COLUMNS + i], &value);

		fits = add_to(&sums[SUM_FURTHER + i], measured, value);
	}
	return fits || fail(error, "a sum does not fit in 64 bits");
}

static void write_sum(struct merger *merger, size_t number, struct fields *fields,
		      struct sample_writer *writer)
{
	const struct sum *sums = merger->sums.items[number];
	struct str key = merger->keys.items[number];
	struct key_head head;

	memcpy(&head, key.data, sizeof(head));
	fields_split(fields, merger->texts.items[head.fields]);
	merger->scratch.size = 0;

	char *at = buf_reserve(&merger->scratch, head.columns->count * NUMBER_ROOM);

	for (size_t i = SAMPLE_COLUMNS; i < head.columns->count; i++) {
		const struct sum *sum = &sums[SUM_FURTHER + i - SAMPLE_COLUMNS];

		if (sum->measured) {
			fields->items[i] = str_between(at, put_u64(at, sum->value));
			at += fields->items[i].size;
		}
	}
	sample_write(writer, &(struct sample){
				     .columns = head.columns,
				     .facts = head.facts,
				     .fields = fields->items,
				     .weight = sums[SUM_WEIGHT].value,
				     .count = sums[SUM_COUNT].value,
				     .has_weight = sums[SUM_WEIGHT].measured,
				     .has_count = sums[SUM_COUNT].measured,
				     .columns_unsettled = head.columns == merger->unsettled,
				     .stack = {(const void *)(key.data + sizeof(head)),
					       (key.size - sizeof(head)) / sizeof(frame_id)},
			     });
}

void merger_close(struct merger *merger, struct sample_writer *writer)
{
	struct fields fields = {0};

	for (size_t i = 0; i < merger->sums.count; i++)
		write_sum(merger, i, &fields, writer);
	free(fields.items);
	intern_free(&merger->keys);
	intern_free(&merger->texts);
	free(merger->sums.items);
	arena_free(&merger->storage);
	buf_free(&merger->key);
	buf_free(&merger->scratch);
	free(merger);
}
