/* An export gives the same rows and the same refusal with the recogniser as with expat alone. */
#include "fuzz.h"

#include <stdio.h>

static struct buf export_by(const char *way, const char *path)
{
	struct buf rows = {0};

	setenv("XT_XML", way, 1);
	fuzz_add_rows(&rows, path);
	return rows;
}

void fuzz_one(struct str data)
{
	const char *path = fuzz_write("input", data);
	struct buf plain = export_by("expat", path);
	struct buf fast = export_by("", path);

	if (!str_eq(buf_str(&plain), buf_str(&fast))) {
		fprintf(stderr, "expat:\n%s\nrecogniser:\n%s\n", buf_cstr(&plain), buf_cstr(&fast));
		abort();
	}
	buf_free(&plain);
	buf_free(&fast);
}
