#!/usr/bin/env bats
# The direct reader of .trace bundles: on real ones, and on synthetic ones for what those lack.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

CORE=corespace/run1/core
STORE=$CORE/stores/indexed-store-1
APP_UUID=A0000000-0000-4000-8000-000000000001
LIB_UUID=B0000000-0000-4000-8000-000000000002
# In app: main, then work with two levels of inlining at 0x2010, then a C++ function.
APP='{"name": "app", "uuid": "'$APP_UUID'", "load": "0x100000000", "size": "0x8000", "symbols": [
	{"name": "main", "offset": "0x1000", "size": 256},
	{"name": "work", "offset": "0x2000", "size": 256, "inlines": [
		{"name": "early", "offset": "0x2004", "size": 4, "file": "a.c", "line": 19},
		{"name": "outer", "offset": "0x2010", "size": 32, "file": "a.c", "line": 20, "inlines": [
			{"name": "inner", "offset": "0x2010", "size": 8, "file": "a.h", "line": 5}]}]},
	{"name": "_ZN2ns4leafEv", "offset": "0x2100", "size": 256}],
	"lines": [{"offset": "0x2010", "size": 8, "file": "b.h", "line": 3}]}'
PEOPLE='"processes": [{"pid": 7, "name": "app", "path": "/bin/app", "images": ['$APP']}],
	"threads": [{"tid": 70, "pid": 7, "name": "Main Thread"}, {"tid": 71, "pid": 7, "name": "io"}]'
SAMPLES='"samples": [{"stack": ["0x100002010", "0x100001100"], "repeat": 3},
	{"stack": ["0x100002100", "0x100001010"], "tid": 71, "core": 1}, {"stack": []}]'

# describe JSON: writes a.trace.
describe() {
	rm -rf a.trace
	printf '%s' "$1" | "$TOOLS/write_bundle.py" - a.trace
}

# one_run RUN [TOP]: a.trace with app, and those members of its run and its description.
one_run() {
	describe "{${2:+$2,} \"runs\": [{$PEOPLE, $1}]}"
}

# one_table COLUMNS ROWS: a.trace with a table called "t".
one_table() {
	one_run '"tables": [{"schema": "t", "columns": "time:StartTime '"$1"'", "rows": ['"$2"']}]'
}

# image NAME UUID LOAD [MORE]: one with a function in_NAME at 0x100.
image() {
	printf '{"name": "%s", "uuid": "%s", "load": "%s", "size": 4096, %s
		"symbols": [{"name": "in_%s", "offset": 256, "size": 64}]}' "$1" "$2" "$3" "${4:+$4,}" "$1"
}

# rewrite FILE EXPRESSION: a member of a.trace becomes that Python expression of its bytes, b.
rewrite() {
	python3 -c 'import pathlib, sys, zlib
path = pathlib.Path("a.trace", sys.argv[1])
path.write_bytes(eval(sys.argv[2], {"b": path.read_bytes(), "zlib": zlib}))' "$@"
}

# says_before_any_row PART ARGUMENT...: xt-export refuses, and has written nothing.
says_before_any_row() {
	refuses "$1" xt-export "${@:2}"
	[ -z "$output" ]
}

# costs FILE LOSS COLUMNS ROW: with that member missing, and cut off, it and the loss are noted
# once, and those columns of the first sample are that row.
costs() {
	mv "a.trace/$1" sound
	for _ in missing cut; do
		xt-samples a.trace >out 2>notes
		[ "$(rows <out)" -eq 5 ]
		same "$(columns "$3" <out | sed -n 1p)" "$4"
		[ "$(grep -c "a.trace: $1: .*$2" notes)" -eq 1 ]
		head -c $(($(wc -c <sound) / 2)) sound >"a.trace/$1"
	done
	mv sound "a.trace/$1"
}

real() {
	printf '%s\n' "$XT_CORPUS/bundles/$1.trace"
}

# figures NAME: a real bundle's samples, threads, samples with no stack, frames, and named frames.
figures() {
	xt-samples --no-inlines --all-states "$(real "$1")" | columns tid stack | awk -F '\t' '
		{ threads += !seen[$1]++; bare += $2 == ""; frames += depth = split($2, names, ";") }
		{ for (i = 1; i <= depth; i++) named += names[i] !~ /0x[0-9a-f]+$/ }
		END { print NR, threads, bare, frames, named }'
}

