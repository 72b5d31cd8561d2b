#!/usr/bin/env bats
# xt-compare.
# shellcheck disable=SC2016,SC2154 # a backtick parts an image from a function; bats sets $stderr
load helpers
load comparing

# built UUID_DIGIT: the stream on standard input, with that build of every image.
built() {
	sed "s/@+/@$(printf '%032d' "$1")+/g"
}

# tsv LINE...: a "|" stands for a tab.
tsv() {
	printf '%s\n' "$@" | tr '|' '\t'
}

# limited REASON: a table of contents, and then an export of 300 samples.
limited() {
	printf '<?xml version="1.0"?>\n<trace-toc><run number="1"><info><summary><duration>%s</duration>' "$2"
	printf '<end-reason>%s</end-reason></summary></info></run></trace-toc>\n' "$1"
	local rows=() i
	for ((i = 0; i < 300; i++)); do
		rows+=('<weight>1000000</weight><backtrace><frame name="spin" addr="0x1001"/></backtrace>')
	done
	table time-profile 'weight:weight stack:backtrace' "${rows[@]}"
}

@test "the statistics agree with known values, and seeded trials come out right" {
	"$XT_BUILD/tests/unit/statistics"
}

@test "a change is against its own baseline, and what is gone or new says so" {
	run -0 --separate-stderr xt-compare <(counted '5000 a' '2500 b') <(counted '5000 b' '12500 c')
	same "$(cut -f 1-7 <<<"$output")" 'function|image|before|after|change|change_pct|verdict' \
		'c|app|0|12500|12500||new' 'a|app|5000|0|-5000|-100.00|gone' 'b|app|2500|5000|2500|100.00|slower'
	same "$(columns low_pct high_pct <<<"$output" | tail -n 1)" '90.59|109.92'
	contains "$stderr" '+133.3%'
}

@test "a parent whose children triple is 200% slower in total" {
	same "$(xt-compare --sort total <(counted '100 p;x' '100 p;y') <(counted '300 p;x' '300 p;y') |
		columns function verdict total_change_pct total_verdict)" \
		'p|same|200.00|slower' 'x|slower|200.00|slower' 'y|slower|200.00|slower'
}

@test "real changes come before larger noise, and a few samples are not new" {
	same "$(xt-compare <(counted '90000 big' '100 small') <(counted '90300 big' '300 small' '8 rare') |
		columns function verdict)" 'small|slower' 'big|same' 'rare|same'
	same "$(xt-compare 1 <(counted '1 a' '2 b') <(counted '1 a' '3 b') | columns function)" b
}

@test "what counts is the samples and not their weight" {
	same "$(xt-compare <(samples '1000000 a') <(samples '9000000 a') | columns verdict)" same
	counted '1000 a' >before
	# One heavy sample explains all of the rise.
	{ counted '1000 a' && samples '1000 a'; } >after
	same "$(xt-compare before after | columns change_pct verdict total_verdict)" '100.00|same|same'
}

@test "load addresses do not matter, by function or by pc" {
	counted '500 main;f' '300 main;libc`copy' | built 1 >profile
	with pc 0x100000002 0x180000002 <profile >before
	with pc 0x104000002 0x190000002 <profile >after
	same "$(xt-compare before after | columns change total_change | sort -u)" '0|0'
	same "$(xt-compare --by pc before after | columns pc function change)" '0x2|f|0' '0x2|copy|0'
	same "$(xt-compare <(tsv 'weight|stack' '5|0x1000') <(tsv 'weight|stack' '5|0x2000') |
		columns function change)" '[unnamed]|0'
}

@test "hashes, suffixes and the name of the main executable do not matter" {
	counted '500 old`main;old`m::f::h0123456789abcdef' '200 old`main;libc`g.llvm.123' >before
	counted '500 new`main;new`m::f::hfedcba9876543210' '200 new`main;libc`g.llvm.77' >after
	same "$(xt-compare before after | columns function image change)" 'm::f|new|0' 'g|libc|0' 'main|new|0'
	counted '500 b-1`f' | with process b-1 | with pid 5 | with tid 50 >before
	counted '500 b-2`f' | with process b-2 >after
	same "$(xt-compare --by image before after | columns image change)" 'b-2|0'
	same "$(xt-compare --by thread before after | columns thread process change)" 'Main Thread|b-2|0'
}

@test "people see both names of a renamed program" {
	counted '500 old`main;old`kept' '300 old`main;old`dropped' >before
	counted '500 new`main;new`kept' '300 new`main;new`added' >after
	run -0 --separate-stderr xt-compare --format table before after
	same "$(sed -E -n 's/.* (kept|dropped|added) +/\1|/p' <<<"$output" | sort)" 'added|new' 'dropped|old' 'kept|old → new'
	contains "$stderr" 'the program old is taken to be new'
}

