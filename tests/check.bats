#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr
load helpers

top() {
	printf '%s\n' 'self|self_pct|category|function' '400000000|12.50|gc|a<T>::f, g' '900|70.00|js|b' '5||gc2|c' | tr '|' '\t'
}

metrics() {
	printf '%s\n' 'metric|value|unit' 'first_frame_ms|400.0|ms' 'footprint|150000001|bytes' 'leak_count|0|' \
		'hitch_ms_per_s|2.77|ms/s' | tr '|' '\t'
}

@test "each rule is printed with its worst value, and one failure is status 1" {
	top >t.tsv
	run -0 xt-check 'self > 4' 'category=gc: self_pct < 15' t.tsv
	same "$output" 'rule|value|unit|result|where|advice' 'self > 4|5||pass|category=gc2, function=c|' \
		'category=gc: self_pct < 15|12.50|%|pass|category=gc, function=a<T>::f, g|'
	run -1 xt-check t.tsv 'category!=gc2: self_pct<15' 'self>=5'
	same "$(columns value result <<<"$output")" '70.00|fail' '5|pass'
}

@test "a selector's value may hold colons, commas and brackets, and several must all match" {
	top | xt-check 'function=a<T>::f, g: self == 400000000'
	top | xt-check 'function=a<T>::f, g, category=gc:self_pct<=12.5'
	refuses 'no row matches; a selector takes the whole' xt-check 'category=gc, function=b: self < 1' <(top)
}

@test "units are exact at the boundary" {
	top | xt-check 'self <= 0.4s' 'self <= 400ms' 'self < 382MiB' 'self <= 400M' 'category=js: self_pct <= 70%'
	run -1 xt-check 'self < 0.4s' <(top)
	printf 'n\tdelta\n18446744073709551615\t-1e-03\n' | xt-check 'n > 18446744073709551614' 'delta == -0.001'
	contains "$(xt-check --format table 'self < 1s' <(top))" '400 ms'
}

@test "in a table of metrics a rule names the metric, whose unit counts" {
	metrics | xt-check 'first_frame_ms <= 400' 'first_frame_ms <= 0.4s' 'leak_count == 0' 'hitch_ms_per_s < 5ms/s'
	run -1 xt-check 'footprint <= 150MB' <(metrics)
	same "$(columns value unit result <<<"$output")" '150000001|bytes|fail'
	refuses 'no metric hangs, only first_frame_ms, footprint' xt-check 'hangs < 1' <(metrics)
	refuses 'footprint is a size, but 2s is a time' xt-check 'footprint < 2s' <(metrics)
}

@test "a time needs a unit unless the level is plainly nanoseconds, and the result has one" {
	printf 'duration\tsize\twait_ns\n236646833\t2000\t7\n' >t.tsv
	refuses 'give the level a unit, as in 250ms' xt-check 'duration > 250' t.tsv
	refuses 'as in 16ms' xt-check 'duration < 1s warn 16' t.tsv
	refuses 'as in 5ms' xt-check 'weight > 5' "$DATA/demo.trace"
	refuses 'weight is a time, but 1GB is a size' xt-check 'weight < 1GB' "$DATA/demo.trace"
	same "$(xt-check 'duration < 250000000' 'duration > 0' 'size < 3000' 'wait_ns < 8' t.tsv | columns unit)" ns ns bytes ns
	same "$(top | xt-check 'self < 1s' 'self > 1' | columns value unit)" '400000000|ns' '5|'
	contains "$(xt-check --format table 'duration < 250000000' t.tsv)" '237 ms'
}

@test "a sum is exact above 2^53" {
	same "$(printf 'a\tn\nx\t9223372036854775809\ny\t0.5\n' | xt-check 'sum(n) > 0' | columns value)" 9223372036854775809.5
}

@test "every preset that is given is held" {
	run -1 xt-check --preset launch --preset leaks <(metrics | sed 's/400.0/900/')
	same "$(columns result <<<"$output")" fail pass
	refuses "no preset 'lunch', only idle" xt-check --preset lunch <(metrics)
}

@test "text can be equal or not" {
	top | xt-check 'category != wasm'
	run -1 xt-check 'category != js' <(top)
	refuses 'without quotes or commas' xt-check 'category != "js"' <(top)
	refuses 'without quotes or commas' xt-check 'self_pct != 12,50' <(top)
	top | xt-check 'function != f(a, b)' 'function != 1.2.3'
}