@test "a real bundle agrees with Apple's export of it on every sample" {
	need_corpus
	local shared=(time pid process tid thread core cluster state event weight pc)
	xt-export "$(real c-16.4)" | columns "${shared[@]}" >bundle
	xt-export "$XT_CORPUS/bundles/c-16.4.export.xml" | columns "${shared[@]}" >apple
	[ "$(wc -l <bundle)" -eq 518 ]
	diff apple bundle
}

@test "the hottest leaf of a real bundle is shown inlined in its function" {
	need_corpus
	same "$(xt-top 1 "$(real c-16.4)" | columns samples function)" '515|expensive_loop'
	contains "$(xt-fold --count "$(real c-16.4)")" 'start;main;do_work;expensive_loop 515'
	same "$(figures c-16.4)" '518 1 1 1565 1565'
}

@test "a real Rust bundle gives the independent decoder's figures" {
	need_corpus
	same "$(figures rust-16.3)" '40913 1 4 556180 556180'
	same "$(xt-samples --no-inlines --all-states "$(real rust-16.3)" | xt-top 3 |
		columns samples function)" \
		'9057|_platform_memmove' '7318|engine::order_book::OrderBook::get_order' '2887|_xzm_free'
}

@test "a real bundle with tagged backtraces and no form.template is named through dyld's events" {
	need_corpus
	# The independent decoder names 114: it misses the dyld that is only seen to be unmapped.
	same "$(figures tagged-26)" '10 1 0 117 117'
	run -0 --separate-stderr xt-top 0 "$(real tagged-26)"
	same "$(columns samples function image <<<"$output" | grep -E '__open|memset')" \
		'1|__open|dyld' '1|memset|dyld'
	same "$(xt-samples "$(real tagged-26)" | columns process thread | sort -u)" 'covopt|Main Thread'
}

@test "raw samples of a real bundle give the stacks that Instruments modelled" {
	need_corpus
	diff <(xt-samples "$(real c-16.4)" | columns time pc stack) \
		<(xt-samples --table time-sample "$(real c-16.4)" | columns time pc stack)
}

@test "every table of the real bundles exports" {
	need_corpus
	local name table tables=0
	for name in c-16.4 rust-16.3 signposts-26.2 tagged-26 activity-monitor-ios; do
		xt-export --toc "$(real "$name")" | columns kind name rows >toc
		while read -r table; do
			[ "$(xt-export --via bundle --table "$table" "$(real "$name")" | rows)" -gt 0 ]
			tables=$((tables + 1))
		done < <(awk '$1 == "table" && $3 > 0 && !seen[$2]++ { print $2 }' toc)
	done
	[ "$tables" -eq 47 ]
}

@test "messages, narratives and fixed point of real bundles read as in an export" {
	need_corpus
	xt-export --table os-signpost "$(real signposts-26.2)" >signposts
	[ "$(rows <signposts)" -eq 926 ]
	same "$(columns name message <signposts | sort -u)" 'Watchdog|Limit: 5 (s) Interval: 5 (s)'
	contains "$(xt-export --table life-cycle-period "$(real c-16.4)")" \
		'The system frameworks took 1.48 ms to initialize.'
	same "$(xt-export --table core-animation-fps-estimate "$(real activity-monitor-ios)" |
		columns fps | sed -n 2p)" 39.000000000
}

@test "the contents of a real bundle list the recorded processes, not the machine's" {
	need_corpus
	xt-export --toc "$(real c-16.4)" >toc
	same "$(columns kind pid <toc | grep '^process')" 'process|0' 'process|49230'
	contains "$(columns name value <toc)" $'start_date\t2025-07-24T02:48:25.026Z'
	contains "$(columns name rows <toc)" $'time-profile\t518'
}

@test "bundles of Instruments 9 and 10 are told that they are too old" {
	need_corpus
	says_before_any_row 'too old' "$(real cpp-9.3)"
	says_before_any_row 'Instruments 13 or later' "$(real cpp-10.0)"
}

@test "a real recording with no samples is an error, not an empty ranking" {
	need_corpus
	refuses 'no samples' xt-top "$(real signposts-26.2)"
	[ -z "$output" ]
}

@test "every release gives the same samples, with form.template or without" {
	local top
	for top in '"release": 13' '"release": 14' '"release": 15' '"release": 26' \
		'"form": false' '"compress": false'; do
		one_run "$SAMPLES" "$top"
		same "$(xt-samples a.trace | columns process thread pc file line stack | uniq)" \
			'app|Main Thread|0x100002010|b.h|3|main;work;outer;inner' \
			'app|io|0x100002100|||main;ns::leaf()' 'app|Main Thread||||'
	done
}

