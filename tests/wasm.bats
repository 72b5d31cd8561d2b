#!/usr/bin/env bats
# --wasm of xt-symbolize and xt-annotate. wabt is the oracle for offsets and sizes.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; the text format has $ and frames have `
load helpers
load programs/programs

# assemble FILE [OPTION...]: from standard input, with names.
assemble() {
	need wat2wasm wasm2wat wasm-objdump wasm-strip
	cat >"$1.wat"
	wat2wasm --enable-all --debug-names "$1.wat" -o "$1" "${@:2}"
}

# app [FIELD]: app.wasm, whose functions 0 and 1 are imports among those of every other kind.
app() {
	assemble app.wasm <<-END
		(module
		  (import "env" "memory" (memory 1 200 shared))
		  (import "env" "log" (func \$log (param i32)))
		  (import "env" "table" (table 300 funcref))
		  (import "env" "base" (global (mut i64)))
		  (import "env" "oops" (tag (param i32)))
		  (import "env" "now" (func \$now (result f64)))
		  ${1:-}
		  (func \$_ZN4demo5parse17h0123456789abcdefE (result i32) i32.const 111)
		  (func \$_ZN3geo4areaEi (result i32) i32.const 222 i32.const 2 i32.mul)
		  (func (result i32) i32.const 333)
		  (func \$main (result i32) return_call 2))
	END
}

# profile 'WEIGHT STACK'...: a frame is NAME, or IMAGE`NAME with perhaps @OFFSET after it.
profile() {
	printf '%s\n' "$@" | awk -v OFS='\t' '
		BEGIN { print "process", "event", "weight", "count", "stack", "addrs" }
		{
			depth = split(substr($0, length($1) + 2), frames, ";")
			stack = addrs = ""
			for (i = 1; i <= depth; i++) {
				if (split(frames[i], parts, "[`@]") == 1) split("app.js`" frames[i], parts, "`")
				stack = stack (i > 1 ? ";" : "") parts[2]
				addrs = addrs (i > 1 ? ";" : "") parts[1] "@+" parts[3]
			}
			print "V8", "cpu-ns", $1, 1000, stack, addrs
		}' >in.tsv
}

# at FILE INDEX [IMAGE]: the frame that V8 would give that function, were the module stripped.
at() {
	wasm-objdump -d "$1" | awk -v n="$2" -v image="${3:-wasm:a}" '
		$2 ~ "^func\\[" n "\\]" { print image "`wasm-function[" n "]@" $1 }'
}

stacks() {
	xt-symbolize "$@" in.tsv | columns stack
}

# compile FILE [FLAG...]
compile() {
	need "$(llvm_path clang)" "$(llvm_path wasm-ld)" wasm-strip wasm2wat
	llvm clang --target=wasm32 -O1 -c "$ROOT/tests/programs/churn.cc" -o churn.o "${@:2}"
	llvm wasm-ld --no-entry --no-demangle --allow-undefined churn.o -o "$1"
}

# record FILE: runs it under node, into FILE.cpuprofile. The helpers have a function of that name.
record() {
	type -P node >/dev/null || skip "node is not installed"
	cat >run.js <<-'END'
		const module_ = new WebAssembly.Module(require("fs").readFileSync(process.argv[2]));
		const { run } = new WebAssembly.Instance(module_, { env: { tick() {} } }).exports;
		for (let i = 0; i < 150; i++) run(1e6);
	END
	command node --cpu-prof --cpu-prof-name "$1.cpuprofile" run.js "$1"
}

@test "frames are named wherever they are, counting imports and demangling" {
	app
	profile '5 go;wasm:a`js-to-wasm::i;wasm:a`wasm-function[5];wasm:a`wasm-function[2]' \
		'3 wasm:a`wasm-function[3];wasm:a`wasm-function[4];back' '1 wasm-function[2]'
	same "$(stacks --wasm app.wasm)" 'go;js-to-wasm::i;main;demo::parse' \
		'geo::area(int);wasm-function[4];back' 'wasm-function[2]'
	xt-symbolize --wasm app.wasm in.tsv >once.tsv
	same "$(columns image function <once.tsv | head -1)" 'wasm:a|demo::parse'
	xt-symbolize --wasm app.wasm once.tsv | cmp - once.tsv
	same "$(xt-symbolize --wasm app.wasm --json <in.tsv | xt-samples | columns function | head -1)" \
		demo::parse
}

@test "names that V8 took mangled from the module are demangled" {
	app
	profile '5 wasm`_ZN4demo5parse17h0123456789abcdefE;wasm`_ZN3geo4areaEi'
	same "$(xt-symbolize --wasm app.wasm in.tsv | columns function stack)" \
		'geo::area(int)|demo::parse;geo::area(int)'
}

