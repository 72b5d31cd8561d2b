#include "annotate/source_files.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/program.h"
#include "base/utf8.h"
#include "table/escape.h"
#include "table/terminal.h"

/* Files that were copied together differ in time by a moment. */
enum { TAB_WIDTH = 4, SAME_TIME_SECONDS = 2 };

bool source_maps_check(struct words maps, struct error *error)
{
	for (size_t i = 0; i < maps.count; i++)
		if (!strchr(maps.items[i], '='))
			return fail(error, "--source-map takes OLD=NEW, not '%s'", maps.items[i]);
	return true;
}

/* Takes ownership of the path. */
static void try_path(struct source_file *file, char *path)
{
	struct error error = {0};

	if (!file->path && path_is_file(path) && file_map(path, &file->bytes, &error))
		file->path = path;
	else
		free(path);
	error_clear(&error);
}

static void try_map(struct source_file *file, struct str path, struct str map)
{
	struct str old = str_cut(&map, '=');

	while (str_ends(old, "/"))
		old.size--;

	struct str rest = str_skip(path, old.size);

	if (old.size <= path.size && str_eq((struct str){path.data, old.size}, old) &&
	    (!old.size || !rest.size || rest.data[0] == '/'))
		try_path(file,
			 format_new("%.*s%s%.*s", STR_ARG(map), rest.size && map.size ? "/" : "",
				    STR_ARG(str_skip(rest, str_starts(rest, "/")))));
}

/* As compilers do, this ends a line at LF, CRLF or CR. */
static void split_lines(struct source_file *file)
{
	struct str rest = without_bom(file->bytes);

	while (rest.size) {
		struct str run = str_cut(&rest, '\n');

		do
			LIST_PUSH(file->lines, str_cut(&run, '\r'));
		while (run.size);
	}
}

static bool is_newer(const char *path, const char *other)
{
	struct stat first;
	struct stat second;

	return stat(path, &first) == 0 && stat(other, &second) == 0 &&
	       first.st_mtime - second.st_mtime > SAME_TIME_SECONDS;
}

static struct source_file open_file(const struct source_files *sources, struct str name)
{
	struct str binary = str_of(sources->binary);
	struct source_file file = {0};
	struct buf path = {0};

	unescape_add(&path, name);
	for (size_t i = 0; i < sources->maps.count; i++)
		try_map(&file, buf_str(&path), str_of(sources->maps.items[i]));
	try_path(&file, str_dup(buf_str(&path)));
	if (!str_starts(name, "/"))
		try_path(&file, format_new("%.*s%s", (int)(path_base(binary).data - binary.data),
					   binary.data, buf_cstr(&path)));
	buf_free(&path);
	if (file.path) {
		split_lines(&file);
		file.changed = is_newer(file.path, sources->binary);
	}
	return file;
}

static struct source_file *file_named(struct source_files *sources, struct str name)
{
	uint32_t number = intern_add(&sources->names, name);

	if (number == sources->files.count)
		LIST_PUSH(sources->files, open_file(sources, name));
	return &sources->files.items[number];
}

size_t source_line_count(struct source_files *sources, struct str file)
{
	return file.size ? file_named(sources, file)->lines.count : 0;
}

bool source_add_line(struct buf *to, struct source_files *sources, struct str file, size_t line)
{
	if (!line || !file.size)
		return false;

	struct source_file *found = file_named(sources, file);

	if (line > found->lines.count) {
		found->changed |= found->path != NULL;
		return false;
	}
	for (struct str rest = found->lines.items[line - 1]; rest.size;) {
		size_t start = to->size;

		utf8_add_printable(to, str_cut(&rest, '\t'));
		if (rest.size)
			buf_repeat(to, STR(" "),
				   TAB_WIDTH - text_width(buf_since(to, start)) % TAB_WIDTH);
	}
	return true;
}

void source_files_close(struct source_files *sources)
{
	struct str first_missing = {0};
	size_t missing = 0;

	for (size_t i = 0; i < sources->files.count; i++) {
		struct source_file *file = &sources->files.items[i];

		if (!file->path && !missing++)
			first_missing = sources->names.items[i];
		if (file->changed)
			note("%s seems to have changed since %s was built, so its text may not "
			     "match",
			     file->path, sources->binary);
		file_unmap(file->bytes);
		free(file->lines.items);
		free(file->path);
	}
	if (missing == 1)
		note("cannot read %.*s; if it has moved, give --source-map OLD=NEW",
		     STR_ARG(first_missing));
	else if (missing)
		note("cannot read %zu source files, such as %.*s; if they have moved, give "
		     "--source-map OLD=NEW",
		     missing, STR_ARG(first_missing));
	free(sources->files.items);
	intern_free(&sources->names);
}
