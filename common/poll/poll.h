/*
 * Fetches JSON endpoints side by side, on a fixed grid of ticks. No error, here or in a snapshot,
 * quotes a URL or a header. Only this module uses libcurl.
 */
#ifndef XT_POLL_POLL_H
#define XT_POLL_POLL_H

#include "base/buf.h"
#include "base/error.h"

struct poll_plan {
	uint64_t interval_ns;
	uint64_t duration_ns; /* UINT64_MAX: until stopped */
	uint64_t timeout_ns;  /* less than the interval */
	uint64_t max_bytes;
};

struct poll_answer {
	char *name;
	struct buf body; /* compact JSON, unless there is an error */
	struct error error;
};

struct snapshot {
	int64_t time_ns; /* since 1970, when the requests were sent */
	const struct poll_answer *answers;
	size_t count;
};

struct poller *poller_new(struct poll_plan plan);
void poller_free(struct poller *poller);

/* "NAME=URL", and "Name: value" for every endpoint. */
bool poller_add_endpoint(struct poller *poller, struct str text, struct error *error);
bool poller_add_header(struct poller *poller, struct str text, struct error *error);

/*
 * Waits for the next tick and its answers, which last until the next call. False at the end of the
 * duration, or at once on a signal that poller_stop_on_signals has taken over.
 */
bool poller_next(struct poller *poller, struct snapshot *snapshot);
void poller_stop_on_signals(void);

#endif
