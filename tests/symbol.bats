# Mach-O, DWARF and the finding of binaries, through the lookup tool.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers
load programs/programs

DWARF=Contents/Resources/DWARF

# agrees PROGRAM ARCH [FLAG...]: on every instruction, some of which are inlined at least twice.
agrees() {
	local binary
	binary=$(built "$@")
	instructions "$binary" >addresses
	oracle "$binary" <addresses >expected
	lookup --binary "$binary" <addresses >actual
	diff -u expected actual
	awk -v RS= -F '\n' 'NF >= 6 { deep++ } END { exit !(NR > 100 && deep > 5) }' actual
}

agrees_everywhere() {
	need_llvm llvm-objdump llvm-symbolizer
	for program in primes shapes; do
		for arch in arm64 x86_64; do
			agrees $program $arch "$@"
		done
	done
}

# copy PROGRAM ARCH [FLAG...]: brings the program and its dSYM here.
copy() {
	local binary
	binary=$(built "$@")
	cp -R "$binary" "$binary.dSYM" .
}

# listed COLUMNS OPTION...
listed() {
	lookup --list "${@:2}" | columns "$1"
}

# functions_at ADDRESS OPTION...
functions_at() {
	echo "$1" | lookup "${@:2}" | awk 'NR % 2 && NF'
}

@test "every instruction has llvm-symbolizer's functions, files and lines in DWARF 5" {
	agrees_everywhere -gdwarf-5
	need_llvm llvm-dwarfdump
	contains "$(llvm llvm-dwarfdump "$(built shapes arm64 -gdwarf-5).dSYM")" "version = 0x0005"
}

@test "the same in DWARF 4" {
	agrees_everywhere -gdwarf-4
}

@test "the same in DWARF 2 and 3" {
	agrees_everywhere -gdwarf-2
	agrees_everywhere -gdwarf-3
}

@test "the same where link-time optimization has inlined across units" {
	agrees_everywhere -gdwarf-4 -flto
	agrees_everywhere -gdwarf-5 -flto=thin
}

@test "the same with line tables only" {
	agrees_everywhere -gdwarf-5 -gline-tables-only
}

@test "the same with relative paths, and in libraries and bundles" {
	need_llvm llvm-objdump llvm-symbolizer
	agrees shapes arm64 -gdwarf-5 -fdebug-compilation-dir=. -Wl,-dylib
	agrees primes x86_64 -gdwarf-4 -fdebug-compilation-dir=. -Wl,-bundle
}

@test "the same when the linker has interleaved the units' functions" {
	need_llvm llvm-objdump llvm-symbolizer
	printf '%s\n' _sort_values _main _checksum _find_primes _collatz_steps >order
	agrees primes arm64 -gdwarf-4 "-Wl,-order_file,$PWD/order"
}

@test "units are found without __debug_aranges" {
	need_llvm llvm-objdump llvm-symbolizer
	for version in 4 5; do
		copy shapes arm64 -gdwarf-$version
		instructions shapes >addresses
		oracle shapes <addresses >expected
		perl -0777 -pi -e 's/__debug_aranges/__debug_unknown/ or die' shapes.dSYM/$DWARF/shapes
		lookup --binary shapes <addresses | diff -u expected -
	done
}

@test "a dSYM is enough, however it is given" {
	need_llvm llvm-objdump llvm-symbolizer
	copy primes arm64 -gdwarf-5
	instructions primes >addresses
	oracle primes <addresses >expected
	rm primes
	for given in "--dsym primes.dSYM/" "--dsym primes.dSYM/$DWARF/primes" "--binary primes.dSYM" \
		"--search ."; do
		# shellcheck disable=SC2086 # an option and its value
		lookup $given <addresses | diff -u expected -
	done
	same "$(listed 'name kind' --dsym primes.dSYM)" "primes|executable"
}

