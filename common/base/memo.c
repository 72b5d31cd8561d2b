#include "base/memo.h"

static void insert(struct memo *memo, struct memo_entry entry)
{
	size_t at = entry.hash & memo->mask;

	while (memo->slots[at])
		at = (at + 1) & memo->mask;
	memo->slots[at] = entry.hash >> MEMO_NUMBER_BITS << MEMO_NUMBER_BITS | entry.number;
}

void memo_put(struct memo *memo, uint64_t hash, uint32_t number)
{
	if (!number || number >> MEMO_NUMBER_BITS)
		return;
	if (memo->entries.count * 5 >= memo->mask * 3) {
		free(memo->slots);
		memo->mask = memo->mask ? memo->mask * 2 + 1 : 1023;
		memo->slots = xcalloc(memo->mask + 1, sizeof(*memo->slots));
		for (size_t i = 0; i < memo->entries.count; i++)
			insert(memo, memo->entries.items[i]);
	}
	LIST_PUSH(memo->entries, (struct memo_entry){hash, number});
	insert(memo, (struct memo_entry){hash, number});
}

void memo_free(struct memo *memo)
{
	free(memo->slots);
	free(memo->entries.items);
	*memo = (struct memo){0};
}
