#!/usr/bin/env bash
# build.sh FOLDER PROGRAM ARCH [FLAG...]
# Builds FOLDER/PROGRAM and its dSYM for macOS. PROGRAM is gather, primes or shapes. A flag that
# starts with -Wl, goes to the linker, and any other to the compiler, after -O2 -g.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/programs/llvm.bash
. "$here/llvm.bash"

mkdir -p "$1"
folder=$(cd "$1" && pwd) program=$2 arch=$3
shift 3
case $program in
gather) sources=(gather.c) ;;
primes) sources=(primes.c sort.c) ;;
shapes) sources=(shapes.cpp hull.cpp) ;;
*)
	echo "build.sh: no program is called $program" >&2
	exit 2
	;;
esac

compile=(-g)
link=(-o "$folder/$program" -object_path_lto "$folder/lto")
for flag; do
	case $flag in
	-Wl,*)
		IFS=, read -ra words <<<"${flag#-Wl,}"
		link+=("${words[@]}")
		;;
	*) compile+=("$flag") ;;
	esac
done

# From the folder above, so that a file's path has all three of its parts in the line table.
cd "$here/.."
for source in "${sources[@]}"; do
	macos_compile "$arch" "${compile[@]}" -o "$folder/$source.o" "programs/$source"
	link+=("$folder/$source.o")
done
macos_link "$arch" "${link[@]}"
llvm dsymutil "$folder/$program"
