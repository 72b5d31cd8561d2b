/* macOS's sample(1), which needs no Xcode. */
#include "record/recorder.h"

#include <inttypes.h>

#include "base/date.h"
#include "base/file.h"
#include "base/number.h"

#define REPORT "sample.txt"

/* Other packages install a program of that name, which must not hide the system's. */
#ifdef __APPLE__
#define PROGRAM "/usr/bin/sample"
#else
#define PROGRAM "sample"
#endif

/*
 * It has no way to say "until stopped". Its manual does not say that SIGINT makes it write the
 * report, but Chromium's Telemetry stopped it so, and required status 0.
 */
enum { LONGEST_SECONDS = 24 * 60 * 60, MS_PER_SECOND = 1000 };

const char *sample_chosen(void)
{
	const char *chosen = getenv("XT_SAMPLE");

	return chosen && *chosen ? chosen : NULL;
}

static bool accepts(const struct record_request *request, struct error *error)
{
	if (strcmp(template_full_name(request), TIME_TEMPLATE) != 0)
		return fail(error, "sample has only the template time; '%s' needs --with xctrace",
			    request->template_name);
	if (request->all)
		return fail(error, "sample records one process; --all needs --with xctrace");
	if (request->frequency.value > MS_PER_SECOND)
		return fail(error, "sample waits whole milliseconds, so --freq is at most 1000");
	return true;
}

static void compose(struct capture *capture)
{
	const struct record_request *request = capture->request;
	struct words *argv = &capture->argv;
	uint64_t frequency = request->frequency.given ? request->frequency.value : MS_PER_SECOND;
	uint64_t ns = request->duration.value;
	bool has_fraction = ns % NS_PER_SECOND != 0;

	words_add(argv, sample_chosen() ? sample_chosen() : PROGRAM);
	words_add(argv, capture->process);
	words_printf(argv, "%" PRIu64, ns ? ns / NS_PER_SECOND + has_fraction : LONGEST_SECONDS);
	words_printf(argv, "%" PRIu64, (MS_PER_SECOND + frequency / 2) / frequency);
	words_add(argv, "-mayDie");
	words_add(argv, "-file");
	words_printf(argv, "%s/" REPORT, capture->folder);
	capture->stop_after_ns = has_fraction ? ns : 0;
}

static enum capture_result read_report(struct capture *capture, struct str rest,
				       struct error *error)
{
	int64_t date;

	while (rest.size) {
		struct str value = str_cut(&rest, '\n');
		struct str key = str_cut(&value, ':');

		if (str_is(key, "Date/Time") && parse_date(value, &date))
			new_run_set_date(capture->run, "start_date", date);
		if (str_is(key, "OS Version"))
			json_object_set_new(capture->run->metadata, "os",
					    json_of_text(str_trim(value)));
		if (str_is(key, "Call graph") && str_find(rest, STR("\nTotal number in stack")))
			return is_digit(str_trim(rest).data[0]) ? CAPTURE_GOOD : CAPTURE_EMPTY;
	}
	fail(error, "the report has no whole call graph");
	return CAPTURE_DOUBTFUL;
}

static enum capture_result judge(struct capture *capture, struct error *error)
{
	char *path = new_run_file(capture->run, REPORT);
	enum capture_result result = CAPTURE_NOTHING;
	struct str report = {0};

	if (path_is_file(path) && file_map(path, &report, error) && report.size)
		result = read_report(capture, report, error);
	else if (capture->began && (capture->interrupted || capture->stop_after_ns))
		fail(error, "sample wrote no report; give -d in whole seconds and let it finish, "
			    "so that it need not be interrupted");
	else
		fail(error, "nothing was recorded");
	file_unmap(report);
	free(path);
	return result;
}

const struct recorder sample_recorder = {
	.name = "sample",
	.file = REPORT,
	.missing = "it comes with macOS; on Linux use --with perf",
	.began = "Sampling process",
	.ended = (const char *const[]){"Sampling completed", NULL},
	.remedies =
		(const struct remedy[]){{"cannot examine process",
					 "the process must still be running and be yours; one of "
					 "another user or with the hardened runtime needs sudo"},
					{0}},
	.accepts = accepts,
	.compose = compose,
	.finish = judge,
};
