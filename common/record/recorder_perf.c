/* Linux's perf. What is kept is the text of `perf script`, which any machine can read. */
#include "record/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/child.h"
#include "base/date.h"
#include "base/file.h"
#include "base/number.h"
#include "base/program.h"
#include "base/reader.h"
#include "base/said.h"

#define DATA "perf.data"
#define SCRIPT "perf.txt"

/* A prime, so as not to keep step with the program's own timers. */
enum { DEFAULT_FREQUENCY = 997 };

/* Compilers for x86-64 leave frame pointers out, and stacks would end after the leaf. */
#ifdef __x86_64__
#define HAS_FRAME_POINTERS false
#else
#define HAS_FRAME_POINTERS true
#endif

static bool counts_cycles(const struct record_request *request)
{
	return strcmp(template_full_name(request), COUNTERS_TEMPLATE) == 0;
}

static bool accepts(const struct record_request *request, struct error *error)
{
	return strcmp(template_full_name(request), TIME_TEMPLATE) == 0 || counts_cycles(request) ||
	       fail(error,
		    "perf has only the templates time and counters; '%s' needs --with xctrace",
		    request->template_name);
}

static bool may_see_the_kernel(void)
{
	FILE *setting = fopen("/proc/sys/kernel/perf_event_paranoid", "r");
	int level = setting ? fgetc(setting) : EOF;

	if (setting)
		fclose(setting);
	return geteuid() == 0 || level < '2';
}

static void compose(struct capture *capture)
{
	static const char *const always[] = {
		"perf", "record", "-k", "mono", "-g",
		/* Without these, perf would fill ~/.debug, and take a second to end. */
		"--no-buildid-cache", "--no-bpf-event", "--control", "fd:0,1"};
	const struct record_request *request = capture->request;
	struct words *argv = &capture->argv;

	for (size_t i = 0; i < COUNT_OF(always); i++)
		words_add(argv, always[i]);
	if (request->call_graph ? request->call_graph == CALL_GRAPH_DWARF
				: !HAS_FRAME_POINTERS && !request->all) {
		words_add(argv, "--call-graph");
		words_add(argv, "dwarf");
	}
	/* perf drops the kernel's samples by itself, but not its stacks, and is then refused. */
	if (!may_see_the_kernel())
		words_add(argv, "--user-callchains");
	/* Left to itself, perf takes cycles where there is a counter for them, and else the clock.
	 */
	if (!counts_cycles(request)) {
		words_add(argv, "-e");
		words_add(argv, request->all ? "cpu-clock:I" : "cpu-clock");
	}
	words_add(argv, "-F");
	words_printf(argv, "%" PRIu64,
		     request->frequency.given ? request->frequency.value : DEFAULT_FREQUENCY);
	words_add(argv, "-o");
	words_printf(argv, "%s/" DATA, capture->folder);
	words_add(argv, request->all ? "-a" : "-p");
	if (!request->all)
		words_add(argv, capture->process);
	capture->stop_after_ns = request->duration.value;
}

static bool write_script(struct capture *capture, const char *data, struct error *error)
{
	const char *argv[] = {
		"perf", "script", "--header",
		"--ns", "-F",	  "+pid",
		"-i",	data,	  capture->request->skips_inlines ? "--no-inline" : NULL,
		NULL};
	int out = new_run_create(capture->run, SCRIPT, error);

	if (out < 0)
		return false;

	pid_t child = child_start_apart(argv, CHILD_NULL, out, capture->log);
	int status = 0;

	if (child < 0)
		fail(error, "cannot run perf script: %s", strerror(errno));
	while (child > 0 && !child_ends_within(child, 200 * NS_PER_MS, &status))
		progress("naming the samples", said_size(out), 0);
	if (status)
		fail(error, "perf script could not read the recording");
	close(out);
	return !error->message;
}

/* "# reference time: LOCAL DATE = SECONDS SINCE 1970 (TOD) = SECONDS (monotonic)" */
static void take_header_line(struct capture *capture, struct str value)
{
	struct str key = str_trim(str_cut(&value, ':'));
	uint64_t date;

	if (str_is(key, "# perf version")) {
		json_object_set_new(capture->run->metadata, "recorder_version",
				    json_of_text(str_trim(value)));
	} else if (str_is(key, "# event") && counts_cycles(capture->request) &&
		   str_find(value, STR("-clock"))) {
		note("this machine has no counter of cycles, so perf sampled by time");
	} else if (str_is(key, "# reference time")) {
		str_cut(&value, '=');
		if (parse_scaled(str_trim(str_cut(&value, '(')), NS_PER_SECOND, &date))
			capture_set_start(capture, (int64_t)date);
	}
}

/* Returns whether a sample follows it. */
static bool read_header(struct capture *capture, struct error *error)
{
	char *path = new_run_file(capture->run, SCRIPT);
	struct reader *reader = reader_open(path, error);
	bool has_samples = false;
	bool unterminated;
	struct str line;

	while (reader && !has_samples && reader_line(reader, &line, &unterminated, error)) {
		has_samples = line.size && !str_starts(line, "#");
		take_header_line(capture, line);
	}
	reader_close(reader);
	free(path);
	return has_samples;
}

static void note_losses(const struct capture *capture)
{
	struct buf said = {0};

	said_add_tail(&said, capture->log);
	if (str_find(buf_str(&said), STR(" and lost ")))
		note("perf could not keep up and lost samples, as recorder.log tells; lower "
		     "--freq, or use --call-graph fp");
	buf_free(&said);
}

static enum capture_result judge(struct capture *capture, struct error *error)
{
	char *data = format_new("%s/" DATA, capture->folder);
	enum capture_result result = CAPTURE_NOTHING;

	if (!capture->began || !path_is_file(data)) {
		fail(error, "nothing was recorded");
	} else if (!write_script(capture, data, error)) {
		result = CAPTURE_DOUBTFUL;
	} else {
		result = read_header(capture, error) ? CAPTURE_GOOD : CAPTURE_EMPTY;
		note_losses(capture);
		/* It is large, and holds copies of the program's stack memory. */
		unlink(data);
	}
	free(data);
	return result;
}

const struct recorder perf_recorder = {
	.name = "perf",
	.file = SCRIPT,
	.missing = "install it, as the package linux-perf or linux-tools",
	.greeting = "enable\n",
	.began = "ack",
	.ended = (const char *const[]){NULL},
	.remedies =
		(const struct remedy[]){
			{"perf_event_paranoid", "allow it with `sudo sysctl "
						"kernel.perf_event_paranoid=1`, or 0 for --all; "
						"another user's process needs root"},
			{"No permission to enable",
			 "a container must allow perf_event_open, as with --cap-add PERFMON"},
			{"unknown option", "xt-record needs perf 5.10 or later"},
			{"No space left on device", "make room, or lower --freq"},
			{0}},
	.accepts = accepts,
	.compose = compose,
	.finish = judge,
};
