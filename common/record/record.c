#include "record/record.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/date.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/number.h"
#include "base/program.h"
#include "base/said.h"
#include "base/secrets.h"
#include "binary/layout.h"
#include "input/xctrace.h"
#include "record/keep_binary.h"
#include "record/leftovers.h"
#include "record/processes.h"
#include "record/recorder.h"
#include "record/supervise.h"
#include "sample/facts.h"

/* The command of a recording, as it is shown and kept. */

/* What a shell calls the process that it has just launched. */
#define LAUNCHED_PID "$!"

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789"

static struct str name_of(const char *setting)
{
	return (struct str){setting, strcspn(setting, "=")};
}

/* The program's own arguments, after "--", may also have an --env. */
static bool is_setting(struct words argv, size_t at)
{
	for (size_t i = 0; i < at; i++)
		if (strcmp(argv.items[i], "--") == 0)
			return false;
	return at && strcmp(argv.items[at - 1], "--env") == 0;
}

/* The recorder's command. If the recorder launches, that ends with the program's arguments. */
static struct words shown_argv(const struct capture *capture)
{
	size_t arguments =
		capture->program && capture->recorder->launches ? capture->shown.count - 1 : 0;
	struct words argv = {0};

	for (size_t i = 0; i < capture->argv.count - arguments; i++)
		words_add(&argv, capture->argv.items[i]);
	for (size_t i = 1; i <= arguments; i++)
		words_add(&argv, capture->shown.items[i]);
	return argv;
}

static void add_setting(struct buf *to, const char *setting, bool values)
{
	struct str name = name_of(setting);

	shell_quote(to, name);
	buf_add_char(to, '=');
	if (values && strcmp(secrets_mask_label(setting), setting) == 0)
		shell_quote(to, str_of(setting + name.size + 1));
	else if (strspn(setting, NAME_LETTERS) == name.size)
		buf_printf(to, "\"$%.*s\"", STR_ARG(name));
}

static void add_launch(struct buf *to, const struct capture *capture, bool values)
{
	const struct record_request *request = capture->request;

	if (request->settings.count)
		buf_add(to, STR("env "));
	for (size_t i = 0; i < request->settings.count; i++) {
		add_setting(to, request->settings.items[i], values);
		buf_add_char(to, ' ');
	}
	for (size_t i = 0; i < capture->shown.count; i++) {
		shell_quote(to, str_of(capture->shown.items[i]));
		buf_add_char(to, ' ');
	}
	if (request->target_stdout && strcmp(request->target_stdout, "-") != 0) {
		buf_add(to, STR(">>"));
		shell_quote(to, str_of(request->target_stdout));
		buf_add_char(to, ' ');
	}
	buf_add(to, STR("& "));
}

/*
 * One line for a shell. A variable of --env is set from the shell's own, unless `values` is set and
 * it holds no credential.
 */
static void record_command_add(struct buf *to, const struct capture *capture, bool values)
{
	struct words argv = shown_argv(capture);
	bool launched_here = capture->program && !capture->recorder->launches;

	if (launched_here)
		add_launch(to, capture, values);
	for (size_t i = 0; i < argv.count; i++) {
		if (launched_here && argv.items[i] == capture->process)
			buf_add(to, STR(LAUNCHED_PID));
		else if (is_setting(argv, i))
			add_setting(to, argv.items[i], values);
		else
			shell_quote(to, str_of(argv.items[i]));
		buf_add_char(to, i + 1 < argv.count ? ' ' : '\n');
	}
}

static void set_words(struct new_run *run, const char *key, struct words words, bool only_names)
{
	json_t *array = json_array();

	for (size_t i = 0; i < words.count; i++)
		json_array_append_new(array, json_of_text(only_names || is_setting(words, i)
								  ? name_of(words.items[i])
								  : str_of(words.items[i])));
	if (words.count)
		json_object_set(run->metadata, key, array);
	json_decref(array);
}

/* Writes command.txt and the keys of the metadata, without the values. */
static bool record_command_keep(const struct capture *capture, struct error *error)
{
	int fd = new_run_create(capture->run, RUN_COMMAND, error);
	struct buf line = {0};

	if (fd < 0)
		return false;
	set_words(capture->run, "command", shown_argv(capture), false);
	set_words(capture->run, "launched", capture->shown, false);
	set_words(capture->run, "environment", capture->request->settings, true);
	record_command_add(&line, capture, false);
	if (!write_all(fd, buf_str(&line)))
		fail(error, "%s/" RUN_COMMAND ": %s", capture->folder, strerror(errno));
	close(fd);
	buf_free(&line);
	return !error->message;
}

