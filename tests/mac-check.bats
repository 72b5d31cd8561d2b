#!/usr/bin/env bats
# tests/mac-check, with the stand-ins for xctrace and sample.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	export XCTRACE=$TOOLS/mock-xctrace MOCK_XCTRACE=$PWD/mock TMPDIR=$PWD/tmp
	export XT_SAMPLE=$TOOLS/mock-sample MOCK_SAMPLE=$PWD/mock
	mkdir -p mock/1/Leaks tmp
	cat >run.json <<-EOF
		{"runs": [{"environment": {"TOKEN": "private-value"},
		"processes": [{"pid": 7, "name": "private-app", "images": [{"path": "/Users/private/app",
			"uuid": "11111111-1111-1111-1111-111111111111", "load": "0x100000000", "size": 4096,
			"symbols": [{"name": "main", "offset": 256, "size": 256},
				{"name": "private_work", "offset": 512, "size": 256}]}]}],
		"threads": [{"tid": 70, "pid": 7, "name": "private-thread"}],
		"samples": [{"stack": ["0x100000204", "0x100000110"], "repeat": 4},
			{"stack": ["0x100000208", "0x100000120"], "core": 1}],
		"tables": [{"schema": "tick", "columns": "time:StartTime", "rows": [[10], [20]]}]}]}
	EOF
	"$TOOLS/write_bundle.py" run.json mock/recorded.trace
	plant ''
	ticks 10 20
	toc
}

# toc [XML]: the table of contents, with more in its run.
toc() {
	echo '<trace-toc><run number="1"><data><table schema="time-profile"/><table schema="tick"/>' \
		"</data>${1:-}</run></trace-toc>" >mock/toc.xml
}

# plant SCRIPT [DIALECT]: the export of the samples, from a description that sed has changed.
plant() {
	sed "$1" run.json >changed.json
	"$TOOLS/write_export.py" "${2:-16}" changed.json >mock/1/time-profile.xml
}

# ticks TIME...: the export of the other table.
ticks() {
	local time cells=()
	for time; do
		cells+=("<start-time>$time</start-time>")
	done
	table tick time:start-time "${cells[@]}" >mock/1/tick.xml
}

# mac_check ARGUMENT...: with single spaces between the columns.
mac_check() {
	"$ROOT/tests/mac-check" --seconds 0.01 "$@" | tr -s ' '
}

@test "readers that agree give status 0, and nothing is left behind" {
	run -0 mac_check 'Time Profiler'
	contains "$output" 'xctrace 16.0'
	contains "$output" 'Time Profiler 6 7 4 not exported, 2 same'
	contains "$output" 'xt agrees'
	same "$(ls -A tmp)" ''
}

@test "a planted value, caller or name is reported by its column, and nothing private is" {
	local planted
	for planted in 's/"core": 1/"core": 2/|1 in core' 's/0x100000120/0x100000124/|1 in addrs' \
		's/private_work/private_play/|5 in stack'; do
		plant "${planted%|*}"
		run -1 mac_check 'Time Profiler'
		contains "$output" "5 time-profile DIFFERS: ${planted#*|}"
		same "$(grep -v '^mac-check:' <<<"$output" | grep -e private -e / -e TOKEN)" ''
	done
}

@test "every table is compared, and a missing row is a difference" {
	ticks 10 21
	run -1 mac_check 'Time Profiler'
	contains "$output" '2 tick DIFFERS: 1 in time'
	ticks 10 20 30
	run -1 mac_check 'Time Profiler'
	contains "$output" '3 tick DIFFERS: 2 rows read directly'
}

@test "another order of rows, or an export without images and names, is no difference" {
	ticks 20 10
	plant 's/"images"/"unused"/' 27
	run -0 mac_check 'Time Profiler'
	contains "$output" '2 same'
}

