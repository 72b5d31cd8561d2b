#!/usr/bin/env bats
# xt-record, with the stand-ins for xctrace and sample, and with the real perf.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; launched shells expand their own words

load helpers
load programs/programs

setup() {
	set -o pipefail
	# bats leaves files of its own in the folder above.
	mkdir "$BATS_TEST_TMPDIR/work"
	cd "$BATS_TEST_TMPDIR/work" || return
	export XCTRACE=$TOOLS/mock-xctrace MOCK_XCTRACE=$PWD/mock MOCK_SAMPLE=$PWD/mock
	export TMPDIR=$PWD/tmp MOCK_PROCESS='Café+ 2'
	unset XT_SAMPLE ZERO_AR_DATE
	mkdir -p mock/1/Leaks tmp
	ln -s "$DATA/demo.trace" mock/recorded.trace
	toc
	started=()
}

teardown() {
	[ ${#started[@]} = 0 ] || kill "${started[@]}" 2>/dev/null || true
}

# toc [XML]: the table of contents, with more in its run.
toc() {
	cat >mock/toc.xml <<-EOF
		<trace-toc><run number="1"><info>
		<target><environment><item key="TOKEN" value="hunter2"/></environment></target>
		<summary><start-date>2024-03-10T07:00:00.500+05:30</start-date></summary></info>
		<data><table schema="time-profile"/></data>${1:-}</run></trace-toc>
	EOF
}

# background COMMAND...: starts it, to be ended with the test.
background() {
	"$@" 3>&- &
	started+=($!)
}

# in_group COMMAND...: as a terminal's job, in a process group of its own.
in_group() {
	exec perl -e 'setpgrp; exec @ARGV' "$@"
}

# await TEXT FILE
await() {
	local tries
	for ((tries = 0; tries < 1000; tries++)); do
		! grep -q -s -e "$1" "$2" || return 0
		sleep 0.02
	done
	return 1
}

# meta KEY: of the directory `run`.
meta() {
	jq -r ".$1" run/metadata.json
}

is_good() {
	same "$(xt-samples "$1" | rows)" 2000
}

@test "dates in any zone are read, and written in UTC" {
	TZ=Pacific/Chatham "$XT_BUILD/tests/unit/date"
}

@test "the path alone is printed, and the directory is an input" {
	run -0 --separate-stderr xt-record --label 'a <b>/`c` | d' -- sh -c 'echo Recording completed?'
	[[ $output =~ ^run-[0-9]{8}-[0-9]{6}-a-b-c-d$ ]]
	contains "$stderr" 'Recording completed?'
	mv "$output" run
	is_good run
	same "$(ls run)" binary command.txt exports metadata.json recorder.log recording.trace
	same "$(meta 'label, .recorder, .start_date, .duration_ns')" 'a <b>/`c` | d' xctrace \
		2023-11-14T22:13:20.123000Z 2001000000
	run -1 grep -F 'completed?' run/recorder.log
}

@test "a dry run needs no recorder, makes nothing, and a shell reads back its words" {
	local odd='it'\''s "a" `b` | <i> $c'
	export XCTRACE=/nonexistent/xctrace
	eval "set -- $(xt-record --with xctrace --dry-run -t io -d 1.5s -o "$odd" --device "$odd" \
		--env "K=$odd" --target-stdout - -- app "$odd")"
	same "$(printf '%s\n' "$@")" "$XCTRACE" record --template 'File Activity' --device "$odd" \
		--time-limit 1500ms --no-prompt --output "$odd/recording.trace" --env "K=$odd" \
		--target-stdout - --launch -- app "$odd"
	same "$(xt-record --with sample --dry-run -d 2s --freq 100 -o run -- ./app 'a b')" \
		"./app 'a b' & sample \$! 2 10 -mayDie -file run/sample.txt"
	contains "$(xt-record --with perf --dry-run --freq 99 --all)" '-F 99 '
	same "$(ls)" mock tmp
}

@test "a request that cannot work is refused before anything is made" {
	refuses 'name one thing' xt-record
	refuses 'name one thing' xt-record --all -p 1
	refuses 'options first' xt-record true -f
	refuses 'use -t activity' xt-record -t power --all
	refuses 'no setting for --freq' xt-record --freq 99 --all
	refuses '--env applies only' xt-record --env A=b -p 1
	refuses 'needs --with xctrace' xt-record --with perf -t alloc --all
	refuses 'needs --with xctrace' xt-record --with sample --all
	refuses 'no such template file' xt-record -t my.tracetemplate --all
	refuses 'no such program' xt-record -- ./missing
	refuses 'NAME=URL' xt-record --all --poll 'http://me:pw@127.0.0.1/?a=b'
	refuses 'refused one' xt-record --all --poll 'a=http://127.0.0.1:port/'
	# On a Mac, xt-record first tries "xctrace version" to choose a recorder.
	[ ! -e mock/log ] || run -1 grep -v -x version mock/log
	refuses 'list templates' xt-record -t Nonsense --all
	same "$(ls)" mock tmp
}

@test "attaching passes no option of launching, and a miss gets its remedy" {
	is_good "$(xt-record -d 10ms -p "$MOCK_PROCESS")"
	refuses 'give -p the id' xt-record -p other
	contains "$stderr" 'status 19'
	contains "$stderr" 'Cannot find process matching name: other'
}

@test "a good bundle is kept whatever the status, which is shown" {
	run -0 --separate-stderr xt-record -o run -- false
	contains "$stderr" 'status 54'
	same "$(meta recorder_status)" 54
	echo issues >mock/scenario
	run -0 --separate-stderr xt-record -f -o run -- true
	contains "$stderr" 'status 2'
	contains "$stderr" 'not supported'
	echo dies-late >mock/scenario
	run -0 --separate-stderr xt-record -f -o run -- true
	contains "$stderr" 'signal 5'
	is_good run
}

@test "a shell of a bundle, or none, is a failure that leaves nothing" {
	echo unauthorized >mock/scenario
	refuses get-task-allow xt-record -t alloc -- true
	contains "$stderr" 'status 2'
	[ -z "$output" ]
	echo dies >mock/scenario
	refuses 'signal 5' xt-record -- true
	same "$(ls . tmp)" .: mock tmp '' tmp:
}

@test "Ctrl-C reaches the recorder once, however often it is pressed, and the save is awaited" {
	echo slow-save >mock/scenario
	background in_group xt-record -o run --all >path 2>said
	await Ctrl-C said
	kill -INT -- -$!
	await 'Saving output' said
	kill -INT -- -$!
	kill -TERM $!
	wait $!
	same "$(cat path mock/signals)" run SIGINT
	contains "$(cat said)" 'still saving'
	contains "$(cat said)" 'the run is in run'
	[ -e run/recording.trace/form.template ]
}

@test "no signal falls into a save that the time limit began" {
	echo slow-save >mock/scenario
	background in_group xt-record -o run -d 10ms --all 2>said
	await 'xt-record: saving' said
	kill -INT -- -$!
	wait $!
	[ ! -s mock/signals ]
	[ -e run/recording.trace/form.template ]
}

@test "a recorder that never starts is given up on" {
	echo hangs >mock/scenario
	refuses 'had not begun' xt-record --start-timeout 500ms --device Simulator -p "$MOCK_PROCESS"
	contains "$stderr" '--all'
	same "$(ls)" mock tmp
}

@test "without Xcode the remedy is named, and sample is the default" {
	for failure in stub no-tool; do
		rm -f mock/log
		echo $failure >mock/failures
		refuses 'xcode-select -s' xt-record --with xctrace --all
		contains "$stderr" '--with sample'
	done
	rm mock/log
	XT_SAMPLE=$TOOLS/mock-sample xt-record -o run -d 50ms -p "$MOCK_PROCESS"
	same "$(meta recorder)" sample
}

@test "tables that need xctrace are kept once, through floods and crashes" {
	toc '<tracks><track name="Leaks"><details><detail name="Leaks"/></details></track></tracks>'
	{
		echo '<trace-query-result><node xpath="//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]">'
		printf '<row leaked-object="Malloc" size="%s" count="1"/>\n' {1..100}
		echo '</node></trace-query-result>'
	} >mock/1/Leaks/Leaks.xml
	echo flood >mock/scenario
	echo ok flood segv trap >mock/failures
	xt-record -t leaks -o run -- true 2>said
	[ "$(wc -c <said)" -lt 2000 ]
	same "$(ls run/exports)" leaks.xml toc.xml
	same "$(XCTRACE=/nonexistent xt-export --table leaks run | columns size)" {1..100}
	contains "$(XCTRACE=/nonexistent xt-report run)" '`leak_count` is 100'

	rm mock/log mock/scenario
	echo ok ok cut >mock/failures
	run -0 --separate-stderr xt-record -t leaks -f -o run -- true
	contains "$stderr" 'leaks is not kept'
	same "$(ls run/exports)" toc.xml
}

@test "a bundle that xt cannot read is exported whole, and dated by the table of contents" {
	rm mock/recorded.trace
	mkdir -p mock/recorded.trace/instrument_data
	touch mock/recorded.trace/form.template
	generate hot --rows 10 >mock/1/time-profile.xml
	TZ=America/Los_Angeles xt-record -o run -- true
	same "$(meta start_date)" 2024-03-10T01:30:00.500000Z
	same "$(XCTRACE=/nonexistent xt-samples run | rows)" 10
}

@test "a bundle that only xctrace understands is read from its kept exports" {
	rm mock/recorded.trace
	mkdir -p mock/recorded.trace/corespace
	echo 'a later format' >mock/recorded.trace/form.template
	generate hot --rows 10 >mock/1/time-profile.xml
	xt-record -o run -- true
	same "$(XCTRACE=/nonexistent xt-samples run | rows)" 10
	contains "$(XCTRACE=/nonexistent xt-report run)" 'Only 10 samples'
}

@test "only this recording's temporary files are removed" {
	touch tmp/instrumentsOLD.ktrace
	xt-record -o run -- sh -c 'touch "$TMPDIR/mine" "$TMPDIR/instrumentsOTHER.ktrace"' 2>said
	same "$(ls tmp)" instrumentsOLD.ktrace instrumentsOTHER.ktrace mine
	echo shared-temp >mock/scenario
	background sh -c 'until [ -e begun ]; do sleep 0.02; done; exec sleep 9 >tmp/instrumentsLIVE.ktrace'
	MOCK_SHARED_TEMP=$TMPDIR xt-record -f -o run -- \
		sh -c 'touch begun; sleep 0.3; sleep 0.3 <tmp/instrumentsLIVE.ktrace' 2>said
	same "$(ls tmp)" instrumentsLIVE.ktrace instrumentsOLD.ktrace instrumentsOTHER.ktrace mine
	same "$(grep -c 'ktrace is new' said)" 1
}

@test "the command's output in the run directory outlasts -f and a failure" {
	xt-record -o run --target-stdout run/app.log -- echo one
	xt-record -f -o run --target-stdout run/app.log -- echo two
	same "$(cat run/app.log)" two
	echo unauthorized >mock/scenario
	run -2 xt-record -f -o run --target-stdout run/app.log -- echo three
	same "$(cat run/app.log run.failed/app.log)" two three
}

@test "a time profile without samples does not replace a good one" {
	xt-record -o run -- true
	rm mock/recorded.trace
	echo '{"runs": [{"tables": [{"schema": "time-profile", "columns": "time:SampleTime", "rows": []}]}]}' |
		"$TOOLS/write_bundle.py" - mock/recorded.trace
	run -2 xt-record -f -o run -- false
	contains "$output" 'no samples, so it replaces nothing'
	is_good run
	[ -d run.failed/recording.trace ]
	contains "$(xt-record -o idle -- true 2>&1)" 'the recording has no samples'
}

@test "an output is replaced only with -f, by a good run, and if it is a run or a bundle" {
	xt-record -o run --label old -- true
	refuses 'replace it with -f' xt-record -o run -- true
	echo unauthorized >mock/scenario
	refuses 'run data is missing' xt-record -f -o run/ -- true
	same "$(meta label)" old
	rm mock/scenario
	xt-record -f -o run/ --label new -- true
	same "$(meta label)" new
	cp -R "$DATA/demo.trace" old.trace
	same "$(xt-record -f -o old.trace -- true)" old.trace
	is_good old.trace
	mkdir work.trace
	touch work.trace/thesis file
	refuses 'neither a run directory nor a bundle' xt-record -f -o work.trace -- true
	refuses 'neither a run directory nor a bundle' xt-record -f -o file -- true
	same "$(echo ./* work.trace/*)" './file ./mock ./old.trace ./run ./tmp ./work.trace work.trace/thesis'
}

@test "the values of --env reach the program, and not the directory" {
	xt-record -o run --env TOKEN=hunter2 --target-stdout out -- printenv TOKEN
	same "$(cat out)" hunter2
	run -1 grep -r hunter2 run
	contains "$(cat run/command.txt)" '--env TOKEN="$TOKEN"'
}

@test "--stop-existing ends that very executable, and only when asked" {
	mkdir other
	echo 'unsigned sleep(unsigned); int main(int n, char **v) { return n > 1 && sleep(60); }' >nap.c
	cc -o nap nap.c
	cp nap other/nap
	background other/nap long
	background ./nap long
	xt-record -- ./nap
	kill -0 "${started[@]}"
	xt-record --stop-existing -- ./nap
	wait "${started[1]}" || [ $? = 143 ]
	kill -0 "${started[0]}"
}

@test "the kept binary and its dSYM give lines after a rebuild" {
	cp -R "$DATA/demo" "$DATA/demo.dSYM" .
	chmod +x demo
	xt-record -o run --device Phone -d 10ms -- ./demo
	xt-symbolize --binary demo "$DATA/demo.trace" >expected
	rm -r demo demo.dSYM
	xt-samples run | cmp - expected
}

@test "so do the objects of its debug map, also of one name or in a library" {
	need_llvm llvm-objdump llvm-ar
	mkdir build build/a build/b
	cp "$ROOT"/tests/programs/{primes.c,sort.c,vector.h} build
	cd build
	macos_compile arm64 -g -O2 primes.c sort.c
	cp primes.o a/x.o
	cp sort.o b/x.o
	llvm llvm-ar rcU 'lib (1).a' sort.o
	for second in b/x.o 'lib (1).a'; do
		macos_link arm64 a/x.o "$second" -o app
		instructions app >../addresses
		lookup --binary app <../addresses >../expected
		grep -q 'sort\.c:[1-9]' ../expected
		xt-record -f -o ../run --device Phone -d 10ms -- ./app
		mv ../build ../moved
		(cd .. && lookup --search run/binary --binary run/binary/app <addresses) | cmp - ../expected
		mv ../moved ../build
	done
}

@test "sample records a launched program, and one until Ctrl-C" {
	export XT_SAMPLE=$TOOLS/mock-sample
	run -0 --separate-stderr xt-record --with sample -o run --freq 500 -- sh -c \
		'echo out; until [ -e mock/signals ]; do sleep 0.02; done; exit 3'
	same "$output" run
	contains "$stderr" 'exited with status 3'
	[ ! -s mock/signals ]
	same "$(meta start_date)" 2024-03-10T09:30:00.250000Z
	same "$(xt-top 1 run | columns self function)" '60000000|work'

	background in_group xt-record --with sample -f -o run -p "$MOCK_PROCESS" 2>said
	await Ctrl-C said
	kill -INT -- -$!
	wait $!
	same "$(cat mock/signals)" SIGINT
	refuses 'needs sudo' xt-record --with sample -p other
}

@test "snapshots end with the recording, and credentials reach neither the directory nor ps" {
	local port
	# It accepts connections and never answers.
	background python3 -c 'import socket, time
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1], flush=True)
time.sleep(60)' >port
	await . port
	port=$(cat port)
	echo slow-save >mock/scenario
	background xt-record -o run --all --interval 50ms --poll "slow=http://me:pw-$$@127.0.0.1:$port/" 2>said
	await errors run/snapshots.ndjson
	ps -A -ww -o args= >processes
	kill -INT $!
	await 'Saving output' said
	sleep 0.3
	cp run/snapshots.ndjson at-the-end
	wait $!
	cmp at-the-end run/snapshots.ndjson
	same "$(meta 'snapshots, .poll_interval_ns')" snapshots.ndjson 50000000
	grep -q 'xt-poll --interval' processes
	run -1 grep -r "pw-$$" run said processes
}

