/* Apple's xctrace. Neither its status nor its "Output file saved" says that the trace is good. */
#include "record/recorder.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/date.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/program.h"
#include "bundle/bundle.h"
#include "import/cpu_table.h"
#include "input/xctrace.h"
#include "record/keep_exports.h"
#include "record/leftovers.h"
#include "table/escape.h"

#define BUNDLE "recording.trace"

static bool accepts(const struct record_request *request, struct error *error)
{
	const char *name = template_full_name(request);

	if (request->frequency.given)
		return fail(error,
			    "xctrace has no setting for --freq; save a template with that rate "
			    "in Instruments and give it to -t, or use --with sample");
	if (strcmp(name, POWER_TEMPLATE) == 0 && !request->device)
		return fail(error,
			    "Power Profiler records only an iPhone or iPad, and not a Mac; name "
			    "one with --device, or use -t activity for the CPU, wakeups and "
			    "disk use of this Mac");
	if (str_ends(str_of(name), ".tracetemplate") && access(name, R_OK) != 0)
		return fail(error, "%s: there is no such template file", name);
	return true;
}

static void add_option(struct words *argv, const char *name, const char *value)
{
	if (!value)
		return;
	words_add(argv, name);
	words_add(argv, value);
}

static bool sets_tmpdir(struct words settings)
{
	for (size_t i = 0; i < settings.count; i++)
		if (str_starts(str_of(settings.items[i]), "TMPDIR="))
			return true;
	return false;
}

/* xctrace refuses these options unless it launches. */
static void add_launch(struct capture *capture)
{
	const struct record_request *request = capture->request;
	struct words *argv = &capture->argv;

	/* The program must not get the folder that is removed after xctrace. */
	if (!request->device && !sets_tmpdir(request->settings)) {
		words_add(argv, "--env");
		words_printf(argv, "TMPDIR=%s", users_temp_folder());
	}
	for (size_t i = 0; i < request->settings.count; i++)
		add_option(argv, "--env", request->settings.items[i]);
	/* Among xctrace's own lines, the program's could be taken for the end of the recording. */
	words_add(argv, "--target-stdout");
	if (capture->out) {
		words_add(argv, capture->out);
	} else {
		words_printf(argv, "%s/stdout", capture->folder);
		capture->relay = argv->items[argv->count - 1];
	}
	add_option(argv, "--launch", "--");
	words_add(argv, capture->program);
	for (size_t i = 1; i < request->command.count; i++)
		words_add(argv, request->command.items[i]);
}

static void compose(struct capture *capture)
{
	const struct record_request *request = capture->request;
	struct words *argv = &capture->argv;
	uint64_t ms = request->duration.value / NS_PER_MS;

	*argv = xctrace_words();
	words_add(argv, "record");
	add_option(argv, "--template", template_full_name(request));
	add_option(argv, "--device", request->device);
	if (ms) {
		words_add(argv, "--time-limit");
		words_printf(argv, "%" PRIu64 "%s", ms % 1000 ? ms : ms / 1000,
			     ms % 1000 ? "ms" : "s");
	}
	words_add(argv, "--no-prompt");
	words_add(argv, "--output");
	words_printf(argv, "%s/" BUNDLE, capture->folder);
	add_option(argv, "--attach", capture->process);
	if (request->all)
		words_add(argv, "--all-processes");
	if (capture->program)
		add_launch(capture);
}

/* NULL unless it has tables. */
static const struct toc_run *last_run(const struct toc *toc)
{
	const struct toc_run *run = toc->runs.count ? &toc->runs.items[toc->runs.count - 1] : NULL;

	return run && run->tables.count ? run : NULL;
}

