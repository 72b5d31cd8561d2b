#!/usr/bin/env bats
# Other people's programs read what xt writes: sqlite3, jq, flamegraph.pl and pprof.

load helpers

named_demo() {
	xt-symbolize --binary "$DATA/demo" "$DATA/demo.trace" "$@"
}

# Names that a reader with quoting or escapes of its own could get wrong. The rows have no time.
awkward() {
	samples '3 main;"quoted" name' '4 main;"open' "5 main;it's a,b" '6 main;operator""_é<&>' |
		with time ''
}

# pprof ARGUMENT...: a report on run.pb.gz with single spaces. A complaint is a failure.
pprof() {
	go tool pprof -nodefraction 0 "$@" run.pb.gz 2>complaints | sed -E 's/ +/ /g; s/^ //; s/ $//' &&
		same "$(cat complaints)" '' >&2
}

# pprof_top ARGUMENT...: "SELF TOTAL NAME" for each entry, sorted.
pprof_top() {
	pprof -top -unit ns "$@" | sed -E '1,/^flat /d; s/^([0-9]+)[^ ]* [^ ]+ [^ ]+ ([0-9]+)[^ ]* [^ ]+/\1 \2/' | sort
}

# agrees_with_pprof FILE: on the self and total weight of every name.
agrees_with_pprof() {
	xt-fold --format pprof "$@" >run.pb.gz
	xt-fold "$1" | xt-top 1000000 | columns self total function | tr '\t' ' ' | sort >expected
	[ -s expected ]
	pprof_top | sed -E 's/ \((partial-)?inline\)$//' | tr ';' ':' | sort | diff -u expected -
}

@test "sqlite3 imports samples and views as tab-separated values" {
	need sqlite3
	named_demo >run.tsv
	xt-top run.tsv >top.tsv
	same "$(sqlite3 :memory: '.mode tabs' '.import run.tsv samples' '.import top.tsv top' \
		'select function, sum(weight), (select self from top where function = s.function)
		from samples s group by 1 order by 2 desc limit 2' 2>&1)" \
		'blur|652000000|652000000' 'clamp|505000000|505000000'
}

@test "the manual's import into sqlite3 keeps every field, whatever its quotes" {
	need sqlite3
	awkward >run.tsv
	sed -n '/^awk /,/^sqlite3 /p' "$ROOT/man/xt-stream.5" | sed 's/\\e/\\/g' >import
	same "$(sh -e import 2>&1)" ''
	sqlite3 -header -separator $'\t' run.db 'select * from samples' | diff -u run.tsv -
}

@test "jq reads samples and views, with numbers, nulls and names as they are" {
	need jq
	same "$(named_demo --json | jq -s -c '[length, (map(.weight) | add)]')" '[2000,2000000000]'
	awkward >run.tsv
	same "$(xt-samples --json run.tsv | jq -r 'select(.time == null) | .stack')" \
		"$(columns stack <run.tsv)"
	same "$(xt-top --json run.tsv | jq -r 'select(.self > 4) | .function')" 'operator""_é<&>' "it's a,b"
}

@test "flamegraph.pl reads every folded stack" {
	# Debian has it only here.
	PATH=$PATH:/usr/share/perl5/Devel/NYTProf
	need flamegraph.pl
	named_demo | xt-fold --count | flamegraph.pl >demo.svg 2>complaints
	grep -F '<title>all (2,000 samples' demo.svg
	grep -F '<title>blur (1,420 samples' demo.svg
	samples '3 main;"open' '4 main;worker 12' '5 main;a\x3bb' | xt-fold --threads |
		flamegraph.pl >odd.svg 2>>complaints
	grep -F '<title>Main Thread (10) (12 samples' odd.svg
	grep -F '<title>worker_12 (4 samples' odd.svg
	grep -F '<title>a:b (5 samples' odd.svg
	same "$(cat complaints)" ''
}

