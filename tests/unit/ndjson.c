/* The short cut for plain rows of NDJSON reads what jansson does, and refuses what it does. */
#include "table/ndjson.h"

#include "check.h"

static void add_value(struct buf *to)
{
	static const char *const in_text[] = {"a",    "x3b", "x5c", "x",   "7",	      "\\\\",
					      "\\\"", "\\n", "\\t", "\\/", "\\u0041", "é",
					      "\\",   "\"",  "\t",  ";",   " "};
	static const char *const in_number[] = {"0", "0", "5", "31", "999999", ".",
						".", "-", "e", " ",  "null"};
	bool is_text = draw_below(2);

	buf_add(to, str_of(is_text ? "\"" : ""));
	for (size_t left = 1 + draw_below(5); left; left--)
		buf_add(to, str_of(is_text ? in_text[draw_below(COUNT_OF(in_text))]
					   : in_number[draw_below(COUNT_OF(in_number))]));
	buf_add(to, str_of(is_text ? "\"" : ""));
}

int main(void)
{
	static const char *const keys[] = {"value", "stack", "function"};
	struct ndjson_row quick = {0};
	struct ndjson_row plain = {0};
	struct buf text = {0};
	struct fields fields = {0};
	size_t read = 0;

	for (size_t trial = 0; trial < 150000; trial++) {
		struct error errors[2] = {{0}};

		/* A space in front leaves the row to jansson. */
		text.size = 0;
		buf_printf(&text, " {\"%s\":", keys[trial / 1000 % COUNT_OF(keys)]);
		add_value(&text);
		buf_add_char(&text, '}');
		memset(buf_reserve(&text, 8), '7', 8);

		bool sound = ndjson_parse_row(&plain, buf_str(&text), &fields, &errors[0]);

		CHECK(ndjson_parse_row(&quick, str_skip(buf_str(&text), 1), &fields, &errors[1]) ==
		      sound);
		CHECK(!sound || str_eq(buf_str(&quick.line), buf_str(&plain.line)));
		CHECK(!sound ||
		      (fields.count == 1 && str_eq(fields.items[0], buf_str(&plain.line))));
		CHECK(quick.columns == plain.columns);
		read += sound;
		error_clear(&errors[0]);
		error_clear(&errors[1]);
	}
	CHECK(read > 50000);
	ndjson_row_free(&quick);
	ndjson_row_free(&plain);
	free(fields.items);
	buf_free(&text);
	return 0;
}