@test "on x86-64 the leaf is taken as it is in Instruments 13, and less one later" {
	local release
	for release in 13 14 16; do
		describe '{"release": '$release', "runs": [{"threads": [{"tid": 1, "pid": 7}],
			"processes": [{"pid": 7, "name": "app", "images": [
				'"$(image app $APP_UUID 0x100000000 '"arch": "x86_64"')"']}],
			"samples": [{"stack": ["0x100000100", "0x100000140"]}, {"stack": ["0x10000013f"]}]}]}'
		same "$(xt-samples a.trace | columns pc stack)" '0x100000100|in_app;in_app' \
			'0x10000013f|in_app'
	done
}

@test "a recording without dyld's events is named through form.template, in both layouts" {
	local release
	for release in 13 16; do
		one_run "$SAMPLES" "\"release\": $release"
		grep -q '"kdebug"' a.trace/$CORE/stores/indexed-store-2/schema.xml
		rm -r a.trace/$CORE/stores/indexed-store-2
		same "$(xt-samples a.trace | columns stack | sed -n 1p)" 'main;work;outer;inner'
	done
}

@test "cores have their cluster" {
	one_run "$SAMPLES, \"clusters\": \"EP\""
	same "$(xt-samples a.trace | columns core cluster | sort -u)" '0|E' '1|P'
}

@test "each run has its own samples and names" {
	describe '{"runs": [{"number": 2, '"$PEOPLE, $SAMPLES"'}, {"number": 10,
		"processes": [{"pid": 7, "name": "other"}], "threads": [{"tid": 70, "pid": 7}],
		"samples": [{"stack": ["0x100002010"]}]}]}'
	mkdir -p a.trace/corespace/run11/core/stores
	same "$(xt-export --toc a.trace | columns run | uniq)" 2 10
	same "$(xt-export a.trace | columns process stack)" 'other|0x100002010'
	[ "$(xt-export --run 2 a.trace | rows)" -eq 5 ]
}

@test "the same address means another function in another process, and the kernel is shared" {
	describe '{"runs": [{"processes": [
		{"pid": 1, "name": "a", "images": ['"$(image a $APP_UUID 0x100000000)"']},
		{"pid": 2, "name": "b", "images": ['"$(image b $LIB_UUID 0x100000000)"']},
		{"pid": 0, "name": "kernel", "images": [
			'"$(image kernel C0000000-0000-4000-8000-000000000003 0xfffffe0007000000)"']}],
		"threads": [{"tid": 1, "pid": 1}, {"tid": 2, "pid": 2}],
		"samples": [{"stack": ["0x100000100"]}, {"tid": 2, "stack": ["0x100000100"]},
			{"tid": 2, "stack": ["0xfffffe0007000100", "0x100000104"]}]}]}'
	same "$(xt-samples a.trace | columns stack)" in_a in_b 'in_b;in_kernel'
}

@test "images of the shared cache are found through its list" {
	describe '{"release": 15, "runs": [{"threads": [{"tid": 1, "pid": 7}],
		"processes": [{"pid": 7, "name": "app", "images": ['"$APP"',
			'"$(image lib $LIB_UUID 0x180004000 '"shared": true')"']}],
		"samples": [{"stack": ["0x180004100", "0x100001010"]}]}]}'
	same "$(xt-samples a.trace | columns image stack)" 'lib|main;in_lib'
}

@test "an address that two images had in turn goes by the time of the sample" {
	local form
	for form in true false; do
		describe '{"form": '$form', "runs": [{"threads": [{"tid": 1, "pid": 7}],
			"processes": [{"pid": 7, "name": "app", "images": [
				'"$(image old $APP_UUID 0x100000000 '"unloaded": 2500000')"',
				'"$(image new $LIB_UUID 0x100000000 '"loaded": 2600000')"']}],
			"samples": [{"stack": ["0x100000100"], "repeat": 4}]}]}'
		same "$(xt-samples a.trace | columns stack)" in_old in_old in_new in_new
	done
}

@test "without symbol archives frames keep their image and offset" {
	one_run "$SAMPLES"
	rm -r a.trace/symbols
	same "$(xt-samples a.trace | columns stack | sed -n 1p)" 'app+0x10ff;app+0x2010'
}

