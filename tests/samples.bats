#!/usr/bin/env bats
# shellcheck disable=SC2016 # a backtick parts an image from a function
load helpers

stacks() {
	xt-samples "$@" | columns weight stack
}

@test "threads that are not running are left out of a source, once" {
	samples '1 a' '2 b' '4 c' | with state Running Blocked '' >written.tsv
	with schema time-profile <written.tsv >exported.tsv
	run -0 --separate-stderr xt-samples exported.tsv
	same "$(columns stack <<<"$output")" a c
	contains "$stderr" 'left out 1 sample'
	xt-samples --all-states exported.tsv | cut -f 1-18 | diff - written.tsv
	[ "$(xt-top written.tsv | sum self)" = 7 ]
	[ "$(xt-top exported.tsv | sum self)" = 5 ]
	[ "$(xt-symbolize --all-states exported.tsv | xt-top --all-states | sum self)" = 7 ]
	refuses 'an earlier stage left out' xt-top --all-states <(xt-symbolize exported.tsv)
	refuses '--all-states' xt-top <(with state Blocked <exported.tsv)
}

@test "samples are selected by process, thread, core and event" {
	samples '1 a' '2 b' '3 c' | with pid 1 2 3 | with process app app-helper 'My, App' | with tid 10 255 30 |
		with thread main io io | with core 0 1 10 | with cluster E P P | with event cpu-ns cycles cpu-ns >in.tsv
	same "$(stacks --pid 1,3 in.tsv)" '1|a' '3|c'
	same "$(stacks --process app in.tsv)" '1|a'
	same "$(stacks --process 'My, App' --process 2 in.tsv)" '2|b' '3|c'
	same "$(stacks --thread io in.tsv)" '2|b' '3|c'
	same "$(stacks --thread 0xff in.tsv)" '2|b'
	same "$(stacks --core 1 in.tsv)" '2|b'
	same "$(stacks --core P --event cpu-ns in.tsv)" '3|c'
}

@test "a window includes its start and not its end" {
	samples '1 a' '2 b' '3 c' >in.tsv
	same "$(stacks --from 2ms --to=0.003s in.tsv)" '2|b'
	refuses 'with a unit' xt-samples --from 2 in.tsv
	refuses 'that have no time' xt-samples --from 0 <(with time '' <in.tsv)
}

@test "focus and ignore choose samples, and hide takes out frames" {
	samples '1 main;parse;alloc' '2 main;draw;alloc' '3 main;parse;lex' '4 ' >in.tsv
	same "$(stacks --focus '^pars' in.tsv)" '1|main;parse;alloc' '3|main;parse;lex'
	same "$(stacks --ignore 'lex|draw' in.tsv)" '1|main;parse;alloc' '4|'
	same "$(xt-samples --focus alloc --hide alloc --hide main in.tsv | columns function stack addrs)" \
		'parse|parse|app@+2' 'draw|draw|app@+2'
	refuses 'regular expression' xt-samples --focus 'f(' in.tsv
}

@test "only-image charges other images to the nearest caller, and loses no weight" {
	samples '1 dyld`start;main;libc`qsort;compare;libc`strcmp' '2 dyld`start' | with file x.c | with line 9 |
		with pc 0x1 >in.tsv
	same "$(xt-samples --only-image '^app$' in.tsv | columns weight pc image function file line stack)" \
		'1||app|compare|||main;compare' '2||||||'
	refuses 'removed every frame' xt-samples --only-image nothing in.tsv
}

@test "no-inlines charges an inlined function to its host" {
	xt-symbolize --binary "$DATA/demo" "$DATA/demo.trace" | xt-samples --no-inlines | xt-top 1 >top
	same "$(columns samples function <top)" '1420|blur'
}

@test "merge sums rows that differ only in time and core, with their counters" {
	samples '1 a;b' '2 a' '4 a;b' '8 a;b' | with core 0 1 2 3 | with tid 1 1 1 2 | with misses 10 '' 5 1 >in.tsv
	same "$(xt-samples --merge in.tsv | columns time core tid weight count stack misses)" \
		'||1|5|2|a;b|15' '||1|2|1|a|' '||2|8|1|a;b|1'
	xt-samples --merge "$DATA/demo.trace" | xt-top 0 | diff - <(xt-top 0 "$DATA/demo.trace")
}

