#include "base/date.h"

#include "check.h"

static bool reads_as(const char *text, int64_t expected)
{
	int64_t ns;

	return parse_date(str_of(text), &ns) && ns == expected;
}

static void test_reading(void)
{
	static const char *const wrong[] = {
		"",
		"2024-02-29T12:00:00",
		"2023-02-29T12:00:00Z",
		"2024-13-01T12:00:00Z",
		"2024-02-29T24:00:00Z",
		"2024-02-29T12:60:00Z",
		"2024-02-29T12:00:00.Z",
		"2024-02-29T12:00:00+01:",
		"2024-02-29T12:00:00Zulu",
		"1900-01-01T00:00:00Z",
		"2261-01-01T00:00:00Z",
		"9999-01-01T00:00:00Z",
	};
	const int64_t noon = 1709208000 * NS_PER_SECOND;
	int64_t ns;

	CHECK(reads_as("2024-02-29T12:00:00Z", noon));
	CHECK(reads_as("2024-03-01T01:45:00.5+13:45", noon + 500 * NS_PER_MS));
	CHECK(reads_as("2024-02-29 08:30:00.0000000019 -0330", noon + 1));
	CHECK(reads_as("2024-02-29T13:00:00+01", noon));
	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		CHECK(!parse_date(str_of(wrong[i]), &ns));
}

static void test_writing(void)
{
	struct buf text = {0};

	buf_add_date(&text, -1, 3);
	buf_add_date(&text, 0, 0);
	CHECK(str_is(buf_str(&text), "1969-12-31T23:59:59.999Z1970-01-01T00:00:00Z"));
	for (int i = 0; i < 10000; i++) {
		int64_t ns = (int64_t)(draw() >> 2);

		text.size = 0;
		buf_add_date(&text, ns, 9);
		CHECK(reads_as(buf_cstr(&text), ns));
	}
	buf_free(&text);
}

int main(void)
{
	program_init("date");
	test_reading();
	test_writing();
	return 0;
}
