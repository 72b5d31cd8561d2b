#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets $stderr, and each test has its own $rows

load helpers

RAW='time:sample-time thread:thread core-index:core thread-state:thread-state'
RAW+=' kernel:kperf-bt user:kperf-bt kind:time-sample-kind values:pmc-events'
GUIDED='t:sample-time e:string who:thread p:process c:core b:tagged-backtrace at:uint64 w:uint64-array'
PROFILE='time:sample-time thread:thread stack:backtrace weight:any counters-array:pmc-events'
TIMES='time:sample-time thread:thread stack:backtrace weight:weight'

thread() {
	printf '<thread fmt="worker 0x%x (app, pid: 7)"><tid>%s</tid><process fmt="app (7)"><pid>7</pid></process></thread>' "$1" "$1"
}

# backtrace NAME OFFSET: main calling NAME, which is at that offset in app.
backtrace() {
	local binary='<binary name="app" UUID="11111111-2222-3333-4444-555555555555" arch="arm64" load-addr="0x100000000"/>'
	[ $# -gt 0 ] || { printf '<sentinel/>' && return; }
	printf '<backtrace><frame name="%s" addr="0x%x">%s</frame><frame name="main" addr="0x100000100">%s</frame></backtrace>' \
		"$1" $((0x100000001 + $2)) "$binary" "$binary"
}

# raw MICROSECONDS TID CORE TOTALS [STATE]
raw() {
	printf '<sample-time>%s000</sample-time>%s<core>%s</core><thread-state>%s</thread-state><sentinel/>' \
		"$1" "$(thread "$2")" "$3" "${5:-Running}"
	printf '<kperf-bt><text-addresses>0</text-addresses><text-address>%s</text-address></kperf-bt>' $((0x100001000 + $2 * 4))
	printf '<time-sample-kind>0</time-sample-kind><pmc-events>%s</pmc-events>' "$4"
}

# guided MICROSECONDS EVENT OFFSET_OF_PC [NAME OFFSET]
guided() {
	printf '<sample-time>%s000</sample-time><string>%s</string>%s<process fmt="app (7)"><pid>7</pid></process><core>0</core>%s' \
		"$1" "$2" "$(thread 1)" "$(backtrace "${@:4}")"
	printf '<uint64>%s</uint64><uint64-array>1 0</uint64-array>' $((0x100000000 + $3))
}

# counted MICROSECONDS TID DELTAS [NAME OFFSET]
counted() {
	printf '<sample-time>%s000</sample-time>%s%s<pmc-event>500</pmc-event><pmc-events>%s</pmc-events>' \
		"$1" "$(thread "$2")" "$(backtrace "${@:4}")" "$3"
}

# timed MICROSECONDS TID NAME OFFSET
timed() {
	printf '<sample-time>%s000</sample-time>%s%s<weight>1000000</weight>' "$1" "$(thread "$2")" "$(backtrace "${@:3}")"
}

# toc SCHEMA SETTINGS
toc() {
	printf '<trace-toc><run number="1"><data><table schema="%s" %s/></data></run></trace-toc>\n' "$1" "$2"
}

@test "a report takes the facts of the run from --toc, which may be a pipe" {
	samples '5 main' >in.tsv
	contains "$(xt-report in.tsv --toc <(toc counters-profile '' |
		sed 's|<data>|<info><summary><start-date>2024-03-10T07:00:00Z</start-date></summary></info>&|'))" 2024-03-10
}

# Each thread counts 10 and 20 a millisecond, and so does whatever runs in the gaps.
switching() {
	table kdebug-counters-with-time-sample "$RAW" \
		"$(raw 1000 1 0 '1000 2000')" "$(raw 1000 2 1 '50 50')" \
		"$(raw 2000 1 0 '1010 2020')" "$(raw 2000 2 1 '60 70')" \
		"$(raw 4000 1 0 '1030 2060')" \
		"$(raw 5000 3 0 '1040 2080')" "$(raw 5000 1 1 '90 130')" \
		"$(raw 6000 3 0 '1050 2100')" "$(raw 6000 1 1 '100 150')" \
		"$(raw 6500 1 1 '105 160' Blocked)" \
		"$(raw 7000 3 0 '5 5')" "$(raw 7000 1 1 '110 170')" \
		"$(raw 8100 3 0 '15 25')"
}

