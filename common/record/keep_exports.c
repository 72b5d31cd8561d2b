#include "record/keep_exports.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"
#include "base/said.h"
#include "import/cpu_table.h"
#include "input/xctrace.h"
#include "record/supervise.h"
#include "xml/export.h"

/* Removes each part that runs from `opening` to `closing`. */
static void remove_parts(struct buf *text, struct str opening, struct str closing)
{
	struct buf kept = {0};
	struct str rest = buf_str(text);

	for (const char *start; (start = str_find(rest, opening));) {
		struct str inside = str_skip(rest, (size_t)(start - rest.data) + opening.size);
		const char *end = str_find(inside, closing);

		buf_add(&kept, str_between(rest.data, start));
		rest = end ? str_skip(inside, (size_t)(end - inside.data) + closing.size) : STR("");
	}
	buf_add(&kept, rest);
	buf_free(text);
	*text = kept;
}

/* The arguments go whole: they have lost their quotes, and may be those of any process. */
static bool write_toc(const struct echoes *echoes, int from, int to)
{
	struct buf toc = {0};

	said_add_part(&toc, from, 0, said_size(from));
	remove_parts(&toc, STR("<environment>"), STR("</environment>"));
	remove_parts(&toc, STR(" arguments=\""), STR("\""));
	remove_parts(&toc, STR(" arguments='"), STR("'"));

	bool written = echoes_write(echoes, to, buf_str(&toc), ECHO_IN_XML);

	buf_free(&toc);
	return written;
}

/* A file that is there is whole and well formed. */
static bool keep(const struct echoes *echoes, const char *path, const char *trace,
		 const char *xpath, struct export_contents *contents, struct error *error)
{
	int from = xctrace_export(trace, xpath, error);

	if (from < 0)
		return false;

	int to = make_parents(path) ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)
				    : -1;

	if (to < 0 ||
	    !(xpath ? echoes_copy(echoes, from, to, ECHO_IN_XML) : write_toc(echoes, from, to)))
		fail(error, "%s: %s", path, strerror(errno));
	if (to >= 0)
		close(to);
	close(from);

	struct reader *reader = error->message ? NULL : reader_open(path, error);

	if (reader && !export_survey(reader, STR(""), contents, error))
		error_prefix(error, "xctrace's export");
	reader_close(reader);
	if (error->message)
		unlink(path);
	return !error->message;
}

bool keep_toc(const struct capture *capture, const char *trace, struct toc *toc,
	      struct error *error)
{
	struct export_contents contents = {0};
	bool kept = keep(&capture->echoes, run_dir_export_path(capture->run->folder, NULL), trace,
			 NULL, &contents, error);

	*toc = contents.described;
	contents.described = (struct toc){0};
	export_contents_free(&contents);
	return kept;
}

static bool needs_xctrace(struct bundle *bundle, uint64_t run, const struct toc_table *table)
{
	if (!bundle || table->track.size)
		return true;

	struct error error = {0};
	struct source *source =
		bundle_read(bundle, run, table->schema, cpu_table_needs(table->schema), &error);
	bool needed = !source;

	if (source)
		source->close(source);
	error_clear(&error);
	return needed;
}

/* One export holds every table of a schema. */
static bool is_first_of_schema(const struct toc_run *run, const struct toc_table *table)
{
	const struct toc_table *first = run->tables.items;

	while (!str_eq(first->schema, table->schema))
		first++;
	return first == table;
}

void keep_exports(const struct capture *capture, const char *trace, struct bundle *bundle,
		  const struct toc_run *listed)
{
	int earlier = interruptions();

	for (size_t i = 0; i < listed->tables.count && interruptions() == earlier; i++) {
		const struct toc_table *table = &listed->tables.items[i];

		if (!is_first_of_schema(listed, table) ||
		    !needs_xctrace(bundle, listed->number, table))
			continue;

		const char *path = run_dir_export_path(capture->run->folder, table);
		char *xpath = xctrace_xpath(listed->number, table);
		struct export_contents contents = {0};
		struct error error = {0};

		note("exporting %.*s", STR_ARG(table->schema));
		if (!keep(&capture->echoes, path, trace, xpath, &contents, &error))
			note("%.*s is not kept, so reading it will need xctrace: %s",
			     STR_ARG(table->schema), error.message);
		export_contents_free(&contents);
		error_clear(&error);
		free(xpath);
	}
	if (interruptions() != earlier)
		note("the remaining exports are left out; the recording itself is whole");
}
