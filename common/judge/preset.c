#include "judge/preset.h"

#include "figures/alloc_tables.h"

#define KEEP_LESS " # See what stays allocated with xt-allocs --sort persistent_bytes.\n"

#define AVOID_REFLECT " # Reflect is in the hot path: use typed bindings or plain properties.\n"

/* From xt-summary, or else from xt-top --by category. */
#define CATEGORY(warn, name, levels, advice)                         \
	warn "item=" name ": category_pct " levels " # " advice "\n" \
	     "or " warn "category=" name ": self_pct " levels " # " advice "\n"

/* In the order of PRESET_NAMES. */
static const char *const presets[] = {
	"# An idle app on an iOS device, from Power Profiler; for a Mac see idle-mac\n"
	"instr_mps < 20 # Look for timers, polling and animations that never stop.\n"
	"cpu_avg < 0.5 # Record Time Profiler while idle, and see what runs with xt-top.\n",

	"# An idle app on a Mac, from Activity Monitor. The level is xt's own.\n"
	"cpu_pct < 1 # Look for timers, polling and animations that never stop.\n",

	"# An app in use on an iOS device, from Power Profiler\n"
	"instr_mps < 100 # Record Time Profiler, and see what runs with xt-top.\n",

	"# Allocations and frees a second: the total, or else the sum of the rows given\n"
	"category=" ALLOC_GRAND_TOTAL ": events_per_s < 500 # Reuse what xt-allocs ranks first.\n"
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

	/* clang-format off */
	"# A V8 profile, its xt-summary, or its xt-top --by category\n"
	CATEGORY("", "gc", "< 25 warn 15", "Allocate less in hot loops: reuse objects, arrays and buffers.")
	CATEGORY("", "boundary", "< 5 warn 2", "Cross between JS and wasm less often: pass batches, not items.")
	CATEGORY("warn ", "string", "< 10", "Convert text once, or pass bytes or ids in its place.")
	CATEGORY("warn ", "wasm", "< 55", "Most time is in wasm itself: see xt-annotate --wasm FILE.")
	"warn reflect_total_pct < 1" AVOID_REFLECT
	"or warn category=reflect: self_pct < 1" AVOID_REFLECT
	"optional warn string_clone_pct < 1 # Strings are cloned in the hot path: borrow or share them.\n",
	/* clang-format on */
};

const char *preset_text(const char *name)
{
	struct str names = STR(PRESET_NAMES);

	for (const char *const *text = presets; names.size; text++)
		if (str_is(str_cut(&names, '|'), name))
			return *text;
	return NULL;
}

struct str preset_subject(const char *name)
{
	struct str text = str_skip(str_of(preset_text(name)), strlen("# "));

	return str_cut(&text, '\n');
}