@test "a link register is a caller only if it may be one, and marked unless symbols settle it" {
	one_table 'thread:Thread bt:CoreProfileCallstack' '
		[1, 70, {"stack": ["0x100002100", "0x100001010", 0], "link": "0xd859800100002084"}],
		[2, 70, {"stack": ["0x100002100", "0x100001010", 0], "link": "0x100002180"}],
		[3, 70, {"stack": ["0x100002100", "0x100001010", 0], "link": "0x100001010"}],
		[4, 70, {"stack": ["0x100002100", "0x100001010", 0], "link": "0x101"}],
		[5, 70, {"stack": ["0x100007000", 0], "link": "0x100007100"}],
		[6, 70, {"stack": ["0x100002100", "0x100002100"]}]'
	xt-export --table t a.trace >out
	same "$(columns stack <out)" 'main;work;ns::leaf()' 'main;ns::leaf()' 'main;ns::leaf()' \
		'main;ns::leaf()' 'app+0x70ff;app+0x7000' 'ns::leaf()'
	same "$(columns time addrs <out | grep 'r;' | cut -f 1)" 5
}

@test "Instruments 13 leaves a stale link register in its stacks, which is dropped" {
	one_run '"samples": [{"stack": ["0x100002100", "0x100001010"], "link": "0x100002180"}]' \
		'"release": 13'
	same "$(xt-samples a.trace | columns stack)" 'main;ns::leaf()'
}

@test "counters come with their names, and the weight with its event" {
	local columns='time:SampleTimestamp thread:Thread process:Process core:CPUCore'
	columns+=' thread-state:ThreadState stack:Backtrace weight:Any'
	one_run '"tables": [{"schema": "counters-profile",
		"settings": {"trigger": "pmi", "pmi-event": ["LOADS"], "pmc-events": ["A", "B C"]},
		"columns": "'"$columns"' counters-array:CoreProfilePMCEventsArray",
		"rows": [[5, 70, 7, 0, "Running", ["0x100001000"], [["PMCEvent", 1000]], [3, 4]]]}]'
	xt-samples a.trace >out
	same "$(columns event weight A <out)" 'LOADS|1000|3'
	same "$(cut -f 20 out)" 'B C' 4
}

@test "raw counters become deltas, and borrow the stacks of the bundle's time samples" {
	local columns='t:SampleTimestamp who:Thread where:CPUCore all:CoreProfilePMCEventsArray'
	one_run '"samples": [{"time": 2000000, "tid": 70, "stack": ["0x100002100", "0x100001010"]}],
		"tables": [{"schema": "kdebug-counters-with-time-sample", "settings": {"pmc-events": ["A"]},
		"columns": "'"$columns"'", "rows": [[1000000, 70, 0, [100]], [2000000, 70, 0, [130]]]}]'
	same "$(xt-fold --metric A a.trace)" 'main;ns::leaf() 30'
}

@test "every store of a schema is read" {
	local table='{"schema": "t", "columns": "time:StartTime n:EventCount", "rows": '
	one_run "\"tables\": [${table}[[1, 10], [2, 20]]}, ${table}[]}, ${table}[[3, 30]]}]"
	same "$(xt-export --table t a.trace | columns n)" 10 20 30
	same "$(xt-export --toc a.trace | columns name rows | grep '^t	')" 't|2' 't|0' 't|1'
}

@test "values are decoded by their type, and an absent one is empty" {
	one_table 'duration:Duration n:EventCount x:PrototypeFixedDecimalValue arg:KDebugArgument' '
		[1, 2, 0, -0.25, 0], [2, null, null, null, null], [3, 1, 7, 12.5, 1]'
	same "$(xt-export --table t a.trace | columns duration n x arg)" \
		'2|0|-0.250000000|0' '|||18446744073709551615' '1|7|12.500000000|1'
}

@test "a message is its parts, worded as Instruments words them" {
	one_table 'text:NarrativeEntry' '
		[1, [["Process", 7], ["NarrativeText", " took "], ["Duration", 1476832]]],
		[2, [["OSLogMetadata", [["SizeInBytes", 5984], ["NarrativeText", " at "]]],
			["StartTime", 61481099000]]],
		[3, [["Thread", 70]]]'
	same "$(xt-export --table t a.trace | columns text)" 'app (7) took 1.48 ms' \
		'5.84 KiB at 01:01.481.099' 'Main Thread 0x46 (app, pid: 7)'
}