@test "more samples than are held in memory all come out, in order" {
	app
	profile '1 wasm:a`wasm-function[5]'
	awk -F '\t' -v OFS='\t' 'NR == 1; NR == 2 { for ($3 = 1; $3 <= 60000; $3++) print }' in.tsv |
		xt-symbolize --wasm app.wasm | columns weight function >got
	seq -f $'%.0f\tmain' 60000 | cmp - got
}

@test "a module without names is refused for naming, and still has text" {
	app
	wasm-strip app.wasm
	profile '5 wasm:a`wasm-function[3]'
	refuses 'app.wasm: no name section' xt-symbolize --wasm app.wasm in.tsv
	same "$(xt-annotate --wasm app.wasm in.tsv | columns function size)" 'wasm-function[3]|8'
}

@test "another build is refused before any row is written" {
	app
	profile '5 wasm:a`wasm-function[2]' '1 wasm:a`wasm-function[6]'
	refuses 'wasm-function[6], but the file has only 6 functions' xt-symbolize --wasm app.wasm in.tsv
	[ -z "$output" ]
	profile "5 $(at app.wasm 5);$(at app.wasm 3)"
	same "$(stacks --wasm app.wasm)" 'main;geo::area(int)'
	app '(func $early (result i32) nop nop i32.const 0)'
	refuses 'not the build that ran' xt-symbolize --wasm app.wasm in.tsv
	refuses 'not the build that ran' xt-annotate --wasm wasm:a=app.wasm in.tsv
}

@test "a copy that was stripped with its sections moved is the same build" {
	need "$(llvm_path llvm-strip)"
	app
	perl -0777 -pe 'substr($_, 8, 0) = "\0\6\4note!"' app.wasm >noted.wasm
	llvm llvm-strip noted.wasm -o padded.wasm
	for stripped in app.wasm padded.wasm; do
		profile "5 $(at $stripped 3)"
		same "$(stacks --wasm noted.wasm)" 'geo::area(int)'
	done
}

@test "offsets tell several modules apart" {
	app
	assemble lexer.wasm <<<'(module (func $a) (func $b) (func $scan))'
	profile "5 $(at app.wasm 2)" "4 $(at lexer.wasm 2 wasm:b)"
	same "$(stacks --wasm app.wasm)" demo::parse 'wasm-function[2]'
	same "$(stacks --wasm lexer.wasm --wasm app.wasm)" demo::parse scan
	same "$(xt-annotate --wasm lexer.wasm --wasm app.wasm in.tsv | columns module function)" \
		'app.wasm|demo::parse' 'lexer.wasm|scan'
}

@test "without offsets, the user says which of several images a module is" {
	app
	profile '5 wasm:a`wasm-function[2]' '4 wasm:b`wasm-function[70]'
	refuses 'wasm:a could be it' xt-symbolize --wasm app.wasm in.tsv
	same "$(stacks --wasm wasm:a=app.wasm)" demo::parse 'wasm-function[70]'
	refuses 'no such image' xt-symbolize --wasm wasm:c=app.wasm in.tsv
	profile '5 wasm:a`wasm-function[2]' '4 wasm:b`llhttp_execute'
	same "$(stacks --wasm app.wasm)" demo::parse llhttp_execute
}

@test "a profile without WebAssembly passes with a note, and has nothing to annotate" {
	app
	profile '5 go'
	run -0 --separate-stderr stacks --wasm app.wasm
	same "$output" go
	contains "$stderr" 'no sample is in this module'
	refuses 'no sample was taken' xt-annotate --wasm app.wasm in.tsv
}

@test "functions above the threshold come with share, size and text, symbolized or not" {
	app
	profile '50 wasm:a`wasm-function[5];wasm:a`wasm-function[3]' '10 wasm:a`wasm-function[3]' \
		'6 wasm:a`wasm-function[5]' '4 wasm:a`wasm-function[2]' '30 wasm:a`wasm-function[2];go'
	xt-annotate --wasm app.wasm in.tsv >rows.tsv
	same "$(columns self_pct index function <rows.tsv)" '60.00|3|geo::area(int)' '6.00|5|main'
	contains "$(wasm-objdump -x app.wasm)" "func[3] size=$(columns size <rows.tsv | head -1) "
	same "$(columns text <rows.tsv | sed 's/^[^\]*//')" \
		'\n  i32.const 222\n  i32.const 2\n  i32.mul)' \
		'\n  return_call $_ZN4demo5parse17h0123456789abcdefE)'
	xt-symbolize --wasm app.wasm in.tsv | xt-annotate --wasm app.wasm | cmp - rows.tsv
	same "$(xt-annotate --wasm app.wasm --threshold 0 in.tsv | columns index)" 3 5 2
	run -0 --separate-stderr xt-annotate --wasm app.wasm --threshold 61 in.tsv
	contains "$stderr" 'the heaviest is geo::area(int) with 60.00%'
	contains "$(xt-annotate --wasm app.wasm --format table in.tsv)" \
		'geo::area(int): 60.00% of the profile, 8 bytes'
}