@test "people are spared rows of zeros, and programs are not" {
	counted '500 main;f' >in.tsv
	same "$(xt-compare 0 --format table in.tsv in.tsv | grep -c main)" 0
	same "$(xt-compare in.tsv in.tsv | columns function)" f main
	tsv 'name|size' 'some|1' 'none|0' >table.tsv
	same "$(xt-compare --format table table.tsv table.tsv | grep -E -o 'some|none')" some
}

@test "weights and the numbers of tables stay exact near 2^63" {
	local a=9223372036854775809 b=9223372036854775812
	same "$(xt-compare <(samples "$a f") <(samples "$b f") | columns before after change total_change)" "$a|$b|3|3"
	same "$(xt-compare <(tsv 'name|n' "x|$b") <(tsv 'name|n' "x|$a") | columns before after change)" "$b|$a|-3"
}

@test "only a figure that needs rows may be missing from one summary" {
	tsv 'metric|value' 'hitch_count|3' 'file_count|2' >base
	xt-compare --fail-above 5 <(cat base && tsv 'hitch_worst_ms|9') base
	refuses 'only one side' xt-compare --fail-above 5 base <(cat base && tsv 'hitch_ms_per_s|9')
	refuses 'only one side' xt-compare --fail-above 5 base <(cat base && tsv 'file_antipattern_count|9')
}

@test "two programs of one recording stay apart" {
	same "$(xt-compare <(counted '500 x`main' '100 y`main') <(counted '100 x`main' '500 y`main') |
		columns image verdict)" 'y|slower' 'x|faster'
}

@test "unnamed frames pool only between builds, and count once in a total" {
	counted '500 app+0x1;app+0x2' '100 app+0x1' >profile
	built 1 <profile >one
	built 2 <profile >two
	same "$(xt-compare one one | columns function after total_after)" 'app+0x2|500|500' 'app+0x1|100|600'
	same "$(xt-compare one two | columns function before after total_before total_after)" \
		'[unnamed]|600|600|600|600'
}

@test "weights are absolute unless shares, rates or work are asked for" {
	counted '1000 a' '1000 b' | with time 0 1000000000 >before
	counted '1000 a' '3000 b' | with time 0 2000000000 >after
	run -0 --separate-stderr xt-compare before after
	same "$(columns function verdict <<<"$output")" 'b|slower' 'a|same'
	contains "$stderr" 'differ in length, 1 s and 2 s'
	same "$(xt-compare --normalize share before after | columns function before after)" 'b|50|75' 'a|50|25'
	same "$(xt-compare --normalize rate before after | columns function after)" 'b|1500' 'a|500'
	same "$(xt-compare --work 10,30 before after | columns function after verdict)" \
		'a|33.3333|faster' 'b|100|same'
	refuses 'length is not known' xt-compare --normalize rate before <(counted '5 a')
	refuses 'a number for each input' xt-compare --work 1,2,3 before after
	refuses 'above 0' xt-compare --work 1,0 before after
	refuses 'give one' xt-compare --work 1,2 --normalize share before after
}

@test "recordings that ended at a time limit are compared per second" {
	limited 'Time limit reached' 2.0 >limited.xml
	limited 'Target app exited' 4.0 >whole.xml
	run -0 --separate-stderr xt-compare limited.xml limited.xml
	same "$(columns after <<<"$output")" 150000000
	contains "$stderr" 'not speed'
	refuses 'shares cannot show a gain' xt-compare --normalize share --require-gain 1 limited.xml limited.xml
	xt-compare --require-gain 40 --work 1,2 limited.xml limited.xml
	same "$(xt-compare whole.xml whole.xml | columns after)" 300000000
	same "$(xt-compare --normalize none limited.xml whole.xml | columns after)" 300000000
	same "$(xt-compare --normalize rate limited.xml whole.xml | columns change_pct)" -50.00
}

@test "repeats tell drift from change" {
	local n
	for n in 9000 9900 10000 10100 11000 12000 12900 13000 13100; do
		counted "$n a" >"run$n"
	done
	run -1 xt-compare --fail-above 5 run10000 run11000
	run -2 --separate-stderr xt-compare --fail-above 5 --before run{9000,10000,11000} --after run{10000,11000,12000}
	same "$(columns before after verdict <<<"$output")" '10000|11000|same'
	contains "$stderr" 'noise could explain it'
	run -1 xt-compare --before run{9900,10000,10100} --after run{12900,13000,13100} --fail-above 5
	# Runs that agree exactly do not make a few samples certain.
	counted '20 a' >x
	counted '24 a' >y
	same "$(xt-compare --before x x x --after y y y | columns verdict)" same
	refuses 'give BEFORE and AFTER' xt-compare --before x y
	refuses 'give BEFORE and AFTER' xt-compare x
}