@test "return locations and the backtraces of logs are named" {
	one_table 'at:ReturnLocation backtrace:TextBacktrace' '[1, ["'$APP_UUID'", "0x1100"],
		[["'$APP_UUID'", "0x2104"], ["'$APP_UUID'", "0x1100"]]]'
	same "$(xt-export --table t a.trace | columns at stack)" 'main  app|main;ns::leaf()'
}

@test "bytes that XML forbids in a string cost only themselves" {
	one_table 's:PrototypeString' '[1, "a\u001b\udcffb"], [2, "<c>\r\n\td&"]'
	same "$(xt-export --table t a.trace | columns s)" $'a\xef\xbf\xbdb' '<c>\r\n\td&'
	# Long enough for blocks to end inside characters and references.
	one_table 's:PrototypeString' '[1, "marker"]'
	rewrite $CORE/uniquing/strings '(zlib.decompress(b) if b[0] == 0x78 else b).replace(
		b"marker", b"\xc3\xa9&#x1;" * 40000)'
	same "$(xt-export --table t a.trace | columns s | sed $'s/\xc3\xa9\xef\xbf\xbd/x/g' | tr -s x)" x
}

@test "strings and arrays that outgrow memory are all still found" {
	awk 'BEGIN {
		print "time\tpid\ttid\tstate\tweight\tstack\taddrs"
		for (i = 1; i <= 120000; i++) {
			# The last rows have stacks from long before: first in turn, then at random.
			n = i <= 100000 ? i : i <= 110000 ? i - 100000 : i * 7919 % 100000
			stack = sprintf("0x10;0x20;0x30;0x40;0x%x;0x%x;0x%x", 4096 + n % 7, 8192 + n,
				16384 + n * 3)
			printf "%d\t1\t2\t%040d\t%d\t%s\t%s\n", i * 977, i, i * i % 9973, stack, stack
		}
	}' >stream
	"$TOOLS/write_bundle.py" --stream stream a.trace
	xt-export a.trace | columns time pid tid state weight stack addrs | cmp - <(sed 1d stream)
	TMPDIR=/nonexistent refuses 'set TMPDIR' xt-export a.trace
	rewrite $STORE/bulkstore 'b[:-1] + bytes([b[-1] ^ 1])'
	refuses 'incorrect data check' xt-export a.trace
	contains "${lines[${#lines[@]} - 1]}" '#error: '
}

@test "a bundle made from a stream gives that stream back, and is the same every time" {
	one_run "$SAMPLES, \"clusters\": \"EP\""
	xt-samples a.trace >stream
	"$TOOLS/write_bundle.py" --stream stream b.trace
	"$TOOLS/write_bundle.py" --stream stream c.trace
	xt-samples b.trace | cut -f 1-18 | diff <(cut -f 1-18 stream) -
	diff -r b.trace c.trace
}

@test "the contents give the facts of a run and never its environment" {
	local release
	for release in 13 16; do
		one_run "$SAMPLES"', "environment": {"TOKEN": "hunter2"}' "\"release\": $release"
		grep -q hunter2 a.trace/form.template
		xt-export --toc a.trace >toc
		same "$(columns name value <toc | grep -E '^(dur|start|end|instr|device|target)')" \
			'duration_ns|6000000' 'start_date|2023-11-14T22:13:20.123Z' \
			'end_reason|Target app exited' "instruments|$release.0 (synthetic)" \
			'device|Synthetic' 'target|app'
		same "$(columns kind name pid <toc | grep '^process')" 'process|app|7'
		xt-export a.trace >>toc
		run -1 grep -E 'hunter2|TOKEN' toc
	done
}

@test "Allocations and Leaks are listed, and left to xctrace" {
	one_run '"tables": []' '"instruments": ["Allocations", "Leaks"]'
	[ "$(xt-export --toc a.trace | grep -ciE 'allocations|leaks')" -eq 3 ]
	says_before_any_row 'xctrace export' --table Leaks a.trace
}

@test "the types of System Trace are read, and unseen names and ids by their endings" {
	one_table 'e:SchedulingEvent n:SymbolicErrnoValue l:SystemLoad! a:NovelName b:NovelID' \
		'[1, "Runnable", "timed out", 1.5, "blit", 12]'
	same "$(xt-export --table t a.trace | columns e n l a b)" 'Runnable|timed out|1.500000000|blit|12'
	one_table 'u:NovelUUID' '[1, 1]'
	says_before_any_row XRNovelUUIDTypeID --table t a.trace
}

