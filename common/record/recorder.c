#include "record/recorder.h"

#include <signal.h>

#include "base/child.h"
#include "base/date.h"
#include "base/intern.h"
#include "base/program.h"
#include "input/xctrace.h"
#include "table/catalogue.h"

#ifdef __APPLE__
#define ON_A_MAC true
#else
#define ON_A_MAC false
#endif

enum { SECONDS_FOR_VERSION = 10 };

const char *template_full_name(const struct record_request *request)
{
	struct str asked = str_of(request->template_name ? request->template_name : "time");

	return known_template(asked)->name ? known_template(asked)->name : asked.data;
}

void words_printf(struct words *words, const char *format, ...)
{
	struct buf word = {0};
	va_list arguments;

	va_start(arguments, format);
	buf_vprintf(&word, format, arguments);
	va_end(arguments);
	words_add(words, str_keep(buf_str(&word)).data);
	buf_free(&word);
}

void capture_set_start(struct capture *capture, int64_t date)
{
	new_run_set_date(capture->run, "start_date", date);
	if (capture->ended > date)
		new_run_set_number(capture->run, "duration_ns", capture->ended - date);
	/* perf's clock starts while it sets up, and the program is held until that is done. */
	if (capture->launch.ended && capture->recorder->greeting && capture->began > date)
		new_run_set_number(capture->run, "lead_in_ns", capture->began - date);
}

/*
 * The Command Line Tools have a stub of that name, so it has to be tried. One that is slow to
 * answer is the real xctrace.
 */
static bool xctrace_works(void)
{
	struct words argv = xctrace_words();
	int status = 0;

	words_add(&argv, "version");
	words_add(&argv, NULL);

	pid_t child = child_start(argv.items, CHILD_NULL, CHILD_NULL, CHILD_NULL);

	if (child > 0 && !child_ends_within(child, SECONDS_FOR_VERSION * NS_PER_SECOND, &status)) {
		kill(child, SIGKILL);
		child_wait(child);
	}
	return child > 0 && status == 0;
}

static const struct recorder *default_recorder(const struct record_request *request)
{
	bool has_xctrace = xctrace_chosen() && lasting(child_find(xctrace_chosen()));
	struct error unfit = {0};

	if (!ON_A_MAC && !sample_chosen())
		return has_xctrace ? &xctrace_recorder : &perf_recorder;

	bool sample_would_do = sample_recorder.accepts(request, &unfit) && !request->device;

	error_clear(&unfit);
	if (!sample_would_do || xctrace_works())
		return &xctrace_recorder;
	note("there is no Xcode, so this records with sample, which counts waiting as well as "
	     "work");
	return &sample_recorder;
}

static bool is_setting(const char *text)
{
	return text[0] != '=' && strchr(text, '=');
}

static bool makes_sense(const struct record_request *request, struct error *error)
{
	const char *for_launch = request->settings.count  ? "--env"
				 : request->target_stdout ? "--target-stdout"
				 : request->stop_existing ? "--stop-existing"
							  : NULL;

	if ((request->attach != NULL) + request->all + (request->command.count > 0) != 1)
		return fail(error,
			    "name one thing to record: -p PID, -p NAME, --all or -- COMMAND");
	if (for_launch && !request->command.count)
		return fail(error, "%s applies only to a COMMAND that is launched", for_launch);
	if (request->stop_existing && request->device)
		return fail(error, "--stop-existing cannot reach the processes of a device");
	if (str_is(str_of(request->target_stdout), "--"))
		return fail(error, "--target-stdout takes a file, or - for standard error");
	if (request->attach && (!*request->attach || *request->attach == '-'))
		return fail(error, "-p takes the id or the name of a process");
	if (request->output && !*request->output)
		return fail(error, "-o takes the name of a folder");
	if (request->duration.given && request->duration.value < NS_PER_MS)
		return fail(error, "-d takes a time of 1ms or more; leave it out for no limit");
	if (request->frequency.given && !request->frequency.value)
		return fail(error, "--freq takes samples per second, and 0 is too few");
	if (request->poll_interval.given && !request->endpoints.count)
		return fail(error, "--interval applies only to --poll");
	if (request->poll_interval.given && request->poll_interval.value < NS_PER_MS)
		return fail(error, "--interval takes a time of 1ms or more");
	for (size_t i = 0; i < request->settings.count; i++)
		if (!is_setting(request->settings.items[i]))
			return fail(error, "--env takes NAME=VALUE");
	return true;
}

const struct recorder *recorder_choose(const struct record_request *request, struct error *error)
{
	static const struct recorder *const recorders[] = {[WITH_XCTRACE] = &xctrace_recorder,
							   [WITH_SAMPLE] = &sample_recorder,
							   [WITH_PERF] = &perf_recorder};

	if (!makes_sense(request, error))
		return NULL;

	const struct recorder *recorder =
		request->with ? recorders[request->with] : default_recorder(request);

	if (request->device && recorder != &xctrace_recorder)
		fail(error, "%s cannot record a device; that needs --with xctrace", recorder->name);
	if (request->call_graph && recorder != &perf_recorder)
		fail(error, "--call-graph applies only to perf, and not to %s", recorder->name);
	return !error->message && recorder->accepts(request, error) ? recorder : NULL;
}