@test "the gates" {
	counted '90000 main;a' '2000 main;b' '200 main;c' >base
	counted '90000 main;a' '2600 main;b' '200 main;c' >slower
	counted '90000 main;a' '2000 main;b' '600 main;c' >minor
	counted '88000 main;a' '2000 main;b' '200 main;c' '2000 main;d' >new
	counted '45000 main;a' '2000 main;b' '200 main;c' >faster
	run -1 --separate-stderr xt-compare --fail-above 5 base slower
	contains "$stderr" '--fail-above 5 failed: b, app: +30.0%'
	run -0 xt-compare --fail-above 30 base slower
	run -0 xt-compare --fail-above 5 base minor
	run -1 xt-compare --fail-above 5 --min-pct 0.5 base minor
	run -1 xt-compare --fail-above 500 base new
	run -1 xt-compare --fail-above 5 --min-pct 100 faster base
	run -0 xt-compare --require-gain 40 base faster
	run -1 xt-compare --require-gain 60 base faster
	run -1 xt-compare --require-gain 5 <(counted '200 a') <(counted '180 a')
	refuses 'only 20 samples' xt-compare --fail-above 5 <(counted '20 a') <(counted '30 a')
	refuses 'takes a number' xt-compare --fail-above 5%0 <(counted '20 a') <(counted '30 a')
}

@test "without counts there is no verdict, and the gates take the plain change" {
	echo 'main;a 100' >before
	echo 'main;a 110' >after
	same "$(xt-compare 1 before after | columns change_pct verdict low_pct)" '10.00||'
	run -1 xt-compare --fail-above 5 before after
	run -0 xt-compare --fail-above 10 before after
	run -0 xt-compare --require-gain 9 after before
}

@test "labels, more inputs, and a path with a colon" {
	counted '100 a' >base
	counted '200 a' >'x:y'
	counted '900 a' >x
	same "$(counted '100 a' | xt-compare -- base x:y x:y:z:1 -:piped | columns after input)" '200|x:y' '200|z:1' '100|piped'
	refuses 'missing:label' xt-compare base missing:label
}

@test "sorted by a counter" {
	same "$(xt-compare --sort misses <(counted '9 a' '1 b' | with misses 1 2) <(counted '5 a' '1 b' | with misses 1 9) |
		columns function misses_before misses_after)" 'b|2|9' 'a|1|1'
}

@test "any form of a stream is a profile" {
	xt-samples "$DATA/demo.trace" >demo.tsv
	local form
	for form in 'sort' 'sed 1d' 'xt-samples --json' 'gzip'; do
		same "$($form <demo.tsv | xt-compare "$DATA/demo.trace" - | columns change total_change | sort -u)" '0|0'
	done
}

@test "unlike inputs are refused" {
	counted '5 a' >time.tsv
	tsv 'name|size' 'a|1' >table.tsv
	refuses 'unlike events' xt-compare time.tsv <(with event cycles <time.tsv)
	refuses 'time.tsv is a profile and table.tsv is a table' xt-compare table.tsv time.tsv
	refuses 'different columns' xt-compare table.tsv <(tsv 'name|count' 'a|1')
	refuses 'no rows' xt-compare table.tsv <(tsv 'name|size')
	refuses 'no column "nope"' xt-compare --by nope time.tsv time.tsv
	refuses 'no column of numbers' xt-compare <(tsv 'a|b' 'x|y') <(tsv 'a|b' 'x|y')
}

@test "tables compare by key and numeric columns" {
	tsv 'category|pid|allocs|bytes' 'a|1|10|100' 'b|1|5|50' >before
	tsv 'bytes|category|pid|allocs' '100|a|2|20' '7|c|2|1' >after
	same "$(xt-compare before after | columns category column before after change_pct verdict)" \
		'a|allocs|10|20|100.00|' 'b|allocs|5|0|-100.00|' 'b|bytes|50|0|-100.00|' \
		'c|allocs|0|1||' 'c|bytes|0|7||' 'a|bytes|100|100|0.00|'
	run -1 xt-compare --fail-above 50 before after
	run -0 xt-compare --sort bytes --require-gain 25 before after
	tsv 'a|1|1|1' >>before
	refuses 'key of an earlier one' xt-compare before after
	same "$(xt-compare 1 --by category before after | columns before after)" '11|20'
}

