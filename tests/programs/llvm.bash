# Cross-building for macOS with LLVM alone: no SDK is needed, and the programs are never run.

# llvm_path TOOL: where it is. Version 19 comes first, since the dsymutil of 14 breaks DWARF 5.
llvm_path() {
	local place
	for place in "$1-19" {/opt/homebrew,/usr/local}/opt/{llvm,lld}/bin/"$1" "$1"; do
		command -v "$place" && return
	done
	echo "$1"
}

# llvm TOOL ARGUMENT...
llvm() {
	"$(llvm_path "$1")" "${@:2}"
}

# macos_compile ARCH ARGUMENT...
macos_compile() {
	llvm clang -target "$1-apple-macos13" -nostdinc -O2 -fno-exceptions -fno-rtti -c "${@:2}"
}

# macos_link ARCH ARGUMENT...
macos_link() {
	llvm ld64.lld -arch "$1" -platform_version macos 13.0 13.0 -undefined dynamic_lookup "${@:2}"
}
