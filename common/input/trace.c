#include "input/trace.h"

#include "base/file.h"
#include "bundle/bundle.h"
#include "import/cpu_table.h"
#include "input/xctrace.h"

struct trace {
	const char *path;
	const struct run_dir *run_dir;
	enum via via;
	struct bundle *bundle;
	struct error unreadable;     /* why there is no bundle */
	struct export_file *listing; /* xctrace's table of contents, once it was needed */
};

struct trace *trace_open(const char *path, const struct run_dir *run_dir, enum via via)
{
	struct trace *trace = NEW(struct trace);

	*trace = (struct trace){path, run_dir, via};
	if (via != VIA_XCTRACE)
		trace->bundle = bundle_open(path, &trace->unreadable);
	return trace;
}

void trace_close(struct trace *trace)
{
	if (!trace)
		return;
	bundle_close(trace->bundle);
	error_clear(&trace->unreadable);
	export_file_close(trace->listing);
	free(trace);
}

struct bundle *trace_bundle(const struct trace *trace)
{
	return trace->bundle;
}

/* The export of a table, or with NULL of the table of contents, if a run directory has it. */
static const char *kept_export(const struct trace *trace, const struct toc_table *table)
{
	const char *path = trace->run_dir ? run_dir_export_path(trace->run_dir->path, table) : NULL;

	return path && path_is_file(path) ? path : NULL;
}

bool trace_keeps(const struct trace *trace, struct str schema)
{
	return kept_export(trace, &(struct toc_table){schema}) != NULL;
}

/* NULL if there is no such export to be had. */
static struct export_file *open_export(const struct trace *trace, uint64_t run,
				       const struct toc_table *table, struct error *error)
{
	static const struct toc nothing;
	const char *path = kept_export(trace, table);
	struct reader *reader = NULL;

	if (path) {
		reader = reader_open(path, error);
		error_prefix(error, "%s", path);
	} else {
		char *xpath = table ? xctrace_xpath(run, table) : NULL;
		int fd = xctrace_export(trace->path, xpath, error);

		reader = fd < 0 ? NULL : reader_open_fd(fd, trace->path);
		free(xpath);
	}
	return reader ? export_file_open(reader, &nothing, table ? table->schema : STR(""), error)
		      : NULL;
}

static const struct toc *xctrace_toc(struct trace *trace, struct error *error)
{
	if (!trace->listing)
		trace->listing = open_export(trace, 0, NULL, error);
	if (!trace->listing)
		return NULL;

	const struct toc *toc = error->message ? NULL : export_file_toc(trace->listing, error);

	error_prefix(error, "xctrace's table of contents");
	return toc;
}

static bool read_with_xctrace(struct trace *trace, const struct table_request *request,
			      struct open_table *table, struct error *error)
{
	const struct toc *toc = xctrace_toc(trace, error);
	struct table_choice choice;

	if (!toc || !choose_table(toc, request, &choice, error))
		return false;

	struct export_file *file = open_export(trace, choice.run->number, choice.table, error);
	/* The export holds that table alone, and a detail there may not be recognised by name. */
	bool is_unknown = choice.table->track.size && str_find(choice.table->schema, STR("/"));
	struct table_request alone = {is_unknown ? NULL : choice.table->schema.data};

	if (!file)
		return false;
	if (!error->message && export_file_read(file, &alone, false, table, error))
		table->source->sampling = sampling_of(choice.table);
	error_prefix(error, "xctrace's export");
	table->own_file = file;
	table->run.number = choice.run->number;
	toc_copy_facts(&table->run, choice.run);
	return !error->message;
}

/* Fills in as much of `choice` as it gets to. */
static bool read_directly(struct trace *trace, const struct table_request *request,
			  struct table_choice *choice, struct open_table *table,
			  struct error *error)
{
	if (trace->unreadable.message)
		error_set(error, trace->unreadable.kind, "%s", trace->unreadable.message);
	if (!trace->bundle || !choose_table(bundle_toc(trace->bundle), request, choice, error))
		return false;
	table->source = bundle_read(trace->bundle, choice->run->number, choice->table->schema,
				    cpu_table_needs(choice->table->schema), error);
	table->run.number = choice->run->number;
	toc_copy_facts(&table->run, choice->run);
	return table->source != NULL;
}

/* Turns why neither way works into one message with the command that does. */
static void send_to_a_mac(const struct trace *trace, const char *xpath, const struct error *direct,
			  struct error *error)
{
	char *command = xctrace_command(trace->path, xpath);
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
static bool falls_back(const struct trace *trace, const struct toc_table *chosen,
		       const struct error *direct, struct error *error)
{
	if (trace->via == VIA_XCTRACE || direct->kind == ERROR_UNSUPPORTED)
		return true;
	/* What looks damaged from here is not, if xctrace could export it. */
	if (trace->via != VIA_BUNDLE && (chosen || !trace->bundle) && kept_export(trace, chosen))
		return true;
	return fail(error, "%s", direct->message);
}

bool trace_read(struct trace *trace, const struct table_request *request, struct open_table *table,
		struct error *error)
{
	struct table_choice choice = {0};
	struct error direct = {0};
	struct toc guess = {0};

	if (read_directly(trace, request, &choice, table, &direct))
		return true;

	/* What to export, as far as can be known without xctrace. */
	struct toc_run *run = toc_run(&guess, choice.run ? choice.run->number : request->run.value);
	const struct toc_table *wanted = choice.table;
	struct str name = table_request_name(request, choice.run);

	if (!wanted)
		wanted = toc_add_detail_named(run, name);
	/* Tracks are not among a bundle's stores, so not finding one proves nothing. */
	if (wanted && !choice.table && choice.run &&
	    (!request->samples_only || str_is(wanted->schema, ALLOC_LIST_SCHEMA))) {
		error_clear(&direct);
		fail_unsupported(&direct, "it shows no sign of %.*s, but only xctrace can tell",
				 STR_ARG(wanted->track));
	}
	if (!wanted)
		wanted = toc_add_table(run, name.size ? name : STR("time-profile"));
	if (falls_back(trace, choice.table, &direct, error) &&
	    (trace->via == VIA_BUNDLE || (!read_with_xctrace(trace, request, table, error) &&
					  error->kind == ERROR_UNSUPPORTED))) {
		char *xpath = xctrace_xpath(run->number, wanted);

		send_to_a_mac(trace, xpath, &direct, error);
		free(xpath);
	}
	error_clear(&direct);
	toc_free(&guess);
	return !error->message;
}

const struct toc *trace_toc(struct trace *trace, struct error *error)
{
	if (trace->bundle)
		return bundle_toc(trace->bundle);
	if (!falls_back(trace, NULL, &trace->unreadable, error))
		return NULL;

	const struct toc *toc = trace->via == VIA_BUNDLE ? NULL : xctrace_toc(trace, error);

	if (trace->via == VIA_BUNDLE || error->kind == ERROR_UNSUPPORTED)
		send_to_a_mac(trace, NULL, &trace->unreadable, error);
	return toc;
}
