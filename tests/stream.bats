#!/usr/bin/env bats
# Every row stands alone, and a failure reaches the end of the pipeline.
load helpers

# Two threads, one of them partly blocked, in the demo's code.
recording() {
	python3 - "$DATA/demo.json" >two.json <<-'EOF'
		import json, sys
		description = json.load(open(sys.argv[1]))
		run = description["runs"][0]
		run["threads"].append({"tid": 7002, "pid": 501, "name": "worker"})
		for sample in run["samples"][::3]:
		    sample["tid"] = 7002
		run["samples"][3]["state"] = "Blocked"
		run["samples"].append({"stack": []})
		print(json.dumps(description))
	EOF
	"$TOOLS/write_bundle.py" two.json run.trace
}

# pipeline PLACE COMMAND...: the pipeline, with the command after stage 1, 2 or 3.
pipeline() {
	local place=$1 command=("${@:2}")
	after() { if [ "$1" = "$place" ]; then "${command[@]}"; else cat; fi; }
	xt-export run.trace | after 1 | xt-samples | after 2 | xt-symbolize --binary "$DATA/demo" | after 3 | xt-top 0
}

@test "NDJSON gives the same rows whether or not it is compact" {
	printf '%s\n' '{"a":1,"b":"x"}' '{"a":2,"b":"y, z"}' '{"a":null,"b":""}' '{"a":"3","b":4}' '{"a":5,"b":"6"}' \
		'{"a":1.50,"b":"q\"t"}' '{"a":18446744073709551615,"b":"é"}' '{"a":1e2,"b":true}' '{"a":7,"b":"x","c":8}' \
		'{"a":7,"b":"x"}' '{"b":"x","a":-7}' >compact.json
	sed 's/^{/{ /' compact.json >spaced.json
	diff <(xt-export compact.json) <(xt-export spaced.json)
	diff <(xt-export --json compact.json) <(xt-export --json spaced.json)
	for row in '{"a":01,"b":"x"}' '{"a":1,"b":"x"}}' '{"a":nul,"b":"x"}' '{"a":1,"b":"x' '{"a":1,"b":}'; do
		refuses 'line 2' xt-export <(printf '%s\n' '{"a":1,"b":"x"}' "$row")
	done
}

@test "the demo's pipeline finds the hot functions, inlined ones too" {
	run -0 make -s -C "$ROOT" BUILD="$XT_BUILD" demo
	same "$(sed -n 3,4p <<<"$output" | cut -f 5-7)" '652|blur|demo' '505|clamp|demo'
	same "$(xt-symbolize --binary "$DATA/demo" "$DATA/demo.trace" | xt-top 0 | grep blur | cut -f 3,4)" '1420000000|71.00'
}

@test "sort, a missing header, CRLF, a BOM and blank lines change nothing, wherever they come" {
	recording
	pipeline 0 >expected
	windows() { printf '\357\273\277' && awk '{ printf "%s\r\n\r\n", $0 }'; }
	for place in 1 2 3; do
		pipeline $place sort | diff - expected
		pipeline $place sort -r -k 10 | diff - expected
		pipeline $place tail -n +2 | diff - expected
		pipeline $place windows | diff - expected
		pipeline $place gzip | diff - expected
	done
}

@test "grep and awk select the same samples as xt-samples, wherever they come" {
	recording
	pipeline 2 xt-samples --thread worker >expected
	for place in 1 2 3; do
		pipeline $place grep worker | diff - expected
		# shellcheck disable=SC2016
		pipeline $place awk -F '\t' '$4 == 7002' | diff - expected
		# shellcheck disable=SC2016
		pipeline $place awk -F '\t' 'NR == 1 || $5 == "worker"' | diff - expected
	done
}

@test "head gives a valid stream, and the stages before it end quietly" {
	recording
	for place in 2 3; do
		[ "$(pipeline $place head -n 301 2>errors | sum samples)" = 300 ]
		[ "$(grep -c -v 'not running' errors)" = 0 ]
	done
	[ "$(pipeline 1 head -n 2 | sum samples)" = 1 ]
}

@test "two streams joined by cat add up" {
	recording
	twice() { cat >once && cat once once; }
	pipeline 0 | awk -F '\t' -v OFS='\t' 'NR > 1 { print $1 * 2 / 1e6, $2, $6 }' >expected
	for place in 1 2 3; do
		pipeline $place twice | awk -F '\t' -v OFS='\t' 'NR > 1 { print $1 / 1e6, $2, $6 }' | diff - expected
	done
}

