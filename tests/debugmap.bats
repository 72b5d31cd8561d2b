# Lines and inline frames from object files, where a binary has no dSYM.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers
load programs/programs

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	need_llvm llvm-objdump llvm-symbolizer llvm-ar llvm-lipo llvm-nm
	unset ZERO_AR_DATE
}

# compile ARCH [FLAG...]: primes.o and sort.o, from copies of their sources.
compile() {
	[ -e sort.c ] || cp "$ROOT"/tests/programs/{primes.c,sort.c,vector.h} .
	macos_compile "$1" -g "${@:2}" primes.c sort.c
}

# expect BINARY: `addresses`, and in `expected` what llvm-symbolizer makes of dsymutil's output.
expect() {
	llvm dsymutil "$1" -o oracle.dSYM
	instructions "$1" >addresses
	oracle "oracle.dSYM/Contents/Resources/DWARF/${1##*/}" <addresses >expected
	rm -r oracle.dSYM
}

# matches BINARY [OPTION...]: gives what is expected, with inlining, and has nothing to say.
matches() {
	lookup --binary "$@" <addresses >actual 2>said
	diff -u expected actual
	diff -u /dev/null said
	awk -v RS= -F '\n' 'NF >= 6 { deep++ } END { exit !(deep > 5) }' actual
}

links_and_agrees() {
	macos_link "$@" -o app
	expect app
	matches app
}

# agrees PROGRAM ARCH [FLAG...]
agrees() {
	local binary
	binary=$(built "$@")
	instructions "$binary" >addresses
	oracle "$binary" <addresses >expected
	cp "$binary" .
	matches "$1"
}

# links ARCH ARGUMENT...: `app` and its `addresses`, of which sort.o gives lines.
links() {
	macos_link "$@" -o app
	instructions app >addresses
	lookup --binary app <addresses >actual
	grep -q '/sort\.c:[1-9]' actual
}

# loses_sort BINARY CAUSE: sort.o gives only names, primes.o still gives lines, and one note says so.
loses_sort() {
	lookup --binary "$1" <addresses >actual 2>said
	[ "$(wc -l <said)" -eq 1 ]
	contains "$(cat said)" "$1: no lines from 1 object file ($2"
	contains "$(cat said)" sort.o
	grep -q '/primes\.c:[1-9]' actual
	same "$(address_of "$1" _sort_values | lookup --binary "$1" 2>/dev/null)" sort_values '??:0'
	run -1 grep '/sort\.c:' actual
}

@test "every instruction has the functions and lines that the dSYM has, in DWARF 2 to 5" {
	agrees primes arm64 -gdwarf-2
	agrees primes x86_64 -gdwarf-5
	agrees shapes arm64 -gdwarf-5
	agrees shapes x86_64 -gdwarf-4
}

@test "the same after link-time optimization" {
	agrees primes x86_64 -gdwarf-4 -flto
	agrees shapes arm64 -gdwarf-5 -flto=thin
}

@test "the same when the linker has dropped and reordered functions" {
	printf '%s\n' _sort_values _main _checksum _find_primes >order
	for arch in arm64 x86_64; do
		compile $arch -Dcollatz_steps=steps
		echo 'long unused(long x) { return x * 3; }' | cat - sort.c >more.c
		macos_compile $arch -g -Dcollatz_steps=steps more.c
		links_and_agrees $arch primes.o more.o -dead_strip -order_file order
		run -1 address_of app _unused
	done
}

@test "code that the linker rewrites is not taken for stale" {
	echo 'long shared[9];' >data.c
	printf '%s\n' 'extern long shared[9]; static long own[9]; _Thread_local long mine;' \
		'long get(void) { return shared[3]; }' \
		'long *put(long x) { own[x] = mine++; return own; }' >use.c
	for arch in arm64 x86_64; do
		compile $arch
		macos_compile $arch -g data.c use.c
		links_and_agrees $arch primes.o sort.o data.o use.o
		grep -q 'use\.c:2' actual
	done
}

@test "a folded function has the name and the lines of one of its sources" {
	echo 'long one(long x) { return x * 77 + 5; }' >one.c
	printf '\n\n%s\n' 'long two(long x) { return x * 77 + 5; }' >two.c
	macos_compile arm64 -g one.c two.c
	for keep in "" --keep-icf-stabs; do
		macos_link arm64 -dylib --icf=all $keep one.o two.o -o app
		same "$(address_of app _one)" "$(address_of app _two)"
		address_of app _two | lookup --binary app | xargs | grep -E '^(one .*/one.c:1|two .*/two.c:3)$'
	done
}

@test "addresses in DWARF that are relocated by symbol are resolved" {
	for build in arm64/5 x86_64/4; do
		arch=${build%/*}
		compile "$arch" "-gdwarf-${build#*/}"
		macos_link "$arch" primes.o sort.o -o app
		expect app
		python3 "$TOOLS/relocate_by_symbol.py" sort.o
		llvm llvm-objdump -r sort.o | grep -q 'UNSIGNED *_collatz_steps'
		macos_link "$arch" primes.o sort.o -o app
		matches app
	done
}

@test "members of libraries are found, with long names, in either form of ar" {
	compile arm64
	links_and_agrees arm64 primes.o sort.o
	mv sort.o 'a member (with a long name).o'
	for format in darwin gnu; do
		llvm llvm-ar rcs --format=$format "lib ($format).rlib" primes.o a\ member*
		macos_link arm64 primes.o "lib ($format).rlib" -o app
		matches app
	done
}