recording() {
	table time-profile "$TIMES" "$(timed 1000 1 early 0x400)" "$(timed 3000 1 late 0x800)" "$(timed 2100 2 other 0xc00)"
	table counters-profile "$PROFILE" "$(counted 1900 1 '30 10')" "$(counted 2000 1 '30 10')" \
		"$(counted 2100 1 '10 20')" "$(counted 2200 1 '1 4' own 0x200)" "$(counted 4001 1 '7 7')"
	table SamplingModeSamples "$GUIDED" "$(guided 1000 l1d_load_miss 0x400 early 0x400)" \
		"$(guided 1100 l1d_load_miss 0x3f0 early 0x400)" "$(guided 2900 l1d_load_miss 0x7f8)" \
		"$(guided 9000 l1d_store_miss 0x900)"
}

@test "totals per core become deltas only between neighbours of one thread with no gap" {
	switching >raw.xml
	run -0 --separate-stderr xt-samples raw.xml
	same "$(columns time tid counter1 counter2 <<<"$output" | grep -v '	$')" \
		'2000000|1|10|20' '2000000|2|10|20' '6000000|3|10|20' '6000000|1|10|20' '8100000|3|10|20'
	[ "$(rows <<<"$output")" = 12 ]
	contains "$stderr" 'counters of 7 of 12 samples (58.3%) are left out: 2 first on a core, 3 after a switch of thread or core, 1 after a gap, 1 with counters reset'
	diff <(xt-export raw.xml | xt-samples) <(printf '%s\n' "$output")
}

@test "the interval comes from the settings, or else from the samples" {
	local rows=() i
	for i in 1 2 3 4 5 6 7 8 10 11; do rows+=("$(raw $((i * 5000)) 1 0 $((i * 10)))"); done
	table kdebug-counters-with-time-sample "$RAW" "${rows[@]}" >slow.xml
	same "$(xt-samples slow.xml | columns counter1 | tail -n 4 | tr '\n' ,)" '10,10,,10,'
	toc kdebug-counters-with-time-sample 'sample-rate-micro-seconds="5000" pmc-events="A"' >toc.xml
	same "$(xt-samples --toc toc.xml slow.xml | columns A | tr '\n' ,)" ',10,10,10,10,10,10,10,,10,'
}

@test "slots are never named by guess" {
	switching >raw.xml
	toc kdebug-counters-with-time-sample 'pmc-events="ONLY"' >toc.xml
	same "$(cat toc.xml raw.xml | xt-samples | awk 'NR == 1' | cut -f 19-)" 'counter1|counter2'
	refuses 'have 2 counters, but toc.xml names 1' xt-samples --toc toc.xml raw.xml
	toc time-profile '' >toc.xml
	refuses 'lists no table kdebug-counters-with-time-sample' xt-samples --toc toc.xml raw.xml
}

@test "a real table of contents names the counters and the trigger of a real export, or of its stream" {
	need_corpus
	local toc=$XT_CORPUS/toc/counters-pmi-14.3.xml xml=$XT_CORPUS/cpu/counters-profile-14.3-x86.xml
	xt-samples --toc "$toc" "$xml" >named.tsv
	same "$(columns event L1D_CACHE_MISS_LD MEM_LOAD_RETIRED.L1_HIT <named.tsv | sed -n 1p)" \
		'MEM_INST_RETIRED.ALL_LOADS|40|4770'
	xt-export "$xml" | xt-samples --toc "$toc" | cmp - named.tsv
	[ "$(xt-top 0 --metric 2 "$xml" | sum self)" = \
		"$(awk -F '[; ]' '{ total += $NF } END { printf "%.0f", total }' "${xml%.xml}.expected.csv")" ]
}

