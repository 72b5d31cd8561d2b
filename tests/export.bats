#!/usr/bin/env bats
# xt-export on export XML.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers

THREAD='<thread id="2" fmt="io (pool) 0x1f (My App (beta), pid: 7)"><tid id="3" fmt="0x1f">31</tid>'
THREAD+='<process id="4" fmt="My App (beta) (7)"><pid id="5" fmt="7">7</pid></process></thread>'
BINARY='<binary id="20" name="app" UUID="00000000-0000-0000-0000-0000000000AA" arch="%s" load-addr="0x1000"/>'
APP=app@000000000000000000000000000000AA

profile() {
	table time-profile 'weight:weight stack:backtrace' "${@/#/<weight>1</weight>}"
}

in_document() {
	printf '<trace-query-result>%s</trace-query-result>\n' "$*"
}

@test "a table has its mnemonics as columns, raw values, and its schema last" {
	table ticks 'start:start-time size:size-in-bytes ratio:fixed-decimal label:string gone:uint64' \
		'<start-time id="1" fmt="00:01.000">1000000001</start-time><size-in-bytes id="2" fmt="5,08 MiB">18446744073709551615</size-in-bytes><fixed-decimal id="3" fmt="0,1">-0.100000000</fixed-decimal><string id="4" fmt="x">007</string><sentinel/>' \
		'<start-time ref="1"/><size-in-bytes ref="2"/><fixed-decimal ref="3"/><string id="5" fmt="12">12</string><uint64 id="6" fmt="0">0</uint64>' >t.xml
	same "$(xt-export t.xml)" 'start|size|ratio|label|gone|schema' \
		'1000000001|18446744073709551615|-0.100000000|007||ticks' \
		'1000000001|18446744073709551615|-0.100000000|12|0|ticks'
	same "$(xt-export --json t.xml | tail -n 1)" \
		'{"start":1000000001,"size":18446744073709551615,"ratio":-0.100000000,"label":"12","gone":0,"schema":"ticks"}'
}

@test "threads and processes are split into id and name" {
	table t 'thread:thread end-thread:thread' "$THREAD<thread ref=\"2\"/>" >t.xml
	same "$(xt-export t.xml)" 'pid|process|tid|thread|end-tid|end-thread|schema' \
		'7|My App (beta)|31|io (pool)|31|io (pool)|t'
	table t 'waker:thread process:process pid:pid' "$THREAD"'<process ref="4"/><pid ref="5"/>' >t.xml
	same "$(xt-export t.xml | head -n 1)" 'waker-tid|waker|process-pid|process|pid|schema'
}

@test "a compound cell is its fmt, and text is escaped" {
	table t 'note:narrative text:string' \
		'<narrative id="1" fmt="took 3 ms"><duration id="2" fmt="3 ms">3000000</duration></narrative><string id="3" fmt="">a&#9;b&#10;c\d &lt;&amp;;</string>' >t.xml
	same "$(xt-export t.xml | tail -n 1)" 'took 3 ms|a\tb\nc\\d <&;|t'
	same "$(xt-export --json t.xml)" '{"note":"took 3 ms","text":"a\tb\nc\\d <&;","schema":"t"}'
}

@test "rows of attributes get one header, however their attributes vary" {
	in_document "<node xpath='//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]'>" \
		'<row responsible-caller="f" size="-8"/>' \
		'<row size="16" responsible-caller="" extra="x"><backtrace><frame id="0" name="malloc" addr="0x11"/></backtrace></row></node>' >t.xml
	same "$(xt-export t.xml)" 'responsible-caller|size|extra|stack|addrs|schema' \
		'f|-8||||allocations-list' '|16|x|malloc|0x10|allocations-list'
	[ "$(xt-export --table 'Allocations List' t.xml | rows)" = 2 ]
	refuses 'no table "Leaks"' xt-export --table Leaks t.xml
}

@test "a table that was recorded and is empty is a header and a note" {
	table hangs 'start:start-time' >t.xml
	run -0 --separate-stderr xt-export t.xml
	same "$output" 'start|schema'
	contains "$stderr" 'has no rows'
}

