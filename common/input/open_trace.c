/* A bundle is read directly where that is certain, and else through xctrace. */
#include "input/kinds.h"

#include "base/buf.h"
#include "base/file.h"
#include "base/intern.h"
#include "bundle/bundle.h"
#include "import/alloc_list.h"
#include "import/cpu_table.h"
#include "input/xctrace.h"

/* The export of a table, or with NULL of the table of contents, if a run directory has it. */
static const char *kept_export(const struct input *input, const struct toc_table *table)
{
	const char *path = input->run_dir ? run_dir_export_path(input->path, table) : NULL;

	return path && path_is_file(path) ? path : NULL;
}

static bool open_kept_export(struct input *input, const struct toc_table *table,
			     struct error *error)
{
	const char *path = kept_export(input, table);

	if (path) {
		input->reader = reader_open(path, error);
		error_prefix(error, "%s", path);
	}
	return input->reader || error->message;
}

static bool export_with_xctrace(struct input *input, uint64_t run, const struct toc_table *table,
				struct error *error)
{
	reader_close(input->reader);
	input->reader = NULL;
	if (!open_kept_export(input, table, error)) {
		char *xpath = table ? xctrace_xpath(run, table) : NULL;
		int fd = xctrace_export(input->recording, xpath, error);

		input->reader = fd < 0 ? NULL : reader_open_fd(fd, input->name);
		free(xpath);
	}
	return input->reader != NULL;
}

static bool read_xctrace_toc(struct input *input, struct error *error)
{
	if (!export_with_xctrace(input, 0, NULL, error))
		return false;
	if (!open_export_toc(input, error)) {
		error_prefix(error, "xctrace's table of contents");
		return false;
	}
	input->exported_toc = input->contents.described;
	input->contents.described = (struct toc){0};
	export_contents_free(&input->contents);
	return true;
}

static bool read_with_xctrace(struct input *input, struct error *error)
{
	struct table_request *request = &input->options.request;
	struct table_choice choice;

	if (!read_xctrace_toc(input, error) ||
	    !choose_table(&input->exported_toc, request, &choice, error))
		return false;
	note_chosen_run(input->name, &input->exported_toc, request, choice.run);

	bool exported = export_with_xctrace(input, choice.run->number, choice.table, error);

	/* The export holds that table alone, and a detail there may not be recognised by name. */
	request->table = choice.table->track.size && str_find(choice.table->schema, STR("/"))
				 ? NULL
				 : choice.table->schema.data;
	request->among = NULL;
	request->run.given = false;
	input->options.hasty = false;
	if (exported && open_export(input, error) && !input->source)
		fail(error, "it holds no table");
	if (exported)
		error_prefix(error, "xctrace's export");
	if (input->source) {
		input->source->run_ns = choice.run->duration_ns;
		input->source->sampling = sampling_of(choice.table);
	}
	return !error->message;
}

static bool open_bundle(struct input *input, struct error *error)
{
	input->bundle = input->options.bundle ? input->options.bundle
					      : bundle_open(input->recording, error);
	return input->bundle != NULL;
}

/* Fills in as much of `choice` as it gets to. */
static bool read_directly(struct input *input, struct table_choice *choice, struct error *error)
{
	const struct table_request *request = &input->options.request;

	if (!open_bundle(input, error) ||
	    !choose_table(bundle_toc(input->bundle), request, choice, error))
		return false;
	input->run = choice->run->number;
	input->schema = choice->table->schema;
	input->source = bundle_read(input->bundle, input->run, input->schema,
				    cpu_table_needs(input->schema), error);
	if (input->source)
		note_chosen_run(input->name, bundle_toc(input->bundle), request, choice->run);
	return input->source != NULL;
}

/* Turns why neither way works into one message with the command that does. */
static void send_to_a_mac(const struct input *input, const char *xpath, struct error *direct,
			  struct error *error)
{
	char *command = xctrace_command(input->recording, xpath);
	struct buf causes = {0};

	if (direct->message)
		buf_add(&causes, str_of(direct->message));
	if (error->message)
		buf_add_item(&causes, "; and ", str_of(error->message));
	error_clear(error);
	fail_unsupported(error, "%s; on a Mac with Xcode, run this and give xt the file:\n  %s",
			 buf_cstr(&causes), command);
	buf_free(&causes);
	free(command);
}

/* Whether to go on with xctrace. If not, the direct reader's error is the one to report. */
static bool falls_back(const struct input *input, const struct toc_table *chosen,
		       struct error *direct, struct error *error)
{
	if (input->options.via == VIA_XCTRACE || direct->kind == ERROR_UNSUPPORTED)
		return true;
	/* What looks damaged from here is not, if xctrace could export it. */
	if (input->options.via != VIA_BUNDLE && (chosen || !input->bundle) &&
	    kept_export(input, chosen))
		return true;
	*error = *direct;
	return false;
}

bool open_trace(struct input *input, struct error *error)
{
	const struct table_request request = input->options.request;
	struct table_choice choice = {0};
	struct error direct = {0};
	struct toc guess = {0};

	if (input->options.via != VIA_XCTRACE && read_directly(input, &choice, &direct))
		return true;

	/* What to export, as far as can be known without xctrace. */
	struct toc_run *run = toc_run(&guess, choice.run	  ? choice.run->number
					      : request.run.given ? request.run.value
								  : 0);
	const struct toc_table *table = choice.table;
	struct str name = table_request_name(&request, choice.run);

	if (!table)
		table = toc_add_detail_named(run, name);
	/* Tracks are not among a bundle's stores, so not finding one proves nothing. */
	if (table && !choice.table && choice.run &&
	    (!request.samples_only || str_is(table->schema, ALLOC_LIST_SCHEMA))) {
		error_clear(&direct);
		fail_unsupported(&direct, "it shows no sign of %.*s, but only xctrace can tell",
				 STR_ARG(table->track));
	}
	if (!table)
		table = toc_add_table(run, name.size ? name : str_of(cpu_table_schemas[0]));
	if (falls_back(input, choice.table, &direct, error)) {
		if (input->options.via == VIA_BUNDLE ||
		    (!read_with_xctrace(input, error) && error->kind == ERROR_UNSUPPORTED)) {
			char *xpath = xctrace_xpath(run->number, table);

			send_to_a_mac(input, xpath, &direct, error);
			free(xpath);
		}
		error_clear(&direct);
	}
	toc_free(&guess);
	return !error->message;
}

const struct toc *open_trace_toc(struct input *input, struct error *error)
{
	struct error direct = {0};

	if (input->options.via != VIA_XCTRACE && open_bundle(input, &direct))
		return bundle_toc(input->bundle);
	if (!falls_back(input, NULL, &direct, error))
		return NULL;
	if (input->options.via == VIA_BUNDLE ||
	    (!read_xctrace_toc(input, error) && error->kind == ERROR_UNSUPPORTED))
		send_to_a_mac(input, NULL, &direct, error);
	error_clear(&direct);
	return error->message ? NULL : &input->exported_toc;
}
