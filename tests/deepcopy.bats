#!/usr/bin/env bats
# Call trees that Instruments' Deep Copy gives.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers

# copy LINE...: those lines, with a tab for each "|".
copy() {
	printf '%s\n' "$@" | tr '|' '\t'
}

usual() {
	copy 'Weight|Self Weight||Symbol Name' \
		'1.50 s  100.0%|0 s| |my app (70)' \
		'1.20 s   80.0%|0 s| | Main Thread  0x1f' \
		'1.20 s   80.0%|203.50 ms| |  main' \
		'1.00 s   66.6%|1.00 s| |   (anonymous namespace)::f(int) [inlined]' \
		'300.00 ms   20.0%|500.00 µs| | worker 2 (0x20)' \
		'299.50 ms   20.0%|299.50 ms| |  0x1040'
}

@test "rows of processes and threads become columns, and the others frames" {
	same "$(usual | xt-samples | columns time pid process tid thread event weight count stack addrs)" \
		'|70|my app|31|Main Thread|cpu-ns|1000000000||main;(anonymous namespace)::f(int)|;i' \
		'|70|my app|31|Main Thread|cpu-ns|203500000||main|' \
		'|70|my app|32|worker 2|cpu-ns|299500000||0x1040|0x1040' \
		'|70|my app|32|worker 2|cpu-ns|500000|||'
}

@test "three columns, another locale, another header or none change nothing" {
	usual | xt-samples >expected
	usual | cut -f 1,2,4 | sed 's/Symbol Name/&s/' | xt-samples | diff - expected
	usual | sed $'s/\\([0-9]\\)\\.\\([0-9]\\)/\\1,\\2/g; s/%/\342\200\257%/; s/ ms/\302\240ms/g; s/$/\r/' |
		xt-samples | diff - expected
	{ copy 'Gewicht|Eigengewicht||Symbolname' && usual | sed 1d; } | xt-samples | diff - expected
	usual | sed '1d; G' | gzip | xt-samples | diff - expected
}

@test "weights are time, cycles or bytes, with marks between thousands" {
	weigh() {
		copy 'Weight|Self Weight|Symbol Names' "$1  100.0%|$1|f" | xt-samples | columns event weight
	}
	same "$(weigh '1.50 min')" 'cpu-ns|90000000000'
	same "$(weigh '1.002,50 ms')" 'cpu-ns|1002500000'
	same "$(weigh $'1\342\200\211002,5 ms')" 'cpu-ns|1002500000'
	same "$(weigh "1'002.5ms")" 'cpu-ns|1002500000'
	same "$(weigh '96.08 Gc')" 'cycles|96080000000'
	same "$(weigh '1,023 Bytes')" 'bytes|1023'
	same "$(weigh '1.50 KiB')" 'bytes|1536'
	same "$(copy 'Running Time|Self (ms)||Symbol Name' '9.0ms  100.0%|9,0| |f' | xt-fold)" 'f 9000000'
}

@test "the percentage tells three decimals from thousands" {
	weigh() {
		copy 'Weight|Self Weight|Symbol Names' "$1  $2|$1|f" | xt-fold
	}
	same "$(weigh '1.234 s' 100.0%)" 'f 1234000000'
	same "$(weigh '1,234 s' '100,0 %')" 'f 1234000000'
	same "$(weigh '1,234 ms' 100.0%)" 'f 1234000000'
	same "$(weigh '1.234 ms' '100,0 %')" 'f 1234000000'
	same "$(weigh '1.234.567 Bytes' 100.0%)" 'f 1234567'
}

@test "rows of a stream after the tree are refused" {
	{ usual && samples '5 main' | sed $'1d; s/^[^\t]*/7/'; } >both
	refuses 'a file of its own' xt-fold both
}

@test "allocations have counts, and rounding gives a caller no bytes of its own" {
	same "$(copy 'Bytes Used|Count||Symbol Name' '3.01 KB  100.0%|5| |main' '1.00 KB  33.3%|2| | a' \
		'2.00 KB  66.6%|3| | b' | xt-samples | columns event weight count stack)" \
		'bytes|1024|2|main;a' 'bytes|2048|3|main;b'
}

@test "rows of states are states" {
	copy 'Weight|Self Weight|Symbol Names' '3.00 s 75%|0 s|Blocked' '3.00 s 75%|3.00 s| wait' \
		'1.00 s 25%|0 s|Running' '1.00 s 25%|1.00 s| work' >states
	same "$(xt-fold states)" 'work 1000000000'
	same "$(xt-samples --all-states states | columns state stack)" 'Blocked|wait' 'Running|work'
}

@test "a row whose callees are hidden keeps their weight" {
	usual | sed /anonymous/d >hidden
	run -0 --separate-stderr xt-fold hidden
	contains "$output" 'main 1200000000'
	contains "$stderr" 'hidden or not copied'
}

@test "a tree that is cut short, inverted or damaged is refused" {
	usual | sed -n 1,4p >bad
	refuses 'cut short' xt-top bad
	usual | sed '$s/ ms.*//' >bad
	refuses 'line 7: the row lacks a column' xt-top bad
	usual | sed -n 1,1p >bad
	refuses 'no row of the call tree' xt-top bad
	usual | sed 's/203.50 ms/203.50 Mc/' >bad
	refuses 'line 4: it counts cycles' xt-top bad
	usual | sed 's/203.50 ms/lots/' >bad
	refuses '"lots" is not a weight' xt-top bad
	copy 'Weight|Self Weight|Symbol Names' '2.00 s 100%|2.00 s|leaf' '2.00 s 100%|0 s| main' >bad
	refuses 'Invert Call Tree' xt-top bad
}

@test "a copy needs no last newline, and one that is cut in a name is refused" {
	printf %s "$(usual)" | xt-samples | diff - <(usual | xt-samples)
	printf %s "$(usual | sed '5s/space).*//; 5q')" >bad
	refuses 'cut short in its last line' xt-top bad
	# What is missing is less than the top row's last digit.
	copy 'Weight|Self Weight|Symbol Name' '60.00 s 100%|59.99 s|main' '3.00 ms 0.0%|0 s| draw' \
		'2.00 ms 0.0%|2.00 ms|  fill' '1.00 ms 0.0%|1.00 ms|  stroke' >whole
	printf %s "$(cat whole)" | xt-fold | diff - <(xt-fold whole)
	printf %s "$(sed '4s/ll$//; 4q' whole)" >bad
	refuses 'cut short in its last line' xt-top bad
}

@test "a deep tree keeps every frame" {
	awk 'BEGIN { for (i = 1; i <= 5000; i++) print "1.00 ms 100%\t" (i == 5000) ".00 ms\t" (pad = pad " ") "f" i }' |
		xt-fold >folded
	same "$(tr ';' '\n' <folded | sed -n '1p; $p; $=')" f1 'f5000 1000000' 5000
}

@test "real copies need no last newline" {
	local file
	need_corpus
	for file in "$XT_CORPUS"/text/deep-copy-*.txt; do
		printf %s "$(cat "$file")" | xt-fold | diff - <(xt-fold "$file")
	done
}

@test "real copies add up to their top row, as far as its digits go" {
	need_corpus
	total() {
		xt-samples "$XT_CORPUS/text/deep-copy-$1.txt" | sum weight | awk -v unit="$2" '{ printf "%.1f", $1 / unit }'
	}
	same "$(total 16 1e7)" 493.0
	same "$(total 13.4-cycles 1e9)" 96.1
	same "$(total 7-allocations 1048576)" 429.9
	same "$(xt-samples "$XT_CORPUS/text/deep-copy-7-allocations.txt" | sum count)" 84671
}
