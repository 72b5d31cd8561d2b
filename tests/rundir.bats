#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

# run_dir NAME RECORDING: a run directory around a copy of that file or bundle.
run_dir() {
	mkdir -p "$1"
	cp -R "$2" "$1/"
	printf '{"format": "xt-run", "version": 1, "recording": "%s"}\n' "$(basename "$2")" >"$1/metadata.json"
}

@test "every program reads a run directory as it would the recording with the kept binary" {
	run_dir 'a run' "$DATA/demo.trace"
	mkdir 'a run/binary'
	cp -R "$DATA/demo" "$DATA/demo.dSYM" 'a run/binary/'
	xt-symbolize --binary "$DATA/demo" "$DATA/demo.trace" >named.tsv
	xt-samples 'a run/' | cmp - named.tsv
	xt-export 'a run' | xt-samples | cmp - named.tsv
	for program in xt-top xt-fold xt-timeline 'xt-flame --title T'; do
		cmp <($program 'a run') <($program named.tsv)
	done
	cmp <(xt-annotate 'a run') <(xt-annotate --binary "$DATA/demo" named.tsv)
	cmp <(xt-export --toc 'a run') <(xt-export --toc "$DATA/demo.trace")
	same "$(xt-compare 'a run' named.tsv | columns verdict | uniq)" same
	contains "$(xt-summary 'a run')" clamp
	same "$(xt-check 'cpu_samples == 2000' 'a run' | columns result)" pass
}

@test "a run directory may hold another tool's profile" {
	printf 'main;f 3\nmain;g 1\n' >stacks.txt
	run_dir run stacks.txt
	same "$(xt-export run | xt-top 1 | columns self function)" '3|f'
	same "$(xt-summary run | columns metric value item | sed -n 2p)" 'samples_self_pct|75|f'
	same "$(xt-compare run stacks.txt | columns function before after | sed -n 1p)" 'f|3|3'
}

@test "tables that need xctrace come from the kept exports" {
	run_dir run "$DATA/demo.trace"
	refuses 'no sign of Leaks, but only xctrace can tell' xt-export --table leaks run
	mkdir run/exports
	echo '<trace-toc><run number="1"><tracks><track name="Leaks"><details><detail name="Leaks"/></details></track></tracks></run></trace-toc>' >run/exports/toc.xml
	echo '<trace-query-result><node xpath="//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]"><row leaked-object="Malloc 16 Bytes" size="32" count="2"/></node></trace-query-result>' |
		gzip >run/exports/leaks.xml
	same "$(xt-export --table leaks run | columns size count)" '32|2'
}

@test "a run directory that cannot be read says why" {
	run_dir run "$DATA/demo.json"
	rm run/demo.json
	refuses 'run: demo.json: No such file' xt-top run
	echo '{"format": "xt-run", "version": 2}' >run/metadata.json
	refuses 'of version 2, and this xt knows 1' xt-top run
	echo '{"format": "xt-run", "version": 1, "recording": "../other.tsv"}' >run/metadata.json
	refuses 'holds no recording' xt-top run
	echo '{"format": ' >run/metadata.json
	refuses 'run: metadata.json: line 2' xt-top run
}

# record ARGUMENT...: xt-record, with the stand-in for xctrace.
record() {
	if [ ! -d mock ]; then
		mkdir -p mock tmp
		ln -s "$DATA/demo.trace" mock/recorded.trace
		echo '<trace-toc><run number="1"><data><table schema="time-profile"/></data></run></trace-toc>' >mock/toc.xml
	fi
	XCTRACE=$TOOLS/mock-xctrace MOCK_XCTRACE=$PWD/mock TMPDIR=$PWD/tmp xt-record --with xctrace "$@"
}

files_in() {
	(cd "$1" && find . ! -type d | grep -v -e recording.trace/ -e '/\.xt-run$' | cut -c 3- | sort)
}

@test "-f keeps the user's files in their places, and nothing of the old recording" {
	record -o run -- true
	mkdir -p run/notes/empty
	echo mine | tee run/{.hidden,notes.md,perf.txt,snapshots.ndjson} >run/notes/today
	ln -s ../mock run/link
	record -f -o run -- echo
	record -f -o run -- echo
	same "$(files_in run)" .hidden binary/echo command.txt exports/toc.xml link metadata.json notes.md \
		notes/today perf.txt recorder.log snapshots.ndjson
	same "$(cat run/{.hidden,notes.md,perf.txt,snapshots.ndjson,notes/today} | uniq)" mine
	[ -d run/notes/empty ]
	[ -e run/link/toc.xml ]
	same "$(echo run*)" run
}

