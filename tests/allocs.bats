#!/usr/bin/env bats
# xt-allocs, and the Allocations List as samples.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers

# detail ROW...: the export of a track's detail. A row is its attributes, then perhaps ">CHILDREN".
detail() {
	local row
	echo '<?xml version="1.0"?><trace-query-result>'
	echo "<node xpath='//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]'>"
	for row; do
		case $row in
		*'>') echo "<row $row</row>" ;;
		*) echo "<row $row/>" ;;
		esac
	done
	echo '</node></trace-query-result>'
}

# category NAME ALLOCS EVENTS PERSISTENT TRANSIENT TOTAL
category() {
	printf 'category="%s" count-total="%s" count-events="%s" persistent-bytes="%s" ' "${@:1:4}"
	printf 'transient-bytes="%s" total-bytes="%s"' "${@:5}"
}

statistics() {
	detail "$(category 'All Heap &amp; Anonymous VM' 61 101 700 1300 2000)" \
		"$(category 'All Heap Allocations' 61 101 700 1300 2000)" \
		"$(category 'All Mine' 1 1 800 0 800)" \
		"$(category 'Box&lt;T&gt;' 20 60 -200 1000 800)" \
		"$(category String 40 40 100 300 400)"
}

# block CATEGORY LIVE SIZE CALLER LIBRARY TIMESTAMP
block() {
	printf 'category="%s" live="%s" size="%s" responsible-caller="%s" ' "${@:1:4}"
	printf 'responsible-library="%s" timestamp="%s" thread-id="0x10"' "${@:5}"
}

list() {
	local trace='<backtrace><frame id="0" name="malloc" addr="0x1001"/>'
	trace="$trace"'<frame id="1" name="load" addr="0x2000"/></backtrace>'
	detail "$(block Data true 100 'parse;all' App 00:00.500.000)" \
		"$(block Data false 20 load App 00:01.000.250)>$trace" \
		"$(block Node true 3 '&lt;Call stack limit reached&gt;' '' 01:02.000.000)" \
		"$(block Node false 4000 copy Kit 01:03.000.000)"
}

leaks() {
	detail 'leaked-object="Data" size="10" count="1" responsible-frame="f" responsible-library="A"' \
		'leaked-object="Data" size="30" count="2" responsible-frame="f" responsible-library="A"' \
		'leaked-object="Data" size="50" count="1" responsible-frame="g" responsible-library="A"'
}

# recording TRACK/DETAIL...: run.trace, of 2 seconds, for which xctrace has these details.
recording() {
	local name
	export XCTRACE=$TOOLS/mock-xctrace MOCK_XCTRACE=$PWD/mock
	echo '{"runs": [{"number": 1, "template": "Allocations", "tables": []}]}' >run.json
	"$TOOLS/write_bundle.py" run.json run.trace
	mkdir -p mock/1/{Allocations,Leaks}
	statistics >mock/1/Allocations/Statistics.xml
	list >'mock/1/Allocations/Allocations List.xml'
	leaks >mock/1/Leaks/Leaks.xml
	{
		echo '<trace-toc><run number="1"><info><summary><duration>2</duration></summary></info>'
		echo '<tracks>'
		for name; do
			echo "<track name=\"${name%/*}\"><details><detail name=\"${name#*/}\"/></details></track>"
		done
		echo '</tracks></run></trace-toc>'
	} >mock/toc.xml
}

@test "categories are ranked without the totals, and negative figures stay" {
	statistics >in.xml
	same "$(xt-allocs --duration 500ms in.xml)" \
		'category|allocs|allocs_per_s|events|events_per_s|persistent_bytes|transient_bytes|total_bytes' \
		'String|40|80.000|40|80.000|100|300|400' \
		'Box<T>|20|40.000|60|120.000|-200|1000|800' \
		'All Mine|1|2.000|1|2.000|800|0|800'
	same "$(xt-allocs --totals in.xml | columns category allocs)" \
		'All Heap & Anonymous VM|61' 'All Heap Allocations|61'
	xt-export --json in.xml | xt-allocs --duration 2m | diff - <(xt-allocs --duration 120s in.xml)
}

