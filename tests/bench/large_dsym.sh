#!/usr/bin/env bash
# large_dsym.sh FOLDER
# Makes FOLDER/large, an arm64 executable from generated C++, and FOLDER/large.dSYM. It lists 100,000
# distinct instructions, shuffled: FOLDER/offsets has their offsets in the image, and
# FOLDER/addresses the same as llvm-symbolizer takes them. FOLDER/uuid has the image's UUID.
# Nothing is done if all that is newer than this script.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/programs/llvm.bash
. "$here/../programs/llvm.bash"

folder=${1:?usage: large_dsym.sh FOLDER}
[ ! "$folder/offsets" -nt "$0" ] || exit 0
mkdir -p "$folder"
cd "$folder"

units=200 functions=100 wanted=100000

# Each function has calls inlined three deep, through templates that are its own.
generate() {
	awk -v functions=$functions 'BEGIN {
		print "namespace UNIT {"
		print "template <int n> struct Mixer {"
		print "  unsigned long state;"
		print "  unsigned long rotate(unsigned long v) const { return v << n % 31 ^ v >> 7; }"
		print "  void add(unsigned long v) {"
		print "    state += rotate(v) * (2 * n + 3);"
		print "    if (state & 64)\n      state = rotate(state) / (v | 1);"
		print "  }"
		print "  void add_pair(const unsigned long *v) {\n    add(v[0]);\n    add(v[n + 1]);\n  }"
		print "};"
		for (f = 0; f < functions; f++) {
			printf "unsigned long work%d(const unsigned long *values, int count) {\n", f
			printf "  Mixer<%d> mixer{values[0]};\n", f
			print "  for (int i = 0; i < count; i++)\n    mixer.add_pair(values + i);"
			print "  mixer.add_pair(values + count);\n  return mixer.state;\n}"
		}
		print "}"
	}'
}

# Compiling is the slow part, so it is done once, and each unit is a copy under another name.
generate >UNIT.cpp
macos_compile arm64 -gdwarf-5 -DUNIT=unit_000 -o template.o UNIT.cpp
for ((unit = 0; unit < units; unit++)); do
	name=$(printf 'unit_%03d' $unit)
	perl -0777 -pe "s/unit_000/$name/g" template.o >"$name.o"
done
echo 'int main() { return 0; }' >main.cpp
macos_compile arm64 -gdwarf-5 main.cpp
macos_link arm64 -o large main.o unit_*.o
llvm dsymutil large
rm ./*.o
llvm llvm-dwarfdump --uuid large | awk '{ print $2 }' >uuid

# A step that shares no factor with the number of instructions never meets one twice.
read -r size start < <(llvm llvm-objdump -h large | awk '$2 == "__text" { print $3, $4 }')
awk -v first=$((0x$start - 0x100000000)) -v count=$((0x$size / 4)) -v wanted=$wanted '
	function gcd(a, b) { return b ? gcd(b, a % b) : a }
	BEGIN {
		for (step = int(count * 0.618); gcd(step, count) != 1;)
			step++
		for (i = 0; i < wanted; i++) {
			at = (at + step) % count
			printf "0x1%08x\n", first + 4 * at >"addresses"
			printf "0x%x\n", first + 4 * at
		}
	}' >offsets.new
mv offsets.new offsets