#define LOG "recorder.log"

static const char *as_operand(const char *path)
{
	return lasting(path_as_operand(str_of(path), ""));
}

/* The file that runs when a command or an application is launched, or NULL. */
static const char *executable_of(const char *name)
{
	struct names images = {0};

	if (layout_is_bundle(str_of(name)) && path_is_directory(name))
		layout_main_images(name, &images);

	const char *found = lasting(child_find(images.count ? images.items[0] : name));

	names_free(&images);
	return found;
}

static bool cannot_run(const char *name, struct error *error)
{
	struct words shown = secrets_mask_words((struct words){&name, 1});

	fail(error, "cannot run %s: %s", shown.items[0],
	     access(name, F_OK) != 0 ? "there is no such program"
	     : strchr(name, '/')     ? "it is not an executable file"
				     : "it is not on PATH; put ./ before it");
	secrets_free_words(&shown);
	return false;
}

/* Sets `program` or `process`, as far as it gets. What is on a device cannot be checked here. */
static bool find_target(struct capture *capture, struct error *error)
{
	const struct record_request *request = capture->request;
	const char *name = request->command.count ? request->command.items[0] : NULL;

	capture->program = name;
	capture->process = request->attach;
	if (name && !request->device) {
		const char *found = executable_of(name);

		if (!found)
			return cannot_run(name, error);
		if (!capture->recorder->launches || !strchr(name, '/'))
			capture->program = path_is_directory(name) && capture->recorder->launches
						   ? name
						   : found;
		capture->wrapped = wrappers_look_through(request->command, request->settings);
		if (capture->wrapped.missing)
			return cannot_run(capture->wrapped.missing, error);
	} else if (request->attach && capture->recorder == &perf_recorder) {
		pid_t pid = process_find(request->attach, error);

		if (pid)
			capture->process = lasting(format_new("%d", (int)pid));
	}
	return !error->message;
}

static bool prepare(struct capture *capture, struct error *error)
{
	const struct record_request *request = capture->request;
	struct optional_number interval = request->poll_interval;

	capture->shown = secrets_mask_words(request->command);
	echoes_find(&capture->echoes, request->command, request->settings);
	capture->recorder = recorder_choose(request, error);
	return capture->recorder &&
	       snapshotter_prepare(&capture->snapshotter, request->endpoints,
				   interval.given ? interval.value : NS_PER_SECOND, error);
}

static void capture_free(struct capture *capture)
{
	secrets_free_words(&capture->shown);
	echoes_free(&capture->echoes);
}

static bool hides_arguments(const struct capture *capture)
{
	for (size_t i = 0; i < capture->shown.count; i++)
		if (strcmp(capture->shown.items[i], capture->request->command.items[i]) != 0)
			return true;
	return false;
}

bool record_dry_run(const struct record_request *request, struct buf *to, struct error *error)
{
	struct capture capture = {request, .out = request->target_stdout};
	struct error elsewhere = {0};

	if (!prepare(&capture, error)) {
		capture_free(&capture);
		return false;
	}
	/* The command may be meant for another machine. */
	find_target(&capture, &elsewhere);
	error_clear(&elsewhere);
	capture.folder = as_operand(lasting(new_run_name(request->output, request->label)));
	if (capture.program && !capture.recorder->launches)
		capture.process = LAUNCHED_PID;
	capture.recorder->compose(&capture);
	record_command_add(to, &capture, true);
	if (hides_arguments(&capture))
		note("to run this line, put the true values in place of " REDACTED);
	capture_free(&capture);
	return true;
}

static void describe(const struct capture *capture)
{
	const struct record_request *request = capture->request;
	const char *target = capture->wrapped.path    ? capture->wrapped.name
			     : request->command.count ? capture->shown.items[0]
						      : request->attach;
	struct new_run *run = capture->run;
	struct utsname system;

	new_run_set_text(run, "recorder", capture->recorder->name);
	new_run_set_text(run, "recording", capture->recorder->file);
	new_run_set_text(run, "template", template_full_name(request));
	new_run_set_text(run, "target", target ? target : "all processes");
	new_run_set_text(run, "device", request->device);
	new_run_set_text(run, "xt_version", XT_VERSION);
	if (!request->device && uname(&system) == 0)
		new_run_set_text(run, "os",
				 lasting(format_new("%s %s", system.sysname, system.release)));
}

