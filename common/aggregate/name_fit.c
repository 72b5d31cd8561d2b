#include "aggregate/name_fit.h"

#include <inttypes.h>

#include "base/program.h"
#include "binary/demangle.h"
#include "table/escape.h"

enum { NAMES_SHOWN = 12 };

struct str name_wanted(const char *typed)
{
	return escape_keep(demangle(str_of(typed)));
}

int name_depth_after(struct str name, size_t at, int depth)
{
	struct str before = {name.data, at};
	char c = name.data[at];

	if (c == '<' || c == '>') {
		if (str_ends(before, "-") || str_ends(before, "operator") ||
		    str_ends(before, c == '<' ? "operator<" : "operator>") ||
		    str_ends(before, "operator<="))
			return depth;
	}
	return depth + (c == '(' || c == '<') - (depth && (c == ')' || c == '>'));
}

/* Whether only arguments and qualifiers follow, and not the name of a lambda or a member. */
static bool ends_name(struct str name, size_t at)
{
	struct str rest = str_skip(name, at);
	int depth = 0;

	if (rest.size && !strchr("(<[", rest.data[0]) && !str_starts(rest, "::<"))
		return false;
	for (; at < name.size; at++) {
		rest = str_skip(name, at);
		if (!depth && str_starts(rest, "::") && !str_starts(rest, "::<"))
			return false;
		depth = name_depth_after(name, at, depth);
	}
	return true;
}

/* Whether `wanted` is the name without its scope, its parameters or its template arguments. */
static bool is_unqualified(struct str name, struct str wanted)
{
	int depth = 0;

	for (size_t at = 0; at < name.size && at + wanted.size <= name.size; at++) {
		if (!depth && (!at || strchr(":. ", name.data[at - 1])) &&
		    str_eq((struct str){name.data + at, wanted.size}, wanted) &&
		    ends_name(name, at + wanted.size))
			return true;
		depth = name_depth_after(name, at, depth);
	}
	return false;
}

enum name_fit name_fit(struct str name, struct str wanted)
{
	if (str_eq(name, wanted))
		return NAME_EXACT;
	if (!str_contains_nocase(name, wanted))
		return NAME_UNFIT;
	if (str_starts(name, STUB_PREFIX))
		return NAME_OF_STUB;
	return is_unqualified(name, wanted) ? NAME_UNQUALIFIED : NAME_PART;
}

struct fitting_name {
	struct str name;
	uint64_t samples;
};

static int compare_candidates(const void *first, const void *second)
{
	const struct fitting_name *a = first;
	const struct fitting_name *b = second;

	return a->samples != b->samples ? COMPARE(b->samples, a->samples)
					: str_compare(a->name, b->name);
}

void candidates_add(struct candidates *candidates, struct str name, uint64_t samples)
{
	uint32_t number = intern_add(&candidates->names, name);

	if (number == candidates->list.count)
		LIST_PUSH(candidates->list, (struct fitting_name){candidates->names.items[number]});
	candidates->list.items[number].samples += samples;
}

bool candidates_close(struct candidates *candidates, struct str wanted, struct error *error)
{
	struct fitting_name *items = candidates->list.items;
	size_t count = candidates->list.count;
	struct buf list = {0};

	sort_array(items, count, sizeof(*items), compare_candidates);
	for (size_t i = 0; i < count && i < NAMES_SHOWN; i++) {
		buf_printf(&list, "\n  %.*s", STR_ARG(items[i].name));
		if (items[0].samples)
			buf_printf(&list, " (%" PRIu64 " sample%s)", items[i].samples,
				   plural(items[i].samples));
	}
	if (count > 1)
		fail(error, "%zu functions have \"%.*s\" in their name; give more of it:%s%s",
		     count, STR_ARG(wanted), buf_cstr(&list), count > NAMES_SHOWN ? "\n  ..." : "");
	free(items);
	intern_free(&candidates->names);
	buf_free(&list);
	return count <= 1;
}
