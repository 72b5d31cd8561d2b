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
	xt-samples --all-states exported.tsv | diff - written.tsv
	[ "$(xt-top written.tsv | sum self)" = 7 ]
	[ "$(xt-top exported.tsv | sum self)" = 5 ]
	[ "$(xt-symbolize exported.tsv | xt-top --all-states | sum self)" = 7 ]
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
	contains "$stderr" 'after xt-symbolize'
	refuses '--focus removed 2000' xt-samples --focus '^demo' "$DATA/demo.trace"
	xt-symbolize --binary "$DATA/demo" "$DATA/demo.trace" >named.tsv
	run -0 --separate-stderr xt-samples --focus memmove named.tsv
	[ -z "$stderr" ]
}

@test "several files make one stream" {
	samples '1 a' >one.tsv
	[ "$(xt-samples one.tsv "$DATA/demo.trace" - <<<"$(samples '2 b')" | rows)" = 2002 ]
}
