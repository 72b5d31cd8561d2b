# Names of C++, Rust and Swift, through the demangle tool. Children and libraries are stand-ins.
# shellcheck disable=SC2016,SC2030,SC2031 # names hold dollar signs; each test has its own PATH

load helpers
load programs/programs

V0=_RNvCs1a_4demo4main
SWIFT='$s4main3fibyS2iF'

# gives NAME TEXT: and the text, demangled again, stays as it is.
gives() {
	diff -u <(printf '%s\n' "$2" "$2") <(printf '%s\n' "$1" "$2" | demangle)
}

keeps() {
	diff -u <(printf '%s\n' "$@") <(printf '%s\n' "$@" | demangle)
}

# stand_in NAME: a program on PATH, with standard input as its script. It logs each start.
stand_in() {
	local script
	script=$(cat)
	mkdir -p bin
	cat >"bin/$1" <<-END
		#!/bin/sh
		printf '%s\n' "\$*" >>'$PWD/$1.log'
		$script
	END
	chmod +x "bin/$1"
	PATH=$PWD/bin:$PATH
}

with_developer_tools() {
	stand_in xcode-select <<<'exit 0'
}

# A Mac's own libraries would answer before any stand-in.
need_no_swift_library() {
	[ "$(uname)" != Darwin ] || skip "the system has Swift's libraries"
	with_developer_tools
}

@test "names that are not mangled pass unchanged" {
	keeps main _main '' _ __ '$' _Zero _Reset 0x1a2b '-[View drawRect:]' 'fib(_:)' _Z .llvm.1 \
		'closure #1 in static App.$main()' 'f(int)::$_0::operator()(...)' '..<(_:_:)' \
		'a$LT$b..c' 'ns::h0123456789abcdeg' __main_block_invoke drain.cold.6
}

@test "C++ is demangled with or without Mach-O's underscore" {
	gives _ZN2ns3fooEi 'ns::foo(int)'
	gives __ZN2ns3fooEi 'ns::foo(int)'
	gives 'DYLD-STUB$$_Znwm' 'DYLD-STUB$$operator new(unsigned long)'
}

@test "C++ is spelled as Apple spells it" {
	gives _Z1f1AIS_IS_IiEEE 'f(A<A<A<int>>>)'
	gives _ZZ1fvENKUliE_clEi "f()::'lambda'(int)::operator()(int) const"
	gives _ZZ1fvENKUlvE1_clEv "f()::'lambda1'()::operator()() const"
	gives _ZN1AUt0_1fEv "A::'unnamed0'::f()"
	gives _Z1fDn 'f(std::nullptr_t)'
	gives _Z1fU13block_pointerFviE 'f(void (int) block_pointer)'
	gives _Z1fB5ne190v 'f[abi:ne190]()'
}

@test "the templates of a recent libc++ are demangled by an older runtime too" {
	gives _ZN1AC1B5ne190IiEET_ 'A::A[abi:ne190]<int>(int)'
	gives _Z1fIcTnN3std9enable_ifIXsr2okIT_EE5valueEiE4typeELi0EEvPS2_ 'void f<char, 0>(char*)'
	gives _Z1fIcTnN3std9enable_ifIXsr2okIu7__decayIT_EEE5valueEiE4typeELi0EEvPS2_S6_ \
		'void f<char, 0>(char*, char*)'
	gives _Z1fITpTnmJLm0ELm1EEEvv 'void f<0ul, 1ul>()'
}

@test "a name on which GCC 12's runtime loops comes back as it is" {
	ulimit -t 10
	keeps _Z1fIXsr1aUxEEv _Z1gIXsr1aUxEEv
	same "$(printf '%s\n' _Z1fIXsr1aUxEEv _Z3srti | demangle)" _Z1fIXsr1aUxEEv 'srt(int)'
}

@test "a name that doubles with each of its parts is demangled, or soon refused" {
	doubling() {
		perl -e 'print "_Z1f1pIiiE", (map { "S_IS${_}_S${_}_E" } (0 .. 9, "A" .. $ARGV[0])), "\n"' "$1"
	}
	ulimit -t 10
	doubling H | demangle >actual
	same "$(cut -c 1-12 actual)" 'f(p<int, int'
	[ "$(wc -c <actual)" -gt 4000000 ]
	doubling Z >name
	refuses 'a C++ name is still growing' demangle <name
	# "sr" marks a name on which the parser may loop. This one is past the parser, and in malloc.
	sed 's/^_Z1f/_Z2sr/' name >scoped
	refuses 'a C++ name is still growing' demangle <scoped
}

@test "a huge name that the runtime refuses comes back as it is" {
	perl -e 'print "_Z1fI", "TnN1a4typeELi0E" x 500000, "E\n"' >name
	(ulimit -t 10 && demangle <name >actual)
	cmp name actual
}

@test "blocks and the parts of a function say what they belong to" {
	gives ___Z3fooi_block_invoke 'invocation function for block in foo(int)'
	gives ____Z3fooi_block_invoke_2 'invocation function for block in foo(int)'
	gives ____Z3fooi_block_invoke.204 'invocation function for block in foo(int)'
	gives __Z3fooi.cold.1 'foo(int) (.cold.1)'
}

@test "ThinLTO's suffix is dropped" {
	gives helper.llvm.1234567 helper
	gives _Z3fooi.llvm.99 'foo(int)'
	gives 'foo(int) (.llvm.99)' 'foo(int)'
	gives _ZN1a1b17h0123456789abcdefE.llvm.42 a::b
}

