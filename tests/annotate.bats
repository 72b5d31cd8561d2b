#!/usr/bin/env bats
# xt-annotate. LLVM's tools are the oracle for instructions and lines.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load programs/programs

ARCHES='arm64 x86_64'
LOAD=$((0x104a00000))
SLIDE=$((LOAD - 0x100000000))

demo() {
	xt-annotate --binary "$DATA/demo" "$@" "$DATA/demo.trace"
}

# shown BINARY OPTION...: the table for in.tsv.
shown() {
	xt-annotate --format table --binary "$@" in.tsv
}

# hits BINARY 'WEIGHT ADDRESS'...: a stream with those samples, in the binary's first slice.
hits() {
	local label hit
	label=${1##*/}@$(uuid_of "$1" | sed -n '1s/-//gp')
	printf 'event\tweight\tcount\tstack\taddrs\n'
	for hit in "${@:2}"; do
		printf 'samples\t%s\t%s\t0x1\t%s+%x\n' "${hit% *}" "${hit% *}" "$label" $((${hit#* } & 0xffffff))
	done
}

line_with() {
	grep -n "$1" "$ROOT/tests/programs/gather.c" | cut -d : -f 1
}

# the_load BINARY FUNCTION: the address of that load in the function, by LLVM alone.
the_load() {
	llvm llvm-objdump -d -l --no-show-raw-insn --disassemble-symbols="_$2" "$1" |
		awk -v place="gather.c:$(line_with 'the load')\$" '
			/^; .*:[0-9]+$/ { here = $0 ~ place }
			here && /ldrsw|movslq/ && !found++ { sub(":", "", $1); print "0x" $1 }'
}

# every_function BINARY: the rows of all functions in __text.
every_function() {
	local name
	hits "$1" "1 $(address_of "$1" _main)" >in.tsv
	llvm llvm-nm -n "$1" | awk 'NF == 3 && $2 ~ /[tT]/ && $3 !~ /mh_execute/ { print substr($3, 2) }' |
		while read -r name; do
			xt-annotate --binary "$1" --function "$name" in.tsv 2>/dev/null | sed 1d
		done | sort -u
}

@test "boundaries and mnemonics agree with llvm-objdump, and lines with llvm-symbolizer" {
	need_llvm llvm-objdump llvm-symbolizer llvm-nm llvm-dwarfdump
	for arch in $ARCHES; do
		for program in primes shapes; do
			binary=$(built $program "$arch")
			every_function "$binary" >ours
			llvm llvm-objdump -d --section=__text --no-show-raw-insn "$binary" |
				awk '$1 ~ /^[0-9a-f]+:$/ { sub(":", "", $1); print "0x" $1, $2 }' |
				diff - <(awk -F '\t' '{ split($5, words, " "); print $1, words[1] }' ours)
			cut -f 1 ours | llvm llvm-symbolizer --obj "$binary" |
				awk -v RS= -F '\n' '{
					for (i = 2; i <= NF; i += 2) printf "%s ", parts[split($i, parts, ":") - 1]
					print ""
				}' >theirs
			awk -F '\t' '{
				printf "%d ", $8
				count = split($9, calls, ";")
				for (i = 1; i <= count; i++) printf "%d ", parts[split(calls[i], parts, ":")]
				print ""
			}' ours | diff theirs -
		done
	done
}

@test "samples on a twice-inlined load land on it, in every mode and from every source" {
	need_llvm llvm-objdump llvm-nm llvm-dwarfdump
	line=$(line_with 'the load')
	for arch in $ARCHES; do
		binary=$(built gather "$arch")
		load=$(the_load "$binary" walk_forward)
		cat >run.json <<-END
			{"runs": [{"threads": [{"tid": 70, "pid": 7, "name": "main"}],
			"processes": [{"pid": 7, "name": "gather", "path": "/gather", "images": [{"path": "/gather",
			"uuid": "$(uuid_of "$binary")", "arch": "$arch", "load": $LOAD, "size": 16384}]}],
			"samples": [{"stack": [$((load + SLIDE)), $(($(address_of "$binary" _main) + SLIDE + 16))],
			"repeat": 123}]}]}
		END
		"$TOOLS/write_bundle.py" run.json "$arch.trace"
		for source in "$arch.trace" 12 14 16 26 27 kperf; do
			echo "$arch $source"
			if [ ! -d "$source" ]; then
				"$TOOLS/write_export.py" "$source" run.json >run.xml
				source=run.xml
			fi
			set -- xt-annotate --binary "$binary" --images "$arch.trace" "$source"
			same "$("$@" --min-pct 1 | columns address samples pct function line)" \
				"$load|123|100.00|gather|$line"
			"$@" --format table | grep -E "123 +100.00% .* $load:? +(ldrsw|movslq) .* gather.c:$line gather"
			"$@" --format table --mode source | grep -E "123 +100.00% .* $line .*the load"
			"$@" --format table --mode interleaved | grep -A 3 -E "123 +100.00% .* gather.c:$line " >group
			contains "$(tr -s ' \n' ' ' <group)" \
				"gather, inlined into gather_half at gather.c:$(line_with 'count / 2'), into walk_forward at"
			grep 'the load' group
			grep -E "123 +100.00% +$load" group
		done
	done
}

@test "an unknown instruction is shown as bytes, and the listing goes on" {
	need_llvm llvm-objdump llvm-nm llvm-dwarfdump
	for arch in $ARCHES; do
		binary=$(built gather "$arch")
		hits "$binary" "1 $(address_of "$binary" _novel)" >in.tsv
		run -0 --separate-stderr xt-annotate --binary "$binary" in.tsv
		contains "$stderr" 'does not know 1 instruction'
		columns instruction <<<"$output" | grep -A 2 -x -E \
			'.byte (0x49, 0x61, 0xcb, 0x9a|0x62, 0xf5, 0x74, 0x48, 0x58, 0x94, 0x58, 0x34, 0x12, 0x00, 0x00)' |
			grep mul
		same "$(columns address <<<"$output" | grep -v -x -F -f <(instructions "$binary"))" ''
	done
}

@test "a jump table is data, calls name their targets, and jumps mark theirs" {
	need_llvm llvm-nm llvm-dwarfdump
	for arch in $ARCHES; do
		binary=$(built gather "$arch")
		hits "$binary" "1 $(address_of "$binary" _dispatch)" >in.tsv
		xt-annotate --binary "$binary" in.tsv | columns instruction >"$arch"
		grep -x -E "(bl|callq) $(address_of "$binary" _walk_back) <walk_back>" "$arch"
		grep -F "<DYLD-STUB\$\$puts>" "$arch"
	done
	same "$(grep -c '^\.long 0xffffff' x86_64)" 5
	demo --format table >listing
	grep -F "$(awk '/b.ne .* ↑/ { print $(NF - 2) }' listing): cmp" listing
}

@test "marked data is not disassembled, and a jump table needs no mark" {
	need_llvm llvm-nm llvm-dwarfdump
	printf '%s\n' '.globl _f' _f: nop .data_region '.long 0xd503201f' '.byte 0xe8' .end_data_region \
		'.if ARM' '.p2align 2' .endif ret >data.s
	for arch in $ARCHES; do
		sed "s/ARM/$([ "$arch" = arm64 ] && echo 1 || echo 0)/" data.s >"$arch.s"
		macos_compile "$arch" -w "$arch.s"
		macos_link "$arch" -dylib -o data "$arch.o"
		hits data "1 $(address_of data _f)" >in.tsv
		xt-annotate --binary data in.tsv | columns instruction | xargs |
			grep -x -E 'nop .long 0xd503201f (.long 0x000000e8 ret|.byte 0xe8 retq)'
	done
	binary=$(built gather x86_64 -Wl,-no_data_in_code_info)
	hits "$binary" "1 $(address_of "$binary" _dispatch)" >in.tsv
	same "$(xt-annotate --binary "$binary" in.tsv | grep -c '\.long 0xffffff')" 5
}

@test "a C++ function is told from its lambda, and a call keeps its name on a narrow page" {
	need_llvm llvm-nm llvm-dwarfdump
	cat >sum.cpp <<-END
		struct Box { int n; bool operator<(Box b) { return [=] { return n < b.n; }(); } };
		template <class T> static T squares(T n) { return [=] { return n * n; }(); }
		int squares_twice(int n) { return squares(n) + (Box{n} < Box{2}); }
	END
	macos_compile arm64 -g -O0 sum.cpp
	macos_link arm64 -dylib -o sum sum.o
	hits sum "1 $(address_of sum __Z13squares_twicei)" >in.tsv
	for name in squares 'squares<int>' 'squares<int>(int)'; do
		contains "$(shown sum --function "$name")" 'int squares<int>(int) in sum'
	done
	contains "$(shown sum --function 'operator<')" 'Box::operator<(Box) in sum'
	COLUMNS=76 shown sum --min-pct 0 >listing
	grep -E 'bl +<int squares<int>\(int\)> +sum.cpp:3' listing
	same "$(COLUMNS=34 shown sum --function squares | sed -n 1p)" 'int squares<…>(…) in sum (arm64)'
	COLUMNS=140 shown sum --min-pct 0 | grep -E 'bl +0x[0-9a-f]+ <int squares<int>\(int\)> +sum.cpp:3'
}

@test "a name is matched whole before in part, and an ambiguous one lists the candidates" {
	need_llvm llvm-nm llvm-dwarfdump
	binary=$(built gather arm64)
	hits "$binary" "5 $(address_of "$binary" _walk_back)" >in.tsv
	contains "$(shown "$binary")" 'walk_back in gather (arm64)'
	contains "$(shown "$binary" --function FORW)" 'walk_forward in'
	contains "$(shown "$binary" --function gather)" 'gather in gather'
	refuses 'walk_back (5 samples)' shown "$binary" --function walk
	contains "$stderr" 'walk_forward (0 samples)'
	refuses 'no function' shown "$binary" --function nowhere
}

@test "a function that is only inlined shows where it ran, or else everywhere it went" {
	need_llvm llvm-objdump llvm-nm llvm-dwarfdump
	binary=$(built gather x86_64)
	hits "$binary" "1 $(the_load "$binary" walk_forward)" "3 $(the_load "$binary" walk_back)" >in.tsv
	same "$(shown "$binary" --function gather | awk '/inlined into/ { print $1, $2, $5 }')" \
		'3 75.00% walk_back' '1 25.00% walk_forward'
	same "$(xt-annotate --binary "$binary" --function gather in.tsv | columns function | sort -u)" gather
	hits "$binary" "1 $(address_of "$binary" _main)" >in.tsv
	run -0 --separate-stderr shown "$binary" --function gather_half
	same "$(grep -c 'inlined into walk' <<<"$output")" 2
	contains "$stderr" 'no sample was running in gather_half'
}

@test "cold stretches fold, and lines far apart are separate snippets" {
	hits "$DATA/demo" '200 0x100000520' '100 0x100000540' '1 0x1000004b0' >in.tsv
	shown "$DATA/demo" | grep -E '^ +1 +0.33% +… 25 cold instructions'
	same "$(shown "$DATA/demo" --min-pct 0 | grep -c ' 0x1000.* demo.c')" "$(demo | rows)"
	same "$(shown "$DATA/demo" --mode source --context 1 | sed '1,4d; s/█//g' | awk '{ print $1, $3 }' | xargs)" \
		'13 200 14 15 … 27 100 28 29 += 1 on'
	refuses 'give a smaller share' demo --min-pct 50
}

@test "moved sources are found by a map, and look the same however they were saved" {
	cp -R "$DATA/demo" "$DATA/demo.dSYM" .
	xt-samples "$DATA/demo.trace" >in.tsv
	run -0 --separate-stderr shown demo --mode source
	contains "$stderr" 'cannot read ./demo.c'
	grep -E '505 .* 14 +clamp' <<<"$output"
	mkdir new
	{ printf '\357\273\277'; sed $'s/$/\r/' "$DATA/demo.c"; } >new/demo.c
	touch -r demo new/demo.c
	run -0 --separate-stderr shown demo --source-map /nowhere=. --source-map ./=new
	same "$stderr" ''
	diff <(shown "$DATA/demo") - <<<"$output"
	sed $'14s/$/\033[2J ```/' "$DATA/demo.c" >new/demo.c
	touch -t 200001010000 demo
	run -0 --separate-stderr shown demo --source-map .=new
	contains "$stderr" 'new/demo.c seems to have changed'
	contains "$output" 'value;�[2J'
	same "$(shown demo --source-map .=new --format markdown | sed -n '1p;$p')" '````text' '````'
	refuses 'takes OLD=NEW' demo --source-map new
}

@test "a line whose file is missing comes with the call that it was inlined at" {
	need_llvm llvm-nm llvm-dwarfdump
	printf 'static inline long twice(long *p)\n{\n\treturn *p * 2;\n}\n' >library.h
	printf '#include "library.h"\nlong f(long *p)\n{\n\treturn twice(p) + 1; /* mine */\n}\n' >own.c
	macos_compile arm64 -g own.c
	macos_link arm64 -dylib -o own own.o
	llvm dsymutil own
	rm library.h
	hits own "1 $(address_of own _f)" >in.tsv
	shown own | grep -E 'ldr .* library.h:3 from own.c:4'
	shown own --mode interleaved | grep 'own.c:4: .* mine'
	shown own --mode source | grep -A 1 -E '100.00% .* 3 +twice' | grep 'inlined at own.c:4: .* mine'
}

@test "without debug information, names or code, it shows the rest and says what lacks" {
	need_llvm llvm-strip
	xt-samples "$DATA/demo.trace" >in.tsv
	llvm llvm-strip -o demo "$DATA/demo"
	run -0 --separate-stderr shown demo --mode source
	contains "$stderr" 'no debug information'
	contains "$output" 'demo+0x4b0 in demo'
	xt-annotate --binary demo --function demo+0x4b0 in.tsv | cut -f 1-5 | diff - <(demo | cut -f 1-5)
	xt-symbolize --binary "$DATA/demo" in.tsv >named.tsv
	same "$(xt-annotate --binary demo --function blur named.tsv | sum samples)" 1420
	run -0 --separate-stderr xt-annotate --dsym "$DATA/demo.dSYM" in.tsv
	contains "$stderr" 'has no code'
	diff <(cut -f 1-4,6- <<<"$output") <(demo | cut -f 1-4,6-)
}

@test "the UUID picks the slice of a universal binary, and refuses another build" {
	need_llvm llvm-lipo llvm-nm llvm-dwarfdump
	llvm llvm-lipo -create "$(built gather arm64)" "$(built gather x86_64)" -output gather
	for arch in $ARCHES; do
		hits "$(built gather "$arch")" "1 $(address_of "$(built gather "$arch")" _main)" >in.tsv
		contains "$(shown gather)" "main in gather ($arch)"
	done
	refuses 'no sample was running in' shown "$DATA/demo"
	contains "$stderr" 'is in gather'
	cp "$DATA/demo" gather
	refuses 'give the build that was recorded' shown gather
}

@test "samples that cannot be placed are an error that says what to give" {
	"$TOOLS/write_export.py" kperf "$DATA/demo.json" >bare.xml
	refuses '--images or --load-address' xt-annotate --binary "$DATA/demo" bare.xml
	same "$(xt-annotate --binary "$DATA/demo" --load-address 0x104a00000 bare.xml | sum samples)" 1420
	refuses 'have no addresses' xt-annotate --binary "$DATA/demo" <(xt-fold "$DATA/demo.trace")
	refuses 'with --binary' xt-annotate "$DATA/demo.trace"
}

@test "it weighs by an event or by a counter" {
	hits "$DATA/demo" '9 0x100000520' '2 0x100000534' >two.tsv
	with misses 10 30 <two.tsv >in.tsv
	same "$(xt-annotate --binary "$DATA/demo" --metric misses --min-pct 1 in.tsv | columns samples weight pct)" \
		'9|10|25.00' '2|30|75.00'
	shown "$DATA/demo" --metric 1 | grep -E '2 +30 +75.00% .* ldrb'
	with event cycles l1d_load_miss <two.tsv >in.tsv
	same "$(xt-annotate --binary "$DATA/demo" --event l1d_load_miss --min-pct 1 in.tsv | columns address pct)" \
		'0x100000534|100.00'
}

@test "a table fits the terminal, colour adds nothing but colour, and JSON has the same rows" {
	need jq
	for mode in instructions interleaved source; do
		for width in 30 60 80; do
			COLUMNS=$width demo --format table --mode $mode >listing
			same "$(jq -R "select(length > $width)" listing)" ''
		done
		COLUMNS=80 demo --format table --mode $mode --color always >colored
		grep -q $'\033\\[31m' colored
		sed $'s/\033\\[[0-9]*m//g' colored | diff - listing
	done
	same "$(demo | sed -n 1p)" 'address|samples|weight|pct|instruction|function|file|line|inlined_into|event'
	demo --json | jq -r '[.address, .samples, .instruction] | @tsv' | diff - <(demo | columns address samples instruction)
}

@test "the disassembler compiles where capstone calls arm64 AARCH64, as version 6 does" {
	need cc
	need pkg-config
	cat >capstone.h <<-END
		#define CS_ARCH_ARM64 CS_ARCH_AARCH64
		#include_next <capstone.h>
		#undef CS_ARCH_ARM64
		#undef CS_API_MAJOR
		#define CS_API_MAJOR 6
	END
	# shellcheck disable=SC2046 # the flags are several words
	cc -fsyntax-only -I . -I "$ROOT/common" $(pkg-config --cflags capstone) \
		"$ROOT/common/binary/disassembly.c"
}
