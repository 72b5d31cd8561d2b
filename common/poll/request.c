#include "poll/request.h"

#include <arpa/inet.h>
#include <inttypes.h>

#include "base/program.h"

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

struct request *request_new(struct str text, uint64_t max_bytes, struct secrets *secrets,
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

void request_free(struct request *request)
{
	curl_easy_cleanup(request->handle);
	free(request->url);
	free(request->origin);
	buf_free(&request->received);
	free(request);
}

void request_reset(struct request *request, struct curl_slist *headers)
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
bool request_follow(struct request *request, CURLcode result)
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
bool request_succeeded(const struct request *request, CURLcode result, struct error *error)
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
