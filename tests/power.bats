#!/usr/bin/env bats
# xt-power, and xt-compare on power, allocations and summaries.

load helpers

tsv() {
	printf '%s\n' "$@" | tr '|' '\t'
}

# impact ROW...: rows of Power Profiler, with times in seconds.
impact() {
	tsv 'start|duration|pid|process|cpu-impact|display-impact|cpu-instructions|gpu-impact|wifi-received|cellular-received|row-kind' "$@" |
		in_ns | with schema ProcessSubsystemPowerImpact
}

activity() {
	tsv 'start|duration|pid|process|cpu-percent|idle-wakeups|memory-physical-footprint|disk-bytes-read|disk-bytes-written' "$@" |
		in_ns | with schema activity-monitor-process-live
}

in_ns() {
	awk -F '\t' -v OFS='\t' 'NR > 1 { $1 = $1 "000000000"; $2 = $2 "000000000" } 1'
}

# Of uneven lengths, so that a plain mean is wrong.
uneven() {
	impact '1|1|7|app|4|1|8000000||0|0|0' '1|4|7|app|||0||100|20|1' '1|2|7|app|||0|3|0|0|2' \
		'2|3|7|app|0|2|0||0|0|0' "$@"
}

# steady MILLIONS [GPU [PROCESS]]: two seconds at so many instructions a second.
steady() {
	impact "1|2|7|${3:-app}|1|1|$((2000000 * $1))||0|0|0" "1|2|7|${3:-app}|||0|${2:-0}|0|0|2"
}