@test "each slice of a universal file is read, with 32-bit and 64-bit headers" {
	need_llvm llvm-objdump llvm-symbolizer llvm-lipo
	arm=$(built primes arm64 -gdwarf-5)
	intel=$(built primes x86_64 -gdwarf-4)
	mkdir -p primes.dSYM/$DWARF
	for width in "" -fat64; do
		llvm llvm-lipo -create $width "$arm" "$intel" -output primes
		llvm llvm-lipo -create $width {"$arm","$intel"}.dSYM/$DWARF/primes \
			-output primes.dSYM/$DWARF/primes
		same "$(listed 'argument arch' --binary primes | sort)" "1|arm64" "1|x86_64"
		instructions "$arm" >addresses
		diff -u <(oracle "$arm" <addresses) <(lookup --binary primes --arch arm64 <addresses)
		instructions "$intel" >addresses
		diff -u <(oracle "$intel" <addresses) <(lookup --binary primes --arch x86_64 <addresses)
	done
}

@test "arm64e is known by its subtype, whatever its capability bits" {
	need_llvm
	cp "$(built primes arm64 -gdwarf-5)" .
	printf '\002\000\000\200' | dd of=primes bs=1 seek=8 conv=notrunc
	same "$(listed arch --binary primes)" arm64e
}

@test "without a dSYM the symbol table gives names, and nothing outside code has one" {
	need_llvm llvm-objdump llvm-symbolizer llvm-nm llvm-strip
	llvm llvm-strip -S "$(built primes x86_64 -gdwarf-4)" -o primes
	instructions primes >addresses
	diff -u <(oracle primes <addresses) <(lookup --binary primes <addresses)
	for address in 0x100000000 0x100000010 "$(address_of primes _primes)" 0xffffffffffffffff; do
		same "$(functions_at "$address" --binary primes)" "??"
	done
}

@test "stripped code is not named after its neighbour, but its start is known" {
	need_llvm llvm-strip llvm-nm
	whole=$(built primes arm64 -gdwarf-5)
	llvm llvm-strip -x "$whole" -o primes
	start=$(address_of "$whole" _scramble)
	inside=$(printf '0x%x' $((start + 8)))
	same "$(functions_at "$inside" --binary primes)" "??"
	same "$(echo "$inside" | lookup --starts --binary primes)" "$start"
	same "$(functions_at "$(printf '%x' $((start - 4)))" --binary primes)" checksum
	same "$(functions_at "$inside" --binary primes --dsym "$whole.dSYM")" scramble
	# A copy that kept its symbols serves for the stripped one.
	mkdir kept
	cp "$whole" kept
	same "$(functions_at "$inside" --binary primes --search kept)" scramble
}

@test "nor is it where the file has no function starts" {
	need_llvm llvm-strip llvm-nm
	whole=$(built primes arm64 -Wl,-no_function_starts)
	llvm llvm-strip -x "$whole" -o primes
	same "$(functions_at "$(address_of "$whole" _scramble)" --binary primes)" "??"
}

@test "nothing is found past the end of __TEXT" {
	copy primes arm64 -gdwarf-5
	need_llvm llvm-nm
	start=$(address_of primes _scramble)
	python3 -c 'import sys
b = bytearray(open("primes", "rb").read())
size = b.index(b"__TEXT") + 24
b[size:size + 8] = (int(sys.argv[1], 16) % 2**32 + 4).to_bytes(8, "little")
open("primes", "wb").write(b)' "$start"
	contains "$(functions_at "$start" --binary primes)" scramble
	same "$(functions_at "$(printf '%x' $((start + 4)))" --binary primes)" "??"
}

@test "a stub is named after its target" {
	need_llvm llvm-objdump
	for arch in arm64 x86_64; do
		binary=$(built primes $arch -gdwarf-5)
		stub=$(llvm llvm-objdump -h "$binary" | awk '$2 == "__stubs" { print $4 }')
		# shellcheck disable=SC2016 # the name has dollar signs
		same "$(functions_at "$stub" --binary "$binary")" 'DYLD-STUB$$puts'
	done
}

