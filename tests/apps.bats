#!/usr/bin/env bats
# An application's own images: a stub, the library beside it, and an embedded framework.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers
load programs/programs

# image PATH FUNCTION [FLAG...]: links that function, from its own object file in build/.
image() {
	mkdir -p build "$(dirname "$1")"
	echo "int $2(int n) { return n * ${#2} + 1; }" >"build/$2.c"
	macos_compile arm64 -g -w -o "build/$2.o" "build/$2.c"
	macos_link arm64 -o "$1" "$PWD/build/$2.o" "${@:3}"
}

# frame IMAGE FUNCTION: how a recording gives the start of that function.
frame() {
	printf '%s@%s+%x\n' "${1##*/}" "$(uuid_of "$1" | tr -d -)" "$(address_of "$1" "_$2")"
}

# app STUB FRAMEWORK: builds them and the stub's library, and in.tsv with a sample in each library.
app() {
	need_llvm llvm-nm llvm-dwarfdump
	unset ZERO_AR_DATE
	image "$1" main
	image "$1.debug.dylib" draw -dylib
	image "$2" parse -dylib
	samples '1 0x1' '1 0x2' | with addrs "$(frame "$1.debug.dylib" draw)" "$(frame "$2" parse)" >in.tsv
}

# names OPTION...: both samples get function and line, and nothing is said.
names() {
	run -0 --separate-stderr xt-symbolize "$@" in.tsv
	same "$(columns function line <<<"$output")" 'draw|1' 'parse|1'
	same "$stderr" ''
}

# record PROGRAM: into run/. Nothing here can run the program, so the recorder only pretends to.
record() {
	mkdir -p mock tmp
	[ -e mock/recorded.trace ] || ln -s "$DATA/demo.trace" mock/recorded.trace
	echo '<trace-toc><run number="1"><data><table schema="time-profile"/></data></run></trace-toc>' >mock/toc.xml
	XCTRACE=$TOOLS/mock-xctrace MOCK_XCTRACE=$PWD/mock TMPDIR=$PWD/tmp \
		xt-record --with xctrace --device Phone -d 1ms -f -o run -- "$1"
}

# keeps PROGRAM FILE...: a run of it keeps those, and gives the names once the build is gone.
keeps() {
	record "$1"
	same "$(cd run/binary && find . -type f | cut -c 3- | sort)" "${@:2}"
	mkdir -p gone
	mv build ./*.app gone/
	names --search run/binary
	mv gone/* .
}

@test "a macOS application is found and kept whole, from the bundle, its stub or a link" {
	local given kit=App.app/Contents/Frameworks/Kit.framework
	app App.app/Contents/MacOS/App $kit/Versions/A/Kit
	ln -s A $kit/Versions/Current
	ln -s Versions/Current/Kit $kit/Kit
	mkdir bin
	ln -s ../App.app/Contents/MacOS/App bin/App
	for given in App.app ./App.app/Contents/MacOS/App bin/App; do
		names --binary $given
		keeps $given App App.debug.dylib Kit draw.o main.o parse.o
	done
}

@test "an iOS application is found and kept with its dSYMs, whatever its stub is called" {
	local given dwarf=dSYM/Contents/Resources/DWARF
	app App.app/Runner App.app/Frameworks/Kit.framework/Kit
	llvm dsymutil App.app/Runner.debug.dylib -o App.app.dSYM
	llvm dsymutil App.app/Frameworks/Kit.framework/Kit -o Kit.framework.dSYM
	rm build/{draw,parse}.o
	for given in App.app App.app/Runner; do
		names --binary $given
		keeps $given Kit Kit.$dwarf/Kit Runner Runner.debug.dylib \
			Runner.debug.dylib.$dwarf/Runner.debug.dylib main.o
	done
}

@test "a stub outside a bundle brings its library, and no other neighbour" {
	app out/App out/Kit
	same "$(xt-symbolize --binary out/App in.tsv | columns function)" draw 0x2
	record out/App
	same "$(ls run/binary)" App App.debug.dylib draw.o main.o
}

@test "a tool that an application carries does not bring the application" {
	app App.app/Contents/MacOS/App App.app/Contents/Frameworks/Kit.framework/Kit
	image App.app/Contents/MacOS/tool main
	record App.app/Contents/MacOS/tool
	same "$(ls run/binary)" main.o tool
}

@test "a rebuilt library beside the same stub is refused" {
	app App.app/App App.app/Frameworks/Kit.framework/Kit
	image App.app/App.debug.dylib redraw -dylib
	refuses 'App.debug.dylib: its UUID is' xt-symbolize --binary App.app in.tsv
	refuses 'App.debug.dylib: its UUID is' xt-symbolize --binary App.app/App in.tsv
}