@test "when nothing is left, it says which filter removed how many" {
	samples '1 a' '2 b' '3 c' | with thread main io io >in.tsv
	refuses '--thread removed 1 (it saw main), --focus removed 2' xt-samples --thread io --focus z in.tsv
	[ -z "$output" ]
	refuses '--from removed 3 (the samples lie from 0.001s to 0.003s)' xt-samples --from 1m in.tsv
}

@test "a filter on names says how much weight has none" {
	run -0 --separate-stderr xt-samples --focus memmove "$DATA/demo.trace"
	contains "$stderr" '100% of the weight'
	contains "$stderr" '--binary adds names'
	refuses '--focus removed 2000' xt-samples --focus '^demo' "$DATA/demo.trace"
	xt-symbolize --binary "$DATA/demo" "$DATA/demo.trace" >named.tsv
	run -0 --separate-stderr xt-samples --focus memmove named.tsv
	[ -z "$stderr" ]
}

@test "several files make one stream" {
	samples '1 a' >one.tsv
	[ "$(xt-samples one.tsv "$DATA/demo.trace" - <<<"$(samples '2 b')" | grep -c '^[0-9]')" = 2002 ]
}

# An export of samples at 1 to 6 s, of process 7 but for the one at 3 s, with further nodes.
recording_with() {
	local second pid rows=()
	for second in 1 2 3 4 5 6; do
		pid=$((second == 3 ? 8 : 7))
		rows+=("<sample-time>${second}000000000</sample-time><process fmt=\"app ($pid)\"><pid>$pid</pid></process><weight>1</weight><backtrace><frame name=\"f$second\" addr=\"0x$second\"/></backtrace>")
	done
	echo '<trace-query-result>'
	node time-profile 'time:sample-time process:process weight:weight stack:backtrace' "${rows[@]}"
	node "$@" | sed 's/table\[1\]/table[2]/'
	echo '</trace-query-result>'
}

@test "--during keeps the samples of a process within its signposts or hangs" {
	local of='<process fmt="app (7)"><pid>7</pid></process>' columns='start:start-time duration:duration'
	recording_with OSSignpostIntervals "$columns name:string process:process" \
		"<start-time>2000000000</start-time><duration>3000000000</duration><string>load</string>$of" \
		"<start-time>2500000000</start-time><duration>1</duration><string>load</string>$of" \
		"<start-time>0</start-time><duration>9000000000</duration><string>all</string>$of" >signposts.xml
	same "$(xt-samples --during load signposts.xml | columns function)" f2 f4
	refuses 'no interval is called "save"; it has load, all' xt-samples --during save signposts.xml
	refuses 'hangs were not recorded' xt-samples --during hangs signposts.xml
	xt-samples --during load signposts.xml >direct
	xt-samples --during load <signposts.xml | diff - direct
	refuses 'the stage that reads the bundle' xt-samples --during load <(xt-samples signposts.xml)

	recording_with potential-hangs "$columns process:process" \
		"<start-time>900000000</start-time><duration>249000000</duration>$of" \
		"<start-time>5900000000</start-time><duration>250000000</duration>$of" >hangs.xml
	same "$(xt-samples --during hangs hangs.xml | columns function)" f6
}

@test "--during pairs the events that begin and end a signpost" {
	event() {
		echo "<event-time>$1</event-time><event-type>$2</event-type><os-signpost-identifier>$3</os-signpost-identifier><string>load</string>"
	}
	recording_with os-signpost 'time:event-time event-type:event-type identifier:os-signpost-identifier name:string' \
		"$(event 500000000 End 2)" "$(event 1500000000 Begin 1)" "$(event 3500000000 End 1)" \
		"$(event 4500000000 End 1)" "$(event 5500000000 Begin 2)" >events.xml
	same "$(xt-samples --during load events.xml | columns function)" f2 f3
}

@test "folded stacks name images as xt-fold --images writes them" {
	# shellcheck disable=SC2016 # the marks are part of the names
	printf '%s\n' 'app`main;libc`free 3' 'app`main;T.`default`() 2' >stacks.folded
	# shellcheck disable=SC2016
	same "$(xt-top stacks.folded | columns image function | head -n 2)" 'libc|free' '|T.`default`()'
}
