/* TSV and NDJSON: as samples, as rows of any table, and as snapshots. */
#include "fuzz.h"

#include "figures/snapshot_views.h"

enum { SHOWN = 8 };

static void show_snapshots(const struct snapshots *snapshots)
{
	struct view views[4] = {0};

	snapshots_view_endpoints(snapshots, &views[0]);
	snapshots_view_incidents(snapshots, SHOWN, &views[1]);
	snapshots_view_fields(snapshots, SHOWN, false, &views[2]);
	snapshots_view_ticks(snapshots, 0, SHOWN, SHOWN, &views[3]);
	for (size_t i = 0; i < COUNT_OF(views); i++)
		view_free(&views[i]);
	for (size_t i = 0; i < snapshots->fields.count; i++) {
		struct intervals rising = {0};
		struct intervals otherwise = {0};

		field_phases(snapshots, &snapshots->fields.items[i], &rising, &otherwise);
		free(rising.items);
		free(otherwise.items);
	}
}

void fuzz_one(struct str data)
{
	const char *path = fuzz_write("input", data);
	struct snapshots snapshots = {0};
	struct error error = {0};
	struct reader *reader = reader_open(path, &error);
	struct buf rows = {0};

	fuzz_samples(path);
	fuzz_add_rows(&rows, path);
	if (snapshots_read(&snapshots, reader, (struct period){0, INT64_MAX}, &error) &&
	    snapshots.endpoints.count)
		show_snapshots(&snapshots);
	snapshots_free(&snapshots);
	reader_close(reader);
	error_clear(&error);
	buf_free(&rows);
}
