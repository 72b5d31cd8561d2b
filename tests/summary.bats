#!/usr/bin/env bats
# xt-summary: the figures of each template.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

# stream SCHEMA 'COLUMN|...' 'FIELD|...'...: rows as xt-export writes them.
stream() {
	{
		printf '%s|schema\n' "$2"
		printf "%s|$1\n" "${@:3}"
	} | tr '|' '\t'
}

# only PATTERN: the rows of the metrics that match it whole.
only() {
	grep -E "^($1)$(printf '\t')"
}

# figures PATTERN FILE OPTION...: those metrics of a table of the corpus.
figures() {
	xt-summary "${@:3}" "$XT_CORPUS/tables/$2" 2>/dev/null | only "$1"
}

hitches() {
	stream hitches 'start|duration|pid|process|is-system|swap-id|narrative-description' \
		'1000000000|10000000|1|app|0|7|Potentially expensive app update(s)' \
		'1000000000|10000000|2|other|0|7|Potentially expensive app update(s)' \
		'2000000000|30000000|1|app|0|8|Commit to Render latency' \
		'3000000000|4000000|1|app|0|9|'
}

launch() {
	stream life-cycle-period 'start|duration|process|period' \
		'0|400000000|app|Initializing - Process Creation' \
		'400000000|50000000|app|Initializing - System Interface Initialization' \
		'460000000|5000000|app|Launching - UIKit Scene Creation' \
		'470000000|6000000|app|Launching - UIKit Scene Creation' \
		'480000000|20000000|app|Launching - Initial Frame Rendering' \
		'560000000|900000000|app|Foreground - Active'
}

@test "a late frame is one hitch, on the side of its cause" {
	same "$(hitches | xt-summary --duration 4s)" 'metric|value|unit|item' \
		'hitch_count|3|count|' 'hitch_ms_per_s|11|ms/s|' 'hitch_total_ms|44|ms|' \
		'hitch_worst_ms|30|ms|' 'hitch_app_count|1|count|' 'hitch_app_ms|10|ms|' \
		'hitch_render_count|1|count|' 'hitch_render_ms|30|ms|' 'hitch_unexplained_count|1|count|'
}

@test "without a length there is no rate, and a note says why" {
	hitches >in.tsv
	run -0 --separate-stderr xt-summary in.tsv
	contains "$stderr" 'give --duration'
	same "$(only 'hitch_count|.*_per_s' <<<"$output")" 'hitch_count|3|count|'
	same "$(with run_ns 2000000000 <in.tsv | xt-summary | only hitch_ms_per_s)" 'hitch_ms_per_s|22|ms/s|'
}

@test "--worst names the rows behind the figures" {
	same "$(hitches | xt-summary --worst 1 | only hitch_ms)" \
		'hitch_ms|30|ms|at 2.000000s, app: Commit to Render latency'
}

@test "a window clips totals but not maxima, and is what rates divide by" {
	same "$(hitches | xt-summary --from 2010ms --to 2510ms | only 'hitch_(ms_per_s|total_ms|worst_ms)')" \
		'hitch_ms_per_s|40|ms/s|' 'hitch_total_ms|20|ms|' 'hitch_worst_ms|30|ms|'
}

@test "a window without rows is 0 only within the recording" {
	hitches | with run_ns 9000000000 >in.tsv
	same "$(xt-summary --from 5s in.tsv | only hitch_count)" 'hitch_count|0|count|'
	refuses 'rows is left: --from removed' xt-summary --from 10s in.tsv
}

@test "a process is chosen by name or id, and a wrong one is no zero" {
	hitches >in.tsv
	same "$(xt-summary --process other in.tsv | only hitch_count)" 'hitch_count|1|count|'
	same "$(xt-summary --pid 1 in.tsv | only hitch_count)" 'hitch_count|3|count|'
	refuses 'it saw app, other' xt-summary --process ap in.tsv
}

