#include "record/supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/child.h"
#include "base/date.h"
#include "base/file.h"
#include "base/program.h"

enum {
	GLANCE_MS = 10,
	SECONDS_TO_START = 45,
	SECONDS_TO_GIVE_UP = 5,
	BLOCK = 64 * 1024,
	LONGEST_LINE = 4096, /* of those that are looked at */
};

enum phase { STARTING, RECORDING, SAVING };
enum { OUT, ERRORS, STREAMS };

struct watch {
	struct capture *capture;
	struct error *error;
	pid_t pid;
	struct pollfd streams[STREAMS];
	struct buf lines[STREAMS]; /* the unfinished one of each */
	int relay;
	enum phase phase;
	int64_t deadline; /* of this phase, on the steady clock; or 0 */
	bool signalled;
	bool timed_out;
	int answered; /* interruptions */
};

static volatile sig_atomic_t interruption_count;

static void count_interruption(int number)
{
	(void)number;
	interruption_count++;
}

void catch_interruptions(void)
{
	static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
	struct sigaction action = {.sa_handler = count_interruption, .sa_flags = SA_RESTART};
	struct sigaction before;

	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		sigaction(numbers[i], &action, &before);
		/* Under nohup SIGHUP is ignored, and must stay so. */
		if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN)
			signal(SIGHUP, SIG_IGN);
	}
}

int interruptions(void)
{
	return interruption_count;
}

static int64_t from_now(uint64_t ns)
{
	return steady_now() + (int64_t)(ns < INT64_MAX / 2 ? ns : INT64_MAX / 2);
}

static void go_on_to_saving(struct watch *watch)
{
	if (watch->phase == SAVING)
		return;
	watch->phase = SAVING;
	watch->deadline = 0;
	watch->capture->ended = date_now();
	snapshotter_stop(&watch->capture->snapshotter);
}

static void announce_saving(struct watch *watch)
{
	if (watch->phase == RECORDING)
		note("saving");
	go_on_to_saving(watch);
}

static void stop(struct watch *watch)
{
	if (watch->signalled || watch->phase == SAVING)
		return;
	watch->signalled = true;
	kill(watch->pid, SIGINT);
	if (watch->phase == STARTING)
		watch->deadline = from_now(SECONDS_TO_GIVE_UP * NS_PER_SECOND);
	else
		announce_saving(watch);
}

static void begin(struct watch *watch)
{
	struct capture *capture = watch->capture;

	capture->began = date_now();
	watch->phase = RECORDING;
	watch->deadline = capture->stop_after_ns ? from_now(capture->stop_after_ns) : 0;
	if (watch->signalled) {
		announce_saving(watch);
		return;
	}
	if (!capture->recorder->launches)
		note("recording with %s; Ctrl-C stops", capture->recorder->name);
	launch_release(&capture->launch);
	snapshotter_start(&capture->snapshotter, capture->run);
}

static void take_line(struct watch *watch, struct str line)
{
	const struct recorder *recorder = watch->capture->recorder;

	line = str_trim(line);
	if (watch->phase == STARTING && str_starts(line, recorder->began))
		begin(watch);
	for (const char *const *ended = recorder->ended; *ended; ended++)
		if (str_starts(line, *ended))
			announce_saving(watch);
}

/* With "--target-stdout -" the text is also the program's own, which stays as it is. */
static void pass_on(const struct capture *capture, struct str text)
{
	if (str_is(str_of(capture->out), "-"))
		write_all(STDERR_FILENO, text);
	else
		echoes_write(&capture->echoes, STDERR_FILENO, text, ECHO_IN_MESSAGES);
}

/* False if there was nothing to read. */
static bool read_stream(struct watch *watch, int which)
{
	const struct recorder *recorder = watch->capture->recorder;
	struct pollfd *stream = &watch->streams[which];
	struct buf *line = &watch->lines[which];
	char block[BLOCK];
	ssize_t size = stream->fd < 0 ? -1 : read(stream->fd, block, sizeof(block));

	if (size == 0) {
		close(stream->fd);
		stream->fd = -1;
	}
	if (size <= 0)
		return false;
	if (which == ERRORS || !recorder->greeting)
		write_all(watch->capture->log, (struct str){block, (size_t)size});
	if (which == OUT && recorder->launches)
		pass_on(watch->capture, (struct str){block, (size_t)size});
	for (ssize_t i = 0; i < size; i++)
		if (block[i] == '\n') {
			take_line(watch, buf_str(line));
			line->size = 0;
		} else if (line->size < LONGEST_LINE) {
			buf_add_char(line, block[i]);
		}
	return true;
}