@test "N, --sort and --min-rate choose the rows" {
	statistics >in.xml
	same "$(xt-allocs 1 --sort events_per_s in.xml | columns category)" 'Box<T>'
	same "$(xt-allocs --sort persistent in.xml | columns category)" 'All Mine' String 'Box<T>'
	same "$(xt-allocs --min-rate 30 --duration 2s in.xml | columns category)" 'Box<T>'
	refuses 'give one of allocs, events' xt-allocs --sort size in.xml
	refuses 'does not go with' xt-allocs --totals --sort events in.xml
}

@test "without a length the rates are empty, and pass no gate" {
	statistics >in.xml
	run -0 --separate-stderr xt-allocs 1 in.xml
	same "${lines[1]}" 'String|40||40||100|300|400|allocs'
	contains "$stderr" 'give --duration'
	refuses 'events_per_s' xt-check 'events_per_s < 500' <<<"$output"
	refuses '--min-rate needs rates' xt-allocs --min-rate 1 in.xml
}

@test "the list is grouped by category, caller or library, and cut to a window" {
	list >in.xml
	same "$(xt-allocs --duration 2s in.xml | sed 1d)" \
		'Data|2|1.000|3|1.500|100|20|120' 'Node|2|1.000|3|1.500|3|4000|4003'
	same "$(xt-allocs 2 --by caller --sort total in.xml | columns caller total_bytes)" \
		'copy|4000' 'parse;all|100'
	same "$(xt-allocs --by library in.xml | columns library allocs)" 'App|2' '|1' 'Kit|1'
	same "$(xt-allocs --totals --from 1s --to 63s in.xml | columns category total_bytes allocs_per_s)" \
		'All|23|0.032'
	refuses 'rows is left: --from removed' xt-allocs --from 2m in.xml
}

@test "a list of only live blocks says nothing of frees and rates" {
	list | grep -v 'live="false"' >in.xml
	run -0 --separate-stderr xt-allocs --totals --duration 1s in.xml
	same "${lines[1]}" 'All|2||||103||103'
	contains "$stderr" 'no freed block'
}

@test "options that a table cannot serve are refused" {
	statistics >in.xml
	refuses 'needs the Allocations List' xt-allocs --by caller in.xml
	refuses 'has no times' xt-allocs --from 1s in.xml
	refuses 'does not name processes' xt-allocs --pid 1 in.xml
	refuses 'one file' xt-allocs in.xml in.xml
}

@test "bad figures, cut-off files and mixed rows are errors" {
	refuses 'row 1: count-total is "1,024"' xt-allocs <(detail "$(category A 1,024 1 1 1 1)")
	refuses 'passes 2^63' xt-allocs <(detail "$(category A 1 1 1 1 9223372036854775807)" \
		"$(category B 1 1 1 1 1)")
	refuses 'cut off' xt-allocs <(statistics | sed '$d')
	refuses 'mixes' xt-allocs <(statistics | xt-export && list | xt-export)
	refuses 'differ in length' xt-allocs <(statistics | xt-export | with run_ns 1 2)
	refuses 'timestamp is "soon"' xt-samples <(detail "$(block A true 1 f A soon)")
	refuses 'size is "-1"' xt-samples <(detail "$(block A true -1 f A 00:01.000.000)")
	same "$(detail "$(category A 1 1 '' 1 1)" | xt-allocs | columns allocs persistent_bytes)" '1|'
}

@test "leaks are summed by object and frame" {
	leaks >in.xml
	same "$(xt-allocs --leaks in.xml)" 'object|frame|library|count|bytes' 'Data|g|A|1|50' 'Data|f|A|3|40'
	same "$(xt-allocs --leaks --by library in.xml)" 'library|count|bytes' 'A|4|90'
	xt-allocs in.xml | diff - <(xt-allocs --leaks in.xml)
	xt-export in.xml | xt-allocs | diff - <(xt-allocs --leaks in.xml)
}

@test "Statistics without their categories are not added to their own totals" {
	refuses 'the column category is missing' xt-allocs --totals <(printf 'count-total\tpersistent-bytes\n1\t8\n1\t8\n')
}

