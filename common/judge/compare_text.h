/* A comparison and its changes in words. */
#ifndef XT_JUDGE_COMPARE_TEXT_H
#define XT_JUDGE_COMPARE_TEXT_H

#include "judge/compare.h"

/*
 * Adds one line, without a newline, on the overall change, the wall time and what was tested;
 * nothing for a table of metrics.
 */
void comparison_describe(struct buf *to, const struct comparison *comparison);
/* The same with that text between its parts. */
void comparison_describe_parts(struct buf *to, const struct comparison *comparison,
			       const char *separator);
/* A few words for a heading, such as "Slower". NULL if no total was tested. */
const char *comparison_verdict(const struct comparison *comparison);

/* Adds text such as "slower, +12%" for a row of comparison_most_changed. */
void compared_describe(struct buf *to, const struct compared *row);
/* Such as "+12.0% (+9.1% to +15.0%), slower". */
void change_describe(struct buf *to, const struct change *change);
const char *verdict_for_people(const struct change *change);
/* With its sign, and from 100 on without decimals. Nothing unless it is finite. */
void change_add_percent(struct buf *to, double value);

/* Of the figures in the rows of a profile. */
enum unit comparison_unit(const struct comparison *comparison);

#endif