static void relay_output(struct watch *watch)
{
	if (watch->capture->relay && watch->relay < 0)
		watch->relay = open(watch->capture->relay, O_RDONLY | O_CLOEXEC);
	if (watch->relay >= 0)
		copy_rest(watch->relay, STDERR_FILENO);
}

/* sample goes on to save by itself once the program has ended; perf would wait for its children. */
static void follow_program(struct watch *watch, int64_t patience)
{
	if (watch->phase != RECORDING || !launch_ends_within(&watch->capture->launch, patience))
		return;
	if (watch->capture->recorder->greeting)
		stop(watch);
	announce_saving(watch);
}

static void answer_interruptions(struct watch *watch)
{
	if (watch->answered == interruptions())
		return;
	watch->answered = interruptions();
	watch->capture->interrupted = true;
	if (watch->phase == SAVING)
		note("%s (process %d) is still saving, and to stop it would lose the recording",
		     watch->capture->recorder->name, (int)watch->pid);
	/*
	 * A Ctrl-C may be ending the program, and a signal would then interrupt the recorder's
	 * save.
	 */
	follow_program(watch, 100 * NS_PER_MS);
	stop(watch);
}

static void step(struct watch *watch)
{
	poll(watch->streams, STREAMS, GLANCE_MS);
	read_stream(watch, OUT);
	read_stream(watch, ERRORS);
	answer_interruptions(watch);
	relay_output(watch);
	follow_program(watch, 0);
	leftovers_look(&watch->capture->leftovers, watch->pid);
	if (!watch->deadline || steady_now() < watch->deadline)
		return;
	watch->deadline = 0;
	if (watch->signalled)
		kill(-watch->pid, SIGKILL);
	else
		watch->timed_out = watch->phase == STARTING;
	stop(watch);
}

/* Returns the end of the recorder's standard input that stays open while it runs, or -1. */
static int start(struct watch *watch)
{
	const struct recorder *recorder = watch->capture->recorder;
	struct words argv = watch->capture->argv;
	int input[2];
	int out[2];
	int errors[2];

	words_add(&argv, NULL);
	if (!child_pipe(input) || !child_pipe(out) || !child_pipe(errors)) {
		fail(watch->error, "cannot make a pipe: %s", strerror(errno));
		return -1;
	}
	write_all(input[1], str_of(recorder->greeting));
	watch->pid = child_start_apart(argv.items, recorder->greeting ? input[0] : CHILD_NULL,
				       out[1], errors[1]);
	if (watch->pid < 0)
		fail(watch->error, "cannot run %s: %s; %s", recorder->name, strerror(errno),
		     recorder->missing);
	close(input[0]);
	close(out[1]);
	close(errors[1]);
	watch->streams[OUT] = (struct pollfd){.fd = out[0], .events = POLLIN};
	watch->streams[ERRORS] = (struct pollfd){.fd = errors[0], .events = POLLIN};
	fcntl(out[0], F_SETFL, O_NONBLOCK);
	fcntl(errors[0], F_SETFL, O_NONBLOCK);
	return input[1];
}

bool supervise(struct capture *capture, struct error *error)
{
	const struct recorder *recorder = capture->recorder;
	struct optional_number timeout = capture->request->start_timeout;
	uint64_t patience = timeout.given ? timeout.value : SECONDS_TO_START * NS_PER_SECOND;
	struct watch watch = {capture, error, .relay = -1, .deadline = from_now(patience)};
	int input = start(&watch);

	if (input < 0)
		return false;
	while (watch.pid > 0 && !child_ends_within(watch.pid, 0, &capture->status))
		step(&watch);
	/* perf sees a program end a moment before its status can be had. */
	if (recorder->greeting && capture->began && !watch.signalled)
		launch_ends_within(&capture->launch, NS_PER_SECOND);

	/* What is left is read only for the log: there is nobody to start or stop any more. */
	watch.signalled = true;
	if (capture->began)
		go_on_to_saving(&watch);
	for (int which = 0; which < STREAMS; which++) {
		/* A program that outlives the recorder could write for ever. */
		for (int64_t end = from_now(NS_PER_SECOND);
		     read_stream(&watch, which) && steady_now() < end;)
			continue;
		if (watch.streams[which].fd >= 0)
			close(watch.streams[which].fd);
		buf_free(&watch.lines[which]);
	}
	close(input);
	relay_output(&watch);
	if (watch.relay >= 0) {
		close(watch.relay);
		unlink(capture->relay);
	}
	if (watch.timed_out && watch.phase == STARTING)
		fail(error,
		     "%s had not begun to record after %g s; allow more with --start-timeout%s",
		     recorder->name, (double)patience / NS_PER_SECOND,
		     capture->request->device
			     ? ". A simulator hangs in Xcode 26.4 and later: record this Mac with "
			       "--all, and choose the process with --pid when reading"
			     : "");
	return !error->message;
}