@test "an application brings its frameworks and plug-ins, and their dSYMs beside it" {
	need_llvm
	app=$(built primes arm64 -gdwarf-5)
	library=$(built shapes arm64 -gdwarf-5 -fdebug-compilation-dir=. -Wl,-dylib)
	plugin=$(built primes x86_64 -gdwarf-4 -fdebug-compilation-dir=. -Wl,-bundle)
	kit=Mac.app/Contents/Frameworks/Kit.framework
	mkdir -p Mac.app/Contents/{MacOS,PlugIns/Extra.appex/Contents/MacOS} $kit/Versions/A
	cp "$app" Mac.app/Contents/MacOS/Mac
	cp "$library" $kit/Versions/A/Kit
	ln -s A $kit/Versions/Current
	ln -s Versions/Current/Kit $kit/Kit
	cp "$plugin" Mac.app/Contents/PlugIns/Extra.appex/Contents/MacOS/Extra
	cp -R "$app.dSYM" Mac.app.dSYM
	cp -R "$library.dSYM" Kit.framework.dSYM
	run -0 --separate-stderr listed 'argument name kind dsym' --binary Mac.app/
	same "$output" "1|Mac|executable|Mac.app.dSYM/$DWARF/primes" \
		"0|Kit|library|Kit.framework.dSYM/$DWARF/shapes" "0|Extra|library|"
	[ -z "$stderr" ]
	same "$(listed dsym --binary Mac.app/Contents/MacOS/Mac)" "Mac.app.dSYM/$DWARF/primes"
	same "$(listed 'argument name' --binary $kit)" "1|Kit"
}

@test "an iOS application in an archive is found, even if its executable has another name" {
	need_llvm
	app=$(built primes arm64 -gdwarf-5)
	mkdir -p Products/Applications/Phone.app dSYMs
	cp "$app" Products/Applications/Phone.app/Runner
	cp "$(built shapes arm64 -gdwarf-5 -fdebug-compilation-dir=. -Wl,-dylib)" \
		Products/Applications/Phone.app/A.dylib
	echo text >Products/Applications/Phone.app/Info.plist
	cp -R "$app.dSYM" dSYMs/Phone.app.dSYM
	same "$(listed 'argument name dsym' --binary Products/Applications/Phone.app)" \
		"1|Runner|Products/Applications/../../dSYMs/Phone.app.dSYM/$DWARF/primes" "0|A.dylib|"
}

@test "Cargo's dSYM is picked by UUID from among those of older builds" {
	need_llvm
	mkdir -p release/deps
	cp "$(built primes arm64 -gdwarf-5)" release/my-tool
	cp -R "$(built primes arm64 -gdwarf-4).dSYM" release/deps/my_tool-0a.dSYM
	cp -R "$(built primes arm64 -gdwarf-5).dSYM" release/deps/my_tool-1b.dSYM
	run -0 listed dsym --binary release/my-tool
	same "$output" "release/deps/my_tool-1b.dSYM/$DWARF/primes"
}

@test "the dSYM is found through a link to the binary" {
	need_llvm
	ln -s "$(built primes arm64 -gdwarf-5)" link
	contains "$(listed dsym --binary link)" "/primes.dSYM/$DWARF/primes"
}

@test "a stale dSYM is said and not used if found, and an error if named" {
	need_llvm llvm-dwarfdump
	cp "$(built primes arm64 -gdwarf-5)" .
	cp -R "$(built primes arm64 -gdwarf-4 -O1).dSYM" .
	run -0 --separate-stderr listed 'name dsym' --binary primes
	same "$output" "primes|"
	contains "$stderr" "primes.dSYM/$DWARF/primes: stale, and not used"
	refuses "$(uuid_of primes.dSYM)" lookup --list --binary primes --dsym primes.dSYM
	contains "$stderr" "that of primes is $(uuid_of primes)"
	run -0 --separate-stderr listed name --binary primes --dsym "$(built primes arm64 -gdwarf-5).dSYM"
	[ -z "$stderr" ]
	same "$(listed 'argument name' --binary primes --dsym "$(built shapes arm64 -gdwarf-5).dSYM")" \
		"1|primes" "2|shapes"
}

@test "a damaged dSYM beside the binary is said, and the symbols still serve" {
	need_llvm llvm-nm
	copy primes arm64 -gdwarf-5
	: >primes.dSYM/$DWARF/primes
	run -0 --separate-stderr functions_at "$(address_of primes _main)" --binary primes
	same "$output" main
	contains "$stderr" "the file is empty"
}

