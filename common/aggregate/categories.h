/* Which kind of work a sample is: by a user's rules, or by the built-in ones for its profiler. */
#ifndef XT_AGGREGATE_CATEGORIES_H
#define XT_AGGREGATE_CATEGORIES_H

#include "aggregate/category_rules.h"
#include "base/options.h"
#include "sample/sample.h"

/* --rules, for a `const char *`. */
extern const struct option rules_option_table[];

/*
 * For a command: NULL unless `*by` is "category". A file of rules sets `*by` to "category". The
 * program ends if `*by` was something else, or if the file is faulty.
 */
struct categories *categories_for(const char **by, const char *path);
/*
 * The categories in the file of --rules, or NULL if there is none. A faulty file ends the program.
 */
struct categories *categories_given(const char *path);
/* Without `lines`, gives the built-in categories. The lines must be valid rules. */
struct categories *categories_new(const char *lines);
void categories_free(struct categories *categories);

/* The sample_flags to read with. */
unsigned categories_sample_flags(const struct categories *categories);
bool categories_use_threads(const struct categories *categories);

/* Categories are numbered from 0, in the order of their rules. */
uint32_t categories_sort(struct categories *categories, const struct sample *sample);
/*
 * The category of a stack of these functions, root first, by the rules used for the last sample.
 * The leaf's file is known only if a sample showed it.
 */
uint32_t categories_sort_path(struct categories *categories, const function_id *functions,
			      size_t depth, struct str thread);

/* Covers all the rules that any sample was tested against, whether or not one matched. */
size_t categories_count(const struct categories *categories);
struct str categories_name(const struct categories *categories, size_t number);

#endif
