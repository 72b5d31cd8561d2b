#include "figures/family.h"

#include "figures/alloc_tables.h"
#include "import/signposts.h"
#include "table/catalogue.h"

/* clang-format off */
#define HITCH_CAUSE "narrative-description|type-label"

static const struct series_spec hitches[] = {
	{"duration", NULL, NULL,
	 {{"hitch_count", STAT_ROWS}, {"hitch_ms_per_s", STAT_SUM_RATE},
	  {"hitch_total_ms", STAT_SUM}, {"hitch_worst_ms", STAT_MAX}}},
	{"duration", NULL, HITCH_CAUSE "~app update|commit,!" HITCH_CAUSE "~commit to render",
	 {{"hitch_app_count", STAT_ROWS}, {"hitch_app_ms", STAT_SUM}}},
	{"duration", NULL, HITCH_CAUSE "~render|GPU",
	 {{"hitch_render_count", STAT_ROWS}, {"hitch_render_ms", STAT_SUM}}},
	{"duration", NULL, "!" HITCH_CAUSE "~app update|commit|render|GPU",
	 {{"hitch_unexplained_count", STAT_ROWS}}, SERIES_SPARSE},
	{"duration", "process|severity," HITCH_CAUSE, NULL, {{"hitch_ms", STAT_WORST}}},
	{0},
};

static const struct series_spec renders[] = {
	{"duration", NULL, "containment-level=0",
	 {{"render_count", STAT_ROWS}, {"render_p50_ms", STAT_P50}, {"render_p99_ms", STAT_P99},
	  {"render_max_ms", STAT_MAX}}},
	{0},
};

#define IS_HANG "duration>" TEXT_OF(SHORTEST_HANG_NS)

static const struct series_spec hangs[] = {
	{"duration", NULL, IS_HANG,
	 {{"hang_count", STAT_ROWS}, {"hang_total_ms", STAT_SUM}, {"hang_worst_ms", STAT_MAX}}},
	{"duration", NULL, "!" IS_HANG, {{"brief_delay_count", STAT_ROWS}}},
	{"duration", "process,hang-type", IS_HANG, {{"hang_ms", STAT_WORST}}},
	{"duration", "process,hang-type", "!" IS_HANG, {{"brief_delay_ms", STAT_WORST}}},
	{0},
};

/* Creating the process is mostly the tracer attaching. */
static const struct series_spec launch[] = {
	{"duration", "process,pid|process", "!period~Process Creation|Foreground -|Background",
	 {{"first_frame_ms", STAT_SPAN}}, SERIES_LONE | SERIES_ENDED,
	 .until = "period~Initial Frame Rendering"},
	{"duration", NULL, "period~System Interface Initialization",
	 {{"launch_dyld_ms", STAT_UNION}}, SERIES_SPARSE | SERIES_ENDED},
	{"duration", NULL, "period~Static Runtime Initialization",
	 {{"launch_initializers_ms", STAT_UNION}}, SERIES_SPARSE | SERIES_ENDED},
	{"duration", "period", "period~Initializing -|Launching -",
	 {{"launch_phase_ms", STAT_UNION}}, SERIES_WHOLE | SERIES_ENDED},
	{0},
};

/* Activities nest, so they are never added. */
static const struct series_spec dyld[] = {
	{"duration", NULL, NULL, {{"dyld_ms", STAT_UNION}}},
	{"duration", "type", NULL, {{"dyld_activity_ms", STAT_UNION}}},
	{"duration", "type,description", NULL, {{"dyld_step_ms", STAT_WORST}}},
	{0},
};

static const struct series_spec leaks[] = {
	{"count", NULL, NULL, {{"leak_count", STAT_SUM}}},
	{"size", NULL, NULL, {{"leak_bytes", STAT_SUM}}},
	{"size", "leaked-object", NULL, {{"leaked_object_bytes", STAT_SUM}}},
	{"size", "leaked-object,responsible-frame,address", NULL,
	 {{"leak_block_bytes", STAT_WORST}}},
	{0},
};

#define IS_TOTAL "category=" ALLOC_GRAND_TOTAL

