#include "sample/nearest.h"

#include "base/spill.h"

enum { REACH_NS = 1000000, MEMORY = 1024 * 1024 };

/* Enough slots for two years. Later times are junk, and would make the temporary file too long. */
#define SLOTS (UINT64_C(1) << 36)

/* The entry's frames follow it. */
struct entry {
	uint64_t earlier; /* the place + 1 of the entry that was added to its slot before */
	uint64_t tid;
	uint64_t time;
	uint64_t pc;
};

struct nearest {
	struct spill_array slots; /* for each REACH_NS: the place + 1 of its last entry */
	struct spill_log entries;
};

struct nearest *nearest_new(void)
{
	struct nearest *nearest = NEW(struct nearest);

	spill_array_init(&nearest->slots, MEMORY);
	spill_log_init(&nearest->entries, MEMORY);
	return nearest;
}

static bool is_placed(const struct sample *sample, uint64_t *tid)
{
	return sample->has_time && sample->time / REACH_NS < SLOTS &&
	       parse_u64(sample->fields[SAMPLE_TID], tid);
}

void nearest_add(struct nearest *nearest, const struct sample *sample)
{
	const size_t size = sample->stack.depth * sizeof(frame_id);
	uint64_t slot = sample->time / REACH_NS;
	uint64_t place;
	uint64_t tid;

	if (!size || !is_placed(sample, &tid))
		return;

	struct entry *entry = spill_log_add(&nearest->entries, sizeof(*entry) + size, &place);

	*entry = (struct entry){spill_array_get(&nearest->slots, slot), tid, sample->time,
				sample->stack.pc};
	memcpy(entry + 1, sample->stack.frames, size);
	spill_array_set(&nearest->slots, slot, place + 1);
}

struct stack nearest_find(struct nearest *nearest, const struct sample *sample)
{
	const uint64_t own = sample->time / REACH_NS;
	uint64_t best = 2 * (uint64_t)REACH_NS + 2; /* twice the distance, and 1 if it is later */
	struct stack stack = {0};
	uint64_t tid;

	if (!is_placed(sample, &tid))
		return stack;
	spill_log_trim(&nearest->entries);
	for (uint64_t slot = own ? own - 1 : 0; slot <= own + 1; slot++)
		for (uint64_t next = spill_array_get(&nearest->slots, slot); next;) {
			struct str record = spill_log_get(&nearest->entries, next - 1);
			const struct entry *entry = (const void *)record.data;
			uint64_t rank = entry->time > sample->time
						? 2 * (entry->time - sample->time) + 1
						: 2 * (sample->time - entry->time);

			if (entry->tid == tid && rank < best) {
				best = rank;
				stack = (struct stack){(const void *)(entry + 1),
						       (record.size - sizeof(*entry)) /
							       sizeof(frame_id),
						       entry->pc};
			}
			next = entry->earlier;
		}
	return stack;
}

void nearest_free(struct nearest *nearest)
{
	if (!nearest)
		return;
	spill_array_free(&nearest->slots);
	spill_log_free(&nearest->entries);
	free(nearest);
}