@test "one profile gives the same samples in every dialect" {
	xt-export "$DATA/demo.trace" | xt-symbolize --binary "$DATA/demo" | cut -f 1-18,23 >bundle.tsv
	for dialect in 16 26 27; do
		"$TOOLS/write_export.py" $dialect "$DATA/demo.json" | xt-export |
			xt-symbolize --binary "$DATA/demo" | cut -f 1-18,23 | diff - bundle.tsv
	done
	# The others have no images, so the system's frames cannot be named.
	own() { xt-samples --only-image demo | columns time tid thread core cluster pc function stack addrs; }
	own <bundle.tsv >expected
	for dialect in 12 14 kperf; do
		"$TOOLS/write_export.py" $dialect "$DATA/demo.json" |
			xt-symbolize --binary "$DATA/demo" --load-address 0x104a00000 | own | diff - expected
	done
}

@test "on x86-64 the bias follows from the dialect" {
	cat >x86.json <<-'EOF'
		{"runs": [{"threads": [{"tid": 2, "pid": 1, "name": "t"}],
		"processes": [{"pid": 1, "name": "app", "images": [{"name": "app", "arch": "x86_64",
			"uuid": "000000000000000000000000000000AA", "load": "0x100000000", "size": 4096}]}],
		"samples": [{"stack": ["0x100000101", "0x100000206", "0x100000304"]}]}]}
	EOF
	for dialect in 16 26 27; do
		same "$("$TOOLS/write_export.py" $dialect x86.json | xt-export | columns pc addrs)" \
			"0x100000101|$APP+303;1+205;1+101"
	done
	for dialect in 14 kperf; do
		same "$("$TOOLS/write_export.py" $dialect x86.json | xt-export | columns pc addrs)" \
			'0x100000101|0x100000303;0x100000205;0x100000101'
	done
}

@test "the link register is marked, stripped of its signature, or dropped as junk" {
	for link in 0xff40000100000208 0x887 0x100000304; do
		printf '{"runs": [{"threads": [{"tid": 2, "pid": 1, "name": "t"}], "processes": [{"pid": 1, "name": "a"}],
			"samples": [{"stack": ["0x100000100", "0x100000304"], "link": "%s"}]}]}' $link >link.json
		for dialect in 14 kperf; do
			"$TOOLS/write_export.py" $dialect link.json | xt-export | columns addrs
		done | uniq
	done >found
	same "$(cat found)" '0x100000303;0x100000207r;0x100000100' '0x100000303;0x100000100' \
		'0x100000303;0x100000100'
}

@test "frames at one address are inlined, unless they are recursion" {
	# shellcheck disable=SC2059
	profile "<tagged-backtrace id=\"1\"><frame id=\"2\" name=\"leaf\" addr=\"0x1011\">$(printf "$BINARY" arm64)</frame>
		<frame id=\"3\" name=\"inner\" addr=\"0x1023\"><binary ref=\"20\"/></frame>
		<frame id=\"4\" inlined=\"true\" name=\"outer\" addr=\"0x1023\"><binary ref=\"20\"/></frame>
		<frame ref=\"3\"/><frame ref=\"4\"/>
		<frame id=\"5\" name=\"fib\" addr=\"0x1033\"><binary ref=\"20\"/></frame><frame ref=\"5\"/></tagged-backtrace>" >t.xml
	same "$(xt-export t.xml | columns stack addrs)" \
		"fib;fib;outer;inner;outer;inner;leaf|$APP+33;1+33;1+23;1+23i;1+23;1+23i;1+10"
}

@test "names are unescaped before they are demangled" {
	# shellcheck disable=SC2016
	profile '<backtrace id="1"><frame id="2" name="_$LT$$RF$T$u20$as$u20$Foo$GT$::f::h0123456789abcdef" addr="0x11"/><frame id="3" name="&lt;[u8; 32]&gt;::hash" addr="0x24"/></backtrace>' >t.xml
	same "$(xt-export t.xml | columns function stack)" '<&T as Foo>::f|<[u8\x3b 32]>::hash;<&T as Foo>::f'
}

@test "a control byte or broken UTF-8 costs only itself" {
	profile "$(printf '<backtrace id="1"><frame id="2" name="a\001b\377c&#x1b;d\342\202" addr="0x11"/></backtrace>')" >t.xml
	same "$(xt-export t.xml | columns function)" 'a�b�c�d�'
	same "$(XT_XML=expat xt-export t.xml | columns function)" 'a�b�c�d�'
}

