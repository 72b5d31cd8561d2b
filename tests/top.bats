#!/usr/bin/env bats
# xt-top and xt-fold.
# shellcheck disable=SC2016 # a backtick parts an image from a function
load helpers

profile() {
	samples '40 main;walk;walk;walk' '30 main;walk;libc`copy' '20 main;draw;libc`copy' '10 '
}

@test "self and total, with recursion counted once and stackless samples kept" {
	same "$(profile | xt-top | cut -f 1-7)" 'self|self_pct|total|total_pct|samples|function|image' \
		'50|50.00|50|50.00|2|copy|libc' '40|40.00|70|70.00|1|walk|app' '10|10.00|10|10.00|1|[no stack]|' \
		'0|0.00|90|90.00|0|main|app' '0|0.00|20|20.00|0|draw|app'
}

@test "N, sort and filter; the filter comes before the cut" {
	same "$(profile | xt-top 2 --sort total | columns function)" main walk
	same "$(profile | xt-top --filter DRA 1 | columns total_pct function)" '20.00|draw'
	same "$(profile | xt-top --min-pct 40 | columns function)" copy walk
	refuses '--filter removed all 5 rows' xt-top --filter nothing <(profile)
	[ "$(xt-top "$DATA/demo.trace" | rows)" = 20 ]
	[ "$(xt-top 0 "$DATA/demo.trace" | rows)" -gt 20 ]
}

@test "by image, line, pc, thread, core and any column" {
	profile | with file a.c b.c b.c '' | with line 1 2 2 '' | with pc 0x1 0x2 0x3 '' | with tid 1 2 |
		with core 0 0 0 1 | with phase x y y y >in.tsv
	same "$(xt-top --by image in.tsv | columns self total image)" '50|50|libc' '40|90|app' '10|10|[no stack]'
	same "$(xt-top 1 --by line in.tsv | columns self file line function)" '50|b.c|2|copy'
	same "$(xt-top 2 --by pc in.tsv | columns self pc)" '40|0x1' '30|0x2'
	same "$(xt-top --by thread in.tsv | columns self thread tid)" '60|Main Thread|1' '40|Main Thread|2'
	same "$(xt-top --by process in.tsv | columns self process pid)" '100|app|1'
	same "$(xt-top --by core in.tsv | columns self core)" '90|0' '10|1'
	same "$(xt-top --by phase in.tsv | columns self phase)" '60|y' '40|x'
	refuses 'no column "nope"' xt-top --by nope in.tsv
}

@test "sorted by a counter" {
	profile | with misses 1 2 3 100 >in.tsv
	same "$(xt-top 3 --sort misses in.tsv | columns function misses)" '[no stack]|100' 'copy|5' 'walk|1'
	refuses 'choose from self, total, samples, misses' xt-top --sort hits in.tsv
}

@test "a newcomer's guesses lead somewhere" {
	refuses 'it saw Main Thread' xt-top --thread worker <(profile)
	# shellcheck disable=SC2016 # a stub's name
	same "$(samples '1 a;_memmove' '1 b;DYLD-STUB$$_memmove' | xt-top --callers memmove | columns function)" a
	contains "$(profile | xt-top --by line 2>&1)" 'no sample has a line'
}

@test "callers and callees" {
	same "$(profile | xt-top --callers copy | columns self total function)" '30|30|walk' '20|20|draw'
	same "$(profile | xt-top --callees mai | columns self total function)" '0|70|walk' '0|20|draw'
	same "$(profile | xt-top --callees walk | columns self total function)" '40|40|walk' '30|30|copy'
	same "$(samples '1 a;f' '2 b;f2' | xt-top --callers f | columns function)" a
	for wanted in area geo::area 'geo::area(int)' _ZN3geo4areaEi; do
		same "$(samples '1 a;geo::area(int)' '2 b;geo::area_of(int)' |
			xt-top --callers "$wanted" | columns function)" a
	done
	refuses '3 functions have "a"' xt-top --callers a <(profile)
	refuses 'no function has "zz"' xt-top --callers zz <(profile)
}

@test "the tree, inverted and pruned" {
	same "$(profile | xt-top --tree --min-pct 25 | columns depth function self total)" \
		'0|main|0|90' '1|walk|0|70' '2|walk|0|40' '3|walk|40|40' '2|copy|30|30'
	same "$(profile | xt-top 5 --tree --invert | columns depth function self total)" \
		'0|copy|50|50' '0|walk|40|40' '1|walk|0|40' '2|walk|0|40' '3|main|0|40'
}

@test "a stack of 100,000 frames is no trouble" {
	awk 'BEGIN { printf "weight\tstack\n1\tf0"; for (i = 1; i < 100000; i++) printf ";f%d", i % 7; print "" }' >deep.tsv
	[ "$(xt-top --tree deep.tsv | rows)" = 100000 ]
	[ "$(xt-fold deep.tsv | tr ';' '\n' | grep -c f)" = 100000 ]
}

