#!/usr/bin/env bats
# Runs the examples of xt(7), section by section, and those of the README.

load helpers
load server

setup() {
	set -o pipefail
	mkdir "$BATS_TEST_TMPDIR/work"
	cd "$BATS_TEST_TMPDIR/work" || return
}

teardown() {
	stop_servers
}

# examples TITLE: the commands in that section of the tour.
examples() {
	awk -v title=".Ss $1" '
		/^\.S[sh] / { inside = $0 == title }
		/^\.Ed/ { shown = 0 }
		inside && shown { gsub(/\\e/, "\\"); print }
		/^\.Bd -literal/ { shown = 1 }' "$ROOT/man/xt.7"
}

# follow TITLE [SED]: runs them, all output going to `out`. Each must succeed.
follow() {
	examples "$1" | sed -e "${2:-}" >commands
	[ -s commands ]
	bash -e -o pipefail commands >out
}

# The demo as a program called app, with a hang in its second half second.
recording() {
	jq '.runs[0].processes[0].images[0].path = "/synthetic/app" | .runs[0].tables = [{schema: "potential-hangs",
		columns: "start:StartTime duration:Duration", rows: [[500000000, 500000000]]}]' "$DATA/demo.json" >app.json
	"$TOOLS/write_bundle.py" app.json "${1:-run.trace}"
	cp "$DATA/demo" app
	cp -R "$DATA/demo.dSYM" app.dSYM
	cp "$DATA/demo.c" .
}

symbolized() {
	recording
	xt-symbolize --binary app run.trace >run.tsv
}

# xcrun and xctrace, which "record" mock/recorded.trace.
stand_ins() {
	mkdir mock bin
	echo '<trace-toc><run number="1"><data><table schema="time-profile"/></data></run></trace-toc>' >mock/toc.xml
	printf '#!/bin/sh\nshift\nexec "%s" "$@"\n' "$TOOLS/mock-xctrace" >bin/xcrun
	chmod +x bin/xcrun
	export XCTRACE=$TOOLS/mock-xctrace MOCK_XCTRACE=$PWD/mock MOCK_PROCESS=server PATH=$PWD/bin:$PATH
	recording mock/recorded.trace
}

script_as_app() {
	rm -r app app.dSYM
	printf '#!/bin/sh\n' >app
	chmod +x app
}

# power MILLIONS: an export of two seconds at so many instructions a second.
power() {
	local columns='start:start-time duration:duration process:process cpu-impact:fixed-decimal cpu-instructions:uint64'
	columns+=' row-kind:uint64'
	table ProcessSubsystemPowerImpact "$columns" "<start-time>0</start-time><duration>2000000000</duration>$(
		printf '<process fmt="MyApp (7)"><pid>7</pid></process><fixed-decimal>0.%s</fixed-decimal>' "$1"
	)<uint64>$(($1 * 2000000))</uint64><uint64>0</uint64>"
}

@test "every section of the tour that has examples is followed here" {
	awk '/^\.Ss / { title = substr($0, 5) } /^\.Bd -literal/ { print title }' "$ROOT/man/xt.7" | uniq >titles
	[ -s titles ]
	while read -r title; do
		grep -F "follow '$title'" "$BATS_TEST_FILENAME"
	done <titles
}

@test "recording" {
	stand_ins
	script_as_app
	start_server
	follow 'Recording' "s|60s|1s|; s|http://localhost:8080/status|$SERVER/status|"
	grep -q _platform_memmove app.svg
	grep -q status report/PROFILE_REPORT.md
}

@test "finding what is hot" {
	stand_ins
	follow 'Finding what is hot' 's|-- ./app|-- /bin/echo|'
	grep -q _platform_memmove run.svg
	contains "$(cat out)" demo.c
}

@test "finding the line and the instruction" {
	recording
	xt-samples run.trace | with event l1d_load_miss >counters.trace
	follow 'Finding the line and the instruction'
	contains "$(cat out)" ldr
}

@test "other profilers" {
	echo '{"nodes": [{"id": 1, "callFrame": {"functionName": "work", "url": "app.js", "lineNumber": 1}}],
		"samples": [1, 1], "timeDeltas": [100, 100]}' >app.cpuprofile
	follow 'Other profilers'
	contains "$(cat out)" $'js\t200000\t100.00'
}

@test "finding who calls it" {
	symbolized
	follow 'Finding who calls it'
	contains "$(cat out)" render_frame
}

@test "narrowing" {
	symbolized
	follow 'Narrowing by thread, time and core'
	contains "$(cat out)" 'Main Thread'
}

@test "finding what changed" {
	for name in before after a1 a2 b1 b2; do
		ln -s "$DATA/demo.trace" $name.trace
	done
	follow 'Finding what changed'
	contains "$(cat out)" same
}

@test "reaching a target" {
	power 5 >idle.trace
	power 120 >before.trace
	power 60 >after.trace
	echo '<trace-query-result><node xpath="//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]">
		<row category="Box" persistent-bytes="0" count-persistent="0" total-bytes="16" transient-bytes="16"
		count-events="2" count-transient="1" count-total="1"/></node></trace-query-result>' >allocations.trace
	follow 'Reaching a target'
	contains "$(tail -n 1 out)" $'instr_mps < 100\t60'
}

@test "the README shows what its first command prints" {
	awk '/^```/ { if (seen++) exit; next } seen' "$ROOT/README.md" >shown
	ln -s "$DATA"/demo* .
	COLUMNS=100 sh -c "$(sed -n '1s/^\$ //p' shown) --format table" | diff - <(sed 1d shown)
}
