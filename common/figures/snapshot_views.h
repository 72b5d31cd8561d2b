/* Snapshots as tables for people. Each fills an empty view; times count from the origin. */
#ifndef XT_FIGURES_SNAPSHOT_VIEWS_H
#define XT_FIGURES_SNAPSHOT_VIEWS_H

#include "figures/snapshots.h"
#include "table/view.h"

/* A row for each endpoint: how often it answered and failed. */
void snapshots_view_endpoints(const struct snapshots *snapshots, struct view *view);
/*
 * A row for each series of similar failures and each gap, by time. Returns how many more there are.
 */
size_t snapshots_view_incidents(const struct snapshots *snapshots, size_t most, struct view *view);
/*
 * The most informative fields of an endpoint, or of DERIVED, at evenly spread ticks and at the peak
 * of the first. It has no rows if there is no such field. The title says what was left out.
 */
void snapshots_view_ticks(const struct snapshots *snapshots, size_t endpoint, size_t most_rows,
			  size_t most_fields, struct view *view);
/*
 * A row for each field, those that changed first. Returns how many more there are. A budget needs
 * `exact` figures, as a rounded one may hide a breach.
 */
size_t snapshots_view_fields(const struct snapshots *snapshots, size_t most, bool exact,
			     struct view *view);

/* Adds a field's value with all of its whole digits, and a few more if it is small. */
void field_value_add(struct buf *to, double value);
/* Adds text such as "12.5 s". */
void snapshot_time_add(struct buf *to, const struct snapshots *snapshots, int64_t time);

#endif
