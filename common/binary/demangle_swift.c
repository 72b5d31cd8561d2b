/* Swift names, from whichever of Swift's own demanglers is installed. */
#include <dlfcn.h>
#include <stdlib.h>

#include "base/program.h"
#include "binary/mangling.h"
#include "binary/translator.h"

struct library_function {
	const char *name;
	const char *libraries[2];
	bool sought;
	void *address;
};

static bool has_demangler;

/* Stores the function's address in the function pointer at `pointer`. */
static bool load(struct library_function *function, void *pointer)
{
	for (size_t i = 0; !function->sought && i < COUNT_OF(function->libraries); i++) {
		void *library = dlopen(function->libraries[i], RTLD_LAZY | RTLD_LOCAL);

		if (library && !function->address)
			function->address = dlsym(library, function->name);
	}
	function->sought = true;
	has_demangler |= function->address != NULL;
	memcpy(pointer, (const void *)&function->address, sizeof(function->address));
	return function->address;
}

static bool short_form_from_library(const char *symbol, struct buf *to)
{
	static struct library_function function = {
		"swift_demangle_getSimplifiedDemangledName",
		{"/usr/lib/swift/libswiftDemangle.dylib", "libswiftDemangle.so"},
	};
	size_t (*simplify)(const char *, char *, size_t);

	if (!load(&function, (void *)&simplify))
		return false;
	/* Like strlcpy, it returns the size that it needed. */
	for (size_t room = 256;;) {
		size_t size = simplify(symbol, buf_reserve(to, room), room);

		if (size < room) {
			to->size += size;
			return size;
		}
		room = size + 1;
	}
}

static bool short_form_from_command(const char *symbol, struct buf *to)
{
	static struct translator swift = {
		.command = {"swift", "demangle", "--simplified", "--compact"},
	};
	struct str text;
	bool translated = translate(&swift, str_of(symbol), &text);

	has_demangler |= !swift.given_up;
	if (translated)
		buf_add(to, text);
	return translated;
}

/* With modules and types, which Instruments leaves out: the runtime has no other form. */
static bool long_form_from_runtime(const char *symbol, struct buf *to)
{
	static struct library_function function = {
		"swift_demangle",
		{"/usr/lib/swift/libswiftCore.dylib", "libswiftCore.so"},
	};
	char *(*expand)(const char *, size_t, char *, size_t *, uint32_t);
	char *text = load(&function, (void *)&expand)
			     ? expand(symbol, strlen(symbol), NULL, NULL, 0)
			     : NULL;

	if (!text)
		return false;
	buf_add(to, str_of(text));
	free(text);
	return true;
}

bool demangle_swift(const char *symbol, struct buf *to)
{
	static bool noted;

	if (short_form_from_library(symbol, to) || short_form_from_command(symbol, to) ||
	    long_form_from_runtime(symbol, to))
		return true;
	if (!has_demangler && !noted)
		note("Swift names stay mangled; put a Swift toolchain's swift on PATH");
	noted = true;
	return false;
}
