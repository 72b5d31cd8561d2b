/* Rust's legacy names by our own code, and its v0 names through c++filt. */
#include "base/number.h"
#include "base/program.h"
#include "binary/mangling.h"
#include "binary/translator.h"

static const struct escape {
	const char *code;
	char meaning;
} escapes[] = {
	{"SP", '@'}, {"BP", '*'}, {"RF", '&'}, {"LT", '<'},
	{"GT", '>'}, {"LP", '('}, {"RP", ')'}, {"C", ','},
};

/* GNU's c++filt puts these after constants, and LLVM's does not. */
static const char *const constant_types[] = {
	": usize", ": u128", ": u64", ": u32", ": u16", ": u8",	  ": isize",
	": i128",  ": i64",  ": i32", ": i16", ": i8",	": bool", ": char",
};

static size_t hex_span(struct str text)
{
	size_t size = 0;

	while (size < text.size && hex_digit(text.data[size]) >= 0)
		size++;
	return size;
}

bool rust_ends_in_hash(struct str name)
{
	struct str hash = str_skip(name, name.size - RUST_HASH_SIZE);

	return str_starts(hash, "::h") && hex_span(str_skip(hash, 3)) == RUST_HASH_SIZE - 3;
}

static void add_utf8(struct buf *to, uint64_t code)
{
	static const uint8_t lead[] = {0x00, 0xc0, 0xe0, 0xf0};
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	buf_add_char(to, (char)(lead[more] | code >> 6 * more));
	while (more--)
		buf_add_char(to, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

/* `code` is what stands between two dollar signs. */
static bool add_escape(struct buf *to, struct str code)
{
	uint64_t value;

	for (size_t i = 0; i < COUNT_OF(escapes); i++)
		if (str_is(code, escapes[i].code)) {
			buf_add_char(to, escapes[i].meaning);
			return true;
		}
	if (!str_starts(code, "u") || !parse_hex(str_skip(code, 1), &value) || value < ' ' ||
	    value > 0x10ffff)
		return false;
	add_utf8(to, value);
	return true;
}

void rust_finish(struct str half_demangled, struct buf *to)
{
	struct str name = {half_demangled.data, half_demangled.size - RUST_HASH_SIZE};

	/* Only the first part loses its guarding underscore, as in other profilers' output. */
	for (size_t i = str_starts(name, "_$"); i < name.size; i++) {
		const char *at = name.data + i;
		const char *close = *at == '$' ? memchr(at + 1, '$', name.size - i - 1) : NULL;

		if (close && add_escape(to, str_between(at + 1, close))) {
			i += (size_t)(close - at);
		} else if (*at == '.' && i + 1 < name.size && at[1] == '.') {
			buf_add(to, STR("::"));
			i++;
		} else {
			buf_add_char(to, *at);
		}
	}
}

/* Joins the counted parts of "_ZN3foo3barE". Returns what follows the "E", or NULL. */
static const char *join_parts(const char *symbol, struct buf *path)
{
	const char *end = symbol + strlen(symbol);
	const char *at = symbol + strlen("_ZN");

	while (is_digit(*at)) {
		size_t digits = strspn(at, "0123456789");
		uint64_t size;

		if (!parse_u64((struct str){at, digits}, &size) ||
		    size > (size_t)(end - at) - digits)
			return NULL;
		buf_add_item(path, "::", (struct str){at + digits, size});
		at += digits + size;
	}
	return *at == 'E' ? at + 1 : NULL;
}

bool demangle_rust_legacy(const char *symbol, struct buf *to)
{
	static struct buf path;

	path.size = 0;

	const char *suffix = join_parts(symbol, &path);

	if (!suffix || (*suffix && *suffix != '.') || !rust_is_half_demangled(buf_str(&path)))
		return false;
	rust_finish(buf_str(&path), to);
	add_clone_suffix(to, suffix);
	return true;
}

static bool is_word_byte(char c)
{
	return is_alphanumeric(c) || c == '_' || c & 0x80;
}

/* The size of what GNU's c++filt adds at the start of `rest`: a crate's hash or a type. */
static size_t verbose_size(char before, struct str rest)
{
	if (rest.data[0] == '[' && is_word_byte(before)) {
		size_t digits = hex_span(str_skip(rest, 1));

		return str_starts(str_skip(rest, 1 + digits), "]") ? digits + 2 : 0;
	}
	for (size_t i = 0; rest.data[0] == ':' && before != ':' && i < COUNT_OF(constant_types);
	     i++)
		if (str_starts(rest, constant_types[i]))
			return strlen(constant_types[i]);
	return 0;
}

bool demangle_rust_v0(const char *symbol, struct buf *to)
{
	/* With -n neither kind of c++filt expects Mach-O's underscore. */
	static struct translator cxxfilt = {.command = {"c++filt", "-n"}};
	static bool explained;
	size_t size = strcspn(symbol, ".");
	struct str text;

	/* Avoids starting c++filt for C names like _Reset. */
	if (size < 3 || !strchr("CINMXY", symbol[2]))
		return false;
	if (!translate(&cxxfilt, (struct str){symbol, size}, &text)) {
		/*
		 * Rust functions start like this and C names rarely do, so an echo means that
		 * c++filt is too old.
		 */
		if (!explained &&
		    (str_starts(str_of(symbol), "_RNv") || str_starts(str_of(symbol), "_RINv"))) {
			note("Rust names stay mangled; put a c++filt from binutils 2.36, LLVM 13 "
			     "or later on PATH");
			explained = true;
		}
		return false;
	}
	for (size_t i = 0; i < text.size;) {
		size_t verbose = i ? verbose_size(text.data[i - 1], str_skip(text, i)) : 0;

		if (verbose)
			i += verbose;
		else
			buf_add_char(to, text.data[i++]);
	}
	add_clone_suffix(to, symbol + size);
	return true;
}
