/* One endpoint's request: its URL, its limits, and what its outcome means. */
#ifndef XT_POLL_REQUEST_H
#define XT_POLL_REQUEST_H

#include <curl/curl.h>

#include "poll/poll.h"
#include "poll/secrets.h"

struct request {
	CURL *handle;
	char *url;    /* without the login */
	char *origin; /* scheme, host and port */
	struct buf received;
	uint64_t max_bytes;
	int redirects;
	bool running;
};

/* Adds the credentials in the URL to `secrets`. */
struct request *request_new(struct str url, uint64_t max_bytes, struct secrets *secrets,
			    struct error *error);
void request_free(struct request *request);

/* Readies the handle for a new tick. */
void request_reset(struct request *request, struct curl_slist *headers);
/* After a transfer: whether the handle must run again, as it was redirected within its origin. */
bool request_follow(struct request *request, CURLcode result);
/* After the last transfer: whether `received` is the whole body of a good answer. */
bool request_succeeded(const struct request *request, CURLcode result, struct error *error);

#endif
