#include "import/overlap.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/program.h"
#include "base/spill.h"
#include "sample/stack.h"

enum { LIST_MEMORY = 256 * 1024, SET_MEMORY = 16 * 1024 * 1024 };

/* Rows are known by a 64-bit hash. Most tables have one part, and then only `passed` is used. */
struct overlap {
	struct source source; /* first, so that a source is also this */
	struct source *inner;
	struct spill_array passed; /* the hashes of this document's rows so far */
	uint64_t passed_count;
	/*
	 * Those of earlier parts, as an open-addressed multiset. Above its hash an entry holds the
	 * last part that matched it, so that each part can match it once.
	 */
	struct spill_array earlier;
	uint64_t slots;
	uint64_t earlier_count;
	uint64_t removed;
};

enum { HASH_BITS = 54 };

#define HASH_MASK ((UINT64_C(1) << HASH_BITS) - 1)

static uint64_t hash_cell(const struct cell *cell)
{
	switch (cell->kind) {
	case CELL_NUMBER:
	case CELL_CORE:
		return cell->number;
	case CELL_TEXT:
		return hash_bytes(cell->text.data, cell->text.size);
	case CELL_PROCESS:
	case CELL_THREAD:
		return (uintptr_t)cell->actor;
	case CELL_STACK:
		return hash_bytes(cell->stack->frames, cell->stack->depth * sizeof(frame_id));
	default:
		return UINT64_MAX;
	}
}

static uint64_t hash_row(const struct source *source)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < source->column_count; i++)
		hash += hash_mix(i + 1, hash_cell(&source->cells[i]));
	return (hash & HASH_MASK) | 1;
}

static void start_part(struct overlap *overlap)
{
	if (overlap->inner->document != overlap->source.document)
		overlap->passed_count = overlap->earlier_count = overlap->slots = 0;
	if (overlap->passed_count * 2 > overlap->slots) {
		spill_array_free(&overlap->earlier);
		spill_array_init(&overlap->earlier, SET_MEMORY);
		overlap->slots = overlap->passed_count * 3;
		overlap->earlier_count = 0;
	}
	for (; overlap->earlier_count < overlap->passed_count; overlap->earlier_count++) {
		uint64_t hash = spill_array_get(&overlap->passed, overlap->earlier_count);
		uint64_t at = (hash >> 1) % overlap->slots;

		while (spill_array_get(&overlap->earlier, at))
			at = (at + 1) % overlap->slots;
		spill_array_set(&overlap->earlier, at, hash);
	}
}

static bool came_earlier(struct overlap *overlap, uint64_t hash)
{
	uint64_t matched = hash | (uint64_t)(overlap->inner->part % 1023 + 1) << HASH_BITS;
	uint64_t entry;

	for (uint64_t at = (hash >> 1) % overlap->slots;
	     (entry = spill_array_get(&overlap->earlier, at)); at = (at + 1) % overlap->slots)
		if ((entry & HASH_MASK) == hash && entry != matched) {
			spill_array_set(&overlap->earlier, at, matched);
			return true;
		}
	return false;
}

static void close_overlap(struct source *source)
{
	struct overlap *overlap = (struct overlap *)source;

	overlap->inner->close(overlap->inner);
	spill_array_free(&overlap->passed);
	spill_array_free(&overlap->earlier);
	free(overlap);
}

static void follow(struct overlap *overlap);

static bool next_row(struct source *source, struct error *error)
{
	struct overlap *overlap = (struct overlap *)source;
	struct source *inner = overlap->inner;

	while (inner->next(inner, error)) {
		uint64_t hash = hash_row(inner);

		if (inner->part != source->part)
			start_part(overlap);
		if (inner->part != source->part || inner->revision != source->revision)
			follow(overlap);
		source->cells = inner->cells;
		if (!overlap->slots || !came_earlier(overlap, hash)) {
			spill_array_set(&overlap->passed, overlap->passed_count++, hash);
			return true;
		}
		overlap->removed++;
	}
	if (overlap->removed && !error->message)
		note("left out %" PRIu64
		     " row%s that the recording holds twice, in overlapping %.*s tables",
		     overlap->removed, plural(overlap->removed), STR_ARG(source->schema));
	return false;
}

static void follow(struct overlap *overlap)
{
	overlap->source = *overlap->inner;
	overlap->source.next = next_row;
	overlap->source.close = close_overlap;
}

struct source *overlap_remove(struct source *source)
{
	struct overlap *overlap = NEW(struct overlap);

	overlap->inner = source;
	spill_array_init(&overlap->passed, LIST_MEMORY);
	follow(overlap);
	return &overlap->source;
}