@test "-f moves aside what would pass for part of the new run" {
	record -o run -- true
	xt-report run -o run
	xt-report run -o run/report
	echo remark >>run/PROFILE_REPORT.md
	echo mine | tee run/binary/library run/exports/leaks.xml >run/report/notes
	cp -R run first
	run -0 record -f -o run -- true
	contains "$output" run/earlier
	same "$(files_in run/earlier)" PROFILE_REPORT{-flame.svg,-timeline.svg,.md} binary/library \
		exports/leaks.xml report/PROFILE_REPORT{-flame.svg,-timeline.svg,.md}
	same "$(files_in run | grep -v ^earlier/)" binary/true command.txt exports/toc.xml metadata.json \
		recorder.log report/notes
	xt-report run -o run
	cp run/PROFILE_REPORT.md run/baseline.md
	cp run/PROFILE_REPORT-flame.svg run/keep.svg
	record -f -o run -- true
	cmp first/PROFILE_REPORT.md run/earlier/PROFILE_REPORT.md
	same "$(files_in run/earlier-2)" PROFILE_REPORT{-flame.svg,-timeline.svg,.md}
	cmp run/baseline.md run/earlier-2/PROFILE_REPORT.md
	cmp run/keep.svg run/earlier-2/PROFILE_REPORT-flame.svg
}

@test "-f keeps the user's files in a run directory of xt 0.1.0, and a whole bundle" {
	cp -R "$DATA/released/sample.run" run
	echo mine | tee run/notes >run/binary/app.debug
	echo '<!-- Written by xt-report. -->' >run/PROFILE_REPORT.md
	echo remark >>run/command.txt
	cp -R run first
	run -0 record -f -o run -- true
	contains "$output" "may hold the program's arguments"
	record -f -o run -- true
	same "$(files_in run | grep -v ^earlier/)" binary/true command.txt exports/toc.xml metadata.json \
		notes recorder.log
	rm first/notes
	diff -r first run/earlier
	cp -R "$DATA/demo.trace" old.trace
	record -f -o old.trace -- true
	diff -r "$DATA/demo.trace" old.trace/earlier/old.trace
}

@test "the program's output in the run directory does not pile up, nor displace its neighbours" {
	local word
	record -o run -- true
	mkdir run/logs
	echo mine >run/logs/notes
	for word in one two three; do
		record -f -o run --target-stdout run/logs/out -- echo $word
	done
	same "$(cat run/logs/{notes,out})" mine three
	[ ! -e run/earlier ]
}

@test "-f keeps each file of xt's that was edited, and an edited bundle whole" {
	local name
	record -o run -- echo
	record -f -o run --target-stdout run/out.txt -- echo
	chmod -R u+w run
	for name in out.txt command.txt binary/echo exports/toc.xml recording.trace/notes; do
		echo remark >>run/$name
	done
	echo >>run/metadata.json
	cp -R run first
	record -f -o run --target-stdout run/out.txt -- echo
	rm first/{recorder.log,.xt-run}
	diff -r first run/earlier
	run -1 grep -r remark run/{out.txt,command.txt,exports,recording.trace}
}

@test "-f keeps permissions, also of the folders that it moves" {
	umask 022
	record -o run -- true
	xt-report run -o run/report
	chmod 700 run run/binary run/report
	chmod 600 run/command.txt
	record -f -o run -- true
	same "$(find run -perm 700 | sort)" run run/binary run/earlier/report run/report
	same "$(find run -perm 600)" run/command.txt
}

@test "a sample that writes no report after SIGINT fails with a remedy, which needs no signal" {
	mkdir mock
	touch mock/dies-at-signal
	export XT_SAMPLE=$TOOLS/mock-sample MOCK_SAMPLE=$PWD/mock MOCK_PROCESS=some-app
	refuses 'give -d in whole seconds' xt-record --with sample -o run -d 1ms -p some-app
	same "$(cat mock/signals)" SIGINT
	[ ! -e run ]
	xt-record --with sample -o run -d 1s -p some-app
	[ ! -s mock/signals ]
	same "$(xt-top 1 run | columns function)" work
}

@test "a recording that fails keeps what others wrote into its folder meanwhile" {
	mkdir fake
	printf '#!/bin/sh\n[ ! -d run ] || echo mine >run/notes\nexit 1\n' >fake/sample
	chmod +x fake/sample
	XT_SAMPLE=$PWD/fake/sample refuses 'stay in run.failed' xt-record --with sample -o run -- sleep 5
	same "$(files_in run.failed)" notes
}