@test "a metric that one side lacks is not 0, and no gate passes over it" {
	tsv 'metric|value|unit' 'launch|138.5|ms' 'hitches|0.89|ms/s' >before
	tsv 'metric|value|unit' 'launch|140|ms' >after
	same "$(xt-compare before after | columns metric before after change)" 'launch|138.5|140|1.5' 'hitches|0.89||'
	refuses 'only one side measured it' xt-compare --fail-above 5 before after
	run -1 xt-compare --fail-above 1 before after
}

@test "the table for people is short and has colour" {
	counted '1000 main;a' '1000 main;b' >before
	counted '2000 main;a' '1010 main;b' >after
	same "$(xt-compare --format table before:old after:new)" 'old → new' \
		'total cpu-ns 2.00 µs → 3.01 µs: +50.5% (+42.2% to +59.3%), slower' \
		'one run a side, so only sampling error was tested' '' \
		'self     before    after    change      %  95% interval   total  function  image' \
		'slower  1.00 µs  2.00 µs  +1.00 µs  +100%  +85 to +116%   +100%  a         app' \
		'                                                         +50.5%  main      app' \
		'same    1.00 µs  1.01 µs    +10 ns  +1.0%    -8 to +11%          b         app'
	contains "$(xt-compare --format table --color always before after)" $'\033[31mslower'
	[ "$(xt-compare --format table "$DATA/demo.trace" "$DATA/demo.trace" | wc -l)" -le 24 ]
	[ "$(xt-compare --json before after | jq -s '.[0].change')" = 1000 ]
}

@test "alternate samples of a real recording do not differ, and its two halves do" {
	need_corpus
	xt-samples "$XT_CORPUS/bundles/rust-16.3.trace" >all.tsv
	xt-compare --fail-above 5 <(awk 'NR == 1 || NR % 2' all.tsv) <(awk 'NR == 1 || NR % 2 == 0' all.tsv) >rows.tsv
	same "$(grep -v '^.wall time' rows.tsv | columns verdict | sort -u)" same
	same "$(xt-compare 1 <(xt-samples --to 20s all.tsv) <(xt-samples --from 20s all.tsv) |
		columns function verdict)" 'engine::order_book::OrderBook::get_order|slower'
}

@test "a table's shares are not gated, and a gain is sought in its first numbers" {
	printf 'name\tself\tself_pct\tdepth_max\na\t100\t50\t3\nb\t100\t50\t3\n' >a.tsv
	printf 'name\tself\tself_pct\tdepth_max\na\t100\t80\t3\nb\t25\t20\t3\n' >b.tsv
	xt-compare --fail-above 5 --require-gain 30 a.tsv b.tsv
	run -1 xt-compare --require-gain 30 --sort depth_max a.tsv b.tsv
	refuses 'self is a column of numbers in a.tsv, but' xt-compare a.tsv <(sed 's/25/2,5/' b.tsv)
	echo '{"nodes":[{"id":1}],"endTime":5}' >nested.json
	refuses 'list of objects' xt-compare nested.json nested.json
}

@test "a side that lacks its names is pointed out" {
	run -0 --separate-stderr xt-compare <(samples '50 main;app+0x10') <(samples '50 main;parse')
	contains "$stderr" '100% of the weight has no function name before, and 0% after'
}

@test "a summary's items are gated as parts, and a gain is sought in its first figure" {
	summary() {
		printf 'metric\tvalue\tunit\titem\nfirst_frame_ms\t%s\tms\t\n' "$1"
		printf 'launch_phase_ms\t%s\tms\t%s\n' "$1" large "$3" tiny 1 "of $2"
	}
	xt-compare --fail-above 5 --require-gain 40 <(summary 200 old 0.1) <(summary 100 new 0.5)
	run -1 xt-compare --fail-above 5 <(summary 200 old 0.1) <(summary 100 new 50)
	run -1 xt-compare --require-gain 60 <(summary 200 old 0.1) <(summary 100 new 0.1)
}

@test "a side that lacks the names of the other is pointed out, also for one build" {
	xt-symbolize --binary "$DATA/demo" "$DATA/demo.trace" >named.tsv
	run -0 --separate-stderr xt-compare "$DATA/demo.trace" named.tsv
	contains "$stderr" 'no function name before, and 0% after'
}

@test "NDJSON whose event is called samples is a profile, as its TSV is" {
	samples '300 main;a' '100 main;b' | with event samples >in.tsv
	xt-samples --json in.tsv >in.ndjson
	xt-compare in.ndjson in.ndjson | diff - <(xt-compare in.tsv in.tsv)
	run -1 xt-check 'self_pct < 50' in.ndjson
}
