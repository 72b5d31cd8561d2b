#!/usr/bin/env bats
# Files as editors, spreadsheets and other systems save them: the clean result, or the cause.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers

tabs() {
	printf '%s\n' "$@" | tr '|' '\t'
}

crlf() {
	sed $'s/$/\r/'
}

tree() {
	tabs 'Weight|Self Weight|Symbol Name' '1.50 s  100.0%|500.00 ms|main' '1.00 s   66.6%|1.00 s| f(a, b)'
}

@test "every kind of input may have CRLF, a BOM and blank lines, and be gzipped" {
	local file
	"$TOOLS/write_export.py" 16 "$DATA/demo.json" >xml
	xt-samples xml >tsv
	xt-samples --json xml >ndjson
	xt-fold xml >folded
	tree >copy
	printf 'app 1 1.0: 7 cycles:\n\t10 f (/app)\n\t20 main (/app)\n' >perf
	jq -n '{nodes: [{id: 1, callFrame: {functionName: "f"}}], samples: [1, 1], timeDeltas: [5, 5]}' >v8
	for file in xml tsv ndjson folded copy perf v8; do
		xt-fold $file >expected
		{ printf '\357\273\277' && cat $file && echo; } | crlf | gzip | xt-fold | diff - expected
	done
}

@test "UTF-16 XML is read, and other wide text is named" {
	local encoding
	"$TOOLS/write_export.py" 16 "$DATA/demo.json" >xml
	iconv -f UTF-8 -t UTF-16 xml | xt-samples | diff - <(xt-samples xml)
	for encoding in UTF-16 UTF-16LE UTF-16BE UTF-32 UTF-32LE UTF-32BE; do
		tree | iconv -f UTF-8 -t $encoding >wide
		refuses "iconv -f $encoding -t UTF-8" xt-top wide
	done
}

@test "bare carriage returns are named, even before a last newline" {
	printf 'a;b 1\ra;c 2\r\n' >folded
	refuses 'bare carriage return' xt-fold folded
}

@test "folded stacks need no last newline, unless they are cut in a name" {
	same "$(printf 'a;b 1\na;operator<(x) 2' | xt-fold)" 'a;b 1' 'a;operator<(x) 2'
	refuses 'line 2: the text is cut short' xt-fold <(printf 'a;b 1\na;std::array<int, 16')
	refuses 'line 2: the text is cut short' xt-fold <(printf 'a;b 1\na;mai')
}

@test "rows that jq has spread out or put in an array are named" {
	xt-samples --json "$DATA/demo.trace" >rows
	refuses 'jq -c writes' xt-top <(jq . rows)
	refuses "jq -c '.[]'" xt-top <(jq -s . rows)
	refuses "jq -c '.[]'" xt-top <(jq -s -c . rows)
}

@test "tabs that pad every line change nothing, and trimmed ones are named" {
	samples '1 a;b' '2 a;c' >clean
	sed $'s/$/\t\t/' clean >padded
	xt-samples padded | diff - clean
	xt-symbolize padded | diff - clean
	tabs 'metric|value|item' 'a|1' >trimmed
	refuses 'tabs at the ends of its lines' xt-check 'value < 2' trimmed
}

# quoted PATTERN: puts the fields that match it in quotes, as a spreadsheet does.
quoted() {
	awk -F '\t' -v OFS='\t' -v pattern="$1" '{
		for (i = 1; i <= NF; i++)
			if ($i ~ pattern) { gsub(/"/, "&&", $i); $i = "\"" $i "\"" }
		print
	}'
}

capitals() {
	awk 'NR == 1 { $0 = toupper($0) } 1'
}

# saved_as FORM: standard input in one of $FORMS.
FORMS='capitals titles blanks blanks-throughout quoted text-quoted excel pandas everything'
saved_as() {
	case $1 in
	capitals) capitals ;;
	titles) perl -pe 's/\b(\w)/\u$1/g if $. == 1' ;;
	blanks) sed $'1s/\t/ \t /g' ;;
	blanks-throughout) sed $'s/\t/\t /g; s/$/ /' ;;
	quoted) quoted '^' ;;
	text-quoted) quoted '[^0-9.]' ;;
	excel) quoted '[",]' | crlf ;;
	pandas) quoted '"' ;;
	everything) capitals | quoted '^' | sed $'s/$/\t/' | crlf ;;
	esac
}

@test "samples with capitals, blanks or quotes read as the clean ones" {
	local form
	samples '5 main;f(a,b)' '3 main;"g"' '2 main;operator""_km' '1 "h"x' >clean
	for form in $FORMS; do
		saved_as "$form" <clean >saved
		xt-samples saved | diff - clean
		xt-symbolize saved | diff - clean
		xt-check 'self >= 0' saved | diff - <(xt-check 'self >= 0' clean)
		cat saved clean saved | xt-top | diff - <(cat clean clean clean | xt-top)
	done
	quoted '^' <clean | sort >sorted
	xt-top sorted | diff - <(xt-top clean)
}