# statistics 'CATEGORY ALLOCS'...: an export in which every block is freed.
statistics() {
	local row
	echo '<trace-query-result><node xpath="//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]">'
	for row; do
		printf '<row category="%s" persistent-bytes="0" count-persistent="0" total-bytes="16" ' "${row% *}"
		printf 'transient-bytes="16" count-events="%d" count-transient="%d" count-total="%d"/>\n' \
			$((2 * ${row##* })) "${row##* }" "${row##* }"
	done
	echo '</node></trace-query-result>'
}

hangs() {
	table potential-hangs 'start:start-time duration:duration' \
		"<start-time>1</start-time><duration>${1}000000</duration>"
}

@test "each mean is weighted by the durations of its own kind of row" {
	same "$(uneven | xt-power)" \
		'process|pid|seconds|cpu_avg|cpu_max|display_avg|gpu_avg|instructions|instr_mps|rx_bytes|tx_bytes' \
		'app|7|4.000|1.000|4.000|1.750|3.000|8000000|2.000|120|'
}

@test "processes have their own seconds, the busiest comes first, and unmeasured is empty" {
	uneven '1|4|9|other|1|1|40000000||0|0|0' >two
	same "$(xt-power two | columns process seconds instr_mps gpu_avg rx_bytes)" \
		'other|4.000|10.000||' 'app|4.000|2.000|3.000|120'
	same "$(xt-power 1 two | columns process)" other
	same "$(xt-power --pid 7,8 two | columns process)" app
	same "$(xt-power --process other two | columns pid)" 9
	refuses 'it saw app, other' xt-power --process nope two
}

@test "a window clips durations and scales counts" {
	uneven >rows
	same "$(xt-power --from 1.5s --to 3s rows | columns seconds cpu_avg instructions rx_bytes)" \
		'1.500|1.333|4000000|45'
	refuses 'from 1.000s to 5.000s' xt-power --from 5s rows
	refuses 'must be earlier' xt-power --from 2s --to 1s rows
}

@test "running totals of Activity Monitor count by their rise, also in a window" {
	activity '1|1|7|app||1000|50|500|70' '1|1|8|once||9|9|9|9' '2|1|7|app|10|1010|90|600|70' \
		'3|3|7|app|2|1040|60|900|70' >rows
	same "$(xt-power rows)" \
		'process|pid|seconds|cpu_pct|wakeups_per_s|peak_footprint_bytes|disk_read_bytes|disk_written_bytes' \
		'app|7|5.000|4.000|10.000|90|400|0' 'once|8|1.000|||9||'
	same "$(xt-power --from 3s rows | columns peak_footprint_bytes disk_read_bytes)" '60|300'
	refuses 'in order' xt-power rows rows
	refuses 'unlike things' xt-power rows <(uneven)
}

@test "system power and the worst thermal state are added from any table of an export" {
	local from='<start-time>0</start-time>'
	{
		echo '<trace-query-result>'
		node SystemPowerLevel 'start:start-time duration:duration power-usage:percent-per-hour' \
			"$from<duration>1</duration><percent-per-hour>20</percent-per-hour>" \
			"$from<duration>3</duration><percent-per-hour>4</percent-per-hour>"
		node device-thermal-state-intervals 'start:start-time duration:duration thermal-state:string' \
			"$from<duration>1</duration><string>Serious</string>" \
			"$from<duration>9</duration><string>Fair</string>"
		echo '</trace-query-result>'
	} >device.xml
	same "$(xt-power device.xml)" 'system_pct_per_hour|thermal_state' '8.000|Serious'
	same "$(xt-power --pid 7 <(uneven) device.xml | columns process thermal_state)" 'app|Serious'
}

@test "the series is rows for programs and sparklines for people" {
	same "$(uneven | xt-power --series | columns time cpu gpu instr_mps rx_bytes)" \
		'1000000000|4.000||8.000|' '1000000000||||120' '1000000000||3.000||' '2000000000|0.000||0.000|'
	uneven | xt-power --series --format table >shown
	contains "$(grep cpu shown)" '█···'
	contains "$(grep display shown)" '▄███'
	same "$(awk '$3 == "cpu" || $3 == "display" { print $5 }' shown)" 1.0s 2.0s
}

@test "a long steady process costs more than a brief busy one" {
	activity '1|1|8|brief|90|1|1|1|1' '1|10|7|steady|20|1|1|1|1' >rows
	same "$(xt-power rows | columns process)" steady brief
}

@test "a long series in any order comes out by time, and whole" {
	activity | sed 1q >rows
	awk -v OFS='\t' 'BEGIN { for (i = 0; i < 60000; i++)
		print int(i % 20000 * 1000 + i / 20000), 1000, 7 + int(i / 20000), "app", 1, 1, i, 1, 1, "activity-monitor-process-live" }' >>rows
	xt-power --series rows | columns time footprint_bytes | diff - <(columns start memory-physical-footprint <rows | sort -n)
}

@test "counts near 2^63 stay exact, and so do their differences" {
	impact '1|1|7|app|1|1|9223372036854775809||0|0|0' >one
	impact '1|1|7|app|1|1|9223372036854775809||0|0|0' '2|1|7|app|1|1|2||0|0|0' >two
	same "$(xt-compare one two | columns instructions instructions_change)" '9223372036854775809|' '9223372036854775811|2'
	same "$(activity '1|1|7|app|1|1|9223372036854775809|9223372036854775809|1' '2|1|7|app|1|1|1|9223372036854775812|1' |
		xt-power --series | columns footprint_bytes disk_read_bytes)" '9223372036854775809|' '1|3'
}

@test "what holds no power is refused" {
	hangs 300 >hangs.xml
	refuses 'record with the template Power Profiler' xt-power hangs.xml
	refuses 'it has no table ProcessSubsystemPowerImpact' xt-power <(hangs 300)
	refuses 'potential-hangs holds no power figures' xt-power <(hangs 300 | xt-export)
	refuses 'nothing was measured' xt-power <(impact)
	refuses "cpu-impact 'high' is not a number" xt-power <(uneven | with cpu-impact high)
	refuses "duration 'long' is not" xt-power <(uneven | with duration long)
	refuses 'row-kind is missing' xt-power <(uneven | cut -f 1-10)
}

@test "scenarios get a row each, and their differences from the first" {
	steady 10 >idle
	steady 90 2 >before
	steady 40 | xt-power >after
	same "$(xt-compare idle:Idle before:Before after:After | columns scenario instr_mps instr_mps_change gpu_avg_change)" \
		'Idle|10.000||' 'Before|90.000|80.000|2.000' 'After|40.000|30.000|0.000'
	contains "$(xt-compare --format table idle:Idle before:Before | grep 'Before vs Idle')" +80.000
}

@test "scenarios are of one process, by name" {
	steady 10 >one
	steady 10 0 renamed >new
	uneven '1|4|9|other|1|1|40000000||0|0|0' >two
	refuses 'choose one with --process' xt-compare one two
	same "$(xt-compare --process app one two | columns instr_mps)" 10.000 2.000
	refuses 'give --process for each' xt-compare one new
	xt-compare --process app --process renamed one new
	refuses 'different instruments' xt-compare one <(activity '1|1|7|app|1|1|1|1|1')
	refuses 'two of a kind' xt-compare one <(samples '1 a')
	refuses '--pid removed 1' xt-compare --pid 2 <(samples '1 a') <(samples '1 a')
}

@test "gates hold power to its rates, and a gain to instructions" {
	steady 100 >before
	steady 50 >after
	steady 50 1 >gpu
	run -0 xt-compare --require-gain 50 --fail-above 0 before after
	run -1 xt-compare --require-gain 51 before after
	run -1 xt-compare --require-gain 1 --sort cpu_avg before after
	run -1 xt-compare --fail-above 5 before gpu
	contains "$output" 'gpu_avg: up from 0'
	run -0 xt-compare --fail-above 0 before <(steady 100 && steady 100)
	impact '1|2|7|app|||0|1|0|0|2' >no-cpu
	refuses 'instr_mps was not measured' xt-compare --require-gain 1 no-cpu no-cpu
}

@test "allocations compare by category, without their totals" {
	statistics 'All Heap Allocations 30' 'Malloc 20' 'Gone 10' >before.xml
	statistics 'All Heap Allocations 15' 'Malloc 15' >after.xml
	same "$(xt-compare --sort allocs before.xml after.xml | columns category before after)" \
		'Malloc|20|15' 'Gone|10|0'
	contains "$(xt-compare --duration 5s before.xml after.xml | columns category column before)" \
		$'Malloc\tevents_per_s\t8'
	run -0 xt-compare --require-gain 50 before.xml after.xml
	run -1 xt-compare --require-gain 51 before.xml after.xml
	run -1 xt-compare --fail-above 5 after.xml before.xml
}

@test "other tables compare by their summary" {
	hangs 300 >before.xml
	hangs 900 >after.xml
	contains "$(xt-compare before.xml after.xml | columns change_pct)" 200.00
	contains "$(xt-compare <(xt-export before.xml) <(xt-summary after.xml) | columns change_pct)" 200.00
	run -1 xt-compare --fail-above 5 before.xml after.xml
	run -0 xt-compare --fail-above 5 --sort hang_count before.xml after.xml
	refuses 'no metric "nope"' xt-compare --sort nope before.xml after.xml
	refuses 'two of a kind' xt-compare before.xml <(steady 1)
}

@test "real recordings give the known figures" {
	need_corpus
	same "$(xt-power "$XT_CORPUS/tables/power-ios.xml" | columns seconds instr_mps display_avg gpu_avg rx_bytes tx_bytes)" \
		'20.015|18.338|1.405|0.000|5322769|10432'
	same "$(xt-power --process Fixture "$XT_CORPUS/tables/power-ios.xml" | columns pid)" 10217
	same "$(xt-power --pid 28 "$XT_CORPUS/bundles/activity-monitor-ios.trace" | columns wakeups_per_s disk_read_bytes disk_written_bytes)" \
		'23.595|2142208|0'
}

@test "a bundle without samples is compared by its figures, unless it was meant to be a profile" {
	need_corpus
	local monitor=$XT_CORPUS/bundles/activity-monitor-ios.trace signposts=$XT_CORPUS/bundles/signposts-26.2.trace
	same "$(xt-compare --process sysmond "$monitor" "$monitor" | columns cpu_pct)" 12.493 12.493
	refuses 'it has no samples' xt-compare "$signposts" "$signposts"
	contains "$(xt-compare --table os-signpost "$signposts" "$signposts" | columns metric)" signpost
}
