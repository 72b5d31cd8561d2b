#include "judge/preset.h"

#define KEEP_LESS " # See what stays allocated with xt-allocs --sort persistent_bytes.\n"

static const char *const presets[] = {
	"# An idle app on an iOS device, from Power Profiler\n"
	"instr_mps < 20 # Look for timers, polling and animations that never stop.\n"
	"cpu_avg < 0.5 # Record Time Profiler while idle, and see what runs with xt-top.\n",

	"# An idle app on a Mac, from Activity Monitor. The level is xt's own.\n"
	"cpu_pct < 1 # Look for timers, polling and animations that never stop.\n",

	"# An app in use on an iOS device, from Power Profiler\n"
	"instr_mps < 100 # Record Time Profiler, and see what runs with xt-top.\n",

	"# Allocations and frees a second: the total, or else the sum of the rows given\n"
	"category=All Heap & Anonymous VM: events_per_s < 500 # Reuse what xt-allocs ranks first.\n"
	"or sum(events_per_s) < 500 # Reuse what xt-allocs ranks first.\n",

	"# From Leaks, or from xt-allocs --leaks --totals\n"
	"leak_count == 0 # xt-allocs --leaks shows where they were allocated.\n"
	"or object!=: sum(count) == 0 # Free them, or break the cycle that holds them.\n",

	"# Peak memory, from Activity Monitor\n"
	"peak_footprint_bytes < 150MB" KEEP_LESS,

	"# Peak memory of an app that plays or edits media, from Activity Monitor\n"
	"peak_footprint_bytes < 300MB" KEEP_LESS,

	"# From Animation Hitches\n"
	"hitch_ms_per_s < 5 warn 1 # xt-summary --worst 5 shows the late frames and their "
	"causes.\n",

	"# From App Launch\n"
	"first_frame_ms < 800 warn 400 # Put off work in the phase that xt-summary shows is "
	"longest.\n",
};

const char *preset_text(int number)
{
	return presets[number - 1];
}