@test "counters that start late still get one header" {
	table counters-profile 'stack:backtrace weight:any counters-array:pmc-events' \
		'<sentinel/><weight id="1">5</weight><sentinel/>' \
		'<backtrace><frame name="f"/></backtrace><pmc-event id="2">9</pmc-event><pmc-events id="3" fmt="(1), (2,000)">1 2000</pmc-events>' >t.xml
	same "$(xt-export t.xml | cut -f 9,10,19-)" 'event|weight|counter1|counter2|schema' \
		'cpu-ns|5|||counters-profile' 'pmc-event|9|1|2000|counters-profile'
	echo '<trace-toc><run number="1"><data><table schema="counters-profile" pmi-event="&quot;LOADS&quot;"
		pmc-events="&quot;L1 MISS&quot; HIT"/></data></run></trace-toc>' >toc.xml
	same "$(cat toc.xml t.xml | xt-export | columns event HIT)" 'cpu-ns|' 'LOADS|2000'
}

@test "later nodes use the earlier schema and ids, and an event in two counts once" {
	in_document "$(node log 'n:uint64' '<uint64 id="1">1</uint64>' '<uint64 ref="1"/>' '<uint64 id="2">2</uint64>')" \
		"$(node '' '' '<uint64 ref="1"/>' '<uint64 id="3">3</uint64>' '<uint64 ref="3"/>')" \
		"$(node '' '' '<uint64 ref="3"/>' '<uint64 ref="2"/>' '<uint64 ref="2"/>')" >t.xml
	run -0 --separate-stderr xt-export t.xml
	same "$(columns n <<<"$output" | paste -s -d ' ' -)" '1 1 2 3 3 2'
	contains "$stderr" 'left out 3 rows'
}

@test "a node without a schema is of the earlier table that its cells fit" {
	in_document "$(node a 'n:uint64' '<uint64 id="1">1</uint64>')" "$(node b 's:string' '<string id="2">x</string>')" \
		"$(RUN=2 node '' '' '<uint64 id="3">3</uint64>')" "$(RUN=2 node '' '' '<string ref="2"/>')" >t.xml
	same "$(xt-export --table a t.xml)" 'n|schema' '3|a'
	same "$(xt-export --table b t.xml)" 's|schema' 'x|b'
	refuses 'fit no earlier one' xt-export --table a <(sed 's/<string ref="2"/<other/' t.xml)
	wide=$(awk 'BEGIN { for (i = 0; i < 50000; i++) printf "<uint64 ref=\"1\"/>" }')
	in_document "$(node a 'n:label')" "$(node b 's:string m:uint64' '<sentinel/><uint64 id="1">1</uint64>')" \
		"$(node '' '' "<label fmt=\"wide\" id=\"2\">$wide</label>")" >t.xml
	same "$(XT_XML=expat xt-export --table a t.xml)" 'n|schema' 'wide|a'
}

@test "documents in one file have their own ids, and an <info> gives the length" {
	{
		echo '<info><summary><duration>27.973</duration></summary></info>'
		table log 'n:uint64' '<uint64 id="1">1</uint64>'
		table log 'n:uint64' '<uint64 id="1">1</uint64>'
		echo '<!-- the end -->'
	} >t.xml
	same "$(xt-export t.xml)" 'n|run_ns|schema' '1|27973000000|log' '1|27973000000|log'
	table log 'n:uint64' '<uint64 ref="1"/>' >>t.xml
	refuses 'never defined' xt-export t.xml
}

@test "of several runs it takes the last and says so, from a file and a pipe" {
	in_document "$(node log 'n:uint64' '<uint64 id="1">1</uint64>')" \
		"$(RUN=2 node '' '' '<uint64 id="2">2</uint64>')" >t.xml
	run -0 --separate-stderr xt-export t.xml
	same "$output" 'n|schema' '2|log'
	contains "$stderr" 'taking run 2'
	same "$(gzip <t.xml | xt-export | columns n)" 2
	same "$(xt-export --run 1 t.xml | columns n)" 1
	refuses 'no run 3, only 1, 2' xt-export --run 3 t.xml
}

