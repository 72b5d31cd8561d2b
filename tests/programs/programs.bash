# For bats files that need Mach-O programs: `load programs/programs`, after `load helpers`.
# shellcheck disable=SC2154 # helpers.bash sets $ROOT

# shellcheck source=tests/programs/llvm.bash
. "$ROOT/tests/programs/llvm.bash"

# need_llvm [TOOL...]: skips the test without these, or without what a build takes.
need_llvm() {
	local tool
	for tool in clang ld64.lld dsymutil "$@"; do
		need "$(llvm_path "$tool")"
	done
}

# built PROGRAM ARCH [FLAG...]: the path of that program, with its dSYM beside it; see build.sh.
# It is built once in a run and shared, so copy it before changing it.
built() {
	local folder
	folder=$BATS_SUITE_TMPDIR/programs/$(printf %s "$*" | tr -c 'A-Za-z0-9_-' _)
	if [ ! -e "$folder/done" ]; then
		"$ROOT/tests/programs/build.sh" "$folder" "$@" >&2 || return
		touch "$folder/done"
	fi
	echo "$folder/$1"
}

# instructions BINARY: the address of each instruction in __text, as the linker gave it.
instructions() {
	llvm llvm-objdump -d --section=__text --no-show-raw-insn "$1" |
		awk '$1 ~ /^[0-9a-f]+:$/ { sub(":", "", $1); print "0x" $1 }'
}

# address_of BINARY SYMBOL: the symbol is written with its underscore.
address_of() {
	llvm llvm-nm "$1" | awk -v name="$2" '
		$3 == name { sub(/^0+/, "", $1); print "0x" $1; found = 1 }
		END { exit !found }'
}

# uuid_of BINARY: one line for each slice.
uuid_of() {
	llvm llvm-dwarfdump --uuid "$1" | awk '{ print $2 }'
}

# oracle BINARY [OPTION...]: llvm-symbolizer's answers for standard input, without columns.
oracle() {
	llvm llvm-symbolizer --no-demangle --obj="$1" "${@:2}" | sed 's/:[0-9]*$//'
}

# mutate FILE: damaged copies of it, called mutant-1 and so on.
mutate() {
	# Padding is spared, so that the damage falls on what is read.
	perl -0777 -ne '
		srand(1);
		push @places, pos() - 1 while /[^\0]/g;
		for $number (1 .. $ENV{XT_MUTANTS} || 50) {
			$copy = $_;
			substr($copy, $places[rand @places] + rand 2, 1) = chr rand 256 for 0 .. rand 8;
			open OUT, ">", "mutant-$number" or die;
			print OUT $copy;
			close OUT;
		}' "$1"
}
