#include "poll/poll.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "base/child.h"
#include "base/date.h"
#include "base/program.h"
#include "base/utf8.h"
#include "poll/body.h"
#include "poll/secrets.h"

/* One endpoint's request: its URL, its limits, and what its outcome means. */

struct request {
	CURL *handle;
	char *url;    /* without the login */
	char *origin; /* scheme, host and port */
	struct buf received;
	uint64_t max_bytes;
	int redirects;
	bool running;
};

enum { MOST_REDIRECTS = 5 };

/* To be freed. A part that is absent is empty. */
static char *url_part(CURLU *url, CURLUPart which, unsigned flags)
{
	char *part = NULL;

	curl_url_get(url, which, &part, flags);

	char *copy = str_dup(str_of(part));

	curl_free(part);
	return copy;
}

static CURLU *url_parse(const char *text)
{
	CURLU *url = curl_url();

	if (url && curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK)
		return url;
	curl_url_cleanup(url);
	return NULL;
}

static char *url_origin(CURLU *url)
{
	char *scheme = url_part(url, CURLUPART_SCHEME, 0);
	char *host = url_part(url, CURLUPART_HOST, 0);
	char *port = url_part(url, CURLUPART_PORT, CURLU_DEFAULT_PORT);
	char *origin = format_new("%s://%s:%s", scheme, host, port);

	free(scheme);
	free(host);
	free(port);
	return origin;
}

static bool is_this_machine(CURLU *url)
{
	char *host = url_part(url, CURLUPART_HOST, 0);
	struct str name = str_of(host);
	uint8_t address[4];
	bool local = str_eq_nocase(name, STR("localhost")) || str_ends(name, ".localhost") ||
		     str_is(name, "[::1]") || str_is(name, "0.0.0.0") ||
		     (inet_pton(AF_INET, host, address) == 1 && address[0] == 127);

	free(host);
	return local;
}

/* The login moves from the URL to the handle, where it outlasts a redirect. */
static void take_credentials(CURL *handle, CURLU *url, struct secrets *secrets)
{
	char *user = url_part(url, CURLUPART_USER, 0);
	char *password = url_part(url, CURLUPART_PASSWORD, 0);
	char *query = url_part(url, CURLUPART_QUERY, 0);

	secrets_add_login(secrets, str_of(user), str_of(password));
	secrets_add_query(secrets, str_of(query));
	if (*user || *password) {
		free(user);
		free(password);
		user = url_part(url, CURLUPART_USER, CURLU_URLDECODE);
		password = url_part(url, CURLUPART_PASSWORD, CURLU_URLDECODE);
		curl_easy_setopt(handle, CURLOPT_USERNAME, user);
		curl_easy_setopt(handle, CURLOPT_PASSWORD, password);
	}
	curl_url_set(url, CURLUPART_USER, NULL, 0);
	curl_url_set(url, CURLUPART_PASSWORD, NULL, 0);
	free(user);
	free(password);
	free(query);
}

/* It gets the bytes after decompression, so the limit holds for those. */
static size_t receive(char *data, size_t size, size_t count, void *context)
{
	struct request *request = context;

	if (request->received.size + size * count > request->max_bytes)
		return 0;
	buf_add_bytes(&request->received, data, size * count);
	return size * count;
}

/* Adds the credentials in the URL to `secrets`. */
static struct request *request_new(struct str text, uint64_t max_bytes, struct secrets *secrets,
				   struct error *error)
{
	struct str rest = text, scheme = str_cut(&rest, ':');

	if (!str_starts(rest, "//") ||
	    !(str_eq_nocase(scheme, STR("http")) || str_eq_nocase(scheme, STR("https")))) {
		error_set(error, ERROR_PLAIN, "the URL must start with http:// or https://");
		return NULL;
	}

	char *terminated = str_dup(text);
	CURLU *url = url_parse(terminated);

	free(terminated);
	if (!url) {
		error_set(
			error, ERROR_PLAIN,
			"the URL is malformed; check its host and port, and write a space as %%20");
		return NULL;
	}