@test "members of one name are told apart, with and without times" {
	compile x86_64
	macos_link x86_64 primes.o sort.o -o app
	expect app
	mkdir a b
	mv primes.o a/same.o
	mv sort.o b/same.o
	touch -r a/same.o b/same.o
	for times in 0 1; do
		rm -f lib.a
		llvm llvm-ar qcsU lib.a a/same.o b/same.o
		ZERO_AR_DATE=$times macos_link x86_64 -all_load lib.a -o app
		matches app
	done
}

@test "universal objects and libraries give the right slice" {
	for arch in arm64 x86_64; do
		compile $arch
		macos_link $arch primes.o sort.o -o app
		expect app
		llvm llvm-ar rcs $arch.a sort.o
		for file in primes.o addresses expected; do mv $file $arch-$file; done
	done
	llvm llvm-lipo -create {arm64,x86_64}-primes.o -output primes.o
	llvm llvm-lipo -create {arm64,x86_64}.a -output lib.a
	for arch in arm64 x86_64; do
		macos_link $arch primes.o lib.a -o app
		for file in addresses expected; do mv $arch-$file $file; done
		matches app
	done
}

@test "xt-annotate has the same rows from a debug map as from the dSYM" {
	need_llvm llvm-dwarfdump
	for arch in arm64 x86_64; do
		binary=$(built primes $arch -gdwarf-5)
		cp "$binary" .
		offset=$(($(address_of primes _sort_values) & 0xffffff))
		samples '1 0x1' | with addrs "$(printf 'primes@%s+%x' "$(uuid_of primes | tr -d -)" $offset)" >in.tsv
		for function in main sort_values larger_child; do
			xt-annotate --binary "$binary" --function $function in.tsv >expected
			xt-annotate --binary primes --function $function in.tsv | diff -u expected -
		done
		contains "$(columns inlined_into <expected)" sift_down
	done
}

@test "an object or member with another time than the linker noted is refused" {
	compile arm64
	ZERO_AR_DATE=0 links arm64 primes.o sort.o
	touch -t 200101010000 sort.o
	loses_sort app "stale, with another time"
	llvm llvm-ar rcsU lib.a sort.o
	ZERO_AR_DATE=0 links arm64 primes.o lib.a
	touch sort.o
	llvm llvm-ar rcsU lib.a sort.o
	loses_sort app "stale, with another time"
}

@test "where the linker noted no time, an object that is newer than the binary is refused" {
	compile arm64
	ZERO_AR_DATE=1 links arm64 primes.o sort.o
	perl -pi -e 'print "/* This moves every line. */\n" if $. == 1' sort.c
	macos_compile arm64 -g sort.c
	loses_sort app "stale, being newer"
}

@test "an object with other code is refused, whatever its time" {
	for build in arm64/0 x86_64/1; do
		arch=${build%/*}
		rm -f sort.c
		compile "$arch"
		ZERO_AR_DATE=${build#*/} links "$arch" primes.o sort.o
		perl -pi -e 's/value >> 7/value >> 9/' sort.c
		mv sort.o old.o
		macos_compile "$arch" -g sort.c
		touch -r old.o sort.o
		loses_sort app "stale, with other code"
	done
}

@test "a missing or unreadable object is said once, and only if it is wanted" {
	compile arm64
	links arm64 primes.o sort.o
	head -c 600 sort.o >part
	mv part sort.o
	loses_sort app unreadable
	rm sort.o
	loses_sort app missing
	address_of app _main | lookup --binary app 2>said | grep -q primes.c
	[ ! -s said ]
	rm primes.o
	run -0 --separate-stderr lookup --binary app <addresses
	contains "$stderr" "no lines from 2 object files (missing)"
}

@test "a build folder that has moved is followed, from the binary or with --search" {
	compile arm64
	for zero in 0 1; do
		mkdir -p target/{bin,deps}
		cp primes.o target/deps
		llvm llvm-ar rcsU target/deps/lib.a sort.o
		ZERO_AR_DATE=$zero macos_link arm64 target/deps/{primes.o,lib.a} -o target/bin/app
		expect target/bin/app
		mv target moved$zero
		matches moved$zero/bin/app
		mv moved$zero/bin/app .
		matches app --search moved$zero
	done
}

@test "an object or a library with one long name for everything is unreadable" {
	compile arm64
	llvm llvm-ar rc libsort.a sort.o
	links arm64 primes.o libsort.a
	perl -e 'sub member { printf "%-48s%-10d`\n%s", $_[0], length $_[1], $_[1] }
		print "!<arch>\n"; member("//", "n" x 100000); member("/0", "") for 1 .. 1000' >libsort.a
	loses_sort app unreadable
	links arm64 primes.o sort.o
	python3 "$ROOT/tests/tools/write_shared_name.py" symbol 1000 100000 >sort.o
	loses_sort app unreadable
}

@test "no damage to an object or a library makes a crash" {
	compile arm64 -gdwarf-5
	llvm llvm-ar rcs whole.a sort.o
	cp whole.a lib.a
	ZERO_AR_DATE=1 links arm64 primes.o lib.a
	touch -t 203701010000 app
	mutate whole.a
	for mutant in mutant-*; do
		mv "$mutant" lib.a
		status=0
		lookup --binary app <addresses >/dev/null 2>errors || status=$?
		[ $status = 0 ] || { [ $status = 2 ] && grep -q "lib.a(sort.o): " errors; } ||
			{ cat errors && false; }
	done
}
