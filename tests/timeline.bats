#!/usr/bin/env bats
load helpers

profile() {
	samples '1 m;a' '2 m;a' '4 m;b' '8 m;a' '16 m;b' | with time 0 9999999 10000000 35000000 1000000 |
		with core 10 10 2 2 2
}

@test "rows give the weight of each bucket and lane, in order" {
	same "$(profile | xt-timeline)" 'time|weight|samples|event' '0|19|3|cpu-ns' '10000000|4|1|cpu-ns' '30000000|8|1|cpu-ns'
	same "$(profile | xt-timeline --bucket 20ms --by core)" 'time|weight|samples|core|cluster|event' \
		'0|20|2|2|P|cpu-ns' '0|3|2|10|P|cpu-ns' '20000000|8|1|2|P|cpu-ns'
	same "$(profile | xt-timeline --bucket 1s --by function --json)" \
		'{"time":0,"weight":20,"samples":2,"function":"b","image":"app","event":"cpu-ns"}' \
		'{"time":0,"weight":11,"samples":3,"function":"a","image":"app","event":"cpu-ns"}'
}

@test "every grouping adds up to the whole" {
	for by in core cluster thread process function image line; do
		[ "$(xt-timeline --by $by "$DATA/demo.trace" | sum weight)" = 2000000000 ]
	done
}

@test "a terminal gets a strip for each lane, with its total" {
	same "$(profile | COLUMNS=60 xt-timeline --format table --bucket 5ms --by core)" \
		'31 ns (cpu-ns) in 5 samples; full height is 16 ns in a cell of 5.00 ms' '' \
		'2 P     28 ns  █·▂····▄' '10 P     3 ns  ▁▁······' '               |0.00s'
}

@test "strips fit the width however long the recording is, and light lanes share one" {
	profile | with time 5 3600000000000 70000000000 1 2 | with tid 1 2 3 4 5 >in.tsv
	COLUMNS=70 xt-timeline 2 --format table --by thread in.tsv | tail -n +3 >strips
	python3 -c 'import sys; sys.exit(not 55 < max(map(len, open("strips", encoding="utf-8"))) <= 71)'
	same "$(cut -c 1-22 strips | head -n 3)" 'Main Thread 5    16 ns' 'Main Thread 4     8 ns' '[others]          7 ns'
}

@test "names stay text in the SVG, in Markdown and on a terminal" {
	samples "$(printf '1 </text><script>&]]>\033[2J\377')" '2 a|b' | with function "$(printf '\033')" >in.tsv
	xt-timeline --by function --format svg in.tsv >t.svg
	same "$(python3 -c 'import xml.etree.ElementTree as x
tags = [e.tag.split("}")[1] for e in x.parse("t.svg").iter()]
print(tags.count("script"), tags.count("g"))')" '0 2'
	contains "$(xt-timeline --by function --format markdown in.tsv)" '| a\|b |'
	[ "$(xt-timeline --by file --format table <(with file "$(printf '\033x')" <in.tsv) | grep -c $'\033')" = 0 ]
}

@test "samples without times, and a bucket of nothing, are refused" {
	refuses 'has no time' xt-timeline <(profile | xt-samples --merge)
	refuses 'longer than 0' xt-timeline --bucket 0 <(profile)
	refuses 'no column "lane"' xt-timeline --by lane <(profile)
}

@test "the rows keep their unit in a check, and their times in a comparison" {
	profile | with event cycles | xt-timeline --by thread >cycles.tsv
	refuses 'is a time' xt-check 'weight < 900ms' cycles.tsv
	samples '50 a' '100 a' | with time 0 10000000 | xt-timeline >before.tsv
	samples '100 a' '50 a' | with time 0 10000000 | xt-timeline >after.tsv
	run -1 xt-compare --fail-above 5 before.tsv after.tsv
}