@test "what cannot be judged is an error, never a pass" {
	refuses 'no column nope, only self, self_pct' xt-check 'self > 0' 'nope < 1' <(top)
	[ -z "$output" ]
	refuses 'no column kind' xt-check 'kind=x: self > 0' <(top)
	refuses 'self_pct is empty in line 4' xt-check 'self_pct < 100' <(top)
	refuses 'not a number' xt-check 'function < 100' <(top)
	refuses 'not a percentage' xt-check 'self < 15%' <(top)
	refuses 'no rows' xt-check 'self < 1' <(top | head -n 1)
	refuses 'earlier stage failed' xt-check 'self > 0' <(top && echo '#error: x')
	for rule in 'self < 1,5' 'self != 5parsecs' 'self <' '< 5' 'self => 5' 'gc: self < 5'; do
		refuses "'$rule'" xt-check "$rule" <(top)
	done
	refuses 'there is no rule' xt-check <(top)
}

@test "a budget file has warnings and advice, however it was saved" {
	printf '\357\273\277# Launch\r\n\r\nfirst_frame_ms < 800 warn 400\t# Start less.\r\nwarn leak_count > 0\r\nfootprint < 1GB # Unused.' >budget
	run -0 xt-check --budget budget <(metrics)
	same "$(columns rule result advice <<<"$output")" 'first_frame_ms < 800 warn 400|warn|Start less.' \
		'warn leak_count > 0|warn|' 'footprint < 1GB|pass|'
	run -1 xt-check --budget budget <(metrics | sed 's/400.0/800/')
	printf '\nself ~ 4\n' >bad
	refuses 'bad: line 2' xt-check --budget bad <(top)
	refuses 'no rules' xt-check --budget <(echo '# nothing') 'self > 0' <(top)
}

@test "it reads NDJSON, exports and bundles" {
	xt-top --json 0 "$DATA/demo.trace" | xt-check 'function=_platform_memmove: self == 170ms'
	xt-check 'weight == 1ms' 'state == Running' "$DATA/demo.trace"
	table hangs 'duration:duration' '<duration id="1">300000000</duration>' >t.xml
	run -1 xt-check 'duration < 250ms' t.xml
}

@test "a closed pipe does not turn a failure into a pass" {
	top >t.tsv
	run -1 python3 -c 'import os, subprocess, sys
gone, pipe = os.pipe()
os.close(gone)
sys.exit(subprocess.call(["xt-check", "self < 1", "t.tsv"], stdout=pipe))'
}

@test "a unit that is not known, a row that lacks the column and a late warning are errors" {
	printf 'metric\tvalue\tunit\nspan\t3\tfortnights\n' >odd.tsv
	refuses 'no unit that xt knows' xt-check 'span < 1s' odd.tsv
	xt-check 'span < 4' odd.tsv
	refuses 'there is no a in line 2' xt-check 'a < 5' <(printf '{"a":1,"b":1}\n{"b":9}\n')
	refuses 'fail before it warns' xt-check 'self < 300 warn 400' <(top)
	run -1 xt-check 'peak_MB < 150MB' <(printf 'name\tpeak_MB\na\t200\n')
}

@test "a rule can sum its rows, and fall back on another" {
	top | xt-check 'sum(self) == 400000905' 'category!=gc: sum(self) < 906'
	run -1 xt-check 'category=none: self < 1' 'or sum(self) < 0.4s' 'self > 0' 'or self < 0' <(top)
	same "$(columns rule result <<<"$output")" 'sum(self) < 0.4s|fail' 'self > 0|pass'
	refuses 'no column a' xt-check 'a < 1' 'or b < 1' <(top)
	refuses 'must follow' xt-check 'or self > 0' <(top)
}

@test "a preset is a budget file, and holds a recording's summary" {
	local preset
	launch() {
		table life-cycle-period 'start:start-time duration:duration period:app-period process:process' \
			"<start-time>0</start-time><duration>$1</duration><app-period>Launching - Initial Frame Rendering</app-period><process fmt=\"app (7)\"><pid>7</pid></process>"
	}
	launch 500000000 >slow.xml
	run -0 xt-check --preset launch slow.xml
	same "$(columns value result <<<"$output")" '500|warn'
	same "$(xt-export slow.xml | xt-check --budget <(xt-check --show-preset launch) | columns value result)" '500|warn'
	run -1 xt-check --preset launch < <(launch 800000000)
	for preset in idle idle-mac active allocs leaks footprint footprint-media hitches; do
		refuses 'there is no metric' xt-check --preset $preset slow.xml
	done
}