@test "unlike events are never added" {
	profile | with event cycles cpu-ns cpu-ns cpu-ns >in.tsv
	run -0 --separate-stderr xt-top in.tsv
	[ "$(sum self <<<"$output")" = 60 ]
	contains "$stderr" 'counting cpu-ns'
	same "$(xt-fold --event cycles in.tsv)" 'main;walk;walk;walk 40'
	refuses 'it saw cycles, cpu-ns' xt-top --event bytes in.tsv
}

@test "weights near 2^63 give true shares, and an overflow is refused" {
	same "$(samples '4611686018427387904 a' '4611686018427387904 b' | xt-top | columns self_pct)" 50.00 50.00
	refuses '64 bits' xt-top <(samples '18446744073709551615 a' '1 b')
}

@test "it warns of few samples and of missing names" {
	run -0 --separate-stderr xt-top <(profile)
	contains "$stderr" 'only 4 samples'
	run -0 --separate-stderr xt-top "$DATA/demo.trace"
	contains "$stderr" 'no name; give --binary'
	run -0 --separate-stderr xt-top --by thread "$DATA/demo.trace"
	[ -z "$stderr" ]
}

@test "a table has units and bars, and fits its width" {
	samples '1500000000 a_function_with_a_name_that_is_too_long_to_fit' '500000 b' >in.tsv
	same "$(COLUMNS=77 xt-top --format table in.tsv)" '1.50 s (cpu-ns) in 2 samples' '' \
		'  self       %        total       %  function' \
		'1.50 s  99.97% ████  1.50 s  99.97%  a_function_wi…me_that_is_too_long_to_fit' \
		'500 µs   0.03%       500 µs   0.03%  b'
	contains "$(COLUMNS=110 xt-top --format table in.tsv)" '1  a_function_with_a_name_that_is_too_long_to_fit  app'
	contains "$(xt-top --format table --color always in.tsv)" $'\033[1m'
}

@test "a terminal gets a table in colour, unless NO_COLOR, and the usage in place of a wait" {
	profile >in.tsv
	on_terminal() { TERM=xterm python3 -c 'import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) >> 8)' "$@" </dev/null; }
	contains "$(on_terminal xt-top in.tsv)" $'\033[1mself'
	[ "$(NO_COLOR=1 on_terminal xt-top in.tsv | grep -c $'\033')" = 0 ]
	run -2 on_terminal xt-top 5
	contains "$output" 'usage: xt-top'
}

@test "text stays text on a terminal and in Markdown" {
	samples "$(printf '1 a\033[2Jb\377')" '2 <b>|*x*_y_z [l](http://h)' | with thread "$(printf '\033]0;t')" >in.tsv
	[ "$(xt-top --format table in.tsv | grep -c $'\033')" = 0 ]
	[ "$(xt-top --format table --by thread in.tsv | grep -c $'\033')" = 0 ]
	contains "$(xt-top --format markdown in.tsv)" '| \<b\>\|\*x\*\_y_z \[l\](http\://h) | app |'
}

@test "JSON has numbers as numbers" {
	same "$(samples '5 12' | xt-top --json)" \
		'{"self":5,"self_pct":100.00,"total":5,"total_pct":100.00,"samples":1,"function":"12","image":"app","cut":"none","whole":5,"event":"cpu-ns"}'
}

@test "folded stacks by weight, count, thread and image" {
	same "$(profile | xt-fold)" '[no stack] 10' 'main;draw;copy 20' 'main;walk;copy 30' 'main;walk;walk;walk 40'
	same "$(samples '5 x`f' '7 y`f' | xt-fold --count)" 'f 2'
	same "$(samples '5 x`f' '7 y`f' | with tid 1 2 | xt-fold --threads --images)" \
		'Main Thread (1);x`f 5' 'Main Thread (2);y`f 7'
	refuses 'leave out --count' xt-fold --count <(profile | with count '')
}

@test "folded lines are in byte order, and no name splits a frame or ends in a count" {
	samples '1 a;b' '1 a' '1 a::x' '1 a b' '1 a;b;c' '1 a;b!' '1 a~' | xt-fold | sort -c
	same "$(samples '3 <[u8\x3b 32]>::hash;a\tb\\c;closure 2' | xt-fold)" '<[u8: 32]>::hash;a b\c;closure_2 3'
}

@test "folded stacks are read back, with no count and no event" {
	profile | xt-fold >in.folded
	xt-fold in.folded | diff - in.folded
	xt-samples in.folded | sort | xt-fold | diff - in.folded
	same "$(xt-top 1 in.folded | columns self samples function)" '50||copy'
	same "$(printf '# made up\r\n\r\n<T as X>::f;a\\b 2.0\r\n[c] 1' | xt-fold)" '<T as X>::f;a\b 2' '[c] 1'
	refuses 'line 2: a folded stack ends with' xt-top <(printf 'a 1\nb 1.5\n')
}
