/* What is to be recorded, and the three programs that can do it. */
#ifndef XT_RECORD_RECORDER_H
#define XT_RECORD_RECORDER_H

#include "base/buf.h"
#include "base/options.h"
#include "record/echoes.h"
#include "record/launch.h"
#include "record/leftovers.h"
#include "record/new_run.h"
#include "record/snapshotter.h"
#include "record/wrappers.h"

enum { WITH_DEFAULT, WITH_XCTRACE, WITH_SAMPLE, WITH_PERF };
enum { CALL_GRAPH_DEFAULT, CALL_GRAPH_FP, CALL_GRAPH_DWARF };

/* The options of xt-record(1). */
struct record_request {
	int with;
	const char *template_name;
	struct optional_number duration;
	const char *output;
	const char *label;
	bool force;
	/* One of these three is the target. */
	const char *attach;
	bool all;
	struct words command;

	const char *device;
	struct words settings;
	const char *target_stdout;
	bool stop_existing;
	struct optional_number frequency;
	int call_graph;
	bool skips_inlines; /* with perf */
	struct words endpoints;
	struct optional_number poll_interval;
	struct optional_number start_timeout;
};

/* One recording under way. Its texts are never freed. */
struct capture {
	const struct record_request *request;
	const struct recorder *recorder;
	struct new_run *run;
	const char *folder;  /* the run's, in a form that cannot be taken for an option */
	const char *program; /* the file that is launched, or NULL */
	const char *process; /* what to attach to, or NULL */
	const char *out;     /* where --target-stdout is written for now, or NULL */
	struct wrapped_program wrapped;
	struct words shown; /* the command without its credentials; freed with the capture */
	struct echoes echoes;
	struct launch launch;
	struct snapshotter snapshotter;
	struct leftovers leftovers;
	int log;

	struct words argv;
	const char *relay;	/* or NULL: the program's output, on its way to standard error */
	uint64_t stop_after_ns; /* unless 0, the recorder has to be told when the time is up */

	int64_t began; /* dates; 0 if it never did */
	int64_t ended;
	bool interrupted;
	int status; /* the recorder's */
};

enum capture_result {
	CAPTURE_GOOD,
	CAPTURE_EMPTY,	  /* sound, but with no samples */
	CAPTURE_DOUBTFUL, /* unusable, but someone may be able to rescue it */
	CAPTURE_NOTHING,
};

struct remedy {
	const char *message; /* part of what the recorder says */
	const char *advice;
};

struct recorder {
	const char *name;
	const char *file;    /* the recording, in the run directory */
	const char *missing; /* what to do if it cannot be run */
	bool launches;	     /* by itself; and then its standard output is passed on */
	/* If set, it reads this and answers with `began`; a launched program waits for that. */
	const char *greeting;
	/* What lines start with when it records, and when it goes on to save. */
	const char *began;
	const char *const *ended;
	const struct remedy *remedies;

	/* Refuses what it cannot do. */
	bool (*accepts)(const struct record_request *request, struct error *error);
	/* Sets `argv`, and perhaps `relay` and `stop_after_ns`. */
	void (*compose)(struct capture *capture);
	/* Judges what was saved and completes the run. The last two results come with an error. */
	enum capture_result (*finish)(struct capture *capture, struct error *error);
};

extern const struct recorder xctrace_recorder, sample_recorder, perf_recorder;

/* The one that was asked for, or this machine's; NULL if the request does not suit it. */
const struct recorder *recorder_choose(const struct record_request *request, struct error *error);

/* For the recorders themselves. */

/* The name that Instruments has for the template; any other text stands for itself. */
const char *template_full_name(const struct record_request *request);
#define TIME_TEMPLATE "Time Profiler"
#define COUNTERS_TEMPLATE "CPU Counters"
#define POWER_TEMPLATE "Power Profiler"

/* $XT_SAMPLE, or NULL. */
const char *sample_chosen(void);
PRINTF_LIKE(2, 3) void words_printf(struct words *words, const char *format, ...);
/* Sets the start date, and from it the length. */
void capture_set_start(struct capture *capture, int64_t date);

#endif
