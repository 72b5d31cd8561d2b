#!/usr/bin/env bats
# Reports of macOS's sample.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; names hold dollars
load helpers

# report LINE...: a synthetic report with that call graph, in which the demo is loaded.
report() {
	printf '%s\n' 'Analysis of sampling my app (pid 70) every 10 milliseconds' 'Path: /opt/demo' '' 'Call graph:'
	printf '    %s\n' "$@"
	printf '%s\n' '' 'Total number in stack (recursive counted multiple, when >=5):' \
		'        99       main  (in demo) + 1  [0x104a00401]' '' 'Binary Images:' \
		"       0x104a00000 -        0x104a0ffff +org.demo (1.0 - 1) <${UUID:-AAAAAAAA-0000-0000-0000-000000000001}> /opt/demo"
}

usual() {
	report '10 Thread_11   DispatchQueue_1: com.apple.main-thread  (serial)' \
		'+ 10 main  (in demo) + 20  [0x104a00414]  main.c:7' \
		'+   5 (anonymous namespace)::f(int)  (in demo) + 8  [0x104a00508]  f.cpp:3' \
		'+   ! 2 DYLD-STUB$$free  (in demo) + 0,4,...  [0x104a00900,0x104a00904,...]' \
		'+   4 mach_msg2_trap  (in libsystem_kernel.dylib) + 8  [0x180000008]' \
		'3 Thread_12: worker 1' \
		'  3 ???  (in demo)  load address 0x104a00000 + 0x604  [0x104a00604]' \
		'    3 ???  (in <unknown binary>)  [0x4800047380]'
}

@test "each node gives what its children do not count, at the report's interval" {
	same "$(usual | xt-samples --all-states | columns time pid process tid thread state event weight count pc file line stack)" \
		'|70|my app|11|Main Thread|Running|wall-ns|20000000|2||||main;(anonymous namespace)::f(int);DYLD-STUB$$free' \
		'|70|my app|11|Main Thread|Running|wall-ns|30000000|3|0x104a00508|f.cpp|3|main;(anonymous namespace)::f(int)' \
		'|70|my app|11|Main Thread|Blocked|wall-ns|40000000|4|0x180000008|||main;mach_msg2_trap' \
		'|70|my app|11|Main Thread|Running|wall-ns|10000000|1|0x104a00414|main.c|7|main' \
		'|70|my app|12|worker 1|Running|wall-ns|30000000|3|0x4800047380|||demo+0x603;0x4800047380'
}

@test "another profile after the report is refused, but a prompt is not" {
	local more
	for more in "$(samples '5 main')" "$(samples '5 main' | xt-samples --json)" 'main;f 3' \
		"$(table time-profile 'time:sample-time')"; do
		{ usual && echo "$more"; } >both
		refuses 'a file of its own' xt-fold both
	done
	{ usual && echo 'me@mac ~ % cd ..; ls'; } | xt-fold | diff - <(usual | xt-fold)
}

@test "the main thread has two spellings, and a queue names a thread that has no name" {
	same "$(report '1 Thread_1: Main Thread   DispatchQueue_<multiple>' '1 Thread_2' \
		'1 Thread_3   DispatchQueue_9: org.demo.io  (serial)' | xt-samples | columns tid thread)" \
		'1|Main Thread' '2|' '3|org.demo.io'
}

@test "a leaf waits by its exact name and image, and is left out with a note" {
	report '15 Thread_1' '  1 read  (in libsystem_kernel.dylib) + 8  [0x180000008]' \
		'  2 read  (in demo) + 8  [0x104a00408]' '  4 __bsdthread  (in libsystem_kernel.dylib) + 8  [0x180000108]' \
		'  8 __select_nocancel  (in libsystem_kernel.dylib) + 8  [0x180000208]' >waits
	run -0 --separate-stderr xt-fold --count waits
	same "$output" '__bsdthread 4' 'read 2'
	contains "$stderr" 'of threads that were not running'
	same "$(xt-samples --all-states waits | sum count)" 15
}

@test "frames have image, UUID and offset, so xt-symbolize names them, also from a pipe" {
	local pc
	pc=$(xt-symbolize --binary "$DATA/demo" "$DATA/demo.trace" | grep -m 1 clamp | cut -f 12 || true)
	UUID=$(basename "$DATA"/demo.trace/symbols/stores/4C4C* .symbolsarchive)
	same "$(report '1 Thread_1' "  1 ???  (in demo)  load address 0x104a00000 + 0x${pc#0x104a0}  [$pc]" |
		xt-symbolize --binary "$DATA/demo" | columns function file line)" 'clamp|./demo.c|14'
}

@test "without the list of images, the load addresses elsewhere give offsets" {
	same "$(usual | sed '/^Binary/,$d' | xt-samples --all-states | columns addrs | sed -n 3p)" \
		'demo@+413;libsystem_kernel.dylib@+'
}

@test "functions that the linker merged are told apart, and an image's name may hold parentheses" {
	same "$(report '7 Thread_1' '  1 <deduplicated_symbol>  (in demo) + 4  [0x104a00404]' \
		'  1 <deduplicated_symbol>  (in demo) + 8  [0x104a00408]' \
		'  1 <deduplicated_symbol>  (in demo) + 4  [0x104a00504]' \
		'  4 -[A b:]  (in Helper (GPU)) + 4  [0x200000004]' | xt-top | columns samples function image)" \
		'4|-[A b:]|Helper (GPU)' '2|demo+0x400|demo' '1|demo+0x500|demo'
}