@test "hangs start at 250 ms" {
	stream potential-hangs 'start|duration|hang-type|process' '0|249999999|Brief|app' \
		'1000000000|250000000|Microhang|app' '2000000000|900000000|Hang|app' >in.tsv
	same "$(xt-summary in.tsv | columns metric value)" \
		'hang_count|2' 'hang_total_ms|1150' 'hang_worst_ms|900' 'brief_delay_count|1'
	same "$(xt-summary --worst 1 in.tsv | only brief_delay_ms | cut -f 2,4)" '250|at 0.000000s, app: Brief'
}

@test "the first frame is timed from after process creation, and phases add up" {
	same "$(launch | xt-summary | only first_frame_ms)" 'first_frame_ms|100|ms|'
	same "$({ launch && launch | sed 's/app/twin/'; } | xt-summary | only first_frame_ms | cut -f 2,4)" '100|app' '100|twin'
	same "$(launch | xt-summary | grep Scene)" 'launch_phase_ms|11|ms|Launching - UIKit Scene Creation'
	same "$(launch | xt-summary --to 1s | only first_frame_ms)" 'first_frame_ms|100|ms|'
}

@test "a launch that is cut or draws nothing has no first frame" {
	same "$(launch | xt-summary --from 455ms | only 'first_frame_ms|launch_dyld_ms')" ''
	same "$(launch | xt-summary --to 490ms | only 'first_frame_ms|launch_dyld_ms')" 'launch_dyld_ms|50|ms|'
	same "$(launch | grep -v Frame | xt-summary | only 'first_frame_ms|launch_dyld_ms')" 'launch_dyld_ms|50|ms|'
}

@test "a phase that lasts to the end of the recording, or trails off, has no time" {
	launch | sed 3q >in.tsv
	run -0 --separate-stderr xt-summary <(with run_ns 450000000 <in.tsv)
	same "$(only 'launch_.*' <<<"$output" | cut -f 1,2)" 'launch_phase_ms|400'
	contains "$stderr" 'had not ended'
	same "$(with narrative 'Creating the process...' Done. <in.tsv | xt-summary | only launch_phase_ms | cut -f 2)" 50
	run -0 --separate-stderr xt-summary <(launch | with run_ns 1460000000)
	same "$stderr" ''
}

@test "a summary without a figure is an error" {
	refuses 'nothing was measured' xt-summary <(launch | sed 2q | with run_ns 1)
}

@test "whole numbers near 2^63 stay exact" {
	local big=9223372036854775809
	same "$(stream mine size $big 3 $big | xt-summary --value size | columns value)" \
		18446744073709551621 3 6148914691236517207 $big $big $big $big
	same "$(samples "$big a" '2 b' | xt-summary | only cpu_ms)" 'cpu_ms|9223372036854.776|ms|'
	same "$(samples "$big a" '2 b' | with event cycles | xt-summary | only cpu_weight | cut -f 2)" 9223372036854775811
}

@test "GPU time is a union" {
	stream metal-gpu-intervals 'start|duration|channel-name|process' '5000000|4000000|Vertex|app' \
		'0|6000000|Fragment|app' '6000000|1000000|Vertex|app' '8000000|2000000|Blit|server' >in.tsv
	same "$(xt-summary --duration 20ms in.tsv | columns metric value item)" \
		'gpu_busy_ms|10|' 'gpu_busy_pct|50|' 'gpu_process_ms|9|app' 'gpu_process_ms|2|server' \
		'gpu_channel_ms|6|app: Fragment' 'gpu_channel_ms|4|app: Vertex' 'gpu_channel_ms|2|server: Blit'
}

@test "a long union is exact, or else left out" {
	generate_table --kind gpu --rows 40000 2>expected | xt-export >in.tsv
	[ "$(xt-summary in.tsv | only gpu_busy_ms | awk '{ printf "%s\t%.3f", $1, $2 }')" = "$(cat expected)" ]
	sed -n 2p in.tsv >first
	cat first >>in.tsv
	run -0 --separate-stderr xt-summary in.tsv
	contains "$stderr" 'too far out of order for gpu_busy_ms'
	same "$(only gpu_busy_ms <<<"$output")" ''
}

