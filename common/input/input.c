#include "input/input.h"

#include "base/file.h"
#include "bundle/bundle.h"
#include "import/overlap.h"
#include "input/kinds.h"
#include "input/sniff.h"
#include "sample/stream_reader.h"

const struct option input_option_table[] = {
	{"table", "NAME", OPTION_TEXT, offsetof(struct input_options, request.table),
	 "read this table of a recording"},
	{"run", "N", OPTION_NUMBER, offsetof(struct input_options, request.run),
	 "read this run of a recording (the last)"},
	{"via", "xctrace|bundle", OPTION_CHOICE, offsetof(struct input_options, via),
	 "read a .trace only that way"},
	{0},
};

/* Whether it is a bundle. If not, its bytes are opened. */
static bool start(struct input *input, const char *path, const struct input_options *options,
		  struct error *error)
{
	bool standard = strcmp(path, "-") == 0;

	*input = (struct input){
		.name = standard ? STANDARD_INPUT : path, .path = path, .options = *options};
	input->run_dir = run_dir_at(path, error);
	input->recording = input->run_dir ? run_dir_file(input->run_dir, "recording") : path;
	if (!input->recording)
		return fail(error, "this run directory holds no recording, at most snapshots; "
				   "xt-report shows those");
	if (error->message || (!standard && path_is_directory(input->recording)))
		return !error->message;
	input->reader = reader_open(input->recording, error);
	if (input->run_dir)
		error_prefix(error, "%s", run_dir_text(input->run_dir, "recording"));
	return false;
}

bool input_open(struct input *input, const char *path, const struct input_options *options,
		struct error *error)
{
	if (start(input, path, options, error)) {
		open_trace(input, error);
	} else if (input->reader) {
		enum file_kind kind = sniff(input->reader, &input->open_profile, error);

		if (kind == FILE_XML)
			open_export(input, error);
		else if (kind != FILE_UNUSABLE &&
			 (options->request.table || options->request.run.given))
			fail(error, "this file has no runs or tables to choose from; give the "
				    "bundle or its XML export");
		else if (kind == FILE_ROWS)
			input->rows = row_reader_new(input->reader, sample_columns_guess);
	}
	if (input->source && input->source->may_have_parts)
		input->source = overlap_remove(input->source);
	return !error->message;
}

const char *path_of_recording(const char *path)
{
	struct error ignored = {0};
	const struct run_dir *run = run_dir_at(path, &ignored);

	error_clear(&ignored);
	return run ? run_dir_file(run, "recording") : path;
}

bool path_is_bundle(const char *path)
{
	const char *recording = strcmp(path, "-") == 0 ? NULL : path_of_recording(path);

	return recording && path_is_directory(recording);
}

bool path_can_reopen(const char *path)
{
	return strcmp(path, "-") != 0 && (path_is_file(path) || path_is_directory(path));
}

bool path_is_recording(const char *path)
{
	struct error ignored = {0};
	profile_opener *open_profile;
	struct reader *reader = path_is_file(path) ? reader_open(path, &ignored) : NULL;
	bool is_xml = reader && sniff(reader, &open_profile, &ignored) == FILE_XML;

	reader_close(reader);
	error_clear(&ignored);
	return is_xml || path_is_bundle(path);
}

const struct toc *input_open_toc(struct input *input, const char *path,
				 const struct input_options *options, struct error *error)
{
	if (start(input, path, options, error))
		return open_trace_toc(input, error);
	if (input->reader && sniff(input->reader, &input->open_profile, error) == FILE_XML)
		return open_export_toc(input, error);
	fail(error, "%s has no table of contents",
	     input->open_profile ? "the profile of another tool" : "a stream of rows");
	return NULL;
}

bool input_confirm(struct input *input, struct error *error)
{
	struct error later = {0};

	/* That the table read was the wrong one matters more than what was wrong with it. */
	if (input->source && input->reader && input->contents.ended &&
	    !confirm_export(input, &later)) {
		error_clear(error);
		*error = later;
	}
	return !error->message;
}

const struct toc_run *input_described_run(const struct input *input)
{
	const struct toc *toc = input->exported_toc.runs.count ? &input->exported_toc
				: input->bundle		       ? bundle_toc(input->bundle)
							       : &input->contents.described;

	for (size_t i = 0; i < toc->runs.count; i++)
		if (toc->runs.items[i].number == input->run)
			return &toc->runs.items[i];
	return NULL;
}

void input_close(struct input *input)
{
	if (input->source)
		input->source->close(input->source);
	if (input->bundle != input->options.bundle)
		bundle_close(input->bundle);
	row_reader_free(input->rows);
	reader_close(input->reader);
	export_contents_free(&input->contents);
	toc_free(&input->exported_toc);
	*input = (struct input){.name = input->name};
}
