/* Weight by function, or by anything else that a sample has. */
#ifndef XT_AGGREGATE_RANKING_H
#define XT_AGGREGATE_RANKING_H

#include "aggregate/categories.h"
#include "aggregate/totals.h"
#include "sample/counters.h"

/* The values of --by and --sort. */
#define RANKING_GROUPINGS "function|line|pc|image|thread|process|core|category|COLUMN"
#define RANKING_ORDERS "self|total|samples|COUNTER"

enum neighbours { NO_NEIGHBOURS, CALLERS, CALLEES };

struct ranking_spec {
	const char *by;	     /* a grouping or any column; NULL means "function" */
	const char *counter; /* a column to sum as well, or NULL */
	/* Ranks only the direct callers or callees of a function, by the weight of that call. */
	enum neighbours neighbours;
	const char *function; /* as name_fit.h takes it */
	/*
	 * For comparing runs. Keys leave out ids and have a pc as an offset in its image, rows have
	 * their squares, and by function each image has a further row, UNNAMED, with the total of
	 * all its frames that have no name.
	 */
	bool portable;
	/* With `by` "category". Unless the ranking is portable, each has a row. */
	struct categories *categories;
};

#define UNNAMED "[unnamed]"

struct ranked {
	struct str key; /* the fields that ranking_key_names lists, separated by tabs */
	struct tally tally;
	struct counter_sum counter;
	double self_squares; /* of the weights of single samples */
	double total_squares;
};

struct ranked_list {
	struct ranked *items; /* the ranking's own */
	size_t count;
	size_t capacity;
	struct str counter; /* the whole name of the spec's */
	bool has_ipc;	    /* instructions and cycles were counted */
};

/* The sample_flags to read with. */
unsigned ranking_sample_flags(const struct ranking_spec *spec);
bool ranking_shows_names(const struct ranking_spec *spec);
/* Whether a total can differ from self. */
bool ranking_has_totals(const struct ranking_spec *spec);
/* Separated by tabs. */
struct str ranking_key_names(const struct ranking_spec *spec);

/* The spec must outlive the ranking. */
struct ranking *ranking_new(const struct ranking_spec *spec);
void ranking_free(struct ranking *ranking);
bool ranking_add(struct ranking *ranking, const struct sample *sample, struct error *error);
/* The index of the row to whose self weight the last sample was added. */
uint32_t ranking_last_row(const struct ranking *ranking);
/* The rows, in no order; NULL if a column or function that the spec names was never seen. */
struct ranked_list *ranking_finish(struct ranking *ranking, struct error *error);
/* The same rows again. */
const struct ranked_list *ranking_rows(const struct ranking *ranking);

/* What a portable ranking saw of an image. */
struct image_use {
	bool seen;
	bool executable; /* it has the name of its process, or a function "main" */
	uint64_t weight; /* the total of its heaviest row */
};

/* By the image's number. */
struct image_use ranking_image_use(const struct ranking *ranking, size_t image);

/* The whole name of the spec's function, once finished. */
struct str ranking_subject(const struct ranking *ranking);

/* The start of the key that says what the row is, without the fields that only add context. */
struct str ranked_label(const struct ranking_spec *spec, const struct ranked *row);

/* The name of a pool of threads: "worker-12" and "worker #3" are both "worker". */
struct str thread_pool_of(struct str name);

enum ranking_order { BY_SELF, BY_TOTAL, BY_SAMPLES, BY_COUNTER };

/* From "self", "total", "samples" or the name of a counter. */
enum ranking_order ranking_order_of(const char *name);
/* The name of an order, which must not be that of a counter. */
const char *ranking_order_name(enum ranking_order order);
void ranked_sort(struct ranked_list *rows, enum ranking_order order);

#endif