@test "a table that only xctrace reads costs a summary that table alone, and stops a gate" {
	local table='"tables": [{"schema": "swiftui-updates",
		"columns": "start:StartTime duration:Duration x:Novel", "rows": [[1, 5, 1]]}]'
	one_run "$SAMPLES, $table"
	xt-summary a.trace >out 2>notes
	same "$(columns metric value <out | sed -n 1p)" 'cpu_samples|5'
	grep -q 'xctrace export.*swiftui-updates' notes
	run -1 grep 'not recorded.*SwiftUI' notes
	refuses XRNovelTypeID xt-check 'cpu_ms < 1s' a.trace
	one_run "$table"
	refuses XRNovelTypeID xt-summary a.trace
}

@test "a text symbol is named from its process's images" {
	# The first array that the writer keeps is the process of the first row.
	one_table 'p:Process s:TextSymbol' '[1, 7, [0, 4294971392]], [2, 7, [0, 4096]]'
	same "$(xt-export --table t a.trace | columns s)" 'main  app' '0x1000'
}

@test "a thread's name does not end with its own id" {
	describe '{"runs": [{"processes": [{"pid": 7, "name": "app"}],
		"threads": [{"tid": 70, "pid": 7, "name": "Main Thread  0x46"},
			{"tid": 71, "pid": 7, "name": "port 0x46"}],
		"samples": [{"stack": [4096]}, {"stack": [4096], "tid": 71}]}]}'
	same "$(xt-samples a.trace | columns thread)" 'Main Thread' 'port 0x46'
}

@test "an appended run has the template of the bundle" {
	describe '{"runs": [{"number": 1, "template": "Logging"}, {"number": 2, "template": "form"}]}'
	[ "$(xt-export --toc a.trace | grep -c 'template.*Logging')" -eq 2 ]
}

@test "a process under Rosetta is said to lack the names of its leaves" {
	describe '{"runs": [{"processes": [{"pid": 7, "name": "app", "images": [
			'"$(image app $APP_UUID 0x100000000 '"arch": "x86_64"')"',
			'"$(image runtime $LIB_UUID 0x200000000)"']}],
		"threads": [{"tid": 70, "pid": 7}], "samples": [{"stack": ["0x300000000", "0x100000110"]}]}]}'
	same "$(xt-fold a.trace 2>notes)" 'in_app;0x300000000 1000000'
	grep -q 'process 7 ran under Rosetta' notes
}

@test "a value of an unknown type is refused before any row, but an empty column is not" {
	one_table 'n:EventCount odd:Novel' '[1, 5, null], [2, 6, null]'
	same "$(xt-export --table t a.trace | columns n odd)" '5|' '6|'
	one_table 'n:EventCount odd:Novel' '[1, 5, null], [2, 6, 1]'
	says_before_any_row XRNovelTypeID --table t a.trace
	contains "$stderr" 'xctrace export'
	one_table 'text:NarrativeEntry' '[1, [["NarrativeText", "a"]]], [2, [["Novel", 1]]]'
	says_before_any_row XRNovelTypeID --table t a.trace
	one_table 'text:PrototypeString!' '[1, 0]'
	says_before_any_row XRPrototypeStringTypeID --table t a.trace
}

@test "an unknown version or topology is left to xctrace" {
	one_run "$SAMPLES" '"compress": false'
	rewrite $STORE/bulkstore 'b[:4] + b"\4" + b[5:]'
	says_before_any_row 'bulkstore: version 4 is unknown' a.trace
	contains "$stderr" 'xctrace export'
	rewrite $STORE/schema.xml 'b.replace(b"XRT64", b"XRT96")'
	says_before_any_row 'XRT96_CC32_R_TypeID is unknown' a.trace
	contains "$stderr" 'xctrace export'
}

@test "a store that is cut off or corrupt gives no row" {
	one_run "$SAMPLES"
	cp a.trace/$STORE/bulkstore sound
	rewrite $STORE/bulkstore 'b[:-9]'
	says_before_any_row "$STORE/bulkstore: the compressed data is cut off" a.trace
	cp sound a.trace/$STORE/bulkstore
	# One time is changed, and only the checksum shows it.
	rewrite $STORE/bulkstore \
		'zlib.compress(zlib.decompress(b).replace(b"\x40\x42\x0f", b"\x41\x42\x0f", 1))[:-4] + b[-4:]'
	says_before_any_row "$STORE/bulkstore: the compressed data is corrupt" a.trace
	: >a.trace/$STORE/bulkstore
	says_before_any_row "$STORE/bulkstore: it does not begin like a store" a.trace
}