@test "signposts are paired by identifier within their process" {
	stream os-signpost 'time|pid|event-type|identifier|name' '0|1|Begin|5|Load' '1000000|1|Begin|6|Load' \
		'2000000|2|End|5|Load' '3000000|1|End|6|Load' '8000000|1|End|5|Load' \
		'9000000|1|Event|0|Tap' '9500000|1|Begin|5|Load' >in.tsv
	run -0 --separate-stderr xt-summary in.tsv
	contains "$stderr" 'left out 2 signposts'
	same "$(only 'signpost_(count|total_ms|p50_ms|max_ms|event_count)' <<<"$output")" \
		'signpost_total_ms|10|ms|Load' 'signpost_count|2|count|Load' 'signpost_p50_ms|2|ms|Load' \
		'signpost_max_ms|8|ms|Load' 'signpost_event_count|1|count|Tap'
}

@test "an interval that never ended is left out, as its events would be" {
	stream OSSignpostIntervals 'start|duration|name|pid|end-pid' '0|9000000000|Load|1|' \
		'5|2000000|Load|1|1' >in.tsv
	run -0 --separate-stderr xt-summary in.tsv
	contains "$stderr" 'left out 1 signpost with only a beginning'
	same "$(only 'signpost_(count|max_ms)' <<<"$output")" \
		'signpost_count|1|count|Load' 'signpost_max_ms|2|ms|Load'
}

@test "the events of signposts point to the tables of their intervals" {
	table os-signpost 'time:event-time event-type:event-type identifier:string name:string' \
		'<event-time>1</event-time><event-type>Begin</event-type><string>5</string><string>Load</string>' >in.xml
	refuses 'in --table OSSignpostIntervals' xt-summary --by name --value duration in.xml
	refuses 'in --table OSSignpostIntervals' xt-check 'duration < 5ms' in.xml
	run -0 --separate-stderr xt-export in.xml
	contains "$stderr" 'in --table OSSignpostIntervals'
}

@test "file errors go by errno, and audio overruns by concept" {
	stream fs-syscall 'start|duration|syscall|path|bytes|errno' '0|1000000|read|/a|100|0' \
		'5|2000000|read|/b|0|2' '9|1000000|write|/a|20|' >files.tsv
	same "$(xt-summary files.tsv | only 'file_.*(errors|bytes)' | cut -f 1,2,4)" \
		'file_bytes|120|' 'file_errors|1|' 'file_call_bytes|100|read' 'file_call_bytes|20|write' \
		'file_call_errors|1|read' 'file_path_bytes|120|/a' 'file_path_errors|1|/b'
	same "$(stream audio-hal-io-cycle 'start|concept' '0|Normal' '1|Overload' '2|' | xt-summary | columns metric value)" \
		'audio_overrun_count|1'
}

@test "view bodies leave out other and unfinished updates" {
	stream swiftui-updates 'start|duration|update-type|description' '0|2000000|View Body Updates|Row' \
		'1|1000000|View Body Updates|Row' '2|7000000|Other Updates|Row' \
		'3|1125899906842623|View Body Updates|Row' >in.tsv
	same "$(xt-summary --duration 4s in.tsv | only 'view_.*|body_per_s')" \
		'body_per_s|0.5|count/s|' 'view_body_ms|3|ms|Row' 'view_body_count|2|count|Row'
}

@test "an empty table gives 0, as an export or as rows" {
	table potential-hangs 'start:start-time duration:duration hang-type:hang-type' >in.xml
	same "$(xt-summary in.xml | columns metric value)" 'hang_count|0' 'hang_total_ms|0' 'brief_delay_count|0'
	same "$(xt-export in.xml | xt-summary | columns metric value)" 'hang_count|0' 'hang_total_ms|0' 'brief_delay_count|0'
}

@test "an empty Leaks node gives 0 only with a note" {
	table '' '' | sed 's|data.1./table|tracks[1]/track[1]/details[1]/detail|' >in.xml
	run -0 --separate-stderr xt-summary --table leaks in.xml
	contains "$output" leak_count
	contains "$stderr" 'when the check for leaks failed'
	run -0 --separate-stderr xt-summary in.xml
	contains "$stderr" 'as in --table leaks'
	same "$(only 'leak_.*' <<<"$output")" ''
}