@test "pprof has the demo's weights, lines, inline frames and images" {
	need go
	named_demo >run.tsv
	agrees_with_pprof run.tsv
	gzip -t run.pb.gz
	contains "$(pprof_top -lines)" '505000000 505000000 clamp demo.c:14 (inline)'
	pprof -raw >raw
	grep -x 'samples/count cpu/nanoseconds\[dflt\]' raw
	same "$(grep -m 1 -A 2 'M=1 clamp' raw | sed -E 's/^.*M=1 //; s/ .*//')" clamp pixel_at blur
	grep -E "^1: 0x0/0x[0-9a-f]+/0x0 demo 4C4C[-0-9A-F]{32} " raw
	grep -E "^[23]: .* libsystem_platform.dylib " raw
	contains "$(pprof -list count_shades -source_path "$DATA")" "38:$(sed -n 38p "$DATA/demo.c" | tr -s ' ')"
}

@test "pprof can pick and group threads and processes" {
	need go
	samples '1 main;a' '2 main;a' '4 main;b' '8 main;a' | with thread Main 'io "queue"' |
		with tid 10 11 10 12 | xt-fold --format pprof >run.pb.gz
	same "$(pprof_top -tagfocus thread=Main)" '0 5 main' '1 1 a' '4 4 b'
	same "$(pprof_top -tagfocus 'tid=^12$')" '0 8 main' '8 8 a'
	contains "$(pprof_top -tagroot process,pid,thread)" '0 10 io "queue"'
}

@test "pprof's values are named after the event, and --count opens on samples" {
	need go
	types() {
		xt-fold --format pprof "$@" >run.pb.gz && pprof -raw | sed -n '/^Samples:/{n;p;}'
	}
	samples '7 main' '9 main' >run.tsv
	same "$(types --count run.tsv)" 'samples/count[dflt] cpu/nanoseconds'
	same "$(pprof_top)" '2 2 main'
	same "$(with event wall-ns <run.tsv | types)" 'samples/count wall/nanoseconds[dflt]'
	same "$(with event bytes <run.tsv | types)" 'samples/count bytes/bytes[dflt]'
	same "$(with event cycles bytes <run.tsv | types --event cycles)" 'samples/count cycles/count[dflt]'
	same "$(pprof_top)" '7 7 main'
	same "$(with event samples <run.tsv | types)" 'samples/count[dflt]'
	same "$(echo 'app`main 3' | types)" 'weight/count[dflt]'
}

@test "pprof gets names unescaped, and samples that have no stack" {
	need go
	samples '3 main;a\x3bb\\c' '4 main;f<int>(char) const' '5 ' | xt-fold --format pprof >run.pb.gz
	same "$(pprof_top)" '0 7 main' '3 3 a;b\c' '4 4 f<int>(char) const' '5 5 [no stack]'
}

@test "pprof reads a profile of many blocks" {
	need go
	awk 'BEGIN { for (i = 1; i <= 20000; i++) print "app`main;app`f" i * 7919 "x " i }' >run.folded
	agrees_with_pprof run.folded
}

@test "pprof agrees on real recordings, and has the lines of callers that an export has" {
	need go
	need_corpus
	agrees_with_pprof "$XT_CORPUS/bundles/rust-16.3.trace"
	agrees_with_pprof "$XT_CORPUS/cpu/time-profile-27-swift.xml"
	agrees_with_pprof "$XT_CORPUS/cpu/time-profile-27-swift.xml" --caller-lines
	pprof_top -lines | grep -E '^0 [1-9][0-9]* .*\.swift:[1-9]'
}

@test "a pprof file is refused on a terminal, past 63 bits, and by count without counts" {
	samples '9223372036854775807 a' '1 b' >run.tsv
	refuses "63 bits" xt-fold --format pprof run.tsv
	refuses "leave out --count" xt-fold --format pprof --count <<<'main 3'
	run -2 python3 -c 'import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) >> 8)' \
		xt-fold --format pprof "$DATA/demo.trace" </dev/null
	contains "$output" 'send it to a file'
}
