#!/usr/bin/env bats
# xt-flame: the document as it is written, and then as Chromium runs it.
# shellcheck disable=SC2016 # backquotes part an image from its function

load helpers

# 1180 in all, so that a unit of weight is a pixel. "parse" is nested in itself.
profile() {
	samples '100 main' '400 main;parse' '200 main;parse;read;parse' '80 main;parse;read' \
		'300 main;draw' '100 main;draw;libsystem_c.dylib`read'
}

# frames: the SVG on standard input, as "name x y width fill class tooltip".
frames() {
	python3 -c '
import sys, xml.etree.ElementTree as tree
for rect in tree.parse(sys.stdin.buffer).find(".//*[@id=\"frames\"]"):
    name, *lines = rect[0].text.split("\n")
    fields = [rect.get(key, "") for key in ("x", "y", "width", "fill", "class")]
    sys.stdout.buffer.write("\t".join([name, *fields, " / ".join(lines)]).encode() + b"\n")'
}

# shades FILE: each frame of a diff, with what the legend calls its colour.
shades() {
	sed -n 's/.*fill="\(#......\)" class="key".*">\(.*\)<.text>/\1|\2/p' "$1" | tr '|' '\t' >legend
	frames <"$1" | awk -F '\t' 'NR == FNR { key[$1] = $2; next } { print $1 ":" key[$5] }' legend -
}

# counted 'COUNT STACK'...: samples of a millisecond each.
counted() {
	samples "$@" | awk -F '\t' -v OFS='\t' 'NR > 1 { $11 = $10; $10 = $10 "000000" } { print }'
}

hostile_names() {
	printf '%s 100\n' 'a<b>&"c"' 'x]]>y' '</script><script>throw(1)</script>' $'esc\033[31m' \
		$'bad\377\300utf' $'not\357\277\277xml' 'back\slash' \
		"$(printf '&é<漢%.0s' $(seq 300))"
}

browse() {
	"$TOOLS/browse.py" "$@"
}

@test "frames stand on their callers, heaviest first, as wide as their weight" {
	same "$(profile | xt-flame | frames | cut -f 1-4)" \
		'all|10.00|146|1179.00' 'main|10.00|128|1179.00' 'parse|10.00|110|679.00' \
		'read|10.00|92|279.00' 'parse|10.00|74|199.00' 'draw|690.00|110|399.00' \
		'read|690.00|92|99.00'
}

@test "tooltips have units, shares, samples and the image" {
	counted '1500 main;work' '500 main' | xt-flame >out.svg
	same "$(frames <out.svg | cut -f 1,7)" 'all|2.00 s (100.00%) in 2000 samples' \
		'main|2.00 s (100.00%) in 2000 samples, self 500 ms (25.00%) / app' \
		'work|1.50 s (75.00%) in 1500 samples, self 1.50 s (75.00%) / app'
	contains "$(cat out.svg)" '>work</text>'
}

@test "folded stacks have no unit and no count, and weights of 2^62 do not overflow" {
	same "$(printf '%s 4611686018427387904\n' a b | xt-flame | frames | cut -f 1,2,7 | sed 1d)" \
		'a|10.00|4.61 E (50.00%), self 4.61 E (50.00%)' \
		'b|600.00|4.61 E (50.00%), self 4.61 E (50.00%)'
}

@test "--invert, --icicle, --threads, --width and --title" {
	samples '3 main;a;leaf' '1 main;leaf' >in.tsv
	same "$(xt-flame --invert --icicle --width 820 in.tsv | frames | cut -f 1-4)" \
		'all|10.00|74|799.00' 'leaf|10.00|92|799.00' 'a|10.00|110|599.00' \
		'main|10.00|128|599.00' 'main|610.00|110|199.00'
	same "$(xt-flame --threads in.tsv | frames | cut -f 1 | sed -n 2p)" 'Main Thread (10)'
	contains "$(xt-flame in.tsv)" '>in.tsv</text>'
	contains "$(xt-flame --title 'a <b>' in.tsv)" '>a &lt;b&gt;</text>'
}

@test "--min-width drops frames and moves none" {
	profile | xt-flame | frames >all
	profile | xt-flame --min-width 200 | frames >wide
	same "$(diff all wide | grep '^[<>]' | cut -f 1,2)" '< read|690.00'
}

@test "by default a huge profile is cut to its widest frames, and --min-width 0 keeps all" {
	awk 'BEGIN { for (i = 0; i < 10000; i++) print "f" i ";a;b;c;d;e;f;g;h;i 1" }' >in.folded
	same "$(xt-flame in.folded | grep -c '<title>')" 15001
	same "$(xt-flame --min-width 0 in.folded | grep -c '<title>')" 100001
}

@test "a stack of 100,000 frames is drawn" {
	awk 'BEGIN { for (i = 1; i < 100000; i++) printf "f;"; print "leaf 1" }' >in.folded
	same "$(xt-flame --min-width 0 in.folded | frames | sed -n '$p' | cut -f 1,3)" 'leaf|74'
}