@test "a store must hold as many rows as were counted" {
	one_run "$SAMPLES" '"compress": false'
	rewrite $STORE/bulkstore 'b[:4096 + 5 * 40] + b[4096:4136]'
	says_before_any_row 'bulkstore: it has more rows than the 5 counted' a.trace
	rewrite $STORE/bulkstore 'b[:4096 + 4 * 40]'
	says_before_any_row 'bulkstore: it has fewer rows than the 5 counted' a.trace
	rewrite $STORE/bulkstore 'b + bytes(400)'
	says_before_any_row 'bulkstore: it has fewer rows than the 5 counted' a.trace
}

@test "a reference that leads nowhere names the row and the file" {
	one_table 's:PrototypeString' '[1, "a"], [2, {"raw": 999}]'
	refuses "bulkstore: row 2, column s: $CORE/uniquing/strings: there is no string 999" \
		xt-export --table t a.trace
	one_table 'stack:Backtrace' '[1, {"raw": 999}]'
	refuses 'arrayUniquer/integeruniquer.index: there is no array 999' xt-export --table t a.trace
	one_table 'text:NarrativeEntry' '[1, [["NarrativeEntry", {"raw": 0}]]]'
	refuses 'has no end' xt-export --table t a.trace
	one_run "$SAMPLES"
	rewrite $CORE/uniquing/arrayUniquer/integeruniquer.data 'zlib.decompress(b)[:60]'
	refuses 'runs past the end' xt-export a.trace
}

@test "each file that samples need is named when it is missing or cut off" {
	local file
	one_run "$SAMPLES"
	for file in $STORE/{schema.xml,bulkstore,bulkstore_descriptor} \
		$CORE/uniquing/{strings,arrayUniquer/integeruniquer.{index,data}}; do
		mv "a.trace/$file" sound
		says_before_any_row "$file: the file is missing" a.trace
		head -c $(($(wc -c <sound) / 2)) sound >"a.trace/$file"
		says_before_any_row "$file: " a.trace
		contains "$stderr" 'the bundle is damaged'
		mv sound "a.trace/$file"
	done
}

@test "a file that samples can do without costs only what it holds" {
	local stores=$CORE/stores/indexed-store file
	one_run "$SAMPLES"
	costs form.template 'clusters of cores' 'thread function' 'Main Thread|inner'
	costs symbols/stores/$APP_UUID.symbolsarchive 'frames in app lack' function app+0x2010
	costs $CORE/uniquing/EngineeringTypes.etypes 'version in form.template' pc 0x100002010
	costs $stores-2/schema.xml 'cannot be read' function inner
	rm a.trace/form.template
	costs $CORE/uniquing/EngineeringTypes.etypes 'Instruments 15 or later' pc 0x100002010
	for file in bulkstore bulkstore_descriptor; do
		costs $stores-2/$file 'lack their images' function 0x100002010
		costs $stores-3/$file 'their UUIDs' 'image function' "$APP_UUID|inner"
		costs $stores-4/$file 'threads may lack' 'process thread' 'app|'
		costs $stores-5/$file 'processes may lack' 'process thread' '|Main Thread'
	done
	rm a.trace/$stores-4/spec.plist
	costs $stores-4/schema.xml 'cannot be read' 'process thread' 'app|'
}

@test "without the list of types, the leaf of Instruments 13 is still taken as it is" {
	describe '{"release": 13, "runs": [{"threads": [{"tid": 1, "pid": 7}],
		"processes": [{"pid": 7, "name": "app", "images": [
			'"$(image app $APP_UUID 0x100000000 '"arch": "x86_64"')"']}],
		"samples": [{"stack": ["0x100000100"], "repeat": 5}]}]}'
	costs $CORE/uniquing/EngineeringTypes.etypes 'version in form.template' function in_app
}

@test "a list of images in an unknown form gives way to dyld's events" {
	one_run "$SAMPLES"
	rewrite form.template 'b.replace(b"\2\xff\1\xff\1", b"\2\xff\1\xff\2")'
	same "$(xt-samples a.trace 2>notes | columns function | sed -n 1p)" inner
	contains "$(cat notes)" "only the images in dyld's events are known"
}