	struct request *request = NEW(struct request);
	CURL *handle = curl_easy_init();
	const char *authorities = getenv("CURL_CA_BUNDLE");

	if (!handle)
		die_out_of_memory();
	take_credentials(handle, url, secrets);
	*request = (struct request){.handle = handle,
				    .url = url_part(url, CURLUPART_URL, 0),
				    .origin = url_origin(url),
				    .max_bytes = max_bytes};
	/* A proxy would see the credentials, and reach its own loopback and not ours. */
	if (is_this_machine(url))
		curl_easy_setopt(handle, CURLOPT_PROXY, "");
	if (authorities && *authorities)
		curl_easy_setopt(handle, CURLOPT_CAINFO, authorities);
	curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
	curl_easy_setopt(handle, CURLOPT_WRITEDATA, request);
	curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
	curl_easy_setopt(handle, CURLOPT_USERAGENT, "xt-poll/" XT_VERSION);
	curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
#if LIBCURL_VERSION_NUM >= 0x075700
	/* Otherwise giving up on a request waits for its name lookup. */
	curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
#endif
	curl_url_cleanup(url);
	return request;
}

static void request_free(struct request *request)
{
	curl_easy_cleanup(request->handle);
	free(request->url);
	free(request->origin);
	buf_free(&request->received);
	free(request);
}

/* Readies the handle for a new tick. */
static void request_reset(struct request *request, struct curl_slist *headers)
{
	request->received.size = 0;
	request->redirects = 0;
	curl_easy_setopt(request->handle, CURLOPT_URL, request->url);
	curl_easy_setopt(request->handle, CURLOPT_HTTPHEADER, headers);
}

static const char *redirect_of(const struct request *request)
{
	char *location = NULL;

	curl_easy_getinfo(request->handle, CURLINFO_REDIRECT_URL, &location);
	return location;
}

/* Curl's own following would send our headers on to any host. */
/* After a transfer: whether the handle must run again, as it was redirected within its origin. */
static bool request_follow(struct request *request, CURLcode result)
{
	const char *location = result == CURLE_OK ? redirect_of(request) : NULL;
	CURLU *url = location ? url_parse(location) : NULL;

	if (!url)
		return false;

	char *origin = url_origin(url);
	bool follow = str_eq_nocase(str_of(origin), str_of(request->origin)) &&
		      ++request->redirects <= MOST_REDIRECTS;

	if (follow) {
		request->received.size = 0;
		curl_easy_setopt(request->handle, CURLOPT_URL, location);
	}
	free(origin);
	curl_url_cleanup(url);
	return follow;
}

/* Curl's detailed messages can quote the URL, so only its fixed ones are used. */
/* After the last transfer: whether `received` is the whole body of a good answer. */
static bool request_succeeded(const struct request *request, CURLcode result, struct error *error)
{
	long status = 0, cause = 0;

	curl_easy_getinfo(request->handle, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(request->handle, CURLINFO_OS_ERRNO, &cause);
	if (request->redirects > MOST_REDIRECTS)
		return fail(error, "more than %d redirects", MOST_REDIRECTS);
	if (result == CURLE_OK && redirect_of(request))
		return fail(error,
			    "HTTP %ld to another scheme, host or port, which is not followed",
			    status);
	if (status >= 300)
		return fail(error, "HTTP %ld", status);
	if (result == CURLE_WRITE_ERROR)
		return fail(error, "the body is larger than %" PRIu64 " bytes", request->max_bytes);
	if (result == CURLE_PEER_FAILED_VERIFICATION)
		return fail(error, "the certificate is not trusted, or is for another name; "
				   "CURL_CA_BUNDLE names a file of those to trust");
	if (result == CURLE_COULDNT_CONNECT && cause)
		return fail(error, "cannot connect: %s", strerror((int)cause));
	return result == CURLE_OK || fail(error, "%s", curl_easy_strerror(result));
}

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
