#!/usr/bin/env bats
# xt-symbolize as a stage. symbol.bats has the reading of binaries.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load programs/programs

named() {
	xt-symbolize --binary "$DATA/demo" "$@"
}

# at ADDRS [STACK]: one sample in the demo, whose load address is 0x104a00000.
at() {
	local addrs=${1/demo/$(xt-export "$DATA/demo.trace" | grep -o -m 1 'demo@[0-9A-F]*' | sed -n 1p)}
	samples "1 ${2:-}" | with addrs "$addrs"
}

# hot FUNCTION: the offset of its hottest instruction.
hot() {
	named "$DATA/demo.trace" | xt-top 1 --by pc --filter "$1" | columns pc | sed 's/0x104a0*//'
}

@test "it adds function, file, line and inline frames" {
	same "$(named "$DATA/demo.trace" | grep -m 1 clamp | cut -f 13-17)" \
		'demo|clamp|./demo.c|14|start;main;render_frame;blur;pixel_at;clamp'
}

@test "with no options it passes the stream on, and running it twice changes nothing" {
	xt-export "$DATA/demo.trace" | with mine x >in.tsv
	xt-export "$DATA/demo.trace" | xt-samples | xt-symbolize | diff - <(xt-samples "$DATA/demo.trace")
	named in.tsv >once.tsv
	named once.tsv | diff - once.tsv
	grep memmove once.tsv | cut -f 1-16,19 | diff - <(grep memmove in.tsv | cut -f 1-16,25)
}

@test "no-inlines gives the host with the line of the call" {
	named "$DATA/demo.trace" >inlined.tsv
	named --no-inlines inlined.tsv | diff - <(named --no-inlines "$DATA/demo.trace")
	same "$(named --no-inlines inlined.tsv | xt-top 1 --by line | columns line function)" '29|blur'
}

@test "a leaf that the exporter named after an inlined function gets its host back" {
	same "$(at "demo+$(hot clamp)" clamp | named | columns stack)" 'blur;pixel_at;clamp'
}

@test "without a dSYM, symbols name what has no name and spoil nothing" {
	cp "$DATA/demo" .
	same "$(xt-symbolize --binary demo "$DATA/demo.trace" | xt-top 1 | columns samples function)" '1420|blur'
	named "$DATA/demo.trace" >inlined.tsv
	xt-symbolize --binary demo inlined.tsv | diff - inlined.tsv
	xt-symbolize --search "$DATA" "$DATA/demo.trace" | diff - inlined.tsv
	xt-symbolize --dsym "$DATA/demo.dSYM" "$DATA/demo.trace" | diff - inlined.tsv
}

@test "the instructions of a stripped function count as one function" {
	need_llvm llvm-strip llvm-nm
	llvm llvm-strip -o demo "$DATA/demo"
	xt-symbolize --binary demo "$DATA/demo.trace" >once.tsv
	same "$(xt-top 1 once.tsv | columns samples function)" \
		"1420|demo+$(address_of "$DATA/demo" _blur | sed 's/0x10*/0x/')"
	named once.tsv | diff - <(named "$DATA/demo.trace")
}

@test "a function that was hidden does not come back as if it were inlined" {
	named "$DATA/demo.trace" | xt-samples --hide '^blur$' >hidden.tsv
	named hidden.tsv | xt-fold | diff - <(xt-fold hidden.tsv)
}

@test "another build of an image is an error that names both" {
	need_llvm llvm-dwarfdump
	cp "$(built primes arm64)" demo
	refuses "$(uuid_of demo)" xt-symbolize --binary demo "$DATA/demo.trace"
	contains "$stderr" "$(uuid_of "$DATA/demo")"
	refuses "$(uuid_of demo)" xt-symbolize --binary demo --images "$DATA/demo.trace" <(samples '1 a')
}

@test "a binary that no row mentions is a warning" {
	samples '1 a' >in.tsv
	run -0 --separate-stderr named in.tsv
	cut -f 1-18 <<<"$output" | diff - in.tsv
	contains "$stderr" 'no row mentions'
	"$TOOLS/write_export.py" kperf "$DATA/demo.json" >bare.xml
	run -0 --separate-stderr named bare.xml
	contains "$stderr" '--images or --load-address'
}

@test "bare addresses are placed by a bundle, a kdebug export or a load address" {
	"$TOOLS/write_export.py" kperf "$DATA/demo.json" >bare.xml
	"$TOOLS/write_export.py" kdebug "$DATA/demo.json" >kdebug.xml
	run -0 --separate-stderr named --load-address demo=0x104a00000 bare.xml
	contains "$stderr" 'cannot be checked'
	same "$(xt-top 0 <<<"$output" | grep blur | cut -f 3,7)" '1420|demo'
	named --images "$DATA/demo.trace" bare.xml | diff - <(echo "$output")
	named --images kdebug.xml bare.xml | diff - <(echo "$output")
	[ "$(xt-samples bare.xml | with pid 9 | named --images kdebug.xml | grep -c blur)" = 0 ]
	refuses 'no such binary' named --load-address other=0x1000 bare.xml
	refuses 'without the table kdebug' named --images bare.xml bare.xml
}

@test "a load address for a universal binary needs the architecture" {
	need_llvm llvm-lipo llvm-nm
	llvm llvm-lipo -create "$(built primes arm64)" "$(built primes x86_64)" -output primes
	main=$(address_of "$(built primes x86_64)" _main)
	samples "1 $main" | with addrs "$main" >in.tsv
	refuses 'say with --arch' xt-symbolize --binary primes --load-address 0x100000000 in.tsv
	same "$(xt-symbolize --binary primes --load-address 0x100000000 --arch x86_64 in.tsv | columns stack)" main
}

@test "a link register goes if it lies in the leaf's function or repeats the caller" {
	blur=$(hot clamp) count=$(hot count_shades)
	same "$(at "demo+${count}r;1+$count" 'x;y' | named | columns stack)" count_shades
	same "$(at "demo+$blur;1+${blur}r;1+$count" 'x;y;z' | named --no-inlines | columns stack)" 'blur;count_shades'
	same "$(at "demo+${blur}r;1+$count" 'x;y' | named --no-inlines | columns stack)" 'blur;count_shades'
}