@test "guided samples are events, at the instruction that the processor noted" {
	recording >all.xml
	same "$(xt-samples --event L1D_LOAD_MISS all.xml | columns event weight pc stack)" \
		'l1d_load_miss|1|0x100000400|main;early' 'l1d_load_miss|1|0x1000003f0|main;early' \
		'l1d_load_miss|1|0x1000007f8|main;late'
	contains "$(xt-samples --event l1d_load_miss all.xml | columns addrs | sed -n 2p)" '3f0'
	same "$(xt-top --event l1d_store_miss all.xml | columns self function)" '1|0x100000900'
	same "$(xt-top 1 all.xml | columns self)" 1000000
	refuses 'it saw l1d_load_miss, l1d_store_miss' xt-top --event tlb all.xml
}

@test "an event without a stack takes that of its thread's nearest time sample within 1 ms" {
	local expected=('1900000|early' '2000000|early' '2100000|late' '2200000|own' '4001000|')
	recording >all.xml
	run -0 --separate-stderr xt-samples --table counters-profile all.xml
	same "$(columns time function <<<"$output")" "${expected[@]}"
	contains "$stderr" 'of 4 samples without a stack, 3 took'
	same "$(xt-export --table counters-profile all.xml | columns time function)" "${expected[@]}"

	awk '/^<\?xml/ { file = ++count ".xml" } { print >file }' all.xml
	same "$(xt-samples --event pmc-event 2.xml 1.xml | columns time function)" "${expected[@]}"
	run -0 --separate-stderr xt-samples 2.xml
	contains "$stderr" 'there are no time samples to take one from'
}

@test "raw counters sampled by time lend their stacks too" {
	table kdebug-counters-with-time-sample "$RAW" "$(raw 1000 1 0 5)" >timed.xml
	table counters-profile "$PROFILE" "$(counted 1200 1 7)" >events.xml
	same "$(xt-samples --event pmc-event events.xml timed.xml | columns time stack)" '1200000|0x100001004'
}

@test "events and counters are listed from every table, with their shares" {
	recording >all.xml
	same "$(xt-samples --events all.xml)" 'name|kind|number|weight|samples|pct|table' \
		'cpu-ns|event||3000000|3|100.00|time-profile' \
		'pmc-event|event||2500|5|100.00|counters-profile' \
		'counter1|counter|1|78|5|100.00|counters-profile' \
		'counter2|counter|2|51|5|100.00|counters-profile' \
		'l1d_load_miss|event||3|3|75.00|SamplingModeSamples' \
		'l1d_store_miss|event||1|1|25.00|SamplingModeSamples'
	same "$(switching | xt-samples --events --thread 3 | columns name weight pct)" \
		'samples|4|100.00' 'counter1|20|50.00' 'counter2|40|50.00'
}

@test "a list of events says once which run it is of" {
	{ recording && RUN=2 recording; } >all.xml
	same "$(xt-samples --events all.xml 2>&1 >/dev/null | grep -c 'taking run 2')" 1
}

@test "a trigger that only the table of contents names finds its table" {
	recording >all.xml
	toc counters-profile 'pmi-event="LOADS" pmc-events="A B"' >toc.xml
	[ "$(xt-top 0 --event loads --toc toc.xml all.xml | sum self)" = 2500 ]
	[ "$(cat toc.xml all.xml | xt-top 0 --event loads | sum self)" = 2500 ]
}

@test "an event far from its stack's leaf does not take that function's name" {
	table SamplingModeSamples "$GUIDED" "$(guided 1 miss 0x800 early 0x400)" >far.xml
	same "$(xt-samples far.xml | columns stack)" 'main;app+0x800'
}

@test "every view weighs by a counter, from the table that has it" {
	recording >all.xml
	same "$(xt-top 2 --metric counter2 all.xml | columns self function)" '20|early' '20|late'
	same "$(xt-fold --metric 1 all.xml)" '[no stack] 7' 'main;early 60' 'main;late 10' 'main;own 1'
	[ "$(xt-timeline --metric 1 all.xml | sum weight)" = 78 ]
	refuses 'choose from counter1, counter2' xt-top --metric 3 all.xml
	refuses 'the samples have no counters' xt-top --metric 1 <(samples '1 a')
	refuses 'no sample has a value' xt-top --metric a <(samples '1 a' | with a '')
}

