/* Which kind of work a sample is: by a user's rules, or by the built-in ones for its profiler. */
#ifndef XT_AGGREGATE_CATEGORIES_H
#define XT_AGGREGATE_CATEGORIES_H

#include "aggregate/category_rules.h"
#include "base/options.h"
#include "sample/sample.h"

/* --rules, for a `const char *`. */
extern const struct option rules_option_table[];

/*
 * For a command: NULL unless `*by` is "category". A file of rules makes it so, and with another
 * `*by` ends the program, as a faulty file does.
 */
struct categories *categories_for(const char **by, const char *path);
/* Those of the file of --rules, or NULL if there is none. A faulty file ends the program. */
struct categories *categories_given(const char *path);
/* With no `lines` they are the built-in ones. The lines must be sound. */
struct categories *categories_new(const char *lines);
void categories_free(struct categories *categories);

/* The sample_flags to read with. */
unsigned categories_sample_flags(const struct categories *categories);
bool categories_use_threads(const struct categories *categories);

/* Categories are numbered from 0, in the order of their rules. */
uint32_t categories_sort(struct categories *categories, const struct sample *sample);
/*
 * That of a sample of the last kind sorted, if it had these functions, root first. The last one's
 * file is known only if a sample showed it.
 */
uint32_t categories_sort_path(struct categories *categories, const function_id *functions,
			      size_t depth, struct str thread);

/* Of all the rules that any sample was held against, whether or not one matched. */
size_t categories_count(const struct categories *categories);
struct str categories_name(const struct categories *categories, size_t number);

#endif