static const struct series_spec allocations[] = {
	{"count-total", NULL, IS_TOTAL,
	 {{"allocs", STAT_SUM}, {"allocs_per_s", STAT_SUM_RATE}}, SERIES_SPARSE},
	{"count-events", NULL, IS_TOTAL,
	 {{"events", STAT_SUM}, {"events_per_s", STAT_SUM_RATE}}, SERIES_SPARSE},
	{"persistent-bytes", NULL, IS_TOTAL, {{"persistent_bytes", STAT_SUM}}, SERIES_SPARSE},
	{"transient-bytes", NULL, IS_TOTAL, {{"transient_bytes", STAT_SUM}}, SERIES_SPARSE},
	{"total-bytes", NULL, IS_TOTAL, {{"total_bytes", STAT_SUM}}, SERIES_SPARSE},
	{"persistent-bytes", "category", "!category=" ALLOC_TOTALS,
	 {{"category_persistent_bytes", STAT_SUM}}},
	{0},
};

/* The list usually holds only live blocks, so it gives no rate. */
static const struct series_spec allocation_list[] = {
	{"size", NULL, NULL, {{"listed_allocs", STAT_ROWS}, {"listed_bytes", STAT_SUM}}},
	{"size", NULL, "live=true", {{"listed_live_bytes", STAT_SUM}}},
	{"size", "category", NULL, {{"category_listed_bytes", STAT_SUM}}},
	{0},
};

static const struct series_spec regions[] = {
	{"dirty-size", NULL, NULL, {{"vm_regions", STAT_ROWS}, {"vm_dirty_bytes", STAT_SUM}}},
	{"resident-size", NULL, NULL, {{"vm_resident_bytes", STAT_SUM}}},
	{"swapped-size", NULL, NULL, {{"vm_swapped_bytes", STAT_SUM}}, SERIES_OPTIONAL},
	{"dirty-size", "type", NULL, {{"vm_type_dirty_bytes", STAT_SUM}}},
	{0},
};

/* An update that never finished has an enormous duration. */
#define FINISHED "!duration>3600000000000"
#define IS_BODY "update-type~View Body," FINISHED

static const struct series_spec swiftui[] = {
	{"duration", NULL, FINISHED, {{"update_count", STAT_ROWS}, {"update_total_ms", STAT_SUM}}},
	{"duration", NULL, IS_BODY,
	 {{"body_count", STAT_ROWS}, {"body_per_s", STAT_ROW_RATE}, {"body_total_ms", STAT_SUM}}},
	{"duration", "description", IS_BODY,
	 {{"view_body_ms", STAT_SUM}, {"view_body_count", STAT_ROWS}}},
	{NULL, "root-causes", "!root-causes=", {{"root_cause_count", STAT_ROWS}}, SERIES_OPTIONAL},
	{"duration", "description", FINISHED, {{"update_ms", STAT_WORST}}},
	{0},
};

static const struct series_spec causes[] = {
	{NULL, NULL, NULL, {{"cause_count", STAT_ROWS}}},
	{NULL, "source-node", NULL, {{"cause_source_count", STAT_ROWS}}},
	{0},
};

static const struct series_spec gpu[] = {
	{"duration", NULL, NULL, {{"gpu_busy_ms", STAT_UNION}, {"gpu_busy_pct", STAT_UNION_SHARE}}},
	{"duration", "process", NULL, {{"gpu_process_ms", STAT_UNION}}},
	{"duration", "process,channel-name", NULL, {{"gpu_channel_ms", STAT_UNION}}},
	{"duration", "process,event-label", NULL, {{"gpu_interval_ms", STAT_WORST}}},
	{0},
};

static const struct series_spec frames[] = {
	{"duration", "display-name", "event-depth=0",
	 {{"frame_count", STAT_ROWS}, {"frame_p50_ms", STAT_P50}, {"frame_p95_ms", STAT_P95},
	  {"frame_p99_ms", STAT_P99}, {"frame_max_ms", STAT_MAX}}},
	{"duration", "display-name", "event-depth=0", {{"frame_ms", STAT_WORST}}},
	{0},
};

static const struct series_spec frame_rate[] = {
	{"fps", NULL, NULL, {{"fps_p50", STAT_P50}, {"fps_max", STAT_MAX}}},
	{0},
};

static const struct series_spec tasks[] = {
	{NULL, "process,task", NULL, {{"task_count", STAT_DISTINCT}}},
	{"duration", "state", NULL, {{"task_state_ms", STAT_SUM}}, SERIES_WHOLE},
	{"duration", "task", "state=Suspended", {{"task_longest_suspension_ms", STAT_MAX}}},
	{"duration", "enqueued-actor", "!enqueued-actor=", {{"actor_wait_ms", STAT_SUM}}},
	{"duration", "task,resume-function", "state=Suspended", {{"suspension_ms", STAT_WORST}}},
	{0},
};

