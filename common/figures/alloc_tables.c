#include "figures/alloc_tables.h"

#include "base/compiler.h"

static const struct alloc_table tables[] = {
	{"allocations-statistics", "the Statistics of Allocations",
	 .keys = {{"category", "category"}},
	 .figures = {{"allocs", "count-total", UNIT_COUNT, "allocs_per_s"},
		     {"events", "count-events", UNIT_COUNT, "events_per_s"},
		     {"persistent_bytes", "persistent-bytes", UNIT_BYTES},
		     {"transient_bytes", "transient-bytes", UNIT_BYTES},
		     {"total_bytes", "total-bytes", UNIT_BYTES}},
	 .totals = ALLOC_TOTALS},
	{"allocations-list", "the Allocations List",
	 .keys = {{"category", "category"},
		  {"caller", "responsible-caller"},
		  {"library", "responsible-library"}},
	 .figures = {{"allocs", NULL, UNIT_COUNT, "allocs_per_s"},
		     {"events", NULL, UNIT_COUNT, "events_per_s", TWICE_IF_FREED},
		     {"persistent_bytes", "size", UNIT_BYTES, NULL, IF_LIVE},
		     {"transient_bytes", "size", UNIT_BYTES, NULL, IF_FREED},
		     {"total_bytes", "size", UNIT_BYTES}}},
	{"leaks", "Leaks", .leaks = true, .keys_together = true,
	 .keys = {{"object", "leaked-object"},
		  {"frame", "responsible-frame"},
		  {"library", "responsible-library"}},
	 .figures = {{"count", "count", UNIT_COUNT}, {"bytes", "size", UNIT_BYTES}}, .order = 1},
	{"vm-regions", "the VM Tracker's regions",
	 .keys = {{"type", "type"}, {NULL}, {"path", "path"}},
	 .figures = {{"regions", NULL, UNIT_COUNT},
		     {"dirty_bytes", "dirty-size", UNIT_BYTES},
		     {"swapped_bytes", "swapped-size", UNIT_BYTES},
		     {"resident_bytes", "resident-size", UNIT_BYTES},
		     {"virtual_bytes", "virtual-size", UNIT_BYTES}},
	 .order = 1},
};

const struct alloc_table *alloc_table_of_schema(struct str schema)
{
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		if (str_is(schema, tables[i].schema))
			return &tables[i];
	return NULL;
}
