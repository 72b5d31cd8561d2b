/* The word-at-a-time and spilling code of base/, against plain ways of doing the same. */
#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "base/spill.h"
#include "base/split.h"
#include "check.h"

static void numbers_read_and_write_as_printf_has_them(void)
{
	for (int trial = 0; trial < 200000; trial++) {
		uint64_t value = trial < 64 ? UINT64_MAX >> trial : draw() >> draw_below(64);
		char ours[NUMBER_ROOM];
		char theirs[NUMBER_ROOM];
		uint64_t back;

		snprintf(theirs, sizeof(theirs), "%" PRIu64, value);
		CHECK(str_is(str_between(ours, put_u64(ours, value)), theirs));
		CHECK(parse_u64(str_of(theirs), &back) && back == value);
		snprintf(theirs, sizeof(theirs), "%" PRIx64, value);
		CHECK(str_is(str_between(ours, put_hex(ours, value)), theirs));
		CHECK(parse_hex(str_of(theirs), &back) && back == value);
	}
}

static void durations_are_exact_and_need_a_unit(void)
{
	uint64_t ns;

	CHECK(parse_duration(STR("27.973s"), &ns) && ns == 27973000000);
	CHECK(parse_duration(STR("500ms"), &ns) && ns == 500000000);
	CHECK(parse_duration(STR(".5m"), &ns) && ns == 30000000000);
	CHECK(!parse_duration(STR("2"), &ns) && !parse_duration(STR("1,5s"), &ns));
	CHECK(!parse_duration(STR("99999999999h"), &ns) && !parse_duration(STR("s"), &ns));
	CHECK(!parse_u64(STR("18446744073709551616"), &ns) && !parse_u64(STR("1234567:"), &ns));
}

static void splitting_finds_every_separator(void)
{
	struct piece_ends ends = {0};

	for (int trial = 0; trial < 5000; trial++) {
		size_t size = draw_below(trial % 50 ? 300 : 20000);
		size_t rarity = 1 + draw_below(40);
		char *text = xmalloc(size);
		size_t count = 0;

		for (size_t i = 0; i < size; i++)
			text[i] = (char)(draw_below(rarity) ? draw() : ';');
		split_text(&ends, (struct str){text, size}, ';');
		for (size_t i = 0; i <= size; i++)
			if (i == size || text[i] == ';')
				CHECK(count < ends.count && ends.items[count++] == i);
		CHECK(count == ends.count);
		free(text);
	}
	free(ends.items);
}

static void every_byte_of_a_name_changes_its_hash(void)
{
	char text[100];

	memset(text, 'a', sizeof(text));
	for (size_t size = 1; size < 80; size++) {
		uint64_t hash = hash_padded(text, size, 0);

		CHECK(hash != hash_padded(text, size - 1, 0));
		for (size_t i = 0; i < size + 8; i++) {
			text[i] = 'b';
			CHECK((hash_padded(text, size, 0) != hash) == (i < size));
			text[i] = 'a';
		}
	}
}

static void a_spilled_array_acts_as_an_array(void)
{
	enum { SIZE = 50000 };
	static uint64_t plain[SIZE];
	struct spill_array array;

	spill_array_init(&array, 1024);
	for (size_t reach = 1; reach < SIZE; reach += draw_below(200) ? 1 : draw_below(1000)) {
		size_t set = draw_below(4) ? reach : draw_below(reach);
		size_t got = draw_below(SIZE);

		plain[set] = draw();
		spill_array_set(&array, set, plain[set]);
		CHECK(spill_array_get(&array, got) == plain[got]);
	}
	spill_array_free(&array);
}

static void a_spilled_log_gives_its_records_back(void)
{
	enum { RECORDS = 3000 };
	static uint64_t places[RECORDS];
	struct spill_log log;
	struct str record;
	size_t count = 0;

	spill_log_init(&log, 2048);
	for (size_t i = 0; i < RECORDS; i++) {
		size_t old = draw_below(i + 1);

		memset(spill_log_add(&log, i, &places[i]), (char)i, i);
		spill_log_trim(&log);
		record = spill_log_get(&log, places[old]);
		CHECK(record.size == old);
		CHECK(!old || (record.data[0] == (char)old && record.data[old - 1] == (char)old));
	}
	for (uint64_t place = 0; spill_log_next(&log, &place, &record); count++)
		CHECK(record.size == count);
	CHECK(count == RECORDS);
	spill_log_free(&log);
}

int main(void)
{
	numbers_read_and_write_as_printf_has_them();
	durations_are_exact_and_need_a_unit();
	splitting_finds_every_separator();
	every_byte_of_a_name_changes_its_hash();
	a_spilled_array_acts_as_an_array();
	a_spilled_log_gives_its_records_back();
	return 0;
}