@test "NDJSON between any two stages gives the same answer" {
	recording
	pipeline 0 >expected
	xt-export --json run.trace | xt-samples | xt-symbolize --binary "$DATA/demo" | xt-top 0 | diff - expected
	xt-export run.trace | xt-samples --json | xt-symbolize --binary "$DATA/demo" | xt-top 0 | diff - expected
	xt-export run.trace | xt-samples | xt-symbolize --json --binary "$DATA/demo" | xt-top 0 | diff - expected
	need jq
	xt-export --json run.trace | jq -c -S . | xt-symbolize --binary "$DATA/demo" | xt-top 0 | diff - expected
}

@test "awkward text and large numbers survive NDJSON" {
	samples '18446744073709551615 a\tb\\x3b;c\x3bd "é"\\z' | with thread 'x\\x3b\n;' |
		with function 'c;d' | with mine 007 >in.tsv
	xt-samples --json in.tsv | xt-samples | diff - in.tsv
	need jq
	same "$(xt-samples --json in.tsv | jq -c '[.time, .pc, .mine, (.stack | split(";") | length)]')" \
		'[1000000,null,"007",2]'
}

@test "each program prints for a recording what the pipeline would" {
	recording
	xt-export run.trace | xt-samples >samples.tsv
	xt-samples run.trace | diff - samples.tsv
	xt-symbolize run.trace | diff - samples.tsv
	xt-top 0 --by pc run.trace | diff - <(xt-top 0 --by pc samples.tsv)
	xt-fold run.trace/ | diff - <(xt-fold samples.tsv)
}

@test "columns are found by name, and unknown ones pass through" {
	samples '5 a;b' '7 a' | with label x y >in.tsv
	awk -F '\t' -v OFS='\t' '{ for (i = NF; i > 1; i--) printf "%s\t", $i; print $1 }' in.tsv >reversed.tsv
	xt-samples reversed.tsv | diff - in.tsv
	sort reversed.tsv | xt-symbolize | xt-fold | diff - <(xt-fold in.tsv)
	same "$(cut -f 10,14 in.tsv | xt-top | columns self samples function)" '7||a' '5||b'
	same "$(cut -f 10,13,17 in.tsv | xt-top --by image | columns self image)" '12|app'
}

@test "streams with different columns can be joined and sorted" {
	samples '5 a' | with misses 3 >wide.tsv
	samples '7 b' >narrow.tsv
	same "$(cat wide.tsv narrow.tsv | sort | xt-top --sort misses | columns function self misses)" 'a|5|3' 'b|7|'
	same "$(tail -n 1 wide.tsv | xt-samples | columns counter1)" 3
}

@test "other rows need their header, and are not samples" {
	table log 'n:uint64 m:uint64' '<uint64 id="1">1</uint64><uint64 ref="1"/>' >t.xml
	refuses "awk 'NR==1 ||" sh -c 'xt-export t.xml | tail -n 1 | xt-export --json'
	same "$(xt-export t.xml | sort | xt-export --json)" '{"n":1,"m":1,"schema":"log"}'
	refuses 'rows of the table log' sh -c 'xt-export t.xml | xt-top'
}

@test "an export that is cut off fails the last stage, without pipefail" {
	"$TOOLS/write_export.py" 16 "$DATA/demo.json" >whole.xml
	head -c 200000 whole.xml >cut.xml
	for json in '' --json; do
		refuses 'cut off' sh -c "xt-export $json cut.xml 2>/dev/null | xt-samples $json 2>/dev/null |
			xt-symbolize $json 2>/dev/null | sort | xt-top"
		[ -z "$output" ]
	done
	run -2 --separate-stderr xt-export cut.xml
	contains "${lines[${#lines[@]} - 1]}" '#error: xt-export: cut.xml: row'
}

@test "a row that is cut off or damaged is refused" {
	samples '5 a;b' '7 a' >in.tsv
	refuses 'line 3: the last row has no newline' xt-top <(printf %s "$(cat in.tsv)")
	refuses 'cut off' xt-top <(xt-samples --json in.tsv | head -c 400)
	refuses 'line 3: the row has 17 fields' xt-top <(sed '3s/	[^	]*$//' in.tsv)
	refuses 'weight is "1e+06"' xt-top <(with weight 1e+06 <in.tsv)
	refuses 'carriage return' xt-top <(xt-fold in.tsv | tr '\n' '\r')
	refuses 'spreadsheet' xt-top <(with stack '"a;b, c"' <in.tsv)
	refuses 'does not fit' xt-top <(with stack 'a;b;c' <in.tsv)
	refuses 'no samples' xt-top <(head -n 1 in.tsv)
	refuses 'no sample has a weight' xt-top <(with weight '' <in.tsv)
	xt-top in.tsv <(head -n 1 in.tsv) | diff - <(xt-top in.tsv)
}

@test "a full disk is an error" {
	[ -c /dev/full ] || skip "there is no /dev/full"
	refuses 'cannot write the output' sh -c "xt-export '$DATA/demo.trace' >/dev/full"
	refuses 'cannot write the output' sh -c "xt-top '$DATA/demo.trace' >/dev/full"
}