static const struct series_spec lifetimes[] = {
	{"duration", NULL, NULL,
	 {{"task_lifetime_count", STAT_ROWS}, {"task_lifetime_p50_ms", STAT_P50},
	  {"task_lifetime_max_ms", STAT_MAX}}},
	{"duration", "task", NULL, {{"task_lifetime_ms", STAT_WORST}}},
	{0},
};

static const struct series_spec thread_states[] = {
	{"duration", "state", NULL, {{"thread_state_ms", STAT_SUM}}, SERIES_WHOLE},
	{"duration", "process", "state=Running,!thread~idle #", {{"running_ms", STAT_SUM}}},
	{"duration", "process,thread,state", NULL, {{"thread_interval_ms", STAT_WORST}}},
	{0},
};

static const struct series_spec syscalls[] = {
	{"duration", NULL, NULL, {{"syscall_count", STAT_ROWS}, {"syscall_total_ms", STAT_SUM}}},
	{"duration", "call|syscall", NULL,
	 {{"syscall_call_ms", STAT_SUM}, {"syscall_call_count", STAT_ROWS}}},
	{"duration", "process,call|syscall", NULL, {{"syscall_ms", STAT_WORST}}},
	{0},
};

static const struct series_spec faults[] = {
	{"duration", NULL, NULL, {{"fault_count", STAT_ROWS}, {"fault_total_ms", STAT_SUM}}},
	{"duration", "operation", NULL,
	 {{"fault_kind_count", STAT_ROWS}, {"fault_kind_ms", STAT_SUM}}, SERIES_WHOLE},
	{"duration", "process,operation", NULL, {{"fault_ms", STAT_WORST}}},
	{0},
};

/* A failed call returns 0 like any other. */
#define FAILED "!errno=0|"

static const struct series_spec files[] = {
	{"duration", NULL, NULL,
	 {{"file_count", STAT_ROWS}, {"file_total_ms", STAT_SUM}, {"file_p50_ms", STAT_P50},
	  {"file_p99_ms", STAT_P99}, {"file_max_ms", STAT_MAX}}},
	{"bytes", NULL, NULL, {{"file_bytes", STAT_SUM}}},
	{NULL, NULL, FAILED, {{"file_errors", STAT_ROWS}}},
	{"duration", "syscall", NULL,
	 {{"file_call_ms", STAT_SUM}, {"file_call_count", STAT_ROWS},
	  {"file_call_max_ms", STAT_MAX}}},
	{"bytes", "syscall", "bytes>1", {{"file_call_bytes", STAT_SUM}}},
	{NULL, "syscall", FAILED, {{"file_call_errors", STAT_ROWS}}},
	{"duration", "path", "!path=",
	 {{"file_path_ms", STAT_SUM}, {"file_path_count", STAT_ROWS}}},
	{"bytes", "path", "bytes>1,!path=", {{"file_path_bytes", STAT_SUM}}},
	{NULL, "path", FAILED ",!path=", {{"file_path_errors", STAT_ROWS}}},
	{"duration", "syscall,path", NULL, {{"file_ms", STAT_WORST}}},
	{0},
};

static const struct series_spec antipatterns[] = {
	{NULL, NULL, NULL, {{"file_antipattern_count", STAT_ROWS}}},
	{NULL, "type,syscall", NULL, {{"file_antipattern_kind_count", STAT_ROWS}}},
	{0},
};

static const struct series_spec audio[] = {
	{"duration", NULL, NULL,
	 {{"audio_cycle_count", STAT_ROWS}, {"audio_cycle_p50_ms", STAT_P50},
	  {"audio_cycle_p99_ms", STAT_P99}, {"audio_cycle_max_ms", STAT_MAX}}},
	{"duration", "thread", NULL, {{"audio_cycle_ms", STAT_WORST}}},
	{0},
};

static const struct series_spec overruns[] = {
	{NULL, NULL, "!concept=Normal|", {{"audio_overrun_count", STAT_ROWS}}},
	{0},
};

