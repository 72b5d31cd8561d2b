#include "poll/poll.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/child.h"
#include "base/date.h"
#include "base/program.h"
#include "base/utf8.h"
#include "poll/body.h"
#include "poll/request.h"

struct poller {
	struct poll_plan plan;
	CURLM *transfers;
	struct curl_slist *headers;
	struct secrets secrets;
	LIST(struct request *) requests;
	LIST(struct poll_answer) answers; /* one for each request */
	int64_t start_ns;
	uint64_t next_tick;
};

static volatile sig_atomic_t stopped;
/* Ends a wait, even one that begins just after the signal. */
static int wake[2] = {-1, -1};

static void stop(int signal_number)
{
	int saved = errno;

	if (!stopped && write(wake[1], "", 1) < 0)
		errno = saved;
	stopped = signal_number;
}

void poller_stop_on_signals(void)
{
	struct sigaction action = {.sa_handler = stop, .sa_flags = SA_RESTART};

	if (!child_pipe(wake))
		die("cannot make a pipe: %s", strerror(errno));
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
}

static uint64_t elapsed(const struct poller *poller)
{
	return (uint64_t)(steady_now() - poller->start_ns);
}

struct poller *poller_new(struct poll_plan plan)
{
	struct poller *poller = NEW(struct poller);

	poller->plan = plan;
	if (curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
		poller->transfers = curl_multi_init();
	if (!poller->transfers)
		die("libcurl cannot start");
	return poller;
}

void poller_free(struct poller *poller)
{
	for (size_t i = 0; i < poller->requests.count; i++) {
		curl_multi_remove_handle(poller->transfers, poller->requests.items[i]->handle);
		request_free(poller->requests.items[i]);
		free(poller->answers.items[i].name);
		buf_free(&poller->answers.items[i].body);
		error_clear(&poller->answers.items[i].error);
	}
	free(poller->requests.items);
	free(poller->answers.items);
	curl_multi_cleanup(poller->transfers);
	curl_slist_free_all(poller->headers);
	secrets_free(&poller->secrets);
	free(poller);
}

bool poller_add_endpoint(struct poller *poller, struct str text, struct error *error)
{
	struct str url = text, name = str_trim(str_cut(&url, '='));

	if (!name.size || !url.size || str_find(name, STR("://")))
		return fail(error, "expected NAME=URL, as in status=http://localhost:8080/status");

	struct request *request =
		request_new(str_trim(url), poller->plan.max_bytes, &poller->secrets, error);

	if (!request)
		return false;
	if (utf8_printable_span(name) < name.size)
		error_set(error, ERROR_PLAIN, "the name must be printable UTF-8");
	if (str_is(name, "ts") || str_is(name, "errors"))
		error_set(error, ERROR_PLAIN, "every line has its own '%.*s'; choose another name",
			  STR_ARG(name));
	for (size_t i = 0; i < poller->answers.count; i++)
		if (str_is(name, poller->answers.items[i].name))
			error_set(error, ERROR_PLAIN, "the name '%.*s' is given twice",
				  STR_ARG(name));
	if (error->message) {
		request_free(request);
		return false;
	}
	LIST_PUSH(poller->requests, request);
	LIST_PUSH(poller->answers, (struct poll_answer){.name = str_dup(name)});
	return true;
}

bool poller_add_header(struct poller *poller, struct str text, struct error *error)
{
	struct str value = text, name = str_cut(&value, ':');

	if (!name.size || name.size == text.size || memchr(name.data, ' ', name.size) ||
	    utf8_printable_span(text) < text.size)
		return fail(error, "expected 'Name: value' on one line");

	char *line = str_dup(text);

	poller->headers = curl_slist_append(poller->headers, line);
	free(line);
	if (!poller->headers)
		die_out_of_memory();
	secrets_add_header(&poller->secrets, name, str_trim(value));
	return true;
}

/* Waits for something to happen. False if `until`, counted from the start, has come, or a stop. */
static bool wait_before(struct poller *poller, uint64_t until)
{
	struct curl_waitfd signals = {.fd = wake[0], .events = CURL_WAIT_POLLIN};
	uint64_t now = elapsed(poller);

	if (stopped || now >= until)
		return false;

	/* The system lets a long wait run over by more than a short one. */
	uint64_t ms = (until - now - 1) / NS_PER_MS + 1;

	curl_multi_wait(poller->transfers, &signals, 1, ms < 500 ? (int)ms : 500, NULL);
	return true;
}

/* Moves the transfers on, and returns how many requests have ended. */
static size_t advance(struct poller *poller)
{
	size_t ended = 0;
	int count;

	curl_multi_perform(poller->transfers, &count);
	for (CURLMsg *message; (message = curl_multi_info_read(poller->transfers, &count));) {
		CURLcode result = message->data.result;
		size_t i = 0;

		while (poller->requests.items[i]->handle != message->easy_handle)
			i++;

		struct request *request = poller->requests.items[i];

		request->running = request_follow(request, result);
		if (!request->running) {
			request_succeeded(request, result, &poller->answers.items[i].error);
			ended++;
		}
		curl_multi_remove_handle(poller->transfers, request->handle);
		if (request->running)
			curl_multi_add_handle(poller->transfers, request->handle);
	}
	return ended;
}

static void fetch_all(struct poller *poller, uint64_t deadline)
{
	size_t running = poller->requests.count;

	for (size_t i = 0; i < poller->requests.count; i++) {
		struct request *request = poller->requests.items[i];

		error_clear(&poller->answers.items[i].error);
		request_reset(request, poller->headers);
		request->running = true;
		curl_multi_add_handle(poller->transfers, request->handle);
	}
	do
		running -= advance(poller);
	while (running && wait_before(poller, deadline));

	for (size_t i = 0; i < poller->requests.count; i++) {
		struct request *request = poller->requests.items[i];
		struct poll_answer *answer = &poller->answers.items[i];

		answer->body.size = 0;
		if (request->running) {
			curl_multi_remove_handle(poller->transfers, request->handle);
			error_set(&answer->error, ERROR_PLAIN, "timed out after %g ms",
				  (double)poller->plan.timeout_ns / 1e6);
		} else if (!answer->error.message) {
			body_add_compact(&answer->body, buf_str(&request->received),
					 &poller->secrets, &answer->error);
		}
	}
}

bool poller_next(struct poller *poller, struct snapshot *snapshot)
{
	const struct poll_plan *plan = &poller->plan;
	uint64_t due = poller->next_tick * plan->interval_ns;

	if (!poller->next_tick)
		poller->start_ns = steady_now();
	else if (due >= plan->duration_ns)
		return false;
	while (wait_before(poller, due))
		continue;

	uint64_t now = elapsed(poller);

	if (stopped || (poller->next_tick && now >= plan->duration_ns))
		return false;
	/* Ticks that were missed, as while suspended, leave a gap and not a burst. */
	poller->next_tick = now / plan->interval_ns + 1;
	*snapshot = (struct snapshot){date_now(), poller->answers.items, poller->answers.count};
	fetch_all(poller, now + plan->timeout_ns);
	return !stopped;
}
