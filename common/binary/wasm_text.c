#include "binary/wasm_text.h"

#include <errno.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/reader.h"

#define PROGRAM "wasm2wat"
#define INDENT "  "

enum { COMPLAINT_SIZE = 400 };

/* Functions come in the order of their indexes, and only their first line is indented once. */
static bool take_texts(struct reader *reader, const struct wasm_module *module,
		       struct buf *const *texts, struct error *error)
{
	size_t end = module->functions.count;
	size_t next = module->imports;
	struct buf *text = NULL;
	struct str line;
	bool unterminated;

	while (end > next && !texts[end - 1])
		end--;
	while (reader_line(reader, &line, &unterminated, error)) {
		if (str_starts(line, INDENT "(")) {
			if (next == end)
				return true;
			text = str_starts(line, INDENT "(func ") ? texts[next++] : NULL;
		}
		if (text)
			buf_add_item(text, "\n", str_skip(line, sizeof(INDENT) - 1));
	}
	/* The module ends on the line of its last function. */
	if (text && str_ends(buf_str(text), "))"))
		text->size--;
	return next == end;
}

static void explain_failure(int complaints, struct error *error)
{
	char said[COMPLAINT_SIZE + 1] = "";

	read_at(complaints, said, COMPLAINT_SIZE, 0);

	struct str rest = str_of(said);
	struct str first = str_cut(&rest, '\n');

	fail(error, PROGRAM " could not read it (%.*s); a newer wabt may", STR_ARG(first));
}

static void run(const struct wasm_module *module, struct buf *const *texts, int complaints,
		struct error *error)
{
	int ends[2];

	if (!child_pipe(ends)) {
		fail(error, "cannot run " PROGRAM ": %s", strerror(errno));
		return;
	}

	char *path = path_as_operand(str_of(module->path), "");
	const char *const argv[] = {
		PROGRAM, "--enable-all", "--no-check", "--ignore-custom-section-errors", path, NULL,
	};
	pid_t child = child_start(argv, CHILD_NULL, ends[1], complaints);

	if (child < 0)
		fail(error,
		     "cannot run " PROGRAM " (%s); for the text of functions, install wabt with "
		     "brew or apt",
		     strerror(errno));
	close(ends[1]);

	struct reader *reader = reader_open_fd(ends[0], PROGRAM);
	bool whole = child >= 0 && take_texts(reader, module, texts, error);

	/* This ends a child that has more to say than was wanted. */
	reader_close(reader);
	if (child >= 0)
		child_wait(child);
	if (!whole)
		explain_failure(complaints, error);
	free(path);
}

bool wasm_texts(const struct wasm_module *module, struct buf *const *texts, struct error *error)
{
	int complaints = temp_file_open(error);

	if (complaints >= 0) {
		run(module, texts, complaints, error);
		close(complaints);
	}
	error_prefix(error, "%s", module->path);
	return !error->message;
}