# spinner: a program without frame pointers that works for so many milliseconds.
spinner() {
	need perf
	cat >spin.c <<-'EOF'
		#include <stdlib.h>
		#include <time.h>
		static volatile unsigned sum;
		__attribute__((noinline)) void inner(void) { for (int i = 0; i < 999999; i++) sum++; }
		__attribute__((noinline)) void outer(void) { inner(); sum++; }
		int main(int n, char **v) { while (clock() < atol(v[1]) * 1000) outer(); return n - 2; }
	EOF
	cc -O2 -o spin spin.c
}

@test "perf gives whole stacks and a start date in any zone, also of a program that fails" {
	spinner
	before=$(date +%s)
	TZ=Asia/Kolkata run -0 --separate-stderr xt-record --with perf -o run -- ./spin 100 fail
	contains "$stderr" 'exited with status 1'
	xt-fold run | grep '^_start;.*;main;outer;inner '
	start=$(meta 'start_date | sub("\\.[0-9]*"; "") | fromdate')
	[ "$before" -le "$start" ]
	[ "$start" -le "$(date +%s)" ]
	cmp spin run/binary/spin
	[ ! -e run/perf.data ]
}

@test "at the time limit perf leaves an attached process, and ends a launched one with its children" {
	spinner
	mv spin "spin$$"
	background "./spin$$" 60000
	xt-record --with perf -d 200ms -o run -p "spin$$"
	same "$(xt-top 1 run | columns function)" inner
	kill -0 "${started[0]}"
	xt-record --with perf -d 200ms -f -o run -- sh -c '"$0" 60000 & echo $! >pid; wait' "./spin$$"
	[[ $(ps -o stat= -p "$(cat pid)" || true) != [RS]* ]]
	refuses 'no process is called' xt-record --with perf -p "none$$"
}
