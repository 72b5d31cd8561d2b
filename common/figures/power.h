/*
 * Energy figures for each process, from Power Profiler or Activity Monitor, with those of the whole
 * device beside them. Feed it the rows of one run, from any of the tables that it knows.
 */
#ifndef XT_FIGURES_POWER_H
#define XT_FIGURES_POWER_H

#include "figures/sheet.h"
#include "input/recording.h"
#include "table/view.h"

/* The filter stays the caller's. `series` keeps every row, for figures/power_series.h. */
struct power *power_new(struct filter *filter, bool series);
void power_free(struct power *power);

/* It applies the filter itself, since running totals need the rows outside it too. */
bool power_add(struct power *power, const struct row *row, struct error *error);
/* Adds every table of the recording that it knows. */
bool power_read(struct power *power, struct recording *recording, struct error *error);
/* Call after the last row. Fails if there is nothing to show, saying why. */
bool power_finish(struct power *power, struct error *error);

/*
 * After power_finish: adds the columns of xt-power(1) and a row for each of the `limit` busiest
 * processes, or for all if that is 0. Returns how many it left out.
 */
size_t power_view(const struct power *power, struct view *view, size_t limit);

/* The same as figures. Unless `shown` says how many, only the leading processes are shown. */
void power_write(const struct power *power, struct sheet *sheet, struct optional_number shown);
bool power_has_figure(struct str name);
/* Whether a column of that view is a number of bytes that grows with the length. */
bool power_is_traffic(struct str column);
/* Whether a column of that view is a level or a rate, and so does not grow with the length. */
bool power_is_level(struct str column);
/* The name of the column that says best how busy a process is, or empty. */
struct str power_headline(const struct view *view);
/* Gives a column the unit and style that it has in that view, by its name. */
void power_describe_column(struct view_column *column);

#endif