@test "the presets judge real recordings, and what the other programs make of them" {
	need_corpus
	cd "$XT_CORPUS/tables"
	xt-check --preset idle power-ios.xml
	xt-power power-ios.xml | xt-check --preset active
	run -1 xt-check --preset leaks leaks.xml
	run -1 xt-check --preset leaks <(xt-allocs --leaks leaks.xml)
	run -1 xt-check --preset allocs --duration 60s allocations-statistics.xml
	xt-allocs --totals --duration 2h allocations-statistics.xml | xt-check --preset allocs
	same "$(xt-check --preset hitches --duration 72.454s hitches-summary-ios18.xml | columns result)" warn
	run -1 xt-check --preset footprint-media ../bundles/activity-monitor-ios.trace
	xt-check --preset footprint-media --process AdaOceanus-iPad ../bundles/activity-monitor-ios.trace
	refuses 'no metric leak_count' xt-check --preset leaks ../bundles/c-16.4.trace
}

@test "a small level for xt-top's rows needs a unit" {
	xt-top 0 "$DATA/demo.trace" >top.tsv
	refuses 'self is a time, so give the level a unit, as in 400ms' xt-check 'self < 400' top.tsv
	refuses 'self may be a time' xt-check 'self < 400' <(cut -f 1-7 top.tsv)
	refuses 'as in 2ms' xt-check 'total > 2' top.tsv
	xt-check 'self < 2s' 'samples < 4000' 'self_pct < 99' 'total > 0' top.tsv
}

@test "small values take a bare level, unless they are an export's times" {
	printf 'main;a 500\nmain;b 300\n' | xt-top >top.tsv
	xt-check 'self < 501' top.tsv
	run -1 xt-check 'self < 400' top.tsv
	run -1 xt-check 'duration < 250' <(printf 'name\tduration\na\t300\n')
	refuses 'as in 250ms' xt-check 'duration < 250' <(printf 'duration\tschema\n300\thitches\n')
}

@test "a profile is ranked for the rules that are about a ranking" {
	local demo=$DATA/demo.trace rules=('self < 100ms' 'self_pct < 95' 'function=_platform_memmove: samples == 170')
	run -1 xt-check "${rules[@]}" <(xt-top 0 "$demo")
	same "$(xt-check "${rules[@]}" "$demo" | tr '\t' '|')" "$(tr '\t' '|' <<<"$output")"
	same "$(xt-samples "$demo" | xt-check "${rules[@]}" | columns result)" "$(columns result <<<"$output")"
	rules=('cpu_samples > 0' 'category=copying: self < 1s' 'thread!=: total_pct <= 100' 'sum(samples) > 0')
	same "$(xt-check "${rules[@]}" "$demo" | columns value | sed 3d)" 2000 170000000 2000
	xt-samples "$demo" | xt-check "${rules[@]}" | diff - <(xt-check "${rules[@]}" "$demo")
	refuses 'self is a time, so give' xt-check 'self < 400' "$demo"
	xt-check --from 1501ms 'sum(samples) == 500' "$demo"
}

@test "the rows of a timeline are judged as they are, and not ranked" {
	same "$(xt-timeline --bucket 1s "$DATA/demo.trace" | xt-check 'samples < 1500' | columns value)" 1000
}

@test "a time is no level for a profile of cycles" {
	xt-samples "$DATA/demo.trace" | sed 's/cpu-ns/cycles/' >cycles.tsv
	refuses 'self is a count, but 9s is a time' xt-check 'self < 9s' cycles.tsv
	refuses 'weight is a count, but 9s is a time' xt-check 'weight < 9s' cycles.tsv
	echo 'self < 9s' >budget
	refuses 'self is a count' xt-report --budget budget cycles.tsv
	xt-check 'self < 9G' cycles.tsv
}

@test "an export of no leaks passes once it is named, and each program says how" {
	echo "<trace-query-result><node xpath='//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]'></node></trace-query-result>" >none.xml
	refuses 'as in --table leaks' xt-check --preset leaks none.xml
	refuses 'give --leaks' xt-allocs none.xml
	xt-check --preset leaks --table leaks none.xml
}

@test "with a binary, every kind of rule sees what it would after xt-symbolize" {
	local input rule
	xt-samples "$DATA/demo.trace" >samples.tsv
	xt-export --json "$DATA/demo.trace" >exported.ndjson
	for input in "$DATA/demo.trace" samples.tsv exported.ndjson; do
		for rule in 'self_pct < 30' 'cpu_self_pct < 30' 'function != clamp'; do
			run -1 xt-check "$rule" <(xt-symbolize --binary "$DATA/demo" "$input")
			run -1 --separate-stderr xt-check --binary "$DATA/demo" "$rule" "$input"
			same "$stderr" ''
		done
	done
}