@test "a legacy Rust name reads the same whole or half demangled" {
	gives '__ZN32_$LT$$RF$T$u20$as$u20$a..Foo$GT$1f17h0123456789abcdefE' '<&T as a::Foo>::f'
	gives '_$LT$$RF$T$u20$as$u20$a..Foo$GT$::f::h0123456789abcdef' '<&T as a::Foo>::f'
	gives '_ZN1a28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE' 'a::_{{closure}}'
	gives 'a::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef' 'a::_{{closure}}'
	gives 'gr$uf6$$udf$e::$u65e5$::h0123456789abcdef' 'größe::日'
	gives 'a$XX$b$::h0123456789abcdef' 'a$XX$b$'
	keeps _ZN99999999999999999999999a17h0123456789abcdefE _ZN50a17h0123456789abcdefE
}

@test "the names of a real Rust recording become those that are expected of it" {
	need_corpus
	grep -o '<frame [^>]*name="[^"]*"' "$XT_CORPUS/cpu/time-profile-rust.xml" |
		sed 's/.*name="//; s/"$//; s/&amp;/\&/g' | demangle | sort -u >actual
	sed 's/ [0-9]*$//' "$XT_CORPUS/cpu/time-profile-rust.expected.folded" | tr ';' '\n' |
		sort -u | diff -u - actual
}

@test "the C++ names in real recordings read as llvm-cxxfilt has them" {
	need_corpus
	need "$(llvm_path llvm-cxxfilt)"
	find "$XT_CORPUS/bundles" -name '*.symbolsarchive' -exec cat {} + | tr '\0' '\n' |
		grep -aE '^(__|____)Z' | grep -avE '17h[0-9a-f]{16}E' | sed 's/^_//' | sort -u >names
	[ "$(wc -l <names)" -gt 50 ]
	diff -u <(llvm llvm-cxxfilt -n <names) <(demangle <names)
}

@test "Rust v0 goes through the installed c++filt" {
	need c++filt
	[ "$(c++filt -n $V0)" != $V0 ] || skip "c++filt is too old for Rust v0"
	gives _$V0 demo::main
	gives _RINvCs1a_4demo3sumSfKj10_E 'demo::sum::<[f32], 16>'
}

@test "one c++filt serves all names, and none starts without need" {
	with_developer_tools
	stand_in c++filt <<<'while read -r name; do echo "demo[1f2e]::${name##*demo?}"; done'
	gives _Z3fooi 'foo(int)'
	keeps _Reset
	[ ! -e c++filt.log ]
	same "$(printf '%s\n' $V0 __RNvCs1a_4demo3run.cold.1 | demangle)" demo::main "demo::run (.cold.1)"
	same "$(cat c++filt.log)" -n
}

@test "a child that holds its answers back still gives them" {
	with_developer_tools
	stand_in c++filt <<<'names=$(cat); echo "demo::${names##*demo?}"'
	same "$(printf '%s\n' $V0 _RNvCs1a_4demo3run | demangle)" demo::main demo::run
}

@test "a child that is missing, dies, babbles or hangs leaves names mangled, and is tried once" {
	with_developer_tools
	tool=$(command -v demangle)
	same "$(echo $V0 | PATH=/nonexistent "$tool")" $V0
	for script in 'exit 1' 'read -r name; printf cut; kill -9 $$' 'exec yes' 'exec sleep 60'; do
		rm -f c++filt.log
		stand_in c++filt <<<"$script"
		keeps $V0 _RNvCs1a_4demo3run
		same "$(cat c++filt.log)" -n
	done
}

@test "names that stay mangled for want of a demangler are noted once" {
	need_no_swift_library
	stand_in c++filt <<<'exec cat'
	stand_in swift <<<'exit 1'
	same "$(echo _RC4_set_key | demangle 2>&1)" _RC4_set_key
	printf '%s\n' $V0 _RNvCs1a_4demo3run "$SWIFT" "${SWIFT}Tm" | demangle 2>notes
	same "$(cut -d ';' -f 1 notes)" 'demangle: Rust names stay mangled' \
		'demangle: Swift names stay mangled'
	stand_in swift <<<'exec cat'
	same "$(echo "$SWIFT" | demangle 2>&1)" "$SWIFT"
}

@test "on a Mac without developer tools, their shims are left alone" {
	stand_in xcode-select <<<'exit 2'
	stand_in c++filt <<<'exit 1'
	keeps $V0
	[ ! -e c++filt.log ]
}

@test "Swift goes through swift demangle, for the short form" {
	need_no_swift_library
	stand_in swift <<<'while read -r name; do case $name in \$s4main*) echo "fib(_:)" ;; *) echo "$name" ;; esac; done'
	gives "_$SWIFT" 'fib(_:)'
	same "$(cat swift.log)" "demangle --simplified --compact"
	keeps '_$something'
}

@test "Swift's libraries serve without the command, and the short form wins" {
	need_no_swift_library
	need cc
	stand_in swift <<<'exit 1'
	export LD_LIBRARY_PATH=$PWD
	cc -shared -fPIC -o libswiftCore.so -x c - <<-'END'
		#include <string.h>
		char *swift_demangle(const char *name, size_t size, char *to, size_t *room, int flags)
		{
			return size == strlen(name) && !to && !room && !flags ? strdup("main.fib()") : 0;
		}
	END
	gives "$SWIFT" 'main.fib()'
	cc -shared -fPIC -o libswiftDemangle.so -x c - <<-'END'
		#include <stdio.h>
		size_t swift_demangle_getSimplifiedDemangledName(const char *name, char *to, size_t room)
		{
			return snprintf(to, room, "%-999c|", name[7]);
		}
	END
	gives "$SWIFT" "$(printf '%-999s|' 3)"
}