/* Before the recording, since a build may replace the file while that runs. */
static void keep_target(const struct capture *capture)
{
	const char *path = capture->wrapped.path ? capture->wrapped.path : capture->program;
	struct error ignored = {0};

	if (capture->process && !capture->request->device)
		path = lasting(process_executable(process_find(capture->process, &ignored)));
	if (path)
		keep_binary(capture->run, path);
	error_clear(&ignored);
}

/* The name of the command's output within that folder, or NULL if it is elsewhere. Never freed. */
static const char *out_within(const struct capture *capture, const char *folder)
{
	struct str out = str_of(capture->out);
	struct str name = path_base(out);

	if (!folder || !out.size || str_is(out, "-"))
		return NULL;

	const char *parent =
		lasting(format_new("%.*s.", STR_ARG(str_between(out.data, name.data))));
	const char *place = lasting(realpath(parent, NULL));
	const char *root = lasting(realpath(folder, NULL));

	if (!place || !root || !str_starts(str_of(place), root) ||
	    !strchr("/", place[strlen(root)]))
		return NULL;
	return lasting(format_new(".%s/%.*s", place + strlen(root), STR_ARG(name)));
}

static int open_log(const char *path)
{
	return open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

static bool set_up(struct capture *capture, struct error *error)
{
	const struct record_request *request = capture->request;
	const char *log = lasting(new_run_file(capture->run, LOG));
	const char *doomed = out_within(capture, capture->run->replaced);

	capture->folder = as_operand(capture->run->folder);
	capture->log = open_log(log);
	if (capture->log < 0)
		return fail(error, "%s: %s", log, strerror(errno));
	if (doomed) {
		capture->out = lasting(new_run_file(capture->run, doomed));
		if (!make_parents(capture->out))
			return fail(error, "%s: %s", request->target_stdout, strerror(errno));
	}
	describe(capture);
	keep_target(capture);
	if (interruptions())
		return fail(error, "stopped before the recording began");
	if (request->stop_existing)
		processes_end_running(capture->wrapped.path
					      ? capture->wrapped.path
					      : executable_of(request->command.items[0]));
	if (capture->program && !capture->recorder->launches) {
		const char *out = capture->out;
		struct launch_request launch = {capture->program,
						request->command,
						request->settings,
						str_is(str_of(out), "-") ? NULL : out,
						capture->recorder->greeting != NULL,
						capture->wrapped.execs};

		if (!launch_start(&capture->launch, &launch, error))
			return false;
		capture->process = lasting(format_new("%d", (int)capture->launch.pid));
	}
	capture->recorder->compose(capture);
	return record_command_keep(capture, error) && new_run_save(capture->run, error);
}

/* As a shell gives it. */
static int exit_code(int status)
{
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static bool program_failed(const struct capture *capture)
{
	return capture->launch.ended && capture->launch.status && !capture->interrupted;
}

/* NULL if it is unknown. */
static const char *end_of(const struct capture *capture)
{
	struct error gone = {0};

	if (capture->request->attach)
		process_find(capture->process, &gone);

	bool has_ended = capture->launch.ended || gone.message;

	error_clear(&gone);
	if (capture->interrupted)
		return END_STOPPED;
	if (has_ended)
		return END_EXIT;
	return capture->request->duration.given ? END_TIME_LIMIT : NULL;
}

static void end_target(struct capture *capture)
{
	struct launch *launch = &capture->launch;
	struct buf ending = {0};

	/* A Ctrl-C has reached it too, and it may be tidying up. */
	launch_ends_within(launch, capture->interrupted ? NS_PER_SECOND : 0);
	launch_end(launch);
	if (launch->ended)
		new_run_set_number(capture->run, "target_status", exit_code(launch->status));
	/* xctrace says itself why it ended. */
	if (capture->recorder != &xctrace_recorder)
		new_run_set_text(capture->run, "end", end_of(capture));
	child_add_ending(&ending, launch->status);
	if (program_failed(capture))
		note("%s %s", capture->wrapped.path ? capture->wrapped.name : capture->program,
		     buf_cstr(&ending));
	buf_free(&ending);
}

/* Once the log is whole, since a recorder may write a credential in pieces. */
static void mask_log(struct capture *capture)
{
	if (capture->log < 0 || !capture->echoes.secrets.count)
		return;

	const char *path = lasting(new_run_file(capture->run, LOG));
	int unmasked = capture->log;

	unlink(path);
	capture->log = open_log(path);
	if (capture->log < 0 ||
	    !echoes_copy(&capture->echoes, unmasked, capture->log, ECHO_IN_MESSAGES))
		note("%s: %s", path, strerror(errno));
	close(unmasked);
}

static const char *advice_for(const struct capture *capture, struct str said)
{
	if (capture->recorder == &xctrace_recorder && !capture->began &&
	    xctrace_lacks_xcode(capture->status, said))
		return lasting(format_new("%s; or record with --with sample, which needs no Xcode",
					  NEEDS_XCODE));
	for (const struct remedy *remedy = capture->recorder->remedies; remedy->message; remedy++)
		if (str_contains_nocase(said, str_of(remedy->message)))
			return remedy->advice;
	return NULL;
}

/* Adds how the recorder ended, what it said last, and what to do about that. */
static void add_account(struct buf *to, const struct capture *capture)
{
	struct buf said = {0};

	said_add_tail(&said, capture->log);

	const char *advice = advice_for(capture, buf_str(&said));

	buf_printf(to, "%s ", capture->recorder->name);
	child_add_ending(to, capture->status);
	if (advice)
		buf_printf(to, "; %s", advice);
	said_add_last_lines(to, capture->recorder->name, str_trim(buf_str(&said)));
	buf_free(&said);
}

static void note_odd_ending(const struct capture *capture)
{
	enum { TARGET_DID_NOT_SUCCEED = 54, AFTER_SIGINT = 130 };
	int code = exit_code(capture->status);
	struct buf account = {0};

	add_account(&account, capture);
	if (code == TARGET_DID_NOT_SUCCEED && capture->recorder == &xctrace_recorder)
		note("the recording is good; xctrace exited with status 54, as it does when the "
		     "program fails or is stopped");
	else if (code && code != AFTER_SIGINT)
		note("the recording can be read, but %s", buf_cstr(&account));
	buf_free(&account);
}

static enum capture_result judge(struct capture *capture, struct error *error)
{
	struct error cause = {0};
	struct buf account = {0};

	new_run_set_number(capture->run, "recorder_status", exit_code(capture->status));
	if (capture->began)
		capture_set_start(capture, capture->began);

	enum capture_result result = capture->recorder->finish(capture, &cause);

	if (cause.message) {
		add_account(&account, capture);
		fail(error, "%s%s%s", cause.message, strchr(cause.message, '\n') ? "\n" : ": ",
		     buf_cstr(&account));
	} else if (result == CAPTURE_GOOD) {
		note_odd_ending(capture);
	} else if (capture->run->replaced || program_failed(capture)) {
		fail(error, "the recording has no samples%s",
		     capture->run->replaced ? ", so it replaces nothing" : "");
	} else {
		note("the recording has no samples: the program was idle, or ended too soon");
	}
	error_clear(&cause);
	buf_free(&account);
	return result;
}

static void give_up(const struct capture *capture, enum capture_result result, struct error *error)
{
	struct new_run *run = capture->run;
	bool has_snapshots = json_object_get(run->metadata, "snapshots") != NULL;
	bool has_output = out_within(capture, run->folder) && path_is_file(capture->out);
	/* Without samples, a bundle may still hold signposts. */
	bool has_tables = result == CAPTURE_EMPTY && capture->recorder == &xctrace_recorder;

	if (result == CAPTURE_DOUBTFUL || has_tables || has_snapshots || has_output) {
		new_run_save(run, error);
		new_run_set_aside(run);
		note("what there is of the failed run stays in %s", run->folder);
	} else {
		new_run_discard(run);
	}
}

char *record(const struct record_request *request, struct error *error)
{
	struct capture capture = {request, .out = request->target_stdout, .log = -1};
	enum capture_result result = CAPTURE_NOTHING;
	char *path = NULL;

	if (prepare(&capture, error) && find_target(&capture, error)) {
		catch_interruptions();
		capture.run = new_run_begin(request->output, request->label, request->force, error);
	}
	if (!capture.run) {
		capture_free(&capture);
		return NULL;
	}
	if (set_up(&capture, error) &&
	    (capture.recorder != &xctrace_recorder || leftovers_watch(&capture.leftovers, error)))
		supervise(&capture, error);
	end_target(&capture);
	mask_log(&capture);
	if (!error->message)
		result = judge(&capture, error);
	snapshotter_wait(&capture.snapshotter);
	leftovers_remove(&capture.leftovers);
	if (capture.log >= 0)
		close(capture.log);
	if (error->message)
		give_up(&capture, result, error);
	else if (new_run_commit(capture.run, error))
		path = str_dup(str_of(as_operand(capture.run->path)));
	/* After a Ctrl-C, a shell drops the command that was waiting for the path. */
	if (path && interruptions() && !isatty(STDOUT_FILENO))
		note("the run is in %s", path);
	new_run_free(capture.run);
	capture_free(&capture);
	return path;
}