@test "a table that was not recorded is no zero, and passes no gate" {
	printf '<?xml version="1.0"?>\n<trace-query-result>\n</trace-query-result>\n' >in.xml
	refuses 'matched nothing' xt-summary --table leaks in.xml
	refuses 'no table "hitches"' xt-summary --table hitches "$DATA/demo.trace"
	run -0 --separate-stderr xt-summary "$DATA/demo.trace"
	contains "$stderr" 'not recorded: Power Profiler, Activity Monitor, Hitches'
	contains "$output" cpu_samples
	refuses 'there is no metric hitch_count' xt-check 'hitch_count < 1' <<<"$output"
}

@test "a missing column is no zero either" {
	stream leaks 'leaked-object|count' 'Thing|2' >in.tsv
	run -0 --separate-stderr xt-summary in.tsv
	same "$output" 'metric|value|unit|item' 'leak_count|2|count|'
	contains "$stderr" 'no column size, so there is no leak_bytes'
}

@test "every table of an export or a stream is covered" {
	{
		echo '<trace-query-result>'
		node potential-hangs 'duration:duration' '<duration>300000000</duration>'
		node syscall 'duration:duration call:syscall' '<duration>5</duration><syscall>read</syscall>'
		echo '</trace-query-result>'
	} >in.xml
	same "$(xt-summary in.xml | only '(hang|syscall)_count')" 'hang_count|1|count|' 'syscall_count|1|count|'
	same "$({ hitches && launch; } | xt-summary | only 'hitch_count|first_frame_ms' | cut -f 2)" 3 100
}

@test "any table can be counted and grouped" {
	stream mine 'kind|size' 'a|1' 'b|-2.5' 'a|3' 'a|' '|1' >in.tsv
	same "$(xt-summary in.tsv | tail -n +2)" 'rows|5|count|mine'
	contains "$(xt-summary in.tsv 2>&1)" 'no figures are known for mine'
	same "$(xt-summary --by kind in.tsv | columns value item)" '3|a' '1|[none]' '1|b'
	same "$(xt-summary --by kind --value size --worst 1 in.tsv | columns metric value unit | grep -v ^cut_max)" \
		'sum|4|bytes' 'count|3|count' 'mean|2|bytes' 'p50|1|bytes' 'p95|3|bytes' 'p99|3|bytes' 'max|3|bytes'
	refuses 'there is no column knd, only kind, size' xt-summary --by knd in.tsv
	refuses "the kind 'a' is not a number" xt-summary --value kind in.tsv
}

@test "percentiles of many values keep to their bound" {
	awk 'BEGIN { print "x\ty"; for (i = 1; i <= 600000; i++) print i - 400000 "\t" }' >in.tsv
	run -0 --separate-stderr xt-summary --value x in.tsv
	contains "$stderr" 'off by 0.8%'
	awk 'BEGIN { want["p50"] = -100000; want["p95"] = 170000; want["p99"] = 194000 }
		$1 in want { ratio = $2 / want[$1]; good += ratio > 0.992 && ratio < 1.008 }
		END { exit good != 3 }' <<<"$output"
}

@test "too many items are added up, and none is lost" {
	awk 'BEGIN { print "x\ty"; for (i = 1; i <= 33000; i++) print i "\t" }' >in.tsv
	same "$(xt-summary --by x --worst 1 in.tsv | columns value item)" '232|[other]' '1|count'
}

@test "a cut-off export is an error" {
	generate_table --rows 100 2>/dev/null >whole.xml
	head -c 9000 whole.xml >in.xml
	refuses in.xml xt-summary in.xml
	same "$output" ''
}

@test "the manual lists every metric" {
	local name
	grep -o -E '\{"[a-z0-9_]+", STAT_' "$ROOT/common/figures/family.c" | cut -d '"' -f 2 >names
	[ -s names ]
	while read -r name; do
		grep -w "$name" "$ROOT/man/xt-summary.1"
	done <names
}

