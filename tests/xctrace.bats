#!/usr/bin/env bats
# Exporting through xctrace, which tests/tools/mock-xctrace plays.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

PROFILE='/trace-toc/run[@number="2"]/data/table[@schema="time-profile"]'
LEAKS='tracks/track[@name="Leaks"]/details/detail[@name="Leaks"]'

# mock [FAILURE...]: run.trace, with two runs that only xctrace can read. The failures are those of
# the calls in turn, and the first call asks for the table of contents.
mock() {
	local run
	export XCTRACE=$TOOLS/mock-xctrace MOCK_XCTRACE=$PWD/mock TMPDIR=$PWD/tmp
	rm -rf mock
	mkdir -p run.trace tmp mock/{1,2}/{Leaks,Odd}
	echo "$@" >mock/failures
	{
		echo '<?xml version="1.0"?><trace-toc>'
		for run in 1 2; do
			generate hot --rows $((run * 1000)) --seed $run >mock/$run/time-profile.xml
			detail "leaked-object=\"NSData\" size=\"${run}00\"" >mock/$run/Leaks/Leaks.xml
			detail 'kind="quoted"' >"mock/$run/Odd/it's \"odd\"].xml"
			cat <<-EOF
				<run number="$run">
				<info><summary><duration>$run.5</duration>
				<template-name>Time Profiler</template-name></summary></info>
				<data><table schema="thread-info"/><table schema="time-profile"/></data>
				<tracks>
				<track name="Leaks"><details><detail name="Leaks"/></details></track>
				<track name="Odd"><details><detail name="it's &quot;odd&quot;]"/></details></track>
				</tracks></run>
			EOF
		done
		echo '</trace-toc>'
	} >mock/toc.xml
}

# detail ATTRIBUTES: the export of a track's detail with one row.
detail() {
	echo '<?xml version="1.0"?><trace-query-result>'
	echo "<node xpath='//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]'>"
	echo "<row $1/></node></trace-query-result>"
}

via_xctrace() {
	xt-export --via xctrace "$@" run.trace
}

calls() {
	awk 'END { print NR }' mock/log
}

@test "the XPath comes from the table of contents, and the last run is taken" {
	mock
	via_xctrace >rows 2>notes
	cut -f 1-18,24 rows | cmp - <(xt-export mock/2/time-profile.xml)
	contains "$(cat notes)" 'taking run 2'
	same "$(cat mock/log)" 'export|--input|run.trace|--toc' "export|--input|run.trace|--xpath|$PROFILE"
}

@test "--run picks another run, and a missing one is refused" {
	mock
	same "$(via_xctrace --run 1 | rows)" 1000
	refuses 'no run 3, only 1, 2' via_xctrace --run 3
}

@test "--toc needs no export of a table" {
	mock
	run -0 via_xctrace --toc
	contains "$output" thread-info
	same "$(calls)" 1
}

@test "the detail of a track is exported, with the length of its run" {
	mock
	same "$(via_xctrace --table Leaks | columns leaked-object size run_ns)" 'NSData|200|2500000000'
}

@test "quotes in a name from the trace stay text in the XPath" {
	mock
	same "$(via_xctrace --table Odd | columns kind)" quoted
}

@test "an unknown table is answered with the choices, and is not asked for" {
	mock
	refuses 'thread-info, time-profile' via_xctrace --table nothing
	same "$(calls)" 1
}

@test "a trace whose name starts with a dash is not taken for an option" {
	mock
	mv run.trace ./-run.trace
	same "$(xt-export --via xctrace -- -run.trace | rows)" 2000
}

@test "without XCTRACE, xctrace is found through xcrun" {
	mock
	mkdir bin
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\n[ "$1" = xctrace ] && shift && exec "%s" "$@"\n' "$XCTRACE" >bin/xcrun
	chmod +x bin/xcrun
	same "$(XCTRACE='' PATH=$PWD/bin:$PATH via_xctrace | rows)" 2000
}