@test "own code is warm and the system's is cool, whatever else the profile holds" {
	local name fill
	samples '5 main;libsystem_c.dylib`read' '4 main;Foundation`load' '3 main;libmine.dylib`go' |
		xt-flame >out.svg
	same "$(frames <out.svg | sed 1d | while IFS=$'\t' read -r name _ _ _ fill _; do
		echo "$name $((16#${fill:1:2} > 16#${fill:5:2}))"
	done)" 'main 1' 'read 0' 'load 0' 'go 1'
	same "$(sed -n 's/.*class="key">\(.*\)<.text>/\1/p' out.svg)" \
		app libmine.dylib libsystem_c.dylib Foundation
	same "$(samples '1 other`x;libmine.dylib`go' | xt-flame | frames | grep ^go | cut -f 5)" \
		"$(frames <out.svg | grep ^go | cut -f 5)"
}

@test "inlined frames are marked, and a call that is only sometimes inlined stays one frame" {
	samples '5 main;a' '3 main;b' '1 main;b' '2 main;c' |
		with addrs 'app@+1;1+1i' 'app@+1;1+1i' 'app@+1;1+2' 'app@+1;1+3' >in.tsv
	same "$(xt-flame in.tsv | frames | sed '1,2d; s/	[^	]* \/ /	/' | cut -f 1,6,7)" \
		'a|i|app, inlined' 'b|i|app, partly inlined' 'c||app'
	contains "$(xt-flame in.tsv)" 'in 2 samples, self 4 ns'
}

@test "hostile names stay text" {
	need xmllint
	hostile_names | xt-flame --title $'</svg>\033\377' >out.svg
	xmllint --noout out.svg
	same "$(frames <out.svg | cut -f 1 | sed 1d)" "$(printf '&é<漢%.0s' $(seq 300))" \
		'</script><script>throw(1)</script>' 'a<b>&"c"' 'back\slash' 'bad�utf' 'esc�[31m' \
		'not�xml' 'x]]>y'
	contains "$(cat out.svg)" '>&amp;é&lt;漢&amp;é&lt;漢&amp;é&lt;漢&amp;é&lt;…</text>'
}

@test "hostile names stay text in a table for a terminal" {
	hostile_names | COLUMNS=100 xt-top --format table --color never >out
	contains "$(python3 -c 'print(ascii(open("out", encoding="utf-8").read()))')" 'esc\ufffd[31m'
	contains "$(cat out)" '</script><script>'
}

@test "an SVG is not poured onto a terminal" {
	profile >in.tsv
	refuses '> FILE.svg' python3 -c 'import os
master, terminal = os.openpty()
os.set_inheritable(master, True)
os.dup2(terminal, 1)
os.execlp("xt-flame", "xt-flame", "in.tsv")'
}

@test "what cannot be drawn is refused" {
	profile >in.tsv
	refuses 'nothing to draw' xt-flame <<<'a;b 0'
	refuses '--width takes 600' xt-flame --width 10 in.tsv
	refuses 'goes with --diff' xt-flame --normalize share in.tsv
	refuses 'only one side' xt-flame --diff - <in.tsv
	with event cycles <in.tsv >cycles.tsv
	refuses cycles xt-flame --diff cycles.tsv in.tsv
}

@test "a diff colours by verdict, keeps noise grey, and shows what is gone" {
	counted '2000 main;p;up' '2000 main;down' '1500 main;noise' '900 main;old;part' \
		'2 main;rare' >before.tsv
	counted '4000 main;p;up' '1000 main;down' '1530 main;noise' '800 main;fresh' >after.tsv
	xt-flame --diff before.tsv after.tsv >out.svg
	same "$(shades out.svg)" all: 'main:slower in callees' 'p:slower in callees' up:slower \
		noise:same down:faster fresh:new 'gone, as it was before:' main: old:gone part:gone
	contains "$(frames <out.svg | grep ^up)" \
		"here before: 2.00 s / function's self: 2.00 s → 4.00 s, +100.0%, slower"
	same "$(frames <out.svg | grep -e ^all -e ^old | cut -f 1,2,4)" \
		'all|10.00|1032.15' 'old|1063.15|125.85'
}

@test "a caller whose own change is small takes the colour of its callees' change" {
	counted '100 main' '9000 main;work' >before.tsv
	counted '300 main' '3000 main;work' | xt-flame --diff before.tsv >out.svg
	same "$(shades out.svg)" all: 'main:faster in callees' work:faster
}

@test "a diff matches executables of two names, and can compare shares" {
	counted '3000 old`main;old`a' '1000 old`main;old`b' >before.tsv
	counted '6000 new`main;new`a' '2000 new`main;new`b' >after.tsv
	xt-flame --diff before.tsv after.tsv >out.svg
	same "$(shades out.svg)" all: 'main:slower in callees' a:slower b:slower
	contains "$(frames <out.svg | grep '^a	')" 'here before: 3.00 s'
	xt-flame --diff before.tsv --normalize share after.tsv >out.svg
	same "$(shades out.svg)" all: main:same a:same b:same
}