@test "instructions per cycle are shown when both were counted" {
	recording >all.xml
	toc counters-profile 'pmc-events="&quot;INST_ALL&quot; &quot;CORE_ACTIVE_CYCLE&quot;"' >toc.xml
	same "$(xt-top 2 --by pc --sort inst_all --toc toc.xml all.xml | columns pc INST_ALL ipc)" \
		'0x100000400|60|3.00' '0x100000800|10|0.50'
	same "$(xt-top --sort 1 all.xml | awk -F '\t' 'NR == 1 { print $8, $9 }')" 'counter1 cut'
}

@test "neither an idle stretch, nor a moving thread, nor fast events let a missed sample in" {
	local row i
	row=$(raw TIME 1 CORE TOTAL)
	# at MICROSECONDS CORE: the total is the time, so a delta shows what it spans.
	at() {
		local text=${row/TIME/$1}
		text=${text/CORE/$2}
		rows+=("${text/TOTAL/$1}")
	}
	local rows=()
	for ((i = 1; i <= 200; i++)); do at $((i <= 70 ? i * 1000 : i * 16000)) 0; done
	table kdebug-counters-with-time-sample "$RAW" "${rows[@]}" >idle.xml
	[ "$(xt-samples idle.xml | sum counter1)" = 69000 ]

	rows=()
	for ((i = 1; i <= 20; i++)); do at $((i * 1000)) $((i % 4)); done
	at 24000 0
	at 25000 0
	table kdebug-counters-with-time-sample "$RAW" "${rows[@]}" >moving.xml
	[ "$(xt-samples moving.xml | sum counter1)" = 1000 ]

	rows=()
	for i in 1 2 3 4 6 7; do at $((i * 300)) 0; done
	table kdebug-counters-with-pmi-sample "$RAW" "${rows[@]}" >fast.xml
	same "$(xt-samples fast.xml | columns counter1 | tr '\n' ,)" ',300,300,300,,300,'
}

@test "one table never lends its names to another of its schema" {
	local schema=kdebug-counters-with-time-sample
	{ switching && table $schema "$RAW" "$(raw 9000 1 0 5)"; } >parts.xml
	toc $schema 'pmc-events="A B"' >toc.xml
	refuses 'have 1 counters, but toc.xml names 2' xt-top --toc toc.xml parts.xml
	toc $schema "pmc-events=\"A B\"/><table schema=\"$schema\" pmc-events=\"C D\"" >toc.xml
	refuses 'name different counters' xt-top --toc toc.xml <(switching)
}

@test "a table of contents may be a pipe, and may list no names" {
	switching >raw.xml
	same "$(toc kdebug-counters-with-time-sample 'pmc-events="A B"' |
		xt-top 0 --toc - --metric B raw.xml raw.xml | sum self)" 200
	toc kdebug-counters-with-time-sample 'pmc-events=""' >toc.xml
	run -0 --separate-stderr xt-samples --toc toc.xml raw.xml
	[ "$(sum counter2 <<<"$output")" = 100 ]
	contains "$stderr" 'they stay numbered'
}

@test "a listed event is found among other tables, in any case" {
	recording >all.xml
	[ "$(xt-top 0 --event pmc-event all.xml | sum self)" = 2500 ]
	[ "$(xt-top 0 --event CPU-NS all.xml | sum self)" = 3000000 ]
}

@test "the counter to sort by decides the event and the least share, and a metric names its lane" {
	table time-profile "$TIMES" "$(timed 1000 1 a 0x400)" "$(timed 2000 1 b 0x800)" "$(timed 3000 1 b 0x800)" >times.xml
	table counters-profile "$PROFILE" "$(counted 1000 1 '90 1')" "$(counted 2000 1 '10 1')" >counted.xml
	same "$(xt-top --sort 1 --min-pct 60 counted.xml times.xml | columns function counter1)" 'a|90'
	same "$(xt-timeline --metric 1 counted.xml | columns event | sort -u)" counter1
}