@test "a later run is found behind a large one, or else the pipe fails" {
	generate hot --megabytes 6 >t.xml
	"$TOOLS/write_export.py" 16 "$DATA/demo.json" | sed 's/run\[1\]/run[2]/' >>t.xml
	[ "$(xt-samples t.xml | rows)" = 2000 ]
	[ "$(gzip -1 <t.xml >t.xml.gz && xt-top 0 t.xml.gz | sum samples)" = 2000 ]
	refuses 'choose with --run' sh -c 'cat t.xml | xt-top'
	[ "$(gzip -d <t.xml.gz | xt-top 0 --run 2 | sum samples)" = 2000 ]
}

@test "of several tables it takes the CPU samples, else lists the choices" {
	in_document "$(node log 'n:uint64' '<uint64 id="1">1</uint64>')" "$(node ticks 'm:uint64' '<uint64 ref="1"/>')" >t.xml
	refuses 'choose with --table from log, ticks' xt-export t.xml
	same "$(xt-export --table ticks t.xml)" 'm|schema' '1|ticks'
	"$TOOLS/write_export.py" 16 "$DATA/demo.json" >>t.xml
	[ "$(xt-export t.xml | rows)" = 2000 ]
	same "$(xt-export --toc t.xml | grep table)" '1|table|log||1|' '1|table|ticks||1|' '1|table|time-profile||2000|'
}

@test "a saved table of contents is listed, without the environment" {
	cat >toc.xml <<-'EOF'
		<trace-toc><run number="2"><info><target>
		<device platform="macOS" model="Mac mini" name="m" os-version="15.1"/>
		<process name="app" pid="7" arguments="--key SECRET"/>
		<environment><item key="TOKEN" value="SECRET"/></environment></target>
		<summary><start-date>2026-01-02T03:04:05.678+01:00</start-date><duration>1.5</duration>
		<template-name>Leaks</template-name></summary></info>
		<processes><process name="app" pid="7" path="/bin/app"/></processes>
		<data><table schema="tick" frequency="10" documentation="..."/></data>
		<tracks><track name="Leaks"><details><detail name="Leaks"/></details></track></tracks></run></trace-toc>
	EOF
	same "$(xt-export --toc toc.xml)" 'run|kind|name|pid|rows|value' '2|run|duration_ns|||1500000000' \
		'2|run|template|||Leaks' '2|run|start_date|||2026-01-02T03:04:05.678+01:00' \
		'2|run|device|||Mac mini' '2|run|os|||macOS 15.1' '2|run|target|||app' \
		'2|process|app|7||/bin/app' '2|table|tick|||frequency=10' '2|table|leaks|||Leaks/Leaks'
	xt-export toc.xml | diff - <(xt-export --toc toc.xml)
	refuses 'table of contents' xt-top toc.xml
}

@test "an export reads the same however it was saved" {
	"$TOOLS/write_export.py" 26 "$DATA/demo.json" >t.xml
	xt-export t.xml >expected
	gzip <t.xml | xt-export | diff - expected
	awk '{ printf "%s\r\n\r\n", $0 }' t.xml | xt-export | diff - expected
	{ printf '\357\273\277\n' && cat t.xml; } | xt-export | diff - expected
	iconv -f UTF-8 -t UTF-16 t.xml | xt-export | diff - expected
	tr -d '\n' <t.xml | xt-export | diff - expected
	python3 -c 'import sys, xml.dom.minidom as m; sys.stdout.buffer.write(m.parse("t.xml").toprettyxml(encoding="utf-8"))' |
		xt-export | diff - expected
}

@test "the recogniser and plain expat agree on changed and broken exports" {
	"$TOOLS/compare_xml_paths.py" "$DATA/demo.json" 500
}

@test "ids that have spilled to the temporary file come back right" {
	awk -v rows=700000 'BEGIN {
		print "<trace-query-result><node><schema name=\"t\"><col><mnemonic>new</mnemonic></col>"
		print "<col><mnemonic>old</mnemonic></col></schema>"
		for (i = 1; i <= rows; i++)
			printf "<row><string id=\"%d\">t%d</string><string ref=\"%d\"/></row>\n", i, i, i - int(i / 2)
		print "</node></trace-query-result>"
	}' >t.xml
	xt-export t.xml | awk 'NR > 1 && $2 == "t" NR - 1 - int((NR - 1) / 2) { right++ } END { exit right != 700000 }'
	refuses 'set TMPDIR' env TMPDIR=/nonexistent xt-export t.xml
}
