/* The lines of xt-poll: each numeric field over time, and when an endpoint failed. */
#ifndef XT_FIGURES_SNAPSHOTS_H
#define XT_FIGURES_SNAPSHOTS_H

#include "base/error.h"
#include "base/intern.h"
#include "base/reader.h"
#include "sample/intervals.h"

/*
 * All times are nanoseconds since the epoch, and all texts are in stream form and kept until the
 * program ends.
 */
struct point {
	int64_t time;
	double value;
};

/* A field has at least one point, and its points are in order of time. */
struct field {
	struct str name; /* such as "status.queue.depth"; an array gives NAME.max and NAME.sum */
	size_t endpoint; /* its number, or DERIVED */
	LIST(struct point) points;
};

#define DERIVED SIZE_MAX

struct failure {
	int64_t time;
	size_t endpoint;
	struct str cause;
};

struct endpoint {
	struct str name;
	uint64_t answers;
};

struct snapshots {
	LIST(int64_t) ticks;
	LIST(struct endpoint) endpoints;
	LIST(struct field) fields;
	LIST(struct failure) failures; /* by endpoint, then time */
	int64_t interval;	       /* the usual time between ticks, or 0 if there is one */
	/* The first and last tick at which any endpoint answered. */
	bool has_answers;
	int64_t first_good;
	int64_t last_good;
	bool cut_off;	  /* the last line was not whole, and is left out */
	bool lost_fields; /* there were too many to keep */
	bool in_period;	  /* some lie in the period that was asked for */
	size_t outside;	  /* and this many others are left out */
	/* What is shown as time 0: the first tick, until the caller sets the recording's start. */
	int64_t origin;

	struct intern endpoint_names;
	struct intern field_names;
};

struct period {
	int64_t from;
	int64_t to;
};

/*
 * Keeps the snapshots in the period, or all of them if none lies in it. Free them even after a
 * failure.
 */
bool snapshots_read(struct snapshots *snapshots, struct reader *reader, struct period period,
		    struct error *error);
void snapshots_free(struct snapshots *snapshots);

/* Adds the field that a text such as "lag=status.a - status.b" defines, with + - * and /. */
bool snapshots_derive(struct snapshots *snapshots, const char *text, struct error *error);

/* Whether a tick is missing between those two times. */
static inline bool snapshots_have_gap(const struct snapshots *snapshots, int64_t from, int64_t to)
{
	return snapshots->interval && to - from > snapshots->interval + snapshots->interval / 2;
}

/* The point of that very time, or NULL. */
const struct point *field_point_at(const struct field *field, int64_t time);

/*
 * Only the way a field changes tells a running total from a level. The later values of this enum
 * are more likely to be totals.
 */
enum course {
	COURSE_FALLS,	   /* at some step */
	COURSE_RISES_LATE, /* not at the first step */
	COURSE_RISES_EARLY,
	COURSE_RISES_ON, /* at the first step and the last, whatever pause lies between */
};

struct field_figures {
	struct point least; /* the first of each */
	struct point most;
	double change; /* from the first point to the last */
	double per_s;  /* of that; NAN for a single point */
	double travel; /* all its steps, up or down */
	size_t rises;  /* how many steps went up */
	enum course course;
};

struct field_figures field_figures(const struct field *field);

/*
 * Adds the stretches between neighbouring ticks in which the field rose, and those in which it did
 * not, joined and counted from the origin. What lies in a gap, or before the origin, is in neither.
 * A climb of less than a twentieth of the greatest is no rise, nor is a step under a tenth of its
 * climb's mean.
 */
void field_phases(const struct snapshots *snapshots, const struct field *field,
		  struct intervals *rising, struct intervals *otherwise);

/*
 * The fields that changed, the most informative first: derived ones, then levels by how far they
 * swung, then counters. The list ends with NULL, and is to be freed.
 */
const struct field **snapshots_rank(const struct snapshots *snapshots);

#endif