static void take_facts(struct capture *capture, const struct toc_run *run)
{
	static const char *const keys[TOC_FACTS] = {
		[TOC_OS] = "os", [TOC_DEVICE] = "device", [TOC_INSTRUMENTS] = "recorder_version"};
	struct buf text = {0};
	int64_t date;

	if (!run)
		return;
	for (size_t i = 0; i < TOC_FACTS; i++) {
		text.size = 0;
		unescape_add(&text, run->facts[i]);
		if (keys[i] && text.size)
			new_run_set_text(capture->run, keys[i], buf_cstr(&text));
	}
	if (parse_date(run->facts[TOC_START_DATE], &date))
		new_run_set_date(capture->run, "start_date", date);
	if (run->duration_ns)
		new_run_set_number(capture->run, "duration_ns", (int64_t)run->duration_ns);
	buf_free(&text);
}

/* Only where that is certain: the tables are there, and their rows were counted. */
static bool lacks_samples(const struct toc_run *run)
{
	bool has_table = false;

	for (size_t i = 0; run && i < run->tables.count; i++) {
		const struct toc_table *table = &run->tables.items[i];

		if (is_cpu_table(table->schema) && (table->rows || !table->counted))
			return false;
		has_table |= is_cpu_table(table->schema);
	}
	return has_table;
}

static enum capture_result judge_bundle(struct capture *capture, const char *path,
					struct error *error)
{
	char *form = format_new("%s/form.template", path);
	struct error direct = {0};
	struct toc toc = {0};
	struct bundle *bundle = bundle_open(path, &direct);
	const struct toc_run *read = bundle ? last_run(bundle_toc(bundle)) : NULL;
	const struct toc_run *listed = keep_toc(capture, path, &toc, error) ? last_run(&toc) : NULL;
	enum capture_result result = CAPTURE_GOOD;

	take_facts(capture, listed);
	take_facts(capture, read);
	if (listed) {
		keep_exports(capture, path, bundle, listed);
	} else if (read && error->message && path_is_file(form)) {
		note("xt can read the recording, but keeps no exports of it: %s", error->message);
		error_clear(error);
	} else {
		fail(error, "the recording holds no data");
		result = read || direct.kind == ERROR_UNSUPPORTED ? CAPTURE_DOUBTFUL
								  : CAPTURE_NOTHING;
	}
	if (result == CAPTURE_GOOD && lacks_samples(read) &&
	    strcmp(template_full_name(capture->request), TIME_TEMPLATE) == 0)
		result = CAPTURE_EMPTY;
	if (bundle)
		bundle_close(bundle);
	toc_free(&toc);
	error_clear(&direct);
	free(form);
	return result;
}

static enum capture_result judge(struct capture *capture, struct error *error)
{
	char *path = new_run_file(capture->run, BUNDLE);
	enum capture_result result = CAPTURE_NOTHING;

	if (path_is_directory(path))
		result = judge_bundle(capture, path, error);
	else
		fail(error, "nothing was recorded");
	free(path);
	return result;
}

static const char NEEDS_ENTITLEMENT[] =
	"the program must still be running, and be signed with the entitlement "
	"com.apple.security.get-task-allow: put that in a plist, and run `codesign -f -s - "
	"--entitlements PLIST PROGRAM`";

const struct recorder xctrace_recorder = {
	.name = "xctrace",
	.file = BUNDLE,
	.missing =
		"it comes with Xcode; without that, use --with sample on a Mac or --with perf on "
		"Linux",
	.launches = true,
	.began = "Ctrl-C to stop",
	.ended = (const char *const[]){"Target app exited", "Reached specified time limit",
				       "Stopping recording", "Recording completed",
				       "Recording failed", NULL},
	.remedies =
		(const struct remedy[]){
			{"Failed to gain authorization", NEEDS_ENTITLEMENT},
			{"Failed to attach to target", NEEDS_ENTITLEMENT},
			{"Cannot find process matching name",
			 "xctrace goes by the name that an application shows, and only a moment "
			 "after its launch; give -p the id"},
			{"Cannot find process for provided pid",
			 "check that the process still runs"},
			{"Cannot find template",
			 "`xcrun xctrace list templates` shows their names"},
			{"No space left on device",
			 "make room, and look for old instruments*.ktrace files in $TMPDIR"},
			{0}},
	.accepts = accepts,
	.compose = compose,
	.finish = judge,
};