@test "a diff of folded stacks colours plain changes, and says that they are untested" {
	printf '%s\n' 'a 50' 'b 25' 'd 100' >before.folded
	printf '%s\n' 'b 50' 'c 125' 'd 101' | xt-flame --diff before.folded >out.svg
	same "$(shades out.svg)" all: c:new d:same b:slower 'gone, as it was before:' a:gone
	contains "$(cat out.svg)" 'may be noise'
}

@test "the picture of the demo is up to date" {
	xt-symbolize --binary "$DATA/demo" "$DATA/demo.trace" | xt-flame --title demo.trace --width 900 |
		cmp - "$ROOT/man/demo.svg"
}

@test "a real bundle's frames weigh what xt-top's tree says" {
	need_corpus
	local bundle=$XT_CORPUS/bundles/rust-16.3.trace
	diff <(xt-top 0 --tree --min-pct 0 "$bundle" | columns total) \
		<(xt-flame --min-width 0 "$bundle" | sed -n 's/.* data-w="\([0-9]*\)".*/\1/p' | sed 1d)
}

@test "in Chromium, a click zooms and Reset undoes it" {
	need chromium
	profile | xt-flame >out.svg
	same "$(browse out.svg 'click draw' frames labels 'click #reset' frames 'hover parse' 'text details')" \
		'all 10 1179' 'main 10 1179' 'draw 10 1179' 'read 10 294' 'all main draw read' \
		'all 10 1179' 'main 10 1179' 'parse 10 679' 'read 10 279' 'parse 10 199' \
		'draw 690 399' 'read 690 99' \
		'680 ns (57.63%) in 3 samples, self 400 ns (33.90%) · app'
}

@test "in Chromium, a search counts nested matches once" {
	need chromium
	profile | xt-flame >out.svg
	same "$(browse out.svg 'click #search' 'type parse' 'text matched' 'frames match' \
		'press Escape' 'text matched' 'frames match' \
		'press /' 'type ^re.d' 'text matched' 'click draw' 'text matched' \
		'press /' 'type Read(' 'text matched')" \
		'matched 57.63%' 'parse 10 679' 'parse 10 199' '' \
		'matched 32.20%' 'matched 32.20%, 25.00% of this view' 'no match'
}

@test "in Chromium, keys move, zoom, go back and find" {
	need chromium
	profile | xt-flame >out.svg
	same "$(browse out.svg 'press ArrowUp' 'press ArrowUp' 'press ArrowUp' 'press ArrowRight' \
		'text name' 'press Enter' labels 'press Backspace' labels 'press ArrowDown' 'text name' \
		'press /' 'type read' 'press Enter' 'press n' 'text details')" \
		draw 'all main draw read' 'all main parse read parse draw read' main \
		'100 ns (8.47%) in 1 sample, self 100 ns (8.47%) · libsystem_c.dylib'
}

@test "in Chromium, hostile names stay text, and the script cuts labels as the program does" {
	need chromium
	hostile_names | xt-flame >out.svg
	run -0 --separate-stderr browse out.svg labels 'press Escape' labels \
		'click </script><script>throw(1)</script>' labels \
		'eval document.querySelectorAll("script").length'
	same "$output" "${lines[0]}" "${lines[0]}" 'all </script><script>throw(1)</script>' 1
}

@test "a label that is too long loses its scopes first, with scripts or without" {
	need chromium
	printf '%s\n' 'wide 880' 'engine::book::OrderBook::insert 140' \
		'<a::Vec<T> as b::Extend>::extend::{{closure}} 100' 'f(std::string, int) 60' |
		xt-flame >out.svg
	local labels='all wide OrderBook::insert extend::{{c… f(std:…'
	same "$(browse out.svg labels 'press Escape' labels)" "$labels" "$labels"
}

@test "in Chromium, a deep graph opens at its root, and a pruned one's share is a lower bound" {
	need chromium
	awk 'BEGIN { printf "first;"; for (i = 0; i < 2000; i++) printf "f;"; print "leaf 1000000\nleaf 1" }' |
		xt-flame >out.svg
	same "$(browse out.svg 'hover first' 'text name' 'click #search' 'type leaf' 'text matched')" \
		first 'matched ≥ 100.00%'
}

@test "in Chromium, what is gone zooms too, and is no part of the matched share" {
	need chromium
	printf '%s\n' 'main;old 1' 'main;b 1' >before.folded
	xt-flame --diff before.folded <<<'main;b 1' >out.svg
	same "$(browse out.svg 'click old' frames 'press /' 'type old' 'text matched')" \
		'gone, as it was before 10 1179' 'main 10 1179' 'old 10 1179' \
		'matched 0.00%, 100.00% of this view'
}

@test "control characters in a thread's name leave the picture well-formed" {
	need xmlwf
	samples '5 main' | with thread $'a\033[31m\377b' >t.tsv
	xt-flame --threads t.tsv >flame.svg
	xt-timeline --by thread --format svg t.tsv >timeline.svg
	[ -z "$(xmlwf flame.svg timeline.svg)" ]
}