@test "a function with exactly the share of --threshold is shown" {
	app
	profile "7 $(at app.wasm 2)" '9993 idle'
	same "$(xt-annotate --wasm app.wasm --threshold 0.07 in.tsv | columns index self)" '2|7'
}

@test "--function takes a name, a part of one or an index" {
	app
	profile '50 wasm:a`wasm-function[3]' '1 wasm:a`wasm-function[5]'
	for wanted in demo::parse PARSE 'wasm-function[2]' _ZN4demo5parse17h0123456789abcdefE; do
		same "$(xt-annotate --wasm app.wasm --function "$wanted" in.tsv | columns index self)" '2|0'
	done
	refuses '2 functions have "a"' xt-annotate --wasm app.wasm --function a in.tsv
	refuses 'no function with code' xt-annotate --wasm app.wasm --function log in.tsv
	refuses 'takes no --mode' xt-annotate --wasm app.wasm --mode source in.tsv
	refuses 'goes with --wasm' xt-annotate --binary "$DATA/demo" --threshold 1 in.tsv
}

@test "without wabt, or with one that fails, the sizes remain" {
	app
	profile '5 wasm:a`wasm-function[3]'
	mkdir bin
	run -0 --separate-stderr env PATH="$PWD/bin" "$XT_BUILD/bin/xt-annotate" --wasm app.wasm in.tsv
	same "$(columns size text <<<"$output")" '8|'
	contains "$stderr" 'install wabt'
	printf '#!/bin/sh\necho "unexpected opcode" >&2\nexit 1\n' >bin/wasm2wat
	chmod +x bin/wasm2wat
	run -0 --separate-stderr env PATH="$PWD/bin" "$XT_BUILD/bin/xt-annotate" --wasm app.wasm in.tsv
	contains "$stderr" 'could not read it (unexpected opcode)'
}

@test "a path stays a path, and a name stays text" {
	assemble plain.wasm <<<'(module (func $XXXXXXXXXXXXXXXXXX i32.const 7 drop) (func $b nop))'
	perl -0777 -pe 's/X{18}/\e[2J<b>`\n  (func ;/' plain.wasm >./-o=x.wasm
	profile '5 wasm:a`wasm-function[0]' '4 wasm:a`wasm-function[1]'
	for format in table markdown tsv; do
		xt-annotate --wasm=-o=x.wasm --format $format in.tsv >"$format.out"
		contains "$(cat "$format.out")" 'i32.const 7'
		contains "$(cat "$format.out")" 'nop)'
		run -1 grep -q $'\e' "$format.out"
	done
	run -1 grep -q '^[^ ].*[^\]<b>' markdown.out
	[ "$(xt-symbolize --wasm=-o=x.wasm in.tsv | xt-fold | grep -c '^[^;]*$')" = 2 ]
}

@test "a damaged module is a clear error" {
	app
	profile '5 wasm:a`wasm-function[3]'
	refuses 'app.wasm.wat: not a WebAssembly module' xt-symbolize --wasm app.wasm.wat in.tsv
	refuses 'missing.wasm: No such file' xt-annotate --wasm missing.wasm in.tsv
	head -c 100 app.wasm >cut.wasm
	refuses 'cut short' xt-symbolize --wasm cut.wasm in.tsv
	printf '\0asm\15\0\1\0' >component.wasm
	refuses 'a component' xt-symbolize --wasm component.wasm in.tsv
	mutate app.wasm
	for mutant in mutant-*; do
		run xt-symbolize --wasm "$mutant" in.tsv
		[ "$status" = 0 ] || { [ "$status" = 2 ] && contains "$output" "$mutant: "; }
	done
}

@test "node's profile of a stripped module gets its hot function's name, then its text" {
	compile full.wasm
	cp full.wasm ran.wasm
	wasm-strip ran.wasm
	record ran.wasm
	same "$(xt-top 1 ran.wasm.cpuprofile | columns function)" 'wasm-function[1]'
	xt-symbolize --wasm full.wasm ran.wasm.cpuprofile >named.tsv
	same "$(xt-top 1 named.tsv | columns function)" 'geo::churn(unsigned int)'
	contains "$(xt-fold named.tsv)" ';run;geo::churn(unsigned int) '
	xt-annotate --wasm full.wasm ran.wasm.cpuprofile >rows.tsv
	same "$(columns function <rows.tsv | head -1)" 'geo::churn(unsigned int)'
	contains "$(columns text <rows.tsv | head -1)" i32.shr_u
	xt-annotate --wasm full.wasm named.tsv | cmp - rows.tsv
	compile other.wasm -DOTHER_BUILD
	refuses 'not the build that ran' xt-symbolize --wasm other.wasm ran.wasm.cpuprofile
}

@test "node's profile of a module with names needs no symbolizing for its text" {
	compile full.wasm
	record full.wasm
	same "$(xt-annotate --wasm full.wasm full.wasm.cpuprofile | columns index function | head -1)" \
		'1|geo::churn(unsigned int)'
}