@test "real tables give the figures that their owners published" {
	need_corpus
	same "$(figures 'leak_(count|bytes)' leaks.xml | cut -f 2)" 7 1232
	same "$(figures hitch_ms_per_s hitches-26.xml --duration 27.973s | cut -f 2 | cut -c 1-4)" 0.89
	same "$(figures hitch_ms_per_s hitches-summary-ios18.xml --duration 72.454s | cut -f 2)" 2.767
	same "$(figures first_frame_ms launch-a.xml | cut -f 2)" 138.517
	same "$(figures first_frame_ms launch-b.xml | cut -f 2)" 274.304
	same "$(figures 'hang_count|brief_delay_count' potential-hangs.xml | cut -f 2)" 0 23
	same "$(figures 'display_avg|gpu_avg|instr_mps' power-ios.xml | cut -f 2)" 1.405 0 18.338
	same "$(figures task_count SwiftTaskStateTable.xml | cut -f 2)" 58
	same "$(figures '(allocs|events)_per_s' allocations-statistics.xml --duration 1s | cut -f 2)" 1262403 2501012
}

@test "real bundles are summarised directly" {
	need_corpus
	local signposts=$XT_CORPUS/bundles/signposts-26.2.trace
	contains "$(xt-summary "$XT_CORPUS/bundles/activity-monitor-ios.trace")" cpu_pct
	same "$(xt-summary "$signposts" | only signpost_count)" 'signpost_count|463|count|Watchdog'
	same "$(xt-summary "$signposts" | only launch_phase_ms)" ''
	# Instruments paired the same events in region-of-interest.
	diff <(xt-summary --table os-signpost "$signposts") <(xt-summary --table region-of-interest "$signposts")
}

@test "every real table has a summary, and its rows give the same" {
	need_corpus
	local file
	for file in "$XT_CORPUS"/tables/*.xml; do
		echo "$file"
		xt-summary --worst 3 "$file" >direct
		[ "$(rows <direct)" -gt 0 ]
		xt-export "$file" >rows.tsv
		[ "$(rows <rows.tsv)" = 0 ] || xt-summary --worst 3 rows.tsv | diff direct -
	done
}

@test "launches of one name, and hitches of two displays, stay apart" {
	printf '%s\n' 'start|duration|pid|process|period|schema' '0|100000000|1|app|Initial Frame Rendering|life-cycle-period' \
		'5000000000|900000000|2|app|Initial Frame Rendering|life-cycle-period' | tr '|' '\t' >launches.tsv
	same "$(xt-summary launches.tsv | columns value item)" '900|app: 2' '100|app: 1'
	printf '%s\n' 'start|duration|swap-id|display|schema' '1000000000|8000000|5|A|hitches' '1000000000|8000000|5|A|hitches' \
		'9000000000|8000000|5|B|hitches' | tr '|' '\t' >hitches.tsv
	xt-summary hitches.tsv | xt-check 'hitch_count == 2'
	xt-check 'hitch_count == 0' --from 2s --to 8s hitches.tsv
	refuses 'rows is left: --from removed' xt-check --preset hitches --from 100s --to 200s hitches.tsv
}

@test "fixing the last hang passes both gates" {
	local columns='start:start-time duration:duration'
	table potential-hangs "$columns" '<start-time>0</start-time><duration>900000000</duration>' >before.xml
	table potential-hangs "$columns" >after.xml
	xt-compare --fail-above 5 --require-gain 50 before.xml after.xml
	run -1 xt-compare --fail-above 5 after.xml before.xml
}

@test "the summary of a real device keeps the process that a budget is about" {
	need_corpus
	local trace=$XT_CORPUS/bundles/activity-monitor-ios.trace
	same "$(xt-summary "$trace" | xt-check 'wakeups_per_s < 1e6' | columns value)" \
		"$(xt-check 'wakeups_per_s < 1e6' "$trace" | columns value)"
	xt-summary --from 10s "$trace" | xt-check --process AdaOceanus-iPad --preset footprint-media
}

@test "a signpost from an image outside the recording is no loss of names" {
	need_corpus
	xt-summary "$XT_CORPUS/bundles/signposts-26.2.trace" >out 2>notes
	same "$(only interval_count <out | cut -f 2)" 463
	run -1 grep 'lack their names' notes
}