@test "only a table of leaks that was recorded can say that there are none" {
	detail >empty.xml
	same "$(xt-allocs --leaks --totals empty.xml | columns count bytes)" '0|0'
	refuses 'nothing was measured' xt-allocs --totals empty.xml
	refuses 'matched nothing' xt-allocs --leaks --totals <<<'<trace-query-result/>'
	refuses 'no table "leaks"' xt-allocs --leaks --totals <(statistics)
	refuses 'no table "leaks"' xt-allocs --leaks --totals <(table hitches start:start-time)
	refuses 'no row is of the table "leaks"' xt-allocs --leaks --totals <(statistics | xt-export)
	refuses 'not that of the table "leaks"' xt-allocs --leaks --totals <(statistics | xt-export | sed -n 1p)
	recording Allocations/Statistics
	refuses 'no table "leaks"' xt-allocs --leaks --totals run.trace
}

@test "the VM Tracker's ill-formed attribute is read, and like text is left alone" {
	local region='address-range="0x1 - 0x2" type="__DATA" dirty-size="4096" resident-%="50.00"'
	detail "path='a resident-%=\"1\"' $region" "path=\"b\" $region" >in.xml
	same "$(xt-export in.xml | columns path resident-%)" 'a resident-%="1"|50.00' 'b|50.00'
	iconv -f UTF-8 -t UTF-16 in.xml >wide.xml
	refuses 'iconv -f UTF-16' xt-export wide.xml
	XT_XML=expat xt-export in.xml | diff - <(xt-export in.xml)
	same "$(xt-allocs in.xml | columns type regions dirty_bytes swapped_bytes)" '__DATA|2|8192|'
	refuses 'bad XML' xt-export <(detail 'other-%="1"')
}

@test "the list is samples of bytes, from XML and from rows alike" {
	list >in.xml
	same "$(xt-samples in.xml | columns time tid event weight image stack)" \
		'500000000|16|bytes|100|App|parse\x3ball' '1000250000|16|bytes|20||load;malloc' \
		'62000000000|16|bytes|3||' '63000000000|16|bytes|4000|Kit|copy'
	xt-export in.xml | xt-samples | diff - <(xt-samples in.xml)
	xt-export --json in.xml | xt-top | diff - <(xt-samples in.xml | xt-top)
	same "$(xt-top 1 in.xml | columns self function image)" '4000|copy|Kit'
}

@test "a bundle is read through xctrace, which knows its length" {
	recording Allocations/Statistics 'Allocations/Allocations List' Leaks/Leaks
	same "$(xt-allocs 1 run.trace | columns category allocs_per_s)" 'String|20.000'
	same "$(xt-allocs 1 --by library run.trace | columns library allocs_per_s)" 'App|1.000'
	same "$(xt-allocs --leaks --totals run.trace | columns count bytes)" '4|90'
	same "$(xt-samples run.trace | sum weight)" 4123
	XCTRACE=/nonexistent refuses 'detail[@name="Statistics"]' xt-allocs run.trace
	XCTRACE=/nonexistent refuses 'detail[@name="Allocations List"]' xt-top run.trace
}

@test "a list of many blocks keeps every byte, however it is read" {
	local blocks bytes
	generate_allocs --rows 30000 >in.xml 2>expected
	read -r blocks bytes <expected
	same "$(xt-allocs --totals in.xml | columns allocs total_bytes)" "$blocks|$bytes"
	same "$(xt-allocs 0 --by caller <in.xml | sum total_bytes)" "$bytes"
	same "$(xt-export in.xml | xt-top 0 | sum self)" "$bytes"
	XT_XML=expat xt-samples in.xml | cmp - <(xt-samples in.xml)
}

@test "real categories add up to their total, and real leaks to 1,232 bytes" {
	need_corpus
	local name tables=$XT_CORPUS/tables
	xt-allocs 0 "$tables/allocations-statistics.xml" >all.tsv
	xt-allocs --totals "$tables/allocations-statistics.xml" | sed -n 1,2p >total.tsv
	[ "$(rows <all.tsv)" = 170 ]
	for name in allocs events persistent_bytes transient_bytes total_bytes; do
		same "$(sum $name <all.tsv)" "$(columns $name <total.tsv)"
	done
	same "$(xt-allocs --leaks --totals "$tables/leaks.xml" | columns count bytes)" '7|1232'
	xt-allocs "$tables/allocations-statistics-windowed.xml" | columns persistent_bytes | grep -x -e -19324032
}