@test "a search pairs by UUID, and passes over loops, pipes and damaged files" {
	need_llvm
	binary=$(built primes arm64 -gdwarf-5)
	mkdir -p tree/a/b tree/c
	cp "$binary" tree/a/b/renamed
	cp -R "$binary.dSYM" tree/c/other.dSYM
	head -c 1000 "$binary" >tree/a/cut
	cp "$(dirname "$binary")/sort.c.o" tree/a/object
	ln -s ../.. tree/a/b/loop
	ln -s nowhere tree/dangling
	mkfifo tree/pipe
	run -0 listed 'argument path dsym' --search tree
	same "$output" "0|tree/a/b/renamed|tree/c/other.dSYM/$DWARF/primes"
	refuses "absent: No such file" lookup --list --search absent
}

@test "each kind of wrong file gets its own message" {
	need_llvm
	binary=$(built primes arm64 -gdwarf-5)
	printf '\177ELF\002\001\001' >elf
	printf '\316\372\355\376\007' >old
	printf '\312\376\272\276\000\000\000\101' >java
	printf 'PK\003\004' >app.ipa
	printf '!<arch>\n' >lib.a
	printf '\001\002\003\004\005' >noise
	echo "int main;" >text
	: >empty
	head -c 100 "$binary" >header
	head -c 20000 "$binary" >body
	mkdir folder Hollow.app hollow.dSYM
	while IFS='|' read -r file cause; do
		refuses "$file: $cause" lookup --list --binary "$file"
	done <<-END
		elf|an ELF file
		old|32-bit Mach-O
		java|a Java class
		app.ipa|a zip archive
		lib.a|a static library
		noise|not a Mach-O file
		text|text, not Mach-O
		empty|the file is empty
		header|the Mach-O file is cut off
		body|the Mach-O file is cut off
		absent|No such file
		folder|a folder, but no .app
		Hollow.app|no Mach-O image
		hollow.dSYM|nothing in $DWARF
		$(dirname "$binary")/sort.c.o|an object file
	END
	refuses "not a dSYM; give it with --binary" lookup --list --dsym "$binary"
}

@test "damaged DWARF is an error that names the file and the section" {
	need_llvm llvm-nm
	copy primes arm64 -gdwarf-5
	perl -0777 -pi -e 's/__debug_abbrev/__debug_absent/ or die' primes.dSYM/$DWARF/primes
	address_of primes _main >addresses
	refuses "$DWARF/primes: __debug_abbrev is damaged" lookup --binary primes <addresses
}

# sharing KIND COUNT SIZE: looks up every function, with 10 s of CPU; see write_shared_name.py.
sharing() {
	python3 "$ROOT/tests/tools/write_shared_name.py" "$@" >shared
	awk -v count="$2" 'BEGIN { while (i < count) printf "%x\n", 4096 + 4 * i++ }' >addresses
	(ulimit -t 10 && lookup --binary shared <addresses >actual)
}

@test "entries may share a long name, but not without end" {
	while IFS='|' read -r kind part; do
		sharing "$kind" 20 100000
		same "$(awk 'length > 99999' actual | wc -l | tr -d ' ')" 20
		refuses "shared: $part is damaged" sharing "$kind" 20000 100000
	done <<-END
		string|__debug_str
		declaration|__debug_info
		directory|__debug_line
		symbol|its symbol table
		stub|its symbol table
	END
}

@test "the columns of a line table's files are read once" {
	sharing column 100000 1000000
	same "$(sort -u actual)" "" d/f:1 g
}

@test "a unit with a header and no entries is passed over" {
	sharing empty-units 3 1
	same "$(sort -u actual)" "" d/f:1 g
}

@test "no damage to a binary or its dSYM makes a crash" {
	need_llvm llvm-objdump
	for version in 4 5; do
		binary=$(built shapes arm64 -gdwarf-$version)
		instructions "$binary" >addresses
		for file in "$binary" "$binary.dSYM/$DWARF/shapes"; do
			mutate "$file"
			for mutant in mutant-*; do
				status=0
				lookup --binary "$mutant" <addresses >/dev/null 2>errors || status=$?
				[ $status = 0 ] || { [ $status = 2 ] && grep -q "^lookup: $mutant: " errors; } ||
					{ cat errors && false; }
			done
		done
	done
}