@test "other rows with capitals, blanks or quotes read as the clean ones" {
	local form
	xt-top 0 "$DATA/demo.trace" >top
	tabs 'start|duration|hang-type|schema' '1|5|a, "b"|potential-hangs' >hangs
	for form in $FORMS; do
		saved_as "$form" <top >saved
		xt-check 'self_pct <= 100' saved | diff - <(xt-check 'self_pct <= 100' top)
		saved_as "$form" <hangs >saved
		xt-check 'hang_count >= 0' saved | diff - <(xt-check 'hang_count >= 0' hangs)
		xt-summary --by hang-type saved | diff - <(xt-summary --by hang-type hangs)
	done
}

@test "a user's table and the names of counters keep their capitals" {
	tabs 'Name|Weight' 'a|5' | xt-check 'Weight == 5'
	tabs '"Metric"| Value' '"a"|5' | xt-check 'Value == 5'
	tabs 'WEIGHT|STACK|L1D_CACHE_MISS_LD|COUNTER2' '5|f|7|8' | xt-samples >rows
	same "$(columns weight L1D_CACHE_MISS_LD counter2 <rows)" '5|7|8'
	same "$(tabs 'weight|count|stack|Count' '5|1|f|7' | xt-samples | columns count Count)" '1|7'
}

@test "a recording's own quotes are kept" {
	tabs 'weight|function' '5|"f(a, b)"' >rows
	same "$(xt-top rows | columns function)" '"f(a, b)"'
	same "$(tabs 'weight|function' '5|"a", "b"' | crlf | xt-top | columns function)" '"a", "b"'
}

@test "an unnamed index column is named" {
	refuses 'column 1 has no name' xt-top <(tabs '|weight|stack' '0|5|f')
	refuses 'column 1 has no name' xt-top <(tabs '|weight|stack' '0|5|f' | quoted '^')
}

@test "weights, ids and addresses that a spreadsheet took for numbers" {
	refuses 'spreadsheet has rounded' xt-top <(samples '1E+06 a')
	refuses 'tid is "1.23457E+11"' xt-top <(samples '1 a' | with tid 1.23457E+11)
	refuses 'pc is "4096"' xt-top <(samples '1 a' | with pc 4096)
}

@test "CSV is named, also where it looks like folded stacks" {
	refuses 'separated by commas' xt-check 'self < 1' <(xt-top "$DATA/demo.trace" | tr '\t' ,)
	refuses 'separated by semicolons' xt-top <(samples '1 a' | tr '\t' ';')
	refuses 'separated by semicolons' xt-top <(seq 20 | sed 's/$/;1000;0x10;f;40 4770/')
	[ "$(seq 20 | sed 's/.*/70;&;main 2/' | xt-top 0 | sum self)" = 40 ]
}

@test "a call tree may have decimal commas, but needs its names as they were" {
	same "$(tree | tr . , | xt-fold)" 'main 500000000' 'main;f(a, b) 1000000000'
	refuses 'no column of names' xt-top <(tree | cut -f 1,2)
	refuses 'no column of names' xt-top <(tree | cut -f 1,2 | sed 1d)
	refuses 'keep the blanks before the names' xt-top <(tree | sed 's/ f(/f(/')
	refuses 'name is in quotes' xt-top <(tree | sed 's/ f(.*/"&"/')
	same "$({ tree && tree; } | xt-fold)" 'main 1000000000' 'main;f(a, b) 2000000000'
}

@test "a bundle may be read-only, have any name, and end in a slash" {
	local program name='é 日本 *.trace'
	mkdir copy
	cp -R "$DATA/demo.trace" "copy/$name"
	cp -R "$DATA/demo.trace" "$name"
	chmod -R a-w "$name"
	for program in xt-export xt-samples xt-top xt-flame xt-timeline xt-summary; do
		$program "$name/" | diff - <(cd copy && $program "$name")
	done
	chmod -R u+w "$name"
	diff -r "$name" "copy/$name"
}

@test "the locale changes no figure and no order" {
	local locale
	samples '1500 é' '1500 Z' '1500 a' >in.tsv
	# A Mac has this one, in which the point is a comma.
	if [ "$(uname)" = Linux ]; then
		localedef -i de_DE -f UTF-8 ./de_DE.UTF-8
		export LOCPATH=$PWD
	fi
	same "$(env LC_ALL=de_DE.UTF-8 locale decimal_point)" ,
	for locale in C de_DE.UTF-8 xx_XX.unknown; do
		same "$(env LC_ALL="$locale" xt-top in.tsv | columns self_pct function)" '33.33|Z' '33.33|a' '33.33|é'
		env LC_ALL="$locale" xt-top --format table in.tsv | grep -q '33\.33%.* é'
	done
}