static const struct series_spec signposts[] = {
	{"duration", NULL, "!duration=", {{"interval_count", STAT_ROWS}}},
	{"duration", "name", "!duration=",
	 {{"signpost_total_ms", STAT_SUM}, {"signpost_count", STAT_ROWS},
	  {"signpost_p50_ms", STAT_P50}, {"signpost_p95_ms", STAT_P95},
	  {"signpost_p99_ms", STAT_P99}, {"signpost_max_ms", STAT_MAX}}, SERIES_WHOLE},
	{NULL, "name", "duration=", {{"signpost_event_count", STAT_ROWS}}},
	{"duration", "name", NULL, {{"signpost_ms", STAT_WORST}}},
	{0},
};

static const struct series_spec points[] = {
	{NULL, "name", NULL, {{"point_count", STAT_ROWS}}},
	{0},
};

static const struct series_spec thermal[] = {
	{"duration", "thermal-state", NULL, {{"thermal_state_ms", STAT_SUM}}, SERIES_WHOLE},
	{0},
};

const struct family families[] = {
	{"CPU", CPU_TABLES, .kind = FAMILY_SAMPLES},
	{"Power Profiler", "ProcessSubsystemPowerImpact",
	 .kind = FAMILY_POWER},
	{"Power Profiler", "SystemPowerLevel", .kind = FAMILY_POWER},
	{"Activity Monitor", "activity-monitor-process-live",
	 .kind = FAMILY_POWER},
	/* One late frame can give a row for each process. */
	{"Hitches", "hitches hitches-summary", hitches, .once = {"swap-id", "display"}},
	{"Hitches", "hitches-renders", renders},
	{"Hangs", "potential-hangs", hangs},
	{"App Launch", "life-cycle-period", launch},
	{"App Launch", "dyld-activity-interval", dyld},
	{"Leaks", "leaks", leaks,
	 .if_empty = "the Leaks table is empty, which it also is when the check for leaks failed"},
	{"Allocations", "allocations-statistics", allocations},
	{"Allocations", "allocations-list", allocation_list},
	{"Allocations", "vm-regions", regions},
	{"SwiftUI", "swiftui-updates SwiftUIFilteredUpdates", swiftui},
	{"SwiftUI", "swiftui-causes swiftui-full-causes", causes},
	{"Metal", "metal-gpu-intervals", gpu},
	{"Frames", "displayed-surfaces-interval", frames},
	{"Frames", "core-animation-fps-estimate", frame_rate},
	{"Swift Concurrency", "SwiftTaskStateTable swift-task-state", tasks},
	{"Swift Concurrency", "SwiftTaskLifetime swift-task-lifetime", lifetimes},
	{"System Trace", "thread-state", thread_states},
	{"System Trace", "syscall", syscalls},
	{"System Trace", "virtual-memory", faults},
	{"File Activity", "fs-syscall", files},
	{"File Activity", "detected-fs-antipattern", antipatterns},
	{"Audio", "audio-hal-io-cycle-client audio-hal-client-io-cycle-ioproc", audio},
	{"Audio", "audio-hal-client-io-cycle audio-hal-io-cycle", overruns},
	{"Signposts", SIGNPOST_TABLES, signposts, .kind = FAMILY_SIGNPOSTS},
	{"Signposts", "PointsOfInterestEvents", points},
	{"Thermal State", "device-thermal-state-intervals", thermal},
	{0},
};
/* clang-format on */

const struct family *family_of_schema(struct str schema)
{
	for (const struct family *family = families; family->title; family++)
		for (struct str rest = str_of(family->schemas); rest.size;)
			if (str_eq(str_cut(&rest, ' '), schema))
				return family;
	return NULL;
}

static bool is_of_rows(const struct series_spec *spec, enum statistic statistic)
{
	if (statistic == STAT_ROW_RATE || statistic == STAT_SUM_RATE)
		return false;
	return spec->flags & SERIES_SPARSE || (statistic >= STAT_MEAN && statistic <= STAT_P99);
}

const struct family *family_of_metric(struct str name, bool *needs_rows)
{
	*needs_rows = true;
	if (str_has_word(STR("cpu_samples cpu_ms waiting_samples"), name))
		return families;
	for (const struct family *family = families; family->title; family++)
		for (const struct series_spec *spec = family->series; spec && spec->figures->name;
		     spec++)
			for (size_t i = 0; i < MOST_FIGURES && spec->figures[i].name; i++)
				if (str_is(name, spec->figures[i].name)) {
					*needs_rows = is_of_rows(spec, spec->figures[i].statistic);
					return family;
				}
	return NULL;
}