@test "a symbol archive of an unknown version costs only the names of its image" {
	describe '{"runs": [{"threads": [{"tid": 1, "pid": 7}], "processes": [{"pid": 7, "name": "app",
		"images": ['"$APP, $(image lib $LIB_UUID 0x100100000)"']}],
		"samples": [{"stack": ["0x100001000"]}, {"stack": ["0x100100100", "0x100001010"]},
			{"stack": ["0x100100104"]}]}]}'
	rewrite symbols/stores/$LIB_UUID.symbolsarchive 'b"\10" + b[1:]'
	same "$(xt-samples a.trace 2>notes | columns stack)" main 'main;lib+0x100' lib+0x104
	[ "$(wc -l <notes)" -eq 1 ]
	contains "$(cat notes)" 'version 8 is unknown; frames in lib lack their names'
	contains "$(cat notes)" '--via xctrace, or xt-symbolize --binary'
}

@test "a bundle with neither form.template nor archives is named from the binary" {
	cp -R "$DATA/demo.trace" a.trace
	xt-samples a.trace | xt-symbolize --binary "$DATA/demo" | xt-top 3 >expected
	rm -r a.trace/form.template a.trace/symbols
	xt-export a.trace | xt-samples | xt-symbolize --binary "$DATA/demo" | xt-top 3 >actual
	diff <(columns self image <expected) <(columns self image <actual)
	same "$(columns function image <actual | grep 'demo$')" \
		"$(columns function image <expected | grep 'demo$' | tr '\t' '|')"
}

@test "an image of unknown size reaches the next one of its time, or else 256 MiB" {
	describe '{"form": false, "runs": [{"threads": [{"tid": 1, "pid": 7}],
		"processes": [{"pid": 7, "name": "app", "images": [
			'"$(image old $APP_UUID 0x100000000 '"unloaded": 4500000')"',
			'"$(image new $LIB_UUID 0x100001000 '"loaded": 4600000')"',
			'"$(image last C0000000-0000-4000-8000-000000000003 0x100100000)"']}],
		"samples": [{"stack": ["0x100001100"]}, {"stack": ["0x100100100"]},
			{"stack": ["0x100102000"]}, {"stack": ["0x200000000"]},
			{"stack": ["0x100001100"]}]}]}'
	rm a.trace/symbols/stores/$APP_UUID.symbolsarchive
	same "$(xt-samples a.trace | columns stack)" old+0x1100 in_last 0x100102000 0x200000000 in_new
	rm -r a.trace/symbols
	same "$(xt-samples a.trace | columns stack)" old+0x1100 last+0x100 last+0x2000 0x200000000 \
		new+0x100
}

@test "the padding of a store is not inflated if the checksum shows it to be zeros" {
	one_run "$SAMPLES"
	# After the rows and some padding comes what is not compressed data, then the true checksum.
	rewrite $STORE/bulkstore '(lambda z: z.compress(zlib.decompress(b)[:300000]) +
		z.flush(zlib.Z_FULL_FLUSH) + b"\xff" * 9 + b[-4:])(zlib.compressobj())'
	[ "$(xt-export a.trace | rows)" -eq 5 ]
	rewrite $STORE/bulkstore 'b[:-4] + bytes([b[-4] ^ 1]) + b[-3:]'
	says_before_any_row 'the compressed data is corrupt' a.trace
}

@test "a damaged store does not keep the other tables from being read" {
	one_run "$SAMPLES"
	: >a.trace/$STORE/bulkstore_descriptor
	same "$(xt-export --table process-info a.trace | columns process-name)" app
}

@test "the shell of a failed recording and a plain directory are told apart" {
	mkdir -p failed.trace/Trace1.run/Attachments plain
	says_before_any_row 'shell of a recording that failed' failed.trace
	says_before_any_row 'not an Instruments bundle' plain
}

@test "an old bundle whose data is all outside the stores is told that it is too old" {
	one_run '"tables": []' '"release": 13'
	rewrite form.template 'b.replace(b"13.0 (synthetic)", b"09.3 (synthetic)")'
	rm -rf a.trace/$CORE/stores
	mkdir -p a.trace/instrument_data
	says_before_any_row 'too old' a.trace
}

@test "a zipped bundle is to be unpacked first" {
	one_run "$SAMPLES"
	python3 -m zipfile -c a.trace.zip a.trace
	says_before_any_row 'unzip' a.trace.zip
}
