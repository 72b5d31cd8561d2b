#include "binary/demangle.h"

#include "binary/mangling.h"

/* Chosen by how a name starts, after any underscores. The first that accepts the name is used. */
static const struct scheme {
	const char *prefix;
	size_t least_underscores;
	size_t most_underscores; /* Mach-O adds one, and a block two more */
	size_t kept_underscores;
	bool (*demangle)(const char *symbol, struct buf *to);
} schemes[] = {
	{"ZN", 1, 2, 1, demangle_rust_legacy}, {"Z", 1, 2, 1, demangle_cxx},
	{"Z", 3, 4, 1, demangle_cxx_block},    {"R", 1, 2, 1, demangle_rust_v0},
	{"$s", 0, 1, 0, demangle_swift},       {"$S", 0, 1, 0, demangle_swift},
	{"$e", 0, 1, 0, demangle_swift},       {"T0", 1, 2, 1, demangle_swift},
};

/* ThinLTO appends ".llvm.N", which a demangler that came before us shows as " (.llvm.N)". */
static struct str without_llvm_suffix(struct str name)
{
	bool bracketed = name.data[name.size - 1] == ')';
	size_t end = name.size - bracketed;
	struct str rest = {name.data, end};

	while (rest.size && is_digit(rest.data[rest.size - 1]))
		rest.size--;
	if (rest.size == end || !rest.size || rest.data[rest.size - 1] != '.')
		return name;

	const char *marker = bracketed ? " (.llvm." : ".llvm.";

	if (rest.size == strlen(marker) || !str_ends(rest, marker))
		return name;
	return (struct str){name.data, rest.size - strlen(marker)};
}

static size_t count_underscores(struct str name)
{
	size_t count = 0;

	while (count < name.size && name.data[count] == '_')
		count++;
	return count;
}

/* The first scheme from `scheme` on that the name could belong to, or NULL. */
static const struct scheme *find_scheme(struct str name, const struct scheme *scheme)
{
	size_t underscores = count_underscores(name);

	for (; underscores < name.size && scheme < schemes + COUNT_OF(schemes); scheme++)
		if (name.data[underscores] == scheme->prefix[0] &&
		    underscores >= scheme->least_underscores &&
		    underscores <= scheme->most_underscores &&
		    str_starts(str_skip(name, underscores), scheme->prefix))
			return scheme;
	return NULL;
}

static bool is_one_word(struct str name)
{
	for (size_t i = 0; i < name.size; i++)
		if ((uint8_t)name.data[i] <= ' ')
			return false;
	return true;
}

static bool is_stub(struct str name)
{
	return name.data[0] == STUB_PREFIX[0] && str_starts(name, STUB_PREFIX);
}

/* Leaves `to` empty if no scheme accepts the name. */
static void try_schemes(struct str name, struct buf *to)
{
	static struct buf symbol;
	struct str prefix = is_stub(name) ? STR(STUB_PREFIX) : STR("");

	if (!is_one_word(name))
		return;
	name = str_skip(name, prefix.size);
	for (const struct scheme *scheme = find_scheme(name, schemes); scheme;
	     scheme = find_scheme(name, scheme + 1)) {
		struct str whole =
			str_skip(name, count_underscores(name) - scheme->kept_underscores);

		symbol.size = 0;
		buf_add(&symbol, whole);
		buf_add(to, prefix);
		if (scheme->demangle(buf_cstr(&symbol), to))
			return;
		to->size = 0;
	}
}

static NOINLINE struct str demangle_slowly(struct str name)
{
	static struct buf text;

	text.size = 0;
	if (rust_is_half_demangled(name))
		rust_finish(name, &text);
	else
		try_schemes(name, &text);
	return text.size ? buf_str(&text) : name;
}

struct str demangle(struct str name)
{
	if (!name.size)
		return name;
	name = without_llvm_suffix(name);
	if (((name.data[0] == '_' || name.data[0] == '$') && find_scheme(name, schemes)) ||
	    rust_is_half_demangled(name) || is_stub(name))
		return demangle_slowly(name);
	return name;
}

bool is_mangled(struct str name)
{
	if (name.size && is_stub(name))
		name = str_skip(name, strlen(STUB_PREFIX));
	return find_scheme(name, schemes);
}