@test "a crashed export is tried again, and no row comes twice" {
	mock segv ok segv trap
	via_xctrace >rows 2>notes
	cut -f 1-18,24 rows | cmp - <(xt-export mock/2/time-profile.xml)
	same "$(grep -c 'trying again' notes)" 3
}

@test "an export that always crashes is given up, with no rows" {
	mock ok segv segv segv segv
	refuses 'crashed 4 times, last with signal 11' via_xctrace
	same "$output" ''
}

@test "an xctrace that failed or was killed is not tried again" {
	mock ok no-run
	refuses 'the recording failed and holds no data' via_xctrace
	same "$(calls)" 2
	mock ok killed
	refuses 'ended by signal 9' via_xctrace
	same "$(calls)" 2
}

@test "a missing template is explained, and xctrace is quoted" {
	mock no-template
	refuses 'stopped before xctrace had saved it' via_xctrace
	contains "$stderr" 'Document Missing Template Error'
}

@test "megabytes on xctrace's standard error are not shown when it succeeds" {
	mock flood flood
	same "$(via_xctrace --run 2 2>notes | rows)" 2000
	[ ! -s notes ]
}

@test "only the end of them is shown when it fails" {
	mock ok flood-and-fail
	refuses 'exited with status 1' via_xctrace
	contains "$stderr" 'the last straw'
	[ "${#stderr}" -lt 1000 ]
}

@test "status 0 is not trusted: an export may be empty, an error, no table or cut off" {
	mock ok empty
	refuses 'exported nothing' via_xctrace
	mock ok stdout-error
	refuses 'the table could not be read' via_xctrace
	mock ok no-match
	refuses 'no table' via_xctrace
	mock ok cut
	refuses 'cut off' via_xctrace
}

@test "no temporary file is left, even if xt-export is killed during the export" {
	mock
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\necho "<trace-toc>"\nkill -KILL $PPID\n' >fatal-xctrace
	chmod +x fatal-xctrace
	XCTRACE=$PWD/fatal-xctrace run -137 via_xctrace
	same "$(ls -A tmp)" ''
	TMPDIR=$PWD/missing refuses 'set TMPDIR' via_xctrace
}

@test "the stub of the Command Line Tools gets the remedy and the command" {
	local stub
	for stub in stub no-tool; do
		mock $stub
		refuses 'xcode-select -s' via_xctrace
		contains "$stderr" DEVELOPER_DIR
		contains "$stderr" 'xcrun xctrace export --input run.trace'
	done
}

@test "with no xctrace, the error ends in a command that works" {
	mock
	mv run.trace "Ann's run.trace"
	XCTRACE=/nonexistent refuses 'on a Mac' xt-export --via xctrace --table Leaks "Ann's run.trace"
	# shellcheck disable=SC2317 # the command calls it
	xcrun() { "$XCTRACE" "${@:2}"; }
	eval "${stderr##*$'\n'}"
	same "$(cut -f 3,5 mock/log)" "Ann's run.trace|/trace-toc/run[last()]/$LEAKS"
	same "$(xt-export "Ann's run.xml" | columns size)" 200
}

@test "a bundle that can be read directly never meets xctrace" {
	mock
	xt-export "$DATA/demo.trace" >rows
	[ ! -e mock/log ]
}

@test "Leaks go through xctrace by themselves, unless --via bundle forbids it" {
	mock
	refuses "$LEAKS" xt-export --via bundle --table Leaks "$DATA/demo.trace"
	[ ! -e mock/log ]
	same "$(xt-export --table Leaks "$DATA/demo.trace" | columns size)" 200
}

@test "so does a bundle that is too old" {
	need_corpus
	local old=$XT_CORPUS/bundles/cpp-10.0.trace
	mock
	refuses 'xcrun xctrace export' xt-export --via bundle "$old"
	[ ! -e mock/log ]
	same "$(xt-top 0 "$old" | sum self)" 2000000000
}
