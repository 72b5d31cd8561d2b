#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; a backquote parts image and function

load helpers

native() {
	samples '30 dyld`start;main;parse;libsystem_malloc.dylib`tiny_free_no_lock' \
		'20 dyld`start;main;draw;parse;libsystem_platform.dylib`_platform_memmove' \
		'15 dyld`start;main;parse;draw' '12 dyld`start;main;freeze' \
		'8 main;libsystem_kernel.dylib`__psynch_mutexwait' '5 main;libsystem_kernel.dylib`read' \
		'4 main;libobjc.A.dylib`objc_msgSend' '3 main;libswiftCore.dylib`swift_release' \
		'2 dyld`start' '1 main;CoreFoundation`CFHash'
}

# v8 GC BOUNDARY STRING WASM JS: a profile with those weights.
v8() {
	samples "$1 \`(garbage collector)" "$2 a.js\`run;wasm:1\`wasm-to-js:i:i" "$3 a.js\`run;a.js\`passStringToWasm0" \
		"$4 a.js\`run;wasm:1\`wasm-function[7]" "$5 a.js\`parseMarkdown" "${@:6}" | with process V8
}

@test "native samples get the built-in categories, each by its leaf" {
	same "$(native | xt-top --by category | cut -f 1-3)" 'category|self|self_pct' 'allocation|30|30.00' \
		'own code|27|27.00' 'copying|20|20.00' 'locking|8|8.00' 'system calls|5|5.00' \
		'Objective-C dispatch|4|4.00' 'reference counting|3|3.00' 'dyld|2|2.00' 'other|1|1.00'
}

@test "V8 samples get theirs, and one without samples is 0%" {
	same "$(v8 10 4 6 50 30 | xt-top --by category | columns category self_pct)" 'wasm|50.00' 'js|30.00' \
		'gc|10.00' 'string|6.00' 'boundary|4.00' 'profiler|0.00' 'reflect|0.00' 'runtime|0.00'
}

@test "the printed rules are the built-in ones, however they are saved" {
	xt-top --show-rules native >native.rules
	{ printf '\357\273\277'; xt-top --show-rules v8 | sed 's/^/  /; s/$/\r\n/'; } | gzip >v8.rules
	diff <(native | xt-top --by category) <(native | xt-top --rules native.rules)
	diff <(v8 1 2 3 4 5 | xt-top --by category) <(v8 1 2 3 4 5 | xt-top --rules v8.rules)
}

@test "the first rule wins, and among neighbouring nearest rules the innermost frame" {
	printf '%s\n' 'copy: function ~ memmove' 'parsing: nearest function = parse' 'drawing: nearest function = draw' \
		'apple: origin = system and image != dyld' >work.rules
	same "$(native | xt-top --rules work.rules | columns category self)" \
		'parsing|30' 'apple|21' 'copy|20' 'drawing|15' 'other|14'
}

@test "rules see threads, files and names that hold their own words" {
	printf '%s\n' 'io: thread ~ ^io-' 'model: file ~ /model/ and function !~ ^test' \
		'odd: function = this and that: 1' 'the rest: else' >work.rules
	samples '1 a' '2 b' '4 test_b' '8 this and that: 1' | with thread io-1 main main main |
		with file /model/a.c /model/b.c /model/b.c '' >in.tsv
	same "$(xt-top --rules work.rules in.tsv | columns category self)" 'odd|8' 'the rest|4' 'model|2' 'io|1'
}

@test "rules may be lined up with tabs, and a name may start like an operator" {
	printf 'x:\tnearest\tfunction\t~\t^pa\tand\timage\t=\tapp\ny: function = == infix\n' >work.rules
	same "$(samples '4 parse;a' '2 == infix' '1 b' | xt-top --rules work.rules | columns category self)" \
		'x|4' 'y|2' 'other|1'
}

@test "faulty rules name their line" {
	printf '# ours\nx: function ~ (\n' >bad.rules
	refuses "bad.rules: line 2: '('" xt-top --rules bad.rules <(native)
	echo 'x: symbol ~ a' >bad.rules
	refuses 'FIELD is function, image' xt-top --rules bad.rules <(native)
	echo 'x: function == a' >bad.rules
	refuses '== is no operator' xt-top --rules bad.rules <(native)
	echo 'x: image ~ a and function=~b' >bad.rules
	refuses '=~ is no operator' xt-top --rules bad.rules <(native)
	echo 'x: origin != sytem' >bad.rules
	refuses 'own, system or unknown' xt-top --rules bad.rules <(native)
	printf 'x: else\ny: image = a\n' >bad.rules
	refuses 'line 2: it follows an "else"' xt-top --rules bad.rules <(native)
	refuses 'does not go with --by line' xt-top --by line --rules bad.rules <(native)
	refuses 'it has no rules' xt-top --rules /dev/null <(native)
}

