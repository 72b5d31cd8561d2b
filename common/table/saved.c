#include "table/saved.h"

#include "base/number.h"

static bool is_recased(struct str name, const char *own)
{
	return str_eq_nocase(name, str_of(own)) && !str_is(name, own);
}

/* Other tables may use capitals, so it takes the columns that mark a stream as xt's. */
static bool is_recased_stream(const struct fields *names)
{
	bool weight = false;
	bool stack = false;

	for (size_t i = 0; i < names->count; i++) {
		weight |= is_recased(names->items[i], "weight");
		stack |= is_recased(names->items[i], "stack");
	}
	return (weight && stack) || is_recased(names->items[names->count - 1], "schema");
}

bool saved_check_header(const struct fields *names, struct error *error)
{
	for (size_t i = 0; i < names->count; i++) {
		struct str name = names->items[i];

		if (!name.size)
			return fail(error, "column %zu has no name; name or remove it", i + 1);
		if (saved_is_quoted(name))
			return fail(error, "the header " SAVED_IN_QUOTES);
		if (str_trim(name).size != name.size)
			return fail(error,
				    "the column '%.*s' has blanks around its name; remove those "
				    "that an editor added to the lines",
				    STR_ARG(name));
	}
	return !is_recased_stream(names) ||
	       fail(error, "the header has capitals; write the names of the columns in lower case, "
			   "as xt gave them");
}

/* Inside a spreadsheet's quotes every quote is doubled. */
static bool needed_quotes(struct str inside)
{
	bool needed = false;

	for (size_t i = 0; i < inside.size; i++) {
		needed |= inside.data[i] == ',' || inside.data[i] == '"';
		if (inside.data[i] == '"' && (++i == inside.size || inside.data[i] != '"'))
			return false;
	}
	return needed;
}

bool saved_check_quotes(struct str line, struct error *error)
{
	if (!memchr(line.data, '"', line.size))
		return true;
	for (size_t number = 1; line.size; number++) {
		struct str field = str_cut(&line, '\t');

		if (saved_is_quoted(field) &&
		    needed_quotes((struct str){field.data + 1, field.size - 2}))
			return fail(error,
				    "field %zu " SAVED_IN_QUOTES
				    ", or if they belong to the text, remove the carriage returns",
				    number);
	}
	return true;
}

/* Two or more words such as name xt's columns. */
static bool is_header(struct str line, char separator)
{
	if (!memchr(line.data, separator, line.size))
		return false;
	for (size_t i = 0; i < line.size; i++) {
		char c = line.data[i];

		if (c != separator && !is_alphanumeric(c) && c != '"' && c != '_' && c != '-')
			return false;
	}
	return true;
}

/* Folded stacks may start with the ids of a process and a thread, but those repeat. */
static bool is_timed_rows(struct str text, char separator)
{
	enum { ENOUGH = 8 };
	struct str before = STR("");
	size_t rows = 0;

	for (; text.size && rows < ENOUGH; rows++) {
		struct str line = str_cut(&text, '\n');
		struct str first = str_cut(&line, separator);

		if (!is_plain_number(first) || str_eq(first, before) ||
		    !is_plain_number(str_cut(&line, separator)))
			return false;
		before = first;
	}
	return rows == ENOUGH;
}

const char *saved_separator(struct str start)
{
	struct str rest = start;
	struct str line = str_trim(str_cut(&rest, '\n'));

	if (rest.size && (is_header(line, ',') || is_timed_rows(start, ',')))
		return "commas";
	return rest.size && (is_header(line, ';') || is_timed_rows(start, ';')) ? "semicolons"
										: NULL;
}