@test "CRLF, gzip, another margin, no tree marks and blank lines change nothing" {
	usual | xt-samples --all-states >expected
	usual | sed $'s/$/\r/' | gzip | xt-samples --all-states | diff - expected
	usual | sed 's/^/   /; s/^\( *\)+/\1 /; s/ ! /   /; G' | xt-samples --all-states | diff - expected
}

@test "reports may follow one another, and a call graph alone counts samples" {
	same "$({ usual && usual | sed 's/10 milliseconds/1 millisecond/'; } | xt-samples --all-states | sum weight)" 143000000
	same "$(usual | sed 1,3d | xt-samples --all-states | columns event weight | sed -n 1p)" 'samples|2'
}

@test "a report that is cut short is refused" {
	usual | sed -n 1,2p >early
	refuses 'cut short before its call graph' xt-top early
	usual | sed -n 1,8p >middle
	refuses 'cut short in its call graph' xt-samples middle
	same "$output" ''
	printf %s "$(usual | sed '$s/-0000.*//')" >late
	refuses 'cut short in its list of images' xt-top late
}

@test "a report without a last newline is refused only if images are missing" {
	report '2 Thread_1' '  2 main  (in demo) + 20  [0x104a00414]' >whole
	printf %s "$(cat whole)" | xt-samples | diff - <(xt-samples whole)
	printf %s "$(sed '/ 99 /{s/(in.*//;q;}' whole)" >in-summary
	refuses 'cut short in its last line' xt-top in-summary
	printf %s "$(sed '$s/0x.*//' whole)" >before-image
	refuses 'cut short in its last line' xt-top before-image
	printf %s "$(usual | sed '$s/opt.*//')" >in-path
	refuses 'cut short in its last line' xt-top in-path
	printf %s "$(sed '/^Binary/,$d' whole && echo 'Sort by top of stack:' && echo '  main  (in demo)  2')" >no-images
	same "$(xt-fold no-images)" 'main 20000000'
}

@test "a damaged call graph is refused with its line" {
	report '2 Thread_1' '   2 odd' >bad
	refuses 'line 6: its indentation' xt-top bad
	report '2 Thread_1' '    2 skipped' >bad
	refuses 'line 6: its indentation' xt-top bad
	report '2 Thread_1' '+ uncounted' >bad
	refuses 'line 6: "+ uncounted" is not a count' xt-top bad
	report '2 Thread_1' '+ ! :' >bad
	refuses 'is not a count' xt-top bad
	report '2 Thread_1' '+ 3 more' >bad
	refuses 'its caller has only 2' xt-top bad
	report '2 Thread_1' '2 main' >bad
	refuses 'indented as a thread' xt-top bad
	report '' >bad
	refuses 'call graph is empty' xt-top bad
	usual | sed 's/10 milli.*/now and then/' >bad
	refuses 'interval' xt-top bad
	echo 'sample[9]: sample cannot examine process 1 (launchd)' >bad
	refuses 'sudo' xt-top bad
}

@test "a deep graph keeps every frame" {
	awk 'BEGIN {
		print "Call graph:\n1 Thread_1"
		for (i = 1; i <= 5000; i++) print (pad = pad "  ") "1 f" i
		print "Total number in stack"
	}' | xt-fold >folded
	same "$(tr ';' '\n' <folded | sed -n '1p; $p; $=')" f1 'f5000 1' 5000
}

@test "a graph that outgrows its log in memory loses nothing" {
	awk 'BEGIN {
		print "Call graph:\n400000 Thread_1\n  400000 main"
		for (i = 0; i < 400000; i++) print "    1 f" i % 2
		print "Total number in stack"
	}' | xt-fold >folded
	same "$(cat folded)" 'main;f0 200000' 'main;f1 200000'
}

@test "real reports add up to their threads' counts" {
	need_corpus
	local file
	for file in "$XT_CORPUS"/text/sample-*.txt; do
		same "$(xt-samples --all-states "$file" | sum weight)" \
			"$(awk '/^    [0-9]+ Thread_/ { n += $1 } END { printf "%.0f", n * 1e6 }' "$file")"
	done
	same "$(xt-samples --all-states "$XT_CORPUS/text/sample-electron.txt" | columns addrs | grep -c '@+')" 0
}

@test "a real report folds as inferno folds it, but for the counts that inferno overwrites" {
	need_corpus
	xt-fold --count --threads "$XT_CORPUS/text/sample-rust.txt" | sed 's/^\[thread\] (\([0-9]*\))/Thread_\1/' >ours
	diff <(sed 's/ [0-9]*$//' ours) <(sed 's/ [0-9]*$//' "$XT_CORPUS/text/sample-rust.expected.folded")
	# Each thread reaches this stack from three call sites, of which inferno counts the last.
	diff <(grep -v create_gitignore ours) <(grep -v create_gitignore "$XT_CORPUS/text/sample-rust.expected.folded")
	same "$(awk '/create_gitignore/ { print $NF }' ours)" $((7 + 5 + 2)) $((4 + 2 + 2))
}