@test "TSV and NDJSON fall into the same categories" {
	printf '%s\n' 'source: file ~ demo\.c$ and function != blur' 'frame: nearest function = render_frame' >work.rules
	xt-symbolize --binary "$DATA/demo" "$DATA/demo.trace" >named.tsv
	xt-top --rules work.rules named.tsv >direct.tsv
	[ "$(columns self <direct.tsv | grep -c -v '^0$')" -ge 2 ]
	xt-samples --json named.tsv | xt-top --rules work.rules | diff - direct.tsv
}

@test "timelines, comparisons and flame graphs go by category too" {
	native >a.tsv
	awk -F '\t' -v OFS='\t' 'NR == 2 { $10 = 90 } 1' a.tsv >b.tsv
	same "$(xt-timeline --by category a.tsv | columns weight category | head -n 2)" '30|allocation' '27|own code'
	same "$(xt-compare --by category a.tsv b.tsv | columns category before after | grep allocation)" 'allocation|30|90'
	xt-flame --by category a.tsv >a.svg
	contains "$(tr '\n' ' ' <a.svg)" 'libsystem_platform.dylib category: copying'
	echo '<b>&: thread = io' >threads.rules
	with thread io main <a.tsv | xt-flame --rules threads.rules >b.svg
	contains "$(tr '\n' ' ' <b.svg)" 'libsystem_malloc.dylib category: &lt;b&gt;&amp;'
	contains "$(tr '\n' ' ' <b.svg)" 'libsystem_platform.dylib category: other'
}

@test "the v8 preset warns and fails at its levels, with advice, on each of its inputs" {
	v8 14 1 9 54 22 >good.tsv
	v8 15 2 10 55 18 >poor.tsv
	v8 25 5 0 0 70 >bad.tsv
	for through in cat xt-summary 'xt-top --by category'; do
		same "$($through good.tsv | xt-check --preset v8 | columns result advice | uniq)" 'pass|'
		$through poor.tsv | xt-check --preset v8 >found.tsv
		same "$(columns result <found.tsv | head -n 5)" warn warn warn warn pass
		[ "$(columns advice <found.tsv | grep -c .)" = 4 ]
		$through bad.tsv >rows.tsv
		run -1 --separate-stderr xt-check --preset v8 rows.tsv
		same "$(columns result <<<"$output" | head -n 4)" fail fail pass pass
	done
	refuses 'the preset: A V8 profile' xt-check --preset v8 <(native)
}

@test "Reflect and string cloning are flagged anywhere in a stack" {
	v8 0 0 0 0 90 '5 wasm:1`js_sys::Reflect::get;a.js`__wbg_get_1' \
		'5 wasm:1`<alloc::string::String as core::clone::Clone>::clone;wasm:1`dlmalloc' >in.tsv
	same "$(xt-check --preset v8 in.tsv | columns value result | tail -n 2)" '5|warn' '5|warn'
	refuses 'every rule is optional' xt-check 'optional nothing_pct < 1' in.tsv
}

@test "a summary of an idle program says where it waited, and a terminal gets advice whole" {
	samples '1 work' '90 wait' '10 sleep' | with state Running Blocked Blocked | with count 1 90 10 >in.tsv
	run -0 --separate-stderr xt-summary 1 in.tsv
	same "$(columns metric value item <<<"$output" | grep ^waiting)" 'waiting_samples|100|' 'waiting_self_pct|90|wait'
	same "$(columns metric value <<<"$output" | grep ^cpu_samples)" 'cpu_samples|101'
	contains "$(v8 20 0 0 0 80 | COLUMNS=60 xt-check --preset v8 --format table)" \
		'at item=gc: Allocate less in hot loops: reuse objects, arrays and buffers.'
}

@test "of two events that are as common, a summary and a ranking take the same" {
	samples '7 main' '9 libobjc.A.dylib`objc_msgSend' | with event wall-ns cpu-ns >in.tsv
	same "$(xt-top in.tsv 2>/dev/null | columns function)" objc_msgSend
	same "$(xt-summary in.tsv | columns metric value item | grep Objective)" 'category_pct|100|Objective-C dispatch'
}

@test "a summary gives a profile's quality, categories and deoptimised functions" {
	v8 1000000 1000000 1000000 3000000 4000000 | with deopt '' '' '' '' 'wrong map' >in.tsv
	run -0 --separate-stderr xt-summary in.tsv
	same "$(columns metric value item <<<"$output" | grep -E '^(cpu_(sa|sp|int)|[a-z_]*unnamed|deopt)|js$')" \
		'cpu_samples|5|' 'cpu_span_ms|6|' 'cpu_interval_ms|2|' 'unnamed_pct|30|' \
		'wasm_unnamed_pct|75|' 'category_pct|40|js' 'deopt_self_pct|40|parseMarkdown: wrong map'
	contains "$stderr" 'record for longer'
	contains "$stderr" 'give --wasm'
}
