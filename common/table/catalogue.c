#include "table/catalogue.h"

#include "base/compiler.h"

const struct known_table known_tables[] = {
	{"ProcessSubsystemPowerImpact", TABLE_POWER, "cpu-impact"},
	{"activity-monitor-process-live", TABLE_POWER, "idle-wakeups"},
	{"SystemPowerLevel", TABLE_FIGURES, "power-usage"},
	{"device-thermal-state-intervals", TABLE_FIGURES, "thermal-state"},
	{"hitches", TABLE_FIGURES, "is-system"},
	{"hitches-summary", TABLE_FIGURES, "hitch-id"},
	{"potential-hangs", TABLE_FIGURES, "hang-type"},
	{"allocations-statistics", TABLE_ALLOCS, "persistent-bytes", "Allocations", "Statistics"},
	{ALLOC_LIST_SCHEMA, TABLE_BLOCKS, "responsible-caller", "Allocations", "Allocations List"},
	{"leaks", TABLE_FIGURES, "leaked-object", "Leaks", "Leaks"},
	{"vm-regions", TABLE_FIGURES, "address-range", "VM Tracker", "Regions Map"},
	{NULL, TABLE_OF_RANKING, "self self_pct total total_pct"},
	{NULL, TABLE_OF_POWER, "process seconds instr_mps"},
	{NULL, TABLE_OF_POWER, "process seconds cpu_pct"},
	{NULL, TABLE_OF_ALLOCS, "category events_per_s"},
	{NULL, TABLE_OF_SUMMARY, "metric value"},
	/* The sums of xt-timeline and xt-annotate. */
	{NULL, TABLE_OF_OTHER, "weight samples"},
	{0},
};

static const struct {
	const char *event;
	const char *tables;
} events[] = {
	{"cpu-ns", "time-profile counters-profile"},
	{"cycles", "cpu-profile"},
	{"samples", "time-sample kdebug-counters-with-time-sample"},
	{UNNAMED_EVENT, "counters-profile"},
	{"bytes", ALLOC_LIST_SCHEMA},
};

static const struct known_template templates[] = {
	{"Activity Monitor", "activity", "activity-monitor-process-live sysmon-process"},
	{"Allocations", "alloc", "allocations-statistics", "allocations-statistics",
	 .ignores_samples = true},
	{"Animation Hitches", "hitches", "hitches hitches-summary"},
	{"App Launch", "launch", "life-cycle-period"},
	{"Audio System Trace", "audio", "audio-hal-io-cycle-client audio-hal-io-cycle"},
	{"CPU Counters", "counters", "MetricAggregationForProcess MetricTable"},
	{"CPU Profiler", .is_profiler = true},
	{"Data Persistence", NULL, "core-data-fetch core-data-fault"},
	{"File Activity", "files io", "fs-syscall"},
	{"Game Performance", NULL, "metal-gpu-intervals"},
	{"Leaks", NULL, "leaks", "leaks allocations-statistics", .ignores_samples = true},
	{"Logging", NULL, "os-log os-signpost"},
	{"Metal System Trace", "metal", "metal-gpu-intervals"},
	{"Network", NULL, "network-connection-stat"},
	{"Power Profiler", "power", "ProcessSubsystemPowerImpact", .ignores_samples = true},
	{"Swift Concurrency", "concurrency", "SwiftTaskStateTable swift-task-state"},
	{"SwiftUI", NULL, "swiftui-updates"},
	{"System Trace", "sys", "thread-state"},
	{"Time Profiler", "time", .is_profiler = true},
	{0},
};

enum table_kind table_kind_of(struct str schema)
{
	for (const struct known_table *table = known_tables; table->schema; table++)
		if (str_is(schema, table->schema))
			return table->kind;
	return str_has_word(STR(CPU_TABLES " " FOREIGN_SCHEMA), schema) ? TABLE_SAMPLES
									: TABLE_FIGURES;
}

const struct known_table *known_table_of_columns(const struct columns *columns)
{
	for (const struct known_table *table = known_tables; table->marks; table++) {
		bool has_all = true;

		for (struct str rest = str_of(table->marks); rest.size && has_all;)
			has_all = columns_find(columns, str_cut(&rest, ' ')) != NO_COLUMN;
		if (has_all)
			return table;
	}
	return NULL;
}

const char *tables_of_event(struct str event)
{
	for (size_t i = 0; i < COUNT_OF(events); i++)
		if (str_eq_nocase(event, str_of(events[i].event)))
			return events[i].tables;
	return EVENT_TABLES;
}

const struct known_template *known_template(struct str name)
{
	const struct known_template *known = templates;

	for (; known->name && !str_eq_nocase(name, str_of(known->name)); known++)
		for (struct str rest = str_of(known->aliases); rest.size;)
			if (str_eq_nocase(name, str_cut(&rest, ' ')))
				return known;
	return known;
}