@test "a stale link register in the export is no difference, but another extra frame is" {
	need jq
	local stack='["0x100000204", "0x100000110"]'
	local columns='time:SampleTimestamp thread:Thread core-index:CPUCore thread-state:ThreadState'
	jq --argjson stack "$stack" --arg columns "$columns cp-user-callstack:CoreProfileCallstack" \
		'.runs[0] |= (.samples = [{$stack, link: "0x100000220"}] |
		.tables = [{schema: "time-sample", $columns, rows: [[1000000, 70, 0, "Running", $stack]]}])' \
		run.json >raw.json
	rm -r mock/recorded.trace
	"$TOOLS/write_bundle.py" raw.json mock/recorded.trace
	echo '<trace-toc><run number="1"><data><table schema="time-sample"/></data></run></trace-toc>' \
		>mock/toc.xml
	"$TOOLS/write_export.py" kperf raw.json >mock/1/time-sample.xml
	run -0 mac_check 'Time Profiler'
	contains "$output" '1 same'
	jq '.runs[0].samples[0].stack += ["0x100000120"]' raw.json >deeper.json
	"$TOOLS/write_export.py" kperf deeper.json >mock/1/time-sample.xml
	run -1 mac_check 'Time Profiler'
	contains "$output" 'time-sample DIFFERS: 1 in addrs'
}

@test "a template that fails to record does not stop the others" {
	cat >xctrace <<-EOF
		#!/bin/sh
		case "\$*" in *"CPU Profiler"*) echo "Failed to gain authorization" >&2; exit 2 ;; esac
		exec "$XCTRACE" "\$@"
	EOF
	chmod +x xctrace
	XCTRACE=$PWD/xctrace run -2 mac_check 'CPU Profiler' Network 'Time Profiler'
	contains "$output" 'CPU Profiler 0 0 FAILED recording: not authorized'
	contains "$output" 'Network 0 0 not in this Xcode'
	contains "$output" '2 same'
}

@test "the report of sample is read, and must name the busy function" {
	# The stand-in is given a name that it knows, as the program may end before it starts.
	cat >sample <<-EOF
		#!/bin/sh
		shift
		MOCK_PROCESS=app "$XT_SAMPLE" app 1 1 -file "$PWD/report" || exit
		while [ "\$1" != -file ]; do shift; done
		sed "\$CHANGE" "$PWD/report" >"\$2"
	EOF
	chmod +x sample
	XT_SAMPLE=$PWD/sample CHANGE='' run -0 mac_check sample
	contains "$output" 'sample 1 1 1 same'
	XT_SAMPLE=$PWD/sample CHANGE=s/work/rest/ run -1 mac_check sample
	contains "$output" 'call-graph DIFFERS: the busy function is missing'
}

@test "a run that compares nothing does not pass" {
	run -2 mac_check Network
	contains "$output" 'not everything could be checked'
}

@test "a failed export is reported, and --keep has its message" {
	echo 'not XML' >mock/1/tick.xml
	run -2 mac_check --keep kept 'Time Profiler'
	contains "$output" 'tick FAILED: reading through xctrace'
	grep '^xt-export: ' kept/log
	[ -d kept/Time-Profiler/recording.trace ]
}

@test "a table that only xctrace can read is named" {
	toc '<tracks><track name="Leaks"><details><detail name="Leaks"/></details></track></tracks>'
	cat >mock/1/Leaks/Leaks.xml <<-EOF
		<trace-query-result>
		<node xpath='//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]'>
		<row leaked-object="NSData" size="100"/></node></trace-query-result>
	EOF
	run -0 mac_check Leaks
	contains "$output" '1 leaks xctrace only'
}

@test "it offers every template of the catalogue but the one for iOS" {
	refuses 'the templates are' mac_check 'Power Profiler'
	same "$(sed -n 's/.*the templates are //p' <<<"$stderr" | tr , '\n' | sed 's/^ //' | sort)" \
		"$(sed -n '/known_template templates/,/^};/s/^.{"\([^"]*\)".*/\1/p' \
			"$ROOT/common/table/catalogue.c" | sed 's/Power Profiler/sample/' | sort)"
}

@test "a real bundle agrees with Apple's export in every row and frame" {
	need_corpus
	rm -r mock/recorded.trace
	ln -s "$XT_CORPUS/bundles/c-16.4.trace" mock/recorded.trace
	ln -sf "$XT_CORPUS/bundles/c-16.4.export.xml" mock/1/time-profile.xml
	echo '<trace-toc><run number="1"><data><table schema="time-profile"/></data></run></trace-toc>' \
		>mock/toc.xml
	run -0 mac_check 'Time Profiler'
	contains "$output" ' 518 '
	contains "$output" '1 same'
}
